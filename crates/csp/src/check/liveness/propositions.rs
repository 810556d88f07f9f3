//! What each event means to a formula and to its fairness premises.

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use crate::eval::{Evaluator, EventSetId};
use crate::ids::EventId;
use crate::syntax::{Ltl, Steps};

/// What a formula can see of one position of a run. The masks have a bit for each of its sets of events.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Letter {
    pub(super) taken: u64,
    pub(super) enabled: u64,
    pub(super) is_last: bool,
}

/// A *constraint* is one premise, or for `WEF` and `SEF` its instance for one event.
#[derive(Default)]
pub(super) struct Propositions {
    /// By event, the sets of the formula that it is in.
    masks: Vec<u64>,
    /// By event, the constraints that it serves.
    constraints: Vec<Vec<usize>>,
    /// By constraint.
    pub(super) is_strong: Vec<bool>,
}

impl Propositions {
    pub(super) fn new(ltl: &Ltl<EventSetId>, evaluator: &Evaluator, events: &[EventId]) -> Self {
        let events = events.iter().copied().sorted_unstable().dedup().collect_vec();
        let count = events.last().map_or(0, |last| last.index() + 1);
        let members = |steps: Steps<EventSetId>| {
            events.iter().filter(move |&&event| match steps {
                Steps::Tau => event == EventId::TAU,
                Steps::Tick => event == EventId::TICK,
                Steps::In(set) => event > EventId::TICK && evaluator.contains(set, event),
            })
        };
        let (mut masks, mut constraints, mut is_strong) =
            (vec![0; count], vec![Vec::new(); count], Vec::new());
        for (bit, &steps) in ltl.events.iter().enumerate() {
            members(steps).for_each(|event| masks[event.index()] |= 1 << bit);
        }
        for premise in &ltl.fairness {
            let groups = match premise.steps {
                Some(steps) => vec![members(steps).collect_vec()],
                None => events.iter().map(|event| vec![event]).collect(),
            };
            for group in groups {
                group.iter().for_each(|event| constraints[event.index()].push(is_strong.len()));
                is_strong.push(premise.is_strong);
            }
        }
        Self { masks, constraints, is_strong }
    }

    /// The sets of the formula that any of these events is in.
    pub(super) fn mask(&self, events: impl IntoIterator<Item = EventId>) -> u64 {
        events.into_iter().fold(0, |mask, event| mask | self.masks[event.index()])
    }

    pub(super) fn serves(&self, event: EventId, constraint: usize) -> bool {
        self.constraints[event.index()].contains(&constraint)
    }

    /// The constraints that are broken by a run which for ever visits just these states. Each is given as the events
    /// that it enables and those that the run takes from it.
    pub(super) fn neglected<E, T>(&self, states: impl Iterator<Item = (E, T)>) -> Vec<usize>
    where
        E: IntoIterator<Item = EventId>,
        T: IntoIterator<Item = EventId>,
    {
        let count = self.is_strong.len();
        if count == 0 {
            return Vec::new();
        }
        let [mut ever, mut always, mut served, mut here] =
            [(); 4].map(|()| FixedBitSet::with_capacity(count));
        always.insert_range(..);
        let constraints = |event: EventId| self.constraints[event.index()].iter().copied();
        for (enabled, taken) in states {
            here.clear();
            here.extend(enabled.into_iter().flat_map(constraints));
            served.extend(taken.into_iter().flat_map(constraints));
            ever.union_with(&here);
            always.intersect_with(&here);
        }
        ever.difference(&served)
            .filter(|&constraint| self.is_strong[constraint] || always[constraint])
            .collect()
    }
}
