//! Checks one assertion: evaluates its processes, has it decided, and explains a failure.

use std::sync::Arc;

use super::explain::Names;
use super::exploration::{Exploration, Problem};
use super::profile::Recorder;
use super::reached_error;
use super::specification::{Claim, Specification};
use super::{
    Counterexample, Counts, Options, Outcome, Phase, Profile, Reduce, Technique, Verdict, Violation,
    portfolio, vacuity,
};
use crate::clock::Instant;
use crate::compile::{Compiler, Walk};
use crate::eval::{Evaluator, Result, Term, TermId, Wrapper};
use crate::model::Model;
use crate::monitor::Stop;
use crate::syntax::{Assertion, ExprId, Property};
use crate::types::Script;

/// Decides a claim about a process. If it is false, gives the unreduced search and the walks that refute it.
type Decide = fn(&mut Problem, TermId) -> Result<Option<(Exploration, Vec<Walk>)>>;

/// One check in progress.
pub(super) struct Check<'a> {
    pub(super) script: &'a Script,
    pub(super) assertion: &'a Assertion,
    pub(super) options: &'a Options,
    pub(super) compiler: &'a mut Compiler,
    pub(super) names: &'a mut Names,
}

impl Check<'_> {
    pub(super) fn run(self) -> Outcome {
        self.run_with(portfolio::decide)
    }

    fn run_with(mut self, decide: Decide) -> Outcome {
        let (start, mut recorder) = (Instant::now(), Recorder::start());
        let mut outcome = Outcome {
            assertion: self.assertion.clone(),
            verdict: Verdict::Passed,
            counterexamples: Vec::new(),
            warnings: Vec::new(),
            technique: Technique::Plain,
            symmetry: Default::default(),
            counts: Counts::default(),
            time: start.elapsed(),
            profile: Profile::default(),
        };
        match self.refute(decide, &mut outcome, &mut recorder) {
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
        (outcome.profile, outcome.time) = (recorder.finish(), start.elapsed());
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
    fn refute(
        &mut self,
        decide: Decide,
        outcome: &mut Outcome,
        recorder: &mut Recorder,
    ) -> Result<Vec<Counterexample>> {
        let mode = portfolio::begin(self.compiler, self.assertion.model, self.options.reduce);
        if let Property::Ltl(ltl) = &self.assertion.property {
            let process = self.process(self.assertion.process)?;
            return self.refute_ltl(ltl, process, &mut outcome.counts, recorder).map(Vec::from_iter);
        }
        let compiled = self.compiler.work();
        let (claim, process) = self.sides()?;
        recorder.enter(Phase::Specification);
        let mut problem = Problem {
            specification: Specification::new(self.compiler, claim, mode)?,
            script: self.script,
            assertion: self.assertion,
            symmetry: Default::default(),
            compiler: self.compiler,
            mode,
            options: self.options,
            recorder,
            counts: Counts::default(),
            technique: Technique::Plain,
            helped_by: Technique::Plain,
        };
        let decided = decide(&mut problem, process);
        (outcome.counts, outcome.technique) = (problem.counts, problem.technique);
        outcome.symmetry = problem.symmetry.clone();
        let Some((mut plain, walks)) = decided? else {
            if !self.assertion.negated && !matches!(self.assertion.property, Property::HasTrace(_)) {
                let compiled = problem.compiler.work().saturating_sub(compiled);
                // The verdict is known, so a limit that is reached here only leaves the warnings out.
                outcome.warnings =
                    vacuity::warnings(&mut problem, self.names, process, compiled).unwrap_or_default();
            }
            return Ok(Vec::new());
        };
        let may_err =
            problem.compiler.evaluator.first_fault(plain.system.generator.events.iter().copied()).is_some();
        if may_err && self.options.reduce != Reduce::None {
            let (script, assertion, names) = (self.script, self.assertion, &mut *self.names);
            let options = &reached_error::plain_while_small(self.options);
            problem.compiler.set_monitor(Arc::clone(&options.monitor));
            let mut check = Check { script, assertion, options, compiler: problem.compiler, names };
            let shortest = check.refute(decide, outcome, problem.recorder);
            problem.compiler.set_monitor(Arc::clone(&self.options.monitor));
            if !shortest.as_ref().is_err_and(|error| error.cause().is_err()) {
                return shortest;
            }
            (outcome.counts, outcome.technique) = (problem.counts, problem.technique);
            outcome.symmetry = problem.symmetry.clone();
        }
        problem.recorder.enter(Phase::Explaining);
        let mut counterexamples = Vec::new();
        for walk in &walks {
            let Some(refutation) = plain.replay(&mut problem, walk)? else {
                let technique = outcome.technique.name();
                return Err(
                    Stop::bug(format!("the {technique} search gave a trace that does not replay")).into()
                );
            };
            let counterexample = self.names.explain(&mut problem, &mut plain, &refutation)?;
            match reached_error::at_end(&mut problem, &plain, &refutation)? {
                None => counterexamples.push(counterexample),
                // The first walk is the shortest, and decides however many counterexamples are asked for.
                Some(error) if counterexamples.is_empty() => {
                    return Err(reached_error::with_trace(error, &counterexample));
                }
                Some(_) => {}
            }
        }
        if matches!(self.assertion.property, Property::HasTrace(_)) && mode.model == Model::Traces {
            counterexamples.iter_mut().for_each(as_missing_trace);
        }
        Ok(counterexamples)
    }

    /// The claim, and the process that is searched against it.
    fn sides(&mut self) -> Result<(Claim, TermId)> {
        let (process, model) = (self.process(self.assertion.process)?, self.assertion.model);
        let claim = match &self.assertion.property {
            Property::Refines(left) => {
                let left = self.process(*left)?;
                Claim::refining(self.compiler, left, model)?
            }
            Property::Ltl(_) => unreachable!("a formula has no specification"),
            Property::Unchecked(why) => return Err((**why).clone().into()),
            Property::DeadlockFree => Claim::DeadlockFree,
            Property::DivergenceFree => Claim::DivergenceFree,
            Property::Deterministic => Claim::Deterministic(process),
            Property::HasTrace(events) => {
                let events = self.compiler.evaluator.events(self.script, events)?;
                if model == Model::Traces {
                    let prefix =
                        |after, &event| self.compiler.evaluator.intern(Term::Offer([(event, after)].into()));
                    let trace = events.iter().rfold(TermId::STOP, prefix);
                    return Ok((Claim::refining(self.compiler, process, model)?, trace));
                }
                Claim::HasTrace(events)
            }
        };
        Ok((claim, process))
    }

    fn process(&mut self, expr: ExprId) -> Result<TermId> {
        side(&mut self.compiler.evaluator, self.script, expr, self.assertion.tau_priority)
    }
}

/// One side of an assertion, under its τ priority if it has one.
pub(super) fn side(
    evaluator: &mut Evaluator,
    script: &Script,
    expr: ExprId,
    low: Option<ExprId>,
) -> Result<TermId> {
    let term = evaluator.process(script, expr)?;
    let Some(low) = low else { return Ok(term) };
    let low = evaluator.event_set(script, low)?;
    let order = evaluator.tau_priority(low);
    Ok(evaluator.intern(Term::Wrap(Wrapper::Prioritise(order), term)))
}

/// In the traces model the trace is searched against the process, so what is forbidden is what the process lacks.
fn as_missing_trace(counterexample: &mut Counterexample) {
    if let Violation::Event(next) = &counterexample.violation {
        counterexample.violation = Violation::Missing(next.event.clone());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A faulty technique, whose walks stop one step short of the deadlock.
    fn cut_short(problem: &mut Problem, process: TermId) -> Result<Option<(Exploration, Vec<Walk>)>> {
        let (plain, mut walks) = portfolio::decide(problem, process)?.expect("the process deadlocks");
        walks.iter_mut().for_each(|walk| drop(walk.steps.pop()));
        Ok(Some((plain, walks)))
    }

    #[test]
    fn a_walk_that_does_not_replay_is_a_bug_and_never_a_verdict() {
        let text = "channel a\nP = a -> a -> STOP\nassert P :[deadlock free]\nassert not P :[deadlock free]";
        let script = &Script::from_text("test.csp", text, &[]).unwrap();
        for (assertion, right) in script.assertions().iter().zip([Verdict::Failed, Verdict::Passed]) {
            let check = |decide: Decide| {
                let (compiler, names) = (&mut Compiler::new(), &mut Names::default());
                let options = &Options::default().with_threads(1);
                Check { script, assertion, options, compiler, names }.run_with(decide)
            };
            assert_eq!(check(portfolio::decide).verdict, right);
            let Outcome { verdict, counterexamples, .. } = check(cut_short);
            assert!(matches!(verdict, Verdict::Undecided(Stop::Bug(why)) if why.contains("does not replay")));
            assert!(counterexamples.is_empty());
        }
    }
}
