//! A pytest process that runs tests on one device as it is asked to. `worker.py` is its other half.

use std::{
    ffi::OsString,
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use indexmap::IndexMap;
use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::{Hazard, Outcome, evidence::Evidence, feed::TICK, monkey::Monkey, secrets::Secrets};
use crate::{
    device::{Error, adb::Device},
    files,
    testgen::DESTRUCTIVE_CALLS,
};

/// How long pytest may take to list the tests.
const COLLECTING: Duration = Duration::from_secs(300);

/// How long a test that is interrupted, or the session's fixtures, may take to tidy up.
const CLOSING: Duration = Duration::from_secs(10);

/// Tests, and how to start pytest on them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tests {
    /// A file or a folder.
    pub path: PathBuf,
    /// The Python that has pytest.
    pub python: PathBuf,
    /// Further arguments for pytest.
    pub arguments: Vec<OsString>,
    /// The `aeting` command, which a test asks for a new route when a link leads to an unexpected page.
    pub command: Option<PathBuf>,
}

impl Tests {
    /// The tests in a file or a folder, run by the Python that is on the `PATH`.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        let python = if cfg!(windows) { "python" } else { "python3" };
        Self { path: path.into(), python: python.into(), arguments: Vec::new(), command: None }
    }

    /// The app's destructive calls, as `aeting generate` noted them beside these tests.
    pub(super) fn destructive_calls(&self) -> Result<Vec<String>, Error> {
        let folder = if self.path.is_file() { self.path.with_file_name("") } else { self.path.clone() };
        let path = folder.join(DESTRUCTIVE_CALLS);
        if !path.is_file() {
            return Ok(Vec::new());
        }
        Ok(files::read_text(&path).map_err(Error::at(&path))?.lines().map(String::from).collect())
    }
}

pub struct Pytest {
    child: Child,
    answers: Receiver<String>,
    /// The file that takes what it prints.
    output: PathBuf,
    is_busy: bool,
    /// Each test, with the descriptors of the methods that it claims to cover, and of those that it may cover.
    pub tests: IndexMap<String, [Vec<String>; 2]>,
    pub secrets: Secrets,
}

impl Pytest {
    /// Starts pytest, and waits until it has collected the tests.
    pub fn start(suite: &Tests, device: &Device, output: &Path) -> Result<Self, Error> {
        let mut command = Command::new(&suite.python);
        // A path that begins with a dash must not pass for an option.
        command
            .args(["-c", include_str!("worker.py")])
            .arg(Path::new(".").join(&suite.path))
            .args(&suite.arguments);
        command.envs(suite.command.iter().map(|path| ("AETING_COMMAND", path)));
        command.envs(device.environment()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let log = files::append(output, "pytest's output").and_then(|log| log.set_len(0).map(|()| log));
        command.stderr(log.map_err(Error::at(output))?);
        // Ctrl-C is for this process to handle: a test that it broke must not count as failed.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.spawn().map_err(|error| Error::Program {
            program: suite.python.display().to_string(),
            problem: format!("could not be started ({error}): name a Python with --python"),
        })?;

        let (sender, answers) = mpsc::channel();
        let lines = BufReader::new(child.stdout.take().expect("it is piped")).lines();
        thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
        let mut pytest = Self {
            child,
            answers,
            output: output.to_owned(),
            is_busy: true,
            tests: IndexMap::new(),
            secrets: Secrets::default(),
        };
        let problem = match pytest.answer(COLLECTING) {
            Some(Ok(tests)) => {
                pytest.tests = tests;
                return Ok(pytest);
            }
            Some(Err(said)) => format!("could not collect {}:\n{said}", suite.path.display()),
            None => format!("did not list the tests in {} s", COLLECTING.as_secs()),
        };
        Err(Error::Program { program: "pytest".into(), problem })
    }

    /// Begins a test, whose own Monkey is to be `monkey`.
    pub fn begin(&mut self, test: &str, monkey: Monkey, hazard: &Hazard, evidence: &Evidence) {
        let flag = |is_on| if is_on { "1" } else { "0" };
        let environment = json!({
            "AETING_MONKEY_SEED": monkey.seed.to_string(),
            "AETING_MONKEY_EVENTS": monkey.events.to_string(),
            "AETING_HIERARCHY": evidence.hierarchy().to_string_lossy(),
            "AETING_DISARMED": flag(*hazard == Hazard::Absent),
            "AETING_ALLOW_DESTRUCTIVE": flag(*hazard == Hazard::Allowed),
        });
        self.is_busy = true;
        if let Some(requests) = &mut self.child.stdin {
            // If the process has died, the verdict will say so.
            let _ = requests
                .write_all(format!("{}\n", json!({ "test": test, "environment": environment })).as_bytes());
        }
    }

    /// How the test ended, if it does so within a moment.
    pub fn verdict(&mut self) -> Option<(Outcome, String)> {
        Some(self.answer(TICK)?.unwrap_or_else(|said| (Outcome::Failed, format!("pytest died\n\n{said}"))))
    }

    /// Ends the session, and gives the error in the teardown of its fixtures, if there is one.
    pub fn finish(&mut self, limit: Duration) -> Option<String> {
        drop(self.child.stdin.take());
        match self.answer::<(Outcome, String)>(limit) {
            Some(answer) => answer.ok().map(|(_, why)| why),
            None => Some(format!("it took more than {} s (--timeout)", limit.as_secs_f64())),
        }
    }

    /// Whether it can take another test.
    pub fn is_ready(&self) -> bool {
        !self.is_busy
    }

    /// The next answer, or the end of what the process printed if it has ended.
    fn answer<T: DeserializeOwned>(&mut self, wait: Duration) -> Option<Result<T, String>> {
        let deadline = Instant::now() + wait;
        loop {
            match self.answers.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                // A site's start-up code may print before the worker takes over the output.
                Ok(line) => {
                    if let Ok((answer, secrets)) = serde_json::from_str(&line) {
                        (self.is_busy, self.secrets) = (false, secrets);
                        return Some(Ok(answer));
                    }
                }
                Err(RecvTimeoutError::Timeout) => return None,
                Err(RecvTimeoutError::Disconnected) => {
                    self.close();
                    let said = std::fs::read(&self.output).unwrap_or_default();
                    let said = String::from_utf8_lossy(&said);
                    return Some(Err(said.trim().lines().tail(40).join("\n")));
                }
            }
        }
    }

    /// Ends the process, after giving it time to end by itself. The end of its input interrupts a test.
    fn close(&mut self) {
        drop(self.child.stdin.take());
        let start = Instant::now();
        while start.elapsed() < CLOSING && matches!(self.child.try_wait(), Ok(None)) {
            thread::sleep(TICK);
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Drop for Pytest {
    fn drop(&mut self) {
        self.close();
    }
}
