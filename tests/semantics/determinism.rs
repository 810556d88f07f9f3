//! Determinism of networks that count as too large to tabulate, which a search of pairs tries first.

use std::cell::Cell;

use aeting::check::{Reduce, Technique, Violation};

use crate::comparison::Comparison;
use crate::networks::{network, steady_network};
use crate::random::{Dice, for_all};
use crate::reference::claim::Claim;
use crate::scripts;

#[test]
fn a_search_of_pairs_agrees_with_the_reference() {
    let (passes, refusals, divergences) = (Cell::new(0), Cell::new(0), Cell::new(0));
    let roll =
        |dice: &mut Dice| dice.pick(&[network, steady_network, steady_network, scripts::compressed])(dice);
    for_all(150, roll, |script| {
        let Some(comparison) = Comparison::new(script, 300) else { return Ok(()) };
        let mut questions = comparison.questions();
        questions.retain(|question| matches!(question.claim, Claim::Deterministic(_)));
        let comparison = comparison.with_eager_states(2);
        let outcomes = comparison.answers(&questions, &[(Reduce::Auto, 1), (Reduce::None, 2)])?;
        passes.update(|count| count + outcomes.iter().filter(|it| it.holds() == Some(true)).count());
        for found in
            outcomes.iter().filter(|it| it.technique == Technique::Pairs).flat_map(|it| &it.counterexamples)
        {
            let count =
                if matches!(found.violation, Violation::Divergence(_)) { &divergences } else { &refusals };
            count.update(|count| count + 1);
        }
        Ok(())
    });
    let counts = [passes, refusals, divergences].map(Cell::into_inner);
    assert!(counts[0] >= 50 && counts[1] >= 20 && counts[2] >= 3, "{counts:?}");
}
