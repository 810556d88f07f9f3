//! Compares the checker with a slow, plain semantics that shares none of its code.
//!
//! Every run tries the same cases. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` ask for more, or for others.

mod chase;
mod comparison;
mod compressions;
mod counterexample;
mod determinism;
mod errors;
mod examples;
mod functional;
mod hints;
mod late_evaluation;
mod laws;
mod movers;
mod networks;
mod operators;
mod padding;
mod pitfalls;
mod priorities;
mod random;
mod reductions;
mod reference;
mod scripts;
mod specifications;
mod symmetry;
mod text;
mod wrappers;
