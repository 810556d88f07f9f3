//! The data of FDR's machine formats, key for key and in the order of its keys.

use std::collections::BTreeMap;

use serde::Serialize;

use super::behaviour::{Codes, Counterexample, Translator};
use super::{Dialect, Encoding, LICENCE, NOTICE};
use crate::check::{self, Outcome, Verdict};
use crate::report::text::{GONE, REMOVED};
use crate::suite::{Case, Entry, Printed, Record, Status};
use crate::syntax::{SourceMap, Span};

/// Writes the results of one script, whole or in frames. An event keeps its number from frame to frame.
#[derive(Default)]
pub struct Document {
    dialect: Dialect,
    codes: Codes,
}

#[derive(Serialize)]
struct File<'a, R> {
    copyright_notice: &'a str,
    license_type: &'a str,
    results: Vec<R>,
    print_statement_results: Vec<PrintResult<'a>>,
    file_name: String,
    event_map: BTreeMap<usize, &'a str>,
    warnings: [String; 0],
    errors: Vec<String>,
    /// The assertions that only the baseline has. FDR does not have this key.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    removed: Vec<String>,
    /// In a sweep, the values of its constants. FDR does not have this key.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    define: BTreeMap<String, String>,
}

#[derive(Serialize)]
struct AssertionResult<'a> {
    assertion_string: &'a str,
    errors: Vec<String>,
    #[serde(flatten)]
    decision: Option<Decision>,
    #[serde(flatten)]
    extension: Option<Extension>,
}

#[derive(Serialize)]
struct Decision {
    is_negated: u8,
    result: u8,
    visited_states: u64,
    visited_transitions: u64,
    visited_plys: u64,
    counterexamples: Vec<Counterexample>,
}

/// The keys that FDR does not have.
#[derive(Serialize)]
struct Extension {
    index: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    technique: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    symmetric_sets: Vec<SymmetricSet>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    symmetry_obstacles: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    baseline: Option<Status>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct SymmetricSet {
    values: Vec<String>,
    fields: Vec<String>,
}

#[derive(Serialize)]
struct Listed<'a> {
    assertion_string: &'a str,
    is_negated: u8,
    index: usize,
}

#[derive(Serialize)]
struct PrintResult<'a> {
    print_statement: &'a str,
    location: String,
    errors: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<&'a str>,
}

impl Document {
    /// A document with nothing in it yet.
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, codes: Codes::default() }
    }

    /// The object of a script, with these of its results.
    pub fn write(
        &mut self,
        record: &Record,
        cases: &[Case],
        prints: &[Printed],
        encoding: Encoding,
    ) -> String {
        let results = cases.iter().map(|case| self.result(case, &record.sources)).collect();
        encoding.encode(&self.file(record, results, prints))
    }

    /// The object of a script, with its selected assertions and no verdicts.
    pub fn list(&mut self, record: &Record, encoding: Encoding) -> String {
        let results = record.selected.iter().map(|Entry { index, assertion, .. }| Listed {
            assertion_string: &assertion.text,
            is_negated: assertion.negated.into(),
            index: *index,
        });
        encoding.encode(&self.file(record, results.collect(), &[]))
    }

    fn file<'a, R>(&'a mut self, record: &Record, results: Vec<R>, prints: &'a [Printed]) -> File<'a, R> {
        let gone = record.is_gone.then(|| format!("{}: {GONE}", record.name()));
        let lost = gone.into_iter().chain(record.removed.iter().map(|name| format!("{name}: {REMOVED}")));
        File {
            copyright_notice: NOTICE,
            license_type: LICENCE,
            results,
            print_statement_results: prints.iter().map(|print| printed(print, &record.sources)).collect(),
            file_name: record.path.display().to_string(),
            event_map: self.codes.take_used(),
            warnings: [],
            errors: record.errors.iter().map(|error| error.one_line(&record.sources)).chain(lost).collect(),
            removed: record.removed.clone(),
            define: record.swept.iter().cloned().collect(),
        }
    }

    fn result<'a>(&mut self, case: &'a Case, sources: &SourceMap) -> AssertionResult<'a> {
        let outcome = &case.outcome;
        AssertionResult {
            assertion_string: &outcome.assertion.text,
            errors: match &outcome.verdict {
                Verdict::Error(error) => vec![error.one_line(sources)],
                Verdict::Undecided(why) => vec![format!("undecided: {why}")],
                Verdict::Passed | Verdict::Failed => Vec::new(),
            },
            decision: outcome.holds().map(|holds| self.decision(outcome, holds)),
            extension: self.dialect.extended.then(|| Extension {
                index: case.index,
                technique: outcome.holds().map(|_| outcome.technique.name()),
                symmetric_sets: outcome
                    .symmetry
                    .sets
                    .iter()
                    .map(|set| SymmetricSet { values: set.values.clone(), fields: set.fields.clone() })
                    .collect(),
                symmetry_obstacles: outcome.symmetry.obstacles.clone(),
                baseline: case.recorded,
                warnings: outcome.warnings.iter().map(ToString::to_string).collect(),
            }),
        }
    }

    fn decision(&mut self, outcome: &Outcome, holds: bool) -> Decision {
        let (dialect, codes) = (self.dialect, &mut self.codes);
        let shown = outcome.counterexamples.iter().filter(|_| !dialect.brief);
        Decision {
            is_negated: outcome.assertion.negated.into(),
            result: holds.into(),
            visited_states: outcome.counts.states,
            visited_transitions: outcome.counts.transitions,
            visited_plys: outcome.counts.plies,
            counterexamples: shown
                .map(|source| Translator { source, dialect, codes }.translate(&outcome.assertion.property))
                .collect(),
        }
    }
}

fn printed<'a>(Printed { statement, value }: &'a Printed, sources: &SourceMap) -> PrintResult<'a> {
    PrintResult {
        print_statement: &statement.text,
        location: location(statement.span, sources),
        errors: match value {
            Ok(_) => Vec::new(),
            Err(check::Error::Script(refusal)) => refusal.lines(),
            Err(check::Error::Stopped(why)) => vec![format!("undecided: {why}")],
        },
        result: value.as_deref().ok(),
    }
}

/// `file:line:first-last`, for a span on one line.
fn location(span: Span, sources: &SourceMap) -> String {
    let length = sources.text(span).chars().count();
    sources.locate(span).map(|place| format!("{place}-{}", place.column + length)).unwrap_or_default()
}
