//! Runs the techniques in turns beside plain search, until one of them decides the check.
//!
//! Plain search goes first. Once it has run for a while, or sooner if it grows fast, each technique gets a small share
//! of the work beside it, and one that shows itself to be well ahead gets the most. A forced technique gets all the work
//! as soon as it can start.

use std::time::Duration;

use super::Decision;
use super::entrant::{Entrant, Field};
use crate::check::exploration::{Answer, Exploration, Problem};
use crate::check::specification::Claim;
use crate::check::technique::{self, Context, Schedule, Shared, Standing};
use crate::check::{Reduce, Technique as Name, Trial};
use crate::clock::Instant;
use crate::compile::System;
use crate::eval::Result;
use crate::tuning::{FORCED_HEAD_START, PLAIN_OPENING};

/// Plain search of one system, and the techniques beside it.
pub(super) struct Race {
    plain: Exploration,
    shared: Shared,
    portfolio: Portfolio,
}

/// How likely a race is to end soon.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Prospect {
    /// A leaf is still growing, so no reduction applies.
    Poor,
    Unknown,
    /// A technique is ahead of plain search.
    Good,
    /// One is far ahead.
    VeryGood,
}

impl Race {
    /// Lets each technique make the problem easier. This is true if one of them has proved the claim.
    pub(super) fn simplify(problem: &mut Problem) -> Result<bool> {
        for entrant in &mut entrants(problem.options.reduce) {
            if entrant.simplify(problem)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn new(problem: &mut Problem, system: System) -> Result<Self> {
        let (specification, reduce) = (&problem.specification, problem.options.reduce);
        let opening = match specification.claim {
            _ if reduce != Reduce::Auto || problem.assertion.symmetry.is_some() => 0,
            // The process is its own specification, so nothing is gained while that is too large to tabulate.
            Claim::Deterministic(_) if specification.untabulated().is_some() => u64::MAX,
            _ => PLAIN_OPENING / problem.compiler.haste().pow(2),
        };
        let portfolio = Portfolio {
            entrants: entrants(reduce),
            opening,
            horizon: opening,
            time: Duration::ZERO,
            prospect: Prospect::Unknown,
            winner: None,
        };
        Ok(Self { plain: Exploration::new(problem, system)?, shared: Shared::default(), portfolio })
    }

    /// The work of all its searches so far.
    pub(super) fn spent(&self) -> u64 {
        self.portfolio.spent(&self.plain)
    }

    /// How it stood when it was last set aside.
    pub(super) fn prospect(&self) -> Prospect {
        self.portfolio.prospect
    }

    /// Goes on until there is an answer, or the next step would take it past `limit` work in all. Where it stops has
    /// no bearing on the order of the steps.
    pub(super) fn run(&mut self, problem: &mut Problem, limit: u64) -> Result<Option<(Answer, Name)>> {
        let start = Instant::now();
        problem.counts = self.plain.counts();
        let answer = self.with_context(problem, |portfolio, context| {
            let answer = portfolio.run(context, limit);
            portfolio.prospect = match Field::of(&portfolio.entrants, context) {
                Field(Standing::FarAhead | Standing::Asked) => Prospect::VeryGood,
                Field(Standing::Ahead) => Prospect::Good,
                _ if context.plain.system.complete().is_none() => Prospect::Poor,
                _ => Prospect::Unknown,
            };
            answer
        });
        self.portfolio.time += start.elapsed();
        answer
    }

    /// Gives the answer as the decision of the check.
    pub(super) fn finish(mut self, problem: &mut Problem, (answer, name): (Answer, Name)) -> Decision {
        self.record(problem, true);
        // A proof of confluence changes the claim, so it is named whichever technique decides what is left.
        let is_helped = name == Name::Plain || problem.helped_by == Name::Confluence;
        problem.technique = if is_helped { problem.helped_by } else { name };
        match answer {
            Answer::Holds => None,
            Answer::Refuted(walks) => Some((self.plain, walks)),
        }
    }

    /// Adds what was tried to the profile.
    pub(super) fn record(&mut self, problem: &mut Problem, is_decided: bool) {
        self.with_context(problem, |portfolio, context| portfolio.record(context, is_decided));
    }

    fn with_context<T>(
        &mut self,
        problem: &mut Problem,
        work: impl FnOnce(&mut Portfolio, &mut Context) -> T,
    ) -> T {
        let mut context = Context::new(problem, &mut self.plain, std::mem::take(&mut self.shared));
        let result = work(&mut self.portfolio, &mut context);
        self.shared = context.into_shared();
        result
    }
}

fn entrants(reduce: Reduce) -> Vec<Entrant> {
    let allowed = |entrant: &Entrant| reduce == Reduce::Auto || entrant.about.forced_by.contains(&reduce);
    technique::all().into_iter().map(Entrant::new).filter(allowed).collect()
}

struct Portfolio {
    entrants: Vec<Entrant>,
    /// The work that plain search does alone, unless it shows itself to be hopeless.
    opening: u64,
    /// Turns are given whenever the next level would take plain search past this much work.
    horizon: u64,
    time: Duration,
    prospect: Prospect,
    /// The entrant that decided the check, and why it got there first.
    winner: Option<(usize, String)>,
}

impl Portfolio {
    fn spent(&self, plain: &Exploration) -> u64 {
        self.entrants.iter().fold(plain.pace.spent, |sum, entrant| sum.saturating_add(entrant.spent))
    }

    fn run(&mut self, context: &mut Context, limit: u64) -> Result<Option<(Answer, Name)>> {
        let haste = context.problem.compiler.haste();
        loop {
            let reach = context.plain.pace.spent.saturating_add(context.plain.next_work());
            if self.horizon > 0 && self.horizon == self.opening && context.will_exceed(self.opening) {
                self.horizon = 0;
            }
            if reach >= self.horizon {
                while let Some(index) = self.next_due(context, reach.saturating_mul(haste)) {
                    if self.spent(context.plain) >= limit {
                        return Ok(None);
                    }
                    if let Some(decided) = self.give_turn(context, index)? {
                        return Ok(Some(decided));
                    }
                }
                self.horizon = if context.is_forced() { 0 } else { reach.saturating_add(reach / 8) };
            }
            if self.spent(context.plain).saturating_add(context.plain.next_work() / 2) >= limit {
                return Ok(None);
            }
            for entrant in self.entrants.iter_mut().filter(|it| it.about.schedule == Schedule::BeforeLevels) {
                entrant.help(context)?;
            }
            if let Some(answer) = context.plain.advance(context.problem)? {
                return Ok(Some((answer, context.plain.reductions.name().unwrap_or(Name::Plain))));
            }
        }
    }

    /// The entrant whose turn is first, if that is due before plain search has done `reach` work.
    fn next_due(&mut self, context: &Context, reach: u64) -> Option<usize> {
        self.entrants.iter_mut().for_each(|entrant| entrant.admit(context));
        let reach = match context.plain.system.complete() {
            _ if !context.is_forced() => reach,
            Some(_) => u64::MAX,
            None => reach.max(FORCED_HEAD_START),
        };
        let field = Field::of(&self.entrants, context);
        let dues =
            self.entrants.iter().enumerate().filter_map(|(index, it)| Some((it.due(field, context)?, index)));
        dues.min().filter(|&(due, _)| due <= reach).map(|(_, index)| index)
    }

    fn give_turn(&mut self, context: &mut Context, index: usize) -> Result<Option<(Answer, Name)>> {
        let standing = self.entrants[index].describe_standing(context);
        let Some(decided) = self.entrants[index].take_turn(context)? else {
            context.problem.counts = context.plain.counts();
            return Ok(None);
        };
        // An opening that was cut short is made up for, so that a shallow fault still gets its shortest trace.
        // While a leaf grows, that could renumber the rules of the walks.
        let counts = context.problem.counts;
        while matches!(decided.0, Answer::Refuted(_))
            && context.plain.system.complete().is_some()
            && context.plain.pace.spent.saturating_add(context.plain.next_work()) < self.opening
        {
            if let Some(answer) = context.plain.advance(context.problem)? {
                context.problem.symmetry.sets.clear();
                return Ok(Some((answer, Name::Plain)));
            }
        }
        context.problem.counts = counts;
        // Plain search may have been looking for more counterexamples. Any that it has are the shortest.
        let shortest = context.plain.walks_to_faults(context.problem)?;
        if shortest.is_empty() {
            self.winner = Some((index, standing.into()));
            return Ok(Some(decided));
        }
        context.problem.counts = context.plain.counts();
        context.problem.symmetry.sets.clear();
        Ok(Some((Answer::Refuted(shortest), Name::Plain)))
    }

    fn record(&self, context: &mut Context, is_decided: bool) {
        let beside = self.entrants.iter().map(|entrant| entrant.time).sum();
        let result = if is_decided && self.winner.is_none() { "decided" } else { "unfinished" }.into();
        let (work, time) = (context.plain.pace.spent, self.time.saturating_sub(beside));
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
