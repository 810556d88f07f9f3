//! One self-contained page: the verdicts, each counterexample as a sequence diagram, graphs and the source.

mod listing;
mod sequence;

use itertools::Itertools;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use rayon::prelude::*;

use self::listing::Listing;
use super::style::markup;
use super::{Style, graph, text};
use crate::check::Verdict;
use crate::explore::Graph;
use crate::suite::{Case, Record, Run, Status, Step};
use crate::text::inert;

/// The whole page.
pub fn page(run: &Run, style: Style) -> String {
    let style = Style { colour: false, ..style };
    let listing = Listing::new(run);
    let title = match run.records.as_slice() {
        [only] => inert(&only.name()),
        records => format!("{} scripts", records.len()),
    };
    // Laying out a graph takes longer than most checks.
    let scripts = run.records.par_iter().map(|record| script(record, run.records.len() > 1, &listing, style));
    let body = html! {
        header {
            h1 { (badge(run.status(), run.status().name())) " " (title) }
            p.faint { (text::totals(run)) }
        }
        main {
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
        section.script {
            @if named { h2 { (inert(&record.name())) } }
            @if !remarks.is_empty() { pre.remarks.(record.load_standing().name()) { (markup(&remarks)) } }
            @for case in cases { (case) }
            @for entry in &record.selected[record.cases.len()..] {
                p.faint { "not checked: " code { (inert(&entry.name)) } }
            }
        }
    }
}

fn case(case: &Case, record: &Record, listing: &Listing<'_>, style: Style) -> Markup {
    let outcome = &case.outcome;
    let count = outcome.counterexamples.len();
    html! {
        details.case open[case.standing() != Status::Passed] {
            summary {
                (badge(case.standing(), &text::verdict(case)))
                code { (inert(&case.name)) }
                span.faint { (text::statistics(outcome)) }
                (listing.link(&record.sources, outcome.assertion.span))
            }
            @match &outcome.verdict {
                Verdict::Undecided(why) => p { (inert(why.reason())) },
                Verdict::Error(error) => pre.remarks.error { (markup(&error.render(&record.sources))) },
                Verdict::Failed if count == 0 => p { "The claim after " code { "not" } " holds." },
                Verdict::Passed | Verdict::Failed => {},
            }
            @for (nth, counterexample) in outcome.counterexamples.iter().enumerate() {
                @if count > 1 { h3 { "Counterexample " (nth + 1) " of " (count) } }
                (sequence::render(counterexample, case, style))
            }
            @if count == 0 {
                .figures { @for drawn in case.process_graph.iter().chain(&case.specification_graph) { (figure(drawn, &[])) } }
            }
        }
    }
}

fn figure(drawn: &Graph, marked: &[usize]) -> Markup {
    html! {
        @if let Ok(svg) = graph::diagram(drawn, marked).to_svg() {
            figure {
                figcaption.faint { "Graph of " code { (inert(&drawn.title)) } }
                .graph { (PreEscaped(svg)) }
            }
        }
    }
}
