//! A pytest process that runs tests on one device as it is asked to. `worker.py` is its other half.

use std::{
    ffi::OsString,
    fs::File,
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::{Outcome, feed::TICK, monkey::Monkey};
use crate::device::{Error, adb::Device};

/// How long pytest may take to list the tests.
const COLLECTING: Duration = Duration::from_secs(300);

/// How long the session's fixtures may take to tidy up.
const CLOSING: Duration = Duration::from_secs(10);

/// Tests, and how to start pytest on them.
#[derive(Clone, Debug)]
pub struct Suite {
    /// A file or a folder.
    pub path: PathBuf,
    /// The Python that has pytest.
    pub python: PathBuf,
    /// Further arguments for pytest.
    pub arguments: Vec<OsString>,
    /// The `aeting` command, which a test that has lost its way asks for a new route.
    pub command: Option<PathBuf>,
}

pub struct Pytest {
    child: Child,
    answers: Receiver<String>,
    /// The file that takes what it prints.
    output: PathBuf,
    is_busy: bool,
    pub tests: Vec<String>,
}

impl Pytest {
    /// Starts pytest, and waits until it has collected the tests.
    pub fn start(suite: &Suite, device: &Device, output: &Path) -> Result<Self, Error> {
        let mut command = Command::new(&suite.python);
        // A path that begins with a dash must not pass for an option.
        command
            .args(["-c", include_str!("worker.py")])
            .arg(Path::new(".").join(&suite.path))
            .args(&suite.arguments);
        command.envs(suite.command.iter().map(|path| ("AETING_COMMAND", path)));
        command.envs(device.environment()).stdin(Stdio::piped()).stdout(Stdio::piped());
        command.stderr(File::create(output).map_err(Error::at(output))?);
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
        let mut pytest = Self { child, answers, output: output.to_owned(), is_busy: true, tests: Vec::new() };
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
    pub fn begin(&mut self, test: &str, monkey: Monkey) {
        let environment = json!({ "AETING_MONKEY_SEED": monkey.seed.to_string(), "AETING_MONKEY_EVENTS": monkey.events.to_string() });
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

    /// Whether it can take another test.
    pub fn is_ready(&self) -> bool {
        !self.is_busy
    }

    /// The next answer, or the process's last words.
    fn answer<T: DeserializeOwned>(&mut self, wait: Duration) -> Option<Result<T, String>> {
        let deadline = Instant::now() + wait;
        loop {
            match self.answers.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                // A site's start-up code may print before the worker takes over the output.
                Ok(line) => {
                    if let Ok(answer) = serde_json::from_str(&line) {
                        self.is_busy = false;
                        return Some(Ok(answer));
                    }
                }
                Err(RecvTimeoutError::Timeout) => return None,
                Err(RecvTimeoutError::Disconnected) => {
                    self.close(CLOSING);
                    let said = std::fs::read(&self.output).unwrap_or_default();
                    let said = String::from_utf8_lossy(&said);
                    return Some(Err(said.trim().lines().tail(40).join("\n")));
                }
            }
        }
    }

    /// Ends the process, after giving it `grace` to end by itself.
    fn close(&mut self, grace: Duration) {
        drop(self.child.stdin.take());
        let start = Instant::now();
        while start.elapsed() < grace && matches!(self.child.try_wait(), Ok(None)) {
            thread::sleep(TICK);
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Drop for Pytest {
    fn drop(&mut self) {
        self.close(if self.is_busy { Duration::ZERO } else { CLOSING });
    }
}
