//! Results, written for people and for programs.
//!
//! ```
//! use aeting::check::{Options, Session};
//! use aeting::report::{Style, text};
//!
//! let mut session = Session::from_source("stop.csp", "channel a\nassert a -> STOP :[deadlock free]")?;
//! let outcome = session.check(0, &Options::default());
//! assert!(text::outcome(&outcome, Style::default()).contains("trace: <a>"));
//! # Ok::<(), aeting::syntax::Diagnostics>(())
//! ```

pub mod coverage;
mod explanation;
#[cfg(feature = "formats")]
pub mod fdr;
pub mod graph;
#[cfg(feature = "formats")]
pub mod html;
#[cfg(feature = "formats")]
pub mod junit;
#[doc(hidden)]
pub mod probe;
pub mod profile;
mod style;
pub mod sweep;
mod table;
pub mod text;

pub use style::{Detail, Style};
