//! The files in `grammar/` say what the parser does.

use aeting_cspm::syntax::{Builtin, check_syntax};

use crate::ebnf::Grammar;
use crate::fuzz::mutant;
use crate::scripts::{EVERYTHING, Random, own_scripts, try_load, words};

pub const KEYWORDS: &[&str] = &[
    "and",
    "or",
    "not",
    "if",
    "then",
    "else",
    "let",
    "within",
    "channel",
    "assert",
    "datatype",
    "subtype",
    "nametype",
    "external",
    "transparent",
    "module",
    "exports",
    "endmodule",
    "instance",
    "Timed",
    "true",
    "false",
];

#[test]
fn the_grammar_accepts_our_own_scripts() {
    let grammar = Grammar::read();
    for script in own_scripts() {
        assert!(grammar.accepts(&script), "{script}");
    }
    for wrong in ["P = a ->", "P = Q [| A |] R [| B |] S", "channel", "x = (1, 2", "assert P"] {
        assert!(!grammar.accepts(wrong) && check_syntax("t.csp", wrong).is_err(), "{wrong}");
    }
}

#[test]
fn the_parser_accepts_what_the_grammar_generates() {
    let (grammar, mut random) = (Grammar::read(), Random(1));
    let mut unused = grammar.words.clone();
    for case in 0..6000 {
        let text = grammar.sentence(
            ["assertion", "top", "top", "definition"][case % 4],
            &["a", "b'", "P_1"],
            &mut random,
        );
        unused.retain(|&word| text.split(' ').all(|used| used != word));
        // The grammar leaves the text of files and the absorbing of line breaks to the manual.
        if !text.contains("include") && !text.trim_end().contains('\n') {
            check_syntax("t.csp", &text).unwrap_or_else(|errors| panic!("{text}\n{errors}"));
        }
    }
    assert_eq!(unused, [""; 0]);
}

#[test]
fn the_grammar_accepts_every_mutant_that_loads() {
    let (grammar, mut random) = (Grammar::read(), Random(2));
    let words = words(EVERYTHING, &grammar.words);
    let mutants = (0..1500).map(|_| mutant(&words, &mut random));
    // An error in a `print` does not stop a script from loading.
    let loads = |text: &String| {
        try_load(text).is_ok_and(|script| script.prints().iter().all(|print| print.value.is_ok()))
    };
    let accepted = mutants.filter(loads).take(15).inspect(|text| assert!(grammar.accepts(text), "{text}"));
    assert_eq!(accepted.count(), 15);
}

#[test]
fn keywords_cannot_be_names() {
    for word in Grammar::read().words.into_iter().filter(|word| word.chars().all(|c| c.is_ascii_alphabetic()))
    {
        assert_eq!(
            check_syntax("t.csp", &format!("channel {word}")).is_err(),
            KEYWORDS.contains(&word),
            "{word}"
        );
    }
}

#[test]
fn the_highlighter_knows_every_keyword_and_built_in() {
    let grammar: serde_json::Value =
        serde_json::from_str(include_str!("../../grammar/cspm.tmLanguage.json")).unwrap();
    let patterns =
        grammar["patterns"].as_array().unwrap().iter().filter_map(|pattern| pattern["match"].as_str());
    let known: Vec<_> = patterns.flat_map(|pattern| pattern.split(['(', '|', ')'])).collect();
    for word in KEYWORDS.iter().copied().chain(Builtin::ALL.iter().map(|builtin| builtin.name())) {
        assert!(known.contains(&word), "{word}");
    }
}
