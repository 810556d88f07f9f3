//! Evaluates code in a frame, as far as the outermost form of its value.

use std::rc::Rc;

use super::code::{Code, Gather, Generated, GlobalId, Lazy, Op, Site, Slot, Source, Statement};
use super::datum::{Data, Datum};
use super::intervals::Intervals;
use super::limits::{MAX_MEMBERS, has_stack, too_many_members};
use super::set::{Set, Shape};
use super::value::{Callee, Recipe, State, Thunk, Value, Values, expected};
use super::{Error, Evaluator, Result};
use crate::syntax::{BinaryOp, Builtin, UnaryOp};

/// Where slot 0 of a frame is on the stack.
#[derive(Clone, Copy)]
pub(super) struct Frame(pub usize);

impl Frame {
    #[inline]
    pub fn at(self, slot: Slot) -> usize {
        self.0.wrapping_add_signed(slot as isize)
    }
}

impl Evaluator {
    #[inline]
    pub(super) fn eval(&mut self, code: &Code, frame: Frame) -> Result<Value> {
        match &code.op {
            Op::Constant(value) => return Ok(value.clone()),
            Op::Local(slot)
                if let value = &self.stack[frame.at(*slot)]
                    && value.is_evaluated() =>
            {
                return Ok(value.clone());
            }
            _ => {}
        }
        self.eval_op(code, frame)
    }

    fn eval_op(&mut self, code: &Code, frame: Frame) -> Result<Value> {
        let result = match &code.op {
            Op::Local(slot) => self.evaluated(self.stack[frame.at(*slot)].shortcut()),
            Op::Global(global) => self.global(*global),
            Op::Once(once) if let Some(value) = once.0.get() => Ok(value.clone()),
            Op::Binary(op, operands) if is_arithmetic(*op) => {
                self.calculate(*op, operands, frame).map(Value::Int)
            }
            Op::Binary(op, operands) => self.condition(*op, operands, frame).map(Value::bool),
            Op::If(_) | Op::Let(..) => self.resolve(code, frame).and_then(|code| self.eval(code, frame)),
            Op::Call(site, arguments) => self.call(site, arguments, frame),
            Op::Defer(site, arguments) => self.defer_call(site, arguments, frame).map(Value::process),
            Op::Builtin(builtin, arguments) => self.call_builtin(*builtin, arguments, frame),
            Op::Dormant(process) => self.dormant(process, frame).map(Value::process),
            Op::Process(process) => self.build(process, frame).map(Value::process),
            op => self.eval_rarer(op, frame),
        };
        result.map_err(|error| error.at(code.span))
    }

    /// The value of a global, which takes the place of its thunk.
    #[inline]
    fn global(&mut self, global: GlobalId) -> Result<Value> {
        match self.globals[global.index()].clone() {
            value if value.is_evaluated() => Ok(value),
            thunk => self.evaluated(thunk).inspect(|value| self.globals[global.index()] = value.clone()),
        }
    }

    /// Kept apart, so that the frames of a deep recursion stay small.
    #[inline(never)]
    fn eval_rarer(&mut self, op: &Op, frame: Frame) -> Result<Value> {
        match op {
            Op::Once(once) => self.eval(&once.1, frame).map(|value| once.0.get_or_init(|| value).clone()),
            Op::Deep(deep) => self.deeper(|this| this.eval(&deep.0[0], frame)),
            Op::Unary(op, operand) => self.unary(*op, operand, frame),
            Op::Function(site) => Ok(Value::function(Callee::Body(site.body), self.captured(site, frame))),
            Op::Tentative(site) => self.tentative(site, frame),
            Op::Apply(function, arguments) => self.call_value(function, arguments, frame),
            Op::Tuple(parts) => self.lazies(parts, frame).map(|parts| Value::Tuple(Rc::new(parts))),
            Op::Dot(parts) => self.dot(parts, frame),
            Op::Member(parts) => self.dot_member(parts, frame),
            Op::Map(entries) => self.map_literal(entries, frame),
            Op::Sequence(items, rest) => self.sequence_literal(items, rest, frame),
            Op::Append(sides) => self.append_code(&sides.0, &sides.1, frame),
            Op::SequenceRange(ends) => {
                self.ends(ends, frame).and_then(|(from, to)| self.count_from(from, to))
            }
            Op::Stream(stream) => self.advance(stream, frame, false),
            Op::SetRange(ends) => self.ends(ends, frame).map(|(from, to)| {
                Value::Set(self.store.ints(Intervals::between(from, to.unwrap_or(i64::MAX))))
            }),
            Op::Gather(gather, generated) => self.gather(*gather, generated, frame),
            Op::Product(head, parts) => self.product_code(*head, parts, frame).map(Value::Set),
            _ => Err(expected("a value")),
        }
    }

    /// Goes through conditionals and `let`s to the code that gives the value.
    #[inline]
    pub(super) fn resolve<'a>(&mut self, mut code: &'a Code, frame: Frame) -> Result<&'a Code> {
        loop {
            code = match &code.op {
                Op::If(parts) => &parts[if self.test(&parts[0], frame)? { 1 } else { 2 }],
                Op::Let(thunks, body) => {
                    self.bind_lets(thunks, frame);
                    body
                }
                Op::Deep(deep) if has_stack() => &deep.0[0],
                _ => return Ok(code),
            };
        }
    }

    #[inline(never)]
    fn bind_lets(&mut self, thunks: &[(Slot, Rc<Site>)], frame: Frame) {
        for (slot, _) in thunks {
            self.stack[frame.at(*slot)] = Value::Thunk(Rc::new(Thunk::default()));
        }
        for (slot, site) in thunks {
            let captured = Values(self.captured(site, frame).collect());
            if let Value::Thunk(thunk) = &self.stack[frame.at(*slot)] {
                thunk.0.replace(State::Pending(Recipe::Body(site.body, captured)));
            }
        }
    }

    fn captured(&self, site: &Site, frame: Frame) -> impl Iterator<Item = Value> {
        site.slots().iter().map(move |&slot| self.stack[frame.at(slot)].shortcut())
    }

    pub(super) fn lazy(&mut self, lazy: &Lazy, frame: Frame) -> Result<Value> {
        Ok(match lazy {
            Lazy::Constant(value) => value.clone(),
            Lazy::Local(slot) => self.stack[frame.at(*slot)].shortcut(),
            Lazy::Global(global) => self.globals[global.index()].shortcut(),
            Lazy::Shared(site, shared) => shared.get_or_init(|| self.suspend(site, frame)).shortcut(),
            Lazy::Guess(code, _) if let Some(value) = self.guess(code, frame) => Value::Int(value),
            Lazy::Thunk(site) | Lazy::Guess(_, site) => self.suspend(site, frame),
            Lazy::Now(code) => return self.eval(code, frame),
        })
    }

    #[inline(never)]
    fn suspend(&self, site: &Site, frame: Frame) -> Value {
        Value::thunk(Recipe::Body(site.body, Values(self.captured(site, frame).collect())))
    }

    pub(super) fn lazies(&mut self, lazies: &[Lazy], frame: Frame) -> Result<Values> {
        let mut values = Values::default();
        values.0.reserve_exact(lazies.len());
        for lazy in lazies {
            values.0.push(self.lazy(lazy, frame)?);
        }
        Ok(values)
    }

    /// The value of some arithmetic, if its operands are evaluated and it does not fail.
    fn guess(&self, code: &Code, frame: Frame) -> Option<i64> {
        if let Op::Binary(op, sides) = &code.op {
            return arithmetic(*op, self.guess(&sides[0], frame)?, self.guess(&sides[1], frame)?);
        }
        if let Value::Int(value) = self.stored(code, frame)?.shortcut() { Some(value) } else { None }
    }

    /// The value of a constant or a variable, which may still be a thunk.
    #[inline(always)]
    fn stored<'a>(&'a self, code: &'a Code, frame: Frame) -> Option<&'a Value> {
        match &code.op {
            Op::Constant(value) => Some(value),
            Op::Local(slot) => Some(&self.stack[frame.at(*slot)]),
            Op::Global(global) => Some(&self.globals[global.index()]),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn test(&mut self, code: &Code, frame: Frame) -> Result<bool> {
        if let Op::Binary(op, operands) = &code.op
            && !is_arithmetic(*op)
        {
            return self.condition(*op, operands, frame).map_err(|error| error.at(code.span));
        }
        match self.eval(code, frame)? {
            Value::Data(Datum::TRUE) => Ok(true),
            Value::Data(Datum::FALSE) => Ok(false),
            _ => Err(expected("a boolean").at(code.span)),
        }
    }

    #[inline(always)]
    fn integer(&mut self, code: &Code, frame: Frame) -> Result<i64> {
        match (self.stored(code, frame), &code.op) {
            (Some(&Value::Int(value)), _) => Ok(value),
            (_, Op::Binary(op, operands)) if is_arithmetic(*op) => {
                self.calculate(*op, operands, frame).map_err(|error| error.at(code.span))
            }
            _ => self.other_integer(code, frame),
        }
    }

    #[inline(never)]
    fn other_integer(&mut self, code: &Code, frame: Frame) -> Result<i64> {
        match self.eval(code, frame)? {
            Value::Int(value) => Ok(value),
            _ => Err(expected("an integer").at(code.span)),
        }
    }

    /// The value of some code, with nothing left to evaluate.
    #[inline]
    pub(super) fn datum(&mut self, code: &Code, frame: Frame) -> Result<Datum> {
        self.datum_by(code, frame, Self::freeze)
    }

    /// The same, where `freeze` deals with any value that has parts.
    #[inline(always)]
    pub(super) fn datum_by(
        &mut self,
        code: &Code,
        frame: Frame,
        freeze: impl FnOnce(&mut Self, &Value) -> Result<Datum>,
    ) -> Result<Datum> {
        let integer = match (self.stored(code, frame), &code.op) {
            (Some(&Value::Data(datum)), _) => return Ok(datum),
            (Some(&Value::Int(value)), _) => value,
            (_, Op::Binary(op, _)) if is_arithmetic(*op) => self.integer(code, frame)?,
            (_, Op::Append(sides)) => {
                return self.frozen_append(&sides.0, &sides.1, frame).map_err(|error| error.at(code.span));
            }
            _ => {
                let value = self.eval(code, frame)?;
                return freeze(self, &value).map_err(|error| error.at(code.span));
            }
        };
        Ok(self.store.int(integer))
    }

    pub(super) fn set_code(&mut self, code: &Code, frame: Frame) -> Result<Rc<Set>> {
        self.eval(code, frame)?.into_set().map_err(|error| error.at(code.span))
    }

    fn ends(&mut self, (from, to): &(Code, Option<Code>), frame: Frame) -> Result<(i64, Option<i64>)> {
        Ok((self.integer(from, frame)?, to.as_ref().map(|to| self.integer(to, frame)).transpose()?))
    }

    fn unary(&mut self, op: UnaryOp, operand: &Code, frame: Frame) -> Result<Value> {
        match op {
            UnaryOp::Not => Ok(Value::bool(!self.test(operand, frame)?)),
            UnaryOp::Length => self.call_builtin(Builtin::Length, std::slice::from_ref(operand), frame),
            UnaryOp::Negate => {
                let value = self.integer(operand, frame)?;
                value
                    .checked_neg()
                    .map(Value::Int)
                    .ok_or_else(|| arithmetic_error(BinaryOp::Subtract, 0, value))
            }
        }
    }

    fn calculate(&mut self, op: BinaryOp, [left, right]: &[Code; 2], frame: Frame) -> Result<i64> {
        let (a, b) = (self.integer(left, frame)?, self.integer(right, frame)?);
        arithmetic(op, a, b).ok_or_else(|| arithmetic_error(op, a, b))
    }

    /// The value of a comparison, or of `and` or `or`.
    fn condition(&mut self, op: BinaryOp, [left, right]: &[Code; 2], frame: Frame) -> Result<bool> {
        match op {
            BinaryOp::And => Ok(self.test(left, frame)? && self.test(right, frame)?),
            BinaryOp::Or => Ok(self.test(left, frame)? || self.test(right, frame)?),
            _ => {
                let (a, b) = (self.eval(left, frame)?, self.eval(right, frame)?);
                self.relate(op, &a, &b)
            }
        }
    }

    /// Calls `emit` with the variables of the statements bound in each way that they allow.
    pub(super) fn generate(
        &mut self,
        statements: &[Statement],
        frame: Frame,
        emit: &mut dyn FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let Some((first, rest)) = statements.split_first() else { return emit(self) };
        let mut go_on = |this: &mut Self| match rest {
            [] => emit(this),
            _ => this.deeper(|this| this.generate(rest, frame, emit)),
        };
        let (pattern, code, source) = match first {
            Statement::Condition(code) => return if self.test(code, frame)? { go_on(self) } else { Ok(()) },
            Statement::Generator(pattern, code, source) => (pattern, code, source),
        };
        let values = self.eval(code, frame)?;
        let mut visit = |this: &mut Self, value: Value| {
            this.step()?;
            if this.matches(pattern, value, frame)? { go_on(this) } else { Ok(()) }
        };
        if let Source::Sequence(_) = source {
            return self
                .items(values)
                .map_err(|e| e.at(code.span))?
                .into_iter()
                .try_for_each(|v| visit(self, v));
        }
        let set = self.list(&values.into_set()?).map_err(|error| error.at(code.span))?;
        let members = if *source == Source::OrderedSet {
            self.metered(|this, meter| this.in_order(&set, meter))?
        } else {
            set.members()
        };
        members.iter().try_for_each(|&member| visit(self, self.thaw(member)))
    }

    /// Calls `emit` with the value of each item, for each binding.
    pub(super) fn each(
        &mut self,
        generated: &Generated,
        frame: Frame,
        mut emit: impl FnMut(&mut Self, Value) -> Result<()>,
    ) -> Result<()> {
        self.generate(&generated.statements, frame, &mut |this| {
            generated.items.iter().try_for_each(|item| {
                let value = this.eval(item, frame)?;
                emit(this, value).map_err(|error| error.at(item.span))
            })
        })
    }

    fn gather(&mut self, gather: Gather, generated: &Generated, frame: Frame) -> Result<Value> {
        if gather == Gather::Union {
            let mut sets = Vec::new();
            self.each(generated, frame, |_, set| set.into_set().map(|set| sets.push(set)))?;
            let union = self.store.union_all(&sets, &mut self.meter)?;
            return self.built(union).map(Value::Set);
        }
        if let (Gather::Set, [], [only]) = (gather, &generated.statements[..], &generated.items[..]) {
            return self
                .datum(only, frame)
                .map(|member| Value::Set(Set::new(Shape::Listed(Data::from_elem(member, 1)))));
        }
        let mut data = Data::new();
        let mut crowded = 1 << 16;
        self.each(generated, frame, |this, value| {
            data.push(this.freeze(&value)?);
            if data.len() >= crowded && matches!(gather, Gather::Set | Gather::Closure) {
                data.sort_unstable();
                data.dedup();
                crowded = crowded.max(2 * data.len());
            }
            if data.len() as u64 > MAX_MEMBERS { Err(too_many_members()) } else { Ok(()) }
        })?;
        match gather {
            Gather::Set | Gather::Union => Ok(Value::Set(Set::sorting(data))),
            Gather::Closure => self.productions(&data).map(Value::Set),
            Gather::Renaming => Ok(Value::Relation(self.renaming(&data))),
            Gather::Links => self.links(&data).map(Value::Relation),
        }
    }
}

#[inline(always)]
fn is_arithmetic(op: BinaryOp) -> bool {
    use BinaryOp::{Add, Divide, Modulo, Multiply, Subtract};
    matches!(op, Add | Subtract | Multiply | Divide | Modulo)
}

#[inline]
fn arithmetic(op: BinaryOp, a: i64, b: i64) -> Option<i64> {
    let is_inexact = |remainder: i64| remainder != 0 && (remainder < 0) != (b < 0);
    match op {
        BinaryOp::Add => a.checked_add(b),
        BinaryOp::Subtract => a.checked_sub(b),
        BinaryOp::Multiply => a.checked_mul(b),
        BinaryOp::Divide => Some(a.checked_div(b)? - i64::from(is_inexact(a % b))),
        BinaryOp::Modulo if b != 0 => Some(a.wrapping_rem(b)).map(|r| if is_inexact(r) { r + b } else { r }),
        _ => None,
    }
}

#[cold]
fn arithmetic_error(op: BinaryOp, a: i64, b: i64) -> Error {
    let sign = match op {
        BinaryOp::Add => '+',
        BinaryOp::Subtract => '-',
        BinaryOp::Multiply => '*',
        BinaryOp::Divide => '/',
        _ => '%',
    };
    if b == 0 {
        return Error::new(format!("division by zero: {a} {sign} 0"));
    }
    Error::overflow(format!("integer overflow: {a} {sign} {b} does not fit in 64 bits"))
}
