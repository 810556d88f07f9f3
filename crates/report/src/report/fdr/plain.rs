//! FDR's `plain` and `colour` formats: an outline, with four spaces a level.

use itertools::Itertools;

use super::Dialect;
use super::behaviour::{Behaviour, Code, Codes, Counterexample, Ending, Kind, Translator};
use crate::check::{self, Verdict};
use crate::suite::{Case, Printed};
use crate::text::inert;
use crate::text::units::grouped;

/// How the outline is written.
#[derive(Clone, Debug, Default)]
pub struct Plain {
    /// What counterexamples hold.
    pub dialect: Dialect,
    /// Whether verdicts are coloured.
    pub colour: bool,
    /// Whether to leave out the lines of the log.
    pub quiet: bool,
}

impl Plain {
    /// The result of one assertion. An error is left to the caller, as it belongs on the other stream.
    pub fn case(&self, case: &Case) -> String {
        let outcome = &case.outcome;
        let (word, colour) = match outcome.verdict {
            Verdict::Passed => ("Passed", 32),
            Verdict::Failed => ("Failed", 31),
            Verdict::Undecided(_) => ("Undecided", 33),
            Verdict::Error(_) => ("Error", 31),
        };
        let verdict = if self.colour { format!("\x1b[{colour}m{word}\x1b[m") } else { word.to_owned() };
        let name = outcome.assertion.text.lines().map(inert).join("\n");
        if self.dialect.brief {
            return format!("{name}: {verdict}\n");
        }

        let mut outline = Outline { text: format!("{name}:\n"), codes: Codes::default() };
        outline.line(1, "Log:");
        if !self.quiet {
            outline.line(2, &format!("Technique: {}", outcome.technique.name()));
            outline.line(2, "Finished");
        }
        outline.text += &format!("{}Result: {verdict}\n", "    ".repeat(if self.quiet { 2 } else { 1 }));
        if outcome.holds().is_some() {
            outline.line(2, &format!("Visited States: {}", grouped(outcome.counts.states)));
            outline.line(2, &format!("Visited Transitions: {}", grouped(outcome.counts.transitions)));
            outline.line(2, &format!("Visited Plys: {}", grouped(outcome.counts.plies)));
            outline.line(2, &format!("Estimated Total Storage: {}", storage(case.memory)));
        }
        for source in &outcome.counterexamples {
            let translator = Translator { source, dialect: self.dialect, codes: &mut outline.codes };
            let counterexample = translator.translate(&outcome.assertion.property);
            outline.counterexample(&counterexample, source);
        }
        outline.text
    }

    /// The value of a `print` statement, if it has one.
    pub fn print(&self, Printed { statement, value }: &Printed) -> String {
        value.iter().map(|value| format!("{}: {}\n", inert(&statement.text), inert(value))).collect()
    }
}

fn storage(bytes: u64) -> String {
    if bytes == 0 { "0B".to_owned() } else { format!("{}MB", grouped(bytes.div_ceil(1_000_000))) }
}

struct Outline {
    text: String,
    codes: Codes,
}

impl Outline {
    fn line(&mut self, level: usize, text: &str) {
        self.text += &format!("{}{}\n", "    ".repeat(level), inert(text));
    }

    fn names(&self, codes: &[Code]) -> String {
        codes.iter().filter(|&&code| code != Code::NONE).map(|&code| self.codes.name(code)).join(", ")
    }

    fn counterexample(&mut self, counterexample: &Counterexample, source: &check::Counterexample) {
        let kind = match counterexample.kind {
            Kind::Trace => "Trace",
            Kind::Failure => "Failure",
            Kind::Ltl => "LTL",
            Kind::RefinementDivergence | Kind::Divergence => "Divergence",
            Kind::Deadlock => "Deadlock",
            Kind::Determinism => "Determinism",
        };
        self.line(2, &format!("Counterexample ({kind} Counterexample)"));
        match &counterexample.specification_behaviour {
            None => self.line(3, "Machine Debug:"),
            Some(performing) if counterexample.kind == Kind::Determinism => {
                self.line(3, "Machine Debug:");
                self.behaviour(4, performing);
            }
            Some(specification) => {
                self.line(3, "Specification Debug:");
                self.line(4, &format!("Trace: <{}>", self.names(&specification.trace)));
                if let Some(allowed) = &source.allowed {
                    self.line(4, &format!("Available Events: {{{}}}", allowed.initials.iter().join(", ")));
                    for acceptance in
                        allowed.acceptances.iter().filter(|_| counterexample.kind == Kind::Failure)
                    {
                        self.line(4, &format!("Min Acceptance: {{{}}}", acceptance.iter().join(", ")));
                    }
                }
                self.line(3, "Implementation Debug:");
            }
        }
        self.behaviour(4, &counterexample.implementation_behaviour);
    }

    fn behaviour(&mut self, level: usize, behaviour: &Behaviour) {
        let event =
            |code: &Code| (*code != Code::NONE).then(|| format!("Error Event: {}", self.codes.name(*code)));
        let (kind, details) = match &behaviour.ending {
            Ending::Trace { error_event } => ("Trace", [None, event(error_event)]),
            Ending::MinAcceptance { acceptance, error_event } => {
                let acceptance = format!("Min Acceptance: {{{}}}", self.names(acceptance));
                ("Failure", [Some(acceptance), error_event.as_ref().and_then(event)])
            }
            Ending::Loop { loop_start } => {
                ("Loop", [Some(format!("Loop: <{}>", self.names(&behaviour.trace[*loop_start..]))), None])
            }
            Ending::Divergence => ("Divergence", [None, None]),
        };
        self.line(
            level,
            &format!("{} ({kind} Behaviour):", behaviour.machine_name.as_deref().unwrap_or("<unnamed>")),
        );
        self.line(level + 1, &format!("Trace: <{}>", self.names(&behaviour.trace)));
        details.iter().flatten().for_each(|detail| self.line(level + 1, detail));
        if let Some(revealed) = &behaviour.revealed_trace {
            self.line(level + 1, &format!("Unhidden trace: <{}>", self.names(revealed)));
        }
        if let Some(children @ [_, ..]) = behaviour.child_behaviours.as_deref() {
            self.line(level + 1, "Component Behaviours:");
            children.iter().for_each(|child| self.behaviour(level + 2, child));
        }
    }
}
