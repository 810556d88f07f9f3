//! Coverage as one HTML page.

use std::fmt::Write;

use itertools::Itertools;
use maud::{Markup, PreEscaped, html};

use super::{Coverage, Outcome, ScreenMap, Session, brief, screens::Drawing, source_name};
use crate::{
    device::html::{Axis, origin, page},
    diagram::Tone,
};

impl Coverage<'_> {
    /// A self-contained page, with the app's screens coloured if `screens` is given.
    pub fn to_html(&self, screens: Option<&ScreenMap>) -> String {
        let body = html! {
            (origin(Session::warning(&self.sessions), &self.origin()))
            @if let Some(percent) = self.shown_percent() {
                p.headline {
                    b { (percent) "%" } " " (self.covered()) " of " (self.target.len()) " changed methods ran"
                }
                div.bar { div style={ "width:" (percent) "%" } {} }
            } @else {
                p.headline { (self.headline()) }
            }
            @for note in self.notes() { p.note { (note) } }
            (self.failure_section())
            (self.crash_section())
            (self.time_section())
            @if let Some(screens) = screens { (self.screen_section(screens)) }
            (self.method_section())
            (self.test_section())
        };
        let app = Some(self.target.package()).filter(|package| !package.is_empty()).unwrap_or("the app");
        page(&format!("Coverage of the change to {app}"), &body)
    }

    fn failure_section(&self) -> Markup {
        let failures =
            self.tests.iter().filter_map(|(name, test)| Some((name, test, test.verdict.as_ref()?)));
        let failures = failures.filter(|(.., (outcome, _))| outcome.is_failure()).collect_vec();
        html! {
            @if self.tests.values().any(|test| test.verdict.is_some()) { p { "Tests: " (self.tally()) "." } }
            @if !failures.is_empty() { h2 { "Tests that did not pass" } }
            @for (name, test, (outcome, message)) in &failures {
                details open[failures.len() <= 5] {
                    summary { span.tag.bad { (outcome) } " " code { (brief(name)) } }
                    @if *outcome == Outcome::Missed {
                        p { "Its steps went through, but these methods that it claims did not run:" }
                        ul { @for id in test.unmet_claims() { li { code { (source_name(self.target.descriptor(id))) } } } }
                    } @else {
                        pre { (message) }
                    }
                    p.aside { @for file in &test.evidence { a href={ "./" (file) } { (file) } " " } }
                }
            }
        }
    }

    fn crash_section(&self) -> Markup {
        html! {
            @if !self.crashes.is_empty() { h2 { "Crashes and freezes" } }
            @for crash in &self.crashes {
                details open[self.crashes.len() <= 3] {
                    summary { (crash.headline()) }
                    @if !crash.stack.is_empty() { pre { (crash.stack.join("\n")) } }
                    @if let Some(test) = &crash.test { p { "To repeat it, from " code { (test) } ":" } }
                    ol { @for step in &crash.steps { li { code { (step) } } } }
                }
            }
        }
    }

    fn time_section(&self) -> Markup {
        let times = self.hits().filter_map(|(_, seconds)| seconds).collect_vec();
        if times.is_empty() || self.seconds <= 0.0 {
            return html! {};
        }
        let (unit, size) = match self.seconds {
            ..3.0 => ("milliseconds", 0.001),
            ..300.0 => ("seconds", 1.0),
            _ => ("minutes", 60.0),
        };
        let across = Axis { most: self.seconds / size, start: 50.0, end: 940.0 };
        let up = Axis { most: self.target.len() as f64, start: 220.0, end: 24.0 };
        let mut curve = format!("M{} {}", across.start, up.start);
        for (count, seconds) in (1..).zip(times) {
            let _ = write!(curve, "H{}V{}", across.at(seconds / size), up.at(f64::from(count)));
        }
        html! {
            h2 { "Coverage over time" }
            div.scroll { svg.chart viewBox="0 0 960 264" role="img" aria-label="Methods covered over time" {
                (across.across(up.end, up.start, &format!("{unit} of testing")))
                @for tick in up.ticks() {
                    line.grid x1=(across.start) x2=(across.end) y1=(up.at(tick)) y2=(up.at(tick)) {}
                    text x=(across.start - 8.0) y=(up.at(tick) + 4.0) text-anchor="end" { (tick) }
                }
                line.whole x1=(across.start) x2=(across.end) y1=(up.end) y2=(up.end) {}
                text x=(across.end) y=(up.end - 8.0) text-anchor="end" { "all " (up.most) " changed methods" }
                path.area d={ (curve) "H" (across.end) "V" (up.start) "z" } {}
                path.curve d={ (curve) "H" (across.end) } {}
            } }
        }
    }

    fn screen_section(&self, screens: &ScreenMap) -> Markup {
        let Drawing { diagram, is_empty, apart, left_out } = screens.draw(self);
        html! {
            h2 { "Screens" }
            p.aside {
                "The changed methods that a screen reaches: "
                span.tag.good { "all ran" } " " span.tag.partial { "some ran" } " "
                span.tag.bad { "none ran" } " " span.tag.muted { "no change" }
                @if left_out > 0 { " Screens left out, since they lead to no change: " (left_out) "." }
            }
            @match diagram.to_svg() {
                _ if is_empty => {},
                Ok(svg) => div.scroll.diagram { (PreEscaped(svg)) },
                Err(_) => p.note { "The screen graph is too large to draw." },
            }
            @if !apart.is_empty() {
                p.aside { "Screens with no known link to another:" }
                div.tiles { @for node in &apart {
                    span.tag.good[node.tone == Tone::Good].partial[node.tone == Tone::Partial].bad[node.tone == Tone::Bad]
                        title=(node.tooltip) { (node.label) }
                } }
            }
        }
    }

    fn test_section(&self) -> Markup {
        let by_method = self.tests_by_method();
        html! {
            @if !self.tests.is_empty() {
                h2 { "Tests" }
                table {
                    tr { th { "test" } th {} th.number { "methods" } th.number { "by it alone" } }
                    @for (name, test) in &self.tests {
                        tr {
                            td { details {
                                summary { code { (name) } }
                                @if let Some((_, message)) = test.verdict.as_ref().filter(|v| !v.1.is_empty()) {
                                    pre { (message) }
                                }
                                ul.plain { @for &id in &test.methods { li { code { (self.target.descriptor(id)) } } } }
                            } }
                            td { @if let Some((outcome, _)) = test.verdict { span.tag.(tone(outcome)) { (outcome) } } }
                            td.number { (test.methods.len()) }
                            td.number { (test.methods.iter().filter(|id| by_method[id.index()].len() == 1).count()) }
                        }
                    }
                }
            }
        }
    }

    /// The methods by class, the classes with the most missed first.
    fn method_section(&self) -> Markup {
        let (tests, reasons) = (self.tests_by_method(), self.reasons());
        let methods =
            self.target.methods().map(|(id, text)| (id, text.split_once(";->").unwrap_or(("", text))));
        let methods = methods.collect_vec();
        let classes = methods
            .chunk_by(|(_, one), (_, other)| one.0 == other.0)
            .map(|methods| (methods.iter().filter(|&&(id, _)| !self.is_covered(id)).count(), methods));
        html! {
            h2 { "Methods" }
            @for (missed, methods) in classes.sorted_by_key(|&(missed, _)| std::cmp::Reverse(missed)) {
                @let tone = if missed == 0 { "good" } else if missed == methods.len() { "bad" } else { "partial" };
                @let class = methods[0].1.0;
                details open[missed > 0 && self.target.len() <= 100] {
                    summary {
                        span.tag.(tone) { (methods.len() - missed) " / " (methods.len()) } " "
                        code { (class.strip_prefix('L').unwrap_or(class).replace('/', ".")) }
                    }
                    ul.plain { @for &(id, (_, name)) in methods { li {
                        @if self.is_covered(id) { span.tag.good { "ran" } } @else { span.tag.bad { "did not run" } }
                        " " code { (name) } " "
                        @match &tests[id.index()][..] {
                            [] => span.aside { @if let Some(reason) = reasons.get(&id) { (reason) } },
                            few @ ([_] | [_, _]) => span.aside { (few.iter().map(|test| brief(test)).join(", ")) },
                            many => details.aside {
                                summary { (many.len()) " tests" }
                                ul.plain { @for test in many { li { (brief(test)) } } }
                            },
                        }
                    } } }
                }
            }
        }
    }
}

fn tone(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Passed => "good",
        _ if outcome.is_failure() => "bad",
        _ => "muted",
    }
}
