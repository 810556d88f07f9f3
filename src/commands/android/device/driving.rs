//! The options that the commands which drive an app have in common.

use std::{path::PathBuf, time::Duration};

use super::progress::seconds;

#[derive(clap::Args)]
pub struct Driving {
    /// If the installed app has another key or a later version, uninstall it first, which erases its data
    #[arg(long)]
    pub reinstall: bool,
    /// Wait this long for a lost device to come back
    #[arg(long, value_name = "SECONDS", default_value = "120", value_parser = seconds)]
    pub wait: Duration,
    /// The Python that has pytest and uiautomator2
    #[arg(long, value_name = "PROGRAM", default_value = if cfg!(windows) { "python" } else { "python3" })]
    pub python: PathBuf,
}
