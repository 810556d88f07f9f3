//! What an exploration found, as the command prints it.

use std::fmt;

use serde::Serialize;

use super::{Learnt, Links, map::Map};
use crate::{
    device::coverage::{Coverage, Crash, Session},
    text::{inert, units::counted},
};

/// Why an exploration ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    /// Every input that it could reach has been tried.
    Exhausted,
    /// Its events are spent.
    Events,
    /// Its time is up.
    Time,
    /// It was stopped.
    Stopped,
    /// The device was lost, and did not come back.
    Lost,
    /// The app shows no screen when it is started.
    NoScreen,
}

/// A screen that was seen on the device.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SeenScreen {
    /// The name of its page object.
    pub page: String,
    /// Its activity, as `package/class`.
    pub window: String,
    /// Its selected tab, or else its first text that is on no button.
    pub title: String,
}

/// What is known of a build after an exploration, with what earlier ones into the same folder learnt.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Exploration {
    /// Why it ended.
    pub ending: Ending,
    /// The events of this exploration alone.
    pub events: usize,
    /// The device.
    pub device: Session,
    /// The screens, in the order found.
    pub screens: Vec<SeenScreen>,
    /// The links of the page objects, by their source.
    pub links: Links,
    /// The number of methods to cover.
    pub changed_methods: usize,
    /// Those that ran, in the order met.
    pub covered: Vec<String>,
    /// How many of the first of those ran as the app first opened.
    pub covered_on_opening: usize,
    /// The number of scenarios that were written.
    pub scenarios: usize,
    /// The app's distinct crashes and freezes, each with the fewest steps that led to it.
    pub crashes: Vec<Crash>,
}

impl Exploration {
    pub(super) fn new(map: &Map, learnt: &Learnt, ending: Ending, events: usize, device: Session) -> Self {
        let target = &map.subject.change;
        let mut coverage = Coverage::new(target);
        map.crashes.iter().for_each(|crash| coverage.add_crash(crash.clone()));
        let screens = map.screens.iter().zip(&learnt.pages).map(|(screen, &page)| SeenScreen {
            page: learnt.outline.name(page),
            window: screen.looks[0].window.clone(),
            title: screen.title.clone(),
        });
        Self {
            ending,
            events,
            device,
            screens: screens.collect(),
            links: learnt.links,
            changed_methods: target.len(),
            covered: map
                .findings
                .values()
                .flatten()
                .map(|&method| target.descriptor(method).into())
                .collect(),
            covered_on_opening: map.findings.get(&0).map_or(0, Vec::len),
            scenarios: learnt.scenarios.len(),
            crashes: coverage.crashes().to_vec(),
        }
    }

    /// Whether it ended by itself, having explored the app.
    pub fn is_finished(&self) -> bool {
        matches!(self.ending, Ending::Exhausted | Ending::Events | Ending::Time)
    }
}

impl fmt::Display for Exploration {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.crashes.iter().try_for_each(|crash| writeln!(out, "{crash}"))?;
        Session::warning(std::slice::from_ref(&self.device))
            .iter()
            .try_for_each(|it| writeln!(out, "{it}"))?;
        self.screens.iter().try_for_each(|screen| writeln!(out, "screen {}", inert(&screen.page)))?;
        let Links { predicted, confirmed, seen, contradicted } = self.links;
        writeln!(
            out,
            "links: {seen} seen, {confirmed} predicted and seen, {predicted} only predicted; {contradicted} contradicted and left out"
        )?;
        let why = match self.ending {
            Ending::Exhausted => "nothing is left to try",
            Ending::Events => "the events are spent, and the same command goes on",
            Ending::Time => "the time is up, and the same command goes on",
            Ending::Stopped => "it was stopped, and the same command goes on",
            Ending::Lost => "the device was lost, and the same command goes on",
            Ending::NoScreen => "the app shows no screen when it is started",
        };
        let [screens, scenarios, events] =
            [(self.screens.len(), "screen"), (self.scenarios, "scenario"), (self.events, "event")]
                .map(|(count, noun)| counted(count as u64, noun));
        let (covered, all) = (self.covered.len(), self.changed_methods);
        writeln!(out, "{screens}, {covered} of {all} changed methods and {scenarios} after {events}: {why}")
    }
}
