//! Moves that go on by confluent τ rules until none is enabled, so that a search never sees the states between.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Generator, Tables};
use crate::compile::{Layout, LeafId, Network, Part, RuleId, Step};
use crate::lts::Transition;
use crate::monitor::Stop;
use crate::search::{Any, Comparer, Job, Moves, Width, dispatch};

/// The τ rules that are taken as part of the move that enables them.
pub(super) struct ConfluentMoves {
    tables: Tables,
    /// For each rule, whether it can bring a leaf to a state that offers one of them.
    wakes: Vec<bool>,
}

impl Generator {
    /// Makes each move go on by the rules that are `confluent`. They must form no cycle, in a complete network.
    pub(crate) fn skip_confluent(&mut self, network: &Network, confluent: &[bool]) -> Result<(), Stop> {
        let skipped =
            confluent.contains(&true).then(|| ConfluentMoves::new(network, &self.layout, confluent));
        self.confluent = skipped.transpose()?.map(Arc::new);
        Ok(())
    }

    /// This generator, with the leaps of another that has the same layout.
    pub(crate) fn skipping_as(self, other: &Self) -> Self {
        Self { confluent: other.confluent.clone(), ..self }
    }

    /// The steps of a move by a rule.
    pub(crate) fn steps(&self, network: &Network, source: &[u64], rule: u32, target: &[u64]) -> Vec<Step> {
        let Some(skipped) = &self.confluent else { return vec![self.step(network, rule, target)] };
        let (width, observer) = (Any(self.layout.words), self.layout.observer);
        let (mut source, mut moves, mut spare) = (source.to_vec(), Moves::default(), Moves::default());
        let observed = observer.get(width, target) as i32 - observer.get(width, &source) as i32;
        observer.add(width, &mut source, observed);
        self.tables.expand(width, &source, &mut moves);
        let unfold = |(_, start): (u32, &[u64])| {
            let (mut state, mut steps) = (start.to_vec(), vec![self.step(network, rule, start)]);
            while skipped.wakes[rule as usize]
                && let Some(rule) = skipped.take_one(width, &mut state, &mut spare)
            {
                steps.push(self.step(network, rule, &state));
            }
            (state == target).then_some(steps)
        };
        moves
            .iter(width)
            .filter(|&(label, _)| label == rule)
            .find_map(unfold)
            .expect("the move was made this way")
    }

    /// The step by a rule to a state, with no leap.
    pub(crate) fn step(&self, network: &Network, rule: u32, target: &[u64]) -> Step {
        let parts = network.rules[rule as usize].parts.iter();
        let targets = parts.map(|part| self.layout.leaf_state(Any(self.layout.words), target, part.leaf));
        Step { rule: RuleId(rule), targets: targets.collect() }
    }
}

impl ConfluentMoves {
    fn new(network: &Network, layout: &Layout, confluent: &[bool]) -> Result<Self, Stop> {
        let chosen = network.rules.iter().zip(confluent).filter(|(_, confluent)| **confluent);
        let (wanted, mut waking): (FxHashSet<Part>, FxHashSet<Part>) =
            (chosen.flat_map(|(rule, _)| rule.parts.iter().copied()).collect(), FxHashSet::default());
        for (leaf, lts) in (0..).map(LeafId).zip(&network.leaves) {
            let part = |step: &Transition| Part { leaf, event: step.event };
            let ready: Vec<_> = lts
                .states()
                .map(|state| lts.row(state).iter().any(|step| wanted.contains(&part(step))))
                .collect();
            for state in lts.states() {
                waking.extend(
                    lts.row(state)
                        .iter()
                        .filter(|step| step.target != state && ready[step.target.index()])
                        .map(part),
                );
            }
        }
        let wakes =
            network.rules.iter().map(|rule| rule.parts.iter().any(|part| waking.contains(part))).collect();
        Ok(Self { tables: Tables::new(network, layout, &|rule| confluent[rule])?, wakes })
    }

    /// Moves each target, from the `from`th on, as far as these rules take it.
    #[inline(never)]
    pub(super) fn settle<W: Width>(&self, width: W, from: usize, moves: &mut Moves) {
        let mut spare = moves.spare_moves.take().unwrap_or_default();
        dispatch(Settle { confluent: self, width, from, moves, spare: &mut spare });
        moves.spare_moves = Some(spare);
    }

    /// Takes a move, if there is one, and gives its rule.
    #[inline(always)]
    fn take_one<W: Width>(&self, width: W, state: &mut [u64], spare: &mut Moves) -> Option<u32> {
        spare.set_len(0);
        match &self.tables {
            Tables::Masked(masked) => masked.expand_first(width, state, spare),
            Tables::Driven(driven) => _ = driven.expand(width, state, spare),
        }
        let (rule, target) = spare.iter(width).next()?;
        state[..width.words()].copy_from_slice(target);
        Some(rule)
    }
}

struct Settle<'a, W> {
    confluent: &'a ConfluentMoves,
    width: W,
    from: usize,
    moves: &'a mut Moves,
    spare: &'a mut Moves,
}

impl<W: Width> Job for Settle<'_, W> {
    type Output = ();

    #[inline(always)]
    fn run(self, _: impl Comparer) {
        for (rule, target) in self.moves.iter_mut(self.width, self.from) {
            while self.confluent.wakes[rule as usize]
                && self.confluent.take_one(self.width, target, self.spare).is_some()
            {}
        }
    }
}
