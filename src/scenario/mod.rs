//! Test scenarios.
