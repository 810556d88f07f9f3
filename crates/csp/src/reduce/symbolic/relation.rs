//! Sets of rules as decision diagrams over pairs of states, which skip the levels that they leave alone.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::forest::deeper;
use crate::compile::{LeafId, Network, RuleId};
use crate::eval::Result;
use crate::ids::{EventId, StateId, id};
use crate::lts::Lts;
use crate::monitor::{Meter, Stop};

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
    /// Whether it changes no leaf.
    pub(super) reads_only: bool,
}

impl Relation {
    /// What goes on below when the leaf of `level` takes no part.
    #[inline]
    pub(super) fn passing(&self, own: RelationId, level: usize) -> RelationId {
        if level < self.level { own } else { self.skip }
    }

    /// Where the moves of the leaf of `level` from a state are among [`Relations::arrows`].
    #[inline]
    pub(super) fn arrows(&self, level: usize, source: StateId) -> Range<usize> {
        let place = match &self.sources[..] {
            _ if level != self.level => None,
            [] => Some(source.index()),
            sources => sources.binary_search(&source).ok(),
        };
        let ends = place.and_then(|place| self.starts.get(place..place + 2));
        ends.map_or(0..0, |ends| ends[0] as usize..ends[1] as usize)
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
    relations: Vec<Relation>,
    /// The arrows of all the relations, end to end.
    pub(super) arrows: Vec<Arrow>,
    known: FxHashMap<Vec<TailId>, RelationId>,
    tails: Vec<Tail>,
    /// The tail that is the whole of each rule.
    rules: Vec<TailId>,
    /// The relation of each tail by itself, if that has been made.
    alone: Vec<Option<RelationId>>,
    /// The steps of the leaf of each level.
    steps: Vec<Arc<Steps>>,
}

/// The sources and targets of each event of a leaf, ascending.
pub(super) struct Steps(FxHashMap<EventId, Vec<(StateId, StateId)>>);

impl Steps {
    pub(super) fn of(lts: &Lts) -> Self {
        let mut steps = FxHashMap::<_, Vec<_>>::default();
        for state in lts.states() {
            lts.row(state)
                .iter()
                .for_each(|step| steps.entry(step.event).or_default().push((state, step.target)));
        }
        Self(steps)
    }
}

impl Relations {
    /// The relations of a flat network whose leaves stand in this order, from the top.
    pub(super) fn new(network: &Network, steps: &[Arc<Steps>], order: &[LeafId]) -> Self {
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
        let end = |reads_only| Relation { level: order.len(), reads_only, ..Relation::default() };
        Self {
            relations: [true, true, false].map(end).into(),
            arrows: Vec::new(),
            known: FxHashMap::from_iter([(vec![], RelationId::NONE), (vec![END], RelationId::DONE)]),
            alone: (0..tails.len()).map(|tail| (tail == END.index()).then_some(RelationId::DONE)).collect(),
            tails: tails.into_iter().collect(),
            rules,
            steps: order.iter().map(|leaf| Arc::clone(&steps[leaf.index()])).collect(),
        }
    }

    #[inline]
    pub(super) fn get(&self, relation: RelationId) -> &Relation {
        &self.relations[relation.index()]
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
        if let [only] = tails[..] {
            self.alone[only.index()] = Some(relation);
        }
        self.known.insert(tails, relation);
        Ok(relation)
    }

    /// The relation of some tails that start at one level, or else of `skip`, which starts lower.
    fn prepend(&mut self, tails: &[TailId], skip: RelationId, meter: &mut Meter) -> Result<RelationId> {
        let level = self.tails[tails[0].index()].level;
        let mut steps = Vec::new();
        for Tail { event, rest, .. } in tails.iter().map(|tail| self.tails[tail.index()]) {
            steps.extend(self.steps[level].0.get(&event).into_iter().flatten().map(|&ends| (ends, rest)));
        }
        meter.spend(16 + 2 * steps.len())?;
        // The steps of each tail ascend already, which a stable sort makes use of.
        steps.sort();
        let dense = steps.last().is_none_or(|((last, _), _)| last.index() < 64 + 8 * steps.len());
        let mut relation = Relation { level, skip, starts: vec![0], ..Relation::default() };
        let mut arrows = Vec::new();
        for same_source in steps.chunk_by(|a, b| a.0.0 == b.0.0) {
            let source = same_source[0].0.0;
            if dense {
                relation.starts.resize(source.index() + 1, arrows.len() as u32);
            } else {
                relation.sources.push(source);
            }
            for same_ends in same_source.chunk_by(|a, b| a.0 == b.0) {
                let below = match *same_ends {
                    [(_, rest)] if let Some(known) = self.alone[rest.index()] => known,
                    _ => self.join(same_ends.iter().map(|&(_, rest)| rest).collect(), meter)?,
                };
                arrows.push(Arrow { target: same_ends[0].0.1, below });
            }
            relation.starts.push(arrows.len() as u32);
        }
        let still = steps.iter().all(|((source, target), _)| source == target);
        let mut below = arrows.iter().map(|arrow| arrow.below).chain([skip]);
        relation.reads_only = still && below.all(|below| self.get(below).reads_only);
        u32::try_from(self.arrows.len() + arrows.len()).map_err(|_| Stop::out_of_memory())?;
        relation.starts.iter_mut().for_each(|start| *start += self.arrows.len() as u32);
        self.arrows.append(&mut arrows);
        self.relations.push(relation);
        Ok(RelationId::new(self.relations.len() - 1))
    }
}
