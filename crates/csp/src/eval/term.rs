//! Process terms: what evaluating a process gives, and what the compiler steps. Terms are hash-consed, so
//! equal ids mean equal states.

use std::rc::Rc;

use crate::ids::{EventId, StateId, id};
use crate::lts::Compression;

id! {
    /// A process. It may be deferred (a call, or code with its live variables) until it is forced.
    pub(crate) TermId
}

id! {
    /// A set of events, perhaps too large to list.
    pub(crate) EventSetId
}

id! {
    /// A relation between events: a renaming, or the links of a linked parallel.
    pub(crate) RelationId
}

id! {
    /// A priority order on events.
    pub(crate) OrderId
}

id! {
    /// A compiled machine. The evaluator only carries these.
    pub(crate) MachineId
}

impl TermId {
    /// The empty offer, which is also what follows ✓.
    pub(crate) const STOP: Self = Self(0);
    /// ✓, and then [`Self::STOP`].
    pub(super) const SKIP: Self = Self(1);
}

/// The head of a forced process. Operands and targets may still be deferred.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Term {
    /// Exactly these transitions, sorted and distinct: `STOP`, `SKIP`, `DIV`, prefixes, external choices of
    /// prefixes, and internal choices (all τ).
    Offer(Rc<[(EventId, TermId)]>),
    /// A prefix that inputs very many values, which are not listed until that is needed. It holds the deferred process
    /// that lists them.
    Input(TermId),
    /// `RUN(A)`.
    Run(EventSetId),
    /// `CHAOS(A)`.
    Chaos(EventSetId),
    /// An operator over its operands.
    Apply(Operator, Rc<[TermId]>),
    /// A function of a whole machine.
    Wrap(Wrapper, TermId),
    /// A state of a compiled machine. Only the compiler makes these.
    State(MachineId, StateId),
}

impl Term {
    /// Whether it is a choice among branches that are kept in no meaningful order.
    pub(crate) fn is_choice(&self) -> bool {
        match self {
            Self::Offer(row) => row.len() > 1,
            Self::Input(_) => true,
            term => {
                matches!(term, Self::Apply(Operator::ExternalChoice | Operator::SynchronisingChoice(_), _))
            }
        }
    }
}

/// An operator whose transitions follow from those of its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operator {
    /// `[]`, over any number of operands.
    ExternalChoice,
    /// `[+ A +]`, over one or more.
    SynchronisingChoice(EventSetId),
    /// `[>`, over two.
    Sliding,
    /// `;`, over two.
    Sequence,
    /// `/\`, over two.
    Interrupt,
    /// `/+ A +\`, over two.
    SynchronisingInterrupt(EventSetId),
    /// `[| A |>`, over two.
    Exception(EventSetId),
    /// `\ A`, over one.
    Hide(EventSetId),
    /// `|\ A`, over one.
    Project(EventSetId),
    /// `[[ .. ]]`, over one.
    Rename(RelationId),
    /// `[| A |]`, and `|||` with the empty set, over one or more.
    Parallel(EventSetId),
    /// `||`, with an alphabet for each of one or more operands.
    Alphabetised(Rc<[EventSetId]>),
    /// `[ <-> ]`, over two.
    Linked(RelationId),
}

/// A function that needs its argument as a machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Wrapper {
    /// A compression of the whole machine.
    Compress(Compression),
    /// `lazyenumerate`.
    LazyEnumerate,
    /// `lazynorm`.
    LazyNormal,
    /// `chase` and `chase_nocache`.
    Chase,
    /// `prioritise`, its relatives, and `timed_priority`.
    Prioritise(OrderId),
    /// `trace_watchdog(_, A, bark)`.
    TraceWatchdog(EventSetId, EventId),
    /// `failure_watchdog(_, A, bark)`.
    FailureWatchdog(EventSetId, EventId),
}
