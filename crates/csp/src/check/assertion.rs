//! Checks one assertion: evaluates its processes, has it decided, and explains a failure.

use super::chooser::Shortcut;
use super::explain::Names;
use super::exploration::{Answer, Exploration, Problem};
use super::specification::{Claim, Specification};
use super::{Counterexample, Counts, Options, Outcome, Reduce, Technique, Verdict, Violation, chooser};
use crate::clock::Instant;
use crate::compile::{Compiler, Mode, System};
use crate::eval::{Result, Term, TermId, Wrapper};
use crate::model::Model;
use crate::monitor::Stop;
use crate::syntax::{Assertion, ExprId, Property};
use crate::types::Script;

/// One check in progress.
pub(super) struct Check<'a> {
    pub(super) script: &'a Script,
    pub(super) assertion: &'a Assertion,
    pub(super) options: &'a Options,
    pub(super) compiler: &'a mut Compiler,
    pub(super) names: &'a mut Names,
}

impl Check<'_> {
    pub(super) fn run(mut self) -> Outcome {
        let start = Instant::now();
        let mut outcome = Outcome {
            assertion: self.assertion.clone(),
            verdict: Verdict::Passed,
            counterexamples: Vec::new(),
            technique: Technique::Plain,
            counts: Counts::default(),
            time: start.elapsed(),
        };
        match self.refute(&mut outcome) {
            Ok(counterexamples) => {
                if counterexamples.is_empty() == self.assertion.negated {
                    outcome.verdict = Verdict::Failed;
                }
                outcome.counterexamples = counterexamples;
            }
            Err(error) => {
                outcome.verdict = match error.cause() {
                    Ok(fault) => Verdict::Error(self.placed(fault.clone())),
                    Err(stopped) => Verdict::Undecided(stopped.clone()),
                };
            }
        }
        outcome.time = start.elapsed();
        outcome
    }

    /// A fault in a term that no expression stands for is put at the assertion.
    fn placed(&self, mut fault: crate::syntax::Diagnostic) -> crate::syntax::Diagnostic {
        if fault.span == crate::syntax::Span::NONE {
            fault.span = self.assertion.span;
        }
        fault
    }

    /// The counterexamples to the claim, of which there are none if it is true.
    fn refute(&mut self, outcome: &mut Outcome) -> Result<Vec<Counterexample>> {
        let mode = Mode { model: self.assertion.model, minimise: self.options.reduce != Reduce::None };
        let (mut specification, process) = self.sides(mode)?;
        let technique = match chooser::shortcut(self.compiler, &specification, mode, self.options)? {
            Shortcut::None => Technique::Plain,
            Shortcut::Deterministic => {
                outcome.technique = Technique::Confluence;
                return Ok(Vec::new());
            }
            Shortcut::Confluent => {
                specification = Specification::new(self.compiler, Claim::DivergenceFree, mode)?;
                Technique::Confluence
            }
            Shortcut::Minimise(minimiser) => {
                if minimiser.table().is_none() {
                    self.compiler.set_monitor(minimiser.clone());
                    let found = self.search(specification, process, mode, outcome);
                    self.compiler.set_monitor(self.options.monitor.clone());
                    if found.is_ok() || minimiser.table().is_none() {
                        return found;
                    }
                    specification = self.sides(mode)?.0;
                }
                minimiser.table().into_iter().for_each(|table| specification.use_table(table));
                Technique::Compose
            }
        };
        let found = self.search(specification, process, mode, outcome);
        if outcome.technique == Technique::Plain || technique == Technique::Confluence {
            outcome.technique = technique;
        }
        found
    }

    /// The counterexamples that a search of a process against a specification gives.
    fn search(
        &mut self,
        mut specification: Specification,
        process: TermId,
        mode: Mode,
        outcome: &mut Outcome,
    ) -> Result<Vec<Counterexample>> {
        specification.minimises = self.options.reduce != Reduce::Antichain;
        if specification.minimises {
            specification.warm_up(self.compiler)?;
        }
        let system = System::new(self.compiler, process, mode, specification.extent())?;
        let options = self.options.clone();
        let mut problem =
            Problem { compiler: self.compiler, specification, options, counts: Counts::default() };
        let mut plain = Exploration::new(&mut problem, system, None)?;
        let decided = chooser::decide(&mut problem, &mut plain);
        outcome.counts = problem.counts;
        let answer;
        (answer, outcome.technique) = decided?;
        let Answer::Refuted(walks) = answer else { return Ok(Vec::new()) };
        let mut counterexamples = Vec::new();
        for walk in &walks {
            let Some(refutation) = plain.replay(&mut problem, walk)? else {
                let technique = outcome.technique.name();
                return Err(
                    Stop::bug(format!("the {technique} search gave a trace that does not replay")).into()
                );
            };
            counterexamples.push(self.names.explain(&mut problem, &mut plain, &refutation)?);
        }
        if matches!(self.assertion.property, Property::HasTrace(_)) && mode.model == Model::Traces {
            counterexamples.iter_mut().for_each(as_missing_trace);
        }
        Ok(counterexamples)
    }

    /// The specification, and the process that is searched against it.
    fn sides(&mut self, mode: Mode) -> Result<(Specification, TermId)> {
        let process = self.process(self.assertion.process)?;
        let claim = match &self.assertion.property {
            Property::Refines(left) => {
                let left = self.process(*left)?;
                return Ok((Specification::of_process(self.compiler, left, mode)?, process));
            }
            Property::DeadlockFree => Claim::DeadlockFree,
            Property::DivergenceFree => Claim::DivergenceFree,
            Property::Deterministic => Claim::Deterministic(process),
            Property::HasTrace(events) => {
                let events = self.compiler.evaluator.events(self.script, events)?;
                if mode.model == Model::Traces {
                    let prefix =
                        |after, &event| self.compiler.evaluator.intern(Term::Offer([(event, after)].into()));
                    let trace = events.iter().rfold(TermId::STOP, prefix);
                    return Ok((Specification::of_process(self.compiler, process, mode)?, trace));
                }
                Claim::HasTrace(events)
            }
        };
        Ok((Specification::new(self.compiler, claim, mode)?, process))
    }

    /// One side of the assertion, under its τ priority if it has one.
    fn process(&mut self, expr: ExprId) -> Result<TermId> {
        let evaluator = &mut self.compiler.evaluator;
        let term = evaluator.process(self.script, expr)?;
        let Some(low) = self.assertion.tau_priority else { return Ok(term) };
        let low = evaluator.event_set(self.script, low)?;
        let order = evaluator.tau_priority(low);
        Ok(evaluator.intern(Term::Wrap(Wrapper::Prioritise(order), term)))
    }
}

/// In the traces model the trace is searched against the process, so what is forbidden is what the process lacks.
fn as_missing_trace(counterexample: &mut Counterexample) {
    if let Violation::Event(next) = &counterexample.violation {
        counterexample.violation = Violation::Missing(next.event.clone());
    }
}
