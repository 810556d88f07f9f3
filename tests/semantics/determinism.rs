//! Determinism of networks that count as too large to tabulate, which a search of pairs tries first.

use std::cell::Cell;

use aeting::check::Reduce;

use crate::comparison::Comparison;
use crate::networks::{network, steady_network};
use crate::random::{Dice, for_all};
use crate::reference::claim::Claim;
use crate::scripts;

#[test]
fn a_search_of_pairs_agrees_with_the_reference() {
    let passes = Cell::new(0);
    let roll =
        |dice: &mut Dice| dice.pick(&[network, steady_network, steady_network, scripts::compressed])(dice);
    for_all(150, roll, |script| {
        let Some(comparison) = Comparison::new(script, 300) else { return Ok(()) };
        let mut questions = comparison.questions();
        questions.retain(|question| matches!(question.claim, Claim::Deterministic(_)));
        let comparison = comparison.with_eager_states(2);
        let outcomes = comparison.answers(&questions, &[(Reduce::Auto, 1), (Reduce::None, 2)])?;
        passes.update(|count| count + outcomes.iter().filter(|it| it.holds() == Some(true)).count());
        Ok(())
    });
    assert!(passes.get() >= 50);
}
