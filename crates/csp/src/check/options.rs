//! How a check is run. None of this changes a verdict.

use std::sync::Arc;

use crate::monitor::{Monitor, Unlimited};

/// A way to decide an assertion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Technique {
    /// Breadth-first search of the whole product.
    #[default]
    Plain,
    /// Search of a stubborn set of moves from each state.
    Stubborn,
    /// Minimisation of the components, bottom up.
    Compose,
    /// Search that skips a pair when a harder one is known, so that the specification is not fully normalised.
    Antichain,
    /// Saturation of a decision diagram.
    Symbolic,
    /// Search that leaps over the internal moves that decide nothing.
    Confluence,
    /// Depth-first search for a divergence.
    DepthFirst,
}

impl Technique {
    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Stubborn => "stubborn",
            Self::Compose => "compose",
            Self::Antichain => "antichain",
            Self::Symbolic => "symbolic",
            Self::Confluence => "confluence",
            Self::DepthFirst => "depth-first",
        }
    }
}

/// Which reductions a check may use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, clap::ValueEnum)]
pub enum Reduce {
    /// Plain search first, then whichever reduction pays.
    #[default]
    Auto,
    /// The plain product of the components as they are written.
    None,
    /// Stubborn sets, wherever they are sound.
    Stubborn,
    /// Compositional minimisation, wherever it is sound.
    Compose,
    /// Antichains, wherever they are sound.
    Antichain,
    /// Decision diagrams, wherever they are sound.
    Symbolic,
}

/// The settings of a check.
#[derive(Clone)]
pub struct Options {
    /// Threads to search with, or 0 for one a core. Verdict, counts and trace do not depend on it.
    pub threads: usize,
    /// The reductions allowed.
    pub reduce: Reduce,
    /// The most counterexamples to give.
    pub counterexamples: usize,
    /// What hears of progress and sets limits.
    pub monitor: Arc<dyn Monitor>,
}

impl Default for Options {
    fn default() -> Self {
        Self { threads: 0, reduce: Reduce::Auto, counterexamples: 1, monitor: Arc::new(Unlimited) }
    }
}
