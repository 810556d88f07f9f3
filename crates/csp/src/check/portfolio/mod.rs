//! Decides a check by whichever way gets there first.
//!
//! The compressions that a script names may save the check, or cost more than all the rest of it. So the first
//! [`Attempt`] applies only those that are cheap. If it has dropped any and does not end soon, a second attempt runs
//! beside it, which starts again in each round with larger compressions, until it has them all. Within an attempt,
//! plain search and the other techniques take turns in a [`race`].
//!
//! Work is counted, not timed, so the same technique decides on every run and at any number of threads.

mod attempt;
mod entrant;
mod pace;
mod race;

use self::attempt::Attempt;
pub(super) use self::pace::Pace;
use super::Reduce;
use super::exploration::{Exploration, Problem};
use super::specification::Claim;
use crate::compile::{Compiler, Mode, Round, Walk};
use crate::eval::{Result, TermId};
use crate::model::Model;
use crate::tuning::{AS_WRITTEN_FACTOR, WORK_PER_ARGUMENT};

/// If the claim is false, the plain search of the process and walks of its system.
type Decision = Option<(Exploration, Vec<Walk>)>;

/// Readies the compiler for the first attempt at a check, and gives the mode of that.
pub(super) fn begin(compiler: &mut Compiler, model: Model, reduce: Reduce) -> Mode {
    compiler.begin_turn(Round::FIRST, false);
    let mode = Mode::new(model, reduce != Reduce::None);
    if reduce == Reduce::Auto { mode.in_round(Round::FIRST) } else { mode }
}

/// Decides whether a process meets the problem's claim. The problem is left with the specification, the name and the counts of
/// whatever decided.
pub(super) fn decide(problem: &mut Problem, process: TermId) -> Result<Decision> {
    let claim = problem.specification.claim.clone();
    let mut attempts = vec![Attempt::first(problem, process)?];
    let decided = run(problem, &claim, process, &mut attempts);
    if attempts[0].has_dropped {
        let winner = decided.as_ref().ok().map(|&(index, _)| index);
        let result = |index| if winner == Some(index) { "decided" } else { "unfinished" };
        let trials = attempts.iter().enumerate().map(|(index, attempt)| attempt.trial(result(index)));
        problem.recorder.profile.trials.extend(trials);
    }
    decided.map(|(_, decision)| decision)
}

/// Gives the attempts ever more work, and says which of them decided.
fn run(
    problem: &mut Problem,
    claim: &Claim,
    process: TermId,
    attempts: &mut Vec<Attempt>,
) -> Result<(usize, Decision)> {
    // A round starts once the searches have had work in proportion to what its compressions may cost.
    let haste = problem.compiler.haste();
    let start = |round: Round| (round.limit().saturating_mul(WORK_PER_ARGUMENT) / haste).max(1);
    let mut work = start(Round::FIRST.next());
    loop {
        for (index, attempt) in attempts.iter_mut().enumerate() {
            let factor = if attempt.has_dropped || index == 0 { 1 } else { AS_WRITTEN_FACTOR };
            if let Some(decision) = attempt.run(problem, work.saturating_mul(factor))? {
                return Ok((index, decision));
            }
        }
        let latest = &attempts[attempts.len() - 1];
        let next = latest.round.next();
        if latest.has_dropped && work >= start(next) {
            let replaced = attempts.drain(1..).map(|attempt| attempt.trial("replaced"));
            problem.recorder.profile.trials.extend(replaced);
            attempts.push(Attempt::later(problem, claim, process, next)?);
        } else {
            work = work.saturating_add(work.div_ceil(2));
            work = if latest.has_dropped { work.min(start(next)) } else { work };
        }
    }
}
