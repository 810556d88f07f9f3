//! The operations that apply a relation to a set. A set is *saturated* when it is closed under the τ rules that touch
//! nothing above it. Images are saturated as they are made, from the bottom up, and unions of saturated sets are
//! saturated, so the large sets that a breadth-first search passes through on its way are never built.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::forest::{Edge, Forest, SetId, deeper};
use super::relation::{RelationId, Relations};
use crate::ids::StateId;
use crate::reduce::{Halt, Meter};

/// How a node gained states: the image of some that it had, or that its source had.
#[derive(Clone, Copy)]
pub(super) struct Gain {
    pub(super) source: Edge,
    pub(super) relation: RelationId,
    pub(super) image: Edge,
    pub(super) cause: Cause,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    /// The relation being applied, in which this level's leaf takes no part.
    Passing,
    /// The relation being applied, in which it does.
    Moving,
    /// A τ rule that starts at this level.
    Closing,
}

/// The node being made at one level. Only one is at a time, since each call goes down a level.
#[derive(Default)]
struct Draft {
    /// For each state of the leaf, what is below it and whether it is in `waiting`.
    below: Vec<(SetId, bool)>,
    values: Vec<StateId>,
    waiting: VecDeque<StateId>,
}

pub(super) struct Engine {
    pub(super) forest: Forest,
    pub(super) relations: Relations,
    /// For each level that has been reached from the bottom, the τ rules that start there.
    pub(super) closers: Vec<RelationId>,
    drafts: Vec<Draft>,
    images: FxHashMap<(SetId, RelationId), SetId>,
    plain_images: FxHashMap<(SetId, RelationId), SetId>,
    refusers: FxHashMap<(SetId, RelationId), SetId>,
}

impl Engine {
    /// An engine for leaves of these sizes, from the top.
    pub(super) fn new(relations: Relations, sizes: impl Iterator<Item = usize>) -> Self {
        let drafts = sizes.map(|size| Draft { below: vec![(SetId::EMPTY, false); size], ..Draft::default() });
        Self {
            forest: Forest::new(),
            relations,
            closers: Vec::new(),
            drafts: drafts.collect(),
            images: FxHashMap::default(),
            plain_images: FxHashMap::default(),
            refusers: FxHashMap::default(),
        }
    }

    /// The saturated image of a saturated set or, without `CLOSE`, the plain image of any.
    #[inline]
    pub(super) fn image<const CLOSE: bool>(
        &mut self,
        level: usize,
        set: SetId,
        relation: RelationId,
        meter: &mut Meter,
    ) -> Result<SetId, Halt> {
        if relation == RelationId::NONE {
            return Ok(SetId::EMPTY);
        }
        if relation == RelationId::DONE || set <= SetId::UNIT {
            return Ok(set);
        }
        if let Some(&known) = if CLOSE { &self.images } else { &self.plain_images }.get(&(set, relation)) {
            return Ok(known);
        }
        let image = deeper(|| self.work_out::<CLOSE>(level, set, relation, &mut |_| {}, meter))?;
        if CLOSE { &mut self.images } else { &mut self.plain_images }.insert((set, relation), image);
        Ok(image)
    }

    /// Works out the top node of an image, and tells `log` of each gain.
    pub(super) fn work_out<const CLOSE: bool>(
        &mut self,
        level: usize,
        set: SetId,
        relation: RelationId,
        log: &mut impl FnMut(Gain),
        meter: &mut Meter,
    ) -> Result<SetId, Halt> {
        let drafted = self.draft::<CLOSE>(level, set, relation, log, meter);
        let (draft, from) = (&mut self.drafts[level], self.forest.stack.len());
        draft.waiting.clear();
        draft.values.sort_unstable();
        for value in draft.values.drain(..) {
            let (below, _) = std::mem::take(&mut draft.below[value.index()]);
            self.forest.stack.push(Edge { value, below });
        }
        // A draft that was cut short is kept too, since its size shows how far the search has got.
        let image = self.forest.finish(from);
        drafted.map(|()| image)
    }

    fn draft<const CLOSE: bool>(
        &mut self,
        level: usize,
        set: SetId,
        id: RelationId,
        log: &mut impl FnMut(Gain),
        meter: &mut Meter,
    ) -> Result<(), Halt> {
        let relation = self.relations.get(id);
        let mut apply = |engine: &mut Self, source: Edge, value, relation, cause| {
            meter.spend(3 + engine.forest.take_work())?;
            if engine.forest.is_full() {
                return Err(Halt::Spent);
            }
            let image = Edge { value, below: engine.image::<CLOSE>(level + 1, source.below, relation, meter)? };
            if engine.add(level, image) {
                log(Gain { source, relation, image, cause });
            }
            Ok(())
        };
        let passing = relation.passing(id, level);
        for at in self.forest.span(set) {
            let source = self.forest.edge(at);
            if passing != RelationId::NONE {
                apply(self, source, source.value, passing, Cause::Passing)?;
            }
            for arrow in relation.arrows(level, source.value) {
                apply(self, source, arrow.target, arrow.below, Cause::Moving)?;
            }
        }
        let closer = self.relations.get(if CLOSE { self.closers[level] } else { RelationId::NONE });
        while let Some(value) = self.drafts[level].waiting.pop_front() {
            let (below, waiting) = &mut self.drafts[level].below[value.index()];
            *waiting = false;
            let source = Edge { value, below: *below };
            for arrow in closer.arrows(level, value) {
                apply(self, source, arrow.target, arrow.below, Cause::Closing)?;
            }
        }
        Ok(())
    }

    /// Adds to the draft of a level, and says whether anything was new.
    #[inline]
    fn add(&mut self, level: usize, Edge { value, below }: Edge) -> bool {
        let draft = &mut self.drafts[level];
        let (old, waiting) = draft.below[value.index()];
        let new = self.forest.union(old, below);
        if new == old {
            return false;
        }
        if old == SetId::EMPTY {
            draft.values.push(value);
        }
        if !waiting {
            draft.waiting.push_back(value);
        }
        draft.below[value.index()] = (new, true);
        true
    }

    /// The states of a set in which a relation has no move.
    pub(super) fn refusing(&mut self, level: usize, set: SetId, id: RelationId, meter: &mut Meter) -> Result<SetId, Halt> {
        if id == RelationId::NONE || set == SetId::EMPTY {
            return Ok(set);
        }
        if id == RelationId::DONE {
            return Ok(SetId::EMPTY);
        }
        meter.spend(3 + self.forest.take_work())?;
        if let Some(&known) = self.refusers.get(&(set, id)) {
            return Ok(known);
        }
        let (relation, mut edges) = (self.relations.get(id), Vec::new());
        for at in self.forest.span(set) {
            let Edge { value, mut below } = self.forest.edge(at);
            let tails = relation.arrows(level, value).map(|arrow| arrow.below);
            if tails.chain([relation.passing(id, level)]).any(|tail| tail == RelationId::DONE) {
                continue;
            }
            for tail in relation.arrows(level, value).map(|arrow| arrow.below).chain([relation.passing(id, level)]) {
                below = deeper(|| self.refusing(level + 1, below, tail, meter))?;
            }
            edges.extend((below != SetId::EMPTY).then_some(Edge { value, below }));
        }
        let from = self.forest.stack.len();
        self.forest.stack.extend(edges);
        let refusers = self.forest.finish(from);
        self.refusers.insert((set, id), refusers);
        Ok(refusers)
    }
}
