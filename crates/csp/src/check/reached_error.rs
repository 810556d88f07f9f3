//! An evaluation error that a run reaches. To the techniques it is a forbidden event like any other, and here it becomes
//! an error again, with the trace that leads to it.

use std::sync::Arc;

use itertools::Itertools;

use super::exploration::{Exploration, Problem};
use super::product::Fault;
use super::replay::{Ending, Refutation};
use super::{Counterexample, Move, Options, Reduce};
use crate::eval::{Error, Result};
use crate::monitor::{Monitor, Progress, Stop};
use crate::tuning::RECHECK_STATES;

/// How many events of a trace are shown at each end.
const SHOWN: usize = 100;

/// The error at the end of a refutation, of the process or else of the specification, if there is one.
pub(super) fn at_end(
    problem: &mut Problem,
    plain: &Exploration,
    refutation: &Refutation,
) -> Result<Option<Error>> {
    let mut events = match &refutation.ending {
        Ending::Cycle(_) => Vec::new(),
        Ending::Fault(Fault::Refusal(offer)) => offer.events.to_vec(),
        Ending::Fault(Fault::Move { rule, after, .. }) => {
            [&[plain.system.generator.events[*rule as usize]], after.as_deref().unwrap_or_default()].concat()
        }
    };
    let node = problem.specification.node(problem.compiler, refutation.node)?;
    events.extend(node.afters.iter().map(|after| after.event));
    Ok(problem.compiler.evaluator.first_fault(events).cloned())
}

/// The error, with a note of the events that lead to it. Hidden ones are in brackets.
pub(super) fn with_trace(error: Error, Counterexample { moves, .. }: &Counterexample) -> Error {
    let name = |step: &Move| {
        if step.event.is_tau() { format!("({})", step.revealed) } else { step.event.to_string() }
    };
    let mut events = moves.iter().filter(|step| !step.revealed.is_tau()).map(name).collect_vec();
    if let Some(left_out @ 2..) = events.len().checked_sub(2 * SHOWN) {
        events.splice(SHOWN..SHOWN + left_out, [format!("… {left_out} more …")]);
    }
    if events.is_empty() { error } else { error.noting(format!("after the trace <{}>", events.join(", "))) }
}

/// If a process has both an error and a counterexample, techniques may differ in which they find first. So it is checked
/// once more under these options, and that answer stands if there is one.
pub(super) fn plain_while_small(options: &Options) -> Options {
    options.clone().with_reduce(Reduce::None).with_monitor(Arc::new(WhileSmall(Arc::clone(&options.monitor))))
}

/// Pauses a check that grows large.
struct WhileSmall(Arc<dyn Monitor>);

impl Monitor for WhileSmall {
    fn observe(&self, progress: Progress<'_>) -> Result<(), Stop> {
        match progress {
            Progress::Searching { states, .. } | Progress::Compiling { states, .. }
                if states > RECHECK_STATES =>
            {
                Err(Stop::Paused)
            }
            _ => self.0.observe(progress),
        }
    }

    fn reserve(&self, bytes: usize) -> Result<(), Stop> {
        self.0.reserve(bytes)
    }
}
