//! What can go wrong between an APK and its coverage.

use std::{
    io,
    net::SocketAddrV4,
    path::{Path, PathBuf},
};

/// A failure, worded for the user.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What the system or the file's reader said.
        cause: io::Error,
    },
    /// An APK could not be analysed.
    #[error(transparent)]
    Apk(#[from] crate::android::Error),
    /// A JSON file could not be read.
    #[error(transparent)]
    Json(#[from] crate::scenario::Error),
    /// A line of a file is wrong.
    #[error("{}:{line}: {problem}", path.display())]
    Line {
        /// The file.
        path: PathBuf,
        /// The line, counted from 1.
        line: u64,
        /// What is wrong with it.
        problem: String,
    },
    /// What was asked for cannot be done with these inputs. The text says what to do instead.
    #[error("{0}")]
    Usage(String),
    /// The work was stopped before it had a result.
    #[error("stopped, with nothing written")]
    Stopped,
    /// Another program is missing, or failed.
    #[error("{program} {problem}")]
    Program {
        /// Its name.
        program: String,
        /// What happened.
        problem: String,
    },
    /// Nothing listens where the adb server should.
    #[error("no adb server answers at {0}: start one with `adb -P {port} start-server`, or `aeting simulate`", port = .0.port())]
    NoServer(SocketAddrV4),
    /// A device is absent or has stopped answering. It may come back.
    #[error("{serial}: {problem}")]
    Lost {
        /// The device.
        serial: String,
        /// How it showed.
        problem: String,
    },
    /// A device refused a request.
    #[error("{serial}: {problem}")]
    Refused {
        /// The device.
        serial: String,
        /// The refusal, and the way round it.
        problem: String,
    },
}

impl Error {
    /// Attaches `path` to a failure: for `map_err`.
    pub(super) fn at<E: Into<io::Error>>(path: &Path) -> impl Fn(E) -> Self {
        move |cause| Self::File { path: path.to_owned(), cause: cause.into() }
    }
}

/// Says that a file holds something other than what was expected.
pub(super) fn invalid(problem: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, problem.into())
}
