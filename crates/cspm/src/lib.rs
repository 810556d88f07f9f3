//! The front end: CSPm text to a resolved and typed program. Use it through the crate `aeting`.

mod ids;
pub mod model;
pub mod syntax;
pub mod text;
pub mod types;
