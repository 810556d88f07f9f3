//! A CSPm refinement checker, and change-driven Android test generation built on it.
//!
//! A [`Session`](check::Session) holds a script and answers questions about it:
//!
//! ```
//! use aeting::check::{Options, Session};
//!
//! let script = "
//! channel coin, tea
//! Machine = coin -> (tea -> Machine |~| STOP)
//! assert Machine :[deadlock free]";
//! let mut session = Session::from_source("machine.csp", script)?;
//!
//! let outcome = session.check(0, &Options::default());
//! assert_eq!(outcome.holds(), Some(false));
//! let trace: Vec<_> = outcome.counterexamples[0].trace().map(|event| event.name()).collect();
//! assert_eq!(trace, ["coin"]);
//! # Ok::<(), aeting::syntax::Diagnostics>(())
//! ```
//!
//! # The checker
//!
//! | To | See |
//! |---|---|
//! | check assertions, evaluate expressions and read counterexamples | [`check`], [`model`] |
//! | load a script with constants replaced, and show its errors | [`types`], [`syntax`] |
//! | limit time, states and memory, follow progress, or cancel | [`limits`], [`monitor`] |
//! | get the graph of a process, or step through it | [`explore`] |
//! | check folders of scripts against a baseline | [`suite`] |
//! | run assertions under `cargo test` | [`testing`] |
//! | write text, FDR's formats, JUnit, HTML, DOT and SVG | [`report`], [`diagram`] |
//!
//! # The Android side
//!
//! This is the default feature `android`. With `default-features = false`, only the checker is built.
#![cfg_attr(
    feature = "android",
    doc = "
| To | See |
|---|---|
| find what changed between two APKs, and scenarios that reach it | [`android`], [`scenario`] |
| read Python page objects, and find routes between pages | [`pages`], [`route`] |
| write pytest files | [`testgen`] |
| run them, and measure how much of the change they cover | [`device`] |"
)]

// A module imports only from the groups above its own, and from its own without a cycle. The hidden ones are
// public for the commands, tests and benchmarks alone, and may change in any release.

pub mod diagram;
#[doc(hidden)]
pub mod ids;
pub mod model;
pub mod monitor;
#[doc(hidden)]
pub mod text;

pub mod syntax;
pub mod types;

mod eval;
#[doc(hidden)]
pub mod lts;
mod search;

mod compile;
mod reduce;

pub mod check;

pub mod explore;
pub mod limits;
pub mod suite;

pub mod report;

#[doc(hidden)]
pub mod repl;
pub mod testing;

#[cfg(feature = "android")]
pub mod route;
#[cfg(feature = "android")]
pub mod scenario;

#[cfg(feature = "android")]
pub mod android;
#[cfg(feature = "android")]
pub mod pages;

#[cfg(feature = "android")]
pub mod device;
#[cfg(feature = "android")]
pub mod testgen;

#[cfg(feature = "python")]
mod python;
// The wheel compiles the commands in, and they name the library from outside.
#[cfg(feature = "python")]
extern crate self as aeting;
