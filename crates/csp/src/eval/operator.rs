//! Builds the terms of process operators.

use super::code::{Code, Combinator, Generated, Op, Prefix, Process};
use super::datum::Datum;
use super::expr::Frame;
use super::limits::MAX_MEMBERS;
use super::prefix::{Transitions, check_offer};
use super::set::Set;
use super::value::{Value, expected};
use super::{Error, Evaluator, EventSetId, Operator, RelationId, Result, Term, TermId};
use crate::ids::EventId;
use crate::tuning::{FLATTENED_OPERANDS, MERGED_CHOICE_DEPTH};

/// The operands of an external choice so far.
struct Choice {
    /// In a `Timed` section, the event that does not settle it.
    tock: Option<EventId>,
    /// Those of the operands that are plain offers, without the `tock` that keeps them.
    transitions: Transitions,
    others: Vec<TermId>,
}

impl Evaluator {
    #[inline(never)]
    pub(super) fn build(&mut self, process: &Process, frame: Frame) -> Result<TermId> {
        match process {
            Process::Prefix(prefix) => self.prefix(prefix, frame),
            Process::Input(site) => {
                let mut transitions = Transitions::new();
                let input = self.add_input(site, frame, &mut transitions)?;
                Ok(input.unwrap_or_else(|| self.offer(&mut transitions)))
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

    /// The process that some code gives. If that is an untimed choice of prefixes there is none, and its transitions go
    /// in `row` instead, in no order and perhaps repeated.
    pub(super) fn row_or_process(
        &mut self,
        code: &Code,
        frame: Frame,
        row: &mut Transitions,
    ) -> Result<Option<TermId>> {
        let code = self.resolve(code, frame)?;
        let is_untimed = |process: &Process| {
            matches!(
                process,
                Process::Choice(_, None) | Process::Input(_) | Process::Prefix(Prefix { timed: None, .. })
            )
        };
        if !matches!(&code.op, Op::Process(process) if is_untimed(process)) {
            return self.eval(code, frame)?.into_process().map(Some);
        }
        let mut choice = Choice { tock: None, transitions: Transitions::new(), others: Vec::new() };
        self.add_branch(code, frame, &mut choice)?;
        if !choice.others.is_empty() {
            return self.finish_choice(choice, None).map(Some);
        }
        *row = choice.transitions;
        Ok(None)
    }

    fn choice(&mut self, operands: &Generated, tock: Option<Datum>, frame: Frame) -> Result<TermId> {
        let event = tock.map(|tock| self.event(tock)).transpose()?;
        let mut choice = Choice { tock: event, transitions: Transitions::new(), others: Vec::new() };
        self.choices += 1;
        let result = self.add_branches(operands, frame, &mut choice);
        self.choices -= 1;
        result.and_then(|()| self.finish_choice(choice, tock))
    }

    #[inline(never)]
    fn finish_choice(&mut self, mut choice: Choice, tock: Option<Datum>) -> Result<TermId> {
        if !choice.transitions.is_empty() || choice.others.is_empty() {
            let offer = self.offer(&mut choice.transitions);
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
        self.generate(&operands.statements, frame, &mut |this| {
            operands.items.iter().try_for_each(|code| this.add_branch(code, frame, choice))
        })
    }

    /// Adds an operand. One that is written out as prefixes gets no term of its own.
    fn add_branch(&mut self, code: &Code, frame: Frame, choice: &mut Choice) -> Result<()> {
        let code = self.resolve(code, frame)?;
        match &code.op {
            Op::Process(process) if let Process::Choice(operands, _) = &**process => {
                self.deeper(|this| this.add_branches(operands, frame, choice))
            }
            Op::Process(process)
                if let Process::Prefix(prefix) = &**process
                    && prefix.chosen.is_none()
                    && choice.tock.is_none() =>
            {
                self.add_prefix(prefix, frame, &mut choice.transitions)
            }
            Op::Process(process)
                if let Process::Input(site) = &**process
                    && choice.tock.is_none() =>
            {
                self.add_input(site, frame, &mut choice.transitions).map(|input| choice.others.extend(input))
            }
            _ => {
                let operand = self.eval(code, frame)?.into_process()?;
                self.entries.link(self.terms.current, operand);
                let operand = self.force(operand)?;
                self.add_operand(operand, choice)
            }
        }
    }

    #[inline(never)]
    fn add_operand(&mut self, forced: TermId, choice: &mut Choice) -> Result<()> {
        let before = choice.transitions.len();
        let (offer, parts) = match (self.term(forced), choice.tock) {
            (Term::Offer(_), None) => (Some(forced), None),
            (Term::Offer(transitions), Some(tock)) => {
                let mut ticks = transitions.iter().filter(|(event, _)| *event == tock);
                let next = ticks.next().filter(|_| ticks.next().is_none()).map(|&(_, next)| next);
                match next.and_then(|next| Some((next, self.idle_offer(next)?))) {
                    Some((next, offer)) if self.force(next)? == forced => (Some(offer), None),
                    _ => (None, None),
                }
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
                    choice.transitions.extend_from_slice(transitions);
                }
                _ => choice.others.push(if parts.is_some() { part } else { forced }),
            }
        }
        self.allocate(size_of_val(&choice.transitions[before..]))?;
        // Many branches may have the same transitions, which count once.
        if choice.transitions.len() as u64 > MAX_MEMBERS {
            choice.transitions.sort_unstable();
            choice.transitions.dedup();
        }
        check_offer(&choice.transitions)
    }
}

fn processes<'a>(values: impl IntoIterator<Item = &'a Value>) -> Result<Vec<TermId>> {
    values.into_iter().map(|value| value.clone().into_process()).collect()
}

fn relation_of(value: &Value) -> Result<RelationId> {
    if let Value::Relation(relation) = value { Ok(*relation) } else { Err(expected("a relation")) }
}
