//! The two scripts of the AETing thesis give the traces that it prints.

use std::fs;

use aeting::check::{Options, Violation};

use crate::{outcomes, trace};

/// The script above a caption, with the slips of its scanning mended.
fn figure(thesis: &str, caption: &str) -> String {
    let (before, _) = thesis.rsplit_once(caption).unwrap();
    let script = before.rsplit("```").nth(1).unwrap();
    let slips = [(r"$\sqsubseteq T$", "[T="), ("([| ev:", "([] ev:"), ("STOP])", "STOP)"), ("P5)]", "P5)")];
    slips.iter().fold(script.to_owned(), |script, (slip, meant)| script.replace(slip, meant))
}

#[test]
fn figures_29_and_33_give_their_counterexamples() {
    let Some(papers) = prerequisites::shared("papers") else { return };
    let thesis = fs::read_to_string(papers.join("aeting-thesis.txt")).unwrap();
    for (caption, expected, last) in
        [("Figure 29 –", ["a", "b"], "c"), ("Figure 33 –", ["trans.P1.P2", "trans.P2.P5"], "Found")]
    {
        let outcome = outcomes(&figure(&thesis, caption), &Options::default()).remove(0);
        assert_eq!(trace(&outcome), expected);
        let violation = &outcome.counterexamples[0].violation;
        assert!(matches!(violation, Violation::Event(next) if next.event.name() == last), "{violation:?}");
    }
}
