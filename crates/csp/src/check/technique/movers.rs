//! A search in which calls are made late and returns early. The proofs are in `reduce/movers`.

use super::minimised::{Minimised, interface, minimising_work};
use super::{About, Applies, Context, Moving, Name, Schedule, Standing, Technique};
use crate::check::Reduce;
use crate::check::exploration::{Answer, Exploration};
use crate::check::specification::Claim;
use crate::compile::Walk;
use crate::eval::Result;
use crate::monitor::Meter;
use crate::tuning::TRIAL_SHARE;

#[derive(Default)]
pub(super) struct CallsAndReturns {
    minimised: Option<Minimised>,
    search: Option<Exploration>,
}

impl Technique for CallsAndReturns {
    fn about(&self) -> About {
        let schedule = Schedule::Turns(TRIAL_SHARE);
        About { name: "moving calls and returns", forced_by: &[Reduce::Movers], schedule }
    }

    fn applies(&mut self, context: &Context) -> Applies {
        let specification = &context.problem.specification;
        match context.plain.system.complete() {
            _ if !matches!(specification.claim, Claim::Refines(_)) => {
                Applies::No("the specification is not a network")
            }
            _ if specification.sees_past_refusals() => Applies::No("the model sees past refusals"),
            Some(network) if network.is_chased() => Applies::No("the process has a large chase"),
            Some(_) => Applies::Yes,
            None => Applies::NotYet,
        }
    }

    fn advance(&mut self, context: &mut Context, meter: &mut Meter) -> Result<Option<(Answer, Name)>> {
        let problem = &mut *context.problem;
        let minimised = match (&mut self.minimised, context.plain.system.complete()) {
            (Some(minimised), _) => minimised,
            (none, Some(network)) if let Some(interface) = interface(problem, meter)? => {
                none.insert(Minimised::new(problem, network, Some(interface), meter)?)
            }
            _ => return Ok(None),
        };
        if self.search.is_none() {
            minimised.prepare(meter)?;
            self.search = minimised.movers.as_ref().map_or(Ok(None), |_| minimised.search(problem, meter))?;
        }
        let Some(search) = &mut self.search else { return Ok(None) };
        if minimised.has_callers() {
            // Most of the specification's nodes stand for calls and returns that this search never leaves pending.
            (problem.specification.is_keen, context.moving) = (false, context.moving.max(Moving::Alone));
        }
        loop {
            if let Some(answer) = search.advance_within(problem, meter)? {
                return Ok(Some((answer, Name::Movers)));
            }
        }
    }

    fn lift(&self, _: &Context, walk: &Walk, meter: &mut Meter) -> Result<Walk> {
        self.minimised.as_ref().expect("its search gave the walk").lift(walk, meter)
    }

    fn standing(&self, context: &Context) -> Standing {
        match context.moving {
            Moving::None if self.minimised.is_some() && self.search.is_none() => Standing::Starting,
            Moving::Alone => Standing::FarAhead,
            Moving::None | Moving::WithSymmetry => Standing::Unproven,
        }
    }

    fn next_step(&self, _: &Context) -> Option<u64> {
        let minimised = self.minimised.as_ref()?;
        Some(
            self.search.as_ref().map_or_else(|| minimising_work(minimised.network()), Exploration::next_work),
        )
    }
}
