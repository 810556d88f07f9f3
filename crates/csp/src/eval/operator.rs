//! Builds the terms of process operators.

use itertools::Itertools;

use super::code::{Code, Combinator, Generated, Op, Prefix, Process};
use super::datum::Datum;
use super::expr::Frame;
use super::limits::MAX_MEMBERS;
use super::prefix::{Offered, Transitions, check_offer};
use super::set::Set;
use super::value::{Value, expected};
use super::{Error, Evaluator, EventSetId, Operator, RelationId, Result, Term, TermId};
use crate::ids::EventId;
use crate::tuning::{FLATTENED_OPERANDS, MERGED_CHOICE_DEPTH};

/// The operands of an external choice so far.
#[derive(Default)]
struct Choice {
    /// In a `Timed` section, the event that does not settle it.
    tock: Option<EventId>,
    /// Those of the operands that are plain offers, without the `tock` that keeps them.
    offered: Offered,
    /// In a `Timed` section, the wide inputs that belong with those transitions.
    inputs: Vec<TermId>,
    others: Vec<TermId>,
}

impl Evaluator {
    #[inline(never)]
    pub(super) fn build(&mut self, process: &Process, frame: Frame) -> Result<TermId> {
        match process {
            Process::Prefix(prefix) => self.prefix(prefix, frame),
            Process::Input(site, tock) => {
                let mut offered = Offered::default();
                let input = self.add_input(site, frame, &mut offered)?;
                let offer = input.unwrap_or_else(|| self.offer(&mut offered.transitions));
                Ok(tock.map_or(offer, |tock| self.idle(tock, offer)))
            }
            Process::Choice(operands, tock) => self.choice(operands, *tock, frame),
            Process::Operator(combinator, operands, empty) => {
                let mut values = Vec::with_capacity(operands.items.len());
                self.each(operands, frame, |_, value| {
                    values.push(value);
                    Ok(())
                })?;
                if !values.is_empty() {
                    return self.combine(combinator, values, frame);
                }
                let name = if matches!(combinator, Combinator::Linked) {
                    "linked parallel"
                } else {
                    "internal choice"
                };
                empty.ok_or_else(|| Error::new(format!("a replicated {name} needs at least one process")))
            }
        }
    }

    fn event_set_code(&mut self, code: &Code, frame: Frame) -> Result<EventSetId> {
        let set = self.eval(code, frame)?;
        self.event_set_of(set).map_err(|error| error.at(code.span))
    }

    #[inline(never)]
    fn combine(&mut self, combinator: &Combinator, values: Vec<Value>, frame: Frame) -> Result<TermId> {
        let operator = match combinator {
            Combinator::Alphabetised => return self.alphabetised(&values),
            Combinator::Linked => return self.linked(&values),
            Combinator::InternalChoice => {
                let mut steps: Vec<_> =
                    processes(&values)?.into_iter().map(|to| (EventId::TAU, to)).collect();
                return Ok(self.offer(&mut steps));
            }
            Combinator::Sequence => {
                let mut processes = processes(&values)?.into_iter().rev();
                let last = processes.next().unwrap_or(TermId::SKIP);
                return processes.try_fold(last, |rest, first| {
                    self.step()?;
                    Ok(self.intern(Term::Apply(Operator::Sequence, [first, rest].into())))
                });
            }
            Combinator::Sliding => Operator::Sliding,
            Combinator::Interrupt => Operator::Interrupt,
            Combinator::SynchronisingChoice(set) => {
                Operator::SynchronisingChoice(self.event_set_code(set, frame)?)
            }
            Combinator::SynchronisingInterrupt(set) => {
                Operator::SynchronisingInterrupt(self.event_set_code(set, frame)?)
            }
            Combinator::Exception(set) => Operator::Exception(self.event_set_code(set, frame)?),
            Combinator::Hide(set) => Operator::Hide(self.event_set_code(set, frame)?),
            Combinator::Project(set) => Operator::Project(self.event_set_code(set, frame)?),
            Combinator::Parallel(set) => Operator::Parallel(self.event_set_code(set, frame)?),
            Combinator::Rename(relation) => Operator::Rename(relation_of(&self.eval(relation, frame)?)?),
        };
        let operands = processes(&values)?;
        Ok(match operator {
            Operator::Parallel(_) | Operator::SynchronisingChoice(_) => self.associative(operator, &operands),
            _ => self.intern(Term::Apply(operator, operands.into())),
        })
    }

    fn associative(&mut self, operator: Operator, operands: &[TermId]) -> TermId {
        if let [only] = operands {
            return *only;
        }
        let parts = operands.iter().flat_map(|operand| {
            match self.deferred(*operand).is_none().then(|| self.term(*operand)) {
                Some(Term::Apply(inner, parts))
                    if *inner == operator && parts.len() <= FLATTENED_OPERANDS =>
                {
                    parts
                }
                _ => std::slice::from_ref(operand),
            }
        });
        let parts = parts.copied().collect();
        self.intern(Term::Apply(operator, parts))
    }

    fn alphabetised(&mut self, values: &[Value]) -> Result<TermId> {
        let alphabets =
            values.iter().step_by(2).map(|set| self.event_set_of(set.clone())).collect::<Result<_>>()?;
        let operands = processes(values.iter().skip(1).step_by(2))?;
        Ok(self.intern(Term::Apply(Operator::Alphabetised(alphabets), operands.into())))
    }

    fn linked(&mut self, values: &[Value]) -> Result<TermId> {
        let Some((last, rest)) = values.split_last() else { return Err(expected("a process")) };
        rest.chunks_exact(2).try_rfold(last.clone().into_process()?, |right, pair| {
            self.step()?;
            let operands = [pair[1].clone().into_process()?, right];
            Ok(self.intern(Term::Apply(Operator::Linked(relation_of(&pair[0])?), operands.into())))
        })
    }

    /// Puts the transitions of the operator that is this code in `row`, with drafts among their targets, and says whether
    /// it is an offer of just those. It gives no answer, and does no work, for an operator that seldom is one.
    #[inline]
    pub(super) fn draft_offer(
        &mut self,
        process: &Process,
        code: &Code,
        frame: Frame,
        row: &mut Transitions,
    ) -> Result<Option<bool>> {
        let mut choice = Choice::default();
        choice.offered.has_drafts = true;
        match process {
            Process::Choice(operands, None) => self.gather_choice(operands, frame, &mut choice)?,
            Process::Input(_, None) | Process::Prefix(Prefix { timed: None, chosen: None, .. }) => {
                self.add_branch(code, frame, &mut choice)?;
            }
            Process::Operator(Combinator::InternalChoice, operands, _) => {
                self.generate(&operands.statements, frame, &mut |this| {
                    let mut add =
                        |item| this.draft(item, frame).map(|target| row.push((EventId::TAU, target)));
                    operands.items.iter().try_for_each(&mut add)
                })?;
                return Ok(Some(!row.is_empty()));
            }
            _ => return Ok(None),
        }
        *row = choice.offered.transitions;
        Ok(Some(choice.others.is_empty()))
    }

    fn choice(&mut self, operands: &Generated, tock: Option<Datum>, frame: Frame) -> Result<TermId> {
        let mut choice = Choice { tock: tock.map(|tock| self.event(tock)).transpose()?, ..Choice::default() };
        self.gather_choice(operands, frame, &mut choice)?;
        self.finish_choice(choice, tock)
    }

    #[inline]
    fn gather_choice(&mut self, operands: &Generated, frame: Frame, choice: &mut Choice) -> Result<()> {
        self.choices += 1;
        let result = self.add_branches(operands, frame, choice);
        self.choices -= 1;
        result
    }

    #[inline(never)]
    fn finish_choice(&mut self, mut choice: Choice, tock: Option<Datum>) -> Result<TermId> {
        if !choice.offered.transitions.is_empty() || !choice.inputs.is_empty() || choice.others.is_empty() {
            let offer = self.offer_with_inputs(&mut choice.offered.transitions, &choice.inputs);
            let offer = tock.map_or(offer, |tock| self.idle(tock, offer));
            if choice.others.is_empty() {
                return Ok(offer);
            }
            choice.others.insert(0, offer);
        }
        let operator = match tock {
            Some(tock) => Operator::SynchronisingChoice(self.event_set_of(Value::Set(Set::of([tock])))?),
            None => Operator::ExternalChoice,
        };
        Ok(self.associative(operator, &choice.others))
    }

    fn add_branches(&mut self, operands: &Generated, frame: Frame, choice: &mut Choice) -> Result<()> {
        let mut add =
            |this: &mut Self| operands.items.iter().try_for_each(|code| this.add_branch(code, frame, choice));
        if operands.statements.is_empty() {
            add(self)
        } else {
            self.generate(&operands.statements, frame, &mut add)
        }
    }

    /// Adds an operand. One that is written out as prefixes gets no term of its own.
    fn add_branch(&mut self, code: &Code, frame: Frame, choice: &mut Choice) -> Result<()> {
        let code = self.resolve(code, frame)?;
        match &code.op {
            // This is what a guard that fails gives.
            Op::Constant(Value::Data(stop))
                if *stop == Datum::process(TermId::STOP) && choice.tock.is_none() =>
            {
                Ok(())
            }
            Op::Process(process) if let Process::Choice(operands, _) = &**process => {
                self.deeper(|this| this.add_branches(operands, frame, choice))
            }
            Op::Process(process)
                if let Process::Prefix(prefix) = &**process
                    && prefix.chosen.is_none()
                    && choice.tock.is_none() =>
            {
                self.add_prefix(prefix, frame, &mut choice.offered)
            }
            Op::Process(process)
                if let Process::Input(site, None) = &**process
                    && choice.tock.is_none() =>
            {
                self.add_input(site, frame, &mut choice.offered).map(|input| choice.others.extend(input))
            }
            _ => {
                let operand = self.eval(code, frame)?.into_process()?;
                self.entries.link(self.terms.current, operand);
                let operand = self.force(operand)?;
                self.add_operand(operand, choice)
            }
        }
    }

    /// The choice of some transitions and some wide inputs.
    pub(super) fn offer_with_inputs(
        &mut self,
        transitions: &mut [(EventId, TermId)],
        inputs: &[TermId],
    ) -> TermId {
        let offer = self.offer(transitions);
        if inputs.is_empty() {
            return offer;
        }
        self.intern(Term::Apply(Operator::ExternalChoice, [&[offer], inputs].concat().into()))
    }

    /// Gives the offer of a wide input, or of what [`Self::offer_with_inputs`] made, and adds the rest to `inputs`.
    pub(super) fn split_inputs(&self, choice: TermId, inputs: &mut Vec<TermId>) -> TermId {
        let (offer, rest) = match self.term(choice) {
            Term::Apply(_, parts) => (parts[0], &parts[1..]),
            Term::Input(_) => (TermId::STOP, std::slice::from_ref(&choice)),
            _ => (choice, &[][..]),
        };
        inputs.extend_from_slice(rest);
        offer
    }

    /// What a forced process was made from by [`Self::idle`], if its only `tock` is the one that this added.
    fn without_idling(&mut self, forced: TermId, tock: EventId) -> Result<Option<TermId>> {
        let first = if let Term::Apply(Operator::ExternalChoice, parts) = self.term(forced) {
            parts[0]
        } else {
            forced
        };
        let Some(Term::Offer(row)) = self.evaluated_term(first) else { return Ok(None) };
        let Ok(&(_, next)) = row.iter().filter(|step| step.0 == tock).exactly_one() else { return Ok(None) };
        match self.idled(next) {
            Some(idled) if self.force(next)? == forced => Ok(Some(idled)),
            _ => Ok(None),
        }
    }

    #[inline(never)]
    fn add_operand(&mut self, forced: TermId, choice: &mut Choice) -> Result<()> {
        let (before, mut inputs) = (choice.offered.transitions.len(), Vec::new());
        let (offer, parts) = match (self.term(forced), choice.tock) {
            (Term::Offer(_), None) => (Some(forced), None),
            (_, Some(tock)) => {
                let idled = self.without_idling(forced, tock)?;
                (idled.map(|idled| self.split_inputs(idled, &mut inputs)), None)
            }
            (Term::Apply(Operator::ExternalChoice, parts), None) if parts.len() <= FLATTENED_OPERANDS => {
                (None, Some(parts.clone()))
            }
            _ => (None, None),
        };
        for &part in parts.as_deref().unwrap_or(&[offer.unwrap_or(forced)]) {
            match self.deferred(part).is_none().then(|| self.term(part)) {
                Some(Term::Offer(transitions))
                    if (offer.is_some() || parts.is_some())
                        && transitions.first().is_none_or(|&(event, _)| event != EventId::TAU)
                        && (self.choices <= MERGED_CHOICE_DEPTH
                            || transitions.len() <= FLATTENED_OPERANDS) =>
                {
                    choice.offered.transitions.extend_from_slice(transitions);
                    choice.inputs.append(&mut inputs);
                }
                _ => choice.others.push(if parts.is_some() { part } else { forced }),
            }
        }
        self.allocate(size_of_val(&choice.offered.transitions[before..]))?;
        // Many branches may have the same transitions, which count once.
        if choice.offered.transitions.len() as u64 > MAX_MEMBERS {
            choice.offered.transitions.sort_unstable();
            choice.offered.transitions.dedup();
        }
        check_offer(&choice.offered.transitions)
    }
}

fn processes<'a>(values: impl IntoIterator<Item = &'a Value>) -> Result<Vec<TermId>> {
    values.into_iter().map(|value| value.clone().into_process()).collect()
}

fn relation_of(value: &Value) -> Result<RelationId> {
    if let Value::Relation(relation) = value { Ok(*relation) } else { Err(expected("a relation")) }
}
