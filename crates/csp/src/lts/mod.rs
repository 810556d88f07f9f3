//! Explicit transition systems, their normal forms and their compressions. Nothing here knows CSPm.

mod acceptance;
mod branching;
mod budget;
mod chaos;
mod chunks;
mod components;
mod compress;
mod diamond;
mod fingerprints;
mod graph;
mod marks;
mod node_reader;
mod normal;
mod normaliser;
mod partition;
mod quotient;
mod refinement;
mod stability;
mod strong;
mod subsets;
mod tau_loops;
mod unlabel;
mod watchdog;
mod weak;

pub(crate) use acceptance::{is_subset, minimal_acceptances};
pub(crate) use chaos::chaos_loops;
pub use components::components;
pub use compress::compress;
pub(crate) use compress::minimise;
pub(crate) use graph::Label;
pub use graph::{Acceptance, Lts, Transition};
pub(crate) use normal::normalise_keeping_divergence;
pub(crate) use normaliser::{Node, Normaliser, Rows};
pub(crate) use refinement::SHARED_STATES;
pub(crate) use unlabel::unlabel;
pub use watchdog::{failure_watchdog, trace_watchdog};

/// What a node of a specification makes of an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum After {
    /// It allows the event, and goes to this node.
    Node(crate::ids::StateId),
    /// The event refutes the claim.
    Forbidden,
    /// The claim says nothing about what follows, so a search does not follow the event.
    Ignored,
}

/// A function from machines to machines that keeps their meaning (all but `Deter`, which refines it).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Compression {
    /// `sbisim`: the quotient by strong bisimulation.
    StrongBisimulation,
    /// `dbisim`: the quotient by divergence-respecting delay bisimulation.
    DelayBisimulation,
    /// `wbisim`: the quotient by divergence-respecting weak bisimulation.
    WeakBisimulation,
    /// `tau_loop_factor`: each τ-cycle merged into one state.
    TauLoopFactor,
    /// `diamond`: τ removed, with acceptances kept as labels.
    Diamond,
    /// `normal` and `model_compress`: the minimal deterministic machine.
    Normal,
    /// `explicate`: the machine as a table.
    Explicate,
    /// `deter`: a deterministic refinement.
    Deter,
}
