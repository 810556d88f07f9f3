//! Compositional minimisation of a specification that is a large network, beside its lazy normalisation.
//!
//! One τ-closure can take for ever, so the normaliser gives this its share of the work between two rows. If the
//! minimising ends first, the check is paused, and starts again with the result.

use super::Trial;
use crate::clock::Instant;
use crate::eval::Result;
use crate::lts::Lts;
use crate::monitor::{Meter, Stop};
use crate::reduce::Composer;
use crate::tuning::{INSTALMENT_INTERVAL, MINIMISING_LEAD, MINIMISING_TRIAL, TELLING_GAIN};

pub(super) struct Minimiser {
    /// There is none once minimising has ended, with a table or without.
    composer: Option<Composer>,
    pub(super) table: Option<Lts>,
    meter: Meter,
    /// The work that it has earned in all, and the compiler's work when it last earned any.
    earned: u64,
    paid: u64,
    pub(super) trial: Trial,
}

impl Minimiser {
    /// Starts with some instalments in hand, when the compiler has done so much work.
    pub(super) fn new(composer: Composer, meter: Meter, instalments: u64, compiled: u64) -> Self {
        let (name, result) = ("minimising the specification", "unfinished".into());
        let trial = Trial { name, work: 0, time: Default::default(), result };
        let (composer, earned) = (Some(composer), instalments * MINIMISING_TRIAL);
        Self { composer, table: None, meter, earned, paid: compiled, trial }
    }

    /// Does its share beside the compiler's work so far. Once there is a table, it pauses the caller.
    pub(super) fn keep_up(&mut self, compiled: u64) -> Result<()> {
        if let Some(composer) = &mut self.composer {
            let instalments = (compiled - self.paid) / INSTALMENT_INTERVAL;
            if instalments == 0 && self.meter.spent() > 0 {
                return Ok(());
            }
            self.paid += instalments * INSTALMENT_INTERVAL;
            self.earned +=
                instalments * if composer.gain() > TELLING_GAIN { MINIMISING_LEAD } else { MINIMISING_TRIAL };
            let Some(allowance @ 1..) = self.earned.checked_sub(self.meter.spent()) else { return Ok(()) };
            self.meter.allow(allowance);
            let start = Instant::now();
            let minimised = composer.minimise_whole(&mut self.meter);
            (self.trial.work, self.trial.time) = (self.meter.spent(), self.trial.time + start.elapsed());
            match minimised {
                Ok(table) => (self.composer, self.table) = (None, table),
                Err(error) => return if error.is_pause() { Ok(()) } else { Err(error) },
            }
            let result =
                if self.table.is_some() { "finished, and the check started again" } else { "gave up" };
            self.trial.result = result.into();
        }
        if self.table.is_some() { Err(Stop::Paused.into()) } else { Ok(()) }
    }
}
