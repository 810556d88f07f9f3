//! Routes that depend on many flags, where a search of every state would try each subset of a form's fields.
//!
//! A breadth-first search follows only a stubborn set of each state's links (Valmari; Wehrle and Helmert, "Efficient
//! stubborn sets", 2014), which keeps a shortest route. If that outgrows [`PROOF_STATES`], a greedy search goes by the
//! length of a route that ignores what links undo (Hoffmann and Nebel, "The FF planning system", 2001). It finds a
//! route whenever there is one, but perhaps not the shortest.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, VecDeque},
    sync::Arc,
};

use bitvec::{slice::BitSlice, vec::BitVec};
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::SmallVec;

use super::{
    Hop, LinkId, PageId,
    machines::{FlagId, Machines, Place},
};
use crate::monitor::{Meter, Monitor, Progress, Stop};

/// The most states that the search for a shortest route may reach.
const PROOF_STATES: usize = 30_000;

/// Something that holds in some states: twice a flag's number plus its value, or a page, numbered after the flags.
type Fact = usize;

/// What a route is to do.
pub(super) struct Aim {
    pub waypoints: Vec<PageId>,
    /// The ways in which it may end.
    pub ends: Vec<End>,
    pub blocked: FxHashSet<LinkId>,
    pub not_first: Vec<LinkId>,
}

/// A way for a route to end.
pub(super) enum End {
    /// On a page, with these flags.
    Arriving(PageId, Vec<(FlagId, bool)>),
    /// With this link.
    Taking(LinkId),
}

/// A link, in terms of facts.
struct Step {
    link: LinkId,
    /// The flags that it needs, and then its page.
    requires: Vec<Fact>,
    ensures: Vec<Fact>,
    /// The page that it leads to, unless it stays.
    target: Option<Fact>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    page: Fact,
    flags: SmallVec<[u64; 2]>,
    /// How many waypoints have been passed.
    passed: usize,
    /// Whether no call has been made, if that rules out some links.
    is_first: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Order {
    BreadthFirst,
    Greedy,
}

enum Ending {
    Route(Vec<LinkId>),
    NoRoute,
    Outgrown,
}

/// An aim among the tracked flags.
pub(super) struct Task<'a> {
    aim: &'a Aim,
    first_page: Fact,
    start: State,
    waypoints: Vec<Fact>,
    /// What each of the aim's ends needs.
    ends: Vec<Vec<Fact>>,
    steps: Vec<Step>,
    /// For each fact, the steps that make it hold.
    achievers: Vec<Vec<usize>>,
    /// For each fact, the steps that require it.
    consumers: Vec<Vec<usize>>,
    on_device: Vec<usize>,
}

impl<'a> Task<'a> {
    pub fn new(machines: &Machines, place: &Place, tracked: &BitSlice, aim: &'a Aim) -> Self {
        let first_page = 2 * machines.flag_count();
        let page = |page: Option<PageId>| first_page + page.map_or(machines.page_count(), PageId::index);
        let facts = |conditions: &[(FlagId, bool)]| {
            let kept = conditions.iter().filter(|(flag, _)| tracked[flag.index()]);
            kept.map(|&(flag, on)| 2 * flag.index() + usize::from(on)).collect_vec()
        };
        let step = |link: LinkId| {
            let it = &machines.moves[link.index()];
            let source = match it.hop {
                Hop::Between(source, _) => Some(page(Some(source))),
                Hop::Entry(_) => Some(page(None)),
                Hop::Device => None,
            };
            let mut requires = facts(&it.requires);
            requires.extend(source);
            let target = it.hop.target().filter(|_| !it.stays()).map(|target| page(Some(target)));
            Step { link, requires, ensures: facts(&it.ensures), target }
        };
        let needs = |end: &End| match end {
            End::Arriving(goal, requires) => [facts(requires), vec![page(Some(*goal))]].concat(),
            End::Taking(link) => step(*link).requires,
        };
        let ends = aim.ends.iter().map(needs).collect_vec();
        let links = (0..machines.moves.len()).map(LinkId::new).filter(|link| !aim.blocked.contains(link));
        let mut steps = links.map(step).collect_vec();

        // A step that stays on its page and gives nothing that is ever required is in no shortest route.
        let mut is_required: BitVec = BitVec::repeat(false, page(None) + 1);
        let required = steps.iter().map(|step| &step.requires).chain(&ends).flatten();
        required.for_each(|&fact| is_required.set(fact, true));
        steps.retain(|step| step.target.is_some() || step.ensures.iter().any(|&fact| is_required[fact]));

        let mut achievers = vec![Vec::new(); is_required.len()];
        let (mut consumers, mut on_device) = (achievers.clone(), Vec::new());
        for (index, step) in steps.iter().enumerate() {
            step.ensures.iter().chain(&step.target).for_each(|&fact| achievers[fact].push(index));
            step.requires.iter().for_each(|&fact| consumers[fact].push(index));
            on_device.extend((machines.moves[step.link.index()].hop == Hop::Device).then_some(index));
        }
        let mut start = State {
            page: page(place.page),
            flags: SmallVec::from_elem(0, machines.flag_count().div_ceil(64)),
            passed: 0,
            is_first: !aim.not_first.is_empty(),
        };
        place.flags.iter_ones().for_each(|flag| start.impose(2 * flag + 1));
        let waypoints = aim.waypoints.iter().map(|&waypoint| page(Some(waypoint))).collect();
        Self { aim, first_page, start, waypoints, ends, steps, achievers, consumers, on_device }
    }

    /// The links of a route, if there is any.
    pub fn solve(&self, monitor: &Arc<dyn Monitor>) -> Result<Option<Vec<LinkId>>, Stop> {
        if self.relaxed_route(&self.start).is_none() {
            return Ok(None);
        }
        let mut meter = Meter::new(monitor.clone());
        let ending = match self.search(Order::BreadthFirst, &mut meter)? {
            Ending::Outgrown => self.search(Order::Greedy, &mut meter)?,
            ending => ending,
        };
        Ok(if let Ending::Route(links) = ending { Some(links) } else { None })
    }

    fn search(&self, order: Order, meter: &mut Meter) -> Result<Ending, Stop> {
        // Each state, with the number of the state and of the step that led to it.
        let mut states = IndexMap::<State, (usize, usize), FxBuildHasher>::default();
        states.insert(self.start.clone(), (0, 0));
        let (mut open, mut transitions) = (BinaryHeap::from([Reverse(((0, 0, 0), 0))]), 0);
        while let Some(Reverse((_, number))) = open.pop() {
            let state = states.get_index(number).expect("an open state was reached").0.clone();
            let end = self.end_at(&state);
            if meter.count(self.steps.len()) || number == 0 || end.is_some() {
                meter.check(Progress::Searching { ply: 0, states: states.len() as u64, transitions })?;
            }
            if let Some(end) = end {
                let back = std::iter::successors(Some(number), |&at| Some(states[at].0));
                let mut links =
                    back.take_while(|&at| at > 0).map(|at| self.steps[states[at].1].link).collect_vec();
                links.reverse();
                links.extend(if let End::Taking(link) = end { Some(*link) } else { None });
                return Ok(Ending::Route(links));
            }
            let relaxed = match order {
                Order::BreadthFirst if states.len() > PROOF_STATES => return Ok(Ending::Outgrown),
                Order::BreadthFirst => None,
                Order::Greedy => match self.relaxed_route(&state) {
                    None => continue,
                    relaxed => relaxed,
                },
            };
            for step in self.successors(&state) {
                transitions += 1;
                if let indexmap::map::Entry::Vacant(entry) = states.entry(self.after(&state, step)) {
                    // The greedy search does what the relaxed route has on this page before it moves on.
                    let rank = relaxed.as_ref().map_or((0, 0, 0), |route| {
                        let delay =
                            if route[step] { usize::from(self.steps[step].target.is_some()) } else { 2 };
                        (self.waypoints.len() - entry.key().passed, route.count_ones(), delay)
                    });
                    open.push(Reverse((rank, entry.index())));
                    entry.insert((number, step));
                }
            }
        }
        Ok(Ending::NoRoute)
    }

    fn holds(&self, state: &State, fact: Fact) -> bool {
        if fact >= self.first_page {
            state.page == fact
        } else {
            (state.flags[fact / 128] >> (fact / 2 % 64) & 1) as usize == fact % 2
        }
    }

    fn all_hold(&self, state: &State, facts: &[Fact]) -> bool {
        facts.iter().rev().all(|&fact| self.holds(state, fact))
    }

    fn end_at(&self, state: &State) -> Option<&End> {
        let end = self.ends.iter().position(|needs| self.all_hold(state, needs))?;
        (state.passed == self.waypoints.len()).then(|| &self.aim.ends[end])
    }

    fn after(&self, state: &State, step: usize) -> State {
        let Step { ensures, target, .. } = &self.steps[step];
        let mut next = State { page: target.unwrap_or(state.page), is_first: false, ..state.clone() };
        ensures.iter().for_each(|&fact| next.impose(fact));
        next.passed += usize::from(self.waypoints.get(next.passed) == Some(&next.page));
        next
    }

    /// The steps to follow from a state, in the order of their links.
    fn successors(&self, state: &State) -> Vec<usize> {
        let offered = self.consumers[state.page].iter().merge(&self.on_device).copied();
        let is_useful = |&step: &usize| {
            let Step { requires, ensures, target, .. } = &self.steps[step];
            self.all_hold(state, requires) && (target.is_some() || !self.all_hold(state, ensures))
        };
        let mut enabled = offered.filter(is_useful).collect_vec();
        if state.is_first {
            enabled.retain(|&step| !self.aim.not_first.contains(&self.steps[step].link));
        } else if enabled.len() > 1 {
            let stubborn = self.stubborn_set(state);
            enabled.retain(|&step| stubborn[step]);
        }
        enabled
    }

    /// A set of steps such that every route from here has one, and the first of them can be moved to its front.
    fn stubborn_set(&self, state: &State) -> BitVec {
        let mut set: BitVec = BitVec::repeat(false, self.steps.len());
        // Each fact's achievers and consumers join once: they are entries 2n and 2n + 1 for the fact n.
        let mut has_joined: BitVec = BitVec::repeat(false, 2 * self.achievers.len());
        let mut pending = match self.waypoints.get(state.passed) {
            Some(&waypoint) => vec![2 * waypoint],
            None => self.ends.iter().filter_map(|needs| Some(2 * self.lacking(state, needs)?)).collect(),
        };
        while let Some(entry) = pending.pop() {
            if has_joined.replace(entry, true) {
                continue;
            }
            for &index in &[&self.achievers, &self.consumers][entry % 2][entry / 2] {
                if set.replace(index, true) {
                    continue;
                }
                let step = &self.steps[index];
                if let Some(fact) = self.lacking(state, &step.requires) {
                    pending.push(2 * fact);
                    continue;
                }
                // A step that can be taken brings in those that it would disable or whose effect it would reverse.
                pending.extend(step.ensures.iter().flat_map(|fact| [2 * (fact ^ 1), 2 * (fact ^ 1) + 1]));
                pending.extend(step.target.map(|_| 2 * state.page + 1));
            }
        }
        set
    }

    /// One of these facts that does not hold. Best is a flag that can be changed without leaving the page.
    fn lacking(&self, state: &State, facts: &[Fact]) -> Option<Fact> {
        let is_at_hand = |&step: &usize| {
            self.steps[step].target.is_none() && self.all_hold(state, &self.steps[step].requires)
        };
        let mut lacking = facts.iter().copied().filter(|&fact| !self.holds(state, fact)).peekable();
        let first = *lacking.peek()?;
        Some(lacking.find(|&fact| self.achievers[fact].iter().any(is_at_hand)).unwrap_or(first))
    }

    /// The steps of a route on which a fact, once it holds, holds for good. With no such route there is no real one.
    fn relaxed_route(&self, state: &State) -> Option<BitVec> {
        // For each fact that is reached, its place in the order of reaching, and the step that gave it.
        let mut reached: Vec<Option<(usize, Option<usize>)>> = vec![None; self.achievers.len()];
        let mut lacks = self.steps.iter().map(|step| step.requires.len()).collect_vec();
        let gives = |index: usize| {
            let Step { ensures, target, .. } = &self.steps[index];
            ensures.iter().chain(target).map(move |&fact| (fact, Some(index)))
        };
        let holding = (0..self.first_page).filter(|&fact| self.holds(state, fact)).chain([state.page]);
        let mut queue: VecDeque<_> = holding.map(|fact| (fact, None)).collect();
        queue.extend(self.on_device.iter().filter(|&&step| lacks[step] == 0).flat_map(|&step| gives(step)));
        let mut count = 0;
        while let Some((fact, by)) = queue.pop_front() {
            if reached[fact].is_some() {
                continue;
            }
            (reached[fact], count) = (Some((count, by)), count + 1);
            for &step in &self.consumers[fact] {
                lacks[step] -= 1;
                if lacks[step] == 0 {
                    queue.extend(gives(step));
                }
            }
        }
        let lateness =
            |needs: &[Fact]| needs.iter().try_fold(0, |last, &fact| Some(reached[fact]?.0.max(last)));
        let (_, needs) = self.ends.iter().filter_map(|needs| Some((lateness(needs)?, needs))).min()?;
        let mut pending = [needs, &self.waypoints[state.passed..]].concat();
        let mut route: BitVec = BitVec::repeat(false, self.steps.len());
        while let Some(fact) = pending.pop() {
            if let Some(step) = reached[fact]?.1
                && !route.replace(step, true)
            {
                pending.extend(&self.steps[step].requires);
            }
        }
        Some(route)
    }
}

impl State {
    fn impose(&mut self, fact: Fact) {
        let (word, bit) = (&mut self.flags[fact / 128], 1 << (fact / 2 % 64));
        *word = if fact % 2 == 1 { *word | bit } else { *word & !bit };
    }
}
