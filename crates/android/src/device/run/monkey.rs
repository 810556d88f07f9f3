//! Monkey, kept inside the app.
//!
//! `-p` only stops it from starting other apps' activities. Its system keys and its arbitrary keys work the
//! phone itself, so both are off. Its swipes can still pull down the quick settings and turn off Wi-Fi, so
//! the status bar is held shut while it runs.

use std::{
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use super::{Outcome, feed::TICK};
use crate::device::{
    Error,
    adb::{Device, quote},
    log::Mark,
};

const OPTIONS: [&str; 8] =
    ["--throttle", "100", "--pct-syskeys", "0", "--pct-anyevent", "0", "--pct-appswitch", "0"];

/// How long Monkey may take to start.
const STARTING: Duration = Duration::from_secs(10);

/// One run of Monkey.
#[derive(Clone, Copy, Debug)]
pub struct Monkey {
    pub seed: u32,
    pub events: u32,
}

/// A Monkey that is running.
pub struct Running(Receiver<Result<String, Error>>);

impl Monkey {
    /// Restarts the app and starts Monkey in it, logging both as steps.
    pub fn start(self, device: &Device, package: &str) -> Result<Running, Error> {
        let step = |words: &[&str]| device.mark(Mark::Step(&format!("adb shell {}", quote(words))));
        let stop = ["am", "force-stop", package];
        step(&stop).and_then(|()| device.shell(&stop))?;
        device.shell(&["cmd", "statusbar", "send-disable-flag", "statusbar-expansion"])?;

        let (seed, events) = (self.seed.to_string(), self.events.to_string());
        let words = [&["monkey", "-p", package, "-s", &seed], &OPTIONS[..], &[&events]].concat();
        step(&words)?;
        let (device, words): (_, Vec<String>) =
            (device.clone(), words.into_iter().map(String::from).collect());
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            sender.send(
                device.shell_within(Duration::MAX, &words.iter().map(String::as_str).collect::<Vec<_>>()),
            )
        });
        Ok(Running(receiver))
    }
}

impl Running {
    /// How it ended, if it does so within a moment. Crashes are found in the log, and not here.
    pub fn verdict(&self) -> Option<Result<(Outcome, String), Error>> {
        let judge = |said: String| match said.contains("Events injected: ") {
            true => (Outcome::Passed, String::new()),
            false => (
                Outcome::Failed,
                said.lines().rfind(|line| line.starts_with("**")).unwrap_or(&said).to_owned(),
            ),
        };
        Some(self.0.recv_timeout(TICK).ok()?.map(judge))
    }

    /// Stops Monkey if it is still running. Its process cannot be found by name until it has finished starting.
    pub fn stop(self, device: &Device) -> Result<(), Error> {
        let start = Instant::now();
        while start.elapsed() < STARTING && self.0.recv_timeout(TICK).err() == Some(RecvTimeoutError::Timeout)
        {
            kill(device)?;
        }
        stop_any(device)
    }
}

/// Ends any Monkey on the device, and frees the status bar. Monkey outlives the connection that started it.
pub fn stop_any(device: &Device) -> Result<(), Error> {
    kill(device)?;
    device.shell(&["cmd", "statusbar", "send-disable-flag", "none"]).map(drop)
}

fn kill(device: &Device) -> Result<(), Error> {
    let found = device.shell(&["pidof", "com.android.commands.monkey"])?;
    let processes: Vec<_> = found.split_whitespace().collect();
    if !processes.is_empty() && processes.iter().all(|word| word.parse::<u32>().is_ok()) {
        device.shell(&[&["kill"], &processes[..]].concat())?;
    }
    Ok(())
}
