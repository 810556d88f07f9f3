//! Routes through a link structure.
