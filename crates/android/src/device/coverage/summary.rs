//! Coverage as text and as JSON.

use std::fmt;

use itertools::Itertools;
use serde_json::{Value, json};

use super::{Coverage, MethodId, Outcome, Session};
use crate::text::inert;

/// The version of the JSON report.
const FORMAT: u32 = 1;

impl Coverage<'_> {
    /// The count and the share, in a sentence.
    pub fn headline(&self) -> String {
        let (covered, total) = (self.covered(), self.target.len());
        match self.shown_percent() {
            Some(percent) => format!("Covered {covered} of {total} changed methods ({percent}%)"),
            None => "There is no changed method to cover".into(),
        }
    }

    /// How many tests ended in each way, as in `4 passed, 1 skipped`.
    pub fn tally(&self) -> String {
        let counts = self.tests.values().filter_map(|test| Some(test.verdict.as_ref()?.0)).counts();
        let outcomes =
            [Outcome::Passed, Outcome::Missed, Outcome::Failed, Outcome::Crashed, Outcome::Skipped];
        outcomes.iter().filter_map(|outcome| Some(format!("{} {outcome}", counts.get(outcome)?))).join(", ")
    }

    /// Lines that name the build and the devices, and say if one was simulated.
    pub fn provenance(&self) -> String {
        let origin = self.origin().into_iter().map(|(name, value)| format!("{name}: {}", inert(&value)));
        origin.chain(Session::warning(&self.sessions).map(String::from)).map(|line| line + "\n").collect()
    }

    /// Each test that took its steps and did not run all that it claims, with a line for each such method.
    pub fn unmet_claims(&self) -> String {
        let missed = self.tests.iter().filter(|(_, test)| matches!(test.verdict, Some((Outcome::Missed, _))));
        let lines = missed.map(|(name, test)| {
            let methods = test.unmet_claims().map(|id| format!("  {}\n", inert(self.target.descriptor(id))));
            format!(
                "{} claims these methods, which did not run:\n{}",
                inert(name),
                methods.collect::<String>()
            )
        });
        lines.collect()
    }

    /// The share to a tenth, rounded down, so that 100 means all. An empty change has none.
    pub(super) fn shown_percent(&self) -> Option<String> {
        let tenths = (1000 * self.covered()).checked_div(self.target.len())?;
        Some(format!("{}.{}", tenths / 10, tenths % 10))
    }

    /// The whole report.
    pub fn to_json(&self) -> Value {
        let milliseconds = |seconds: f64| (seconds * 1000.0).round() / 1000.0;
        let (covered, missed): (Vec<_>, Vec<_>) =
            self.target.methods().partition(|&(id, _)| self.is_covered(id));
        let [covered, missed] =
            [covered, missed].map(|list| list.into_iter().map(|pair| pair.1).collect_vec());
        let descriptor = |method: MethodId| self.target.descriptor(method);
        let reasons =
            self.reasons().into_iter().sorted().map(|(id, why)| (descriptor(id).to_owned(), why.into()));
        let tests = self.tests.iter().map(|(name, test)| {
            json!({
                "name": name,
                "outcome": test.verdict.as_ref().map(|(outcome, _)| outcome),
                "message": test.verdict.as_ref().map(|(_, message)| message).filter(|text| !text.is_empty()),
                "covered": test.methods.iter().map(|&method| descriptor(method)).collect_vec(),
                "claimed": test.claims.iter().copied().map(descriptor).collect_vec(),
                "aimed": test.aims.iter().copied().map(descriptor).collect_vec(),
                "missed": test.unmet_claims().map(descriptor).collect_vec(),
                "evidence": test.evidence,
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
            "reasons": Value::Object(reasons.collect()),
            "build": self.target.facts().build,
            "devices": self.sessions,
            "simulated": (!self.sessions.is_empty()).then(|| Session::warning(&self.sessions).is_some()),
            "tests": tests.collect_vec(),
            "timeline": timeline.collect_vec(),
            "crashes": self.crashes,
            "notes": self.notes().collect_vec(),
        })
    }
}

impl fmt::Display for Coverage<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (tests, reasons) = (self.tests_by_method(), self.reasons());
        for (title, wanted) in [("Covered", true), ("Missed", false)] {
            let methods =
                self.target.methods().filter(|&(id, _)| self.is_covered(id) == wanted).collect_vec();
            if methods.is_empty() {
                continue;
            }
            writeln!(out, "{title}:")?;
            for (id, descriptor) in methods {
                let by = match &tests[id.index()][..] {
                    [] => reasons.get(&id).map(|reason| format!("  ({reason})")).unwrap_or_default(),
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
        write!(out, "{}", self.unmet_claims())?;
        self.crashes.iter().try_for_each(|crash| writeln!(out, "{crash}"))?;
        self.notes().try_for_each(|note| writeln!(out, "{}", inert(&note)))?;
        writeln!(out, "{}{}", self.provenance(), self.headline())
    }
}
