//! Monkey, kept inside the app.
//!
//! `-p` only stops it from starting other apps' activities. Its system keys and its arbitrary keys work the
//! phone itself, so both are off. Its swipes can still pull down the quick settings and turn off Wi-Fi, so
//! the status bar is held shut while it runs, and the Home and Recents buttons are off.
//!
//! As a baseline it must have what the tests have. It cannot answer a permission prompt, which is another app's, so the
//! permissions are granted first. Back is one of its system keys, so that is pressed for it between bursts of events.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver, RecvTimeoutError},
    },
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
    ["--throttle", "100", "--pct-syskeys", "0", "--pct-anyevent", "0", "--pct-appswitch", "2"];

/// The events between two presses of Back.
const BURST: u32 = 100;

/// What Monkey prints once it has run, even if a crash cut it short.
const FINISHED: &str = "Events injected: ";

/// How long Monkey may take to start.
const STARTING: Duration = Duration::from_secs(10);

/// One run of Monkey.
#[derive(Clone, Copy, Debug)]
pub struct Monkey {
    pub seed: u32,
    pub events: u32,
}

/// A Monkey that is running.
pub struct Running {
    output: Receiver<Result<String, Error>>,
    is_stopped: Arc<AtomicBool>,
}

impl Monkey {
    /// Restarts the app and starts Monkey in it, logging both as steps.
    pub fn start(self, device: &Device, package: &str) -> Result<Running, Error> {
        step(device, &["am", "force-stop", package])?;
        device.grant_permissions(package)?;
        device.shell(&["cmd", "statusbar", "send-disable-flag", "statusbar-expansion", "home", "recents"])?;
        let ((sender, output), is_stopped) = (mpsc::channel(), Arc::<AtomicBool>::default());
        let (device, package, stop) = (device.clone(), package.to_owned(), is_stopped.clone());
        thread::spawn(move || sender.send(self.run(&device, &package, &stop)));
        Ok(Running { output, is_stopped })
    }

    /// Runs the bursts, and returns what the last one printed. Each brings the app to the front as it left it.
    fn run(self, device: &Device, package: &str, stop: &AtomicBool) -> Result<String, Error> {
        let (mut seed, mut left) = (self.seed, self.events);
        loop {
            let [number, events] = [seed, left.min(BURST)].map(|it| it.to_string());
            let said = step(
                device,
                &[&["monkey", "-p", package, "-s", &number], &OPTIONS[..], &[&events]].concat(),
            )?;
            (seed, left) =
                (fastrand::Rng::with_seed(seed.into()).u32(1..1 << 31), left.saturating_sub(BURST));
            if left == 0
                || !said.contains(FINISHED)
                || said.contains("aborted")
                || stop.load(Ordering::Relaxed)
            {
                return Ok(said);
            }
            step(device, &["input", "keyevent", "KEYCODE_BACK"])?;
        }
    }
}

/// Runs a command, and logs it as a step.
fn step(device: &Device, words: &[&str]) -> Result<String, Error> {
    device.mark(Mark::Step(&format!("adb shell {}", quote(words))))?;
    device.shell_within(Duration::MAX, words)
}

impl Running {
    /// How it ended, if it does so within a moment. Crashes are found in the log, and not here.
    pub fn verdict(&self) -> Option<Result<(Outcome, String), Error>> {
        let judge = |said: String| match said.contains(FINISHED) {
            true => (Outcome::Passed, String::new()),
            false => (
                Outcome::Failed,
                said.lines().rfind(|line| line.starts_with("**")).unwrap_or(&said).to_owned(),
            ),
        };
        Some(self.output.recv_timeout(TICK).ok()?.map(judge))
    }

    /// Stops Monkey if it is still running. Its process cannot be found by name until it has finished starting.
    pub fn stop(self, device: &Device) -> Result<(), Error> {
        self.is_stopped.store(true, Ordering::Relaxed);
        let start = Instant::now();
        while start.elapsed() < STARTING
            && self.output.recv_timeout(TICK).err() == Some(RecvTimeoutError::Timeout)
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
