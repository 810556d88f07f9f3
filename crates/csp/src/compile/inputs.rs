//! States that have wide inputs ([`Term::Input`]) among their first steps.

use rustc_hash::FxHashMap;

use super::operators::{active, switches};
use super::stepper::{Row, sorted};
use super::{Compiler, Mode, descend};
use crate::eval::{Operator, Result, Term, TermId};
use crate::ids::EventId;

/// What is known of the operators that have been looked into.
#[derive(Default)]
pub(super) struct Inputs {
    has_input: FxHashMap<TermId, bool>,
    listed: FxHashMap<TermId, TermId>,
}

impl Compiler {
    /// Whether the transitions of a term depend on a wide input.
    pub(super) fn has_input(&mut self, term: TermId) -> bool {
        let (operator, operands) =
            match self.evaluator.evaluated_term(term).filter(|_| self.evaluator.has_inputs()) {
                Some(Term::Apply(operator, operands)) => (operator.clone(), operands.clone()),
                other => return matches!(other, Some(Term::Input(_))),
            };
        if let Some(&known) = self.inputs.has_input.get(&term) {
            return known;
        }
        // A term with unguarded recursion is among its own operands.
        self.inputs.has_input.insert(term, false);
        let active = &operands[..active(&operator, operands.len())];
        let has_input = active.iter().any(|&operand| descend(|| self.has_input(operand)));
        self.inputs.has_input.insert(term, has_input);
        has_input
    }

    /// As [`Self::step`], but a wide input has transitions on the `named` events alone, and is added to `inputs`. Below
    /// an operator that changes or joins events, it has all of its own.
    pub(super) fn step_on(
        &mut self,
        written: TermId,
        mode: Mode,
        named: &[EventId],
        inputs: &mut Vec<TermId>,
    ) -> Result<Row> {
        let term = self.canonical(written)?;
        match self.evaluator.term(term).clone() {
            Term::Input(listing) => {
                inputs.push(listing);
                let mut row = Vec::new();
                for &event in named {
                    row.extend(self.evaluator.accept(listing, event)?.map(|target| (event, target)));
                }
                Ok(sorted(row))
            }
            Term::Apply(operator, operands) if self.passes_inputs(&operator) && self.has_input(term) => self
                .step_operator(&operator, &operands, |this, operand| match this.has_input(operand) {
                    true => descend(|| this.step_on(operand, mode, named, inputs)),
                    false => this.step_operand(operand, mode),
                }),
            _ => self.step(written, mode),
        }
    }

    /// Whether an operator neither changes nor joins the events of a wide input.
    fn passes_inputs(&self, operator: &Operator) -> bool {
        match *operator {
            Operator::SynchronisingChoice(set) | Operator::SynchronisingInterrupt(set) => {
                self.evaluator.has_no_fields(set)
            }
            _ => switches(operator),
        }
    }

    /// What a state of a machine is known by. Two inputs may be written differently and have the same transitions, so
    /// they are listed wherever the number or the order of the states is promised.
    #[inline]
    pub(super) fn state_key(&mut self, written: TermId, mode: Mode) -> Result<TermId> {
        let term = self.settle(written)?;
        if mode.minimise || !self.evaluator.has_inputs() { Ok(term) } else { self.listed(term) }
    }

    /// A canonical term with an offer in place of each wide input that can be listed.
    fn listed(&mut self, term: TermId) -> Result<TermId> {
        if !self.has_input(term) {
            return Ok(term);
        }
        if let Some(&known) = self.inputs.listed.get(&term) {
            return Ok(known);
        }
        let listed = match (self.canonical(term), self.evaluator.term(term).clone()) {
            (Ok(_), Term::Input(listing)) => self.canonical(listing),
            (Ok(_), Term::Apply(operator, operands)) => self.list_operands(operator, operands.to_vec()),
            (canonical, _) => canonical,
        };
        let listed = listed.or_else(|error| if error.cause().is_ok() { Ok(term) } else { Err(error) })?;
        self.inputs.listed.insert(term, listed);
        Ok(listed)
    }

    fn list_operands(&mut self, operator: Operator, mut operands: Vec<TermId>) -> Result<TermId> {
        let active = active(&operator, operands.len());
        for operand in &mut operands[..active] {
            *operand = descend(|| self.listed(*operand))?;
        }
        if operator == Operator::ExternalChoice {
            let mut merged = Vec::new();
            operands.retain(|&operand| match self.evaluator.term(operand) {
                Term::Offer(row) if self.is_settled_offer(operand) => {
                    merged.extend_from_slice(row);
                    false
                }
                _ => true,
            });
            self.spend(merged.len())?;
            // A timed choice leads back to itself when time passes.
            for (_, target) in &mut merged {
                if let Some(idled) = self.evaluator.idled(*target).filter(|&idled| self.has_input(idled)) {
                    let listed = descend(|| self.listed(idled))?;
                    *target = self.evaluator.idle_instead(*target, listed);
                }
            }
            operands.push(self.evaluator.intern(Term::Offer(sorted(merged))));
        }
        let term = self.evaluator.intern(Term::Apply(operator, operands.into()));
        self.canonical(term)
    }
}
