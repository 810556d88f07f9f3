//! CSPm text to a name-resolved [`Program`], with includes and modules expanded.
//!
//! `lexer` and `include` make tokens, `parser` makes the `surface` tree, and `resolve` makes the program.

mod annotation;
mod builtin;
mod code;
mod diagnostic;
mod files;
mod include;
mod layout;
mod lexer;
mod ltl;
mod parser;
mod printer;
mod program;
mod reader;
mod resolve;
mod source;
mod surface;
mod token;
mod tree;

#[doc(hidden)]
pub use crate::stack::descend;
#[doc(hidden)]
pub use annotation::{Annotation, Class, TypeExpr, TypeName};
#[doc(hidden)]
pub use builtin::Builtin;
pub use code::Code;
pub use diagnostic::{Diagnostic, Diagnostics};
#[cfg(feature = "os")]
pub use files::Disk;
pub(crate) use files::default_files;
pub use files::{Buffers, Files};
#[doc(hidden)]
pub use ltl::{Fairness, Formula, FormulaId, Ltl, MAX_PROPOSITIONS, Steps};
#[doc(hidden)]
pub use program::*;
pub use program::{Assertion, Print, Property};
pub use reader::check_syntax;
pub(crate) use reader::{Read, Reader};
pub(crate) use resolve::{Binder, Index, Meaning, Outline};
pub use source::{Location, SourceMap, Span};
#[doc(hidden)]
pub use tree::*;

/// How deeply expressions may nest. A written-out `[]`, `|~|`, `|||` or `;` of any length is one level.
pub const MAX_NESTING: usize = if cfg!(feature = "os") { 100_000 } else { 400 };

/// How deeply includes, modules, `Timed` sections and the types in annotations may nest.
const MAX_STRUCTURE_NESTING: usize = 200;

/// A phase stops looking for errors once it has found this many.
pub(crate) const MAX_ERRORS: usize = 50;

fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::new(
        Code::TooLarge,
        span,
        format!("this expression is nested more than {MAX_NESTING} levels deep"),
    )
    .note("give some of its parts names of their own")
}

/// "1 argument", "2 arguments".
pub(crate) fn arguments(count: usize) -> String {
    crate::text::units::counted(count as u64, "argument")
}
