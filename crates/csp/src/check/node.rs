//! One node of a specification: which events may come next, and what a stable state must offer.

use crate::ids::{EventId, StateId};
use crate::lts::{Acceptance, After, Label, Transition, is_subset};

/// What a stable state must offer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Demand {
    Nothing,
    AnyEvent,
    /// All of one of these sets, which ascend by length and then by their events.
    OneOf(Label),
}

impl Demand {
    /// Whether an offer, ascending, is enough.
    #[inline]
    pub(super) fn is_met(&self, offer: &[EventId]) -> bool {
        match self {
            Self::Nothing => true,
            Self::AnyEvent => !offer.is_empty(),
            Self::OneOf(sets) => includes_any(offer, sets),
        }
    }
}

/// Whether an offer includes one of some sets, which ascend by length and then by their events.
fn includes_any(offer: &[EventId], mut sets: &[Acceptance]) -> bool {
    let included = |set: &Acceptance| is_subset(set.iter().copied(), offer);
    while sets.len() > 4 * (offer.len() + 2) {
        let (same, longer) = sets.split_at(sets.partition_point(|set| set.len() == sets[0].len()));
        let starting = |event: &EventId| {
            let from = &same[same.partition_point(|set| set.first() < Some(event))..];
            from.iter().take_while(|set| set.first() == Some(event)).any(included)
        };
        if same[0].is_empty() || offer.iter().any(starting) {
            return true;
        }
        sets = longer;
    }
    sets.iter().any(included)
}

/// One node of a specification.
#[derive(Clone, Debug)]
pub(super) struct Node {
    /// Ascending, with one transition for an event.
    pub(super) afters: Vec<Transition>,
    /// What becomes of any other visible event.
    pub(super) otherwise: After,
    /// What is forbidden whatever the fields above say, ascending: fault events, and τ if the node has a fault itself.
    pub(super) faults: Vec<EventId>,
    pub(super) demand: Demand,
    /// Whether everything is allowed from here on, divergence included, so that the search need go no further.
    pub(super) chaotic: bool,
}

impl Node {
    /// What this node, whose number is `own`, makes of an event or τ.
    #[inline]
    pub(super) fn after(&self, own: StateId, event: EventId) -> After {
        if self.faults.binary_search(&event).is_ok() {
            return After::Forbidden;
        }
        if event == EventId::TAU {
            return After::Node(own);
        }
        let found = self.afters.binary_search_by_key(&event, |after| after.event);
        found.map_or(self.otherwise, |at| After::Node(self.afters[at].target))
    }

    /// Whether no event moves this node, whose number is `own`, and it allows all of these.
    pub(super) fn is_inert(&self, own: StateId, events: &[EventId]) -> bool {
        self.afters.iter().all(|after| after.target == own)
            && events.iter().all(|&event| self.after(own, event) == After::Node(own))
    }

    /// The node of a specification that has this fault. It allows no move and no offer, so a search stops at any state
    /// that is paired with it.
    pub(super) fn faulty(fault: Transition) -> Self {
        let nothing = Self::open(After::Forbidden, Demand::OneOf(Label::default()));
        Self { afters: vec![fault], faults: vec![EventId::TAU, fault.event], ..nothing }
    }

    /// A node that treats every visible event alike.
    pub(super) fn open(otherwise: After, demand: Demand) -> Self {
        Self { afters: Vec::new(), otherwise, faults: Vec::new(), demand, chaotic: false }
    }
}
