//! Maps. Their keys are evaluated completely, and their values when they are needed.

use std::rc::Rc;

use super::code::{Code, Lazy};
use super::datum::Datum;
use super::expr::Frame;
use super::set::Set;
use super::value::{Value, expected};
use super::{Evaluator, Result};
use crate::tuning::{COPIED_MAP_SIZE, KEPT_MAPS};

type Entries = Vec<(Datum, Value)>;

/// The updates of a large map share its entries, so that each takes time in the square root of its size.
#[derive(Default)]
pub(super) struct Map {
    /// By ascending key.
    settled: Rc<Entries>,
    /// The new value of some keys, ascending. A key without one has been removed.
    recent: Vec<(Datum, Option<Value>)>,
}

impl Map {
    fn settled(entries: Entries) -> Value {
        Value::Map(Rc::new(Self { settled: Rc::new(entries), recent: Vec::new() }))
    }

    pub fn entries(&self) -> Rc<Entries> {
        if self.recent.is_empty() {
            self.settled.clone()
        } else {
            Rc::new(merged(&self.settled, &self.recent))
        }
    }

    fn get(&self, key: Datum) -> Option<&Value> {
        match self.recent.binary_search_by_key(&key, |entry| entry.0) {
            Ok(at) => self.recent[at].1.as_ref(),
            Err(_) => {
                self.settled.binary_search_by_key(&key, |entry| entry.0).ok().map(|at| &self.settled[at].1)
            }
        }
    }

    fn updated(&self, key: Datum, value: Option<Value>) -> Value {
        let mut recent = self.recent.clone();
        match recent.binary_search_by_key(&key, |entry| entry.0) {
            Ok(at) => recent[at].1 = value,
            Err(at) => recent.insert(at, (key, value)),
        }
        if self.settled.len() <= COPIED_MAP_SIZE || recent.len() > self.settled.len().isqrt() {
            return Self::settled(merged(&self.settled, &recent));
        }
        Value::Map(Rc::new(Self { settled: self.settled.clone(), recent }))
    }
}

fn merged(mut settled: &[(Datum, Value)], recent: &[(Datum, Option<Value>)]) -> Entries {
    let mut entries = Entries::with_capacity(settled.len() + recent.len());
    for (key, value) in recent {
        let (before, after) = settled.split_at(settled.partition_point(|entry| entry.0 < *key));
        entries.extend_from_slice(before);
        entries.extend(value.clone().map(|value| (*key, value)));
        settled = &after[usize::from(after.first().is_some_and(|entry| entry.0 == *key))..];
    }
    entries.extend_from_slice(settled);
    entries
}

/// The map of some entries, in which the first for each key wins.
fn map_of(mut entries: Entries) -> Value {
    entries.sort_by_key(|entry| entry.0);
    entries.dedup_by_key(|entry| entry.0);
    Map::settled(entries)
}

impl Evaluator {
    /// The entries of an evaluated map.
    pub(super) fn entries(&mut self, map: &Value) -> Result<Rc<Entries>> {
        let entries: Rc<Entries> = match map {
            Value::Map(map) => map.entries(),
            Value::Data(datum) if let Some(row) = self.store.parts(*datum, Datum::MAP) => {
                Rc::new(row.as_chunks().0.iter().map(|&[key, value]| (key, self.thaw(value))).collect())
            }
            _ => return Err(expected("a map")),
        };
        // Every caller goes through them, or copies them.
        self.allocate(size_of_val(&entries[..]))?;
        Ok(entries)
    }

    pub(super) fn map_literal(&mut self, entries: &[(Code, Lazy)], frame: Frame) -> Result<Value> {
        let entry = |(key, value): &(Code, Lazy)| Ok((self.datum(key, frame)?, self.lazy(value, frame)?));
        entries.iter().rev().map(entry).collect::<Result<_>>().map(map_of)
    }

    pub(super) fn map_find(&mut self, map: &Value, key: &Value) -> Result<Option<Value>> {
        let key = self.freeze(key)?;
        match map {
            Value::Map(map) => Ok(map.get(key).cloned()),
            Value::Data(datum) if let Some(row) = self.store.parts(*datum, Datum::MAP) => {
                let entries = row.as_chunks::<2>().0;
                Ok(entries
                    .binary_search_by_key(&key, |entry| entry[0])
                    .ok()
                    .map(|at| self.thaw(entries[at][1])))
            }
            _ => Err(expected("a map")),
        }
    }

    /// Gives a key a value, or removes it.
    pub(super) fn map_update(&mut self, map: &Value, key: &Value, value: Option<Value>) -> Result<Value> {
        let key = self.freeze(key)?;
        self.step()?;
        Ok(match map {
            Value::Map(map) => {
                self.steps(map.recent.len() / 2)?;
                map.updated(key, value)
            }
            frozen => Map::settled(merged(&self.entries(frozen)?, &[(key, value)])),
        })
    }

    /// Updates a map with a sequence of pairs. Of those with one key, the first or the last wins.
    pub(super) fn map_extend(&mut self, map: &Value, pairs: Value, first_wins: bool) -> Result<Value> {
        let mut entries = Entries::new();
        for pair in self.items(pairs)? {
            self.step()?;
            let pair = self.evaluated(pair)?;
            entries.push((self.freeze(&self.tuple_part(&pair, 0)?)?, self.tuple_part(&pair, 1)?));
        }
        if !first_wins {
            entries.reverse();
        }
        entries.extend_from_slice(&self.entries(map)?);
        Ok(map_of(entries))
    }

    /// `mapFromList(seq(pairs))`. A script that models a function as a set of pairs does this for each call of it, so the
    /// maps of the large sets that were last used are kept.
    pub(super) fn map_of_set(&mut self, pairs: Rc<Set>) -> Result<Value> {
        let kept = self.maps.iter().position(|kept| Rc::ptr_eq(&kept.0, &pairs));
        let map = match kept {
            Some(at) => self.maps.remove(at).1,
            None => {
                let sequence = self.sequence_of(&pairs)?;
                self.map_extend(&Value::Map(Rc::default()), sequence, false)?
            }
        };
        if self.size(&pairs)?.bound > KEPT_MAPS as u64 {
            self.maps.truncate(KEPT_MAPS - 1);
            self.maps.insert(0, (pairs, map.clone()));
        }
        Ok(map)
    }

    pub(super) fn map_to_list(&mut self, map: &Value) -> Result<Value> {
        let entries = self.entries(map)?;
        let mut order: Vec<_> = entries.iter().collect();
        self.metered(|this, meter| this.sort_by_key(&mut order, |entry| entry.0, meter))?;
        self.allocate(entries.len() * 4 * size_of::<Value>())?;
        Ok(Value::sequence(
            order.into_iter().map(|(key, value)| Value::tuple([self.thaw(*key), value.clone()])),
        ))
    }
}
