//! Users' text and values as Python source.

use std::fmt::Write;

use itertools::Itertools;
use serde_json::Value;

const KEYWORDS: [&str; 35] = [
    "False", "None", "True", "and", "as", "assert", "async", "await", "break", "class", "continue", "def",
    "del", "elif", "else", "except", "finally", "for", "from", "global", "if", "import", "in", "is",
    "lambda", "nonlocal", "not", "or", "pass", "raise", "return", "try", "while", "with", "yield",
];

/// A string literal for exactly this text. What can be seen stays as it is, and the rest is escaped.
pub fn string(text: &str) -> String {
    let mut out = String::with_capacity(text.len() + 2);
    out.push('"');
    for c in text.chars() {
        match c {
            '"' | '\\' | '\n' | '\r' | '\t' => out.extend(c.escape_default()),
            _ if is_visible(c) => out.push(c),
            _ if c <= '\u{ffff}' => write!(out, "\\u{:04x}", c as u32).expect("a string can grow"),
            _ => write!(out, "\\U{:08x}", c as u32).expect("a string can grow"),
        }
    }
    out.push('"');
    out
}

fn is_visible(c: char) -> bool {
    // Within a string, Rust's debug form escapes just what Unicode counts as unprintable, and these three.
    matches!(c, ' '..='~') || (!c.is_ascii() && format!("a{c}").escape_debug().count() == 2)
}

/// A JSON value as a Python literal.
pub fn constant(value: &Value) -> String {
    match value {
        Value::Null => "None".into(),
        Value::Bool(true) => "True".into(),
        Value::Bool(false) => "False".into(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => string(text),
        Value::Array(items) => format!("[{}]", items.iter().map(constant).format(", ")),
        Value::Object(map) => {
            let items = map.iter().map(|(key, item)| format!("{}: {}", string(key), constant(item)));
            format!("{{{}}}", items.format(", "))
        }
    }
}

/// A list of strings.
pub fn strings<T: ToString>(items: &[T]) -> String {
    format!("[{}]", items.iter().map(|item| string(&item.to_string())).join(", "))
}

/// Whether the text can stand in Python as a name.
pub fn is_identifier(text: &str) -> bool {
    if text.is_ascii() {
        let mut letters = text.chars();
        return letters.next().is_some_and(|c| c.is_ascii_alphabetic() || c == '_')
            && letters.all(|c| c.is_ascii_alphanumeric() || c == '_')
            && !KEYWORDS.contains(&text);
    }
    let parsed = ruff_python_parser::parse_expression(text);
    parsed.is_ok_and(|parsed| parsed.expr().as_name_expr().is_some_and(|name| name.id == text))
}

/// A name in snake case made from the ASCII letters and digits of any text.
pub fn identifier(text: &str) -> String {
    match words(text).join("_") {
        name if name.is_empty() => "unnamed".into(),
        name if name.starts_with(|c: char| c.is_ascii_digit()) => format!("n_{name}"),
        name if KEYWORDS.contains(&name.as_str()) => name + "_",
        name => name,
    }
}

/// The ASCII words of a text, in lower case. A capital after a small letter or a digit starts a word.
pub fn words(text: &str) -> Vec<String> {
    let same_word = |a: &u8, b: &u8| a.is_ascii_uppercase() || !b.is_ascii_uppercase();
    let runs = text.as_bytes().split(|byte| !byte.is_ascii_alphanumeric());
    runs.flat_map(|run| run.chunk_by(same_word))
        .map(|word| String::from_utf8_lossy(word).to_lowercase())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_can_be_seen_stays_in_a_string() {
        assert_eq!(string("\"設定\"\n\u{200b}"), r#""\"設定\"\n\u200b""#);
    }

    #[test]
    fn any_text_gives_an_identifier() {
        let names = ["Sign in / MainActivity", "class", "2FA", "設定"].map(identifier);
        assert_eq!(names, ["sign_in_main_activity", "class_", "n_2_fa", "unnamed"]);
    }
}
