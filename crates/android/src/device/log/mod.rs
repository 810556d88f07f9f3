//! Splits a logcat, in any of its text formats, into entries. It keeps one line in memory at a time, and parses only
//! the lines that may hold a mark or a crash report.

mod line;
mod mark;
mod studio;

use std::sync::LazyLock;

use regex::bytes::Regex;

pub use mark::{Mark, TAG};

/// The longest line that is kept whole. The device cuts entries at about 4,000 bytes.
const LINE_LIMIT: usize = 1 << 16;

/// Matches every line that holds a mark or opens a crash report, and few others.
static NOTABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"aeting:|FATAL EXC|ANR in |\*\*\* \*\*\*").expect("a valid pattern"));

/// What a format tells of an entry besides its text.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Header {
    /// Seconds, from an origin that depends on the format.
    pub time: Option<f64>,
    /// One of `VDIWEFA`. Only the raw format has none.
    pub priority: Option<u8>,
    pub pid: Option<u32>,
}

/// Takes the entries of a log.
pub trait Listener {
    /// Takes one line of an entry's text.
    fn hear(&mut self, header: Header, message: &str);

    /// Whether it needs the next line even if that holds no mark and opens no crash report.
    fn is_attentive(&self) -> bool;
}

/// The state of the parser between two pieces of a log.
#[derive(Default)]
pub struct Decoder {
    /// The start of a line whose end has not come.
    partial: Vec<u8>,
    /// In the long format, the latest header line, which the following lines share.
    long_header: Vec<u8>,
    /// The entry being read, if the log is Android Studio's JSON export.
    export: Option<studio::Export>,
    has_text: bool,
    is_log: bool,
}

impl Decoder {
    /// Takes the next bytes of the log, which may stop anywhere.
    pub fn feed(&mut self, bytes: &[u8], listener: &mut impl Listener) {
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', bytes) {
            if self.partial.is_empty() {
                self.take_line(&bytes[start..end], listener);
            } else {
                self.keep(&bytes[start..end]);
                self.finish(listener);
            }
            start = end + 1;
        }
        self.keep(&bytes[start..]);
    }

    /// Takes the last line, which may lack its end.
    pub fn finish(&mut self, listener: &mut impl Listener) {
        let line = std::mem::take(&mut self.partial);
        self.take_line(&line, listener);
    }

    /// Whether there was text, and none of it was like a log's.
    pub fn is_foreign(&self) -> bool {
        self.has_text && !self.is_log
    }

    fn keep(&mut self, bytes: &[u8]) {
        let room = LINE_LIMIT - self.partial.len();
        self.partial.extend_from_slice(&bytes[..bytes.len().min(room)]);
    }

    fn take_line(&mut self, bytes: &[u8], listener: &mut impl Listener) {
        let bytes = line::without_colour(bytes);
        if bytes.trim_ascii_start().is_empty() {
            return;
        }
        if let Some(export) = &mut self.export {
            return export.take_line(bytes, listener);
        }
        if line::is_long_header(bytes) {
            self.is_log = true;
            return bytes.clone_into(&mut self.long_header);
        }
        if !self.is_log {
            self.has_text = true;
            self.export = studio::Export::opened_by(bytes);
            self.is_log = self.export.is_some()
                || bytes.starts_with(b"--------- beginning of")
                || line::split(bytes).0.priority.is_some();
        }
        if !listener.is_attentive() && !NOTABLE.is_match(bytes) {
            return;
        }
        let (mut header, message) = line::split(bytes);
        if header.priority.is_none() && !self.long_header.is_empty() {
            header = line::long_header(&self.long_header);
        }
        let message = line::text(message);
        self.is_log = self.is_log || Mark::parse(&message).is_some();
        listener.hear(header, &message);
    }
}
