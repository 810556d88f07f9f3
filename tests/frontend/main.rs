//! The front end: what loads, how it is read, and what is said when it does not.

mod analysis;
mod corpus;
mod ebnf;
mod errors;
mod files;
mod fuzz;
mod grammar;
mod limits;
mod printing;
mod reading;
mod scripts;
mod typing;
