//! The machines of compressions, `chase`, `prioritise` and the watchdogs.

use std::sync::Arc;

use super::explorer::Explorer;
use super::machine::Source;
use super::{Compiler, Mode};
use crate::eval::{Result, Term, TermId, Wrapper};
use crate::lts::{
    Compression, Lts, Normaliser, compress, failure_watchdog, normalise_keeping_divergence, trace_watchdog,
};
use crate::model::Model;

/// Whether a wrapper keeps the meaning of its argument.
pub(super) fn is_transparent(wrapper: Wrapper) -> bool {
    match wrapper {
        Wrapper::Compress(compression) => compression != Compression::Deter,
        wrapper => matches!(wrapper, Wrapper::LazyEnumerate | Wrapper::LazyNormal),
    }
}

/// Whether a compression turns every τ into a label.
fn removes_taus(wrapper: Wrapper) -> bool {
    matches!(wrapper, Wrapper::LazyNormal | Wrapper::Compress(Compression::Normal | Compression::Diamond))
}

impl Compiler {
    /// The argument of a canonical term, if that is a compression which is left out: where it is reached from
    /// within itself, or under `chase`, whose choices it would change, unless it leaves no τ to choose.
    pub(super) fn uncompressed(&self, term: TermId, mode: Mode) -> Option<TermId> {
        let &Term::Wrap(wrapper, inner) = self.evaluator.term(term) else { return None };
        let is_skipped =
            mode.keeps_steps || mode.chased && (!removes_taus(wrapper) || mode.model.sees_past_refusals());
        (is_transparent(wrapper) && (is_skipped || self.building.contains(&term))).then_some(inner)
    }

    /// The rows of `wrapper(inner)`, and where to get those that are missing.
    pub(super) fn wrap(
        &mut self,
        written: TermId,
        wrapper: Wrapper,
        inner: TermId,
        mode: Mode,
    ) -> Result<(Arc<Lts>, Source)> {
        let within = |model| Mode::new(model, mode.minimise);
        let explored = |explorer| (Arc::default(), Source::Explored(Box::new(explorer)));
        let table = match wrapper {
            Wrapper::Prioritise(_) => return Explorer::of(self, written, mode).map(explored),
            Wrapper::Chase => return Explorer::chasing(self, inner, mode.model).map(explored),
            _ if mode.chased && removes_taus(wrapper) => {
                let lts = self.whole(inner, within(Model::RefusalTestingDivergences))?;
                Arc::new(normalise_keeping_divergence(&lts, &mut self.meter_for(written))?)
            }
            Wrapper::LazyNormal if !mode.model.sees_past_refusals() => {
                let normaliser = Box::new(Normaliser::new(mode.model));
                return Ok((Arc::default(), Source::Normal(normaliser, self.machine(inner, mode)?)));
            }
            Wrapper::LazyNormal | Wrapper::LazyEnumerate => {
                return Explorer::of(self, inner, mode).map(explored);
            }
            Wrapper::Compress(Compression::Deter) => {
                let (lts, model) =
                    (self.whole(inner, within(Model::FailuresDivergences))?, Model::FailuresDivergences);
                compress(&lts, Compression::Deter, model, &mut self.meter_for(written))?.map_or(lts, Arc::new)
            }
            Wrapper::Compress(compression) => match self.compressed(written, compression, inner, mode)? {
                Some(table) => table,
                None => return Explorer::of(self, inner, mode).map(explored),
            },
            Wrapper::TraceWatchdog(events, bark) => {
                let (lts, events) =
                    (self.whole(inner, within(Model::Traces))?, self.evaluator.members(events)?);
                Arc::new(trace_watchdog(&lts, &events, bark, &mut self.meter_for(written))?)
            }
            Wrapper::FailureWatchdog(events, bark) => {
                let (lts, events) =
                    (self.whole(inner, within(Model::Failures))?, self.evaluator.members(events)?);
                Arc::new(failure_watchdog(&lts, &events, bark, &mut self.meter_for(written))?)
            }
        };
        Ok((table, Source::Table))
    }

    fn whole(&mut self, written: TermId, mode: Mode) -> Result<Arc<Lts>> {
        Ok(self.whole_within(written, mode, usize::MAX)?.expect("no table is larger"))
    }

    /// The whole table of a process, unless it has more than `most` states and transitions.
    /// That of a network is not kept, since it is often far larger than its use.
    pub(super) fn whole_within(
        &mut self,
        written: TermId,
        mode: Mode,
        most: usize,
    ) -> Result<Option<Arc<Lts>>> {
        if self.is_one_leaf(written, mode)? {
            let machine = self.leaf(written, mode)?;
            return self.complete(machine, most);
        }
        let explorer = Explorer::of(self, written, mode)?;
        Ok(explorer.into_lts(self, written, most)?.map(Arc::new))
    }
}
