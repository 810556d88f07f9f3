//! Proves from its text that a process treats some values alike, for a specification too large to tabulate. This is
//! data independence (Wolper, "Expressing interesting properties of programs in propositional temporal logic", 1986).
//!
//! The process may store the values, pass them on and test them for equality. It may not name one, compute with one or
//! ask which comes first. Integers are followed by unification: expressions between which a value can flow are in one
//! class, a collection is in the class of its members, and no class may be both permuted and fixed. Whatever is not
//! understood here, such as a function as a value, ends the proof.

use std::iter::Peekable;

use rustc_hash::FxHashMap;

use super::ValueSet;
use crate::eval::{Atom, Evaluator, Field};
use crate::syntax::{
    self, BinaryOp, Builtin, Collection, Definition, Expr, ExprId, Literal, Pattern, PatternId, ProcessOp,
    ReplicatedOp, Statement, SymbolId, UnaryOp, descend,
};
use crate::types::Script;

/// Whether every permutation of a set is sure to leave the meaning of a process as it is.
pub(crate) fn is_independent(
    script: &Script,
    evaluator: &mut Evaluator,
    process: ExprId,
    set: &ValueSet,
) -> bool {
    let (symbols, pending) = Default::default();
    let mut flow = Flow { script, evaluator, set, parents: vec![PERMUTED, FIXED], symbols, pending };
    let mut follow = || {
        flow.expr(process)?;
        while let Some(symbol) = flow.pending.pop() {
            flow.define(symbol)?;
        }
        Some(flow.root(PERMUTED) != flow.root(FIXED))
    };
    follow() == Some(true)
}

type Class = usize;

const PERMUTED: Class = 0;
const FIXED: Class = 1;

/// What stands between two dots.
#[derive(Clone, Copy)]
enum Item {
    Value(ExprId),
    /// A pattern, and the set that its input is restricted to.
    Pattern(PatternId, Option<ExprId>),
}

/// A method gives `None` where the proof fails.
struct Flow<'a> {
    script: &'a Script,
    evaluator: &'a mut Evaluator,
    set: &'a ValueSet,
    parents: Vec<Class>,
    /// The class of each symbol. Those of a function's parameters follow it.
    symbols: FxHashMap<SymbolId, Class>,
    /// The symbols whose definitions have yet to be read.
    pending: Vec<SymbolId>,
}

impl Flow<'_> {
    fn fresh(&mut self) -> Class {
        self.parents.push(self.parents.len());
        self.parents.len() - 1
    }

    fn root(&mut self, mut class: Class) -> Class {
        while self.parents[class] != class {
            self.parents[class] = self.parents[self.parents[class]];
            class = self.parents[class];
        }
        class
    }

    fn join(&mut self, a: Class, b: Class) -> Class {
        let (a, b) = (self.root(a), self.root(b));
        self.parents[a] = b;
        b
    }

    fn symbol(&mut self, symbol: SymbolId) -> Class {
        if let Some(&class) = self.symbols.get(&symbol) {
            return class;
        }
        let class = self.fresh();
        if let Definition::Function(clauses) = &self.script[symbol].definition {
            clauses[0].parameters[0].iter().for_each(|_| _ = self.fresh());
        }
        self.symbols.insert(symbol, class);
        self.pending.push(symbol);
        class
    }

    fn define(&mut self, symbol: SymbolId) -> Option<()> {
        let (script, class) = (self.script, self.symbols[&symbol]);
        match &script[symbol].definition {
            Definition::Variable => {}
            Definition::Value(body) => _ = self.joined(class, [*body])?,
            Definition::Part(pattern, body) => {
                let whole = self.pattern(*pattern)?;
                self.joined(whole, [*body])?;
            }
            Definition::Function(clauses) => {
                for clause in clauses {
                    let [parameters] = &clause.parameters[..] else { return None };
                    for (own, &parameter) in (class + 1..).zip(parameters) {
                        self.matched(own, [parameter])?;
                    }
                    self.joined(class, [clause.body])?;
                }
            }
            _ => return None,
        }
        Some(())
    }

    /// Puts some expressions in a class.
    fn joined(&mut self, class: Class, exprs: impl IntoIterator<Item = ExprId>) -> Option<Class> {
        exprs.into_iter().try_fold(class, |class, expr| self.expr(expr).map(|own| self.join(own, class)))
    }

    fn matched(&mut self, class: Class, patterns: impl IntoIterator<Item = PatternId>) -> Option<Class> {
        patterns.into_iter().try_fold(class, |class, it| self.pattern(it).map(|own| self.join(own, class)))
    }

    /// Reads some expressions, none of whose values is part of the result.
    fn read(&mut self, exprs: impl IntoIterator<Item = ExprId>) -> Option<Class> {
        exprs.into_iter().try_for_each(|expr| self.expr(expr).map(drop))?;
        Some(self.fresh())
    }

    fn statements(&mut self, statements: &[Statement]) -> Option<()> {
        statements.iter().try_for_each(|statement| match *statement {
            Statement::Generator(pattern, source) => {
                self.item(Item::Pattern(pattern, Some(source))).map(drop)
            }
            Statement::Condition(condition) => self.expr(condition).map(drop),
        })
    }

    fn literal(&mut self, literal: &Literal) -> Class {
        let is_named = matches!(*literal, Literal::Int(value) if self.set.values.contains(&self.evaluator.atom_of_integer(value)));
        if is_named { FIXED } else { self.fresh() }
    }

    fn expr(&mut self, expr: ExprId) -> Option<Class> {
        if self.script.timed(expr).is_some() { None } else { descend(|| self.untimed(expr)) }
    }

    fn untimed(&mut self, expr: ExprId) -> Option<Class> {
        use BinaryOp::*;
        let (script, own) = (self.script, self.fresh());
        match &script[expr] {
            Expr::Literal(literal) => Some(self.literal(literal)),
            _ if self.constructor(Item::Value(expr)).is_some() => self.dotted(self.items(expr), false),
            Expr::Dot(_) => self.dotted(self.items(expr), false),
            Expr::Symbol(symbol) => match script[*symbol].definition {
                Definition::Function(_) => None,
                _ if self.is_kept_set(*symbol, expr) => Some(own),
                _ => Some(self.symbol(*symbol)),
            },
            Expr::Builtin(Builtin::Stop | Builtin::Skip | Builtin::Div | Builtin::Bool) => Some(own),
            Expr::Tuple(parts) => self.joined(own, parts.iter().copied()),
            Expr::Unary(UnaryOp::Negate, operand) => self.joined(FIXED, [*operand]),
            Expr::Unary(UnaryOp::Length, operand) => self.read([*operand]).and(Some(FIXED)),
            Expr::Unary(UnaryOp::Not, operand) => self.read([*operand]),
            &Expr::Binary(op, a, b) => match op {
                Add | Subtract | Multiply | Divide | Modulo => self.joined(FIXED, [a, b]),
                Less | LessOrEqual | Greater | GreaterOrEqual => {
                    // Other types are ordered by the values inside them, whatever their class.
                    self.joined(FIXED, [a, b])
                        .filter(|_| self.is_integer(a) || self.is_integer(b))
                        .and(Some(own))
                }
                Equal | NotEqual => self.joined(own, [a, b]).map(|_| self.fresh()),
                And | Or => self.read([a, b]),
                Concat => self.joined(own, [a, b]),
            },
            &Expr::If(condition, a, b) => self.read([condition]).and_then(|_| self.joined(own, [a, b])),
            Expr::Let(_, body) => self.expr(*body),
            Expr::Call(callee, arguments) => self.call(*callee, arguments),
            Expr::Collection(kind, items, statements) => {
                self.statements(statements)?;
                if *kind != Collection::Closure {
                    return self.joined(own, items.iter().copied());
                }
                items.iter().try_fold(own, |_, &item| self.dotted(self.items(item), true))
            }
            Expr::Range(_, from, to, statements) => self
                .statements(statements)
                .and_then(|()| self.joined(FIXED, to.iter().copied().chain([*from]))),
            Expr::Prefix(event, fields, next) => {
                let field = |field: &syntax::Field| match *field {
                    syntax::Field::Output(value) => self.items(value),
                    syntax::Field::Input(pattern, set) | syntax::Field::Choose(pattern, set) => {
                        self.inputs(pattern, set)
                    }
                };
                let items = self.items(*event).into_iter().chain(fields.iter().flat_map(field)).collect();
                self.dotted(items, false).and_then(|_| self.read([*next]))
            }
            &(Expr::Guard(a, b) | Expr::Hide(a, b) | Expr::Project(a, b)) => self.read([a, b]),
            Expr::Chain(_, operands) => self.read(operands.iter().copied()),
            &Expr::Compose(ref op, a, b) => match *op {
                ProcessOp::Sliding | ProcessOp::Interrupt => self.read([a, b]),
                ProcessOp::Parallel(set) | ProcessOp::Exception(set) => self.read([a, b, set]),
                ProcessOp::Alphabetised(left, right) => self.read([a, b, left, right]),
                _ => None,
            },
            Expr::Replicated(op, statements, body) => self.statements(statements).and_then(|()| match *op {
                ReplicatedOp::Chain(_) => self.read([*body]),
                ReplicatedOp::Parallel(set) | ReplicatedOp::Alphabetised(set) => self.read([*body, set]),
                _ => None,
            }),
            _ => None,
        }
    }

    /// Whether a symbol, which `mention` names, is a constant set that the permutations keep. It then fits any class.
    fn is_kept_set(&mut self, symbol: SymbolId, mention: ExprId) -> bool {
        let is_constant = self.script[symbol].global && !self.script.is_process(symbol);
        is_constant && self.set.swaps().all(|swap| self.evaluator.keeps_set(self.script, mention, &swap))
    }

    fn is_integer(&self, expr: ExprId) -> bool {
        use BinaryOp::*;
        match &self.script[expr] {
            Expr::Literal(Literal::Int(_)) | Expr::Unary(UnaryOp::Negate | UnaryOp::Length, _) => true,
            Expr::Binary(Add | Subtract | Multiply | Divide | Modulo, ..) => true,
            Expr::Call(callee, _) => {
                matches!(self.script[*callee], Expr::Builtin(Builtin::Card | Builtin::Length))
            }
            Expr::Symbol(symbol) => matches!(
                self.script[*symbol].definition,
                Definition::Value(body) if matches!(self.script[body], Expr::Literal(Literal::Int(_)))
            ),
            _ => false,
        }
    }

    fn call(&mut self, callee: ExprId, arguments: &[ExprId]) -> Option<Class> {
        use Builtin::*;
        let (script, own, all) = (self.script, self.fresh(), arguments.iter().copied());
        match script[callee] {
            Expr::Symbol(symbol) if matches!(script[symbol].definition, Definition::Function(_)) => {
                let class = self.symbol(symbol);
                (class + 1..)
                    .zip(all)
                    .try_for_each(|(own, argument)| self.joined(own, [argument]).map(drop))?;
                Some(class)
            }
            Expr::Builtin(Union | Inter | Diff | UnionAll | InterAll | ToSet | Head | Tail | Concat) => {
                self.joined(own, all)
            }
            Expr::Builtin(Member | Elem) => self.joined(own, all).map(|_| self.fresh()),
            Expr::Builtin(Card | Length) => self.read(all).and(Some(FIXED)),
            Expr::Builtin(Empty | Null | Run | Chaos | Sbisim | Diamond | Normal) => self.read(all),
            _ => None,
        }
    }

    fn pattern(&mut self, pattern: PatternId) -> Option<Class> {
        let (script, own) = (self.script, self.fresh());
        descend(|| match &script[pattern] {
            Pattern::Wildcard => Some(own),
            Pattern::Variable(symbol) => Some(self.symbol(*symbol)),
            Pattern::Constructor(_) | Pattern::Dot(_) => self.dotted(self.inputs(pattern, None), false),
            Pattern::Literal(literal) => Some(self.literal(literal)),
            Pattern::Tuple(parts) | Pattern::Sequence(parts) => self.matched(own, parts.iter().copied()),
            Pattern::Concat(front, middle, back) => {
                self.matched(own, front.iter().chain([middle]).chain(back).copied())
            }
            Pattern::Set(member) => self.matched(own, *member),
            &Pattern::Both(a, b) => self.matched(own, [a, b]),
        })
    }

    fn items(&self, expr: ExprId) -> Vec<Item> {
        match &self.script[expr] {
            Expr::Dot(parts) => parts.iter().copied().map(Item::Value).collect(),
            _ => vec![Item::Value(expr)],
        }
    }

    fn inputs(&self, pattern: PatternId, set: Option<ExprId>) -> Vec<Item> {
        match (&self.script[pattern], set) {
            (Pattern::Dot(parts), None) => parts.iter().map(|&part| Item::Pattern(part, None)).collect(),
            _ => vec![Item::Pattern(pattern, set)],
        }
    }

    /// The channel or constructor that an item is, and the number of its declared fields.
    fn constructor(&self, item: Item) -> Option<(SymbolId, usize)> {
        let symbol = match item {
            Item::Value(expr) if let Expr::Symbol(symbol) = self.script[expr] => symbol,
            Item::Pattern(pattern, None) if let Pattern::Constructor(symbol) = self.script[pattern] => symbol,
            _ => return None,
        };
        match &self.script[symbol].definition {
            Definition::Channel(fields) | Definition::Constructor(_, fields) => Some((symbol, fields.len())),
            _ => None,
        }
    }

    fn item(&mut self, item: Item) -> Option<Class> {
        match item {
            Item::Value(expr) => self.expr(expr),
            Item::Pattern(pattern, set) => self.pattern(pattern).and_then(|class| self.joined(class, set)),
        }
    }

    /// The items must be one value with an item for each field, though the last fields `may_lack`. So no variable ever
    /// holds part of a value, and each item's field is known.
    fn dotted(&mut self, items: Vec<Item>, may_lack: bool) -> Option<Class> {
        let items = &mut items.into_iter().peekable();
        self.next_value(items, may_lack).filter(|_| items.peek().is_none())
    }

    fn next_value(
        &mut self,
        items: &mut Peekable<impl Iterator<Item = Item>>,
        may_lack: bool,
    ) -> Option<Class> {
        let item = items.next()?;
        let Some((symbol, count)) = self.constructor(item) else { return self.item(item) };
        if self.set.values.contains(&Atom::of_constructor(symbol))
            || !self.set.swaps().all(|swap| self.evaluator.keeps_fields(symbol, count, &swap))
        {
            return None;
        }
        for index in 0..count {
            if !may_lack || items.peek().is_some() {
                let class = descend(|| self.next_value(items, may_lack))?;
                self.join(
                    class,
                    if self.set.fields.contains(&Field::new(symbol, index)) { PERMUTED } else { FIXED },
                );
            }
        }
        Some(self.fresh())
    }
}
