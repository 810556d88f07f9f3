//! Lowers the expressions of the functional language.

use std::cell::OnceCell;
use std::rc::Rc;

use super::{Lowering, Mode, Name};
use crate::eval::builtin::arity;
use crate::eval::code::{Code, Deep, Gather, Generated, Lazy, Op, Source, Stream};
use crate::eval::datum::Datum;
use crate::eval::intervals::Intervals;
use crate::eval::set::{Set, Shape};
use crate::eval::value::{Callee, Value};
use crate::syntax::{
    BinaryOp, Builtin, Collection, Definition, Expr, ExprId, Literal, Pattern, Span, Statement, SymbolId,
    descend,
};
use crate::tuning::ANALYSIS_DEPTH;

/// How many levels of a tree lie between two [`Deep`] marks.
const LEVELS: usize = 12;

impl Lowering<'_> {
    pub(super) fn is_deep(&self) -> bool {
        self.depth % LEVELS == LEVELS - 1
    }

    /// Lowers one level of the tree. The slots of the variables that it binds are free again afterwards.
    pub(super) fn nested(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> Op) -> Op {
        let next_slot = self.next_slot;
        self.depth += 1;
        let op = descend(|| lower(self));
        self.depth -= 1;
        self.next_slot = next_slot;
        let is_flat = matches!(op, Op::Constant(_) | Op::Local(_) | Op::Global(_));
        if !is_flat && self.is_deep() { Op::Deep(Deep(vec![Code { op, span }])) } else { op }
    }

    pub(super) fn value(&mut self, expr: ExprId) -> Code {
        self.expr(expr, Mode::Value)
    }

    fn values(&mut self, exprs: &[ExprId]) -> Box<[Code]> {
        exprs.iter().map(|&expr| self.value(expr)).collect()
    }

    pub(super) fn expr(&mut self, expr: ExprId, mode: Mode) -> Code {
        if self.evaluator.entries.is_marked(expr) { self.marked(expr) } else { self.unmarked(expr, mode) }
    }

    pub(super) fn unmarked(&mut self, expr: ExprId, mode: Mode) -> Code {
        let span = self.script.span(expr);
        let op = self.nested(span, |this| match this.script[expr] {
            Expr::Call(..) | Expr::Collection(..) | Expr::Range(..) | Expr::Dot(_) | Expr::Map(_) => {
                this.hoisted(span, |this| this.op(expr, mode))
            }
            _ => this.op(expr, mode),
        });
        Code { op, span }
    }

    fn op(&mut self, expr: ExprId, mode: Mode) -> Op {
        match &self.script[expr] {
            Expr::Literal(Literal::String(text)) => Op::Constant(Value::string(text)),
            Expr::Literal(literal) => {
                let datum = self.literal(literal);
                Op::Constant(self.evaluator.thaw(datum))
            }
            Expr::Symbol(symbol) => self.symbol(*symbol),
            Expr::Builtin(builtin) => self.builtin(*builtin, expr),
            Expr::Tuple(parts) => Op::Tuple(self.lazies(parts)),
            Expr::Dot(parts) => Op::Dot(self.values(parts)),
            Expr::Unary(op, operand) => Op::Unary(*op, Box::new(self.value(*operand))),
            Expr::Binary(BinaryOp::Concat, left, right) => match self.written_items(*left) {
                Some(items) => Op::Sequence(self.lazies(&items), Box::new(self.lazy(*right))),
                None => Op::Append(Box::new((self.value(*left), self.lazy(*right)))),
            },
            Expr::Binary(op, left, right) => {
                Op::Binary(*op, Box::new([self.value(*left), self.value(*right)]))
            }
            Expr::If(condition, yes, no) => {
                Op::If(Box::new([self.value(*condition), self.expr(*yes, mode), self.expr(*no, mode)]))
            }
            Expr::Guard(condition, process) => {
                let stop = Code { op: Op::Constant(Value::process(self.stop(expr))), span: Span::NONE };
                Op::If(Box::new([self.value(*condition), self.expr(*process, mode), stop]))
            }
            Expr::Let(symbols, body) => Op::Let(self.definitions(symbols), Box::new(self.expr(*body, mode))),
            Expr::Lambda(parameters, result) => {
                let body = self.new_body(self.script.span(expr));
                self.draft(body).is_keyed = true;
                self.clauses(body, &[(std::slice::from_ref(parameters), *result)], Mode::Value);
                Op::Function(self.site(body))
            }
            Expr::Call(function, arguments) => self.call(*function, arguments),
            Expr::Collection(Collection::Sequence, items, statements) => {
                self.stream(expr, statements, |this| {
                    Op::Sequence(this.lazies(items), Box::new(Lazy::Constant(Value::NIL)))
                })
            }
            Expr::Collection(Collection::Set, items, statements) => {
                self.gather(Gather::Set, items, statements)
            }
            Expr::Collection(Collection::Closure, items, statements) => {
                self.gather(Gather::Closure, items, statements)
            }
            Expr::Range(collection, from, to, statements) => {
                self.range(expr, *collection, (*from, *to), statements)
            }
            Expr::Map(entries) => {
                Op::Map(entries.iter().map(|&(key, value)| (self.value(key), self.lazy(value))).collect())
            }
            Expr::Prefix(..)
            | Expr::Chain(..)
            | Expr::Compose(..)
            | Expr::Hide(..)
            | Expr::Project(..)
            | Expr::Rename(..)
            | Expr::Replicated(..) => self.process(expr, mode),
        }
    }

    pub(super) fn literal(&mut self, literal: &Literal) -> Datum {
        let store = &mut self.evaluator.store;
        match literal {
            Literal::Int(value) => store.int(*value),
            Literal::Bool(value) => Datum::bool(*value),
            Literal::Char(value) => Datum::char(*value),
            Literal::String(text) => {
                store.prepend(&text.chars().map(Datum::char).collect::<Vec<_>>(), Datum::NIL)
            }
        }
    }

    pub(super) fn symbol(&mut self, symbol: SymbolId) -> Op {
        match self.script[symbol].definition {
            Definition::Channel(_) | Definition::Constructor(..) => {
                Op::Constant(Value::Data(self.constructor(symbol)))
            }
            Definition::Function(_) => Op::Function(self.lifted_site(symbol)),
            _ if self.is_lifted(symbol) => Op::Defer(self.lifted_site(symbol), Box::new([])),
            _ if self.script[symbol].global => Op::Global(self.global(Name::Symbol(symbol))),
            _ => Op::Local(self.local(Name::Symbol(symbol))),
        }
    }

    fn builtin(&mut self, builtin: Builtin, expr: ExprId) -> Op {
        Op::Constant(match builtin {
            Builtin::Events => return self.all_values(self.script.channels()),
            Builtin::Bool => Value::Set(Set::of([Datum::FALSE, Datum::TRUE])),
            Builtin::Int => Value::Set(Set::new(Shape::Ints(Intervals::between(i64::MIN, i64::MAX)))),
            Builtin::Char => Value::Set(Set::new(Shape::Chars)),
            Builtin::Proc => Value::Set(Set::new(Shape::Processes)),
            Builtin::EmptyMap => Value::Map(Rc::default()),
            Builtin::Stop => Value::process(self.stop(expr)),
            Builtin::Skip => Value::process(self.skip(expr)),
            Builtin::Div => Value::process(self.evaluator.div()),
            Builtin::Wait | Builtin::TimedPriority => {
                Value::function(Callee::Builtin(builtin), self.tock(expr).map(Value::Data))
            }
            _ => Value::function(Callee::Builtin(builtin), []),
        })
    }

    fn call(&mut self, function: ExprId, arguments: &[ExprId]) -> Op {
        let (mut head, mut groups) = (function, vec![arguments]);
        while let Expr::Call(inner, arguments) = &self.script[head]
            && groups.len() < ANALYSIS_DEPTH
        {
            head = *inner;
            groups.insert(0, arguments);
        }
        let all = groups.concat();
        match &self.script[head] {
            Expr::Symbol(symbol)
                if let Definition::Function(clauses) = &self.script[*symbol].definition
                    && clauses[0].parameters.len() == groups.len() =>
            {
                let site = self.lifted_site(*symbol);
                if self.script.is_process(*symbol) {
                    let processes = self.script.process_parameters(*symbol);
                    let argument = |(at, &argument): (usize, &ExprId)| match processes.get(at) {
                        Some(true) => self.process_argument(argument),
                        _ => self.value(argument),
                    };
                    return Op::Defer(site, all.iter().enumerate().map(argument).collect());
                }
                let strict = self.strict_parameters(*symbol);
                let argument = |(at, &argument): (usize, &ExprId)| match strict.checked_shr(at as u32) {
                    Some(bits) if bits & 1 == 1 => Lazy::Now(Box::new(self.value(argument))),
                    _ => self.lazy(argument),
                };
                Op::Call(site, all.iter().enumerate().map(argument).collect())
            }
            // The sets need not be compared with each other, so they need not be listed.
            Expr::Builtin(Builtin::UnionAll)
                if let [sets] = all[..]
                    && let Expr::Collection(Collection::Set, items, statements) = &self.script[sets] =>
            {
                self.gather(Gather::Union, items, statements)
            }
            Expr::Builtin(builtin) if groups.len() == 1 && all.len() == arity(*builtin) => {
                Op::Builtin(*builtin, self.values(&all))
            }
            _ => Op::Apply(Box::new(self.value(function)), self.lazies(arguments)),
        }
    }

    pub(super) fn gather(&mut self, gather: Gather, items: &[ExprId], statements: &[Statement]) -> Op {
        let statements = self.statements(statements, Source::Set);
        let item = |&item: &ExprId| match &self.script[item] {
            Expr::Dot(parts) if gather == Gather::Set => {
                let span = self.script.span(item);
                let member = |this: &mut Self| this.hoisted(span, |this| Op::Member(this.values(parts)));
                Code { op: self.nested(span, member), span }
            }
            _ => self.value(item),
        };
        Op::Gather(gather, Box::new(Generated { statements, items: items.iter().map(item).collect() }))
    }

    fn range(
        &mut self,
        expr: ExprId,
        collection: Collection,
        (from, to): (ExprId, Option<ExprId>),
        statements: &[Statement],
    ) -> Op {
        let ends = |this: &mut Self| Box::new((this.value(from), to.map(|to| this.value(to))));
        if collection == Collection::Sequence {
            return self.stream(expr, statements, |this| Op::SequenceRange(ends(this)));
        }
        if statements.is_empty() {
            return Op::SetRange(ends(self));
        }
        let statements = self.statements(statements, Source::Set);
        let items = Box::new([Code { op: Op::SetRange(ends(self)), span: self.script.span(expr) }]);
        Op::Gather(Gather::Union, Box::new(Generated { statements, items }))
    }

    /// The sequences `items`, one for each binding of the statements, joined.
    fn stream(&mut self, expr: ExprId, statements: &[Statement], items: impl FnOnce(&mut Self) -> Op) -> Op {
        if statements.is_empty() {
            return items(self);
        }
        let span = self.script.span(expr);
        let body = self.new_body(span);
        self.fill(body, |this| {
            let statements = this.statements(statements, Source::Sequence(0));
            let items = Code { op: items(this), span };
            Code { op: Op::Stream(Rc::new(Stream { body, statements, items })), span }
        });
        Op::Call(self.site(body), Box::new([]))
    }

    /// The items of a sequence that is written out and not empty.
    fn written_items(&self, expr: ExprId) -> Option<Box<[ExprId]>> {
        match &self.script[expr] {
            Expr::Collection(Collection::Sequence, items, statements) if statements.is_empty() => {
                Some(items.clone()).filter(|items| !items.is_empty())
            }
            _ => None,
        }
    }

    fn lazies(&mut self, exprs: &[ExprId]) -> Box<[Lazy]> {
        exprs.iter().map(|&expr| self.lazy(expr)).collect()
    }

    fn lazy(&mut self, expr: ExprId) -> Lazy {
        let is_free = match &self.script[expr] {
            Expr::Literal(_) | Expr::Builtin(_) | Expr::Tuple(_) | Expr::Lambda(..) => true,
            Expr::Symbol(symbol) => {
                !self.is_lifted(*symbol) || matches!(self.script[*symbol].definition, Definition::Function(_))
            }
            Expr::Collection(Collection::Sequence, _, statements) => statements.is_empty(),
            Expr::Binary(BinaryOp::Concat, left, _) => self.written_items(*left).is_some(),
            _ => false,
        };
        if is_free {
            let code = self.value(expr);
            return match code.op {
                Op::Constant(value) => Lazy::Constant(value),
                Op::Local(slot) => Lazy::Local(slot),
                Op::Global(global) => Lazy::Global(global),
                _ => Lazy::Now(Box::new(code)),
            };
        }
        let body = self.new_body(self.script.span(expr));
        if self.is_closed(|this| this.fill(body, |this| this.value(expr))).1 {
            Lazy::Shared(self.site(body), OnceCell::new())
        } else if self.is_arithmetic(expr, ANALYSIS_DEPTH) {
            Lazy::Guess(Box::new(self.value(expr)), self.site(body))
        } else {
            Lazy::Thunk(self.site(body))
        }
    }

    fn is_arithmetic(&self, expr: ExprId, horizon: usize) -> bool {
        use BinaryOp::{Add, Divide, Modulo, Multiply, Subtract};
        match self.script[expr] {
            Expr::Literal(_) | Expr::Symbol(_) => horizon < ANALYSIS_DEPTH,
            Expr::Binary(Add | Subtract | Multiply | Divide | Modulo, left, right) if horizon > 0 => {
                self.is_arithmetic(left, horizon - 1) && self.is_arithmetic(right, horizon - 1)
            }
            _ => false,
        }
    }

    /// A bit for each parameter that every call of a function is sure to evaluate.
    fn strict_parameters(&mut self, function: SymbolId) -> u64 {
        if let Some(&bits) = self.strictness.get(&function) {
            return bits;
        }
        let Definition::Function(clauses) = &self.script[function].definition else { return 0 };
        let mut bits = 0;
        for (at, &pattern) in clauses[0].parameters.iter().flatten().enumerate().take(64) {
            match self.script[pattern] {
                Pattern::Wildcard => {}
                Pattern::Variable(symbol) => {
                    bits |= u64::from(self.needs(clauses[0].body, symbol, ANALYSIS_DEPTH)) << at
                }
                _ => {
                    bits = 1 << at;
                    break;
                }
            }
        }
        self.strictness.insert(function, bits);
        bits
    }

    /// Whether evaluating an expression is sure to evaluate a variable.
    fn needs(&self, expr: ExprId, variable: SymbolId, horizon: usize) -> bool {
        let needs = |&part: &ExprId| horizon > 0 && self.needs(part, variable, horizon - 1);
        match &self.script[expr] {
            Expr::Symbol(symbol) => *symbol == variable,
            Expr::Unary(_, first)
            | Expr::Let(_, first)
            | Expr::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Concat, first, _) => needs(first),
            Expr::Binary(_, left, right) => needs(left) || needs(right),
            Expr::If(condition, yes, no) => needs(condition) || (needs(yes) && needs(no)),
            Expr::Dot(parts) => parts.iter().any(needs),
            Expr::Call(function, arguments) if matches!(self.script[*function], Expr::Builtin(_)) => {
                arguments.iter().any(needs)
            }
            Expr::Collection(collection, items, statements) => match statements.first() {
                Some(Statement::Generator(_, first) | Statement::Condition(first)) => needs(first),
                None => *collection != Collection::Sequence && items.iter().any(needs),
            },
            _ => false,
        }
    }
}
