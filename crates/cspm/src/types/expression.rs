//! The types of the functional language's expressions.

use super::checker::{Checker, Progress};
use super::pattern::literal;
use super::table::{Type, TypeId, Types};
use crate::syntax::{
    BinaryOp, Class, Code, Collection, Definition, Diagnostic, Expr, ExprId, Span, Statement, SymbolId,
    UnaryOp, arguments, descend,
};

impl Checker<'_> {
    #[inline]
    pub fn infer(&mut self, expr: ExprId) -> TypeId {
        match &self.program[expr] {
            Expr::Literal(constant) => literal(constant),
            Expr::Symbol(symbol) => self.type_of_use(*symbol, self.program.span(expr)),
            Expr::Builtin(builtin) => self.table.builtin(*builtin),
            _ => descend(|| self.compound(expr)),
        }
    }

    /// The type of an expression that stands alone, with its dots read.
    pub fn value(&mut self, expr: ExprId) -> TypeId {
        let ty = self.infer(expr);
        self.evaluated(ty, self.program.span(expr))
    }

    /// Checks that an expression has a type, and reports an error at the smallest part that is wrong.
    pub fn expect(&mut self, expr: ExprId, expected: TypeId) {
        match self.program[expr] {
            Expr::If(condition, yes, no) if self.table.resolve(expected).1.is_simple() => descend(|| {
                self.expect(condition, TypeId::BOOL);
                self.expect(yes, expected);
                self.expect(no, expected);
            }),
            Expr::Let(ref symbols, body) => descend(|| {
                self.locals(symbols);
                self.expect(body, expected);
            }),
            _ => {
                let found = self.infer(expr);
                self.agree(expected, found, self.program.span(expr));
            }
        }
    }

    fn compound(&mut self, expr: ExprId) -> TypeId {
        let program = self.program;
        match &program[expr] {
            Expr::Tuple(items) => {
                let items = self.infer_all(items);
                self.table.tuple(&items)
            }
            Expr::Dot(parts) => self.dot(parts),
            Expr::Unary(op, value) => self.unary(*op, *value),
            Expr::Binary(op, left, right) => self.binary(*op, *left, *right, program.span(expr)),
            Expr::If(condition, yes, no) => {
                self.expect(*condition, TypeId::BOOL);
                self.alike([*yes, *no])
            }
            Expr::Let(symbols, body) => {
                self.locals(symbols);
                self.infer(*body)
            }
            Expr::Lambda(parameters, body) => {
                let parameters: Types = parameters.iter().map(|&parameter| self.pattern(parameter)).collect();
                let result = self.infer(*body);
                self.table.function(&parameters, result)
            }
            Expr::Call(function, given) => self.call(*function, given, program.span(expr)),
            Expr::Collection(collection, items, statements) => {
                self.statements(statements, *collection);
                self.collection(*collection, items, program.span(expr))
            }
            Expr::Range(collection, first, last, statements) => {
                self.statements(statements, *collection);
                std::iter::once(first).chain(last).for_each(|&bound| self.expect(bound, TypeId::INT));
                self.collection_of(*collection, TypeId::INT)
            }
            Expr::Map(entries) => {
                let key = self.alike(entries.iter().map(|&(key, _)| key));
                let value = self.alike(entries.iter().map(|&(_, value)| value));
                self.table.add(Type::Map(key, value))
            }
            process => {
                self.process(process);
                TypeId::PROC
            }
        }
    }

    #[inline]
    fn infer_all(&mut self, exprs: &[ExprId]) -> Types {
        exprs.iter().map(|&expr| self.infer(expr)).collect()
    }

    /// The type that several expressions must share.
    fn alike(&mut self, exprs: impl IntoIterator<Item = ExprId>) -> TypeId {
        let mut exprs = exprs.into_iter();
        let Some(first) = exprs.next() else { return self.table.fresh() };
        let expected = self.infer(first);
        exprs.for_each(|expr| self.expect(expr, expected));
        expected
    }

    fn locals(&mut self, symbols: &[SymbolId]) {
        symbols.iter().for_each(|&symbol| self.begin(symbol, Progress::Deferred));
        symbols.iter().for_each(|&symbol| self.define(symbol));
    }

    fn dot(&mut self, parts: &[ExprId]) -> TypeId {
        let (program, errors) = (self.program, self.errors.len());
        let types = self.infer_all(parts);
        let whole = self.dotted(&types, |index| program.span(parts[index]));
        let compares =
            |&part: &ExprId| matches!(program[part], Expr::Binary(BinaryOp::Equal | BinaryOp::NotEqual, ..));
        if self.errors.len() > errors && parts.iter().any(compares) {
            self.errors.truncate(errors + 1);
            self.errors[errors]
                .notes
                .push("a comparison binds more tightly than a dot: write `(c.x) == (c.y)`".into());
            return TypeId::UNKNOWN;
        }
        whole
    }

    /// The type of `a.b.c`. Fields are supplied one by one while that is unambiguous, so an error points at its
    /// field.
    pub fn dotted(&mut self, parts: &[TypeId], span: impl Fn(usize) -> Span) -> TypeId {
        let mut head = parts[0];
        for (index, &part) in parts.iter().enumerate().skip(1) {
            self.table.place = span(index);
            let Some(fed) = self.table.feed_known(head, part) else {
                let rest = self.table.dot(&parts[index..]);
                return self.table.add(Type::Dot(head, rest));
            };
            let Some(fed) = self.settle(fed, span(index)) else { return TypeId::UNKNOWN };
            head = fed;
        }
        head
    }

    fn unary(&mut self, op: UnaryOp, value: ExprId) -> TypeId {
        let (operand, result) = match op {
            UnaryOp::Negate => (TypeId::INT, TypeId::INT),
            UnaryOp::Not => (TypeId::BOOL, TypeId::BOOL),
            UnaryOp::Length => (self.any_sequence(), TypeId::INT),
        };
        self.expect(value, operand);
        result
    }

    fn any_sequence(&mut self) -> TypeId {
        let item = self.table.fresh();
        self.table.sequence(item)
    }

    fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId, span: Span) -> TypeId {
        use BinaryOp::*;
        let operands = match op {
            Add | Subtract | Multiply | Divide | Modulo => TypeId::INT,
            And | Or => TypeId::BOOL,
            Concat => self.any_sequence(),
            Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual => {
                let compared = self.alike([left, right]);
                self.require(
                    if matches!(op, Equal | NotEqual) { Class::Eq } else { Class::Ord },
                    compared,
                    span,
                );
                return TypeId::BOOL;
            }
        };
        self.expect(left, operands);
        self.expect(right, operands);
        operands
    }

    fn call(&mut self, function: ExprId, given: &[ExprId], span: Span) -> TypeId {
        let callee = self.infer(function);
        if let Type::Variable(..) = self.table.resolve(callee).1 {
            let (parameters, result): (Types, _) =
                (given.iter().map(|_| self.table.fresh()).collect(), self.table.fresh());
            let shape = self.table.function(&parameters, result);
            self.agree(callee, shape, self.program.span(function));
        }
        let found = self.infer_all(given);
        match self.table.resolve(callee).1 {
            Type::Function(parameters, result) if parameters.length as usize == given.len() => {
                let errors = self.errors.len();
                for ((expected, found), &argument) in
                    self.table.items(parameters).into_iter().zip(found).zip(given)
                {
                    self.receive(expected, found, self.program.span(argument));
                }
                if self.errors.len() == errors {
                    return result;
                }
                self.note_callee(function, callee);
            }
            Type::Unknown | Type::Variable(..) => {}
            _ => self.report_call(function, callee, given.len(), span),
        }
        TypeId::UNKNOWN
    }

    /// Adds the type of a function to the error that one of its arguments has just caused.
    #[cold]
    fn note_callee(&mut self, function: ExprId, callee: TypeId) {
        let Expr::Symbol(symbol) = self.program[function] else { return };
        let (entry, [ty]) = (&self.program[symbol], self.show([callee]));
        let local =
            !entry.global && !entry.name.contains(':') && matches!(entry.definition, Definition::Function(_));
        let single = if local && !self.slots[symbol.index()].generic {
            ": in a `let`, only an annotated function is polymorphic"
        } else {
            ""
        };
        if let Some(error) = self.errors.last_mut() {
            error.notes.push(format!("`{}` has the type `{ty}`{single}", entry.name));
        }
    }

    #[cold]
    fn report_call(&mut self, function: ExprId, callee: TypeId, given: usize, span: Span) {
        let name = match self.program[function] {
            Expr::Symbol(symbol) => format!("`{}`", self.program[symbol].name),
            Expr::Builtin(builtin) => format!("`{}`", builtin.name()),
            _ => "this".into(),
        };
        let [ty] = self.show([callee]);
        let message = match self.table.resolve(callee).1 {
            Type::Function(wanted, _) => {
                format!("{name} takes {}, but is given {given}", arguments(wanted.length as usize))
            }
            _ => format!("{name} is not a function"),
        };
        self.report(Diagnostic::new(Code::Arity, span, message).note(format!("its type is `{ty}`")));
    }

    fn collection(&mut self, collection: Collection, items: &[ExprId], span: Span) -> TypeId {
        let item = if collection == Collection::Closure {
            let whole = self.table.fresh_in(Class::Yieldable);
            for &item in items {
                let start = self.table.extendable(whole);
                self.expect(item, start);
            }
            whole
        } else {
            self.alike(items.iter().copied())
        };
        if collection == Collection::Set && !self.require(Class::Set, item, span) {
            return TypeId::UNKNOWN;
        }
        self.collection_of(collection, item)
    }

    fn collection_of(&mut self, collection: Collection, item: TypeId) -> TypeId {
        if collection == Collection::Sequence { self.table.sequence(item) } else { self.table.set(item) }
    }

    /// Checks the statements of a comprehension. `collection` says whether generators range over sets or sequences.
    pub fn statements(&mut self, statements: &[Statement], collection: Collection) {
        for &statement in statements {
            match statement {
                Statement::Condition(condition) => self.expect(condition, TypeId::BOOL),
                Statement::Generator(pattern, source) => {
                    let (found, item) = (self.infer(source), self.pattern(pattern));
                    let item = self.evaluated(item, self.program.pattern_span(pattern));
                    let expected = self.collection_of(collection, item);
                    if !self.receive(expected, found, self.program.span(source))
                        || self.table.resolve(found).1 == Type::Unknown
                    {
                        self.abandon(item);
                    }
                }
            }
        }
    }

    /// Marks the variables of a type as unknown after an error, so that they cause no further errors.
    #[cold]
    pub fn abandon(&mut self, ty: TypeId) {
        _ = self.table.each_variable(ty, &mut |table, id, _| {
            table.replace(id, Type::Unknown);
            Ok(())
        });
    }
}
