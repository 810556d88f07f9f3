//! Type inference: every error before any evaluation.

mod script;

pub use script::{Expected, Script};
