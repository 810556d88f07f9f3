//! APK analysis: what changed between two builds, a model of the app, and scenarios that reach the change.
//!
//! Nothing here runs the app, Java or any other tool.

mod apk;
mod changes;
mod dex;
mod error;
mod flow;
mod graph;
mod mapping;
mod model;
mod plan;
mod scaffold;
mod scope;

pub use self::{
    apk::{Apk, is_app},
    changes::Changes,
    error::Error,
    graph::{Edge, Graph, GraphKind, Hidden, Node, Trigger},
    mapping::Mapping,
    model::{Cause, Delay, Event, EventId, Link, Model, Obstacle, Place, PlaceId, PlaceKind, Via},
    plan::{
        Paths, Plan, ROUTES, Unreached, instructions,
        system::{is_protected, trigger},
    },
    scope::Scope,
};
