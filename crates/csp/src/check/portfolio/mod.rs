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
mod rival;

use self::attempt::Attempt;
pub(super) use self::pace::Pace;
use self::race::Prospect;
use super::Reduce;
use super::exploration::{Exploration, Problem};
use super::specification::Claim;
use crate::compile::{Compiler, Mode, Round, Walk};
use crate::eval::{Result, TermId};
use crate::model::Model;
use crate::tuning::{
    AS_WRITTEN_BESIDE_LEADER, AS_WRITTEN_FACTOR, FIRST_ATTEMPT_WORK, OUTRUN_DIVISOR, ROUND_DELAYS,
    SUPERSEDED_DIVISOR,
};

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
    let mut attempts = vec![Attempt::first(problem, process)];
    if problem.options.reduce == Reduce::Auto
        && Attempt::recall(problem, &claim, process, FIRST_ATTEMPT_WORK)?
    {
        return Ok(None);
    }
    let decided = run(problem, &claim, process, &mut attempts);
    if attempts[0].has_dropped {
        let winner = decided.as_ref().ok().map(|&(index, _)| index);
        let result = |index| if winner == Some(index) { "decided" } else { "unfinished" };
        let trials = attempts.iter().enumerate().map(|(index, attempt)| attempt.trial(result(index)));
        problem.recorder.profile.trials.extend(trials);
    }
    let (index, decision) = decided?;
    problem.compiler.note_decisive(attempts[index].round);
    Ok(decision)
}

/// Gives the attempts ever more work, and says which of them decided.
fn run(
    problem: &mut Problem,
    claim: &Claim,
    process: TermId,
    attempts: &mut Vec<Attempt>,
) -> Result<(usize, Decision)> {
    let haste = problem.compiler.haste();
    let (mut round, mut work) = (Round::FIRST, FIRST_ATTEMPT_WORK / haste);
    loop {
        // A later attempt needs little work once its compressions have paid, so it goes first.
        for index in (0..attempts.len()).rev() {
            let first = attempts[0].prospect();
            let share = match (index, attempts[index].has_dropped) {
                (0, _) if attempts.len() > 1 && first < Prospect::Good => work / SUPERSEDED_DIVISOR,
                (1.., true) if first == Prospect::VeryGood && attempts[index].prospect() < first => {
                    work / OUTRUN_DIVISOR
                }
                (0, _) | (_, true) => work,
                (_, false) if first == Prospect::VeryGood => work.saturating_mul(AS_WRITTEN_BESIDE_LEADER),
                (_, false) => work.saturating_mul(AS_WRITTEN_FACTOR),
            };
            if let Some(decision) = attempts[index].run(problem, share)? {
                return Ok((index, decision));
            }
        }
        // A round starts once the searches have had work in proportion to what its compressions may cost.
        let prospect = attempts.iter().map(Attempt::prospect).fold(Prospect::Poor, Prospect::max);
        let next_start = match attempts[attempts.len() - 1].may_gain(problem, claim)? {
            true => round.next().limit().saturating_mul(ROUND_DELAYS[prospect as usize]) / 4 / haste,
            false => u64::MAX,
        };
        if work >= next_start && next_start < u64::MAX {
            round = round.next();
            if let Some(attempt) = Attempt::later(problem, claim, process, round)? {
                let replaced = attempts.drain(1..).map(|attempt| attempt.trial("replaced"));
                problem.recorder.profile.trials.extend(replaced);
                attempts.push(attempt);
            }
        } else {
            work = work.saturating_add(work.div_ceil(4)).min(next_start);
        }
    }
}
