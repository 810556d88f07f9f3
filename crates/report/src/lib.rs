//! Suites, baselines, output formats and diagrams. Use them through the crate `aeting`.

use aeting_csp::{check, explore, limits};
use aeting_cspm::{syntax, text, types};

pub mod diagram;
pub mod files;
pub mod repl;
pub mod report;
pub mod suite;
pub mod testing;
