//! A process as a tree of its components, stepped one transition at a time. It tells which components take part in a
//! transition and which event a τ hides, for a reader who walks through a process. Searches never use it.

use std::rc::Rc;

use super::operators::{Action, Then, active, firings, switches};
use super::{Compiler, Mode, descend};
use crate::eval::{Operator, Result, Term, TermId};
use crate::ids::EventId;

/// A state of a process, split at its parallel operators, hidings and renamings.
#[derive(Clone, Debug)]
pub(crate) enum Tree {
    /// A component, as it was called when it started and as it is now.
    Leaf {
        start: TermId,
        now: TermId,
    },
    Operator(Operator, Rc<[Tree]>),
}

/// One transition of a [`Tree`].
#[derive(Clone)]
pub(crate) struct Derivation {
    pub(crate) event: EventId,
    /// The same, or the event that a τ hides.
    pub(crate) revealed: EventId,
    /// Each component that takes part, as it was called when it started, with the state that it reaches.
    pub(crate) parts: Vec<(TermId, TermId)>,
    pub(crate) target: Tree,
}

impl Action for Derivation {
    fn event(&self) -> EventId {
        self.event
    }
}

impl Tree {
    /// The components that are running, from left to right: how each was called at its start, and its state.
    pub(crate) fn leaves(&self) -> Vec<(TermId, TermId)> {
        let (mut leaves, mut pending) = (Vec::new(), vec![self]);
        while let Some(tree) = pending.pop() {
            match tree {
                &Self::Leaf { start, now } => leaves.push((start, now)),
                Self::Operator(operator, operands) => {
                    pending.extend(operands[..active(operator, operands.len())].iter().rev());
                }
            }
        }
        leaves
    }
}

impl Compiler {
    /// Splits a process. A choice or a sequence stays one component unless a network is running inside it.
    pub(crate) fn tree(&mut self, written: TermId) -> Result<Tree> {
        self.spend(1)?;
        let leaf = |term| Tree::Leaf { start: term, now: term };
        // A term with a fault stays whole, and shows its fault when it is stepped.
        if self.canonical(written).is_err() {
            return Ok(leaf(written));
        }
        let Some(Term::Apply(operator, operands)) = self.evaluator.evaluated_term(written).cloned() else {
            return Ok(leaf(written));
        };
        let mut trees: Vec<_> = operands.iter().copied().map(leaf).collect();
        for (tree, &operand) in trees.iter_mut().zip(&operands[..active(&operator, operands.len())]) {
            *tree = descend(|| self.tree(operand))?;
        }
        let is_sequential = switches(&operator) && trees.iter().all(|tree| matches!(tree, Tree::Leaf { .. }));
        Ok(if is_sequential { leaf(written) } else { Tree::Operator(operator, trees.into()) })
    }

    /// The process that a tree stands for.
    pub(crate) fn term_of(&mut self, tree: &Tree) -> Result<TermId> {
        let term = match tree {
            &Tree::Leaf { now, .. } => now,
            Tree::Operator(operator, operands) => {
                let operand = |(index, tree): (usize, &Tree)| match *tree {
                    Tree::Leaf { now, .. } if index >= active(operator, operands.len()) => Ok(now),
                    _ => descend(|| self.term_of(tree)),
                };
                let operands = operands.iter().enumerate().map(operand).collect::<Result<_>>()?;
                self.evaluator.intern(Term::Apply(operator.clone(), operands))
            }
        };
        self.settle(term)
    }

    /// The transitions of a tree, ascending by event.
    pub(crate) fn derivations(&mut self, tree: &Tree, mode: Mode) -> Result<Vec<Derivation>> {
        let (operator, operands) = match tree {
            &Tree::Leaf { start, now } => {
                let derive = |compiler: &mut Self, (event, now)| {
                    let target = match compiler.tree(now)? {
                        Tree::Leaf { .. } => Tree::Leaf { start, now },
                        network => network,
                    };
                    Ok(Derivation { event, revealed: event, parts: vec![(start, now)], target })
                };
                return self.step(now, mode)?.iter().map(|&transition| derive(self, transition)).collect();
            }
            Tree::Operator(operator, operands) => (operator, operands),
        };
        let running = operands[..active(operator, operands.len())].iter();
        let rows =
            running.map(|operand| descend(|| self.derivations(operand, mode))).collect::<Result<Vec<_>>>()?;
        let rows: Vec<_> = rows.iter().map(Vec::as_slice).collect();
        let mut all = Vec::new();
        for firing in firings(&mut self.evaluator, operator, &rows)? {
            firing.each_choice(|picked| {
                let mut moved = operands.to_vec();
                picked.iter().for_each(|(operand, taken)| moved[*operand] = taken.target.clone());
                let target = match firing.then {
                    _ if firing.event == EventId::TICK => self.tree(TermId::STOP)?,
                    Then::Stay => Tree::Operator(operator.clone(), moved.into()),
                    Then::Become(kept) if picked.iter().any(|pick| pick.0 == kept) => moved.swap_remove(kept),
                    Then::Become(kept) => match moved.swap_remove(kept) {
                        Tree::Leaf { now, .. } => self.tree(now)?,
                        running => running,
                    },
                };
                let inner = picked.first().map_or(EventId::TAU, |(_, taken)| taken.revealed);
                let revealed = if firing.event == EventId::TAU { inner } else { firing.event };
                let parts = picked.iter().flat_map(|(_, taken)| &taken.parts).copied().collect();
                all.push(Derivation { event: firing.event, revealed, parts, target });
                self.spend(4 + operands.len())
            })?;
        }
        all.sort_by_key(|derivation| derivation.event);
        Ok(all)
    }
}
