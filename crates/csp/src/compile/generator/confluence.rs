//! Moves that go on by confluent τ rules until none is enabled, so that a search never sees the states between.

use rustc_hash::FxHashSet;

use super::Tables;
use crate::compile::{Layout, LeafId, Network, Part};
use crate::lts::Transition;
use crate::monitor::{Meter, Stop};
use crate::search::{Comparer, Job, Moves, Width, dispatch};

/// The τ rules that are taken as part of the move that enables them.
pub(crate) struct ConfluentMoves {
    tables: Tables,
    /// For each rule, whether it can bring a leaf to a state that offers one of them.
    wakes: Vec<bool>,
}

impl ConfluentMoves {
    /// The rules that are `confluent` must form no cycle, and the network must be complete.
    pub(crate) fn new(network: &Network, layout: &Layout, confluent: &[bool]) -> Result<Self, Stop> {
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
        Ok(Self {
            tables: Tables::new(network, layout, &|rule| confluent[rule], &mut Meter::default())?,
            wakes,
        })
    }

    /// Moves each target, from the `from`th on, as far as these rules take it.
    #[inline(never)]
    pub(crate) fn settle<W: Width>(&self, width: W, from: usize, moves: &mut Moves) {
        let mut spare = moves.spare_moves.take().unwrap_or_default();
        dispatch(Settle { confluent: self, width, from, moves, spare: &mut spare });
        moves.spare_moves = Some(spare);
    }

    /// Moves the target of a move by `rule` as far as these rules take it, and tells `step` of each move.
    #[inline(always)]
    pub(crate) fn settle_one<W: Width>(
        &self,
        width: W,
        rule: u32,
        target: &mut [u64],
        spare: &mut Moves,
        mut step: impl FnMut(u32, &[u64]),
    ) {
        while self.wakes[rule as usize]
            && let Some(taken) = self.take_one(width, target, spare)
        {
            step(taken, target);
        }
    }

    /// Takes a move, if there is one, and gives its rule.
    #[inline(always)]
    fn take_one<W: Width>(&self, width: W, state: &mut [u64], spare: &mut Moves) -> Option<u32> {
        spare.set_len(0);
        match &self.tables {
            Tables::Masked(masked) => masked.expand_first(width, state, spare),
            tables => _ = tables.expand(width, state, spare),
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
            self.confluent.settle_one(self.width, rule, target, self.spare, |_, _| ());
        }
    }
}
