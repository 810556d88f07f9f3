//! How a check is run. None of this changes a verdict.

use std::str::FromStr;
use std::sync::Arc;

use crate::limits::Limits;
use crate::monitor::{Monitor, Unlimited};

/// A way to decide an assertion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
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
    /// Search of one state from each set that differ only by a permutation of values.
    Symmetry,
    /// Search that skips the internal moves that decide nothing.
    Confluence,
    /// Depth-first search for a divergence.
    DepthFirst,
    /// Search that keeps only the most promising states of each level, for a deep fault.
    Guided,
    /// Search in which each call of a thread is made as late as it can be, and each return as early.
    Movers,
    /// Search of pairs of states with the same trace, which decides determinism with no normal form.
    Pairs,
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
            Self::Symmetry => "symmetry",
            Self::Confluence => "confluence",
            Self::DepthFirst => "depth-first",
            Self::Guided => "guided",
            Self::Movers => "movers",
            Self::Pairs => "pairs",
        }
    }
}

/// Which reductions a check may use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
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
    /// Symmetry alone, wherever it can be proved.
    Symmetry,
    /// Late calls and early returns, wherever they are sound.
    Movers,
}

impl Reduce {
    /// Every choice.
    pub const ALL: &[Self] = &[
        Self::Auto,
        Self::None,
        Self::Stubborn,
        Self::Compose,
        Self::Antichain,
        Self::Symbolic,
        Self::Symmetry,
        Self::Movers,
    ];

    /// Its name, as `--reduce` takes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::None => "none",
            Self::Stubborn => "stubborn",
            Self::Compose => "compose",
            Self::Antichain => "antichain",
            Self::Symbolic => "symbolic",
            Self::Symmetry => "symmetry",
            Self::Movers => "movers",
        }
    }

    /// What it means, in one line.
    pub fn summary(self) -> &'static str {
        match self {
            Self::Auto => "Plain search first, then whichever reduction pays",
            Self::None => "The plain product of the components as they are written",
            Self::Stubborn => "Stubborn sets, wherever they are sound",
            Self::Compose => "Compositional minimisation, wherever it is sound",
            Self::Antichain => "Antichains, wherever they are sound",
            Self::Symbolic => "Decision diagrams, wherever they are sound",
            Self::Symmetry => "Symmetry alone, wherever it can be proved",
            Self::Movers => "Late calls and early returns, wherever they are sound",
        }
    }
}

/// A name that no [`Reduce`] has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected one of {}", itertools::join(Reduce::ALL.iter().map(|reduce| reduce.name()), ", "))]
#[non_exhaustive]
pub struct UnknownReduce;

impl FromStr for Reduce {
    type Err = UnknownReduce;

    fn from_str(name: &str) -> Result<Self, UnknownReduce> {
        Self::ALL.iter().copied().find(|reduce| reduce.name().eq_ignore_ascii_case(name)).ok_or(UnknownReduce)
    }
}

/// The settings of a check.
///
/// ```
/// use std::time::Duration;
///
/// use aeting::check::{Options, Reduce};
/// use aeting::limits::Limits;
///
/// let limits = Limits::default().with_timeout(Duration::from_secs(60));
/// let options = Options::default().with_reduce(Reduce::None).with_limits(limits);
/// assert_eq!(options.counterexamples, 1);
/// ```
#[derive(Clone)]
#[non_exhaustive]
pub struct Options {
    /// Threads to search with, or 0 for one a core. Verdict, counts and trace do not depend on it.
    pub threads: usize,
    /// The reductions allowed.
    pub reduce: Reduce,
    /// The most counterexamples to give.
    pub counterexamples: usize,
    /// When to give up. The limits start afresh for each check.
    pub limits: Limits,
    /// What else hears of progress, and can stop the check.
    pub monitor: Arc<dyn Monitor>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            threads: 0,
            reduce: Reduce::Auto,
            counterexamples: 1,
            limits: Limits::default(),
            monitor: Arc::new(Unlimited),
        }
    }
}

impl Options {
    /// Sets [`Self::threads`].
    #[must_use]
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Sets [`Self::reduce`].
    #[must_use]
    pub fn with_reduce(self, reduce: Reduce) -> Self {
        Self { reduce, ..self }
    }

    /// Sets [`Self::counterexamples`].
    #[must_use]
    pub fn with_counterexamples(self, counterexamples: usize) -> Self {
        Self { counterexamples, ..self }
    }

    /// Sets [`Self::limits`].
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Sets [`Self::monitor`].
    #[must_use]
    pub fn with_monitor(self, monitor: Arc<dyn Monitor>) -> Self {
        Self { monitor, ..self }
    }
}
