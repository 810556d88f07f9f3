//! Decides comparisons of abstract values, where they can be decided.

use itertools::iproduct;

use super::{Atom, Effect, Machine, Role, Value};
use crate::android::dex::{Comparison, Instruction, Op};

impl<'p> Machine<'p> {
    /// Where a conditional jump may go, and whether it may fall through.
    pub(super) fn branch(&mut self, instruction: &Instruction, operands: &[Value]) -> (Vec<usize>, bool) {
        let tests: Vec<_> = match (&instruction.op, operands) {
            (&Op::If(comparison), &[a, b]) => vec![self.decide(comparison, a, b)],
            (&Op::If(comparison), &[a]) => {
                let zero = self.values.one(Atom::Int(0));
                vec![self.decide(comparison, a, zero)]
            }
            (Op::Switch(keys), &[a]) => (keys.iter())
                .map(|&key| {
                    let key = self.values.one(Atom::Int(key));
                    self.decide(Comparison::Eq, a, key)
                })
                .collect(),
            _ => return (instruction.targets.to_vec(), true),
        };
        let taken = tests.iter().zip(&instruction.targets).filter(|(test, _)| **test != Some(false));
        (taken.map(|(_, &target)| target).collect(), !tests.contains(&Some(true)))
    }

    /// The outcome of a comparison, if it is the same for all that the two values may be.
    pub(super) fn decide(&mut self, comparison: Comparison, a: Value, b: Value) -> Option<bool> {
        let (left, right) = (self.values.atoms(a), self.values.atoms(b));
        let is_equality = matches!(comparison, Comparison::Eq | Comparison::Ne);
        for (atoms, other) in [(&left, b), (&right, a)] {
            if is_equality && atoms.contains(&Atom::Probe) {
                self.emit(Effect::Compare(other));
            }
        }
        // A field that is assigned a widget is taken to hold it by the time of any input, so two widgets are
        // compared even if their values are open.
        let are_widgets = left.iter().chain(&right).all(|&atom| self.is_widget(atom));
        if !are_widgets && (self.values.is_open(a) || self.values.is_open(b)) {
            return None;
        }
        let mut outcomes = iproduct!(&left, &right).map(|(&a, &b)| match (a, b) {
            (Atom::Int(a), Atom::Int(b)) => Some(comparison.holds(a, b)),
            _ if is_equality => {
                equal(a.min(b), a.max(b), are_widgets).map(|equal| equal == (comparison == Comparison::Eq))
            }
            _ => None,
        });
        let first = outcomes.next()??;
        outcomes.all(|outcome| outcome == Some(first)).then_some(first)
    }

    fn is_widget(&self, atom: Atom) -> bool {
        match atom {
            Atom::Object(object) => matches!(self.object(object).role, Role::View | Role::MenuItem),
            _ => matches!(atom, Atom::View(_) | Atom::Preference(_) | Atom::Probe),
        }
    }

    /// The `what` of a message, or the code of a key event.
    pub(super) fn code_of(&mut self, holder: Value) -> Value {
        self.values.map(holder, |_, atom| match atom {
            Atom::Coded(code) => Some(Atom::Int(code)),
            _ => (atom == Atom::Probe).then_some(atom),
        })
    }
}

/// Whether two atoms, in their sorted order, are equal.
fn equal(a: Atom, b: Atom, are_widgets: bool) -> Option<bool> {
    match (a, b) {
        (_, Atom::Probe) => (a != b).then_some(false),
        (Atom::Text(_), Atom::Text(_))
        | (Atom::Class(_), Atom::Class(_))
        | (Atom::View(_), Atom::View(_))
        | (Atom::Preference(_), Atom::Preference(_)) => Some(a == b),
        (Atom::Object(_), Atom::Object(_)) if are_widgets && a != b => Some(false),
        (Atom::Int(0), Atom::Text(_) | Atom::Class(_) | Atom::Object(_) | Atom::Delivered(_)) => Some(false),
        _ => None,
    }
}
