//! Finding and parsing Python files.

use std::path::{Path, PathBuf};

use ruff_python_ast::{
    AnyNodeRef, Expr, ModModule, Stmt,
    statement_visitor::{self, StatementVisitor},
    token::TokenKind,
    visitor::source_order::{SourceOrderVisitor, TraversalSignal},
};
use ruff_text_size::{Ranged, TextSize};
use walkdir::{DirEntry, WalkDir};

use super::{
    encoding,
    error::{Error, Text},
};
use crate::{
    route::literal::words,
    text::{UNDECODABLE, decode_marking},
};

/// How deeply a file's syntax may nest. Python itself allows 200 brackets and 100 blocks.
const MAX_NESTING: usize = 500;

/// The largest file that is parsed.
const MAX_BYTES: usize = 1 << 30;

const NOT_IN_ENCODING: &str = "this text is not valid in the file's encoding, which is UTF-8 unless a `# coding:` line \
    names another: save the file as UTF-8";

/// A parsed Python file.
pub(super) struct Source {
    pub text: Text,
    /// Its absolute path.
    pub path: PathBuf,
    pub tree: ModModule,
    /// Whether it lies outside the suite, and is read only because the suite imports it.
    pub is_outside: bool,
    /// Whether it is read only to learn what the suite's tests do.
    pub is_for_tests: bool,
}

impl Source {
    /// Parses the file at the absolute `path`, which messages call `shown`.
    pub fn parse(shown: &Path, path: PathBuf, is_outside: bool) -> Result<Self, Error> {
        let bytes = crate::files::read(shown).map_err(Error::unreadable(shown))?;
        let text = encoding::decode(&bytes).map_err(|name| {
            let text = Text::new(shown, decode_marking(&bytes));
            let message = format!("the encoding `{name}` is not supported: save the file as UTF-8");
            text.fault(text.content.find(&name).unwrap_or(0), message)
        })?;
        let text = Text::new(shown, text);
        if text.content.len() > MAX_BYTES {
            return Err(text.fault(0_usize, "a Python file may hold at most 1 GiB").into());
        }
        let parsed = ruff_python_parser::parse_unchecked_source(&text.content, Default::default());
        let is_in_comment = |offset: usize| {
            let tokens = parsed.tokens();
            let token = tokens.get(tokens.partition_point(|token| usize::from(token.end()) <= offset));
            token.is_some_and(|token| token.kind() == TokenKind::Comment)
        };
        let mut undecodable = text.content.match_indices(UNDECODABLE).map(|(offset, _)| offset);
        let undecodable = undecodable.find(|&offset| !is_in_comment(offset));
        let error = undecodable.map(|offset| text.fault(offset, NOT_IN_ENCODING)).or_else(|| {
            let error = parsed.errors().first()?;
            Some(text.fault(error.location.start(), format!("syntax error: {}", error.error)))
        });
        let tree = parsed.into_syntax();
        let mut nesting = Nesting::default();
        nesting.visit_body(&tree.body);
        if let Some(offset) = nesting.too_deep {
            // Dropping the tree would recurse as deeply as it nests.
            std::mem::forget(tree);
            return Err(text.fault(offset, format!("this nests more than {MAX_NESTING} levels deep")).into());
        }
        match error {
            Some(fault) => Err(fault.into()),
            None => Ok(Self { text, path, tree, is_outside, is_for_tests: false }),
        }
    }

    /// Its folder.
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// The path that an import of it spells: without `.py`, and for a package its folder.
    pub fn module(&self) -> PathBuf {
        if self.path.ends_with("__init__.py") { self.folder().into() } else { self.path.with_extension("") }
    }
}

#[derive(Default)]
struct Nesting {
    depth: usize,
    too_deep: Option<TextSize>,
}

impl<'a> SourceOrderVisitor<'a> for Nesting {
    fn enter_node(&mut self, node: AnyNodeRef<'a>) -> TraversalSignal {
        self.depth += 1;
        if self.depth <= MAX_NESTING {
            return TraversalSignal::Traverse;
        }
        self.too_deep.get_or_insert(node.start());
        TraversalSignal::Skip
    }

    fn leave_node(&mut self, _: AnyNodeRef<'a>) {
        self.depth -= 1;
    }
}

pub(super) fn is_python(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "py")
}

/// The files with an extension under a folder in order of name, less hidden ones, installed packages and the
/// `excluded`.
pub(super) fn files(folder: &Path, extension: &str, excluded: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let is_wanted = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_foreign = || {
            matches!(&*name, "__pycache__" | "node_modules" | "site-packages" | "_aeting")
                || entry.path().join("pyvenv.cfg").exists()
        };
        !(name.starts_with('.') || entry.file_type().is_dir() && is_foreign())
            && excluded.iter().all(|path| entry.path() != path)
    };
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || is_wanted(entry)) {
        match entry {
            Ok(entry)
                if entry.file_type().is_file()
                    && entry.path().extension().is_some_and(|it| it == extension) =>
            {
                files.push(entry.into_path())
            }
            Ok(_) => {}
            Err(error) => {
                // A dangling symbolic link, such as an editor's lock file, or one to a folder above is skipped, since
                // no page is lost by that.
                let path = error.path().unwrap_or(folder).to_owned();
                if let Some(cause) = error.into_io_error().filter(|_| path.exists()) {
                    return Err(Error::Unreadable { path, cause });
                }
            }
        }
    }
    Ok(files)
}

/// Visits the statements of a body and of its `if`, `try` and other blocks, but not those of its functions and classes.
pub(super) fn each_statement<'a>(body: &'a [Stmt], visit: impl FnMut(&'a Stmt)) {
    struct Statements<F>(F);
    impl<'a, F: FnMut(&'a Stmt)> StatementVisitor<'a> for Statements<F> {
        fn visit_stmt(&mut self, statement: &'a Stmt) {
            self.0(statement);
            if !matches!(statement, Stmt::FunctionDef(_) | Stmt::ClassDef(_)) {
                statement_visitor::walk_stmt(self, statement);
            }
        }
    }
    Statements(visit).visit_body(body);
}

/// The targets and the value of an assignment.
pub(super) fn assignment(statement: &Stmt) -> Option<(&[Expr], &Expr)> {
    match statement {
        Stmt::Assign(assign) => Some((&assign.targets, &assign.value)),
        Stmt::AnnAssign(assign) => Some((std::slice::from_ref(&assign.target), assign.value.as_ref()?)),
        _ => None,
    }
}

/// Whether a name in snake case or camel case has one of some words.
pub(super) fn has_word(name: &str, wanted: &[&str]) -> bool {
    words(name).iter().any(|word| wanted.contains(&word.as_str()))
}

/// The last name of `name` or `a.b.name`.
pub(super) fn last_name(expression: &Expr) -> Option<&str> {
    match expression {
        Expr::Name(name) => Some(&name.id),
        Expr::Attribute(attribute) => Some(&attribute.attr),
        _ => None,
    }
}
