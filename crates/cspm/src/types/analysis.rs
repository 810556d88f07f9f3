//! What an editor asks of a script: its errors, and the binder, uses and type of each name. It answers for as much of
//! the script as can be read.

use std::path::Path;
use std::sync::Arc;

use super::Script;
use super::display::Display;
use crate::syntax::{
    Assertion, Binder, Builtin, Code, Definition, Diagnostic, Files, Index, Meaning, SourceMap, Span,
};

/// A script that may have errors.
#[derive(Debug)]
pub struct Analysis {
    script: Script,
    index: Index,
    errors: Vec<Diagnostic>,
    loads: bool,
}

/// What kind of thing a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    /// A module or an instance of one.
    Module,
    /// A datatype, a subtype or a nametype.
    Type,
    /// A datatype's constructor.
    Constructor,
    /// A channel.
    Channel,
    /// A process, with or without parameters.
    Process,
    /// Any other function.
    Function,
    /// Any other value.
    Value,
    /// A built-in name.
    Builtin,
}

/// A name that the script declares.
#[derive(Clone, Debug)]
pub struct Item {
    /// What it stands for.
    pub kind: ItemKind,
    /// The place of the name.
    pub name: Span,
    /// The whole of its declaration.
    pub declaration: Span,
}

impl Analysis {
    /// Analyses the script at `path`, with all that it includes.
    pub fn new(files: Arc<dyn Files>, path: &Path) -> Self {
        let (text, unreadable) = match files.read(path) {
            Ok(text) => (text, None),
            Err(cause) => {
                (String::new(), Some(Diagnostic::new(Code::Unreadable, Span::NONE, cause.to_string())))
            }
        };
        let mut script = Script::empty(files);
        let (index, outline, mut errors) = script.reader.index(&path.to_string_lossy(), text);
        errors.extend(unreadable);
        let refusal = script.check_whole(Ok(((), outline))).err();
        // Errors in names and types may only follow from text that could not be read.
        if errors.is_empty() {
            errors.extend(refusal.into_iter().flat_map(|refusal| refusal.errors));
        }
        errors.sort_by_key(|error| error.span);
        let loads = errors.is_empty();
        errors.extend(script.prints().iter().filter(|_| loads).filter_map(|print| print.value.clone().err()));
        Self { script, index, errors, loads }
    }

    /// The errors, those of `print` statements included.
    pub fn errors(&self) -> &[Diagnostic] {
        &self.errors
    }

    /// The script, if it loads.
    pub fn script(&self) -> Option<&Script> {
        self.loads.then_some(&self.script)
    }

    /// The texts that spans point into.
    pub fn sources(&self) -> &SourceMap {
        self.script.sources()
    }

    /// The assertions that could be read.
    pub fn assertions(&self) -> &[Assertion] {
        self.script.assertions()
    }

    /// The place of each name that the script binds, with that of its binder, in ascending order.
    pub fn references(&self) -> &[(Span, Span)] {
        &self.index.references
    }

    /// The name at a point, and its binder.
    pub fn reference_at(&self, point: Span) -> Option<(Span, Span)> {
        self.references().iter().copied().find(|(name, _)| name.contains(point))
    }

    /// The name at a point, and its type as an annotation would give it.
    pub fn type_at(&mut self, point: Span) -> Option<(Span, String)> {
        let (name, meaning) = match self.reference_at(point) {
            Some((name, binder)) => (name, self.binder(binder)?.meaning),
            None => {
                let &name = self.index.unbound.iter().find(|name| name.contains(point))?;
                (name, Meaning::Builtin(Builtin::named(self.sources().text(name))?))
            }
        };
        let Script { reader, types } = &mut self.script;
        // A check that gave up may have left no steps with which to write a type.
        types.table.fuel = usize::MAX;
        let ty = match meaning {
            Meaning::Symbol(symbol) => types.slots.get(symbol.index())?.ty,
            Meaning::Builtin(builtin) => types.table.builtin(builtin),
            Meaning::Module | Meaning::Unknown => return None,
        };
        Some((name, Display::new(&mut types.table, &reader.program, &[ty]).scheme(ty)))
    }

    /// What kind of thing the binder at this place declares.
    pub fn kind(&self, binder: Span) -> ItemKind {
        let symbol = match self.binder(binder).map(|binder| binder.meaning) {
            Some(Meaning::Symbol(symbol)) => symbol,
            Some(Meaning::Builtin(_)) => return ItemKind::Builtin,
            Some(Meaning::Module) => return ItemKind::Module,
            Some(Meaning::Unknown) | None => return ItemKind::Value,
        };
        match self.script[symbol].definition {
            Definition::Datatype(_) | Definition::Subtype(_) | Definition::Nametype(_) => ItemKind::Type,
            Definition::Constructor(..) => ItemKind::Constructor,
            Definition::Channel(_) => ItemKind::Channel,
            _ if self.script.is_process(symbol) => ItemKind::Process,
            Definition::Function(_) => ItemKind::Function,
            _ => ItemKind::Value,
        }
    }

    /// The names that are declared outside every expression, in the order of their places.
    pub fn outline(&self) -> Vec<Item> {
        let mut declarations = self.index.declarations.clone();
        declarations.sort_unstable();
        let item = |binder: &Binder| {
            let before = declarations.partition_point(|&it| it < binder.span || it.contains(binder.span));
            let around = declarations[..before].iter().rfind(|it| it.contains(binder.span));
            Item {
                kind: self.kind(binder.span),
                name: binder.span,
                declaration: *around.unwrap_or(&binder.span),
            }
        };
        self.index.binders.iter().filter(|binder| !binder.is_local).map(item).collect()
    }

    /// The names that may be written at a point, the nearest scope first. A name may come more than once.
    pub fn completions(&self, point: Span) -> Vec<(&str, ItemKind)> {
        let (index, outline) = (&self.index, self.outline());
        let named = |span: Span| (self.sources().text(span), self.kind(span));
        // Members come before their module, so the first is the innermost.
        let declaration = index.declarations.iter().find(|it| it.contains(point));
        // After an unfinished declaration, the point lies beyond its last token.
        let declaration = declaration.or_else(|| index.declarations.iter().filter(|&&it| it < point).max());
        let locals = index.binders.iter().filter(|binder| binder.is_local).map(|binder| binder.span);
        // The variables of a declaration that does not parse are among its unbound names.
        let near = locals.chain(index.unbound.iter().copied());
        let near =
            near.filter(|&name| declaration.is_some_and(|it| it.contains(name)) && !name.contains(point));
        let is_closed = |item: &&Item| item.kind == ItemKind::Module && !item.declaration.contains(point);
        let closed: Vec<_> = outline.iter().filter(is_closed).collect();
        let is_hidden =
            |name| closed.iter().any(|module| module.name != name && module.declaration.contains(name));
        let declared = outline.iter().map(|item| item.name).filter(|&name| !is_hidden(name));
        let members = index.members.iter().map(|(path, binder)| (path.as_str(), self.kind(*binder)));
        let builtins = Builtin::ALL.iter().filter(|builtin| builtin.is_always_in_scope());
        let builtins = builtins.map(|builtin| (builtin.name(), ItemKind::Builtin));
        near.chain(declared).map(named).chain(members).chain(builtins).collect()
    }

    fn binder(&self, span: Span) -> Option<&Binder> {
        let binders = &self.index.binders;
        binders.binary_search_by_key(&span, |binder| binder.span).ok().map(|at| &binders[at])
    }
}
