//! The subset construction, one node at a time (Roscoe, "Model-checking CSP", 1994). A node is the set of states
//! that a system can be in after a trace, closed under τ.
//!
//! The states that an event leads to, before closing, are the target's *seeds*. Seeds are remembered, so no closure
//! is taken twice. Where a closure would run into a row that no expanded node has needed, the target is numbered by
//! its seeds alone and closed when it is expanded. Two nodes can then have the same members, which is harmless.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::acceptance::{is_subset, minimal_acceptances};
use super::chaos::chaos;
use super::marks::Marks;
use super::subsets::{Gathering, Subset, Subsets};
use super::{Acceptance, Lts, Transition};
use crate::ids::{EventId, StateId};
use crate::model::Model;
use crate::monitor::{Meter, Stop};

/// A transition system that is tabulated on demand.
pub(crate) trait Rows {
    /// Why a row could not be had.
    type Error: From<Stop>;

    /// Fills in the row of a state. This is cheap when the row is there.
    fn tabulate(&mut self, state: StateId) -> Result<(), Self::Error>;

    /// The rows so far.
    fn lts(&self) -> &Lts;

    /// What stops a node that takes long by itself. The caller counts the work, through [`Normaliser::take_work`].
    fn meter(&self) -> &Meter;
}

/// A complete system is its own rows.
impl Rows for (&Lts, &Meter) {
    type Error = Stop;

    fn tabulate(&mut self, _: StateId) -> Result<(), Self::Error> {
        Ok(())
    }

    fn lts(&self) -> &Lts {
        self.0
    }

    fn meter(&self) -> &Meter {
        self.1
    }
}

/// What can be observed at one node of a normal form.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Node {
    /// One transition for each initial event, ascending.
    pub(crate) afters: Vec<Transition>,
    /// The minimal acceptances. There are none in the traces model.
    pub(crate) acceptances: Vec<Acceptance>,
    /// Whether the node diverges, in a model that sees it. Nothing else is then filled in, unless the
    /// normaliser goes on past divergence.
    pub(crate) divergent: bool,
    /// Whether having no acceptances means never being stable, as it does outside the traces model.
    pub(super) labelled: bool,
}

impl Node {
    /// Stores the node as a row with its label. A τ-loop stands for divergence, which in the failures model shows
    /// only as having no acceptance.
    pub(crate) fn write(self, state: StateId, lts: &mut Lts) {
        let spins = self.divergent || self.labelled && self.acceptances.is_empty();
        let spin = spins.then_some(Transition { event: EventId::TAU, target: state });
        lts.set_row(state, spin.into_iter().chain(self.afters));
        if self.labelled {
            lts.set_label(state, self.acceptances);
        }
    }
}

/// The states of a node: its seeds until it is closed.
struct Members {
    subset: Subset,
    closed: bool,
}

/// What is remembered of one state of the system.
#[derive(Clone, Copy, Default)]
struct Facts {
    /// Whether a closure has needed its row. Others may have tabulated more, but the numbering must not depend on them.
    needed: bool,
    convergence: Convergence,
    /// Its initials as an index into `offers`, once it has been found stable.
    offer: Option<u32>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Convergence {
    #[default]
    Unknown,
    /// On the path of the current search, or of one that found a τ-cycle.
    Doubted,
    Proved,
}

/// Normalises one system lazily. Node 0 is the start, and the others are numbered as they are first seen.
pub(crate) struct Normaliser {
    model: Model,
    /// Whether a node that diverges still has its events and acceptances.
    goes_past_divergence: bool,
    nodes: Vec<Members>,
    subsets: Subsets,
    facts: Vec<Facts>,
    offers: IndexSet<Acceptance, FxBuildHasher>,
    gathering: Gathering,
    seen_offers: Marks,
    /// For each event, its bucket while a node is expanded.
    bucket_of: Vec<Option<u32>>,
    buckets: Vec<Vec<StateId>>,
    work: usize,
    /// A state that can do whatever any other can, and the one node that stands for every set with it.
    top: Option<(StateId, Option<StateId>)>,
}

impl Normaliser {
    pub(crate) fn new(model: Model) -> Self {
        let mut normaliser = Self {
            model,
            goes_past_divergence: false,
            nodes: Vec::new(),
            subsets: Subsets::default(),
            facts: Vec::new(),
            offers: IndexSet::default(),
            gathering: Gathering::default(),
            seen_offers: Marks::default(),
            bucket_of: Vec::new(),
            buckets: Vec::new(),
            work: 0,
            top: None,
        };
        normaliser.gathering.reset([StateId::INITIAL]);
        let start =
            normaliser.subsets.insert(&normaliser.gathering, normaliser.gathering.prefix(), StateId::INITIAL);
        normaliser.nodes.push(Members { subset: start, closed: false });
        normaliser
    }

    /// A normaliser for a complete system, which knows that nothing adds to a set with `CHAOS` in it.
    pub(crate) fn of_complete(model: Model, lts: &Lts) -> Self {
        Self { top: chaos(lts, model).map(|state| (state, None)), ..Self::new(model) }
    }

    /// A normaliser that notes divergence, and goes on after it.
    pub(super) fn past_divergence() -> Self {
        Self { goes_past_divergence: true, ..Self::new(Model::FailuresDivergences) }
    }

    /// The number of nodes seen so far, expanded or not.
    pub(crate) fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// About how many states and transitions have been visited since this was last asked.
    pub(crate) fn take_work(&mut self) -> usize {
        std::mem::take(&mut self.work)
    }

    /// The states of an expanded node, ascending.
    pub(crate) fn members(&self, node: StateId) -> &[StateId] {
        self.subsets.members(&self.nodes[node.index()].subset)
    }

    /// Works out a node, tabulating its members and nothing else.
    pub(crate) fn expand<R: Rows>(&mut self, node: StateId, rows: &mut R) -> Result<Node, R::Error> {
        self.close(node, rows)?;
        let lts = rows.lts();
        let labelled = self.model.sees_refusals();
        let divergent = self.model.sees_divergence() && self.diverges(node, lts);
        if divergent && !self.goes_past_divergence {
            return Ok(Node { divergent, labelled, ..Node::default() });
        }
        let acceptances = if labelled { self.acceptances(node, lts, rows.meter())? } else { Vec::new() };
        Ok(Node {
            afters: self.afters(node, lts, &mut rows.meter().fork())?,
            acceptances,
            divergent,
            labelled,
        })
    }

    /// The node of just those stable members that offer nothing outside `offered`, which ascends.
    pub(crate) fn restrict<R: Rows>(
        &mut self,
        node: StateId,
        offered: &[EventId],
        rows: &mut R,
    ) -> Result<Option<StateId>, R::Error> {
        self.close(node, rows)?;
        let lts = rows.lts();
        let members = self.subsets.members(&self.nodes[node.index()].subset).iter().copied();
        self.gathering.reset(
            members.filter(|&state| lts.taus(state).is_empty() && is_subset(lts.initials(state), offered)),
        );
        Ok((!self.gathering.states().is_empty()).then(|| self.number(lts)))
    }

    /// Replaces the seeds of a node by their τ-closure.
    fn close<R: Rows>(&mut self, node: StateId, rows: &mut R) -> Result<(), R::Error> {
        let Members { subset, closed: false } = &self.nodes[node.index()] else { return Ok(()) };
        self.gathering.reset(self.subsets.members(subset).iter().copied());
        let mut next = 0;
        while let Some(&state) = self.gathering.states().get(next) {
            next += 1;
            rows.tabulate(state)?;
            self.work += 1;
            self.facts.resize(rows.lts().state_count(), Facts::default());
            self.facts[state.index()].needed = true;
            rows.lts().taus(state).iter().for_each(|tau| self.gathering.insert(tau.target));
        }
        let known = self.subsets.find(&self.gathering).cloned();
        let subset =
            known.unwrap_or_else(|| self.subsets.insert(&self.gathering, self.gathering.prefix(), node));
        self.subsets.sort(&subset);
        self.nodes[node.index()] = Members { subset, closed: true };
        Ok(())
    }

    /// The node whose seeds have been gathered.
    fn number(&mut self, lts: &Lts) -> StateId {
        if let Some(known) = self.subsets.find(&self.gathering) {
            return known.node;
        }
        let (seeds, fresh) = (self.gathering.prefix(), StateId::new(self.nodes.len()));
        let closed = self.close_over_needed_rows(lts);
        self.work += self.gathering.states().len();
        let whole = if closed { self.gathering.prefix() } else { seeds };
        if let Some((top, node)) = &mut self.top
            && self.gathering.contains(*top)
            && *node.get_or_insert(fresh) != fresh
        {
            return self.subsets.insert(&self.gathering, seeds, node.unwrap_or(fresh)).node;
        }
        if whole != seeds {
            let known = self.subsets.find(&self.gathering).map(|known| known.node);
            self.subsets.insert(&self.gathering, seeds, known.unwrap_or(fresh));
            if let Some(node) = known {
                return node;
            }
        }
        let subset = self.subsets.insert(&self.gathering, whole, fresh);
        self.subsets.sort(&subset);
        self.nodes.push(Members { subset, closed });
        fresh
    }

    /// Closes the gathered states under τ, unless that takes a new row.
    fn close_over_needed_rows(&mut self, lts: &Lts) -> bool {
        self.facts.resize(lts.state_count(), Facts::default());
        let complete = lts.is_complete();
        let mut next = 0;
        while let Some(&state) = self.gathering.states().get(next) {
            next += 1;
            if !complete && !self.facts[state.index()].needed {
                return false;
            }
            lts.taus(state).iter().for_each(|tau| self.gathering.insert(tau.target));
        }
        true
    }

    /// Searches the members for a τ-cycle. Over all nodes, each state is searched once.
    fn diverges(&mut self, node: StateId, lts: &Lts) -> bool {
        let mut path: Vec<(StateId, std::slice::Iter<Transition>)> = Vec::new();
        let mut roots = self.subsets.members(&self.nodes[node.index()].subset).iter();
        loop {
            let state = match path.last_mut() {
                None => match roots.next() {
                    Some(&root) => root,
                    None => return false,
                },
                Some((parent, taus)) => match taus.next() {
                    Some(tau) => tau.target,
                    None => {
                        self.facts[parent.index()].convergence = Convergence::Proved;
                        path.pop();
                        continue;
                    }
                },
            };
            match &mut self.facts[state.index()].convergence {
                Convergence::Proved => {}
                Convergence::Doubted => return true,
                unknown @ Convergence::Unknown => {
                    *unknown = Convergence::Doubted;
                    path.push((state, lts.taus(state).iter()));
                }
            }
        }
    }

    fn acceptances(&mut self, node: StateId, lts: &Lts, meter: &Meter) -> Result<Vec<Acceptance>, Stop> {
        let members = self.subsets.members(&self.nodes[node.index()].subset);
        let mut sets: Vec<&[EventId]> = Vec::new();
        let mut offers = Vec::new();
        self.seen_offers.clear();
        for &state in members {
            if let Some(label) = lts.label(state) {
                sets.extend(label.iter().map(|set| &**set));
            } else if lts.taus(state).is_empty() {
                if members.len() == 1 {
                    return Ok(vec![lts.initials(state).collect()]);
                }
                let intern = || self.offers.insert_full(lts.initials(state).collect()).0 as u32;
                let offer = *self.facts[state.index()].offer.get_or_insert_with(intern) as usize;
                if self.seen_offers.insert(offer) {
                    offers.push(offer);
                }
            }
        }
        sets.extend(offers.into_iter().map(|offer| &*self.offers[offer]));
        minimal_acceptances(sets, meter)
    }

    fn afters(&mut self, node: StateId, lts: &Lts, meter: &mut Meter) -> Result<Vec<Transition>, Stop> {
        let mut events = Vec::new();
        for &state in self.subsets.members(&self.nodes[node.index()].subset) {
            self.work += 1 + lts.row(state).len();
            for &Transition { event, target } in lts.visible(state) {
                if event.index() >= self.bucket_of.len() {
                    self.bucket_of.resize(event.index() + 1, None);
                }
                let bucket = *self.bucket_of[event.index()].get_or_insert_with(|| {
                    events.push(event);
                    events.len() as u32 - 1
                }) as usize;
                if bucket == self.buckets.len() {
                    self.buckets.push(Vec::new());
                }
                self.buckets[bucket].push(target);
            }
        }
        events.sort_unstable();
        let after = |event: EventId| {
            let bucket = self.bucket_of[event.index()].take().expect("each listed event has a bucket");
            self.gathering.reset(self.buckets[bucket as usize].drain(..));
            let target = self.number(lts);
            meter.charge(self.gathering.states().len()).map(|()| Transition { event, target })
        };
        events.into_iter().map(after).collect::<Result<_, _>>().inspect_err(|_| {
            self.bucket_of.clear();
            self.buckets.clear();
        })
    }
}
