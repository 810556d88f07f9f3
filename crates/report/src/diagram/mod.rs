//! Labelled directed graphs, drawn as DOT or SVG. Labels are text, whatever they hold.
//!
//! ```
//! use aeting::diagram::{Diagram, Edge, Node, Tone};
//!
//! let mut diagram = Diagram::new("Switch");
//! let off = diagram.add_node(Node { tone: Tone::Start, ..Node::new("off") });
//! let on = diagram.add_node(Node::new("on"));
//! diagram.add_edge(Edge { tone: Tone::Marked, ..Edge::new(off, on, "press") });
//! assert!(diagram.to_dot().contains("n0 -> n1"));
//! assert!(diagram.to_svg()?.starts_with("<svg"));
//! # Ok::<(), aeting::diagram::TooLarge>(())
//! ```

mod dot;
#[cfg(feature = "formats")]
mod layout;
#[cfg(feature = "formats")]
mod svg;

/// The most nodes and edges, taken together, that are drawn as SVG.
pub const SVG_LIMIT: usize = 200_000;

/// A graph to draw.
#[derive(Clone, Debug, Default)]
pub struct Diagram {
    title: String,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
}

/// A node of one [`Diagram`]. Nodes are numbered from 0 in the order added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(usize);

/// A labelled box.
#[derive(Clone, Debug, Default)]
pub struct Node {
    /// The text inside. It may have several lines.
    pub label: String,
    /// The text shown on hovering, if not empty.
    pub tooltip: String,
    /// Its colour.
    pub tone: Tone,
    /// Its outline.
    pub shape: Shape,
}

/// A labelled arrow.
#[derive(Clone, Debug)]
pub struct Edge {
    /// Where it starts.
    pub from: NodeId,
    /// Where it points.
    pub to: NodeId,
    /// The text beside it. It may be empty, or have several lines.
    pub label: String,
    /// Its colour.
    pub tone: Tone,
    /// Whether the line is broken.
    pub dashed: bool,
}

/// What the colour of a node or an edge says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tone {
    /// Nothing: black on white.
    #[default]
    Plain,
    /// Where things begin: blue.
    Start,
    /// On the route or trace in question: bold orange.
    Marked,
    /// Covered or passed: green.
    Good,
    /// Partly covered: yellow.
    Partial,
    /// Missed or failed: red.
    Bad,
    /// Beside the point: grey.
    Muted,
}

/// The outline of a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shape {
    /// A box with rounded corners.
    #[default]
    Rounded,
    /// A box with square corners.
    Square,
    /// An oval.
    Oval,
}

/// A diagram past [`SVG_LIMIT`].
#[derive(Debug, thiserror::Error)]
#[error("the graph has {0} nodes and edges, and SVG is drawn for at most {SVG_LIMIT}: ask for DOT")]
pub struct TooLarge(pub usize);

impl Node {
    /// A plain node.
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), ..Self::default() }
    }
}

impl Edge {
    /// A plain edge.
    pub fn new(from: NodeId, to: NodeId, label: impl Into<String>) -> Self {
        Self { from, to, label: label.into(), tone: Tone::Plain, dashed: false }
    }
}

impl Tone {
    /// The colours of lines and of areas.
    fn colours(self) -> (&'static str, &'static str) {
        match self {
            Self::Plain => ("#444444", "#ffffff"),
            Self::Start => ("#1f5fbf", "#dbe9ff"),
            Self::Marked => ("#d9480f", "#ffe8cc"),
            Self::Good => ("#2b8a3e", "#d3f9d8"),
            Self::Partial => ("#a07800", "#fff3bf"),
            Self::Bad => ("#c92a2a", "#ffe3e3"),
            Self::Muted => ("#999999", "#f1f3f5"),
        }
    }

    fn line_width(self) -> f64 {
        if self == Self::Marked { 2.5 } else { 1.0 }
    }
}

impl Diagram {
    /// An empty diagram.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    /// Adds a node.
    pub fn add_node(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        NodeId(self.nodes.len() - 1)
    }

    /// Adds an edge between two of this diagram's nodes. Loops and parallel edges are fine.
    pub fn add_edge(&mut self, edge: Edge) {
        self.edges.push(edge);
    }

    /// The diagram in Graphviz's language.
    pub fn to_dot(&self) -> String {
        dot::Dot(self).to_string()
    }

    /// The diagram as one `<svg>` element, to save as a file or to put in an HTML page. The Nth node is the
    /// group with `data-node="N"`, and the Nth edge the one with `data-edge="N"`.
    #[cfg(feature = "formats")]
    pub fn to_svg(&self) -> Result<String, TooLarge> {
        match self.nodes.len() + self.edges.len() {
            size if size > SVG_LIMIT => Err(TooLarge(size)),
            _ => Ok(svg::draw(self, &layout::arrange(self)).into_string() + "\n"),
        }
    }
}

/// The lines of a label, with the characters that neither XML nor DOT can hold replaced.
fn lines(label: &str) -> impl Iterator<Item = String> {
    label.lines().map(crate::text::inert)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A ring with a chord from each node, a loop, and a parallel edge.
    fn tangle(size: usize, label: &str) -> Diagram {
        let mut diagram = Diagram::new(label);
        let nodes: Vec<_> = (0..size).map(|_| diagram.add_node(Node::new(label))).collect();
        for (at, &node) in nodes.iter().enumerate() {
            diagram.add_edge(Edge::new(node, nodes[(at + 1) % size], label));
            diagram.add_edge(Edge::new(node, nodes[at * 7 % size], ""));
        }
        diagram
    }

    #[test]
    fn every_node_and_edge_is_drawn_at_every_size() {
        for size in [0, 1, 2, 12, 3000] {
            let svg = tangle(size, "page").to_svg().unwrap();
            assert_eq!(svg.matches("data-node").count(), size);
            assert_eq!(svg.matches("data-edge").count(), 2 * size);
            assert!(!svg.contains("NaN"));
        }
    }

    #[test]
    fn labels_stay_text() {
        let diagram = tangle(2, "<script>\"\\N&amp;\u{1}\nnext");
        assert!(diagram.to_dot().contains(r#"label="<script>\"\\N&amp;amp; \nnext""#));
        let svg = diagram.to_svg().unwrap();
        assert!(svg.contains("&lt;script&gt;") && !svg.contains("<script") && !svg.contains('\u{1}'));
    }

    #[test]
    fn a_graph_past_the_limit_is_refused() {
        assert!(tangle(SVG_LIMIT / 3 + 1, "").to_svg().is_err());
    }
}
