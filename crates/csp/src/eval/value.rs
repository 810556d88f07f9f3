//! Values in the course of evaluation, whose parts may still be thunks.

use std::cell::{Cell, RefCell};
use std::mem::take;
use std::ops::Range;
use std::rc::Rc;

use smallvec::SmallVec;

use super::code::{BodyId, Stream};
use super::datum::Datum;
use super::map::Map;
use super::set::Set;
use super::{Error, RelationId, TermId};
use crate::syntax::{Builtin, descend};

/// Any value. All but [`Value::Thunk`] and [`Value::Opaque`] are *evaluated*: their outermost form is known.
#[derive(Clone)]
pub(super) enum Value {
    Int(i64),
    /// Never an integer or a set, which have their own variants.
    Data(Datum),
    Tuple(Rc<Values>),
    /// The items of a run from this index on, of which there is at least one.
    Sequence(Rc<Run>, u32),
    Set(Rc<Set>),
    Map(Rc<Map>),
    Function(Rc<Closure>),
    Relation(RelationId),
    Thunk(Rc<Thunk>),
    /// A value that has an identity although its evaluation failed.
    Opaque(u32),
}

impl Default for Value {
    fn default() -> Self {
        Self::NIL
    }
}

impl Value {
    pub const NIL: Self = Self::Data(Datum::NIL);

    pub fn bool(value: bool) -> Self {
        Self::Data(Datum::bool(value))
    }

    pub fn process(term: TermId) -> Self {
        Self::Data(Datum::process(term))
    }

    pub fn thunk(recipe: Recipe) -> Self {
        Self::Thunk(Rc::new(Thunk(RefCell::new(State::Pending(recipe)))))
    }

    pub fn function(callee: Callee, values: impl IntoIterator<Item = Value>) -> Self {
        let values = Values(values.into_iter().collect());
        Self::Function(Rc::new(Closure { callee, values, frozen: Cell::new(None) }))
    }

    pub fn tuple(parts: impl IntoIterator<Item = Value>) -> Self {
        Self::Tuple(Rc::new(Values(parts.into_iter().collect())))
    }

    /// The sequence of `items` followed by the sequence `rest`.
    pub fn prepend(items: Values, rest: Self) -> Self {
        if items.0.is_empty() { rest } else { Self::Sequence(Rc::new(Run::new(items, rest)), 0) }
    }

    pub fn sequence(items: impl IntoIterator<Item = Value>) -> Self {
        Self::prepend(Values(items.into_iter().collect()), Self::NIL)
    }

    pub fn string(text: &str) -> Self {
        Self::sequence(text.chars().map(|char| Self::Data(Datum::char(char))))
    }

    /// The same value, without a thunk that has been evaluated already.
    #[inline]
    pub fn shortcut(&self) -> Self {
        if let Self::Thunk(thunk) = self
            && let State::Done(value) = &*thunk.0.borrow()
        {
            return value.clone();
        }
        self.clone()
    }

    pub fn into_set(self) -> Result<Rc<Set>, Error> {
        if let Self::Set(set) = self { Ok(set) } else { Err(expected("a set")) }
    }

    #[inline]
    pub fn into_process(self) -> Result<TermId, Error> {
        if let Self::Data(datum) = self { datum.as_process() } else { None }
            .ok_or_else(|| expected("a process"))
    }

    #[inline]
    pub fn is_evaluated(&self) -> bool {
        !matches!(self, Self::Thunk(_) | Self::Opaque(_))
    }
}

/// The error for a value of the wrong type, which the type checker lets through only around dots.
#[cold]
pub(super) fn expected(what: &str) -> Error {
    Error::new(format!("expected {what} here"))
}

/// Values inside another. However deeply they nest, dropping them does not overflow the stack.
#[derive(Clone, Default)]
pub(super) struct Values(pub SmallVec<[Value; 2]>);

impl Drop for Values {
    #[inline]
    fn drop(&mut self) {
        if self.0.iter().any(|value| !matches!(value, Value::Int(_) | Value::Data(_))) {
            self.release();
        }
    }
}

/// How deeply drops may nest before the rest is put off.
const DROP_DEPTH: u32 = 32;

thread_local! {
    /// How many drops of [`Values`] are under way, and whether any has been put off.
    static DROPPING: Cell<(u32, bool)> = const { Cell::new((0, false)) };
    static PUT_OFF: RefCell<Vec<Values>> = const { RefCell::new(Vec::new()) };
}

impl Values {
    /// Drops the values in constant stack. A runaway recursion leaves a chain of millions of thunks, and a stack as
    /// deep as that would pass the memory limit that has just stopped it.
    fn release(&mut self) {
        let (depth, waiting) = DROPPING.get();
        if depth >= DROP_DEPTH && PUT_OFF.try_with(|later| later.borrow_mut().push(take(self))).is_ok() {
            return DROPPING.set((depth, true));
        }
        DROPPING.set((depth + 1, waiting));
        self.0.clear();
        if depth == 0 && DROPPING.get().1 {
            while let Some(values) = PUT_OFF.with_borrow_mut(Vec::pop) {
                drop(values);
            }
        }
        DROPPING.set((depth, depth > 0 && DROPPING.get().1));
    }
}

/// Some items of a sequence, and the sequence that follows them.
pub(super) struct Run {
    pub items: Values,
    pub rest: Value,
    /// The length of the rest, if that has been noted.
    pub rest_length: Cell<Option<u32>>,
}

impl Run {
    fn new(items: Values, rest: Value) -> Self {
        Self { items, rest, rest_length: Cell::new(None) }
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        let mut rest = take(&mut self.rest);
        loop {
            let next = match rest {
                Value::Sequence(run, _) => Rc::into_inner(run).map(|mut run| take(&mut run.rest)),
                Value::Thunk(thunk) => Rc::into_inner(thunk).and_then(|thunk| match thunk.0.take() {
                    State::Done(value) => Some(value),
                    _ => None,
                }),
                _ => None,
            };
            let Some(next) = next else { return };
            rest = next;
        }
    }
}

/// A function, with what it has captured and then the arguments that it has been given so far.
pub(super) struct Closure {
    pub callee: Callee,
    pub values: Values,
    pub frozen: Cell<Option<Datum>>,
}

#[derive(Clone, Copy)]
pub(super) enum Callee {
    Body(BodyId),
    Builtin(Builtin),
}

/// A value that is computed when it is first needed.
#[derive(Default)]
pub(super) struct Thunk(pub RefCell<State>);

#[derive(Default)]
pub(super) enum State {
    Pending(Recipe),
    #[default]
    Running,
    Done(Value),
}

impl Drop for Thunk {
    #[inline]
    fn drop(&mut self) {
        if let State::Done(Value::Map(_)) | State::Pending(Recipe::Concat(_)) = self.0.get_mut() {
            descend(|| drop(self.0.take()));
        }
    }
}

/// How to compute the value of a thunk.
pub(super) enum Recipe {
    /// Run a body with these captured values.
    Body(BodyId, Values),
    /// Join these two sequences.
    Append(Values),
    /// Join a sequence of sequences.
    Concat(Value),
    /// Count from one integer to another.
    Range(i64, Option<i64>),
    /// Take these of some items.
    Slice(Rc<Values>, Range<usize>),
    /// List an infinite set from this layer on.
    Members(Rc<Set>, usize),
    /// Go on with a sequence comprehension, whose frame was this.
    Stream(Rc<Stream>, Box<Values>),
}
