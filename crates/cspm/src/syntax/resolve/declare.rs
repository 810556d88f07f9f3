//! The first pass over declarations: every name that needs no pattern gets its symbol.

use super::scope::Binding;
use super::{Resolver, Site};
use crate::syntax::builtin::Import;
use crate::syntax::program::TimedId;
use crate::syntax::surface::{Assert, Declaration, FormId, Ident, Signature};
use crate::syntax::{Builtin, Code, Definition, Diagnostic, Span, SymbolId, Timed};

/// What the later passes still have to do, and where.
pub(super) type Pending<'a> = Vec<(Site, Task<'a>)>;

pub(super) enum Task<'a> {
    /// A pattern, and its value with the place of that. A parameter of a module that is no instance has none.
    Match(FormId, Option<(Site, FormId)>),
    Value(SymbolId, FormId),
    /// A pattern that has been resolved, and the symbols that it binds.
    Parts(crate::syntax::PatternId, Vec<SymbolId>, FormId),
    Function(SymbolId, &'a [(FormId, FormId)]),
    Channel(SymbolId, Option<FormId>),
    /// A constructor, its datatype and its fields.
    Constructor(SymbolId, SymbolId, Option<FormId>),
    Subtype(SymbolId, &'a [(Ident, Option<FormId>)]),
    Nametype(SymbolId, FormId),
    Annotate(&'a [Ident], &'a Signature),
    /// Finds the section's `tock`.
    Clock(TimedId, Span),
    Assert(&'a Assert),
    Print(Span, Result<FormId, &'a Diagnostic>),
    /// The names that a declaration with a syntax error uses.
    Unparsed(&'a [Ident]),
}

impl<'a> Resolver<'a> {
    pub(super) fn declare(&mut self, declarations: &'a [Declaration], site: Site, pending: &mut Pending<'a>) {
        for declaration in declarations {
            let task = match declaration {
                Declaration::Binding(pattern, value) => Task::Match(*pattern, Some((site, *value))),
                Declaration::Function(ident, clauses) => {
                    let symbol = self.symbol(&self.names[ident.name], ident.span, site);
                    self.set(symbol, Definition::Function(Box::default()));
                    self.bind(*ident, Binding::Symbol(symbol), site);
                    Task::Function(symbol, clauses)
                }
                Declaration::Annotation(names, signature) => Task::Annotate(names, signature),
                Declaration::Subtype(ident, all) => {
                    Task::Subtype(self.introduce(*ident, Binding::Symbol, site), all)
                }
                Declaration::Nametype(ident, set) => {
                    Task::Nametype(self.introduce(*ident, Binding::Symbol, site), *set)
                }
                Declaration::Assert(assert) => Task::Assert(assert),
                Declaration::Print(span, value) => {
                    Task::Print(*span, value.as_ref().copied().map_err(Box::as_ref))
                }
                _ => {
                    self.declare_several(declaration, site, pending);
                    continue;
                }
            };
            pending.push((site, task));
        }
    }

    /// A declaration that leaves any number of tasks.
    fn declare_several(&mut self, declaration: &'a Declaration, site: Site, pending: &mut Pending<'a>) {
        match declaration {
            Declaration::Channel(names, fields) => {
                for &ident in names {
                    let channel = self.introduce(ident, Binding::Label, site);
                    // The number of fields is enough to decide whether this can be `tock`.
                    self.set(
                        channel,
                        Definition::Channel(fields.iter().map(|_| Default::default()).collect()),
                    );
                    pending.push((site, Task::Channel(channel, *fields)));
                }
            }
            Declaration::Datatype(ident, alternatives) => {
                let datatype = self.introduce(*ident, Binding::Symbol, site);
                let constructors = alternatives.iter().map(|&(ident, fields)| {
                    let constructor = self.introduce(ident, Binding::Label, site);
                    pending.push((site, Task::Constructor(constructor, datatype, fields)));
                    constructor
                });
                let definition = Definition::Datatype(constructors.collect());
                self.set(datatype, definition);
            }
            Declaration::Import(keyword, names) => {
                names.iter().for_each(|&ident| self.import(*keyword, ident, site))
            }
            Declaration::Module(module) => self.declare_module(module, site, pending),
            Declaration::Instance { name, module, arguments } => {
                self.declare_instance(*name, *module, arguments, site, pending);
            }
            Declaration::Timed(span, delay, body) => {
                let delay = delay.map(|function| {
                    let symbol = self.symbol("Timed", self.forms.span(function), site);
                    self.annotate_delay(symbol);
                    pending.push((site, Task::Value(symbol, function)));
                    symbol
                });
                let section = TimedId::new(self.program.sections.len());
                self.program.sections.push(Timed { tock: SymbolId::default(), delay });
                pending.push((site, Task::Clock(section, *span)));
                self.declare(body, Site { timed: Some(section), ..site }, pending);
            }
            Declaration::Unparsed(declared, used) => {
                for &ident in declared {
                    let placeholder = self.unknown(ident.span);
                    self.bind(ident, Binding::Wrong(placeholder), site);
                }
                pending.push((site, Task::Unparsed(used)));
            }
            _ => {}
        }
    }

    fn import(&mut self, keyword: Import, ident: Ident, site: Site) {
        let name = &self.names[ident.name];
        let fits = |builtin: &Builtin| [keyword, Import::TransparentOrExternal].contains(&builtin.import());
        let builtin = Builtin::named(name);
        if let Some(builtin) = builtin.filter(fits) {
            return self.bind(ident, Binding::Builtin(builtin), site);
        }
        let word = if keyword == Import::External { "external" } else { "transparent" };
        let error =
            Diagnostic::new(Code::Undefined, ident.span, format!("there is no {word} function `{name}`"));
        self.report(match builtin.map(Builtin::import) {
            Some(Import::External) => error.note(format!("write `external {name}`")),
            Some(Import::Transparent) => error.note(format!("write `transparent {name}`")),
            Some(Import::Timed) => error.note("it is in scope inside `Timed` sections, with no declaration"),
            Some(_) => error.note("it is always in scope"),
            None => error.suggest(
                name,
                Builtin::ALL.iter().filter(|builtin| fits(builtin)).map(|builtin| builtin.name()),
            ),
        });
        let placeholder = self.unknown(ident.span);
        self.bind(ident, Binding::Wrong(placeholder), site);
    }

    pub(super) fn set(&mut self, symbol: SymbolId, definition: Definition) {
        self.program.symbols[symbol.index()].definition = definition;
    }
}
