//! A folder of scripts to run the command in.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const PASSING: &str = "channel a\nP = a -> P\nassert P :[deadlock free]\n";
pub const FAILING: &str = "channel a\nassert a -> STOP :[deadlock free]\n";
pub const BROKEN: &str = "channel a\nP = a -> Missing\nassert P :[deadlock free]\n";

/// An infinite check, and then a small one.
pub const ENDLESS: &str = "channel up\nCount(n) = up -> Count(n + 1)\nassert Count(0) :[deadlock free]\n\
                           assert RUN({up}) :[deadlock free]\n";

/// One assertion for each kind of result.
pub const TOUR: &str = include_str!("tour.csp");

/// Names and strings that would do harm if they were taken for markup.
pub const HOSTILE: &str = r#"
Words = {"</script><script>document.title='taken'</script>", "<img src=x onerror=alert(1)>", "]]>&amp;\"'"}
channel say : Words
Speak(word) = say.word -> STOP
-- </pre><b>bold</b> <!--
print "<i>italic</i>"
assert (||| word : Words @ Speak(word)) :[deadlock free]
assert STOP [T= say."<img src=x onerror=alert(1)>" -> STOP
assert STOP [T= error("<u>broken</u>")
"#;

pub struct Sandbox(TempDir);

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Sandbox {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_aeting-check"));
        command.args(arguments).current_dir(self.0.path()).env_remove("CLICOLOR_FORCE");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Runs the command with these words as its arguments.
    pub fn run(&self, words: &str) -> Ran {
        self.feed(&words.split_whitespace().collect::<Vec<_>>(), "")
    }

    pub fn feed(&self, arguments: &[&str], input: &str) -> Ran {
        finish(self.command(arguments), input)
    }
}

pub fn finish(mut command: Command, input: &str) -> Ran {
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { code: output.status.code().unwrap_or_else(|| panic!("killed: {err}")), out, err }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.out.contains(text), "no `{text}` in:\n{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn omits(self, text: &str) -> Self {
        assert!(!self.out.contains(text), "`{text}` in:\n{}", self.out);
        self
    }

    #[track_caller]
    pub fn complains(self, text: &str) -> Self {
        assert!(self.err.contains(text), "no `{text}` in:\n{}", self.err);
        self
    }

    /// The objects, one a line.
    pub fn objects(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    pub fn object(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }
}

/// The text without what varies from run to run: times, memory and the version.
pub fn steady(text: &str) -> String {
    let varying = regex::Regex::new(r#"\d+\.\d+ ?m?s\b|\b\d+\.\d{3}"|\b\d+M?B\b"#).unwrap();
    let blank = |found: &regex::Captures| if found[0].ends_with('"') { "…\"" } else { "…" };
    varying.replace_all(&text.replace(env!("CARGO_PKG_VERSION"), "VERSION"), blank).into_owned()
}
