//! Small scripts, padded with components that change no behaviour, so that they take the paths of large ones.

use std::cell::Cell;

use aeting::check::{Reduce, Technique};
use aeting::model::Model;

use crate::comparison::{Comparison, Question};
use crate::random::{Dice, for_all};
use crate::reference::claim::Claim;
use crate::reference::process::{Operator, Script, Side};
use crate::scripts;

/// Functions of a process that keep its meaning.
pub const DEFINITIONS: &str = "
channel idle
Idle(k) = SKIP [] idle -> Idle((k + 1) % 5)
Unbounded(k) = SKIP [] idle -> Unbounded(k + 1)
blocked(P, Padding) = (Padding ||| P ||| Padding) [| {idle} |] SKIP
twoWords(P) = blocked(P, ||| i : {1..15} @ Idle(0))
manyWords(P) = blocked(P, ||| i : {1..50} @ Idle(0))
unfinished(P) = blocked(P, Unbounded(0))
broad(P) = P ||| (||| i : {1..14} @ SKIP ; SKIP)
vast(P) = P ||| (||| i : {1..60} @ SKIP ; SKIP)
";

/// Applies a function to the implementation alone.
fn padded(mut script: Script, function: &'static str) -> Script {
    let root = script.root();
    script.definitions.push(Operator::Either.of([root.clone(), Operator::Transparent(function).of([root])]));
    script
}

#[test]
fn states_of_any_width_get_the_same_verdicts() {
    let roll =
        |dice: &mut Dice| padded(scripts::plain(dice), dice.pick(&["twoWords", "manyWords", "unfinished"]));
    for_all(12, roll, |script| {
        let Some(comparison) = Comparison::new(script, 100) else { return Ok(()) };
        comparison.answers(&comparison.questions(), &[(Reduce::None, 1)]).map(drop)
    });
}

/// A script of three to five states.
fn tiny(dice: &mut Dice) -> Script {
    let fits = |script: &Script| Comparison::new(script, 5).is_some() && Comparison::new(script, 2).is_none();
    std::iter::repeat_with(|| scripts::plain(dice)).find(fits).unwrap()
}

#[test]
fn no_outcome_depends_on_the_threads() {
    let claims = [
        Claim::Refines(Model::Traces),
        Claim::Refines(Model::FailuresDivergences),
        Claim::Refines(Model::RefusalTesting),
        Claim::DeadlockFree(Model::Failures),
        Claim::DivergenceFree,
    ];
    let questions = claims.map(|claim| Question { claim, side: Side::Implementation });
    for_all(
        2,
        |dice| padded(tiny(dice), "broad"),
        |script| {
            let Some(comparison) = Comparison::new(script, 5) else { return Ok(()) };
            let outcomes = comparison.answers(&questions, &[1, 3].map(|threads| (Reduce::None, threads)))?;
            let differs = outcomes.chunks(2).position(|runs| {
                runs.iter().any(|run| {
                    (run.counts, &run.counterexamples) != (runs[0].counts, &runs[0].counterexamples)
                })
            });
            differs
                .map_or(Ok(()), |index| Err(format!("{:?} depends on the threads", questions[index].claim)))
        },
    );
}

#[test]
fn the_default_picks_a_reduction_where_plain_search_cannot_finish() {
    let claims = [Claim::Refines(Model::FailuresDivergences), Claim::DeadlockFree(Model::Failures)];
    let questions = claims.map(|claim| Question { claim, side: Side::Implementation });
    let reduced = Cell::new(false);
    for_all(
        1,
        |dice| padded(tiny(dice), "vast"),
        |script| {
            let Some(comparison) = Comparison::new(script, 5) else { return Ok(()) };
            let outcomes = comparison.answers(&questions, &[(Reduce::Auto, 1)])?;
            reduced.update(|so_far| {
                so_far || outcomes.iter().any(|outcome| outcome.technique != Technique::Plain)
            });
            Ok(())
        },
    );
    assert!(reduced.get());
}
