//! Equality, the partial orders of `<`, and the total order in which values are shown.

use std::cmp::Ordering;
use std::rc::Rc;

use super::datum::Datum;
use super::limits::{MAX_ITEMS, endless_sequence};
use super::set::Set;
use super::value::{Value, expected};
use super::{Evaluator, Result};
use crate::syntax::{BinaryOp, descend};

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
            (Some(a), Some(b)) => Ok(a == b),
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
            _ if let (Ok(a), Ok(b)) = (this.entries(&a), this.entries(&b)) => {
                Ok(both_ways(this.is_submap(&a, &b)?, this.is_submap(&b, &a)?))
            }
            (Value::Sequence(..) | Value::Data(_), _) => this.prefix_order(a.clone(), b.clone()),
            _ => Err(expected("values that have an order")),
        })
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

impl Evaluator {
    /// Orders by value: numerically, by declaration, and then from left to right.
    pub(super) fn compare(&self, a: Datum, b: Datum) -> Ordering {
        if a == b {
            return Ordering::Equal;
        }
        if let (Some(a), Some(b)) = (self.store.as_int(a), self.store.as_int(b)) {
            return a.cmp(&b);
        }
        // Functions, and sets that are not listed, are known by their text.
        let (store, by_text) = (&self.store, || self.brief(a).cmp(&self.brief(b)));
        let order = descend(|| {
            if let (Some(a), Some(b)) = (a.as_set(), b.as_set()) {
                let [a, b] = [a, b].map(|set| self.in_order(store.sets[set].members()));
                return self.compare_all(a.into_iter(), b.into_iter()).then_with(by_text);
            }
            if let (Some(a), Some(b)) = (a.as_process(), b.as_process()) {
                return self.compare_terms(a, b, &|_, _| Ordering::Equal);
            }
            match (store.split(a), store.split(b)) {
                ((Datum::FUNCTION, _), (Datum::FUNCTION, _)) if by_text().is_ne() => by_text(),
                ((Datum::CONS, _), (Datum::CONS, _)) => {
                    self.compare_all(store.sequence(a), store.sequence(b))
                }
                ((Datum::MAP, a), (Datum::MAP, b)) => {
                    let [a, b] = [a, b].map(|map| self.entries_in_order(map).into_iter().flatten());
                    self.compare_all(a, b)
                }
                ((x, a), (y, b)) => {
                    x.cmp(&y).then_with(|| self.compare_all(a.iter().copied(), b.iter().copied()))
                }
            }
        });
        order.then(a.cmp(&b))
    }

    fn compare_all(
        &self,
        mut a: impl Iterator<Item = Datum>,
        mut b: impl Iterator<Item = Datum>,
    ) -> Ordering {
        loop {
            match (a.next(), b.next()) {
                (Some(x), Some(y)) if x == y => {}
                (Some(x), Some(y)) => return self.compare(x, y),
                (x, y) => return x.is_some().cmp(&y.is_some()),
            }
        }
    }

    pub(super) fn in_order(&self, members: &[Datum]) -> Vec<Datum> {
        let mut members = members.to_vec();
        members.sort_by(|&a, &b| self.compare(a, b));
        members
    }

    /// The keys and values in the row of a map, by the values of the keys.
    pub(super) fn entries_in_order(&self, row: &[Datum]) -> Vec<[Datum; 2]> {
        let mut entries = row.as_chunks().0.to_vec();
        entries.sort_by(|a: &[Datum; 2], b| self.compare(a[0], b[0]));
        entries
    }
}
