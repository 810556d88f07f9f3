//! The values inside events, and what an event becomes when two of them change places.

use std::hash::BuildHasher;
use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::datum::{Data, Datum};
use super::set::Set;
use super::{Evaluator, Result};
use crate::ids::EventId;
use crate::syntax::{ExprId, SymbolId, descend};
use crate::tuning::LISTED_IN_STATES;
use crate::types::Script;

/// An integer, or a constructor without fields. Those of one type are ordered as in the script.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Atom(Datum);

/// One field of a channel or of a constructor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Field {
    constructor: Datum,
    index: usize,
}

/// The exchange of two values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Swap {
    pub(crate) values: [Atom; 2],
    /// Where integers are exchanged, ascending, since 1 may be a thread in one field and a datum in the next.
    /// Constructors are exchanged everywhere, and have no fields here.
    pub(crate) fields: Arc<[Field]>,
}

/// Two guesses at the type of a field. Fields that hold the same kind of integer are likely to agree in one.
#[derive(Clone, Copy)]
pub(crate) struct FieldType {
    /// The same for fields whose sets come from one definition.
    pub(crate) definition: usize,
    /// The same for fields whose sets are equal.
    pub(crate) members: usize,
}

impl Field {
    pub(crate) fn new(constructor: SymbolId, index: usize) -> Self {
        Self { constructor: Datum::symbol(constructor), index }
    }
}

impl Swap {
    fn applies_in(&self, field: Field) -> bool {
        self.fields.is_empty() || self.fields.binary_search(&field).is_ok()
    }
}

impl Atom {
    pub(crate) fn of_constructor(constructor: SymbolId) -> Self {
        Self(Datum::symbol(constructor))
    }

    pub(crate) fn is_integer(self) -> bool {
        self.0.as_symbol().is_none()
    }
}

impl Evaluator {
    fn atom(&self, value: Datum) -> Option<Atom> {
        let is_bare = self.constructor(value).is_some_and(|it| !it.is_channel && !it.has_fields());
        (is_bare || self.store.as_int(value).is_some()).then_some(Atom(value))
    }

    /// The values directly inside one, each with its field if the value is a constructor's.
    fn inner_values(&self, value: Datum) -> impl Iterator<Item = (Option<Field>, Datum)> {
        let (head, rest) = self.store.split(value);
        let rest = match value.as_set() {
            Some(set) => self.store.sets[set].as_listed().unwrap_or_default(),
            // The last word of a sequence is its length.
            None if head == Datum::CONS => &rest[..2],
            None if head == Datum::FUNCTION => &[],
            None => rest,
        };
        let field = move |index| head.as_symbol().map(|_| Field { constructor: head, index });
        rest.iter().enumerate().map(move |(index, &inner)| (field(index), inner))
    }

    /// Visits each atom of an event, with the innermost field that holds it.
    pub(crate) fn atoms(&self, event: EventId, mut visit: impl FnMut(Field, Atom)) {
        let mut pending =
            smallvec::SmallVec::<[_; 8]>::from_iter(self.event_value(event).map(|it| (None, it)));
        while let Some((field, value)) = pending.pop() {
            match field.zip(self.atom(value)) {
                Some((field, atom)) => visit(field, atom),
                None => pending.extend(self.inner_values(value).map(|(own, inner)| (own.or(field), inner))),
            }
        }
    }

    /// The atoms among the members of a set.
    pub(crate) fn atoms_of_set(&mut self, script: &Script, expr: ExprId) -> Result<Vec<Atom>> {
        self.evaluate(script, expr, |this, value| {
            let set = this.list(&value.into_set()?)?;
            Ok(set.members().iter().filter_map(|&member| this.atom(member)).collect())
        })
    }

    pub(crate) fn field_type(&mut self, field: Field) -> Result<FieldType> {
        let set = &self.fields(field.constructor)?[field.index];
        Ok(FieldType { definition: Rc::as_ptr(set).addr(), members: FxBuildHasher.hash_one(set) as usize })
    }

    /// What a swap makes of an event, unless the script has never built that.
    pub(crate) fn swapped_event(&mut self, event: EventId, swap: &Swap) -> Option<EventId> {
        let Some(value) = self.event_value(event) else { return Some(event) };
        let image = self.swapped(value, swap.fields.is_empty(), swap)?;
        if image == value { Some(event) } else { self.event(image).ok() }
    }

    fn swapped(&self, value: Datum, applies: bool, swap: &Swap) -> Option<Datum> {
        if value.as_row().or(value.as_set()).is_none() {
            let at = swap.values.iter().position(|atom| applies && atom.0 == value);
            return Some(at.map_or(value, |at| swap.values[1 - at].0));
        }
        let (head, rest) = self.store.split(value);
        let (mut row, mut is_changed) = (Data::from_slice(&[head]), false);
        for (field, inner) in self.inner_values(value) {
            let swapped = || self.swapped(inner, field.map_or(applies, |it| swap.applies_in(it)), swap);
            let image = if inner.is_in_natural_order() { swapped() } else { descend(swapped) }?;
            is_changed |= image != inner;
            row.push(image);
        }
        if !is_changed {
            return Some(value);
        }
        if value.as_set().is_some() {
            return self.store.find_set(&Set::of(row.drain(1..))).map(Datum::set);
        }
        if head == Datum::MAP {
            let entries = row.drain(1..).tuples::<(_, _)>().sorted_unstable();
            row.extend(entries.flat_map(|(key, value)| [key, value]));
        }
        row.extend_from_slice(&rest[row.len() - 1..]);
        self.store.find(&row)
    }

    /// Whether an expression is a set that a swap keeps, whether or not it applies to the members themselves.
    pub(crate) fn keeps_set(&mut self, script: &Script, expr: ExprId, swap: &Swap) -> bool {
        let kept = self.evaluate(script, expr, |this, value| {
            let set = value.into_set()?;
            Ok(this.keeps(&set, true, swap)? && this.keeps(&set, swap.fields.is_empty(), swap)?)
        });
        kept.unwrap_or(false)
    }

    /// Whether a channel or a constructor has just so many fields, and a swap keeps the set of each.
    pub(crate) fn keeps_fields(&mut self, constructor: SymbolId, count: usize, swap: &Swap) -> bool {
        let Ok(sets) = self.fields(Datum::symbol(constructor)) else { return false };
        let is_kept = |(index, set)| {
            self.keeps(set, swap.applies_in(Field::new(constructor, index)), swap).unwrap_or(false)
        };
        sets.len() == count && sets.iter().enumerate().all(is_kept)
    }

    fn keeps(&mut self, set: &Rc<Set>, applies: bool, swap: &Swap) -> Result<bool> {
        if self.size(set)?.bound > LISTED_IN_STATES {
            return Ok(false);
        }
        let set = self.list(set)?;
        let stays =
            |member| self.swapped(member, applies, swap).is_some_and(|it| self.store.contains(&set, it));
        Ok(set.members().iter().all(|&member| self.is_plain(member) && stays(member)))
    }

    /// Whether a value is whole, and has nothing in it that a swap cannot see into, such as a process.
    fn is_plain(&self, value: Datum) -> bool {
        let is_closed = value.as_process().is_some()
            || value.as_opaque().is_some()
            || value.as_set().is_some_and(|set| self.store.sets[set].as_listed().is_none())
            || matches!(self.store.split(value).0, Datum::FUNCTION | Datum::DOTS);
        !is_closed
            && !self.is_incomplete(value)
            && self.inner_values(value).all(|(_, it)| descend(|| self.is_plain(it)))
    }

    pub(crate) fn atom_of_integer(&mut self, value: i64) -> Atom {
        Atom(self.store.int(value))
    }

    pub(crate) fn atom_name(&self, atom: Atom) -> String {
        self.brief(atom.0)
    }

    /// A field in words, such as "field 2 of push".
    pub(crate) fn field_name(&self, field: Field) -> String {
        format!("field {} of {}", field.index + 1, self.brief(field.constructor))
    }
}
