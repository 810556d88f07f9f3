//! Compositional minimisation ([`Composer`]), of the process and of a specification that is a large network.

use super::{About, Applies, Context, Name, Schedule, Standing, Technique};
use crate::check::Reduce;
use crate::check::exploration::{Answer, Problem};
use crate::check::minimise_specification::Minimiser;
use crate::check::specification::Claim;
use crate::eval::Result;
use crate::model::Model;
use crate::monitor::{Meter, Stop};
use crate::reduce::Composer;
use crate::tuning::{FORCED_INSTALMENTS, TRIAL_SHARE};

/// Merges components, and leaves the search of what is left to [`super::residue::SmallestResidue`].
#[derive(Default)]
pub(super) struct Merging(Standing);

impl Technique for Merging {
    fn about(&self) -> About {
        let schedule = Schedule::Turns(TRIAL_SHARE);
        About { name: "merging components", forced_by: &[Reduce::Compose], schedule }
    }

    fn simplify(&mut self, problem: &mut Problem) -> Result<bool> {
        let Some(observed) = problem.specification_network()? else { return Ok(false) };
        let Problem { compiler, specification, options, .. } = problem;
        let is_determinism = matches!(specification.claim, Claim::Deterministic(_));
        let model = if is_determinism { Model::Traces } else { specification.model };
        let instalments = if options.reduce == Reduce::Compose { FORCED_INSTALMENTS } else { 0 };
        let meter = Meter::new(options.monitor.clone());
        let composer = Composer::new(&observed.network, model);
        specification.minimise_by(Minimiser::new(composer, meter, instalments, compiler.work()));
        Ok(false)
    }

    fn applies(&mut self, context: &Context) -> Applies {
        context.once_prepared()
    }

    fn advance(&mut self, context: &mut Context, meter: &mut Meter) -> Result<Option<(Answer, Name)>> {
        let is_forced = context.is_forced();
        let (prepared, problem) = context.prepared_mut();
        let advanced = prepared.composer.advance(meter);
        self.0 = Standing::ahead_if(prepared.composer.is_paying());
        // When it is forced, nothing runs beside it, so it must stop by itself once merging no longer pays.
        let goes_on = advanced? && (!is_forced || prepared.composer.is_paying());
        if !is_forced {
            prepared.search_if_smaller(problem, meter)?;
        } else if !goes_on {
            prepared.search_residue(problem, meter)?;
        }
        if goes_on { Err(Stop::Paused.into()) } else { Ok(None) }
    }

    fn standing(&self, _: &Context) -> Standing {
        self.0
    }
}
