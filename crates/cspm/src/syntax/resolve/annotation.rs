//! Attaching each type annotation to its symbol, and resolving the names in it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::declare::{Pending, Task};
use super::scope::Binding;
use super::{Home, Resolver, Site};
use crate::syntax::surface::{Ident, Signature};
use crate::syntax::{Annotation, Code, Definition, Diagnostic, Span, SymbolId, TypeExpr, TypeName};

impl<'a> Resolver<'a> {
    /// The annotation of each symbol that has one among these declarations.
    pub(super) fn signatures(&mut self, pending: &Pending<'a>) -> FxHashMap<SymbolId, &'a Signature> {
        let mut signatures = FxHashMap::default();
        if !pending.iter().any(|(_, task)| matches!(task, Task::Annotate(..))) {
            return signatures;
        }
        let single = pending.iter().filter(|(_, task)| !matches!(task, Task::Parts(..)));
        let defined: FxHashSet<_> = single.flat_map(|(_, task)| task.symbols()).collect();
        // Channels that were declared together are recognised by the list of fields that they share.
        let mut channels = FxHashMap::default();
        let fields: FxHashMap<_, _> = (pending.iter())
            .filter_map(|(site, task)| match task {
                Task::Channel(symbol, Some(fields)) => Some((*symbol, (site.scope, *fields))),
                _ => None,
            })
            .collect();
        for (site, task) in pending {
            let Task::Annotate(names, signature) = *task else { continue };
            for &ident in names {
                let name = &self.names[ident.name];
                let message = match self.sibling(ident, *site).filter(|symbol| defined.contains(symbol)) {
                    None => format!("`{name}` has an annotation, but no definition beside it"),
                    Some(symbol) if signatures.insert(symbol, signature).is_some() => {
                        format!("`{name}` has two annotations")
                    }
                    Some(symbol)
                        if fields.get(&symbol).is_some_and(|key| {
                            !std::ptr::eq(*channels.entry(key).or_insert(signature), signature)
                        }) =>
                    {
                        "channels that are declared together share one annotation".into()
                    }
                    Some(_) => continue,
                };
                self.report(Diagnostic::new(Code::Annotation, ident.span, message));
            }
        }
        signatures
    }

    /// The symbol of this name that is declared at `site`.
    fn sibling(&self, ident: Ident, site: Site) -> Option<SymbolId> {
        let entry = match site.home {
            Home::Local(_) => self.locals.find(ident.name)?.1,
            Home::Public | Home::Private => *self.scopes[site.scope].entries.get(&ident.name)?,
        };
        match entry.binding {
            Binding::Symbol(symbol) | Binding::Label(symbol) => Some(symbol),
            Binding::Builtin(_) | Binding::Module(..) | Binding::Wrong(_) => None,
        }
    }

    /// Gives `symbol` its annotation, and leaves the new type variables in scope.
    pub(super) fn annotate(&mut self, symbol: SymbolId, signature: &Signature) {
        let first = self.type_variables.len();
        let body = self.type_expr(&signature.body);
        let own = self.type_variables[first..].to_vec();
        let mut variables: Vec<_> = own.iter().map(|&(_, variable)| (variable, Vec::new())).collect();
        for &(class, ident) in &signature.constraints {
            match own.iter().position(|&(name, _)| name == ident.name) {
                Some(index) => variables[index].1.push(class),
                None => {
                    let message = format!(
                        "`{}` is not a type variable that this annotation introduces",
                        &self.names[ident.name]
                    );
                    self.report(Diagnostic::new(Code::Annotation, ident.span, message));
                }
            }
        }
        self.program
            .annotations
            .insert(symbol, Annotation { variables, body, in_instance: self.scopes.is_copy(self.scope) });
    }

    /// Declares the function of a `Timed` section as `(Event) -> Int`.
    pub(super) fn annotate_delay(&mut self, symbol: SymbolId) {
        let body = TypeExpr::Function(
            vec![TypeExpr::Name(TypeName::Event)],
            Box::new(TypeExpr::Name(TypeName::Int)),
        );
        self.program
            .annotations
            .insert(symbol, Annotation { variables: Vec::new(), body, in_instance: false });
    }

    fn type_expr(&mut self, written: &TypeExpr<Ident>) -> TypeExpr {
        let mut boxed = |part| Box::new(self.type_expr(part));
        match written {
            TypeExpr::Set(item) => TypeExpr::Set(boxed(item)),
            TypeExpr::Sequence(item) => TypeExpr::Sequence(boxed(item)),
            TypeExpr::Map(key, value) => TypeExpr::Map(boxed(key), boxed(value)),
            TypeExpr::Dot(left, right) => TypeExpr::Dot(boxed(left), boxed(right)),
            TypeExpr::Needs(field, rest) => TypeExpr::Needs(boxed(field), boxed(rest)),
            TypeExpr::Tuple(items) => {
                TypeExpr::Tuple(items.iter().map(|item| self.type_expr(item)).collect())
            }
            TypeExpr::Function(parameters, result) => {
                let parameters = parameters.iter().map(|parameter| self.type_expr(parameter)).collect();
                TypeExpr::Function(parameters, Box::new(self.type_expr(result)))
            }
            TypeExpr::Name(ident) => TypeExpr::Name(self.type_name(*ident)),
            TypeExpr::Extendable(ident, whole) => match self.type_name(*ident) {
                fields @ TypeName::Variable(_) => {
                    TypeExpr::Extendable(fields, Box::new(self.type_expr(whole)))
                }
                _ => TypeExpr::Name(
                    self.wrong_type(ident.span, "only a type variable can stand before `=>*`".into()),
                ),
            },
        }
    }

    fn type_name(&mut self, ident: Ident) -> TypeName {
        if let Some(&(_, variable)) = self.type_variables.iter().rfind(|&&(name, _)| name == ident.name) {
            return TypeName::Variable(variable);
        }
        let datatype = self.find_outside(ident.name, |binding| match binding {
            Binding::Symbol(symbol) if matches!(self.program[symbol].definition, Definition::Datatype(_)) => {
                Some(TypeName::Datatype(symbol))
            }
            Binding::Wrong(_) => Some(TypeName::Unknown),
            _ => None,
        });
        match (datatype, &self.names[ident.name]) {
            (Some(datatype), _) => {
                self.note_use_outside(ident);
                datatype
            }
            (_, "Int") => TypeName::Int,
            (_, "Bool") => TypeName::Bool,
            (_, "Char") => TypeName::Char,
            (_, "Event") => TypeName::Event,
            (_, "Proc") => TypeName::Proc,
            (_, name) if name.contains(':') => {
                self.wrong_type(ident.span, format!("no datatype `{name}` is in scope"))
            }
            (_, name) => {
                let variable = self.symbol(name, ident.span, self.local_site());
                self.type_variables.push((ident.name, variable));
                TypeName::Variable(variable)
            }
        }
    }

    fn wrong_type(&mut self, span: Span, message: String) -> TypeName {
        self.report(Diagnostic::new(Code::Annotation, span, message));
        TypeName::Unknown
    }
}
