//! A counterexample retold for a reader: who did what, and what is wrong at the end.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use itertools::Itertools;

use super::Style;
use crate::check::{Component, Counterexample, Event, Move, Share, Violation};

/// The characters that a component's name may take.
const NAME_ROOM: usize = 36;

pub(super) struct Story<'a> {
    counterexample: &'a Counterexample,
    /// The leaves that have a bearing on it, from left to right.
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

    pub(super) fn part(&self, actor: usize) -> Option<&Share> {
        self.parts.binary_search_by_key(&actor, |&(actor, _)| actor).ok().map(|at| self.parts[at].1)
    }

    /// Whether the same actors take the same events in both.
    pub(super) fn looks_like(&self, other: &Self) -> bool {
        let same = |(ours, theirs): (&Share, &Share)| {
            ours.component == theirs.component && ours.event == theirs.event
        };
        let (ours, theirs) = (&self.step.shares, &other.step.shares);
        self.role == other.role && ours.len() == theirs.len() && ours.iter().zip(theirs).all(same)
    }
}

impl<'a> Story<'a> {
    pub(super) fn new(counterexample: &'a Counterexample, style: Style) -> Self {
        let (leaves, mut actors): (Vec<_>, Vec<_>) = cast(counterexample, style).unzip();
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
        let mut lines = vec![("trace", format!("<{}>", self.trace(style)))];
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
                (Violation::Event(next), _) if allowed.is_partial => format!("does not allow {}", next.event),
                (Violation::Event(_), _) if allowed.initials.is_empty() => "allows nothing".to_owned(),
                (Violation::Event(next), _) => {
                    format!("allows {}", set(&likest_first(&allowed.initials, &next.event)))
                }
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

    /// The visible events. In a trace of more than a line, a run of one event is counted instead.
    fn trace(&self, style: Style) -> String {
        let whole = self.counterexample.trace().join(", ");
        if whole.len() <= style.most(style.width) {
            return whole;
        }
        let run = |(repeats, event): (usize, &Event)| match repeats {
            ..=3 => std::iter::repeat_n(event, repeats).join(", "),
            _ => format!("{event} × {repeats}"),
        };
        self.counterexample.trace().dedup_with_count().map(run).join(", ")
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

    /// Whether several components are deadlocked, and so wait for each other.
    pub(super) fn is_standstill(&self) -> bool {
        let counterexample = self.counterexample;
        counterexample.violation == Violation::Deadlock
            && !counterexample.is_termination()
            && self.actors.len() > 1
    }

    /// A line on how an actor ends up: whom it waits for, or else what it offers.
    pub(super) fn plight(&self, actor: usize, style: Style) -> String {
        let Actor { name, component: Component { offers, waits, .. }, last } = &self.actors[actor];
        let room = style.width.saturating_sub(name.len() + 32);
        if last.is_some_and(Event::is_tick) || (self.is_standstill() && offers.iter().any(Event::is_tick)) {
            return format!("{name} has terminated");
        }
        let mut by_partners = IndexMap::<_, Vec<_>>::new();
        for (event, partners) in waits.iter().filter(|(_, partners)| !partners.is_empty()) {
            by_partners.entry(partners).or_default().push(event);
        }
        match (self.is_standstill(), offers.as_slice()) {
            (true, []) => return format!("{name} has stopped"),
            (false, []) => return format!("{name} offers nothing"),
            (false, _) => return format!("{name} offers {}", style.list_within(offers, room)),
            (true, _) if by_partners.is_empty() => {
                let offers = style.list_within(offers, room / 2);
                return format!("{name} offers {offers}, which nothing else takes part in");
            }
            (true, _) => by_partners.sort_by_key(|partners, _| partners.len()),
        }
        let mut line = format!("{name} waits");
        for (nth, (partners, events)) in by_partners.iter().enumerate() {
            let names = partners.iter().map(|&partner| self.name_of(partner, style));
            let names = style.list_within(&names.collect_vec(), room / 2);
            let events = style.list_within(events, room.saturating_sub(names.len() + 8));
            let clause = format!("{} for {names} on {events}", if nth == 0 { "" } else { "; or" });
            if nth > 0 && line.len() + clause.len() + 12 > style.most(style.width) {
                return line + "; or others";
            }
            line += &clause;
        }
        line
    }

    /// What a component is called: after its leaf if it has just one, and otherwise after itself.
    fn name_of(&self, index: usize, style: Style) -> String {
        let components = &self.counterexample.components;
        let only_operand = |&at: &usize| components[at].operands.iter().copied().exactly_one().ok();
        match std::iter::successors(Some(index), only_operand).find_map(|at| self.positions.get(&at)) {
            Some(&actor) => self.actors[actor].name.clone(),
            None => style.abridged(&components[index].sketch, NAME_ROOM),
        }
    }
}

/// Many events, with those first that start with the most fields of `model`, since only the first few are shown.
fn likest_first(events: &[Event], model: &Event) -> Vec<Event> {
    let shared = |event: &Event| {
        event.name().split('.').zip(model.name().split('.')).take_while(|(a, b)| a == b).count()
    };
    events
        .iter()
        .cloned()
        .sorted_by_key(|event| Reverse(if events.len() > 6 { shared(event) } else { 0 }))
        .collect()
}

/// The leaves with their indices. One without a name of its own takes that of a hiding, a renaming or a
/// compression around it.
fn cast(counterexample: &Counterexample, style: Style) -> impl Iterator<Item = (usize, Actor<'_>)> {
    let Counterexample { components, moves, violation, .. } = counterexample;
    // A leaf that never does anything can explain a refusal, but not an event.
    let movers: HashSet<_> =
        moves.iter().flat_map(|step| &step.shares).map(|share| share.component).collect();
    let is_bystander = |index: usize| {
        matches!(violation, Violation::Event(_))
            && components[index].offers.is_empty()
            && !movers.contains(&index)
    };
    let mut leaves = Vec::new();
    let mut pending = Vec::from_iter(components.first().map(|_| (0, None)));
    while let Some((index, within)) = pending.pop() {
        let Component { name, sketch, operands, .. } = &components[index];
        let around = within.or(name.as_deref());
        pending
            .extend(operands.iter().rev().map(|&operand| (operand, around.filter(|_| operands.len() == 1))));
        if operands.is_empty() && !is_bystander(index) {
            leaves.push((index, name.as_deref(), around.unwrap_or(sketch)));
        }
    }
    let owners = leaves.iter().filter_map(|&(_, own, _)| own).counts();
    let named = |(index, own, other): (usize, Option<&str>, &str)| {
        (index, style.abridged(own.filter(|own| owners[own] == 1).unwrap_or(other), NAME_ROOM))
    };
    let leaves = leaves.into_iter().map(named).collect_vec();
    let uses = leaves.iter().map(|(_, name)| name.clone()).counts();
    let mut seen = HashMap::new();
    leaves.into_iter().map(move |(index, name)| {
        let nth = *seen.entry(name.clone()).and_modify(|nth| *nth += 1).or_insert(1);
        let name = if uses[&name] > 1 { format!("{name} #{nth}") } else { name };
        (index, Actor { name, component: &components[index], last: None })
    })
}
