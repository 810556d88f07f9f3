//! Level-synchronous breadth-first search over exact packed states. It knows no CSP: a [`Space`] gives the
//! successors of a state, and says which states are bad.
//!
//! The levels are sets, and every choice made among their members takes the least, so counts and paths are the
//! same at any number of threads or ranks, and wherever the states are kept.

mod block;
mod cluster;
mod cycle;
mod exchange;
mod found;
mod lasso;
mod levels;
pub mod monitor;
mod moves;
mod outboxes;
mod partition;
mod path;
mod recent;
mod sorted;
mod storage;
mod store;
mod tables;
mod threads;
mod width;
mod words;

pub use block::{Comparer, Job, dispatch};
pub use cluster::{Cluster, Transport};
pub use levels::Search;
pub use moves::{MAX_MOVES, Moves, Origin};
pub use partition::hash;
pub use path::Path;
pub use storage::Storage;
pub use threads::{Team, available_threads, share};
pub use width::{Any, Narrow, Width};

/// The most narrow states that a space is asked to expand at once.
pub const BATCH: usize = 64;

/// What expanding one state showed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expansion {
    /// Its moves were appended.
    Done,
    /// It is one of the states sought. The search does not go past it.
    Bad,
    /// The space must be extended before the state can be expanded.
    Pending,
}

/// A graph of packed states.
pub trait Space: Sync {
    /// Appends the moves of `state`. They count only if the answer is [`Expansion::Done`].
    fn expand<W: Width>(&self, width: W, state: &[u64], moves: &mut Moves) -> Expansion;

    /// Replaces the moves by those of a batch, if that is quicker and every state is [`Expansion::Done`].
    #[inline(always)]
    fn expand_all<W: Width>(&self, _width: W, _states: &[u64], _moves: &mut Moves) -> bool {
        false
    }
}
