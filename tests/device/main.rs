//! Probes, runs, coverage and statistics, through the `aeting` command and a simulated device.
#![cfg(feature = "android")]
#![cfg_attr(not(unix), allow(dead_code, unused_imports, reason = "the tests that send signals need Unix"))]

mod android;
mod bench;
mod claims;
mod compare;
mod dumps;
mod explore;
mod framework;
mod guards;
mod logs;
mod probes;
mod protocol;
mod released;
mod runs;
mod traces;
