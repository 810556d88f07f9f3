//! Maps. Their keys are evaluated completely, and their values when they are needed.

use std::rc::Rc;

use super::code::{Code, Lazy};
use super::datum::Datum;
use super::expr::Frame;
use super::value::{Value, expected};
use super::{Evaluator, Result};

type Entries = Vec<(Datum, Value)>;

/// The map of some entries, in which the first for each key wins.
fn map_of(mut entries: Entries) -> Value {
    entries.sort_by_key(|entry| entry.0);
    entries.dedup_by_key(|entry| entry.0);
    Value::Map(Rc::new(entries))
}

impl Evaluator {
    /// The entries of an evaluated map.
    pub(super) fn entries(&self, map: &Value) -> Result<Rc<Entries>> {
        match map {
            Value::Map(entries) => Ok(entries.clone()),
            Value::Data(datum) if let Some(row) = self.store.parts(*datum, Datum::MAP) => {
                Ok(Rc::new(row.as_chunks().0.iter().map(|&[key, value]| (key, self.thaw(value))).collect()))
            }
            _ => Err(expected("a map")),
        }
    }

    pub(super) fn map_literal(&mut self, entries: &[(Code, Lazy)], frame: Frame) -> Result<Value> {
        let entry = |(key, value): &(Code, Lazy)| Ok((self.datum(key, frame)?, self.lazy(value, frame)?));
        entries.iter().rev().map(entry).collect::<Result<_>>().map(map_of)
    }

    pub(super) fn map_find(&mut self, map: &Value, key: &Value) -> Result<Option<Value>> {
        let key = self.freeze(key)?;
        if let Value::Data(datum) = map {
            let entries = self.store.split(*datum).1.as_chunks::<2>().0;
            return Ok(entries
                .binary_search_by_key(&key, |entry| entry[0])
                .ok()
                .map(|at| self.thaw(entries[at][1])));
        }
        let entries = self.entries(map)?;
        Ok(entries.binary_search_by_key(&key, |entry| entry.0).ok().map(|at| entries[at].1.clone()))
    }

    /// Gives a key a value, or removes it.
    pub(super) fn map_update(&mut self, map: &Value, key: &Value, value: Option<Value>) -> Result<Value> {
        let key = self.freeze(key)?;
        let mut entries = Rc::unwrap_or_clone(self.entries(map)?);
        self.steps(1 + entries.len() / 16)?;
        let start = entries.partition_point(|entry| entry.0 < key);
        let end = start + usize::from(entries.get(start).is_some_and(|entry| entry.0 == key));
        entries.splice(start..end, value.map(|value| (key, value)));
        Ok(Value::Map(Rc::new(entries)))
    }

    /// Updates a map with a sequence of pairs. Of those with one key, the first or the last wins.
    pub(super) fn map_extend(&mut self, map: &Value, pairs: Value, first_wins: bool) -> Result<Value> {
        let mut entries = Entries::new();
        for pair in self.items(pairs)? {
            let pair = self.evaluated(pair)?;
            entries.push((self.freeze(&self.tuple_part(&pair, 0)?)?, self.tuple_part(&pair, 1)?));
        }
        if !first_wins {
            entries.reverse();
        }
        entries.extend_from_slice(&self.entries(map)?);
        Ok(map_of(entries))
    }

    pub(super) fn map_to_list(&self, map: &Value) -> Result<Value> {
        let mut entries = Rc::unwrap_or_clone(self.entries(map)?);
        entries.sort_by(|a, b| self.store.compare(a.0, b.0));
        Ok(Value::sequence(entries.into_iter().map(|(key, value)| Value::tuple([self.thaw(key), value]))))
    }
}
