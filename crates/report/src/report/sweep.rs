//! The table of a sweep: for each assertion, its verdict, states and time at each size.

use itertools::Itertools;

use super::Style;
use crate::suite::{Case, Record, Run, Status};
use crate::text::inert;
use crate::text::units::time;

/// The table of every script that was checked with a range of values.
pub fn table(run: &Run, style: Style) -> String {
    let mut text = String::new();
    for records in
        run.records.chunk_by(|a, b| a.path == b.path).filter(|records| !records[0].swept.is_empty())
    {
        let width = records.iter().map(|record| record.point().len()).max().unwrap_or(0);
        for name in records.iter().flat_map(|record| &record.cases).map(|case| &case.name).unique() {
            text += &format!("\n{}\n", style.bold(inert(&format!("{}: {name}", records[0].path.display()))));
            text +=
                &style.faint(format!("    {:width$}  {:9}  {:>12}  {:>9}", "", "verdict", "states", "time"));
            text += "\n";
            let mut has_failed = false;
            for record in records {
                let case = record.cases.iter().find(|case| case.name == *name);
                let Some(row) = row(record, case, style) else { continue };
                let is_first = case.is_some_and(|case| case.status() == Status::Failed) && !has_failed;
                has_failed |= is_first;
                let note = if is_first { "  smallest failure" } else { "" };
                text += &format!("    {:width$}  {row}{note}\n", inert(&record.point()));
            }
        }
    }
    text
}

/// There is no row if the run stopped before this check.
fn row(record: &Record, case: Option<&Case>, style: Style) -> Option<String> {
    let Some(case) = case else {
        return (!record.errors.is_empty()).then(|| style.status(Status::Error, "does not load"));
    };
    let verdict = style.status(case.standing(), format!("{:9}", case.status().name()));
    let states = match case.outcome.counts.states {
        u64::MAX => "over 10^19".to_owned(),
        states => states.to_string(),
    };
    Some(format!("{verdict}  {states:>12}  {:>9}", time(case.outcome.time)))
}
