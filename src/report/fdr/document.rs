//! The data of FDR's machine formats, key for key.

use serde_json::{Map, Value, json};

use super::behaviour::{Codes, Translator};
use super::{Dialect, Encoding, LICENCE, NOTICE};
use crate::check::{self, Verdict};
use crate::suite::{Case, Entry, Printed, Record};
use crate::syntax::{SourceMap, Span};

/// Writes the results of one script, whole or in frames. An event keeps its number from frame to frame.
#[derive(Default)]
pub struct Document {
    dialect: Dialect,
    codes: Codes,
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
    pub fn list(&self, record: &Record, encoding: Encoding) -> String {
        let listed = |Entry { index, assertion, .. }: &Entry| json!({ "assertion_string": assertion.text, "is_negated": u8::from(assertion.negated), "index": index });
        encoding.encode(&self.file(record, record.selected.iter().map(listed).collect(), &[]))
    }

    fn file(&self, record: &Record, results: Value, prints: &[Printed]) -> Value {
        let events = self.codes.used().map(|(code, name)| (code.to_string(), json!(name)));
        let mut file = json!({
            "copyright_notice": NOTICE,
            "license_type": LICENCE,
            "results": [],
            "print_statement_results": Value::from_iter(prints.iter().map(|print| printed(print, &record.sources))),
            "file_name": record.name(),
            "event_map": Map::from_iter(events),
            "warnings": [],
            "errors": Value::from_iter(record.errors.iter().map(|error| error.one_line(&record.sources))),
        });
        file["results"] = results;
        file
    }

    fn result(&mut self, case: &Case, sources: &SourceMap) -> Value {
        let outcome = &case.outcome;
        let mut result = json!({ "assertion_string": outcome.assertion.text, "errors": [] });
        match &outcome.verdict {
            Verdict::Error(error) => result["errors"] = json!([error.one_line(sources)]),
            Verdict::Undecided(why) => result["errors"] = json!([format!("undecided: {why}")]),
            Verdict::Passed | Verdict::Failed => {
                result["is_negated"] = u8::from(outcome.assertion.negated).into();
                result["result"] = u8::from(outcome.verdict == Verdict::Passed).into();
                result["visited_states"] = outcome.counts.states.into();
                result["visited_transitions"] = outcome.counts.transitions.into();
                result["visited_plys"] = outcome.counts.plies.into();
                let (dialect, codes) = (self.dialect, &mut self.codes);
                let shown = outcome.counterexamples.iter().filter(|_| !dialect.brief);
                result["counterexamples"] = shown
                    .map(|source| {
                        json!(Translator { source, dialect, codes }.translate(&outcome.assertion.property))
                    })
                    .collect();
            }
        }
        if self.dialect.extended {
            result["index"] = case.index.into();
            if outcome.holds().is_some() {
                result["technique"] = outcome.technique.name().into();
            }
            if let Some(recorded) = case.recorded {
                result["baseline"] = recorded.name().into();
            }
        }
        result
    }
}

fn printed(Printed { statement, value }: &Printed, sources: &SourceMap) -> Value {
    let place = location(statement.span, sources);
    let mut printed = json!({ "print_statement": statement.text, "location": place, "errors": [] });
    match value {
        Ok(value) => printed["result"] = json!(value),
        Err(check::Error::Script(refusal)) => printed["errors"] = json!(refusal.lines()),
        Err(check::Error::Stopped(why)) => printed["errors"] = json!([format!("undecided: {why}")]),
    }
    printed
}

/// `file:line:first-last`, for a span on one line.
fn location(span: Span, sources: &SourceMap) -> String {
    let length = sources.text(span).chars().count();
    sources.locate(span).map(|place| format!("{place}-{}", place.column + length)).unwrap_or_default()
}
