//! Replays a walk on the unreduced product. Only what is seen to go wrong there becomes a counterexample.

use super::exploration::{Exploration, Problem};
use super::product::{Fault, Finding};
use crate::compile::{Change, Step, Walk};
use crate::eval::Result;
use crate::ids::{EventId, StateId};
use crate::lts::Acceptance;
use crate::search::{Any, Moves};

/// How a walk refutes a claim.
pub(super) enum Ending {
    Fault(Fault),
    /// The steps from this one on are a τ-cycle.
    Cycle(usize),
}

/// A walk that has been seen to refute a claim.
pub(super) struct Refutation {
    pub(super) steps: Vec<Step>,
    pub(super) ending: Ending,
    /// The node of the specification after the steps.
    pub(super) node: StateId,
    /// Each step that left a stable state, with what that state offered, if the model sees past refusals.
    pub(super) refusals: Vec<(usize, Acceptance)>,
}

/// The end of one attempt at a replay.
enum Attempt {
    Done(Option<Refutation>),
    /// States are now packed in another way.
    Repacked,
}

impl Exploration {
    /// The shortest prefix of a walk that refutes the claim. There is none if the system cannot take the walk, or
    /// nothing goes wrong on it.
    pub(super) fn replay(&mut self, problem: &mut Problem, walk: &Walk) -> Result<Option<Refutation>> {
        self.refresh(problem)?;
        loop {
            if let Attempt::Done(refutation) = self.attempt(problem, walk)? {
                return Ok(refutation);
            }
        }
    }

    fn attempt(&mut self, problem: &mut Problem, walk: &Walk) -> Result<Attempt> {
        let width = Any(self.system.generator.layout.words);
        let (mut state, mut moves) = (vec![0; width.0], problem.compiler.moves());
        let (mut refusals, mut cycle_start) = (Vec::new(), None);
        let mut taken = 0;
        let ending = loop {
            moves.set_len(0);
            let examined = self.product().examine(width, &state, &mut moves);
            moves.may_work(width.0 * (1 + moves.len()));
            moves.check()?;
            match examined.map_err(|finding| *finding) {
                Ok(()) => {}
                Err(Finding::Fault(fault)) => break Ending::Fault(fault),
                Err(Finding::Lacks(_)) if self.extend(problem, &state)? == Change::Layout => {
                    return Ok(Attempt::Repacked);
                }
                Err(Finding::Lacks(_)) => continue,
            }
            let generator = &self.system.generator;
            let Some(step) = walk.steps.get(taken) else {
                let silent = |step: &Step| generator.events[step.rule.index()] == EventId::TAU;
                match walk.cycle.filter(|&start| start < taken && walk.steps[start..].iter().all(silent)) {
                    Some(start)
                        if cycle_start == Some(state.clone())
                            && problem.specification.model.sees_divergence() =>
                    {
                        break Ending::Cycle(start);
                    }
                    _ => return Ok(Attempt::Done(None)),
                }
            };
            if walk.cycle == Some(taken) {
                cycle_start = Some(state.clone());
            }
            if self.product().is_refusal_testing() {
                // The product has dropped the moves after which everything is allowed, but they are on offer too.
                let mut all = Moves::default();
                generator.expand(width, &state, &mut all);
                refusals.extend(generator.plain_offer(all.labels(0)).map(|offer| (taken, offer[..].into())));
            }
            let Some(target) = self.target(problem, step, &moves) else { return Ok(Attempt::Done(None)) };
            (state, taken) = (target, taken + 1);
        };
        let node = self.product().node(width, &state);
        Ok(Attempt::Done(Some(Refutation { steps: walk.steps[..taken].to_vec(), ending, node, refusals })))
    }

    /// The target of the move that a step stands for, if it is among `moves`.
    fn target(&mut self, problem: &mut Problem, step: &Step, moves: &Moves) -> Option<Vec<u64>> {
        self.system.with_network(problem.compiler, |_, system, network| {
            let (layout, rule) = (&system.generator.layout, network.rules.get(step.rule.index())?);
            let kept = |leaf: u32| !rule.clears.iter().any(|range| range.contains(&leaf));
            let reaches = |target: &[u64]| {
                let mut leaves = network.moved_by(rule).zip(&step.targets).filter(|(leaf, _)| kept(leaf.0));
                leaves.all(|(leaf, &state)| layout.leaf_state(Any(layout.words), target, leaf) == state)
            };
            let mut moves = moves.iter(Any(layout.words));
            moves
                .find(|&(label, target)| label == step.rule.0 && reaches(target))
                .map(|(_, target)| target.to_vec())
        })
    }
}
