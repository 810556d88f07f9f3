//! A story as a table, with a row for each move and a column for each component. Columns that do not fit
//! beside each other go into further panels, each with only the rows that its components take part in.

use std::ops::Range;

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::Style;
use super::story::{Role, Scene, Story};
use super::style::inert;
use crate::limits::units::counted;

const MOST_ACTORS: usize = 24;
const MOST_SCENES: usize = 60;
const MOST_OFFERS: usize = 6;
const MOST_CHARACTERS: usize = 40;
const GAP: &str = "  ";

/// The lines of the table, at most `width` wide if a column allows.
pub(super) fn lines(story: &Story<'_>, style: Style, width: usize) -> Vec<String> {
    let first = story.scenes.len().saturating_sub(style.most(MOST_SCENES));
    let scenes = &story.scenes[first..];
    let actors = chosen_actors(story, style.most(MOST_ACTORS));
    let offer_rows =
        |actor: &usize| story.actors[*actor].component.offers.len().min(style.most(MOST_OFFERS + 1));
    let height = 1 + scenes.len() + actors.iter().map(offer_rows).max().unwrap_or(0).max(1);

    let numbers = scenes.iter().zip(first + 1..).map(|(scene, number)| match scene.role {
        Role::Leading => number.to_string(),
        Role::Looping => format!("loop {number}"),
        Role::Forbidden => "then".to_owned(),
    });
    let margin = [
        Column::new("", numbers, height, style),
        Column::new("event", scenes.iter().map(Scene::label).chain(["offers".to_owned()]), height, style),
    ];
    let columns = actors.iter().map(|&actor| actor_column(story, scenes, actor, height, style)).collect_vec();
    let room = width.saturating_sub(margin.iter().map(|column| column.width + GAP.len()).sum());

    let mut lines = Vec::new();
    for (nth, panel) in panels(&columns, room).into_iter().enumerate() {
        let panel = &columns[panel];
        let is_used = |row: usize| panel.iter().any(|column| !column.cells[row].is_empty());
        // A move in which no column takes part is still shown, once.
        let is_stray =
            |row: usize| row <= scenes.len() && columns.iter().all(|column| column.cells[row].is_empty());
        let rule = margin.iter().chain(panel).map(|column| "─".repeat(column.width)).join(GAP);
        lines.push(String::new());
        for row in (0..height).filter(|&row| is_used(row) || (nth == 0 && is_stray(row))) {
            if row == scenes.len() + 1 {
                lines.push(style.faint(&rule));
            }
            let cells = margin.iter().chain(panel).map(|column| column.padded(row)).join(GAP);
            lines.push(if row == 0 { style.bold(cells.trim_end()) } else { cells.trim_end().to_owned() });
        }
    }
    let omitted = [(first, "earlier step"), (story.actors.len() - actors.len(), "other component")];
    let omitted =
        omitted.iter().filter(|(count, _)| *count > 0).map(|&(count, noun)| counted(count as u64, noun));
    lines.extend(
        Some(omitted.format(" and ").to_string())
            .filter(|list| !list.is_empty())
            .map(|list| style.faint(format!("(without {list}; --full shows everything)"))),
    );
    lines
}

/// Up to `most` actors, from left to right: those that moved last, and then the idle ones.
fn chosen_actors(story: &Story<'_>, most: usize) -> Vec<usize> {
    let latest = story.scenes.iter().rev().flat_map(|scene| scene.parts.iter().map(|&(actor, _)| actor));
    latest.chain(0..story.actors.len()).unique().take(most).sorted().collect()
}

fn actor_column(
    story: &Story<'_>,
    scenes: &[Scene<'_>],
    actor: usize,
    height: usize,
    style: Style,
) -> Column {
    let events = scenes.iter().map(|scene| {
        let part = scene.parts.binary_search_by_key(&actor, |&(actor, _)| actor);
        part.map(|at| scene.parts[at].1.event.to_string()).unwrap_or_default()
    });
    let offers = &story.actors[actor].component.offers;
    let shown = if offers.len() > style.most(MOST_OFFERS + 1) { MOST_OFFERS } else { offers.len() };
    let last = match offers.len() - shown {
        0 => offers.is_empty().then(|| "(nothing)".to_owned()),
        more => Some(format!("({more} more)")),
    };
    let offers = offers[..shown].iter().map(ToString::to_string).chain(last);
    Column::new(&story.actors[actor].name, events.chain(offers), height, style)
}

/// Runs of columns that fit in `room`, as even as they can be.
fn panels(columns: &[Column], room: usize) -> Vec<Range<usize>> {
    let split = |most: usize| {
        let (mut panels, mut used) = (Vec::<Range<usize>>::new(), 0);
        for (at, column) in columns.iter().enumerate() {
            match panels.last_mut().filter(|panel| panel.len() < most && used + column.width <= room) {
                Some(panel) => panel.end += 1,
                None => {
                    panels.push(at..at + 1);
                    used = 0;
                }
            }
            used += column.width + GAP.len();
        }
        panels
    };
    split(columns.len().div_ceil(split(usize::MAX).len().max(1)))
}

struct Column {
    cells: Vec<String>,
    width: usize,
}

impl Column {
    fn new(heading: &str, body: impl Iterator<Item = String>, height: usize, style: Style) -> Self {
        let shortened = |cell: String| match cell.char_indices().nth(style.most(MOST_CHARACTERS)) {
            Some((end, _)) => inert(&cell[..end]) + "…",
            None => inert(&cell),
        };
        let mut cells = [heading.to_owned()].into_iter().chain(body).map(shortened).collect_vec();
        cells.resize(height, String::new());
        Self { width: cells.iter().map(|cell| cell.width()).max().unwrap_or(0), cells }
    }

    fn padded(&self, row: usize) -> String {
        let cell = &self.cells[row];
        format!("{cell}{}", " ".repeat(self.width - cell.width()))
    }
}
