//! What the three graphs share in the making: a place as a node, and an event's link as an edge.

use indexmap::IndexMap;

use super::{Edge, Node, Trigger};
use crate::android::{Cause, Delay, EventId, Link, Model, PlaceId};

/// Collects nodes by id, and edges.
#[derive(Default)]
pub(super) struct Builder {
    pub nodes: IndexMap<String, Node>,
    pub edges: Vec<Edge>,
}

impl Builder {
    pub fn node(&mut self, node: Node) -> usize {
        let entry = self.nodes.entry(node.id.clone());
        let index = entry.index();
        entry.or_insert(node);
        index
    }

    pub fn edge(&mut self, ends: [usize; 2], via: impl ToString, trigger: Option<Trigger>) -> &mut Edge {
        let [source, target] = ends.map(|end| self.nodes[end].id.clone());
        self.edges.push_mut(Edge {
            source,
            target,
            via: via.to_string(),
            trigger,
            within: None,
            pending: None,
            ends,
            origin: None,
        })
    }

    pub fn transition(&mut self, model: &Model, ends: [usize; 2], event: EventId, link: Link) {
        let edge = self.edge(ends, link.via, Some(model.trigger(event)));
        let place = &model[model[event].place];
        edge.within =
            Some(place.name.clone()).filter(|name| *name != edge.source && place.host != model[event].place);
        edge.pending = link.delay.as_ref().map(|delay| match delay {
            Delay::Notification(_) => "notification",
            Delay::Pending => "alarm or other app",
        });
        edge.origin = Some((event, link));
    }
}

impl Model<'_> {
    pub(super) fn trigger(&self, event: EventId) -> Trigger {
        let (cause, callback) = (&self[event].cause, &self[event].callback);
        Trigger {
            event: callback.clone(),
            widget: cause.widget().cloned(),
            key: if let Cause::Key(key) = cause { Some(key.clone()) } else { None },
            action: cause.action().map(Into::into),
        }
    }

    pub(super) fn node(&self, place: PlaceId, kind: impl ToString) -> Node {
        Node {
            id: self[place].name.clone(),
            kind: kind.to_string(),
            class: Some(self[place].class.clone()),
            window: self[place].window.clone(),
            entry: self.component(place).is_some_and(|component| component.is_launcher()),
            exported: self.component(place).is_some_and(|component| component.exported),
            place: Some(place),
            ..Node::default()
        }
    }
}
