//! Loading scripts for the tests, and cutting them into words.

use std::path::Path;

use aeting::syntax::Diagnostics;
use aeting::types::Script;

pub const EVERYTHING: &str = include_str!("everything.csp");

pub fn try_load(text: &str) -> Result<Script, Diagnostics> {
    Script::from_text("t.csp", text, &[])
}

#[track_caller]
pub fn load(text: &str) -> Script {
    try_load(text).unwrap_or_else(|errors| panic!("{errors}"))
}

#[track_caller]
pub fn errors(text: &str) -> Vec<String> {
    try_load(text).err().unwrap_or_else(|| panic!("this loads:\n{text}")).lines()
}

/// The example models, and the script with every form.
pub fn own_scripts() -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("models");
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "csp"));
    paths.sort();
    paths.iter().map(|path| std::fs::read_to_string(path).unwrap()).chain([EVERYTHING.into()]).collect()
}

/// The words and symbols of a script, each with whether it is the first on its line. This shares nothing with
/// the lexer.
pub fn words<'a>(mut text: &'a str, symbols: &[&str]) -> Vec<(&'a str, bool)> {
    let (mut words, mut first, mut comments) = (Vec::new(), true, 0);
    while let Some(next) = text.chars().next() {
        let until = |stop: &dyn Fn(char) -> bool| text[1..].find(stop).map_or(text.len(), |at| at + 1);
        let (length, kept) = match next {
            _ if text.starts_with("{-") => {
                comments += 1;
                (2, false)
            }
            _ if comments > 0 && text.starts_with("-}") => {
                comments -= 1;
                (2, false)
            }
            _ if comments > 0 || next.is_whitespace() => (next.len_utf8(), false),
            _ if text.starts_with("--") => (until(&|c| c == '\n'), false),
            '"' | '\'' => (until(&|c| c == next) + 1, true),
            _ if next.is_ascii_alphanumeric() => {
                let ends = |&(at, c): &(usize, char)| {
                    let joint = text[at..].starts_with("::") || text[..at].ends_with(':');
                    !(c.is_ascii_alphanumeric() || c == '_' || c == '\'' || c == ':' && joint)
                };
                (text.char_indices().find(ends).map_or(text.len(), |(at, _)| at), true)
            }
            '(' if text.starts_with("(||") || text.starts_with("(|~") => (1, true),
            // In `:[deadlock free [F]]` the two brackets close different things.
            ']' if matches!(words[..], [.., ("[", _), (_, _)]) && text.starts_with("]]") => (1, true),
            _ => (
                symbols
                    .iter()
                    .filter(|&&symbol| text.starts_with(symbol))
                    .map(|symbol| symbol.len())
                    .max()
                    .unwrap_or(1),
                true,
            ),
        };
        if kept {
            words.push((&text[..length], first));
        }
        first = next == '\n' || first && !kept;
        text = &text[length..];
    }
    words
}

/// A small seeded generator (SplitMix64).
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ mixed >> 31) as usize % bound
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }
}
