//! Type inference for CSPm.
