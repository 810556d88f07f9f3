//! Sets of rules as decision diagrams over pairs of states, which skip the levels that they leave alone.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::forest::deeper;
use crate::compile::{LeafId, Network, RuleId};
use crate::eval::Result;
use crate::ids::{EventId, StateId, id};
use crate::monitor::Meter;

id! {
    /// What some rules do to the leaves from some level down.
    pub(super) RelationId
}

impl RelationId {
    /// No move.
    pub(super) const NONE: Self = Self(0);
    /// The end of a rule: the leaves below stay as they are.
    pub(super) const DONE: Self = Self(1);
    /// The same, for leaves whose sets have yet to be saturated.
    pub(super) const START: Self = Self(2);
}

/// A move of one leaf, and what goes with it below.
#[derive(Clone, Copy)]
pub(super) struct Arrow {
    pub(super) target: StateId,
    pub(super) below: RelationId,
}

#[derive(Default)]
pub(super) struct Relation {
    /// The first level that it touches.
    pub(super) level: usize,
    /// What the rules that leave that level alone do.
    pub(super) skip: RelationId,
    /// The states that have arrows, ascending. They are left out when most do, and then every state has a place.
    sources: Vec<StateId>,
    /// Where the arrows of each place start, and where the last one's end.
    starts: Vec<u32>,
    arrows: Vec<Arrow>,
}

impl Relation {
    /// What goes on below when the leaf of `level` takes no part.
    #[inline]
    pub(super) fn passing(&self, own: RelationId, level: usize) -> RelationId {
        if level < self.level { own } else { self.skip }
    }

    /// The moves of the leaf of `level` from a state.
    #[inline]
    pub(super) fn arrows(&self, level: usize, source: StateId) -> &[Arrow] {
        let place = match &self.sources[..] {
            _ if level != self.level => None,
            [] => Some(source.index()),
            sources => sources.binary_search(&source).ok(),
        };
        let ends = place.and_then(|place| self.starts.get(place..place + 2));
        ends.map_or(&[], |ends| &self.arrows[ends[0] as usize..ends[1] as usize])
    }
}

id! {
    /// The parts of a rule from some level down. Rules that end alike share them.
    TailId
}

const END: TailId = TailId(0);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Tail {
    level: usize,
    event: EventId,
    rest: TailId,
}

pub(super) struct Relations {
    relations: Vec<Rc<Relation>>,
    /// For each relation, whether it changes no leaf.
    reads_only: Vec<bool>,
    known: FxHashMap<Vec<TailId>, RelationId>,
    tails: Vec<Tail>,
    /// The tail that is the whole of each rule.
    rules: Vec<TailId>,
    /// For each level, the sources and targets of each event.
    steps: Vec<FxHashMap<EventId, Vec<(StateId, StateId)>>>,
}

impl Relations {
    /// The relations of a flat network whose leaves stand in this order, from the top.
    pub(super) fn new(network: &Network, order: &[LeafId]) -> Self {
        let mut level_of = vec![0; order.len()];
        order.iter().enumerate().for_each(|(level, leaf)| level_of[leaf.index()] = level);
        let mut tails =
            indexmap::IndexSet::from([Tail { level: order.len(), event: EventId::TAU, rest: END }]);
        let mut rules = Vec::new();
        for rule in &network.rules {
            let mut parts: Vec<_> =
                rule.parts.iter().map(|part| (level_of[part.leaf.index()], part.event)).collect();
            parts.sort_unstable();
            let prepend =
                |rest, &(level, event)| TailId::new(tails.insert_full(Tail { level, event, rest }).0);
            rules.push(parts.iter().rev().fold(END, prepend));
        }
        let steps = order.iter().map(|leaf| {
            let (lts, mut steps) = (&network.leaves[leaf.index()], FxHashMap::<_, Vec<_>>::default());
            for state in lts.states() {
                lts.row(state)
                    .iter()
                    .for_each(|step| steps.entry(step.event).or_default().push((state, step.target)));
            }
            steps
        });
        let end = Rc::new(Relation { level: order.len(), ..Relation::default() });
        Self {
            relations: vec![end; 3],
            reads_only: vec![true, true, false],
            known: FxHashMap::from_iter([(vec![], RelationId::NONE), (vec![END], RelationId::DONE)]),
            tails: tails.into_iter().collect(),
            rules,
            steps: steps.collect(),
        }
    }

    #[inline]
    pub(super) fn get(&self, relation: RelationId) -> Rc<Relation> {
        self.relations[relation.index()].clone()
    }

    #[inline]
    pub(super) fn reads_only(&self, relation: RelationId) -> bool {
        self.reads_only[relation.index()]
    }

    /// The first level that a rule touches.
    pub(super) fn top(&self, rule: RuleId) -> usize {
        self.tails[self.rules[rule.index()].index()].level
    }

    /// The relation in which any of these rules is taken.
    pub(super) fn of(
        &mut self,
        rules: impl IntoIterator<Item = RuleId>,
        meter: &mut Meter,
    ) -> Result<RelationId> {
        self.join(rules.into_iter().map(|rule| self.rules[rule.index()]).collect(), meter)
    }

    fn join(&mut self, mut tails: Vec<TailId>, meter: &mut Meter) -> Result<RelationId> {
        tails.sort_unstable_by_key(|&tail| (self.tails[tail.index()].level, tail));
        tails.dedup();
        meter.spend(4 + tails.len())?;
        if let Some(&known) = self.known.get(&tails) {
            return Ok(known);
        }
        let mut relation = RelationId::NONE;
        let levels: Vec<_> =
            tails.chunk_by(|a, b| self.tails[a.index()].level == self.tails[b.index()].level).collect();
        for &same_level in levels.iter().rev() {
            relation = if same_level == [END] {
                RelationId::DONE
            } else {
                deeper(|| self.prepend(same_level, relation, meter))?
            };
        }
        self.known.insert(tails, relation);
        Ok(relation)
    }

    /// The relation of some tails that start at one level, or else of `skip`, which starts lower.
    fn prepend(&mut self, tails: &[TailId], skip: RelationId, meter: &mut Meter) -> Result<RelationId> {
        let level = self.tails[tails[0].index()].level;
        let mut steps = Vec::new();
        for Tail { event, rest, .. } in tails.iter().map(|tail| self.tails[tail.index()]) {
            steps.extend(self.steps[level].get(&event).into_iter().flatten().map(|&ends| (ends, rest)));
        }
        meter.spend(16 + 4 * steps.len())?;
        steps.sort_unstable();
        let dense = steps.last().is_none_or(|((last, _), _)| last.index() < 64 + 8 * steps.len());
        let mut relation = Relation { level, skip, starts: vec![0], ..Relation::default() };
        for same_source in steps.chunk_by(|a, b| a.0.0 == b.0.0) {
            let source = same_source[0].0.0;
            if dense {
                relation.starts.resize(source.index() + 1, relation.arrows.len() as u32);
            } else {
                relation.sources.push(source);
            }
            for same_ends in same_source.chunk_by(|a, b| a.0 == b.0) {
                let below = self.join(same_ends.iter().map(|&(_, rest)| rest).collect(), meter)?;
                relation.arrows.push(Arrow { target: same_ends[0].0.1, below });
            }
            relation.starts.push(relation.arrows.len() as u32);
        }
        let still = steps.iter().all(|((source, target), _)| source == target);
        let mut below = relation.arrows.iter().map(|arrow| arrow.below).chain([skip]);
        self.reads_only.push(still && below.all(|below| self.reads_only(below)));
        self.relations.push(Rc::new(relation));
        Ok(RelationId::new(self.relations.len() - 1))
    }
}
