//! Android Studio's `.logcat` export: JSON with one field a line, so it can be read as it streams.

use super::{Header, Listener, NOTABLE};

/// The header of the entry being read.
#[derive(Default)]
pub struct Export {
    header: Header,
}

impl Export {
    /// Starts reading, if `line` opens the list of entries.
    pub fn opened_by(line: &[u8]) -> Option<Self> {
        line.trim_ascii_start().starts_with(b"\"logcatMessages\"").then(Self::default)
    }

    pub fn take_line(&mut self, line: &[u8], listener: &mut impl Listener) {
        let line = line.trim_ascii();
        let Some(colon) = line.iter().position(|&byte| byte == b':') else { return };
        let value = line[colon + 1..].trim_ascii_start();
        let value = value.strip_suffix(b",").unwrap_or(value);
        let number = || serde_json::from_slice::<u32>(value).ok();
        match &line[..colon] {
            b"\"logLevel\"" => self.header.priority = value.get(1).copied(),
            b"\"pid\"" => self.header.pid = number(),
            b"\"seconds\"" => self.header.time = number().map(f64::from),
            b"\"nanos\"" => {
                self.header.time = self.header.time.map(|time| time + f64::from(number().unwrap_or(0)) / 1e9);
            }
            b"\"message\"" if listener.is_attentive() || NOTABLE.is_match(value) => {
                for message in serde_json::from_slice::<String>(value).unwrap_or_default().lines() {
                    listener.hear(self.header, message);
                }
            }
            _ => {}
        }
    }
}
