//! Where a command's result goes, and in which format.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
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

    pub fn write(&self, inputs: &[&Path], text: &str) -> anyhow::Result<()> {
        write(self.out.as_deref(), inputs, text)
    }
}

/// The format that the ending of a file's name stands for.
pub fn implied<F: clap::ValueEnum>(out: Option<&Path>) -> Option<F> {
    F::from_str(out?.extension()?.to_str()?, true).ok()
}

/// Writes to `out`, which may not be one of `inputs`, or to the standard output if it is none or `-`.
pub fn write(out: Option<&Path>, inputs: &[&Path], text: &str) -> anyhow::Result<()> {
    let Some(out) = out.filter(|&out| out != "-") else {
        return Ok(io::stdout().write_all(text.as_bytes())?);
    };
    spare(inputs, out)?;
    fs::write(out, text).with_context(|| format!("cannot write {}", out.display()))
}

/// Fails if writing `out` would destroy one of `inputs`, or a split in a folder that is one.
pub fn spare(inputs: &[&Path], out: &Path) -> anyhow::Result<()> {
    let Ok(existing) = out.canonicalize() else { return Ok(()) };
    let is_split = existing.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("apk"));
    let holds = |input: PathBuf| input == existing || is_split && existing.parent() == Some(&input);
    let is_input = inputs.iter().filter_map(|input| input.canonicalize().ok()).any(holds);
    ensure!(!is_input, "{} is an input: name another file to write", out.display());
    Ok(())
}
