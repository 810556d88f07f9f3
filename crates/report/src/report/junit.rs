//! JUnit XML, as CI servers read it: a test suite for each script, and a test case for each assertion.

use std::time::Duration;

use maud::{Markup, PreEscaped, html};

use super::style::markup;
use super::{Style, text};
use crate::check::Verdict;
use crate::suite::{Case, Record, Run, Status, Step};
use crate::syntax::Span;
use crate::text::inert;

/// One `testcase`.
struct Test {
    name: String,
    span: Span,
    time: Duration,
    /// None if it is skipped: the run stopped before it, or it is undecided as the baseline expects.
    standing: Option<Status>,
    message: String,
    details: String,
}

impl Test {
    /// A test of something that has no place in a script.
    fn unplaced(name: &str, standing: Status, message: &str) -> Self {
        let (name, message, details) = (name.to_owned(), message.to_owned(), message.to_owned());
        Self { name, span: Span::NONE, time: Duration::ZERO, standing: Some(standing), message, details }
    }
}

/// The whole document.
pub fn document(run: &Run, style: Style) -> String {
    let style = Style { colour: false, ..style };
    let mut suites: Vec<_> = run.records.iter().map(|record| (record, tests(record, style))).collect();
    // Scripts that were never reached have no record, so without this the document could show nothing amiss.
    let whole_run = Record { path: "aeting-check".into(), ..Record::default() };
    if run.cut_short && run.tally().status() == Status::Passed {
        suites
            .push((&whole_run, vec![Test::unplaced("the run finishes", Status::Undecided, "stopped early")]));
    }
    let [tests, failures, errors, _] = counts(suites.iter().flat_map(|(_, tests)| tests));
    let root = html! {
        (PreEscaped("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"))
        testsuites name="aeting-check" tests=(tests) failures=(failures) errors=(errors) time=(seconds(run.time)) {
            "\n"
            @for (record, tests) in &suites { (suite(record, tests)) }
        }
        "\n"
    };
    root.into_string()
}

fn suite(record: &Record, all: &[Test]) -> Markup {
    let name = inert(&record.name());
    let [tests, failures, errors, skipped] = counts(all);
    let time = seconds(all.iter().map(|test| test.time).sum());
    html! {
        "  "
        testsuite name=(name) tests=(tests) failures=(failures) errors=(errors) skipped=(skipped) time=(time) {
            "\n"
            @for test in all {
                @let place = record.sources.locate(test.span);
                @let (file, line) = place.map(|place| (inert(place.file), place.line)).unzip();
                "    "
                testcase name=(inert(&test.name)) classname=(name) file=[file] line=[line] time=(seconds(test.time)) {
                    @let (message, details) = (inert(&test.message), markup(&test.details));
                    @match test.standing {
                        Some(Status::Passed) => {},
                        Some(Status::Failed) => failure message=(message) type="failed" { (details) },
                        Some(status) => error message=(message) type=(status.name()) { (details) },
                        None => skipped message=(message) {},
                    }
                }
                "\n"
            }
            "  "
        }
        "\n"
    }
}

fn tests(record: &Record, style: Style) -> Vec<Test> {
    let test = |name: &str, span, standing, message: &str, step| Test {
        name: name.to_owned(),
        span,
        time: Duration::ZERO,
        standing: Some(standing),
        message: message.to_owned(),
        details: text::step(record, step, false, style) + &text::errors(record, step, style),
    };
    let mut tests = Vec::new();
    if record.loading_counts() || record.selected.len() + record.filtered == 0 {
        let error = record.errors.first();
        let otherwise = if record.is_gone { text::GONE } else { "the baseline has an error" };
        let message = error.map_or(otherwise, |error| &error.message);
        let span = error.map_or(Span::NONE, |error| error.span);
        tests.push(test("the script loads", span, record.load_standing(), message, Step::Loaded));
    }
    for print in &record.prints {
        if let Err(error) = &print.value {
            let name = format!("print {}", print.statement.text);
            tests.push(test(&name, print.statement.span, error.into(), "no value", Step::Printed(print)));
        }
    }
    for case in &record.cases {
        let checked = test(
            &case.name,
            case.outcome.assertion.span,
            case.standing(),
            &message(case),
            Step::Checked(case),
        );
        let standing = checked
            .standing
            .filter(|&standing| (standing, case.status()) != (Status::Passed, Status::Undecided));
        tests.push(Test { time: case.outcome.time, standing, ..checked });
    }
    for entry in &record.selected[record.cases.len()..] {
        let skipped = test(&entry.name, entry.assertion.span, Status::Passed, "not checked", Step::Finished);
        tests.push(Test { standing: None, ..skipped });
    }
    tests.extend(record.removed.iter().map(|name| Test::unplaced(name, Status::Failed, text::REMOVED)));
    tests
}

fn message(case: &Case) -> String {
    match &case.outcome.verdict {
        Verdict::Undecided(why) if case.standing() == Status::Passed => {
            format!("{}: {why}", text::verdict(case))
        }
        Verdict::Undecided(why) => why.to_string(),
        Verdict::Error(error) => error.message.clone(),
        Verdict::Passed | Verdict::Failed => text::verdict(case),
    }
}

/// Tests, failures, errors and skipped. An undecided check is an error, so that CI does not pass over it.
fn counts<'a>(tests: impl IntoIterator<Item = &'a Test>) -> [usize; 4] {
    let mut counts = [0; 4];
    for test in tests {
        counts[0] += 1;
        match test.standing {
            Some(Status::Passed) => {}
            Some(Status::Failed) => counts[1] += 1,
            Some(Status::Error | Status::Undecided) => counts[2] += 1,
            None => counts[3] += 1,
        }
    }
    counts
}

fn seconds(time: Duration) -> String {
    format!("{:.3}", time.as_secs_f64())
}
