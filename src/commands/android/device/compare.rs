//! `aeting compare`.

use std::path::PathBuf;

use crate::device::{
    compare::{self, Comparison},
    run::Results,
};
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
        let mut comparison = Comparison::new(&rows, &self.baseline)?;
        // The table of a run lies beside its journal, which names the devices.
        let folders =
            tables.iter().filter(|table| table.ends_with("runs.csv")).filter_map(|table| table.parent());
        for results in folders.filter_map(|folder| Results::read(folder).ok()) {
            comparison
                .sessions
                .extend_from_slice(results.coverage(&results.rounds().collect_vec()).sessions());
        }
        let text = match self.output.format() {
            Format::Text => comparison.to_string(),
            Format::Json => format!("{:#}\n", comparison.to_json()),
            Format::Html => comparison.to_html(),
            Format::Markdown => anyhow::bail!("a comparison is text, json or html"),
        };
        write(self.output.out.as_deref(), &text)
    }
}
