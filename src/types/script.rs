//! The front end's entry points.
#![allow(unused_variables)]

use std::path::Path;

use crate::syntax::{Assertion, Diagnostics, ExprId, Program, SymbolId};

/// What a further expression has to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expected {
    /// Anything.
    Any,
    /// A process.
    Process,
}

/// A well-typed [`Program`], to which it dereferences.
///
/// The `add_` methods only append: every id from before keeps its meaning.
#[derive(Clone, Debug)]
pub struct Script {
    program: Program,
}

impl Script {
    /// Loads a file. Each override is a top-level constant's name and the expression to use for it.
    pub fn load(path: &Path, overrides: &[(String, String)]) -> Result<Self, Diagnostics> {
        todo!()
    }

    /// Loads a text as if it were the file `name`, which includes are relative to.
    pub fn from_text(name: &str, text: &str, overrides: &[(String, String)]) -> Result<Self, Diagnostics> {
        todo!()
    }

    /// Adds an expression in the scope of the top level.
    pub fn add_expression(&mut self, text: &str, expected: Expected) -> Result<ExprId, Diagnostics> {
        todo!()
    }

    /// Adds the expressions of an assertion, with or without `assert`. It does not join the script's list.
    pub fn add_assertion(&mut self, text: &str) -> Result<Assertion, Diagnostics> {
        todo!()
    }

    /// Adds what a `let` may hold to the top level. The new names hide old ones from later text only.
    pub fn add_definitions(&mut self, text: &str) -> Result<(), Diagnostics> {
        todo!()
    }

    /// The type of an expression, as an annotation would give it.
    pub fn type_of(&mut self, text: &str) -> Result<String, Diagnostics> {
        todo!()
    }

    /// Whether a symbol is a process, or a function whose clauses give one.
    pub fn is_process(&self, symbol: SymbolId) -> bool {
        todo!()
    }
}

impl std::ops::Deref for Script {
    type Target = Program;

    fn deref(&self) -> &Program {
        &self.program
    }
}
