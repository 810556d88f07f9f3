//! Process terms to machines.
