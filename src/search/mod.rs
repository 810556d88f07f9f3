//! The state store and parallel exploration.
