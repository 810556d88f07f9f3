//! Compositional minimisation of a specification that is a large network.
//!
//! The specification is normalised lazily, as ever, and is minimised a little each time that the compiler reports
//! its progress. That is the only chance, since one τ-closure can take for ever. If the minimising ends first, it
//! stops the check, which then starts again with the table.

use std::sync::{Arc, Mutex};

use crate::compile::Network;
use crate::lts::Lts;
use crate::model::Model;
use crate::monitor::{Monitor, Progress, Stop};
use crate::reduce::{Composer, Halt, Meter};
use crate::tuning::{MINIMISING_LEAD, MINIMISING_TRIAL, TELLING_GAIN};

/// A monitor for the compiler, which minimises a network meanwhile.
pub(super) struct Minimiser {
    monitor: Arc<dyn Monitor>,
    stage: Mutex<Stage>,
}

enum Stage {
    /// With the work that it may still do.
    Merging(Box<Composer>, i64),
    Ended(Option<Arc<Lts>>),
}

impl Minimiser {
    /// Starts on a flat network.
    pub(super) fn new(network: &Arc<Network>, model: Model, monitor: Arc<dyn Monitor>) -> Self {
        Self { monitor, stage: Mutex::new(Stage::Merging(Box::new(Composer::new(network, model)), 0)) }
    }

    /// The table, once it has been made.
    pub(super) fn table(&self) -> Option<Arc<Lts>> {
        match &*self.stage.lock().expect("no report panics") {
            Stage::Merging(..) => None,
            Stage::Ended(table) => table.clone(),
        }
    }

    /// Does so many reports' worth of work.
    pub(super) fn work(&self, reports: i64) -> Result<(), Stop> {
        let mut stage = self.stage.lock().expect("no report panics");
        let Stage::Merging(composer, credit) = &mut *stage else { return Ok(()) };
        *credit += reports * if composer.gain() > TELLING_GAIN { MINIMISING_LEAD } else { MINIMISING_TRIAL };
        let Ok(allowance) = u64::try_from(*credit) else { return Ok(()) };
        let mut meter = Meter::new(Arc::clone(&self.monitor));
        meter.allow(allowance);
        match composer.minimise_whole(&mut meter) {
            Ok(table) => *stage = Stage::Ended(table.map(Arc::new)),
            Err(Halt::Spent) => *credit -= meter.spent() as i64,
            Err(Halt::Failed(error)) => return error.cause().map(drop).map_err(Stop::clone),
        }
        Ok(())
    }
}

impl Monitor for Minimiser {
    fn observe(&self, progress: Progress<'_>) -> Result<(), Stop> {
        self.monitor.observe(progress)?;
        if matches!(progress, Progress::Compiling { .. }) {
            self.work(1)?;
        }
        self.table().map_or(Ok(()), |_| Err(Stop::Paused))
    }

    fn reserve(&self, bytes: usize) -> Result<(), Stop> {
        self.monitor.reserve(bytes)
    }
}
