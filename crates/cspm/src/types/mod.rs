//! Type inference: every error before any evaluation.
//!
//! This is Hindley-Milner inference with classes. Definitions outside every `let` are generalised, a group of
//! mutually recursive ones at a time; those inside one are polymorphic only if they are annotated. What is
//! particular to CSPm is the dot, whose rules are in `dots`.

mod analysis;
mod builtin;
mod checker;
mod class;
mod definition;
mod display;
mod dots;
mod explain;
mod expression;
mod pattern;
mod process;
mod scheme;
mod script;
mod table;
mod unify;

#[doc(hidden)]
pub use analysis::{Analysis, Item, ItemKind};
pub use script::{Expected, Script};
