//! `aeting simulate`.

use std::path::PathBuf;

use aeting::device::simulator::{App, Condition, Simulator};
use itertools::Itertools;

use super::output::write;

#[derive(clap::Args)]
pub struct Args {
    /// The loopback port to listen on; 0 takes any that is free
    #[arg(long, default_value = "5099")]
    port: u16,
    /// An app that is installed from the start: a description in JSON, or an APK; repeat for more
    #[arg(long = "app", value_name = "FILE")]
    apps: Vec<PathBuf>,
    /// A device for each word: ok, rooted, unauthorised, full, flaky or dying
    #[arg(long, value_name = "CONDITION,..", value_delimiter = ',', default_value = "ok")]
    devices: Vec<Condition>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let apps: Vec<_> = self.apps.iter().map(|path| App::read(path)).try_collect()?;
        let simulator = Simulator::start(self.port, &self.devices, &apps)?;
        write(None, &[], &format!("export ANDROID_ADB_SERVER_PORT={}\n", simulator.server().0.port()))?;
        let serials = (1..=self.devices.len()).map(|number| format!("simulated-{number}")).join(", ");
        eprintln!(
            "Serving {serials} at {} until Ctrl-C. That line leads aeting and adb here.",
            simulator.server()
        );
        loop {
            std::thread::park();
        }
    }
}
