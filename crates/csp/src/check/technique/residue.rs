//! Breadth-first search of a residue: what is left of the network once some of its components have been minimised.

use super::preparation::Prepared;
use super::{About, Applies, Context, Name, Schedule, Standing, Technique};
use crate::check::exploration::{Answer, Exploration, Problem};
use crate::check::product::Fault;
use crate::check::{Reduce, replay};
use crate::compile::{Network, System, Walk};
use crate::eval::Result;
use crate::model::Model;
use crate::monitor::{Meter, Stop};
use crate::reduce::Residue;
use crate::tuning::{LEAD_SHARE, SEARCHED_GAIN, VAST_GAIN};

/// A search of one residue, to which a technique may add pruners and canonicalisers.
pub(super) struct ResidueSearch {
    pub(super) residue: Residue,
    pub(super) search: Exploration,
}

impl ResidueSearch {
    /// There is no search if the residue's tables are too large to pack.
    pub(super) fn new(problem: &mut Problem, model: Model, residue: Residue) -> Result<Option<Self>> {
        let Ok(system) = System::of_network(Network::clone(&residue.network), problem.specification.extent())
        else {
            return Ok(None);
        };
        let mut search = Exploration::new(problem, system)?;
        search.seeks_divergence = model.sees_divergence();
        Ok(Some(Self { residue, search }))
    }

    pub(super) fn advance(&mut self, problem: &mut Problem, meter: &mut Meter) -> Result<(Answer, Name)> {
        loop {
            if let Some(answer) = self.search.advance_within(problem, meter)? {
                return Ok((answer, self.search.reductions.name().unwrap_or(Name::Compose)));
            }
        }
    }
}

impl Exploration {
    /// Expands a level of a complete network, or pauses if that would not fit into the meter's allowance.
    pub(super) fn advance_within(
        &mut self,
        problem: &mut Problem,
        meter: &mut Meter,
    ) -> Result<Option<Answer>> {
        if self.next_work() > meter.remaining() {
            return Err(Stop::Paused.into());
        }
        let before = self.pace.spent;
        let mut answer = self.advance(problem)?;
        meter.charge((self.pace.spent - before) as usize)?;
        if let Some(Answer::Refuted(walks)) = &mut answer {
            walks.iter_mut().try_for_each(|walk| self.complete(problem, walk))?;
        }
        Ok(answer)
    }

    /// Adds the forbidden move, if any, that a walk stops before. The network may need τ steps to get to it.
    fn complete(&mut self, problem: &mut Problem, walk: &mut Walk) -> Result<()> {
        if let Some(refutation) = self.replay(problem, walk)?
            && let replay::Ending::Fault(Fault::Move { rule, target, .. }) = refutation.ending
            && let Some(network) = self.system.complete()
        {
            *walk = Walk { steps: refutation.steps, cycle: None };
            walk.steps.push(self.system.generator.step(network, rule, &target));
        }
        Ok(())
    }
}

impl Prepared {
    /// Starts a search of the residue as it now stands, if that has shrunk enough since the last.
    pub(super) fn search_if_smaller(&mut self, problem: &mut Problem, meter: &mut Meter) -> Result<()> {
        let is_smaller = self.composer.gain() >= self.smallest_gain + SEARCHED_GAIN;
        if is_smaller { self.search_residue(problem, meter) } else { Ok(()) }
    }

    pub(super) fn search_residue(&mut self, problem: &mut Problem, meter: &mut Meter) -> Result<()> {
        let residue = self.composer.residue();
        meter.charge(residue.network.leaves.iter().map(|leaf| 4 * leaf.transition_count()).sum())?;
        self.smallest = ResidueSearch::new(problem, self.model, residue)?.or(self.smallest.take());
        self.smallest_gain = self.composer.gain();
        Ok(())
    }
}

/// Runs the search of the smallest residue that the other techniques have found so far.
#[derive(Default)]
pub(super) struct SmallestResidue;

impl Technique for SmallestResidue {
    fn about(&self) -> About {
        let schedule = Schedule::Turns(LEAD_SHARE);
        About { name: "search of the reduced network", forced_by: &[Reduce::Compose], schedule }
    }

    fn applies(&mut self, context: &Context) -> Applies {
        match context.once_prepared() {
            Applies::Yes if context.prepared().smallest.is_none() => Applies::NotYet,
            applies => applies,
        }
    }

    fn advance(&mut self, context: &mut Context, meter: &mut Meter) -> Result<Option<(Answer, Name)>> {
        let (prepared, problem) = context.prepared_mut();
        prepared.smallest.as_mut().map(|smallest| smallest.advance(problem, meter)).transpose()
    }

    fn lift(&self, context: &Context, walk: &Walk, meter: &mut Meter) -> Result<Walk> {
        let prepared = context.prepared();
        prepared.lift(&prepared.smallest.as_ref().expect("it gave the walk").residue, walk, meter)
    }

    fn standing(&self, context: &Context) -> Standing {
        if context.prepared().smallest_gain > VAST_GAIN { Standing::FarSmaller } else { Standing::Smaller }
    }

    fn next_step(&self, context: &Context) -> Option<u64> {
        Some(context.prepared().smallest.as_ref()?.search.next_work())
    }
}
