//! The surface tree to a [`Program`]: every name gets its symbol, and every instance its own copy of its module.
//!
//! A list of declarations is taken in three passes, because its order is free: first the names that need no
//! pattern are declared, then the patterns' variables (any name that is not a constant), then the bodies are
//! resolved.

mod annotation;
mod declare;
mod define;
mod expression;
mod index;
mod lookup;
mod module;
mod pattern;
mod scope;

use rustc_hash::FxHashMap;

pub(crate) use self::index::{Binder, Index, Meaning};
use self::module::Modules;
pub(super) use self::scope::Scopes;
use self::scope::{Locals, ScopeId};
use super::program::TimedId;
use super::surface::{Declaration, FormId, Forms};
use super::token::{Name, Names};
use super::{Definition, Diagnostic, MAX_ERRORS, Program, Span, Symbol, SymbolId};

/// What the type checker needs to know of newly resolved text.
#[derive(Debug, Default)]
#[doc(hidden)]
pub struct Outline {
    /// The symbols outside every `let`, those of parameterised modules too, in ascending order.
    pub definitions: Vec<SymbolId>,
    /// Pairs of such a symbol and one that its definition uses.
    pub uses: Vec<(SymbolId, SymbolId)>,
    /// The symbols that stand for names that are not in scope.
    pub unknown: Vec<SymbolId>,
    pub errors: Vec<Diagnostic>,
}

/// Where a declaration stands.
#[derive(Clone, Copy)]
struct Site {
    scope: ScopeId,
    home: Home,
    timed: Option<TimedId>,
}

/// Where the names that are being bound go.
#[derive(Clone, Copy)]
enum Home {
    Public,
    Private,
    /// Among the locals, where those from this position on are their siblings.
    Local(usize),
}

pub(super) struct Resolver<'a> {
    program: &'a mut Program,
    scopes: &'a mut Scopes,
    names: &'a Names,
    forms: &'a Forms,
    outline: Outline,
    locals: Locals,
    modules: Modules<'a>,
    /// The type variables of the annotations around the current place.
    type_variables: Vec<(Name, SymbolId)>,
    /// The overrides that have not been applied yet.
    overrides: FxHashMap<&'a str, FormId>,
    /// The innermost module, and `Timed` section.
    scope: ScopeId,
    timed: Option<TimedId>,
    /// The outermost definition that is being resolved.
    owner: Option<SymbolId>,
    /// For each symbol outside the bodies, the last definition that was noted as using it.
    last_users: Vec<Option<SymbolId>>,
    depth: usize,
    /// Kept only for an editor.
    index: Option<Index>,
}

impl<'a> Resolver<'a> {
    pub fn new(program: &'a mut Program, scopes: &'a mut Scopes, names: &'a Names, forms: &'a Forms) -> Self {
        program.nodes.reserve(forms.len());
        Self {
            scope: scopes.top,
            program,
            scopes,
            names,
            forms,
            outline: Outline::default(),
            locals: Locals::new(names.len()),
            modules: Modules::default(),
            type_variables: Vec::new(),
            overrides: FxHashMap::default(),
            timed: None,
            owner: None,
            last_users: Vec::new(),
            depth: 0,
            index: None,
        }
    }

    pub fn run<T>(mut self, job: impl FnOnce(&mut Self) -> T) -> (T, Outline) {
        (job(&mut self), self.outline)
    }

    /// Resolves a new top level, inside any earlier one.
    pub fn script(&mut self, declarations: &'a [Declaration], overrides: &[(&'a str, FormId)]) {
        self.overrides = overrides.iter().copied().collect();
        self.scope = self.scopes.open_top();
        let mut pending = Vec::with_capacity(declarations.len());
        self.declare(declarations, Site { scope: self.scope, home: Home::Public, timed: None }, &mut pending);
        self.scope = self.scopes.top;
        self.bind_patterns(&mut pending);
        let defined: Vec<_> = pending.iter().map(|(_, task)| task.symbols().first().copied()).collect();
        self.last_users = vec![None; self.program.symbols.len()];
        self.define(pending);
        self.check_instance_cycles(&defined);
        for &(name, _) in overrides {
            if self.overrides.remove(name).is_some() {
                self.report_override(name);
            }
        }
    }

    fn report_override(&mut self, name: &str) {
        let symbols = self.program.globals.iter().map(|&symbol| &self.program[symbol]);
        let constants = symbols
            .filter(|symbol| matches!(symbol.definition, Definition::Value(_) | Definition::Nametype(_)));
        let error = Diagnostic::unknown_override(name).suggest(name, constants.map(|symbol| &*symbol.name));
        self.outline.errors.push(error);
    }

    fn report(&mut self, error: Diagnostic) {
        // The copies of a module repeat its errors.
        if !self.has_given_up() && self.outline.errors.iter().all(|earlier| earlier.span != error.span) {
            self.outline.errors.push(error);
        }
    }

    fn has_given_up(&self) -> bool {
        self.outline.errors.len() >= MAX_ERRORS
    }

    /// Makes a symbol that does not yet have a definition or a place in any scope.
    fn symbol(&mut self, name: &str, span: Span, site: Site) -> SymbolId {
        let symbol = SymbolId::new(self.program.symbols.len());
        let (name, global) = match site.home {
            Home::Local(_) => (name.into(), false),
            Home::Public | Home::Private => {
                let scope = &self.scopes[site.scope];
                self.outline.definitions.push(symbol);
                if !scope.template {
                    self.program.globals.push(symbol);
                }
                (
                    if scope.prefix.is_empty() { name.into() } else { [&scope.prefix, name].concat().into() },
                    !scope.template,
                )
            }
        };
        self.program.symbols.push(Symbol { name, span, global, definition: Definition::Variable });
        symbol
    }

    /// The site at which to bind a new group of local names, which must differ from each other.
    fn local_site(&self) -> Site {
        Site { scope: self.scope, home: Home::Local(self.locals.len()), timed: self.timed }
    }

    /// Runs `body`, and then forgets the locals that it bound.
    #[inline]
    fn scoped<T>(&mut self, body: impl FnOnce(&mut Self, Site) -> T) -> T {
        let mark = self.locals.len();
        let result = body(self, self.local_site());
        self.locals.truncate(mark);
        result
    }
}
