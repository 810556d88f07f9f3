//! The app's screens, coloured by how much of their changed code ran.

use indexmap::IndexSet;
use itertools::Itertools;
use petgraph::{
    graph::{DiGraph, NodeIndex},
    visit::{Dfs, EdgeRef, Reversed},
};
use rustc_hash::FxHashMap;

use super::{Coverage, MethodId, Target};
use crate::{
    android::{EventId, GraphKind, Model, Via},
    diagram::{Diagram, Edge, Node, Tone},
};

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
    changed: Vec<MethodId>,
}

/// A map in the colours of one coverage.
pub struct Drawing {
    pub diagram: Diagram,
    pub is_empty: bool,
    /// In a large map, the screens with no known link, the least covered first. They would only stretch the diagram.
    pub apart: Vec<Node>,
    /// How many screens lead to no change.
    pub left_out: usize,
}

impl ScreenMap {
    /// The screens of `model`, each with the methods of `target` that opening it or acting on it may run.
    pub fn new(model: &Model, target: &Target) -> Self {
        let runs = target.run_by(model);
        let mut changed = FxHashMap::<_, Vec<_>>::default();
        for (index, event) in model.events().iter().enumerate() {
            // What an event starts, binds or sends outside the screens counts for the screen that it happens on.
            let (mut events, mut next) = (IndexSet::from([EventId(index)]), 0);
            while let Some(&id) = events.get_index(next) {
                let links = model[id].links.iter().filter(|link| !model[link.target].kind.is_screen());
                events.extend(links.flat_map(|link| &link.events));
                next += 1;
            }
            changed
                .entry(&model[event.place].name)
                .or_default()
                .extend(events.iter().flat_map(|id| &runs[id.0]));
        }
        let (screens, mut graph) = (model.graph(GraphKind::Screens), DiGraph::new());
        for node in &screens.nodes {
            let changed = changed.remove(&node.id).into_iter().flatten().copied().sorted().dedup().collect();
            graph.add_node(Screen { name: node.id.clone(), changed });
        }
        let forwards = screens.edges.iter().filter(|edge| edge.via != Via::Finish.to_string());
        for edge in forwards.unique_by(|edge| edge.ends) {
            let widget = edge.trigger.as_ref().and_then(|trigger| trigger.widget.as_ref());
            let label = ["android:text", "android:title", "android:id"]
                .iter()
                .find_map(|&name| widget?.attributes.get(name));
            let label = label.map_or("", |label| label.trim_start_matches("@id/")).chars().take(24).collect();
            graph.add_edge(NodeIndex::new(edge.ends[0]), NodeIndex::new(edge.ends[1]), label);
        }
        Self { graph }
    }

    pub(super) fn draw(&self, coverage: &Coverage) -> Drawing {
        let nodes = self.graph.node_weights().map(|screen| screen.node(coverage)).collect_vec();
        let is_small = nodes.len() <= SMALL;
        let backwards = Reversed(&self.graph);
        let mut search = Dfs::empty(backwards);
        search.stack.extend(
            self.graph.node_indices().filter(|node| is_small || nodes[node.index()].tone != Tone::Muted),
        );
        while search.next(backwards).is_some() {}

        let is_shown = |node: NodeIndex| search.discovered.contains(node.index());
        let mut drawing =
            Drawing { diagram: Diagram::new("Screens"), is_empty: true, apart: Vec::new(), left_out: 0 };
        let mut ids = vec![None; nodes.len()];
        for (index, node) in self.graph.node_indices().zip(nodes) {
            if !is_shown(index) {
                drawing.left_out += 1;
            } else if is_small
                || self.graph.neighbors_undirected(index).any(|other| other != index && is_shown(other))
            {
                (ids[index.index()], drawing.is_empty) = (Some(drawing.diagram.add_node(node)), false);
            } else {
                drawing.apart.push(node);
            }
        }
        for link in self.graph.edge_references() {
            if let (Some(from), Some(to)) = (ids[link.source().index()], ids[link.target().index()]) {
                drawing.diagram.add_edge(Edge::new(from, to, link.weight()));
            }
        }
        drawing.apart.sort_by_key(|node| (node.tone == Tone::Good, node.tone == Tone::Partial));
        drawing
    }
}

impl Screen {
    fn node(&self, coverage: &Coverage) -> Node {
        let changed = &self.changed;
        let missed = changed.iter().filter(|&&id| !coverage.is_covered(id)).collect_vec();
        let short = self.name.split('#').filter_map(|part| part.rsplit('.').next()).join("\n");
        let label = format!("{short}\n{} of {}", changed.len() - missed.len(), changed.len());
        let (label, tone) = match missed.len() {
            _ if changed.is_empty() => (short, Tone::Muted),
            0 => (label, Tone::Good),
            all if all == changed.len() => (label, Tone::Bad),
            _ => (label, Tone::Partial),
        };
        let missed =
            missed.iter().take(20).map(|&&id| format!("\nmissed {}", coverage.target.descriptor(id)));
        Node { tone, tooltip: self.name.clone() + &missed.collect::<String>(), ..Node::new(label) }
    }
}
