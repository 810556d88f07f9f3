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
//! | check assertions, evaluate expressions and read counterexamples | [`check`], [`model`], [`value`] |
//! | load a script with constants replaced, and show its errors | [`types`], [`syntax`] |
//! | limit time, states and memory, follow progress, or cancel | [`limits`], [`monitor`] |
//! | get the graph of a process, or step through it | [`explore`] |
//! | check folders of scripts against a baseline | [`suite`] |
//! | run assertions under `cargo test` | [`testing`] |
//! | write text, FDR's formats, JUnit, HTML, DOT and SVG | [`report`], [`diagram`] |
//!
//! # Features
//!
//! All but `mpi` are on by default. With `default-features = false`, only the checker is built, with its text reports.
//!
//! | Feature | Adds |
//! |---|---|
//! | `formats` | baselines, FDR's formats, JUnit, HTML and SVG |
//! | `harness` | `testing::harness` |
//! | `cli` | the commands |
//! | `android` | the Android side |
//! | `mpi` | checks on a cluster, in the commands |
#![cfg_attr(
    feature = "android",
    doc = "
# The Android side

| To | See |
|---|---|
| go from two APKs to tests in one call | [`pipeline`] |
| find what changed between two APKs, and scenarios that reach it | [`android`], [`scenario`] |
| read Python page objects, and find routes between pages | [`pages`], [`route`] |
| write pytest files | [`testgen`] |
| run them, and measure how much of the change they cover | [`device`] |"
)]
#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

#[cfg(feature = "android")]
#[doc(inline)]
pub use aeting_android::{android, device, pages, pipeline, route, scenario, testgen};
#[doc(inline)]
pub use aeting_csp::{check, explore, limits, monitor, value};
#[doc(inline)]
pub use aeting_cspm::{model, types};
#[doc(inline)]
pub use aeting_report::{diagram, report, suite, testing};

/// The text of scripts: where it comes from, its assertions, and its errors with their places.
pub mod syntax {
    #[doc(inline)]
    pub use aeting_cspm::syntax::{
        Assertion, Buffers, Code, Diagnostic, Diagnostics, Disk, ExprId, Files, Location, MAX_NESTING, Print,
        Property, SourceMap, Span, check_syntax,
    };
}

#[cfg(feature = "cli")]
use {
    aeting_cspm::text,
    aeting_report::{files, repl},
};

// This is public for the binaries and the Python package alone, and may change in any release.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod commands;

/// Runs the Rust examples of the manual.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
#[cfg_attr(feature = "android", doc = include_str!("../docs/python.md"))]
struct Manual;
