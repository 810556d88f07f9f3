//! The commands that use a device, and those that make sense of what it logged.

mod change;
mod compare;
mod coverage;
mod devices;
pub mod driving;
pub mod explore;
mod instrument;
mod progress;
mod report;
mod run;
mod simulate;

use std::process::ExitCode;

use super::{apk::builds, attached::Attached, output};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the profile of each attached device, in the form that --device reads
    Devices(devices::Args),
    /// Put a log probe in each changed method of a build, and sign it with a debug key
    Instrument(instrument::Args),
    /// Drive the app on a device, and write page objects and scenarios for what was seen
    Explore(explore::Args),
    /// Run tests on devices, and measure how much of the change they cover
    Run(run::Args),
    /// Report the coverage of a change from logs, method traces, a run's results or a live device
    Coverage(coverage::Args),
    /// Test whether one strategy covers more than another, over repeated runs
    Compare(compare::Args),
    /// Start an adb server with simulated devices, to try the commands with no phone
    Simulate(simulate::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Explore(args) => return args.run(),
            Self::Run(args) => return args.run(),
            Self::Coverage(args) => return args.run(),
            Self::Simulate(args) => return args.run(),
            Self::Devices(args) => args.run()?,
            Self::Instrument(args) => args.run()?,
            Self::Compare(args) => args.run()?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
