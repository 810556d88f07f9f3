//! The programs that probing calls, and the debug key.

use std::{
    env,
    ffi::OsStr,
    fs,
    io::{self, Read, Seek},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::Duration,
};

use itertools::Itertools;

use super::Options;
use crate::device::Error;

/// Every debug keystore has these: the Android SDK fixes them.
const ALIAS: &str = "androiddebugkey";
const PASSWORD: &str = "android";

/// The options for Java. The optimising compiler is off because these runs are too short to gain from it, and the heap
/// is larger because the default is too small for a full DEX file on a small machine. Performance data is off because a
/// killed process would leave it in the temporary folder.
const JAVA_OPTIONS: &str =
    "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:MaxRAMPercentage=60 -XX:-UsePerfData";

#[derive(Clone, Copy)]
pub struct Tool {
    name: &'static str,
    debian_package: &'static str,
}

impl Tool {
    pub const BAKSMALI: Self = Self { name: "baksmali", debian_package: "libsmali-java" };
    pub const SMALI: Self = Self { name: "smali", debian_package: "libsmali-java" };
    const APKSIGNER: Self = Self { name: "apksigner", debian_package: "apksigner" };
    const KEYTOOL: Self = Self { name: "keytool", debian_package: "default-jre-headless" };

    /// Fails with all that is missing, before any work is done.
    pub fn require_all() -> Result<(), Error> {
        let all = [Self::BAKSMALI, Self::SMALI, Self::APKSIGNER, Self::KEYTOOL];
        let missing = all.iter().filter(|tool| tool.find().is_none()).collect_vec();
        if missing.is_empty() {
            return Ok(());
        }
        Err(Error::Program {
            program: missing.iter().map(|tool| tool.name).join(", "),
            problem: format!(
                "must be on the PATH. On Debian or Ubuntu: `sudo apt install {}`. Elsewhere: apksigner is in the \
                 Android SDK's build-tools, keytool comes with Java, and smali and baksmali are Google's smali",
                missing.iter().map(|tool| tool.debian_package).dedup().join(" ")
            ),
        })
    }

    fn find(self) -> Option<PathBuf> {
        let endings: &[&str] = if cfg!(windows) { &["exe", "bat"] } else { &[""] };
        let folders = env::split_paths(&env::var_os("PATH")?).collect_vec();
        let candidates = folders.iter().cartesian_product(endings);
        candidates
            .map(|(folder, ending)| folder.join(self.name).with_extension(ending))
            .find(|path| path.is_file())
    }

    /// Runs the program, and returns what it said. It is killed once `stop` is set.
    pub fn run(self, arguments: &[&dyn AsRef<OsStr>], stop: Option<&AtomicBool>) -> Result<String, Error> {
        let is_stopped = || stop.is_some_and(|stop| stop.load(Ordering::Relaxed));
        let run = || -> io::Result<_> {
            let options = format!("{JAVA_OPTIONS} {}", env::var("JAVA_TOOL_OPTIONS").unwrap_or_default());
            let mut output = tempfile::tempfile()?;
            let mut command = Command::new(self.find().unwrap_or(self.name.into()));
            command.args(arguments).env("JAVA_TOOL_OPTIONS", options).stdin(Stdio::null());
            let mut child = command.stdout(output.try_clone()?).stderr(output.try_clone()?).spawn()?;
            while child.try_wait()?.is_none() && !is_stopped() {
                thread::sleep(Duration::from_millis(10));
            }
            child.kill()?;
            let (status, mut said) = (child.wait()?, Vec::new());
            output.rewind().and_then(|()| output.read_to_end(&mut said))?;
            Ok((status, String::from_utf8_lossy(&said).into_owned()))
        };
        match run() {
            _ if is_stopped() => Err(Error::Stopped),
            Ok((status, said)) if status.success() => Ok(said),
            Ok((_, said)) => Err(self.failed(&said)),
            Err(error) => Err(self.failed(&error.to_string())),
        }
    }

    pub fn failed(self, said: &str) -> Error {
        let mut lines = said
            .lines()
            .filter(|line| !line.starts_with("Picked up ") && !line.starts_with("\tat "))
            .take(10);
        Error::Program { program: self.name.into(), problem: format!("failed: {}", lines.join("\n")) }
    }
}

/// The keystore that the options name, or else the SDK's, made if need be. With the SDK's key, a probed APK installs
/// over the same machine's debug builds.
pub fn keystore(options: Options) -> Result<PathBuf, Error> {
    let home = env::var_os("ANDROID_USER_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".android")));
    let keystore = options.keystore.map(Path::to_owned).or_else(|| Some(home?.join("debug.keystore")));
    let keystore = keystore.ok_or_else(|| Error::Usage("there is no home folder: give --keystore".into()))?;
    if !keystore.exists() {
        keystore.parent().map_or(Ok(()), fs::create_dir_all).map_err(Error::at(&keystore))?;
        #[rustfmt::skip]
        Tool::KEYTOOL.run(&[
            &"-genkeypair", &"-keystore", &keystore, &"-alias", &ALIAS, &"-storepass", &PASSWORD, &"-keypass", &PASSWORD,
            &"-keyalg", &"RSA", &"-keysize", &"2048", &"-validity", &"10950", &"-dname", &"CN=Android Debug,O=Android,C=US",
        ], options.stop)?;
    }
    Ok(keystore)
}

/// Signs with the debug key in `keystore`.
pub fn sign(unsigned: &Path, signed: &Path, keystore: &Path, stop: Option<&AtomicBool>) -> Result<(), Error> {
    let password = format!("pass:{PASSWORD}");
    #[rustfmt::skip]
    Tool::APKSIGNER.run(&[
        &"sign", &"--ks", &keystore, &"--ks-key-alias", &ALIAS, &"--ks-pass", &password, &"--out", &signed, &unsigned,
    ], stop)?;
    Ok(())
}
