//! Ways to decide a claim about a network without visiting every state. Each ends in "it holds" or in a walk of
//! the network that it was given.

mod compose;
mod confluence;
mod exclusion;
mod guards;
mod movers;
mod observed;
mod priority;
mod reach;
mod sample;
mod stubborn;
mod symbolic;
pub(crate) mod symmetry;

pub(crate) use compose::{Composer, Residue, own_label};
pub(crate) use confluence::{confluent_rules, is_confluent};
pub(crate) use movers::{Interface, Movers};
pub(crate) use observed::Observed;
pub(crate) use sample::confluent_share;
pub(crate) use stubborn::{Closure, Stubborn};
pub(crate) use symbolic::{Ending, Observer, Symbolic, View};
