//! A check that drops some of the script's compressions agrees with the reference semantics, which has none.

use std::cell::RefCell;

use aeting::check::{Outcome, Reduce};
use itertools::Itertools;

use crate::comparison::Comparison;
use crate::networks::{large_network, network};
use crate::random::{Dice, for_all, shuffled};
use crate::reference::process::{Operator, Process, Script};
use crate::text::TRANSPARENT;

/// Puts a compression around about half of the operators that have a network below them, and around some calls.
fn compress_parts(process: &Process, dice: &mut Dice) -> Process {
    let operands = process.operands.iter().map(|operand| compress_parts(operand, dice)).collect_vec();
    let odds = if operands.is_empty() { 6 } else { 2 };
    let process = process.operator.clone().of(operands);
    if dice.one_in(odds) { Operator::Transparent(dice.pick(&TRANSPARENT)).of([process]) } else { process }
}

fn compressed_network(dice: &mut Dice) -> Script {
    let mut script = if dice.one_in(3) { large_network(dice) } else { network(dice) };
    // A network that is under a priority has its operators in the definition before the last.
    let is_prioritised =
        matches!(script.definitions.last().map(|it| &it.operator), Some(Operator::Prioritise(_)));
    for definition in script.definitions.iter_mut().rev().take(1 + usize::from(is_prioritised)) {
        *definition = compress_parts(definition, dice);
    }
    script
}

/// A network that is compressed as a whole, perhaps twice, so that it is minimised piece by piece.
fn compressed_whole(dice: &mut Dice) -> Script {
    let mut script = if dice.one_in(2) { large_network(dice) } else { network(dice) };
    let is_prioritised =
        matches!(script.definitions.last().map(|it| &it.operator), Some(Operator::Prioritise(_)));
    let place = script.definitions.len() - 1 - usize::from(is_prioritised && dice.one_in(2));
    for _ in 0..1 + usize::from(dice.one_in(3)) {
        let whole = script.definitions[place].clone();
        script.definitions[place] = Operator::Transparent(dice.pick(&TRANSPARENT)).of([whole]);
    }
    script
}

#[test]
fn arguments_that_are_minimised_piece_by_piece_agree() {
    for_all(25, compressed_whole, |script| {
        for eager_states in [3, 24] {
            let Some(comparison) = Comparison::new(script, 1000) else { return Ok(()) };
            let mut questions = shuffled(comparison.questions(), script);
            questions.truncate(10);
            comparison.with_eager_states(eager_states).answers(&questions, &[(Reduce::Auto, 1)])?;
        }
        Ok(())
    });
}

/// The kind of attempt that decided a check in which some compression was dropped.
fn winner(outcome: &Outcome) -> Option<&'static str> {
    let mut trials = outcome.profile.trials.iter();
    let attempt =
        trials.find(|trial| trial.name.contains("compression") && trial.result.starts_with("decided"));
    attempt.map(|trial| trial.name)
}

#[test]
fn dropped_compressions_agree_whichever_attempt_decides() {
    let decided = RefCell::new(Vec::new());
    for_all(30, compressed_network, |script| {
        // With fewer eager states, the limits on the arguments of compressions are lower too.
        for eager_states in [1, 5] {
            let Some(comparison) = Comparison::new(script, 1000) else { return Ok(()) };
            let mut questions = shuffled(comparison.questions(), script);
            questions.truncate(10);
            let outcomes =
                comparison.with_eager_states(eager_states).answers(&questions, &[(Reduce::Auto, 1)])?;
            decided.borrow_mut().extend(outcomes.iter().map(|outcome| (winner(outcome), outcome.holds())));
        }
        Ok(())
    });
    let counts = decided.into_inner().into_iter().counts();
    for name in ["dropping compressions", "applying every compression"] {
        for holds in [true, false] {
            assert!(
                counts.get(&(Some(name), Some(holds))) >= Some(&3),
                "{name} hardly ever decides: {counts:?}"
            );
        }
    }
}
