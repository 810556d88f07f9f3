//! A generalised Büchi automaton for the negation of a formula, by the tableau method. Its transitions are worked out
//! only for the letters that the process shows, so every proposition has a value and most branches close at once.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::propositions::Letter;
use crate::monitor::{Meter, Stop};
use crate::syntax::{Formula, FormulaId, Ltl};

/// A part of the formula, with the value that it must have.
type Obligation = (FormulaId, bool);

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct State {
    obligations: BTreeSet<Obligation>,
    /// Those of the remembered parts that held at the position before.
    held: BTreeSet<FormulaId>,
}

/// A transition.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Successor {
    pub(super) state: usize,
    /// The eventualities that it puts off. A run is accepted if none is put off for ever.
    pub(super) postponed: u64,
}

/// One way to meet the obligations of a position, as far as it has been worked out.
#[derive(Clone, Default)]
struct Branch {
    open: Vec<Obligation>,
    done: BTreeSet<Obligation>,
    /// The remembered parts whose values have been chosen.
    guessed: usize,
    next: State,
    postponed: u64,
}

/// State 0 is the initial one.
pub(super) struct Automaton {
    parts: Vec<Formula>,
    /// The parts whose values at one position a past operator reads at the next.
    remembered: Vec<FormulaId>,
    /// The sets of events that the formula tests for being enabled.
    pub(super) tested: u64,
    states: IndexSet<State, FxBuildHasher>,
}

impl Automaton {
    pub(super) fn new<E>(ltl: &Ltl<E>) -> Self {
        let (mut remembered, mut tested) = (Vec::new(), 0);
        for (index, part) in ltl.parts.iter().enumerate() {
            match *part {
                Formula::Previous(operand) => remembered.push(operand),
                Formula::Since(..) => remembered.push(FormulaId::new(index)),
                Formula::Enables(set) => tested |= 1 << set,
                _ => {}
            }
        }
        let initial = State { obligations: [(ltl.root, false)].into(), held: BTreeSet::new() };
        let states = IndexSet::from_iter([initial]);
        Self { parts: ltl.parts.clone(), remembered, tested, states }
    }

    /// A transition to a state that accepts nothing.
    pub(super) fn rejecting(&mut self) -> Successor {
        let root = FormulaId::new(0);
        let state = State { obligations: [(root, false), (root, true)].into(), held: BTreeSet::new() };
        Successor { state: self.states.insert_full(state).0, postponed: u64::MAX }
    }

    pub(super) fn state_count(&self) -> usize {
        self.states.len()
    }

    /// The transitions of a state on a letter. On the last letter of a run, there is one if the run is accepted.
    pub(super) fn successors(
        &mut self,
        state: usize,
        letter: Letter,
        meter: &mut Meter,
    ) -> Result<SmallVec<[Successor; 2]>, Stop> {
        let State { obligations, held } = self.states[state].clone();
        let mut branches = vec![Branch { open: obligations.into_iter().collect(), ..Branch::default() }];
        let mut row = SmallVec::<[Successor; 2]>::new();
        while let Some(mut branch) = branches.pop() {
            meter.charge(8 * self.parts.len() + row.len())?;
            if self.complete(&mut branch, &mut branches, letter, &held) {
                let (state, postponed) = (self.states.insert_full(branch.next).0, branch.postponed);
                // A cycle can take each of two ways to one state in turn, so it puts off only what both do.
                match row.iter_mut().find(|known| known.state == state) {
                    Some(known) => known.postponed &= postponed,
                    None => row.push(Successor { state, postponed }),
                }
            }
        }
        Ok(row)
    }

    /// Meets the open obligations of a branch, or finds that it cannot. The other side of each choice goes to `others`.
    fn complete(
        &self,
        branch: &mut Branch,
        others: &mut Vec<Branch>,
        letter: Letter,
        held: &BTreeSet<FormulaId>,
    ) -> bool {
        let mut fork = |branch: &Branch, instead: Obligation| {
            let mut other = branch.clone();
            other.open.push(instead);
            others.push(other);
        };
        loop {
            let Some((id, value)) = branch.open.pop() else {
                let Some(&part) = self.remembered.get(branch.guessed) else { return true };
                branch.guessed += 1;
                fork(branch, (part, false));
                branch.open.push((part, true));
                branch.next.held.insert(part);
                continue;
            };
            if branch.done.contains(&(id, !value)) {
                return false;
            }
            if !branch.done.insert((id, value)) {
                continue;
            }
            match (self.parts[id.index()], value) {
                (Formula::True, false) => return false,
                (Formula::Takes(set), _) if (letter.taken >> set & 1 == 1) != value => return false,
                (Formula::Enables(set), _) if (letter.enabled >> set & 1 == 1) != value => return false,
                (Formula::Deadlock, _) if letter.is_last != value => return false,
                (Formula::Previous(operand), _) if held.contains(&operand) != value => return false,
                (Formula::Next(_), true) if letter.is_last => return false,
                (
                    Formula::True
                    | Formula::Takes(_)
                    | Formula::Enables(_)
                    | Formula::Deadlock
                    | Formula::Previous(_),
                    _,
                ) => {}
                (Formula::Not(operand), _) => branch.open.push((operand, !value)),
                (Formula::Next(operand), _) => _ = branch.next.obligations.insert((operand, value)),
                (Formula::And(left, right), true) => branch.open.extend([(left, true), (right, true)]),
                (Formula::And(left, right), false) => {
                    fork(branch, (left, false));
                    branch.open.extend([(right, false), (left, true)]);
                }
                (Formula::Until(_, right), true) if letter.is_last => branch.open.push((right, true)),
                (Formula::Until(left, right), true) => {
                    fork(branch, (right, true));
                    branch.open.push((left, true));
                    branch.next.obligations.insert((id, true));
                    let earlier =
                        self.parts[..id.index()].iter().filter(|part| matches!(part, Formula::Until(..)));
                    branch.postponed |= 1 << earlier.count();
                }
                (Formula::Until(left, right), false) => {
                    branch.open.push((right, false));
                    fork(branch, (left, false));
                    branch.next.obligations.insert((id, false));
                }
                (Formula::Since(_, right), _) if !held.contains(&id) => branch.open.push((right, value)),
                (Formula::Since(left, right), true) => {
                    fork(branch, (right, true));
                    branch.open.push((left, true));
                }
                (Formula::Since(left, right), false) => branch.open.extend([(left, false), (right, false)]),
            }
        }
    }
}
