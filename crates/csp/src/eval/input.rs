//! Inputs over wide types. Such a prefix stays a pattern, and gives its transition on an event once a partner has named
//! that event. The questions that the compiler asks about patterns are answered from their first fields.

use std::rc::Rc;

use smallvec::SmallVec;

use super::code::{BodyId, Op, Prefix, Process, Site, Step};
use super::datum::{Data, Datum};
use super::dots::Dots;
use super::expr::Frame;
use super::prefix::Offered;
use super::set::{Set, Shape};
use super::value::{Value, expected};
use super::{Evaluator, EventSetId, RelationId, Result, Term, TermId};
use crate::ids::EventId;
use crate::syntax::descend;
use crate::tuning::{SPARSEST_INPUT, WIDE_INPUT};

/// A channel with some of its fields, which stands for every event that starts with them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Start(Datum);

/// A wide input.
pub(super) struct Input {
    start: Start,
    /// At most how many events it has.
    width: u64,
    /// The set of each step that has one, and the value of each output among them.
    limits: Box<[Datum]>,
}

type Sets = SmallVec<[Rc<Set>; 2]>;

/// A prefix whose first outputs have been evaluated.
struct Begun<'a> {
    prefix: &'a Prefix,
    dots: Dots,
    inputs: &'a [Step],
    frame: Frame,
}

impl Evaluator {
    /// Adds the transitions of a prefix that inputs. If they are too many, it gives a [`Term::Input`] instead.
    pub(super) fn add_input(
        &mut self,
        site: &Site,
        frame: Frame,
        to: &mut Offered,
    ) -> Result<Option<TermId>> {
        let floor = self.stack.len();
        for &slot in site.slots() {
            self.stack.push(self.stack[frame.at(slot)].shortcut());
        }
        let input = self.begin(site.body, floor, |this, begun| {
            let mut sets = Sets::new();
            // Listing the input meets any fault again, unless it lies in a part that is not needed.
            if let Ok(Some(input)) = this.attempt(|this| this.wide_input(&begun, &mut sets))? {
                return Ok(Some(input));
            }
            let Begun { prefix, dots, inputs, frame } = begun;
            this.walk(inputs, &sets, dots, frame, &mut |this, dots| {
                this.add_event(prefix, &dots, frame, to)
            })?;
            Ok(None)
        })?;
        let Some(input) = input else { return Ok(None) };
        let listing = self.defer_call(site, &[], frame)?;
        self.inputs.insert(listing, input);
        Ok(Some(self.intern(Term::Input(listing))))
    }

    /// The pattern of a prefix, if it is wide and listing its events can meet no fault. It leaves the sets that it has
    /// evaluated in `sets`.
    fn wide_input(&mut self, begun: &Begun, sets: &mut Sets) -> Result<Option<Input>> {
        let Begun { prefix, dots, inputs, frame } = begun;
        if prefix.is_dependent || !self.constructor(dots.items[0]).is_some_and(|head| head.is_channel) {
            return Ok(None);
        }
        let all = self.count_completions(dots)?.bound;
        if all <= self.wide_input {
            return Ok(None);
        }
        if !inputs.iter().any(|step| matches!(step, Step::Among(..) | Step::Output(_))) {
            return Ok(Some(Input { start: Start(self.finish(dots)?), width: all, limits: Box::default() }));
        }
        // Each step must take one whole field of the channel, so that it can be checked on its own.
        let fields = self.fields(dots.items[0])?;
        let Some(fields) = fields.get(dots.items.len() - 1..).filter(|rest| rest.len() == inputs.len())
        else {
            return Ok(None);
        };
        let (mut width, mut limits) = (u64::from(dots.levels().count() == 1), Vec::new());
        for (step, field) in inputs.iter().zip(fields) {
            width = width.saturating_mul(match step {
                Step::Field(_) | Step::Rest(_) => self.size(field)?.bound,
                Step::Filter(constant) => self.store.contains(field, *constant).into(),
                Step::Output(code) => {
                    limits.push(self.datum(code, *frame)?);
                    self.store.contains(field, limits[limits.len() - 1]).into()
                }
                Step::Among(_, code) => {
                    sets.push(self.set_code(code, *frame)?);
                    limits.push(Datum::NIL);
                    self.size(&sets[sets.len() - 1])?.bound
                }
            });
        }
        if width <= self.wide_input || width.saturating_mul(SPARSEST_INPUT) < all {
            return Ok(None);
        }
        let limited =
            inputs.iter().zip(fields).filter(|(step, _)| matches!(step, Step::Among(..) | Step::Output(_)));
        let among = limited.zip(&mut limits).filter(|((step, _), _)| matches!(step, Step::Among(..)));
        for (((_, field), limit), set) in among.zip(&*sets) {
            let pair = [set, field].map(|set| self.store.intern_set(set));
            if !self.inclusions.contains_key(&pair) {
                self.steps(set.bytes() / 8)?;
                self.inclusions.insert(pair, self.store.is_within(set, field));
            }
            if !self.inclusions[&pair] {
                return Ok(None);
            }
            *limit = Datum::set(pair[0]);
        }
        Ok(Some(Input { start: Start(self.finish(dots)?), width, limits: limits.into() }))
    }

    /// Evaluates the outputs of the prefix that is this body, whose variables are on the stack from `floor` up, and
    /// leaves the rest to `go_on`.
    fn begin<T>(
        &mut self,
        body: BodyId,
        floor: usize,
        go_on: impl FnOnce(&mut Self, Begun) -> Result<T>,
    ) -> Result<T> {
        let body = Rc::clone(&self.bodies[body.index()]);
        let Op::Process(process) = &body.clauses[0].code.op else { return Err(expected("a prefix")) };
        let Process::Prefix(prefix) = &**process else { return Err(expected("a prefix")) };
        let frame = Frame(floor + body.captures.len());
        self.stack.resize(frame.0 + body.slots, Value::NIL);
        let result = self.deeper(|this| {
            let (mut dots, mut inputs) = (Dots::default(), &prefix.steps[..]);
            while let [Step::Output(code), rest @ ..] = inputs {
                let value = this.datum(code, frame)?;
                this.feed(&mut dots, value)?;
                inputs = rest;
            }
            go_on(this, Begun { prefix, dots, inputs, frame })
        });
        self.stack.truncate(floor);
        result.map_err(|error| error.at(prefix.span))
    }

    /// What follows an event, if the input that has this listing accepts it.
    pub(crate) fn accept(&mut self, listing: TermId, event: EventId) -> Result<Option<TermId>> {
        self.step()?;
        if let Some(Term::Offer(row)) = self.evaluated_term(listing) {
            return Ok(row.binary_search_by_key(&event, |pair| pair.0).ok().map(|at| row[at].1));
        }
        let (start, floor) = (self.start_of(listing), self.stack.len());
        let Some(value) = self.event_value(event).filter(|&value| self.rest(start, value).is_some()) else {
            return Ok(None);
        };
        let body = self.push_deferred(listing).ok_or_else(|| expected("a prefix"))?;
        self.begin(body, floor, |this, Begun { prefix, mut dots, inputs, frame }| {
            let mut limits = Data::from_slice(&this.inputs[&listing].limits).into_iter();
            for step in inputs {
                let Some(field) = this.take_field(step, &mut limits, &dots, value, frame)? else {
                    return Ok(None);
                };
                this.feed(&mut dots, field)?;
            }
            let mut offered = Offered::default();
            this.add_event(prefix, &dots, frame, &mut offered)?;
            Ok(Some(offered.transitions[0].1))
        })
    }

    /// The part of `value` after `dots` that one step of an input takes, if it matches.
    fn take_field(
        &mut self,
        step: &Step,
        limits: &mut impl Iterator<Item = Datum>,
        dots: &Dots,
        value: Datum,
        frame: Frame,
    ) -> Result<Option<Datum>> {
        let rest = self.store.strip(&dots.items, value).unwrap_or_default();
        let (pattern, field) = match (step, &rest[..]) {
            (&Step::Filter(constant), &[next, ..]) => {
                return Ok((self.store.split(next).0 == constant).then_some(constant));
            }
            (Step::Output(_), &[next, ..]) => return Ok(limits.next().filter(|&output| output == next)),
            (Step::Among(pattern, _), &[next, ..])
                if let Some(set) = limits.next().and_then(Datum::as_set)
                    && self.store.contains(&self.store.sets[set], next) =>
            {
                (pattern, next)
            }
            (Step::Field(pattern), &[next, ..]) => (pattern, next),
            (Step::Rest(pattern), [_, ..]) => (pattern, self.store.join(&rest)),
            _ => return Ok(None),
        };
        Ok(self.matches(pattern, self.thaw(field), frame)?.then_some(field))
    }

    /// Sets how many times sooner than usual an input counts as wide. It is 1, except in tests.
    pub(crate) fn set_haste(&mut self, haste: u64) {
        self.wide_input = WIDE_INPUT / haste;
    }

    /// Whether any [`Term::Input`] has been made.
    pub(crate) fn has_inputs(&self) -> bool {
        !self.inputs.is_empty()
    }

    pub(crate) fn start_of(&self, listing: TermId) -> Start {
        self.inputs[&listing].start
    }

    /// At most how many events an input has.
    pub(crate) fn width_of(&self, listing: TermId) -> u64 {
        self.inputs[&listing].width
    }

    /// Whether the shape of a set shows that it has only events without fields, such as `tock`, which no input has.
    pub(crate) fn has_no_fields(&self, set: EventSetId) -> bool {
        let members = self.store.sets[set.index()].as_listed();
        members.is_some_and(|members| members.iter().all(|member| member.as_symbol().is_some()))
    }

    pub(crate) fn start_text(&self, listing: TermId) -> String {
        self.brief(self.start_of(listing).0)
    }

    pub(crate) fn channel_of_start(&self, start: Start) -> Start {
        Start(self.store.items(&start.0)[0])
    }

    pub(crate) fn channel_of(&self, event: EventId) -> Option<Start> {
        self.event_value(event).map(|value| Start(self.store.split(value).0))
    }

    /// At most how many events have this start.
    pub(crate) fn width(&mut self, start: Start) -> Result<u64> {
        let dots = self.dots_of(start.0)?;
        Ok(self.count_completions(&dots)?.bound)
    }

    /// The events that have this start.
    pub(crate) fn events_from(&mut self, start: Start) -> Result<Rc<[EventId]>> {
        let set = self.event_set_of(Value::Set(self.store.completions(vec![start.0])))?;
        self.members(set)
    }

    /// The fields of a value after a start, if it has that start.
    fn rest(&self, start: Start, value: Datum) -> Option<Data> {
        self.store.strip(self.store.items(&start.0), value)
    }

    /// The event with `to` in place of the start `from`, if there is one.
    pub(crate) fn restart(&mut self, event: EventId, from: Start, to: Start) -> Result<Option<EventId>> {
        self.step()?;
        let Some(rest) = self.event_value(event).and_then(|value| self.rest(from, value)) else {
            return Ok(None);
        };
        Ok(self.attempt(|this| this.extended(to.0, &rest).and_then(|value| this.event(value)))?.ok())
    }

    /// Whether an event may have both starts.
    pub(crate) fn may_overlap(&self, a: Start, b: Start) -> bool {
        let mut pairs = self.store.items(&a.0).iter().zip(self.store.items(&b.0));
        pairs
            .find(|(a, b)| a != b)
            .is_none_or(|(&a, &b)| self.store.split(a).0 == b || self.store.split(b).0 == a)
    }

    /// Whether a set holds all the events with this start, or none of them. There is no answer if it holds some, or if
    /// its shape does not tell.
    pub(crate) fn holds_all(&mut self, set: EventSetId, start: Start) -> Result<Option<bool>> {
        let (set, width) = (self.store.sets[set.index()].clone(), self.width(start)?);
        self.steps(set.weight as usize + set.bytes() / 16)?;
        Ok(self.shape_holds_all(&set, start, width))
    }

    fn shape_holds_all(&self, set: &Set, start: Start, width: u64) -> Option<bool> {
        let within = |part: &Set| descend(|| self.shape_holds_all(part, start, width));
        let either = |a, b| match (a, b) {
            (Some(true), _) | (_, Some(true)) => Some(true),
            _ => a.and(b),
        };
        let not = |answer: Option<bool>| answer.map(|holds| !holds);
        match &set.shape {
            Shape::Listed(members) => {
                let is_held = |&&member: &&Datum| {
                    self.rest(start, member).is_some() && !self.events.out_of_range.contains(&member)
                };
                let count = members.iter().filter(is_held).count() as u64;
                (count == 0 || count == width).then_some(count > 0)
            }
            Shape::Completions(prefixes, _) => {
                let of_prefix = |&prefix: &Datum| match self.may_overlap(Start(prefix), start) {
                    true => self.store.items(&start.0).starts_with(self.store.items(&prefix)).then_some(true),
                    false => Some(false),
                };
                prefixes.iter().map(of_prefix).fold(Some(false), either)
            }
            Shape::Union(parts) => parts.iter().map(|part| within(part)).fold(Some(false), either),
            Shape::Inter(a, b) => not(either(not(within(a)), not(within(b)))),
            Shape::Diff(a, b) => not(either(not(within(a)), within(b))),
            _ => None,
        }
    }

    /// The starts that a renaming gives the events with this start, if it treats them all alike.
    pub(crate) fn renamed_starts(
        &mut self,
        relation: RelationId,
        start: Start,
    ) -> Result<Option<Vec<Start>>> {
        self.steps(self.relation_pairs(relation).len() / 4)?;
        let mut images = Vec::new();
        for &(left, right) in self.relation_pairs(relation) {
            if !self.is_incomplete(left) {
                if self.rest(start, left).is_some() {
                    return Ok(None);
                }
            } else if self.may_overlap(Start(left), start) {
                let Some(rest) = self.store.items(&start.0).strip_prefix(self.store.items(&left)) else {
                    return Ok(None);
                };
                images.push((right, Data::from_slice(rest)));
            }
        }
        if images.is_empty() {
            return Ok(Some(vec![start]));
        }
        let extend = |this: &mut Self| {
            images.iter().map(|(right, rest)| this.extended(*right, rest).map(Start)).collect()
        };
        Ok(self.attempt(extend)?.ok())
    }
}
