//! The front end's entry points.
#![allow(unused_variables)]

use std::path::Path;

use crate::syntax::{
    Assertion, Diagnostic, Diagnostics, ExprId, Outline, Program, Reader, Span, SymbolId, read_script,
};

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
    reader: Reader,
}

impl Script {
    /// Loads a file. Each override is a top-level constant's name and the expression to use for it.
    pub fn load(path: &Path, overrides: &[(String, String)]) -> Result<Self, Diagnostics> {
        let text = read_script(path).map_err(|cause| Diagnostics {
            errors: vec![Diagnostic::new(Span::NONE, format!("cannot read `{}`: {cause}", path.display()))],
            sources: Default::default(),
        })?;
        Self::from_text(&path.to_string_lossy(), &text, overrides)
    }

    /// Loads a text as if it were the file `name`, which includes are relative to.
    pub fn from_text(name: &str, text: &str, overrides: &[(String, String)]) -> Result<Self, Diagnostics> {
        let mut script = Self { reader: Reader::default() };
        let read = script.reader.script(name, text.into(), overrides);
        script.accept(read)?;
        Ok(script)
    }

    /// Adds an expression in the scope of the top level.
    pub fn add_expression(&mut self, text: &str, expected: Expected) -> Result<ExprId, Diagnostics> {
        let read = self.reader.expression(text);
        self.accept(read)
    }

    /// Adds the expressions of an assertion, with or without `assert`. It does not join the script's list.
    pub fn add_assertion(&mut self, text: &str) -> Result<Assertion, Diagnostics> {
        let read = self.reader.assertion(text);
        self.accept(read)
    }

    /// Adds what a `let` may hold to the top level. The new names hide old ones from later text only.
    pub fn add_definitions(&mut self, text: &str) -> Result<(), Diagnostics> {
        self.reader.definitions(text, |_, outline| outline.errors).map_err(|errors| self.refuse(errors))
    }

    /// The type of an expression, as an annotation would give it.
    pub fn type_of(&mut self, text: &str) -> Result<String, Diagnostics> {
        todo!()
    }

    /// Whether a symbol is a process, or a function whose clauses give one.
    pub fn is_process(&self, symbol: SymbolId) -> bool {
        true
    }

    fn accept<T>(&self, read: Result<(T, Outline), Vec<Diagnostic>>) -> Result<T, Diagnostics> {
        let (value, outline) = read.map_err(|errors| self.refuse(errors))?;
        if outline.errors.is_empty() { Ok(value) } else { Err(self.refuse(outline.errors)) }
    }

    fn refuse(&self, mut errors: Vec<Diagnostic>) -> Diagnostics {
        errors.sort_by_key(|error| error.span);
        Diagnostics { errors, sources: self.sources().clone() }
    }
}

impl std::ops::Deref for Script {
    type Target = Program;

    fn deref(&self) -> &Program {
        &self.reader.program
    }
}
