//! Symmetry reduction (Ip and Dill, "Better verification through symmetry", 1996; Gibson-Robinson and Lowe, "Symmetry
//! reduction in CSP model checking", 2019).
//!
//! If exchanging two values maps the leaves' tables, the rules and the specification onto themselves, then it maps
//! each run to a run and each fault to a fault. A search then needs only one state of each orbit.
//!
//! [`Candidates`] guesses which values to exchange, and [`Structure`] and [`Table`] prove a guess or refute it. The
//! swaps of one value with each other of a set generate all the permutations of the set. [`Representatives`] reaches
//! a state's representative by those proved swaps alone, so a poor choice costs states and never a verdict.

mod automorphism;
mod candidates;
mod colouring;
mod independence;
mod orbits;
mod representatives;
mod roles;
mod table;

pub(crate) use automorphism::{Automorphism, Mismatch, Structure};
pub(crate) use candidates::{Candidates, EventMap, ValueSet};
pub(crate) use independence::is_independent;
pub(crate) use orbits::NodeOrbits;
pub(crate) use representatives::{Generators, NodeAction, Representatives};
pub(crate) use table::Table;

/// Hashes a pair. Sums of these stand for multisets. A collision can only hide a symmetry or split an orbit.
#[inline(always)]
fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x243f_6a88_85a3_08d3) * u128::from(b ^ 0x9e37_79b9_7f4a_7c15);
    product as u64 ^ (product >> 64) as u64
}

fn sum(hashes: impl IntoIterator<Item = u64>) -> u64 {
    hashes.into_iter().fold(0, u64::wrapping_add)
}

/// The number of different colours.
fn distinct(colours: &[u64]) -> usize {
    colours.iter().collect::<rustc_hash::FxHashSet<_>>().len()
}
