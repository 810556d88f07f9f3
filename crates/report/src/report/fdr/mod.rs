//! Results as FDR's `refines` command writes them.

mod behaviour;
mod document;
mod encoding;
pub mod plain;

pub use document::Document;
pub use encoding::Encoding;

/// Who we are, where FDR says who it is. Clients look for the number after `Version`.
#[doc(hidden)]
pub const NOTICE: &str =
    concat!("AETing Version ", env!("CARGO_PKG_VERSION"), ", an open CSPm refinement checker");

/// The terms of use.
#[doc(hidden)]
pub const LICENCE: &str = env!("CARGO_PKG_LICENSE");

/// What to add to the plainest output.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dialect {
    /// Leave out counterexamples.
    pub brief: bool,
    /// Give the behaviour of each component.
    pub divide: bool,
    /// Among the components, show each leaf inside the `sbisim` that minimises it.
    pub wrap_leaves: bool,
    /// Give the trace with hidden events named.
    pub reveal_taus: bool,
    /// Add the keys that FDR does not have.
    pub extended: bool,
}
