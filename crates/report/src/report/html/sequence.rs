//! A counterexample as a sequence diagram: a lifeline for each component, and a bar for each move across the
//! components that take part. The page's script steps through the rows.

use maud::{Markup, html};

use super::figure;
use crate::check::Counterexample;
use crate::report::Style;
use crate::report::explanation::{Explanation, Role, Transition};
use crate::suite::Case;
use crate::text::inert;

const MOST_TRANSITIONS: usize = 2000;

pub(super) fn render(counterexample: &Counterexample, case: &Case, style: Style) -> Markup {
    let graph = case.process_graph.as_ref();
    let explanation = Explanation::new(counterexample, style);
    let first = explanation.transitions.len().saturating_sub(style.most(MOST_TRANSITIONS));
    let path = graph.and_then(|graph| graph.path_of(counterexample));
    // The graph's state after this many moves. The forbidden move leaves it where it was.
    let node = |moves: usize| {
        let (graph, path) = graph.zip(path.as_ref())?;
        Some(path[..moves.min(path.len())].last().map_or(0, |&last| graph.transitions[last].target))
    };
    html! {
        .counterexample {
            dl { @for (label, text) in explanation.findings(style) { dt { (label) } dd { (inert(&text)) } } }
            @if first > 0 { p.faint { "The first " (first) " steps are left out; --full shows them." } }
            (controls(explanation.transitions.len() - first))
            .figures {
                .sequence tabindex="0" data-node=[node(first)] style=(dimensions(&explanation)) {
                    .lanes.heads {
                        span {}
                        @for leaf in &explanation.leaves { span { b { (inert(&leaf.name)) } small {} } }
                    }
                    @for (index, transition) in explanation.transitions.iter().enumerate().skip(first) {
                        (row(transition, index + 1, node(index + 1)))
                    }
                    .lanes.offers {
                        span.faint { "offers at the end" }
                        @for leaf in &explanation.leaves {
                            @let offers = &leaf.component.offers;
                            span { @if offers.is_empty() { i.faint { "nothing" } } @else { (inert(&style.list(offers))) } }
                        }
                    }
                }
                @if explanation.is_joint_deadlock() {
                    figure {
                        figcaption.faint { "Who waits for whom" }
                        ul.waits { @for leaf in 0..explanation.leaves.len() { li { (inert(&explanation.waits(leaf, style))) } } }
                    }
                }
                @if let Some(graph) = graph { (figure(graph, path.as_deref().unwrap_or_default())) }
                @if let Some(specification) = &case.specification_graph { (figure(specification, &[])) }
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
    let names = explanation.leaves.iter().map(|leaf| width(&leaf.name));
    let offers = explanation
        .leaves
        .iter()
        .flat_map(|leaf| &leaf.component.offers)
        .map(|event| width(event.name()) + 1);
    let lane = names.chain(offers).max().unwrap_or(0).clamp(8, 24) + 2;
    let margin = explanation
        .transitions
        .iter()
        .map(|transition| width(&transition.label()))
        .max()
        .unwrap_or(0)
        .clamp(12, 36)
        + 8;
    format!("--lanes:{};--lane:{lane}ch;--margin:{margin}ch", explanation.leaves.len())
}

fn row(transition: &Transition<'_>, number: usize, node: Option<usize>) -> Markup {
    let role = match transition.role {
        Role::Leading => "leading",
        Role::Looping => "looping",
        Role::Forbidden => "forbidden",
    };
    let label = inert(&transition.label());
    html! {
        .step.(role).internal[transition.step.event.is_tau()] data-node=[node] {
            span.label title=(label) { span.faint { (number) } (label) }
            @if let Some(((from, _), (to, _))) = transition.parts.first().zip(transition.parts.last()) {
                span.bar style={ "--at:" (from) ";--to:" (to) } {}
            }
            @for (leaf, share) in &transition.parts {
                span.part style={ "--at:" (leaf) } data-leaf=(leaf) data-state=[share.state.as_deref().map(inert)] {
                    @if share.event != transition.step.revealed { small { (inert(share.event.name())) } }
                }
            }
        }
    }
}
