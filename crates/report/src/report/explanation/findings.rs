//! The trace of a counterexample and what is wrong after it, in words.

use std::cmp::Reverse;

use itertools::Itertools;

use super::Explanation;
use super::leaves::NAME_ROOM;
use crate::check::{Allowed, Counterexample, Event, Standing, Violation};
use crate::report::Style;

impl Explanation<'_> {
    /// The visible trace and what follows it, as labelled lines.
    pub(in crate::report) fn findings(&self, style: Style) -> Vec<(&'static str, String)> {
        let counterexample = self.counterexample;
        let set = |events: &[Event]| format!("{{{}}}", style.list(events));
        let mut lines = vec![("trace", format!("<{}>", self.trace(style)))];
        for (at, offered) in counterexample.refusals.iter().take(style.most(12)) {
            lines.push(("offer", format!("only {}, before step {}", set(offered), at + 1)));
        }
        lines.push(("then", self.ending(style)));
        if let Some(allowed) = &counterexample.allowed {
            let name = allowed.name.as_deref().unwrap_or("the specification");
            let now = specification_states(allowed, style).map(|states| format!(", now {states},"));
            let name = format!("{name}{}", now.unwrap_or_default());
            let acceptances = allowed.acceptances.iter().map(|events| set(events)).collect_vec();
            let is_past_refusals = !counterexample.refusals.is_empty();
            let contrast = match (&counterexample.violation, acceptances.as_slice()) {
                (Violation::Divergence(_), _) => "cannot diverge here".to_owned(),
                (Violation::Event(next), _) if allowed.is_partial => format!("does not allow {}", next.event),
                (Violation::Event(_), _) if allowed.initials.is_empty() => "allows nothing".to_owned(),
                (Violation::Event(next), _) => {
                    format!("allows {}", set(&most_similar_first(&allowed.initials, &next.event)))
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
        if counterexample.mixes_termination {
            let reading = "a state offers both ✓ and another move. As in FDR, its partners decide whether it terminates. \
                           Roscoe's books and ProB let it decide alone: write `P ; SKIP` for their reading";
            lines.push(("note", reading.to_owned()));
        }
        lines
    }

    /// The visible events. In a trace of more than a line, a run of one event is counted instead.
    fn trace(&self, style: Style) -> String {
        let Counterexample { moves, violation, .. } = self.counterexample;
        let end =
            if let Violation::Run { loop_start: Some(start) } = violation { *start } else { moves.len() };
        let events = || moves[..end].iter().map(|step| &step.event).filter(|event| !event.is_tau());
        let whole = events().join(", ");
        if whole.len() <= style.most(style.width) {
            return whole;
        }
        let run = |(repeats, event): (usize, &Event)| match repeats {
            ..=3 => std::iter::repeat_n(event, repeats).join(", "),
            _ => format!("{event} × {repeats}"),
        };
        events().dedup_with_count().map(run).join(", ")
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
                let revealed = self.counterexample.moves.iter().skip(*start).map(|step| &step.revealed);
                let cycle = revealed.filter(|event| !event.is_tau()).collect_vec();
                match cycle.is_empty() {
                    true => "divergence".to_owned(),
                    false => format!("divergence, repeating the hidden events <{}>", style.list(&cycle)),
                }
            }
            Violation::Nondeterminism { event, offered } => {
                format!("it may perform {event}, or refuse it in a state that {}", offer(offered))
            }
            Violation::Run { loop_start: None } => "the run ends".to_owned(),
            Violation::Run { loop_start: Some(start) } => {
                let cycle = self.transitions[*start..].iter().map(|step| step.label()).collect_vec();
                format!("it repeats <{}> for ever", style.list(&cycle))
            }
            Violation::Missing(event) => format!("it cannot perform {event}"),
            other => format!("{other:?}"),
        }
    }
}

/// Where the trace can have led the specification, unless that is where it began.
fn specification_states(allowed: &Allowed, style: Style) -> Option<String> {
    let has_moved = allowed.states.iter().flatten().any(|part| part.state != part.component);
    let state = |parts: &Vec<Standing>| {
        let names = parts.iter().map(|part| style.abridged(&part.state, NAME_ROOM)).collect_vec();
        if let [only] = &names[..] { only.clone() } else { format!("[{}]", style.list(&names)) }
    };
    let more = (allowed.states.len() > style.most(3)).then(|| "others".to_owned());
    has_moved.then(|| allowed.states.iter().take(style.most(3)).map(state).chain(more).join(" or "))
}

/// Only the first few events of a long list are shown, so those that share the most leading fields with `model` are
/// put first.
fn most_similar_first(events: &[Event], model: &Event) -> Vec<Event> {
    let shared = |event: &Event| {
        event.name().split('.').zip(model.name().split('.')).take_while(|(a, b)| a == b).count()
    };
    events
        .iter()
        .cloned()
        .sorted_by_key(|event| Reverse(if events.len() > 6 { shared(event) } else { 0 }))
        .collect()
}
