//! Crashes and freezes, as the system reports them in the log.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Target;
use crate::{device::log::Header, text::inert};

/// The most lines that are read of one report.
const LINE_LIMIT: usize = 400;

/// How many lines of other processes may come between two of a report's.
const GAP_LIMIT: usize = 50;

/// How an app failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CrashKind {
    /// An uncaught exception.
    Exception,
    /// A fatal signal in native code.
    Native,
    /// The app stopped responding.
    Freeze,
}

/// A crash or a freeze. It prints with its stack and its steps.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Crash {
    /// How the app failed.
    pub kind: CrashKind,
    /// The exception, the signal, or what the system was waiting for.
    pub summary: String,
    /// The stack, the innermost frame first. The log has none for a freeze.
    pub stack: Vec<String>,
    /// The test under which it happened.
    pub test: Option<String>,
    /// What that test had done by then.
    pub steps: Vec<String>,
    /// How often it happened.
    pub count: u64,
}

impl Crash {
    pub(super) fn new(kind: CrashKind, test: Option<String>, steps: Vec<String>) -> Self {
        Self { kind, summary: String::new(), stack: Vec::new(), test, steps, count: 1 }
    }

    /// Whether both are the same fault. Messages hold addresses and counts that differ each time.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|crash| crash.summary.split([':', ',', '(']).next());
        let frames = [self, other].map(|crash| crash.stack.iter().filter(|line| is_frame(line)));
        let [our_frames, their_frames] = frames;
        self.kind == other.kind && ours == theirs && our_frames.eq(their_frames)
    }

    /// Counts another occurrence of this crash, and keeps its steps if they reproduce the crash in fewer.
    pub(super) fn absorb(&mut self, other: Self) {
        let count = self.count + other.count;
        if !other.steps.is_empty() && (self.steps.is_empty() || other.steps.len() < self.steps.len()) {
            *self = other;
        }
        self.count = count;
    }

    /// One line that says what happened.
    pub fn headline(&self) -> String {
        let kind = match self.kind {
            CrashKind::Exception => "Crash",
            CrashKind::Native => "Native crash",
            CrashKind::Freeze => "Freeze",
        };
        let times = if self.count > 1 { format!(" ({} times)", self.count) } else { String::new() };
        format!("{kind}{times}: {}", inert(&self.summary))
    }

    /// Takes a freeze's stack from the app's latest entry in `dumpsys dropbox --print data_app_anr`.
    pub(in crate::device) fn take_stack(&mut self, dropbox: &str, target: &Target) {
        let is_ours = |entry: &&str| {
            let mut processes = entry.lines().filter_map(|line| line.strip_prefix("Process: "));
            processes.next().is_some_and(|process| target.owns(process.trim()))
        };
        let entry = dropbox.rsplit("========================================").find(is_ours);
        let main = entry.unwrap_or_default().lines().skip_while(|line| !line.starts_with("\"main\""));
        let lines = main.skip(1).map(str::trim).take_while(|line| !line.is_empty());
        self.stack = lines.filter(|line| !line.starts_with('|')).take(LINE_LIMIT).map(String::from).collect();
    }
}

impl fmt::Display for Crash {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}", self.headline())?;
        for line in &self.stack {
            writeln!(out, "    {}", inert(line))?;
        }
        match &self.test {
            Some(test) => writeln!(out, "  To repeat it, from {}:", inert(test))?,
            None if self.steps.is_empty() => {}
            None => writeln!(out, "  To repeat it:")?,
        }
        (1..).zip(&self.steps).try_for_each(|(number, step)| writeln!(out, "    {number}. {}", inert(step)))
    }
}

fn is_frame(line: &str) -> bool {
    line.starts_with("at ") || line.starts_with('#')
}

/// A report whose lines are coming in.
pub struct Report {
    crash: Crash,
    header: Header,
    lines: Vec<String>,
    /// How many lines other processes have logged since the last line of this report.
    strangers: usize,
}

impl Report {
    /// The kind of report that begins with `message`, if one does.
    pub fn opened_by(message: &str) -> Option<CrashKind> {
        let openings = [
            ("FATAL EXCEPTION: ", CrashKind::Exception),
            ("*** *** *** ***", CrashKind::Native),
            ("ANR in ", CrashKind::Freeze),
        ];
        openings.into_iter().find(|(start, _)| message.starts_with(start)).map(|(_, kind)| kind)
    }

    pub fn new(crash: Crash, header: Header, message: &str) -> Self {
        Self { crash, header, lines: vec![message.to_owned()], strangers: 0 }
    }

    /// Takes a line, and returns whether more of the report may follow.
    pub fn take(&mut self, header: Header, message: &str) -> bool {
        let line = message.trim();
        let is_ours = match header.priority {
            Some(_) => (header.priority, header.pid) == (self.header.priority, self.header.pid),
            None => self.fits(line),
        };
        if is_ours {
            self.lines.push(line.to_owned());
        }
        self.strangers = if is_ours { 0 } else { self.strangers + 1 };
        let is_whole = self.crash.kind == CrashKind::Freeze && is_ours && line.starts_with("Reason: ");
        !is_whole && self.strangers < GAP_LIMIT && self.lines.len() < LINE_LIMIT
    }

    /// Whether a line with no header reads like the report's next.
    fn fits(&self, line: &str) -> bool {
        let starts = [
            "Process: ",
            "Caused by: ",
            "Suppressed: ",
            "... ",
            "PID: ",
            "Reason: ",
            "pid: ",
            "signal ",
            "Abort ",
        ];
        let is_exception = self.lines.last().is_some_and(|last| last.starts_with("Process: "));
        is_exception || is_frame(line) || starts.iter().any(|start| line.starts_with(start))
    }

    /// The process that wrote the report, if the log's format tells. An exception's is the one that crashed.
    pub fn writer(&self) -> Option<u32> {
        self.header.pid
    }

    /// The name of the process that failed, and its crash.
    pub fn close(self) -> (String, Crash) {
        let Self { mut crash, lines, .. } = self;
        let after = |start: &str| lines.iter().find_map(|line| line.strip_prefix(start));
        let process = match crash.kind {
            CrashKind::Exception => {
                let mut rest = lines[1..].iter().filter(|line| !line.starts_with("Process: ")).cloned();
                crash.summary = rest.next().unwrap_or_default();
                crash.stack = rest.collect();
                after("Process: ")
            }
            CrashKind::Native => {
                let signal = after("signal ").map(|signal| format!("signal {signal}"));
                crash.summary = signal.as_deref().into_iter().chain(after("Abort message: ")).join(": ");
                crash.stack = lines.iter().filter(|line| is_frame(line)).cloned().collect();
                lines.iter().find_map(|line| Some(line.split_once(">>> ")?.1))
            }
            CrashKind::Freeze => {
                crash.summary = after("Reason: ").unwrap_or("the app is not responding").to_owned();
                after("ANR in ")
            }
        };
        (process.and_then(|text| text.split([' ', ',']).next()).unwrap_or_default().to_owned(), crash)
    }
}
