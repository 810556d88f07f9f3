//! The app's screens, coloured by how much of their changed code ran.

use itertools::Itertools;
use petgraph::{
    graph::{DiGraph, NodeIndex},
    visit::{Dfs, EdgeRef, Reversed},
};

use super::{Coverage, MethodId, Target};
use crate::{
    android::{GraphKind, Model, Via},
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

impl ScreenMap {
    /// The screens of `model`, each with the methods of `target` that opening it or acting on it may run.
    pub fn new(model: &Model, target: &Target) -> Self {
        let events = model.events().iter().zip(target.run_by(model));
        let mut changed = events.map(|(event, methods)| (&model[event.place].name, methods)).into_group_map();
        let (screens, mut graph) = (model.graph(GraphKind::Screens), DiGraph::new());
        for node in &screens.nodes {
            let changed = changed.remove(&node.id).into_iter().flatten().flatten().sorted().dedup().collect();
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
