//! The navigation as a diagram.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Hop, LinkStructure, Route};
use crate::diagram::{Diagram, Edge, Node, Shape, Tone};

impl LinkStructure {
    /// Draws the pages and links. The links of a route are marked, and numbered in the order taken.
    pub fn diagram(&self, route: Option<&Route<'_>>) -> Diagram {
        let mut turns = FxHashMap::<_, Vec<usize>>::default();
        let mut tones = vec![Tone::Plain; self.pages().len()];
        for (&link, turn) in route.into_iter().flat_map(Route::links).zip(1..) {
            turns.entry(link).or_default().push(turn);
            if let Some(page) = self.link(link).hop.target() {
                tones[page.index()] = Tone::Marked;
            }
        }
        if let Some(start) = route.and_then(Route::start) {
            tones[start.index()] = Tone::Start;
        }

        let mut diagram = Diagram::new("Navigation");
        let nodes = self.pages().zip(tones).map(|(page, tone)| Node { tone, ..Node::new(self.name(page)) });
        let nodes = nodes.map(|node| diagram.add_node(node)).collect_vec();
        let (mut outside, mut device) = (None, None);
        for (id, link) in self.numbered_links() {
            let mut oval =
                |label, tone| diagram.add_node(Node { tone, shape: Shape::Oval, ..Node::new(label) });
            let (from, to) = match link.hop {
                Hop::Between(source, target) => (nodes[source.index()], nodes[target.index()]),
                Hop::Entry(page) => {
                    (*outside.get_or_insert_with(|| oval("start", Tone::Start)), nodes[page.index()])
                }
                Hop::Device => [*device.get_or_insert_with(|| oval("device", Tone::Muted)); 2].into(),
            };
            let mut edge =
                Edge { dashed: !link.effects.requires().is_empty(), ..Edge::new(from, to, &link.method) };
            if let Some(turns) = turns.get(&id) {
                (edge.label, edge.tone) =
                    (format!("{}. {}", turns.iter().join(", "), link.method), Tone::Marked);
            }
            if !link.effects.is_empty() {
                edge.label += &format!("\n{}", link.effects);
            }
            diagram.add_edge(edge);
        }
        diagram
    }
}
