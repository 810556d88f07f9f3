//! Takes a run again on the network, and evaluates the formula on it directly, without the automaton.

use itertools::Itertools;

use super::Run;
use super::propositions::Propositions;
use crate::check::state_graph::StateGraph;
use crate::ids::{EventId, StateId};
use crate::search::{Any, Moves};
use crate::syntax::{Formula, FormulaId, Ltl};

/// A state of a run, and the move out of it unless the run ends there.
pub(super) struct Position {
    enabled: Vec<EventId>,
    pub(super) taken: Option<Taken>,
}

pub(super) struct Taken {
    event: EventId,
    pub(super) rule: u32,
    pub(super) target: Vec<u64>,
}

/// The positions of a run, if the network can take each step and its loop closes.
pub(super) fn positions(graph: &StateGraph, run: &Run) -> Option<Vec<Position>> {
    let (generator, mut moves) = (&graph.system.generator, Moves::default());
    let states = [StateId::INITIAL].into_iter().chain(run.steps.iter().map(|step| step.target)).collect_vec();
    if run
        .loop_start
        .is_some_and(|start| start >= run.steps.len() || states[start] != states[run.steps.len()])
    {
        return None;
    }
    let position = |at: usize| {
        moves.set_len(0);
        generator.expand_apart(graph.packed(states[at]), &mut moves).then_some(())?;
        let event_of = |rule: u32| generator.events[rule as usize];
        let enabled = moves.labels(0).iter().map(|&rule| event_of(rule)).collect();
        let Some(step) = run.steps.get(at) else { return Some(Position { enabled, taken: None }) };
        let (rule, target) = moves
            .iter(Any(generator.layout.words))
            .find(|&(rule, target)| event_of(rule) == step.event && target == graph.packed(step.target))?;
        Some(Position { enabled, taken: Some(Taken { event: step.event, rule, target: target.to_vec() }) })
    };
    (0..run.steps.len() + usize::from(run.loop_start.is_none())).map(position).collect()
}

/// Whether a run cannot be extended, is fair, and makes the formula false.
pub(super) fn refutes<E>(
    ltl: &Ltl<E>,
    propositions: &Propositions,
    run: &[Position],
    loop_start: Option<usize>,
) -> bool {
    let event = |position: &Position| position.taken.as_ref().map(|taken| taken.event);
    let cycle = &run[loop_start.unwrap_or(run.len())..];
    let visits = cycle.iter().map(|position| (position.enabled.iter().copied(), event(position)));
    let is_whole = loop_start.is_some() || run.last().is_some_and(|last| last.enabled.is_empty());
    if !is_whole || !propositions.neglected(visits).is_empty() {
        return false;
    }
    // Each past operator can take one more turn of the loop before its values repeat.
    let turns =
        ltl.parts.iter().filter(|part| matches!(part, Formula::Previous(_) | Formula::Since(..))).count();
    let word = run.iter().chain(cycle.iter().cycle().take(turns * cycle.len())).collect_vec();
    let next = |at: usize| {
        if at + 1 < word.len() { Some(at + 1) } else { loop_start.map(|_| word.len() - cycle.len()) }
    };
    let mut values: Vec<Vec<bool>> = Vec::new();
    for &part in &ltl.parts {
        let (mut own, forwards) = (vec![false; word.len()], 0..word.len());
        let holds = |id: FormulaId, at: usize| values[id.index()][at];
        // Two passes from the end take an eventuality all the way round the loop.
        let order = match part {
            Formula::Until(..) => forwards.clone().chain(forwards).rev().collect_vec(),
            _ => forwards.collect(),
        };
        for at in order {
            own[at] = match part {
                Formula::True => true,
                Formula::Takes(set) => propositions.mask(event(word[at])) >> set & 1 == 1,
                Formula::Enables(set) => propositions.mask(word[at].enabled.iter().copied()) >> set & 1 == 1,
                Formula::Deadlock => word[at].enabled.is_empty(),
                Formula::Not(operand) => !holds(operand, at),
                Formula::And(left, right) => holds(left, at) && holds(right, at),
                Formula::Next(operand) => next(at).is_some_and(|next| holds(operand, next)),
                Formula::Until(left, right) => {
                    holds(right, at) || (holds(left, at) && next(at).is_some_and(|next| own[next]))
                }
                Formula::Previous(operand) => at > 0 && holds(operand, at - 1),
                Formula::Since(left, right) => holds(right, at) || (holds(left, at) && at > 0 && own[at - 1]),
            };
        }
        values.push(own);
    }
    !values[ltl.root.index()][0]
}
