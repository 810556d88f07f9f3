//! A Python process that works on one device. It takes requests on its standard input and answers on its standard
//! output, a JSON value a line. Each answer comes with the secrets that the runtime knows of.

use std::{
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{feed::TICK, secrets::Secrets};
use crate::{
    device::{Error, adb::Device},
    files,
};

/// The Python that is on the `PATH`.
pub const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

/// How long a test that is interrupted, or the session's fixtures, may take to tidy up.
const CLOSING: Duration = Duration::from_secs(10);

pub struct Worker {
    child: Child,
    answers: Receiver<String>,
    /// The file that takes what it prints.
    output: PathBuf,
    /// Whether an answer is due.
    pub is_busy: bool,
    pub secrets: Secrets,
}

impl Worker {
    /// Starts `python` on the text of a script, with what `configure` adds to its command.
    pub fn start(
        python: &Path,
        script: &str,
        device: &Device,
        output: &Path,
        configure: impl FnOnce(&mut Command),
    ) -> Result<Self, Error> {
        let mut command = Command::new(python);
        configure(command.args(["-c", script]));
        command.envs(device.environment()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let log = files::append(output, "Python's output").and_then(|log| log.set_len(0).map(|()| log));
        command.stderr(log.map_err(Error::at(output))?);
        // Ctrl-C is for this process to handle: a test that it broke must not count as failed.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.spawn().map_err(|error| Error::Program {
            program: python.display().to_string(),
            problem: format!("could not be started ({error}): name a Python with --python"),
        })?;

        let (sender, answers) = mpsc::channel();
        let lines = BufReader::new(child.stdout.take().expect("it is piped")).lines();
        thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Ok(Self { child, answers, output: output.to_owned(), is_busy: true, secrets: Secrets::default() })
    }

    pub fn send(&mut self, request: &Value) {
        self.is_busy = true;
        if let Some(requests) = &mut self.child.stdin {
            // If the process has died, its answer will say so.
            let _ = requests.write_all(format!("{request}\n").as_bytes());
        }
    }

    /// Tells it that no more requests will come.
    pub fn end_input(&mut self) {
        drop(self.child.stdin.take());
    }

    /// The next answer, or the end of what the process printed if it has ended.
    pub fn answer<T: DeserializeOwned>(&mut self, wait: Duration) -> Option<Result<T, String>> {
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
        self.end_input();
        let start = Instant::now();
        while start.elapsed() < CLOSING && matches!(self.child.try_wait(), Ok(None)) {
            thread::sleep(TICK);
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.close();
    }
}
