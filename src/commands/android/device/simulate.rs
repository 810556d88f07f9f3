//! `aeting simulate`.

use std::{
    env,
    ffi::OsString,
    path::PathBuf,
    process::{Command, ExitCode},
    sync::{Arc, atomic::AtomicBool},
};

use crate::device::simulator::{App, Condition, Simulator};
use anyhow::Context;
use itertools::Itertools;

use super::{output::write, progress::ENDINGS};

const PORT: u16 = 5099;

/// The seconds that tests wait for a screen. A simulated one never changes by itself.
const WAIT: &str = "0.1";

#[derive(clap::Args)]
pub struct Args {
    /// The loopback port to listen on; 0 takes any that is free [default: 5099, or with a command 0]
    #[arg(long)]
    port: Option<u16>,
    /// An app that is installed from the start: a description in JSON, or an APK; repeat for more
    #[arg(long = "app", value_name = "FILE")]
    apps: Vec<PathBuf>,
    /// R8's mapping.txt, for the APK that is given with --app or installed later
    #[arg(long, value_name = "FILE")]
    mapping: Option<PathBuf>,
    /// A device for each word: ok, rooted, unauthorised, full, flaky, dying, physical, pin or wireless
    #[arg(long, value_name = "CONDITION,..", value_delimiter = ',', default_value = "ok")]
    devices: Vec<Condition>,
    /// A program that plays installed APKs in place of their models, such as the project's Robolectric device
    #[arg(long, value_name = "PROGRAM", conflicts_with = "apps")]
    player: Option<PathBuf>,
    /// A command to run against the devices, which last until it ends
    #[arg(last = true)]
    command: Vec<OsString>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let apps: Vec<_> =
            self.apps.iter().map(|path| App::read_mapped(path, self.mapping.as_deref())).try_collect()?;
        let port = self.port.unwrap_or(if self.command.is_empty() { PORT } else { 0 });
        let simulator = Simulator::start(port, &self.devices, &apps)?;
        if let Some(player) = &self.player {
            simulator.play_with(player)?;
        }
        self.mapping.iter().try_for_each(|mapping| simulator.use_mapping(mapping))?;
        if let Some((program, arguments)) = self.command.split_first() {
            let mut command = Command::new(program);
            command.args(arguments).envs(simulator.server().environment()).env_remove("ANDROID_SERIAL");
            if self.player.is_none() {
                command.env("AETING_TIMEOUT", env::var_os("AETING_TIMEOUT").unwrap_or(WAIT.into()));
            }
            // Ctrl-C reaches the command too, which may still need its devices to wind up.
            for &signal in ENDINGS {
                signal_hook::flag::register(signal, Arc::<AtomicBool>::default())?;
            }
            let status = command.status().with_context(|| format!("cannot run {}", program.display()))?;
            return Ok(status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(3).into());
        }
        write(None, &format!("export ANDROID_ADB_SERVER_PORT={}\n", simulator.server().0.port()))?;
        let serials = simulator.serials().join(", ");
        eprintln!(
            "Serving {serials} at {} until Ctrl-C. That line leads aeting and adb here.",
            simulator.server()
        );
        loop {
            std::thread::park();
        }
    }
}
