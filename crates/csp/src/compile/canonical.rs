//! The one term that stands for a state: forced as far as its next moves depend on, with the nesting that
//! recursion through choice and hiding would pile up taken out.

use std::rc::Rc;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use super::operators::active;
use super::{Compiler, descend};
use crate::eval::{Error, Operator, Result, Term, TermId, Wrapper};
use crate::ids::EventId;

/// How deeply operators may nest with no event in between.
const MAX_DEPTH: usize = 250_000;
/// How many branches one choice may have.
const MAX_BRANCHES: usize = 1 << 24;

/// The terms whose canonical form is known or being worked out.
#[derive(Default)]
pub(super) struct Canon {
    known: Vec<Option<TermId>>,
    open: FxHashSet<TermId>,
    /// The canonical terms that have been stepped as operands.
    pub(super) stepped: FixedBitSet,
}

impl Compiler {
    /// The canonical form of a term. Recursion with no event in between is an error.
    pub(crate) fn canonical(&mut self, written: TermId) -> Result<TermId> {
        if let Some(&Some(known)) = self.canon.known.get(written.index()) {
            return Ok(known);
        }
        let term = self.evaluator.force(written)?;
        let canonical = match self.evaluator.term(term) {
            Term::Offer(_) | Term::Input(_) | Term::Run(_) | Term::Chaos(_) | Term::State(..) => {
                return Ok(term);
            }
            Term::Apply(..) | Term::Wrap(..) => match self.canon.known.get(term.index()) {
                Some(&Some(known)) => known,
                _ => self.inside(written, term, |compiler| compiler.simplify(term))?,
            },
        };
        for index in [written, term, canonical].map(TermId::index) {
            if index >= self.canon.known.len() {
                self.canon.known.resize(index + 1, None);
            }
            self.canon.known[index] = Some(canonical);
        }
        Ok(canonical)
    }

    /// The canonical form, or else the term itself, whose fault then shows only if it is ever stepped.
    pub(crate) fn settle(&mut self, term: TermId) -> Result<TermId> {
        match self.canonical(term) {
            Err(error) if error.cause().is_ok() => Ok(term),
            settled => settled,
        }
    }

    /// Runs `work` on the operands of a forced term, which must not lead back to it.
    fn inside<T>(
        &mut self,
        written: TermId,
        term: TermId,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.spend(1)?;
        if self.canon.open.len() >= MAX_DEPTH {
            return Err(self.unguarded(written, &format!("nests more than {MAX_DEPTH} operators")));
        }
        if !self.canon.open.insert(term) {
            return Err(self.unguarded(written, "calls itself"));
        }
        let result = descend(|| work(self));
        self.canon.open.remove(&term);
        result
    }

    fn unguarded(&self, term: TermId, fault: &str) -> Error {
        let message =
            format!("unguarded recursion: {} {fault} with no event in between", self.describe(term));
        self.evaluator.error_at(term, message)
    }

    fn simplify(&mut self, term: TermId) -> Result<TermId> {
        let (operator, written) = match self.evaluator.term(term).clone() {
            Term::Wrap(Wrapper::LazyEnumerate, inner) => return self.canonical(inner),
            Term::Wrap(_, inner) => return self.canonical(inner).map(|_| term),
            Term::Apply(operator, operands) => (operator, operands),
            _ => return Ok(term),
        };
        if let (Operator::Sequence, &[first, last]) = (&operator, &written[..])
            && let Some(regrouped) = self.regroup(first, last)?
        {
            return Ok(regrouped);
        }
        let mut operands = Vec::with_capacity(written.len());
        if operator == Operator::ExternalChoice {
            self.gather_branches(&written, &mut operands)?;
            // Offering the same events twice changes nothing, but two copies of a branch with a τ may part ways.
            operands.sort_unstable();
            operands.dedup_by(|a, b| a == b && self.is_settled_offer(*a));
            if let [] | [_] = operands[..] {
                return Ok(operands.pop().unwrap_or(TermId::STOP));
            }
        } else {
            operands.extend_from_slice(&written);
            for operand in &mut operands[..active(&operator, written.len())] {
                *operand = self.canonical(*operand)?;
            }
            if self.conceals_already(&operator, operands[0]) {
                return Ok(operands[0]);
            }
        }
        Ok(if operands[..] == *written {
            term
        } else {
            self.evaluator.intern(Term::Apply(operator, operands.into()))
        })
    }

    /// Makes `(P ; Q) ; R` into `P ; (Q ; R)`, in which a step of `P` rebuilds one operator and not a tower of them.
    fn regroup(&mut self, first: TermId, last: TermId) -> Result<Option<TermId>> {
        let forced = self.evaluator.force(first)?;
        let Term::Apply(Operator::Sequence, inner) = self.evaluator.term(forced) else { return Ok(None) };
        let [head, second] = inner[..] else { return Ok(None) };
        let mut sequence =
            |left, right| self.evaluator.intern(Term::Apply(Operator::Sequence, [left, right].into()));
        let rest = sequence(second, last);
        let regrouped = sequence(head, rest);
        self.inside(first, forced, |compiler| compiler.canonical(regrouped)).map(Some)
    }

    /// Collects the branches of nested choices, without giving each inner choice a form of its own.
    fn gather_branches(&mut self, written: &[TermId], branches: &mut Vec<TermId>) -> Result<()> {
        for &branch in written {
            let forced = self.evaluator.force(branch)?;
            if let Term::Apply(Operator::ExternalChoice, inner) = self.evaluator.term(forced) {
                let inner = Rc::clone(inner);
                self.inside(branch, forced, |compiler| compiler.gather_branches(&inner, branches))?;
            } else if forced != TermId::STOP {
                branches.push(self.canonical(branch)?);
            }
            if branches.len() > MAX_BRANCHES {
                return Err(self.unguarded(branch, &format!("offers more than {MAX_BRANCHES} branches")));
            }
        }
        Ok(())
    }

    pub(super) fn is_settled_offer(&self, term: TermId) -> bool {
        match self.evaluator.term(term) {
            Term::Offer(row) => row.first().is_none_or(|first| first.0 != EventId::TAU),
            term => matches!(term, Term::Input(_)),
        }
    }

    /// Whether `operator` is a hiding that the hidings at the top of `operand` already include.
    fn conceals_already(&self, operator: &Operator, mut operand: TermId) -> bool {
        while let Term::Apply(inner @ (Operator::Hide(_) | Operator::Project(_)), below) =
            self.evaluator.term(operand)
            && matches!(operator, Operator::Hide(_) | Operator::Project(_))
        {
            if inner == operator {
                return true;
            }
            operand = below[0];
        }
        false
    }
}
