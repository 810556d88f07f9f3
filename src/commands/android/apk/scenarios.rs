//! `aeting scenarios`.

use std::{fmt::Write, path::PathBuf};

use crate::{android, files::Role, scenario};

use super::{
    super::attached::Profile,
    builds::{Destructive, Pair, warn},
    output::{self, Output},
};

const UNREACHED: Role = "the list of unreached methods";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    builds: Pair,
    #[command(flatten)]
    device: Profile,
    /// Aim this many scenarios at a method, where there are that many ways to it
    #[arg(long, value_name = "N", default_value_t = android::ROUTES as u32, value_parser = clap::value_parser!(u32).range(1..))]
    routes: u32,
    #[command(flatten)]
    output: Output,
    /// Also write the methods that no scenario reaches to this file, as JSON
    #[arg(long, value_name = "FILE")]
    unreached: Option<PathBuf>,
    #[command(flatten)]
    destructive: Destructive,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        self.unreached.iter().try_for_each(|file| output::reserve(file, UNREACHED))?;
        let mut options = self.destructive.options();
        (options.device, options.routes) = (self.device.read()?, self.routes as usize);
        let compared = self.builds.compare()?;
        warn(&compared.warnings(options.device.as_ref()));
        let plan = compared.scenarios(&options);
        if let Some(file) = &self.unreached {
            let json = serde_json::json!({ "version": 1, "unreached": plan.unreached });
            output::write_as(file, UNREACHED, &format!("{json:#}\n"))?;
        }
        let mut summary = String::new();
        for android::Unreached { method, reason, .. } in &plan.unreached {
            writeln!(summary, "Not reached: {method}\n  {reason}")?;
        }
        let all = compared.changes.to_be_covered().len();
        let rooted = plan.scenarios.iter().filter(|scenario| scenario.needs_root).count();
        let (count, reached) = (plan.scenarios.len(), all - plan.unreached.len());
        writeln!(
            summary,
            "Scenarios: {count} ({rooted} needing root), for {reached} of the {all} methods to cover"
        )?;
        compared.changes.notes().iter().try_for_each(|note| writeln!(summary, "{note}"))?;
        if !self.output.is_json() {
            return self.output.write(&(android::instructions(&plan.scenarios) + &summary));
        }
        eprint!("{summary}");
        self.output.write(&scenario::to_json(&plan.scenarios))
    }
}
