//! The transitions of a term. This tabulates the leaves, and whatever recurses through an operator.

use std::rc::Rc;

use smallvec::SmallVec;

use super::operators::{Action, Then, active, firings};
use super::{Compiler, Mode, descend};
use crate::eval::{Error, EventSetId, MachineId, Operator, Result, Term, TermId, Wrapper};
use crate::ids::{EventId, StateId};
use crate::lts::Transition;
use crate::monitor::Stop;
use crate::search::MAX_MOVES;
use crate::tuning::QUICK_ROW_WORK;

/// Transitions, ascending by event. The targets may be deferred.
pub(crate) type Row = Rc<[(EventId, TermId)]>;

impl Action for (EventId, TermId) {
    fn event(&self) -> EventId {
        self.0
    }
}

impl Compiler {
    /// The transitions of any term.
    pub(crate) fn step(&mut self, written: TermId, mode: Mode) -> Result<Row> {
        let term = self.canonical(written)?;
        let row = match self.evaluator.term(term).clone() {
            Term::Offer(row) => row,
            Term::Input(listing) => return self.admit_input(listing).and_then(|()| self.step(listing, mode)),
            Term::Run(set) => self.evaluator.members(set)?.iter().map(|&event| (event, term)).collect(),
            Term::Chaos(set) => self.step_chaos(term, set, mode)?,
            Term::Apply(operator, operands) => descend(|| {
                self.step_operator(&operator, &operands, |this, operand| this.step_operand(operand, mode))
            })?,
            Term::State(machine, state) => self.step_machine(machine, state, mode)?,
            Term::Wrap(..) if let Some(inner) = self.uncompressed(term, mode) => {
                descend(|| self.step(inner, mode))?
            }
            // A lazy normal form may read the very machine whose row is being worked out.
            Term::Wrap(Wrapper::LazyNormal, inner) if !mode.chased => descend(|| self.step(inner, mode))?,
            Term::Wrap(..) => {
                let machine = self.leaf(written, if mode == Mode::SETTLING { Mode::CHASED } else { mode })?;
                self.step_machine(machine, StateId::INITIAL, mode)?
            }
        };
        self.spend(1 + row.len())?;
        Ok(row)
    }

    /// The one transition of a state with this fault. Any other error is passed on.
    #[cold]
    pub(super) fn fault_row(&mut self, fault: Error, mode: Mode) -> Result<Row> {
        self.failed(fault).and_then(|failed| self.step(failed, mode))
    }

    /// The process that stands for a state with this fault. Any other error is passed on.
    #[cold]
    pub(super) fn failed(&mut self, fault: Error) -> Result<TermId> {
        let event = self.evaluator.fault_event(fault)?;
        Ok(self.evaluator.intern(Term::Offer([(event, TermId::STOP)].into())))
    }

    /// As [`Self::step`], for a canonical term that is likely to be part of many states.
    pub(super) fn step_operand(&mut self, term: TermId, mode: Mode) -> Result<Row> {
        if let Term::Offer(row) = self.evaluator.term(term) {
            return Ok(Rc::clone(row));
        }
        if let Some(row) = self.rows.get(&(term, mode)) {
            return Ok(Rc::clone(row));
        }
        // Many operands are part of just one state, so a row that is quick to make is kept only when it is wanted again.
        let (before, row) = (self.work(), self.step(term, mode)?);
        self.canon.stepped.grow(term.index() + 1);
        if self.canon.stepped.put(term.index()) || self.work() - before > QUICK_ROW_WORK {
            self.rows.insert((term, mode), Rc::clone(&row));
        }
        Ok(row)
    }

    /// The transitions of an operator, where `step` gives those of an operand.
    pub(super) fn step_operator(
        &mut self,
        operator: &Operator,
        operands: &[TermId],
        mut step: impl FnMut(&mut Self, TermId) -> Result<Row>,
    ) -> Result<Row> {
        let mut rows = SmallVec::<[Row; 4]>::new();
        for &operand in &operands[..active(operator, operands.len())] {
            rows.push(step(self, operand)?);
            self.spend(rows[rows.len() - 1].len() / 8)?;
        }
        let rows: SmallVec<[&[_]; 4]> = rows.iter().map(|row| &row[..]).collect();
        let mut row = Vec::new();
        for firing in firings(&mut self.evaluator, operator, &rows)? {
            firing.each_choice(|picked| {
                let target = match firing.then {
                    _ if firing.event == EventId::TICK => Ok(TermId::STOP),
                    Then::Become(kept) => {
                        Ok(picked.iter().find(|pick| pick.0 == kept).map_or(operands[kept], |pick| pick.1.1))
                    }
                    Then::Stay => self.replace(operator, operands, picked),
                };
                row.push((firing.event, target?));
                if row.len() > MAX_MOVES {
                    return Err(
                        Stop::too_large(format!("one state has more than {MAX_MOVES} transitions")).into()
                    );
                }
                // A move that stays has been charged for its target.
                self.spend(usize::from(firing.event == EventId::TICK || firing.then != Then::Stay))
            })?;
        }
        Ok(sorted(row))
    }

    /// The operator, after some of its operands have moved.
    fn replace(
        &mut self,
        operator: &Operator,
        operands: &[TermId],
        picked: &[(usize, &(EventId, TermId))],
    ) -> Result<TermId> {
        self.spend(2 + operands.len() / 4)?;
        let mut moved: Rc<[TermId]> = operands.into();
        for &(operand, &(_, target)) in picked {
            Rc::make_mut(&mut moved)[operand] = self.settle(target)?;
        }
        Ok(self.evaluator.intern(Term::Apply(operator.clone(), moved)))
    }

    /// `CHAOS` has a τ only where the model can tell, and one for each event only where it sees past a refusal.
    fn step_chaos(&mut self, term: TermId, set: EventSetId, mode: Mode) -> Result<Row> {
        let mut row: Vec<_> = self.evaluator.members(set)?.iter().map(|&event| (event, term)).collect();
        if mode.model.sees_past_refusals() {
            for transition in &mut row {
                self.spend(2)?;
                *transition = (EventId::TAU, self.evaluator.intern(Term::Offer([*transition].into())));
            }
        }
        if mode.model.sees_refusals() && mode != Mode::CHASED {
            row.push((EventId::TAU, TermId::STOP));
        }
        Ok(sorted(row))
    }

    /// Terms carry no labels, so each acceptance of the state becomes a τ to a state that offers just that.
    fn step_machine(&mut self, machine: MachineId, state: StateId, mode: Mode) -> Result<Row> {
        self.tabulate(machine, state)?;
        let (lts, root) = (self.machines[machine.index()].lts(), self.machines[machine.index()].term());
        let target = |transition: &Transition| match (transition.event, transition.target) {
            (EventId::TICK, _) => (EventId::TICK, TermId::STOP),
            (event, StateId::INITIAL) => (event, root),
            (event, target) => (event, self.evaluator.intern(Term::State(machine, target))),
        };
        let mut row: Vec<_> = lts.row(state).iter().map(target).collect();
        for acceptance in lts.label(state).filter(|_| mode != Mode::CHASED).unwrap_or_default() {
            let offer = row.iter().copied().filter(|(event, _)| acceptance.binary_search(event).is_ok());
            let stable = self.evaluator.intern(Term::Offer(sorted(offer.collect())));
            row.push((EventId::TAU, stable));
        }
        Ok(sorted(row))
    }
}

pub(super) fn sorted(mut row: Vec<(EventId, TermId)>) -> Row {
    row.sort_unstable();
    row.dedup();
    row.into()
}
