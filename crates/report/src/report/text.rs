//! The report for a terminal. Each function gives whole lines.

use itertools::Itertools;

use super::explanation::Explanation;
use super::{Detail, Style, table};
use crate::check::{self, Counterexample, Counts, Outcome, Technique, Verdict};
use crate::limits::Reading;
use crate::suite::{Case, Printed, Record, Run, Status, Step, Tally};
use crate::syntax::{Diagnostic, SourceMap};
use crate::text::inert;
use crate::text::units::{counted, grouped, size, time};

const INDENT: &str = "    ";

/// What is said of an assertion that only the baseline has.
pub(crate) const REMOVED: &str = "in the baseline, but no longer in the script";

/// What is said of a script that only the baseline has.
pub(super) const GONE: &str = "in the baseline, but no longer in the suite";

/// The verdict and the size of a check, and why it failed. An error is left to [`diagnostics`].
pub fn outcome(outcome: &Outcome, style: Style) -> String {
    let status = Status::from(&outcome.verdict);
    let name = outcome.assertion.text.split_whitespace().join(" ");
    headline(&name, outcome, style.status(status, title(status)), style) + &explanation(outcome, style)
}

/// What to print at one step of a run. `named` asks for a heading over each script.
pub fn step(record: &Record, step: Step<'_>, named: bool, style: Style) -> String {
    match step {
        Step::Loaded => {
            let heading =
                if named { format!("\n{}\n", style.bold(inert(&record.name()))) } else { String::new() };
            heading + &loading(record, named, style)
        }
        Step::Printed(Printed { statement, value }) => match value {
            Ok(value) => format!("print {}: {}\n", inert(&statement.text), inert(value)),
            Err(error) => {
                let status = Status::from(error);
                let reason = if let check::Error::Stopped(why) = error {
                    indented([inert(&why.to_string())])
                } else {
                    String::new()
                };
                format!("print {}: {}\n{reason}", inert(&statement.text), style.status(status, title(status)))
            }
        },
        Step::Checked(checked) => case(checked, style),
        Step::Finished => {
            let verdict = style.status(Status::Failed, REMOVED);
            record.removed.iter().map(|name| format!("{}: {verdict}\n", inert(name))).collect()
        }
    }
}

fn loading(record: &Record, named: bool, style: Style) -> String {
    let standing = record.load_standing();
    match (record.errors.is_empty(), record.errors_expected) {
        _ if record.is_gone => style.status(standing, GONE) + "\n",
        (true, false) if record.selected.len() + record.filtered == 0 => style.faint("no assertions") + "\n",
        (false, false) if named => style.status(standing, "does not load") + "\n",
        (true, true) => style.status(standing, "loads, but the baseline has an error") + "\n",
        (false, true) => style.status(standing, "does not load, as in the baseline") + "\n",
        _ => String::new(),
    }
}

pub(super) fn case(case: &Case, style: Style) -> String {
    let (status, standing) = (case.status(), case.standing());
    let verdict = style.status(standing, verdict(case));
    let is_expected = standing == Status::Passed && status != Status::Passed && style.detail != Detail::Full;
    let explanation = if is_expected { String::new() } else { explanation(&case.outcome, style) };
    headline(&case.name, &case.outcome, verdict, style) + &explanation
}

/// The verdict, and how it compares with the baseline's.
pub(super) fn verdict(case: &Case) -> String {
    let status = case.status();
    match case.recorded {
        _ if case.is_denied => format!("{}, but warnings are denied", title(status)),
        Some(recorded) if recorded != status => {
            format!("{}, but the baseline has {}", title(status), recorded.name())
        }
        Some(_) if status != Status::Passed => format!("{}, as in the baseline", title(status)),
        None if case.is_new => format!("{}, and not in the baseline", title(status)),
        _ => title(status).to_owned(),
    }
}

fn title(status: Status) -> &'static str {
    match status {
        Status::Passed => "Passed",
        Status::Undecided => "Undecided",
        Status::Failed => "Failed",
        Status::Error => "Error",
    }
}

fn headline(name: &str, outcome: &Outcome, verdict: String, style: Style) -> String {
    if matches!(outcome.verdict, Verdict::Error(_)) || style.detail == Detail::Brief {
        return format!("{}: {verdict}\n", inert(name));
    }
    let obstacles =
        outcome.symmetry.obstacles.iter().map(|why| style.faint(format!("symmetry: {}", inert(why))));
    let statistics = style.faint(format!("({})", statistics(outcome)));
    format!("{}: {verdict} {statistics}\n{}", inert(name), indented(obstacles))
}

/// States, transitions, time and technique. An undecided check has only its time, as its reason gives the counts.
pub(super) fn statistics(outcome: &Outcome) -> String {
    if outcome.holds().is_none() {
        return time(outcome.time);
    }
    let Counts { states, transitions, .. } = outcome.counts;
    let (name, time) = (outcome.technique.name(), time(outcome.time));
    let is_search = matches!(
        outcome.technique,
        Technique::Plain | Technique::DepthFirst | Technique::Guided | Technique::Pairs
    );
    // A decision diagram can hold more states than can be counted, and follows no transitions.
    let states = if states == u64::MAX { "over 10^19 states".to_owned() } else { counted(states, "state") };
    let transitions = (is_search || transitions > 0).then(|| counted(transitions, "transition"));
    let mut technique = format!("{name} {}", if is_search { "search" } else { "reduction" });
    if !outcome.symmetry.sets.is_empty() {
        technique += &format!(" over {}", inert(&outcome.symmetry.sets.iter().join(" and ")));
    }
    [states].into_iter().chain(transitions).chain([time, technique]).join(", ")
}

/// Why a check failed or stopped.
pub(super) fn explanation(outcome: &Outcome, style: Style) -> String {
    let count = outcome.counterexamples.len();
    let explain = |(nth, counterexample): (usize, &Counterexample)| {
        let heading = (count > 1).then(|| style.bold(format!("counterexample {} of {count}", nth + 1)));
        let in_depth = outcome.verdict == Verdict::Failed || style.detail == Detail::Full;
        indented(heading.into_iter().chain(counterexample_lines(counterexample, in_depth, style)))
    };
    match &outcome.verdict {
        Verdict::Undecided(why) => indented([inert(why.reason())]),
        _ if !outcome.warnings.is_empty() => {
            indented(outcome.warnings.iter().map(|warning| inert(&format!("warning: {warning}"))))
        }
        _ if style.detail == Detail::Brief => String::new(),
        Verdict::Failed if outcome.assertion.negated => indented(["the claim after `not` holds".to_owned()]),
        _ => outcome.counterexamples.iter().enumerate().map(explain).collect(),
    }
}

fn counterexample_lines(counterexample: &Counterexample, in_depth: bool, style: Style) -> Vec<String> {
    let style = Style { width: style.width.saturating_sub(INDENT.len()), ..style };
    let explanation = Explanation::new(counterexample, style);
    let labelled = |(label, text): (&str, String)| format!("{:6} {}", format!("{label}:"), inert(&text));
    let mut lines = explanation.findings(style).into_iter().map(labelled).collect_vec();
    let hides =
        explanation.transitions.iter().any(|transition| transition.step.event != transition.step.revealed);
    if in_depth && (explanation.leaves.len() > 1 || hides || style.detail == Detail::Full) {
        lines.push(String::new());
        lines.extend(table::lines(&explanation, style));
        lines.push(String::new());
    }
    lines
}

fn indented(lines: impl IntoIterator<Item = String>) -> String {
    lines
        .into_iter()
        .map(|line| if line.is_empty() { "\n".to_owned() } else { format!("{INDENT}{line}\n") })
        .collect()
}

/// The errors of one step of a run that no baseline expects, each with its place and its source line.
pub fn errors(record: &Record, step: Step<'_>, style: Style) -> String {
    match step {
        Step::Loaded if !record.errors_expected => diagnostics(&record.errors, &record.sources, style),
        Step::Printed(Printed { value: Err(check::Error::Script(refusal)), .. }) => {
            diagnostics(&refusal.errors, &refusal.sources, style)
        }
        Step::Checked(case @ Case { outcome: Outcome { verdict: Verdict::Error(error), .. }, .. })
            if case.standing() == Status::Error =>
        {
            diagnostics(std::slice::from_ref(error), &record.sources, style)
        }
        _ => String::new(),
    }
}

/// Errors, each with its place and its source line.
pub fn diagnostics(errors: &[Diagnostic], sources: &SourceMap, style: Style) -> String {
    let render = if style.colour { Diagnostic::render_coloured } else { Diagnostic::render };
    errors.iter().map(|error| render(error, sources) + "\n").join("\n")
}

/// The selected assertions of a script, each with its place and its index.
#[doc(hidden)]
pub fn list(record: &Record) -> String {
    let lines = record.selected.iter().map(|entry| {
        let place = record.sources.locate(entry.assertion.span);
        let place = place.map_or_else(|| record.name(), |place| format!("{}:{}", place.file, place.line));
        inert(&format!("{place}: [{}] {}", entry.index, entry.name)) + "\n"
    });
    lines.collect()
}

/// How many scripts load.
#[doc(hidden)]
pub fn typechecked(run: &Run) -> String {
    let scripts = counted(run.records.len() as u64, "script");
    match run.tally().errors {
        0 => format!("{scripts} loaded and type-checked\n"),
        refused => format!("{refused} of {scripts} did not load\n"),
    }
}

/// What did not pass, and the totals.
pub fn summary(run: &Run, style: Style) -> String {
    let by_status = run.records.iter().flat_map(not_passed).into_group_map();
    let headings =
        [(Status::Undecided, "undecided"), (Status::Error, "errors"), (Status::Failed, "failures")];
    let lists = headings.iter().filter_map(|(status, heading)| {
        Some(format!("\n{heading}:\n{}", indented(by_status.get(status)?.iter().map(|name| inert(name)))))
    });
    let word = match run.status() {
        Status::Passed => "ok",
        Status::Undecided => "UNDECIDED",
        Status::Failed | Status::Error => "FAILED",
    };
    let (lists, word) = (lists.collect::<String>(), style.status(run.status(), word));
    format!("{lists}\ntest result: {word}. {}; finished in {:.2}s\n", totals(run), run.time.as_secs_f64())
}

pub(super) fn totals(run: &Run) -> String {
    let Tally { passed, failed, undecided, errors } = run.tally();
    let filtered: usize = run.records.iter().map(|record| record.filtered).sum();
    let (errors, ending) =
        (counted(errors as u64, "error"), if run.cut_short { "; stopped early" } else { "" });
    format!(
        "{passed} passed; {failed} failed; {undecided} undecided; {errors}; {filtered} filtered out{ending}"
    )
}

fn not_passed(record: &Record) -> impl Iterator<Item = (Status, String)> {
    let part = |name: &str| format!("{}: {name}", record.name());
    let prints = record.prints.iter().filter_map(move |Printed { statement, value }| {
        Some((Status::from(value.as_ref().err()?), part(&format!("print {}", statement.text))))
    });
    let cases = record.cases.iter().map(move |case| (case.standing(), part(&case.name)));
    let removed = record.removed.iter().map(move |name| (Status::Failed, part(name)));
    let all = [(record.load_standing(), record.name())].into_iter().chain(prints).chain(cases).chain(removed);
    all.filter(|&(status, _)| status != Status::Passed)
}

/// How a long task is going, on one line and without its end.
#[doc(hidden)]
pub fn progress(reading: Reading<'_>) -> String {
    let seconds = reading.elapsed.as_secs_f64();
    let ply = reading.ply.map_or_else(|| "compiling".to_owned(), |ply| format!("ply {}", grouped(ply)));
    let growth = reading.growing.map(|component| format!(", {component} growing")).unwrap_or_default();
    let rate = grouped((reading.states as f64 / seconds) as u64);
    let reach = match reading.states {
        0 => "evaluating".to_owned(),
        states => format!("{ply}, {}, {rate} states/s", counted(states, "state")),
    };
    let task = reading.task.split_whitespace().join(" ");
    inert(&format!("{reach}, {}, {seconds:.0} s{growth}: {task}", size(reading.memory)))
}
