//! Picks the technique that decides a check.
//!
//! Plain search goes first and never stops. Once it has run for a while, each reduction gets a small share of the
//! work beside it, and one that shows itself to be well ahead gets the most. Work is counted, not timed, so the same
//! technique decides on every run and at any number of threads.

use std::sync::Arc;

use super::antichain::Antichain;
use super::attempts::{Explicit, Ground, Saturation};
use super::exploration::{Answer, Exploration, Problem};
use super::minimise_specification::Minimiser;
use super::pacing::Pace;
use super::race::{Race, paused};
use super::specification::{Claim, Specification};
use super::{Counts, Options, Reduce, Technique};
use crate::compile::{Compiler, Extent, Mode, System};
use crate::eval::Result;
use crate::model::Model;
use crate::monitor::{Monitor, Progress};
use crate::reduce::{Halt, Meter, Observed, is_confluent};
use crate::tuning::{CONFLUENCE_WORK, FIRST_COMPLETION, FORCED_REPORTS, LAST_COMPLETION, PLAIN_OPENING};

/// What can be done about a specification that is a network too large to tabulate.
pub(super) enum Shortcut {
    None,
    /// The process is confluent, and no divergence could count against it.
    Deterministic,
    /// The process is deterministic unless it diverges.
    Confluent,
    Minimise(Arc<Minimiser>),
}

/// Looks at a specification before it is normalised.
pub(super) fn shortcut(
    compiler: &mut Compiler,
    specification: &Specification,
    mode: Mode,
    options: &Options,
) -> Result<Shortcut> {
    let (Some(term), Reduce::Auto | Reduce::Compose) = (specification.untabulated(), options.reduce) else {
        return Ok(Shortcut::None);
    };
    let deterministic = matches!(specification.claim, Claim::Deterministic(_));
    let system = System::new(compiler, term, mode, Extent::UNIT)?;
    let Some(network) =
        system.complete().filter(|network| network.priority.is_none() && network.leaves.len() > 1)
    else {
        return Ok(Shortcut::None);
    };
    let meter = &mut meter(CONFLUENCE_WORK, &options.monitor, Counts::default());
    let flat = Observed::new(network, |event| event, meter)?;
    if deterministic
        && options.reduce == Reduce::Auto
        && paused(is_confluent(&flat.network, meter))? == Some(true)
    {
        let may_diverge = mode.model.sees_divergence() && network.suspects().contains(&true);
        return Ok(if may_diverge { Shortcut::Confluent } else { Shortcut::Deterministic });
    }
    let model = if deterministic { Model::Traces } else { mode.model };
    let minimiser = Minimiser::new(&flat.network, model, options.monitor.clone());
    if options.reduce == Reduce::Compose {
        minimiser.work(FORCED_REPORTS)?;
    }
    Ok(Shortcut::Minimise(Arc::new(minimiser)))
}

/// Decides a problem, given the plain search of its system, not yet started. The walks of a refutation are of that
/// system, and `problem.counts` is left as the size of the search that decided.
pub(super) fn decide(problem: &mut Problem, plain: &mut Exploration) -> Result<(Answer, Technique)> {
    let technique = match problem.options.reduce {
        Reduce::Auto => return choose(problem, plain),
        Reduce::Antichain if Antichain::applies(&problem.specification) => return sift_all(problem, plain),
        Reduce::Stubborn => Technique::Stubborn,
        Reduce::Compose => Technique::Compose,
        Reduce::Symbolic if !problem.specification.sees_past_refusals() => Technique::Symbolic,
        _ => return Ok((plain.finish(problem)?, Technique::Plain)),
    };
    if let Some(answer) = complete_leaves(problem, plain)? {
        return Ok((answer, Technique::Plain));
    }
    match force(problem, plain, technique) {
        Ok(Some(answer)) => Ok((answer, technique)),
        Ok(None) | Err(Halt::Spent) => Ok((plain.finish(problem)?, Technique::Plain)),
        Err(Halt::Failed(error)) => Err(error),
    }
}

/// A meter for work beside a search that has got so far.
pub(super) fn meter(allowance: u64, monitor: &Arc<dyn Monitor>, counts: Counts) -> Meter {
    let Counts { states, transitions, plies } = counts;
    let mut meter = Meter::new(Arc::clone(monitor));
    meter.set_progress(Progress::Searching { ply: plies, states, transitions });
    meter.allow(allowance);
    meter
}

/// The answer of one reduction of the network, if it applies.
fn force(
    problem: &mut Problem,
    plain: &mut Exploration,
    technique: Technique,
) -> Result<Option<Answer>, Halt> {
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
        explicit.map(|mut explicit| explicit.finish(problem)).transpose()?
    };
    Ok(answer.map(|answer| ground.lift(&residue, answer, meter)).transpose()?)
}

/// Tabulates the leaves in full, if they are not too large. One may be unbounded, so plain search goes on meanwhile,
/// and may give the answer.
fn complete_leaves(problem: &mut Problem, plain: &mut Exploration) -> Result<Option<Answer>> {
    let (mut work, mut pace) = (FIRST_COMPLETION, Pace::default());
    while plain.system.complete().is_none() && work <= LAST_COMPLETION {
        plain.system.speculate(problem.compiler, work)?;
        plain.refresh(problem)?;
        while plain.system.complete().is_none() && pace.spent < work {
            if let Some(answer) = pace.advance(plain, problem, || (0, 0))? {
                return Ok(Some(answer));
            }
        }
        work *= 2;
    }
    Ok(None)
}

fn sift_all(problem: &mut Problem, plain: &mut Exploration) -> Result<(Answer, Technique)> {
    let mut antichain = Antichain::default();
    loop {
        antichain.sift(plain, problem)?;
        if let Some(answer) = plain.advance(problem)? {
            return Ok((answer, Technique::Antichain));
        }
    }
}

fn choose(problem: &mut Problem, plain: &mut Exploration) -> Result<(Answer, Technique)> {
    // A process that is checked for determinism is its own specification, so it must have been minimised already.
    let reducible = !matches!(problem.specification.claim, Claim::Deterministic(_))
        || problem.specification.untabulated().is_none();
    let haste = problem.compiler.haste();
    let (mut pace, mut race, mut antichain) = (Pace::default(), Race::new(), Antichain::default());
    let mut horizon = if reducible { PLAIN_OPENING / haste.pow(2) } else { u64::MAX };
    loop {
        let reach = pace.spent.saturating_add(pace.next(plain));
        if reach > horizon {
            if let Some(decided) = race.run(problem, plain, &pace, reach.saturating_mul(haste))? {
                // Plain search may have been looking for more counterexamples, and those that it has are the shortest.
                let shortest = plain.walks_to_faults(problem)?;
                if shortest.is_empty() {
                    return Ok(decided);
                }
                problem.counts = plain.counts();
                return Ok((Answer::Refuted(shortest), Technique::Plain));
            }
            horizon = reach.saturating_add(reach / 8);
        }
        // Antichains only thin the levels of plain search, so they need no search of their own.
        antichain.follow(plain);
        if antichain.is_worth_trying(plain, &pace, &problem.specification) {
            antichain.sift(plain, problem)?;
        }
        if let Some(answer) = pace.advance(plain, problem, || (0, 0))? {
            antichain.follow(plain);
            return Ok((
                answer,
                if antichain.has_skipped() { Technique::Antichain } else { Technique::Plain },
            ));
        }
    }
}
