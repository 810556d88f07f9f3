//! Evaluates values completely, to the datums that sets, events and states are made of, and back again.

use std::rc::Rc;

use super::datum::{Data, Datum, Store};
use super::limits::{MAX_ITEMS, MAX_MEMBERS, endless_sequence};
use super::set::Set;
use super::value::{Callee, Closure, Value, expected};
use super::{Evaluator, Result};
use crate::tuning::LISTED_IN_STATES;

impl Store {
    #[inline]
    pub fn thaw(&self, datum: Datum) -> Value {
        if let Some(value) = self.as_int(datum) {
            Value::Int(value)
        } else if let Some(index) = datum.as_set() {
            Value::Set(self.sets[index].clone())
        } else if let Some(index) = datum.as_opaque() {
            Value::Opaque(index as u32)
        } else {
            Value::Data(datum)
        }
    }
}

impl Evaluator {
    #[inline]
    pub(super) fn thaw(&self, datum: Datum) -> Value {
        self.store.thaw(datum)
    }

    #[inline]
    pub(super) fn freeze(&mut self, value: &Value) -> Result<Datum> {
        match value {
            Value::Int(value) => Ok(self.store.int(*value)),
            Value::Data(datum) => Ok(*datum),
            _ => self.deeper(|this| this.freeze_compound(value)),
        }
    }

    fn freeze_compound(&mut self, value: &Value) -> Result<Datum> {
        self.step()?;
        let mut row = Data::new();
        match value {
            Value::Int(_) | Value::Data(_) | Value::Thunk(_) | Value::Opaque(_) => {
                let value = self.evaluated(value.clone())?;
                return self.freeze(&value);
            }
            Value::Set(set) => return self.freeze_set(set, MAX_MEMBERS),
            Value::Sequence(..) => return self.freeze_sequence(value.clone()),
            Value::Function(closure) => return self.freeze_function(closure),
            Value::Relation(_) => return Err(expected("a value")),
            Value::Tuple(parts) => {
                row.push(Datum::TUPLE);
                for part in &parts.0 {
                    row.push(self.freeze(part)?);
                }
            }
            Value::Map(_) => {
                row.push(Datum::MAP);
                for (key, value) in self.entries(value)?.iter() {
                    row.extend([*key, self.freeze(value)?]);
                }
            }
        }
        Ok(self.store.intern(&row))
    }

    fn freeze_set(&mut self, set: &Rc<Set>, listed: u64) -> Result<Datum> {
        let set = if set.as_listed().is_some() || self.size(set)?.bound > listed {
            set
        } else {
            &self.list(set)?
        };
        Ok(Datum::set(self.store.intern_set(set)))
    }

    fn freeze_sequence(&mut self, mut rest: Value) -> Result<Datum> {
        let mut items = Data::new();
        while items.len() <= MAX_ITEMS {
            match self.evaluated(rest)? {
                Value::Data(frozen) => {
                    let prepend = |rest, some: &[Datum]| {
                        self.steps(some.len()).map(|()| self.store.prepend(some, rest))
                    };
                    return items.rchunks(1 << 10).try_fold(frozen, prepend);
                }
                Value::Sequence(run, from) => {
                    for item in &run.items.0[from as usize..] {
                        items.push(self.freeze(item)?);
                    }
                    self.steps((run.items.0.len() - from as usize) / 8)?;
                    rest = run.rest.clone();
                }
                _ => return Err(expected("a sequence")),
            }
        }
        Err(endless_sequence())
    }

    fn freeze_function(&mut self, closure: &Rc<Closure>) -> Result<Datum> {
        if let Some(frozen) = closure.frozen.get() {
            return Ok(frozen);
        }
        let (code, body) = match closure.callee {
            Callee::Body(body) => (body.index() as i64, Some(self.bodies[body.index()].clone())),
            Callee::Builtin(builtin) => (-1 - builtin as i64, None),
        };
        let mut row = Data::from_slice(&[Datum::FUNCTION, self.store.int(code)]);
        for (index, value) in closure.values.0.iter().enumerate() {
            if body.as_ref().is_none_or(|body| body.captures.get(index) != Some(&false)) {
                row.push(self.freeze_captured(value)?);
            }
        }
        let frozen = self.store.intern(&row);
        self.functions.entry(frozen).or_insert_with(|| closure.clone());
        closure.frozen.set(Some(frozen));
        Ok(frozen)
    }

    /// Freezes an argument of a process.
    #[inline]
    pub(super) fn freeze_argument(&mut self, value: &Value) -> Result<Datum> {
        match value {
            Value::Set(set) => self.freeze_set(set, LISTED_IN_STATES),
            Value::Thunk(_) => {
                let value = self.evaluated(value.clone())?;
                if let Value::Set(set) = &value {
                    self.freeze_set(set, LISTED_IN_STATES)
                } else {
                    self.freeze(&value)
                }
            }
            _ => self.freeze(value),
        }
    }

    /// Freezes a variable that may never be used, so that a fault in it is no error yet.
    pub(super) fn freeze_captured(&mut self, value: &Value) -> Result<Datum> {
        match *value {
            Value::Int(_) | Value::Data(_) => return self.freeze(value),
            Value::Opaque(index) => return Ok(Datum::opaque(index as usize)),
            _ => {}
        }
        Ok(self.attempt(|this| this.freeze_argument(value))?.unwrap_or_else(|_| {
            self.opaque.push(value.clone());
            Datum::opaque(self.opaque.len() - 1)
        }))
    }

    /// One part of an evaluated tuple.
    #[inline]
    pub(super) fn tuple_part(&self, tuple: &Value, index: usize) -> Result<Value> {
        let part = match tuple {
            Value::Tuple(parts) => parts.0.get(index).map(Value::shortcut),
            Value::Data(datum) => {
                self.store.parts(*datum, Datum::TUPLE).and_then(|parts| Some(self.thaw(*parts.get(index)?)))
            }
            _ => None,
        };
        part.ok_or_else(|| expected("a tuple"))
    }

    /// The number of parts of an evaluated value, if it is a tuple.
    pub(super) fn tuple_length(&self, tuple: &Value) -> Option<usize> {
        match tuple {
            Value::Tuple(parts) => Some(parts.0.len()),
            Value::Data(datum) => self.store.parts(*datum, Datum::TUPLE).map(<[_]>::len),
            _ => None,
        }
    }
}
