//! Picks the technique that decides a check.

use super::Technique;
use super::exploration::{Answer, Exploration, Problem};
use crate::eval::Result;

/// Decides a problem, given the plain search of its system, not yet started. The walks of a refutation are of that
/// system, and `problem.counts` is left as the size of the search that decided.
pub(super) fn decide(problem: &mut Problem, plain: &mut Exploration) -> Result<(Answer, Technique)> {
    Ok((plain.finish(problem)?, Technique::Plain))
}
