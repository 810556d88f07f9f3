//! Moves that go on by confluent τ rules until none is enabled, so that a search never sees the states between.

use std::sync::Arc;

use super::{Generator, Tables};
use crate::compile::{Network, RuleId, Step};
use crate::monitor::Stopped;
use crate::search::{Any, Comparer, Job, Moves, Width, dispatch};

impl Generator {
    /// Makes each move go on by the rules that are `confluent`. They must form no cycle, in a complete network.
    pub(crate) fn leap_by(&mut self, network: &Network, confluent: &[bool]) -> Result<(), Stopped> {
        let tables =
            confluent.contains(&true).then(|| Tables::new(network, &self.layout, &|rule| confluent[rule]));
        self.leaps = tables.transpose()?.map(Arc::new);
        Ok(())
    }

    /// This generator, with the leaps of another that has the same layout.
    pub(crate) fn leaping_as(self, other: &Self) -> Self {
        Self { leaps: other.leaps.clone(), ..self }
    }

    /// The steps of a move by a rule.
    pub(crate) fn steps(&self, network: &Network, source: &[u64], rule: u32, target: &[u64]) -> Vec<Step> {
        let Some(leaps) = &self.leaps else { return vec![self.step(network, rule, target)] };
        let (width, observer) = (Any(self.layout.words), self.layout.observer);
        let (mut source, mut moves, mut spare) = (source.to_vec(), Moves::default(), Moves::default());
        let observed = observer.get(width, target) as i32 - observer.get(width, &source) as i32;
        observer.add(width, &mut source, observed);
        self.tables.expand(width, &source, &mut moves);
        let leap = |(_, start): (u32, &[u64])| {
            let (mut state, mut steps) = (start.to_vec(), vec![self.step(network, rule, start)]);
            while let Some(rule) = leaps.take_one(width, &mut state, &mut spare) {
                steps.push(self.step(network, rule, &state));
            }
            (state == target).then_some(steps)
        };
        moves
            .iter(width)
            .filter(|&(label, _)| label == rule)
            .find_map(leap)
            .expect("the move was made this way")
    }

    /// The step by a rule to a state, with no leap.
    pub(crate) fn step(&self, network: &Network, rule: u32, target: &[u64]) -> Step {
        let parts = network.rules[rule as usize].parts.iter();
        let targets = parts.map(|part| self.layout.leaf_state(Any(self.layout.words), target, part.leaf));
        Step { rule: RuleId(rule), targets: targets.collect() }
    }
}

impl Tables {
    /// Moves each target, from the `from`th on, as far as these rules take it.
    #[inline(never)]
    pub(super) fn settle<W: Width>(&self, width: W, from: usize, moves: &mut Moves) {
        let mut spare = moves.spare_moves.take().unwrap_or_default();
        dispatch(Settle { tables: self, width, from, moves, spare: &mut spare });
        moves.spare_moves = Some(spare);
    }

    /// Takes a move, if there is one, and gives its rule.
    #[inline(always)]
    fn take_one<W: Width>(&self, width: W, state: &mut [u64], spare: &mut Moves) -> Option<u32> {
        spare.set_len(0);
        match self {
            Self::Masked(masked) => masked.expand_first(width, state, spare),
            Self::Driven(driven) => _ = driven.expand(width, state, spare),
        }
        let (rule, target) = spare.iter(width).next()?;
        state[..width.words()].copy_from_slice(target);
        Some(rule)
    }
}

struct Settle<'a, W> {
    tables: &'a Tables,
    width: W,
    from: usize,
    moves: &'a mut Moves,
    spare: &'a mut Moves,
}

impl<W: Width> Job for Settle<'_, W> {
    type Output = ();

    #[inline(always)]
    fn run(self, _: impl Comparer) {
        for (_, target) in self.moves.iter_mut(self.width, self.from) {
            while self.tables.take_one(self.width, target, self.spare).is_some() {}
        }
    }
}
