//! Tests whether one strategy covers significantly more of a change than another, from repeated runs of each.
//!
//! ```
//! use aeting::device::compare::{Comparison, Row};
//!
//! let row = |strategy: &str, covered| Row {
//!     app: "Shop".into(),
//!     changed_methods: Some(20),
//!     strategy: strategy.into(),
//!     run: String::new(),
//!     covered,
//! };
//! let rows: Vec<_> = (0..8).flat_map(|n| [row("aeting", 12 + n), row("monkey", n)]).collect();
//! let comparison = Comparison::new(&rows, "monkey")?;
//! assert!(comparison.apps[0].samples[0].test.is_some_and(|test| test.p_value < 0.001));
//! # Ok::<(), aeting::device::Error>(())
//! ```

mod report;
mod statistics;
mod table;

use indexmap::IndexMap;
use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

pub use statistics::{MannWhitney, Normality, ShapiroWilk};
pub use table::{Row, read, to_csv};

use super::{Error, coverage::Session};
use crate::text::inert;

/// Every strategy against the baseline, app by app. It prints as a text report.
#[derive(Debug)]
pub struct Comparison {
    /// The strategy that the others are tested against.
    pub baseline: String,
    /// The apps, in the order first met.
    pub apps: Vec<App>,
    /// The devices that the runs were made on, where they are known.
    pub sessions: Vec<Session>,
}

/// The runs on one app.
#[derive(Debug)]
pub struct App {
    /// Its name.
    pub name: String,
    /// The size of its change, if known.
    pub changed_methods: Option<u32>,
    /// One for each strategy, the baseline's last.
    pub samples: Vec<Sample>,
}

/// The runs of one strategy on one app.
#[derive(Debug)]
pub struct Sample {
    /// The strategy's name.
    pub strategy: String,
    /// Whether it is the baseline.
    pub is_baseline: bool,
    /// The methods covered in each run, sorted and not empty.
    pub covered: Vec<f64>,
    /// Whether they look normally distributed.
    pub normality: Normality,
    /// Whether they are greater than the baseline's, where this is another strategy and the app has both.
    pub test: Option<MannWhitney>,
    /// The same test the other way round: whether the baseline's are greater.
    pub reverse_test: Option<MannWhitney>,
}

impl Comparison {
    /// Groups `rows` by app and strategy, whatever their letter case and spacing, and tests each against `baseline`.
    pub fn new(rows: &[Row], baseline: &str) -> Result<Self, Error> {
        let Some(named) = rows.iter().find(|row| key(&row.strategy) == key(baseline)) else {
            let known = rows.iter().map(|row| &row.strategy).unique().join(", ");
            return Err(Error::Usage(match rows {
                [] => "the table has no runs".into(),
                _ => format!("no run has the baseline's strategy `{baseline}`: choose among {known}"),
            }));
        };
        let apps = group(rows, |row| &row.app).map(|rows| App::new(&rows, baseline)).try_collect()?;
        Ok(Self { baseline: named.strategy.clone(), apps, sessions: Vec::new() })
    }
}

impl App {
    fn new(rows: &[&Row], baseline: &str) -> Result<Self, Error> {
        let name = rows[0].app.clone();
        let sizes = rows.iter().filter_map(|row| row.changed_methods).unique().collect_vec();
        if let [one, other, ..] = sizes[..] {
            return Err(Error::Usage(format!(
                "{name} has runs on {one} changed methods and runs on {other}: give each change its own app name"
            )));
        }
        let sample = |rows: Vec<&Row>| {
            let covered = rows.iter().map(|row| row.covered).sorted().map(f64::from).collect_vec();
            Sample {
                strategy: rows[0].strategy.clone(),
                is_baseline: key(&rows[0].strategy) == key(baseline),
                normality: statistics::normality(&covered),
                covered,
                test: None,
                reverse_test: None,
            }
        };
        let mut samples = group(rows.iter().copied(), |row| &row.strategy).map(sample).collect_vec();
        samples.sort_by_key(|sample| sample.is_baseline);
        if let [others @ .., last] = &mut samples[..]
            && last.is_baseline
        {
            for other in others {
                other.test = Some(statistics::mann_whitney(&other.covered, &last.covered));
                other.reverse_test = Some(statistics::mann_whitney(&last.covered, &other.covered));
            }
        }
        Ok(Self { name, changed_methods: sizes.first().copied(), samples })
    }
}

impl Sample {
    /// The mean of the runs.
    pub fn mean(&self) -> f64 {
        statistics::mean(&self.covered)
    }

    /// The least, the lower quartile, the median, the upper quartile and the greatest.
    pub fn five_numbers(&self) -> [f64; 5] {
        [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| statistics::quantile(&self.covered, share))
    }
}

/// A name without the differences of letter case and spacing, so that its spellings compare equal.
fn key(name: &str) -> String {
    inert(name).nfkc().collect::<String>().to_lowercase().trim_end_matches('.').split_whitespace().join(" ")
}

fn group<'a>(
    rows: impl IntoIterator<Item = &'a Row>,
    name: fn(&Row) -> &str,
) -> impl Iterator<Item = Vec<&'a Row>> {
    let mut groups: IndexMap<String, Vec<&Row>> = IndexMap::new();
    for row in rows {
        groups.entry(key(name(row))).or_default().push(row);
    }
    groups.into_values()
}
