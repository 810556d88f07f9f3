//! Shares work among the reductions that run beside a plain search.

use super::attempts::{Explicit, Ground, Saturation};
use super::chooser::meter;
use super::exploration::{Answer, Exploration, Problem};
use super::pacing::{COMPILER_WORK, Pace};
use super::specification::Claim;
use super::{Counts, Technique};
use crate::eval::Result;
use crate::reduce::{Halt, Meter};

/// A runner's work for each hundred of plain search's: while it has shown nothing, and while it is well ahead.
const TRIAL: u64 = 2;
const LEAD: u64 = 800;
/// Until the network has been tidied there are no other runners, and their shares go to that.
const PREPARATION: u64 = 5 * TRIAL;
/// The least work in one turn.
const TURN: u64 = 1 << 16;
/// The logarithm of the least shrinking that is worth a search of its own.
const WORTHWHILE_GAIN: f64 = std::f64::consts::LN_2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Runner {
    /// Completes the leaves, and minimises them.
    Preparing,
    Merging,
    /// Searches the latest residue.
    Residue,
    Stubborn,
    Symbolic,
}

/// A runner's account.
struct Lane {
    runner: Runner,
    spent: u64,
    /// The work of its next turn.
    turn: u64,
    share: u64,
}

impl Lane {
    fn new(runner: Runner, share: u64) -> Self {
        Self { runner, spent: 0, turn: TURN, share }
    }

    /// How much work plain search must be about to have done for this runner's next turn to be due.
    fn due(&self) -> u64 {
        (self.spent.saturating_add(self.turn) / self.share).saturating_mul(100)
    }
}

/// How a turn ended.
enum Turn {
    Decided(Answer, Technique),
    /// The runner has more to do, and is or is not well ahead. If it cannot pause, its next step costs this much.
    Paused {
        ahead: bool,
        next: Option<u64>,
    },
    Retired,
}

pub(super) struct Race {
    lanes: Vec<Lane>,
    ground: Option<Ground>,
    residue: Option<Explicit>,
    /// The gain of the residue that is being searched.
    searched_gain: f64,
    stubborn: Option<Explicit>,
    saturation: Option<Saturation>,
}

impl Default for Race {
    fn default() -> Self {
        let lanes = vec![Lane::new(Runner::Preparing, PREPARATION)];
        Self { lanes, ground: None, residue: None, searched_gain: 0.0, stubborn: None, saturation: None }
    }
}

impl Race {
    /// Gives the turns that are due before plain search has done `reach` work.
    pub(super) fn run(
        &mut self,
        problem: &mut Problem,
        plain: &mut Exploration,
        pace: &Pace,
        reach: u64,
    ) -> Result<Option<(Answer, Technique)>> {
        let monitor = problem.options.monitor.clone();
        loop {
            let due = (0..self.lanes.len()).min_by_key(|&lane| self.lanes[lane].due());
            let Some(lane) = due.filter(|&lane| self.lanes[lane].due() <= reach) else { return Ok(None) };
            let Lane { runner, spent, turn, .. } = self.lanes[lane];
            let meter = &mut meter(turn, &monitor, plain.counts());
            let ended = match runner {
                Runner::Preparing => self.prepare(problem, plain, meter),
                Runner::Merging => self.merge(problem, meter),
                Runner::Residue | Runner::Stubborn => self.explore(runner, problem, pace, meter),
                Runner::Symbolic => {
                    self.saturate(problem, plain.counts().states as f64 / pace.spent as f64, spent, meter)
                }
            };
            if std::env::var("SHOW").is_ok() {
                eprintln!(
                    "{runner:?} spent {spent} +{} share {} | plain {} reach {reach} {:?} gain {:?} sym {:?} stub {:?}",
                    meter.spent(),
                    self.lanes[lane].share,
                    pace.spent,
                    plain.counts(),
                    self.ground.as_ref().map(|g| g.composer.gain()),
                    self.saturation.as_mut().map(|s| s.symbolic.states()),
                    self.stubborn.as_ref().map(|s| s.search.counts())
                );
            } //DBG
            match ended? {
                Turn::Decided(answer, technique) => return Ok(Some((answer, technique))),
                Turn::Retired => drop(self.lanes.remove(lane)),
                Turn::Paused { ahead, next } => {
                    let lane = &mut self.lanes[lane];
                    lane.spent += meter.spent();
                    // A step that did not fit into its turn gets a longer one.
                    let longer = if meter.spent() < turn / 2 { turn.saturating_mul(2) } else { 0 };
                    lane.turn = next.unwrap_or(longer.max(lane.spent / 4)).max(TURN);
                    lane.share = match runner {
                        _ if ahead => LEAD,
                        Runner::Preparing => PREPARATION,
                        Runner::Symbolic => 2 * TRIAL,
                        _ => TRIAL,
                    };
                }
            }
            problem.counts = plain.counts();
        }
    }

    fn prepare(&mut self, problem: &mut Problem, plain: &mut Exploration, meter: &mut Meter) -> Result<Turn> {
        if plain.system.complete().is_none() {
            let compiled = problem.compiler.work();
            plain.system.speculate(problem.compiler, meter.remaining() / COMPILER_WORK)?;
            meter.charge(((problem.compiler.work() - compiled) * COMPILER_WORK) as usize)?;
            return Ok(Turn::Paused { ahead: false, next: None });
        }
        let Some(network) = plain.system.complete().filter(|network| network.priority.is_none()) else {
            return Ok(Turn::Retired);
        };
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
            return Ok(Turn::Paused { ahead: ground.composer.gain() > 2.0 * WORTHWHILE_GAIN, next: None });
        }
        let (model, residue) = (ground.model, ground.composer.residue());
        self.renew(problem, meter)?;
        self.lanes.push(Lane::new(Runner::Merging, TRIAL));
        if !model.sees_past_refusals() {
            self.saturation = Some(Saturation::new(problem, model, residue.clone()));
            self.lanes.push(Lane::new(Runner::Symbolic, 2 * TRIAL));
        }
        self.stubborn = Explicit::new(problem, model, residue, true)?;
        self.lanes.push(Lane::new(Runner::Stubborn, TRIAL));
        Ok(Turn::Retired)
    }

    fn merge(&mut self, problem: &mut Problem, meter: &mut Meter) -> Result<Turn> {
        let Some(Ground { composer, .. }) = &mut self.ground else { return Ok(Turn::Retired) };
        let more = paused(composer.advance(meter))?;
        let ahead = composer.is_paying();
        if more.is_some() {
            self.renew(problem, meter)?;
        }
        Ok(if more == Some(false) { Turn::Retired } else { Turn::Paused { ahead, next: None } })
    }

    /// Starts a search of the residue, if that has shrunk enough since the last.
    fn renew(&mut self, problem: &mut Problem, meter: &mut Meter) -> Result<()> {
        let Some(Ground { composer, model, .. }) = &self.ground else { return Ok(()) };
        if composer.gain() >= self.searched_gain + WORTHWHILE_GAIN {
            let residue = composer.residue();
            meter.charge(residue.network.leaves.iter().map(|leaf| 4 * leaf.transition_count()).sum())?;
            self.residue = Explicit::new(problem, *model, residue, false)?;
            self.searched_gain = composer.gain();
            if self.lanes.iter().all(|lane| lane.runner != Runner::Residue) {
                self.lanes.push(Lane::new(Runner::Residue, LEAD));
            }
        }
        Ok(())
    }

    fn explore(
        &mut self,
        runner: Runner,
        problem: &mut Problem,
        plain: &Pace,
        meter: &mut Meter,
    ) -> Result<Turn> {
        let (explicit, technique) = match runner {
            Runner::Stubborn => (&mut self.stubborn, Technique::Stubborn),
            _ => (&mut self.residue, Technique::Compose),
        };
        let (Some(explicit), Some(ground)) = (explicit, &self.ground) else { return Ok(Turn::Retired) };
        while explicit.pace.next(&explicit.search) <= meter.remaining() {
            let before = explicit.pace.spent;
            if let Some(answer) = explicit.advance(problem)? {
                return Ok(Turn::Decided(ground.lift(&explicit.residue, answer, meter)?, technique));
            }
            meter.charge((explicit.pace.spent - before) as usize)?;
        }
        // A reduced search is longer as well as narrower, so it must be much deeper for much less work.
        let deeper =
            explicit.search.counts().plies > 2 * plain.ply_within(explicit.pace.spent.saturating_mul(4)) + 4;
        Ok(Turn::Paused {
            ahead: runner == Runner::Residue || deeper,
            next: Some(explicit.pace.next(&explicit.search)),
        })
    }

    /// Plain search finds `rate` states for each unit of work, and saturation has `spent` some.
    fn saturate(&mut self, problem: &mut Problem, rate: f64, spent: u64, meter: &mut Meter) -> Result<Turn> {
        let (Some(saturation), Some(ground)) = (&mut self.saturation, &self.ground) else {
            return Ok(Turn::Retired);
        };
        Ok(match paused(saturation.run(problem, meter))? {
            Some(Some(answer)) => {
                Turn::Decided(ground.lift(&saturation.residue, answer, meter)?, Technique::Symbolic)
            }
            Some(None) => {
                self.saturation = None;
                Turn::Retired
            }
            None => Turn::Paused {
                ahead: saturation.symbolic.states() > 2.0 * rate * (spent + meter.spent()) as f64,
                next: None,
            },
        })
    }
}

/// The result of some work, unless it paused.
fn paused<T>(result: Result<T, Halt>) -> Result<Option<T>> {
    match result {
        Ok(done) => Ok(Some(done)),
        Err(Halt::Spent) => Ok(None),
        Err(Halt::Failed(error)) => Err(error),
    }
}
