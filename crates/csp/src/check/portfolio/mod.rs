//! Runs the techniques in turns beside plain search, until one of them decides the check.
//!
//! Plain search goes first. Once it has run for a while, each technique gets a small share of the work beside it, and
//! one that shows itself to be well ahead gets the most. A forced technique gets all the work as soon as it can start.
//! Work is counted, not timed, so the same technique decides on every run and at any number of threads.

mod entrant;
mod pace;

use self::entrant::{Entrant, Field};
pub(super) use self::pace::Pace;
use super::exploration::{Answer, Exploration, Problem};
use super::minimise_specification::Minimiser;
use super::specification::Claim;
use super::technique::{self, Context, Schedule};
use super::{Phase, Reduce, Technique as Name, Trial};
use crate::clock::Instant;
use crate::compile::{System, Walk};
use crate::eval::{Result, TermId};
use crate::tuning::{FORCED_HEAD_START, PLAIN_OPENING};

/// Decides whether a process meets the problem's claim. If it does not, this gives the plain search of the process
/// and walks of its system. The problem is left with the name and the counts of the technique that decided.
pub(super) fn decide(problem: &mut Problem, process: TermId) -> Result<Option<(Exploration, Vec<Walk>)>> {
    for entrant in &mut Portfolio::new(problem.options.reduce).entrants {
        if entrant.simplify(problem)? {
            problem.technique = problem.helped_by;
            problem.recorder.profile.reason = "the claim was proved with no search".into();
            return Ok(None);
        }
    }
    loop {
        let decided = search(problem, process);
        let Some(Minimiser { table, trial, .. }) = problem.specification.take_minimiser() else {
            return decided;
        };
        problem.recorder.profile.trials.push(trial);
        match table.filter(|_| decided.as_ref().is_err_and(|error| error.is_pause())) {
            Some(table) => problem.specification.use_table(table),
            None => return decided,
        }
        problem.helped_by = Name::Compose;
    }
}

/// This pauses if the specification has been minimised meanwhile, so that the check can start again.
fn search(problem: &mut Problem, process: TermId) -> Result<Option<(Exploration, Vec<Walk>)>> {
    problem.recorder.enter(Phase::Specification);
    problem.specification.minimises = problem.options.reduce != Reduce::Antichain;
    if problem.specification.minimises {
        problem.specification.warm_up(problem.compiler)?;
    }
    problem.recorder.enter(Phase::Compiling);
    let system = System::new(problem.compiler, process, problem.mode, problem.specification.extent())?;
    let mut plain = Exploration::new(problem, system)?;
    problem.recorder.enter(Phase::Searching);
    let (mut portfolio, start) = (Portfolio::new(problem.options.reduce), Instant::now());
    let context = &mut Context::new(problem, &mut plain);
    let decided = portfolio.run(context);
    portfolio.record(context, start, decided.is_ok());
    let (answer, name) = decided?;
    // A proof of confluence changes the claim, so it is named whichever technique decides what is left.
    let is_helped = name == Name::Plain || problem.helped_by == Name::Confluence;
    problem.technique = if is_helped { problem.helped_by } else { name };
    Ok(match answer {
        Answer::Holds => None,
        Answer::Refuted(walks) => Some((plain, walks)),
    })
}

struct Portfolio {
    entrants: Vec<Entrant>,
    /// The entrant that decided the check, and why it got there first.
    winner: Option<(usize, String)>,
}

impl Portfolio {
    fn new(reduce: Reduce) -> Self {
        let allowed = |entrant: &Entrant| reduce == Reduce::Auto || entrant.about.forced_by.contains(&reduce);
        Self {
            entrants: technique::all().into_iter().map(Entrant::new).filter(allowed).collect(),
            winner: None,
        }
    }

    fn run(&mut self, context: &mut Context) -> Result<(Answer, Name)> {
        let (specification, haste) = (&context.problem.specification, context.problem.compiler.haste());
        // Turns are given whenever the next level would take plain search past this much work.
        let mut horizon = match specification.claim {
            _ if context.is_forced() => 0,
            // The process is its own specification, so nothing is gained while that is too large to tabulate.
            Claim::Deterministic(_) if specification.untabulated().is_some() => u64::MAX,
            _ => PLAIN_OPENING / haste.pow(2),
        };
        loop {
            let reach = context.plain.pace.spent.saturating_add(context.plain.next_work());
            if reach >= horizon {
                if let Some(decided) = self.give_turns(context, reach.saturating_mul(haste))? {
                    // Plain search may have been looking for more counterexamples. Any that it has are the shortest.
                    let shortest = context.plain.walks_to_faults(context.problem)?;
                    if shortest.is_empty() {
                        return Ok(decided);
                    }
                    (self.winner, context.problem.counts) = (None, context.plain.counts());
                    return Ok((Answer::Refuted(shortest), Name::Plain));
                }
                horizon = if context.is_forced() { 0 } else { reach.saturating_add(reach / 8) };
            }
            for entrant in self.entrants.iter_mut().filter(|it| it.about.schedule == Schedule::BeforeLevels) {
                entrant.help(context)?;
            }
            if let Some(answer) = context.plain.advance(context.problem)? {
                return Ok((answer, context.plain.reductions.name().unwrap_or(Name::Plain)));
            }
        }
    }

    /// Gives the turns that are due before plain search has done `reach` work.
    fn give_turns(&mut self, context: &mut Context, reach: u64) -> Result<Option<(Answer, Name)>> {
        loop {
            self.entrants.iter_mut().for_each(|entrant| entrant.admit(context));
            let reach = match context.plain.system.complete() {
                _ if !context.is_forced() => reach,
                Some(_) => u64::MAX,
                None => reach.max(FORCED_HEAD_START),
            };
            let field = Field::of(&self.entrants, context);
            let dues = self
                .entrants
                .iter()
                .enumerate()
                .filter_map(|(index, it)| Some((it.due(field, context)?, index)));
            let Some((_, index)) = dues.min().filter(|&(due, _)| due <= reach) else { return Ok(None) };
            let standing = self.entrants[index].describe_standing(context);
            if let Some(decided) = self.entrants[index].take_turn(context)? {
                self.winner = Some((index, standing.into()));
                return Ok(Some(decided));
            }
            context.problem.counts = context.plain.counts();
        }
    }

    /// Adds what was tried to the profile.
    fn record(&self, context: &mut Context, start: Instant, is_decided: bool) {
        let beside = self.entrants.iter().map(|entrant| entrant.time).sum();
        let result = if is_decided && self.winner.is_none() { "decided" } else { "unfinished" }.into();
        let (work, time) = (context.plain.pace.spent, start.elapsed().saturating_sub(beside));
        let plain = Trial { name: "plain search", work, time, result };
        let trials: Vec<_> = self.entrants.iter().filter_map(|entrant| entrant.trial(context)).collect();
        let has_rivals =
            self.entrants.iter().any(|it| it.spent > 0 && it.about.schedule != Schedule::BeforeLevels);
        let reason = match &self.winner {
            _ if !is_decided => String::new(),
            Some((index, _)) if context.is_forced() => {
                format!("the options forced {}", self.entrants[*index].about.name)
            }
            Some((index, standing)) => {
                format!("{} ended first, {standing}", self.entrants[*index].about.name)
            }
            None if context.is_forced() && !has_rivals => "plain search was the only search allowed".into(),
            None if has_rivals => "plain search ended before any other technique did".into(),
            None => "plain search ended before any other technique had a turn".into(),
        };
        let profile = &mut context.problem.recorder.profile;
        profile.trials.extend([plain].into_iter().chain(trials));
        profile.reason = reason;
    }
}
