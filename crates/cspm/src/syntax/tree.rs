//! Resolved expressions and patterns. They live in a [`Program`](super::Program)'s tables and name their
//! parts by index, so that no depth of nesting makes copying or dropping them recurse.
//!
//! The types with parameters `E` and `P` also serve the parser, whose expressions and patterns differ.

use super::{Builtin, SymbolId};
use crate::id;

id! {
    /// An expression. Its parts have smaller ids than it has.
    pub ExprId
}

id! {
    /// A pattern.
    pub PatternId
}

/// A constant written out.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    /// An integer, negative only in a pattern.
    Int(i64),
    /// `true` or `false`.
    Bool(bool),
    /// `'c'`.
    Char(char),
    /// `"text"`, a sequence of characters.
    String(Box<str>),
}

/// An expression, with brackets gone and names resolved.
#[derive(Clone, Debug)]
pub enum Expr {
    /// A constant.
    Literal(Literal),
    /// A name that the script binds.
    Symbol(SymbolId),
    /// A name that the language binds.
    Builtin(Builtin),
    /// `(a, b)`, of two or more.
    Tuple(Box<[ExprId]>),
    /// `a.b.c`, of two or more, none of them a `Dot` itself.
    Dot(Box<[ExprId]>),
    /// `op e`.
    Unary(UnaryOp, ExprId),
    /// `a op b`.
    Binary(BinaryOp, ExprId, ExprId),
    /// `if condition then a else b`.
    If(ExprId, ExprId, ExprId),
    /// `let .. within body`. The symbols are mutually recursive and carry their own definitions.
    Let(Box<[SymbolId]>, ExprId),
    /// `\ p, q @ body`.
    Lambda(Box<[PatternId]>, ExprId),
    /// `f(a, b)`.
    Call(ExprId, Box<[ExprId]>),
    /// `{a, b | statements}` in any kind of bracket. A plain literal has no statements.
    Collection(Collection, Box<[ExprId]>, Box<[Statement]>),
    /// `{from..to | statements}`, as a set or a sequence. Without an end it is infinite.
    Range(Collection, ExprId, Option<ExprId>, Box<[Statement]>),
    /// `(| key => value |)`.
    Map(Box<[(ExprId, ExprId)]>),
    /// `event fields -> process`.
    Prefix(ExprId, Box<[Field]>, ExprId),
    /// `condition & process`.
    Guard(ExprId, ExprId),
    /// `P op Q op R`, of two or more. Only an unbracketed run of one operator is gathered.
    Chain(ChainOp, Box<[ExprId]>),
    /// `P op Q`.
    Compose(ProcessOp, ExprId, ExprId),
    /// `P \ A`.
    Hide(ExprId, ExprId),
    /// `P |\ A`.
    Project(ExprId, ExprId),
    /// `P [[ a <- b | statements ]]`.
    Rename(ExprId, Box<Relation>),
    /// `op statements @ P`.
    Replicated(ReplicatedOp, Box<[Statement]>, ExprId),
}

/// A prefix operator on values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// `-`.
    Negate,
    /// `not`.
    Not,
    /// `#`.
    Length,
}

/// An infix operator on values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    /// `+`.
    Add,
    /// `-`.
    Subtract,
    /// `*`.
    Multiply,
    /// `/`, rounding down.
    Divide,
    /// `%`, with the sign of the divisor.
    Modulo,
    /// `==`.
    Equal,
    /// `!=`.
    NotEqual,
    /// `<`.
    Less,
    /// `<=`.
    LessOrEqual,
    /// `>`.
    Greater,
    /// `>=`.
    GreaterOrEqual,
    /// `and`.
    And,
    /// `or`.
    Or,
    /// `^`.
    Concat,
}

/// A kind of bracket around items.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Collection {
    /// `{ }`. Its generators are sets.
    Set,
    /// `< >`. Its generators are sequences.
    Sequence,
    /// `{| |}`: every completion of each item. Its generators are sets.
    Closure,
}

/// An associative process operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ChainOp {
    /// `[]`.
    ExternalChoice,
    /// `|~|`.
    InternalChoice,
    /// `|||`.
    Interleave,
    /// `;`. When it is replicated, its generators are sequences.
    Sequence,
}

/// Any other operator between two processes.
#[derive(Clone, Debug)]
pub enum ProcessOp<E = ExprId, P = PatternId> {
    /// `[>`.
    Sliding,
    /// `/\`.
    Interrupt,
    /// `/+ A +\`.
    SynchronisingInterrupt(E),
    /// `[+ A +]`.
    SynchronisingChoice(E),
    /// `[| A |>`.
    Exception(E),
    /// `[| A |]`.
    Parallel(E),
    /// `[ A || B ]`.
    Alphabetised(E, E),
    /// `[ a <-> b | statements ]`.
    Linked(Box<Relation<E, P>>),
}

/// An operator over the processes that some statements generate.
#[derive(Clone, Debug)]
pub enum ReplicatedOp<E = ExprId, P = PatternId> {
    /// `[]`, `|~|`, `|||` or `;`.
    Chain(ChainOp),
    /// `[+ A +]`. The set is outside the statements' scope.
    SynchronisingChoice(E),
    /// `[| A |]`. The set is outside the statements' scope.
    Parallel(E),
    /// `|| statements @ [A] P`. The alphabet is inside the statements' scope.
    Alphabetised(E),
    /// `[ a <-> b ]`, over sequences. The links are inside the statements' scope.
    Linked(Box<Relation<E, P>>),
}

/// The pairs of a renaming or a linked parallel.
#[derive(Clone, Debug)]
pub struct Relation<E = ExprId, P = PatternId> {
    /// Each left and right side, inside the statements' scope.
    pub pairs: Box<[(E, E)]>,
    /// Generators, over sets, and conditions.
    pub statements: Box<[Statement<E, P>]>,
}

/// One step of a comprehension or a replicated operator. Its scope is all that follows it.
#[derive(Clone, Copy, Debug)]
pub enum Statement<E = ExprId, P = PatternId> {
    /// `pattern <- e` or `pattern : e`.
    Generator(P, E),
    /// A boolean.
    Condition(E),
}

/// One field of a prefix. Its scope is the later fields and the process.
#[derive(Clone, Copy, Debug)]
pub enum Field<E = ExprId, P = PatternId> {
    /// `!e`.
    Output(E),
    /// `?pattern` or `?pattern:set`.
    Input(P, Option<E>),
    /// `$pattern` or `$pattern:set`. These come before all other fields.
    Choose(P, Option<E>),
}

/// A pattern, in which constants are already told from variables.
#[derive(Clone, Debug)]
pub enum Pattern {
    /// `_`.
    Wildcard,
    /// Binds the symbol.
    Variable(SymbolId),
    /// Matches this channel or datatype constructor.
    Constructor(SymbolId),
    /// Matches this constant.
    Literal(Literal),
    /// `(p, q)`.
    Tuple(Box<[PatternId]>),
    /// `p.q.r`, of two or more, none of them a `Dot` itself.
    Dot(Box<[PatternId]>),
    /// `<p, q>`, or a concatenation whose parts all have known lengths.
    Sequence(Box<[PatternId]>),
    /// `<front> ^ middle ^ <back>`, where the middle takes any number of items.
    Concat(Box<[PatternId]>, PatternId, Box<[PatternId]>),
    /// `{}` or `{p}`.
    Set(Option<PatternId>),
    /// `p @@ q`.
    Both(PatternId, PatternId),
}
