//! Picking assertions by position or by text.

use std::collections::HashMap;

use itertools::Itertools;

use super::{Entry, Error, Run};
use crate::text::units::counted;
use crate::types::Script;

/// Which assertions to check. By default, all.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Selection {
    /// Only the assertion at this position in its script, from 0.
    pub index: Option<usize>,
    /// Only assertions that contain one of these. Spaces are ignored, and `*` stands for any text.
    pub patterns: Vec<String>,
}

impl Selection {
    /// Sets [`Self::index`].
    #[must_use]
    pub fn with_index(self, index: impl Into<Option<usize>>) -> Self {
        Self { index: index.into(), ..self }
    }

    /// Sets [`Self::patterns`].
    #[must_use]
    pub fn with_patterns(self, patterns: Vec<String>) -> Self {
        Self { patterns, ..self }
    }

    /// Whether nothing is left out.
    pub(super) fn is_all(&self) -> bool {
        self.index.is_none() && self.patterns.is_empty()
    }

    /// Fails if a run that loaded all its scripts found nothing to select, which is most likely a slip.
    pub(super) fn confirm(&self, run: &Run) -> Result<(), Error> {
        let idle = run
            .records
            .iter()
            .all(|record| record.errors.is_empty() && record.selected.is_empty() && !record.has_lost());
        if self.is_all() || !idle || run.cut_short {
            return Ok(());
        }
        let most = run.records.iter().map(|record| record.filtered).max().unwrap_or(0);
        Err(Error::NothingSelected(match self.index {
            Some(index) if index >= most => {
                let present = counted(most as u64, "assertion");
                format!("there is no assertion {index}: the script has {present}, counted from 0")
            }
            _ => format!("no assertion matches `{}`", self.patterns.join("` or `")),
        }))
    }

    pub(crate) fn entries(&self, script: &Script) -> Vec<Entry> {
        let mut uses = HashMap::new();
        let entries = script.assertions().iter().enumerate().map(|(index, assertion)| {
            let text = assertion.text.split_whitespace().join(" ");
            let name = match *uses.entry(text.clone()).and_modify(|uses| *uses += 1).or_insert(1) {
                1 => text,
                nth => format!("{text} -- {nth}"),
            };
            Entry { index, name, assertion: assertion.clone() }
        });
        entries.filter(|entry| self.admits(entry, script.sources().text(entry.assertion.span))).collect()
    }

    fn admits(&self, entry: &Entry, written: &str) -> bool {
        self.index.is_none_or(|index| index == entry.index)
            && (self.matches(&entry.name) || self.matches(written))
    }

    /// Whether the patterns allow an assertion with this text.
    pub(super) fn matches(&self, text: &str) -> bool {
        self.patterns.is_empty() || self.patterns.iter().any(|pattern| contains(text, pattern))
    }
}

fn contains(text: &str, pattern: &str) -> bool {
    let [text, pattern] = [text, pattern].map(|spaced| spaced.replace(char::is_whitespace, ""));
    pattern
        .split('*')
        .try_fold(text.as_str(), |rest, part| Some(&rest[rest.find(part)? + part.len()..]))
        .is_some()
}
