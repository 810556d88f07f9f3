//! Another program that plays the installed apps, in place of their models.
//!
//! It is asked first about every shell command and every call of uiautomator, and is told of installs and of the
//! system's broadcasts. What it does not answer is left to the simulator. docs/framework-device.md gives the protocol.

use std::{
    io::{self, BufRead, BufReader, Write},
    path::Path,
    process::{Child, ChildStdout, Command, Stdio},
};

use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Condition,
    phone::{Phone, State},
    shell::Answer,
};
use crate::device::Error;

/// A running player. It ends when its input does.
pub struct Player {
    child: Child,
    replies: BufReader<ChildStdout>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Reply {
    result: Option<Value>,
    error: Option<String>,
    /// Whether the command is still running. It is resumed after other requests have had their turn.
    pending: bool,
    /// The process, priority, tag and message of each entry that was logged since the last reply.
    log: Vec<(u32, char, String, String)>,
}

impl Player {
    pub fn start(program: &Path) -> Result<Self, Error> {
        let started = Command::new(program).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = started.map_err(Error::at(program))?;
        let replies = BufReader::new(child.stdout.take().expect("its output is piped"));
        Ok(Self { child, replies })
    }

    fn exchange(&mut self, request: &Value) -> io::Result<Reply> {
        let requests = self.child.stdin.as_mut().expect("its input is piped");
        requests.write_all(format!("{request}\n").as_bytes())?;
        let mut line = String::new();
        self.replies.read_line(&mut line)?;
        Ok(serde_json::from_str(&line)?)
    }
}

impl Drop for Player {
    fn drop(&mut self) {
        // Waiting closes its input first.
        let _ = self.child.wait();
    }
}

impl Reply {
    fn outcome(self) -> Option<Result<Value, String>> {
        self.error.map(Err).or(self.result.map(Ok))
    }
}

impl State {
    /// What the player makes of a request, if there is a player and it answers.
    pub fn ask(&mut self, request: &Value) -> Option<Result<Value, String>> {
        self.exchange(request)?.outcome()
    }

    /// A device whose player fails drops off for good, so that no model answers in its place.
    fn exchange(&mut self, request: &Value) -> Option<Reply> {
        let reply = self.player.as_mut()?.exchange(request).unwrap_or_else(|error| {
            self.unplug(None);
            Reply { error: Some(format!("the player failed: {error}\n")), ..Reply::default() }
        });
        for (pid, priority, tag, message) in &reply.log {
            self.log.write(*pid, *priority, tag, message);
        }
        Some(reply)
    }
}

/// Runs a shell command in the player, if it knows the command.
pub fn shell(phone: &Phone, words: &[&str]) -> Option<Answer> {
    let request = json!({ "shell": words, "root": phone.condition == Condition::Rooted });
    let mut reply = phone.state().exchange(&request)?;
    while reply.pending {
        // The lock is not fair, and others may be waiting to read the log or to end this command.
        std::thread::sleep(std::time::Duration::from_micros(100));
        reply = phone.state().exchange(&json!({ "resume": true }))?;
    }
    Some(reply.outcome()?.map(|output| output.as_str().unwrap_or_default().to_owned()))
}
