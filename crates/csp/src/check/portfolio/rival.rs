//! In a check of determinism, the search of pairs runs beside the race. The race needs the normal form, of which one node
//! can take for ever, so it is cut short when its share is used up.

use std::time::Duration;

use super::Decision;
use crate::check::determinism::{Ending, Pairs, Refutation};
use crate::check::exploration::Problem;
use crate::check::{Phase, Technique, Trial};
use crate::clock::Instant;
use crate::eval::Result;
use crate::tuning::{PAIRS_SHARE, PLAIN_OPENING};

#[derive(Default)]
pub(super) struct Rival {
    is_started: bool,
    pairs: Option<Pairs>,
    /// This is held back for one turn of the race, so that a shallow fault still gets its shortest trace.
    refutation: Option<Refutation>,
    trial: Option<Trial>,
}

impl Rival {
    pub(super) fn ended() -> Self {
        Self { is_started: true, ..Self::default() }
    }

    pub(super) fn is_running(&self) -> bool {
        self.pairs.is_some()
    }

    pub(super) fn has_refuted(&self) -> bool {
        self.refutation.is_some()
    }

    /// Works until it has done about `limit` in all. It gives its proof if it has one, and the limit of the race.
    pub(super) fn take_turn(&mut self, problem: &mut Problem, limit: u64) -> Result<(Option<Decision>, u64)> {
        let start = Instant::now();
        if !std::mem::replace(&mut self.is_started, true) {
            problem.recorder.enter(Phase::Compiling);
            self.pairs = Pairs::new(problem)?;
        }
        // Once the process has been minimised, its normal form is cheap and every technique applies.
        self.pairs.take_if(|_| Pairs::subject(problem).is_none());
        let Some(pairs) = &mut self.pairs else { return Ok((None, limit)) };
        problem.recorder.enter(Phase::Searching);
        let mut ending = Ok(None);
        while matches!(ending, Ok(None)) && pairs.work < limit {
            ending = pairs.advance(problem);
        }
        let new =
            || Trial { name: "search of pairs", work: 0, time: Duration::ZERO, result: "unfinished".into() };
        let trial = self.trial.get_or_insert_with(new);
        (trial.work, trial.time) = (pairs.work, trial.time + start.elapsed());
        let share = match ending? {
            None if pairs.has_branched() => limit / PAIRS_SHARE,
            None => 0,
            Some(Ending::Proved) => {
                let technique = if pairs.has_branched() { Technique::Pairs } else { Technique::Plain };
                self.note_decided(problem, technique);
                return Ok((Some(None), 0));
            }
            Some(Ending::Refuted(refutation)) => {
                self.refutation = Some(refutation);
                if pairs.is_lasting() { PLAIN_OPENING / problem.compiler.haste().pow(2) } else { 0 }
            }
            Some(Ending::GaveUp) => {
                (self.pairs, trial.result) = (None, "finished, with no verdict of its own".into());
                return Ok((None, limit));
            }
        };
        problem.compiler.note_rival();
        Ok((None, share))
    }

    /// The decision that its refutation makes, if it has one.
    pub(super) fn conclude(&mut self, problem: &mut Problem) -> Result<Option<Decision>> {
        let Some(refutation) = self.refutation.take() else { return Ok(None) };
        self.note_decided(problem, Technique::Pairs);
        problem.compiler.allow(None);
        let pairs = self.pairs.take().expect("it has made the refutation");
        Ok(Some(Some(pairs.conclude(problem, refutation)?)))
    }

    fn note_decided(&mut self, problem: &mut Problem, technique: Technique) {
        self.trial.iter_mut().for_each(|trial| trial.result = "decided".into());
        problem.technique = technique;
        problem.recorder.profile.reason = "the search of pairs ended first".into();
    }

    /// Adds its line to the profile.
    pub(super) fn record(&mut self, problem: &mut Problem) {
        problem.recorder.profile.trials.extend(self.trial.take());
    }
}
