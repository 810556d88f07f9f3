//! Each reduction, on networks where it really decides, agrees with the reference semantics. So does the chooser.

use std::cell::{Cell, RefCell};

use aeting::check::{Outcome, Reduce, Technique};
use itertools::Itertools;

use crate::comparison::Comparison;
use crate::networks::{locking_network, network, steady_network};
use crate::random::for_all;
use crate::reference::claim::Claim;

/// Larger networks are passed over.
const STATES: usize = 600;

/// For each question about some random networks, its outcome under each setting, all of which are right.
fn outcomes<const N: usize>(
    settings: [Reduce; N],
    adjust: fn(Comparison) -> Comparison,
) -> Vec<[Outcome; N]> {
    let all = RefCell::new(Vec::new());
    for_all(25, network, |script| {
        let Some(comparison) = Comparison::new(script, STATES).map(adjust) else { return Ok(()) };
        let outcomes = comparison.answers(&comparison.questions(), &settings.map(|reduce| (reduce, 1)))?;
        all.borrow_mut().extend_from_slice(outcomes.as_chunks().0);
        Ok(())
    });
    all.into_inner()
}

#[test]
fn each_reduction_agrees_and_fires() {
    let settings = [Reduce::None, Reduce::Stubborn, Reduce::Compose, Reduce::Antichain, Reduce::Symbolic];
    let techniques = [Technique::Stubborn, Technique::Compose, Technique::Antichain, Technique::Symbolic];
    let outcomes = outcomes(settings, |comparison| comparison);
    for (setting, technique) in (1..).zip(techniques) {
        let decided = outcomes.iter().filter(|row| row[setting].technique == technique);
        let (passes, failures): (Vec<_>, Vec<_>) =
            decided.partition(|row| row[setting].holds() == Some(true));
        let savings = passes.iter().filter(|row| row[setting].counts.states < row[0].counts.states).count();
        assert!(passes.len() >= 10 && failures.len() >= 10, "{technique:?} hardly ever decides");
        // A decision diagram counts all the states that it stands for.
        assert!(savings >= 5 || technique == Technique::Symbolic, "{technique:?} hardly ever saves a state");
    }
}

/// With few eager states a network counts as large: the chooser starts its reductions at once, and a specification is
/// minimised.
#[test]
fn the_chooser_agrees_whichever_technique_decides() {
    let settings = [Reduce::Auto, Reduce::Compose];
    let outcomes = outcomes(settings, |comparison| comparison.with_eager_states(5).with_counterexamples(2));
    let chosen = outcomes.iter().map(|[auto, ..]| auto.technique).counts();
    for technique in [Technique::Plain, Technique::Compose, Technique::Symbolic] {
        assert!(chosen.contains_key(&technique), "the chooser never picks {technique:?}");
    }
}

#[test]
fn confluence_agrees_and_fires() {
    let proofs = Cell::new(0);
    for_all(40, steady_network, |script| {
        let Some(comparison) = Comparison::new(script, STATES / 2) else { return Ok(()) };
        let mut questions = comparison.questions();
        questions.retain(|question| matches!(question.claim, Claim::Deterministic(_)));
        let outcomes = comparison.with_eager_states(5).answers(&questions, &[(Reduce::Auto, 1)])?;
        proofs.update(|count| {
            count + outcomes.iter().filter(|outcome| outcome.technique == Technique::Confluence).count()
        });
        Ok(())
    });
    assert!(proofs.get() >= 5, "confluence hardly ever decides");
}

#[test]
fn leaps_agree_and_fire() {
    let decided = RefCell::new(Vec::new());
    for_all(20, locking_network, |script| {
        let Some(comparison) = Comparison::new(script, STATES) else { return Ok(()) };
        let questions = comparison.questions();
        let outcomes = comparison.with_eager_states(5).answers(&questions, &[(Reduce::Auto, 1)])?;
        let leaping = outcomes.iter().filter(|outcome| outcome.technique == Technique::Confluence);
        decided.borrow_mut().extend(leaping.map(Outcome::holds));
        Ok(())
    });
    let counts = decided.into_inner().into_iter().counts();
    assert!([true, false].iter().all(|&holds| counts.get(&Some(holds)) >= Some(&5)), "{counts:?}");
}
