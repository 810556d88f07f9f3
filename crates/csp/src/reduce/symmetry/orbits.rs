//! One node from each orbit of a specification that is known to be symmetric, found without visiting the others.
//!
//! A chosen node has *cells*: runs of values that can be permuted without changing it. Two events that such a
//! permutation relates lead to nodes that it relates, so only the target of the lesser is chosen. A node that is met in
//! no such way is chosen too, which is always sound.
//!
//! That misses nodes which unrelated traces lead to, such as those in which two threads have each other's calls pending.
//! Where all the nodes of an orbit can be afforded, they are found from those of its parent's orbit, and one is chosen.

use std::ops::Range;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::ValueSet;
use crate::eval::{Evaluator, Swap};
use crate::ids::{EventId, StateId};
use crate::lts::Transition;

/// Where a node leads, the swaps that lead there, and the cells within which values may then be permuted.
pub(super) type Route<'a, To> = (To, &'a [Value], &'a [Range<usize>]);

/// The values of all sets are numbered together. A value also stands for its swap with the one before it.
type Value = u8;

/// The chosen node that stands for a node, the swaps that lead there, and its cells.
#[derive(Clone, Copy)]
struct Orbit {
    chosen: StateId,
    route: u32,
    cells: u32,
}

/// The orbits of the nodes that the chosen ones have been seen to lead to.
#[derive(Default)]
pub(crate) struct NodeOrbits {
    of_node: Vec<Option<Orbit>>,
    routes: IndexSet<Vec<Value>, FxBuildHasher>,
    cells: IndexSet<Vec<Range<usize>>, FxBuildHasher>,
    /// For each value but the first of its set, its swap with the one before.
    swaps: Vec<Option<Swap>>,
    images: FxHashMap<(EventId, Value), EventId>,
    /// If orbits are listed whole: for each node in one and each value, the node that the value's swap makes of it.
    neighbours: Option<Vec<StateId>>,
    /// For some cells and an event, the least event that they relate it to and the swaps that lead there.
    least: FxHashMap<(u32, EventId), (EventId, Vec<Value>)>,
}

impl NodeOrbits {
    /// At first only the initial node is chosen, and every permutation keeps that. Orbits may be listed `whole`.
    pub(crate) fn new(sets: &[ValueSet], whole: bool) -> Self {
        let (mut new, mut cells) = (Self::default(), Vec::new());
        for ValueSet { values, fields } in sets {
            let swap = |two: &[_]| Some(Swap { values: [two[0], two[1]], fields: fields.clone() });
            cells.push(new.swaps.len()..new.swaps.len() + values.len());
            new.swaps.extend([None].into_iter().chain(values.windows(2).map(swap)));
        }
        new.cells.insert(cells);
        new.neighbours = whole.then(|| vec![StateId::INITIAL; new.swaps.len()]);
        new.set(StateId::INITIAL, StateId::INITIAL, Vec::new(), 0);
        new
    }

    pub(crate) fn is_chosen(&self, node: StateId) -> bool {
        self.get(node).is_some_and(|orbit| orbit.chosen == node)
    }

    /// The chosen node that stands for one, the swaps that lead there, and its cells.
    #[inline(always)]
    pub(super) fn of(&self, node: usize) -> Option<Route<'_, usize>> {
        let Orbit { chosen, route, cells } = (*self.of_node.get(node)?)?;
        Some((chosen.index(), &self.routes[route as usize], &self.cells[cells as usize]))
    }

    fn get(&self, node: StateId) -> Option<Orbit> {
        *self.of_node.get(node.index())?
    }

    fn set(&mut self, node: StateId, chosen: StateId, route: Vec<Value>, cells: u32) {
        self.of_node.resize(self.of_node.len().max(node.index() + 1), None);
        self.of_node[node.index()] =
            Some(Orbit { chosen, route: self.routes.insert_full(route).0 as u32, cells });
    }

    /// The neighbours of a node, by value. There are none unless orbits are listed whole.
    fn neighbours(&self, node: StateId) -> &[StateId] {
        self.neighbours
            .as_ref()
            .map_or(&[], |all| &all[node.index() * self.swaps.len()..][..self.swaps.len()])
    }

    /// The nodes whose transitions are needed to read some chosen ones.
    pub(crate) fn needed_for(&self, chosen: &[StateId]) -> Vec<StateId> {
        let (mut needed, mut next) = (IndexSet::<_, FxBuildHasher>::from_iter(chosen.iter().copied()), 0);
        while let Some(&node) = needed.get_index(next) {
            needed.extend(self.neighbours(node));
            next += 1;
        }
        needed.into_iter().collect()
    }

    /// Lists the orbit of the target of one transition, from the transitions of the orbit of its source.
    fn list(
        &mut self,
        evaluator: &mut Evaluator,
        (source, Transition { event, target }): (StateId, Transition),
        after: impl Fn(StateId, EventId) -> Option<StateId>,
    ) -> Option<Vec<StateId>> {
        let (mut orbit, mut next) =
            (IndexMap::<_, _, FxBuildHasher>::from_iter([(target, (source, event))]), 0);
        let values = self.swaps.len();
        while let Some((&node, &(source, event))) = orbit.get_index(next) {
            let all = self.neighbours.as_mut()?;
            all.resize(all.len().max((node.index() + 1) * values), StateId::INITIAL);
            for value in 0..values {
                let mut image = node;
                if self.swaps[value].is_some() {
                    let way = (self.neighbours(source)[value], self.image(evaluator, event, value as Value)?);
                    image = after(way.0, way.1)?;
                    if self.get(image).is_none() {
                        orbit.entry(image).or_insert(way);
                    }
                }
                self.neighbours.as_mut()?[node.index() * values + value] = image;
            }
            next += 1;
        }
        Some(orbit.into_keys().collect())
    }

    /// Gives each of some listed nodes a short route. Two nodes may be equal without being one, so the route can lead to
    /// an orbit that is known already. Otherwise it leads to a node with the largest cells.
    fn choose(&mut self, mut nodes: Vec<StateId>, chosen: &mut impl FnMut(StateId)) {
        let keeps = |this: &Self, node, value: usize| {
            this.swaps[value].is_some() && this.neighbours(node)[value] == node
        };
        while let Some(&first) = nodes.first() {
            let step = |&node: &StateId| {
                (0..)
                    .zip(self.neighbours(node))
                    .find_map(|(value, &next)| Some((node, value, self.get(next)?)))
            };
            let steps: Vec<(StateId, Value, Orbit)> = nodes.iter().filter_map(step).collect();
            if steps.is_empty() {
                let kept =
                    |&node: &StateId| (0..self.swaps.len()).filter(|&value| keeps(self, node, value)).count();
                let best = nodes.iter().copied().rev().max_by_key(kept).unwrap_or(first);
                let ends = (0..self.swaps.len())
                    .filter(|&value| !keeps(self, best, value))
                    .chain([self.swaps.len()]);
                let cells = ends.tuple_windows().map(|(start, end)| start..end).collect();
                let cells = self.cells.insert_full(cells).0 as u32;
                self.set(best, best, Vec::new(), cells);
                chosen(best);
            }
            for (node, value, orbit) in steps {
                let route = [&[value], &self.routes[orbit.route as usize][..]].concat();
                self.set(node, orbit.chosen, route, orbit.cells);
            }
            nodes.retain(|&node| self.get(node).is_none());
        }
    }

    /// Finds the orbit of each target of a chosen node, and tells `chosen` of those that are new. `afters` has the
    /// transitions of the nodes that are needed for that. This fails if the node's events are not symmetric after all.
    pub(crate) fn read<'a>(
        &mut self,
        evaluator: &mut Evaluator,
        node: StateId,
        afters: impl Fn(StateId) -> &'a [Transition],
        mut chosen: impl FnMut(StateId),
    ) -> Option<()> {
        let cells = self.get(node)?.cells;
        let after_in = |node, event| {
            let row = afters(node);
            row.binary_search_by_key(&event, |it| it.event).ok().map(|at| row[at].target)
        };
        let after = |event| after_in(node, event);
        for &step in afters(node) {
            let Transition { event, target } = step;
            if self.get(target).is_some() {
                continue;
            }
            if self.neighbours.is_some() {
                let orbit = self.list(evaluator, (node, step), after_in)?;
                self.choose(orbit, &mut chosen);
                continue;
            }
            let (least, mut route) = self.least(evaluator, cells, event)?;
            let image = after(least)?;
            if self.get(image).is_none() {
                let mut finer: Vec<Range<usize>> = Vec::new();
                for cell in self.cells[cells as usize].clone() {
                    finer.push(cell.start..cell.start + 1);
                    for value in cell.skip(1) {
                        match after(self.image(evaluator, least, value as Value)?)? == image {
                            true => finer.last_mut()?.end += 1,
                            false => finer.push(value..value + 1),
                        }
                    }
                }
                let finer = self.cells.insert_full(finer).0 as u32;
                self.set(image, image, Vec::new(), finer);
                chosen(image);
            }
            if image != target {
                let orbit = self.get(image)?;
                route.extend(&self.routes[orbit.route as usize]);
                self.set(target, orbit.chosen, route, orbit.cells);
            }
        }
        Some(())
    }

    fn image(&mut self, evaluator: &mut Evaluator, event: EventId, value: Value) -> Option<EventId> {
        if let Some(&image) = self.images.get(&(event, value)) {
            return Some(image);
        }
        let image = evaluator.swapped_event(event, self.swaps[usize::from(value)].as_ref()?)?;
        Some(*self.images.entry((event, value)).or_insert(image))
    }

    fn least(
        &mut self,
        evaluator: &mut Evaluator,
        cells: u32,
        event: EventId,
    ) -> Option<(EventId, Vec<Value>)> {
        if let Some(known) = self.least.get(&(cells, event)) {
            return Some(known.clone());
        }
        let swaps = self.cells[cells as usize].iter().flat_map(|cell| cell.clone().skip(1));
        let swaps: Vec<_> = swaps.map(|value| value as Value).collect();
        let (mut least, mut route, mut next) = (event, Vec::new(), 0);
        while let Some(&value) = swaps.get(next) {
            let image = self.image(evaluator, least, value)?;
            next += 1;
            if evaluator.compare_events(image, least).is_lt() {
                (least, next) = (image, 0);
                route.push(value);
            }
        }
        Some(self.least.entry((cells, event)).or_insert((least, route)).clone())
    }
}
