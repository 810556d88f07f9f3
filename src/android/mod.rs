//! APK analysis: what changed between two builds, a model of the app, and scenarios that reach the change.
//!
//! Nothing here runs the app, Java or any other tool.

mod apk;
mod changes;
mod dex;
mod error;
mod mapping;
mod scope;

pub use self::{apk::Apk, changes::Changes, error::Error, mapping::Mapping, scope::Scope};
