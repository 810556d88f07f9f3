//! `aeting devices`.

use std::path::PathBuf;

use crate::device::adb::Device;
use itertools::Itertools;

use super::{Attached, output::write};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    attached: Attached,
    /// Profiles are always JSON
    #[arg(long, short, hide = true, value_parser = ["json"])]
    format: Option<String>,
    /// Write the profiles to this file
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let profiles: Vec<_> = self.attached.all()?.iter().map(Device::profile).try_collect()?;
        let json = match &profiles[..] {
            [only] if self.attached.serials.len() == 1 => serde_json::to_string_pretty(only),
            all => serde_json::to_string_pretty(all),
        };
        write(self.out.as_deref(), &(json? + "\n"))
    }
}
