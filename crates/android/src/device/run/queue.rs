//! The jobs of one round, which the devices share. A job whose device is lost goes back for another to take.

use std::{
    collections::VecDeque,
    sync::{Mutex, MutexGuard, PoisonError},
};

use super::results::Work;

#[derive(Clone, Debug)]
pub struct Job {
    pub name: String,
    /// For a run of Monkey: its number, and the seconds that the round has left.
    pub monkey: Option<(usize, f64)>,
    /// How often a device was lost under it.
    pub losses: u32,
}

impl Job {
    /// The run of Monkey that follows `releases_made` earlier ones, if there is time for one.
    pub fn monkey(releases_made: usize, seconds: f64) -> Option<Self> {
        let number = releases_made + 1;
        let job = Self { name: format!("monkey {number}"), monkey: Some((number, seconds)), losses: 0 };
        (seconds > 0.0 || releases_made == 0).then_some(job)
    }
}

pub struct Queue(Mutex<State>);

struct State {
    waiting: VecDeque<Job>,
    running: usize,
    is_abandoned: bool,
}

impl Queue {
    pub fn new(work: Work) -> Self {
        let waiting = match work {
            Work::Tests(tests) => {
                tests.into_iter().map(|name| Job { name, monkey: None, losses: 0 }).collect()
            }
            Work::Monkey { releases_made, seconds } => {
                Job::monkey(releases_made, seconds).into_iter().collect()
            }
        };
        Self(Mutex::new(State { waiting, running: 0, is_abandoned: false }))
    }

    /// The next job, if one is waiting just now. It must be given back through [`finish`](Self::finish).
    pub fn take(&self) -> Option<Job> {
        let mut state = self.state();
        let job = state.waiting.pop_front()?;
        state.running += 1;
        Some(job)
    }

    /// Marks a job as finished. A job that follows from it, such as a retry, goes to the front of the queue.
    pub fn finish(&self, next: Option<Job>) {
        let mut state = self.state();
        state.running -= 1;
        next.into_iter().for_each(|job| state.waiting.push_front(job));
    }

    /// Tells every device to take no more.
    pub fn abandon(&self) {
        self.state().is_abandoned = true;
    }

    /// Whether no job is left, and none can come back.
    pub fn is_over(&self) -> bool {
        let state = self.state();
        state.is_abandoned || state.waiting.is_empty() && state.running == 0
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
