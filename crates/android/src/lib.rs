//! Change-driven Android test generation. Use it through the crate `aeting`.

#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

use aeting_csp::{check, ids, limits, lts, monitor};
use aeting_cspm::{syntax, text};
use aeting_report::{diagram, files};

pub mod route;
pub mod scenario;

pub mod android;
pub mod pages;

pub mod device;
pub mod testgen;

pub mod pipeline;
