//! The subset construction, as far as it is asked for (Roscoe, "Model-checking CSP", 1994). A node is the set of states
//! that a system can be in after a trace, closed under τ.
//!
//! The states that an event leads to, before closing, are the target's *seeds*. Seeds are remembered, so no closure
//! is taken twice. Where a closure would run into a row that no expanded node has needed, the target is numbered by
//! its seeds alone and closed when it is expanded. Two nodes can then have the same members, which is harmless.
//!
//! Nodes are expanded in batches. The threads share the reading of their rows and the search for their seeds, and then
//! one thread numbers the new targets in order, so that the numbers do not depend on the threads.

use smallvec::SmallVec;

use super::acceptance::is_subset;
use super::chaos::chaos;
use super::node_reader::{NodeReader, Target, UnnumberedNode};
use super::subsets::{Gathering, Subset, Subsets};
use super::{Label, Lts, Transition};
use crate::ids::{EventId, StateId};
use crate::model::Model;
use crate::monitor::{Meter, Stop};
use crate::search::{Team, share};
use crate::tuning::{BATCH_MEMBERS, SHARED_MEMBERS};

/// A transition system that is tabulated on demand.
pub(crate) trait Rows {
    /// Why a row could not be had.
    type Error: From<Stop>;

    /// Fills in the rows of at least the first of some different states, and says of how many. This is cheap when the
    /// rows are there.
    fn tabulate_some(&mut self, states: &[StateId]) -> Result<usize, Self::Error>;

    /// The rows so far.
    fn lts(&self) -> &Lts;

    /// What stops a node that takes long by itself. The caller counts the work, through [`Normaliser::take_work`].
    fn meter(&self) -> &Meter;

    /// The threads that may share a batch of nodes, unless they are those that the caller is running in.
    fn team(&self) -> Option<&Team> {
        None
    }
}

/// A complete system is its own rows.
impl Rows for (&Lts, &Meter) {
    type Error = Stop;

    fn tabulate_some(&mut self, states: &[StateId]) -> Result<usize, Self::Error> {
        Ok(states.len())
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
    pub(crate) acceptances: Label,
    /// Whether the node diverges, in a model that sees it. Nothing else is then filled in, unless the
    /// normaliser goes on past divergence.
    pub(crate) divergent: bool,
    /// Whether having no acceptances means never being stable, as it does outside the traces model.
    pub(crate) labelled: bool,
}

impl Node {
    /// Stores the node as a row with its label. A τ-loop stands for divergence, which in the failures model shows
    /// only as having no acceptance.
    pub(crate) fn write(self, state: StateId, lts: &mut Lts) {
        let spins = self.divergent || self.labelled && self.acceptances.is_empty();
        let spin = spins.then_some(Transition { event: EventId::TAU, target: state });
        lts.set_row(state, spin.into_iter().chain(self.afters));
        if self.labelled {
            lts.set_shared_label(state, &self.acceptances);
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
    gathering: Gathering,
    /// One for each thread that has been used.
    readers: Vec<NodeReader>,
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
            gathering: Gathering::default(),
            readers: Vec::new(),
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
        let mut expanded = Node::default();
        self.expand_some(&[node], rows, |node| expanded = node)?;
        Ok(expanded)
    }

    /// Works out the first of some nodes, as many as suit one batch, and gives each in turn.
    pub(crate) fn expand_some<R: Rows>(
        &mut self,
        nodes: &[StateId],
        rows: &mut R,
        mut give: impl FnMut(Node),
    ) -> Result<(), R::Error> {
        let (mut batch, mut members) = (SmallVec::<[_; 4]>::new(), 0);
        for &node in nodes {
            self.close(node, rows)?;
            batch.push((node, self.model.sees_divergence() && self.diverges(node, rows.lts())));
            members += self.members(node).len();
            if members >= BATCH_MEMBERS {
                break;
            }
        }
        let team = rows.team();
        let threads =
            if members < SHARED_MEMBERS { 1 } else { team.map_or_else(Team::sharing_threads, Team::threads) };
        let (lts, meter, labelled) = (rows.lts(), rows.meter(), self.model.sees_refusals());
        let mut readers = std::mem::take(&mut self.readers);
        readers.resize_with(readers.len().max(threads), NodeReader::default);
        let mut shares: SmallVec<[_; 2]> =
            readers.iter_mut().zip(batch.chunks(batch.len().div_ceil(threads))).collect();
        let read = |(reader, nodes): &mut (&mut NodeReader, &[(StateId, bool)])| {
            let members = nodes.iter().map(|&(node, divergent)| {
                if divergent && !self.goes_past_divergence { &[] } else { self.members(node) }
            });
            reader.read(members, (lts, &self.subsets), labelled, meter);
        };
        match team {
            Some(team) => team.each(&mut shares, read),
            None => share(&mut shares, read),
        }
        let mut meter = meter.fork();
        for (reader, nodes) in shares {
            self.work += reader.finish()?;
            let NodeReader { drafts, targets, seeds, .. } = reader;
            for (UnnumberedNode { acceptances, afters }, &(_, divergent)) in drafts.drain(..).zip(nodes) {
                let mut node =
                    Node { afters: Vec::with_capacity(afters.len()), acceptances, divergent, labelled };
                for (event, target) in &targets[afters] {
                    let target = match target {
                        Target::Node(known) => *known,
                        Target::Seeds(place) => {
                            self.gathering.reset(seeds[place.clone()].iter().copied());
                            let target = self.number(lts);
                            meter.charge(self.gathering.states().len())?;
                            target
                        }
                    };
                    node.afters.push(Transition { event: *event, target });
                }
                give(node);
            }
        }
        self.readers = readers;
        Ok(())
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
        self.gather_closure(rows, |_| true)?;
        self.work += self.gathering.states().len();
        self.gathering.states().iter().for_each(|state| self.facts[state.index()].needed = true);
        let subset = self.subsets.find_or_insert(&self.gathering, node);
        self.subsets.sort(&subset);
        self.nodes[node.index()] = Members { subset, closed: true };
        Ok(())
    }

    /// Tabulates what some nodes will need when they are expanded. Together they make larger batches.
    pub(crate) fn tabulate_for<R: Rows>(&mut self, nodes: &[StateId], rows: &mut R) -> Result<(), R::Error> {
        let open = nodes.iter().map(|node| &self.nodes[node.index()]).filter(|members| !members.closed);
        self.gathering.reset(open.flat_map(|members| self.subsets.members(&members.subset)).copied());
        self.gather_closure(rows, |facts| !facts.needed)
    }

    /// Tabulates the gathered states and adds the targets of their τ steps, but only of those that it `follows`.
    fn gather_closure<R: Rows>(
        &mut self,
        rows: &mut R,
        follows: impl Fn(Facts) -> bool,
    ) -> Result<(), R::Error> {
        let mut next = 0;
        while next < self.gathering.states().len() {
            let end = next + rows.tabulate_some(&self.gathering.states()[next..])?;
            let lts = rows.lts();
            self.facts.resize(lts.state_count(), Facts::default());
            for at in std::mem::replace(&mut next, end)..end {
                let state = self.gathering.states()[at];
                if follows(self.facts[state.index()]) {
                    lts.taus(state).iter().for_each(|tau| self.gathering.insert(tau.target));
                }
            }
        }
        Ok(())
    }

    /// The node whose seeds have been gathered.
    fn number(&mut self, lts: &Lts) -> StateId {
        if let Some(known) = self.subsets.find(&self.gathering) {
            return known;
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
            let known = self.subsets.find(&self.gathering);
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
}
