//! Shares work among the reductions that run beside a plain search.

use super::attempts::{Explicit, Ground, Saturation};
use super::chooser::meter;
use super::dive::Dive;
use super::exploration::{Answer, Exploration, Problem};
use super::pacing::{COMPILER_WORK, Pace};
use super::specification::Claim;
use super::{Counts, Technique};
use crate::eval::Result;
use crate::reduce::{Halt, Meter};

/// A runner's work for each hundred of plain search's: while it has shown nothing, while it is ahead, and while it is
/// so far ahead that plain search is worth keeping only for a shallow fault.
const TRIAL: u64 = 2;
const LEAD: u64 = 800;
const LONG_LEAD: u64 = 3200;
/// The search of a residue is ahead of plain search from the start, but may be just as hopeless. So it has this share
/// when another runner is ahead too, and when none is, it multiplies their shares by this factor.
const RESIDUE_BESIDE_LEADER: u64 = 100;
const BESIDE_RESIDUE: u64 = 64;
/// That boost ends for a runner that has shown nothing after this much work.
const PATIENCE: u64 = 1 << 24;
/// Beside any other leader, they keep their part of the whole work.
const BESIDE_LEADER: u64 = 1 + LEAD / 100;
/// How many times faster than plain search saturation must be finding states, to count as ahead and as far ahead.
const AHEAD: f64 = 1.5;
const FAR_AHEAD: f64 = 16.0;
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
    /// Looks for confluent moves in the first residue, to start a search that leaps over them.
    Confluence,
    Stubborn,
    Symbolic,
    Diving,
}

impl Runner {
    /// Its share while it has shown nothing.
    fn trial(self) -> u64 {
        match self {
            // Until the network has been tidied there are no other runners, and their shares go to that.
            Self::Preparing | Self::Confluence => 5 * TRIAL,
            Self::Symbolic | Self::Diving => 2 * TRIAL,
            _ => TRIAL,
        }
    }
}

/// How a runner compares with plain search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Standing {
    Unproven,
    Ahead,
    FarAhead,
}

impl Standing {
    fn ahead_if(ahead: bool) -> Self {
        if ahead { Self::Ahead } else { Self::Unproven }
    }
}

/// A runner's account.
struct Lane {
    runner: Runner,
    spent: u64,
    /// The work of its next turn.
    turn: u64,
    standing: Standing,
}

impl Lane {
    fn new(runner: Runner) -> Self {
        Self { runner, spent: 0, turn: TURN, standing: Standing::Unproven }
    }
}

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

pub(super) struct Race {
    lanes: Vec<Lane>,
    ground: Option<Ground>,
    residue: Option<Explicit>,
    /// The gain of the residue that is being searched.
    searched_gain: f64,
    /// A search that may be able to leap, and the gain of its residue.
    leaper: Option<(Explicit, f64)>,
    stubborn: Option<Explicit>,
    saturation: Option<Saturation>,
    dive: Dive,
}

impl Default for Race {
    fn default() -> Self {
        let lanes = vec![Lane::new(Runner::Preparing)];
        Self {
            lanes,
            ground: None,
            residue: None,
            searched_gain: 0.0,
            leaper: None,
            stubborn: None,
            saturation: None,
            dive: Dive::default(),
        }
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
            let Some(lane) = self.next_due(reach) else { return Ok(None) };
            let Lane { runner, turn, .. } = self.lanes[lane];
            let meter = &mut meter(turn, &monitor, plain.counts());
            let ended = match runner {
                Runner::Preparing => self.prepare(problem, plain, meter),
                Runner::Merging => self.merge(problem, meter),
                Runner::Residue | Runner::Stubborn => self.explore(runner, problem, pace, meter),
                Runner::Confluence => self.seek_leaps(turn, meter),
                Runner::Diving => self.dive(problem, plain, meter),
                Runner::Symbolic => {
                    self.saturate(problem, plain.counts().states as f64 / pace.spent as f64, meter)
                }
            };
            match ended? {
                Turn::Decided(answer, technique) => return Ok(Some((answer, technique))),
                Turn::Retired => drop(self.lanes.remove(lane)),
                Turn::Paused { standing, next } => {
                    let lane = &mut self.lanes[lane];
                    lane.spent += meter.spent();
                    // A step that did not fit into its turn gets a longer one.
                    let longer = if meter.spent() < turn / 2 { turn.saturating_mul(2) } else { 0 };
                    lane.turn = next.unwrap_or(longer.max(lane.spent / 4)).max(TURN);
                    lane.standing = standing;
                }
            }
            problem.counts = plain.counts();
        }
    }

    /// The lane whose turn comes first, if that is due by `reach`.
    fn next_due(&self, reach: u64) -> Option<usize> {
        let led = self.lanes.iter().any(|lane| lane.standing != Standing::Unproven);
        let share = |lane: &Lane| match lane.standing {
            Standing::FarAhead => LONG_LEAD,
            Standing::Ahead => LEAD,
            _ if lane.runner == Runner::Residue => {
                if led {
                    RESIDUE_BESIDE_LEADER
                } else {
                    LEAD
                }
            }
            _ if led => lane.runner.trial() * BESIDE_LEADER,
            _ if self.residue.is_some() && lane.spent < PATIENCE => lane.runner.trial() * BESIDE_RESIDUE,
            _ => lane.runner.trial(),
        };
        // How much work plain search must be about to have done.
        let due = |lane: &Lane| (lane.spent.saturating_add(lane.turn) / share(lane)).saturating_mul(100);
        let (due, lane) = self.lanes.iter().map(due).zip(0..).min()?;
        (due <= reach).then_some(lane)
    }

    fn prepare(&mut self, problem: &mut Problem, plain: &mut Exploration, meter: &mut Meter) -> Result<Turn> {
        let Some(network) = plain.system.complete() else {
            let compiled = problem.compiler.work();
            plain.system.speculate(problem.compiler, meter.remaining() / COMPILER_WORK)?;
            meter.charge(((problem.compiler.work() - compiled) * COMPILER_WORK) as usize)?;
            return Ok(Turn::Paused { standing: Standing::Unproven, next: None });
        };
        if self.ground.is_none() && plain.seeks_divergence && network.suspects().contains(&true) {
            self.lanes.push(Lane::new(Runner::Diving));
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
        self.lanes.push(Lane::new(Runner::Confluence));
        self.renew(problem, meter)?;
        self.lanes.push(Lane::new(Runner::Merging));
        if !model.sees_past_refusals() {
            self.saturation = Some(Saturation::new(problem, model, residue.clone()));
            self.lanes.push(Lane::new(Runner::Symbolic));
        }
        self.stubborn = Explicit::new(problem, model, residue, true)?;
        self.lanes.push(Lane::new(Runner::Stubborn));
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
        match self.lanes.iter_mut().find(|lane| lane.runner == Runner::Residue) {
            Some(lane) => lane.turn = TURN,
            None => self.lanes.push(Lane::new(Runner::Residue)),
        }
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
                let standing =
                    if lead > FAR_AHEAD { Standing::FarAhead } else { Standing::ahead_if(lead > AHEAD) };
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
