//! Probes, runs, coverage and statistics, through the `aeting` command and a simulated device.
#![cfg(feature = "android")]

mod android;
mod bench;
mod claims;
mod compare;
mod framework;
mod guards;
mod logs;
mod probes;
mod protocol;
mod released;
mod runs;
mod traces;
