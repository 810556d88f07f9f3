//! Numbers the events that occur, and answers questions about sets of events and relations between them.
//!
//! A state whose evaluation fails has one transition, on a *fault event*. Like τ and ✓ such an event has no value, so
//! no set or relation holds it. Every specification forbids it, which is how any technique comes to report the fault.

use std::cmp::Ordering;
use std::rc::Rc;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::datum::{Data, Datum};
use super::set::Shape;
use super::value::Value;
use super::{Error, Evaluator, EventSetId, RelationId, Result};
use crate::ids::EventId;
use crate::syntax::Span;

/// The number of the first event that a script can name.
const FIRST: usize = EventId::TICK.0 as usize + 1;

/// Several sets of events: how many of the short lists among them hold each value, and the other sets.
#[derive(Default)]
pub(crate) struct Tally {
    listed: FxHashMap<Datum, usize>,
    unlisted: SmallVec<[EventSetId; 4]>,
}

/// What stands among the values of events for a fault event.
const NO_VALUE: Datum = Datum::NIL;

#[derive(Default)]
pub(super) struct Events {
    values: Vec<Datum>,
    /// The error of each fault event, and the event of each place and text of an error.
    faults: FxHashMap<EventId, Error>,
    of_fault: FxHashMap<(Span, String), EventId>,
    /// Values of channels that have a field out of range. They may be members of sets, but never events.
    pub out_of_range: FxHashSet<Datum>,
    /// The event of each row of the store, or τ.
    of_row: Vec<EventId>,
    members: FxHashMap<EventSetId, Rc<[EventId]>>,
    /// Each relation under its pairs of events or incomplete events, which ascend.
    relations: IndexMap<Vec<(Datum, Datum)>, Relation, FxBuildHasher>,
}

struct Relation {
    /// The most items in an incomplete left side.
    longest: usize,
    /// The channels of the left sides, ascending.
    channels: Vec<Datum>,
    /// The right sides, ascending, if the relation is a set of links.
    linked: Vec<Datum>,
    images: FxHashMap<EventId, smallvec::SmallVec<[EventId; 2]>>,
}

impl Evaluator {
    /// The number of an event.
    #[inline]
    pub(super) fn event(&mut self, value: Datum) -> Result<EventId> {
        self.known_event(value).map_or_else(|| self.new_event(value), Ok)
    }

    /// The number of a value, if it has occurred as an event.
    #[inline]
    pub(super) fn known_event(&self, value: Datum) -> Option<EventId> {
        let known = match value.as_row() {
            Some(row) => self.events.of_row.get(row).copied(),
            None => self.constructor(value).map(|channel| channel.event),
        };
        known.filter(|&event| event != EventId::TAU)
    }

    fn new_event(&mut self, value: Datum) -> Result<EventId> {
        if self.is_incomplete(value) {
            return Err(Error::new(format!("{} is not an event: it lacks a field", self.brief(value))));
        }
        if !self.constructor(self.store.split(value).0).is_some_and(|head| head.is_channel) {
            return Err(Error::new(format!("{} is not an event", self.brief(value))));
        }
        if self.events.out_of_range.contains(&value) {
            let (head, fields) = self.store.split(value);
            self.check_range(&[&[head], fields].concat())?;
        }
        self.meter.charge(2)?;
        let event = EventId::new(FIRST + self.events.values.len());
        self.events.values.push(value);
        if let Some(row) = value.as_row() {
            self.events.of_row.resize(self.events.of_row.len().max(row + 1), EventId::TAU);
            self.events.of_row[row] = event;
        } else if let Some(channel) = self.constructor_mut(value) {
            channel.event = event;
        }
        Ok(event)
    }

    /// The event that stands for the fault of a state. Any other error is passed on.
    #[cold]
    pub(crate) fn fault_event(&mut self, error: Error) -> Result<EventId> {
        let (Ok(fault), true) = (error.cause(), error.is_of_state()) else { return Err(error) };
        let key = (fault.span, [&fault.message].into_iter().chain(&fault.notes).join("\n"));
        self.steps(key.1.len())?;
        let Events { values, faults, of_fault, .. } = &mut self.events;
        Ok(*of_fault.entry(key).or_insert_with(|| {
            let event = EventId::new(FIRST + values.len());
            values.push(NO_VALUE);
            faults.insert(event, error);
            event
        }))
    }

    /// The error that an event stands for, if it is a fault event.
    #[inline]
    pub(crate) fn fault_of(&self, event: EventId) -> Option<&Error> {
        self.events.faults.get(&event)
    }

    /// The error of the first fault event among some events.
    pub(crate) fn first_fault(&self, events: impl IntoIterator<Item = EventId>) -> Option<&Error> {
        if self.events.faults.is_empty() { None } else { events.into_iter().find_map(|it| self.fault_of(it)) }
    }

    /// The value of any event but τ, ✓ and a fault event.
    #[inline]
    pub(super) fn event_value(&self, event: EventId) -> Option<Datum> {
        event.index().checked_sub(FIRST).map(|index| self.events.values[index]).filter(|&it| it != NO_VALUE)
    }

    pub(crate) fn event_name(&self, event: EventId) -> String {
        match self.event_value(event) {
            Some(value) => self.event_text(value),
            None if event == EventId::TAU => "τ".to_owned(),
            None if event == EventId::TICK => "✓".to_owned(),
            None => "(error)".to_owned(),
        }
    }

    /// The start of its name, which is cheap enough for a report of progress.
    pub(crate) fn brief_event(&self, event: EventId) -> String {
        self.event_value(event).map_or_else(|| self.event_name(event), |value| self.brief(value))
    }

    /// Orders events by value, after τ, ✓ and fault events, whatever order they were met in.
    pub(crate) fn compare_events(&self, a: EventId, b: EventId) -> Ordering {
        match (self.event_value(a), self.event_value(b)) {
            (Some(a), Some(b)) => self.compare(a, b),
            (left, right) => (left.is_some(), a).cmp(&(right.is_some(), b)),
        }
    }

    /// Sorts by [`Self::compare_events`], and keeps the order of items that have the same event.
    pub(crate) fn sort_by_event<T: Copy>(
        &mut self,
        items: &mut [T],
        event: impl Fn(T) -> EventId,
    ) -> Result<()> {
        items.sort_by_key(|&item| event(item).index().min(FIRST));
        let named = items.partition_point(|&item| event(item).index() < FIRST);
        self.metered(|this, meter| {
            this.sort_by_key(
                &mut items[named..],
                |item| this.events.values[event(item).index() - FIRST],
                meter,
            )
        })
    }

    pub(super) fn event_set_of(&mut self, set: Value) -> Result<EventSetId> {
        Ok(EventSetId::new(self.store.intern_set(&set.into_set()?)))
    }

    /// Whether a set holds an event. None holds τ or ✓.
    #[inline]
    pub(crate) fn contains(&self, set: EventSetId, event: EventId) -> bool {
        self.event_value(event).is_some_and(|value| self.store.contains(&self.store.sets[set.index()], value))
    }

    /// Counts the members of those sets that are listed, so that [`Self::holders`] need not ask each of them.
    pub(crate) fn tally(&mut self, sets: &[EventSetId]) -> Result<Tally> {
        let mut tally = Tally::default();
        for &set in sets {
            match &self.store.sets[set.index()].shape {
                Shape::Listed(members) if members.len() <= sets.len() => {
                    members.iter().for_each(|&member| *tally.listed.entry(member).or_default() += 1);
                }
                _ => tally.unlisted.push(set),
            }
        }
        self.steps(tally.listed.len() / 16)?;
        Ok(tally)
    }

    /// How many of the tallied sets hold an event.
    pub(crate) fn holders(&mut self, tally: &Tally, event: EventId) -> Result<usize> {
        self.steps(tally.unlisted.len() / 16)?;
        let listed = self.event_value(event).and_then(|value| tally.listed.get(&value));
        Ok(listed.unwrap_or(&0) + tally.unlisted.iter().filter(|&&set| self.contains(set, event)).count())
    }

    /// Whether the shape of a set shows it to be empty.
    pub(crate) fn is_plainly_empty(&self, set: EventSetId) -> bool {
        self.store.sets[set.index()].is_listed_empty()
    }

    /// The events of a set, ascending.
    pub(crate) fn members(&mut self, set: EventSetId) -> Result<Rc<[EventId]>> {
        if let Some(members) = self.events.members.get(&set) {
            return Ok(members.clone());
        }
        let values = self.list(&self.store.sets[set.index()].clone())?;
        let mut members =
            values.members().iter().map(|&value| self.event(value)).collect::<Result<Vec<_>>>()?;
        members.sort_unstable();
        Ok(self.events.members.entry(set).or_insert(members.into()).clone())
    }

    fn relation(&mut self, mut pairs: Vec<(Datum, Datum)>) -> RelationId {
        pairs.sort_unstable();
        pairs.dedup();
        if let Some(known) = self.events.relations.get_index_of(&pairs) {
            return RelationId::new(known);
        }
        let incomplete = pairs.iter().map(|(left, _)| left).filter(|&&left| self.is_incomplete(left));
        let longest = incomplete.map(|left| self.store.items(left).len()).max().unwrap_or(0);
        let channels = pairs.iter().map(|(left, _)| self.store.split(self.store.items(left)[0]).0);
        let channels = channels.dedup().sorted_unstable().dedup().collect();
        let relation = Relation { longest, channels, linked: Vec::new(), images: FxHashMap::default() };
        RelationId::new(self.events.relations.insert_full(pairs, relation).0)
    }

    pub(super) fn relation_pairs(&self, relation: RelationId) -> &[(Datum, Datum)] {
        self.events.relations.get_index(relation.index()).map_or(&[], |entry| entry.0)
    }

    /// The pairs of a relation, one after another, in the order of their values.
    pub(super) fn sides_in_order(&self, relation: RelationId) -> Vec<Datum> {
        let pairs = self.relation_pairs(relation).iter();
        let pairs = pairs.sorted_by(|a, b| self.compare(a.0, b.0).then_with(|| self.compare(a.1, b.1)));
        pairs.flat_map(|&(left, right)| [left, right]).collect()
    }

    /// The relation from each left side to the right side after it. Incomplete events stay as they are.
    pub(super) fn renaming(&mut self, sides: &[Datum]) -> RelationId {
        self.relation(sides.iter().copied().tuples().collect())
    }

    /// As [`Self::renaming`], for a relation that must be one to one.
    pub(super) fn links(&mut self, sides: &[Datum]) -> Result<RelationId> {
        let mut pairs = Vec::new();
        for (&left, &right) in sides.iter().tuples() {
            let dots = self.dots_of(left)?;
            self.check_completions(&dots)?;
            self.complete(&dots, &mut Data::new(), &mut |this, complete, added| {
                pairs.push((this.store.join(&complete.items), this.extended(right, added)?));
                Ok(())
            })?;
        }
        let id = self.relation(pairs);
        let Some((pairs, relation)) = self.events.relations.get_index_mut(id.index()) else { return Ok(id) };
        relation.linked = pairs.iter().map(|pair| pair.1).sorted_unstable().collect();
        let left = pairs.windows(2).find(|two| two[0].0 == two[1].0).map(|two| two[0].0);
        match left.or_else(|| relation.linked.windows(2).find(|two| two[0] == two[1]).map(|two| two[0])) {
            Some(event) => Err(Error::new(format!("the event {} is linked twice", self.brief(event)))),
            None => Ok(id),
        }
    }

    pub(super) fn extended(&mut self, start: Datum, fields: &[Datum]) -> Result<Datum> {
        let mut dots = self.dots_of(start)?;
        fields.iter().try_for_each(|&field| self.feed(&mut dots, field))?;
        self.finish(&dots)
    }

    /// What a relation takes an event to, ascending. There is nothing if it does not mention the event.
    pub(crate) fn images(&mut self, relation: RelationId, event: EventId) -> Result<&[EventId]> {
        let channels = &self.events.relations[relation.index()].channels;
        let is_renamed = |&value: &Datum| channels.binary_search(&self.store.split(value).0).is_ok();
        let Some(value) = self.event_value(event).filter(is_renamed) else { return Ok(&[]) };
        if !self.events.relations[relation.index()].images.contains_key(&event) {
            let mut images = smallvec::SmallVec::<[EventId; 2]>::new();
            for (left, right) in self.pairs_for(relation, value) {
                self.step()?;
                let fields = self.store.strip(self.store.items(&left), value).unwrap_or_default();
                let image = self.extended(right, &fields).and_then(|image| self.event(image));
                let image = image.map_err(|error| error.within(|| self.renaming_text(left, right)));
                images.push(image.or_else(|error| self.fault_event(error))?);
            }
            images.sort_unstable();
            images.dedup();
            self.events.relations[relation.index()].images.insert(event, images);
        }
        Ok(&self.events.relations[relation.index()].images[&event])
    }

    fn renaming_text(&self, left: Datum, right: Datum) -> String {
        format!("the renaming [[ {} <- {} ]]", self.brief(left), self.brief(right))
    }

    /// The pairs whose left side an event is or completes.
    fn pairs_for(&self, relation: RelationId, value: Datum) -> SmallVec<[(Datum, Datum); 4]> {
        let Some((pairs, relation)) = self.events.relations.get_index(relation.index()) else {
            return SmallVec::new();
        };
        let from = |left: Datum| {
            pairs[pairs.partition_point(|pair| pair.0 < left)..].iter().take_while(move |pair| pair.0 == left)
        };
        let mut found: SmallVec<_> = from(value).copied().collect();
        self.store.any_prefix(value, relation.longest, |prefix| {
            found.extend(from(prefix).copied());
            false
        });
        found
    }

    /// Whether an event is the right side of one of the links of a linked parallel.
    pub(crate) fn is_image(&self, links: RelationId, event: EventId) -> bool {
        let linked = &self.events.relations[links.index()].linked;
        self.event_value(event).is_some_and(|value| linked.binary_search(&value).is_ok())
    }
}
