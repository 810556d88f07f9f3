//! One self-contained page: the verdicts, each counterexample as a sequence diagram, graphs and the source.

mod listing;
mod sequence;

use std::cmp::Reverse;

use itertools::Itertools;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use rayon::prelude::*;

use self::listing::Listing;
use super::style::markup;
use super::{Style, coverage, graph, sweep, text};
use crate::check::Verdict;
use crate::explore::Graph;
use crate::suite::{Case, Record, Run, Status, Step};
use crate::syntax::Property;
use crate::text::inert;

/// The whole page.
pub fn page(run: &Run, style: Style) -> String {
    let style = Style { colour: false, ..style };
    let listing = Listing::new(run);
    let title = match run.records.as_slice() {
        [only] => inert(&only.name()),
        records => match records.iter().filter(|record| record.tally().status() == run.status()).count() {
            all if all == records.len() => format!("{all} scripts"),
            some => format!("{some} of {} scripts", records.len()),
        },
    };
    // Laying out a graph takes longer than most checks.
    let scripts = run.records.par_iter().map(|record| script(record, run.records.len() > 1, &listing, style));
    let body = html! {
        header {
            h1 { (badge(run.status(), run.status().name())) " " (title) }
            p.faint { (text::totals(run)) }
        }
        main {
            (index(run))
            @let table = sweep::table(run, style);
            @if !table.is_empty() { pre.remarks { (markup(table.trim_start())) } }
            @for script in scripts.collect::<Vec<_>>() { (script) }
            (listing.render())
        }
        script { (PreEscaped(include_str!("page.js"))) }
    };
    document(&format!("{title} – aeting-check"), include_str!("page.css"), &body)
}

/// The HTML document around any of the reports. It may use its own style sheet and script, and can fetch nothing.
#[doc(hidden)]
pub fn document(title: &str, style_sheet: &str, body: &Markup) -> String {
    const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
    let document = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(style_sheet)) }
            }
            body { (body) }
        }
    };
    document.into_string() + "\n"
}

/// For a run with several results, links to those that are not passes, the worst first, and a filter.
fn index(run: &Run) -> Markup {
    let mut faults = Vec::new();
    for record in &run.records {
        let file = (run.records.len() > 1).then(|| inert(&record.name()));
        if record.load_standing() != Status::Passed || !record.removed.is_empty() {
            faults.push((record.tally().status(), address(record, None), None, inert(&record.name())));
        }
        let cases = record.cases.iter().filter(|case| case.standing() != Status::Passed);
        faults.extend(
            cases.map(|case| (case.standing(), address(record, Some(case)), file.clone(), inert(&case.name))),
        );
    }
    faults.sort_by_key(|fault| Reverse(fault.0));
    html! {
        @if run.records.iter().map(|record| record.cases.len().max(1)).sum::<usize>() > 3 {
            nav {
                input #filter type="search" placeholder="Filter by script, assertion or verdict" aria-label="Filter";
                ul {
                    @for (status, address, file, name) in faults {
                        li { (badge(status, status.name())) " " a href={ "#" (address) } { code { (name) } } " " span.faint { (file.unwrap_or_default()) } }
                    }
                }
            }
        }
    }
}

/// The id of a script or of one of its assertions, which is the same in every run.
fn address(record: &Record, case: Option<&Case>) -> String {
    let escape = |it: char| {
        if it.is_ascii_alphanumeric() || "./-".contains(it) {
            it.to_string()
        } else {
            format!("_{:x}", it as u32)
        }
    };
    record.name().chars().map(escape).chain(case.map(|case| format!(":{}", case.index))).collect()
}

fn badge(standing: Status, words: &str) -> Markup {
    html! { span.badge.(standing.name()) { (words) } }
}

fn script(record: &Record, named: bool, listing: &Listing<'_>, style: Style) -> Markup {
    let steps =
        [Step::Loaded].into_iter().chain(record.prints.iter().map(Step::Printed)).chain([Step::Finished]);
    let remarks = steps
        .map(|step| text::step(record, step, false, style) + &text::errors(record, step, style))
        .join("");
    let cases: Vec<_> =
        record.cases.par_iter().map(|checked| case(checked, record, listing, style)).collect();
    html! {
        section.script id=(address(record, None)) {
            @if named { h2 { (inert(&record.name())) } }
            @if !remarks.is_empty() { pre.remarks.(record.load_standing().name()) { (markup(&remarks)) } }
            @for case in cases { (case) }
            @for entry in &record.selected[record.cases.len()..] {
                p.faint { "not checked: " code { (inert(&entry.name)) } }
            }
            @if let Some(measured) = &record.coverage {
                @let links = listing.links(&record.sources);
                details.coverage open {
                    summary { "Coverage: " (coverage::summary(measured)) }
                    @for remark in coverage::unfinished(measured) { p { (remark) } }
                    ul { @for (span, gap) in coverage::gaps(measured, &record.sources, style) { li { (links.line(span)) ": " code { (gap) } } } }
                }
            }
        }
    }
}

fn case(case: &Case, record: &Record, listing: &Listing<'_>, style: Style) -> Markup {
    let outcome = &case.outcome;
    let (count, links) = (outcome.counterexamples.len(), listing.links(&record.sources));
    html! {
        details.case id=(address(record, Some(case))) open[case.standing() != Status::Passed || !outcome.warnings.is_empty()] {
            summary {
                (badge(case.standing(), &text::verdict(case)))
                code { (inert(&case.name)) }
                span.faint { (text::statistics(outcome)) }
                (links.line(outcome.assertion.span))
                a href={ "#" (address(record, Some(case))) } { "link" }
            }
            @match &outcome.verdict {
                Verdict::Undecided(why) => p { (inert(why.reason())) },
                Verdict::Error(error) => pre.remarks.error { (markup(&error.render(&record.sources))) },
                Verdict::Failed if count == 0 => p { "The claim after " code { "not" } " holds." },
                Verdict::Passed | Verdict::Failed => {},
            }
            @for warning in &outcome.warnings { p.warning { "Warning: " (inert(&warning.to_string())) } }
            @for (nth, counterexample) in outcome.counterexamples.iter().enumerate() {
                @if count > 1 { h3 { "Counterexample " (nth + 1) " of " (count) } }
                (sequence::render(counterexample, case, links, style))
            }
            @if count == 0 {
                .figures { (figures(case, &[], None)) }
            }
        }
    }
}

/// The graphs of a case, with a path and a forbidden edge marked in that of the process.
fn figures(case: &Case, path: &[usize], forbidden: Option<usize>) -> Markup {
    let has_specification = matches!(case.outcome.assertion.property, Property::Refines(_));
    html! {
        @if case.outcome.holds().is_some() {
            (figure("process", case.process_graph.as_ref(), path, forbidden))
            @if has_specification { (figure("specification", case.specification_graph.as_ref(), &[], None)) }
        }
    }
}

fn figure(role: &str, drawn: Option<&Graph>, marked: &[usize], forbidden: Option<usize>) -> Markup {
    let svg = drawn.and_then(|drawn| Some((&drawn.title, graph::diagram(drawn, marked).to_svg().ok()?)));
    html! {
        @if let Some((title, svg)) = svg {
            figure {
                figcaption.faint { "The " (role) ", " code { (inert(title)) } }
                .graph.(role) data-forbidden=[forbidden] { (PreEscaped(svg)) }
            }
        } @else {
            p.faint { "The " (role) " is too large to draw." }
        }
    }
}
