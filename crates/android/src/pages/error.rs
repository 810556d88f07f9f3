//! What can be wrong with a suite, and where.

use std::{
    fmt, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use itertools::Itertools;
use serde::{Serialize, Serializer};

use crate::{route, scenario};

/// A line of a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub struct Place {
    /// The file, by way of the path that was given.
    #[serde(serialize_with = "lossy")]
    pub file: Arc<Path>,
    /// The line, from 1.
    pub line: usize,
}

fn lossy<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.file.display(), self.line)
    }
}

/// An error at a position in a Python file or in the settings.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}:{column}: {message}")]
pub struct Fault {
    /// Its line.
    pub place: Place,
    /// Its column, from 1.
    pub column: usize,
    /// What is wrong.
    pub message: String,
}

/// Why page objects could not be loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or folder could not be opened.
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// Python files or the settings are wrong.
    #[error("{}", .0.iter().join("\n"))]
    Malformed(Vec<Fault>),
    /// There are no page objects.
    #[error("{} holds no page objects: no class has `@page_object` or looks like a page", .0.display())]
    Empty(PathBuf),
    /// There are page objects, but none for this device.
    #[error("none of the page objects in {} fits the device", .0.display())]
    Unfit(PathBuf),
    /// The path is neither a folder nor a Python file.
    #[error("{} is not a folder of page objects", .0.display())]
    NotASuite(PathBuf),
    /// A JSON file could not be read.
    #[error(transparent)]
    Json(#[from] scenario::Error),
    /// A question about the suite's routes has no answer.
    #[error(transparent)]
    Route(#[from] route::Error),
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::Malformed(vec![fault])
    }
}

impl Error {
    pub(super) fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::Unreadable { path: path.into(), cause }
    }
}

/// The text of a file, which can tell the line and column of an offset.
#[derive(Debug)]
pub(super) struct Text {
    pub file: Arc<Path>,
    pub content: String,
    line_ends: Vec<usize>,
}

impl Text {
    pub fn new(file: &Path, content: String) -> Self {
        let bytes = content.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        Self { file: file.into(), line_ends: ends.collect(), content }
    }

    pub fn read(file: &Path) -> Result<Self, Error> {
        Ok(Self::new(file, crate::files::read_text(file).map_err(Error::unreadable(file))?))
    }

    pub fn place(&self, offset: impl Into<usize>) -> Place {
        let offset = offset.into();
        Place { file: self.file.clone(), line: 1 + self.line_ends.partition_point(|&end| end < offset) }
    }

    pub fn fault(&self, offset: impl Into<usize>, message: impl Into<String>) -> Fault {
        let offset = offset.into();
        let place = self.place(offset);
        let start = place.line.checked_sub(2).map_or(0, |before| self.line_ends[before] + 1);
        let column = 1 + self.content.get(start..offset).map_or(0, |line| line.chars().count());
        Fault { place, column, message: message.into() }
    }
}
