//! The three graphs of an app, in the shape of their JSON.

mod builder;
mod calls;
mod components;
mod cspm;
mod labels;
mod picture;
mod screens;

use itertools::Itertools;
use serde::Serialize;

use self::builder::Builder;
pub(crate) use self::{
    calls::has_more_calls_than,
    components::LOCK_SCREEN,
    labels::{caption, short_name},
};
use super::{EventId, Link, Model, PlaceId};
use crate::scenario::Widget;

/// The version of the JSON form.
const VERSION: u32 = 1;

/// Which graph of an app.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum GraphKind {
    /// The app's methods, and which may call which.
    Calls,
    /// Activities, fragments and dialogs, and the widgets that lead from one to another.
    Screens,
    /// Activities, services, receivers and providers as states, with the transitions between them.
    Components,
}

/// A graph of an app.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Graph {
    version: u32,
    /// Which graph this is.
    pub kind: GraphKind,
    /// The application id.
    pub package: String,
    /// The methods, screens or states.
    pub nodes: Vec<Node>,
    /// The calls or transitions.
    pub edges: Vec<Edge>,
    /// Where edges may be missing.
    pub hidden: Vec<Hidden>,
}

/// A method, a screen or a state.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Node {
    /// A descriptor, a component's name, or for a fragment or a dialog, that of its host, `#` and its own.
    pub id: String,
    /// `method`; a kind of place; or `UI`, `SER`, `UI-SER`, `BR`, `provider`, `application` or `lock-screen`.
    pub kind: String,
    /// The class behind it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
    /// The activity in which a screen appears, as `package/class`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<String>,
    /// Whether the app can start here.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub entry: bool,
    /// Whether no transition leads on from this state.
    #[serde(rename = "final", skip_serializing_if = "std::ops::Not::not")]
    pub is_final: bool,
    /// Whether other apps may start it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub exported: bool,
    /// What a service or a receiver is for, and how a receiver is registered.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub roles: Vec<&'static str>,
    /// The components that register a receiver at run time.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub registered_by: Vec<String>,
    /// The events that a state reacts to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<Trigger>,
    #[serde(skip)]
    pub(crate) place: Option<PlaceId>,
}

/// An event, as a graph shows it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Trigger {
    /// The callback.
    pub event: String,
    /// The widget that the user acts on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub widget: Option<Widget>,
    /// The key that the user presses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// The action of the intent that arrives.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<String>,
}

/// A call or a transition.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Edge {
    /// The id of the node that it leaves.
    pub source: String,
    /// The id of the node that it enters.
    pub target: String,
    /// The kind of call, or the request that makes the transition, such as `startActivity`.
    pub via: String,
    /// What sets a transition off.
    #[serde(flatten)]
    pub trigger: Option<Trigger>,
    /// The fragment or dialog in which the event happens, where the source is the activity that shows it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
    /// What a pending intent waits for: `notification` or `alarm or other app`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pending: Option<&'static str>,
    #[serde(skip)]
    pub(crate) ends: [usize; 2],
    #[serde(skip)]
    pub(crate) origin: Option<(EventId, Link)>,
}

/// A spot where the analysis cannot see the way.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Hidden {
    /// The screen or component.
    pub place: String,
    /// The method, if it is one that hides the way.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// Why.
    pub reason: String,
}

impl Model<'_> {
    /// One of the app's graphs.
    pub fn graph(&self, kind: GraphKind) -> Graph {
        let Builder { nodes, edges } = match kind {
            GraphKind::Calls => calls::build(self),
            GraphKind::Screens => screens::build(self),
            GraphKind::Components => components::build(self),
        };
        let hidden = self.parts.hidden.iter().map(|&(place, obstacle, method)| Hidden {
            place: self[place].name.clone(),
            method: method.map(|method| self.descriptor(method)),
            reason: obstacle.to_string(),
        });
        let key = |edge: &Edge| {
            (edge.ends, edge.via.clone(), edge.trigger.clone(), edge.within.clone(), edge.pending)
        };
        Graph {
            version: VERSION,
            kind,
            package: self.apk().package().into(),
            nodes: nodes.into_values().collect(),
            edges: edges.into_iter().unique_by(key).collect(),
            hidden: hidden.collect(),
        }
    }
}

impl Graph {
    /// The graph as one JSON object.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a graph has only string keys") + "\n"
    }
}
