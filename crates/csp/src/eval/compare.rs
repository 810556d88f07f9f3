//! Equality, and the partial orders of `<`.

use std::cmp::Ordering;
use std::rc::Rc;

use super::datum::Datum;
use super::limits::{MAX_ITEMS, endless_sequence};
use super::set::Set;
use super::value::{Value, expected};
use super::{Evaluator, Result};
use crate::syntax::BinaryOp;

impl Evaluator {
    /// Applies a comparison to two evaluated values.
    #[inline]
    pub(super) fn relate(&mut self, op: BinaryOp, a: &Value, b: &Value) -> Result<bool> {
        let order = match (op, a, b) {
            (_, Value::Int(a), Value::Int(b)) => Some(a.cmp(b)),
            (BinaryOp::Equal | BinaryOp::NotEqual, Value::Data(a), Value::Data(b)) => Some(a.cmp(b)),
            (BinaryOp::Equal | BinaryOp::NotEqual, ..) => self.is_equal(a, b)?.then_some(Ordering::Equal),
            (BinaryOp::LessOrEqual, Value::Set(a), Value::Set(b))
            | (BinaryOp::GreaterOrEqual, Value::Set(b), Value::Set(a)) => return self.is_subset(a, b),
            _ => self.partial_order(a, b)?,
        };
        Ok(match op {
            BinaryOp::Equal => order.is_some_and(Ordering::is_eq),
            BinaryOp::NotEqual => !order.is_some_and(Ordering::is_eq),
            BinaryOp::Less => order.is_some_and(Ordering::is_lt),
            BinaryOp::LessOrEqual => order.is_some_and(Ordering::is_le),
            BinaryOp::Greater => order.is_some_and(Ordering::is_gt),
            _ => order.is_some_and(Ordering::is_ge),
        })
    }

    pub(super) fn is_equal(&mut self, a: &Value, b: &Value) -> Result<bool> {
        let (a, b) = (self.evaluated(a.clone())?, self.evaluated(b.clone())?);
        match (&a, &b) {
            (Value::Int(a), Value::Int(b)) => Ok(a == b),
            (Value::Data(a), Value::Data(b)) => Ok(a == b),
            (Value::Set(a), Value::Set(b)) => self.is_same_set(a, b),
            (Value::Sequence(..), _) | (_, Value::Sequence(..)) => {
                Ok(self.deeper(|this| this.prefix_order(a, b))? == Some(Ordering::Equal))
            }
            (Value::Tuple(parts), _) | (_, Value::Tuple(parts)) => self.deeper(|this| {
                this.step()?;
                for index in 0..parts.0.len() {
                    if !this.is_equal(&this.tuple_part(&a, index)?, &this.tuple_part(&b, index)?)? {
                        return Ok(false);
                    }
                }
                Ok(true)
            }),
            _ => Ok(self.freeze(&a)? == self.freeze(&b)?),
        }
    }

    fn is_same_set(&mut self, a: &Rc<Set>, b: &Rc<Set>) -> Result<bool> {
        match (a.as_listed(), b.as_listed()) {
            (Some(a), Some(b)) => self.steps(a.len().min(b.len()) / 64).map(|()| a == b),
            (None, Some(_)) => Ok(self.is_subset(b, a)? && self.is_subset(a, b)?),
            _ => Ok(self.is_subset(a, b)? && self.is_subset(b, a)?),
        }
    }

    fn partial_order(&mut self, a: &Value, b: &Value) -> Result<Option<Ordering>> {
        let (a, b) = (self.evaluated(a.clone())?, self.evaluated(b.clone())?);
        self.deeper(|this| match (&a, &b) {
            (Value::Int(a), Value::Int(b)) => Ok(Some(a.cmp(b))),
            (Value::Set(a), Value::Set(b)) => Ok(both_ways(this.is_subset(a, b)?, this.is_subset(b, a)?)),
            (Value::Data(a), Value::Data(b)) if a.as_char().is_some() => Ok(Some(a.cmp(b))),
            _ if let Some(length) = this.tuple_length(&a) => {
                for index in 0..length {
                    let (a, b) = (this.tuple_part(&a, index)?, this.tuple_part(&b, index)?);
                    if !this.is_equal(&a, &b)? {
                        return this.partial_order(&a, &b);
                    }
                }
                Ok(Some(Ordering::Equal))
            }
            _ if this.is_map(&a) => {
                let (a, b) = (this.entries(&a)?, this.entries(&b)?);
                Ok(both_ways(this.is_submap(&a, &b)?, this.is_submap(&b, &a)?))
            }
            (Value::Sequence(..) | Value::Data(_), _) => this.prefix_order(a.clone(), b.clone()),
            _ => Err(expected("values that have an order")),
        })
    }

    fn is_map(&self, value: &Value) -> bool {
        match value {
            Value::Data(datum) => self.store.parts(*datum, Datum::MAP).is_some(),
            value => matches!(value, Value::Map(_)),
        }
    }

    fn is_submap(&mut self, a: &[(Datum, Value)], b: &[(Datum, Value)]) -> Result<bool> {
        for (key, value) in a {
            let Ok(at) = b.binary_search_by_key(key, |entry| entry.0) else { return Ok(false) };
            let other = &b[at].1;
            if !self.is_equal(value, other)? && self.partial_order(value, other)? != Some(Ordering::Less) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn prefix_order(&mut self, mut a: Value, mut b: Value) -> Result<Option<Ordering>> {
        for _ in 0..=MAX_ITEMS {
            self.step()?;
            match (self.uncons(a)?, self.uncons(b)?) {
                (Some((x, _)), Some((y, _))) if !self.is_equal(&x, &y)? => return Ok(None),
                (Some((_, xs)), Some((_, ys))) => (a, b) = (xs, ys),
                (a, b) => return Ok(Some(a.is_some().cmp(&b.is_some()))),
            }
        }
        Err(endless_sequence())
    }
}

fn both_ways(is_below: bool, is_above: bool) -> Option<Ordering> {
    (is_below || is_above).then(|| is_above.cmp(&is_below))
}
