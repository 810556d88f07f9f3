//! CSPm text to a tree with spans.
