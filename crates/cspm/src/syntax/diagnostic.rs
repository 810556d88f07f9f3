//! The one kind of error that every phase reports, and how it is shown.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::{Code, SourceMap, Span};
use crate::text::{UNDECODABLE, inert, printable};

/// How many bytes of a line are shown from the start of a span.
const LONGEST_MARK: usize = 120;

/// How the error starts when an override names no constant.
const UNKNOWN_OVERRIDE: &str = "the script has no constant `";

/// An error in a script, with its place.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// What kind of error it is.
    pub code: Code,
    /// What is wrong, in one line.
    pub message: String,
    /// Where, or [`Span::NONE`].
    pub span: Span,
    /// Background, and what to do about it.
    pub notes: Vec<String>,
}

impl Diagnostic {
    /// An error at `span`.
    pub fn new(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), span, notes: Vec::new() }
    }

    pub(super) fn unknown_override(name: &str) -> Self {
        Self::new(Code::UnknownOverride, Span::NONE, format!("{UNKNOWN_OVERRIDE}{name}` to replace"))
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
        let mut near = crate::text::nearest(wanted, names);
        let distance = |name: &str| strsim::damerau_levenshtein(&wanted.to_lowercase(), &name.to_lowercase());
        let least = near.first().map(|name| distance(name));
        near.retain(|name| Some(distance(name)) == least);
        match near.as_slice() {
            [] => self,
            near => self.note(format!("did you mean `{}`?", near.join("` or `"))),
        }
    }

    /// The message and the notes, each on a line, for an editor that shows the place itself.
    pub fn with_notes(&self) -> String {
        itertools::join([&self.message].into_iter().chain(&self.notes), "\n")
    }

    /// `file:line:column: message (note; note)`.
    pub fn one_line(&self, sources: &SourceMap) -> String {
        let place = sources.locate(self.span).map(|place| format!("{place}: ")).unwrap_or_default();
        let notes =
            if self.notes.is_empty() { String::new() } else { format!(" ({})", self.notes.join("; ")) };
        inert(&format!("{place}{}{notes}", self.message))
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
        let mut group = Group::with_title(Level::ERROR.primary_title(printable(&self.message)));
        if let Some((source, range)) = sources.find(self.span) {
            let (number, start) = source.line(range.start);
            // Only the span's first line is shown, and the renderer trims that around the mark.
            let shown =
                &source.text[range.start..source.text.floor_char_boundary(range.start + LONGEST_MARK)];
            let end = range.start + shown.find(['\r', '\n']).unwrap_or(shown.len());
            let mark = AnnotationKind::Primary.span(range.start - start..range.end.min(end) - start);
            // Both characters take three bytes, so the mark stays in place.
            let text = source.text[start..end].replace(UNDECODABLE, "\u{fffd}");
            let line = Snippet::source(text).path(inert(&source.name)).line_start(number);
            group = group.element(line.annotation(mark));
        }
        renderer.render(&[group.elements(self.notes.iter().map(|note| Level::NOTE.message(printable(note))))])
    }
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
    pub(crate) fn sorted(mut errors: Vec<Diagnostic>, sources: SourceMap) -> Self {
        errors.sort_by_key(|error| error.span);
        Self { errors, sources }
    }

    /// The name in an override that the script has no constant for, if that is one of the errors.
    pub fn unknown_override(&self) -> Option<&str> {
        self.errors
            .iter()
            .find_map(|error| Some(error.message.strip_prefix(UNKNOWN_OVERRIDE)?.rsplit_once('`')?.0))
    }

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
