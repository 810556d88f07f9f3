//! The total order in which values are shown, and in which `seq` gives them.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::Evaluator;
use super::datum::Datum;
use super::set::Set;
use crate::monitor::{Meter, Stop};
use crate::syntax::descend;

impl Evaluator {
    /// Orders by value: numerically, by declaration, and then from left to right.
    pub(super) fn compare(&self, a: Datum, b: Datum) -> Ordering {
        self.try_compare(a, b, &mut Meter::default()).expect("nothing limits the meter")
    }

    fn try_compare(&self, a: Datum, b: Datum, meter: &mut Meter) -> Result<Ordering, Stop> {
        meter.spend(2)?;
        if a == b {
            return Ok(Ordering::Equal);
        }
        if let (Some(a), Some(b)) = (self.store.as_int(a), self.store.as_int(b)) {
            return Ok(a.cmp(&b));
        }
        // Functions, and sets that are not listed, are known by their text.
        let (store, by_text) = (&self.store, || self.brief(a).cmp(&self.brief(b)));
        let order = descend(|| {
            if let (Some(a), Some(b)) = (a.as_set(), b.as_set()) {
                let (a, b) = (self.in_order(&store.sets[a], meter)?, self.in_order(&store.sets[b], meter)?);
                return Ok(self.compare_all(a.iter().copied(), b.iter().copied(), meter)?.then_with(by_text));
            }
            if let (Some(a), Some(b)) = (a.as_process(), b.as_process()) {
                return self.compare_terms(a, b, &|_, _, _| Ok(Ordering::Equal), meter);
            }
            match (store.split(a), store.split(b)) {
                ((Datum::FUNCTION, _), (Datum::FUNCTION, _)) if by_text().is_ne() => Ok(by_text()),
                ((Datum::CONS, _), (Datum::CONS, _)) => {
                    self.compare_all(store.sequence(a), store.sequence(b), meter)
                }
                ((Datum::MAP, a), (Datum::MAP, b)) => {
                    let (a, b) = (self.entries_in_order(a, meter)?, self.entries_in_order(b, meter)?);
                    self.compare_all(a.into_iter().flatten(), b.into_iter().flatten(), meter)
                }
                ((x, a), (y, b)) if x == y => self.compare_all(a.iter().copied(), b.iter().copied(), meter),
                ((x, _), (y, _)) => Ok(x.cmp(&y)),
            }
        });
        Ok(order?.then(a.cmp(&b)))
    }

    pub(super) fn compare_all(
        &self,
        mut a: impl Iterator<Item = Datum>,
        mut b: impl Iterator<Item = Datum>,
        meter: &mut Meter,
    ) -> Result<Ordering, Stop> {
        loop {
            match (a.next(), b.next()) {
                (Some(x), Some(y)) if x == y => meter.spend(1)?,
                (Some(x), Some(y)) => return self.try_compare(x, y, meter),
                (x, y) => return Ok(x.is_some().cmp(&y.is_some())),
            }
        }
    }

    /// The members of a listed set, by value. Each set is sorted once, however often it is compared.
    pub(super) fn in_order<'a>(&self, set: &'a Set, meter: &mut Meter) -> Result<&'a [Datum], Stop> {
        if set.members().last().is_none_or(|last| last.is_in_natural_order()) {
            return Ok(set.members());
        }
        if let Some(ordered) = set.ordered.get() {
            return Ok(ordered);
        }
        meter.reserve(2 * set.bytes())?;
        meter.spend(set.members().len() / 16)?;
        let mut members: Box<[_]> = set.members().into();
        self.sort_by_key(&mut members, |member| member, meter)?;
        Ok(set.ordered.get_or_init(|| members))
    }

    /// The keys and values in the row of a map, by the values of the keys.
    pub(super) fn entries_in_order(&self, row: &[Datum], meter: &mut Meter) -> Result<Vec<[Datum; 2]>, Stop> {
        let mut entries = row.as_chunks().0.to_vec();
        self.sort_by_key(&mut entries, |[key, _]| key, meter)?;
        Ok(entries)
    }

    /// A stable sort by the value of a key.
    pub(super) fn sort_by_key<T: Copy>(
        &self,
        items: &mut [T],
        key: impl Fn(T) -> Datum,
        meter: &mut Meter,
    ) -> Result<(), Stop> {
        try_sort(items, &mut |a, b| self.try_compare(key(a), key(b), meter))
    }
}

/// A stable merge sort. The standard library's sorts cannot be stopped part of the way.
pub(crate) fn try_sort<T: Copy>(
    items: &mut [T],
    compare: &mut impl FnMut(T, T) -> Result<Ordering, Stop>,
) -> Result<(), Stop> {
    let middle = items.len() / 2;
    if middle == 0 {
        return Ok(());
    }
    try_sort(&mut items[..middle], compare)?;
    try_sort(&mut items[middle..], compare)?;
    if compare(items[middle - 1], items[middle])?.is_le() {
        return Ok(());
    }
    let (mut to, mut right) = (0, middle);
    for left in SmallVec::<[T; 16]>::from_slice(&items[..middle]) {
        while right < items.len() && compare(items[right], left)?.is_lt() {
            items[to] = items[right];
            (to, right) = (to + 1, right + 1);
        }
        items[to] = left;
        to += 1;
    }
    Ok(())
}
