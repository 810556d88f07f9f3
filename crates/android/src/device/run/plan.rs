//! What a run is to do, and what came of each test: the values that the journal stores.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::device::coverage::{Crash, MethodId, Outcome};

/// A way to exercise the app.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Strategy {
    /// The tests, each with its Monkey.
    Aeting,
    /// The tests alone.
    AetingNoMonkey,
    /// Monkey alone, from the launcher.
    Monkey,
}

/// One repetition of one strategy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Round {
    /// The strategy.
    pub strategy: Strategy,
    /// Which of that strategy's runs it is, from 1.
    pub run: u32,
}

/// The choices that hold for every round, and again when a run resumes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Settings {
    /// What every Monkey's seed is derived from.
    pub seed: u32,
    /// The events of one release of Monkey.
    pub events: u32,
    /// Whether the app's data is cleared before each round.
    pub fresh: bool,
    /// The time of a Monkey round. Without it, each gets the time of the AETing round of its number.
    pub monkey_seconds: Option<f64>,
}

/// What one command set out to do.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Plan {
    pub rounds: Vec<Round>,
    pub tests: Vec<String>,
    pub settings: Settings,
    /// The fingerprints of the APK that was installed, and of the build that it was made from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub builds: Vec<u64>,
}

/// One test, or one release of Monkey, on one device.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    /// The round that it was part of.
    pub round: Round,
    /// Its name.
    pub test: String,
    /// The device.
    pub serial: String,
    /// Its Monkey's seed.
    pub seed: u32,
    /// How it ended.
    pub outcome: Outcome,
    /// Why it did not pass. The first line is a summary.
    pub message: String,
    /// How long it took.
    pub seconds: f64,
    /// The methods that ran, each with the seconds until it first did.
    pub hits: Vec<(MethodId, Option<f64>)>,
    /// The app's crashes and freezes.
    pub crashes: Vec<Crash>,
    /// The changed methods that the test says it covers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub claims: Vec<MethodId>,
    /// Those that it says it may cover, depending on the app's data.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aims: Vec<MethodId>,
    /// The screenshot and the view hierarchy of a failure, as paths in the folder of results.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<String>,
}

impl Strategy {
    /// Every strategy.
    pub const ALL: [Self; 3] = [Self::Aeting, Self::AetingNoMonkey, Self::Monkey];

    /// Its name on the command line and in tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::Aeting => "aeting",
            Self::AetingNoMonkey => "aeting-no-monkey",
            Self::Monkey => "monkey",
        }
    }
}

impl FromStr for Strategy {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|strategy| strategy.name() == name);
        found.ok_or_else(|| format!("expected one of {}", Self::ALL.map(Self::name).join(", ")))
    }
}

impl fmt::Display for Round {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} run {}", self.strategy.name(), self.run)
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self { seed: 1, events: 500, fresh: false, monkey_seconds: None }
    }
}

impl Settings {
    /// The seed of a test's Monkey: the same on any device and in any order, and never 0, which tells Monkey
    /// to pick its own.
    pub(super) fn seed_of(&self, round: Round, test: &str) -> u32 {
        let fnv = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        format!("{} {} {test}", self.seed, round.run).bytes().fold(0x811c_9dc5, fnv) % i32::MAX as u32 + 1
    }
}
