//! What an editor is told about names, in whole and in broken scripts.

use std::sync::Arc;

use aeting::syntax::Buffers;
use aeting::types::Analysis;

use crate::scripts::EVERYTHING;

fn analyse(text: &str) -> Analysis {
    let mut files = Buffers::default();
    files.insert("main.csp", text);
    Analysis::new(Arc::new(files), "main.csp".as_ref())
}

#[test]
fn every_use_of_a_name_leads_to_its_binder() {
    // Exactly the names after a `§` refer to one binder.
    for marked in [
        "§f(0) = 1\n§f(n) = §f(n - 1)\ng(f) = f",
        "§f :: (Int) -> Int\n§f(x) = x",
        "datatype §T = A\nx :: {§T}\nx = §T",
        "datatype T = §A.{0} | B\nsubtype S = §A.{0}\nf(§A.x) = x",
        "x = 1\nf(§x) = let y = §x within {x | x <- {y}}",
        "module M(n)\nexports\n§x = n\ny = §x\nendmodule\ninstance I = M(1)\ninstance J = M(2)\nz = I::§x + J::§x\nx = 0",
        "module §M\nexports\nx = 1\nendmodule\ninstance I = §M\ny = §M::x",
        "channel §a\nP = §a -> ) §a\nQ = §a -> P",
        "§P = )\nQ = §P",
        "§f(0) = 1\n§f(1) = )\n§f(2) = §f(0)",
        "datatype T = A | §B.)\nx = §B",
    ] {
        let starts: Vec<_> =
            marked.match_indices('§').enumerate().map(|(n, (at, mark))| at - n * mark.len()).collect();
        let analysis = analyse(&marked.replace('§', ""));
        let sources = analysis.sources();
        let (_, binder) = analysis.reference_at(sources.point("main.csp", starts[0]).unwrap()).unwrap();
        let uses = analysis.references().iter().filter(|reference| reference.1 == binder);
        assert_eq!(
            uses.map(|it| sources.range(it.0).unwrap().1.start).collect::<Vec<_>>(),
            starts,
            "{marked}"
        );
    }
}

#[test]
fn completions_follow_scopes() {
    let text =
        "module M\nsecret = 1\nexports\nopen = secret\nendmodule\nf(mine) = mine + 1\ng(other) = other";
    let analysis = analyse(text);
    let offered = |after: &str, name: &str| {
        let point = analysis.sources().point("main.csp", text.find(after).unwrap() + after.len()).unwrap();
        analysis.completions(point).iter().any(|offer| offer.0 == name)
    };
    for name in ["mine", "g", "M::open", "card"] {
        assert!(offered("mine + ", name), "{name}");
    }
    for name in ["other", "secret", "M::secret", "open", "sbisim"] {
        assert!(!offered("mine + ", name), "{name}");
    }
    assert!(offered("open = ", "secret"));
}

#[test]
fn a_script_that_is_being_typed_has_the_errors_that_loading_gives() {
    let cuts = EVERYTHING.char_indices().step_by(23).map(|(at, _)| at);
    for cut in cuts {
        let rest = EVERYTHING[cut..].split_once('\n').map_or("", |(_, rest)| rest);
        let text = format!("{}\n{rest}", &EVERYTHING[..cut]);
        let mut analysis = analyse(&text);
        match aeting::types::Script::from_text("main.csp", &text, &[]) {
            Ok(_) => assert!(analysis.script().is_some()),
            Err(refusal) => assert_eq!(analysis.errors(), refusal.errors),
        }
        let point = analysis.sources().point("main.csp", cut).unwrap();
        assert!(!analysis.completions(point).is_empty());
        for (name, _) in analysis.references().to_vec() {
            assert!(analysis.type_at(name).is_none_or(|(_, ty)| !ty.is_empty()));
        }
    }
}

#[test]
fn every_mention_of_an_event_in_a_formula_is_a_reference() {
    let analysis = analyse("channel a\nassert STOP |= LTL: \"G([a] => F [a]) & e(a)\"");
    let names = analysis.references().iter().filter(|(name, _)| analysis.sources().text(*name) == "a");
    assert_eq!(names.count(), 4);
}
