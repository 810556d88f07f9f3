//! Walks through a process by its components: the choices of a probe, and where a specification is after a trace.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Error, Session, State, WALKING};
use crate::check::{Counterexample, Event, Violation};
use crate::compile::{Derivation, Tree};
use crate::eval::{self, TermId};
use crate::ids::EventId;
use crate::monitor::{Monitor, Progress, Stop};
use crate::syntax::ExprId;

/// The states of a specification that are looked at to say where it is.
const MOST_STATES: usize = 2_000;

/// The reports of progress, each after a few milliseconds of work, after which the attempt ends.
const MOST_REPORTS: u32 = 4;

/// A component of a process, and the state that it is in.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Standing {
    /// What it was called when it started.
    pub component: String,
    /// The name of its state, or else the top of that state's structure.
    pub state: String,
}

/// How a transition comes about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cause {
    /// The event, or for a τ the event that was hidden, if one was.
    pub revealed: Event,
    /// The components that take part, each with the state that it reaches.
    pub parts: Vec<Standing>,
    pub(crate) target: Tree,
}

impl Session {
    pub(crate) fn tree(&mut self, state: State) -> Result<Tree, Error> {
        self.compiler.tree(state.written).map_err(|error| self.error(&error))
    }

    pub(crate) fn standings(&self, parts: &[(TermId, TermId)]) -> Vec<Standing> {
        let state =
            |now| self.compiler.evaluator.state_name(now).unwrap_or_else(|| self.compiler.describe(now));
        let standing =
            |&(start, now)| Standing { component: self.compiler.describe(start), state: state(now) };
        parts.iter().map(standing).collect()
    }

    /// The cause of each of these transitions of the process that a tree stands for.
    pub(crate) fn causes(&mut self, tree: &Tree, choices: &[(Event, State)]) -> Result<Vec<Cause>, Error> {
        self.derive(tree, choices).map_err(|error| self.error(&error))
    }

    fn derive(&mut self, tree: &Tree, choices: &[(Event, State)]) -> eval::Result<Vec<Cause>> {
        let mut derived = FxHashMap::default();
        for derivation in self.compiler.derivations(tree, WALKING)? {
            derived
                .entry((derivation.event, self.compiler.term_of(&derivation.target)?))
                .or_insert(derivation);
        }
        let cause = |(event, state): &(Event, State)| {
            Ok(match derived.remove(&(event.id, state.term)) {
                Some(Derivation { revealed, parts, target, .. }) => {
                    let revealed = self.names.event(&self.compiler.evaluator, revealed);
                    Cause { revealed, parts: self.standings(&parts), target }
                }
                // Simplifying the whole process has made a step that its parts do not show.
                None => Cause {
                    revealed: event.clone(),
                    parts: Vec::new(),
                    target: self.compiler.tree(state.written)?,
                },
            })
        };
        choices.iter().map(cause).collect()
    }

    /// Notes where the specification is after a counterexample's trace, unless finding that takes long.
    pub(super) fn follow_specification(
        &mut self,
        specification: ExprId,
        counterexample: &mut Counterexample,
    ) {
        self.compiler.set_monitor(Arc::new(Brief(AtomicU32::new(MOST_REPORTS))));
        let trace = counterexample.trace().map(|event| event.id).collect_vec();
        if let (Ok((trees, is_mixed)), Some(allowed)) =
            (self.after(specification, &trace), &mut counterexample.allowed)
        {
            let is_refusal = matches!(counterexample.violation, Violation::Refusal(_));
            counterexample.mixes_termination |= is_mixed && is_refusal;
            allowed.states = trees.iter().map(|tree| self.standings(&tree.leaves())).unique().collect();
        }
    }

    /// The states that the last event of a trace leads to, and whether a component then or after some τ steps offers
    /// both ✓ and another move.
    fn after(&mut self, process: ExprId, trace: &[EventId]) -> eval::Result<(Vec<Tree>, bool)> {
        let start = self.compiler.evaluator.process(&self.script, process)?;
        let (mut reached, mut is_mixed, mut room) = (vec![self.compiler.tree(start)?], false, MOST_STATES);
        for next in trace.iter().map(Some).chain([None]) {
            let (mut pending, mut seen, mut afters) = (reached.clone(), FxHashSet::default(), Vec::new());
            while let Some(tree) = pending.pop() {
                if !seen.insert(self.compiler.term_of(&tree)?) {
                    continue;
                }
                room = room.checked_sub(1).ok_or_else(Brief::stop)?;
                for (_, now) in tree.leaves().into_iter().filter(|_| next.is_none()) {
                    let row = self.compiler.step(now, WALKING)?;
                    is_mixed |= row.len() > 1 && row.iter().any(|&(event, _)| event == EventId::TICK);
                }
                for Derivation { event, target, .. } in self.compiler.derivations(&tree, WALKING)? {
                    match event {
                        EventId::TAU => pending.push(target),
                        _ if Some(&event) == next => afters.push(target),
                        _ => {}
                    }
                }
            }
            reached = if next.is_some() { afters } else { reached };
        }
        Ok((reached, is_mixed))
    }
}

/// Stops work after a number of reports.
struct Brief(AtomicU32);

impl Brief {
    fn stop() -> Stop {
        Stop::too_large("the specification is too large to follow".to_owned())
    }
}

impl Monitor for Brief {
    fn observe(&self, _: Progress<'_>) -> Result<(), Stop> {
        let left = self.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1));
        left.map(drop).map_err(|_| Self::stop())
    }
}
