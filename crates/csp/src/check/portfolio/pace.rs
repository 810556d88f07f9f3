//! The work of a breadth-first search, so that it can be weighed against other ways to an answer.

use crate::tuning::LEVEL_WORK;

/// The work that a search has done, level by level and over all its restarts.
#[derive(Default)]
pub(in crate::check) struct Pace {
    pub(in crate::check) spent: u64,
    /// The part of it that went into tabulating and normalising.
    pub(in crate::check) compiling: u64,
    /// What the last level cost for each of its states.
    pub(in crate::check) each: u64,
    expanded: u64,
    /// Some plies, ever further apart, and the work up to each.
    history: Vec<(u64, u64)>,
}

impl Pace {
    /// Books a level of so many states, which has brought the search to a ply.
    pub(in crate::check) fn book(&mut self, states: u64, ply: u64, searching: u64, compiling: u64) {
        self.spent += LEVEL_WORK + searching + compiling;
        self.compiling += compiling;
        self.expanded += states;
        self.each = (searching + compiling).div_ceil(states.max(1));
        if self.history.last().is_none_or(|&(last, _)| ply > last + last / 16) {
            self.history.push((ply, self.spent));
        }
    }

    /// The states expanded for each unit of work, apart from compiling, which every technique pays alike.
    pub(in crate::check) fn rate(&self) -> f64 {
        self.expanded.max(1) as f64 / (self.spent - self.compiling).max(1) as f64
    }

    /// The work to twice the depth so far, if that grows by the same factor as it did from half the depth.
    pub(in crate::check) fn projection(&self) -> u64 {
        let Some(&(ply, spent)) = self.history.last() else { return 0 };
        let halfway = self.history.partition_point(|&(earlier, _)| 2 * earlier < ply);
        spent.saturating_mul(spent / self.history[halfway].1)
    }

    /// The deepest ply that was reached with no more than so much work.
    pub(in crate::check) fn ply_within(&self, work: u64) -> u64 {
        let within = self.history.partition_point(|&(_, spent)| spent <= work);
        within.checked_sub(1).map_or(0, |last| self.history[last].0)
    }
}
