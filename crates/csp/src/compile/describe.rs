//! What to call a process: its name, or else the top of its structure, such as `normal(Cell(3) \ …)`.

use itertools::Itertools;

use super::Compiler;
use crate::eval::{Operator, Term, TermId, Wrapper};
use crate::ids::EventId;
use crate::lts::Compression;

/// How many levels of a process are shown, and how many operands of each.
const DEPTH: usize = 3;
const BREADTH: usize = 2;

impl Compiler {
    pub(crate) fn describe(&self, term: TermId) -> String {
        self.describe_within(term, DEPTH)
    }

    fn describe_within(&self, term: TermId, depth: usize) -> String {
        if let Some(name) = self.evaluator.name(term) {
            return name;
        }
        let Some(head) = self.evaluator.evaluated_term(term).filter(|_| depth > 0) else {
            return "…".to_owned();
        };
        let operand = |&term: &TermId| self.operand(term, depth - 1);
        match head {
            Term::Offer(row) if row.iter().all(|&(event, _)| event == EventId::TAU) => {
                joined(row.iter().map(|(_, after)| operand(after)), "|~|")
            }
            Term::Offer(row) => {
                let prefix = |(event, after): &(EventId, TermId)| match *event {
                    EventId::TAU => format!("τ -> {}", operand(after)),
                    EventId::TICK => "SKIP".to_owned(),
                    event => format!("{} -> {}", self.evaluator.brief_event(event), operand(after)),
                };
                joined(row.iter().map(prefix), "[]")
            }
            Term::Input(listing) => format!("{}?… -> …", self.evaluator.start_text(*listing)),
            Term::Run(_) => "RUN(…)".to_owned(),
            Term::Chaos(_) => "CHAOS(…)".to_owned(),
            Term::Apply(
                operator @ (Operator::Hide(_) | Operator::Project(_) | Operator::Rename(_)),
                only,
            ) => {
                format!("{} {}", operand(&only[0]), symbol(operator))
            }
            Term::Apply(operator, operands) => joined(operands.iter().map(operand), symbol(operator)),
            Term::Wrap(wrapper, inner) => {
                format!("{}({})", function(*wrapper), self.describe_within(*inner, depth - 1))
            }
            Term::State(..) => "…".to_owned(),
        }
    }

    /// In brackets, if it is shown with an operator between its parts.
    fn operand(&self, term: TermId, depth: usize) -> String {
        let parts = match self.evaluator.evaluated_term(term) {
            Some(Term::Offer(row)) => row.len(),
            Some(Term::Apply(..)) => 2,
            _ => 1,
        };
        let description = self.describe_within(term, depth);
        if parts > 1 && depth > 0 && self.evaluator.name(term).is_none() {
            format!("({description})")
        } else {
            description
        }
    }
}

fn joined(parts: impl ExactSizeIterator<Item = String>, symbol: &str) -> String {
    let more = (parts.len() > BREADTH).then(|| "…".to_owned());
    parts.take(BREADTH).chain(more).join(&format!(" {symbol} "))
}

fn symbol(operator: &Operator) -> &'static str {
    match operator {
        Operator::ExternalChoice => "[]",
        Operator::SynchronisingChoice(_) => "[+…+]",
        Operator::Sliding => "[>",
        Operator::Sequence => ";",
        Operator::Interrupt => "/\\",
        Operator::SynchronisingInterrupt(_) => "/+…+\\",
        Operator::Exception(_) => "[|…|>",
        Operator::Hide(_) => "\\ …",
        Operator::Project(_) => "|\\ …",
        Operator::Rename(_) => "[[…]]",
        Operator::Parallel(_) | Operator::Alphabetised(_) | Operator::Linked(_) => "||",
    }
}

fn function(wrapper: Wrapper) -> &'static str {
    match wrapper {
        Wrapper::Compress(Compression::StrongBisimulation) => "sbisim",
        Wrapper::Compress(Compression::DelayBisimulation) => "dbisim",
        Wrapper::Compress(Compression::WeakBisimulation) => "wbisim",
        Wrapper::Compress(Compression::TauLoopFactor) => "tau_loop_factor",
        Wrapper::Compress(Compression::Diamond) => "diamond",
        Wrapper::Compress(Compression::Normal) => "normal",
        Wrapper::Compress(Compression::Explicate) => "explicate",
        Wrapper::Compress(Compression::Deter) => "deter",
        Wrapper::LazyEnumerate => "lazyenumerate",
        Wrapper::LazyNormal => "lazynorm",
        Wrapper::Chase => "chase",
        Wrapper::Prioritise(_) => "prioritise",
        Wrapper::TraceWatchdog(..) => "trace_watchdog",
        Wrapper::FailureWatchdog(..) => "failure_watchdog",
    }
}
