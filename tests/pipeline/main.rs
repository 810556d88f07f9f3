//! From page objects and scenarios to routes and tests. The generated tests are run in `python/tests`.
#![cfg(feature = "android")]

mod commands;
mod decorated;
mod files;
mod generate;
mod learnt;
mod limits;
mod lint;
mod models;
mod oracle;
mod plain;
mod routes;
mod thesis;
mod workspace;
