//! A scratch folder in which to run the command.

use std::{fs, path::PathBuf, process::Command};

use serde_json::Value;
use tempfile::TempDir;

pub struct Workspace(TempDir);

pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Workspace {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let workspace = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, content)| workspace.write(name, content));
        workspace
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs `aeting` with the words of a line, in which `SHOP` is the example app.
    pub fn run(&self, line: &str) -> Ran {
        let shop = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/shop");
        let mut command = Command::new(env!("CARGO_BIN_EXE_aeting"));
        let words = line.split_whitespace().map(|word| word.replace("SHOP", shop));
        let output = command.args(words).current_dir(self.0.path()).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        let ran = self.run(line);
        assert_eq!(ran.status, 0, "{line}\n{}{}", ran.out, ran.err);
        ran.out
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(line)).unwrap()
    }

    /// Checks that a command ends with this status, and that what it prints has each of these parts.
    #[track_caller]
    pub fn expect(&self, line: &str, status: i32, parts: &[&str]) {
        let ran = self.run(line);
        let printed = ran.out + &ran.err;
        assert_eq!(ran.status, status, "{line}\n{printed}");
        has(&printed, parts);
    }

    /// The names of the tests in a folder.
    pub fn tests(&self, folder: &str) -> Vec<String> {
        let names =
            fs::read_dir(self.path(folder)).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap());
        let mut tests: Vec<_> = names.filter(|name| name.starts_with("test_")).collect();
        tests.sort();
        tests
    }
}

#[track_caller]
pub fn has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.replace('\\', "/").contains(&part.replace('\\', "/")), "no {part:?} in:\n{text}");
    }
}
