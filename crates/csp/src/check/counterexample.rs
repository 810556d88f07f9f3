//! A behaviour that refutes a claim, in the user's own names.

use std::fmt;
use std::sync::Arc;

use super::Standing;
use crate::ids::EventId;
use crate::syntax::Span;
use crate::value::Dotted;

/// An event, τ or ✓, with its name and its fields.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    pub(super) id: EventId,
    pub(super) value: Arc<Dotted>,
}

impl Event {
    /// Its number, which is the same throughout one session: 0 for τ and 1 for ✓.
    pub fn number(&self) -> usize {
        self.id.index()
    }

    /// As a script would write it, or `τ` or `✓`.
    pub fn name(&self) -> &str {
        &self.value.text
    }

    /// Its channel and its fields.
    pub fn value(&self) -> &Dotted {
        &self.value
    }

    /// Whether it is the internal action.
    pub fn is_tau(&self) -> bool {
        self.id == EventId::TAU
    }

    /// Whether it is termination.
    pub fn is_tick(&self) -> bool {
        self.id == EventId::TICK
    }
}

impl std::hash::Hash for Event {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.id.hash(hasher);
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// One move of the checked process.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Move {
    /// What the whole process shows.
    pub event: Event,
    /// The same, or for a τ the event that was hidden. A τ inside one leaf stays τ.
    pub revealed: Event,
    /// The components that took part, operators and leaves alike, ascending.
    pub shares: Vec<Share>,
}

impl Move {
    /// The part of the component of this index, if it took one.
    pub fn share(&self, component: usize) -> Option<&Share> {
        self.shares.binary_search_by_key(&component, |share| share.component).ok().map(|at| &self.shares[at])
    }
}

/// One component's part in a [`Move`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Share {
    /// An index into [`Counterexample::components`].
    pub component: usize,
    /// The event as this component shows it.
    pub event: Event,
    /// For a leaf, the name of the state that it reaches, if that has one.
    pub state: Option<String>,
    /// The prefix that it performs, or the definition that it is in if several could be that one, or [`Span::NONE`].
    pub place: Span,
}

/// An operator or a leaf of the checked process. A compression is an operator, unless it is too large to look into.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Component {
    /// As the user wrote it, such as `Phil(3)`, if it has a name.
    pub name: Option<String>,
    /// Its name, or else the top of its structure, such as `normal(Cell(3) \ …)`.
    pub sketch: String,
    /// Its operands, as indices into [`Counterexample::components`]. A leaf has none.
    pub operands: Vec<usize>,
    /// The events that it offers after the trace, in the order of their values.
    pub offers: Vec<Event>,
    /// For a leaf, the offers that wait for other components, with their indices.
    pub waits: Vec<(Event, Vec<usize>)>,
    /// For a leaf with an offer that the alphabet given to it leaves out, that alphabet.
    pub alphabet: Option<Vec<Event>>,
    /// Whether it has started, and has not been left behind by a choice or a sequence above it.
    pub is_running: bool,
    /// Its definition, or [`Span::NONE`].
    pub place: Span,
}

/// What is wrong at the end of a trace.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Violation {
    /// The process can make this move, and the specification cannot.
    Event(Move),
    /// The process can stably offer just these events, and the specification cannot refuse all the others.
    Refusal(Vec<Event>),
    /// The process can stably offer just `offered` and then make `next`. The specification cannot do both.
    Revival {
        /// The stable offer.
        offered: Vec<Event>,
        /// The move after it.
        next: Move,
    },
    /// The process can do nothing more. If the trace ends in ✓, that is because it has terminated.
    Deadlock,
    /// The moves from this index on are τ steps that can repeat for ever.
    Divergence(usize),
    /// After these visible events the process can perform `event`, and can also stably offer just `offered`.
    Nondeterminism {
        /// The event that is both possible and refusable.
        event: Event,
        /// The stable offer without it.
        offered: Vec<Event>,
    },
    /// The process lacks the claimed trace: this one is its longest prefix, and `0` cannot follow.
    Missing(Event),
    /// The moves are a fair run on which an LTL formula is false.
    Run {
        /// The moves from this index on repeat for ever. With none, the process can do nothing after them.
        loop_start: Option<usize>,
    },
}

/// What the specification allows after the trace of a counterexample.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Allowed {
    /// The specification, as the user wrote it, if it has a name.
    pub name: Option<String>,
    /// The events that can come next.
    pub initials: Vec<Event>,
    /// Whether those are just the ones that the process has anywhere, as they are for `CHAOS` and `RUN`.
    pub is_partial: bool,
    /// Its minimal acceptances, outside the traces model.
    pub acceptances: Vec<Vec<Event>>,
    /// Each state that the trace can lead it to, by its components. There are none if it is too large to follow.
    pub states: Vec<Vec<Standing>>,
}

/// A behaviour that refutes a claim.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counterexample {
    /// The moves from the start, τ steps included.
    pub moves: Vec<Move>,
    /// What is then wrong.
    pub violation: Violation,
    /// The structure of the checked process, which is itself the first. An operator comes before its operands.
    pub components: Vec<Component>,
    /// For a refinement, what the specification allows instead.
    pub allowed: Option<Allowed>,
    /// In refusal testing, the index of each move that left a stable state, and what that state offered.
    pub refusals: Vec<(usize, Vec<Event>)>,
    /// Whether a refusal is at fault where a component offers both ✓ and another move, which checkers read differently.
    pub mixes_termination: bool,
}

impl Counterexample {
    /// The visible events from the start.
    pub fn trace(&self) -> impl Iterator<Item = &Event> {
        self.moves.iter().map(|step| &step.event).filter(|event| !event.is_tau())
    }

    /// Whether this is a deadlock only because the process has terminated.
    pub fn is_termination(&self) -> bool {
        self.violation == Violation::Deadlock && self.trace().last().is_some_and(Event::is_tick)
    }
}
