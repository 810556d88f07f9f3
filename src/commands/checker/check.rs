//! Checking scripts, which is what the command does unless told otherwise.

use std::io;
use std::path::PathBuf;

use crate::files;
use crate::report::fdr::{Dialect, Document, Encoding};
use crate::report::{Detail, Style, coverage, html, junit, profile, sweep, text};
use crate::suite::{Baseline, Input, Record, Run, Selection, Status, Step, Suite};
use anyhow::Context;

use super::arguments::{Arguments, Format, LCOV, REPORT};
use super::cluster;
use super::console::{Console, is_closed_pipe};

/// Runs the suite once, and gives the status to end with.
pub fn run(arguments: &Arguments, console: &Console) -> anyhow::Result<(Status, Run)> {
    let format = arguments.format()?;
    let baseline = arguments.baseline.as_ref().map(Baseline::read).transpose()?;
    let mut suite = Suite::against(&arguments.paths, baseline)?
        .with_overrides(arguments.overrides.clone())
        .with_selection(
            Selection::default().with_index(arguments.index).with_patterns(arguments.patterns.clone()),
        )
        .with_settings(arguments.settings(console.limits()));
    suite.load_only = arguments.list || arguments.typecheck;
    cluster::share(&mut suite);
    suite.is_last = !arguments.watch;
    suite.fail_fast = arguments.fail_fast;
    suite.deny_warnings = arguments.deny_warnings;
    suite.coverage = arguments.coverage || arguments.lcov.is_some() || format == Format::Lcov;
    suite.draw = format == Format::Html || arguments.report.is_some();
    if arguments.outputs().any(|(path, _)| path.is_file()) {
        // Loading tells which files the scripts include, and one of those may be about to be replaced.
        suite.inputs.iter().for_each(|input| drop(input.load(&[])));
        arguments.reserve_outputs()?;
    }
    let to_save = arguments.save_baseline.as_ref().map(Baseline::open).transpose()?;
    let printer = Printer {
        arguments,
        console,
        format,
        style: console.style.with_detail(arguments.detail()),
        is_suite: suite.is_sweep() || !matches!(suite.inputs[..], [Input::Named(_) | Input::Piped(_)]),
    };

    suite.confirm_overrides()?;
    let (run, written) = console.relay(&suite, |record, step| printer.step(record, step));
    suite.confirm(&run)?;
    if !cluster::is_first() {
        return Ok((run.status(), run));
    }
    // Each of the files is written whatever becomes of the others.
    let written = written.and_then(|()| printer.end(&run)).and_then(|()| console.finish());
    let saved = match to_save {
        Some(_) if run.cut_short => {
            console.warn("the run stopped early, so the baseline was not saved\n");
            Ok(())
        }
        Some(mut baseline) => baseline.save(&run),
        None => Ok(()),
    };
    let write = |path: &Option<PathBuf>, role, text: &dyn Fn() -> String| {
        let write = |path: &PathBuf| {
            files::write(path, role, text()).with_context(|| format!("cannot write {}", path.display()))
        };
        path.iter().try_for_each(write)
    };
    let reported = write(&arguments.report, REPORT, &|| html::page(&run, printer.style));
    write(&arguments.lcov, LCOV, &|| coverage::lcov(&run)).and(reported)?;
    saved?;
    match written {
        Err(error) if !is_closed_pipe(&error) => {
            Err(anyhow::Error::new(error).context("cannot write the output"))
        }
        Err(_) if is_all_checked(&suite, &run) => Ok((run.tally().status(), run)),
        _ => Ok((run.status(), run)),
    }
}

/// Whether a run that was stopped had no assertion left to check.
fn is_all_checked(suite: &Suite, run: &Run) -> bool {
    let reached = run.records.iter().filter(|record| !record.is_gone).count() + run.fragments.len();
    let is_checked = |record: &Record| record.cases.len() == record.selected.len();
    suite.load_only
        || (!suite.is_sweep() && reached == suite.inputs.len() && run.records.iter().all(is_checked))
}

struct Printer<'a> {
    arguments: &'a Arguments,
    console: &'a Console,
    format: Format,
    style: Style,
    /// Whether there may be more than one script.
    is_suite: bool,
}

impl Printer<'_> {
    fn step(&self, record: &Record, step: Step<'_>) -> io::Result<()> {
        let &Arguments { list, typecheck, .. } = self.arguments;
        let detail = self.style.detail;
        let in_full = detail == Detail::Full;
        let dialect = Dialect {
            brief: detail == Detail::Brief,
            divide: in_full,
            reveal_taus: in_full,
            extended: true,
            ..Dialect::default()
        };
        let output = match (self.format, step) {
            (Format::Text, Step::Loaded) if list => text::list(record),
            (Format::Text, _) if !list && !typecheck => text::step(record, step, self.is_suite, self.style),
            (Format::Json, Step::Finished) if list => Document::new(dialect).list(record, Encoding::Json),
            (Format::Json, Step::Finished) => {
                Document::new(dialect).write(record, &record.cases, &record.prints, Encoding::Json)
            }
            _ => String::new(),
        };
        let written = self.console.print(&output);
        self.console.warn(&text::errors(record, step, self.console.error_style));
        let written = match (step, self.format) {
            (Step::Finished, Format::Text) if self.arguments.coverage => {
                written.and_then(|()| self.console.print(&coverage::text(record, self.style)))
            }
            (Step::Finished, Format::Json | Format::Junit) if self.arguments.coverage => {
                self.console.warn(&coverage::text(record, self.console.error_style));
                written
            }
            // LCOV has no place to say that a search stopped early.
            (Step::Finished, _) => {
                let remarks = record.coverage.iter().flat_map(coverage::unfinished);
                remarks.for_each(|remark| self.console.warn(&format!("warning: {remark}\n")));
                written
            }
            _ => written,
        };
        if let (true, Step::Checked(case)) = (self.arguments.verbose, step) {
            self.console.warn(&profile::text(&case.name, &case.outcome));
        }
        written
    }

    fn end(&self, run: &Run) -> io::Result<()> {
        let Arguments { list, typecheck, baseline, .. } = self.arguments;
        self.console.print(&match self.format {
            Format::Junit => junit::document(run, self.style),
            Format::Html => html::page(run, self.style),
            Format::Lcov => coverage::lcov(run),
            Format::Text if *typecheck => text::typechecked(run),
            Format::Text if !list && (self.is_suite || baseline.is_some() || run.cut_short) => {
                sweep::table(run, self.style) + &text::summary(run, self.style)
            }
            _ => String::new(),
        })
    }
}
