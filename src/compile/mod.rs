//! From process terms to machines.
#![allow(dead_code, unused_imports)]

mod network;

pub(crate) use network::{LeafId, Network, NodeId, Part, Priority, Rule, RuleId, Step, Walk};
