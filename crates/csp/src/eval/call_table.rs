//! The processes that one machine has met, each as its definition and a tuple of values.
//!
//! Most states of a large sequential process are choices of prefixes, and are evaluated just once. Such a state is
//! *unfolded*: its transitions are worked out straight from its code, and neither it nor its targets become terms. A
//! target is first a *draft*, whose row waits in the evaluator until the table numbers it.

use std::rc::Rc;

use super::code::{Body, BodyId, Code, Op, Site};
use super::datum::{CAPACITY, Datum};
use super::expr::Frame;
use super::prefix::Transitions;
use super::rows::{Rows, hash};
use super::value::Value;
use super::{Evaluator, Result, TermId};
use crate::ids::{EventId, id};
use crate::monitor::Stop;
use crate::tuning::{ALIASED_STEPS, UNFOLDED_ALIASES};

id! {
    /// A process in a [`CallTable`].
    pub(crate) CallId
}

/// The id of a draft is this much more than the place of its row. No term has so large an id.
const DRAFT: u32 = 1 << 31;

/// Processes, numbered as they are met. Two have the same number exactly when they would have the same [`TermId`].
///
/// A call has the same row as its deferred process would. The row of any other process is its term alone, and so is that
/// of a call which has captured the value of a `let`, since that value is kept with the term.
#[derive(Default)]
pub(crate) struct CallTable(Rows);

impl CallTable {
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// The number of a process that is to be known by its term, even if it is a call.
    pub(crate) fn number_term(&mut self, term: TermId) -> CallId {
        CallId::new(self.0.intern(&[Datum::process(term)]))
    }

    /// The term of a process that is known by its term.
    #[inline]
    pub(crate) fn term(&self, call: CallId) -> Option<TermId> {
        self.0.get(call.index())[0].as_process()
    }

    /// Frees what only the numbering of further processes needs.
    pub(crate) fn close(&mut self) {
        self.0.close();
    }
}

impl Evaluator {
    /// The row of a term or a draft in a [`CallTable`]. `own` is room for it.
    #[inline(always)]
    fn table_row<'a>(&'a self, process: TermId, own: &'a mut [Datum; 1]) -> &'a [Datum] {
        if let Some(place) = process.0.checked_sub(DRAFT) {
            let words = &self.drafts[place as usize..];
            return &words[1..=words[0].to_count()];
        }
        let is_call =
            |row: &&[Datum]| self.body_id(row[0]).is_some_and(|id| !self.bodies[id.index()].has_lets);
        own[0] = Datum::process(process);
        self.deferred(process).filter(is_call).unwrap_or(own)
    }

    /// The number of a process.
    pub(crate) fn number_call(&self, table: &mut CallTable, process: TermId) -> CallId {
        CallId::new(table.0.intern(self.table_row(process, &mut [Datum::NIL])))
    }

    /// Appends some transitions to `numbered`, with the numbers of their targets. It ends all drafts.
    pub(crate) fn number_targets(
        &mut self,
        table: &mut CallTable,
        transitions: &[(EventId, TermId)],
        numbered: &mut Vec<(EventId, CallId)>,
    ) -> Result<()> {
        if table.0.load() + transitions.len() > CAPACITY {
            return Err(Stop::too_large(format!("a component has more than {CAPACITY} states")).into());
        }
        self.meter.reserve(table.0.growth() + size_of_val(transitions))?;
        let (own, mut hashes) = (&mut [Datum::NIL], [0; 32]);
        for some in transitions.chunks(hashes.len()) {
            hashes.iter_mut().zip(some).for_each(|(it, step)| *it = hash(self.table_row(step.1, own)));
            table.0.read_ahead(&hashes[..some.len()]);
            numbered.extend(some.iter().zip(&hashes).map(|(&(event, target), &hash)| {
                (event, CallId::new(table.0.intern_hashed(hash, self.table_row(target, own))))
            }));
        }
        self.drafts.clear();
        Ok(())
    }

    /// The term of a numbered process.
    pub(crate) fn term_of_call(&mut self, table: &CallTable, call: CallId) -> TermId {
        table.term(call).unwrap_or_else(|| self.defer(table.0.get(call.index())))
    }

    /// Whether a numbered process is a call or other code, rather than what such evaluates to.
    #[inline]
    pub(crate) fn is_deferred(&self, table: &CallTable, call: CallId) -> bool {
        table.term(call).is_none_or(|term| self.deferred(term).is_some())
    }

    /// Appends the transitions of a process to `row`, in no order and perhaps repeated, and says whether it could. It
    /// cannot unless the process evaluates, without a fault, to an untimed choice of prefixes or an internal choice.
    /// The targets may be drafts, which only [`Self::number_targets`] can read.
    #[inline]
    pub(crate) fn unfold_call(
        &mut self,
        table: &CallTable,
        call: CallId,
        row: &mut Vec<(EventId, TermId)>,
    ) -> Result<bool> {
        let (floor, faults) = (self.stack.len(), self.terms.fault_count());
        let body = match table.term(call) {
            _ if self.entries.is_on() => None,
            Some(term) if self.is_pending(term) => self.push_deferred(term),
            Some(_) => None,
            None => {
                let row = table.0.get(call.index());
                self.stack.extend(row[1..].iter().map(|&datum| self.store.thaw(datum)));
                Some(BodyId::new(row[0].to_count()))
            }
        };
        let Some(body) = body else { return Ok(false) };
        let mut transitions = Transitions::new();
        let unfolded = self.attempt(|this| this.unfold_body(body, floor, &mut transitions));
        self.stack.truncate(floor);
        // A fault must name the process that it is in, for which that needs a term.
        let is_unfolded = matches!(unfolded?, Ok(true)) && self.terms.fault_count() == faults;
        if is_unfolded {
            row.extend(transitions.iter().copied());
        }
        Ok(is_unfolded)
    }

    /// As [`Self::unfold_call`], for a body whose variables are on the stack from `floor` up.
    #[inline]
    fn unfold_body(&mut self, first: BodyId, floor: usize, row: &mut Transitions) -> Result<bool> {
        let (mut id, before) = (first, self.work());
        for _ in 0..UNFOLDED_ALIASES {
            let body = Rc::clone(&self.bodies[id.index()]);
            if body.needs_term.get() {
                break;
            }
            let frame = Frame(floor + body.captures.len());
            self.stack.resize_with(frame.0 + body.slots, Value::default);
            let code = self.select(&body, frame)?;
            let code = self.resolve(code, frame)?;
            if let Some((site, arguments)) = self.plain_call(code) {
                let start = self.push_row(site, arguments, frame)?;
                self.stack.truncate(floor);
                self.stack.extend(self.drafts.drain(start..).skip(1).map(|datum| self.store.thaw(datum)));
                id = site.body;
                continue;
            }
            let is_unfolded = self.unfold_operator(&body, code, frame, row)?;
            if id != first && self.work() - before > ALIASED_STEPS {
                self.bodies[first.index()].needs_term.set(true);
            }
            return Ok(is_unfolded);
        }
        Ok(false)
    }

    #[inline]
    fn unfold_operator(
        &mut self,
        body: &Body,
        code: &Code,
        frame: Frame,
        row: &mut Transitions,
    ) -> Result<bool> {
        let Op::Process(process) = &code.op else { return Ok(false) };
        let is_offer = self.draft_offer(process, code, frame, row)?;
        // The work on an offer that turns out to have other operands is lost, so it is lost only once.
        if is_offer == Some(false) {
            body.needs_term.set(true);
        }
        Ok(is_offer == Some(true))
    }

    /// The site and the arguments of some code, if it calls a process that its row alone describes.
    #[inline]
    fn plain_call<'a>(&self, code: &'a Code) -> Option<(&'a Site, &'a [Code])> {
        match &code.op {
            Op::Defer(site, arguments) if !self.bodies[site.body.index()].has_lets => Some((site, arguments)),
            _ => None,
        }
    }

    /// The process that follows an event of a state that is being unfolded. A fault in it is not put off.
    #[inline]
    pub(super) fn draft(&mut self, target: &Code, frame: Frame) -> Result<TermId> {
        let code = self.resolve(if let Op::Dormant(inner) = &target.op { inner } else { target }, frame)?;
        let place = self.drafts.len();
        let Some((site, arguments)) = self.plain_call(code).filter(|_| place < DRAFT as usize) else {
            return self.eval(code, frame)?.into_process();
        };
        self.drafts.push(Datum::NIL);
        let start = self.push_row(site, arguments, frame)?;
        self.drafts[place] = Datum::count(self.drafts.len() - start);
        Ok(TermId(DRAFT + place as u32))
    }
}
