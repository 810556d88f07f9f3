//! Abstract values: the few things that a register may hold, and whether it may hold anything else.

use std::borrow::Cow;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::{SmallVec, smallvec};

use super::{compose::Lens, heap::ObjectId};

/// Numbers and strings stop being added to a value of this many atoms, since tables of them are long and seldom matter.
const CONSTANT_LIMIT: usize = 48;
/// Text that is built in a loop is cut off sooner.
const BUILDER_LIMIT: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Symbol(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Atom<'p> {
    /// A number, or null.
    Int(i64),
    /// A string or a URI.
    Text(Symbol),
    /// A string or a URI of which only the start is known.
    Prefix(Symbol),
    /// A string builder, by the instruction that made it, and whether its text is known to the end.
    Builder(u32, Symbol, bool),
    Class(&'p str),
    Object(ObjectId),
    /// The view or menu item with this id.
    View(u32),
    /// The root of an inflated layout.
    Layout(u32),
    /// The preference with this key.
    Preference(Symbol),
    /// A message or a key event with this code.
    Coded(i64),
    /// An intent that was delivered with this action, or else with a probe for one.
    Delivered(Option<Symbol>),
    /// The value of one of Compose's states, or something computed from it.
    State(ObjectId, Lens),
    /// An iterator over a list of known length, with the index of its next element.
    Cursor(ObjectId, u8),
    /// Differs from whatever it is compared with, and each comparison is noted. One run with a probe finds the
    /// keys, actions or ids that a callback tells apart.
    Probe,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Value(u32);

impl Value {
    /// No value yet.
    pub const EMPTY: Self = Self(0);
    pub const UNKNOWN: Self = Self(1);
}

pub(crate) type Atoms<'p> = SmallVec<[Atom<'p>; 2]>;

/// Interns values and their strings.
pub(crate) struct Values<'p> {
    /// Sorted atoms, and whether the value may be none of them.
    sets: IndexSet<(Atoms<'p>, bool), FxBuildHasher>,
    symbols: IndexSet<Cow<'p, str>, FxBuildHasher>,
    joins: FxHashMap<[Value; 2], Value>,
    /// The most atoms in a value.
    limit: usize,
    /// The work of joining so far.
    pub steps: usize,
}

impl<'p> Values<'p> {
    pub fn new(limit: usize) -> Self {
        Self {
            sets: [(Atoms::new(), false), (Atoms::new(), true)].into_iter().collect(),
            symbols: IndexSet::default(),
            joins: FxHashMap::default(),
            limit,
            steps: 0,
        }
    }

    fn intern(&mut self, atoms: Atoms<'p>, is_open: bool) -> Value {
        Value(self.sets.insert_full((atoms, is_open)).0 as u32)
    }

    pub fn one(&mut self, atom: Atom<'p>) -> Value {
        self.intern(smallvec![atom], false)
    }

    pub fn of(&mut self, atoms: impl IntoIterator<Item = Atom<'p>>, is_open: bool) -> Value {
        let mut atoms: Atoms = atoms.into_iter().collect();
        atoms.sort_unstable();
        atoms.dedup();
        let is_open = is_open || atoms.is_empty() || atoms.len() > self.limit;
        atoms.truncate(self.limit);
        self.intern(atoms, is_open)
    }

    pub fn symbol(&mut self, text: impl Into<Cow<'p, str>>) -> Symbol {
        Symbol(self.symbols.insert_full(text.into()).0 as u32)
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        &self.symbols[symbol.0 as usize]
    }

    pub fn atoms(&self, value: Value) -> Atoms<'p> {
        Atoms::from_slice(self.peek(value))
    }

    pub fn peek(&self, value: Value) -> &[Atom<'p>] {
        &self.sets[value.0 as usize].0
    }

    pub fn is_open(&self, value: Value) -> bool {
        self.sets[value.0 as usize].1 || value == Value::EMPTY
    }

    /// The same atoms, or anything else.
    pub fn opened(&mut self, value: Value) -> Value {
        self.join(value, Value::UNKNOWN)
    }

    pub fn objects(&self, value: Value) -> SmallVec<[ObjectId; 2]> {
        let object = |atom: &Atom| if let Atom::Object(object) = *atom { Some(object) } else { None };
        self.peek(value).iter().filter_map(object).collect()
    }

    pub fn numbers(&self, value: Value) -> SmallVec<[i64; 2]> {
        let number = |atom: &Atom| if let Atom::Int(number) = *atom { Some(number) } else { None };
        self.peek(value).iter().filter_map(number).collect()
    }

    /// The strings that are known to their end.
    pub fn texts(&self, value: Value) -> impl Iterator<Item = &str> {
        let text = |atom: &Atom| if let Atom::Text(text) = *atom { Some(self.text(text)) } else { None };
        self.peek(value).iter().filter_map(text)
    }

    /// Converts each atom. One that does not convert makes the result open.
    pub fn map(
        &mut self,
        value: Value,
        mut convert: impl FnMut(&mut Self, Atom<'p>) -> Option<Atom<'p>>,
    ) -> Value {
        let atoms = self.atoms(value);
        let converted: Atoms = atoms.iter().filter_map(|&atom| convert(self, atom)).collect();
        let is_open = self.is_open(value) || converted.len() < atoms.len();
        self.of(converted, is_open)
    }

    pub fn join(&mut self, earlier: Value, later: Value) -> Value {
        if earlier == later || later == Value::EMPTY {
            return earlier;
        }
        if earlier == Value::EMPTY {
            return later;
        }
        if let Some(&known) = self.joins.get(&[earlier, later]) {
            return known;
        }
        let joined = self.union(earlier, later);
        self.joins.insert([earlier, later], joined);
        joined
    }

    fn union(&mut self, earlier: Value, later: Value) -> Value {
        let [(old, old_is_open), (new, new_is_open)] =
            [earlier, later].map(|value| &self.sets[value.0 as usize]);
        self.steps += 1 + (old.len() + new.len()) / 8;
        let is_constant = |atom: &Atom| matches!(atom, Atom::Int(_) | Atom::Text(_) | Atom::Prefix(_));
        let is_builder = |atom: &&Atom| matches!(atom, Atom::Builder(..));
        let added: Atoms = new.iter().filter(|atom| old.binary_search(atom).is_err()).copied().collect();
        let is_full = !added.is_empty()
            && (old.len() + added.len() > self.limit
                || old.len() >= CONSTANT_LIMIT && added.iter().all(is_constant)
                || old.iter().chain(&added).filter(is_builder).count() > BUILDER_LIMIT);
        let is_open = *old_is_open || *new_is_open || is_full;
        if !is_full && !added.is_empty() {
            self.intern(old.iter().merge(&added).copied().collect(), is_open)
        } else if is_open == *old_is_open {
            earlier
        } else {
            self.intern(old.clone(), is_open)
        }
    }
}
