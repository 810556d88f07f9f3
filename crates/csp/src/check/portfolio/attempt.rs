//! One attempt at a check, with the compressions that one round applies. It has its own network and techniques, and
//! can be set aside between two of their turns. It shares the specification of the first attempt, unless a compression in
//! that has been dropped.

use std::mem::swap;
use std::time::Duration;

use super::Decision;
use super::race::{Prospect, Race};
use super::rival::Rival;
use crate::check::exploration::Problem;
use crate::check::minimise_specification::Minimiser;
use crate::check::specification::{Claim, Specification};
use crate::check::{Phase, Reduce, Technique as Name, Trial};
use crate::clock::Instant;
use crate::compile::{Mode, Round, System};
use crate::eval::{Result, TermId};
use crate::monitor::{Limit, Stop};
use crate::tuning::COMPILER_WORK;

pub(super) struct Attempt {
    process: TermId,
    pub(super) round: Round,
    /// These change places with the problem's own for the length of a turn.
    mode: Mode,
    specification: Option<Specification>,
    helped_by: Name,
    is_simplified: bool,
    race: Option<Race>,
    rival: Rival,
    /// The work of races that were cut short.
    lost: u64,
    time: Duration,
    /// Whether it has dropped a compression so far.
    pub(super) has_dropped: bool,
}

impl Attempt {
    /// The attempt whose specification the problem has.
    pub(super) fn first(problem: &Problem, process: TermId) -> Self {
        Self::new(problem, None, process, Round::FIRST, problem.mode)
    }

    /// The attempt of a later round, unless that would only repeat the one before.
    pub(super) fn later(
        problem: &mut Problem,
        claim: &Claim,
        process: TermId,
        round: Round,
    ) -> Result<Option<Self>> {
        problem.compiler.begin_turn(round, false);
        let is_shared = is_shared(problem, claim)?;
        let attempt = Self::compiled(problem, (!is_shared).then_some(claim), process, round)?;
        Ok((!attempt.has_dropped || problem.compiler.has_gained()).then_some(attempt))
    }

    /// Whether the claim is soon proved with compressions that earlier checks have paid for. A refutation is of no
    /// use, since its trace would depend on those checks.
    pub(super) fn recall(problem: &mut Problem, claim: &Claim, process: TermId, limit: u64) -> Result<bool> {
        let Some(round) = problem.compiler.begin_recalling() else { return Ok(false) };
        let mut attempt = match Self::compiled(problem, Some(claim), process, round) {
            Err(error) if error.is_pause() => return Ok(false),
            attempt => attempt?,
        };
        if !problem.compiler.has_gained_any() {
            return Ok(false);
        }
        let trials = problem.recorder.profile.trials.len();
        let decided = attempt.run(problem, limit)?;
        let holds = matches!(decided, Some(None));
        if matches!(decided, Some(Some(_))) {
            attempt.exchange(problem);
        }
        problem.recorder.profile.trials.truncate(if holds { usize::MAX } else { trials });
        Ok(holds)
    }

    /// An attempt whose compressions have been applied or dropped. With a claim, it has a specification of its own.
    fn compiled(problem: &mut Problem, claim: Option<&Claim>, process: TermId, round: Round) -> Result<Self> {
        let (start, mode) = (Instant::now(), problem.mode.in_round(round));
        problem.recorder.enter(Phase::Compiling);
        problem.compiler.compress_components(process, mode)?;
        problem.recorder.enter(Phase::Specification);
        let own = claim.map(|claim| Specification::new(problem.compiler, claim.clone(), mode)).transpose()?;
        let is_simplified = own.is_none();
        Ok(Self { time: start.elapsed(), is_simplified, ..Self::new(problem, own, process, round, mode) })
    }

    fn new(
        problem: &Problem,
        specification: Option<Specification>,
        process: TermId,
        round: Round,
        mode: Mode,
    ) -> Self {
        Self {
            process,
            round,
            mode,
            specification,
            helped_by: Name::Plain,
            is_simplified: false,
            race: None,
            rival: Rival::default(),
            lost: 0,
            time: Duration::ZERO,
            has_dropped: problem.compiler.has_dropped(),
        }
    }

    /// Whether a later round may have more compressions to apply.
    pub(super) fn may_gain(&self, problem: &mut Problem, claim: &Claim) -> Result<bool> {
        let is_behind =
            self.round > Round::FIRST && self.specification.is_none() && !is_shared(problem, claim)?;
        Ok(self.has_dropped || is_behind)
    }

    pub(super) fn prospect(&self) -> Prospect {
        self.race.as_ref().map_or(Prospect::Poor, Race::prospect)
    }

    fn spent(&self) -> u64 {
        self.lost.saturating_add(self.race.as_ref().map_or(0, Race::spent))
    }

    /// Works until it has done about `limit` in all. If it decides the check, the problem is left with its
    /// specification.
    pub(super) fn run(&mut self, problem: &mut Problem, limit: u64) -> Result<Option<Decision>> {
        if !self.is_race_due(limit) && !self.rival.is_running() {
            return Ok(None);
        }
        let start = Instant::now();
        self.exchange(problem);
        problem.compiler.begin_turn(self.round, self.has_dropped);
        let decided = self.take_turn(problem, limit);
        (self.has_dropped, self.time) = (problem.compiler.has_dropped(), self.time + start.elapsed());
        problem.compiler.allow(None);
        match decided.as_ref().map_err(|error| error.cause()) {
            Ok(None) => {}
            // With more of its compressions, the process may fit.
            Err(Err(Stop::Limit(Limit::Capacity, _))) if self.has_dropped => {
                (self.lost, self.race, self.rival) = (u64::MAX, None, Rival::ended());
            }
            _ => {
                self.end_race(problem, decided.is_ok());
                self.rival.record(problem);
                return decided;
            }
        }
        self.exchange(problem);
        Ok(None)
    }

    fn exchange(&mut self, problem: &mut Problem) {
        swap(&mut self.mode, &mut problem.mode);
        self.specification.iter_mut().for_each(|own| swap(own, &mut problem.specification));
        swap(&mut self.helped_by, &mut problem.helped_by);
    }

    fn take_turn(&mut self, problem: &mut Problem, limit: u64) -> Result<Option<Decision>> {
        if !std::mem::replace(&mut self.is_simplified, true) && Race::simplify(problem)? {
            problem.technique = problem.helped_by;
            problem.recorder.profile.reason = "the claim was proved with no search".into();
            return Ok(Some(None));
        }
        let (decided, share) = self.rival.take_turn(problem, limit)?;
        if decided.is_some() {
            return Ok(decided);
        }
        if self.is_race_due(share)
            && let Some(decided) = self.run_race(problem, share)?
        {
            return Ok(Some(decided));
        }
        if self.rival.has_refuted() {
            self.end_race(problem, true);
        }
        self.rival.conclude(problem)
    }

    /// A race that was cut short starts again only with twice the work.
    fn is_race_due(&self, limit: u64) -> bool {
        limit > 0 && (self.race.is_some() || self.lost <= limit / 2)
    }

    fn run_race(&mut self, problem: &mut Problem, limit: u64) -> Result<Option<Decision>> {
        loop {
            match self.search(problem, limit) {
                Err(error) if error.is_pause() && problem.specification.awaits_restart() => {
                    self.lost = self.spent();
                    self.end_race(problem, false);
                }
                Err(error) if error.is_pause() && problem.compiler.is_overdue() => {
                    (self.lost, self.race) = (self.spent().max(limit), None);
                    problem.compiler.allow(None);
                    return Ok(None);
                }
                decided => return decided,
            }
        }
    }

    /// This pauses if the specification has been minimised meanwhile, so that the race can start again.
    fn search(&mut self, problem: &mut Problem, limit: u64) -> Result<Option<Decision>> {
        let allowance = Some(limit / COMPILER_WORK * 2);
        let race = match &mut self.race {
            Some(race) => race,
            none => {
                problem.recorder.enter(Phase::Specification);
                problem.compiler.allow(allowance);
                problem.specification.minimises = problem.options.reduce != Reduce::Antichain;
                if problem.specification.minimises {
                    problem.specification.warm_up(problem.compiler)?;
                }
                problem.recorder.enter(Phase::Compiling);
                problem.compiler.allow(None);
                let extent = problem.specification.extent();
                let system = System::new(problem.compiler, self.process, problem.mode, extent)?;
                none.insert(Race::new(problem, system)?)
            }
        };
        problem.recorder.enter(Phase::Searching);
        problem.compiler.allow(allowance);
        let Some(answer) = race.run(problem, limit.saturating_sub(self.lost))? else { return Ok(None) };
        self.lost = self.spent();
        Ok(self.race.take().map(|race| race.finish(problem, answer)))
    }

    /// Adds what was tried to the profile. A minimised specification, if there is one, is used from now on.
    fn end_race(&mut self, problem: &mut Problem, is_decided: bool) {
        if let Some(mut race) = self.race.take() {
            race.record(problem, false);
        }
        if let Some(Minimiser { table, trial, technique, .. }) = problem.specification.take_minimiser() {
            problem.recorder.profile.trials.push(trial);
            if let Some(table) = table.filter(|_| !is_decided) {
                problem.specification.use_table(table);
                problem.helped_by = technique;
            }
        }
    }

    /// Its line in the profile.
    pub(super) fn trial(&self, result: &str) -> Trial {
        let (name, result) = match self.has_dropped {
            true => ("dropping compressions", format!("{result}, with a limit of {}", self.round.limit())),
            false => ("applying every compression", result.into()),
        };
        Trial { name, work: self.spent(), time: self.time, result }
    }
}

/// Whether the first attempt's specification would be the same in any round, as far as it has been worked out.
fn is_shared(problem: &mut Problem, claim: &Claim) -> Result<bool> {
    let &Claim::Refines(term) = claim else { return Ok(false) };
    Ok(!problem.compiler.has_dropped_in(term)?)
}
