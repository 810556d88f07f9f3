//! A counterexample as a table, with a row for each move and a column for each component. If the columns have no room to
//! spell out their events they shrink to lifelines, so that the moves always stay in one sequence.

use std::iter;

use indexmap::IndexMap;
use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::Style;
use super::explanation::{Explanation, Role, Transition};
use crate::text::inert;
use crate::text::units::counted;

const MOST_LEAVES: usize = 20;
const MOST_ROWS: usize = 30;
const MOST_OFFERS: usize = 4;
const SHORT_NAME: usize = 16;
const GAP: &str = "  ";

struct Table<'a> {
    explanation: &'a Explanation<'a>,
    style: Style,
    rows: Vec<Row<'a>>,
    /// The leaves that have a column, by position, ascending.
    leaves: Vec<usize>,
}

/// A move, or a run of moves that look the same.
struct Row<'a> {
    transition: &'a Transition<'a>,
    /// How many moves come before it.
    earlier: usize,
    repeats: usize,
}

/// The lines of the table, and for a deadlock what each component waits for.
pub(super) fn lines(explanation: &Explanation<'_>, style: Style) -> Vec<String> {
    let table = Table::new(explanation, style);
    let mut lines = table.spelled_out().unwrap_or_else(|| table.lifelines());
    let omitted = [
        (table.rows.first().map_or(0, |row| row.earlier), "earlier step"),
        (explanation.leaves.len() - table.leaves.len(), "other component"),
    ];
    let omitted = omitted.iter().filter(|(count, _)| *count > 0);
    let omitted = omitted.map(|&(count, noun)| counted(count as u64, noun)).join(" and ");
    if !omitted.is_empty() {
        lines.push(style.faint(format!("(without {omitted}; --full shows everything)")));
    }
    lines
}

impl<'a> Table<'a> {
    fn new(explanation: &'a Explanation<'a>, style: Style) -> Self {
        let (mut rows, mut earlier) = (Vec::new(), 0);
        for run in explanation.transitions.chunk_by(Transition::looks_like) {
            let repeats = if run.len() > style.most(2) { run.len() } else { 1 };
            for transition in run.iter().step_by(repeats) {
                rows.push(Row { transition, earlier, repeats });
                earlier += repeats;
            }
        }
        rows.drain(..rows.len().saturating_sub(style.most(MOST_ROWS)));
        // If there are too many leaves to show, those that moved last are kept.
        let latest = explanation
            .transitions
            .iter()
            .rev()
            .flat_map(|transition| transition.parts.iter().map(|&(leaf, _)| leaf));
        let leaves = latest.chain(0..explanation.leaves.len()).unique().take(style.most(MOST_LEAVES));
        Self { explanation, style, rows, leaves: leaves.sorted().collect() }
    }

    /// The table with events in its cells, if that fits.
    fn spelled_out(&self) -> Option<Vec<String>> {
        let numbers = iter::once(String::new()).chain(self.rows.iter().map(Row::number));
        let labels = iter::once("event".to_owned()).chain(self.rows.iter().map(Row::label));
        let has_states =
            self.leaves.iter().any(|&leaf| self.explanation.leaves[leaf].state(self.style).is_some());
        let state = has_states.then(|| "now".to_owned());
        let margin = [numbers.collect_vec(), labels.chain(state).chain(["offers".to_owned()]).collect()];
        let (mut columns, mut used) = (Vec::new(), 0);
        for cells in margin.into_iter().chain(self.leaves.iter().map(|&leaf| self.column(leaf, has_states))) {
            let width = cells.iter().map(|cell| cell.width()).max().unwrap_or(0);
            if used + width > self.style.width {
                return None;
            }
            used += width + GAP.len();
            columns.push((cells, width));
        }
        let line = |row: usize| {
            let cell = |(cells, width): &(Vec<String>, usize)| {
                padded(cells.get(row).map_or("", |cell| cell), *width)
            };
            inert(columns.iter().map(cell).join(GAP).trim_end())
        };
        let height = columns.iter().map(|(cells, _)| cells.len()).max().unwrap_or(0);
        let rule = columns.iter().map(|&(_, width)| "─".repeat(width));
        let mut lines = (0..height).map(line).collect_vec();
        lines[0] = self.style.bold(&lines[0]);
        lines.insert(1 + self.rows.len(), self.style.faint(rule.format(GAP).to_string()));
        if self.explanation.is_joint_deadlock() {
            lines.push(String::new());
            lines.extend(self.leaves.iter().map(|&leaf| inert(&self.explanation.waits(leaf, self.style))));
        }
        Some(lines)
    }

    /// A leaf's name, its events, perhaps its last state, and its offers.
    fn column(&self, leaf: usize, with_state: bool) -> Vec<String> {
        let event = |row: &Row<'_>| row.transition.part(leaf).map(|share| share.event.to_string());
        let (name, offers) =
            (&self.explanation.leaves[leaf].name, &self.explanation.leaves[leaf].component.offers);
        let shown = if offers.len() > self.style.most(MOST_OFFERS + 1) { MOST_OFFERS } else { offers.len() };
        let last = match offers.len() - shown {
            0 => offers.is_empty().then(|| "(nothing)".to_owned()),
            more => Some(format!("({more} more)")),
        };
        let events = self.rows.iter().map(|row| event(row).unwrap_or_default());
        let offers = offers[..shown].iter().map(ToString::to_string).chain(last);
        let state = with_state.then(|| self.explanation.leaves[leaf].state(self.style).unwrap_or_default());
        iter::once(name.clone()).chain(events).chain(state).chain(offers).collect()
    }

    /// A lettered line for each leaf with a dot where it takes part, and under them a key to the letters.
    fn lifelines(&self) -> Vec<String> {
        let tags = (0..self.leaves.len()).map(tag).collect_vec();
        let lane = tags.last().map_or(0, String::len) + 1;
        let margin = self.rows.iter().map(|row| row.number().len()).max().unwrap_or(0);
        let mut lines = Vec::new();
        if !self.rows.is_empty() {
            let heading = tags.iter().map(|tag| padded(tag, lane)).join("");
            lines.push(self.style.bold(format!("{:margin$}{GAP}{}", "", heading.trim_end())));
            let room = self.style.width.saturating_sub(margin + GAP.len() + lane * tags.len() + 1);
            for row in &self.rows {
                let (dots, caption) = (self.dots(row.transition, lane), self.caption(row, &tags, room));
                lines.push(format!("{:margin$}{GAP}{dots} {caption}", row.number()));
            }
            lines.push(String::new());
        }
        lines.extend(self.key(&tags, lane));
        lines
    }

    /// For each letter, its leaf and what that waits for or offers at the end. A partner with a long name is called
    /// by its letter.
    fn key(&self, tags: &[String], lane: usize) -> impl Iterator<Item = String> {
        let style = Style { width: self.style.width.saturating_sub(lane + 1), ..self.style };
        let partner_name = move |partner: usize| match (
            &self.explanation.leaves[partner].name,
            self.leaves.binary_search(&partner),
        ) {
            (name, Ok(column)) if name.len() > SHORT_NAME => tags[column].clone(),
            (name, _) => name.clone(),
        };
        tags.iter().zip(&self.leaves).map(move |(tag, &at)| {
            let leaf = &self.explanation.leaves[at];
            let now = leaf.state(style).map(|state| format!(", now {state},")).unwrap_or_default();
            let ending = self.explanation.waits_as((&format!("{}{now}", leaf.name), at), partner_name, style);
            format!("{} {}", style.bold(padded(tag, lane)), inert(&ending))
        })
    }

    /// The lifelines across one move, with those that take part joined.
    fn dots(&self, transition: &Transition<'_>, lane: usize) -> String {
        let takes_part = |&leaf: &usize| transition.part(leaf).is_some();
        let ends = self.leaves.iter().position(takes_part).zip(self.leaves.iter().rposition(takes_part));
        let joined = ends.map_or(0..0, |(first, last)| first..last);
        let cell = |(at, leaf): (usize, &usize)| {
            let (crossing, link) = if joined.contains(&at) { ("┼", "─") } else { ("│", " ") };
            format!("{}{}", if takes_part(leaf) { "●" } else { crossing }, link.repeat(lane - 1))
        };
        self.leaves.iter().enumerate().map(cell).collect()
    }

    /// The label of a move and, as far as there is room, the other names that its leaves know it by.
    fn caption(&self, row: &Row<'_>, tags: &[String], room: usize) -> String {
        let label = inert(&row.label());
        let shares =
            tags.iter().zip(&self.leaves).filter_map(|(tag, &leaf)| Some((tag, row.transition.part(leaf)?)));
        let mut aliases = IndexMap::<_, Vec<_>>::new();
        for (tag, share) in shares.filter(|(_, share)| share.event != row.transition.step.revealed) {
            aliases.entry(&share.event).or_default().push(tag);
        }
        let aliases =
            aliases.iter().map(|(event, tags)| format!("{}: {event}", tags.iter().join(", "))).join("; ");
        match room.saturating_sub(label.width() + GAP.len()) {
            room if aliases.is_empty() || self.style.most(room) < 12 => label,
            room => format!("{label}{GAP}{}", self.style.faint(inert(&self.style.abridged(&aliases, room)))),
        }
    }
}

impl Row<'_> {
    fn number(&self) -> String {
        match self.transition.role {
            Role::Leading => (self.earlier + 1).to_string(),
            Role::Looping => format!("loop {}", self.earlier + 1),
            Role::Forbidden => "then".to_owned(),
        }
    }

    fn label(&self) -> String {
        if self.repeats > 1 {
            format!("{} × {}", self.transition.label(), self.repeats)
        } else {
            self.transition.label()
        }
    }
}

/// `A` to `Z`, and then `A1`.
fn tag(column: usize) -> String {
    let letter = char::from(b'A' + (column % 26) as u8);
    if column < 26 { letter.to_string() } else { format!("{letter}{}", column / 26) }
}

fn padded(cell: &str, width: usize) -> String {
    format!("{cell}{}", " ".repeat(width - cell.width()))
}
