//! Saturation of a decision diagram of the prepared network. The diagrams are in `reduce/symbolic`.

use std::sync::Arc;

use super::preparation::Prepared;
use super::{About, Applies, Context, Name, Schedule, Standing, Technique};
use crate::check::exploration::{Answer, Problem};
use crate::check::node::Demand;
use crate::check::{Counts, Reduce};
use crate::compile::Walk;
use crate::eval::Result;
use crate::ids::{EventId, StateId};
use crate::monitor::Meter;
use crate::reduce::{Ending, Observer, Symbolic, View};
use crate::tuning::{COMPILER_WORK, SYMBOLIC_AHEAD, SYMBOLIC_FAR_AHEAD, SYMBOLIC_SHARE};

#[derive(Default)]
pub(super) struct Saturation {
    /// The search, and the version of the specification whose nodes it knows.
    search: Option<(Symbolic, u32)>,
    /// How many times faster than plain search it has been finding states.
    lead: f64,
}

impl Technique for Saturation {
    fn about(&self) -> About {
        let schedule = Schedule::Turns(SYMBOLIC_SHARE);
        About { name: "decision diagrams", forced_by: &[Reduce::Symbolic], schedule }
    }

    fn applies(&mut self, context: &Context) -> Applies {
        if context.problem.specification.sees_past_refusals() {
            return Applies::No("the model sees refusals before the end of a trace");
        }
        match &context.prepared {
            Ok(Prepared { first, model, .. }) => {
                Symbolic::obstacle(&first.network, model.sees_divergence()).map_or(Applies::Yes, Applies::No)
            }
            Err(applies) => *applies,
        }
    }

    fn advance(&mut self, context: &mut Context, meter: &mut Meter) -> Result<Option<(Answer, Name)>> {
        let plain_rate = context.plain.pace.rate();
        let (prepared, problem) = context.prepared_mut();
        let compiled = problem.compiler.work();
        problem.specification.keep_up(problem.compiler, meter.remaining() / COMPILER_WORK / 2)?;
        meter.charge(((problem.compiler.work() - compiled) * COMPILER_WORK) as usize)?;
        let version = problem.specification.version();
        self.search.take_if(|(_, known)| *known != version);
        let (symbolic, _) = self.search.get_or_insert_with(|| {
            (Symbolic::new(prepared.first.network.clone(), prepared.model.sees_divergence()), version)
        });
        let answer = match symbolic.run(problem, meter) {
            Ok(Ending::Holds) => Answer::Holds,
            Ok(Ending::Refuted(walk)) => Answer::Refuted(vec![walk]),
            Ok(Ending::Undecided) => return Ok(None),
            Err(error) => {
                if error.is_pause() {
                    self.lead = symbolic.rate() / plain_rate;
                }
                return Err(error);
            }
        };
        problem.counts = Counts { states: symbolic.states() as u64, ..Counts::default() };
        Ok(Some((answer, Name::Symbolic)))
    }

    fn lift(&self, context: &Context, walk: &Walk, meter: &mut Meter) -> Result<Walk> {
        context.prepared().lift(&context.prepared().first, walk, meter)
    }

    fn standing(&self, _: &Context) -> Standing {
        let is_far_ahead = self.lead > SYMBOLIC_FAR_AHEAD;
        if is_far_ahead { Standing::FarAhead } else { Standing::ahead_if(self.lead > SYMBOLIC_AHEAD) }
    }
}

impl Observer for Problem<'_> {
    fn view(&mut self, id: StateId, events: &[EventId], meter: &mut Meter) -> Result<Option<View>> {
        // This is charged first, so that a turn also ends if it is the specification that keeps pausing.
        meter.charge(1 + events.len())?;
        let compiled = self.compiler.work();
        let node = Arc::clone(self.specification.node(self.compiler, id)?);
        meter.spend(((self.compiler.work() - compiled) * COMPILER_WORK) as usize)?;
        let acceptances = match &node.demand {
            Demand::Nothing => None,
            Demand::AnyEvent => Some(events.iter().map(|&event| [event].into()).collect()),
            Demand::OneOf(sets) => Some(sets.clone()),
        };
        let afters = events.iter().map(|&event| node.after(id, event));
        let lax = node.chaotic || self.specification.is_lax(id, &node, events);
        Ok((!lax).then(|| View { afters: afters.collect(), acceptances }))
    }
}
