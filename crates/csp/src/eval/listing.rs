//! Counts and lists the members of sets, when nothing less will do.

use std::rc::Rc;

use super::datum::{Data, Datum};
use super::dots::Dots;
use super::limits::{MAX_MEMBERS, MAX_WEIGHT};
use super::set::{Set, Shape, Size};
use super::{Error, Evaluator, Result};

impl Size {
    const INFINITE: Self = Self::exactly(u64::MAX);

    const fn exactly(bound: u64) -> Self {
        Self { bound, exact: true }
    }

    fn at_most(bound: u64) -> Self {
        Self { bound, exact: bound == 0 }
    }

    fn times(self, other: Self) -> Self {
        Self { bound: self.bound.saturating_mul(other.bound), exact: self.exact && other.exact }
    }

    fn plus(self, other: Self) -> Self {
        Self { bound: self.bound.saturating_add(other.bound), exact: self.exact && other.exact }
    }

    fn power(self, exponent: Self) -> Self {
        let bound = self.bound.saturating_pow(exponent.bound.min(64) as u32);
        Self { bound, exact: self.exact && exponent.exact }
    }
}

impl Evaluator {
    #[inline]
    pub(super) fn size(&mut self, set: &Set) -> Result<Size> {
        if let Some(members) = set.listed.get().map_or(set.as_listed(), |listed| listed.as_listed()) {
            return Ok(Size::exactly(members.len() as u64));
        }
        if let Some(size) = set.size.get() {
            return Ok(size);
        }
        let size = self.deeper(|this| this.measure(set))?;
        set.size.set(Some(size));
        Ok(size)
    }

    fn measure(&mut self, set: &Set) -> Result<Size> {
        Ok(match &set.shape {
            Shape::Listed(members) => Size::exactly(members.len() as u64),
            Shape::Ints(intervals) => Size::exactly(intervals.count()),
            Shape::Chars => Size::exactly(('\0'..=char::MAX).count() as u64),
            Shape::Processes => Size::INFINITE,
            Shape::Completions(prefixes, longest) => {
                let mut total = Size::exactly(0);
                for &prefix in prefixes {
                    let dots = self.dots_of(prefix)?;
                    total = total.plus(self.count_completions(&dots)?);
                }
                let is_disjoint = prefixes.iter().all(|prefix| self.store.items(prefix).len() == *longest);
                if is_disjoint { total } else { Size::at_most(total.bound) }
            }
            Shape::Product(_, columns) => self.product_size(columns)?,
            Shape::Subsets(whole) => Size::exactly(2).power(self.size(whole)?),
            Shape::Sequences(items) => match self.size(items)? {
                Size { bound: 0, .. } => Size::exactly(1),
                Size { exact, .. } => Size { exact, ..Size::INFINITE },
            },
            Shape::Maps(keys, values) => self.size(values)?.plus(Size::exactly(1)).power(self.size(keys)?),
            Shape::Union(parts) => {
                let sizes = parts.iter().map(|part| self.size(part)).collect::<Result<Vec<_>>>()?;
                Size::at_most(sizes.into_iter().fold(Size::exactly(0), Size::plus).bound)
            }
            Shape::Inter(a, b) => Size::at_most(self.size(a)?.bound.min(self.size(b)?.bound)),
            Shape::Diff(whole, _) => Size::at_most(self.size(whole)?.bound),
        })
    }

    fn product_size(&mut self, columns: &[Rc<Set>]) -> Result<Size> {
        columns.iter().try_fold(Size::exactly(1), |size, column| Ok(size.times(self.size(column)?)))
    }

    pub(super) fn count_completions(&mut self, dots: &Dots) -> Result<Size> {
        if let [constructor] = dots.items[..]
            && !dots.is_complete()
        {
            return self.count_values(constructor);
        }
        let mut size = None;
        for (constructor, count, _) in dots.levels().rev() {
            let fields = self.fields(constructor)?;
            size = Some(match size {
                None => self.product_size(&fields[count..])?,
                Some(Size { bound, .. }) => Size::at_most(bound.min(self.size(&fields[count])?.bound))
                    .times(self.product_size(&fields[count + 1..])?),
            });
        }
        Ok(size.unwrap_or(Size::exactly(1)))
    }

    /// A constructor that is met again while its values are being counted has infinitely many.
    fn count_values(&mut self, symbol: Datum) -> Result<Size> {
        let fields = self.fields(symbol)?;
        let Some(constructor) = self.constructor_mut(symbol) else { return Ok(Size::exactly(1)) };
        if let Some(size) = constructor.size {
            return Ok(size);
        }
        constructor.size = Some(Size::INFINITE);
        let size = self.product_size(&fields);
        if let Some(constructor) = self.constructor_mut(symbol) {
            constructor.size = size.as_ref().ok().copied();
        }
        size
    }

    /// Refuses a value that has too many completions to go through.
    pub(super) fn check_completions(&mut self, dots: &Dots) -> Result<()> {
        let size = self.count_completions(dots)?;
        if size.bound <= MAX_MEMBERS {
            return Ok(());
        }
        let prefix = self.store.join(&dots.items);
        Err(self.unlistable(&self.store.completions(vec![prefix]), size))
    }

    #[cold]
    fn unlistable(&self, set: &Rc<Set>, size: Size) -> Error {
        let reason = match size.bound {
            u64::MAX => "it is infinite or far too large".to_owned(),
            bound => format!("it has up to {bound} members, and the limit is {MAX_MEMBERS}"),
        };
        Error::new(format!("the set {} cannot be listed: {reason}", self.brief_set(set)))
    }

    /// The same set with the shape [`Shape::Listed`].
    #[inline]
    pub(super) fn list(&mut self, set: &Rc<Set>) -> Result<Rc<Set>> {
        if set.as_listed().is_some() {
            return Ok(set.clone());
        }
        if let Some(listed) = set.listed.get() {
            return Ok(listed.clone());
        }
        let size = self.size(set)?;
        if size.bound > MAX_MEMBERS {
            return Err(self.unlistable(set, size));
        }
        self.meter.reserve(if size.exact { size.bound as usize * size_of::<Datum>() } else { 0 })?;
        let listed = if size.bound == 0 { Set::empty() } else { self.deeper(|this| this.enumerate(set))? };
        Ok(set.listed.get_or_init(|| listed).clone())
    }

    /// A set that has just been built, as a value. One whose shape has grown too large to go through is listed.
    pub(super) fn built(&mut self, set: Rc<Set>) -> Result<Rc<Set>> {
        if set.weight > MAX_WEIGHT { self.list(&set) } else { Ok(set) }
    }

    /// The set of what `make` gives for each item.
    pub(super) fn set_of<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut make: impl FnMut(&mut Self, T) -> Datum,
    ) -> Result<Rc<Set>> {
        let members = items.into_iter().map(|item| self.step().map(|()| make(self, item)));
        members.collect::<Result<_>>().map(Set::sorting)
    }

    fn enumerate(&mut self, set: &Rc<Set>) -> Result<Rc<Set>> {
        Ok(match &set.shape {
            Shape::Listed(_) | Shape::Processes => set.clone(),
            Shape::Ints(intervals) => self.set_of(intervals.iter(), |this, value| this.store.int(value))?,
            Shape::Chars => Set::of(('\0'..=char::MAX).map(Datum::char)),
            Shape::Sequences(_) => Set::of([Datum::NIL]),
            Shape::Completions(prefixes, _) => self.list_completions(prefixes)?,
            Shape::Product(head, columns) => self.list_product(*head, columns)?,
            Shape::Subsets(whole) => self.list_subsets(whole)?,
            Shape::Maps(keys, values) => self.list_maps(keys, values)?,
            Shape::Union(parts) => {
                let parts = parts.iter().map(|part| self.list(part)).collect::<Result<Vec<_>>>()?;
                self.store.union_all(&parts, &mut self.meter)?
            }
            Shape::Inter(a, b) => {
                let (small, large) = if self.size(a)?.bound <= self.size(b)?.bound { (a, b) } else { (b, a) };
                let small = self.list(small)?;
                self.store.filter(small.members(), large, true, &mut self.meter)?
            }
            Shape::Diff(whole, removed) => {
                let whole = self.list(whole)?;
                self.store.filter(whole.members(), removed, false, &mut self.meter)?
            }
        })
    }

    fn list_completions(&mut self, prefixes: &[Datum]) -> Result<Rc<Set>> {
        let mut members = Data::new();
        for &prefix in prefixes {
            let dots = self.dots_of(prefix)?;
            self.complete(&dots, &mut Data::new(), &mut |this, complete, _| {
                members.push(this.store.join(&complete.items));
                this.step()
            })?;
        }
        Ok(Set::sorting(members))
    }

    /// The set of what `make` gives for each choice of an index below each limit, the last varying fastest.
    fn list_choices(
        &mut self,
        limits: &[usize],
        mut make: impl FnMut(&mut Self, &[usize]) -> Result<Datum>,
    ) -> Result<Rc<Set>> {
        let (mut members, mut choice) = (Data::new(), vec![0; limits.len()]);
        while !limits.contains(&0) {
            self.steps(2 + limits.len() / 8)?;
            members.push(make(self, &choice)?);
            let Some(at) = (0..limits.len()).rfind(|&at| choice[at] + 1 < limits[at]) else { break };
            choice[at] += 1;
            choice[at + 1..].fill(0);
        }
        Ok(Set::sorting(members))
    }

    fn list_product(&mut self, head: Datum, columns: &[Rc<Set>]) -> Result<Rc<Set>> {
        let columns = columns.iter().map(|column| self.list(column)).collect::<Result<Vec<_>>>()?;
        let limits: Vec<_> = columns.iter().map(|column| column.members().len()).collect();
        self.list_choices(&limits, |this, choice| {
            let mut row = Data::from_slice(&[head]);
            row.extend(columns.iter().zip(choice).map(|(column, &at)| column.members()[at]));
            if head.as_symbol().is_some() { this.construct(&row) } else { Ok(this.store.intern(&row)) }
        })
    }

    fn list_subsets(&mut self, whole: &Rc<Set>) -> Result<Rc<Set>> {
        let whole = self.list(whole)?;
        self.list_choices(&vec![2; whole.members().len()], |this, choice| {
            let members = whole.members().iter().zip(choice).filter(|&(_, &taken)| taken == 1);
            Ok(Datum::set(this.store.intern_set(&Set::of(members.map(|(&member, _)| member)))))
        })
    }

    fn list_maps(&mut self, keys: &Rc<Set>, values: &Rc<Set>) -> Result<Rc<Set>> {
        let (keys, values) = (self.list(keys)?, self.list(values)?);
        self.list_choices(&vec![values.members().len() + 1; keys.members().len()], |this, choice| {
            let entry = |(&key, &at): (&Datum, &usize)| Some([key, *values.members().get(at)?]);
            let row: Data = keys.members().iter().zip(choice).filter_map(entry).flatten().collect();
            Ok(this.store.row(Datum::MAP, &row))
        })
    }

    /// Whether a set is infinite, and can be gone through one [`Self::layer`] after another.
    pub(super) fn has_layers(&mut self, set: &Set) -> Result<bool> {
        Ok(match &set.shape {
            Shape::Ints(intervals) => intervals.count() == u64::MAX,
            Shape::Sequences(items) => !self.is_empty(items)?,
            _ => false,
        })
    }

    /// The sequences of one length, or the integers at one distance from the least, or else from 0.
    pub(super) fn layer(&mut self, set: &Set, index: usize) -> Result<Rc<Set>> {
        match &set.shape {
            Shape::Ints(intervals) => {
                let centre = intervals.iter().next().filter(|&least| least > i64::MIN).unwrap_or(0);
                let both =
                    [index as i64, -1 - index as i64].into_iter().filter_map(|by| centre.checked_add(by));
                Ok(Set::of(
                    both.filter(|&value| intervals.contains(value)).map(|value| self.store.int(value)),
                ))
            }
            Shape::Sequences(items) => {
                let tuples =
                    self.list(&Set::new(Shape::Product(Datum::TUPLE, vec![items.clone(); index])))?;
                self.set_of(tuples.members(), |this, &tuple| {
                    let items = Data::from_slice(this.store.split(tuple).1);
                    this.store.prepend(&items, Datum::NIL)
                })
            }
            _ => Ok(Set::empty()),
        }
    }

    pub(super) fn card(&mut self, set: &Rc<Set>) -> Result<i64> {
        match self.size(set)? {
            Size { bound, exact: true } if let Ok(count) = i64::try_from(bound) => Ok(count),
            size @ Size { exact: true, .. } => Err(self.unlistable(set, size)),
            _ => Ok(self.list(set)?.members().len() as i64),
        }
    }

    pub(super) fn is_empty(&mut self, set: &Rc<Set>) -> Result<bool> {
        if let Shape::Union(parts) = &set.shape {
            return parts.iter().rev().try_fold(true, |is_empty, part| Ok(is_empty && self.is_empty(part)?));
        }
        let size = self.size(set)?;
        if let Shape::Diff(whole, removed) = &set.shape
            && let (Size { bound, exact: true }, few) = (self.size(whole)?, self.size(removed)?)
            && few.bound < bound
        {
            return Ok(false);
        }
        Ok(if size.exact { size.bound == 0 } else { self.list(set)?.members().is_empty() })
    }

    pub(super) fn is_subset(&mut self, a: &Rc<Set>, b: &Rc<Set>) -> Result<bool> {
        if let Some(members) = a.as_listed() {
            for &member in members {
                self.meter.charge(b.weight as usize)?;
                if !self.store.contains(b, member) {
                    return Ok(false);
                }
            }
            return Ok(true);
        }
        self.steps((a.bytes() + b.bytes()) / 64 + a.weight as usize)?;
        let is_within = self.store.is_within(a, b);
        if is_within || matches!(a.shape, Shape::Ints(_)) {
            return Ok(is_within);
        }
        let rest = self.store.diff(a, b, &mut self.meter)?;
        self.is_empty(&rest)
    }
}
