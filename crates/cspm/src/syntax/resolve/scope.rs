//! The tables of names: one for each module, and a stack for everything inside an expression.

use rustc_hash::FxHashMap;

use super::module::ModuleId;
use crate::id;
use crate::syntax::token::Name;
use crate::syntax::{Builtin, Span, SymbolId};

id! {
    /// The top level, a module or an instance.
    pub(in crate::syntax) ScopeId
}

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Binding {
    Symbol(SymbolId),
    /// A channel or a constructor, which is a constant in patterns.
    Label(SymbolId),
    Builtin(Builtin),
    /// With its members, unless it has parameters.
    Module(ModuleId, Option<ScopeId>),
    /// A declaration that has been reported as wrong. The placeholder serves for any member of it too.
    Wrong(SymbolId),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub binding: Binding,
    pub span: Span,
    pub public: bool,
}

#[derive(Clone, Debug, Default)]
pub(in crate::syntax) struct Scope {
    pub(super) parent: Option<ScopeId>,
    /// What the names of its symbols start with: `M::`.
    pub(super) prefix: String,
    pub(super) entries: FxHashMap<Name, Entry>,
    /// The module that this is an instance of.
    pub(super) copy_of: Option<ModuleId>,
    /// Whether it lies in a module whose parameters have no values.
    pub(super) template: bool,
}

/// Every scope of a script. They are kept so that text added later can be resolved.
#[derive(Clone, Debug)]
pub(in crate::syntax) struct Scopes {
    list: Vec<Scope>,
    pub top: ScopeId,
}

impl Default for Scopes {
    fn default() -> Self {
        Self { list: vec![Scope::default()], top: ScopeId::new(0) }
    }
}

impl Scopes {
    pub(super) fn add(&mut self, scope: Scope) -> ScopeId {
        self.list.push(scope);
        ScopeId::new(self.list.len() - 1)
    }

    /// Starts a top level whose names hide those of the one before.
    pub(super) fn open_top(&mut self) -> ScopeId {
        self.top = self.add(Scope { parent: Some(self.top), ..Scope::default() });
        self.top
    }

    /// `scope` and those around it, the innermost first.
    pub(super) fn outwards(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self[scope].parent)
    }

    /// Whether a scope is an instance, or lies in one.
    pub(super) fn is_copy(&self, scope: ScopeId) -> bool {
        self.outwards(scope).any(|scope| self[scope].copy_of.is_some())
    }

    pub(super) fn entries_mut(&mut self, scope: ScopeId) -> &mut FxHashMap<Name, Entry> {
        &mut self.list[scope.index()].entries
    }
}

impl std::ops::Index<ScopeId> for Scopes {
    type Output = Scope;

    fn index(&self, scope: ScopeId) -> &Scope {
        &self.list[scope.index()]
    }
}

struct Local {
    name: Name,
    entry: Entry,
    /// The position of the local that this one hides.
    hidden: Option<u32>,
}

/// The names bound by `let` and by patterns, each found in constant time.
pub(super) struct Locals {
    stack: Vec<Local>,
    innermost: Vec<Option<u32>>,
}

impl Locals {
    pub fn new(name_count: usize) -> Self {
        Self { stack: Vec::new(), innermost: vec![None; name_count] }
    }

    pub fn len(&self) -> usize {
        self.stack.len()
    }

    /// The innermost local of this name, and its position.
    #[inline]
    pub fn find(&self, name: Name) -> Option<(usize, Entry)> {
        self.innermost[name.index()].map(|position| (position as usize, self.stack[position as usize].entry))
    }

    pub fn push(&mut self, name: Name, entry: Entry) {
        let hidden = self.innermost[name.index()].replace(self.stack.len() as u32);
        self.stack.push(Local { name, entry, hidden });
    }

    #[inline]
    pub fn truncate(&mut self, length: usize) {
        while self.stack.len() > length
            && let Some(local) = self.stack.pop()
        {
            self.innermost[local.name.index()] = local.hidden;
        }
    }

    pub fn names(&self) -> impl Iterator<Item = Name> {
        self.stack.iter().map(|local| local.name)
    }
}
