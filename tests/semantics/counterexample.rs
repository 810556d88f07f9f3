//! Replays a counterexample on the reference graphs.

use aeting::check::{self, Counterexample, Violation};

use crate::reference::claim::{Claim, sees_divergence, tests_refusals};
use crate::reference::graph::{Event, Events, Graph, States, has, set_of};
use crate::text::name;

pub fn number(event: &check::Event) -> Event {
    (0..Events::BITS).find(|&number| name(number) == event.name()).expect("an event of the script")
}

fn set(events: &[check::Event]) -> Events {
    set_of(events.iter().map(number))
}

/// The sets of states that a process passes through as it shows the events and refusals of a counterexample.
fn replay(graph: &Graph, counterexample: &Counterexample) -> Vec<States> {
    let mut sets = vec![graph.start()];
    for (index, step) in counterexample.moves.iter().enumerate().filter(|(_, step)| !step.event.is_tau()) {
        let mut states = sets[sets.len() - 1].clone();
        if let Some((_, offered)) = counterexample.refusals.iter().find(|refusal| refusal.0 == index) {
            states = graph.offering_at_most(&states, set(offered));
        }
        sets.push(graph.after(&states, number(&step.event)));
    }
    sets
}

/// Whether the states can show the violation that ends a counterexample.
fn shows(graph: &Graph, states: &States, counterexample: &Counterexample) -> bool {
    let offering = |offered: &[check::Event]| graph.offering_at_most(states, set(offered));
    match &counterexample.violation {
        Violation::Event(step) => has(graph.initials(states), number(&step.event)),
        Violation::Refusal(offered) => !offering(offered).is_empty(),
        Violation::Revival { offered, next } => has(graph.initials(&offering(offered)), number(&next.event)),
        Violation::Deadlock => !offering(&[]).is_empty(),
        Violation::Divergence(start) => {
            let (cycle, divergent) = (&counterexample.moves[*start..], graph.divergent());
            let silent = !cycle.is_empty() && cycle.iter().all(|step| step.event.is_tau());
            silent && states.iter().any(|&state| divergent[state])
        }
        Violation::Nondeterminism { event, offered } => {
            has(graph.initials(states) & !set(offered), number(event)) && !offering(offered).is_empty()
        }
        Violation::Missing(event) => !states.is_empty() && !has(graph.initials(states), number(event)),
        other => unreachable!("no claim here can have {other:?}"),
    }
}

/// Whether the process has the behaviour, and the claim forbids it.
pub fn refutes(
    counterexample: &Counterexample,
    claim: &Claim,
    specification: &Graph,
    process: &Graph,
) -> bool {
    let trace: Vec<Event> = counterexample.trace().map(number).collect();
    let forbidden = match (claim, &counterexample.violation) {
        (&Claim::Refines(model), violation) => {
            let observable = match violation {
                Violation::Event(_) => true,
                Violation::Refusal(_) => model.tag() != "T",
                Violation::Revival { .. } => model.tag().starts_with(['V', 'R']),
                Violation::Divergence(_) => sees_divergence(model),
                _ => false,
            };
            let (sets, divergent) = (replay(specification, counterexample), specification.divergent());
            let excused = sees_divergence(model) && sets.iter().flatten().any(|&state| divergent[state]);
            observable
                && (tests_refusals(model) || counterexample.refusals.is_empty())
                && !excused
                && !shows(specification, &sets[sets.len() - 1], counterexample)
        }
        (Claim::DeadlockFree(_), Violation::Deadlock)
        | (Claim::DivergenceFree, Violation::Divergence(_))
        | (Claim::Deterministic(_), Violation::Nondeterminism { .. }) => true,
        (&Claim::DeadlockFree(model) | &Claim::Deterministic(model), Violation::Divergence(_)) => {
            sees_divergence(model)
        }
        (Claim::HasTrace(model, claimed), violation) => match (claimed.strip_prefix(&trace[..]), violation) {
            (Some(&[next, ..]), Violation::Missing(event)) => number(event) == next,
            (Some(&[next, ..]), Violation::Refusal(offered)) => {
                model.tag() != "T" && !has(set(offered), next)
            }
            (Some([_, ..]), Violation::Divergence(_)) => sees_divergence(*model),
            _ => false,
        },
        _ => false,
    };
    forbidden && replay(process, counterexample).last().is_some_and(|end| shows(process, end, counterexample))
}

/// Whether the moves, τ steps and all, are a path of the process, whose states offer exactly what is reported.
pub fn is_path(counterexample: &Counterexample, process: &Graph) -> bool {
    let offering =
        |states: &mut States, offered| states.retain(|&at| process.offer(at) == Some(set(offered)));
    let mut states = States::from([0]);
    for (index, step) in counterexample.moves.iter().enumerate() {
        if let Some((_, offered)) = counterexample.refusals.iter().find(|refusal| refusal.0 == index) {
            offering(&mut states, offered);
        }
        states = states.iter().flat_map(|&state| process.targets(state, number(&step.event))).collect();
    }
    match &counterexample.violation {
        Violation::Refusal(offered)
        | Violation::Revival { offered, .. }
        | Violation::Nondeterminism { offered, .. } => offering(&mut states, offered),
        Violation::Deadlock => offering(&mut states, &[]),
        Violation::Event(next) => {
            states.retain(|&at| process.targets(at, number(&next.event)).next().is_some())
        }
        _ => {}
    }
    !states.is_empty()
}
