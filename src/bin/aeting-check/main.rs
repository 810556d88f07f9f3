//! The CSPm refinement checker.

fn main() {}
