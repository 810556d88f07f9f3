//! Binding names, finding them, and explaining why one cannot be found.

use super::scope::{Binding, Entry, ScopeId};
use super::{Home, Resolver, Site};
use crate::syntax::builtin::Import;
use crate::syntax::surface::Ident;
use crate::syntax::token::Name;
use crate::syntax::{Builtin, Code, Definition, Diagnostic, Expr, Literal, Span, SymbolId};

/// Why a qualified name cannot be resolved.
pub(super) enum Obstacle<'a> {
    Private(&'a str),
    Parameterised(&'a str),
    /// This scope has no such member.
    Missing(ScopeId, &'a str),
}

impl<'a> Resolver<'a> {
    /// Puts a name in scope. It is an error if the same scope already binds it.
    pub(super) fn bind(&mut self, ident: Ident, binding: Binding, site: Site) {
        let entry = Entry { binding, span: ident.span, public: matches!(site.home, Home::Public) };
        let earlier = match site.home {
            Home::Local(first) => {
                let sibling = self.locals.find(ident.name).filter(|&(position, _)| position >= first);
                self.locals.push(ident.name, entry);
                sibling.map(|(_, earlier)| earlier)
            }
            Home::Public | Home::Private => {
                Some(*self.scopes.entries_mut(site.scope).entry(ident.name).or_insert(entry))
            }
        };
        self.note_binder(ident, earlier.unwrap_or(entry), site);
        if let Some(earlier) = earlier.filter(|earlier| earlier.binding != binding) {
            self.report_duplicate(ident, earlier, entry);
        }
    }

    fn report_duplicate(&mut self, ident: Ident, earlier: Entry, entry: Entry) {
        let (first, second) = (earlier.span.min(entry.span), earlier.span.max(entry.span));
        let mut error = Diagnostic::new(
            Code::Duplicate,
            second,
            format!("`{}` is defined twice", &self.names[ident.name]),
        );
        let sources = &self.program.sources;
        error.notes.extend(sources.locate(first).map(|place| match sources.locate(second) {
            Some(same) if same == place => "this file is included twice".into(),
            _ => format!("the other definition is at {place}"),
        }));
        let is_function = |entry: Entry| matches!(entry.binding, Binding::Symbol(symbol) if matches!(self.program[symbol].definition, Definition::Function(_)));
        if is_function(earlier) && is_function(entry) && sources.locate(first) != sources.locate(second) {
            error = error.note("the clauses of a function must follow one another, in one file");
        }
        self.report(error);
    }

    /// Makes a symbol and puts it in scope.
    pub(super) fn introduce(
        &mut self,
        ident: Ident,
        binding: fn(SymbolId) -> Binding,
        site: Site,
    ) -> SymbolId {
        let symbol = self.symbol(&self.names[ident.name], ident.span, site);
        self.bind(ident, binding(symbol), site);
        symbol
    }

    /// The innermost binding of a name among the script's own, leaving out built-in names.
    #[inline]
    pub(super) fn find(&self, name: Name) -> Option<Binding> {
        match self.locals.find(name) {
            Some((_, entry)) => Some(entry.binding),
            None => self.find_outside(name, Some),
        }
    }

    /// The innermost binding of a name, outside all expressions, that `wanted` accepts.
    #[inline]
    pub(super) fn find_outside<T>(&self, name: Name, wanted: impl Fn(Binding) -> Option<T>) -> Option<T> {
        let scopes = || self.scopes.outwards(self.scope);
        scopes().find_map(|scope| wanted(self.scopes[scope].entries.get(&name)?.binding)).or_else(|| {
            let path = Some(&self.names[name]).filter(|path| path.contains(':'))?;
            scopes().find_map(|scope| wanted(self.follow(scope, path).ok()?.binding))
        })
    }

    /// Follows `A::B::x` from `start`.
    pub(super) fn follow<'p>(&self, start: ScopeId, path: &'p str) -> Result<Entry, Obstacle<'p>> {
        let around = || self.scopes.outwards(self.scope);
        let (mut scope, mut rest) = (start, path);
        loop {
            let (part, next) = rest.split_once("::").map_or((rest, None), |(part, next)| (part, Some(next)));
            let entry = self.names.find(part).and_then(|name| self.scopes[scope].entries.get(&name));
            let entry = entry.ok_or(Obstacle::Missing(scope, part))?;
            if !entry.public && around().all(|outer| outer != scope) {
                return Err(Obstacle::Private(part));
            }
            let Some(next) = next.filter(|_| !matches!(entry.binding, Binding::Wrong(_))) else {
                return Ok(*entry);
            };
            let Binding::Module(module, members) = entry.binding else {
                return Err(Obstacle::Missing(scope, part));
            };
            // In an instance, the module's own name means that instance.
            let copy = around().find(|&outer| self.scopes[outer].copy_of == Some(module));
            let copy = copy.filter(|_| members.is_some_and(|members| self.scopes[members].copy_of.is_none()));
            (scope, rest) = (copy.or(members).ok_or(Obstacle::Parameterised(part))?, next);
        }
    }

    /// A name in an expression.
    #[inline]
    pub(super) fn value(&mut self, ident: Ident) -> Expr {
        self.note_use(ident);
        match self.find(ident.name) {
            Some(Binding::Symbol(symbol) | Binding::Label(symbol)) => Expr::Symbol(self.mention(symbol)),
            Some(Binding::Builtin(builtin)) => Expr::Builtin(builtin),
            Some(Binding::Wrong(placeholder)) => Expr::Symbol(placeholder),
            Some(Binding::Module(..)) => {
                let name = &self.names[ident.name];
                let error =
                    Diagnostic::new(Code::Module, ident.span, format!("`{name}` is a module, not a value"));
                self.report(error.note(format!("its members are written `{name}::x`")));
                Expr::Symbol(self.unknown(ident.span))
            }
            None => match &self.names[ident.name] {
                "True" => Expr::Literal(Literal::Bool(true)),
                "False" => Expr::Literal(Literal::Bool(false)),
                name => match Builtin::named(name) {
                    Some(builtin) if builtin.import() == Import::Always => Expr::Builtin(builtin),
                    _ => Expr::Symbol(self.undefined(ident)),
                },
            },
        }
    }

    /// Notes that the current definition depends on `symbol`.
    #[inline]
    pub(super) fn mention(&mut self, symbol: SymbolId) -> SymbolId {
        if let Some(owner) = self.owner
            && let Some(last_user) = self.last_users.get_mut(symbol.index())
            && last_user.replace(owner) != Some(owner)
        {
            self.outline.uses.push((owner, symbol));
        }
        symbol
    }

    /// A placeholder symbol for a name whose error has been reported.
    pub(super) fn unknown(&mut self, span: Span) -> SymbolId {
        let symbol = self.symbol("_", span, self.local_site());
        self.outline.unknown.push(symbol);
        symbol
    }

    /// Reports a name that is not in scope, at its first use, and gives a placeholder for it.
    #[cold]
    pub(super) fn undefined(&mut self, ident: Ident) -> SymbolId {
        let error = Diagnostic::new(
            Code::Undefined,
            ident.span,
            format!("`{}` is not defined", &self.names[ident.name]),
        );
        if !self.has_given_up() && self.outline.errors.iter().all(|earlier| earlier.message != error.message)
        {
            self.report(self.explain_undefined(error, &self.names[ident.name]));
        }
        self.unknown(ident.span)
    }

    fn explain_undefined(&self, error: Diagnostic, name: &str) -> Diagnostic {
        if name.contains(':') {
            return self.explain_path(error, name);
        }
        match Builtin::named(name).map(Builtin::import) {
            Some(Import::Timed) => return error.note("it exists only inside a `Timed` section"),
            Some(Import::External) => return error.note(format!("add the line `external {name}`")),
            Some(Import::Transparent | Import::TransparentOrExternal) => {
                return error.note(format!("add the line `transparent {name}`"));
            }
            Some(Import::Always) | None => {}
        }
        if let Some(note) = self.ended_scope(error.span, name) {
            return error.note(note);
        }
        let mut globals = self.program.globals.iter().map(|&symbol| &*self.program[symbol].name);
        if let Some(member) =
            globals.find(|global| global.strip_suffix(name).is_some_and(|path| path.ends_with(':')))
        {
            return error.note(format!("did you mean `{member}`?"));
        }
        let outer =
            self.scopes.outwards(self.scope).flat_map(|scope| self.scopes[scope].entries.keys().copied());
        let builtins = Builtin::ALL.iter().filter(|builtin| builtin.import() == Import::Always);
        let visible = self.locals.names().chain(outer).map(|name| &self.names[name]);
        error.suggest(
            name,
            visible.chain(builtins.map(|builtin| builtin.name())).filter(|&other| other != name),
        )
    }

    /// Says so if an input earlier in the same definition binds this name, and a `;` has ended its scope.
    fn ended_scope(&self, used: Span, name: &str) -> Option<String> {
        let (sources, owner) = (&self.program.sources, self.program[self.owner?].span);
        let mut earlier =
            self.program.symbols.iter().rev().filter(|symbol| owner.to(used).contains(symbol.span));
        let binder = earlier.find(|symbol| &*symbol.name == name && !symbol.global)?.span;
        let before = sources.text(owner.to(binder));
        let prefix = before.rsplit(|it: char| it.is_whitespace() || "(=>".contains(it)).next()?;
        (prefix.contains(['?', '$']) && sources.text(binder.to(used)).contains(';')).then(|| {
            format!("`{prefix}` binds it, but its scope ends at the `;`: put brackets round all that follows `{prefix} ->`")
        })
    }

    fn explain_path(&self, error: Diagnostic, path: &str) -> Diagnostic {
        let first = path.split("::").next().unwrap_or_default();
        let has_first = |&scope: &ScopeId| {
            self.names.find(first).is_some_and(|name| self.scopes[scope].entries.contains_key(&name))
        };
        let start = self.scopes.outwards(self.scope).find(has_first).unwrap_or(self.scopes.top);
        match self.follow(start, path) {
            Err(Obstacle::Private(part)) => {
                error.note(format!("`{part}` is declared before `exports`, so it is private"))
            }
            Err(Obstacle::Parameterised(module)) => {
                error.note(format!("`{module}` has parameters: reach it through `instance I = {module}(..)`"))
            }
            Err(Obstacle::Missing(scope, part)) => {
                let members = self.scopes[scope].entries.iter().filter(|(_, entry)| entry.public);
                let error = error
                    .suggest(part, members.map(|(&name, _)| &self.names[name]).filter(|&name| name != part));
                if scope == start {
                    error.note(format!(
                        "no module is called `{part}`; an annotation needs a space beside `::`"
                    ))
                } else {
                    error
                }
            }
            Ok(_) => error,
        }
    }
}
