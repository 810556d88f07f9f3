//! Users' text, on its way in from a file and on its way out to a report.

mod encoding;
mod spelling;
pub mod units;

pub use encoding::{UNDECODABLE, Undecodable, decode, decode_marking};
pub use spelling::{nearest, suggestion};

/// Text on one line, with nothing that a terminal would act on or that XML cannot hold.
pub fn inert(text: &str) -> String {
    let shown = |c: char| match c {
        UNDECODABLE => char::REPLACEMENT_CHARACTER,
        _ if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => ' ',
        _ => c,
    };
    text.chars().map(shown).collect()
}

/// Lines of text with each character that a terminal would act on spelt out, as `\u001b`. Tabs and line ends stay.
/// JSON, YAML and Python read that spelling as the character, so their strings keep their meaning.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        match c {
            UNDECODABLE => shown.push(char::REPLACEMENT_CHARACTER),
            _ if !c.is_control() || matches!(c, '\n' | '\t') || text[at..].starts_with("\r\n") => {
                shown.push(c)
            }
            _ => shown += &format!("\\u{:04x}", u32::from(c)),
        }
    }
    shown
}
