//! The same data as JSON, YAML or XML.

use std::io;

use serde::Serialize;
use serde_json::Value;

use crate::report::style::markup;

/// A way to write a [`Document`](super::Document).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// One line of JSON.
    Json,
    /// A YAML document.
    Yaml,
    /// An XML document whose root is `file`.
    Xml,
}

impl Encoding {
    pub(super) fn encode(self, data: &impl Serialize) -> String {
        let tree = || serde_json::to_value(data).expect("every key is a name or a number");
        let mut text = String::new();
        match self {
            Self::Json => text = json(data),
            Self::Yaml => {
                text.push_str("---");
                yaml(&tree(), 0, &mut text);
            }
            Self::Xml => {
                text.push_str("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
                xml("file", &tree(), &mut text);
            }
        }
        text + "\n"
    }
}

/// FDR's spacing, which scripts that search for `"result": 1` rely on.
struct Spaced;

impl serde_json::ser::Formatter for Spaced {
    fn begin_object_value<W: ?Sized + io::Write>(&mut self, writer: &mut W) -> io::Result<()> {
        writer.write_all(b": ")
    }
}

fn json(value: &impl Serialize) -> String {
    let mut bytes = Vec::new();
    let mut serializer = serde_json::Serializer::with_formatter(&mut bytes, Spaced);
    value.serialize(&mut serializer).expect("a value can be written to memory");
    String::from_utf8(bytes).expect("JSON is UTF-8")
}

/// Writes a value after its key or its dash. Scalars and lists of numbers are written as JSON, which YAML reads.
fn yaml(value: &Value, depth: usize, out: &mut String) {
    let mut entry = |lead: &str, value: &Value| {
        out.push_str(&format!("\n{}{lead}", "  ".repeat(depth)));
        yaml(value, depth + 1, out);
    };
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            for (key, value) in fields {
                entry(&if is_number(key) { format!("\"{key}\":") } else { format!("{key}:") }, value);
            }
        }
        Value::Array(items) if !items.iter().all(Value::is_number) => {
            items.iter().for_each(|item| entry("-", item))
        }
        _ => {
            out.push(' ');
            for c in json(value).chars() {
                match c {
                    '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}' => {
                        out.push_str(&format!("\\u{:04x}", u32::from(c)));
                    }
                    _ => out.push(c),
                }
            }
        }
    }
}

fn xml(tag: &str, value: &Value, out: &mut String) {
    let prefix = if is_number(tag) { "i_" } else { "" };
    out.push_str(&format!("<{prefix}{tag}>"));
    match value {
        Value::Object(fields) => fields.iter().for_each(|(key, value)| xml(key, value, out)),
        Value::Array(items) => items.iter().for_each(|item| xml("item", item, out)),
        Value::String(text) => out.push_str(&markup(text).into_string()),
        _ => out.push_str(&value.to_string()),
    }
    out.push_str(&format!("</{prefix}{tag}>"));
}

fn is_number(key: &str) -> bool {
    key.starts_with(|c: char| c.is_ascii_digit())
}
