//! What each leaf does at the end: which others it waits for in a deadlock, and otherwise what it offers.

use indexmap::IndexMap;
use itertools::Itertools;

use super::Explanation;
use super::leaves::NAME_ROOM;
use crate::check::{Component, Event, Violation};
use crate::report::Style;

impl Explanation<'_> {
    /// Whether several components are deadlocked, and so wait for each other.
    pub(in crate::report) fn is_joint_deadlock(&self) -> bool {
        let counterexample = self.counterexample;
        counterexample.violation == Violation::Deadlock
            && !counterexample.is_termination()
            && self.leaves.len() > 1
    }

    /// A sentence on what one leaf waits for or offers, with its partners called by their names.
    pub(in crate::report) fn waits(&self, leaf: usize, style: Style) -> String {
        self.waits_as((&self.leaves[leaf].name, leaf), |partner| self.leaves[partner].name.clone(), style)
    }

    /// As [`Self::waits`], but the leaf is called `subject`, and `partner_name` names a partner from its position.
    pub(in crate::report) fn waits_as(
        &self,
        (subject, leaf): (&str, usize),
        partner_name: impl Fn(usize) -> String,
        style: Style,
    ) -> String {
        let (Component { offers, waits, alphabet, is_running, .. }, last) =
            (self.leaves[leaf].component, self.leaves[leaf].last);
        let room = style.width.saturating_sub(subject.len() + 32);
        let has_terminated = last.is_some_and(|share| share.event.is_tick());
        if has_terminated || (self.is_joint_deadlock() && offers.iter().any(Event::is_tick)) {
            return format!("{subject} has terminated");
        }
        if !is_running {
            return format!("{subject} is no longer running");
        }
        if let Some(alphabet) = alphabet {
            let outside =
                offers.iter().filter(|event| !event.is_tick() && !alphabet.contains(event)).collect_vec();
            let (outside, alphabet) =
                (style.list_within(&outside, room / 3), style.list_within(alphabet, room / 3));
            return format!("{subject} offers {outside}, which is outside its alphabet {{{alphabet}}}");
        }
        let mut by_partners = IndexMap::<_, Vec<_>>::new();
        for (event, partners) in waits.iter().filter(|(_, partners)| !partners.is_empty()) {
            by_partners.entry(partners).or_default().push(event);
        }
        match (self.is_joint_deadlock(), offers.as_slice()) {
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
            let names = partners.iter().map(|&partner| self.name_of(partner, &partner_name, style));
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
    fn name_of(&self, index: usize, partner_name: impl Fn(usize) -> String, style: Style) -> String {
        let components = &self.counterexample.components;
        let only_operand = |&at: &usize| components[at].operands.iter().copied().exactly_one().ok();
        match std::iter::successors(Some(index), only_operand).find_map(|at| self.positions.get(&at)) {
            Some(&leaf) => partner_name(leaf),
            None => style.abridged(&components[index].sketch, NAME_ROOM),
        }
    }
}
