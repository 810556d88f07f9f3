//! Keeps what tests read from the environment, such as passwords, out of the results. An app may repeat what was typed
//! into it in the report of a crash.

use std::borrow::Cow;

use itertools::Itertools;
use regex::{Regex, RegexBuilder};
use serde::Deserialize;

use crate::device::{coverage::Crash, log::Mark};

pub const MASK: &str = "[secret]";

/// Finds every spelling of every secret, in any case. The runtime's `redaction.py` lists them, the longest first.
#[derive(Clone, Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Secrets(Option<Regex>);

impl TryFrom<Vec<String>> for Secrets {
    type Error = &'static str;

    fn try_from(spellings: Vec<String>) -> Result<Self, Self::Error> {
        let pattern = spellings.iter().map(|it| regex::escape(it)).join("|");
        let build = || RegexBuilder::new(&pattern).case_insensitive(true).size_limit(usize::MAX).build();
        // The library's error would quote the secrets.
        (!spellings.is_empty()).then(build).transpose().map(Self).map_err(|_| "a secret is too long")
    }
}

impl Secrets {
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn redact(&self, text: &str) -> String {
        let Some(secrets) = &self.0 else { return text.into() };
        text.split(MASK).map(|part| secrets.replace_all(part, MASK)).join(MASK)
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
        if self.is_empty() {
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
