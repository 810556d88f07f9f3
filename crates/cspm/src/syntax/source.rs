//! The texts of a script, and places in them.

use std::sync::Arc;

/// A stretch of text. All the texts of one [`SourceMap`] share one range of offsets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub(super) start: u32,
    pub(super) end: u32,
}

impl Span {
    /// No place: a diagnostic here is shown as its message alone.
    pub const NONE: Self = Self { start: 0, end: 0 };

    /// Whether `other` lies within this span, or at one of its ends.
    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end.max(self.start) }
    }
}

/// Where a span starts, as an editor counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    /// The file's path, or the name given to a text.
    pub file: &'a str,
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
}

impl std::fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

#[derive(Debug)]
pub(super) struct Source {
    pub name: String,
    pub text: String,
    /// The offset of the text's first byte.
    pub base: u32,
    line_starts: std::sync::OnceLock<Vec<usize>>,
}

impl Source {
    /// The number of the line that holds the byte `at`, from 1, and where that line starts.
    pub fn line(&self, at: usize) -> (usize, usize) {
        let starts = self.line_starts.get_or_init(|| {
            std::iter::once(0).chain(self.text.match_indices('\n').map(|(at, _)| at + 1)).collect()
        });
        let number = starts.partition_point(|&start| start <= at);
        (number, starts[number - 1])
    }
}

/// Every text that a script was read from. Cloning it copies no text.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    sources: Vec<Arc<Source>>,
}

impl SourceMap {
    /// The most text that one script may hold, includes counted.
    pub const MAX_BYTES: usize = 64 << 20;

    /// Adds a text, unless that would pass [`Self::MAX_BYTES`].
    pub(super) fn add(&mut self, name: String, text: String) -> Option<Arc<Source>> {
        // Offset 0 is `Span::NONE`, and a gap keeps the end of one text apart from the start of the next.
        let base = self.sources.last().map_or(1, |last| last.base + last.text.len() as u32 + 1);
        if base as usize + text.len() > Self::MAX_BYTES {
            return None;
        }
        self.sources.push(Arc::new(Source { name, text, base, line_starts: Default::default() }));
        self.sources.last().cloned()
    }

    /// Adds the texts that a later copy of this map has and this one lacks.
    #[doc(hidden)]
    pub fn catch_up(&mut self, later: &Self) {
        self.sources.extend(later.sources.iter().skip(self.sources.len()).cloned());
    }

    /// The text that `span` starts in, and the span's bytes there.
    pub(super) fn find(&self, span: Span) -> Option<(&Source, std::ops::Range<usize>)> {
        let index = self.sources.partition_point(|source| source.base <= span.start).checked_sub(1)?;
        let source = &*self.sources[index];
        let offset = |at: u32| source.text.floor_char_boundary((at - source.base) as usize);
        Some((source, offset(span.start)..offset(span.end)))
    }

    /// Whether two spans start in the same text.
    pub(super) fn same_text(&self, first: Span, second: Span) -> bool {
        let index = |span: Span| self.sources.partition_point(|source| source.base <= span.start);
        index(first) == index(second)
    }

    /// How many bytes of its line lie before a span.
    pub(super) fn indentation(&self, span: Span) -> usize {
        self.find(span).map_or(0, |(source, range)| range.start - source.line(range.start).1)
    }

    /// The name and contents of each text, the root file first.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.sources.iter().map(|source| (source.name.as_str(), source.text.as_str()))
    }

    /// The text of a span, as written.
    pub fn text(&self, span: Span) -> &str {
        self.find(span).map_or("", |(source, range)| &source.text[range])
    }

    /// The name of the text that a span is in, and the span's bytes there.
    pub fn range(&self, span: Span) -> Option<(&str, std::ops::Range<usize>)> {
        self.find(span).map(|(source, range)| (source.name.as_str(), range))
    }

    /// The empty span at a byte of the first text of this name.
    pub fn point(&self, name: &str, byte: usize) -> Option<Span> {
        let source = self.sources.iter().find(|source| source.name == name)?;
        let at = source.base + byte.min(source.text.len()) as u32;
        Some(Span { start: at, end: at })
    }

    /// Where a span starts.
    pub fn locate(&self, span: Span) -> Option<Location<'_>> {
        let (source, range) = self.find(span)?;
        let (line, start) = source.line(range.start);
        Some(Location {
            file: &source.name,
            line,
            column: source.text[start..range.start].chars().count() + 1,
        })
    }
}
