//! Cycles among the states found, by peeling: count the edges into each state, and remove states that have none
//! until no more can go (Kahn's topological sort, a round at a time). What remains lies on or after a cycle.

use rustc_hash::FxHashMap;

use super::exchange::{Crew, Repeats, Tally, append};
use super::levels::sorted;
use super::partition::Partition;
use super::{Any, Expansion, Moves, Path, Search, Space, Width, with_width};
use crate::monitor::{Meter, Stop};

/// The number of edges into each state of a partition, and the states that a pass picked.
#[repr(align(128))]
struct Degrees<'a> {
    partition: &'a Partition,
    counts: Vec<u32>,
    picked: Vec<u64>,
}

/// The space in which each state leads to itself, so that a pass over it visits the states themselves.
struct Itself;

impl Space for Itself {
    #[inline(always)]
    fn expand<W: Width>(&self, width: W, state: &[u64], moves: &mut Moves) -> Expansion {
        moves.push(width, 0, state);
        Expansion::Done
    }
}

/// The space in which the states that have an edge are the ones sought.
struct Sources<'a, S>(&'a S);

impl<S: Space> Space for Sources<'_, S> {
    #[inline(always)]
    fn expand<W: Width>(&self, width: W, state: &[u64], moves: &mut Moves) -> Expansion {
        let from = moves.len();
        self.0.expand(width, state, moves);
        if moves.len() > from { Expansion::Bad } else { Expansion::Done }
    }
}

struct Peeling<'a> {
    crew: Crew<'a>,
    degrees: Vec<Degrees<'a>>,
    meter: &'a mut Meter,
}

impl Peeling<'_> {
    /// Calls `pick` on the count of each successor of `states`, and gives the successors that it picked.
    fn pass<W: Width>(
        &mut self,
        width: W,
        space: &impl Space,
        mut states: &[u64],
        pick: impl Fn(&mut u32) -> bool + Sync,
    ) -> Result<Vec<u64>, Stop> {
        let mut all = Vec::new();
        while !states.is_empty() {
            states = &states[self.crew.expand(width, space, states, self.degrees.len(), Repeats::Keep)..];
            self.meter.charge(self.crew.collect(&mut Tally::default())?)?;
            self.crew.each(&mut self.degrees, |index, Degrees { partition, counts, picked }| {
                for targets in self.crew.inbox(index) {
                    partition.locate(width, targets, |slot, state| {
                        if pick(&mut counts[slot]) {
                            picked.extend_from_slice(state);
                        }
                    });
                }
            });
            for degrees in &mut self.degrees {
                append(&mut all, &degrees.picked)?;
                degrees.picked.clear();
            }
        }
        Ok(all)
    }

    /// The states that have an edge, of which there are often few.
    fn sources<W: Width>(
        &mut self,
        width: W,
        edges: &impl Space,
        mut states: &[u64],
    ) -> Result<Vec<u64>, Stop> {
        let (mut all, mut tally) = (Vec::new(), Tally::default());
        while !states.is_empty() {
            states = &states
                [self.crew.expand(width, &Sources(edges), states, self.degrees.len(), Repeats::Keep)..];
            self.meter.charge(self.crew.collect(&mut tally)?)?;
            append(&mut all, &tally.bad)?;
            tally.bad.clear();
        }
        Ok(all)
    }

    /// The states that have an edge and cannot be peeled away.
    fn core<W: Width>(&mut self, width: W, edges: &impl Space, states: &[u64]) -> Result<Vec<u64>, Stop> {
        let sources = self.sources(width, edges, states)?;
        if sources.is_empty() {
            return Ok(sources);
        }
        for Degrees { partition, counts, .. } in &mut self.degrees {
            self.meter.reserve(partition.slots(width) * size_of::<u32>())?;
            counts.try_reserve_exact(partition.slots(width)).map_err(|_| Stop::out_of_memory())?;
            counts.resize(partition.slots(width), 0);
        }
        self.pass(width, edges, &sources, |count| {
            *count += 1;
            false
        })?;
        let mut free = self.pass(width, &Itself, &sources, |count| *count == 0)?;
        while !free.is_empty() {
            free = self.pass(width, edges, &free, |count| {
                *count -= 1;
                *count == 0
            })?;
        }
        self.pass(width, &Itself, &sources, |count| *count > 0)
    }
}

impl Search {
    /// A cycle of `edges` among the states up to the current level, which must not have been expanded or else
    /// have led nowhere new, and the level of its first state.
    pub fn cycle(&mut self, edges: &impl Space) -> Result<Option<(Path, usize)>, Stop> {
        let words = self.words;
        self.meter.set_progress(self.progress());
        let degrees = self
            .shards
            .iter()
            .map(|shard| Degrees { partition: &shard.partition, counts: Vec::new(), picked: Vec::new() })
            .collect();
        let core = self.exchange.share(self.found.len() / words, |crew| {
            let mut peeling = Peeling { crew, degrees, meter: &mut self.meter };
            with_width!(words, |width| peeling.core(width, edges, &self.found))
        })?;
        self.cycle_within(edges, &core)
    }

    /// A short cycle, near the start, among the states that peeling left.
    fn cycle_within(&self, edges: &impl Space, core: &[u64]) -> Result<Option<(Path, usize)>, Stop> {
        if core.is_empty() {
            return Ok(None);
        }
        let (words, mut meter) = (self.words, self.meter.fork());
        meter.reserve(core.len() / words * 64)?;
        let mut plies = FxHashMap::with_capacity_and_hasher(core.len() / words, Default::default());
        for state in core.chunks_exact(words) {
            meter.charge(4 * words)?;
            plies.insert(state, 0);
        }
        let mut graph = Core { edges, plies, words };
        let mut roots = Vec::new();
        for ply in 0..=self.ply() {
            let mut kept = Vec::new();
            for state in self.found[self.level(ply)].chunks_exact(words) {
                meter.charge(4 * words)?;
                if let Some(slot) = graph.plies.get_mut(state) {
                    *slot = ply;
                    kept.extend_from_slice(state);
                }
            }
            roots.extend(sorted(words, kept, usize::MAX));
        }
        let moves = &mut Moves::metered(&meter);
        let start = graph.first_on_a_cycle(&roots, moves);
        let cycle = start.and_then(|start| Some((graph.shortest_loop(start, moves)?, graph.plies[start])));
        moves.check().map(|()| cycle)
    }
}

/// The states that peeling left, with their levels.
struct Core<'a, S> {
    edges: &'a S,
    plies: FxHashMap<&'a [u64], usize>,
    words: usize,
}

impl<'a, S: Space> Core<'a, S> {
    fn successors(&self, state: &[u64], moves: &mut Moves) -> Vec<(u32, &'a [u64])> {
        moves.set_len(0);
        if !moves.may_work(64) || self.edges.expand(Any(self.words), state, moves) != Expansion::Done {
            return Vec::new();
        }
        let kept = |(label, target)| self.plies.get_key_value(target).map(|(&target, _)| (label, target));
        moves.iter(Any(self.words)).filter_map(kept).collect()
    }

    /// Searches depth first from each root in turn, and gives the earliest state of the first cycle that it closes.
    fn first_on_a_cycle(&self, roots: &[u64], moves: &mut Moves) -> Option<&'a [u64]> {
        let mut on_stack = FxHashMap::default();
        for root in roots.chunks_exact(self.words) {
            let (&root, _) = self.plies.get_key_value(root)?;
            moves.check().ok()?;
            let mut stack = vec![(root, vec![(0, root)])];
            while let Some((state, targets)) = stack.last_mut() {
                let Some((_, target)) = targets.pop() else {
                    on_stack.insert(*state, false);
                    stack.pop();
                    continue;
                };
                match on_stack.get(target) {
                    Some(false) => {}
                    Some(true) => {
                        let cycle =
                            stack.iter().rev().map(|&(state, _)| state).take_while(|&state| state != target);
                        return cycle.chain([target]).min_by_key(|&state| (self.plies[state], state));
                    }
                    None => {
                        on_stack.insert(target, true);
                        stack.push((target, self.successors(target, moves)));
                    }
                }
            }
        }
        None
    }

    /// The shortest way from `start` back to itself.
    fn shortest_loop(&self, start: &'a [u64], moves: &mut Moves) -> Option<Path> {
        let mut parents = FxHashMap::default();
        let mut queue = std::collections::VecDeque::from([start]);
        while !parents.contains_key(start) {
            let state = queue.pop_front()?;
            for (label, target) in self.successors(state, moves) {
                parents.entry(target).or_insert_with(|| {
                    queue.push_back(target);
                    (label, state)
                });
            }
        }
        let (mut path, mut state) = (Path { states: vec![start.into()], labels: Vec::new() }, start);
        while path.labels.is_empty() || state != start {
            let (label, parent) = parents[state];
            path.labels.push(label);
            path.states.push(parent.into());
            state = parent;
        }
        path.states.reverse();
        path.labels.reverse();
        Some(path)
    }
}
