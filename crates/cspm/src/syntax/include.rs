//! Reading a script's files, and splicing each included one's tokens into those of the file that names it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::lexer::{Include, Lexer, Output};
use super::source::Source;
use super::token::{Kind, Token, Tokens};
use super::{Code, Diagnostic, Files, MAX_STRUCTURE_NESTING, SourceMap, Span};

/// How many `include` lines one script may follow.
const MAX_INCLUDES: usize = 10_000;

pub(super) fn too_large() -> String {
    format!("a script may hold at most {} MiB of text", SourceMap::MAX_BYTES >> 20)
}

/// Adds a text to the map. `span` is what asked for it.
pub(super) fn add_source(
    sources: &mut SourceMap,
    name: &str,
    mut text: String,
    span: Span,
) -> Result<Arc<Source>, Diagnostic> {
    if text.starts_with("{\\rtf") {
        return Err(Diagnostic::new(Code::Unreadable, span, format!("`{name}` is a rich-text document"))
            .note("save it as plain text"));
    }
    // Where lines end in a bare carriage return, the first comment would otherwise take the whole file.
    if !text.trim_end().contains('\n') {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    sources.add(name.into(), text).ok_or_else(|| Diagnostic::new(Code::TooLarge, span, too_large()))
}

/// The tokens of `root` with all its includes, closed by [`Kind::End`].
pub(super) fn tokens(root: &Arc<Source>, files: &dyn Files, sources: &mut SourceMap, out: Output) -> Tokens {
    let mut splicer = Splicer { files, sources, out, open: Vec::new(), followed: 0 };
    splicer.splice(root, None);
    close(splicer.out.tokens, root.base)
}

/// Ends a list of tokens. An empty one is placed at `base`.
pub(super) fn close(mut tokens: Tokens, base: u32) -> Tokens {
    let end = tokens.list.last().map_or(base, |last| last.span.end);
    tokens.list.push(Token { kind: Kind::End, span: Span { start: end, end } });
    tokens
}

struct Splicer<'a, 'b> {
    files: &'a dyn Files,
    sources: &'a mut SourceMap,
    out: Output<'b>,
    /// The files being read, the root first, each with its canonical path once that has been needed.
    open: Vec<(Arc<Source>, Option<PathBuf>)>,
    followed: usize,
}

impl Splicer<'_, '_> {
    fn splice(&mut self, source: &Arc<Source>, canonical: Option<PathBuf>) {
        self.open.push((source.clone(), canonical));
        let mut lexer = Lexer::new(&source.text, source.base);
        while let Some(include) = lexer.run(&mut self.out) {
            // No definition may cross the edge of a file.
            self.end_line(include.span);
            match self.open_file(source, &include) {
                Ok((included, canonical)) => self.splice(&included, Some(canonical)),
                Err(error) => self.out.errors.push(error),
            }
            self.end_line(include.span);
        }
        self.open.pop();
    }

    fn end_line(&mut self, include: Span) {
        let end = self.out.tokens.list.last().map_or(include.start, |last| last.span.end);
        self.out.tokens.list.push(Token { kind: Kind::Newline, span: Span { start: end, end } });
    }

    fn open_file(&mut self, from: &Source, include: &Include) -> Result<(Arc<Source>, PathBuf), Diagnostic> {
        let error = |code, message: String| Diagnostic::new(code, include.span, message);
        self.followed += 1;
        if self.followed > MAX_INCLUDES || self.open.len() > MAX_STRUCTURE_NESTING {
            return Err(error(
                Code::TooLarge,
                format!(
                    "a script may include at most {MAX_INCLUDES} files, at most {MAX_STRUCTURE_NESTING} deep"
                ),
            ));
        }
        let beside =
            |file: &Source| Path::new(&file.name).parent().unwrap_or(Path::new("")).join(include.path);
        let near = beside(from);
        // FDR's manual starts from the including file, and its code from the root file.
        let found = [near.clone(), beside(&self.open[0].0)]
            .into_iter()
            .find_map(|path| Some((self.files.canonical(&path)?, path)));
        let (canonical, path) = found.ok_or_else(|| missing(self.files, &near, include))?;

        let (root, root_path) = &mut self.open[0];
        root_path.get_or_insert_with(|| self.files.canonical(Path::new(&root.name)).unwrap_or_default());
        if let Some(first) = self.open.iter().position(|(_, open)| open.as_ref() == Some(&canonical)) {
            let cycle =
                self.open[first..].iter().chain([&self.open[first]]).map(|(file, _)| file.name.as_str());
            return Err(error(
                Code::IncludeCycle,
                format!("include cycle: {}", cycle.collect::<Vec<_>>().join(" -> ")),
            ));
        }
        let text = self
            .files
            .read(&path)
            .map_err(|cause| error(Code::Unreadable, format!("cannot read `{}`: {cause}", path.display())))?;
        Ok((add_source(self.sources, &path.to_string_lossy(), text, include.span)?, canonical))
    }
}

fn missing(files: &dyn Files, path: &Path, include: &Include) -> Diagnostic {
    let error = Diagnostic::new(
        Code::Unreadable,
        include.span,
        format!("cannot find the included file `{}`", path.display()),
    );
    let siblings = files.names_in(path.parent().unwrap_or(Path::new("")));
    let wanted = path.file_name().unwrap_or_default().to_string_lossy();
    error.suggest(&wanted, siblings.iter().map(String::as_str).filter(|&sibling| sibling != wanted))
}
