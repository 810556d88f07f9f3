//! Picks the technique that decides a check.
//!
//! Plain search goes first and never stops. Once it has run for a while, each reduction gets a small share of the
//! work beside it, and one that shows itself to be well ahead gets the most. Work is counted, not timed, so the same
//! technique decides on every run and at any number of threads.

use std::sync::Arc;

use super::antichain::{Antichain, SIFT_WORK};
use super::attempts::{Explicit, Ground, Saturation};
use super::exploration::{Answer, Exploration, Problem};
use super::pacing::{COMPILER_WORK, Pace};
use super::race::Race;
use super::specification::Claim;
use super::{Counts, Reduce, Technique};
use crate::eval::Result;
use crate::monitor::{Monitor, Progress};
use crate::reduce::{Halt, Meter};

/// The work that plain search does alone, so that small models keep their counts and shallow bugs their shortest traces.
const OPENING: u64 = 1 << 22;
/// The compiler's work on completing the leaves, for a reduction that has been asked for.
const COMPLETION: u64 = 1 << 22;
/// Antichains that skip few pairs get one part in this many of the work.
const SIFT_SHARE: u64 = 50;

/// Decides a problem, given the plain search of its system, not yet started. The walks of a refutation are of that
/// system, and `problem.counts` is left as the size of the search that decided.
pub(super) fn decide(problem: &mut Problem, plain: &mut Exploration) -> Result<(Answer, Technique)> {
    let mut main = Main { search: plain, pace: Pace::default(), antichain: Antichain::default(), sifting: 0 };
    let technique = match problem.options.reduce {
        Reduce::None => return Ok((plain.finish(problem)?, Technique::Plain)),
        Reduce::Auto => return choose(problem, &mut main),
        Reduce::Antichain => Technique::Antichain,
        Reduce::Stubborn => Technique::Stubborn,
        Reduce::Compose => Technique::Compose,
        Reduce::Symbolic => Technique::Symbolic,
    };
    if technique == Technique::Antichain && Antichain::applies(&problem.specification) {
        loop {
            if let Some(answer) = main.advance(problem, true)? {
                return Ok((answer, technique));
            }
        }
    }
    match force(problem, plain, technique) {
        Ok(Some(answer)) => Ok((answer, technique)),
        Ok(None) | Err(Halt::Spent) => Ok((plain.finish(problem)?, Technique::Plain)),
        Err(Halt::Failed(error)) => Err(error),
    }
}

/// A meter for work beside a search that has got so far.
pub(super) fn meter(allowance: u64, monitor: &Arc<dyn Monitor>, counts: Counts) -> Meter<'_> {
    let Counts { states, transitions, plies } = counts;
    Meter::new(allowance, &**monitor, Progress::Searching { ply: plies, states, transitions })
}

/// The answer of one reduction of the network, if it applies.
fn force(
    problem: &mut Problem,
    plain: &mut Exploration,
    technique: Technique,
) -> Result<Option<Answer>, Halt> {
    if technique == Technique::Antichain
        || technique == Technique::Symbolic && problem.specification.sees_past_refusals()
    {
        return Ok(None);
    }
    plain.system.speculate(problem.compiler, COMPLETION)?;
    plain.refresh(problem)?;
    let Some(network) = plain.system.complete().filter(|network| network.priority.is_none()) else {
        return Ok(None);
    };
    let monitor = problem.options.monitor.clone();
    let meter = &mut meter(u64::MAX, &monitor, Counts::default());
    let mut ground = Ground::new(problem, network, meter)?;
    while technique == Technique::Compose && ground.composer.advance(meter)? && ground.composer.is_paying() {}
    let residue = ground.composer.residue();
    let answer = if technique == Technique::Symbolic {
        Saturation::new(problem, ground.model, residue.clone()).run(problem, meter)?
    } else {
        let explicit =
            Explicit::new(problem, ground.model, residue.clone(), technique == Technique::Stubborn)?;
        explicit.map(|mut explicit| explicit.search.finish(problem)).transpose()?
    };
    Ok(answer.map(|answer| ground.lift(&residue, answer, meter)).transpose()?)
}

fn choose(problem: &mut Problem, main: &mut Main) -> Result<(Answer, Technique)> {
    // A process that is checked for determinism is its own specification, which no reduction of the network shrinks.
    let reducible = !matches!(problem.specification.claim, Claim::Deterministic(_));
    let mut race = Race::default();
    let mut horizon = if reducible { OPENING } else { u64::MAX };
    loop {
        let reach = main.pace.spent.saturating_add(main.pace.next(main.search));
        if reach > horizon {
            if let Some(decided) = race.run(problem, main.search, &main.pace, reach)? {
                return Ok(decided);
            }
            horizon = reach.saturating_add(reach / 8);
        }
        let sift = main.pace.spent > OPENING
            && main.can_afford_sifting()
            && Antichain::applies(&problem.specification);
        if let Some(answer) = main.advance(problem, sift)? {
            return Ok((
                answer,
                if main.antichain.skipped > 0 { Technique::Antichain } else { Technique::Plain },
            ));
        }
    }
}

/// The search of the system as it was written. Antichains only thin its levels, so they need no search of their own.
struct Main<'a> {
    search: &'a mut Exploration,
    pace: Pace,
    antichain: Antichain,
    /// The work that has gone into antichains.
    sifting: u64,
}

impl Main<'_> {
    fn can_afford_sifting(&self) -> bool {
        let Antichain { sifted, skipped, .. } = self.antichain;
        let each = (self.sifting / sifted.max(1)).clamp(SIFT_WORK as u64, 64 * COMPILER_WORK);
        skipped > sifted / 8 || self.sifting + self.search.frontier() * each < self.pace.spent / SIFT_SHARE
    }

    fn advance(&mut self, problem: &mut Problem, sift: bool) -> Result<Option<Answer>> {
        if sift {
            self.search.refresh(problem)?;
        }
        self.antichain.follow(self.search);
        if sift {
            let meter = &mut meter(u64::MAX, &problem.options.monitor, self.search.counts());
            self.antichain.sift(self.search, &problem.specification, meter)?;
            self.sifting += meter.spent();
        }
        self.pace.advance(self.search, problem, || (0, 0))
    }
}
