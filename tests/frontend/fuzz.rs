//! No text makes the front end panic. `FUZZ_CASES=200000 FUZZ_SEED=7` gives a longer run.

use std::panic::{AssertUnwindSafe, catch_unwind};

use aeting::syntax::Diagnostics;

use crate::ebnf::Grammar;
use crate::scripts::{EVERYTHING, Random, load, own_scripts, try_load, words};

fn run(default_cases: u64, mut case: impl FnMut(&mut Random)) {
    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let mut random = Random(setting("FUZZ_SEED", 0) << 32);
    (0..setting("FUZZ_CASES", default_cases)).for_each(|_| case(&mut random));
}

/// Runs the front end on `text`. It may refuse, but with a place, and without a panic in showing that.
fn survive<T>(text: &str, job: impl FnOnce() -> Result<T, Diagnostics>) {
    let shown = catch_unwind(AssertUnwindSafe(|| job().err().map(|errors| errors.to_string())));
    assert!(
        shown.is_ok_and(|shown| shown.is_none_or(|shown| shown.contains("-->"))),
        "on this text:\n{text}"
    );
}

/// A script with a few of its words dropped, repeated, moved or replaced.
pub fn mutant(original: &[(&str, bool)], random: &mut Random) -> String {
    let mut words = original.to_vec();
    for _ in 0..=random.below(3) {
        let (at, other) = (random.below(words.len()), random.below(words.len()));
        let is_name = |word: &str| word.starts_with(|c: char| c.is_ascii_alphanumeric());
        match random.below(8) {
            0 => _ = words.remove(at),
            1 => words.insert(at, words[other]),
            2 => words[at].1 ^= true,
            3 => _ = words.splice(at..at, original.iter().copied().skip(other).take(random.below(12))),
            // A word of the same sort mostly parses, and so reaches the type checker.
            _ => {
                let like = original
                    .iter()
                    .cycle()
                    .skip(other)
                    .find(|(word, _)| is_name(word) == is_name(words[at].0));
                words[at].0 = like.unwrap().0;
            }
        }
    }
    words.iter().flat_map(|&(word, first)| [if first { "\n" } else { " " }, word]).collect()
}

#[test]
fn mutants_of_our_own_scripts_never_panic() {
    let (grammar, scripts) = (Grammar::read(), own_scripts());
    let scripts: Vec<_> = scripts.iter().map(|script| words(script, &grammar.words)).collect();
    run(1500, |random| {
        let script = if random.below(2) == 0 { random.pick(&scripts) } else { scripts.last().unwrap() };
        let text = mutant(script, random);
        survive(&text, || try_load(&text));
    });
}

#[test]
fn damaged_bytes_never_panic() {
    run(500, |random| {
        let mut bytes = EVERYTHING.as_bytes().to_vec();
        for _ in 0..=random.below(4) {
            let at = random.below(bytes.len());
            match random.below(6) {
                0 => bytes.truncate(at + 1),
                1 => bytes[at] = random.below(256) as u8,
                _ => {
                    _ = bytes.splice(
                        at..at,
                        random
                            .pick(&[
                                "é", "\r", "\t", "'", "\"", "\\", "{-", "-}", ":[", "\u{feff}", "\nprint ",
                            ])
                            .bytes(),
                    )
                }
            }
        }
        let text = aeting_cspm::text::decode_marking(&bytes);
        survive(&text, || try_load(&text));
    });
}

#[test]
fn generated_definitions_never_panic() {
    let (grammar, base) = (Grammar::read(), load(EVERYTHING));
    let names = ["x", "y", "f", "paint", "Mix", "Red", "count", "Id", "all", "Send", "STOP", "Event", "Int"];
    run(800, |random| {
        let text = format!(
            "f(x, y) = {}\n{}",
            grammar.sentence("expression", &names, random),
            grammar.sentence("local", &names, random)
        );
        if !text.contains("include") {
            survive(&text, || base.clone().add_definitions(&text));
        }
    });
}

/// The rules for dots are the most tangled part of inference, so they get scripts that are little else.
#[test]
fn tangles_of_dots_never_panic() {
    let base = load("datatype A = B.Int | C.A.Bool | D\nchannel c : A.Int\nchannel d : Int.Int.A\nchannel e");
    let dots = |random: &mut Random| {
        let parts = (0..=random.below(4))
            .map(|_| *random.pick(&["x", "y", "z", "x", "y", "B", "C", "D", "c", "d", "e", "1", "f(x,y,z)"]));
        format!("({})", parts.collect::<Vec<_>>().join("."))
    };
    let uses = [
        "{|#|}",
        "{#, #}",
        "# == #",
        "#?w!# -> STOP",
        "STOP[[# <- #]]",
        "f(#, #, #)",
        "extensions(#)",
        "# -> STOP",
        "{|#, #|}",
    ];
    run(1500, |random| {
        let body = (0..=random.below(3)).map(|_| *random.pick(&uses)).collect::<Vec<_>>().join(", ");
        let template = format!("f(x, y, z) = let t = ({body}) within #\ng(x, y, z) = f(#, #, #)");
        let text =
            template.split('#').map(String::from).reduce(|text, rest| text + &dots(random) + &rest).unwrap();
        survive(&text, || base.clone().add_definitions(&text));
    });
}
