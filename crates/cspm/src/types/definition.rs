//! The types of definitions, and checking them against their annotations.

use super::checker::{Checker, Progress, Slot};
use super::class::Classes;
use super::table::{Extent, Solved, Table, Type, TypeId, Types};
use crate::syntax::{
    Annotation, Class, Clause, Code, Definition, Diagnostic, Expr, ExprId, Pattern, Span, SymbolId, TypeExpr,
    TypeName, descend,
};

impl Checker<'_> {
    /// Gives a symbol a provisional type, for uses that come before its definition is checked.
    pub fn begin(&mut self, symbol: SymbolId, progress: Progress) {
        let (ty, generic) = match (&self.program[symbol].definition, self.program.annotations.get(&symbol)) {
            (Definition::Datatype(_), _) => {
                let value = self.table.add(Type::Data(symbol));
                (self.table.set(value), false)
            }
            (Definition::Value(_) | Definition::Function(_), Some(annotation)) => {
                (self.declared(annotation, |classes, _| Type::Variable(classes, Extent::Generic)), true)
            }
            (Definition::Value(value), _) if self.is_plainly_process(*value) => (TypeId::PROC, false),
            (Definition::Function(clauses), _)
                if let Some(first) = clauses.first().filter(|first| self.is_plainly_process(first.body)) =>
            {
                (self.shape(first, TypeId::PROC).0, false)
            }
            _ => (self.table.fresh(), false),
        };
        self.slots[symbol.index()] = Slot { ty, generic, progress };
    }

    /// Knowing this early puts the blame for a misuse on the use, rather than on the definition.
    fn is_plainly_process(&self, expr: ExprId) -> bool {
        use Expr::*;
        matches!(
            self.program[expr],
            Prefix(..)
                | Guard(..)
                | Chain(..)
                | Compose(..)
                | Hide(..)
                | Project(..)
                | Rename(..)
                | Replicated(..)
        )
    }

    /// The type of a function with this clause's brackets, and that of each parameter.
    fn shape(&mut self, clause: &Clause, result: TypeId) -> (TypeId, Types) {
        let parameters: Types = clause.parameters.iter().flatten().map(|_| self.table.fresh()).collect();
        let mut end = parameters.len();
        let shape = clause.parameters.iter().rev().fold(result, |result, group| {
            end -= group.len();
            self.table.function(&parameters[end..][..group.len()], result)
        });
        (shape, parameters)
    }

    /// Checks a symbol's definition, unless that has been started.
    pub fn define(&mut self, symbol: SymbolId) {
        if std::mem::replace(&mut self.slots[symbol.index()].progress, Progress::Started) != Progress::Started
        {
            descend(|| self.definition(symbol));
        }
    }

    fn definition(&mut self, symbol: SymbolId) {
        let (program, Slot { ty: own, .. }) = (self.program, self.slots[symbol.index()]);
        let span = program[symbol].span;
        // A variable of a field's type, or in an instance, may stand for the type of a module's argument.
        let polymorphic =
            matches!(program[symbol].definition, Definition::Value(_) | Definition::Function(_));
        let declared = program.annotations.get(&symbol).map(|annotation| {
            let rigid = polymorphic && !annotation.in_instance;
            self.declared(annotation, |classes, name| {
                if rigid { Type::Rigid(classes, name) } else { Type::Variable(classes, Extent::Group) }
            })
        });
        let found = match &program[symbol].definition {
            Definition::Variable | Definition::Datatype(_) => return,
            Definition::Value(value) => return self.result(*value, declared.unwrap_or(own)),
            Definition::Function(clauses) => {
                return self.function(clauses, declared.unwrap_or(own), declared.is_some(), span);
            }
            Definition::Part(pattern, value) => {
                // The pattern comes first, so that a use of its variables in the value does not start it again.
                self.pattern(*pattern);
                let found = self.infer(*value);
                let redefines = matches!(program[*pattern], Pattern::Constructor(_));
                return self.match_pattern(
                    *pattern,
                    found,
                    if redefines { span } else { program.span(*value) },
                );
            }
            Definition::Channel(fields) => {
                let fields = self.fields(fields, true);
                self.table.needing(&fields, TypeId::EVENT)
            }
            Definition::Constructor(datatype, fields) => {
                let (fields, whole) = (self.fields(fields, false), self.table.add(Type::Data(*datatype)));
                self.table.needing(&fields, whole)
            }
            Definition::Subtype(alternatives) => self.subtype(alternatives),
            Definition::Nametype(set) => {
                let member = self.member(*set);
                self.require(Class::Complete, member, program.span(*set));
                self.table.set(member)
            }
        };
        if let Some(declared) = declared {
            // A nametype's annotation can also be that of the product as it is written.
            let product = matches!(self.table.resolve(declared).1, Type::Dot(..) | Type::Tuple(_));
            let declared = match self.table.resolve(found).1 {
                Type::Set(_) if product => {
                    self.table.member(declared).map_or(declared, |member| self.table.set(member))
                }
                _ => declared,
            };
            self.agree(declared, found, span);
        }
        self.agree(own, found, span);
    }

    /// Checks a body against the type of its definition.
    fn result(&mut self, body: ExprId, expected: TypeId) {
        if self.table.resolve(expected).1.is_simple() {
            return self.expect(body, expected);
        }
        let (mut found, span) = (self.infer(body), self.program.span(body));
        // An expected type decides how dotted parts are grouped. Without one they are evaluated now, before any use.
        if let Type::Variable(..) = self.table.resolve(expected).1 {
            found = self.evaluated(found, span);
        }
        if self.agree(expected, found, span) {
            self.evaluated(found, span);
        }
    }

    fn function(&mut self, clauses: &[Clause], expected: TypeId, annotated: bool, span: Span) {
        let Some(first) = clauses.first() else { return };
        let result = self.table.fresh();
        let (shape, parameters) = self.shape(first, result);
        self.agree(expected, shape, span);
        let mut found = Types::new();
        for clause in clauses {
            found.clear();
            for (&pattern, &expected) in clause.parameters.iter().flatten().zip(&parameters) {
                let (ty, span) = (self.pattern(pattern), self.program.pattern_span(pattern));
                let ty = self.evaluated(ty, span);
                found.push(ty);
                match self.table.resolve(ty).1 {
                    Type::Dot(..) if annotated => self.receive(ty, expected, span),
                    _ => self.agree(expected, ty, span),
                };
            }
            self.result(clause.body, result);
            // The body may have shown how the dots of the patterns are to be read.
            for (&pattern, &ty) in clause.parameters.iter().flatten().zip(&found) {
                self.evaluated(ty, self.program.pattern_span(pattern));
            }
        }
    }

    /// The type of the members of the set that a type expression stands for.
    fn member(&mut self, set: ExprId) -> TypeId {
        let (found, span) = (self.infer(set), self.program.span(set));
        let member = self.table.evaluate(found).and_then(|()| self.table.member(found));
        self.settle(member, span).unwrap_or(TypeId::UNKNOWN)
    }

    /// The types of the fields of a channel or a constructor.
    fn fields(&mut self, sets: &[ExprId], compared: bool) -> Types {
        let mut fields = Types::new();
        for &set in sets {
            let (member, span) = (self.member(set), self.program.span(set));
            let fits = self.require(Class::Complete, member, span)
                && (!compared || self.require(Class::Eq, member, span));
            let parts = self.table.parts(if fits { member } else { TypeId::UNKNOWN });
            fields.extend(self.settle(parts, span).into_iter().flatten());
        }
        fields
    }

    fn subtype(&mut self, alternatives: &[(SymbolId, Box<[ExprId]>)]) -> TypeId {
        let datatype = self.table.fresh();
        for (constructor, sets) in alternatives {
            let entry = &self.program[*constructor];
            let span = match **sets {
                [] => self.owner.map_or(entry.span, |owner| self.program[owner].span),
                [first, ..] => self.program.span(first).to(self.program.span(sets[sets.len() - 1])),
            };
            let (given, declared) = (self.fields(sets, false), self.slots[constructor.index()].ty);
            let missing = self.table.missing(declared);
            let Some((fields, whole)) = self.settle(missing, span) else { continue };
            if given.len() > fields.len() && whole != TypeId::UNKNOWN {
                self.report(Diagnostic::new(
                    Code::Arity,
                    span,
                    format!("`{}` is given more fields than it has", entry.name),
                ));
            }
            self.agree(datatype, whole, span);
            fields.iter().zip(&given).for_each(|(&field, &given)| _ = self.agree(field, given, span));
        }
        self.table.set(datatype)
    }

    /// The type in an annotation, with `variable` making each of the variables that it introduces.
    fn declared(&mut self, annotation: &Annotation, variable: impl Fn(Classes, SymbolId) -> Type) -> TypeId {
        for (name, classes) in &annotation.variables {
            let classes = classes.iter().copied().fold(Classes::NONE, Classes::with);
            self.slots[name.index()].ty = self.table.add(variable(classes, *name));
        }
        self.written(&annotation.body)
    }

    fn written(&mut self, ty: &TypeExpr) -> TypeId {
        let form = match ty {
            TypeExpr::Name(name) => return self.named(*name),
            TypeExpr::Set(member) => Type::Set(self.written(member)),
            TypeExpr::Sequence(item) => Type::Sequence(self.written(item)),
            TypeExpr::Map(key, value) => Type::Map(self.written(key), self.written(value)),
            TypeExpr::Dot(left, right) => Type::Dot(self.written(left), self.written(right)),
            TypeExpr::Needs(field, rest) => Type::Needs(self.written(field), self.written(rest)),
            TypeExpr::Extendable(fields, whole) => Type::Extendable(self.named(*fields), self.written(whole)),
            TypeExpr::Tuple(items) => match *items.iter().map(|item| self.written(item)).collect::<Types>() {
                [only] => return only,
                ref items => Type::Tuple(self.table.list(items)),
            },
            TypeExpr::Function(parameters, result) => {
                let parameters: Types = parameters.iter().map(|parameter| self.written(parameter)).collect();
                Type::Function(self.table.list(&parameters), self.written(result))
            }
        };
        self.table.add(form)
    }

    fn named(&mut self, name: TypeName) -> TypeId {
        match name {
            TypeName::Int => TypeId::INT,
            TypeName::Bool => TypeId::BOOL,
            TypeName::Char => TypeId::CHAR,
            TypeName::Event => TypeId::EVENT,
            TypeName::Proc => TypeId::PROC,
            TypeName::Unknown => TypeId::UNKNOWN,
            TypeName::Datatype(datatype) => self.table.add(Type::Data(datatype)),
            TypeName::Variable(variable) => self.slots[variable.index()].ty,
        }
    }
}

impl Table {
    /// The type of the members of a set, or of a product of sets written as a tuple or with dots.
    fn member(&mut self, product: TypeId) -> Solved<TypeId> {
        self.deeper(|this| match this.resolve(product).1 {
            Type::Unknown => Ok(TypeId::UNKNOWN),
            Type::Set(member) => Ok(member),
            form @ (Type::Tuple(_) | Type::Dot(..)) => {
                let members =
                    this.children(form).into_iter().map(|set| this.member(set)).collect::<Solved<Types>>()?;
                Ok(if matches!(form, Type::Dot(..)) { this.dot(&members) } else { this.tuple(&members) })
            }
            _ => {
                let member = this.fresh();
                let set = this.set(member);
                this.unify(set, product).map(|()| member)
            }
        })
    }
}
