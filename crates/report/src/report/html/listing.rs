//! The source of every script, once a file, with the lines of assertions and errors marked, and what is never reached.

use std::collections::BTreeMap;
use std::ops::Range;

use indexmap::IndexMap;
use maud::{Markup, html};

use crate::check::Verdict;
use crate::report::coverage;
use crate::suite::{Run, Status};
use crate::syntax::{SourceMap, Span};
use crate::text::inert;

pub(super) struct Listing<'a> {
    /// By name: the text, and what is marked on its lines.
    files: IndexMap<&'a str, (&'a str, BTreeMap<usize, Status>)>,
    /// By the name of a file, the points that no script reaches.
    unreached: IndexMap<&'a str, Vec<Range<usize>>>,
}

impl<'a> Listing<'a> {
    pub(super) fn new(run: &'a Run) -> Self {
        let mut files = IndexMap::new();
        for record in &run.records {
            for (name, text) in record.sources.files() {
                files.entry(name).or_insert((text, BTreeMap::new()));
            }
            let faults = record.cases.iter().filter_map(|case| match &case.outcome.verdict {
                Verdict::Error(error) => Some(error),
                _ => None,
            });
            let errors = record.errors.iter().chain(faults).map(|error| (error.span, Status::Error));
            for (span, status) in
                record.cases.iter().map(|case| (case.outcome.assertion.span, case.standing())).chain(errors)
            {
                let Some(place) = record.sources.locate(span) else { continue };
                let mark = files[place.file].1.entry(place.line).or_insert(status);
                *mark = status.max(*mark);
            }
        }
        let unreached = coverage::by_file(run).into_iter().map(|(name, points)| {
            (name, points.into_iter().filter(|point| !point.is_reached).map(|point| point.bytes).collect())
        });
        Self { files, unreached: unreached.collect() }
    }

    /// The lines of a file, with what is never reached marked.
    fn lines(&self, name: &str, text: &str) -> Vec<Markup> {
        let mut is_unreached = vec![false; text.len()];
        self.unreached
            .get(name)
            .into_iter()
            .flatten()
            .for_each(|bytes| is_unreached[bytes.clone()].fill(true));
        let mut at = 0;
        let line = |whole: &str| {
            let (start, mut end) = (at, 0);
            let (line, mut pieces) = (whole.trim_end_matches(['\r', '\n']), Vec::new());
            at += whole.len();
            for same in is_unreached[start..start + line.len()].chunk_by(|a, b| a == b) {
                pieces.push((same[0], inert(&line[end..end + same.len()].replace('\t', "    "))));
                end += same.len();
            }
            html! { @for (is_unreached, piece) in pieces { @if is_unreached { mark title="never reached" { (piece) } } @else { (piece) } } }
        };
        text.split_inclusive('\n').map(line).collect()
    }

    pub(super) fn links(&'a self, sources: &'a SourceMap) -> Links<'a> {
        Links { listing: self, sources }
    }

    pub(super) fn render(&self) -> Markup {
        html! {
            section {
                h2 { "Source" }
                @for (file, (name, (text, marks))) in self.files.iter().enumerate() {
                    details.source open[self.files.len() == 1] {
                        summary { code { (inert(name)) } }
                        pre {
                            @for (number, line) in (1..).zip(self.lines(name, text)) {
                                @let mark = marks.get(&number);
                                span id=(anchor(file, number)) class=[mark.map(|status| status.name())] {
                                    (line) "\n"
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}

/// Makes links from the places of one script to their lines.
#[derive(Clone, Copy)]
pub(super) struct Links<'a> {
    listing: &'a Listing<'a>,
    sources: &'a SourceMap,
}

impl Links<'_> {
    pub(super) fn target(self, span: Span) -> Option<String> {
        let place = self.sources.locate(span)?;
        Some(format!("#{}", anchor(self.listing.files.get_index_of(place.file)?, place.line)))
    }

    /// `content`, as a link if the place is known.
    pub(super) fn around(self, span: Span, content: &Markup) -> Markup {
        html! { @if let Some(target) = self.target(span) { a href=(target) { (content) } } @else { (content) } }
    }

    pub(super) fn line(self, span: Span) -> Markup {
        html! { @if let Some(place) = self.sources.locate(span) { (self.around(span, &html! { "line " (place.line) })) } }
    }
}

fn anchor(file: usize, line: usize) -> String {
    format!("file{file}-line{line}")
}
