//! The graph of a process, to draw or to give to another toolset.

use std::borrow::Cow;
use std::fmt::Write;

use crate::check::Event;
use crate::diagram::{Diagram, Edge, Node, Shape, Tone};
use crate::explore::{Graph, Transition};
use crate::text::inert;

/// The graph to draw, with these transitions marked. A state that is stuck is red, and τ is dashed.
pub fn diagram(graph: &Graph, marked: &[usize]) -> Diagram {
    let mut tones = vec![Tone::Bad; graph.states.len()];
    for Transition { source, event, target } in &graph.transitions {
        tones[*source] = Tone::Plain;
        if event.is_tick() {
            tones[*target] = Tone::Good;
        }
    }
    let mut diagram = Diagram::new(&graph.title);
    let node = |(number, (name, tone)): (usize, (&Option<String>, Tone))| {
        let shape = if name.is_some() { Shape::Rounded } else { Shape::Oval };
        let label = name.clone().unwrap_or_else(|| number.to_string());
        diagram.add_node(Node {
            tone: if number == 0 { Tone::Start } else { tone },
            shape,
            ..Node::new(label)
        })
    };
    let nodes: Vec<_> = graph.states.iter().zip(tones).enumerate().map(node).collect();
    for (index, Transition { source, event, target }) in graph.transitions.iter().enumerate() {
        let tone = if marked.contains(&index) { Tone::Marked } else { Tone::Plain };
        diagram.add_edge(Edge {
            tone,
            dashed: event.is_tau(),
            ..Edge::new(nodes[*source], nodes[*target], event.name())
        });
    }
    diagram
}

/// The graph in the Aldebaran format, with τ as `tau`.
pub fn aldebaran(graph: &Graph) -> String {
    let mut text = format!("des (0, {}, {})\n", graph.transitions.len(), graph.states.len());
    for Transition { source, event, target } in &graph.transitions {
        writeln!(text, "({source}, \"{}\", {target})", label(event)).expect("a string can be written to");
    }
    text
}

/// A label that stays within its quotes, and that is `tau` only for τ.
fn label(event: &Event) -> Cow<'_, str> {
    match event.name() {
        _ if event.is_tau() => "tau".into(),
        name if name.trim_end_matches('\'') == "tau" => format!("{name}'").into(),
        name if name.contains(|c: char| c == '"' || c.is_control()) => {
            inert(name).replace('%', "%25").replace('"', "%22").into()
        }
        name => name.into(),
    }
}
