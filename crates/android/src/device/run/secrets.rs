//! Keeps what tests read from the environment, such as passwords, out of the results. An app may repeat what was typed
//! into it in the report of a crash.

use std::borrow::Cow;

use itertools::Itertools;
use serde::Deserialize;

use crate::device::{coverage::Crash, log::Mark};

pub const MASK: &str = "[secret]";

/// Every spelling of every secret, the longest first, as the runtime's `redaction.py` lists them.
#[derive(Clone, Default, Deserialize)]
pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn redact(&self, text: &str) -> String {
        let redact = |part: &str| self.0.iter().fold(vec![part.to_owned()], split_at_secret).join(MASK);
        text.split(MASK).map(redact).join(MASK)
    }

    pub fn redact_crash(&self, crash: &Crash) -> Crash {
        let mut crash = crash.clone();
        let texts = crash.stack.iter_mut().chain(&mut crash.steps).chain([&mut crash.summary]);
        texts.for_each(|text| *text = self.redact(text));
        crash
    }

    /// Redacts the messages of a log in the `threadtime` format. Times, process numbers and the marks of probes and
    /// tests stay whole, so that a short secret cannot make the log unreadable.
    pub fn redact_log<'a>(&self, log: &'a [u8]) -> Cow<'a, [u8]> {
        if self.0.is_empty() {
            return log.into();
        }
        let redact = |line: &str| match line.split_once(": ") {
            Some((header, message)) => match Mark::parse(message) {
                None | Some(Mark::Step(_)) => format!("{header}: {}", self.redact(message)),
                Some(_) => line.to_owned(),
            },
            None => self.redact(line),
        };
        String::from_utf8_lossy(log).split_inclusive('\n').map(redact).collect::<String>().into_bytes().into()
    }
}

fn split_at_secret(pieces: Vec<String>, secret: &String) -> Vec<String> {
    pieces.iter().flat_map(|piece| piece.split(secret)).map(String::from).collect()
}
