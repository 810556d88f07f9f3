//! A counterexample in FDR's terms: a behaviour of the implementation, and perhaps one of the specification.
//! The fields are in the order of FDR's keys.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use serde::Serialize;

use super::Dialect;
use crate::check::{self, Allowed, Event, Move, Violation};
use crate::syntax::Property;

/// An event as a number. FDR keeps 0 for no event, 1 for τ and 2 for ✓.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(super) struct Code(pub usize);

impl Code {
    pub const NONE: Self = Self(0);
}

/// Numbers the events of one output, in the order of their first use.
pub(super) struct Codes {
    names: IndexSet<String>,
    used: BTreeSet<usize>,
}

impl Default for Codes {
    fn default() -> Self {
        Self { names: ["0", "τ", "✓"].map(str::to_owned).into(), used: BTreeSet::new() }
    }
}

impl Codes {
    fn of(&mut self, event: Option<&Event>) -> Code {
        let name = event.map_or("0", Event::name);
        let code = self.names.get_index_of(name).unwrap_or_else(|| self.names.insert_full(name.to_owned()).0);
        self.used.insert(code);
        Code(code)
    }

    fn all<'a>(&mut self, events: impl IntoIterator<Item = &'a Event>) -> Vec<Code> {
        events.into_iter().map(|event| self.of(Some(event))).collect()
    }

    pub(super) fn name(&self, code: Code) -> &str {
        &self.names[code.0]
    }

    /// The names of the codes that have been given out since the last call.
    pub(super) fn take_used(&mut self) -> BTreeMap<usize, &str> {
        std::mem::take(&mut self.used).into_iter().map(|code| (code, self.names[code].as_str())).collect()
    }
}

#[derive(Serialize)]
pub(super) struct Counterexample {
    #[serde(rename = "type")]
    pub kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub specification_behaviour: Option<Behaviour>,
    pub implementation_behaviour: Behaviour,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    Trace,
    Failure,
    RefinementDivergence,
    Deadlock,
    Divergence,
    Determinism,
    /// FDR does not have this kind.
    Ltl,
}

#[derive(Serialize)]
pub(super) struct Behaviour {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub machine_name: Option<String>,
    #[serde(flatten)]
    pub ending: Ending,
    pub trace: Vec<Code>,
    #[serde(skip_serializing_if = "Option::is_none")]
    states: Option<Vec<Cow<'static, str>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revealed_trace: Option<Vec<Code>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub child_behaviours: Option<Vec<Behaviour>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub initials: Option<Vec<Code>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub acceptances: Option<Vec<Vec<Code>>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum Ending {
    Trace {
        error_event: Code,
    },
    MinAcceptance {
        acceptance: Vec<Code>,
        /// The event after the refusal of a revival, which FDR does not check.
        #[serde(skip_serializing_if = "Option::is_none")]
        error_event: Option<Code>,
    },
    Loop {
        loop_start: usize,
    },
    Divergence,
}

/// How many operators deep a behaviour is divided. Whatever writes or reads it takes a stack frame for each.
const MOST_DEPTH: usize = 500;

const UNNAMED: Cow<str> = Cow::Borrowed("<unnamed>");
const UNCHANGED: Cow<str> = Cow::Borrowed("<unchanged>");

/// Puts one counterexample into FDR's terms.
pub(super) struct Translator<'a> {
    pub source: &'a check::Counterexample,
    pub dialect: Dialect,
    pub codes: &'a mut Codes,
}

impl Translator<'_> {
    pub(super) fn translate(mut self, property: &Property) -> Counterexample {
        let source = self.source;
        let kind = match (property, &source.violation) {
            (Property::DeadlockFree, _) => Kind::Deadlock,
            (Property::DivergenceFree, _) => Kind::Divergence,
            (Property::Deterministic, _) => Kind::Determinism,
            (_, Violation::Run { .. }) => Kind::Ltl,
            (_, Violation::Divergence(_)) => Kind::RefinementDivergence,
            (_, Violation::Event(_)) => Kind::Trace,
            _ => Kind::Failure,
        };
        let specification_behaviour = match (kind, &source.violation) {
            (_, Violation::Nondeterminism { event, .. }) => Some(
                self.visible(source.components.first().and_then(|whole| whole.name.clone()), Some(event)),
            ),
            (Kind::Deadlock | Kind::Divergence | Kind::Determinism | Kind::Ltl, _) => None,
            _ => Some(self.specification(source.allowed.as_ref(), matches!(property, Property::Refines(_)))),
        };
        let mut implementation_behaviour = self.component(0, 0);
        if self.dialect.reveal_taus {
            implementation_behaviour.revealed_trace =
                Some(self.codes.all(source.moves.iter().map(|step| &step.revealed)));
        }
        Counterexample { kind, specification_behaviour, implementation_behaviour }
    }

    /// A machine that performs the visible events of the trace, and then perhaps `next`.
    fn visible(&mut self, name: Option<String>, next: Option<&Event>) -> Behaviour {
        let events = self.source.moves.iter().map(|step| Some(&step.event).filter(|event| !event.is_tau()));
        let states = events.clone().map(|event| event.map_or(UNCHANGED, |_| UNNAMED));
        let states = [state(&name)].into_iter().chain(states).collect();
        let trace = events.map(|event| self.codes.of(event)).collect();
        Behaviour {
            states: Some(states),
            child_behaviours: self.dialect.divide.then(Vec::new),
            ..Behaviour::new(name, Ending::Trace { error_event: self.codes.of(next) }, trace)
        }
    }

    /// A specification that `is_process` is named after its normal form. The trace of `has trace` has no name.
    fn specification(&mut self, allowed: Option<&Allowed>, is_process: bool) -> Behaviour {
        let name = allowed.and_then(|allowed| allowed.name.as_deref()).unwrap_or("…");
        let mut behaviour = self.visible(is_process.then(|| format!("normal({name})")), None);
        if self.dialect.divide {
            behaviour.initials = allowed.map(|allowed| self.codes.all(&allowed.initials));
            let acceptances = allowed.map(|allowed| &allowed.acceptances).filter(|sets| !sets.is_empty());
            behaviour.acceptances =
                acceptances.map(|sets| sets.iter().map(|set| self.codes.all(set)).collect());
        }
        behaviour
    }

    fn component(&mut self, index: usize, depth: usize) -> Behaviour {
        let (moves, component) = (&self.source.moves, &self.source.components[index]);
        let trace = moves.iter().map(|step| self.codes.of(shown(step, index))).collect();
        let mut behaviour = Behaviour::new(component.name.clone(), self.ending(index), trace);
        if component.operands.is_empty() {
            let reached =
                moves.iter().map(|step| step.share(index).map_or(UNCHANGED, |share| state(&share.state)));
            behaviour.states = Some([state(&component.name)].into_iter().chain(reached).collect());
        }
        if self.dialect.divide {
            let children = component
                .operands
                .iter()
                .filter(|_| depth < MOST_DEPTH)
                .map(|&operand| self.operand(operand, depth + 1));
            behaviour.child_behaviours = Some(children.collect());
        }
        behaviour
    }

    fn operand(&mut self, index: usize, depth: usize) -> Behaviour {
        let inner = self.component(index, depth);
        let Some(states) = inner.states.as_ref().filter(|_| self.dialect.wrap_leaves) else { return inner };
        let name = format!("sbisim({})", inner.machine_name.as_deref().unwrap_or("…"));
        let outer_name = |(at, state): (usize, &Cow<str>)| match state {
            _ if *state == UNCHANGED => UNCHANGED,
            _ if at == 0 || Some(&**state) == inner.machine_name.as_deref() => name.clone().into(),
            _ => UNNAMED,
        };
        let states = Some(states.iter().enumerate().map(outer_name).collect());
        let outer = Behaviour::new(Some(name), self.ending(index), inner.trace.clone());
        Behaviour { states, child_behaviours: Some(vec![inner]), ..outer }
    }

    fn ending(&mut self, index: usize) -> Ending {
        let check::Counterexample { moves, violation, components, .. } = self.source;
        let (offered, next) = match violation {
            Violation::Event(next) => {
                return Ending::Trace { error_event: self.codes.of(shown(next, index)) };
            }
            &Violation::Divergence(start) | &Violation::Run { loop_start: Some(start) } => {
                return match moves.get(start..).unwrap_or_default() {
                    [] if index == 0 => Ending::Divergence,
                    cycle if cycle.iter().any(|step| shown(step, index).is_some()) => {
                        Ending::Loop { loop_start: start }
                    }
                    _ => Ending::Trace { error_event: self.codes.of(None) },
                };
            }
            Violation::Revival { offered, next } => (offered.as_slice(), Some(next)),
            Violation::Refusal(offered) | Violation::Nondeterminism { offered, .. } => {
                (offered.as_slice(), None)
            }
            Violation::Deadlock | Violation::Run { loop_start: None } => (&[][..], None),
            _ => (components[0].offers.as_slice(), None),
        };
        Ending::MinAcceptance {
            acceptance: self.codes.all(if index == 0 { offered } else { &components[index].offers }),
            error_event: next.map(|next| self.codes.of(shown(next, index))),
        }
    }
}

impl Behaviour {
    fn new(machine_name: Option<String>, ending: Ending, trace: Vec<Code>) -> Self {
        let (states, revealed_trace, child_behaviours, initials, acceptances) = Default::default();
        Self { machine_name, ending, trace, states, revealed_trace, child_behaviours, initials, acceptances }
    }
}

fn state(name: &Option<String>) -> Cow<'static, str> {
    name.clone().map_or(UNNAMED, Cow::Owned)
}

/// The event of a move as one component shows it, if that takes part.
fn shown(step: &Move, component: usize) -> Option<&Event> {
    if component == 0 { Some(&step.event) } else { step.share(component).map(|share| &share.event) }
}
