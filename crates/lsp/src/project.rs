//! One root script with all that it includes, and the places of its spans as an editor counts them.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use aeting_cspm::syntax::{Buffers, Files, Span};
use aeting_cspm::types::Analysis;
use line_index::{LineIndex, TextSize, WideEncoding, WideLineCol};

use crate::protocol::{Position, Range};

pub struct Project {
    pub analysis: Analysis,
    /// In the order of the analysis's texts, so the root is first.
    files: Vec<File>,
}

struct File {
    /// As the script names it.
    name: String,
    canonical: PathBuf,
    lines: OnceCell<LineIndex>,
}

impl Project {
    pub fn new(buffers: &Buffers, root: &Path) -> Self {
        let analysis = Analysis::new(Arc::new(buffers.clone()), root);
        let file = |(name, _): (&str, _)| File {
            name: name.to_owned(),
            canonical: buffers.canonical(name.as_ref()).unwrap_or_else(|| name.into()),
            lines: OnceCell::new(),
        };
        Self { files: analysis.sources().files().map(file).collect(), analysis }
    }

    /// The canonical path of each file, the root first.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|file| file.canonical.as_path())
    }

    pub fn has(&self, path: &Path) -> bool {
        self.paths().any(|own| own == path)
    }

    pub fn point(&self, path: &Path, position: Position) -> Option<Span> {
        let number = self.paths().position(|own| own == path)?;
        let lines = self.lines(number);
        let wide = WideLineCol { line: position.line, col: position.character };
        let byte = lines.offset(lines.to_utf8(WideEncoding::Utf16, wide)?)?;
        self.analysis.sources().point(&self.files[number].name, byte.into())
    }

    pub fn place(&self, span: Span) -> Option<(&Path, Range)> {
        let (name, bytes) = self.analysis.sources().range(span)?;
        let number = self.files.iter().position(|file| file.name == name)?;
        let lines = self.lines(number);
        let position = |byte: usize| {
            let wide = lines.to_wide(WideEncoding::Utf16, lines.try_line_col(TextSize::new(byte as u32))?)?;
            Some(Position { line: wide.line, character: wide.col })
        };
        Some((
            &self.files[number].canonical,
            Range { start: position(bytes.start)?, end: position(bytes.end)? },
        ))
    }

    /// The range of a span, if it lies in this file.
    pub fn range_in(&self, path: &Path, span: Span) -> Option<Range> {
        self.place(span).filter(|&(own, _)| own == path).map(|(_, range)| range)
    }

    /// The canonical path, the name and the text of each file.
    pub fn texts(&self) -> impl Iterator<Item = (&Path, &str, &str)> {
        self.paths().zip(self.analysis.sources().files()).map(|(path, (name, text))| (path, name, text))
    }

    fn lines(&self, number: usize) -> &LineIndex {
        let text = || self.texts().nth(number).map_or("", |(_, _, text)| text);
        self.files[number].lines.get_or_init(|| LineIndex::new(text()))
    }
}
