//! The programs that probing calls, and the debug key.

use std::{
    env,
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use itertools::Itertools;

use crate::device::Error;

/// Every debug keystore has these: the Android SDK fixes them.
const ALIAS: &str = "androiddebugkey";
const PASSWORD: &str = "android";

/// Short runs end before Java's optimising compiler pays off. A default heap is too small for a full DEX
/// file on a small machine.
const JAVA_OPTIONS: &str = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:MaxRAMPercentage=60";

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

    /// Runs the program, and returns what it said.
    pub fn run(self, arguments: &[&dyn AsRef<OsStr>]) -> Result<String, Error> {
        let options = format!("{JAVA_OPTIONS} {}", env::var("JAVA_TOOL_OPTIONS").unwrap_or_default());
        let mut command = Command::new(self.find().unwrap_or(self.name.into()));
        let output = command.args(arguments).env("JAVA_TOOL_OPTIONS", options).output();
        let output = output.map_err(|error| self.failed(&error.to_string()))?;
        let said = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
        if output.status.success() { Ok(said) } else { Err(self.failed(&said)) }
    }

    pub fn failed(self, said: &str) -> Error {
        let mut lines = said
            .lines()
            .filter(|line| !line.starts_with("Picked up ") && !line.starts_with("\tat "))
            .take(10);
        Error::Program { program: self.name.into(), problem: format!("failed: {}", lines.join("\n")) }
    }
}

/// Signs with the debug key in `keystore`, or else with the SDK's. With that one, a probed APK installs over
/// the same machine's debug builds.
pub fn sign(unsigned: &Path, signed: &Path, keystore: Option<&Path>) -> Result<(), Error> {
    let home = env::var_os("ANDROID_USER_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".android")));
    let keystore = keystore.map(Path::to_owned).or_else(|| Some(home?.join("debug.keystore")));
    let keystore = keystore.ok_or_else(|| Error::Usage("there is no home folder: give --keystore".into()))?;
    if !keystore.exists() {
        keystore.parent().map_or(Ok(()), fs::create_dir_all).map_err(Error::at(&keystore))?;
        #[rustfmt::skip]
        Tool::KEYTOOL.run(&[
            &"-genkeypair", &"-keystore", &keystore, &"-alias", &ALIAS, &"-storepass", &PASSWORD, &"-keypass", &PASSWORD,
            &"-keyalg", &"RSA", &"-keysize", &"2048", &"-validity", &"10950", &"-dname", &"CN=Android Debug,O=Android,C=US",
        ])?;
    }
    let password = format!("pass:{PASSWORD}");
    #[rustfmt::skip]
    Tool::APKSIGNER.run(&[
        &"sign", &"--ks", &keystore, &"--ks-key-alias", &ALIAS, &"--ks-pass", &password, &"--out", &signed, &unsigned,
    ])?;
    Ok(())
}
