//! Where a command's result goes, and in which format.

use std::{
    fs::File,
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use crate::{
    files::{self, Role},
    pages::SETTINGS,
    text::printable,
};
use anyhow::{Context, ensure};

/// The role of the file that `--out` names.
pub const OUT: Role = "the output";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

impl Format {
    /// A result in this format.
    pub fn of(self, result: &(impl serde::Serialize + std::fmt::Display)) -> serde_json::Result<String> {
        Ok(if self == Self::Json { serde_json::to_string_pretty(result)? + "\n" } else { result.to_string() })
    }
}

#[derive(clap::Args)]
pub struct Output {
    /// How to write the result [default: json if --out ends in .json, or else text]
    #[arg(long, short, value_enum)]
    format: Option<Format>,
    /// Write to this file instead of the standard output
    #[arg(long, short, value_name = "FILE")]
    pub out: Option<PathBuf>,
}

impl Output {
    pub fn is_json(&self) -> bool {
        self.format.or_else(|| implied(self.out.as_deref())) == Some(Format::Json)
    }

    pub fn write(&self, text: &str) -> anyhow::Result<()> {
        write(self.out.as_deref(), text)
    }
}

/// The format that the ending of a file's name stands for.
pub fn implied<F: clap::ValueEnum>(out: Option<&Path>) -> Option<F> {
    F::from_str(out?.extension()?.to_str()?, true).ok()
}

/// Writes the result to `out`, or to the standard output if that is none or `-`.
pub fn write(out: Option<&Path>, text: &str) -> anyhow::Result<()> {
    write_as(out.unwrap_or("-".as_ref()), OUT, text)
}

/// Writes text in this role to a file, or to the standard output for `-`.
pub fn write_as(path: &Path, role: Role, text: &str) -> anyhow::Result<()> {
    if path == "-" {
        return match io::stdout().write_all(printable(text).as_bytes()) {
            // The reader has seen enough, as `head` does. The command still ends with the status of its result.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => Ok(written?),
        };
    }
    let text = if files::is_stream(path) { &printable(text) } else { text };
    files::write(path, role, text).with_context(|| format!("cannot write {}", path.display()))
}

/// Fails, before any work, if text cannot be written to `path`. A file of a kind that no command writes as text is
/// refused even if this command does not read it, since naming it must be a slip.
pub fn reserve(path: &Path, role: Role) -> anyhow::Result<()> {
    if path == "-" {
        return Ok(());
    }
    files::reserve(path, role).with_context(|| format!("cannot write {}", path.display()))?;
    let is_source = |file: PathBuf| file.ends_with(SETTINGS) || file.extension().is_some_and(|it| it == "py");
    ensure!(
        files::is_stream(path) || !(path.canonicalize().is_ok_and(is_source) || is_binary(path)),
        "cannot write {}: it is an input, such as an APK, a keystore, a Python file or {SETTINGS}: name another file to write",
        path.display()
    );
    Ok(())
}

/// Whether there is a file that has a NUL near its start, which is how Git tells that a file is not text.
fn is_binary(path: &Path) -> bool {
    let mut start = Vec::new();
    File::open(path).and_then(|file| file.take(8000).read_to_end(&mut start)).is_ok()
        && crate::text::decode_marking(&start).contains('\0')
}

/// Writes to the standard error. If that fails there is nowhere to say so.
pub fn warn(text: &str) {
    let _ = io::stderr().write_all(printable(text).as_bytes());
}
