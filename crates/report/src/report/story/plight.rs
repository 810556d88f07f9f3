//! How each actor ends up: whom it waits for in a deadlock, and otherwise what it offers.

use indexmap::IndexMap;
use itertools::Itertools;

use super::Story;
use super::cast::NAME_ROOM;
use crate::check::{Component, Event, Violation};
use crate::report::Style;

impl Story<'_> {
    /// Whether several components are deadlocked, and so wait for each other.
    pub(in crate::report) fn is_standstill(&self) -> bool {
        let counterexample = self.counterexample;
        counterexample.violation == Violation::Deadlock
            && !counterexample.is_termination()
            && self.actors.len() > 1
    }

    /// A line on one actor, with everyone called by name.
    pub(in crate::report) fn plight(&self, actor: usize, style: Style) -> String {
        self.plight_of((&self.actors[actor].name, actor), |partner| self.actors[partner].name.clone(), style)
    }

    /// The same with another subject, and with partners called by `nickname`, which is given their positions.
    pub(in crate::report) fn plight_of(
        &self,
        (subject, actor): (&str, usize),
        nickname: impl Fn(usize) -> String,
        style: Style,
    ) -> String {
        let (Component { offers, waits, .. }, last) = (self.actors[actor].component, self.actors[actor].last);
        let room = style.width.saturating_sub(subject.len() + 32);
        let has_terminated = last.is_some_and(|share| share.event.is_tick());
        if has_terminated || (self.is_standstill() && offers.iter().any(Event::is_tick)) {
            return format!("{subject} has terminated");
        }
        let mut by_partners = IndexMap::<_, Vec<_>>::new();
        for (event, partners) in waits.iter().filter(|(_, partners)| !partners.is_empty()) {
            by_partners.entry(partners).or_default().push(event);
        }
        match (self.is_standstill(), offers.as_slice()) {
            (true, []) => return format!("{subject} has stopped"),
            (false, []) => return format!("{subject} offers nothing"),
            (false, _) => return format!("{subject} offers {}", style.list_within(offers, room)),
            (true, _) if by_partners.is_empty() => {
                let offers = style.list_within(offers, room / 2);
                return format!("{subject} offers {offers}, which nothing else takes part in");
            }
            (true, _) => by_partners.sort_by_key(|partners, _| partners.len()),
        }
        let mut line = format!("{subject} waits");
        for (nth, (partners, events)) in by_partners.iter().enumerate() {
            let names = partners.iter().map(|&partner| self.name_of(partner, &nickname, style));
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
    fn name_of(&self, index: usize, nickname: impl Fn(usize) -> String, style: Style) -> String {
        let components = &self.counterexample.components;
        let only_operand = |&at: &usize| components[at].operands.iter().copied().exactly_one().ok();
        match std::iter::successors(Some(index), only_operand).find_map(|at| self.positions.get(&at)) {
            Some(&actor) => nickname(actor),
            None => style.abridged(&components[index].sketch, NAME_ROOM),
        }
    }
}
