//! The front end's entry points.

use std::path::Path;
use std::sync::Arc;

use super::checker::{Checker, Knowledge};
use super::display::Display;
use super::table::{Type, TypeId};
use crate::syntax::{
    Assertion, Code, Definition, Diagnostic, Diagnostics, ExprId, Files, Outline, Program, Read, Reader,
    Span, SymbolId, default_files,
};

/// The type that an added expression must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Expected {
    /// Anything.
    Any,
    /// A process.
    Process,
}

/// A well-typed [`Program`], to which it dereferences.
///
/// The `add_` methods only append: every id from before keeps its meaning.
///
/// ```
/// use aeting::types::Script;
///
/// let text = "channel c : {0..3}\ntwice(f) = \\ x @ f(f(x))\nassert c?x -> STOP :[deadlock free]";
/// let mut script = Script::from_text("example.csp", text, &[])?;
/// assert_eq!(script.assertions()[0].text, "c?x -> STOP :[deadlock free]");
/// assert_eq!(script.type_of("twice")?, "((a) -> a) -> (a) -> a");
///
/// let refused = script.type_of("c.true").unwrap_err();
/// assert_eq!(refused.lines(), ["<expression>:1:3: expected `Int`, found `Bool`"]);
/// # Ok::<(), aeting::syntax::Diagnostics>(())
/// ```
#[derive(Clone, Debug)]
pub struct Script {
    pub(super) reader: Reader,
    pub(super) types: Knowledge,
}

impl Script {
    /// Loads a file. Each override is a top-level constant's name and the expression to use for it.
    pub fn load(path: &Path, overrides: &[(String, String)]) -> Result<Self, Diagnostics> {
        Self::load_from(default_files(), path, overrides)
    }

    /// As [`Self::load`], but the script and all that it includes come from `files`.
    pub fn load_from(
        files: Arc<dyn Files>,
        path: &Path,
        overrides: &[(String, String)],
    ) -> Result<Self, Diagnostics> {
        let text = files.read(path).map_err(|cause| Diagnostics {
            errors: vec![Diagnostic::new(
                Code::Unreadable,
                Span::NONE,
                format!("cannot read `{}`: {cause}", path.display()),
            )],
            sources: Default::default(),
        })?;
        Self::read(files, &path.to_string_lossy(), text, overrides)
    }

    /// Loads a text as if it were the file `name`, which includes are relative to.
    pub fn from_text(name: &str, text: &str, overrides: &[(String, String)]) -> Result<Self, Diagnostics> {
        Self::read(default_files(), name, text.trim_start_matches('\u{feff}').into(), overrides)
    }

    fn read(
        files: Arc<dyn Files>,
        name: &str,
        text: String,
        overrides: &[(String, String)],
    ) -> Result<Self, Diagnostics> {
        let mut script = Self::empty(files);
        let read = script.reader.script(name, text, overrides);
        script.check_whole(read).map(|()| script)
    }

    pub(super) fn empty(files: Arc<dyn Files>) -> Self {
        Self { reader: Reader::new(files), types: Knowledge::default() }
    }

    /// Checks the definitions, assertions and `print` statements of the root text.
    pub(super) fn check_whole(&mut self, read: Read<()>) -> Result<(), Diagnostics> {
        self.check(read, |checker, ()| {
            checker.program.assertions().iter().for_each(|assertion| checker.assertion(assertion))
        })?;
        for index in 0..self.prints().len() {
            let Ok(value) = self.prints()[index].value else { continue };
            let (_, errors) =
                self.types.check(&self.reader.program, Outline::default(), |checker| checker.value(value));
            if let Some(error) = errors.into_iter().next() {
                self.reader.program.prints[index].value = Err(error);
            }
        }
        Ok(())
    }

    /// Adds an expression in the scope of the top level.
    pub fn add_expression(&mut self, text: &str, expected: Expected) -> Result<ExprId, Diagnostics> {
        let read = self.reader.expression(text);
        self.check(read, |checker, expr| {
            match expected {
                Expected::Any => _ = checker.value(expr),
                Expected::Process => checker.expect(expr, TypeId::PROC),
            }
            expr
        })
    }

    /// Adds the expressions of an assertion, with or without `assert`. It does not join the script's list.
    pub fn add_assertion(&mut self, text: &str) -> Result<Assertion, Diagnostics> {
        let read = self.reader.assertion(text);
        self.check(read, |checker, assertion| {
            checker.assertion(&assertion);
            assertion
        })
    }

    /// Adds what a `let` may hold to the top level. The new names hide old ones from later text only.
    pub fn add_definitions(&mut self, text: &str) -> Result<(), Diagnostics> {
        let added =
            self.reader.definitions(text, |program, outline| self.types.check(program, outline, |_| ()).1);
        added.map_err(|errors| self.refuse(errors))
    }

    /// The type of an expression, as an annotation would give it.
    pub fn type_of(&mut self, text: &str) -> Result<String, Diagnostics> {
        let read = self.reader.expression(text);
        self.check(read, |checker, expr| {
            let ty = checker.value(expr);
            Display::new(checker.table, checker.program, &[ty]).scheme(ty)
        })
    }

    /// Whether a symbol is a process, or a function whose clauses give one.
    pub fn is_process(&self, symbol: SymbolId) -> bool {
        let groups = match &self[symbol].definition {
            Definition::Function(clauses) => clauses.first().map_or(0, |clause| clause.parameters.len()),
            _ => 0,
        };
        let form = |ty| self.types.table.follow(ty).1;
        let own = self.types.slots.get(symbol.index()).map(|slot| form(slot.ty));
        let result = (0..groups).fold(own, |ty, _| match ty {
            Some(Type::Function(_, result)) => Some(form(result)),
            _ => None,
        });
        result == Some(Type::Proc)
    }

    /// For each parameter of a function, through all its brackets, whether it is a process.
    #[doc(hidden)]
    pub fn process_parameters(&self, function: SymbolId) -> Vec<bool> {
        let (table, mut parameters) = (&self.types.table, Vec::new());
        let mut rest = self.types.slots[function.index()].ty;
        while let (_, Type::Function(group, result)) = table.follow(rest) {
            parameters.extend(table.items(group).into_iter().map(|ty| table.follow(ty).1 == Type::Proc));
            rest = result;
        }
        parameters
    }

    /// Checks the definitions of a text that has been read, and then runs `job` on what it gave.
    fn check<T, U>(
        &mut self,
        read: Read<T>,
        job: impl FnOnce(&mut Checker, T) -> U,
    ) -> Result<U, Diagnostics> {
        let (read, outline) = read.map_err(|errors| self.refuse(errors))?;
        let (result, errors) = self.types.check(&self.reader.program, outline, |checker| job(checker, read));
        if errors.is_empty() { Ok(result) } else { Err(self.refuse(errors)) }
    }

    fn refuse(&self, errors: Vec<Diagnostic>) -> Diagnostics {
        Diagnostics::sorted(errors, self.sources().clone())
    }
}

impl std::ops::Deref for Script {
    type Target = Program;

    fn deref(&self) -> &Program {
        &self.reader.program
    }
}
