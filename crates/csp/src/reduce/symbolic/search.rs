//! The search under one order of the leaves.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::determinise::NormalForm;
use super::forest::{Edge, SetId};
use super::relation::{RelationId, Relations, Steps};
use super::saturate::{Engine, Task};
use super::witness::Retracing;
use super::{Ending, Observer, View};
use crate::compile::{LeafId, Network, RuleId, Step, Walk};
use crate::eval::Result;
use crate::ids::{EventId, StateId};
use crate::lts::After;
use crate::monitor::Meter;
use crate::reduce::priority::Precedence;
use crate::tuning::FIRST_ROUND_WORK;

/// The rules of a network, by what they show.
pub(super) struct Rules {
    /// The τ rules and the rules of inert events that start at each level, unless a priority can cut them off.
    pub(super) silent: Vec<Vec<RuleId>>,
    /// Those that may lie on a τ-cycle, if that counts against the claim.
    pub(super) suspects: Vec<RuleId>,
    /// The visible rules and those that can be cut off, in groups of one event and one rank, and the event of each group, ascending.
    groups: Vec<Group>,
    pub(super) events: Vec<EventId>,
}

struct Group {
    rules: Vec<RuleId>,
    /// Whether they are among the silent rules too, so that a set need not be carried across them.
    is_inert: bool,
    /// Their rank if they can be cut off, and the rules that do that.
    rank: Option<u32>,
    outranking: Arc<[RuleId]>,
}

/// A node that has been reached, and a group of rules that it allows, by their indices.
type Crossing = (usize, usize);

/// The states that go with one node of the specification.
#[derive(Default)]
struct Reached {
    set: SetId,
    /// What it was when it was last checked and carried. If that differs, the node is waiting.
    carried: SetId,
    /// Whether the node has turned out to allow everything, so that nothing more need go with it.
    lax: bool,
    /// Each set that it has had, with the task that made it and, but for the very first, that task's node and event.
    gains: Vec<(SetId, Task, Option<Crossing>)>,
}

/// A search in progress.
pub(super) struct Search {
    network: Arc<Network>,
    order: Vec<LeafId>,
    pub(super) rules: Rules,
    pub(super) engine: Engine,
    /// The initial state, as a set.
    pub(super) start: SetId,
    reached: IndexMap<StateId, Reached, FxBuildHasher>,
    waiting: VecDeque<usize>,
    /// The normal form of the network, if that is wanted in place of a verdict.
    pub(super) normal: NormalForm,
    pub(super) spent: u64,
}

impl Search {
    /// Starts on a flat network. A cycle of `suspects` counts against the claim, and the `inert` events move no node.
    pub(super) fn new(
        network: Arc<Network>,
        steps: &[Arc<Steps>],
        order: Vec<LeafId>,
        suspects: Vec<RuleId>,
        inert: &[EventId],
    ) -> Self {
        let (relations, precedence) = (Relations::new(&network, steps, &order), Precedence::of(&network));
        let (mut silent, mut grouped) = (vec![Vec::new(); order.len()], BTreeMap::<_, Vec<_>>::new());
        for (rule, event) in
            network.rules.iter().enumerate().map(|(index, rule)| (RuleId::new(index), rule.event))
        {
            match (event, precedence.low_rank(rule.index())) {
                _ if precedence.is_probe(rule.index()) => {}
                (EventId::TAU, None) => silent[relations.top(rule)].push(rule),
                key => grouped.entry(key).or_default().push(rule),
            }
        }
        let is_inert = |event, rank: Option<u32>| rank.is_none() && inert.binary_search(&event).is_ok();
        for (_, rules) in grouped.iter().filter(|&(&(event, rank), _)| is_inert(event, rank)) {
            rules.iter().for_each(|&rule| silent[relations.top(rule)].push(rule));
        }
        let mut outranking = BTreeMap::<_, Arc<[RuleId]>>::new();
        let group = |((event, rank), rules): ((_, Option<u32>), _)| {
            let above = || rank.map(|rank| precedence.outranking(rank)).unwrap_or_default().into();
            (
                event,
                Group {
                    rules,
                    is_inert: is_inert(event, rank),
                    rank,
                    outranking: Arc::clone(outranking.entry(rank).or_insert_with(above)),
                },
            )
        };
        let (events, groups) = grouped.into_iter().map(group).unzip();
        let mut engine =
            Engine::new(relations, order.iter().map(|leaf| network.leaves[leaf.index()].state_count()));
        let start = order
            .iter()
            .fold(SetId::UNIT, |below, _| engine.forest.node([Edge { value: StateId::INITIAL, below }]));
        let (rules, reached) = (Rules { silent, suspects, groups, events }, IndexMap::default());
        Self {
            network,
            order,
            rules,
            engine,
            start,
            reached,
            waiting: VecDeque::new(),
            normal: NormalForm::default(),
            spent: 0,
        }
    }

    /// How many states are known to be reachable, at least, each with a node.
    pub(super) fn states(&mut self) -> f64 {
        let forest = &mut self.engine.forest;
        self.reached
            .values()
            .filter(|reached| !reached.lax)
            .map(|reached| forest.count(reached.set))
            .sum::<f64>()
            .max(self.normal.members)
            .max(forest.largest())
    }

    /// How many states it has found for each unit of work. A little work says nothing, and counts as more.
    pub(super) fn rate(&mut self) -> f64 {
        self.states() / self.spent.max(FIRST_ROUND_WORK) as f64
    }

    /// Makes the relations of the τ rules, and says whether there is room to go on.
    pub(super) fn prepare(&mut self, meter: &mut Meter) -> Result<bool> {
        while let Some(rules) = self.rules.silent.get(self.engine.closers.len()) {
            let closer = self.engine.relations.of(rules.iter().copied(), meter)?;
            self.engine.closers.push(closer);
        }
        Ok(!self.engine.forest.is_full())
    }

    /// The relation of a group of rules.
    pub(super) fn relation(&mut self, group: usize, meter: &mut Meter) -> Result<RelationId> {
        self.engine.relations.of(self.rules.groups[group].rules.iter().copied(), meter)
    }

    /// Goes on with the search. What a pause cuts short is soon regained, since results are remembered.
    pub(super) fn run(&mut self, observer: &mut impl Observer, meter: &mut Meter) -> Result<Ending> {
        if !self.prepare(meter)? {
            return Ok(Ending::Undecided);
        }
        if self.reached.is_empty() {
            self.grow(StateId::INITIAL, RelationId::START, None, meter)?;
        }
        while let Some(&index) = self.waiting.front() {
            let (&node, &Reached { set, .. }) =
                self.reached.get_index(index).expect("waiting nodes are reached");
            if let Some(view) = observer.view(node, &self.rules.events, meter)? {
                if let Some(walk) = self.refute(index, &view, meter)? {
                    return Ok(Ending::Refuted(walk));
                }
                let spinning = self.past_cycles(set, meter)?;
                if spinning != SetId::EMPTY {
                    return self.lasso(index, spinning, meter).map(Ending::Refuted);
                }
                self.carry(index, &view, meter)?;
            } else {
                self.reached[index].lax = true;
            }
            self.waiting.pop_front();
            self.reached[index].carried = set;
            self.waiting.extend((self.reached[index].set != set).then_some(index));
        }
        Ok(Ending::Holds)
    }

    /// Carries the set of a node across each event that it allows.
    fn carry(&mut self, index: usize, view: &View, meter: &mut Meter) -> Result<()> {
        for (event, &after) in view.afters.iter().enumerate() {
            let After::Node(target) = after else { continue };
            if self.rules.groups[event].is_inert
                || self.reached.get(&target).is_some_and(|reached| reached.lax)
            {
                continue;
            }
            let relation = self.relation(event, meter)?;
            self.grow(target, relation, Some((index, event)), meter)?;
        }
        Ok(())
    }

    /// Adds to the set of a node the image of another's across an event, or else the initial state.
    fn grow(
        &mut self,
        node: StateId,
        relation: RelationId,
        cause: Option<Crossing>,
        meter: &mut Meter,
    ) -> Result<()> {
        let target = self.reached.get(&node).map_or(SetId::EMPTY, |reached| reached.set);
        let (source, done) = match cause {
            None => (self.start, SetId::EMPTY),
            Some((index, group)) => {
                let Reached { set, carried, .. } = self.reached[index];
                (self.uncut(set, group, meter)?, self.uncut(carried, group, meter)?)
            }
        };
        let task = Task { target, source, relation, done };
        let set = self.engine.absorb::<true>(0, task, meter)?;
        if set != task.target {
            let entry = self.reached.entry(node);
            let (index, reached) = (entry.index(), entry.or_default());
            reached.set = set;
            reached.gains.push((set, task, cause));
            if task.target == reached.carried {
                self.waiting.push_back(index);
            }
        }
        Ok(())
    }

    /// The states of a set in which nothing cuts off the rules of a group.
    fn uncut(&mut self, set: SetId, group: usize, meter: &mut Meter) -> Result<SetId> {
        let Group { outranking, .. } = &self.rules.groups[group];
        if outranking.is_empty() {
            return Ok(set);
        }
        let relation = self.engine.relations.of(outranking.iter().copied(), meter)?;
        self.engine.refusing(0, set, relation, meter)
    }

    /// The states of a set that can take no rule of a group.
    fn unable(&mut self, set: SetId, group: usize, meter: &mut Meter) -> Result<SetId> {
        let uncut = self.uncut(set, group, meter)?;
        let relation = self.relation(group, meter)?;
        let refusing = self.engine.refusing(0, uncut, relation, meter)?;
        let cut = self.engine.forest.difference(set, uncut);
        Ok(self.engine.forest.union(cut, refusing))
    }

    /// The states of a set in which no group can show an event.
    pub(super) fn refusing(&mut self, set: SetId, event: EventId, meter: &mut Meter) -> Result<SetId> {
        let events = &self.rules.events;
        let mut groups =
            events.partition_point(|&other| other < event)..events.partition_point(|&other| other <= event);
        groups.try_fold(set, |set, group| self.unable(set, group, meter))
    }

    pub(super) fn tau_moves(&mut self, meter: &mut Meter) -> Result<RelationId> {
        let is_tau = |rule: &RuleId| self.network.rules[rule.index()].event == EventId::TAU;
        self.engine.relations.of(self.rules.silent.iter().flatten().copied().filter(is_tau), meter)
    }

    /// The states that τ-cycles lead to, in a set that is closed under τ. Its images shrink to those.
    pub(super) fn past_cycles(&mut self, mut set: SetId, meter: &mut Meter) -> Result<SetId> {
        let tau_moves = self.engine.relations.of(self.rules.suspects.iter().copied(), meter)?;
        loop {
            meter.spend(4)?;
            let image = self.engine.absorb::<false>(
                0,
                Task { target: SetId::EMPTY, source: set, relation: tau_moves, done: SetId::EMPTY },
                meter,
            )?;
            if std::mem::replace(&mut set, image) == image {
                return Ok(set);
            }
        }
    }

    /// A walk round a τ-cycle in `spinning`, a part of a node's set in which every state has a τ-predecessor.
    fn lasso(&mut self, index: usize, spinning: SetId, meter: &mut Meter) -> Result<Walk> {
        meter.allow(u64::MAX);
        let Self { network, order, rules, engine, .. } = self;
        let state = engine.forest.pick(spinning, SetId::EMPTY);
        let mut back = Retracing { network, order, rules, engine, state, steps: Vec::new() };
        back.circle(spinning, meter)?;
        let Retracing { state, steps: cycle, .. } = back;
        let mut walk = self.retrace(index, state, None, meter)?;
        walk.cycle = Some(walk.steps.len());
        walk.steps.extend(cycle.into_iter().rev());
        Ok(walk)
    }

    /// A walk that shows what a node does not allow, if its set has one.
    fn refute(&mut self, index: usize, view: &View, meter: &mut Meter) -> Result<Option<Walk>> {
        let set = self.reached[index].set;
        let forbidden = view.afters.iter().positions(|&after| after == After::Forbidden);
        let by_rank = forbidden.map(|group| (self.rules.groups[group].rank, group));
        let by_rank = by_rank.sorted().collect_vec();
        for alike in by_rank.chunk_by(|a, b| a.0 == b.0) {
            let rules =
                alike.iter().flat_map(|&(_, group)| &self.rules.groups[group].rules).copied().collect_vec();
            let uncut = self.uncut(set, alike[0].1, meter)?;
            let relation = self.engine.relations.of(rules.iter().copied(), meter)?;
            let harmless = self.engine.refusing(0, uncut, relation, meter)?;
            if harmless != uncut {
                let state = self.engine.forest.pick(uncut, harmless);
                let last = self.step(&rules, &state);
                return self.retrace(index, state, last, meter).map(Some);
            }
        }
        let Some(acceptances) = &view.acceptances else { return Ok(None) };
        let tau_moves = self.tau_moves(meter)?;
        let short = self.engine.refusing(0, set, tau_moves, meter)?;
        if view.is_faulty && short != set {
            let state = self.engine.forest.pick(set, short);
            let last = self.step(&self.rules.silent.concat(), &state);
            return self.retrace(index, state, last, meter).map(Some);
        }
        let mut short = self.refusing(short, EventId::TAU, meter)?;
        for acceptance in acceptances {
            short = self.lacking(short, acceptance, meter)?;
        }
        if short == SetId::EMPTY {
            return Ok(None);
        }
        let state = self.engine.forest.pick(short, SetId::EMPTY);
        self.retrace(index, state, None, meter).map(Some)
    }

    /// The states of a set that refuse at least one of some events.
    fn lacking(&mut self, set: SetId, events: &[EventId], meter: &mut Meter) -> Result<SetId> {
        let mut lacking = SetId::EMPTY;
        for &event in events {
            let refusing = self.refusing(set, event, meter)?;
            lacking = self.engine.forest.union(lacking, refusing);
        }
        Ok(lacking)
    }

    /// A step by one of some rules from a state that is given by level.
    fn step(&self, rules: &[RuleId], state: &[StateId]) -> Option<Step> {
        let state: BTreeMap<LeafId, StateId> =
            self.order.iter().copied().zip(state.iter().copied()).collect();
        rules.iter().find_map(|&rule| {
            let targets = self.network.rules[rule.index()].parts.iter().map(|part| {
                let afters = self.network.leaves[part.leaf.index()].afters(state[&part.leaf], part.event);
                afters.first().map(|step| step.target)
            });
            Some(Step { rule, targets: targets.collect::<Option<_>>()? })
        })
    }

    /// A walk to a state of a node's set, and then by `last`.
    fn retrace(
        &mut self,
        mut index: usize,
        state: Vec<StateId>,
        last: Option<Step>,
        meter: &mut Meter,
    ) -> Result<Walk> {
        meter.allow(u64::MAX);
        let Self { network, order, rules, engine, reached, .. } = self;
        let mut back = Retracing { network, order, rules, engine, state, steps: Vec::from_iter(last) };
        loop {
            let gains = &reached[index].gains;
            let (_, task, cause) =
                gains[gains.partition_point(|&(set, ..)| !back.engine.forest.contains(set, &back.state))];
            let shifts = back.undo::<true>(0, task, meter)?;
            let Some((source, event)) = cause else { break };
            back.record(&rules.groups[event].rules, shifts);
            index = source;
        }
        back.steps.reverse();
        Ok(Walk { steps: back.steps, cycle: None })
    }
}
