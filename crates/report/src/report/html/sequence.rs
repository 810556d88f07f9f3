//! A counterexample as a sequence diagram: a lifeline for each component, and a bar for each move across the
//! components that take part. The page's script steps through the rows.

use maud::{Markup, html};

use super::figure;
use crate::check::Counterexample;
use crate::report::Style;
use crate::report::story::{Role, Scene, Story};
use crate::suite::Case;
use crate::text::inert;

const MOST_SCENES: usize = 2000;

pub(super) fn render(counterexample: &Counterexample, case: &Case, style: Style) -> Markup {
    let graph = case.process_graph.as_ref();
    let story = Story::new(counterexample, style);
    let first = story.scenes.len().saturating_sub(style.most(MOST_SCENES));
    let path = graph.and_then(|graph| graph.path_of(counterexample));
    // The graph's state after this many moves. The forbidden move leaves it where it was.
    let node = |moves: usize| {
        let (graph, path) = graph.zip(path.as_ref())?;
        Some(path[..moves.min(path.len())].last().map_or(0, |&last| graph.transitions[last].target))
    };
    html! {
        .counterexample {
            dl { @for (label, text) in story.findings(style) { dt { (label) } dd { (inert(&text)) } } }
            @if first > 0 { p.faint { "The first " (first) " steps are left out; --full shows them." } }
            (controls(story.scenes.len() - first))
            .figures {
                .sequence tabindex="0" data-node=[node(first)] style=(dimensions(&story)) {
                    .lanes.heads {
                        span {}
                        @for actor in &story.actors { span { b { (inert(&actor.name)) } small {} } }
                    }
                    @for (index, scene) in story.scenes.iter().enumerate().skip(first) {
                        (row(scene, index + 1, node(index + 1)))
                    }
                    .lanes.offers {
                        span.faint { "offers at the end" }
                        @for actor in &story.actors {
                            @let offers = &actor.component.offers;
                            span { @if offers.is_empty() { i.faint { "nothing" } } @else { (inert(&style.list(offers))) } }
                        }
                    }
                }
                @if story.is_standstill() {
                    figure {
                        figcaption.faint { "Who waits for whom" }
                        ul.waits { @for actor in 0..story.actors.len() { li { (inert(&story.plight(actor, style))) } } }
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
fn dimensions(story: &Story<'_>) -> String {
    let width = |text: &str| text.chars().count();
    let names = story.actors.iter().map(|actor| width(&actor.name));
    let offers =
        story.actors.iter().flat_map(|actor| &actor.component.offers).map(|event| width(event.name()) + 1);
    let lane = names.chain(offers).max().unwrap_or(0).clamp(8, 24) + 2;
    let margin = story.scenes.iter().map(|scene| width(&scene.label())).max().unwrap_or(0).clamp(12, 36) + 8;
    format!("--lanes:{};--lane:{lane}ch;--margin:{margin}ch", story.actors.len())
}

fn row(scene: &Scene<'_>, number: usize, node: Option<usize>) -> Markup {
    let role = match scene.role {
        Role::Leading => "leading",
        Role::Looping => "looping",
        Role::Forbidden => "forbidden",
    };
    let label = inert(&scene.label());
    html! {
        .step.(role).internal[scene.step.event.is_tau()] data-node=[node] {
            span.label title=(label) { span.faint { (number) } (label) }
            @if let Some(((from, _), (to, _))) = scene.parts.first().zip(scene.parts.last()) {
                span.bar style={ "--at:" (from) ";--to:" (to) } {}
            }
            @for (actor, share) in &scene.parts {
                span.part style={ "--at:" (actor) } data-actor=(actor) data-state=[share.state.as_deref().map(inert)] {
                    @if share.event != scene.step.revealed { small { (inert(share.event.name())) } }
                }
            }
        }
    }
}
