//! The engine: from a typed script to verdicts and counterexamples. Use it through the crate `aeting`.

// A module imports only from the groups above its own.

use aeting_cspm::{model, syntax, text, types};
use aeting_search as search;
pub use aeting_search::monitor;

pub mod ids;
mod tuning;

mod eval;
pub mod lts;

mod compile;
mod reduce;

pub mod check;

pub mod explore;
pub mod limits;
