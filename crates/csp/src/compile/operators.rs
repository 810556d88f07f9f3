//! The operational rules of each operator, stated once. The term stepper applies them to its operands' transitions,
//! and flattening applies them to its operands' rules.
//!
//! ✓ is an ordinary event, except that no operator hides or renames it and every parallel synchronises on it. A
//! fault event is never hidden, renamed or held back.

use smallvec::{SmallVec, smallvec};

use crate::eval::{Evaluator, Operator, RelationId, Result, Tally};
use crate::ids::EventId;

/// What an operand can do: a transition or a rule.
pub(super) trait Action {
    fn event(&self) -> EventId;
}

/// What is left of an operator after it has fired.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Then {
    /// The operator, over its operands as they have moved.
    Stay,
    /// This operand alone.
    Become(usize),
}

/// An operand, and its actions on one event.
pub(super) type Take<'a, A> = (usize, &'a [A]);

/// When each of some operands takes one of the given actions, the operator shows `event`.
pub(super) struct Firing<'a, A> {
    pub(super) event: EventId,
    pub(super) takes: SmallVec<[Take<'a, A>; 2]>,
    pub(super) then: Then,
}

impl<A> Firing<'_, A> {
    /// Calls `visit` with each way to pick one action for each operand that takes part.
    pub(super) fn each_choice(&self, mut visit: impl FnMut(&[(usize, &A)]) -> Result<()>) -> Result<()> {
        let mut at: SmallVec<[usize; 4]> = smallvec![0; self.takes.len()];
        let mut picked: SmallVec<[_; 4]> =
            self.takes.iter().map(|(operand, all)| (*operand, &all[0])).collect();
        loop {
            visit(&picked)?;
            let Some(last) = (0..at.len()).rfind(|&take| at[take] + 1 < self.takes[take].1.len()) else {
                return Ok(());
            };
            at[last] += 1;
            at[last + 1..].fill(0);
            (last..at.len()).for_each(|take| picked[take].1 = &self.takes[take].1[at[take]]);
        }
    }
}

/// How many of an operator's operands, from the first, can move while it lasts.
pub(super) fn active(operator: &Operator, operands: usize) -> usize {
    match operator {
        Operator::Sliding | Operator::Sequence | Operator::Exception(_) => 1,
        _ => operands,
    }
}

/// Whether the operator can end by becoming one of its operands.
pub(super) fn switches(operator: &Operator) -> bool {
    !is_parallel(operator)
        && !matches!(operator, Operator::Hide(_) | Operator::Project(_) | Operator::Rename(_))
}

pub(super) fn is_parallel(operator: &Operator) -> bool {
    matches!(operator, Operator::Parallel(_) | Operator::Alphabetised(_) | Operator::Linked(_))
}

/// Whether the operator can hold back a move of an active operand.
pub(super) fn can_block(operator: &Operator) -> bool {
    is_parallel(operator)
        || matches!(operator, Operator::SynchronisingChoice(_) | Operator::SynchronisingInterrupt(_))
}

/// Everything that an operator can do, given the actions of its active operands, each ascending by event.
pub(super) fn firings<'a, A: Action>(
    evaluator: &mut Evaluator,
    operator: &Operator,
    operands: &[&'a [A]],
) -> Result<Vec<Firing<'a, A>>> {
    let mut offers = SmallVec::<[Take<'a, A>; 8]>::new();
    for (operand, actions) in operands.iter().enumerate() {
        offers.extend(actions.chunk_by(|a, b| a.event() == b.event()).map(|same| (operand, same)));
    }
    // The offers of each operand ascend, so those of a few are soon merged. Many are quicker to sort by their keys alone.
    match operands.len() {
        0 | 1 => {}
        2..8 => offers.sort_by_key(|(_, same)| same[0].event()),
        _ => offers.sort_by_cached_key(|(_, same)| same[0].event()),
    }
    let alphabets = match operator {
        Operator::Alphabetised(alphabets) => evaluator.tally(alphabets)?,
        _ => Tally::default(),
    };
    let mut out = Firings(Vec::with_capacity(offers.len() + 1));
    for takes in offers.chunk_by(|a, b| a.1[0].event() == b.1[0].event()) {
        match takes[0].1[0].event() {
            EventId::TAU => out.each(EventId::TAU, takes, |_| Then::Stay),
            EventId::TICK => out.terminate(operator, takes, operands.len()),
            event if evaluator.fault_of(event).is_some() => out.each(event, takes, |_| Then::Stay),
            _ => out.communicate(evaluator, operator, &alphabets, takes, operands)?,
        }
    }
    if *operator == Operator::Sliding {
        out.0.push(Firing { event: EventId::TAU, takes: SmallVec::new(), then: Then::Become(1) });
    }
    Ok(out.0)
}

struct Firings<'a, A>(Vec<Firing<'a, A>>);

impl<'a, A: Action> Firings<'a, A> {
    /// Each operand moves alone.
    fn each(&mut self, event: EventId, takes: &[Take<'a, A>], then: impl Fn(usize) -> Then) {
        self.0.extend(takes.iter().map(|&take| Firing { event, takes: smallvec![take], then: then(take.0) }));
    }

    /// The operands move together, if as many are willing as are needed.
    fn together(&mut self, event: EventId, takes: &[Take<'a, A>], needed: usize) {
        if takes.len() == needed {
            self.0.push(Firing { event, takes: takes.into(), then: Then::Stay });
        }
    }

    fn terminate(&mut self, operator: &Operator, takes: &[Take<'a, A>], operands: usize) {
        match operator {
            Operator::Sequence => self.each(EventId::TAU, takes, |_| Then::Become(1)),
            _ if switches(operator) => self.each(EventId::TICK, takes, Then::Become),
            _ => self.together(EventId::TICK, takes, operands),
        }
    }

    fn communicate(
        &mut self,
        evaluator: &mut Evaluator,
        operator: &Operator,
        tally: &Tally,
        takes: &[Take<'a, A>],
        operands: &[&'a [A]],
    ) -> Result<()> {
        use Operator::*;
        let (event, stay) = (takes[0].1[0].event(), |_| Then::Stay);
        match *operator {
            SynchronisingChoice(set) | SynchronisingInterrupt(set) | Parallel(set)
                if evaluator.contains(set, event) =>
            {
                self.together(event, takes, operands.len());
            }
            ExternalChoice | SynchronisingChoice(_) | Sliding => self.each(event, takes, Then::Become),
            Interrupt | SynchronisingInterrupt(_) => {
                self.each(event, takes, |operand| if operand == 0 { Then::Stay } else { Then::Become(1) });
            }
            Exception(set) if evaluator.contains(set, event) => self.each(event, takes, |_| Then::Become(1)),
            Hide(set) if evaluator.contains(set, event) => self.each(EventId::TAU, takes, stay),
            Project(set) if !evaluator.contains(set, event) => self.each(EventId::TAU, takes, stay),
            Sequence | Exception(_) | Hide(_) | Project(_) | Parallel(_) => self.each(event, takes, stay),
            Rename(relation) => match evaluator.images(relation, event)? {
                [] => self.each(event, takes, stay),
                images => images.iter().for_each(|&image| self.each(image, takes, stay)),
            },
            Alphabetised(ref alphabets) => {
                let owns = |operand: usize| evaluator.contains(alphabets[operand], event);
                let willing: SmallVec<[_; 4]> = takes.iter().copied().filter(|take| owns(take.0)).collect();
                if !willing.is_empty() {
                    self.together(event, &willing, evaluator.holders(tally, event)?);
                }
            }
            Linked(relation) => self.link(evaluator, relation, takes, operands[1])?,
        }
        Ok(())
    }

    fn link(
        &mut self,
        evaluator: &mut Evaluator,
        relation: RelationId,
        takes: &[Take<'a, A>],
        right: &'a [A],
    ) -> Result<()> {
        for &take in takes {
            let event = take.1[0].event();
            let linked = if take.0 == 0 {
                let partners = evaluator.images(relation, event)?;
                for &partner in partners {
                    let from = &right[right.partition_point(|action| action.event() < partner)..];
                    let same = &from[..from.partition_point(|action| action.event() == partner)];
                    if !same.is_empty() {
                        self.together(EventId::TAU, &[take, (1, same)], 2);
                    }
                }
                !partners.is_empty()
            } else {
                evaluator.is_image(relation, event)
            };
            if !linked {
                self.together(event, &[take], 1);
            }
        }
        Ok(())
    }
}
