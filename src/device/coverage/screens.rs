//! The app's screens, coloured by how much of their changed code ran.

use itertools::Itertools;
use petgraph::{
    graph::{DiGraph, NodeIndex},
    visit::{Dfs, EdgeRef, Reversed},
};

use super::Coverage;
use crate::diagram::{Diagram, Edge, Node, Tone};

/// Up to this many screens are all drawn. Past it, only those that lead to a change.
const SMALL: usize = 25;

/// Screens, the ways between them, and the methods that each can run.
#[derive(Clone, Debug, Default)]
pub struct ScreenMap {
    graph: DiGraph<Screen, String>,
}

#[derive(Clone, Debug)]
struct Screen {
    name: String,
    methods: Vec<String>,
}

impl ScreenMap {
    /// A map of `screens`, each a name and the descriptors that it reaches, and of labelled `links` between
    /// their places in that list.
    pub fn new(
        screens: impl IntoIterator<Item = (String, Vec<String>)>,
        links: impl IntoIterator<Item = (usize, usize, String)>,
    ) -> Self {
        let mut graph = DiGraph::new();
        for (name, methods) in screens {
            graph.add_node(Screen { name, methods });
        }
        for (from, to, label) in links.into_iter().unique_by(|&(from, to, _)| (from, to)) {
            graph.add_edge(NodeIndex::new(from), NodeIndex::new(to), label);
        }
        Self { graph }
    }

    /// The diagram, and the number of screens that it leaves out.
    pub(super) fn draw(&self, coverage: &Coverage) -> (Diagram, usize) {
        let nodes = self.graph.node_weights().map(|screen| screen.node(coverage)).collect_vec();
        let backwards = Reversed(&self.graph);
        let mut search = Dfs::empty(backwards);
        let is_shown = |index: &NodeIndex| nodes.len() <= SMALL || nodes[index.index()].tone != Tone::Muted;
        search.stack.extend(self.graph.node_indices().filter(is_shown));
        while search.next(backwards).is_some() {}

        let mut diagram = Diagram::new("Screens");
        let add = |(index, node)| search.discovered.contains(index).then(|| diagram.add_node(node));
        let ids = nodes.into_iter().enumerate().map(add).collect_vec();
        for link in self.graph.edge_references() {
            if let (Some(from), Some(to)) = (ids[link.source().index()], ids[link.target().index()]) {
                diagram.add_edge(Edge::new(from, to, link.weight()));
            }
        }
        (diagram, ids.iter().filter(|id| id.is_none()).count())
    }
}

impl Screen {
    fn node(&self, coverage: &Coverage) -> Node {
        let changed =
            self.methods.iter().filter_map(|method| coverage.target.find(method)).unique().collect_vec();
        let missed = changed.iter().filter(|&&id| !coverage.is_covered(id)).collect_vec();
        let short = self.name.rsplit('.').next().unwrap_or_default();
        let label = format!("{short}\n{} of {}", changed.len() - missed.len(), changed.len());
        let (label, tone) = match missed.len() {
            _ if changed.is_empty() => (short.to_owned(), Tone::Muted),
            0 => (label, Tone::Good),
            all if all == changed.len() => (label, Tone::Bad),
            _ => (label, Tone::Partial),
        };
        let missed =
            missed.iter().take(20).map(|&&id| format!("\nmissed {}", coverage.target.descriptor(id)));
        Node { tone, tooltip: self.name.clone() + &missed.collect::<String>(), ..Node::new(label) }
    }
}
