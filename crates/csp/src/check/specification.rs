//! What a process is checked against: a deterministic automaton that follows its trace, and says at each node which
//! events may come next and what a stable state must offer. Every kind of assertion becomes one.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::minimise_specification::Minimiser;
use super::node::{Demand, Node};
use super::normalising::{Normalising, compress_process};
use crate::compile::{Compiler, Extent, Mode};
use crate::eval::{EventSetId, Result, Term, TermId};
use crate::ids::{EventId, StateId};
use crate::lts::{After, Compression, Label, Lts, Transition};
use crate::model::Model;
use crate::tuning::{
    EAGER_NORMALISING_WORK, SPECULATED_NODES, SPECULATION_FACTOR, TRANSITIONS_PER_SPECULATION,
};

/// What is claimed of a process.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Claim {
    /// It refines this process.
    Refines(TermId),
    /// It refines this process, which is the most general one with just these events.
    Within(TermId, EventSetId),
    DeadlockFree,
    DivergenceFree,
    /// This process, which is the one that is checked, is deterministic.
    Deterministic(TermId),
    /// It cannot refuse this trace.
    HasTrace(Vec<EventId>),
}

/// A specification, as far as it has been worked out.
pub(super) struct Specification {
    pub(super) claim: Claim,
    pub(super) model: Model,
    normalising: Option<Normalising>,
    nodes: Vec<Option<Arc<Node>>>,
    /// The nodes in the order of their expansion.
    log: Vec<StateId>,
    /// For each node that has a `CHAOS` among its members, the events of that, ascending.
    chaos: FxHashMap<StateId, Box<[EventId]>>,
    /// Goes up when nodes that were handed out are no longer right.
    version: u32,
    /// The work that may yet go into working keenly ahead.
    credit: u64,
    /// Whether the searches are likely to need most nodes, so that it pays to work keenly ahead.
    pub(super) is_keen: bool,
    /// Whether a normal form is minimised once it is complete, which forgets the members of its nodes.
    pub(super) minimises: bool,
}

impl Claim {
    /// The claim that a process refines `term`.
    pub(super) fn refining(compiler: &mut Compiler, term: TermId, model: Model) -> Result<Self> {
        let canonical = compiler.canonical(term)?;
        Ok(match *compiler.evaluator.term(canonical) {
            Term::Chaos(set) => Self::Within(term, set),
            Term::Run(set) if model == Model::Traces => Self::Within(term, set),
            _ => Self::Refines(term),
        })
    }
}

impl Specification {
    pub(super) fn new(compiler: &mut Compiler, claim: Claim, mode: Mode) -> Result<Self> {
        let stay = After::Node(StateId::INITIAL);
        let (mut normalising, mut nodes) = (None, Vec::new());
        match claim {
            Claim::Refines(term) => normalising = Some(Normalising::new(compiler, term, mode, mode.model)?),
            Claim::Deterministic(term) => {
                normalising = Some(Normalising::new(compiler, term, mode, Model::Traces)?)
            }
            Claim::Within(..) => nodes.push(Node::open(After::Forbidden, Demand::Nothing)),
            Claim::DeadlockFree => nodes.push(Node::open(stay, Demand::AnyEvent)),
            Claim::DivergenceFree => nodes.push(Node::open(stay, Demand::Nothing)),
            Claim::HasTrace(ref trace) => {
                nodes.extend(trace.iter().enumerate().map(|(index, &event)| Node {
                    afters: vec![Transition { event, target: StateId::new(index + 1) }],
                    ..Node::open(After::Ignored, Demand::OneOf([[event].into()].into()))
                }));
                nodes.push(Node { chaotic: true, ..Node::open(After::Ignored, Demand::Nothing) });
            }
        }
        let (model, nodes, minimises) = (mode.model, nodes.into_iter(), true);
        let mut specification = Self {
            claim,
            model,
            normalising,
            nodes: Vec::new(),
            log: Vec::new(),
            chaos: FxHashMap::default(),
            version: 0,
            credit: 0,
            is_keen: true,
            minimises,
        };
        specification.replace(nodes);
        Ok(specification)
    }

    /// The process that is being normalised, if it was too large to tabulate at the start.
    pub(super) fn untabulated(&self) -> Option<TermId> {
        self.normalising.as_ref().filter(|source| !source.is_minimal()).map(|source| source.term)
    }

    /// Has the process minimised beside its normalisation.
    pub(super) fn minimise_by(&mut self, minimiser: Minimiser) {
        if let Some(source) = &mut self.normalising {
            source.minimiser = Some(minimiser);
        }
    }

    /// Whether the minimiser has a table, so that the check should start again.
    pub(super) fn awaits_restart(&self) -> bool {
        self.normalising
            .iter()
            .flat_map(|source| &source.minimiser)
            .any(|minimiser| minimiser.table.is_some())
    }

    pub(super) fn take_minimiser(&mut self) -> Option<Minimiser> {
        self.normalising.as_mut()?.minimiser.take()
    }

    /// Forgets every node, and normalises this equivalent in place of the process.
    pub(super) fn use_table(&mut self, table: Lts) {
        if let Some(source) = &mut self.normalising {
            source.start_on(table);
            self.replace(std::iter::empty());
            self.credit = 0;
        }
    }

    /// Forgets every node, and asks only that a stable state offers all these `initials`, which ascend, after a trace.
    pub(super) fn demand_after(&mut self, trace: &[EventId], initials: &[EventId]) {
        let node = |events: &[EventId], next: usize, demand| Node {
            afters: events.iter().map(|&event| Transition { event, target: StateId::new(next) }).collect(),
            ..Node::open(After::Ignored, demand)
        };
        let way = trace.iter().zip(1..).map(|(&event, next)| node(&[event], next, Demand::Nothing));
        let last = node(initials, trace.len() + 1, Demand::OneOf([initials.into()].into()));
        self.normalising = None;
        self.replace(way.chain([last, Node::open(After::Ignored, Demand::Nothing)]));
    }

    /// Normalises a little, so that a small specification is minimal before a search starts.
    pub(super) fn warm_up(&mut self, compiler: &mut Compiler) -> Result<()> {
        self.speculate(compiler, EAGER_NORMALISING_WORK * compiler.eager_states as u64)
    }

    fn replace(&mut self, nodes: impl Iterator<Item = Node>) {
        self.nodes = nodes.map(|node| Some(Arc::new(node))).collect();
        self.log = (0..self.nodes.len()).map(StateId::new).collect();
        self.chaos.clear();
        self.version += 1;
    }

    /// Makes sure that the nodes are right about these events, which are all that a process has so far.
    pub(super) fn meet(&mut self, compiler: &Compiler, events: &[EventId]) {
        let faults: Vec<_> =
            events.iter().copied().filter(|&event| compiler.evaluator.fault_of(event).is_some()).collect();
        let is_open = |node: &&mut Arc<Node>| node.otherwise != After::Forbidden;
        for node in self.nodes.iter_mut().take_while(|_| !faults.is_empty()).flatten().filter(is_open) {
            let known = &mut Arc::make_mut(node).faults;
            known.extend(&faults);
            known.sort_unstable();
            known.dedup();
        }
        let (Claim::Within(_, set), [Some(node)]) = (&self.claim, &mut self.nodes[..]) else { return };
        let allowed =
            events.iter().filter(|&&event| event > EventId::TICK && compiler.evaluator.contains(*set, event));
        let afters = &mut Arc::make_mut(node).afters;
        afters.extend(allowed.map(|&event| Transition { event, target: StateId::INITIAL }));
        afters.sort_unstable();
        afters.dedup();
    }

    /// Whether the nodes that follow a stable state depend on what it offers.
    pub(super) fn sees_past_refusals(&self) -> bool {
        self.model.sees_past_refusals() && matches!(self.claim, Claim::Refines(_))
    }

    /// Whether a process with just these events can never again go wrong, once it has brought a refinement to a node.
    pub(super) fn is_lax(&self, id: StateId, node: &Node, events: &[EventId]) -> bool {
        let is_within = |loops: &[EventId]| {
            events.iter().all(|it| *it == EventId::TAU || loops.binary_search(it).is_ok())
        };
        matches!((&self.claim, self.model), (Claim::Refines(_), Model::Traces | Model::Failures))
            && node.demand == Demand::Nothing
            && (node.is_inert(id, events) || self.chaos.get(&id).is_some_and(|loops| is_within(loops)))
    }

    pub(super) fn version(&self) -> u32 {
        self.version
    }

    /// How many nodes there are so far.
    pub(super) fn extent(&self) -> Extent {
        match &self.normalising {
            Some(source) => Extent { values: source.normaliser.node_count(), growing: !self.is_complete() },
            None => Extent { values: self.nodes.len(), growing: false },
        }
    }

    /// Whether every node has been expanded, and no more can turn up.
    pub(super) fn is_complete(&self) -> bool {
        let done = |source: &Normalising| {
            source.expanded == source.normaliser.node_count() && !self.sees_past_refusals()
        };
        self.normalising.as_ref().is_none_or(done)
    }

    /// The nodes that have been expanded, from the `from`th on.
    pub(super) fn expanded(&self, from: usize) -> impl Iterator<Item = (StateId, &Arc<Node>)> {
        self.log[from..].iter().filter_map(|&id| Some((id, self.nodes[id.index()].as_ref()?)))
    }

    /// The states of the specification's process that an expanded node stands for, ascending.
    pub(super) fn members(&self, node: StateId) -> Option<&[StateId]> {
        self.normalising.as_ref().map(|source| source.normaliser.members(node))
    }

    /// A node, expanded if need be.
    pub(super) fn node(&mut self, compiler: &mut Compiler, id: StateId) -> Result<&Arc<Node>> {
        if !self.is_expanded(id) {
            self.expand(compiler, vec![id])?;
        }
        Ok(self.nodes[id.index()].as_ref().expect("a node is expanded above or from the start"))
    }

    /// A node, if it has been expanded.
    pub(super) fn known(&self, id: StateId) -> Option<&Node> {
        self.nodes.get(id.index())?.as_deref()
    }

    fn is_expanded(&self, id: StateId) -> bool {
        self.known(id).is_some()
    }

    /// Expands those of some different nodes that need it.
    pub(super) fn expand(&mut self, compiler: &mut Compiler, mut ids: Vec<StateId>) -> Result<()> {
        ids.retain(|&id| !self.is_expanded(id));
        let (before, mut rest) = (compiler.work(), &ids[..]);
        if let (Some(source), [_, _, ..]) = (&mut self.normalising, rest) {
            source.tabulate_for(compiler, rest)?;
        }
        while let (Some(source), [_, ..]) = (&mut self.normalising, rest) {
            let batch = source.expand_some(compiler, rest)?;
            self.nodes.resize(source.normaliser.node_count(), None);
            let (done, later) = rest.split_at(batch.len());
            if !self.model.sees_divergence() {
                self.chaos.extend(done.iter().filter_map(|&id| Some((id, source.chaos(compiler, id)?))));
            }
            for (id, normal) in done.iter().zip(batch) {
                let node = self.interpret(compiler, normal.afters, normal.acceptances, normal.divergent);
                self.nodes[id.index()] = Some(Arc::new(node));
            }
            self.log.extend_from_slice(done);
            rest = later;
        }
        self.credit += SPECULATION_FACTOR * (compiler.work() - before);
        Ok(())
    }

    fn interpret(
        &self,
        compiler: &Compiler,
        afters: Vec<Transition>,
        acceptances: Label,
        chaotic: bool,
    ) -> Node {
        if let Some(&fault) = afters.iter().find(|after| compiler.evaluator.fault_of(after.event).is_some()) {
            return Node { chaotic, ..Node::faulty(fault) };
        }
        let demand = match self.claim {
            Claim::Deterministic(_) => {
                Demand::OneOf([afters.iter().map(|after| after.event).collect()].into())
            }
            _ if !self.model.sees_refusals() || acceptances.first().is_some_and(|least| least.is_empty()) => {
                Demand::Nothing
            }
            _ => Demand::OneOf(acceptances),
        };
        Node { afters, chaotic, ..Node::open(After::Forbidden, demand) }
    }

    /// The node of just those stable states of `node` that offer nothing outside `offer`.
    pub(super) fn restrict(
        &mut self,
        compiler: &mut Compiler,
        node: StateId,
        offer: &[EventId],
    ) -> Result<Option<StateId>> {
        let Some(source) = &mut self.normalising else { return Ok(Some(node)) };
        source.restrict(compiler, node, offer)
    }

    /// Works ahead of a search that has followed so many more transitions. A minimal specification can make that
    /// search many times smaller, so one that has itself been costly gets a good share.
    pub(super) fn keep_up(&mut self, compiler: &mut Compiler, transitions: u64) -> Result<()> {
        let keen = if self.is_keen { self.credit.min(transitions) } else { 0 };
        let credit = self.credit - keen;
        self.speculate(compiler, transitions / TRANSITIONS_PER_SPECULATION + keen)?;
        self.credit = credit;
        Ok(())
    }

    /// Spends about this much work on rows and nodes that no search has asked for. If the process or its normal form can then be
    /// minimised, the version goes up.
    fn speculate(&mut self, compiler: &mut Compiler, work: u64) -> Result<()> {
        let end = compiler.work().saturating_add(work);
        if let Some(source) = &mut self.normalising
            && source.simplify(compiler, work)?
        {
            self.replace(std::iter::empty());
        }
        while let Some(source @ Normalising { ahead: Some(next), normaliser, .. }) = &self.normalising
            && *next < normaliser.node_count()
            && compiler.work() < end
        {
            let affordable = (end - compiler.work()) / source.work_of_a_node();
            let batch = *next
                ..normaliser
                    .node_count()
                    .min(next + affordable.clamp(1, SPECULATED_NODES.min(1 + next / 16) as u64) as usize);
            let ahead = match self.expand(compiler, batch.clone().map(StateId::new).collect()) {
                Err(error) if error.cause().is_err() => return Err(error),
                expanded => expanded.is_ok().then_some(batch.end),
            };
            self.normalising.iter_mut().for_each(|source| source.ahead = ahead);
        }
        if self.minimises
            && self.is_complete()
            && let Some(source) = self.normalising.take()
        {
            self.minimise(compiler, source.term)?;
        }
        Ok(())
    }

    fn minimise(&mut self, compiler: &Compiler, term: TermId) -> Result<()> {
        // No real node has the first of these labels, which stands for one that can never be stable.
        let never_stable: Label = [[EventId::TAU].into()].into();
        let (anything, mut whole) = (Label::from([[].into()]), Lts::default());
        for (id, node) in self.expanded(0) {
            // A τ-loop marks a node as chaotic, and a label gives its demand.
            let mark = node.chaotic.then_some(Transition { event: EventId::TAU, target: id });
            whole.set_row(id, node.afters.iter().copied().chain(mark));
            match &node.demand {
                _ if node.chaotic || !self.model.sees_refusals() => {}
                Demand::OneOf(sets) => {
                    whole.set_shared_label(id, if sets.is_empty() { &never_stable } else { sets })
                }
                _ => whole.set_shared_label(id, &anything),
            }
        }
        let Some(least) =
            compress_process(compiler, (term, &whole), Compression::StrongBisimulation, self.model)?
        else {
            return Ok(());
        };
        let node = |state| {
            let sets = match least.shared_label(state) {
                _ if !self.model.sees_refusals() => Label::default(),
                Some(label) if *label == never_stable => Label::default(),
                Some(label) => label.clone(),
                None => [least.initials(state).collect()].into(),
            };
            self.interpret(compiler, least.visible(state).to_vec(), sets, !least.taus(state).is_empty())
        };
        let nodes: Vec<_> = least.states().map(node).collect();
        self.replace(nodes.into_iter());
        Ok(())
    }
}
