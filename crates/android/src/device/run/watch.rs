//! Coverage while a person explores by hand.

use std::{
    path::Path,
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::{Duration, Instant},
};

use super::{
    Event,
    feed::{Feed, TICK, add_freeze_stacks},
    secrets::Secrets,
};
use crate::device::{
    Error,
    adb::Device,
    coverage::{Coverage, Session, Tracker},
};

/// Follows a device while a person uses it.
#[non_exhaustive]
pub struct Watch<'a> {
    /// The device.
    pub device: &'a Device,
    /// The file that the log is added to.
    pub save: Option<&'a Path>,
    /// When to stop, if nothing sets `stop` before.
    pub duration: Option<Duration>,
    /// Ends the watch once it is set.
    pub stop: &'a AtomicBool,
}

impl<'a> Watch<'a> {
    /// A watch that lasts until `stop` is set, and saves nothing.
    pub fn new(device: &'a Device, stop: &'a AtomicBool) -> Self {
        Self { device, save: None, duration: None, stop }
    }

    /// Adds what happens from now on to `coverage`. A device that drops off is waited for.
    pub fn run(&self, coverage: &mut Coverage, tell: &dyn Fn(Event)) -> Result<(), Error> {
        let start = Instant::now();
        let is_over = || {
            self.stop.load(Ordering::Relaxed) || self.duration.is_some_and(|limit| start.elapsed() >= limit)
        };
        coverage.add_session(Session::begin(self.device, coverage.target().package())?);
        let mut feed = Feed::open(self.device, coverage.target(), self.save)?;
        loop {
            tell(Event::Following(self.device));
            let mut tracker = Tracker::new(coverage);
            let followed = follow(&mut feed, &mut tracker, &is_over, tell);
            tracker.finish();
            let Err(error) = followed.and_then(|()| add_freeze_stacks(self.device, coverage)) else {
                return Ok(());
            };
            if matches!(error, Error::File { .. }) {
                return Err(error);
            }
            tell(Event::Lost(&error));
            coverage.note("The device was lost for a while, and what ran then is not counted.");
            feed = loop {
                if is_over() {
                    return Ok(());
                }
                thread::sleep(10 * TICK);
                if let Ok(feed) = Feed::open(self.device, coverage.target(), self.save) {
                    break feed;
                }
            };
        }
    }
}

fn follow(
    feed: &mut Feed,
    tracker: &mut Tracker,
    is_over: &dyn Fn() -> bool,
    tell: &dyn Fn(Event),
) -> Result<(), Error> {
    let (mut hits, mut crashes) = (tracker.coverage().covered(), tracker.coverage().crashes().len());
    feed.catch_up(tracker)?;
    while !is_over() {
        if !feed.pump(tracker, 10 * TICK)? {
            tracker.close_report();
        }
        feed.save(&Secrets::default())?;
        let coverage = tracker.coverage();
        coverage.hits().skip(hits).for_each(|(method, _)| tell(Event::Hit(method)));
        coverage.crashes()[crashes..].iter().for_each(|crash| tell(Event::Crash(crash)));
        (hits, crashes) = (coverage.covered(), coverage.crashes().len());
    }
    feed.catch_up(tracker).and_then(|()| feed.save(&Secrets::default()))
}
