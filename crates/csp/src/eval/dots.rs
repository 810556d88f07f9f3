//! Dotted values: each field goes into the innermost constructor that still lacks one.

use std::rc::Rc;

use smallvec::SmallVec;

use super::code::{Code, GlobalId};
use super::datum::{Data, Datum};
use super::expr::Frame;
use super::set::{Set, Shape, Size};
use super::value::{Value, expected};
use super::{Error, Evaluator, Result};
use crate::ids::EventId;

/// What is done with a completed value, and the fields that completed it.
type Completed<'a> = &'a mut dyn FnMut(&mut Evaluator, &Dots, &[Datum]) -> Result<()>;

/// A channel, or a constructor of a datatype.
pub(super) struct Constructor {
    pub name: Box<str>,
    pub is_channel: bool,
    /// The sets between the dots of the declaration.
    declared: Box<[GlobalId]>,
    /// The set of each field, once it has been needed. A declared set of dotted values gives several.
    fields: Option<Rc<[Rc<Set>]>>,
    /// The number of its values, once it has been needed.
    pub size: Option<Size>,
    /// The event that a channel without fields is, or τ until it occurs.
    pub event: EventId,
}

impl Constructor {
    pub fn new(name: Box<str>, is_channel: bool, declared: Box<[GlobalId]>) -> Self {
        Self { name, is_channel, declared, fields: None, size: None, event: EventId::TAU }
    }

    pub fn has_fields(&self) -> bool {
        !self.declared.is_empty()
    }
}

/// A dotted value that is being built.
#[derive(Default)]
pub(super) struct Dots {
    /// Complete values, and constructors that lack fields.
    pub items: Data,
    /// Where each of those constructors is, and how many fields it takes.
    open: SmallVec<[(u32, u32); 2]>,
}

impl Clone for Dots {
    #[inline]
    fn clone(&self) -> Self {
        Self { items: Data::from_slice(&self.items), open: SmallVec::from_slice(&self.open) }
    }
}

impl Dots {
    pub fn is_complete(&self) -> bool {
        self.open.is_empty()
    }

    /// Whether one more field completes it.
    pub fn lacks_one(&self) -> bool {
        matches!(self.open[..], [(at, arity)] if (at + arity) as usize == self.items.len())
    }

    /// From the outermost unfinished constructor in: its symbol, how many whole fields it has, and where they end.
    pub fn levels(&self) -> impl DoubleEndedIterator<Item = (Datum, usize, usize)> {
        (0..self.open.len()).map(|level| {
            let at = self.open[level].0 as usize;
            let end = self.open.get(level + 1).map_or(self.items.len(), |inner| inner.0 as usize);
            (self.items[at], end - at - 1, end)
        })
    }
}

impl Evaluator {
    #[inline]
    pub(super) fn constructor(&self, symbol: Datum) -> Option<&Constructor> {
        self.constructors[symbol.as_symbol()?.index()].as_deref()
    }

    pub(super) fn constructor_mut(&mut self, symbol: Datum) -> Option<&mut Constructor> {
        self.constructors[symbol.as_symbol()?.index()].as_deref_mut()
    }

    pub(super) fn fields(&mut self, symbol: Datum) -> Result<Rc<[Rc<Set>]>> {
        let constructor = self.constructor(symbol).ok_or_else(|| expected("a constructor"))?;
        if let Some(fields) = &constructor.fields {
            return Ok(fields.clone());
        }
        let mut fields = Vec::new();
        for global in constructor.declared.clone() {
            let set = self.evaluated(self.globals[global.index()].clone())?.into_set()?;
            let Some(columns) = self.columns(&set)? else {
                return Err(Error::new(format!(
                    "the set {} in the declaration of {} is not rectangular: it must hold every combination of its \
                     dotted parts",
                    self.brief_set(&set),
                    self.brief(symbol)
                )));
            };
            fields.extend(columns);
        }
        let fields: Rc<[_]> = fields.into();
        if let Some(constructor) = self.constructor_mut(symbol) {
            constructor.fields = Some(fields.clone());
        }
        Ok(fields)
    }

    /// How many fields a value still takes, if it is a bare constructor.
    #[inline]
    pub(super) fn arity(&mut self, item: Datum) -> Result<usize> {
        match self.constructor(item) {
            Some(Constructor { fields: Some(fields), .. }) => Ok(fields.len()),
            Some(constructor) if !constructor.declared.is_empty() => Ok(self.fields(item)?.len()),
            _ => Ok(0),
        }
    }

    /// Whether a value ends in a constructor that lacks fields. This evaluates nothing.
    pub(super) fn is_incomplete(&self, value: Datum) -> bool {
        let lacks_fields = |&item: &Datum| self.constructor(item).is_some_and(|it| !it.declared.is_empty());
        self.store.items(&value).iter().any(lacks_fields)
    }

    /// Dots a value on.
    #[inline]
    pub(super) fn feed(&mut self, dots: &mut Dots, value: Datum) -> Result<()> {
        match self.store.parts(value, Datum::DOTS) {
            Some(items) => Data::from_slice(items).into_iter().try_for_each(|item| {
                self.meter.charge(1)?;
                self.push(dots, item)
            }),
            None => self.push(dots, value),
        }
    }

    fn push(&mut self, dots: &mut Dots, item: Datum) -> Result<()> {
        let arity = self.arity(item)?;
        if arity > 0 {
            dots.open.push((dots.items.len() as u32, arity as u32));
        }
        dots.items.push(item);
        while let Some(&(at, arity)) = dots.open.last()
            && (at + arity + 1) as usize == dots.items.len()
        {
            let complete = self.construct(&dots.items[at as usize..])?;
            dots.items.truncate(at as usize);
            dots.items.push(complete);
            dots.open.pop();
        }
        Ok(())
    }

    /// A constructor with all its fields. A value that is stored has been checked already.
    #[inline]
    pub(super) fn construct(&mut self, row: &[Datum]) -> Result<Datum> {
        if let Some(known) = self.store.find(row).filter(|known| !self.events.out_of_range.contains(known)) {
            return Ok(known);
        }
        self.check_range(row)?;
        Ok(self.store.intern(row))
    }

    pub(super) fn check_range(&mut self, row: &[Datum]) -> Result<()> {
        let fields = self.fields(row[0])?;
        let Some(at) = row[1..].iter().zip(&*fields).position(|(&v, set)| !self.store.contains(set, v))
        else {
            return Ok(());
        };
        if !self.field_texts.contains_key(&(row[0], at)) {
            self.field_texts.insert((row[0], at), self.brief_set(&fields[at]));
        }
        let whole = row.iter().map(|&item| self.brief(item)).collect::<Vec<_>>().join(".");
        let (name, value, set) =
            (self.brief(row[0]), self.brief(row[1 + at]), &self.field_texts[&(row[0], at)]);
        Err(Error::new(format!("{whole} is not a value of {name}: {value} is not in its set {set}")))
    }

    /// Checks the fields that unfinished constructors have so far.
    pub(super) fn check_open(&mut self, dots: &Dots) -> Result<()> {
        dots.levels().try_for_each(|(_, count, end)| self.check_range(&dots.items[end - count - 1..end]))
    }

    pub(super) fn finish(&mut self, dots: &Dots) -> Result<Datum> {
        self.check_open(dots)?;
        Ok(self.store.join(&dots.items))
    }

    pub(super) fn dots_of(&mut self, value: Datum) -> Result<Dots> {
        let mut dots = Dots::default();
        self.feed(&mut dots, value)?;
        Ok(dots)
    }

    pub(super) fn dot(&mut self, parts: &[Code], frame: Frame) -> Result<Value> {
        let mut dots = Dots::default();
        for part in parts {
            let value = self.datum(part, frame)?;
            self.feed(&mut dots, value)?;
        }
        self.finish(&dots).map(Value::Data)
    }

    /// As [`Self::dot`], for an item of a set. It may be a channel with a field out of range, as in an alphabet that is
    /// wider than it need be. Using that as an event is still a fault.
    pub(super) fn dot_member(&mut self, parts: &[Code], frame: Frame) -> Result<Value> {
        let (mut dots, mut fault) = (Dots::default(), None);
        for part in parts {
            let value = self.datum(part, frame)?;
            if let Some(fault) = fault {
                return Err(fault);
            }
            fault = self.attempt(|this| this.feed(&mut dots, value))?.err();
        }
        let is_channel =
            dots.items.first().and_then(|&head| self.constructor(head)).is_some_and(|it| it.is_channel);
        let is_whole = matches!(dots.open[..], [(0, arity)] if arity as usize + 1 == dots.items.len());
        match fault {
            Some(_) if is_channel && is_whole => {
                let value = self.store.intern(&dots.items);
                self.events.out_of_range.insert(value);
                Ok(Value::Data(value))
            }
            Some(fault) => Err(fault),
            None => self.finish(&dots).map(Value::Data),
        }
    }

    /// The values that the next field can have, given that each enclosing constructor must accept the result.
    pub(super) fn next_field(&mut self, dots: &Dots) -> Result<Rc<Set>> {
        let mut last = None;
        for (constructor, count, end) in dots.levels() {
            let set = self.fields(constructor)?[count].clone();
            if let Some(&inner) = dots.items.get(end)
                && !self.store.covers(&set, inner)
                && self.size(&set)?.bound < u64::MAX
            {
                return self.next_within(&set, dots, end);
            }
            last = Some(set);
        }
        last.ok_or_else(|| {
            let items = dots.items.iter().map(|&item| self.brief(item)).collect::<Vec<_>>();
            Error::new(format!("{} has no further field", items.join(".")))
        })
    }

    /// The next field of each member of `set` that starts as the items from `start` on do.
    fn next_within(&mut self, set: &Rc<Set>, dots: &Dots, start: usize) -> Result<Rc<Set>> {
        let key = self.store.join(&dots.items);
        if let Some(known) = self.next_fields.get(&key) {
            return Ok(known.clone());
        }
        let members = self.list(set)?;
        self.steps(members.members().len())?;
        let next = |&member: &Datum| self.store.strip(&dots.items[start..], member)?.first().copied();
        let next = Set::of(members.members().iter().filter_map(next));
        self.next_fields.insert(key, next.clone());
        Ok(next)
    }

    /// Calls `emit` with each completion of a value, and with the fields that it adds after those in `added`.
    pub(super) fn complete(&mut self, dots: &Dots, added: &mut Data, emit: Completed) -> Result<()> {
        if dots.is_complete() {
            return self.step().and_then(|()| emit(self, dots, added));
        }
        let next = self.next_field(dots)?;
        let next = self.list(&next)?;
        self.deeper(|this| {
            for &field in next.members() {
                let mut longer = dots.clone();
                this.feed(&mut longer, field)?;
                added.push(field);
                this.complete(&longer, added, emit)?;
                added.pop();
            }
            Ok(())
        })
    }

    /// `{| values |}`.
    pub(super) fn productions(&mut self, values: &[Datum]) -> Result<Rc<Set>> {
        let (prefixes, complete): (Vec<_>, Vec<_>) =
            values.iter().partition(|&&value| self.is_incomplete(value));
        let parts = [Set::of(complete), self.store.completions(prefixes)];
        Ok(self.store.union_all(&parts, &mut self.meter)?)
    }

    pub(super) fn extensions(&mut self, value: Datum) -> Result<Rc<Set>> {
        let dots = self.dots_of(value)?;
        if dots.lacks_one() {
            return self.next_field(&dots);
        }
        self.check_completions(&dots)?;
        let mut members = Data::new();
        self.complete(&dots, &mut Data::new(), &mut |this, _, added| {
            members.push(this.store.join(added));
            Ok(())
        })?;
        Ok(Set::sorting(members))
    }

    /// The set of each field that a member of `set` fills, unless their product has further members.
    fn columns(&mut self, set: &Rc<Set>) -> Result<Option<Vec<Rc<Set>>>> {
        if let Shape::Product(Datum::DOTS, columns) = &set.shape {
            return Ok(Some(columns.clone()));
        }
        if !self.is_dotted(set) {
            return Ok(Some(vec![set.clone()]));
        }
        let set = self.list(set)?;
        self.allocate(8 * set.bytes())?;
        let rows: Vec<_> = set.members().iter().map(|member| self.store.items(member)).collect();
        let width = rows.first().map_or(1, |row| row.len());
        if rows.iter().any(|row| row.len() != width) || set.members().iter().any(|&it| self.is_incomplete(it))
        {
            return Ok(None);
        }
        let columns: Vec<_> = (0..width).map(|at| Set::of(rows.iter().map(|row| row[at]))).collect();
        let product = columns.iter().map(|column| column.members().len()).fold(1, usize::saturating_mul);
        Ok((product == rows.len()).then_some(columns))
    }

    fn is_dotted(&self, set: &Set) -> bool {
        match &set.shape {
            Shape::Listed(members) => members.first().is_some_and(|it| self.store.items(it).len() > 1),
            Shape::Product(head, _) => *head == Datum::DOTS,
            Shape::Union(parts) => parts.iter().any(|part| self.is_dotted(part)),
            Shape::Inter(first, _) | Shape::Diff(first, _) => {
                crate::syntax::descend(|| self.is_dotted(first))
            }
            _ => false,
        }
    }

    pub(super) fn product_code(&mut self, head: Datum, parts: &[Code], frame: Frame) -> Result<Rc<Set>> {
        let values = parts.iter().map(|part| self.eval(part, frame)).collect::<Result<Vec<_>>>()?;
        self.product(head, values)
    }

    /// The set that a type stands for: a tuple or a dotted list of sets means their product.
    fn type_set(&mut self, value: Value) -> Result<Rc<Set>> {
        self.step()?;
        let value = self.evaluated(value)?;
        if let Some(length) = self.tuple_length(&value) {
            let parts = (0..length).map(|index| self.tuple_part(&value, index)).collect::<Result<_>>()?;
            return self.product(Datum::TUPLE, parts);
        }
        match value {
            Value::Data(datum) if let Some(items) = self.store.parts(datum, Datum::DOTS) => {
                self.product(Datum::DOTS, items.iter().map(|&item| self.thaw(item)).collect())
            }
            value => value.into_set(),
        }
    }

    fn product(&mut self, head: Datum, parts: Vec<Value>) -> Result<Rc<Set>> {
        let sets = parts.into_iter().map(|part| self.deeper(|this| this.type_set(part)));
        let mut sets = sets.collect::<Result<Vec<_>>>()?;
        if head == Datum::TUPLE {
            return self.built(Set::new(Shape::Product(head, sets)));
        }
        if head == Datum::DOTS && sets.len() == 1 {
            return Ok(sets.remove(0));
        }
        let mut columns = Vec::new();
        for set in &sets {
            let Some(more) = self.columns(set)? else { return self.listed_product(head, &sets) };
            self.allocate(size_of_val(&more[..]))?;
            columns.extend(more);
        }
        if head != Datum::DOTS {
            // A case of a subtype may leave out its last fields.
            columns.extend(self.fields(head)?.iter().skip(columns.len()).cloned());
            if columns.is_empty() {
                return Ok(Set::of([head]));
            }
        }
        self.built(Set::new(Shape::Product(head, columns)))
    }

    /// The dotted product of sets that are not all rectangular.
    fn listed_product(&mut self, head: Datum, sets: &[Rc<Set>]) -> Result<Rc<Set>> {
        let tuples = self.list(&Set::new(Shape::Product(Datum::TUPLE, sets.to_vec())))?;
        let mut values = Vec::new();
        for &tuple in tuples.members() {
            let mut dots = if head == Datum::DOTS { Dots::default() } else { self.dots_of(head)? };
            for part in Data::from_slice(self.store.split(tuple).1) {
                self.feed(&mut dots, part)?;
            }
            self.step()?;
            values.push(self.finish(&dots)?);
        }
        if head == Datum::DOTS { Ok(Set::of(values)) } else { self.productions(&values) }
    }
}
