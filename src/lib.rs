//! A CSPm refinement checker, and change-driven Android test generation built on it.

pub mod diagram;
pub mod ids;
pub mod model;
pub mod monitor;
pub mod text;

pub mod syntax;
pub mod types;

pub mod eval;

pub mod lts;
mod search;

mod compile;
mod reduce;

pub mod check;

pub mod explore;
pub mod limits;
pub mod suite;

pub mod report;

pub mod repl;
pub mod testing;

#[cfg(feature = "android")]
pub mod android;
#[cfg(feature = "android")]
pub mod device;
#[cfg(feature = "android")]
pub mod pages;
#[cfg(feature = "android")]
pub mod route;
#[cfg(feature = "android")]
pub mod scenario;
#[cfg(feature = "android")]
pub mod testgen;

#[cfg(feature = "python")]
mod python;
// The wheel compiles the commands in, and they name the library from outside.
#[cfg(feature = "python")]
extern crate self as aeting;
