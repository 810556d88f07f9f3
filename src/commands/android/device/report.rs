//! The options of a report: its file, its form, and the coverage that it must show.

use std::path::PathBuf;

use crate::device::coverage::Coverage;

use super::{change::Change, output::implied};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Html,
    #[value(alias = "md")]
    Markdown,
}

#[derive(clap::Args)]
pub struct Output {
    /// The form of the report [default: by the ending of --out, or else text]
    #[arg(long, short, value_enum)]
    format: Option<Format>,
    /// Write the report to this file
    #[arg(long, short, value_name = "FILE")]
    pub out: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct Gate {
    /// Exit with 1 if less than this share of the changed methods ran
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    fail_under: Option<f64>,
}

impl Output {
    pub fn format(&self) -> Format {
        self.format.or_else(|| implied(self.out.as_deref())).unwrap_or(Format::Text)
    }
}

impl Gate {
    /// Whether the coverage is enough. If not, it says why. `change` is the one that the command was given, which
    /// may tell more than results that were stored earlier.
    pub fn passes(&self, coverage: &Coverage, change: Option<&Change>) -> bool {
        let Some(least) = self.fail_under else { return true };
        let unreliable =
            change.and_then(|change| change.target.unreliable()).or(coverage.target().unreliable());
        if let Some(reason) = unreliable {
            eprintln!("--fail-under does not pass, as the comparison of the builds is unreliable: {reason}");
        } else if coverage.target().is_empty() {
            eprintln!("--fail-under does not pass, as there is no changed method to cover.");
        } else if coverage.percent() < least {
            eprintln!("Coverage is under the {least}% that --fail-under asks for.");
        } else {
            return true;
        }
        false
    }
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let share = text.trim_end_matches('%').parse().ok();
    share.filter(|share| (0.0..=100.0).contains(share)).ok_or("expected a number from 0 to 100")
}
