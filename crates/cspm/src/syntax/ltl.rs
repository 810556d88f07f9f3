//! Formulas of linear temporal logic, reduced to a few operators.

use crate::id;

id! {
    /// A part of a formula. Its operands have lower numbers.
    pub FormulaId
}

/// The most sets of events, and the most eventualities, in one formula. Each has a bit in a word.
pub const MAX_PROPOSITIONS: usize = u64::BITS as usize;

/// One operator. It is true or false at a position of a run: a state, with the step out of it if there is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Formula {
    /// Holds everywhere.
    True,
    /// The step is in the set of this index in [`Ltl::events`].
    Takes(usize),
    /// The state has a step in that set.
    Enables(usize),
    /// The state has no step.
    Deadlock,
    /// Negation.
    Not(FormulaId),
    /// Conjunction.
    And(FormulaId, FormulaId),
    /// There is a next position, and the operand holds there.
    Next(FormulaId),
    /// The second holds now or later, and the first holds until then.
    Until(FormulaId, FormulaId),
    /// There is a position before, and the operand holds there.
    Previous(FormulaId),
    /// The second holds now or held earlier, and the first has held ever after.
    Since(FormulaId, FormulaId),
}

/// Some steps of a process.
#[derive(Clone, Copy, Debug)]
pub enum Steps<E> {
    /// τ.
    Tau,
    /// ✓.
    Tick,
    /// The events of a set.
    In(E),
}

/// A premise that leaves out the runs which neglect some steps for ever.
#[derive(Clone, Copy, Debug)]
pub struct Fairness<E> {
    /// Whether being enabled again and again is enough to be owed a turn, and not only being enabled all the time.
    pub is_strong: bool,
    /// The steps. With none, the premise is made of each event separately.
    pub steps: Option<Steps<E>>,
}

/// A claim about every fair run. `E` stands for a set of events.
#[derive(Clone, Debug)]
pub struct Ltl<E> {
    /// The parts of the formula, operands first.
    pub parts: Vec<Formula>,
    /// The whole formula.
    pub root: FormulaId,
    /// The sets that it mentions.
    pub events: Vec<Steps<E>>,
    /// The other mentions of those sets, whose names an editor must know too.
    pub repeats: Vec<Steps<E>>,
    /// The premises.
    pub fairness: Vec<Fairness<E>>,
}

impl<E: Copy> Ltl<E> {
    /// The same claim, with each set of events replaced.
    pub fn try_map<T, X>(&self, mut change: impl FnMut(E) -> Result<Steps<T>, X>) -> Result<Ltl<T>, X> {
        let mut steps = |steps| match steps {
            Steps::Tau => Ok(Steps::Tau),
            Steps::Tick => Ok(Steps::Tick),
            Steps::In(set) => change(set),
        };
        let events = self.events.iter().map(|&set| steps(set)).collect::<Result<_, X>>()?;
        let repeats = self.repeats.iter().map(|&set| steps(set)).collect::<Result<_, X>>()?;
        let fairness = self.fairness.iter().map(|premise| {
            Ok(Fairness { is_strong: premise.is_strong, steps: premise.steps.map(&mut steps).transpose()? })
        });
        Ok(Ltl {
            parts: self.parts.clone(),
            root: self.root,
            events,
            repeats,
            fairness: fairness.collect::<Result<_, X>>()?,
        })
    }

    /// Every set of events in the formula and its premises.
    pub fn sets(&self) -> impl Iterator<Item = E> {
        let all = self
            .events
            .iter()
            .chain(&self.repeats)
            .copied()
            .chain(self.fairness.iter().filter_map(|premise| premise.steps));
        all.filter_map(|steps| if let Steps::In(set) = steps { Some(set) } else { None })
    }
}
