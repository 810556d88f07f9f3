//! Short names for people: of a widget, a place, a node and an edge.

use itertools::Itertools;

use super::{Edge, Node, Trigger};
use crate::{
    android::{Via, names::simple_name},
    scenario::Widget,
};

/// The few words that tell a widget from the others: its text, or else its id, or else its class.
pub(crate) fn caption(widget: &Widget) -> &str {
    let id = widget.attribute("id").or(widget.attributes.get("within").map(String::as_str));
    widget.label().or_else(|| id?.rsplit(['/', '.']).next()).unwrap_or(simple_name(&widget.class))
}

/// A place's name without its packages: `Main#About` for `com.example.Main#About`.
pub(crate) fn short_name(name: &str) -> String {
    match name.split_once('#') {
        Some((host, own)) => format!("{}#{own}", simple_name(host)),
        None => name.split('+').map(simple_name).join("+"),
    }
}

impl Node {
    /// The id without its packages.
    pub fn label(&self) -> String {
        match self.id.split_once(";->") {
            Some((class, method)) => {
                format!("{}.{}", simple_name(class), method.split('(').next().unwrap_or(method))
            }
            None => short_name(&self.id),
        }
    }
}

impl Edge {
    /// The event, its subject, and the request.
    pub fn label(&self) -> String {
        let Some(Trigger { event, widget, key, action }) = &self.trigger else { return self.via.clone() };
        let subject = widget.as_ref().map(caption).or(key.as_deref()).or(action.as_deref().map(simple_name));
        let is_plain = [Via::StartActivity, Via::Show].iter().any(|via| via.to_string() == self.via);
        let words = [Some(event.as_str()), subject, (!is_plain).then_some(&self.via), self.pending];
        words.into_iter().flatten().join(" ")
    }
}
