//! Suites, baselines, output formats and diagrams. Use them through the crate `aeting`.

#![cfg_attr(not(test), warn(clippy::disallowed_methods))]
// Some private items serve only the optional formats. A build with the formats still finds dead code.
#![cfg_attr(not(feature = "formats"), allow(dead_code, unused_imports))]

use aeting_csp::{check, clock, explore, limits};
use aeting_cspm::{syntax, text, types};

pub mod diagram;
pub mod files;
pub mod repl;
pub mod report;
pub mod suite;
pub mod testing;
