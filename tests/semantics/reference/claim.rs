//! Decides each kind of assertion from its definition.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use aeting::model::Model;
use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::graph::{Event, Events, Graph, States, TAU, has};

/// What an assertion says of a process.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Claim {
    Refines(Model),
    DeadlockFree(Model),
    DivergenceFree,
    Deterministic(Model),
    HasTrace(Model, Vec<Event>),
}

/// The ways in which a claim is false.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Faults {
    /// The fewest moves, τ included, to a state that shows something forbidden.
    pub nearest: Option<usize>,
    /// Whether the process diverges where it must not.
    pub divergence: bool,
}

impl Faults {
    pub fn is_empty(self) -> bool {
        self == Self::default()
    }
}

pub fn sees_divergence(model: Model) -> bool {
    model.tag().ends_with('D')
}

/// Whether a refusal is observed before each event, and not just at the end.
pub fn tests_refusals(model: Model) -> bool {
    model.tag().starts_with('R')
}

pub fn equivalent(left: &Graph, right: &Graph, model: Model) -> bool {
    refinement(left, right, model).is_empty() && refinement(right, left, model).is_empty()
}

impl Claim {
    /// Only a refinement looks at the specification.
    pub fn faults(&self, specification: &Graph, process: &Graph) -> Faults {
        match *self {
            Self::Refines(model) => refinement(specification, process, model),
            Self::DeadlockFree(model) => {
                walk(process, model, (), |_, _, _| Some(()), |state, _| process.offer(state) == Some(0))
            }
            Self::DivergenceFree => {
                walk(process, Model::FailuresDivergences, (), |_, _, _| Some(()), |_, _| false)
            }
            Self::Deterministic(model) => determinism(process, model),
            Self::HasTrace(model, ref trace) => has_trace(process, model, trace),
        }
    }
}

/// Runs the process beside an observer, breadth first. `follow` ends a run by giving no observer.
fn walk<Observer: Copy + Eq + Hash>(
    process: &Graph,
    model: Model,
    start: Observer,
    mut follow: impl FnMut(usize, Observer, Event) -> Option<Observer>,
    mut is_wrong: impl FnMut(usize, Observer) -> bool,
) -> Faults {
    let divergent = sees_divergence(model).then(|| process.divergent());
    let (mut seen, mut open) = (FxHashSet::from_iter([(0, start)]), VecDeque::from([(0, start, 0)]));
    let mut faults = Faults::default();
    while let Some((state, observer, moves)) = open.pop_front() {
        faults.divergence |= divergent.as_ref().is_some_and(|divergent| divergent[state]);
        if faults.nearest.is_none() && is_wrong(state, observer) {
            faults.nearest = Some(moves);
        }
        if faults.nearest.is_some() && (faults.divergence || divergent.is_none()) {
            break;
        }
        for &(event, target) in &process.rows[state] {
            let next = if event == TAU { Some(observer) } else { follow(state, observer, event) };
            if let Some(next) = next.filter(|&next| seen.insert((target, next))) {
                open.push_back((target, next, moves + 1));
            }
        }
    }
    faults
}

/// Numbers the sets of states that a process can be in after an observation.
struct Histories<'a> {
    graph: &'a Graph,
    sets: IndexSet<States>,
    afters: HashMap<(usize, Option<Events>, Event), usize>,
}

impl<'a> Histories<'a> {
    fn new(graph: &'a Graph) -> Self {
        Self { graph, sets: IndexSet::from([graph.start()]), afters: HashMap::new() }
    }

    /// After refusing all but `offer`, if there is one, and then doing `event`.
    fn after(&mut self, history: usize, offer: Option<Events>, event: Event) -> usize {
        *self.afters.entry((history, offer, event)).or_insert_with(|| {
            let stable = offer.map(|offer| self.graph.offering_at_most(&self.sets[history], offer));
            let after = self.graph.after(stable.as_ref().unwrap_or(&self.sets[history]), event);
            self.sets.insert_full(after).0
        })
    }
}

fn refinement(specification: &Graph, process: &Graph, model: Model) -> Faults {
    let histories = std::cell::RefCell::new(Histories::new(specification));
    let divergent = sees_divergence(model).then(|| specification.divergent());
    let allows_anything = |states: &States| divergent.as_ref().is_some_and(|d| states.iter().any(|&s| d[s]));
    if allows_anything(&specification.start()) {
        return Faults::default();
    }
    let follow = |state, history, event| {
        let mut histories = histories.borrow_mut();
        let next = histories.after(history, process.offer(state).filter(|_| tests_refusals(model)), event);
        Some(next).filter(|&next| !histories.sets[next].is_empty() && !allows_anything(&histories.sets[next]))
    };
    let is_wrong = |state, history: usize| {
        let states = &histories.borrow().sets[history];
        if process.initials(&[state].into()) & !specification.initials(states) != 0 {
            return true;
        }
        let Some(offer) = process.offer(state) else { return false };
        let refusing = specification.offering_at_most(states, offer);
        match model {
            Model::Traces => false,
            Model::Failures | Model::FailuresDivergences => refusing.is_empty(),
            _ => refusing.is_empty() || specification.initials(&refusing) != offer,
        }
    };
    walk(process, model, 0, follow, is_wrong)
}

fn determinism(process: &Graph, model: Model) -> Faults {
    let histories = std::cell::RefCell::new(Histories::new(process));
    let follow = |_, history, event| Some(histories.borrow_mut().after(history, None, event));
    let is_wrong = |state, history: usize| {
        process.offer(state).is_some_and(|offer| offer != process.initials(&histories.borrow().sets[history]))
    };
    walk(process, model, 0, follow, is_wrong)
}

fn has_trace(process: &Graph, model: Model, trace: &[Event]) -> Faults {
    let follow = |_, done: usize, event| (trace[done] == event && done + 1 < trace.len()).then_some(done + 1);
    let refuses = |state, done: usize| {
        model != Model::Traces && process.offer(state).is_some_and(|offer| !has(offer, trace[done]))
    };
    let mut faults = walk(process, model, 0, follow, refuses);
    // Outside the traces model the claim is only that no event of the trace can be refused.
    if model == Model::Traces
        && trace.iter().fold(process.start(), |states, &event| process.after(&states, event)).is_empty()
    {
        faults.nearest.get_or_insert(trace.len());
    }
    faults
}
