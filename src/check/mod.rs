//! Assertions to verdicts and counterexamples.
