//! `aeting compare`.

use std::path::PathBuf;

use crate::device::compare::{self, Comparison};
use itertools::Itertools;

use super::{
    output::write,
    report::{Format, Output},
};

#[derive(clap::Args)]
pub struct Args {
    /// Tables with the columns app, strategy and covered, such as the runs.csv of `aeting run`
    #[arg(required = true, value_name = "RUNS.csv")]
    tables: Vec<PathBuf>,
    /// The strategy that the others are tested against
    #[arg(long, value_name = "STRATEGY", default_value = "monkey")]
    baseline: String,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let tables = self.tables.iter().map(PathBuf::as_path).unique().collect_vec();
        let rows: Vec<_> = tables.iter().map(|path| compare::read(path)).flatten_ok().try_collect()?;
        let comparison = Comparison::new(&rows, &self.baseline)?;
        let text = match self.output.format() {
            Format::Text => comparison.to_string(),
            Format::Json => format!("{:#}\n", comparison.to_json()),
            Format::Html => comparison.to_html(),
        };
        write(self.output.out.as_deref(), &text)
    }
}
