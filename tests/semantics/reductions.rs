//! Each reduction, on networks where it really decides, agrees with the reference semantics.

use std::cell::Cell;

use aeting::check::{Reduce, Technique};

use crate::comparison::Comparison;
use crate::networks::network;
use crate::random::for_all;

/// Larger networks are passed over.
const STATES: usize = 600;

/// Compares one setting with the reference. It must itself find both verdicts, and must often do so in fewer states
/// than plain search.
fn agrees_and_fires(reduce: Reduce, technique: Technique) {
    let (passes, failures, savings) = (Cell::new(0), Cell::new(0), Cell::new(0));
    for_all(25, network, |script| {
        let Some(comparison) = Comparison::new(script, STATES) else { return Ok(()) };
        let outcomes = comparison.answers(&comparison.questions(), &[(Reduce::None, 1), (reduce, 1)])?;
        for [plain, reduced] in outcomes.as_chunks().0.iter().filter(|pair| pair[1].technique == technique) {
            let holds = reduced.holds() == Some(true);
            if holds { &passes } else { &failures }.update(|count| count + 1);
            savings.update(|count| count + u32::from(holds && reduced.counts.states < plain.counts.states));
        }
        Ok(())
    });
    let [passes, failures, savings] = [passes, failures, savings].map(Cell::into_inner);
    println!("{technique:?} decided {passes} passes, {savings} in fewer states, and {failures} failures");
    assert!(passes >= 10 && failures >= 10, "{technique:?} hardly ever decides");
    // A decision diagram counts all the states that it stands for.
    assert!(savings >= 5 || technique == Technique::Symbolic, "{technique:?} hardly ever saves a state");
}

#[test]
fn stubborn_sets_agree() {
    agrees_and_fires(Reduce::Stubborn, Technique::Stubborn);
}

#[test]
fn compositional_minimisation_agrees() {
    agrees_and_fires(Reduce::Compose, Technique::Compose);
}

#[test]
fn antichains_agree() {
    agrees_and_fires(Reduce::Antichain, Technique::Antichain);
}

#[test]
fn decision_diagrams_agree() {
    agrees_and_fires(Reduce::Symbolic, Technique::Symbolic);
}

#[test]
fn the_default_agrees() {
    for_all(25, network, |script| {
        let Some(comparison) = Comparison::new(script, STATES) else { return Ok(()) };
        comparison.answers(&comparison.questions(), &[(Reduce::Auto, 2)]).map(drop)
    });
}
