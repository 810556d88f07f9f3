//! The three graphs of an app, and their JSON, diagram and CSPm forms.

mod calls;
mod components;
mod cspm;
mod screens;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;

pub(crate) use self::components::LOCK_SCREEN;
use super::{Cause, Delay, EventId, Link, Model, PlaceId, Via, names::simple_name};
use crate::{
    diagram::{self, Diagram, Shape, Tone},
    scenario::Widget,
};

/// The version of the JSON form.
const VERSION: u32 = 1;

/// Which graph of an app.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum GraphKind {
    /// The app's methods, and which may call which
    Calls,
    /// Activities, fragments and dialogs, and the widgets that lead from one to another
    Screens,
    /// Activities, services, receivers and providers as states, with the transitions between them
    Components,
}

/// A graph of an app.
#[derive(Clone, Debug, Serialize)]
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
pub struct Hidden {
    /// The screen or component.
    pub place: String,
    /// The method, if it is one that hides the way.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// Why.
    pub reason: String,
}

/// Collects nodes by id, and edges without repeats.
#[derive(Default)]
struct Builder {
    nodes: IndexMap<String, Node>,
    edges: Vec<Edge>,
}

impl Builder {
    fn node(&mut self, node: Node) -> usize {
        let entry = self.nodes.entry(node.id.clone());
        let index = entry.index();
        entry.or_insert(node);
        index
    }

    fn edge(&mut self, ends: [usize; 2], via: impl ToString, trigger: Option<Trigger>) -> &mut Edge {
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

    fn transition(&mut self, model: &Model, ends: [usize; 2], event: EventId, link: Link) {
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

    fn trigger(&self, event: EventId) -> Trigger {
        let (cause, callback) = (&self[event].cause, &self[event].callback);
        Trigger {
            event: callback.clone(),
            widget: cause.widget().cloned(),
            key: if let Cause::Key(key) = cause { Some(key.clone()) } else { None },
            action: cause.action().map(Into::into),
        }
    }

    fn node(&self, place: PlaceId, kind: impl ToString) -> Node {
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

/// The few words that tell a widget from the others: its text, or else its id, or else its class.
pub(crate) fn caption(widget: &Widget) -> &str {
    let attribute = |name| widget.attributes.get(&format!("android:{name}")).map(String::as_str);
    let text = ["text", "title", "contentDescription", "hint"].into_iter().find_map(attribute);
    text.or_else(|| attribute("id")?.rsplit('/').next()).unwrap_or(simple_name(&widget.class))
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

impl Graph {
    /// The graph as one JSON object.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a graph has only string keys") + "\n"
    }

    /// The graph to draw, with its nodes in the same order. `tone` may colour a node.
    pub fn to_diagram(&self, mut tone: impl FnMut(&Node) -> Option<Tone>) -> Diagram {
        let mut diagram = Diagram::new(&self.package);
        let hidden = self.hidden.iter().into_group_map_by(|hidden| &hidden.place);
        let draw = |node: &Node| {
            let reasons = hidden.get(&node.id).into_iter().flatten().map(|hidden| &hidden.reason).unique();
            let mut label = node.label();
            if self.kind == GraphKind::Components {
                label = format!("{label}\n{}", node.kind);
            }
            if hidden.contains_key(&node.id) {
                label += "\n(some ways hidden)";
            }
            diagram.add_node(diagram::Node {
                label,
                tooltip: std::iter::once(&node.id).chain(reasons).join("\n"),
                tone: tone(node).unwrap_or(if node.entry { Tone::Start } else { Tone::Plain }),
                shape: match node.kind.as_str() {
                    "dialog" | "BR" | "receiver" => Shape::Oval,
                    "fragment" | "SER" | "service" | "provider" => Shape::Square,
                    _ => Shape::Rounded,
                },
            })
        };
        let nodes = self.nodes.iter().map(draw).collect_vec();
        for edge in &self.edges {
            let label = if edge.via == calls::CALL { String::new() } else { edge.label() };
            let dashed = edge.pending.is_some() || edge.trigger.is_none() && !label.is_empty();
            let [from, to] = edge.ends.map(|end| nodes[end]);
            diagram.add_edge(diagram::Edge { dashed, ..diagram::Edge::new(from, to, label) });
        }
        diagram
    }
}
