//! The form in which a script runs: its tree with variables turned into slots of a frame.
//!
//! A frame holds what its body has captured, at negative slots, then its arguments, then its other variables.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::TermId;
use super::datum::Datum;
use super::memo::Credit;
use super::value::Value;
use crate::ids::id;
use crate::syntax::{BinaryOp, Builtin, Span, UnaryOp, descend};

id! {
    /// The code of a function, a thunk or a deferred process.
    pub(super) BodyId
}

id! {
    /// A value that is computed at most once.
    pub(super) GlobalId
}

pub(super) type Slot = i32;

#[derive(Default)]
pub(super) struct Body {
    pub name: Option<Box<str>>,
    pub span: Span,
    /// The number of parameters in each pair of brackets.
    pub groups: Box<[usize]>,
    /// Whether a call gives a deferred process.
    pub is_process: bool,
    /// For each captured value, whether it tells one closure from another. The value of a `let` does not: the
    /// variables that it depends on are captured too.
    pub captures: Box<[bool]>,
    /// Whether any of those is the value of a `let`.
    pub has_lets: bool,
    /// Whether its calls have proved unfit to be unfolded without a term.
    pub needs_term: Cell<bool>,
    /// The number of slots from 0 up.
    pub slots: usize,
    pub clauses: Box<[Clause]>,
    pub index: Option<Box<ClauseIndex>>,
    pub credit: Credit,
}

impl Body {
    pub fn arity(&self) -> usize {
        self.groups.iter().sum()
    }
}

pub(super) struct Clause {
    /// The arguments that have more than a name, and their patterns.
    pub patterns: Box<[(Slot, Pattern)]>,
    pub code: Code,
}

/// Which clauses can match, by the constructor or constant in one argument.
pub(super) struct ClauseIndex {
    pub argument: Slot,
    pub by_head: FxHashMap<Datum, smallvec::SmallVec<[u32; 4]>>,
    /// The clauses that ask for no particular head.
    pub others: Vec<u32>,
}

/// A use of a body, with the slots that hold what it captures.
pub(super) struct Site {
    pub body: BodyId,
    pub slots: OnceCell<Box<[Slot]>>,
}

impl Site {
    #[inline]
    pub fn slots(&self) -> &[Slot] {
        self.slots.get().map_or(&[], |slots| slots)
    }
}

/// Marks every few levels of a tree, where walking or dropping it must make sure of its stack.
pub(super) struct Deep<T>(pub Vec<T>);

impl<T> Drop for Deep<T> {
    fn drop(&mut self) {
        descend(|| self.0.clear());
    }
}

/// An expression that is evaluated at once.
pub(super) struct Code {
    pub op: Op,
    pub span: Span,
}

pub(super) enum Op {
    Constant(Value),
    Local(Slot),
    Global(GlobalId),
    /// An expression whose value no variable can change, and that value.
    Once(Box<(OnceCell<Value>, Code)>),
    Deep(Deep<Code>),
    Unary(UnaryOp, Box<Code>),
    Binary(BinaryOp, Box<[Code; 2]>),
    If(Box<[Code; 3]>),
    Let(Box<[(Slot, Rc<Site>)]>, Box<Code>),
    Function(Rc<Site>),
    /// A known function, with all its arguments.
    Call(Rc<Site>, Box<[Lazy]>),
    /// A known process, with all its arguments.
    Defer(Rc<Site>, Box<[Code]>),
    /// A process that is an argument of another, and is put off unless it is quick to evaluate.
    Tentative(Rc<Site>),
    /// Any other function.
    Apply(Box<Code>, Box<[Lazy]>),
    Builtin(Builtin, Box<[Code]>),
    Tuple(Box<[Lazy]>),
    Dot(Box<[Code]>),
    /// A dotted value that is written as an item of a set.
    Member(Box<[Code]>),
    Map(Box<[(Code, Lazy)]>),
    /// `<items> ^ rest`.
    Sequence(Box<[Lazy]>, Box<Lazy>),
    Append(Box<(Code, Lazy)>),
    SequenceRange(Box<(Code, Option<Code>)>),
    Stream(Rc<Stream>),
    SetRange(Box<(Code, Option<Code>)>),
    Gather(Gather, Box<Generated>),
    /// The rows with this head whose other parts come from these sets.
    Product(Datum, Box<[Code]>),
    /// A process that nothing needs yet: a fault in it waits until it is forced.
    Dormant(Box<Code>),
    Process(Box<Process>),
}

/// What becomes of some generated values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Gather {
    Set,
    /// The set of their completions.
    Closure,
    /// The union of these sets.
    Union,
    /// A relation from each left side to the right side after it.
    Renaming,
    /// The same, and one to one.
    Links,
}

/// An expression that is evaluated when its value is needed.
pub(super) enum Lazy {
    Constant(Value),
    Local(Slot),
    Global(GlobalId),
    Thunk(Rc<Site>),
    /// A thunk whose value no variable can change, which every use shares.
    Shared(Rc<Site>, OnceCell<Value>),
    /// Arithmetic that costs less than its thunk, if its operands are evaluated and it does not fail.
    Guess(Box<Code>, Rc<Site>),
    /// Certain to be needed, or only builds a value from lazy parts.
    Now(Box<Code>),
}

/// Some expressions, evaluated for each binding that the statements give.
pub(super) struct Generated {
    pub statements: Box<[Statement]>,
    pub items: Box<[Code]>,
}

pub(super) enum Statement {
    Condition(Code),
    Generator(Pattern, Code, Source),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    Set,
    /// A set, in the order of its values.
    OrderedSet,
    /// A sequence, and the slot for what remains of it.
    Sequence(Slot),
}

/// A sequence comprehension, which is the whole of a body so that its frame can be put aside.
pub(super) struct Stream {
    pub body: BodyId,
    pub statements: Box<[Statement]>,
    /// The sequence that each binding adds.
    pub items: Code,
}

pub(super) enum Pattern {
    Wildcard,
    Bind(Slot),
    /// An integer, a boolean or a character.
    Literal(Datum),
    Constructor(Datum),
    Tuple(Box<[Pattern]>),
    Dot(Box<[Pattern]>),
    /// The first items, what lies between, and the last items. With nothing between, there are no last items.
    Sequence(Box<[Pattern]>, Option<Box<Pattern>>, Box<[Pattern]>),
    Set(Option<Box<Pattern>>),
    Both(Box<[Pattern; 2]>),
    Deep(Deep<Pattern>),
}

/// A process operator, whose term is built at once.
pub(super) enum Process {
    Prefix(Prefix),
    /// A prefix that inputs, and the `tock` that it lets pass. It is the whole of a body, so that it can be put off.
    Input(Rc<Site>, Option<Datum>),
    /// An external choice, and the `tock` that does not settle it.
    Choice(Generated, Option<Datum>),
    /// Any other operator, and what it gives when there are no operands.
    Operator(Combinator, Generated, Option<TermId>),
}

/// An operator with its set or relation.
pub(super) enum Combinator {
    InternalChoice,
    Sequence,
    Sliding,
    Interrupt,
    SynchronisingChoice(Code),
    SynchronisingInterrupt(Code),
    Exception(Code),
    Hide(Code),
    Project(Code),
    Parallel(Code),
    Rename(Code),
    /// Each operand follows its alphabet.
    Alphabetised,
    /// Each operand follows its links to those on its right. The last one's links may be left out.
    Linked,
}

pub(super) struct Prefix {
    pub steps: Box<[Step]>,
    /// How many of the steps belong to the channel and the `$` fields, if there are any of those.
    pub chosen: Option<usize>,
    pub target: Code,
    pub span: Span,
    /// `tock`, and the function from events to delays.
    pub timed: Option<(Datum, Option<Code>)>,
    /// Whether it is the body of a [`Process::Input`].
    pub is_listing: bool,
    /// Whether one of its fields uses a variable that an earlier field binds.
    pub is_dependent: bool,
}

/// One part of the event of a prefix.
pub(super) enum Step {
    Output(Code),
    /// An input of this constant or constructor, if the field allows it.
    Filter(Datum),
    /// An input of one field.
    Field(Pattern),
    /// An input of all the remaining fields.
    Rest(Pattern),
    /// An input of any member of a set.
    Among(Pattern, Code),
}
