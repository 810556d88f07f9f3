//! The space that a check searches: the states of a network, each paired with a node of the specification.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::node::{Demand, Node};
use super::specification::Specification;
use crate::compile::{Generator, Offer};
use crate::ids::{EventId, StateId};
use crate::lts::{Acceptance, After};
use crate::model::Model;
use crate::search::{BATCH, Expansion, Moves, Space, Width};
use crate::tuning::DENSE_PAIRS;

/// A node, made ready for one set of rules.
#[derive(Clone)]
struct Guard {
    node: Arc<Node>,
    /// What it makes of each rule, unless that is too much to keep.
    dense: Option<Box<[After]>>,
    /// Whether no event moves it, and it forbids no rule.
    inert: bool,
    /// Whether no state that is paired with it can lead to a fault, so that the search need go no further.
    end: bool,
    /// Whether it demands something of a stable state. This is kept here so that most states never read the node.
    demands: bool,
}

/// The copy of a specification that the threads of a search read.
#[derive(Default)]
pub(super) struct Watch {
    guards: Vec<Option<Guard>>,
    followed: usize,
    dense_pairs: usize,
    /// An end that moves are not followed into. A minimal specification has only one.
    end: Option<StateId>,
    /// In a model that sees past refusals: whether the trace goes on from the restricted node.
    refusal_testing: Option<bool>,
    restrictions: FxHashMap<StateId, FxHashMap<Acceptance, Option<StateId>>>,
}

impl Watch {
    /// The watch of a specification that is given as a table: what each node makes of each rule.
    pub(super) fn of_table(nodes: impl Iterator<Item = Box<[After]>>) -> Self {
        let node = Arc::new(Node::open(After::Forbidden, Demand::Nothing));
        let guard = |dense| Guard { node: node.clone(), dense, inert: false, end: false, demands: false };
        Self { guards: nodes.map(Some).map(guard).map(Some).collect(), ..Self::default() }
    }

    pub(super) fn new(specification: &Specification) -> Self {
        let testing = matches!(specification.model, Model::RefusalTesting | Model::RefusalTestingDivergences);
        Self { refusal_testing: specification.sees_past_refusals().then_some(testing), ..Self::default() }
    }

    /// Forgets what depends on the numbers of the rules.
    pub(super) fn forget_rules(&mut self) {
        (self.guards, self.followed, self.dense_pairs, self.end) = (Vec::new(), 0, 0, None);
    }

    /// Takes in the nodes that have been expanded since last time, for rules with these events. If those are `all`
    /// that there will ever be, a node that allows each of them for ever is an end.
    pub(super) fn follow(&mut self, specification: &Specification, events: &[EventId], all: bool) {
        let is_end = |id, node: &Node| node.chaotic || all && specification.is_lax(id, node, events);
        let mut fresh = specification.expanded(self.followed).filter(|_| all);
        self.end = self.end.or_else(|| fresh.find(|&(id, node)| is_end(id, node)).map(|(id, _)| id));
        for (id, node) in specification.expanded(self.followed) {
            self.followed += 1;
            self.dense_pairs += events.len();
            let dense: Option<Box<[After]>> = (self.dense_pairs <= DENSE_PAIRS.max(events.len()))
                .then(|| events.iter().map(|&event| self.after(node, id, event)).collect());
            let (inert, demands) = (node.is_inert(id, events), node.demand != Demand::Nothing);
            let end = is_end(id, node);
            self.guards.resize(self.guards.len().max(id.index() + 1), None);
            self.guards[id.index()] = Some(Guard { node: Arc::clone(node), dense, inert, end, demands });
        }
    }

    /// What a node, whose number is `own`, makes of an event, for the purposes of the search.
    #[inline(always)]
    fn after(&self, node: &Node, own: StateId, event: EventId) -> After {
        match node.after(own, event) {
            After::Node(next) if Some(next) == self.end => After::Ignored,
            after => after,
        }
    }

    pub(super) fn note_restriction(&mut self, node: StateId, offer: Acceptance, restricted: Option<StateId>) {
        self.restrictions.entry(node).or_default().insert(offer, restricted);
    }

    #[inline(always)]
    fn guard(&self, node: StateId) -> Result<&Guard, Box<Finding>> {
        match self.guards.get(node.index()) {
            Some(Some(guard)) => Ok(guard),
            _ => Err(Box::new(Finding::Lacks(Lack::Node(node)))),
        }
    }
}

/// What must be worked out before a state can be expanded.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Lack {
    Rows,
    Node(StateId),
    Restriction(StateId, Acceptance),
}

/// What a state shows to be wrong.
#[derive(Debug)]
pub(super) enum Fault {
    /// It can stably offer too little.
    Refusal(Offer),
    /// A move by this rule, to this state, is forbidden: outright, or after this stable offer.
    Move { rule: u32, target: Vec<u64>, after: Option<Acceptance> },
}

/// Why a state has no moves to follow.
#[derive(Debug)]
pub(super) enum Finding {
    Lacks(Lack),
    Fault(Fault),
}

/// A network under the watch of a specification.
#[derive(Clone, Copy)]
pub(super) struct Product<'a> {
    pub(super) generator: &'a Generator,
    pub(super) watch: &'a Watch,
}

impl Product<'_> {
    /// The node of the specification that a state is paired with.
    #[inline(always)]
    pub(super) fn node(&self, width: impl Width, state: &[u64]) -> StateId {
        StateId::new(self.generator.layout.observer.get(width, state))
    }

    /// Whether a refusal is observed before every event.
    pub(super) fn is_refusal_testing(&self) -> bool {
        self.watch.refusal_testing == Some(true)
    }

    /// Appends all the moves of a state, unless something is missing or wrong.
    #[inline(always)]
    pub(super) fn examine<W: Width>(
        &self,
        width: W,
        state: &[u64],
        moves: &mut Moves,
    ) -> Result<(), Box<Finding>> {
        let (own, from) = (self.node(width, state), moves.len());
        let guard = self.watch.guard(own)?;
        if guard.end {
            return Ok(());
        }
        if !self.generator.expand(width, state, moves) {
            return Err(Box::new(Finding::Lacks(Lack::Rows)));
        }
        if let Some(testing) = self.watch.refusal_testing {
            return self.look_past_refusal(width, own, testing, moves, from);
        }
        self.vet(width, state, guard, (moves.labels(from), moves))?;
        if guard.inert { Ok(()) } else { self.advance(width, (own, own), guard, moves, from) }
    }

    /// Checks what a state offers by these rules.
    #[inline(always)]
    fn vet(
        &self,
        width: impl Width,
        state: &[u64],
        guard: &Guard,
        (rules, moves): (&[u32], &Moves),
    ) -> Result<(), Box<Finding>> {
        let is_live =
            || guard.node.demand == Demand::AnyEvent && !rules.is_empty() && !self.generator.is_labelled();
        if !guard.demands || guard.inert && is_live() {
            return Ok(());
        }
        self.test_offers(width, state, &guard.node.demand, (rules, moves))
    }

    fn test_offers(
        &self,
        width: impl Width,
        state: &[u64],
        demand: &Demand,
        rules: (&[u32], &Moves),
    ) -> Result<(), Box<Finding>> {
        match self.generator.poor_offer(width, state, rules, |offer| demand.is_met(offer)) {
            Some(offer) => Err(Box::new(Finding::Fault(Fault::Refusal(offer)))),
            None => Ok(()),
        }
    }

    /// Moves the node of each target from `own` to wherever `guard`, the guard of node `judge`, says.
    #[inline(always)]
    fn advance<W: Width>(
        &self,
        width: W,
        (own, judge): (StateId, StateId),
        guard: &Guard,
        moves: &mut Moves,
        from: usize,
    ) -> Result<(), Box<Finding>> {
        let (field, mut fault) = (self.generator.layout.observer, None);
        moves.retain(
            width,
            from,
            #[inline(always)]
            |rule, target| {
                let after = self.after(judge, guard, rule);
                match after {
                    After::Node(next) => field.add(width, target, next.0.wrapping_sub(own.0) as i32),
                    After::Forbidden if fault.is_none() => fault = Some(forbidden(rule, target, None)),
                    _ => {}
                }
                matches!(after, After::Node(_))
            },
        );
        fault.map_or(Ok(()), Err)
    }

    /// As [`Self::advance`], for a batch with these nodes. It gives up if a move is forbidden.
    #[inline(always)]
    fn advance_all(&self, width: impl Width, guards: &[(StateId, &Guard); BATCH], moves: &mut Moves) -> bool {
        let (field, origins) = (self.generator.layout.observer, std::mem::take(&mut moves.origins));
        let (mut all, mut allowed) = (true, true);
        for ((rule, target), origin) in moves.iter_mut(width, 0).zip(&origins) {
            let (own, guard) = guards[origin.state()];
            match self.after(own, guard, rule) {
                After::Node(next) => field.add(width, target, next.0.wrapping_sub(own.0) as i32),
                after => (all, allowed) = (false, allowed && after == After::Ignored),
            }
        }
        if allowed && !all {
            let mut guards = origins.iter().map(|origin| guards[origin.state()]);
            moves.retain(width, 0, |rule, _| {
                guards.next().is_some_and(|(own, guard)| self.after(own, guard, rule) != After::Ignored)
            });
        }
        moves.origins = origins;
        allowed
    }

    #[inline(always)]
    fn after(&self, judge: StateId, guard: &Guard, rule: u32) -> After {
        match &guard.dense {
            Some(dense) => dense[rule as usize],
            None => self.watch.after(&guard.node, judge, self.generator.events[rule as usize]),
        }
    }

    /// A stable state must be matched by stable states of the specification that offer no more, and one of those must
    /// have each of its events. In refusal testing the trace goes on from them alone.
    fn look_past_refusal<W: Width>(
        &self,
        width: W,
        own: StateId,
        testing: bool,
        moves: &mut Moves,
        from: usize,
    ) -> Result<(), Box<Finding>> {
        let mut judge = own;
        if let Some(offer) = self.generator.plain_offer(moves.labels(from)) {
            let restricted = match self.watch.restrictions.get(&own).and_then(|known| known.get(&offer[..])) {
                None => return Err(Box::new(Finding::Lacks(Lack::Restriction(own, offer[..].into())))),
                Some(None) => {
                    let offer = Offer { events: offer[..].into(), settled: Vec::new() };
                    return Err(Box::new(Finding::Fault(Fault::Refusal(offer))));
                }
                Some(&Some(restricted)) => restricted,
            };
            let (narrow, wide) = (&self.watch.guard(restricted)?.node, &self.watch.guard(own)?.node);
            for (rule, target) in moves.iter(width).skip(from) {
                let event = self.generator.events[rule as usize];
                if narrow.after(restricted, event) == After::Forbidden {
                    let possible = wide.after(own, event) != After::Forbidden;
                    return Err(forbidden(rule, target, possible.then(|| offer[..].into())));
                }
            }
            judge = if testing { restricted } else { own };
        }
        self.advance(width, (own, judge), self.watch.guard(judge)?, moves, from)
    }
}

#[cold]
fn forbidden(rule: u32, target: &[u64], after: Option<Acceptance>) -> Box<Finding> {
    Box::new(Finding::Fault(Fault::Move { rule, target: target.to_vec(), after }))
}

impl Space for Product<'_> {
    #[inline(always)]
    fn expand<W: Width>(&self, width: W, state: &[u64], moves: &mut Moves) -> Expansion {
        match self.examine(width, state, moves) {
            Ok(()) => Expansion::Done,
            Err(finding) if matches!(*finding, Finding::Lacks(_)) => Expansion::Pending,
            Err(_) => Expansion::Bad,
        }
    }

    #[inline(always)]
    fn expand_all<W: Width>(&self, width: W, states: &[u64], moves: &mut Moves) -> bool {
        if !self.generator.takes_batches::<W>() || self.watch.refusal_testing.is_some() {
            return false;
        }
        let Some(Some(any)) = self.watch.guards.first() else { return false };
        let (mut guards, mut inert) = ([(StateId::INITIAL, any); BATCH], true);
        for (slot, state) in guards.iter_mut().zip(states.chunks_exact(width.words())) {
            let own = self.node(width, state);
            let Some(Some(guard @ Guard { end: false, .. })) = self.watch.guards.get(own.index()) else {
                return false;
            };
            (*slot, inert) = ((own, guard), inert & guard.inert);
        }
        self.generator.expand_all(width, states, moves);
        let (rules, mut from) = (moves.labels(0), 0);
        for ((state, (_, guard)), &end) in states.chunks_exact(width.words()).zip(&guards).zip(&moves.ends) {
            if self.vet(width, state, guard, (&rules[from..end as usize], moves)).is_err() {
                return false;
            }
            from = end as usize;
        }
        inert || self.advance_all(width, &guards, moves)
    }
}

/// The τ steps of a product that could lie on a cycle. They leave the node as it is.
pub(super) struct TauMoves<'a> {
    pub(super) product: Product<'a>,
    /// The generator of just the suspect rules, unless a priority makes those depend on the others.
    pub(super) generator: Option<&'a Generator>,
    pub(super) suspects: &'a [bool],
}

impl Space for TauMoves<'_> {
    #[inline(always)]
    fn expand<W: Width>(&self, width: W, state: &[u64], moves: &mut Moves) -> Expansion {
        let from = moves.len();
        let watched = matches!(self.product.watch.guards.get(self.product.node(width, state).index()), Some(Some(guard)) if !guard.end);
        if watched
            && self.generator.unwrap_or(self.product.generator).expand(width, state, moves)
            && self.generator.is_none()
        {
            moves.retain(width, from, |rule, _| self.suspects[rule as usize]);
        }
        Expansion::Done
    }
}
