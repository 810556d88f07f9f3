//! The test bench: a scratch folder and a simulated adb server of its own, which every command is led to.

use std::{
    env,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
};

use aeting::device::{
    adb::Device,
    simulator::{App, Condition, Simulator},
};
use itertools::Itertools;
use serde_json::Value;
use tempfile::TempDir;

pub struct Bench {
    pub folder: TempDir,
    pub simulator: Simulator,
}

pub struct Ended {
    pub status: i32,
    pub out: String,
    pub err: String,
}

/// A path below the manifest's folder.
pub fn project(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

pub fn notes(file: &str) -> String {
    project(&format!("tests/device/notes/{file}"))
}

/// The `PATH`, after the project's own Python environment.
fn search_path() -> OsString {
    let path = env::var_os("PATH").unwrap_or_default();
    env::join_paths([project(".venv/bin").into()].into_iter().chain(env::split_paths(&path))).unwrap()
}

/// Whether a command line works. If not, the test that needs it says that it skipped.
pub fn has(words: &[&str]) -> bool {
    let status = Command::new(words[0])
        .args(&words[1..])
        .env("PATH", search_path())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status();
    let works = status.is_ok_and(|status| status.success());
    prerequisites::require(works, &format!("`{}` does not work here", words.join(" ")))
}

pub fn has_module(name: &str) -> bool {
    has(&["python3", "-c", &format!("import importlib.util as u; assert u.find_spec('{name}')")])
}

/// The names of the methods in a list of descriptors.
pub fn names(methods: &Value) -> Vec<&str> {
    let descriptors = methods.as_array().unwrap().iter().map(|method| method.as_str().unwrap());
    descriptors.map(|method| method.split(['>', '(']).nth(1).unwrap()).sorted().collect()
}

impl Bench {
    /// Devices in these conditions, with the notes app installed.
    pub fn new(conditions: &[Condition]) -> Self {
        Self::with_apps(conditions, &[App::read(Path::new(&notes("app.json"))).unwrap()])
    }

    pub fn with_apps(conditions: &[Condition], apps: &[App]) -> Self {
        Self { folder: TempDir::new().unwrap(), simulator: Simulator::start(0, conditions, apps).unwrap() }
    }

    pub fn device(&self, number: u32) -> Device {
        self.simulator.server().device(&format!("simulated-{number}"))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    pub fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let program = if program == "aeting" { env!("CARGO_BIN_EXE_aeting") } else { program };
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.folder).stdin(Stdio::null());
        for name in
            ["ANDROID_SERIAL", "ADB_SERVER_SOCKET", "ANDROID_ADB_SERVER_HOST", "ANDROID_ADB_SERVER_ADDRESS"]
        {
            command.env_remove(name);
        }
        command.env("ANDROID_ADB_SERVER_PORT", self.simulator.server().0.port().to_string());
        command.env("ANDROID_USER_HOME", self.path("home")).env("AETING_TIMEOUT", "0.05");
        command.env("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1").env("PATH", search_path());
        command
    }

    pub fn call(&self, program: &str, arguments: &[&str]) -> Ended {
        self.command(program, arguments).output().unwrap().into()
    }

    pub fn aeting(&self, arguments: &[&str]) -> Ended {
        self.call("aeting", arguments)
    }
}

impl From<Output> for Ended {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            status: output.status.code().unwrap_or(-1),
            out: text(&output.stdout),
            err: text(&output.stderr),
        }
    }
}

impl Ended {
    /// Asserts the exit status, and that each of `parts` was printed.
    #[track_caller]
    pub fn expect(self, status: i32, parts: &[&str]) -> Self {
        let said = format!("{}{}", self.err, self.out);
        assert_eq!(self.status, status, "{said}");
        for part in parts {
            assert!(said.contains(part), "no `{part}` in:\n{said}");
        }
        self
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.expect(0, &[]).out).unwrap()
    }
}
