//! The search for a fair cycle among some states of the product, as an explicit graph.
//!
//! A cycle through a whole strongly connected component meets every eventuality and weak premise that any cycle there
//! does. If it neglects a strong premise, the states that enable that premise are removed and the rest is split again,
//! as in Emerson and Lei's check of Streett conditions.

use std::collections::VecDeque;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::product::Product;
use super::propositions::Propositions;
use crate::compile::Numbering;
use crate::ids::{EventId, StateId};
use crate::lts::{Lts, Transition, components};
use crate::monitor::{Limit, Meter, Stop};
use crate::search::{Any, Moves, Path};

/// A transition with its source.
type Edge = (StateId, Transition);

/// The labels of the graph are numbered from here, so that none is taken for τ or ✓.
const FIRST_LABEL: usize = 2;
/// The states whose targets are looked up together.
const BATCH: usize = 256;

/// Some states of the product, and the moves between them.
pub(super) struct Graph<'a> {
    propositions: &'a Propositions,
    /// The event of each rule.
    events: &'a [EventId],
    width: Any,
    states: Numbering,
    /// Its events stand for `labels`.
    lts: Lts,
    /// A rule, with the eventualities that the automaton puts off.
    labels: IndexSet<(u32, u64), FxBuildHasher>,
    /// The rules that are enabled in each state, end to end, and where those of each state start.
    enabled: (Vec<u32>, Vec<usize>),
}

impl<'a> Graph<'a> {
    /// The graph of some states, which lie end to end and have been expanded. They are numbered in that order.
    pub(super) fn new(
        product: &Product<'a>,
        propositions: &'a Propositions,
        members: &[u64],
        meter: &mut Meter,
    ) -> Result<Self, Stop> {
        let (generator, width) = (product.generator, Any(product.generator.layout.words));
        let (mut states, mut lts, mut labels) = (Numbering::default(), Lts::default(), IndexSet::default());
        let (mut enabled, mut moves, mut pairs) =
            ((Vec::new(), vec![0]), Moves::metered(meter), Moves::default());
        meter.reserve(members.len() * 64)?;
        states.number_all(width, members, drop);
        for some in members.chunks(BATCH * width.0) {
            let (mut ends, mut found) = (Vec::new(), Vec::new());
            pairs.set_len(0);
            for state in some.chunks_exact(width.0) {
                moves.set_len(0);
                generator.expand_apart(state, &mut moves);
                moves.check()?;
                enabled.0.extend(moves.labels(0));
                enabled.1.push(enabled.0.len());
                let node = product.node(width, state);
                let row = product.table.row(node, moves.labels(0));
                for (rule, target) in moves.iter_mut(width, 0) {
                    let mut at = node;
                    for next in row.map_or(&[][..], |row| product.table.successors(row, rule)) {
                        generator.layout.observer.add(width, target, next.state as i32 - at as i32);
                        pairs.push(width, labels.insert_full((rule, next.postponed)).0 as u32, target);
                        at = next.state;
                    }
                }
                ends.push(pairs.len());
            }
            states.find_all(width, pairs.targets(width, 0), |target| found.push(target));
            meter.charge(8 * width.0 * (ends.len() + pairs.len()))?;
            if lts.transition_count() + pairs.len() >= 1 << 31 {
                return Err(Stop::Limit(
                    Limit::Capacity,
                    "the cycles of a check of LTL can have 2^31 transitions".into(),
                ));
            }
            let first = enabled.1.len() - 1 - ends.len();
            for (index, (start, end)) in [0].into_iter().chain(ends).tuple_windows().enumerate() {
                let row = pairs.labels(0)[start..end].iter().zip(&found[start..end]).filter_map(
                    |(&label, &target)| {
                        Some(Transition {
                            event: EventId::new(FIRST_LABEL + label as usize),
                            target: target?,
                        })
                    },
                );
                lts.set_row(StateId::new(first + index), row);
            }
        }
        Ok(Self { propositions, events: &generator.events, width, states, lts, labels, enabled })
    }

    /// The event of a step, and the eventualities that it puts off.
    fn label(&self, step: &Transition) -> (EventId, u64) {
        let (rule, postponed) = self.labels[step.event.index() - FIRST_LABEL];
        (self.events[rule as usize], postponed)
    }

    fn enabled(&self, state: StateId) -> impl Iterator<Item = EventId> {
        let (rules, starts) = &self.enabled;
        rules[starts[state.index()]..starts[state.index() + 1]].iter().map(|&rule| self.events[rule as usize])
    }

    fn enables(&self, state: StateId, constraint: usize) -> bool {
        self.enabled(state).any(|event| self.propositions.serves(event, constraint))
    }

    /// The eventualities that all of these steps put off.
    fn postponed<'s>(&self, steps: impl Iterator<Item = &'s Transition>) -> u64 {
        steps.fold(u64::MAX, |postponed, step| postponed & self.label(step).1)
    }

    /// The states of each component through which there is a fair cycle that the automaton accepts, end to end.
    pub(super) fn fair_components(&self, meter: &mut Meter) -> Result<Vec<Vec<u64>>, Stop> {
        let (mut remaining, mut is_live, mut fair) = (None, vec![true; self.lts.state_count()], Vec::new());
        loop {
            let lts = remaining.as_ref().unwrap_or(&self.lts);
            meter.reserve(24 * lts.state_count() + 8 * lts.transition_count())?;
            let numbers = &components(lts, |_| true);
            let number = |state: StateId| numbers[state.index()];
            let inside =
                |state| lts.row(state).iter().filter(move |step| number(step.target) == number(state));
            is_live.fill(false);
            let mut states = lts.states().filter(|&state| inside(state).next().is_some()).collect_vec();
            states.sort_unstable_by_key(|&state| number(state));
            for members in states.chunk_by(|&a, &b| number(a) == number(b)) {
                meter.charge(8 * members.len())?;
                if self.postponed(members.iter().flat_map(|&state| inside(state))) != 0 {
                    continue;
                }
                let visit =
                    |&state: &StateId| (self.enabled(state), inside(state).map(|step| self.label(step).0));
                let neglected = self.propositions.neglected(members.iter().map(visit));
                if neglected.is_empty() {
                    fair.push(
                        members
                            .iter()
                            .flat_map(|&state| self.states.state(self.width, state))
                            .copied()
                            .collect(),
                    );
                    continue;
                }
                // A weak constraint that is neglected is enabled in every member, so it removes them all.
                for &state in members {
                    is_live[state.index()] =
                        !neglected.iter().any(|&constraint| self.enables(state, constraint));
                }
            }
            if !is_live.contains(&true) {
                return Ok(fair);
            }
            let row =
                |state: StateId| inside(state).copied().filter(|_| is_live[state.index()]).collect_vec();
            remaining = Some(Lts::from_rows(lts.states().map(row)));
        }
    }

    /// A short fair cycle from a state, if the graph is one fair component.
    pub(super) fn cycle_from(&self, entry: &[u64], meter: &mut Meter) -> Result<Path, Stop> {
        let start = self.states.find(entry).expect("the entry is a member");
        let (mut path, steps) =
            (Path { states: vec![entry.into()], labels: Vec::new() }, self.cycle(start, meter)?);
        for (_, step) in steps {
            path.labels.push(self.labels[step.event.index() - FIRST_LABEL].0);
            path.states.push(self.states.state(self.width, step.target).into());
        }
        Ok(path)
    }

    /// It makes one detour for each thing that it still owes.
    fn cycle(&self, entry: StateId, meter: &mut Meter) -> Result<Vec<Edge>, Stop> {
        let (component, mut path) = (&self.lts, Vec::<Edge>::new());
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
                queue.push_back(step.target);
                Some((state, step))
            });
        }
    }
}
