//! Puts the same questions to the checker and to the reference.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use aeting::check::{Options, Outcome, Reduce, Session, Violation};
use aeting::model::Model;
use aeting::monitor::{Monitor, Progress, Stop};
use itertools::Itertools;

use crate::counterexample::{is_path, refutes};
use crate::reference::claim::Claim;
use crate::reference::graph::{Graph, TICK, members};
use crate::reference::operational;
use crate::reference::process::{FEW_EVENTS, Operator, Script, Side};
use crate::text;

pub const EVERY_SETTING: [Reduce; 6] =
    [Reduce::None, Reduce::Auto, Reduce::Stubborn, Reduce::Compose, Reduce::Antichain, Reduce::Symbolic];

/// Stops a check that runs away, so that its case can be shrunk.
struct Patience(AtomicUsize);

impl Monitor for Patience {
    fn observe(&self, _: Progress<'_>) -> Result<(), Stop> {
        match self.0.fetch_add(1, Ordering::Relaxed) {
            0..5000 => Ok(()),
            _ => Err(Stop::Cancelled("the check does not end".into())),
        }
    }
}

pub fn options(reduce: Reduce, threads: usize) -> Options {
    Options::default()
        .with_reduce(reduce)
        .with_threads(threads)
        .with_monitor(Arc::new(Patience(AtomicUsize::new(0))))
}

/// A session over the shared declarations and this text.
pub fn session(text: &str) -> Result<Session, String> {
    Session::from_source("case.csp", &(text::header() + text)).map_err(|errors| errors.to_string())
}

/// Checks that each assertion, about these definitions, holds.
pub fn all_hold(definitions: &str, assertions: &[String], reduce: Reduce) -> Result<(), String> {
    let mut session = session(&format!("{definitions}{}", assertions.join("\n")))?;
    assertions.iter().enumerate().try_for_each(|(index, assertion)| {
        let outcome = session.check(index, &options(reduce, 1));
        match outcome.holds() {
            Some(true) => Ok(()),
            _ => Err(format!("{assertion}\nunder {reduce:?} gave {}", summary(&outcome))),
        }
    })
}

fn summary(outcome: &Outcome) -> String {
    let counterexamples = outcome.counterexamples.iter().map(|found| {
        let violation = match &found.violation {
            Violation::Event(step) => format!("Event({})", step.event),
            Violation::Refusal(offered) => format!("Refusal({})", offered.iter().join(", ")),
            Violation::Revival { offered, next } => {
                format!("Revival({} then {})", offered.iter().join(", "), next.event)
            }
            other => format!("{other:?}"),
        };
        format!(" <{}> {violation}", found.moves.iter().map(|step| &step.event).join(", "))
    });
    format!("{:?} by {:?}{}", outcome.verdict, outcome.technique, counterexamples.format(""))
}

/// A claim about one side of a script. A refinement takes the other side as its specification.
pub struct Question {
    pub claim: Claim,
    pub side: Side,
}

/// A script, with the graphs of its two sides.
pub struct Comparison<'a> {
    script: &'a Script,
    graphs: [Graph; 2],
    eager_states: Option<usize>,
    counterexamples: usize,
    history: Vec<String>,
    spelling: fn(String) -> String,
}

fn opposite(side: Side) -> Side {
    if side == Side::Specification { Side::Implementation } else { Side::Specification }
}

impl<'a> Comparison<'a> {
    /// There is none if a side has more than `limit` states.
    pub fn new(script: &'a Script, limit: usize) -> Option<Self> {
        let graph = |side| operational::graph(script, side, limit);
        Some(Self::of_graphs(script, [graph(Side::Specification)?, graph(Side::Implementation)?]))
    }

    /// Takes these as the graphs of the specification and the implementation.
    pub fn of_graphs(script: &'a Script, graphs: [Graph; 2]) -> Self {
        Self {
            script,
            graphs,
            eager_states: None,
            counterexamples: 1,
            history: Vec::new(),
            spelling: |text| text,
        }
    }

    /// The number of states of the implementation.
    pub fn states(&self) -> usize {
        self.graphs[Side::Implementation as usize].rows.len()
    }

    /// Has the checker evaluate these processes before any question.
    pub fn with_history(self, history: Vec<String>) -> Self {
        Self { history, ..self }
    }

    /// Makes the checker treat each component of more than so many states as too large to tabulate in advance.
    pub fn with_eager_states(self, states: usize) -> Self {
        Self { eager_states: Some(states), ..self }
    }

    /// Rewrites the text that the checker gets.
    pub fn with_spelling(self, spelling: fn(String) -> String) -> Self {
        Self { spelling, ..self }
    }

    /// Asks for up to so many counterexamples.
    pub fn with_counterexamples(self, counterexamples: usize) -> Self {
        Self { counterexamples, ..self }
    }

    /// Refinement both ways in every model, and every property of the implementation.
    pub fn questions(&self) -> Vec<Question> {
        let [t, f, fd, ..] = Model::ALL;
        let mut claims = Model::ALL.map(Claim::Refines).to_vec();
        claims.extend([f, fd].into_iter().flat_map(|m| [Claim::DeadlockFree(m), Claim::Deterministic(m)]));
        claims.push(Claim::DivergenceFree);
        claims.extend([t, f, fd].map(|model| Claim::HasTrace(model, self.likely_trace())));
        let backwards = Model::ALL.map(|m| Question { claim: Claim::Refines(m), side: Side::Specification });
        claims
            .into_iter()
            .map(|claim| Question { claim, side: Side::Implementation })
            .chain(backwards)
            .collect()
    }

    /// A short trace of the specification, if it has one.
    fn likely_trace(&self) -> Vec<u32> {
        let graph = &self.graphs[Side::Specification as usize];
        let (mut states, mut trace) = (graph.start(), Vec::new());
        while trace.len() <= graph.rows.len() % 4 {
            let initials = members(graph.initials(&states) & !(1 << TICK)).collect_vec();
            let Some(&event) = initials.get(states.len() % initials.len().max(1)) else { break };
            states = graph.after(&states, event);
            trace.push(event);
        }
        if trace.is_empty() { vec![FEW_EVENTS[0]] } else { trace }
    }

    /// The checker's outcomes under each of the settings in turn, if they are all right.
    pub fn answers(
        &self,
        questions: &[Question],
        settings: &[(Reduce, usize)],
    ) -> Result<Vec<Outcome>, String> {
        let assertion = |Question { claim, side }: &Question| {
            text::assertion(claim, &text::root(self.script, opposite(*side)), &text::root(self.script, *side))
        };
        let mut session = session(&(self.spelling)(format!(
            "{:?}{}",
            self.script,
            questions.iter().map(assertion).join("\n")
        )))?;
        if let Some(states) = self.eager_states {
            session.set_eager_states(states);
        }
        for process in &self.history {
            session.process(process).map_err(|error| error.to_string())?;
        }
        let mut outcomes = Vec::new();
        for (index, question) in questions.iter().enumerate() {
            let (specification, process) = self.graphs(question);
            let faults = question.claim.faults(specification, process);
            for &(reduce, threads) in settings {
                let options = options(reduce, threads).with_counterexamples(self.counterexamples);
                let outcome = session.check(index, &options);
                let fault = match outcome.holds() == Some(faults.is_empty()) {
                    true => self.flaw(question, &outcome, reduce, faults.nearest),
                    false => Some("the verdict is wrong"),
                };
                if let Some(fault) = fault {
                    let (assertion, outcome) = (assertion(question), summary(&outcome));
                    return Err(format!(
                        "{fault}, under {reduce:?} on {threads} threads\n{assertion}\ngave {outcome}, for {faults:?}"
                    ));
                }
                outcomes.push(outcome);
            }
        }
        Ok(outcomes)
    }

    fn graphs(&self, question: &Question) -> (&Graph, &Graph) {
        (&self.graphs[opposite(question.side) as usize], &self.graphs[question.side as usize])
    }

    /// What is wrong with the counterexample of a right verdict.
    fn flaw(
        &self,
        question: &Question,
        outcome: &Outcome,
        reduce: Reduce,
        nearest: Option<usize>,
    ) -> Option<&'static str> {
        let (specification, process) = self.graphs(question);
        let found = match (&outcome.counterexamples[..], outcome.holds()) {
            ([], Some(true)) => return None,
            ([first, others @ ..], Some(false)) if others.len() < self.counterexamples => first,
            _ => return Some("the number of counterexamples is wrong"),
        };
        if !outcome.counterexamples.iter().all(|each| refutes(each, &question.claim, specification, process))
        {
            return Some("the counterexample is not real");
        }
        // The moves before a missing event are those of the claimed trace, and so have no τ.
        if !self.has_fixed_taus(question.side) || matches!(found.violation, Violation::Missing(_)) {
            return None;
        }
        if !is_path(found, process) {
            return Some("the counterexample is not a path");
        }
        let counted = !matches!(found.violation, Violation::Divergence(_));
        let longer = counted && reduce == Reduce::None && nearest != Some(found.moves.len());
        longer.then_some("the counterexample is not the shortest")
    }

    /// Whether the language says just where this side's τ steps are.
    fn has_fixed_taus(&self, side: Side) -> bool {
        !self
            .script
            .parts(side)
            .1
            .iter()
            .any(|operator| matches!(operator, Operator::Chaos(_) | Operator::Transparent(_)))
    }
}
