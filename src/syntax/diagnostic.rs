//! The one kind of error that every phase reports, and how it is shown.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{SourceMap, Span};

/// How many bytes of a line are shown on each side of the start of a span.
const CONTEXT: usize = 70;

/// An error in a script, with its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// What is wrong, in one line.
    pub message: String,
    /// Where, or [`Span::NONE`].
    pub span: Span,
    /// Background, and what to do about it.
    pub notes: Vec<String>,
}

impl Diagnostic {
    /// An error at `span`.
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { message: message.into(), span, notes: Vec::new() }
    }

    /// Adds a note.
    #[must_use]
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Adds a note with those of `names` that look like `wanted`, if there are any.
    #[must_use]
    pub(crate) fn suggest<'a>(self, wanted: &str, names: impl IntoIterator<Item = &'a str>) -> Self {
        match crate::text::nearest(wanted, names).as_slice() {
            [] => self,
            near => self.note(format!("did you mean `{}`?", near.join("` or `"))),
        }
    }

    /// `file:line:column: message (note; note)`.
    pub fn one_line(&self, sources: &SourceMap) -> String {
        let place = sources.locate(self.span).map(|place| format!("{place}: ")).unwrap_or_default();
        let notes =
            if self.notes.is_empty() { String::new() } else { format!(" ({})", self.notes.join("; ")) };
        format!("{place}{}{notes}", self.message).replace(char::is_control, " ")
    }

    /// The message, the place, the marked source line and the notes, without a final newline.
    pub fn render(&self, sources: &SourceMap) -> String {
        self.render_with(sources, &Renderer::plain())
    }

    /// As [`Self::render`], in a terminal's colours.
    pub fn render_coloured(&self, sources: &SourceMap) -> String {
        self.render_with(sources, &Renderer::styled())
    }

    fn render_with(&self, sources: &SourceMap, renderer: &Renderer) -> String {
        let mut group = Group::with_title(Level::ERROR.primary_title(&self.message));
        if let (Some(place), Some((line, marked))) = (sources.locate(self.span), excerpt(sources, self.span))
        {
            // The origin is given apart, because trimming the line would shift the snippet's own column.
            group =
                group.element(Origin::path(place.file).line(place.line).char_column(place.column)).element(
                    Snippet::source(line)
                        .line_start(place.line)
                        .annotation(AnnotationKind::Primary.span(marked)),
                );
        }
        renderer.render(&[group.elements(self.notes.iter().map(|note| Level::NOTE.message(note)))])
    }
}

/// The first line of a span, trimmed when it is long, and the part of it to mark.
fn excerpt(sources: &SourceMap, span: Span) -> Option<(String, std::ops::Range<usize>)> {
    let (source, range) = sources.find(span)?;
    let text = &source.text;
    let line_start = source.line(range.start).1;
    let line_end = text[range.start..].find(['\r', '\n']).map_or(text.len(), |length| range.start + length);
    let start = text.floor_char_boundary(range.start.saturating_sub(CONTEXT)).max(line_start);
    let end = text.floor_char_boundary(start + 2 * CONTEXT - 20).min(line_end);
    let (before, after) =
        (if start > line_start { "..." } else { "" }, if end < line_end { "..." } else { "" });
    let shift = |at: usize| at.min(end) - start + before.len();
    Some((format!("{before}{}{after}", &text[start..end]), shift(range.start)..shift(range.end)))
}

/// Why a script, or a further piece of text, was refused: one or more errors, in the order of the text.
#[derive(Clone, Debug)]
pub struct Diagnostics {
    /// The errors.
    pub errors: Vec<Diagnostic>,
    /// The texts that they point into.
    pub sources: SourceMap,
}

impl Diagnostics {
    /// Each error as [`Diagnostic::one_line`] gives it.
    pub fn lines(&self) -> Vec<String> {
        self.errors.iter().map(|error| error.one_line(&self.sources)).collect()
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rendered: Vec<_> = self.errors.iter().map(|error| error.render(&self.sources)).collect();
        f.write_str(&rendered.join("\n\n"))
    }
}

impl std::error::Error for Diagnostics {}
