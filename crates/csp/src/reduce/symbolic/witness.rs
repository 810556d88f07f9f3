//! A walk to a state of a saturated set. No layers are kept. Instead each node on the way is worked out again, from
//! the results that are remembered, to see which step first brought the state in. That step's source came in earlier.

use rustc_hash::FxHashMap;

use super::forest::{SetId, deeper};
use super::relation::RelationId;
use super::saturate::{Cause, Engine, Task};
use super::search::Rules;
use crate::compile::{LeafId, Network, RuleId, Step};
use crate::eval::Result;
use crate::ids::StateId;
use crate::monitor::Meter;

/// One leaf's share in a step: the leaf, its source and its target.
type Shift = (LeafId, StateId, StateId);

/// A walk that is being found from its end.
pub(super) struct Retracing<'a> {
    pub(super) network: &'a Network,
    pub(super) order: &'a [LeafId],
    pub(super) rules: &'a Rules,
    pub(super) engine: &'a mut Engine,
    /// The state that has been come back to, by level.
    pub(super) state: Vec<StateId>,
    /// The steps since, the last first.
    pub(super) steps: Vec<Step>,
}

impl Retracing<'_> {
    /// Goes back from a state that a task added to one of its source, and gives what the relation itself did.
    pub(super) fn undo<const CLOSE: bool>(
        &mut self,
        level: usize,
        task: Task,
        meter: &mut Meter,
    ) -> Result<Vec<Shift>> {
        if task.relation == RelationId::DONE || level == self.order.len() {
            return Ok(Vec::new());
        }
        let mut gains = Vec::new();
        self.engine.work_out::<CLOSE>(level, task, &mut |gain| gains.push(gain), meter)?;
        loop {
            meter.charge(gains.len())?;
            let (value, below) = (self.state[level], &self.state[level + 1..]);
            let first = gains
                .iter()
                .find(|gain| gain.to.value == value && self.engine.forest.contains(gain.to.below, below));
            let gain = *first.expect("every new state was gained");
            let mut shifts = deeper(|| self.undo::<CLOSE>(level + 1, gain.task, meter))?;
            self.state[level] = gain.from;
            if gain.cause != Cause::Passing {
                shifts.push((self.order[level], gain.from, value));
            }
            if gain.cause != Cause::Closing {
                return Ok(shifts);
            }
            self.record(&self.rules.silent[level], shifts);
        }
    }

    /// Goes back through a set in which every state has a τ-predecessor until one comes again, and keeps that cycle.
    pub(super) fn circle(&mut self, set: SetId, meter: &mut Meter) -> Result<()> {
        let suspects = self.rules.suspects.iter().copied();
        let tau_moves = self.engine.relations.of(suspects, meter)?;
        let mut seen = FxHashMap::default();
        loop {
            meter.charge(self.state.len())?;
            if let Some(first) = seen.insert(self.state.clone(), self.steps.len()) {
                self.steps.drain(..first);
                return Ok(());
            }
            let task = Task { target: SetId::EMPTY, source: set, relation: tau_moves, done: SetId::EMPTY };
            let shifts = self.undo::<false>(0, task, meter)?;
            self.record(&self.rules.suspects, shifts);
        }
    }

    /// Notes the step by which one of `rules` makes these shifts.
    pub(super) fn record(&mut self, rules: &[RuleId], mut shifts: Vec<Shift>) {
        shifts.sort_unstable();
        let fits = |rule: &&RuleId| {
            let parts = &self.network.rules[rule.index()].parts;
            parts.len() == shifts.len()
                && parts.iter().zip(&shifts).all(|(part, &(leaf, source, target))| {
                    let afters = self.network.leaves[leaf.index()].afters(source, part.event);
                    part.leaf == leaf && afters.iter().any(|step| step.target == target)
                })
        };
        let rule = *rules.iter().find(fits).expect("every move of a relation is a rule's");
        self.steps.push(Step { rule, targets: shifts.iter().map(|&(_, _, target)| target).collect() });
    }
}
