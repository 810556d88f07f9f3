//! A diagram in Graphviz's language.

use std::fmt;

use itertools::Itertools;

use super::{Diagram, Shape, Tone, lines};

pub(super) struct Dot<'a>(pub &'a Diagram);

impl fmt::Display for Dot<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "digraph {} {{", quoted(&self.0.title))?;
        writeln!(f, "  rankdir=LR;")?;
        writeln!(f, "  node [shape=box, style=\"rounded,filled\", fillcolor=white, fontname=Helvetica];")?;
        writeln!(f, "  edge [fontname=Helvetica];")?;
        for (number, node) in self.0.nodes.iter().enumerate() {
            write!(f, "  n{number} [label={}", quoted(&node.label))?;
            if !node.tooltip.is_empty() {
                write!(f, ", tooltip={}", quoted(&node.tooltip))?;
            }
            match node.shape {
                Shape::Rounded => {}
                Shape::Square => write!(f, ", style=filled")?,
                Shape::Oval => write!(f, ", shape=ellipse")?,
            }
            writeln!(f, "{}];", paint(node.tone))?;
        }
        for edge in &self.0.edges {
            let (label, dashes) = (quoted(&edge.label), if edge.dashed { ", style=dashed" } else { "" });
            writeln!(f, "  n{} -> n{} [label={label}{dashes}{}];", edge.from.0, edge.to.0, paint(edge.tone))?;
        }
        writeln!(f, "}}")
    }
}

fn paint(tone: Tone) -> String {
    let (line, area) = tone.colours();
    match tone {
        Tone::Plain => String::new(),
        _ => format!(", color=\"{line}\", fillcolor=\"{area}\", penwidth={}", tone.line_width()),
    }
}

/// Graphviz expands backslash escapes and HTML entities in a quoted label.
fn quoted(text: &str) -> String {
    let escape = |line: String| line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", lines(text).map(escape).join("\\n"))
}
