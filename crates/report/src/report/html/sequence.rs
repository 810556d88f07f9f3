//! A counterexample as a sequence diagram: a lifeline for each component, and a bar for each move across the
//! components that take part. The page's script steps through the rows.

use std::collections::BTreeSet;

use itertools::Itertools;
use maud::{Markup, html};

use super::figures;
use super::listing::Links;
use crate::check::{Counterexample, Event, Violation};
use crate::explore::Graph;
use crate::report::explanation::{Explanation, Role, Transition};
use crate::report::{Detail, Style};
use crate::suite::Case;
use crate::text::inert;
use crate::text::units::counted;

const MOST_TRANSITIONS: usize = 2000;

/// With more components than this, those that never move get no lane.
const MOST_LANES: usize = 12;

pub(super) fn render(counterexample: &Counterexample, case: &Case, links: Links<'_>, style: Style) -> Markup {
    let graph = case.process_graph.as_ref();
    let (whole, full) = (Explanation::new(counterexample, style), style.with_detail(Detail::Full));
    let movers = whole.of_movers(style.most(MOST_LANES), style);
    let explanation = movers.as_ref().unwrap_or(&whole);
    let idle = whole.leaves.len() - explanation.leaves.len();
    let specification = case.specification_graph.as_ref().map(|graph| states_after(graph, counterexample));
    let specified = |moves: usize| {
        specification.as_ref().map(|states| states[moves.min(states.len() - 1)].iter().join(" "))
    };
    let first = explanation.transitions.len().saturating_sub(style.most(MOST_TRANSITIONS));
    let path = graph.and_then(|graph| graph.path_of(counterexample));
    // The graph's state after this many moves. The forbidden move leaves it where it was.
    let node = |moves: usize| {
        let (graph, path) = graph.zip(path.as_ref())?;
        Some(path[..moves.min(path.len())].last().map_or(0, |&last| graph.transitions[last].target))
    };
    html! {
        .counterexample {
            dl {
                @for ((label, text), (_, all)) in whole.findings(style).into_iter().zip(whole.findings(full)) {
                    dt { (label) }
                    dd { (expandable(&text, &all)) }
                }
            }
            @if idle > 0 { p.faint { (counted(idle as u64, "component")) " that never moved got no lane; --full shows them." } }
            @if first > 0 { p.faint { "The first " (first) " steps are left out; --full shows them." } }
            (controls(explanation.transitions.len() - first))
            .figures {
                .sequence tabindex="0" data-node=[node(first)] data-specified=[specified(first)] style=(dimensions(explanation)) {
                    .lanes.heads {
                        span {}
                        @for leaf in &explanation.leaves { span { b { (links.around(leaf.component.place, &html! { (words(&leaf.name)) })) } small {} } }
                    }
                    @for (index, transition) in explanation.transitions.iter().enumerate().skip(first) {
                        (row(transition, index + 1, (node(index + 1), specified(index + 1)), links))
                    }
                    .lanes.offers {
                        span.faint { "offers at the end" }
                        @for leaf in &explanation.leaves {
                            @let offers = &leaf.component.offers;
                            span { @if offers.is_empty() { i.faint { "nothing" } } @else { (expandable(&style.list(offers), &full.list(&offers[..offers.len().min(MOST_TRANSITIONS)]))) } }
                        }
                    }
                }
                @if whole.is_joint_deadlock() {
                    figure {
                        figcaption.faint { "Who waits for whom" }
                        ul.waits { @for leaf in 0..whole.leaves.len() { li { (inert(&whole.waits(leaf, style))) } } }
                    }
                }
                (figures(case, &path.clone().unwrap_or_default(), forbidden_edge(counterexample, graph, node(usize::MAX))))
            }
            (legend())
        }
    }
}

/// The edge from the last state that has the event which the specification does not allow.
fn forbidden_edge(
    counterexample: &Counterexample,
    graph: Option<&Graph>,
    last: Option<usize>,
) -> Option<usize> {
    let (Violation::Event(next) | Violation::Revival { next, .. }) = &counterexample.violation else {
        return None;
    };
    graph?.leaving(last?).find(|&edge| graph.is_some_and(|graph| graph.transitions[edge].event == next.event))
}

/// The states that a specification can be in before each move of a counterexample, and after the last.
fn states_after(graph: &Graph, counterexample: &Counterexample) -> Vec<BTreeSet<usize>> {
    let targets = |state: usize, wanted: &dyn Fn(&Event) -> bool| {
        graph.transitions[graph.leaving(state)]
            .iter()
            .filter(|it| wanted(&it.event))
            .map(|it| it.target)
            .collect_vec()
    };
    let closed = |mut pending: Vec<usize>| {
        let mut states = BTreeSet::new();
        while let Some(state) = pending.pop() {
            if states.insert(state) {
                pending.extend(targets(state, &Event::is_tau));
            }
        }
        states
    };
    let mut all = vec![closed(vec![0])];
    for step in &counterexample.moves {
        let before = &all[all.len() - 1];
        let afters = before.iter().flat_map(|&state| targets(state, &|event| *event == step.event));
        all.push(if step.event.is_tau() { before.clone() } else { closed(afters.collect()) });
    }
    all
}

/// Text that was cut short, which opens to show all of it.
fn expandable(short: &str, all: &str) -> Markup {
    html! {
        @if short == all { (words(all)) } @else { details.more { summary { span { (words(short)) } } (words(all)) } }
    }
}

/// Text that may break after a dot or a bracket, and so need not break within a word.
fn words(text: &str) -> Markup {
    let text = inert(text);
    html! { @if text.len() < 20 { (text) } @else { @for part in text.split_inclusive(['.', '(', ':']) { (part) wbr; } } }
}

fn legend() -> Markup {
    html! {
        details.legend.faint {
            summary { "How to read this" }
            ul {
                li { "Each column is a component, with the state that it has reached under its name. Each row is one step." }
                li { "A filled blue dot: the component takes part in a visible event. A line joins those that do so together." }
                li { "τ, with hollow grey dots: a step that cannot be seen from outside. τ (e) is the hidden event e." }
                li { "✗, in red: the step that the specification does not allow. It is shown, but not taken." }
                li { "↻, in orange: the steps that repeat for ever. ✓ is termination." }
                li { "In a graph, yellow marks the current state. A specification may be in several at once." }
                li { "The arrow keys step. A dot or a name leads to its line in the source, and the browser's Back returns." }
            }
        }
    }
}

fn controls(steps: usize) -> Markup {
    html! {
        .controls hidden[steps == 0] {
            button data-go="first" { "First" }
            button data-go="back" { "Back" }
            button data-go="next" { "Next" }
            button data-go="last" { "Last" }
            input type="range" min="0" max=(steps) value=(steps) aria-label="Step";
            output.faint {}
        }
    }
}

/// The number of lanes, and the widths of a lane and of the margin in characters.
fn dimensions(explanation: &Explanation<'_>) -> String {
    let width = |text: &str| text.chars().count();
    let states = explanation
        .transitions
        .iter()
        .flat_map(|it| &it.parts)
        .filter_map(|(_, share)| share.state.as_deref());
    let names = explanation.leaves.iter().map(|leaf| &*leaf.name).chain(states).map(width);
    let offers = explanation
        .leaves
        .iter()
        .flat_map(|leaf| &leaf.component.offers)
        .map(|event| width(event.name()) + 1);
    let lane =
        names.chain(offers).max().unwrap_or(0).clamp(8, (96 / explanation.leaves.len().max(1)).clamp(22, 60))
            + 2;
    let margin = explanation
        .transitions
        .iter()
        .map(|transition| width(&transition.label()))
        .max()
        .unwrap_or(0)
        .clamp(12, 36)
        + 8;
    format!("--lanes:{};--lane:{lane}ch;--margin:min({margin}ch,42vw)", explanation.leaves.len())
}

fn row(
    transition: &Transition<'_>,
    number: usize,
    (node, specified): (Option<usize>, Option<String>),
    links: Links<'_>,
) -> Markup {
    let role = match transition.role {
        Role::Leading => "leading",
        Role::Looping => "looping",
        Role::Forbidden => "forbidden",
    };
    let label = inert(&transition.label());
    html! {
        .step.(role).internal[transition.step.event.is_tau()] data-node=[node] data-specified=[specified] {
            span.label title=(label) { span.faint { (number) } (label) }
            @if let Some(((from, _), (to, _))) = transition.parts.first().zip(transition.parts.last()) {
                span.bar style={ "--at:" (from) ";--to:" (to) } {}
            }
            @for (leaf, share) in &transition.parts {
                @let state = if share.event.is_tick() { Some("terminated") } else { share.state.as_deref() };
                a.part href=[links.target(share.place)] style={ "--at:" (leaf) } data-leaf=(leaf) data-state=[state.map(inert)] {
                    @if share.event != transition.step.revealed { small { (inert(share.event.name())) } }
                }
            }
        }
    }
}
