//! LTL under fairness. The states of the network are paired with those of an automaton for the negated formula. A
//! counterexample is a run that ends where the automaton accepts, or a fair cycle on which it does.
//!
//! A formula can count τ steps and see what is enabled, so only strong bisimulation of the leaves is applied.

mod automaton;
mod cycles;
mod product;
mod propositions;
mod replay;

use itertools::Itertools;

use self::cycles::Graph;
use self::product::{Accepting, Product, Tracker};
use super::assertion::Check;
use super::profile::Recorder;
use super::reachability::{Level, Observer, Reachability};
use super::{Counterexample, Counts, Phase, Reduce, reached_error};
use crate::compile::{Mode, System};
use crate::eval::{Result, TermId};
use crate::monitor::{Meter, Stop};
use crate::search::Path;
use crate::syntax::{Code, Diagnostic, ExprId, Ltl, Steps};
use crate::tuning::{CYCLE_CHECK_GROWTH, FIRST_CYCLE_CHECK};

/// A run of the product from its initial state. Its labels are rules.
struct Run {
    path: Path,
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
        let mode = Mode::step_for_step(self.options.reduce != Reduce::None).splitting();
        let mut meter = Meter::new(self.options.monitor.clone());
        let tracker = Tracker::new(&ltl, meter.fork());
        let system = System::new(self.compiler, process, mode, tracker.extent())?;
        let mut reach = Reachability::new(self.compiler, system, tracker, self.options)?;
        recorder.enter(Phase::Searching);
        let run = self.accepted_run(&mut reach, &mut meter);
        *counts = reach.counts();
        let Some(run) = run? else { return Ok(None) };
        recorder.enter(Phase::Explaining);
        let positions = replay::positions(&reach.system.generator, &run).ok_or_else(not_replayed)?;
        let moves =
            run.path.labels.iter().zip(&run.path.states[1..]).map(|(&rule, target)| (rule, &target[..]));
        let counterexample =
            self.names.explain_run(self.compiler, &mut reach.system, moves, run.loop_start)?;
        let last = positions.last().into_iter().flat_map(|last| last.enabled.iter().copied());
        match self.compiler.evaluator.first_fault(last) {
            Some(error) => Err(reached_error::with_trace(error.clone(), &counterexample)),
            None if replay::refutes(&ltl, &reach.observer.propositions, &positions, run.loop_start) => {
                Ok(Some(counterexample))
            }
            None => Err(not_replayed().into()),
        }
    }

    /// A fair run that the automaton accepts, or a run to an evaluation error.
    fn accepted_run(&mut self, reach: &mut Reachability<Tracker>, meter: &mut Meter) -> Result<Option<Run>> {
        // Looking for a cycle now and then finds one in a process that is very large or infinite.
        let mut next_check = FIRST_CYCLE_CHECK;
        loop {
            let level = reach.advance(self.compiler)?;
            if reach.system.generator.is_labelled() {
                let message = "LTL cannot be checked of a process with a choice that is not made by a τ step";
                return Err(Diagnostic::new(Code::Unsupported, self.assertion.span, message).into());
            }
            meter.set_progress(reach.search.progress());
            match level {
                Level::Bad(state) => {
                    let product =
                        Product { generator: &reach.system.generator, table: &reach.observer.table };
                    let path = reach.search.path(&product, &state, reach.search.ply())?;
                    return Ok(Some(Run { path, loop_start: None }));
                }
                Level::Last => return Ok(lasso(reach, meter)?),
                Level::More if reach.search.states() >= next_check => {
                    next_check = reach.search.states() * CYCLE_CHECK_GROWTH;
                    if let Some(run) = lasso(reach, meter)? {
                        return Ok(Some(run));
                    }
                }
                Level::More => {}
            }
        }
    }
}

/// A fair cycle that the automaton accepts among the states so far, and the way to it. The parallel search peels away
/// the states that no such cycle leads to, and only the rest are made into a graph.
fn lasso(reach: &mut Reachability<Tracker>, meter: &mut Meter) -> Result<Option<Run>, Stop> {
    let (generator, Tracker { table, propositions, .. }) = (&reach.system.generator, &reach.observer);
    let (words, part) = (generator.layout.words, table.accepting_part());
    let edges = Accepting(Product { generator, table: &part });
    let core = reach.search.core(&edges)?;
    let fair = Graph::new(&edges.0, propositions, &core, meter)?.fair_components(meter)?;
    // The order of the states depends on the threads, so the run is chosen by their levels and their values.
    let Some((entry, ply)) = reach.search.earliest(&fair.concat())? else { return Ok(None) };
    let component = fair.into_iter().find(|members| members.chunks_exact(words).any(|state| *state == entry));
    let members: Vec<u64> =
        component.unwrap_or_default().chunks_exact(words).sorted_unstable().flatten().copied().collect();
    let cycle = Graph::new(&edges.0, propositions, &members, meter)?.cycle_from(&entry, meter)?;
    let mut path = reach.search.path(&Product { generator, table }, &entry, ply)?;
    path.labels.extend(cycle.labels);
    path.states.extend(cycle.states.into_iter().skip(1));
    Ok(Some(Run { path, loop_start: Some(ply) }))
}

fn not_replayed() -> Stop {
    Stop::bug("the check of LTL gave a run that does not replay".to_owned())
}
