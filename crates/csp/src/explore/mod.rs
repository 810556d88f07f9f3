//! Looking at a process rather than checking it: its whole graph, or one walk through it.

mod graph;
mod probe;

pub use graph::{Graph, Transition};
pub use probe::Probe;
