//! Remembers the results of functions whose calls repeat, as those made from many states of one process do.
//!
//! Each function has a credit, which a fruitless lookup lowers and a found result raises by the work that it
//! saves. One that has run out is left alone for a while, and for longer each time.

use std::cell::Cell;

use super::code::BodyId;
use super::datum::{Data, Datum};
use super::rows::Rows;
use super::value::Value;
use super::{Evaluator, Result};
use crate::tuning::{MEMO_CREDIT, MEMO_KEY_MEMBERS, MEMO_LOOKUP_STEPS, MEMO_MAX_SAVING, MEMO_WORDS};

/// How remembering has paid for one function.
#[derive(Default)]
pub(super) struct Credit {
    /// When negative, the number of calls until the next trial.
    balance: Cell<i64>,
    trials: Cell<u32>,
}

impl Credit {
    /// Counts a call, and tells whether to look it up.
    #[inline]
    pub fn is_due(&self) -> bool {
        let balance = self.balance.get();
        self.balance.set(if balance == 0 { MEMO_CREDIT } else { balance + i64::from(balance < 0) });
        balance >= 0
    }

    fn add(&self, amount: i64) {
        let balance = self.balance.get();
        if balance > 0 && balance + amount <= 0 {
            self.trials.set((self.trials.get() + 1).min(24));
            self.balance.set(-MEMO_CREDIT << self.trials.get());
        } else if balance > 0 || amount > 0 {
            self.balance.set(balance.max(0) + amount);
        }
    }
}

#[derive(Default)]
pub(super) struct Memo {
    /// Each a body, its live variables and its arguments.
    calls: Rows,
    /// The result of each, and the steps that it took.
    results: Vec<(Value, u64)>,
    weight: usize,
}

impl Evaluator {
    /// As [`Self::enter`], for a call that may have been made before.
    #[inline(never)]
    pub(super) fn enter_remembering(&mut self, body: BodyId, floor: usize) -> Result<Value> {
        let key = self.key(body, floor);
        let credit = &self.bodies[body.index()].credit;
        if let Some(row) = key.as_ref().and_then(|key| self.memo.calls.find(key)) {
            let (value, steps) = &self.memo.results[row];
            credit.add((steps - MEMO_LOOKUP_STEPS).min(MEMO_MAX_SAVING) as i64);
            self.stack.truncate(floor);
            return Ok(value.clone());
        }
        credit.add(-1);
        let before = self.work();
        let value = self.enter(body, floor)?;
        if let Some(key) = key {
            self.memo.remember(&key, &value, self.work() - before);
        }
        Ok(value)
    }

    /// The row of a call, if that takes no evaluation.
    fn key(&mut self, body: BodyId, floor: usize) -> Option<Data> {
        let mut key = Data::from_slice(&[Datum::count(body.index())]);
        let captures = &self.bodies[body.index()].captures;
        for (index, value) in self.stack[floor..].iter().enumerate() {
            key.push(match value {
                _ if captures.get(index) == Some(&false) => continue,
                Value::Int(value) => self.store.int(*value),
                Value::Data(datum) => *datum,
                Value::Function(closure) => closure.frozen.get()?,
                Value::Set(set)
                    if set.index.get().is_some() || set.as_listed()?.len() <= MEMO_KEY_MEMBERS =>
                {
                    Datum::set(self.store.intern_set(set))
                }
                _ => return None,
            });
        }
        Some(key)
    }
}

impl Memo {
    /// Keeps a result that took some work, unless it may hold a sequence that goes on growing.
    fn remember(&mut self, key: &[Datum], value: &Value, steps: u64) {
        let size = match value {
            Value::Int(_) | Value::Data(_) => 0,
            Value::Set(set) => 16 + set.members().len(),
            Value::Tuple(parts) if parts.0.iter().all(|it| matches!(it, Value::Int(_) | Value::Data(_))) => {
                16
            }
            _ => return,
        };
        if steps <= MEMO_LOOKUP_STEPS {
            return;
        }
        if self.weight > MEMO_WORDS {
            *self = Self::default();
        }
        if self.calls.intern(key) == self.results.len() {
            self.results.push((value.clone(), steps));
            self.weight += 12 + key.len() + size;
        }
    }
}
