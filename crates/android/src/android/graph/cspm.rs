//! A graph as a CSPm script, to which users add their own assertions.

use std::fmt::Write;

use itertools::Itertools;

use super::Graph;
use crate::{route::Identifiers, text::inert};

const HEADING: &str = "\
-- A model of an Android app. APP begins at an entry. `enter.n` is the arrival at a node, and `act.e` is the
-- event or call that leaves one. NEVER(n) refuses to arrive at n, so a check of
--
--   assert NEVER(n) [T= APP
--
-- fails, with a shortest way there, just when n can be reached.
";

const PROCESSES: &str = "\
channel enter : Node
channel act : Edge

AT(n) = enter.n -> ([] (e, m) : leaving(n) @ act.e -> AT(m))
APP = [] n : Entries @ AT(n)
NEVER(n) = RUN(diff(Events, {enter.n}))

assert APP :[divergence free]
";

const NAMES: [&str; 15] = [
    "Node", "Edge", "Entries", "enter", "act", "leaving", "AT", "APP", "NEVER", "NoNode", "NoEdge", "n", "e",
    "m", "_",
];

/// Text that is safe in a line comment.
fn comment(text: &str) -> String {
    inert(text).replace(['{', '}'], " ")
}

impl Graph {
    /// The graph as a script for `aeting-check`.
    pub fn to_cspm(&self) -> String {
        let mut identifiers = Identifiers::new(&NAMES);
        let nodes = self.nodes.iter().map(|node| identifiers.fresh(&node.label())).collect_vec();
        // A label that is also a node's name must not share its identifier.
        let mut by_label = indexmap::IndexMap::new();
        for edge in &self.edges {
            by_label.entry(edge.label()).or_insert_with_key(|label| identifiers.fresh(label));
        }
        let datatype = |name: &str, members: Vec<(&String, &String)>| {
            let lines = members.iter().map(|(identifier, text)| format!("{identifier} -- {}", comment(text)));
            let body =
                if members.is_empty() { format!("No{name}") } else { lines.format("\n  | ").to_string() };
            format!("datatype {name} =\n    {body}\n")
        };
        let mut script = format!(
            "{HEADING}\n{}\n{}\n",
            datatype("Node", nodes.iter().zip(self.nodes.iter().map(|node| &node.id)).collect()),
            datatype("Edge", by_label.iter().map(|(label, identifier)| (identifier, label)).collect()),
        );
        let entries =
            self.nodes.iter().zip(&nodes).filter(|(node, _)| node.entry).map(|(_, identifier)| identifier);
        let _ = writeln!(
            script,
            "Entries = {{{}}}\n\nleaving :: (Node) -> {{(Edge, Node)}}",
            entries.format(", ")
        );
        let leaving = self.edges.iter().into_group_map_by(|edge| edge.ends[0]);
        for (source, edges) in leaving.iter().sorted_by_key(|(source, _)| **source) {
            let pairs =
                edges.iter().map(|edge| format!("({}, {})", by_label[&edge.label()], nodes[edge.ends[1]]));
            let _ = writeln!(script, "leaving({}) = {{{}}}", nodes[*source], pairs.unique().format(", "));
        }
        script + "leaving(_) = {}\n\n" + PROCESSES
    }
}
