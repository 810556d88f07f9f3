//! Explicit transition systems and their compressions.
