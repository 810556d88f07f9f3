//! CSPm text to a name-resolved [`Program`], with includes and modules expanded.

mod builtin;
mod diagnostic;
mod program;
mod source;
mod tree;

pub use builtin::Builtin;
pub use diagnostic::{Diagnostic, Diagnostics};
pub use program::*;
pub use source::{Location, SourceMap, Span};
pub use tree::*;

/// How deeply expressions may nest. A written-out `[]`, `|~|`, `|||` or `;` of any length is one level.
pub const MAX_NESTING: usize = 100_000;

/// Runs one level of a recursion over the tree, on a new stretch of stack if this one is nearly used up.
#[inline]
pub(crate) fn descend<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, level)
}
