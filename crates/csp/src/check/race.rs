//! Runs the reductions in turns beside a plain search, and judges how each is doing.

use super::attempts::{Explicit, Ground, Saturation};
use super::chooser::meter;
use super::depth_first::DepthFirst;
use super::exploration::{Answer, Exploration, Problem};
use super::lanes::{Lanes, Runner, Standing};
use super::pacing::Pace;
use super::specification::Claim;
use super::{Counts, Technique};
use crate::eval::Result;
use crate::reduce::{Halt, Meter};
use crate::tuning::{COMPILER_WORK, SYMBOLIC_AHEAD, SYMBOLIC_FAR_AHEAD, VAST_GAIN, WORTHWHILE_GAIN};

/// How a turn ended.
enum Turn {
    Decided(Answer, Technique),
    /// The runner has more to do. If it cannot pause, its next step costs this much.
    Paused {
        standing: Standing,
        next: Option<u64>,
    },
    Retired,
}

#[derive(Default)]
pub(super) struct Race {
    lanes: Lanes,
    ground: Option<Ground>,
    residue: Option<Explicit>,
    /// The gain of the residue that is being searched.
    searched_gain: f64,
    /// A search that may be able to leap, and the gain of its residue.
    leaper: Option<(Explicit, f64)>,
    stubborn: Option<Explicit>,
    saturation: Option<Saturation>,
    dive: DepthFirst,
}

impl Race {
    pub(super) fn new() -> Self {
        let mut race = Self::default();
        race.lanes.enter(Runner::Preparing);
        race
    }

    /// Gives the turns that are due before plain search has done `reach` work.
    pub(super) fn run(
        &mut self,
        problem: &mut Problem,
        plain: &mut Exploration,
        pace: &Pace,
        reach: u64,
    ) -> Result<Option<(Answer, Technique)>> {
        let monitor = problem.options.monitor.clone();
        while let Some((runner, turn)) = self.lanes.due(reach) {
            let meter = &mut meter(turn, &monitor, plain.counts());
            let ended = match runner {
                Runner::Preparing => self.prepare(problem, plain, meter),
                Runner::Merging => self.merge(problem, meter),
                Runner::Residue | Runner::Stubborn => self.explore(runner, problem, pace, meter),
                Runner::Confluence => self.seek_leaps(turn, meter),
                Runner::Diving => self.dive(problem, plain, meter),
                Runner::Symbolic => self.saturate(problem, pace.rate(), meter),
            };
            match ended? {
                Turn::Decided(answer, technique) => return Ok(Some((answer, technique))),
                Turn::Retired => self.lanes.retire(runner),
                Turn::Paused { standing, next } => self.lanes.book(runner, meter.spent(), standing, next),
            }
            problem.counts = plain.counts();
        }
        Ok(None)
    }

    fn prepare(&mut self, problem: &mut Problem, plain: &mut Exploration, meter: &mut Meter) -> Result<Turn> {
        let Some(network) = plain.system.complete() else {
            let compiled = problem.compiler.work();
            plain.system.speculate(problem.compiler, meter.remaining() / COMPILER_WORK)?;
            meter.charge(((problem.compiler.work() - compiled) * COMPILER_WORK) as usize)?;
            return Ok(Turn::Paused { standing: Standing::Unproven, next: None });
        };
        if self.ground.is_none() && plain.seeks_divergence && network.suspects().contains(&true) {
            self.lanes.enter(Runner::Diving);
        }
        if network.priority.is_some() {
            return Ok(Turn::Retired);
        }
        let ground = match &mut self.ground {
            Some(ground) => ground,
            none => none.insert(Ground::new(problem, network, meter)?),
        };
        if problem.specification.claim == Claim::DivergenceFree && !ground.model.sees_divergence() {
            // The leaves alone show that there is no τ-cycle.
            problem.counts = Counts::default();
            return Ok(Turn::Decided(Answer::Holds, Technique::Compose));
        }
        if network.leaves.len() == 1 {
            return Ok(Turn::Retired);
        }
        if paused(ground.composer.tidy(meter))?.is_none() {
            let standing = Standing::ahead_if(ground.composer.gain() > 2.0 * WORTHWHILE_GAIN);
            return Ok(Turn::Paused { standing, next: None });
        }
        let (model, residue, gain) = (ground.model, ground.composer.residue(), ground.composer.gain());
        self.leaper = Explicit::new(problem, model, residue.clone(), false)?.map(|search| (search, gain));
        self.lanes.enter(Runner::Confluence);
        self.renew(problem, meter)?;
        self.lanes.enter(Runner::Merging);
        if !model.sees_past_refusals() {
            self.saturation = Some(Saturation::new(problem, model, residue.clone()));
            self.lanes.enter(Runner::Symbolic);
        }
        self.stubborn = Explicit::new(problem, model, residue, true)?;
        self.lanes.enter(Runner::Stubborn);
        Ok(Turn::Retired)
    }

    fn merge(&mut self, problem: &mut Problem, meter: &mut Meter) -> Result<Turn> {
        let Some(Ground { composer, .. }) = &mut self.ground else { return Ok(Turn::Retired) };
        let more = paused(composer.advance(meter))?;
        let standing = Standing::ahead_if(composer.is_paying());
        if more.is_some() {
            self.renew(problem, meter)?;
        }
        Ok(if more == Some(false) { Turn::Retired } else { Turn::Paused { standing, next: None } })
    }

    /// Starts a search of the residue, if that has shrunk enough since the last.
    fn renew(&mut self, problem: &mut Problem, meter: &mut Meter) -> Result<()> {
        let Some(Ground { composer, model, .. }) = &self.ground else { return Ok(()) };
        if composer.gain() >= self.searched_gain + WORTHWHILE_GAIN {
            let residue = composer.residue();
            meter.charge(residue.network.leaves.iter().map(|leaf| 4 * leaf.transition_count()).sum())?;
            self.replace_residue(Explicit::new(problem, *model, residue, false)?, composer.gain());
        }
        Ok(())
    }

    fn replace_residue(&mut self, search: Option<Explicit>, gain: f64) {
        (self.residue, self.searched_gain) = (search, gain);
        self.lanes.vast = gain > VAST_GAIN;
        self.lanes.enter(Runner::Residue);
    }

    /// This cannot pause, so it starts again with a longer turn. It gets that far only if a sample was promising.
    fn seek_leaps(&mut self, turn: u64, meter: &mut Meter) -> Result<Turn> {
        let Some((search, _)) = &mut self.leaper else { return Ok(Turn::Retired) };
        let Some(saved) = paused(search.leap(meter))? else {
            return Ok(Turn::Paused { standing: Standing::Ahead, next: Some(turn.saturating_mul(8)) });
        };
        if let (Some((search, gain)), Some(saved)) = (self.leaper.take(), saved)
            && gain + saved > self.searched_gain
        {
            self.replace_residue(Some(search), gain + saved);
        }
        Ok(Turn::Retired)
    }

    fn explore(
        &mut self,
        runner: Runner,
        problem: &mut Problem,
        plain: &Pace,
        meter: &mut Meter,
    ) -> Result<Turn> {
        let explicit = if runner == Runner::Stubborn { &mut self.stubborn } else { &mut self.residue };
        let (Some(explicit), Some(ground)) = (explicit, &self.ground) else { return Ok(Turn::Retired) };
        while explicit.pace.next(&explicit.search) <= meter.remaining() {
            let before = explicit.pace.spent;
            if let Some(answer) = explicit.advance(problem)? {
                return Ok(Turn::Decided(ground.lift(&explicit.residue, answer, meter)?, explicit.technique));
            }
            meter.charge((explicit.pace.spent - before) as usize)?;
        }
        // A reduced search is longer as well as narrower, so it must be much deeper for much less work.
        let deeper =
            explicit.search.counts().plies > 2 * plain.ply_within(explicit.pace.spent.saturating_mul(4)) + 4;
        let standing = Standing::ahead_if(runner == Runner::Stubborn && deeper);
        Ok(Turn::Paused { standing, next: Some(explicit.pace.next(&explicit.search)) })
    }

    fn dive(&mut self, problem: &mut Problem, plain: &mut Exploration, meter: &mut Meter) -> Result<Turn> {
        Ok(match paused(self.dive.run(problem, plain, meter))? {
            Some(Some(walk)) => {
                problem.counts = Counts { states: self.dive.states() as u64, ..Counts::default() };
                Turn::Decided(Answer::Refuted(vec![walk]), Technique::DepthFirst)
            }
            Some(None) => Turn::Retired,
            None => Turn::Paused { standing: Standing::Unproven, next: None },
        })
    }

    /// Plain search finds `rate` states for each unit of work.
    fn saturate(&mut self, problem: &mut Problem, rate: f64, meter: &mut Meter) -> Result<Turn> {
        let (Some(saturation), Some(ground)) = (&mut self.saturation, &self.ground) else {
            return Ok(Turn::Retired);
        };
        problem.specification.keep_up(problem.compiler, meter.remaining())?;
        Ok(match paused(saturation.run(problem, meter))? {
            Some(Some(answer)) => {
                Turn::Decided(ground.lift(&saturation.residue, answer, meter)?, Technique::Symbolic)
            }
            Some(None) => {
                self.saturation = None;
                Turn::Retired
            }
            None => {
                let lead = saturation.symbolic.rate() / rate;
                let standing = if lead > SYMBOLIC_FAR_AHEAD {
                    Standing::FarAhead
                } else {
                    Standing::ahead_if(lead > SYMBOLIC_AHEAD)
                };
                Turn::Paused { standing, next: None }
            }
        })
    }
}

/// The result of some work, unless it paused.
pub(super) fn paused<T>(result: Result<T, Halt>) -> Result<Option<T>> {
    match result {
        Ok(done) => Ok(Some(done)),
        Err(Halt::Spent) => Ok(None),
        Err(Halt::Failed(error)) => Err(error),
    }
}
