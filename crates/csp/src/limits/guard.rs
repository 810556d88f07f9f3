//! The monitor that holds one task to its limits, and says how far a stopped task got.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::memory::{self, Usage};
use super::{Limits, Reading};
use crate::clock::Instant;
use crate::monitor::{Limit, Monitor, Progress, Stop};
use crate::text::units::{counted, grouped, size};

/// How the reason for a stop ends if nothing had reported any states. The evaluator then adds a name.
pub(crate) const WHILE_EVALUATING: &str = "while evaluating";

/// How old a reading of memory may be. Tasks shorter than this never pay for one.
const SAMPLE_INTERVAL: Duration = Duration::from_millis(5);

/// How many bytes may be reserved on the strength of an earlier reading.
const SAMPLE_BYTES: u64 = 4 << 20;

const SHOW_INTERVAL: Duration = Duration::from_millis(200);

/// The monitor of one task. [`Limits::guard`] makes one.
pub struct Guard {
    limits: Limits,
    task: String,
    start: Instant,
    seen: Mutex<Seen>,
}

/// What a guard has heard, with times from the start of its task.
#[derive(Default)]
struct Seen {
    /// The ply and the states of the search.
    search: Option<(u64, u64)>,
    component: Option<Growth>,
    sampled: Duration,
    reserved: u64,
    shown: Duration,
    resident: u64,
    has_released: bool,
    out_of_memory: bool,
}

struct Growth {
    name: String,
    states: u64,
    at: Duration,
}

impl Guard {
    pub(super) fn new(limits: Limits, task: &str) -> Self {
        let start = limits.start.unwrap_or_else(Instant::now);
        Self { limits, task: task.to_owned(), start, seen: Mutex::default() }
    }

    /// Whether it stopped its task for want of memory.
    #[doc(hidden)]
    pub fn out_of_memory(&self) -> bool {
        self.seen().out_of_memory
    }

    /// The bytes that the process held at the last reading, or 0 if the task was too short for one.
    #[doc(hidden)]
    pub fn resident(&self) -> u64 {
        self.seen().resident
    }

    /// Whether the process held over half of the memory limit at the last reading.
    #[doc(hidden)]
    pub fn memory_is_short(&self) -> bool {
        let resident = self.resident();
        resident > 0 && resident > self.limits.memory() / 2
    }

    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds to a stop how far the task got, and what would have let it go on.
    fn stopped(&self, seen: &Seen, stop: Stop, now: Duration) -> Stop {
        let disk_would_help =
            self.limits.scratch.is_none() && seen.search.is_some() && seen.growing(now).is_none();
        match seen.stopped(stop, now) {
            Stop::Limit(Limit::Memory, reason) if disk_would_help => {
                Stop::Limit(Limit::Memory, reason + "; with --scratch DIR a search keeps its states on disk")
            }
            stop => stop,
        }
    }

    /// The first limit that has been passed.
    fn breach(&self, seen: &mut Seen, states: u64, now: Duration) -> Option<Stop> {
        if self.limits.interrupted() {
            return Some(Stop::Cancelled("interrupted".to_owned()));
        }
        if let Some(timeout) = self.limits.timeout.filter(|&timeout| now > timeout) {
            return Some(Stop::Limit(
                Limit::Time,
                format!("reached the time limit of {} s", timeout.as_secs_f64()),
            ));
        }
        if let Some(most) = self.limits.max_states.filter(|&most| states > most) {
            return Some(Stop::Limit(
                Limit::States,
                format!("reached the limit of {}", counted(most, "state")),
            ));
        }
        (now >= seen.sampled + SAMPLE_INTERVAL).then(|| self.memory_breach(seen, 0, now))?
    }

    fn memory_breach(&self, seen: &mut Seen, wanted: u64, now: Duration) -> Option<Stop> {
        let Usage { resident, mapped } = memory::usage();
        (seen.sampled, seen.reserved, seen.resident) = (now, 0, resident);
        let breach = if resident.saturating_add(wanted) > self.limits.usable_memory() {
            format!("reached the memory limit of {}", size(self.limits.memory()))
        } else if mapped.saturating_add(wanted) > memory::addressable() {
            "reached the memory limit that `ulimit -v` sets".to_owned()
        } else {
            return None;
        };
        // What earlier tasks have freed may still be counted.
        if !std::mem::replace(&mut seen.has_released, true) {
            memory::release();
            return self.memory_breach(seen, wanted, now);
        }
        seen.out_of_memory = true;
        Some(Stop::Limit(Limit::Memory, breach))
    }
}

impl Seen {
    /// Takes note of progress, and gives its count of states.
    fn note(&mut self, progress: Progress<'_>, now: Duration) -> u64 {
        match progress {
            Progress::Compiling { component, states } => {
                // Of the components that are still growing, the largest is to blame.
                if self.growing(now).is_none_or(|largest| states >= largest.states) {
                    self.component = Some(Growth { name: component.to_owned(), states, at: now });
                }
                states
            }
            Progress::Searching { ply, states, .. } => {
                self.search = Some((ply, states));
                states
            }
            _ => 0,
        }
    }

    fn growing(&self, now: Duration) -> Option<&Growth> {
        self.component.as_ref().filter(|growth| now <= growth.at * 2 + SAMPLE_INTERVAL)
    }

    /// Adds to a stop how far the task got.
    fn stopped(&self, mut stop: Stop, now: Duration) -> Stop {
        let reach = match (self.search, self.growing(now)) {
            (Some((ply, states)), _) => {
                format!("at ply {}, after {}", grouped(ply), counted(states, "state"))
            }
            (None, Some(_)) => "while compiling".to_owned(),
            (None, None) => WHILE_EVALUATING.to_owned(),
        };
        let growth = self.growing(now).map(|Growth { name, states, .. }| {
            format!("; {name} was growing, and had {}", counted(*states, "state"))
        });
        if let Stop::Limit(_, reason) | Stop::Cancelled(reason) = &mut stop {
            *reason = format!("{reason} {reach}{}", growth.unwrap_or_default());
        }
        stop
    }
}

impl Monitor for Guard {
    fn observe(&self, progress: Progress<'_>) -> Result<(), Stop> {
        let (mut seen, now) = (self.seen(), self.start.elapsed());
        let states = seen.note(progress, now);
        if let Some(breach) = self.breach(&mut seen, states, now) {
            return Err(self.stopped(&seen, breach, now));
        }
        if let Some(spectator) = self.limits.spectator.as_ref().filter(|_| now >= seen.shown + SHOW_INTERVAL)
        {
            seen.shown = now;
            let growth = seen.growing(now);
            spectator.show(Reading {
                task: &self.task,
                ply: seen.search.map(|(ply, _)| ply),
                states: seen
                    .search
                    .map(|(_, states)| states)
                    .or(growth.map(|growth| growth.states))
                    .unwrap_or(0),
                growing: growth.map(|growth| growth.name.as_str()),
                elapsed: now,
                memory: seen.resident,
            });
        }
        Ok(())
    }

    fn reserve(&self, bytes: usize) -> Result<(), Stop> {
        let (mut seen, now) = (self.seen(), self.start.elapsed());
        seen.reserved = seen.reserved.saturating_add(bytes as u64);
        if seen.reserved < SAMPLE_BYTES {
            return Ok(());
        }
        match self.memory_breach(&mut seen, bytes as u64, now) {
            Some(breach) => Err(self.stopped(&seen, breach, now)),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stop_says_how_far_the_task_got_and_what_was_growing() {
        let mut seen = Seen::default();
        let at = Duration::from_secs;
        seen.note(Progress::Compiling { component: "Count(0)", states: 9000 }, at(3));
        seen.note(Progress::Compiling { component: "Small", states: 4 }, at(4));
        seen.note(Progress::Searching { ply: 7, states: 1204, transitions: 0 }, at(4));
        assert_eq!(
            seen.stopped(Stop::Cancelled("stopped".into()), at(5)).reason(),
            "stopped at ply 7, after 1,204 states; Count(0) was growing, and had 9,000 states"
        );
        assert_eq!(
            seen.stopped(Stop::Cancelled("stopped".into()), at(60)).reason(),
            "stopped at ply 7, after 1,204 states"
        );
    }

    #[test]
    fn a_block_that_would_pass_the_memory_limit_is_refused() {
        let guard = Limits { max_memory: Some(1 << 40), ..Limits::default() }.guard("task");
        assert_eq!(guard.reserve(8 << 20), Ok(()));
        assert!(guard.reserve(usize::MAX).is_err() && guard.out_of_memory());
    }

    #[test]
    fn a_search_that_runs_out_of_memory_names_the_scratch_folder_unless_it_has_one() {
        for scratch in [None, Some("states".into())] {
            let guard = Limits::default().with_scratch(scratch.clone()).guard("task");
            guard.observe(Progress::Searching { ply: 1, states: 2, transitions: 1 }).unwrap();
            assert_eq!(
                guard.reserve(usize::MAX).unwrap_err().reason().contains("--scratch"),
                scratch.is_none()
            );
        }
    }
}
