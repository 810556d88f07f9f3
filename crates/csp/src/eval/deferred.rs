//! The table of processes, in which each is evaluated once, and only when its first steps are wanted.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::code::{Body, BodyId, Code, Site};
use super::datum::{Data, Datum, HashIndex};
use super::expr::Frame;
use super::limits::endless_recursion;
use super::rows::Rows;
use super::value::{Value, Values};
use super::{Error, Evaluator, Result, Term, TermId};
use crate::ids::EventId;
use crate::syntax::Span;

const PENDING: TermId = TermId(u32::MAX);
const RUNNING: TermId = TermId(u32::MAX - 1);

/// The most processes in a row that may each be just a call of the next.
const MAX_ALIASES: usize = 2_000_000;

#[derive(Clone, Copy)]
struct Entry {
    /// What it evaluates to, which for a term is itself; or [`PENDING`] or [`RUNNING`].
    forced: TermId,
    /// Its place among the terms, or else among the calls.
    index: u32,
}

/// All processes. A deferred one is a row of its body, its live variables and its arguments.
#[derive(Default)]
pub(super) struct Terms {
    entries: Vec<Entry>,
    /// Each term, with a deferred process that evaluates to it, or else one that it is a part of.
    terms: Vec<(Term, TermId)>,
    index: HashIndex,
    calls: Rows,
    call_ids: Vec<TermId>,
    /// The values of `let`s that a pending process has captured.
    lets: FxHashMap<TermId, Values>,
    /// The faults that wait for some process to be forced.
    faults: Vec<Error>,
    /// The process that is being evaluated.
    pub current: TermId,
}

impl Terms {
    /// What counts towards the most things of one kind.
    pub fn load(&self) -> usize {
        self.entries.len().max(self.calls.load())
    }

    /// How many faults have been put off.
    pub fn fault_count(&self) -> usize {
        self.faults.len()
    }

    /// The bytes that its tables are about to take at once.
    pub fn growth(&self) -> usize {
        self.index.growth().max(self.calls.growth())
    }

    fn defer(&mut self, row: &[Datum]) -> TermId {
        let index = self.calls.intern(row);
        if index == self.call_ids.len() {
            self.call_ids.push(TermId::new(self.entries.len()));
            self.entries.push(Entry { forced: PENDING, index: index as u32 });
        }
        self.call_ids[index]
    }

    /// Keeps the values of the `let`s among what a call has captured, unless it is one of the first `known` processes. Its
    /// row determines them, so the first caller's serve for all.
    #[inline]
    fn keep_lets<'a>(
        &mut self,
        call: TermId,
        known: usize,
        body: &Body,
        captured: impl Iterator<Item = &'a Value>,
    ) {
        if body.has_lets && call.index() >= known {
            let lets = captured.zip(&body.captures).filter(|&(_, &is_key)| !is_key);
            self.lets.insert(call, Values(lets.map(|(value, _)| value.shortcut()).collect()));
        }
    }

    #[inline]
    fn call(&self, term: TermId) -> Option<&[Datum]> {
        let entry = self.entries[term.index()];
        (entry.forced != term).then(|| self.calls.get(entry.index as usize))
    }
}

impl Evaluator {
    /// The term of a process that [`Self::force`] or [`Self::intern`] gave.
    #[inline]
    pub(crate) fn term(&self, forced: TermId) -> &Term {
        let forced = self.terms.entries[forced.index()].forced;
        &self.terms.terms[self.terms.entries[forced.index()].index as usize].0
    }

    /// The term of a process, if that has been evaluated.
    pub(crate) fn evaluated_term(&self, term: TermId) -> Option<&Term> {
        (self.terms.entries[term.index()].forced < RUNNING).then(|| self.term(term))
    }

    /// Whether a process has yet to be evaluated.
    #[inline]
    pub(crate) fn is_pending(&self, term: TermId) -> bool {
        self.terms.entries[term.index()].forced >= RUNNING
    }

    /// The one id of a term.
    pub(crate) fn intern(&mut self, term: Term) -> TermId {
        let Terms { entries, terms, index, current, .. } = &mut self.terms;
        let is_equal = |id: usize| terms[entries[id].index as usize].0 == term;
        if let Some(id) = index.find_or_add(FxBuildHasher.hash_one(&term), entries.len(), is_equal) {
            return TermId::new(id);
        }
        let id = TermId::new(entries.len());
        entries.push(Entry { forced: id, index: terms.len() as u32 });
        terms.push((term, *current));
        id
    }

    /// The process with exactly these transitions.
    pub(super) fn offer(&mut self, transitions: &mut [(EventId, TermId)]) -> TermId {
        transitions.sort_unstable();
        if transitions.is_sorted_by(|a, b| a < b) {
            return self.intern(Term::Offer(transitions.into()));
        }
        self.intern(Term::Offer(itertools::Itertools::dedup(transitions.iter().copied()).collect()))
    }

    /// The deferred process of a row.
    pub(super) fn defer(&mut self, row: &[Datum]) -> TermId {
        self.terms.defer(row)
    }

    /// The row of a deferred process.
    #[inline]
    pub(super) fn deferred(&self, term: TermId) -> Option<&[Datum]> {
        self.terms.call(term)
    }

    pub(super) fn defer_call(&mut self, site: &Site, arguments: &[Code], frame: Frame) -> Result<TermId> {
        let (start, known) = (self.push_row(site, arguments, frame)?, self.terms.entries.len());
        let term = self.terms.defer(&self.drafts[start..]);
        self.drafts.truncate(start);
        let values = site.slots().iter().map(|&slot| &self.stack[frame.at(slot)]);
        self.terms.keep_lets(term, known, &self.bodies[site.body.index()], values);
        Ok(term)
    }

    /// Appends the row of a call to the drafts, and gives the place where it starts.
    #[inline]
    pub(super) fn push_row(&mut self, site: &Site, arguments: &[Code], frame: Frame) -> Result<usize> {
        let start = self.drafts.len();
        self.drafts.push(Datum::count(site.body.index()));
        let mut push = || {
            for (index, &slot) in site.slots().iter().enumerate() {
                if self.bodies[site.body.index()].captures[index] {
                    let datum = self.freeze_captured(&self.stack[frame.at(slot)].shortcut())?;
                    self.drafts.push(datum);
                }
            }
            for argument in arguments {
                let datum = self.datum_by(argument, frame, Self::freeze_argument)?;
                self.drafts.push(datum);
            }
            Ok(start)
        };
        push().inspect_err(|_| self.drafts.truncate(start))
    }

    /// A process that its receiver may never run, as in `Assert(n >= 0, P(nth(s, n)))`. Its value names a state better
    /// than its code and variables do, but those serve where the value is a fault or takes long.
    pub(super) fn tentative(&mut self, site: &Site, frame: Frame) -> Result<Value> {
        match self.briefly(|this| this.call(site, &[], frame))? {
            Some(process) => Ok(process),
            None => self.defer_call(site, &[], frame).map(Value::process),
        }
    }

    /// Calls a process, given what it has captured and then its arguments.
    pub(super) fn defer_values(&mut self, body: BodyId, values: &[Value]) -> Result<TermId> {
        let mut row = Data::from_slice(&[Datum::count(body.index())]);
        for (index, value) in values.iter().enumerate() {
            match self.bodies[body.index()].captures.get(index) {
                Some(true) => row.push(self.freeze_captured(value)?),
                Some(false) => {}
                None => row.push(self.freeze_argument(value)?),
            }
        }
        let (known, term) = (self.terms.entries.len(), self.defer(&row));
        self.terms.keep_lets(term, known, &self.bodies[body.index()], values.iter());
        Ok(term)
    }

    /// Evaluates a process that may never be reached.
    pub(super) fn dormant(&mut self, code: &Code, frame: Frame) -> Result<TermId> {
        let result = self.attempt(|this| this.eval(code, frame)?.into_process())?;
        Ok(result.unwrap_or_else(|fault| {
            let current = self.terms.current;
            let fault = self.within_process(fault.at(code.span), current);
            self.terms.faults.push(fault);
            self.fault(self.terms.faults.len() - 1)
        }))
    }

    pub(super) fn waiting_fault(&self, index: usize) -> Error {
        self.terms.faults[index].clone()
    }

    /// Evaluates a process to one that has a [`Term`].
    #[inline]
    pub(crate) fn force(&mut self, term: TermId) -> Result<TermId> {
        let forced = self.terms.entries[term.index()].forced;
        if forced < RUNNING { Ok(forced) } else { self.unfold(term) }
    }

    fn unfold(&mut self, mut term: TermId) -> Result<TermId> {
        let outer = self.terms.current;
        let mut aliases = SmallVec::<[TermId; 4]>::new();
        let result = loop {
            match self.terms.entries[term.index()].forced {
                PENDING if aliases.len() == MAX_ALIASES => {
                    break Err(endless_recursion().at(self.span_of(term)));
                }
                PENDING => {}
                RUNNING => break Err(self.unguarded(term)),
                forced => break Ok(forced),
            }
            self.terms.entries[term.index()].forced = RUNNING;
            self.terms.current = term;
            aliases.push(term);
            match self.expand(term) {
                Ok(next) => self.entries.link(std::mem::replace(&mut term, next), next),
                Err(error) => break Err(self.within_process(error, term)),
            }
        };
        self.terms.current = outer;
        for &alias in aliases.iter().rev() {
            self.terms.entries[alias.index()].forced = *result.as_ref().unwrap_or(&PENDING);
            if let Ok(forced) = result {
                self.settle(alias, forced);
            }
        }
        if result.as_ref().is_err_and(|error| error.cause().is_ok()) {
            self.charge_fault()?;
        }
        result
    }

    /// Notes that a deferred process has been evaluated, and lends its name to a term that has none.
    fn settle(&mut self, deferred: TermId, forced: TermId) {
        if !self.terms.lets.is_empty() {
            self.terms.lets.remove(&deferred);
        }
        let index = self.terms.entries[forced.index()].index as usize;
        if forced > TermId::SKIP
            && self.terms.terms[index].1 != deferred
            && self.call_of(deferred).is_some()
            && self.call_of(forced).is_none()
        {
            self.terms.terms[index].1 = deferred;
        }
    }

    /// Runs the body of a deferred process. The result may be deferred too.
    fn expand(&mut self, term: TermId) -> Result<TermId> {
        let floor = self.stack.len();
        let Some(id) = self.push_deferred(term) else { return self.expand_primitive(term) };
        self.enter(id, floor)?.into_process()
    }

    /// Puts the variables of a pending process on the stack, and gives its body, if it has one.
    #[inline]
    pub(super) fn push_deferred(&mut self, term: TermId) -> Option<BodyId> {
        let row = self.terms.call(term)?;
        let id = self.body_id(row[0])?;
        let mut data = row[1..].iter();
        let lets = self.bodies[id.index()].has_lets.then(|| self.terms.lets.get(&term)).flatten();
        let mut lets = lets.map_or(&[][..], |lets| &lets.0).iter();
        for &is_key in &self.bodies[id.index()].captures {
            let value =
                if is_key { data.next().map(|&datum| self.thaw(datum)) } else { lets.next().cloned() };
            self.stack.extend(value);
        }
        for &argument in data {
            self.stack.push(self.thaw(argument));
        }
        Some(id)
    }

    #[inline]
    pub(super) fn body_id(&self, head: Datum) -> Option<BodyId> {
        usize::try_from(self.store.as_int(head)?).ok().map(BodyId::new)
    }

    /// The deferred process that a term came from. For a deferred process that is itself.
    fn origin(&self, term: TermId) -> TermId {
        let entry = self.terms.entries[term.index()];
        if entry.forced == term { self.terms.terms[entry.index as usize].1 } else { term }
    }

    pub(super) fn body_of(&self, term: TermId) -> Option<&Body> {
        Some(&self.bodies[self.body_id(self.terms.call(self.origin(term))?[0])?.index()])
    }

    fn span_of(&self, term: TermId) -> Span {
        self.body_of(term).map_or(Span::NONE, |body| body.span)
    }

    /// The name of a process, the sizes of its groups of arguments, and those.
    pub(super) fn call_of(&self, term: TermId) -> Option<(&str, &[usize], &[Datum])> {
        match term {
            TermId::STOP => return Some(("STOP", &[], &[])),
            TermId::SKIP => return Some(("SKIP", &[], &[])),
            _ => {}
        }
        let origin = self.origin(term);
        if origin != term && self.terms.entries[origin.index()].forced != term {
            return None;
        }
        let row = self.terms.call(origin)?;
        let Some(body) = self.body_of(origin) else {
            return self.primitive_name(row).map(|name| (name, &[][..], &[][..]));
        };
        Some((body.name.as_deref()?, &body.groups, &row[row.len() - body.arity()..]))
    }

    /// The name of a function, or else its text.
    pub(super) fn body_text(&self, body: BodyId) -> &str {
        let body = &self.bodies[body.index()];
        body.name.as_deref().unwrap_or_else(|| self.sources.text(body.span))
    }

    /// Something to show for a process without a name.
    pub(super) fn process_text(&self, term: TermId) -> &str {
        match self.body_of(term) {
            Some(body) if body.name.is_none() => self.sources.text(body.span),
            _ => "a process",
        }
    }

    /// The call that a process is, or that evaluated to it: `Phil(3)`.
    pub(crate) fn name(&self, term: TermId) -> Option<String> {
        let forced = Some(self.terms.entries[term.index()].forced).filter(|&forced| forced < RUNNING);
        let named = [term].into_iter().chain(forced).find(|&term| self.call_of(term).is_some())?;
        Some(self.brief(Datum::process(named)))
    }

    /// The name of a state that was reached as `written`. Calls with different arguments can evaluate to one term,
    /// so a process that is not itself a call takes the name of an equal one only if that has no arguments.
    pub(crate) fn state_name(&self, written: TermId) -> Option<String> {
        let is_call = self.deferred(written).is_some() && self.call_of(written).is_some();
        let forced = Some(self.terms.entries[written.index()].forced).filter(|&forced| forced < RUNNING);
        self.name(written).filter(|_| is_call || forced.is_some_and(|term| self.is_constant(term)))
    }

    /// Whether a process has a name without arguments.
    pub(crate) fn is_constant(&self, term: TermId) -> bool {
        self.call_of(term).is_some_and(|call| call.2.is_empty())
    }

    /// An error at the definition of a process.
    pub(crate) fn error_at(&self, term: TermId, message: String) -> Error {
        Error::new(message).at(self.span_of(term))
    }

    #[cold]
    fn unguarded(&self, term: TermId) -> Error {
        let name = self.name(term).unwrap_or_else(|| "this process".to_owned());
        self.error_at(term, format!("unguarded recursion: {name} reaches itself before any event"))
    }

    #[cold]
    fn within_process(&self, error: Error, term: TermId) -> Error {
        if term == TermId::STOP || self.call_of(term).is_none() {
            return error;
        }
        error.within(|| self.brief(Datum::process(term)))
    }
}
