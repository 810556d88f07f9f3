//! Sets, and what can be done with them without listing their members.

use std::cell::{Cell, OnceCell};
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use itertools::Itertools;

use super::datum::{Data, Datum, Store};
use super::intervals::Intervals;
use crate::monitor::{Meter, Stop};
use crate::syntax::descend;
use crate::tuning::LISTED_INTEGERS;

/// A set. Two with different shapes may still have the same members, unless both are listed.
pub(super) struct Set {
    pub shape: Shape,
    /// Its place in the store.
    pub index: OnceCell<usize>,
    /// The same set with the shape [`Shape::Listed`], if it has another itself.
    pub listed: OnceCell<Rc<Set>>,
    pub size: Cell<Option<Size>>,
    /// The members of a listed set by value, once that order has been needed.
    pub ordered: OnceCell<Box<[Datum]>>,
    /// How many sets it is built from, counting repeats. A test of membership may visit each.
    pub weight: u32,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Shape {
    /// Ascending and distinct.
    Listed(Data),
    /// More than [`LISTED_INTEGERS`] integers.
    Ints(Intervals),
    Chars,
    Processes,
    /// Every completion of these incomplete values, which ascend and have at most this many items.
    Completions(Vec<Datum>, usize),
    /// Rows with this head, and a member of each set after it.
    Product(Datum, Vec<Rc<Set>>),
    Subsets(Rc<Set>),
    Sequences(Rc<Set>),
    Maps(Rc<Set>, Rc<Set>),
    /// Of two or more, none of them a union itself.
    Union(Vec<Rc<Set>>),
    Inter(Rc<Set>, Rc<Set>),
    Diff(Rc<Set>, Rc<Set>),
}

/// The result of an operation on sets, unless the meter stopped it.
type Made = Result<Rc<Set>, Stop>;

/// An upper bound on the number of members.
#[derive(Clone, Copy)]
pub(super) struct Size {
    pub bound: u64,
    pub exact: bool,
}

impl PartialEq for Set {
    fn eq(&self, other: &Self) -> bool {
        descend(|| self.shape == other.shape)
    }
}

impl Eq for Set {}

impl Hash for Set {
    fn hash<H: Hasher>(&self, state: &mut H) {
        descend(|| self.shape.hash(state));
    }
}

impl Drop for Set {
    fn drop(&mut self) {
        if !matches!(self.shape, Shape::Listed(_)) {
            descend(|| self.shape = Shape::Chars);
        }
    }
}

impl Set {
    pub fn new(shape: Shape) -> Rc<Self> {
        let inner = match &shape {
            Shape::Product(_, parts) | Shape::Union(parts) => {
                parts.iter().map(|part| part.weight).fold(0, u32::saturating_add)
            }
            Shape::Subsets(part) | Shape::Sequences(part) => part.weight,
            Shape::Maps(a, b) | Shape::Inter(a, b) | Shape::Diff(a, b) => a.weight.saturating_add(b.weight),
            _ => 0,
        };
        let (index, listed, size, ordered) = Default::default();
        Rc::new(Self { shape, index, listed, size, ordered, weight: inner.saturating_add(1) })
    }

    /// About the bytes that copying its own shape takes.
    pub fn bytes(&self) -> usize {
        match &self.shape {
            Shape::Listed(members) => size_of_val(&members[..]),
            Shape::Completions(prefixes, _) => size_of_val(&prefixes[..]),
            Shape::Ints(intervals) => 4 * size_of_val(intervals.ranges()),
            Shape::Union(parts) => parts.iter().map(|part| 64 + part.bytes()).sum(),
            _ => 0,
        }
    }

    pub fn empty() -> Rc<Self> {
        Self::new(Shape::Listed(Data::new()))
    }

    pub fn of(members: impl IntoIterator<Item = Datum>) -> Rc<Self> {
        Self::sorting(members.into_iter().collect())
    }

    /// The set of some values in any order, perhaps with repeats.
    pub fn sorting(mut members: Data) -> Rc<Self> {
        members.sort_unstable();
        members.dedup();
        if members.capacity() > 2 * members.len() {
            members.shrink_to_fit();
        }
        Self::new(Shape::Listed(members))
    }

    pub fn as_listed(&self) -> Option<&[Datum]> {
        match &self.shape {
            Shape::Listed(members) => Some(members),
            _ => None,
        }
    }

    /// The members of a set that has been listed.
    pub fn members(&self) -> &[Datum] {
        self.as_listed().unwrap_or_default()
    }

    pub fn is_listed_empty(&self) -> bool {
        self.as_listed().is_some_and(<[_]>::is_empty)
    }

    /// The sets of which this is the union.
    fn parts(self: &Rc<Self>) -> &[Rc<Self>] {
        match &self.shape {
            Shape::Union(parts) => parts,
            _ => std::slice::from_ref(self),
        }
    }
}

fn is_few(few: &[Datum], many: &[Datum]) -> bool {
    few.len() <= 1 + many.len() / 8
}

/// Many members with a few added or removed. What lies between those is copied in blocks.
fn edited(mut many: &[Datum], few: &[Datum], add: bool) -> Rc<Set> {
    let mut members = Data::with_capacity(many.len() + few.len());
    for &member in few {
        let (before, after) = many.split_at(many.partition_point(|&other| other < member));
        members.extend_from_slice(before);
        if add {
            members.push(member);
        }
        many = after.strip_prefix(&[member]).unwrap_or(after);
    }
    members.extend_from_slice(many);
    Set::new(Shape::Listed(members))
}

impl Store {
    pub fn ints(&mut self, intervals: Intervals) -> Rc<Set> {
        if intervals.count() > LISTED_INTEGERS {
            return Set::new(Shape::Ints(intervals));
        }
        Set::of(intervals.iter().map(|value| self.int(value)))
    }

    /// Every completion of some incomplete values.
    pub fn completions(&self, mut prefixes: Vec<Datum>) -> Rc<Set> {
        prefixes.sort_unstable();
        prefixes.dedup();
        match prefixes.iter().map(|prefix| self.items(prefix).len()).max() {
            Some(longest) => Set::new(Shape::Completions(prefixes, longest)),
            None => Set::empty(),
        }
    }

    /// Both sets as intervals, if one of them is held that way and the other can be.
    pub fn both_intervals(&self, a: &Set, b: &Set) -> Option<(Intervals, Intervals)> {
        let intervals = |set: &Set| match &set.shape {
            Shape::Ints(intervals) => Some(intervals.clone()),
            Shape::Listed(members) => {
                members.iter().map(|&member| self.as_int(member).map(|value| (value, value))).collect()
            }
            _ => None,
        };
        if !matches!(a.shape, Shape::Ints(_)) && !matches!(b.shape, Shape::Ints(_)) {
            return None;
        }
        intervals(a).zip(intervals(b))
    }

    #[inline]
    pub fn contains(&self, set: &Set, value: Datum) -> bool {
        match &set.shape {
            Shape::Listed(members) => members.binary_search(&value).is_ok(),
            Shape::Ints(intervals) => self.as_int(value).is_some_and(|value| intervals.contains(value)),
            Shape::Completions(prefixes, longest) => {
                self.any_prefix(value, *longest, |prefix| prefixes.binary_search(&prefix).is_ok())
            }
            _ => descend(|| self.compound_contains(set, value)),
        }
    }

    fn compound_contains(&self, set: &Set, value: Datum) -> bool {
        match &set.shape {
            Shape::Listed(_) | Shape::Ints(_) | Shape::Completions(..) => self.contains(set, value),
            Shape::Chars => value.as_char().is_some(),
            Shape::Processes => value.as_process().is_some(),
            Shape::Product(head, columns) => self.parts(value, *head).is_some_and(|parts| {
                parts.len() == columns.len()
                    && parts.iter().zip(columns).all(|(&part, column)| self.contains(column, part))
            }),
            Shape::Subsets(whole) => value.as_set().is_some_and(|at| self.is_within(&self.sets[at], whole)),
            Shape::Sequences(items) => self.sequence(value).all(|item| self.contains(items, item)),
            Shape::Maps(keys, values) => self.parts(value, Datum::MAP).is_some_and(|parts| {
                parts.chunks(2).all(|entry| self.contains(keys, entry[0]) && self.contains(values, entry[1]))
            }),
            Shape::Union(parts) => parts.iter().any(|part| self.contains(part, value)),
            Shape::Inter(a, b) => self.contains(a, value) && self.contains(b, value),
            Shape::Diff(a, b) => self.contains(a, value) && !self.contains(b, value),
        }
    }

    /// Whether the shapes show `a` to be a subset of `b`. For a listed `a`, or two sets of integers, that is exact.
    pub fn is_within(&self, a: &Set, b: &Set) -> bool {
        match (&a.shape, &b.shape) {
            (Shape::Listed(members), _) => members.iter().all(|&member| self.contains(b, member)),
            (Shape::Union(parts), _) => parts.iter().all(|part| self.is_within(part, b)),
            (Shape::Completions(prefixes, _), _) if prefixes.iter().all(|&p| self.covers(b, p)) => true,
            (Shape::Diff(whole, _), _) if descend(|| self.is_within(whole, b)) => true,
            (Shape::Subsets(a), Shape::Subsets(b)) | (Shape::Sequences(a), Shape::Sequences(b)) => {
                descend(|| self.is_within(a, b))
            }
            _ => self.both_intervals(a, b).map_or_else(|| a == b, |(a, b)| a.diff(&b).count() == 0),
        }
    }

    /// Whether the shape of a set shows that it holds every completion of `prefix`.
    pub fn covers(&self, set: &Set, prefix: Datum) -> bool {
        match &set.shape {
            Shape::Completions(prefixes, _) => {
                [prefix, self.items(&prefix)[0]].iter().any(|start| prefixes.binary_search(start).is_ok())
            }
            Shape::Union(parts) => parts.iter().any(|part| self.covers(part, prefix)),
            _ => false,
        }
    }

    pub fn filter(&self, members: &[Datum], test: &Set, keep: bool, meter: &mut Meter) -> Made {
        let mut kept = Data::new();
        for &member in members {
            meter.charge(test.weight as usize)?;
            if self.contains(test, member) == keep {
                kept.push(member);
            }
        }
        Ok(Set::new(Shape::Listed(kept)))
    }

    pub fn union(&mut self, a: &Rc<Set>, b: &Rc<Set>, meter: &mut Meter) -> Made {
        let (Some(left), Some(right)) = (a.as_listed(), b.as_listed()) else {
            return self.union_all(&[a.clone(), b.clone()], meter);
        };
        let (large, many, few) = if left.len() < right.len() { (b, right, left) } else { (a, left, right) };
        let union = if is_few(few, many) {
            edited(many, few, true)
        } else {
            let mut members = Data::with_capacity(many.len() + few.len());
            members.extend(many.iter().merge(few).dedup().copied());
            Set::new(Shape::Listed(members))
        };
        Ok(if union.members().len() == many.len() { large.clone() } else { union })
    }

    pub fn union_all(&mut self, sets: &[Rc<Set>], meter: &mut Meter) -> Made {
        if let Ok(only) = sets.iter().filter(|set| !set.is_listed_empty()).exactly_one() {
            return Ok(only.clone());
        }
        let (mut members, mut prefixes, mut ranges, mut parts) = (Data::new(), vec![], vec![], vec![]);
        let mut crowded = 1 << 22;
        for set in sets.iter().flat_map(Set::parts) {
            meter.reserve(set.bytes())?;
            meter.charge(set.weight as usize + set.bytes() / size_of::<Datum>())?;
            if members.len() > crowded {
                members.sort_unstable();
                members.dedup();
                crowded = crowded.max(2 * members.len());
            }
            match &set.shape {
                Shape::Listed(more) => members.extend_from_slice(more),
                Shape::Completions(more, _) => prefixes.extend_from_slice(more),
                Shape::Ints(intervals) => ranges.extend_from_slice(intervals.ranges()),
                _ => parts.push(set.clone()),
            }
        }
        if !ranges.is_empty() {
            ranges.extend(members.drain(..).filter_map(|member| self.as_int(member)).map(|at| (at, at)));
            parts.push(self.ints(ranges.into_iter().collect()));
        }
        if !prefixes.is_empty() {
            parts.push(self.completions(prefixes));
        }
        if !members.is_empty() || parts.is_empty() {
            parts.push(Set::sorting(members));
        }
        if parts.len() > 2 {
            parts = parts.into_iter().unique().collect();
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { Set::new(Shape::Union(parts)) })
    }

    pub fn inter(&mut self, a: &Rc<Set>, b: &Rc<Set>, meter: &mut Meter) -> Made {
        Ok(match (&a.shape, &b.shape) {
            (Shape::Listed(left), Shape::Listed(right)) if right.len() < left.len() => {
                self.filter(right, a, true, meter)?
            }
            (Shape::Listed(members), _) => self.filter(members, b, true, meter)?,
            (_, Shape::Listed(members)) => self.filter(members, a, true, meter)?,
            (Shape::Ints(left), Shape::Ints(right)) => self.ints(left.diff(&left.diff(right))),
            _ if self.is_within(a, b) => a.clone(),
            _ if self.is_within(b, a) => b.clone(),
            _ => Set::new(Shape::Inter(a.clone(), b.clone())),
        })
    }

    pub fn diff(&mut self, a: &Rc<Set>, b: &Rc<Set>, meter: &mut Meter) -> Made {
        Ok(match &a.shape {
            _ if b.is_listed_empty() => a.clone(),
            Shape::Listed(members)
                if let Some(few) = b.as_listed()
                    && is_few(few, members) =>
            {
                edited(members, few, false)
            }
            Shape::Listed(members) => self.filter(members, b, false, meter)?,
            Shape::Union(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| self.diff(part, b, meter)).try_collect()?;
                self.union_all(&parts, meter)?
            }
            Shape::Diff(whole, removed) => {
                let removed = self.union(removed, b, meter)?;
                self.diff(whole, &removed, meter)?
            }
            Shape::Completions(prefixes, _) => self.diff_completions(prefixes, b),
            _ => match self.both_intervals(a, b) {
                Some((left, right)) => self.ints(left.diff(&right)),
                None if self.is_within(a, b) => Set::empty(),
                None => Set::new(Shape::Diff(a.clone(), b.clone())),
            },
        })
    }

    /// Whole channels that are taken away are dropped, so that their types are never asked for.
    fn diff_completions(&self, prefixes: &[Datum], removed: &Rc<Set>) -> Rc<Set> {
        let kept = self.completions(prefixes.iter().copied().filter(|&p| !self.covers(removed, p)).collect());
        let is_whole = |part: &Rc<Set>| match &part.shape {
            Shape::Listed(members) => members.iter().all(|member| member.as_symbol().is_some()),
            shape => matches!(shape, Shape::Completions(_, 1)),
        };
        if kept.is_listed_empty() || removed.parts().iter().all(is_whole) {
            return kept;
        }
        Set::new(Shape::Diff(kept, removed.clone()))
    }
}
