//! Explicit transition systems, their normal forms and their compressions. Nothing here knows CSPm.

mod graph;

pub use graph::{Acceptance, Lts, Transition};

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
