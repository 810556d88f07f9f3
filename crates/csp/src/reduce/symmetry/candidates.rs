//! Which values might be symmetric: those that occur equally often in the same fields of the network's events.
//!
//! A constructor has one type wherever it occurs. An integer has not, so the fields are grouped by the sets that
//! declare them, and a few groups are tried together: a node's identity and a link to it may be declared apart.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::eval::{Atom, Evaluator, Field, Result, Swap};
use crate::ids::EventId;
use crate::monitor::Meter;
use crate::tuning::{BARREN_VALUES, FIELD_COMBINATIONS, FIELD_GROUPS_TOGETHER, SYMMETRIC_VALUES};

/// Values, ascending, and the fields in which they are exchanged, as in a [`Swap`].
#[derive(Clone)]
pub(crate) struct ValueSet {
    pub(crate) values: Vec<Atom>,
    pub(crate) fields: Arc<[Field]>,
}

impl ValueSet {
    /// The swap of the first value with each other one.
    pub(crate) fn swaps(&self) -> impl Iterator<Item = Swap> {
        self.values[1..]
            .iter()
            .map(|&other| Swap { values: [self.values[0], other], fields: self.fields.clone() })
    }
}

/// How often each value occurs in each field.
type Occurrences = BTreeMap<Field, BTreeMap<Atom, u32>>;

/// The sets within which to look, the likeliest first.
pub(crate) struct Candidates {
    sets: Vec<ValueSet>,
    constructors: Occurrences,
    integers: Occurrences,
}

impl Candidates {
    pub(crate) fn new(evaluator: &mut Evaluator, events: &[EventId], meter: &mut Meter) -> Result<Self> {
        let (mut constructors, mut integers) = (Occurrences::new(), Occurrences::new());
        for &event in events {
            meter.charge(8)?;
            evaluator.atoms(event, |field, atom| {
                let kind = if atom.is_integer() { &mut integers } else { &mut constructors };
                *kind.entry(field).or_default().entry(atom).or_default() += 1;
            });
        }
        let mut sets: Vec<_> = alike(&constructors, constructors.keys(), Arc::default()).collect();
        let types: Vec<_> = integers.keys().map(|&field| evaluator.field_type(field)).try_collect()?;
        let by_definition = combinations(integers.keys().zip(types.iter().map(|it| it.definition)));
        let by_members = combinations(integers.keys().zip(types.iter().map(|it| it.members)));
        for fields in by_definition.into_iter().chain(by_members).unique() {
            meter.charge(fields.iter().map(|field| 4 * integers[field].len().min(SYMMETRIC_VALUES)).sum())?;
            sets.extend(alike(&integers, fields.iter(), fields.clone()));
        }
        Ok(Self { sets, constructors, integers })
    }

    /// The sets in which `is_symmetry` accepts the swap of any two values, with no more than `most` values in all.
    /// Swaps from different sets commute.
    pub(crate) fn symmetric(
        &self,
        mut most: usize,
        mut is_symmetry: impl FnMut(&Swap) -> Result<bool>,
    ) -> Result<Vec<ValueSet>> {
        let mut found: Vec<ValueSet> = Vec::new();
        for ValueSet { values, fields } in &self.sets {
            let overlaps =
                |set: &ValueSet| set.fields != *fields && set.fields.iter().any(|it| fields.contains(it));
            if found.iter().any(overlaps) {
                continue;
            }
            let (mut left, mut barren) = (values.clone(), 0);
            while left.len() > 1 && barren < BARREN_VALUES {
                let (mut set, mut rest) =
                    (ValueSet { values: vec![left[0]], fields: fields.clone() }, Vec::new());
                for &other in &left[1..] {
                    let swap = Swap { values: [left[0], other], fields: fields.clone() };
                    // A few failures in a row mean that the first value is unlike the rest, as in a ring.
                    let is_hopeless = set.values.len() == 1 && rest.len() >= BARREN_VALUES;
                    let joins = set.values.len() < most && !is_hopeless && is_symmetry(&swap)?;
                    if joins { &mut set.values } else { &mut rest }.push(other);
                }
                left = rest;
                if set.values.len() == 1 {
                    barren += 1;
                } else {
                    most -= set.values.len();
                    found.push(set);
                }
            }
        }
        Ok(found)
    }

    /// The swap of two values in all the fields that hold both, if there are any.
    pub(crate) fn swap_of(&self, values: [Atom; 2]) -> Option<Swap> {
        let tried = self.sets.iter().find(|set| values.iter().all(|value| set.values.contains(value)));
        let holding = self.integers.iter().filter(|(_, held)| values.iter().all(|it| held.contains_key(it)));
        let fields =
            tried.map_or_else(|| holding.map(|(&field, _)| field).collect(), |set| set.fields.clone());
        (fields.is_empty() != values[0].is_integer()).then_some(Swap { values, fields })
    }

    /// The pair of values that comes nearest to being a candidate.
    pub(crate) fn likeliest(&self) -> Option<[Atom; 2]> {
        let alike = self.sets.iter().map(|set| set.values.clone()).rev().max_by_key(Vec::len);
        let widest =
            self.constructors.values().chain(self.integers.values()).rev().max_by_key(|held| held.len());
        alike.or_else(|| Some(widest?.keys().copied().collect()))?.into_iter().next_array()
    }
}

/// The unions of a few groups of fields with equal keys, the smallest first, and then that of all.
fn combinations<'a>(keyed: impl Iterator<Item = (&'a Field, usize)>) -> Vec<Arc<[Field]>> {
    let mut groups = IndexMap::<usize, Vec<Field>, FxBuildHasher>::default();
    keyed.for_each(|(&field, key)| groups.entry(key).or_default().push(field));
    let few = (1..=FIELD_GROUPS_TOGETHER).flat_map(|size| groups.values().combinations(size));
    let chosen = few.take(FIELD_COMBINATIONS).chain([groups.values().collect()]);
    chosen.map(|groups| groups.into_iter().flatten().copied().sorted().collect()).collect()
}

/// The sets of values that occur equally often in each of some fields.
fn alike<'a>(
    occurrences: &Occurrences,
    within: impl Iterator<Item = &'a Field>,
    fields: Arc<[Field]>,
) -> impl Iterator<Item = ValueSet> {
    let mut counts = BTreeMap::<Atom, Vec<(Field, u32)>>::new();
    for field in within {
        for (&atom, &count) in occurrences[field].iter().take(SYMMETRIC_VALUES) {
            counts.entry(atom).or_default().push((*field, count));
        }
    }
    let mut groups = IndexMap::<_, Vec<Atom>, FxBuildHasher>::default();
    counts.into_iter().for_each(|(atom, counts)| groups.entry(counts).or_default().push(atom));
    let sets = groups.into_values().filter(|values| values.len() > 1);
    sets.map(move |values| ValueSet { values, fields: fields.clone() })
}

/// What a swap does to some events. It is its own inverse, and leaves every other event as it is.
pub(crate) struct EventMap(Vec<EventId>);

impl EventMap {
    /// The map of some events, which ascend, or else one of them that the swap takes to none of them.
    pub(crate) fn new(
        evaluator: &mut Evaluator,
        events: &[EventId],
        swap: &Swap,
        meter: &mut Meter,
    ) -> Result<Result<Self, EventId>> {
        let mut images: Vec<_> =
            (0..events.last().map_or(0, |last| last.index() + 1)).map(EventId::new).collect();
        meter.charge(images.len() / 16)?;
        for &event in events {
            if images[event.index()] == event {
                meter.charge(8)?;
                let is_free =
                    |image: &EventId| events.binary_search(image).is_ok() && images[image.index()] == *image;
                match evaluator.swapped_event(event, swap).filter(is_free) {
                    Some(image) => images.swap(event.index(), image.index()),
                    None => return Ok(Err(event)),
                }
            }
        }
        Ok(Ok(Self(images)))
    }

    #[inline]
    pub(crate) fn image(&self, event: EventId) -> EventId {
        self.0.get(event.index()).copied().unwrap_or(event)
    }
}
