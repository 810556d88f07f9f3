//! The product of a process and an automaton, and the search for a fair cycle in it.
//!
//! A cycle through a whole strongly connected component meets every eventuality and weak premise that any cycle there
//! does. If it neglects a strong premise, the states that enable that premise are removed and the rest is split again,
//! as in Emerson and Lei's check of Streett conditions.

use std::collections::VecDeque;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Run;
use super::automaton::Automaton;
use super::propositions::{Letter, Propositions};
use crate::check::state_graph::check_capacity;
use crate::ids::{EventId, StateId};
use crate::lts::{Lts, Transition, components};
use crate::monitor::{Meter, Stop};

/// A transition with its source.
type Edge = (StateId, Transition);

/// The labels of the product are numbered from here, so that none is taken for τ or ✓.
const FIRST_LABEL: usize = 2;

pub(super) struct Product<'a> {
    process: &'a Lts,
    propositions: &'a Propositions,
    /// Its states are in breadth-first order, and its events stand for `labels`.
    lts: Lts,
    /// For each state, that of the process and that of the automaton.
    pairs: IndexSet<(StateId, u32), FxBuildHasher>,
    /// An event of the process, with the eventualities that the automaton puts off.
    labels: IndexSet<(EventId, u64), FxBuildHasher>,
    /// The first state at which an accepted run ends.
    end: Option<StateId>,
}

impl<'a> Product<'a> {
    /// The product over the states of the process that have their rows.
    pub(super) fn new(
        process: &'a Lts,
        propositions: &'a Propositions,
        automaton: &mut Automaton,
        meter: &mut Meter,
    ) -> Result<Self, Stop> {
        let (mut lts, mut labels, mut end) = (Lts::default(), IndexSet::default(), None);
        let mut pairs = IndexSet::<_, FxBuildHasher>::from_iter([(StateId::INITIAL, 0)]);
        let (mut row, mut next) = (Vec::new(), 0);
        while let Some(&(state, node)) = pairs.get_index(next) {
            let steps =
                if process.is_tabulated(state) && end.is_none() { Some(process.row(state)) } else { None };
            if steps.is_some_and(<[_]>::is_empty) {
                let last = Letter { taken: 0, enabled: 0, is_last: true };
                end = automaton.successors(node as usize, last, meter)?.first().map(|_| StateId::new(next));
            }
            let steps = steps.unwrap_or_default();
            let enabled = propositions.mask(steps.iter().map(|step| step.event));
            for step in steps {
                let letter = Letter { taken: propositions.mask([step.event]), enabled, is_last: false };
                for successor in automaton.successors(node as usize, letter, meter)? {
                    let label = labels.insert_full((step.event, successor.postponed)).0;
                    let target = pairs.insert_full((step.target, successor.state as u32)).0;
                    row.push(Transition {
                        event: EventId::new(FIRST_LABEL + label),
                        target: StateId::new(target),
                    });
                }
            }
            meter.charge(1 + steps.len() + row.len())?;
            check_capacity(pairs.len(), lts.transition_count() + row.len())?;
            lts.set_row(StateId::new(next), row.drain(..));
            next += 1;
            if next.is_power_of_two() {
                meter.reserve(16 * lts.size())?;
            }
        }
        Ok(Self { process, propositions, lts, pairs, labels, end })
    }

    /// A fair run that the automaton accepts.
    pub(super) fn accepted_run(&self, meter: &mut Meter) -> Result<Option<Run>, Stop> {
        let (entry, cycle) = match self.end {
            Some(end) => (end, Vec::new()),
            None => match self.fair_cycle(meter)? {
                Some(cycle) => (cycle[0].0, cycle),
                None => return Ok(None),
            },
        };
        let stem = shortest_path(&self.lts, StateId::INITIAL, entry);
        let project = |(_, step): &Edge| Transition {
            event: self.label(step).0,
            target: self.pairs[step.target.index()].0,
        };
        let loop_start = (!cycle.is_empty()).then_some(stem.len());
        Ok(Some(Run { steps: stem.iter().chain(&cycle).map(project).collect(), loop_start }))
    }

    fn label(&self, step: &Transition) -> (EventId, u64) {
        self.labels[step.event.index() - FIRST_LABEL]
    }

    fn enabled(&self, state: StateId) -> impl Iterator<Item = EventId> {
        self.process.row(self.pairs[state.index()].0).iter().map(|step| step.event)
    }

    fn enables(&self, state: StateId, constraint: usize) -> bool {
        self.enabled(state).any(|event| self.propositions.serves(event, constraint))
    }

    /// The eventualities that all of these steps put off.
    fn postponed<'s>(&self, steps: impl Iterator<Item = &'s Transition>) -> u64 {
        steps.fold(u64::MAX, |postponed, step| postponed & self.label(step).1)
    }

    fn fair_cycle(&self, meter: &mut Meter) -> Result<Option<Vec<Edge>>, Stop> {
        let (mut remaining, mut is_live) = (None, vec![true; self.lts.state_count()]);
        loop {
            let lts = remaining.as_ref().unwrap_or(&self.lts);
            meter.reserve(24 * lts.state_count() + 8 * lts.transition_count())?;
            let numbers = &components(lts, |_| true);
            let number = |state: StateId| numbers[state.index()];
            let inside =
                |state| lts.row(state).iter().filter(move |step| number(step.target) == number(state));
            let only_inside = |keep: &dyn Fn(StateId) -> bool| {
                Lts::from_rows(lts.states().map(|state| inside(state).copied().filter(move |_| keep(state))))
            };
            is_live.fill(false);
            let mut states = lts.states().filter(|&state| inside(state).next().is_some()).collect_vec();
            states.sort_by_key(|&state| number(state));
            let mut groups = states.chunk_by(|&a, &b| number(a) == number(b)).collect_vec();
            groups.sort_unstable_by_key(|members| members[0]);
            for members in groups {
                meter.charge(8 * members.len())?;
                if self.postponed(members.iter().flat_map(|&state| inside(state))) != 0 {
                    continue;
                }
                let visit =
                    |&state: &StateId| (self.enabled(state), inside(state).map(|step| self.label(step).0));
                let neglected = self.propositions.neglected(members.iter().map(visit));
                if neglected.is_empty() {
                    let component = only_inside(&|state| number(state) == number(members[0]));
                    return self.cycle_in(&component, members[0], meter).map(Some);
                }
                // A weak constraint that is neglected is enabled in every member, so it removes them all.
                for &state in members {
                    is_live[state.index()] =
                        !neglected.iter().any(|&constraint| self.enables(state, constraint));
                }
            }
            if !is_live.contains(&true) {
                return Ok(None);
            }
            remaining = Some(only_inside(&|state| is_live[state.index()]));
        }
    }

    /// A short fair cycle in a fair component. It makes one detour for each thing that it still owes.
    fn cycle_in(&self, component: &Lts, entry: StateId, meter: &mut Meter) -> Result<Vec<Edge>, Stop> {
        let mut path: Vec<Edge> = Vec::new();
        loop {
            meter.charge(component.transition_count())?;
            let here = path.last().map_or(entry, |(_, step)| step.target);
            let mut cycle = path.clone();
            if path.is_empty() || here != entry {
                cycle.extend(path_through(component, here, |(_, step)| step.target == entry));
            }
            let postponed = self.postponed(cycle.iter().map(|(_, step)| step));
            let visits = cycle.iter().map(|(state, step)| (self.enabled(*state), [self.label(step).0]));
            path.extend(match self.propositions.neglected(visits).first() {
                _ if postponed != 0 => path_through(component, here, |(_, step)| {
                    self.label(&step).1 >> postponed.trailing_zeros() & 1 == 0
                }),
                Some(&constraint) => path_through(component, here, |(state, step)| {
                    self.propositions.serves(self.label(&step).0, constraint)
                        || !(self.propositions.is_strong[constraint] || self.enables(state, constraint))
                }),
                None => return Ok(cycle),
            });
        }
    }
}

/// A shortest path to a state that can be reached.
pub(super) fn shortest_path(lts: &Lts, from: StateId, to: StateId) -> Vec<Edge> {
    if from == to { Vec::new() } else { path_through(lts, from, |(_, step)| step.target == to) }
}

/// A shortest path whose last edge is one that is sought. There must be one.
fn path_through(lts: &Lts, from: StateId, is_sought: impl Fn(Edge) -> bool) -> Vec<Edge> {
    let (mut arrivals, mut queue) = (FxHashMap::from_iter([(from, None)]), VecDeque::from([from]));
    loop {
        let state = queue.pop_front().expect("an edge that is sought can be reached");
        for &step in lts.row(state) {
            if is_sought((state, step)) {
                let mut path =
                    std::iter::successors(Some((state, step)), |(state, _)| arrivals[state]).collect_vec();
                path.reverse();
                return path;
            }
            arrivals.entry(step.target).or_insert_with(|| {
                queue.extend(lts.is_tabulated(step.target).then_some(step.target));
                Some((state, step))
            });
        }
    }
}
