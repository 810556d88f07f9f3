//! A counterexample retold for a reader: who did what, and what is wrong at the end.

use std::collections::HashMap;

use indexmap::IndexMap;
use itertools::Itertools;

use super::Style;
use crate::check::{Component, Counterexample, Event, Move, Share, Violation};

pub(super) struct Story<'a> {
    counterexample: &'a Counterexample,
    /// The leaves, from left to right.
    pub actors: Vec<Actor<'a>>,
    /// The position in `actors` of each component that is a leaf.
    positions: HashMap<usize, usize>,
    /// The moves, and then the one that is not allowed, if there is one.
    pub scenes: Vec<Scene<'a>>,
}

pub(super) struct Actor<'a> {
    /// Unlike any other actor's.
    pub name: String,
    pub component: &'a Component,
    /// The last event that it took part in.
    last: Option<&'a Event>,
}

pub(super) struct Scene<'a> {
    pub step: &'a Move,
    pub role: Role,
    /// The actors that take part, by position, ascending.
    pub parts: Vec<(usize, &'a Share)>,
}

/// What a move has to do with the failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Leading,
    Looping,
    Forbidden,
}

impl Scene<'_> {
    /// The event, or for a hidden one `τ (event)`.
    pub(super) fn label(&self) -> String {
        let Move { event, revealed, .. } = self.step;
        if event.is_tau() && !revealed.is_tau() { format!("τ ({revealed})") } else { event.to_string() }
    }
}

impl<'a> Story<'a> {
    pub(super) fn new(counterexample: &'a Counterexample) -> Self {
        let (leaves, mut actors): (Vec<_>, Vec<_>) = cast(&counterexample.components).unzip();
        let positions: HashMap<_, _> = leaves.into_iter().zip(0..).collect();
        let (loop_start, forbidden) = match &counterexample.violation {
            Violation::Divergence(start) => (*start, None),
            Violation::Event(next) | Violation::Revival { next, .. } => (usize::MAX, Some(next)),
            _ => (usize::MAX, None),
        };
        let role = |at| if at < loop_start { Role::Leading } else { Role::Looping };
        let moves = counterexample.moves.iter().enumerate().map(|(at, step)| (step, role(at)));
        let scenes = moves.chain(forbidden.map(|step| (step, Role::Forbidden))).map(|(step, role)| {
            let parts =
                step.shares.iter().filter_map(|share| Some((*positions.get(&share.component)?, share)));
            Scene { step, role, parts: parts.sorted_by_key(|&(actor, _)| actor).collect() }
        });
        let scenes: Vec<_> = scenes.collect();
        for &(actor, share) in scenes.iter().flat_map(|scene| &scene.parts) {
            actors[actor].last = Some(&share.event);
        }
        Self { counterexample, actors, positions, scenes }
    }

    /// The visible trace and what follows it, as labelled lines.
    pub(super) fn findings(&self, style: Style) -> Vec<(&'static str, String)> {
        let counterexample = self.counterexample;
        let set = |events: &[Event]| format!("{{{}}}", style.list(events));
        let mut lines = vec![("trace", format!("<{}>", counterexample.trace().join(", ")))];
        for (at, offered) in counterexample.refusals.iter().take(style.most(12)) {
            lines.push(("offer", format!("only {}, before step {}", set(offered), at + 1)));
        }
        lines.push(("then", self.ending(style)));
        if let Some(allowed) = &counterexample.allowed {
            let name = allowed.name.as_deref().unwrap_or("the specification");
            let acceptances = allowed.acceptances.iter().map(|events| set(events)).collect_vec();
            let is_past_refusals = !counterexample.refusals.is_empty();
            let contrast = match (&counterexample.violation, acceptances.as_slice()) {
                (Violation::Divergence(_), _) => "cannot diverge here".to_owned(),
                (Violation::Event(_), _) => format!("allows {}", set(&allowed.initials)),
                (Violation::Revival { .. }, _) => "cannot do both".to_owned(),
                (_, []) => "is never stable here".to_owned(),
                (_, [only]) => format!("demands an offer of {only}"),
                (_, several) => format!("demands one of the offers {}", style.list(several)),
            };
            let condition = if is_past_refusals { "after the same refusals, " } else { "" };
            lines.push(("but", format!("{condition}{name} {contrast}")));
        }
        if counterexample.is_termination() {
            let advice = "as in FDR, a process that terminates fails the deadlock check. To allow termination, \
                          declare `channel done` and check `P ; RUN({done})`";
            lines.push(("note", advice.to_owned()));
        }
        lines
    }

    fn ending(&self, style: Style) -> String {
        let offer = |events: &[Event]| match events {
            [] => "offers nothing".to_owned(),
            _ => format!("offers only {{{}}}", style.list(events)),
        };
        match &self.counterexample.violation {
            Violation::Event(next) => next.event.to_string(),
            Violation::Refusal(offered) => format!("it {}", offer(offered)),
            Violation::Revival { offered, next } => {
                format!("it {}, and performs {}", offer(offered), next.event)
            }
            Violation::Deadlock if self.counterexample.is_termination() => "it has terminated".to_owned(),
            Violation::Deadlock => "deadlock".to_owned(),
            Violation::Divergence(start) => {
                let cycle =
                    self.counterexample.moves.iter().skip(*start).map(|step| &step.revealed).collect_vec();
                match cycle.iter().all(|event| event.is_tau()) {
                    true => "divergence".to_owned(),
                    false => format!("divergence, repeating the hidden events <{}>", style.list(&cycle)),
                }
            }
            Violation::Nondeterminism { event, offered } => {
                format!("it may perform {event}, or refuse it in a state that {}", offer(offered))
            }
            Violation::Missing(event) => format!("it cannot perform {event}"),
        }
    }

    /// For a deadlock of several components, a sentence on what holds up each.
    pub(super) fn waits(&self, style: Style) -> Vec<String> {
        let stuck =
            self.counterexample.violation == Violation::Deadlock && !self.counterexample.is_termination();
        if !stuck || self.actors.len() < 2 {
            return Vec::new();
        }
        self.actors.iter().map(|actor| format!("{} {}", actor.name, self.predicament(actor, style))).collect()
    }

    fn predicament(&self, actor: &Actor<'_>, style: Style) -> String {
        let Component { offers, waits, .. } = actor.component;
        if actor.last.is_some_and(Event::is_tick) || offers.iter().any(Event::is_tick) {
            return "has terminated".to_owned();
        }
        let mut by_partners = IndexMap::<_, Vec<_>>::new();
        for (event, partners) in waits.iter().filter(|(_, partners)| !partners.is_empty()) {
            by_partners.entry(partners).or_default().push(event);
        }
        if by_partners.is_empty() {
            return match offers.as_slice() {
                [] => "has stopped".to_owned(),
                _ => format!("offers {}, which nothing else takes part in", style.list(offers)),
            };
        }
        let clauses = by_partners.iter().take(style.most(6)).map(|(partners, events)| {
            let names =
                partners.iter().filter_map(|leaf| Some(&self.actors[*self.positions.get(leaf)?].name));
            format!("for {} on {}", style.list(&names.collect_vec()), style.list(events))
        });
        let more = (by_partners.len() > style.most(6)).then(|| "for others".to_owned());
        format!("waits {}", clauses.chain(more).join("; or "))
    }
}

/// The leaves with their indices. One without a name is called after the nearest operator that has one.
fn cast(components: &[Component]) -> impl Iterator<Item = (usize, Actor<'_>)> {
    let mut leaves = Vec::new();
    let mut pending = Vec::from_iter(components.first().map(|_| (0, None)));
    while let Some((index, within)) = pending.pop() {
        let Component { name, operands, .. } = &components[index];
        pending.extend(operands.iter().rev().map(|&operand| (operand, name.as_deref().or(within))));
        if operands.is_empty() {
            let name = name.clone().or_else(|| within.map(|whole| format!("part of {whole}")));
            leaves.push((index, name.unwrap_or_else(|| "process".to_owned())));
        }
    }
    let uses = leaves.iter().map(|(_, name)| name.clone()).counts();
    let mut seen = HashMap::new();
    leaves.into_iter().map(move |(index, name)| {
        let nth = *seen.entry(name.clone()).and_modify(|nth| *nth += 1).or_insert(1);
        let name = if uses[&name] > 1 { format!("{name} #{nth}") } else { name };
        (index, Actor { name, component: &components[index], last: None })
    })
}
