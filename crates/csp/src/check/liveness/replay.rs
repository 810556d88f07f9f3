//! Takes a run again on the network, and evaluates the formula on it directly, without the automaton.

use itertools::Itertools;

use super::Run;
use super::propositions::Propositions;
use crate::compile::Generator;
use crate::ids::EventId;
use crate::search::{Any, Moves};
use crate::syntax::{Formula, FormulaId, Ltl};

/// What a state of a run enables, and the event that the run takes from it unless it ends there.
pub(super) struct Position {
    pub(super) enabled: Vec<EventId>,
    taken: Option<EventId>,
}

/// The positions of a run, if the network can take each step and its loop closes.
pub(super) fn positions(generator: &Generator, Run { path, loop_start }: &Run) -> Option<Vec<Position>> {
    let (width, field, mut moves) =
        (Any(generator.layout.words), generator.layout.observer, Moves::default());
    let mut states = path.states.clone();
    for state in &mut states {
        field.add(width, state, -(field.get(width, state) as i32));
    }
    let (steps, starts_right) = (path.labels.len(), states[0].iter().all(|&word| word == 0));
    if !starts_right || loop_start.is_some_and(|start| start >= steps || states[start] != states[steps]) {
        return None;
    }
    let position = |at: usize| {
        moves.set_len(0);
        generator.expand_apart(&states[at], &mut moves).then_some(())?;
        let event_of = |&rule: &u32| generator.events[rule as usize];
        let (enabled, rule) = (moves.labels(0).iter().map(event_of).collect(), path.labels.get(at));
        let is_move = rule.is_none_or(|&rule| moves.iter(width).contains(&(rule, &states[at + 1])));
        is_move.then(|| Position { enabled, taken: rule.map(event_of) })
    };
    (0..steps + usize::from(loop_start.is_none())).map(position).collect()
}

/// Whether a run cannot be extended, is fair, and makes the formula false.
pub(super) fn refutes<E>(
    ltl: &Ltl<E>,
    propositions: &Propositions,
    run: &[Position],
    loop_start: Option<usize>,
) -> bool {
    let event = |position: &Position| position.taken;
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
