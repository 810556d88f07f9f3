//! The choice of one cycle among the states that peeling left. These must fit in the memory of each rank.

use rustc_hash::{FxHashMap, FxHashSet};

use super::cluster::Subject;
use super::levels::sorted;
use super::{Any, Expansion, Moves, Path, Search, Space};
use crate::monitor::Stop;

impl Search {
    /// A short cycle, near the start, among the states that peeling left. `core` is this rank's part of them.
    pub(crate) fn cycle_within(
        &self,
        edges: &impl Space,
        core: &[u64],
    ) -> Result<Option<(Path, usize)>, Stop> {
        let (words, ranks, mut meter) = (self.words, &self.exchange.ranks, self.meter.fork());
        meter.reserve(ranks.sum(Subject::Cycle, (core.len() / words) as u64)? as usize * 64)?;
        let (mut roots, mut ends) = (Vec::new(), Vec::new());
        self.by_level(core, |level| {
            roots.extend(level);
            ends.push(roots.len() / words);
            true
        })?;
        let mut plies = FxHashMap::with_capacity_and_hasher(roots.len() / words, Default::default());
        for (index, state) in roots.chunks_exact(words).enumerate() {
            meter.charge(4 * words)?;
            plies.insert(state, ends.partition_point(|&end| end <= index));
        }
        let graph = Core { edges, plies, words };
        let moves = &mut Moves::metered(&meter);
        let start = graph.first_on_a_cycle(&roots, moves);
        let cycle = start.and_then(|start| Some((graph.shortest_loop(start, moves)?, graph.plies[start])));
        moves.check().map(|()| cycle)
    }

    /// The least of those of some states that are in the earliest level, and that level.
    pub fn earliest(&self, states: &[u64]) -> Result<Option<(Vec<u64>, usize)>, Stop> {
        let (mut least, mut levels) = (None, 0);
        if self.exchange.ranks.any(Subject::Cycle, !states.is_empty())? {
            self.by_level(states, |level| {
                least = level.get(..self.words).map(|state| (state.to_vec(), levels));
                levels += 1;
                least.is_none()
            })?;
        }
        Ok(least)
    }

    /// Gives `visit` those of all the ranks' `states` that are in each level in turn, ascending, for as long as it asks.
    fn by_level(&self, states: &[u64], mut visit: impl FnMut(Vec<u64>) -> bool) -> Result<(), Stop> {
        let (words, mut meter) = (self.words, self.meter.fork());
        let mut own = FxHashSet::with_capacity_and_hasher(states.len() / words, Default::default());
        for state in states.chunks_exact(words) {
            meter.charge(4 * words)?;
            own.insert(state);
        }
        for ply in 0..=self.ply() {
            let mut kept = Vec::new();
            self.read(ply, |states| {
                kept.extend(states.chunks_exact(words).filter(|state| own.contains(state)).flatten());
                meter.charge(4 * states.len())
            })?;
            if !visit(sorted(words, self.exchange.ranks.gather(Subject::Cycle, kept)?, usize::MAX)) {
                break;
            }
        }
        Ok(())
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
