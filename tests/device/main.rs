//! Probes, runs, coverage and statistics, through the `aeting` command and a simulated device.
#![cfg(feature = "android")]

mod bench;
mod compare;
mod logs;
#[path = "../outside/mod.rs"]
mod outside;
mod probes;
mod protocol;
mod runs;
mod traces;
