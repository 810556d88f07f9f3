//! Tabulates a large leaf only as far as the rest of its network lets it go.
//!
//! A variable such as `Var(x) = get!x -> Var(x) [] set?y -> Var(y)` has a state for every value, though its partners
//! may write just two. So the events that can occur are bounded by a least fixpoint over the skeleton:
//!
//! - An event of a state that has been reached *rises* through the operators. At a parallel operator it waits until
//!   all who must take part have it. If it gets to the top, or is hidden, it is *allowed*, and the leaves follow it.
//! - A wide input rises as a pattern. At a parallel operator it is given the events that the other operands name, and
//!   it goes on rising only if they all have patterns too. A pattern that gets to the top is listed in full.
//!
//! Every run of the network stays within the fixpoint, by induction on its length. So each narrowed leaf is a complete
//! table for this network, and the reductions apply to it. A leaf that is too large even so is taken to offer
//! everything, and is left to grow with the search.
//!
//! The fixpoint does not know which values go together, so for `get?x -> set!(x + 1) -> ...` it takes in the whole type.
//! For a search, a leaf whose inputs are far too wide to list is therefore *truncated*: past an allowance, its new states
//! get no rows. The tables are right for every run that avoids those. If the search meets one, it starts again with more.

mod table;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::table::{News, Table};
use super::operators::can_block;
use super::skeleton::{Kind, Leaf, Skeleton};
use super::{Compiler, NodeId};
use crate::eval::{EventSetId, Operator, Result, Start};
use crate::ids::EventId;
use crate::tuning::{NARROWING_ATTEMPTS, NARROWING_WORK};

/// An event as one node shows it.
type Shown = (NodeId, EventId);

/// A wide input of a leaf, on its way up.
#[derive(Clone, Copy)]
struct Pattern {
    leaf: usize,
    /// How its events start in the leaf.
    own: Start,
    /// The node that it has reached, and how its events start there.
    node: NodeId,
    start: Start,
}

/// What the operands of a parallel operator have on one channel.
#[derive(Default)]
struct Meeting {
    events: Vec<Shown>,
    /// Each with whether it has gone on rising.
    patterns: Vec<(Pattern, bool)>,
}

enum Task {
    Raise(Shown),
    Allow(Shown),
    RaisePattern(Pattern),
}

struct Fixpoint<'a> {
    skeleton: &'a Skeleton,
    parents: &'a [Option<NodeId>],
    /// For each node, whether it has a leaf of which nothing is known.
    unknown: Vec<bool>,
    /// By leaf, for those that are being narrowed.
    tables: Vec<Option<Table>>,
    /// The events of the operands that each event comes from, until it is allowed.
    shown: FxHashMap<Shown, Option<SmallVec<[Shown; 2]>>>,
    meetings: FxHashMap<(NodeId, Start), Meeting>,
    tasks: Vec<Task>,
}

/// Replaces those incomplete leaves that the network keeps small. One may be truncated after the work of `allowance`.
pub(super) fn narrow(compiler: &mut Compiler, skeleton: &mut Skeleton, allowance: u64) -> Result<()> {
    let (mut parents, mut is_held) = (vec![None; skeleton.nodes.len()], vec![false; skeleton.nodes.len()]);
    let mut candidates = Vec::new();
    for (index, node) in skeleton.nodes.iter().enumerate() {
        for operand in &node.operands {
            parents[operand.index()] = Some(NodeId::new(index));
            is_held[operand.index()] = is_held[index]
                || matches!(&node.kind, Kind::Static(operator) if compiler.holds_back(operator));
        }
        if let (Kind::Leaf, true) = (&node.kind, is_held[index])
            && let Leaf::Machine(machine) = skeleton.leaves[node.first_leaf().index()]
            && compiler.machines[machine.index()].can_be_narrowed()
        {
            candidates.push((NodeId::new(index), node.first_leaf().index(), machine));
        }
    }
    for _ in 0..NARROWING_ATTEMPTS {
        if candidates.is_empty() {
            break;
        }
        let mut tables: Vec<_> = skeleton.leaves.iter().map(|_| None).collect();
        for &(node, leaf, machine) in &candidates {
            tables[leaf] = Some(Table::new(compiler, node, machine, allowance));
        }
        let Some(tables) = Fixpoint::new(compiler, skeleton, &parents, tables)?.run(compiler)? else { break };
        let tried = candidates.len();
        candidates.retain(|&(_, leaf, _)| tables[leaf].as_ref().is_some_and(|table| !table.is_too_large()));
        if candidates.len() == tried {
            for (leaf, table) in skeleton.leaves.iter_mut().zip(tables) {
                if let Some(table) = table {
                    *leaf = Leaf::Machine(table.into_machine(compiler)?);
                }
            }
            break;
        }
    }
    Ok(())
}

impl Compiler {
    /// Whether an operator can hold back an event of an operand, other than ✓.
    pub(super) fn holds_back(&self, operator: &Operator) -> bool {
        can_block(operator)
            && !matches!(*operator, Operator::Parallel(set) if self.evaluator.is_plainly_empty(set))
    }
}

impl<'a> Fixpoint<'a> {
    /// Starts with every event of the complete leaves and of the prefixes above them.
    fn new(
        compiler: &mut Compiler,
        skeleton: &'a Skeleton,
        parents: &'a [Option<NodeId>],
        tables: Vec<Option<Table>>,
    ) -> Result<Self> {
        let (unknown, (shown, meetings, tasks)) = (vec![false; skeleton.nodes.len()], Default::default());
        let mut fixpoint = Self { skeleton, parents, unknown, tables, shown, meetings, tasks };
        for (index, node) in skeleton.nodes.iter().enumerate().rev() {
            let (id, leaf) = (NodeId::new(index), node.first_leaf().index());
            fixpoint.unknown[index] = node.operands.iter().any(|operand| fixpoint.unknown[operand.index()]);
            let events = match &node.kind {
                Kind::Offer(events) => events.iter().map(|pair| pair.0).collect(),
                Kind::Leaf
                    if let (Leaf::Machine(machine), None) =
                        (skeleton.leaves[leaf], &fixpoint.tables[leaf]) =>
                {
                    fixpoint.unknown[index] = !compiler.lts(machine).is_complete();
                    if fixpoint.unknown[index] {
                        continue;
                    }
                    compiler.spend(compiler.lts(machine).transition_count() / 4)?;
                    compiler.lts(machine).alphabet()
                }
                _ => continue,
            };
            events
                .into_iter()
                .filter(|&event| event > EventId::TICK)
                .for_each(|event| fixpoint.show((id, event), []));
        }
        Ok(fixpoint)
    }

    /// The tables once nothing more can be added to them, unless getting there takes too long.
    fn run(mut self, compiler: &mut Compiler) -> Result<Option<Vec<Option<Table>>>> {
        let leaves: Vec<_> = (0..self.tables.len()).filter(|&leaf| self.tables[leaf].is_some()).collect();
        let mut allowance = NARROWING_WORK + 8 * self.tasks.len() as u64;
        loop {
            let end = compiler.work() + allowance;
            while let Some(task) = self.tasks.pop() {
                compiler.spend(1)?;
                match task {
                    Task::Raise(shown) => self.raise(compiler, shown)?,
                    Task::Allow(shown) => self.allow(shown),
                    Task::RaisePattern(pattern) => self.raise_pattern(compiler, pattern)?,
                }
                if compiler.work() > end {
                    return Ok(None);
                }
            }
            compiler.spend(leaves.len() / 8)?;
            allowance = end.saturating_sub(compiler.work());
            let (before, mut is_stable) = (compiler.work(), true);
            for &leaf in &leaves {
                let Some(table) = &mut self.tables[leaf] else { continue };
                let Some(News { events, inputs }) = table.advance(compiler)? else { continue };
                let node = table.node;
                events.into_iter().for_each(|event| self.show((node, event), []));
                let pattern = |start| Task::RaisePattern(Pattern { leaf, own: start, node, start });
                self.tasks.extend(inputs.into_iter().map(pattern));
                is_stable = false;
            }
            if is_stable {
                return Ok(Some(self.tables));
            }
            // The operators may take some times the work of the leaves.
            allowance += 4 * (compiler.work() - before);
        }
    }

    /// Notes that a node can show an event, by these events of its operands.
    fn show(&mut self, shown: Shown, below: impl IntoIterator<Item = Shown>) {
        let known = self.shown.entry(shown).or_insert_with(|| {
            self.tasks.push(Task::Raise(shown));
            Some(SmallVec::new())
        });
        match known {
            Some(waiting) => waiting.extend(below),
            None => self.tasks.extend(below.into_iter().map(Task::Allow)),
        }
    }

    fn allow(&mut self, shown @ (node, event): Shown) {
        let Some(below) = self.shown.get_mut(&shown).and_then(Option::take) else { return };
        self.tasks.extend(below.into_iter().map(Task::Allow));
        let node = &self.skeleton.nodes[node.index()];
        if let (Kind::Leaf, Some(Some(table))) = (&node.kind, self.tables.get_mut(node.first_leaf().index()))
        {
            table.allow(event);
        }
    }

    /// Takes an event through the operator above it. A switch is taken to let everything through.
    fn raise(&mut self, compiler: &mut Compiler, shown @ (node, event): Shown) -> Result<()> {
        let Some(parent) = self.parents[node.index()] else {
            self.allow(shown);
            return Ok(());
        };
        let evaluator = &mut compiler.evaluator;
        match self.skeleton.nodes[parent.index()].kind {
            Kind::Static(Operator::Hide(set)) if evaluator.contains(set, event) => self.allow(shown),
            Kind::Static(Operator::Project(set)) if !evaluator.contains(set, event) => self.allow(shown),
            Kind::Static(Operator::Rename(relation)) => match evaluator.images(relation, event)? {
                [] => self.show((parent, event), [shown]),
                images => images.iter().for_each(|&image| self.show((parent, image), [shown])),
            },
            Kind::Static(Operator::Linked(_)) => {
                self.allow(shown);
                self.show((parent, event), []);
            }
            Kind::Static(Operator::Parallel(set)) if !evaluator.contains(set, event) => {
                self.show((parent, event), [shown])
            }
            Kind::Static(Operator::Parallel(_) | Operator::Alphabetised(_)) => {
                self.synchronise(compiler, parent, shown)?
            }
            _ => self.show((parent, event), [shown]),
        }
        Ok(())
    }

    /// The operands of a parallel operator, each with the events in which it must take part.
    fn interfaces(&self, parallel: NodeId) -> impl Iterator<Item = (NodeId, EventSetId)> + use<'a> {
        let node = &self.skeleton.nodes[parallel.index()];
        node.operands.iter().enumerate().filter_map(move |(index, &operand)| match &node.kind {
            Kind::Static(Operator::Parallel(set)) => Some((operand, *set)),
            Kind::Static(Operator::Alphabetised(alphabets)) => Some((operand, alphabets[index])),
            _ => None,
        })
    }

    fn synchronise(
        &mut self,
        compiler: &mut Compiler,
        parent: NodeId,
        shown @ (node, event): Shown,
    ) -> Result<()> {
        compiler.spend(self.skeleton.nodes[parent.index()].operands.len() / 4)?;
        let owners = self.interfaces(parent).filter(|&(_, set)| compiler.evaluator.contains(set, event));
        let owners: SmallVec<[Shown; 2]> = owners.map(|(operand, _)| (operand, event)).collect();
        let Some(channel) = compiler.evaluator.channel_of(event).filter(|_| owners.contains(&shown)) else {
            return Ok(());
        };
        let meeting = self.meetings.entry((parent, channel)).or_default();
        meeting.events.push(shown);
        for (pattern, _) in meeting.patterns.iter().filter(|(pattern, _)| pattern.node != node) {
            name(compiler, &mut self.tables, pattern, event)?;
        }
        if self.shown.contains_key(&(parent, event)) {
            self.show((parent, event), [shown]);
        } else if owners.iter().all(|owner| self.unknown[owner.0.index()] || self.shown.contains_key(owner)) {
            self.show((parent, event), owners);
        }
        Ok(())
    }

    /// Takes a pattern through the operator above it, or lists its events if that operator tells them apart.
    fn raise_pattern(&mut self, compiler: &mut Compiler, pattern: Pattern) -> Result<()> {
        let (evaluator, start) = (&mut compiler.evaluator, pattern.start);
        let above = self.parents[pattern.node.index()].map(|id| (id, &self.skeleton.nodes[id.index()].kind));
        let starts = match above {
            Some((parent, Kind::Static(Operator::Parallel(_) | Operator::Alphabetised(_)))) => {
                return self.meet(compiler, parent, pattern);
            }
            Some((_, &Kind::Static(Operator::Hide(set)))) => {
                (evaluator.holds_all(set, start)? == Some(false)).then(|| vec![start])
            }
            Some((_, &Kind::Static(Operator::Project(set)))) => {
                (evaluator.holds_all(set, start)? == Some(true)).then(|| vec![start])
            }
            Some((_, &Kind::Static(Operator::Rename(relation)))) => {
                evaluator.renamed_starts(relation, start)?
            }
            Some((_, Kind::Switch(_) | Kind::Offer(_))) => Some(vec![start]),
            _ => None,
        };
        if let (Some((node, _)), Some(starts)) = (above, starts) {
            self.tasks.extend(
                starts.into_iter().map(|start| Task::RaisePattern(Pattern { node, start, ..pattern })),
            );
        } else if let Some(table) = &mut self.tables[pattern.leaf] {
            table.name_all(pattern.own);
        }
        Ok(())
    }

    /// Gives a pattern the events that its partners have named, and lets patterns rise that have met each other.
    fn meet(&mut self, compiler: &mut Compiler, parent: NodeId, new: Pattern) -> Result<()> {
        let key = (parent, compiler.evaluator.channel_of_start(new.start));
        let mut meeting = self.meetings.remove(&key).unwrap_or_default();
        for &(_, event) in meeting.events.iter().filter(|shown| shown.0 != new.node) {
            name(compiler, &mut self.tables, &new, event)?;
        }
        meeting.patterns.push((new, false));
        compiler.spend(meeting.patterns.len() / 4)?;
        for index in 0..meeting.patterns.len() {
            let (pattern, has_risen) = meeting.patterns[index];
            let is_news = index + 1 == meeting.patterns.len()
                || pattern.node != new.node && compiler.evaluator.may_overlap(pattern.start, new.start);
            if !has_risen && is_news && !self.is_bounded(compiler, parent, &pattern, &meeting)? {
                meeting.patterns[index].1 = true;
                self.tasks.push(Task::RaisePattern(Pattern { node: parent, ..pattern }));
            }
        }
        self.meetings.insert(key, meeting);
        Ok(())
    }

    /// Whether a parallel operator blocks a pattern, or lets it have just the events that another operand names.
    fn is_bounded(
        &self,
        compiler: &mut Compiler,
        parent: NodeId,
        pattern: &Pattern,
        meeting: &Meeting,
    ) -> Result<bool> {
        let is_alphabetised =
            matches!(self.skeleton.nodes[parent.index()].kind, Kind::Static(Operator::Alphabetised(_)));
        for (operand, set) in self.interfaces(parent) {
            let holds_all = compiler.evaluator.holds_all(set, pattern.start)?;
            let may_input = |(other, _): &(Pattern, bool)| {
                other.node == operand && compiler.evaluator.may_overlap(other.start, pattern.start)
            };
            let bounds = match holds_all {
                Some(false) => is_alphabetised && operand == pattern.node,
                Some(true) => !self.unknown[operand.index()] && !meeting.patterns.iter().any(may_input),
                None => false,
            };
            if bounds {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Gives the leaf of a pattern the event that a partner has named, if it matches.
fn name(
    compiler: &mut Compiler,
    tables: &mut [Option<Table>],
    pattern: &Pattern,
    event: EventId,
) -> Result<()> {
    if let (Some(table), Some(event)) =
        (&mut tables[pattern.leaf], compiler.evaluator.restart(event, pattern.start, pattern.own)?)
    {
        table.name(event);
    }
    Ok(())
}
