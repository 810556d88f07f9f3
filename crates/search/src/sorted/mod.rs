//! Sets of states as sorted, compressed runs, in memory or on disk. A set is never searched for one state. Many
//! states are sorted and looked up in one pass (delayed duplicate detection, after Stern and Dill, and Korf).
//!
//! Neighbours in a sorted run differ in few bytes, and only those are stored. Nothing is lost, so states stay exact.

mod bloom;
mod codec;
mod cursor;
mod files;
mod order;
mod page;
mod run;
mod set;

pub use bloom::Bloom;
pub use codec::BLOCK_STATES;
pub use page::Pages;
pub use run::Run;
pub use set::{Keep, Set, Sorter};
