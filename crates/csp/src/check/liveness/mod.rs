//! LTL under fairness. The states of the network are paired with those of an automaton for the negated formula. A
//! counterexample is a run that ends where the automaton accepts, or a fair cycle on which it does.
//!
//! A formula can count τ steps and see what is enabled, so only strong bisimulation of the leaves is applied.

mod automaton;
mod cycles;
mod propositions;
mod replay;

use self::automaton::Automaton;
use self::cycles::{Product, shortest_path};
use self::propositions::Propositions;
use super::assertion::Check;
use super::profile::Recorder;
use super::state_graph::{StateGraph, progress};
use super::{Counterexample, Counts, Phase, Reduce, reached_error};
use crate::compile::{Extent, Mode, System};
use crate::eval::{Result, TermId};
use crate::ids::StateId;
use crate::lts::Transition;
use crate::monitor::{Meter, Stop};
use crate::syntax::{Code, Diagnostic, ExprId, Ltl, Steps};
use crate::tuning::{CYCLE_CHECK_GROWTH, FIRST_CYCLE_CHECK};

/// A run from the initial state of a [`StateGraph`].
struct Run {
    steps: Vec<Transition>,
    /// The first of the steps that repeat for ever, unless the run ends.
    loop_start: Option<usize>,
}

impl Check<'_> {
    /// A fair run of the process on which the formula is false, if there is one.
    pub(super) fn refute_ltl(
        &mut self,
        ltl: &Ltl<ExprId>,
        process: TermId,
        counts: &mut Counts,
        recorder: &mut Recorder,
    ) -> Result<Option<Counterexample>> {
        let ltl = ltl.try_map(|set| self.compiler.evaluator.event_set(self.script, set).map(Steps::In))?;
        recorder.enter(Phase::Compiling);
        let mode = Mode::step_for_step(self.options.reduce != Reduce::None);
        let system = System::new(self.compiler, process, mode, Extent::UNIT)?;
        let mut graph = StateGraph::new(self.compiler, system)?;
        let (mut meter, mut automaton) = (Meter::new(self.options.monitor.clone()), Automaton::new(&ltl));
        recorder.enter(Phase::Searching);
        // Looking for a run now and then finds one in a process that is very large or infinite.
        let mut size = FIRST_CYCLE_CHECK;
        loop {
            self.grow(&mut graph, size, counts, &mut meter)?;
            let propositions =
                Propositions::new(&ltl, &self.compiler.evaluator, &graph.system.generator.events);
            let product = Product::new(&graph.lts, &propositions, &mut automaton, &mut meter)?;
            if let Some(run) = product.accepted_run(&mut meter)? {
                recorder.enter(Phase::Explaining);
                return match replay::positions(&graph, &run) {
                    Some(positions) if replay::refutes(&ltl, &propositions, &positions, run.loop_start) => {
                        self.explain_run(&mut graph, &run).map(Some)
                    }
                    _ => Err(not_replayed().into()),
                };
            }
            if graph.is_complete() {
                return Ok(None);
            }
            size *= CYCLE_CHECK_GROWTH;
        }
    }

    /// Expands states until there are `size` of them, or no more.
    fn grow(
        &mut self,
        graph: &mut StateGraph,
        size: u64,
        counts: &mut Counts,
        meter: &mut Meter,
    ) -> Result<()> {
        while !graph.is_complete() && graph.counts.states < size {
            let state = graph.expand(self.compiler, meter)?;
            *counts = graph.counts;
            if let Some(error) = self.compiler.evaluator.first_fault(graph.lts.initials(state)).cloned() {
                let path = shortest_path(&graph.lts, StateId::INITIAL, state);
                let run = Run { steps: path.into_iter().map(|(_, step)| step).collect(), loop_start: None };
                return Err(reached_error::with_trace(error, &self.explain_run(graph, &run)?));
            }
        }
        if graph.system.generator.is_labelled() {
            let message = "LTL cannot be checked of a process with a choice that is not made by a τ step";
            return Err(Diagnostic::new(Code::Unsupported, self.assertion.span, message).into());
        }
        Ok(meter.check(progress(*counts))?)
    }

    fn explain_run(&mut self, graph: &mut StateGraph, run: &Run) -> Result<Counterexample> {
        let positions = replay::positions(graph, run).ok_or_else(not_replayed)?;
        let moves = positions.iter().filter_map(|position| position.taken.as_ref());
        let moves = moves.map(|taken| (taken.rule, &taken.target[..]));
        self.names.explain_run(self.compiler, &mut graph.system, moves, run.loop_start)
    }
}

fn not_replayed() -> Stop {
    Stop::bug("the check of LTL gave a run that does not replay".to_owned())
}
