//! How much a text report shows, and how it looks.

use std::fmt::Display;

use anstyle::AnsiColor;
use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use crate::suite::Status;
use crate::text::inert;

/// How much is said of a failure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Detail {
    /// The verdict alone.
    Brief,
    /// The whole trace, and as much of the rest as a reader can take in.
    #[default]
    Normal,
    /// Everything.
    Full,
}

/// The look of a text report.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Style {
    /// Whether to use a terminal's colours.
    pub colour: bool,
    /// The columns that a table may take.
    pub width: usize,
    /// How much to show.
    pub detail: Detail,
}

impl Default for Style {
    fn default() -> Self {
        Self { colour: false, width: 120, detail: Detail::Normal }
    }
}

impl Style {
    /// Sets [`Self::colour`].
    #[must_use]
    pub fn with_colour(self, colour: bool) -> Self {
        Self { colour, ..self }
    }

    /// Sets [`Self::width`].
    #[must_use]
    pub fn with_width(self, width: usize) -> Self {
        Self { width, ..self }
    }

    /// Sets [`Self::detail`].
    #[must_use]
    pub fn with_detail(self, detail: Detail) -> Self {
        Self { detail, ..self }
    }

    fn paint(self, look: anstyle::Style, text: impl Display) -> String {
        if self.colour { format!("{look}{text}{look:#}") } else { text.to_string() }
    }

    pub(super) fn bold(self, text: impl Display) -> String {
        self.paint(anstyle::Style::new().bold(), text)
    }

    pub(super) fn faint(self, text: impl Display) -> String {
        self.paint(anstyle::Style::new().dimmed(), text)
    }

    pub(super) fn status(self, status: Status, text: impl Display) -> String {
        let colour = match status {
            Status::Passed => AnsiColor::Green,
            Status::Undecided => AnsiColor::Yellow,
            Status::Failed | Status::Error => AnsiColor::Red,
        };
        self.paint(colour.on_default().bold(), text)
    }

    /// How many items to show: `most`, or all of them at full detail.
    pub(crate) fn most(self, most: usize) -> usize {
        if self.detail == Detail::Full { usize::MAX } else { most }
    }

    /// The items with commas between, cut short if they would take much of a line.
    pub(crate) fn list(self, items: &[impl Display]) -> String {
        self.list_within(items, 72)
    }

    /// The first item, as many others as fit in `room` columns, and how many are left.
    pub(super) fn list_within(self, items: &[impl Display], room: usize) -> String {
        let (mut shown, mut used) = (Vec::new(), 0);
        for item in items.iter().map(ToString::to_string) {
            used += item.width() + 2;
            // The last item is shown anyway if "and 1 more" would take as much room.
            let is_cheap = shown.len() + 1 == items.len() && item.width() <= "and 1 more".len();
            if used > self.most(room) && !shown.is_empty() && !is_cheap {
                return format!("{} and {} more", shown.join(", "), items.len() - shown.len());
            }
            shown.push(item);
        }
        shown.join(", ")
    }

    /// CSPm text cut to about `room` characters, with its brackets closed: `Buffer(<1, 2, …>)`.
    pub(super) fn abridged(self, text: &str, room: usize) -> String {
        if text.chars().nth(self.most(room)).is_none() {
            return text.to_owned();
        }
        let head: String = text.chars().take(room.saturating_sub(3)).collect();
        let item = head.rfind(' ').filter(|&space| 2 * space > head.len());
        let whole_words =
            item.or(head.rfind([' ', '(', '{', '<', '.'])).map_or(&head[..], |last| &head[..=last]);
        let mut open = Vec::new();
        for character in whole_words.chars() {
            match ["()", "{}", "<>"].iter().find(|pair| pair.starts_with(character)) {
                Some(pair) => open.extend(pair.chars().last()),
                None => drop(open.pop_if(|closer| *closer == character)),
            }
        }
        format!("{whole_words}…{}", open.iter().rev().join(""))
    }
}

/// Text of any number of lines, to stand in XML or HTML.
#[cfg(feature = "formats")]
pub(super) fn markup(text: &str) -> maud::Markup {
    maud::html! { (text.split('\n').map(inert).join("\n")) }
}
