//! The front end: CSPm text to a resolved and typed program. Use it through the crate `aeting`.
//!
//! Without the feature `os`, it reads files only through [`syntax::Files`] and stays on its caller's stack.

mod ids;
pub mod model;
pub mod stack;
pub mod syntax;
pub mod text;
pub mod types;
