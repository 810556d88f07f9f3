//! Coverage as text and as JSON.

use std::fmt;

use itertools::Itertools;
use serde_json::{Value, json};

use super::Coverage;
use crate::text::inert;

/// The version of the JSON report.
const FORMAT: u32 = 1;

impl Coverage<'_> {
    /// The count and the share, in a sentence.
    pub fn headline(&self) -> String {
        let (covered, total) = (self.covered(), self.target.len());
        format!("Covered {covered} of {total} changed methods ({}%)", self.shown_percent())
    }

    /// The share to a tenth, rounded down, so that 100 means all.
    pub(super) fn shown_percent(&self) -> String {
        let tenths = (1000 * self.covered()).checked_div(self.target.len()).unwrap_or(1000);
        format!("{}.{}", tenths / 10, tenths % 10)
    }

    /// The whole report.
    pub fn to_json(&self) -> Value {
        let milliseconds = |seconds: f64| (seconds * 1000.0).round() / 1000.0;
        let (covered, missed): (Vec<_>, Vec<_>) =
            self.target.methods().partition(|&(id, _)| self.is_covered(id));
        let [covered, missed] =
            [covered, missed].map(|list| list.into_iter().map(|pair| pair.1).collect_vec());
        let tests = self.tests.iter().map(|(name, test)| {
            json!({
                "name": name,
                "outcome": test.verdict.as_ref().map(|(outcome, _)| outcome),
                "message": test.verdict.as_ref().map(|(_, message)| message).filter(|text| !text.is_empty()),
                "covered": test.methods.iter().map(|&method| self.target.descriptor(method)).collect_vec(),
            })
        });
        let timeline = self.hits().filter_map(|(method, seconds)| {
            Some(json!({ "seconds": milliseconds(seconds?), "method": self.target.descriptor(method) }))
        });
        json!({
            "format": FORMAT,
            "package": self.target.package(),
            "changed_methods": self.target.len(),
            "percent": self.percent(),
            "seconds": milliseconds(self.seconds),
            "covered": covered,
            "missed": missed,
            "tests": tests.collect_vec(),
            "timeline": timeline.collect_vec(),
            "crashes": self.crashes,
            "notes": self.notes().collect_vec(),
        })
    }
}

impl fmt::Display for Coverage<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let tests = self.tests_by_method();
        for (title, wanted) in [("Covered", true), ("Missed", false)] {
            let methods =
                self.target.methods().filter(|&(id, _)| self.is_covered(id) == wanted).collect_vec();
            if methods.is_empty() {
                continue;
            }
            writeln!(out, "{title}:")?;
            for (id, descriptor) in methods {
                let by = match &tests[id.index()][..] {
                    [] => String::new(),
                    [only] => format!("  by {only}"),
                    [first, rest @ ..] => format!("  by {first} and {} more", rest.len()),
                };
                writeln!(out, "  {}{}", inert(descriptor), inert(&by))?;
            }
            writeln!(out)?;
        }
        if !self.tests.is_empty() {
            writeln!(out, "Methods covered by each test:")?;
            for (name, test) in &self.tests {
                let outcome =
                    test.verdict.as_ref().map(|(outcome, _)| format!("  {outcome}")).unwrap_or_default();
                writeln!(out, "  {:5}  {}{outcome}", test.methods.len(), inert(name))?;
            }
            writeln!(out)?;
        }
        self.crashes.iter().try_for_each(|crash| writeln!(out, "{crash}"))?;
        self.notes().try_for_each(|note| writeln!(out, "{}", inert(&note)))?;
        writeln!(out, "{}", self.headline())
    }
}
