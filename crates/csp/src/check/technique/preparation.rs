//! What the reductions of a network need first: its leaves tabulated in full, and its events as the claim sees them.
//! Unless a reduction is forced, the leaves are then minimised, and the merges that add no states are made.

use super::residue::ResidueSearch;
use super::{About, Applies, Context, Name, Schedule, Standing, Technique};
use crate::check::exploration::{Answer, Problem};
use crate::check::goal::Goal;
use crate::check::specification::Claim;
use crate::check::{Counts, Reduce};
use crate::compile::Walk;
use crate::eval::Result;
use crate::model::Model;
use crate::monitor::{Meter, Stop};
use crate::reduce::{Composer, Observed, Residue};
use crate::tuning::{
    COMPILER_WORK, EAGER_TABULATION, FORCED_TABULATION, HOPELESS_GROWTH, PREPARING_SHARE, WORTHWHILE_GAIN,
};

/// The network as the claim sees it, and how far it has been minimised.
pub(super) struct Prepared {
    /// The coarsest model that keeps the answer.
    pub(super) model: Model,
    observed: Observed,
    pub(super) composer: Composer,
    /// What was left of the network when preparation ended.
    pub(super) first: Residue,
    /// A search of the smallest residue so far, and the logarithm of the factor that it should save.
    pub(super) smallest: Option<ResidueSearch>,
    pub(super) smallest_gain: f64,
}

impl Prepared {
    /// The walk of the original network that a walk of a residue stands for.
    pub(super) fn lift(&self, residue: &Residue, walk: &Walk, meter: &mut Meter) -> Result<Walk> {
        Ok(self.observed.lift(&self.composer.lift(residue, walk, meter)?))
    }
}

#[derive(Default)]
pub(super) struct Preparation {
    tabulating: u64,
    started: Option<(Model, Observed, Composer)>,
}

impl Preparation {
    /// A leaf may be unbounded, so plain search goes on meanwhile even when a reduction is forced.
    fn tabulate(&mut self, context: &mut Context, meter: &mut Meter) -> Result<()> {
        let before = context.problem.compiler.work();
        let is_renumbered = context
            .plain
            .system
            .complete_leaves(context.problem.compiler, meter.remaining() / COMPILER_WORK)?;
        self.tabulating += meter.remaining();
        meter.charge(((context.problem.compiler.work() - before) * COMPILER_WORK) as usize)?;
        if context.is_forced() || is_renumbered {
            context.plain.refresh(context.problem)?;
        }
        Ok(())
    }
}

impl Technique for Preparation {
    fn about(&self) -> About {
        let forced_by =
            &[Reduce::Stubborn, Reduce::Compose, Reduce::Symbolic, Reduce::Symmetry, Reduce::Movers];
        About { name: "preparing the network", forced_by, schedule: Schedule::Turns(PREPARING_SHARE) }
    }

    fn applies(&mut self, _: &Context) -> Applies {
        Applies::Yes
    }

    fn advance(&mut self, context: &mut Context, meter: &mut Meter) -> Result<Option<(Answer, Name)>> {
        let decline = |context: &mut Context, reason| {
            context.prepared = Err(Applies::No(reason));
            Ok(None)
        };
        let Some(network) = context.plain.system.complete() else {
            if context.is_forced() && self.tabulating > FORCED_TABULATION {
                return decline(context, "a component is too large to tabulate");
            }
            self.tabulate(context, meter)?;
            return Err(Stop::Paused.into());
        };
        if network.is_chased() {
            return decline(context, "the process has a large chase");
        }
        let (.., composer) = match &mut self.started {
            Some(started) => started,
            none => {
                let Problem { specification, compiler, .. } = &*context.problem;
                let goal = Goal::new(specification, network);
                if !context.is_forced() {
                    if specification.claim == Claim::DivergenceFree
                        && !goal.model.sees_divergence()
                        && !network.may_err(&compiler.evaluator)
                    {
                        // The leaves alone show that there is no τ-cycle.
                        context.problem.counts = Counts::default();
                        return Ok(Some((Answer::Holds, Name::Compose)));
                    }
                    if network.leaves.len() == 1 {
                        return decline(context, "the process has one component");
                    }
                }
                let observed = Observed::new(network, |event| goal.shown(event), meter)?
                    .without_implied_guards(meter)?;
                let composer = Composer::new(&observed.network, goal.model);
                none.insert((goal.model, observed, composer))
            }
        };
        if !context.is_forced() {
            composer.tidy(meter)?;
        }
        let (model, observed, composer) = self.started.take().expect("it was started above");
        let first = composer.residue();
        let mut prepared = Prepared { model, observed, composer, first, smallest: None, smallest_gain: 0.0 };
        prepared.search_if_smaller(context.problem, meter)?;
        context.prepared = Ok(prepared);
        Ok(None)
    }

    fn standing(&self, context: &Context) -> Standing {
        let gain = self.started.as_ref().map_or(0.0, |(.., composer)| composer.gain());
        match context.plain.system.complete() {
            _ if context.is_forced() || gain > 2.0 * WORTHWHILE_GAIN => Standing::Ahead,
            Some(_) => Standing::Starting,
            None if self.tabulating < EAGER_TABULATION
                && context.will_exceed(HOPELESS_GROWTH * context.plain.pace.spent) =>
            {
                Standing::Starting
            }
            None => Standing::Unproven,
        }
    }
}
