//! Lazy sequences.

use std::ops::Range;
use std::rc::Rc;

use super::code::{Code, Lazy, Op, Source, Statement, Stream};
use super::datum::{Data, Datum};
use super::expr::Frame;
use super::limits::{MAX_ITEMS, endless_sequence};
use super::set::Set;
use super::value::{Recipe, State, Value, Values, expected};
use super::{Error, Evaluator, Result};
use crate::tuning::{LENGTH_NOTE_INTERVAL, SEQUENCE_BATCH, SLICE_FIRST_ITEMS};

/// How many bindings in a row a comprehension may reject.
const MAX_REJECTED: usize = 2 * MAX_ITEMS;

fn lazy_slice(items: &Rc<Values>, range: Range<usize>) -> Value {
    if range.is_empty() { Value::NIL } else { Value::thunk(Recipe::Slice(items.clone(), range)) }
}

fn lazy_append(left: Value, right: Value) -> Value {
    Value::thunk(Recipe::Append(Values([left, right].into())))
}

impl Evaluator {
    /// The first item and the rest, neither of them evaluated.
    #[inline]
    pub(super) fn uncons(&mut self, sequence: Value) -> Result<Option<(Value, Value)>> {
        match self.evaluated(sequence)? {
            Value::Data(Datum::NIL) => Ok(None),
            Value::Data(datum) if let Some((first, rest)) = self.store.uncons(datum) => {
                Ok(Some((self.thaw(first), Value::Data(rest))))
            }
            Value::Sequence(run, at) => {
                let first = run.items.0[at as usize].shortcut();
                let is_last = at as usize + 1 == run.items.0.len();
                Ok(Some((first, if is_last { run.rest.shortcut() } else { Value::Sequence(run, at + 1) })))
            }
            _ => Err(expected("a sequence")),
        }
    }

    /// Goes through a sequence until `visit` says that it has found something, and tells whether it did.
    pub(super) fn any_item(
        &mut self,
        mut sequence: Value,
        mut visit: impl FnMut(&mut Self, Value) -> Result<bool>,
    ) -> Result<bool> {
        for _ in 0..=MAX_ITEMS {
            self.step()?;
            let Some((item, rest)) = self.uncons(sequence)? else { return Ok(false) };
            if visit(self, item)? {
                return Ok(true);
            }
            sequence = rest;
        }
        Err(endless_sequence())
    }

    pub(super) fn items(&mut self, sequence: Value) -> Result<Vec<Value>> {
        let mut items = Vec::new();
        self.any_item(sequence, |_, item| {
            items.push(item);
            Ok(false)
        })?;
        Ok(items)
    }

    pub(super) fn length(&mut self, mut sequence: Value) -> Result<usize> {
        let (mut counted, mut runs, mut milestones) = (0, 0, Vec::new());
        let length = loop {
            self.step()?;
            let (run, at) = match self.evaluated(sequence)? {
                Value::Data(frozen) => break counted + self.store.length(frozen),
                Value::Sequence(..) if counted > MAX_ITEMS => return Err(endless_sequence()),
                Value::Sequence(run, at) => (run, at),
                _ => return Err(expected("a sequence")),
            };
            counted += run.items.0.len() - at as usize;
            if let Some(rest) = run.rest_length.get() {
                break counted + rest as usize;
            }
            sequence = run.rest.clone();
            runs += 1;
            if runs % LENGTH_NOTE_INTERVAL == 0 {
                milestones.push((run, counted));
            }
        };
        for (run, before) in milestones {
            run.rest_length.set(u32::try_from(length - before).ok());
        }
        Ok(length)
    }

    /// A sequence without its last `count` items, and those, if it has that many. The front of a long sequence is
    /// left as a slice, from which more can be taken without going through it again.
    pub(super) fn split_last(
        &mut self,
        mut sequence: Value,
        count: usize,
    ) -> Result<Option<(Value, Values)>> {
        let mut front = Values::default();
        while front.0.len() <= MAX_ITEMS {
            self.step()?;
            if let Value::Thunk(thunk) = &sequence
                && let State::Pending(Recipe::Slice(items, range)) = &*thunk.0.borrow()
                && range.len() >= count
            {
                let end = range.end - count;
                let last = Values(items.0[end..range.end].into());
                return Ok(Some((Value::prepend(front, lazy_slice(items, range.start..end)), last)));
            }
            let Some((item, rest)) = self.uncons(sequence)? else {
                let Some(end) = front.0.len().checked_sub(count) else { return Ok(None) };
                let last = Values(front.0.drain(end..).collect());
                return Ok(Some((lazy_slice(&Rc::new(front), 0..end), last)));
            };
            front.0.push(item);
            sequence = rest;
        }
        Err(endless_sequence())
    }

    /// `seq(set)`.
    pub(super) fn sequence_of(&mut self, set: &Rc<Set>) -> Result<Value> {
        if self.has_layers(set)? {
            return self.members_from(set, 0);
        }
        let set = self.list(set)?;
        self.prepend_members(&set, Value::NIL)
    }

    fn members_from(&mut self, set: &Rc<Set>, first: usize) -> Result<Value> {
        for index in first..first + MAX_ITEMS {
            self.step()?;
            let layer = self.layer(set, index)?;
            if !layer.members().is_empty() {
                return self.prepend_members(&layer, Value::thunk(Recipe::Members(set.clone(), index + 1)));
            }
        }
        Err(endless_sequence())
    }

    fn prepend_members(&mut self, listed: &Set, rest: Value) -> Result<Value> {
        let members = self.metered(|this, meter| this.in_order(listed, meter))?;
        self.allocate(members.len() * size_of::<Value>())?;
        Ok(Value::prepend(Values(members.iter().map(|&member| self.thaw(member)).collect()), rest))
    }

    pub(super) fn sequence_literal(&mut self, items: &[Lazy], rest: &Lazy, frame: Frame) -> Result<Value> {
        Ok(Value::prepend(self.lazies(items, frame)?, self.lazy(rest, frame)?))
    }

    pub(super) fn append_code(&mut self, left: &Code, right: &Lazy, frame: Frame) -> Result<Value> {
        let (left, right) = (self.eval(left, frame)?, self.lazy(right, frame)?);
        self.append(left, right)
    }

    /// As [`Self::append_code`], for a value that is frozen at once, as a queue in a state is.
    pub(super) fn frozen_append(&mut self, left: &Code, right: &Lazy, frame: Frame) -> Result<Datum> {
        let (left, right) = (self.eval(left, frame)?, self.lazy(right, frame)?);
        match left {
            Value::Data(left) if self.store.length(left) <= SEQUENCE_BATCH => {
                let (items, right) = (self.store.sequence(left).collect::<Data>(), self.freeze(&right)?);
                self.steps(items.len()).map(|()| self.store.prepend(&items, right))
            }
            left => self.append(left, right).and_then(|whole| self.freeze(&whole)),
        }
    }

    fn append(&mut self, mut left: Value, mut right: Value) -> Result<Value> {
        // Regrouping to the right keeps a long run of `(s ^ t) ^ u` from being copied again at each level.
        while let Value::Thunk(thunk) = left.clone()
            && let State::Pending(Recipe::Append(sides)) = &*thunk.0.borrow()
        {
            right = lazy_append(sides.0[1].shortcut(), right);
            left = sides.0[0].shortcut();
        }
        let mut items = Values::default();
        loop {
            let Some((item, rest)) = self.uncons(left)? else {
                return self.evaluated(Value::prepend(items, right));
            };
            items.0.push(item);
            if items.0.len() == SEQUENCE_BATCH || !rest.is_evaluated() {
                self.steps(items.0.len())?;
                return Ok(Value::prepend(items, lazy_append(rest, right)));
            }
            left = rest;
        }
    }

    pub(super) fn concat(&mut self, mut sequences: Value) -> Result<Value> {
        for _ in 0..MAX_ITEMS {
            self.step()?;
            let Some((first, rest)) = self.uncons(sequences)? else { return Ok(Value::NIL) };
            match self.evaluated(first)? {
                Value::Data(Datum::NIL) => sequences = rest,
                first => return self.append(first, Value::thunk(Recipe::Concat(rest))),
            }
        }
        Err(endless_sequence())
    }

    pub(super) fn count_from(&mut self, from: i64, to: Option<i64>) -> Result<Value> {
        let end = to.unwrap_or(i64::MAX);
        let last = from.saturating_add(SEQUENCE_BATCH as i64 - 1).min(end);
        let rest = if last < end { Value::thunk(Recipe::Range(last + 1, to)) } else { Value::NIL };
        self.steps(1 + last.abs_diff(from).min(SEQUENCE_BATCH as u64) as usize / 8)?;
        Ok(Value::prepend(Values((from..=last).map(Value::Int).collect()), rest))
    }

    pub(super) fn continue_sequence(&mut self, recipe: &Recipe) -> Result<Value> {
        match recipe {
            Recipe::Append(sides) => self.append(sides.0[0].shortcut(), sides.0[1].shortcut()),
            Recipe::Concat(sequences) => self.concat(sequences.clone()),
            Recipe::Range(from, to) => self.count_from(*from, *to),
            Recipe::Slice(items, range) => {
                let middle = range.end.min(range.start + SLICE_FIRST_ITEMS);
                let first = Values(items.0[range.start..middle].into());
                Ok(Value::prepend(first, lazy_slice(items, middle..range.end)))
            }
            Recipe::Members(set, layer) => self.members_from(set, *layer),
            Recipe::Stream(stream, saved) => {
                let floor = self.stack.len();
                self.stack.extend_from_slice(&saved.0);
                let frame = Frame(floor + self.bodies[stream.body.index()].captures.len());
                let result = self.advance(stream, frame, true);
                self.stack.truncate(floor);
                result
            }
            Recipe::Body(..) => Err(expected("a sequence")),
        }
    }

    /// Runs a comprehension, from its start or from the last binding that it found, until it has an item.
    pub(super) fn advance(&mut self, stream: &Rc<Stream>, frame: Frame, resume: bool) -> Result<Value> {
        // The statements before `level` hold. Going back looks for the next binding of the last of them.
        let (mut level, mut back) = if resume { (stream.statements.len(), true) } else { (0, false) };
        for _ in 0..MAX_REJECTED {
            self.step()?;
            if back && level == 0 {
                return Ok(Value::NIL);
            }
            match (back, stream.statements.get(level - usize::from(back))) {
                (_, None) => match self.emit(stream, frame)? {
                    Value::Data(Datum::NIL) => back = true,
                    items => return Ok(items),
                },
                (false, Some(Statement::Condition(condition))) => {
                    back = !self.test(condition, frame)?;
                    level += usize::from(!back);
                }
                (false, Some(Statement::Generator(_, values, Source::Sequence(cursor)))) => {
                    self.stack[frame.at(*cursor)] = self.eval(values, frame)?;
                    (level, back) = (level + 1, true);
                }
                (true, Some(Statement::Generator(pattern, _, Source::Sequence(cursor)))) => {
                    let remaining = std::mem::take(&mut self.stack[frame.at(*cursor)]);
                    match self.uncons(remaining)? {
                        Some((item, rest)) => {
                            self.stack[frame.at(*cursor)] = rest;
                            back = !self.matches(pattern, item, frame)?;
                        }
                        None => level -= 1,
                    }
                }
                _ => level -= 1,
            }
        }
        Err(Error::new("the comprehension finds no further item: it may never end").at(stream.items.span))
    }

    /// The items for one binding followed by those for the later ones, unless this one has none.
    fn emit(&mut self, stream: &Rc<Stream>, frame: Frame) -> Result<Value> {
        let body = &self.bodies[stream.body.index()];
        let saved = &self.stack[frame.0 - body.captures.len()..frame.0 + body.slots];
        let rest = Value::thunk(Recipe::Stream(stream.clone(), Box::new(Values(saved.into()))));
        if let Op::Sequence(items, _) = &stream.items.op {
            return Ok(Value::prepend(self.lazies(items, frame)?, rest));
        }
        match self.eval(&stream.items, frame)? {
            Value::Data(Datum::NIL) => Ok(Value::NIL),
            items => self.append(items, rest),
        }
    }
}
