//! Notes what each written name refers to, for an editor. A binder is known by its place, so the instances of a module
//! share their binders.

use super::scope::{Binding, Entry};
use super::{Home, Resolver, Site};
use crate::syntax::surface::{Declaration, Ident};
use crate::syntax::{Builtin, Span, SymbolId};

/// The names of a script.
#[derive(Debug, Default)]
pub struct Index {
    /// The place of each name, with the place of its binder, in ascending order. A binder refers to itself.
    pub references: Vec<(Span, Span)>,
    /// In ascending order of place.
    pub binders: Vec<Binder>,
    /// The names that nothing in the script binds.
    pub unbound: Vec<Span>,
    /// The text of each declaration outside a `let`.
    pub declarations: Vec<Span>,
    /// The keys by which the top level reaches the public members of modules, such as `M::x`.
    pub members: Vec<(String, Span)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Binder {
    pub span: Span,
    pub meaning: Meaning,
    /// Whether a `let` or a pattern inside an expression binds it.
    pub is_local: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Meaning {
    Symbol(SymbolId),
    Builtin(Builtin),
    Module,
    /// Its declaration has an error.
    Unknown,
}

impl<'a> Resolver<'a> {
    /// Resolves a top level as [`Self::script`] does, and indexes it.
    pub fn indexed_script(&mut self, declarations: &'a [Declaration]) -> Index {
        self.index = Some(Index { declarations: self.forms.declarations.clone(), ..Index::default() });
        self.script(declarations, &[]);
        let mut index = self.index.take().unwrap_or_default();
        index.references.sort_unstable();
        index.references.dedup_by_key(|reference| reference.0);
        index.binders.sort_by_key(|binder| binder.span);
        index.binders.dedup_by_key(|binder| binder.span);
        let symbols = self.program.globals.iter().map(|&symbol| &self.program[symbol]);
        let members =
            symbols.filter(|it| it.name.contains(':') && self.follow(self.scopes.top, &it.name).is_ok());
        index.members = members.map(|symbol| (symbol.name.to_string(), symbol.span)).collect();
        index
    }

    /// Notes a declaration of a name. `first` is the first in its scope, which a repeated one refers to.
    #[inline]
    pub(super) fn note_binder(&mut self, ident: Ident, first: Entry, site: Site) {
        let Some(index) = &mut self.index else { return };
        let meaning = match first.binding {
            Binding::Symbol(symbol) | Binding::Label(symbol) => Meaning::Symbol(symbol),
            Binding::Builtin(builtin) => Meaning::Builtin(builtin),
            Binding::Module(..) => Meaning::Module,
            Binding::Wrong(_) => Meaning::Unknown,
        };
        index.binders.push(Binder {
            span: first.span,
            meaning,
            is_local: matches!(site.home, Home::Local(_)),
        });
        index.references.push((ident.span, first.span));
    }

    #[inline]
    pub(super) fn note_use(&mut self, ident: Ident) {
        let Some(index) = &mut self.index else { return };
        match self.locals.find(ident.name) {
            Some((_, entry)) if entry.span == Span::NONE => index.unbound.push(ident.span),
            Some((_, entry)) => index.references.push((ident.span, entry.span)),
            None => self.note_use_outside(ident),
        }
    }

    /// Notes a name that no local can hide. Each part of `A::B::x` is a reference of its own.
    pub(super) fn note_use_outside(&mut self, ident: Ident) {
        let Some(mut index) = self.index.take() else { return };
        let path = &self.names[ident.name];
        let scope = self.scopes.outwards(self.scope).find(|&scope| self.follow(scope, path).is_ok());
        let mut start = 0;
        for part in path.split("::") {
            let end = start + part.len();
            let span = Span { start: ident.span.start + start as u32, end: ident.span.start + end as u32 };
            match scope.and_then(|scope| self.follow(scope, &path[..end]).ok()) {
                Some(entry) => index.references.push((span, entry.span)),
                None => index.unbound.push(span),
            }
            start = end + "::".len();
        }
        self.index = Some(index);
    }
}
