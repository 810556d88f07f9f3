//! Checks on tables that a program has built, with no script: compiled once, and asked many times.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rustc_hash::FxHashMap;

use super::product::{Fault, Finding, Product, Watch};
use crate::compile::{Extent, Generator, Layout, LeafId, Network, Part, Rule, SearchTree};
use crate::ids::{EventId, StateId};
use crate::lts::{After, Lts};
use crate::monitor::{Meter, Monitor, Progress, Stop};
use crate::search::{Any, Expansion, Moves, Search, Space, Width};

/// The most states that an observer may have.
const OBSERVER_STATES: usize = 1 << 16;

/// Complete, unlabelled transition systems in alphabetised parallel. It can be shared among threads.
pub struct Composition {
    generator: Result<Generator, Stop>,
    /// The one rule of each event.
    rules: FxHashMap<EventId, usize>,
}

/// Every state that can be reached from some start, each with a shortest trace.
pub struct Reachable(SearchTree);

impl Composition {
    /// Composes tables, each with its alphabet. Events are any ids from 2 up.
    pub fn new(components: Vec<(Lts, Vec<EventId>)>) -> Self {
        let (mut network, mut rules) = (Network::default(), FxHashMap::default());
        for (leaf, (lts, alphabet)) in components.into_iter().enumerate() {
            for event in alphabet {
                let number = *rules.entry(event).or_insert_with(|| {
                    network.rules.push(Rule { event, ..Rule::default() });
                    network.rules.len() - 1
                });
                let (parts, part) =
                    (&mut network.rules[number].parts, Part { leaf: LeafId::new(leaf), event });
                parts.extend((parts.last() != Some(&part)).then_some(part));
            }
            network.leaves.push(Arc::new(lts));
        }
        let layout = Layout::new(&network, &[], Extent { values: OBSERVER_STATES, growing: false }, false);
        Self { generator: Generator::new(&network, layout, |_| true), rules }
    }

    /// The shortest trace from `start` (a state of each component) that ends in an event that the observer forbids.
    ///
    /// The observer starts in state 0, and lists what each of its states makes of some events. An event that is not
    /// listed leaves it where it is.
    pub fn counterexample(
        &self,
        start: &[StateId],
        observer: &[Vec<(EventId, After)>],
        monitor: &Arc<dyn Monitor>,
    ) -> Result<Option<Vec<EventId>>, Stop> {
        if observer.len() > OBSERVER_STATES {
            return Err(Stop::too_large(format!("the query has more than {OBSERVER_STATES} stages")));
        }
        let (generator, meter) = (self.generator.as_ref().map_err(Stop::clone)?, Meter::new(monitor.clone()));
        meter.reserve(observer.len() * self.rules.len() * size_of::<After>())?;
        let watch = Watch::of_table(observer.iter().enumerate().map(|(node, listed)| {
            let mut afters = vec![After::Node(StateId::new(node)); self.rules.len()];
            let by_rule = listed.iter().filter_map(|(event, after)| Some((*self.rules.get(event)?, *after)));
            by_rule.for_each(|(rule, after)| afters[rule] = after);
            afters.into()
        }));
        let product = Product { generator, watch: &watch };
        let space = FirstFault { product, is_found: AtomicBool::new(false) };
        let mut search = Search::new(&generator.layout.pack(start), 1, meter)?;
        let last = loop {
            // A router makes many searches that are each too short for their meter to ask.
            monitor.observe(search.progress())?;
            search.expand(&space, None)?;
            let bad = search.take_bad(1);
            if !bad.is_empty() {
                break bad;
            } else if !search.advance() {
                return Ok(None);
            }
        };
        space.is_found.store(false, Relaxed);
        let mut rules = search.path(&space, &last, search.ply())?.labels;
        match product.examine(Any(last.len()), &last, &mut Moves::default()).map_err(|finding| *finding) {
            Err(Finding::Fault(Fault::Move { rule, .. })) => rules.push(rule),
            _ => return Err(Stop::bug("a route does not end in a forbidden event")),
        }
        Ok(Some(rules.into_iter().map(|rule| generator.events[rule as usize]).collect()))
    }

    /// Checks that a trace which was found by other means is a counterexample, as [`Self::counterexample`] would give
    /// one. Each component must be deterministic. A trace that is none is a bug.
    pub fn confirm(
        &self,
        start: &[StateId],
        observer: &[Vec<(EventId, After)>],
        trace: impl Iterator<Item = EventId>,
    ) -> Result<(), Stop> {
        let generator = self.generator.as_ref().map_err(Stop::clone)?;
        let (mut state, width) = (generator.layout.pack(start).to_vec(), Any(generator.layout.words));
        let (mut moves, mut after) = (Moves::default(), After::Node(StateId::INITIAL));
        let wrong = || Stop::bug("a route is no counterexample");
        for event in trace {
            let After::Node(node) = after else { return Err(wrong()) };
            moves.set_len(0);
            generator.expand(width, &state, &mut moves);
            let taken = moves.iter(width).find(|&(rule, _)| generator.events[rule as usize] == event);
            state.copy_from_slice(taken.ok_or_else(wrong)?.1);
            after = observer[node.index()].iter().find(|it| it.0 == event).map_or(after, |it| it.1);
        }
        if after == After::Forbidden { Ok(()) } else { Err(wrong()) }
    }

    /// Searches everything that can be reached from `start`, a state of each component.
    pub fn reachable(&self, start: &[StateId], monitor: &Arc<dyn Monitor>) -> Result<Reachable, Stop> {
        let (generator, mut meter) =
            (self.generator.as_ref().map_err(Stop::clone)?, Meter::new(monitor.clone()));
        let (mut tree, width) = (SearchTree::new(&generator.layout.pack(start)), Any(generator.layout.words));
        let (mut moves, mut source, mut transitions) = (Moves::default(), StateId::INITIAL, 0);
        while source.index() < tree.states.len() {
            moves.set_len(0);
            generator.expand(width, tree.state(source), &mut moves);
            moves.iter(width).for_each(|(rule, target)| _ = tree.reach(source, rule, target));
            transitions += moves.len() as u64;
            if meter.count(1 + moves.len() * (4 + width.0)) || source == StateId::INITIAL {
                let (ply, states) = (tree.path_to(source).len() as u64, tree.states.len() as u64);
                meter.check(Progress::Searching { ply, states, transitions })?;
            }
            source.0 += 1;
        }
        Ok(Reachable(tree))
    }

    /// The shortest trace to any of some states, among those that [`Self::reachable`] found.
    pub fn trace_to(
        &self,
        Reachable(tree): &Reachable,
        goals: impl Iterator<Item = Vec<StateId>>,
    ) -> Option<Vec<EventId>> {
        let generator = self.generator.as_ref().ok()?;
        let nearest = goals.filter_map(|goal| tree.states.find(&generator.layout.pack(&goal))).min()?;
        Some(tree.path_to(nearest).into_iter().map(|(rule, _)| generator.events[rule as usize]).collect())
    }
}

/// A product that leaves the rest of a level unexpanded once it has met a bad state. Only one thread may search it.
struct FirstFault<'a> {
    product: Product<'a>,
    is_found: AtomicBool,
}

impl Space for FirstFault<'_> {
    #[inline(always)]
    fn expand<W: Width>(&self, width: W, state: &[u64], moves: &mut Moves) -> Expansion {
        if self.is_found.load(Relaxed) {
            return Expansion::Done;
        }
        let expansion = self.product.expand(width, state, moves);
        self.is_found.store(expansion == Expansion::Bad, Relaxed);
        expansion
    }
}
