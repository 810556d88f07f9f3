//! APK analysis: what changed between two builds, a model of the app, and scenarios that reach the change.
//!
//! Nothing here runs the app, Java or any other tool.
//!
//! ```no_run
//! use aeting::android::{Apk, Changes, Model, ROUTES, Scope, instructions};
//!
//! let (old, new) = (Apk::open("old.apk")?, Apk::open("new.apk")?);
//! let scope = Scope::new(&[&old, &new], &[])?;
//! let changes = Changes::between(&old, &new, &scope)?;
//! let plan = Model::new(&new, &scope, None).scenarios(&changes, ROUTES);
//! print!("{}", instructions(&plan.scenarios));
//! # Ok::<(), aeting::android::Error>(())
//! ```

// Each of these imports only those before it: libraries, names, error, mapping, dex, framework, apk, scope,
// changes, flow, model, graph, plan, scaffold.
mod apk;
mod changes;
mod dex;
mod error;
mod flow;
mod framework;
mod graph;
mod libraries;
mod mapping;
mod model;
mod names;
mod plan;
mod scaffold;
mod scope;

pub use self::{
    apk::{Apk, is_app},
    changes::{Changes, Part},
    error::Error,
    graph::{Edge, Graph, GraphKind, Hidden, Node, Trigger},
    mapping::Mapping,
    model::Model,
    plan::{Paths, Plan, ROUTES, Unreached, instructions},
    scope::Scope,
};
pub(crate) use self::{
    changes::abridged,
    dex::container as dex_container,
    framework::{Via, broadcasts::is_protected, destructive::destructive_call},
    graph::has_more_calls_than,
    model::{Cause, Delay, Event, EventId, Link, PlaceId, PlaceKind},
    names::{author, has_short_name, java_name},
};
