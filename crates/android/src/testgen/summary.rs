//! What became of each scenario.

use std::fmt;

use serde::Serialize;

use crate::text::units;

/// How a test gets to its last step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Way {
    /// By a route through the page objects.
    Route,
    /// By a route to the steps that prepare the last one, such as opening a menu.
    LeadIn,
    /// By the scenario's own steps, as the page objects give no route.
    OwnSteps,
    /// By the scenario's own steps, as was asked.
    Replay,
    /// The step needs no screen.
    Direct,
}

/// A test that stands for a scenario.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The test's file.
    pub file: String,
    /// The page object that it acts on.
    pub page: Option<String>,
    /// How it gets there.
    pub way: Way,
    /// Whether an earlier scenario gave the same test, so that none was written for this one.
    pub duplicate: bool,
    /// What the test lacks, and why.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// What became of one scenario.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ScenarioSummary {
    /// Where it came from.
    pub scenario: String,
    /// Its title.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The methods that it should cover.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub covers: Vec<String>,
    /// Its tests: at least one.
    pub tests: Vec<Outcome>,
}

/// What a run of the generator did.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// How many tests the folder now has.
    pub tests: usize,
    /// Every scenario, in order.
    pub scenarios: Vec<ScenarioSummary>,
    /// The files of an earlier run that were removed.
    pub removed: Vec<String>,
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for ScenarioSummary { scenario, tests, .. } in &self.scenarios {
            for Outcome { file, duplicate, note, .. } in tests {
                write!(out, "{scenario}: {}{file}", if *duplicate { "duplicate of " } else { "" })?;
                note.iter().try_for_each(|note| write!(out, " ({note})"))?;
                writeln!(out)?;
            }
        }
        self.removed
            .iter()
            .try_for_each(|file| writeln!(out, "removed {file}, which an earlier run wrote"))?;
        let outcomes = || self.scenarios.iter().flat_map(|account| &account.tests);
        let counted = |count: usize, noun: &str| units::counted(count as u64, noun);
        write!(out, "{} gave {}", counted(self.scenarios.len(), "scenario"), counted(self.tests, "test"))?;
        let ways = [
            (Way::Route, "by a route"),
            (Way::LeadIn, "by a route and a lead-in"),
            (Way::OwnSteps, "by the scenario's own steps"),
            (Way::Replay, "replayed"),
            (Way::Direct, "direct"),
        ];
        let counts =
            ways.map(|(way, words)| (outcomes().filter(|it| it.way == way && !it.duplicate).count(), words));
        for (at, (count, words)) in counts.into_iter().filter(|&(count, _)| count > 0).enumerate() {
            write!(out, "{} {count} {words}", if at == 0 { ':' } else { ',' })?;
        }
        writeln!(out, "; {} dropped", counted(outcomes().filter(|it| it.duplicate).count(), "duplicate"))
    }
}
