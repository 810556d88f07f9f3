//! A graph as a diagram.

use itertools::Itertools;

use super::{Graph, GraphKind, Node, calls};
use crate::diagram::{self, Diagram, Shape, Tone};

impl Graph {
    /// The graph to draw, with its nodes in the same order. `tone` may colour a node.
    pub fn to_diagram(&self, mut tone: impl FnMut(&Node) -> Option<Tone>) -> Diagram {
        let mut diagram = Diagram::new(&self.package);
        let hidden = self.hidden.iter().into_group_map_by(|hidden| &hidden.place);
        let draw = |node: &Node| {
            let reasons = hidden.get(&node.id).into_iter().flatten().map(|hidden| &hidden.reason).unique();
            let mut label = node.label();
            if self.kind == GraphKind::Components {
                label = format!("{label}\n{}", node.kind);
            }
            if hidden.contains_key(&node.id) {
                label += "\n(some ways hidden)";
            }
            diagram.add_node(diagram::Node {
                label,
                tooltip: std::iter::once(&node.id).chain(reasons).join("\n"),
                tone: tone(node).unwrap_or(if node.entry { Tone::Start } else { Tone::Plain }),
                shape: match node.kind.as_str() {
                    "dialog" | "BR" | "receiver" => Shape::Oval,
                    "fragment" | "SER" | "service" | "provider" => Shape::Square,
                    _ => Shape::Rounded,
                },
            })
        };
        let nodes = self.nodes.iter().map(draw).collect_vec();
        for edge in &self.edges {
            let label = if edge.via == calls::CALL { String::new() } else { edge.label() };
            let dashed = edge.pending.is_some() || edge.trigger.is_none() && !label.is_empty();
            let [from, to] = edge.ends.map(|end| nodes[end]);
            diagram.add_edge(diagram::Edge { dashed, ..diagram::Edge::new(from, to, label) });
        }
        diagram
    }
}
