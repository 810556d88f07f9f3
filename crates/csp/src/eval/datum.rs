//! Fully evaluated values in one word. They are hash-consed, so equal words mean equal values.

use std::rc::Rc;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::TermId;
use super::rows::Rows;
use super::set::Set;
use crate::syntax::SymbolId;

/// A value with nothing left to evaluate. The order of the words is arbitrary, except that it is the natural one
/// among small integers, among booleans, among characters and among symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Datum(u32);

/// A few datums, usually without an allocation.
pub(super) type Data = SmallVec<[Datum; 8]>;

const SHIFT: u32 = 28;
const ATOM: u32 = 8;
const SYMBOL: u32 = 9;
const ROW: u32 = 10;
const SET: u32 = 11;
const PROCESS: u32 = 12;
const LARGE: u32 = 13;
const OPAQUE: u32 = 14;
const BIAS: i64 = 1 << 30;
const FIRST_CHAR: u32 = 8;

/// How many things of one kind there may be, with room for those made between two checks.
pub(super) const CAPACITY: usize = 7 << (SHIFT - 3);

impl Datum {
    pub const FALSE: Self = Self::tagged(ATOM, 0);
    pub const TRUE: Self = Self::tagged(ATOM, 1);
    /// The empty sequence.
    pub const NIL: Self = Self::tagged(ATOM, 2);
    /// Heads a row of the parts of a tuple.
    pub const TUPLE: Self = Self::tagged(ATOM, 3);
    /// Heads a row of complete values and of constructors that still lack fields.
    pub const DOTS: Self = Self::tagged(ATOM, 4);
    /// Heads a row of a first item, the other items and their number.
    pub const CONS: Self = Self::tagged(ATOM, 5);
    /// Heads a row of ascending keys, each followed by its value.
    pub const MAP: Self = Self::tagged(ATOM, 6);
    /// Heads a row of a function's code and what it has captured.
    pub const FUNCTION: Self = Self::tagged(ATOM, 7);

    const fn tagged(tag: u32, index: usize) -> Self {
        Self(tag << SHIFT | index as u32)
    }

    #[inline]
    fn untagged(self, tag: u32) -> Option<usize> {
        (self.0 >> SHIFT == tag).then_some((self.0 & ((1 << SHIFT) - 1)) as usize)
    }

    #[inline]
    pub fn bits(self) -> u32 {
        self.0
    }

    pub fn bool(value: bool) -> Self {
        if value { Self::TRUE } else { Self::FALSE }
    }

    pub fn char(value: char) -> Self {
        Self::tagged(ATOM, (FIRST_CHAR + value as u32) as usize)
    }

    /// A count or an index, which is far below the largest small integer.
    pub fn count(value: usize) -> Self {
        Self((value as i64 + BIAS) as u32)
    }

    /// A channel or a constructor, without fields.
    pub fn symbol(symbol: SymbolId) -> Self {
        Self::tagged(SYMBOL, symbol.index())
    }

    pub fn set(index: usize) -> Self {
        Self::tagged(SET, index)
    }

    pub fn process(term: TermId) -> Self {
        Self::tagged(PROCESS, term.index())
    }

    /// Stands for a captured value that could not be evaluated, and may never be needed.
    pub fn opaque(index: usize) -> Self {
        Self::tagged(OPAQUE, index)
    }

    /// The inverse of [`Self::count`].
    pub fn to_count(self) -> usize {
        (i64::from(self.0) - BIAS) as usize
    }

    /// Whether it and every lesser word of its type are ordered as their values are.
    pub fn is_in_natural_order(self) -> bool {
        self.0 >> SHIFT < ROW
    }

    pub fn as_char(self) -> Option<char> {
        char::from_u32((self.untagged(ATOM)? as u32).checked_sub(FIRST_CHAR)?)
    }

    #[inline]
    pub fn as_symbol(self) -> Option<SymbolId> {
        self.untagged(SYMBOL).map(SymbolId::new)
    }

    #[inline]
    pub fn as_row(self) -> Option<usize> {
        self.untagged(ROW)
    }

    #[inline]
    pub fn as_set(self) -> Option<usize> {
        self.untagged(SET)
    }

    #[inline]
    pub fn as_process(self) -> Option<TermId> {
        self.untagged(PROCESS).map(TermId::new)
    }

    #[inline]
    pub fn as_opaque(self) -> Option<usize> {
        self.untagged(OPAQUE)
    }
}

/// A hash index over things stored elsewhere. It keeps each hash, so that growing reads nothing else.
#[derive(Default)]
pub(super) struct HashIndex(HashTable<(u32, u32)>);

impl HashIndex {
    #[inline]
    fn spread(hash: u32) -> u64 {
        u64::from(hash) << 32 | u64::from(hash)
    }

    /// The bytes that it will take at once, if it is about to double.
    pub fn growth(&self) -> usize {
        if self.0.capacity() - self.0.len() < self.0.len() / 128 { 2 * self.0.allocation_size() } else { 0 }
    }

    /// The index of an equal thing; if there is none, `fresh` is recorded as its index.
    #[inline]
    pub fn find_or_add(
        &mut self,
        hash: u64,
        fresh: usize,
        is_equal: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        let hash = hash as u32;
        let matches = |&(other, at): &(u32, u32)| other == hash && is_equal(at as usize);
        match self.0.entry(Self::spread(hash), matches, |&(hash, _)| Self::spread(hash)) {
            Entry::Occupied(entry) => Some(entry.get().1 as usize),
            Entry::Vacant(entry) => {
                entry.insert((hash, fresh as u32));
                None
            }
        }
    }
}

/// What datums point to. A row headed by a symbol is that constructor with all its fields.
#[derive(Default)]
pub(super) struct Store {
    rows: Rows,
    large: IndexSet<i64, FxBuildHasher>,
    pub sets: Vec<Rc<Set>>,
    /// A row for each of those: the members of a short list, or else [`Datum::DOTS`] and its place among the `shapes`.
    set_rows: Rows,
    shapes: IndexSet<Rc<Set>, FxBuildHasher>,
}

/// The members of a set that is stored by them. That takes a copy, but a lookup misses the cache less often.
fn short_list(set: &Set) -> Option<&[Datum]> {
    set.as_listed().filter(|members| members.len() <= 64)
}

impl Store {
    /// The size of the fullest table.
    pub fn load(&self) -> usize {
        self.rows.load().max(self.large.len()).max(self.set_rows.load())
    }

    /// The bytes that its tables are about to take at once.
    pub fn growth(&self) -> usize {
        self.rows.growth()
    }

    #[inline]
    pub fn int(&mut self, value: i64) -> Datum {
        if (-BIAS..BIAS).contains(&value) {
            Datum((value + BIAS) as u32)
        } else {
            Datum::tagged(LARGE, self.large.insert_full(value).0)
        }
    }

    #[inline]
    pub fn as_int(&self, datum: Datum) -> Option<i64> {
        if datum.0 >> SHIFT < ATOM {
            return Some(i64::from(datum.0) - BIAS);
        }
        datum.untagged(LARGE).map(|index| self.large[index])
    }

    pub fn intern(&mut self, row: &[Datum]) -> Datum {
        Datum::tagged(ROW, self.rows.intern(row))
    }

    #[inline]
    pub fn find(&self, row: &[Datum]) -> Option<Datum> {
        self.rows.find(row).map(|index| Datum::tagged(ROW, index))
    }

    /// The head and the rest of a row. Anything else is its own head, with nothing after it.
    #[inline]
    pub fn split(&self, datum: Datum) -> (Datum, &[Datum]) {
        match datum.as_row().and_then(|row| self.rows.get(row).split_first()) {
            Some((&head, rest)) => (head, rest),
            None => (datum, &[]),
        }
    }

    /// The rest of a row that has this head.
    #[inline]
    pub fn parts(&self, datum: Datum, head: Datum) -> Option<&[Datum]> {
        let (found, rest) = self.rows.get(datum.as_row()?).split_first()?;
        (*found == head).then_some(rest)
    }

    /// What stands between the dots of a value. A complete constructor is one item.
    pub fn items<'a>(&'a self, datum: &'a Datum) -> &'a [Datum] {
        self.parts(*datum, Datum::DOTS).unwrap_or(std::slice::from_ref(datum))
    }

    /// The inverse of [`Self::items`].
    pub fn join(&mut self, items: &[Datum]) -> Datum {
        match items {
            [single] => *single,
            _ => self.row(Datum::DOTS, items),
        }
    }

    pub fn row(&mut self, head: Datum, rest: &[Datum]) -> Datum {
        let mut row = Data::with_capacity(rest.len() + 1);
        row.push(head);
        row.extend_from_slice(rest);
        self.intern(&row)
    }

    pub fn cons(&mut self, first: Datum, rest: Datum) -> Datum {
        self.intern(&[Datum::CONS, first, rest, Datum::count(self.length(rest) + 1)])
    }

    /// The sequence of `items` followed by the sequence `rest`.
    pub fn prepend(&mut self, items: &[Datum], rest: Datum) -> Datum {
        items.iter().rev().fold(rest, |rest, &item| self.cons(item, rest))
    }

    #[inline]
    pub fn uncons(&self, sequence: Datum) -> Option<(Datum, Datum)> {
        self.parts(sequence, Datum::CONS).map(|parts| (parts[0], parts[1]))
    }

    pub fn length(&self, sequence: Datum) -> usize {
        self.parts(sequence, Datum::CONS).map_or(0, |parts| parts[2].to_count())
    }

    pub fn sequence(&self, sequence: Datum) -> impl Iterator<Item = Datum> {
        std::iter::successors(self.uncons(sequence), |&(_, rest)| self.uncons(rest)).map(|(first, _)| first)
    }

    /// The index of a set, by its shape.
    pub fn intern_set(&mut self, set: &Rc<Set>) -> usize {
        *set.index.get_or_init(|| {
            let index = match short_list(set) {
                Some(members) => self.set_rows.intern(members),
                None => {
                    self.set_rows.intern(&[Datum::DOTS, Datum::count(self.shapes.insert_full(set.clone()).0)])
                }
            };
            self.sets.extend((index == self.sets.len()).then(|| set.clone()));
            index
        })
    }

    /// The same, if it has one already.
    pub fn find_set(&self, set: &Rc<Set>) -> Option<usize> {
        match short_list(set) {
            Some(members) => self.set_rows.find(members),
            None => self.shapes.get(set)?.index.get().copied(),
        }
    }

    /// The fields that complete `prefix` to `whole`, if it starts that way.
    pub fn strip(&self, prefix: &[Datum], whole: Datum) -> Option<Data> {
        let mut rest = Data::from_slice(&[whole]);
        for &item in prefix {
            let next = rest.pop()?;
            if next != item {
                rest.extend(self.parts(next, item)?.iter().rev().copied());
            }
        }
        rest.reverse();
        Some(rest)
    }

    /// Whether `accept` holds of some incomplete value, of at most `longest` items, that `whole` completes.
    pub fn any_prefix(&self, whole: Datum, longest: usize, mut accept: impl FnMut(Datum) -> bool) -> bool {
        if longest == 1 {
            let (head, fields) = self.split(whole);
            return head.as_symbol().is_some() && !fields.is_empty() && accept(head);
        }
        let mut row = Data::from_slice(&[Datum::DOTS]);
        self.any_prefix_after(&mut row, whole, longest, &mut accept)
    }

    fn any_prefix_after(
        &self,
        row: &mut Data,
        whole: Datum,
        longest: usize,
        accept: &mut impl FnMut(Datum) -> bool,
    ) -> bool {
        let (mut last, fields) = self.split(whole);
        if last.as_symbol().is_none() {
            return false;
        }
        let start = row.len();
        for &field in fields {
            if row.len() > longest {
                break;
            }
            row.push(last);
            let prefix = if row.len() == 2 { Some(last) } else { self.find(row) };
            if prefix.is_some_and(&mut *accept)
                || field.as_row().is_some()
                    && crate::syntax::descend(|| self.any_prefix_after(row, field, longest, accept))
            {
                return true;
            }
            last = field;
        }
        row.truncate(start);
        false
    }
}
