//! The `aeting-check` command, run as users and their tools run it.

mod baselines;
mod checking;
mod coverage;
mod debugging;
mod editor;
mod explanations;
mod exploring;
mod files;
mod formats;
mod library;
mod limits;
mod page;
mod refines;
mod sandbox;
mod suites;
mod sweeps;
mod vacuity;
