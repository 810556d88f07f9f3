//! A whole script with every name resolved and its modules expanded.

use std::ops::Index;

use rustc_hash::FxHashMap;

use super::{Annotation, Diagnostic, Expr, ExprId, Pattern, PatternId, SourceMap, Span};
use crate::id;
use crate::model::Model;

id! {
    /// A binder: a definition, a pattern variable, a channel, a constructor or a datatype. The channels and
    /// constructors of one scope have ascending ids in the order of their declaration.
    pub SymbolId
}

id! {
    /// A `Timed` section.
    pub(super) TimedId
}

/// What is known of a binder.
#[derive(Clone, Debug)]
pub struct Symbol {
    /// The name as reports show it, with its modules: `M::x`.
    pub name: Box<str>,
    /// Where it is bound.
    pub span: Span,
    /// Whether it has one value in the whole script. Otherwise a `let` or a pattern binds it.
    pub global: bool,
    /// What gives it its value.
    pub definition: Definition,
}

/// What gives a symbol its value.
///
/// Fields and nametypes are *type expressions*: a [`Expr::Tuple`] or [`Expr::Dot`] of type expressions stands
/// for the product of their sets, and anything else is a set.
#[derive(Clone, Debug)]
pub enum Definition {
    /// Matching a pattern of a clause, a lambda, a generator or an input.
    Variable,
    /// `x = e`.
    Value(ExprId),
    /// `pattern = e`, where the pattern binds this symbol and perhaps others.
    Part(PatternId, ExprId),
    /// `f(..) = e`: one or more clauses of the same shape. The first that matches wins.
    Function(Box<[Clause]>),
    /// A channel, with a type expression for each part between the dots of its declaration.
    Channel(Box<[ExprId]>),
    /// A constructor of this datatype, with its fields as for a channel.
    Constructor(SymbolId, Box<[ExprId]>),
    /// The set of all values of these constructors.
    Datatype(Box<[SymbolId]>),
    /// The set of the values of these constructors whose fields lie in these sets.
    Subtype(Box<[(SymbolId, Box<[ExprId]>)]>),
    /// The set that a type expression stands for.
    Nametype(ExprId),
}

/// `f(p, q)(r) = body`.
#[derive(Clone, Debug)]
pub struct Clause {
    /// The patterns in each pair of brackets.
    pub parameters: Box<[Box<[PatternId]>]>,
    /// The result.
    pub body: ExprId,
}

/// What the processes of a `Timed` section depend on.
#[derive(Clone, Copy, Debug)]
pub struct Timed {
    /// The channel `tock`.
    pub tock: SymbolId,
    /// Bound, beside the section's own definitions, to the function from events to delays. Without one, every
    /// event takes one unit.
    pub delay: Option<SymbolId>,
}

/// An `assert` declaration.
#[derive(Clone, Debug)]
pub struct Assertion {
    /// The assertion as FDR prints it, without `assert`.
    pub text: String,
    /// Where it is written, without `assert`.
    pub span: Span,
    /// Whether it is `assert not`.
    pub negated: bool,
    /// The process that is checked: the right side of a refinement.
    pub process: ExprId,
    /// What is claimed of it.
    pub property: Property,
    /// The model as written, or else the default.
    pub model: Model,
    /// The set of `:[tau priority]: A`.
    pub tau_priority: Option<ExprId>,
    /// Whether `:[partial order reduce]` is asked for, in any mode.
    pub partial_order: bool,
    /// The sets that `:[symmetry reduce]` names, which may be none, if it is asked for.
    pub symmetry: Option<Box<[ExprId]>>,
}

/// What an assertion claims.
#[derive(Clone, Debug)]
pub enum Property {
    /// The process refines this specification.
    Refines(ExprId),
    /// `:[deadlock free]`.
    DeadlockFree,
    /// `:[divergence free]` or `:[livelock free]`.
    DivergenceFree,
    /// `:[deterministic]`.
    Deterministic,
    /// `:[has trace]`, with its events.
    HasTrace(Box<[ExprId]>),
    /// `|= LTL: "…"`.
    Ltl(Box<super::Ltl<ExprId>>),
    /// A temporal claim that cannot be checked, and why. This does not stop the script from loading.
    Unchecked(Box<Diagnostic>),
}

/// A `print` statement.
#[derive(Clone, Debug)]
pub struct Print {
    /// The rest of the line, as written.
    pub text: String,
    /// Where that is.
    pub span: Span,
    /// The expression. As in FDR, an error here does not stop the script from loading.
    pub value: Result<ExprId, Diagnostic>,
}

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub expr: Expr,
    pub span: Span,
    pub timed: Option<TimedId>,
}

/// A resolved script. Index it with an [`ExprId`], a [`PatternId`] or a [`SymbolId`].
///
/// The tables also hold the bodies of parameterised modules, for the type checker alone: nothing that is
/// listed in [`Self::globals`], [`Self::assertions`] or [`Self::prints`] leads to them.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub(super) sources: SourceMap,
    pub(super) nodes: Vec<Node>,
    pub(super) patterns: Vec<(Pattern, Span)>,
    pub(super) symbols: Vec<Symbol>,
    pub(super) sections: Vec<Timed>,
    pub(crate) annotations: FxHashMap<SymbolId, Annotation>,
    pub(super) globals: Vec<SymbolId>,
    pub(super) assertions: Vec<Assertion>,
    pub(crate) prints: Vec<Print>,
}

impl Program {
    /// The texts that spans point into.
    pub fn sources(&self) -> &SourceMap {
        &self.sources
    }

    /// The assertions, in the order of the text.
    pub fn assertions(&self) -> &[Assertion] {
        &self.assertions
    }

    /// The `print` statements, in the order of the text.
    pub fn prints(&self) -> &[Print] {
        &self.prints
    }

    /// Every symbol of the top level, of plain modules and of instances, in ascending order.
    pub fn globals(&self) -> &[SymbolId] {
        &self.globals
    }

    /// The channels that make up `Events`, in ascending order.
    pub fn channels(&self) -> impl Iterator<Item = SymbolId> {
        self.globals
            .iter()
            .copied()
            .filter(|&symbol| matches!(self[symbol].definition, Definition::Channel(_)))
    }

    /// One more than the largest index of a symbol.
    pub fn symbol_count(&self) -> usize {
        self.symbols.len()
    }

    /// One more than the largest index of an expression.
    pub fn expr_count(&self) -> usize {
        self.nodes.len()
    }

    /// Where an expression is written.
    pub fn span(&self, expr: ExprId) -> Span {
        self.nodes[expr.index()].span
    }

    /// Where a pattern is written.
    pub fn pattern_span(&self, pattern: PatternId) -> Span {
        self.patterns[pattern.index()].1
    }

    /// Each channel or constructor that stands as a constant in a pattern, with its place.
    pub(crate) fn pattern_constants(&self) -> impl Iterator<Item = (SymbolId, Span)> {
        self.patterns.iter().filter_map(|(pattern, span)| match pattern {
            Pattern::Constructor(symbol) => Some((*symbol, *span)),
            _ => None,
        })
    }

    /// The innermost `Timed` section that an expression is written in.
    pub fn timed(&self, expr: ExprId) -> Option<Timed> {
        self.nodes[expr.index()].timed.map(|section| self.sections[section.index()])
    }
}

impl Index<ExprId> for Program {
    type Output = Expr;

    fn index(&self, expr: ExprId) -> &Expr {
        &self.nodes[expr.index()].expr
    }
}

impl Index<PatternId> for Program {
    type Output = Pattern;

    fn index(&self, pattern: PatternId) -> &Pattern {
        &self.patterns[pattern.index()].0
    }
}

impl Index<SymbolId> for Program {
    type Output = Symbol;

    fn index(&self, symbol: SymbolId) -> &Symbol {
        &self.symbols[symbol.index()]
    }
}
