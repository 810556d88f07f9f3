//! The engine: from a typed script to verdicts and counterexamples. Use it through the crate `aeting`.
//!
//! Without the feature `os`, it uses no file, thread or clock of the system, and builds for WebAssembly.

// A module imports only from the groups above its own.

use aeting_cspm::{model, stack, syntax, text, types};
use aeting_search as search;
pub use aeting_search::monitor;

pub mod clock;
pub mod ids;
mod tuning;
pub mod value;

mod eval;
pub mod lts;

mod compile;
mod reduce;

pub mod check;

pub mod explore;
pub mod limits;
