//! The operations that apply a relation to a set.
//!
//! A set is *saturated* when it is closed under the τ rules that touch nothing above it. Nodes are saturated as they
//! are made, from the bottom up, so the large sets that a breadth-first search passes through are never built. An
//! image is added straight into the set that it will join, and only what is new there is followed further. Saturating
//! each image on its own would find the same states again and again, in sets of no regular shape.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::forest::{Edge, Forest, SetId, deeper};
use super::memo::{Key, Memo};
use super::relation::{RelationId, Relations};
use crate::eval::Result;
use crate::ids::StateId;
use crate::monitor::{Meter, Stop};

/// Add to `target` the image of `source` under `relation`.
#[derive(Clone, Copy)]
pub(super) struct Task {
    pub(super) target: SetId,
    pub(super) source: SetId,
    pub(super) relation: RelationId,
    /// A part of the source whose image the target has already. It changes no result, but saves most of the work.
    pub(super) done: SetId,
}

impl Task {
    fn key(self) -> Key {
        [self.target.0, self.source.0, self.relation.0]
    }
}

/// How a node gained states: its leaf went between two values, while a task was done below.
#[derive(Clone, Copy)]
pub(super) struct Gain {
    pub(super) from: StateId,
    pub(super) task: Task,
    pub(super) to: Edge,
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

/// What is below one state of a leaf, in the node being made.
#[derive(Clone, Copy, Default)]
struct Branch {
    below: SetId,
    /// What it was when the level's τ rules were last applied to it. If that differs, its value is waiting.
    closed: SetId,
}

/// One step of a task at one level: the leaf's two values, and the task below.
#[derive(Clone, Copy)]
struct LevelStep {
    from: StateId,
    to: StateId,
    task: Task,
    cause: Cause,
}

/// One level's results, and the node being made there. Only one is at a time, since each call goes down a level.
struct Level {
    branches: Vec<Branch>,
    shares: Vec<LevelStep>,
    values: Vec<StateId>,
    waiting: VecDeque<StateId>,
    /// The results without saturation, and with.
    memos: [Memo; 2],
}

pub(super) struct Engine {
    pub(super) forest: Forest,
    pub(super) relations: Relations,
    /// For each level, the τ rules that start there.
    pub(super) closers: Vec<RelationId>,
    levels: Vec<Level>,
    refusers: FxHashMap<(SetId, RelationId), SetId>,
}

impl Engine {
    /// An engine for leaves of these sizes, from the top.
    pub(super) fn new(relations: Relations, sizes: impl Iterator<Item = usize>) -> Self {
        let level = |size| Level {
            branches: vec![Branch::default(); size],
            shares: Vec::new(),
            values: Vec::new(),
            waiting: VecDeque::new(),
            memos: [Memo::new(), Memo::new()],
        };
        let levels = sizes.map(level).collect();
        Self { forest: Forest::new(), relations, closers: Vec::new(), levels, refusers: FxHashMap::default() }
    }

    /// Does a task. With `CLOSE`, its sets are saturated and so is the result.
    #[inline(always)]
    pub(super) fn absorb<const CLOSE: bool>(
        &mut self,
        level: usize,
        task: Task,
        meter: &mut Meter,
    ) -> Result<SetId> {
        let Task { target, source, relation, .. } = task;
        if self.is_idle(task) {
            return Ok(target);
        }
        if relation == RelationId::DONE || source == SetId::UNIT {
            return Ok(self.forest.union(target, source));
        }
        let key = task.key();
        if let Some(known) = self.levels[level].memos[usize::from(CLOSE)].get(key) {
            return Ok(known);
        }
        let result = deeper(|| self.work_out::<CLOSE>(level, task, &mut |_| {}, meter))?;
        self.levels[level].memos[usize::from(CLOSE)].insert(key, result);
        Ok(result)
    }

    /// Works out the top node of a task's result, and tells `log` of each gain.
    #[inline(never)]
    pub(super) fn work_out<const CLOSE: bool>(
        &mut self,
        level: usize,
        task: Task,
        log: &mut impl FnMut(Gain),
        meter: &mut Meter,
    ) -> Result<SetId> {
        let mut shares = std::mem::take(&mut self.levels[level].shares);
        self.split(level, task, &mut shares);
        meter.spend(12 + shares.len())?;
        if let Some(next) = self.levels.get(level + 1) {
            next.memos[usize::from(CLOSE)].warm(shares.iter().map(|share| share.task.key()));
        }
        // Most tasks add nothing, and need no draft.
        let mut result = task.target;
        for (at, share) in shares.iter().enumerate() {
            if self.absorb::<CLOSE>(level + 1, share.task, meter)? != share.task.target {
                result = self.redraw::<CLOSE>(level, task.target, &shares[at..], log, meter)?;
                break;
            }
        }
        shares.clear();
        self.levels[level].shares = shares;
        Ok(result)
    }

    /// Lists the steps of a task that may add something.
    #[inline(always)]
    fn split(&self, level: usize, task: Task, shares: &mut Vec<LevelStep>) {
        let relation = self.relations.get(task.relation);
        let passing = relation.passing(task.relation, level);
        let (mut targets, mut dones) = (self.forest.edges(task.target), self.forest.edges(task.done));
        for &Edge { value: from, below: source } in self.forest.edges(task.source) {
            let done = seek(&mut dones, from);
            if done == source {
                continue;
            }
            let mut share = |to, target, relation, cause| {
                let task = Task { target, source, relation, done };
                if !self.is_idle(task) {
                    shares.push(LevelStep { from, to, task, cause });
                }
            };
            if passing != RelationId::NONE {
                share(from, seek(&mut targets, from), passing, Cause::Passing);
            }
            for arrow in &self.relations.arrows[relation.arrows(level, from)] {
                share(arrow.target, self.forest.below(task.target, arrow.target), arrow.below, Cause::Moving);
            }
        }
    }

    /// Whether a task can be seen at once to add nothing.
    #[inline(always)]
    fn is_idle(&self, Task { target, source, relation, .. }: Task) -> bool {
        relation == RelationId::NONE
            || source == SetId::EMPTY
            || target == source && self.relations.get(relation).reads_only
    }

    /// The node that `target` becomes after some steps.
    fn redraw<const CLOSE: bool>(
        &mut self,
        level: usize,
        target: SetId,
        shares: &[LevelStep],
        log: &mut impl FnMut(Gain),
        meter: &mut Meter,
    ) -> Result<SetId> {
        if self.forest.is_full() {
            return Err(Stop::Paused.into());
        }
        let draft = &mut self.levels[level];
        for &Edge { value, below } in self.forest.edges(target) {
            draft.branches[value.index()] = Branch { below, closed: below };
            draft.values.push(value);
        }
        let applied = shares.iter().try_for_each(|&share| self.apply::<CLOSE>(level, share, log, meter));
        let drafted = applied.and_then(|()| if CLOSE { self.close(level, log, meter) } else { Ok(()) });
        let draft = &mut self.levels[level];
        draft.waiting.clear();
        draft.values.sort_unstable();
        let edge =
            |value: StateId| Edge { value, below: std::mem::take(&mut draft.branches[value.index()]).below };
        // A draft that was cut short is kept too, since its size shows how far the search has got.
        let result = self.forest.node(draft.values.drain(..).map(edge));
        meter.charge(self.forest.take_work())?;
        drafted.map(|()| result)
    }

    /// Applies a level's τ rules to its draft until nothing is new.
    fn close(&mut self, level: usize, log: &mut impl FnMut(Gain), meter: &mut Meter) -> Result<()> {
        while let Some(from) = self.levels[level].waiting.pop_front() {
            let branch = &mut self.levels[level].branches[from.index()];
            let (source, done) = (branch.below, std::mem::replace(&mut branch.closed, branch.below));
            for at in self.relations.get(self.closers[level]).arrows(level, from) {
                let arrow = self.relations.arrows[at];
                let task = Task { target: SetId::EMPTY, source, relation: arrow.below, done };
                self.apply::<true>(
                    level,
                    LevelStep { from, to: arrow.target, task, cause: Cause::Closing },
                    log,
                    meter,
                )?;
            }
        }
        Ok(())
    }

    /// Takes a step on the draft as it now is.
    #[inline(always)]
    fn apply<const CLOSE: bool>(
        &mut self,
        level: usize,
        LevelStep { from, to, task, cause }: LevelStep,
        log: &mut impl FnMut(Gain),
        meter: &mut Meter,
    ) -> Result<()> {
        meter.spend(1 + self.forest.take_work())?;
        let Branch { below: target, closed } = self.levels[level].branches[to.index()];
        let task = Task { target, ..task };
        let below = self.absorb::<CLOSE>(level + 1, task, meter)?;
        if below != target {
            let draft = &mut self.levels[level];
            draft.values.extend((target == SetId::EMPTY).then_some(to));
            draft.waiting.extend((target == closed).then_some(to));
            draft.branches[to.index()].below = below;
            log(Gain { from, task, to: Edge { value: to, below }, cause });
        }
        Ok(())
    }

    /// The states of a set in which a relation has no move.
    pub(super) fn refusing(
        &mut self,
        level: usize,
        set: SetId,
        id: RelationId,
        meter: &mut Meter,
    ) -> Result<SetId> {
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
        let (passing, mut edges) = (self.relations.get(id).passing(id, level), SmallVec::<[Edge; 16]>::new());
        meter.charge(2 * self.forest.span(set).len())?;
        for at in self.forest.span(set) {
            let Edge { value, mut below } = self.forest.edge(at);
            let arrows = self.relations.get(id).arrows(level, value);
            if self.relations.arrows[arrows.clone()].iter().any(|arrow| arrow.below == RelationId::DONE) {
                continue;
            }
            below = deeper(|| {
                let below = arrows.into_iter().try_fold(below, |below, at| {
                    self.refusing(level + 1, below, self.relations.arrows[at].below, meter)
                })?;
                self.refusing(level + 1, below, passing, meter)
            })?;
            edges.extend((below != SetId::EMPTY).then_some(Edge { value, below }));
        }
        let refusers = self.forest.node(edges);
        self.refusers.insert((set, id), refusers);
        Ok(refusers)
    }
}

/// What is below a value in some edges, which lose those before it.
#[inline(always)]
fn seek(edges: &mut &[Edge], value: StateId) -> SetId {
    while let [first, rest @ ..] = edges {
        if first.value >= value {
            return if first.value == value { first.below } else { SetId::EMPTY };
        }
        *edges = rest;
    }
    SetId::EMPTY
}
