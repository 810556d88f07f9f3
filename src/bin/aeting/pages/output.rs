//! Where a command's result goes.

use std::{
    fs,
    io::{self, Write},
    path::PathBuf,
};

use anyhow::Context;

#[derive(clap::Args, Default)]
pub struct Output {
    /// Write to this file instead of the standard output
    #[arg(long, short, value_name = "FILE")]
    pub out: Option<PathBuf>,
}

impl Output {
    pub fn text(&self, text: &str) -> anyhow::Result<()> {
        match &self.out {
            Some(path) => fs::write(path, text).with_context(|| format!("cannot write {}", path.display())),
            None => Ok(io::stdout().write_all(text.as_bytes())?),
        }
    }

    pub fn json(&self, value: &impl serde::Serialize) -> anyhow::Result<()> {
        self.text(&(serde_json::to_string_pretty(value)? + "\n"))
    }
}
