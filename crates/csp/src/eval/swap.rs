//! The values inside events, and what an event becomes when two of them change places.

use std::hash::BuildHasher;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::datum::{Data, Datum};
use super::set::Set;
use super::{Evaluator, Result};
use crate::ids::EventId;
use crate::syntax::{ExprId, descend};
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
    pub(crate) fields: Rc<[Field]>,
}

/// Two guesses at the type of a field. Fields that hold the same kind of integer are likely to agree in one.
#[derive(Clone, Copy)]
pub(crate) struct FieldType {
    /// The same for fields whose sets come from one definition.
    pub(crate) definition: usize,
    /// The same for fields whose sets are equal.
    pub(crate) members: usize,
}

impl Atom {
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
            let within = |field| swap.fields.is_empty() || swap.fields.binary_search(&field).is_ok();
            let swapped = || self.swapped(inner, field.map_or(applies, within), swap);
            let image = if inner.is_in_natural_order() { swapped() } else { descend(swapped) }?;
            is_changed |= image != inner;
            row.push(image);
        }
        if !is_changed {
            return Some(value);
        }
        if value.as_set().is_some() {
            return self.store.sets.get_index_of(&Set::of(row.drain(1..))).map(Datum::set);
        }
        if head == Datum::MAP {
            let entries = row.drain(1..).tuples::<(_, _)>().sorted_unstable();
            row.extend(entries.flat_map(|(key, value)| [key, value]));
        }
        row.extend_from_slice(&rest[row.len() - 1..]);
        self.store.find(&row)
    }

    pub(crate) fn atom_name(&self, atom: Atom) -> String {
        self.brief(atom.0)
    }

    /// A field in words, such as "field 2 of push".
    pub(crate) fn field_name(&self, field: Field) -> String {
        format!("field {} of {}", field.index + 1, self.brief(field.constructor))
    }
}
