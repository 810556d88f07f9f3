//! Random Link Structures, and a plain breadth-first search that shares nothing with the router.

use std::collections::{BTreeSet, HashSet, VecDeque};

use aeting::route::{Effects, Hop, Link, LinkStructure, Query, Route};
use proptest::{collection::vec, option, prelude::*, test_runner::RngSeed};

/// A flag's number, and whether it is on.
type Literal = (usize, bool);

#[derive(Clone, Debug)]
pub struct Edge {
    /// With no source it is an entry, and with no target either an action on the device.
    pub source: Option<usize>,
    pub target: Option<usize>,
    requires: Vec<Literal>,
    ensures: Vec<Literal>,
}

#[derive(Clone, Debug)]
pub struct Case {
    pub names: Vec<String>,
    pub edges: Vec<Edge>,
    pub from: Option<usize>,
    pub to: usize,
    given: u32,
    pub requires: Vec<Literal>,
    avoid: Vec<usize>,
    pub via: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct State {
    pub page: Option<usize>,
    flags: u32,
    passed: usize,
}

pub fn config(cases: u32) -> ProptestConfig {
    let defaults = ProptestConfig::default();
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { defaults.cases } else { cases };
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..defaults }
}

/// Cases over so many flags. With `bounds` they also have entries, waypoints and pages to avoid.
pub fn cases(most_pages: usize, flags: usize, bounds: bool) -> impl Strategy<Value = Case> {
    (1..=most_pages).prop_flat_map(move |pages| {
        let literals = move |share| {
            let one = option::weighted(if flags == 0 { 1e-9 } else { share }, any::<bool>());
            vec(one, flags).prop_map(|all| {
                all.iter().enumerate().filter_map(|(flag, on)| Some((flag, (*on)?))).collect::<Vec<_>>()
            })
        };
        let edge = (0..12, 0..pages, 0..pages, literals(0.15), literals(0.2)).prop_map(
            move |(kind, a, b, requires, ensures)| {
                let (source, target) = match kind {
                    0 if bounds => (None, Some(b)),
                    1 if flags > 0 => (None, None),
                    _ => (Some(a), Some(b)),
                };
                Edge { source, target, requires, ensures }
            },
        );
        let some_pages = move |most| vec(0..pages, 0..=if bounds { most } else { 0 });
        let query =
            (0..6, 0..pages, 0..pages, 0..1_u32 << flags, literals(0.2), some_pages(1), some_pages(2));
        (vec(edge, 0..=4 * pages), query).prop_map(
            move |(edges, (start, from, to, given, requires, avoid, via))| {
                let has_entry = edges.iter().any(|edge| edge.source.is_none() && edge.target.is_some());
                let from = (start > 0 || !has_entry).then_some(from);
                let names = (0..pages).map(|page| format!("p{page}")).collect();
                Case { names, edges, from, to, given, requires, avoid, via }
            },
        )
    })
}

fn spelt(literals: &[Literal]) -> Vec<String> {
    literals.iter().map(|&(flag, on)| format!("{}f{flag}", if on { "" } else { "!" })).collect()
}

fn hold(literals: &[Literal], flags: u32) -> bool {
    literals.iter().all(|&(flag, on)| (flags >> flag & 1 == 1) == on)
}

impl Case {
    pub fn structure(&self) -> LinkStructure {
        let mut structure = LinkStructure::default();
        let pages: Vec<_> = self.names.iter().map(|name| structure.add_page(name)).collect();
        for (number, edge) in self.edges.iter().enumerate() {
            let hop = match (edge.source, edge.target) {
                (Some(source), Some(target)) => Hop::Between(pages[source], pages[target]),
                (None, Some(target)) => Hop::Entry(pages[target]),
                _ => Hop::Device,
            };
            let effects = Effects::new(&spelt(&edge.requires), &spelt(&edge.ensures), &[]).unwrap();
            structure.add_link(Link { effects, ..Link::new(hop, format!("m{number}")) });
        }
        structure
    }

    pub fn query(&self) -> Query {
        let named = |pages: &[usize]| pages.iter().map(|&page| self.names[page].clone()).collect();
        Query {
            from: self.from.map(|page| self.names[page].clone()),
            to: self.names[self.to].clone(),
            given: (0..32)
                .filter(|flag| self.given >> flag & 1 == 1)
                .map(|flag| format!("f{flag}"))
                .collect(),
            requires: spelt(&self.requires),
            avoid: named(&self.avoid),
            via: named(&self.via),
            without: Vec::new(),
        }
    }

    /// The same case, in which each flag has so many copies that change with it. The routes are the same, but the
    /// router sees many flags that matter.
    pub fn with_copies(&self, copies: usize) -> Self {
        let copied = |literals: &[Literal]| {
            literals
                .iter()
                .flat_map(|&(flag, on)| (0..copies).map(move |copy| (flag * copies + copy, on)))
                .collect()
        };
        let edge =
            |edge: &Edge| Edge { requires: copied(&edge.requires), ensures: copied(&edge.ensures), ..*edge };
        let given = (0..32).filter(|bit| self.given >> (bit / copies) & 1 == 1).map(|bit| 1 << bit).sum();
        Self {
            edges: self.edges.iter().map(edge).collect(),
            requires: copied(&self.requires),
            given,
            ..self.clone()
        }
    }

    fn arrive(&self, mut state: State) -> State {
        while state.page.is_some() && self.via.get(state.passed).copied() == state.page {
            state.passed += 1;
        }
        state
    }

    pub fn start(&self) -> State {
        self.arrive(State { page: self.from, flags: self.given, passed: 0 })
    }

    pub fn step(&self, state: State, edge: &Edge) -> Option<State> {
        let is_here = edge.target.is_none() || edge.source == state.page;
        let trespasses =
            edge.target != edge.source && edge.target.is_some_and(|page| self.avoid.contains(&page));
        let set = |flags: u32, &(flag, on): &Literal| flags & !(1 << flag) | u32::from(on) << flag;
        (is_here && !trespasses && hold(&edge.requires, state.flags)).then(|| {
            self.arrive(State {
                page: edge.target.or(state.page),
                flags: edge.ensures.iter().fold(state.flags, set),
                ..state
            })
        })
    }

    pub fn is_goal(&self, state: State) -> bool {
        state.page == Some(self.to) && state.passed == self.via.len() && hold(&self.requires, state.flags)
    }

    /// Every state that can be reached, the nearest first, with its distance.
    pub fn explore(&self) -> Vec<(State, usize)> {
        let (mut seen, mut queue, mut all) =
            (HashSet::from([self.start()]), VecDeque::from([(self.start(), 0)]), Vec::new());
        while let Some((state, distance)) = queue.pop_front() {
            all.push((state, distance));
            let next = self.edges.iter().filter_map(|edge| self.step(state, edge));
            queue.extend(next.filter(|&next| seen.insert(next)).map(|next| (next, distance + 1)));
        }
        all
    }

    pub fn distance(&self) -> Option<usize> {
        self.explore().into_iter().find(|&(state, _)| self.is_goal(state)).map(|(_, distance)| distance)
    }

    /// The numbers of a route's edges.
    pub fn edges_of(route: &Route<'_>) -> Vec<usize> {
        route.calls().map(|call| call.method[1..].parse().unwrap()).collect()
    }

    /// Where a route ends, if each of its calls can be made.
    pub fn follow(&self, route: &Route<'_>) -> Option<State> {
        Self::edges_of(route)
            .into_iter()
            .try_fold(self.start(), |state, edge| self.step(state, &self.edges[edge]))
    }

    /// The lengths of all routes that come to no page twice, the shortest first.
    pub fn loopless_lengths(&self) -> Vec<usize> {
        let (mut lengths, mut pending) = (Vec::new(), vec![(self.start(), BTreeSet::from([self.from]))]);
        while let Some((state, visited)) = pending.pop() {
            if self.is_goal(state) {
                lengths.push(visited.len() - 1);
                continue;
            }
            for next in self.edges.iter().filter_map(|edge| self.step(state, edge)) {
                let mut visited = visited.clone();
                if visited.insert(next.page) {
                    pending.push((next, visited));
                }
            }
        }
        lengths.sort_unstable();
        lengths
    }
}
