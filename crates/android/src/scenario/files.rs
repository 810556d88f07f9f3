//! Reading scenarios from a file or a folder, and writing them.

use std::{
    io,
    path::{Path, PathBuf},
};

use serde_json::error::Category;
use walkdir::WalkDir;

use super::Scenario;
use crate::{
    files,
    text::{self, Undecodable},
};

/// Why a file of scenarios or a device profile could not be read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The file could not be opened.
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The file does not hold what it should.
    #[error("{}:{line}:{column}: {message}", path.display())]
    Malformed {
        /// The file.
        path: PathBuf,
        /// The line of the fault, from 1.
        line: usize,
        /// Its column, from 1.
        column: usize,
        /// What is wrong.
        message: String,
    },
    /// The folder has no scenario files.
    #[error("{} holds no .json files", .0.display())]
    Empty(PathBuf),
}

impl Error {
    /// Places a JSON error in its file.
    pub(crate) fn malformed(path: &Path, error: &serde_json::Error) -> Self {
        let (line, column) = (error.line(), error.column());
        let message = error.to_string();
        let message = message.trim_end_matches(&format!(" at line {line} column {column}")).to_owned();
        let message = match error.classify() {
            Category::Eof if column == 0 && line == 1 => "the file is empty".into(),
            Category::Syntax | Category::Eof => format!("not valid JSON: {message}"),
            Category::Data | Category::Io => message,
        };
        Self::Malformed { path: path.into(), line: line.max(1), column: column.max(1), message }
    }
}

/// A scenario, and where it came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Located {
    /// The file's name within what was read, with `#N` for the Nth of a list.
    pub origin: String,
    /// The scenario.
    pub scenario: Scenario,
}

/// Parses one scenario or a list of them.
pub fn parse(json: &str) -> serde_json::Result<Vec<Scenario>> {
    if json.trim_start().starts_with('[') {
        serde_json::from_str(json)
    } else {
        Ok(vec![serde_json::from_str(json)?])
    }
}

/// Reads a file that holds one scenario or a list, or every `.json` file under a folder in order of name.
pub fn read(path: &Path) -> Result<Vec<Located>, Error> {
    let mut found = Vec::new();
    let mut files = 0;
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    // Generated tests may lie among the scenarios, and the JSON files of their `_aeting` package are not scenarios.
    let is_searched = |entry: &walkdir::DirEntry| !is_hidden(entry.path()) && entry.file_name() != "_aeting";
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || is_searched(entry)) {
        let entry = entry.map_err(|error| Error::Unreadable {
            path: error.path().unwrap_or(path).into(),
            cause: error.into_io_error().unwrap_or_else(|| io::Error::other("a link leads back to itself")),
        })?;
        let file = entry.path();
        let is_json = file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
        if entry.file_type().is_dir() || (entry.depth() > 0 && !is_json) {
            continue;
        }
        files += 1;
        let scenarios = parse(&read_text(file)?).map_err(|error| Error::malformed(file, &error))?;
        let name = match file.strip_prefix(path) {
            Ok(within) if entry.depth() > 0 => within.to_string_lossy().replace('\\', "/"),
            _ => entry.file_name().to_string_lossy().into_owned(),
        };
        let alone = scenarios.len() == 1;
        found.extend(scenarios.into_iter().zip(1..).map(|(scenario, number)| Located {
            origin: if alone { name.clone() } else { format!("{name}#{number}") },
            scenario,
        }));
    }
    if files == 0 { Err(Error::Empty(path.into())) } else { Ok(found) }
}

/// The scenarios as a JSON list, which [`parse`] reads back.
pub fn to_json(scenarios: &[Scenario]) -> String {
    serde_json::to_string_pretty(scenarios).expect("a scenario has only string keys") + "\n"
}

pub(crate) fn read_text(path: &Path) -> Result<String, Error> {
    let bytes = files::read(path).map_err(|cause| Error::Unreadable { path: path.into(), cause })?;
    text::decode(&bytes).map_err(|Undecodable { line, column }| Error::Malformed {
        path: path.into(),
        line,
        column,
        message: Undecodable::MESSAGE.into(),
    })
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}
