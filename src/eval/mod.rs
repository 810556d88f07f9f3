//! The functional language: values, events and process terms.

mod term;

pub(crate) use term::*;
