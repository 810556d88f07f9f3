//! The semantic models: what a check can observe of a process.

/// A semantic model of CSP.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Model {
    /// `T`: finite traces.
    Traces,
    /// `F`: traces and stable failures.
    Failures,
    /// `FD`: failures and divergences.
    FailuresDivergences,
    /// `V`: a trace, a stable refusal and then one event.
    Revivals,
    /// `VD`: revivals and divergences.
    RevivalsDivergences,
    /// `R`: a refusal before every event.
    RefusalTesting,
    /// `RD`: refusal testing and divergences.
    RefusalTestingDivergences,
}

impl Model {
    /// Every model, the coarsest first.
    pub const ALL: [Self; 7] = [
        Self::Traces,
        Self::Failures,
        Self::FailuresDivergences,
        Self::Revivals,
        Self::RevivalsDivergences,
        Self::RefusalTesting,
        Self::RefusalTestingDivergences,
    ];

    /// The letters that name the model in an assertion.
    pub fn tag(self) -> &'static str {
        match self {
            Self::Traces => "T",
            Self::Failures => "F",
            Self::FailuresDivergences => "FD",
            Self::Revivals => "V",
            Self::RevivalsDivergences => "VD",
            Self::RefusalTesting => "R",
            Self::RefusalTestingDivergences => "RD",
        }
    }

    /// Whether divergence is observed, and makes everything after it possible.
    pub fn sees_divergence(self) -> bool {
        matches!(
            self,
            Self::FailuresDivergences | Self::RevivalsDivergences | Self::RefusalTestingDivergences
        )
    }

    /// Whether what a stable state refuses is observed.
    pub fn sees_refusals(self) -> bool {
        self != Self::Traces
    }

    /// Whether events that follow a refusal are observed, so that minimal acceptances do not suffice.
    pub fn sees_past_refusals(self) -> bool {
        !matches!(self, Self::Traces | Self::Failures | Self::FailuresDivergences)
    }
}
