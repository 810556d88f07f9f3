//! A pytest process that runs tests on one device as it is asked to. `worker.py` is its other half.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    time::Duration,
};

use indexmap::IndexMap;
use serde_json::json;

use super::{
    Hazard, Outcome,
    evidence::Evidence,
    feed::TICK,
    monkey::Monkey,
    secrets::Secrets,
    worker::{PYTHON, Worker},
};
use crate::{
    device::{Error, adb::Device},
    files,
    testgen::DESTRUCTIVE_CALLS,
};

/// How long pytest may take to list the tests.
const COLLECTING: Duration = Duration::from_secs(300);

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
        Self { path: path.into(), python: PYTHON.into(), arguments: Vec::new(), command: None }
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
    worker: Worker,
    /// Each test, with the descriptors of the methods that it claims to cover, and of those that it may cover.
    pub tests: IndexMap<String, [Vec<String>; 2]>,
}

impl Pytest {
    /// Starts pytest, and waits until it has collected the tests.
    pub fn start(suite: &Tests, device: &Device, output: &Path) -> Result<Self, Error> {
        let mut worker =
            Worker::start(&suite.python, include_str!("worker.py"), device, output, |command| {
                // A path that begins with a dash must not pass for an option.
                command.arg(Path::new(".").join(&suite.path)).args(&suite.arguments);
                command.envs(suite.command.iter().map(|path| ("AETING_COMMAND", path)));
            })?;
        let problem = match worker.answer(COLLECTING) {
            Some(Ok(tests)) => return Ok(Self { worker, tests }),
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
        self.worker.send(&json!({ "test": test, "environment": environment }));
    }

    pub fn secrets(&self) -> &Secrets {
        &self.worker.secrets
    }

    /// How the test ended, if it does so within a moment.
    pub fn verdict(&mut self) -> Option<(Outcome, String)> {
        Some(
            self.worker
                .answer(TICK)?
                .unwrap_or_else(|said| (Outcome::Failed, format!("pytest died\n\n{said}"))),
        )
    }

    /// Ends the session, and gives the error in the teardown of its fixtures, if there is one.
    pub fn finish(&mut self, limit: Duration) -> Option<String> {
        self.worker.end_input();
        match self.worker.answer::<(Outcome, String)>(limit) {
            Some(answer) => answer.ok().map(|(_, why)| why),
            None => Some(format!("it took more than {} s (--timeout)", limit.as_secs_f64())),
        }
    }

    /// Whether it can take another test.
    pub fn is_ready(&self) -> bool {
        !self.worker.is_busy
    }
}
