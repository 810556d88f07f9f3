//! A breadth-first search with an account of its work, so that it can be weighed against other ways to an answer.

use super::exploration::{Answer, Exploration, Problem};
use crate::eval::Result;
use crate::tuning::{COMPILER_WORK, LEVEL_WORK};

/// The work that a search has done, level by level.
#[derive(Default)]
pub(super) struct Pace {
    pub(super) spent: u64,
    /// The part of it that went into tabulating and normalising.
    pub(super) compiling: u64,
    /// The states expanded, over all restarts.
    expanded: u64,
    /// What the last level cost for each of its states.
    each: u64,
    /// Some plies, ever further apart, and the work up to each.
    history: Vec<(u64, u64)>,
}

impl Pace {
    /// The states expanded for each unit of work, apart from compiling, which every technique pays alike.
    pub(super) fn rate(&self) -> f64 {
        self.expanded.max(1) as f64 / (self.spent - self.compiling).max(1) as f64
    }

    /// About what the next level will cost.
    pub(super) fn next(&self, search: &Exploration) -> u64 {
        search.frontier().saturating_mul(self.each)
    }

    /// Expands a level. `pruning` then gives the work of the pruner, and how many moves it dropped.
    pub(super) fn advance(
        &mut self,
        search: &mut Exploration,
        problem: &mut Problem,
        pruning: impl FnOnce() -> (u64, u64),
    ) -> Result<Option<Answer>> {
        let (states, before, compiled) = (search.frontier(), search.counts(), problem.compiler.work());
        let answer = search.advance(problem)?;
        let (after, words) = (search.counts(), search.system.generator.layout.words as u64);
        let compiling = (problem.compiler.work() - compiled) * COMPILER_WORK;
        let (pruned, dropped) = pruning();
        let moves = after.transitions.saturating_sub(before.transitions) * (3 + words) / 4
            + dropped * (1 + words) / 8;
        let work = moves + states * (1 + 2 * words) + pruned + compiling;
        self.spent += LEVEL_WORK + work;
        self.compiling += compiling;
        self.expanded += states;
        self.each = work.div_ceil(states.max(1));
        if self.history.last().is_none_or(|&(ply, _)| after.plies > ply + ply / 16) {
            self.history.push((after.plies, self.spent));
        }
        Ok(answer)
    }

    /// The deepest ply that was reached with no more than so much work.
    pub(super) fn ply_within(&self, work: u64) -> u64 {
        let within = self.history.partition_point(|&(_, spent)| spent <= work);
        within.checked_sub(1).map_or(0, |last| self.history[last].0)
    }
}
