//! Two ways to a small table of a specification that is a large network, beside its lazy normalisation: compositional
//! minimisation, and the subset construction on decision diagrams.
//!
//! One τ-closure can take for ever, so the normaliser gives them their share of the work between two rows. If one of
//! them ends first, the check is paused, and starts again with the result.

use super::{Technique, Trial};
use crate::clock::Instant;
use crate::compile::Compiler;
use crate::eval::Result;
use crate::lts::Lts;
use crate::model::Model;
use crate::monitor::{Meter, Stop};
use crate::reduce::{Composer, Symbolic};
use crate::tuning::{
    DIAGRAMS_INSTALMENT, DIAGRAMS_LEAD, INSTALMENT_INTERVAL, MINIMISING_LEAD, MINIMISING_TRIAL, TELLING_GAIN,
};

pub(super) struct Minimiser {
    /// There is none once it has given up.
    composer: Option<Composer>,
    composing: Account,
    diagrams: Diagrams,
    determinising: Account,
    /// The compiler's work when the last instalment was paid.
    paid: u64,
    pub(super) table: Option<Lts>,
    /// The technique that made the table.
    pub(super) technique: Technique,
    pub(super) trial: Trial,
}

enum Diagrams {
    /// They start on the network that is left once its leaves have been minimised.
    Waiting,
    Running(Box<Symbolic>),
    Ended,
}

/// The work that one way has done, and has earned in all.
struct Account {
    meter: Meter,
    earned: u64,
}

impl Account {
    /// Does some work with what is left, unless that is too little. There is no result if the work has paused.
    fn spend<T>(&mut self, work: impl FnOnce(&mut Meter) -> Result<T>) -> Result<Option<T>> {
        // A pause loses the step in hand, so the turns grow with the work so far.
        let allowance = self.earned.saturating_sub(self.meter.spent());
        if allowance <= self.meter.spent() / 16 {
            return Ok(None);
        }
        self.meter.allow(allowance);
        match work(&mut self.meter) {
            Err(error) if error.is_pause() => Ok(None),
            done => done.map(Some),
        }
    }
}

impl Minimiser {
    /// Starts with some instalments in hand for the composer, when the compiler has done so much work.
    pub(super) fn new(composer: Composer, meter: Meter, instalments: u64, compiled: u64) -> Self {
        let (name, result) = ("minimising the specification", "unfinished".into());
        Self {
            composer: Some(composer),
            determinising: Account { meter: meter.fork(), earned: 0 },
            composing: Account { meter, earned: instalments * MINIMISING_TRIAL },
            diagrams: Diagrams::Waiting,
            paid: compiled,
            table: None,
            technique: Technique::Compose,
            trial: Trial { name, work: 0, time: Default::default(), result },
        }
    }

    /// Does its share beside the compiler's work so far. Once there is a table that keeps what `model` sees, it pauses
    /// the caller.
    pub(super) fn keep_up(&mut self, compiler: &Compiler, model: Model) -> Result<()> {
        let interval = INSTALMENT_INTERVAL / compiler.haste().isqrt();
        let instalments = (compiler.work() - self.paid) / interval;
        let has_head_start = self.composing.earned > 0 && self.trial.work == 0;
        if self.table.is_none() && (instalments > 0 || has_head_start) {
            self.paid += instalments * interval;
            let start = Instant::now();
            let worked = self.determinise(instalments, model).and_then(|()| self.compose(instalments));
            self.trial.work = self.composing.meter.spent() + self.determinising.meter.spent();
            self.trial.time += start.elapsed();
            worked?;
            self.trial.result = match (&self.table, &self.composer, &self.diagrams) {
                (Some(_), ..) if self.technique == Technique::Symbolic => {
                    "finished by decision diagrams, and the check started again"
                }
                (Some(_), ..) => "finished by merging components, and the check started again",
                (None, None, Diagrams::Ended) => "gave up",
                _ => "unfinished",
            }
            .into();
        }
        if self.table.is_some() { Err(Stop::Paused.into()) } else { Ok(()) }
    }

    fn compose(&mut self, instalments: u64) -> Result<()> {
        let (Some(composer), None) = (&mut self.composer, &self.table) else { return Ok(()) };
        self.composing.earned +=
            instalments * if composer.gain() > TELLING_GAIN { MINIMISING_LEAD } else { MINIMISING_TRIAL };
        if let Some(table) = self.composing.spend(|meter| composer.minimise_whole(meter))? {
            (self.composer, self.table) = (None, table);
        }
        Ok(())
    }

    fn determinise(&mut self, instalments: u64, model: Model) -> Result<()> {
        let rate = if let Diagrams::Running(symbolic) = &mut self.diagrams { symbolic.rate() } else { 0.0 };
        self.determinising.earned +=
            instalments * ((rate * DIAGRAMS_INSTALMENT) as u64).clamp(MINIMISING_TRIAL, DIAGRAMS_LEAD);
        if let (Diagrams::Waiting, Some(composer)) = (&self.diagrams, &mut self.composer)
            && self.determinising.spend(|meter| composer.tidy(meter))?.is_some()
        {
            let symbolic = Symbolic::determinising(composer.residue().network, model);
            self.diagrams =
                symbolic.map_or(Diagrams::Ended, |symbolic| Diagrams::Running(Box::new(symbolic)));
        }
        if let Diagrams::Running(symbolic) = &mut self.diagrams
            && let Some(table) = self.determinising.spend(|meter| symbolic.determinise(model, meter))?
        {
            self.technique = if table.is_some() { Technique::Symbolic } else { self.technique };
            (self.diagrams, self.table) = (Diagrams::Ended, table);
        }
        Ok(())
    }
}
