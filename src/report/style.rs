//! How much a text report shows, and how it looks.

use std::fmt::Display;

use anstyle::AnsiColor;
use itertools::Itertools;

use crate::suite::Status;

/// How much is said of a failure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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

    /// How many of something to show, if normally `most`.
    pub(crate) fn most(self, most: usize) -> usize {
        if self.detail == Detail::Full { usize::MAX } else { most }
    }

    /// The items with commas between, cut short if there are many.
    pub(crate) fn list(self, items: &[impl Display]) -> String {
        let most = self.most(12);
        let more = (items.len() > most).then(|| format!("and {} more", items.len() - most));
        items.iter().take(most).map(ToString::to_string).chain(more).join(", ")
    }
}

/// Text on one line, with nothing that a terminal would act on or that XML cannot hold.
pub(crate) fn inert(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}

/// Text of any number of lines, to stand in XML or HTML.
pub(super) fn markup(text: &str) -> maud::Markup {
    maud::html! { (text.split('\n').map(inert).join("\n")) }
}
