//! The argument of a compression that is only a hint.
//!
//! What a script compresses is often a network of many components that hides most of what they do, so its table is far
//! larger than its weak quotient. That quotient is sound in every model and under every priority, and compositional
//! minimisation reaches it without the table. It is unique too, so arguments that are alike get tables that are alike.

use std::sync::Arc;

use super::explorer::Explorer;
use super::{Compiler, Mode, Network};
use crate::eval::{Operator, Result, Term, TermId, Wrapper};
use crate::lts::{Compression, Lts};
use crate::model::Model;
use crate::monitor::Meter;
use crate::reduce::{Composer, Observed, Residue};
use crate::tuning::{COMPOSING_PASSES, FIRST_ARGUMENT, MINIMISE_WORK, WORTHWHILE_GAIN};

/// A table that stands for an argument.
pub(super) enum Argument {
    Exact(Arc<Lts>),
    WeaklyBisimilar(Arc<Lts>),
}

impl Compiler {
    /// Makes `sbisim(P) \ A` into `P \ A`, for a coarser compression that would only repeat that work.
    pub(super) fn without_strong_bisimulation(&mut self, written: TermId) -> Result<TermId> {
        let term = self.canonical(written)?;
        let Term::Apply(hiding @ Operator::Hide(_), operands) = self.evaluator.term(term) else {
            return Ok(written);
        };
        Ok(match *self.evaluator.term(operands[0]) {
            Term::Wrap(Wrapper::Compress(Compression::StrongBisimulation), inner) => {
                self.evaluator.intern(Term::Apply(hiding.clone(), [inner].into()))
            }
            _ => written,
        })
    }

    /// Whether a process is a compression that leaves no two states strongly bisimilar.
    pub(super) fn is_quotient(&mut self, written: TermId) -> Result<bool> {
        use Compression::{DelayBisimulation, StrongBisimulation, WeakBisimulation};
        let term = self.canonical(written)?;
        Ok(matches!(
            self.evaluator.term(term),
            Term::Wrap(Wrapper::Compress(StrongBisimulation | DelayBisimulation | WeakBisimulation), _)
        ))
    }

    /// A table for a process, unless that would have more than `most` states and transitions.
    pub(super) fn argument(&mut self, written: TermId, mode: Mode, most: usize) -> Result<Option<Argument>> {
        if mode.round.is_none() || self.is_one_leaf(written, mode)? {
            return Ok(self.whole_within(written, mode, most)?.map(Argument::Exact));
        }
        let exact = |lts: Option<Lts>| lts.map(Arc::new).map(Argument::Exact);
        let mut explorer = Explorer::of(self, written, mode)?;
        let is_apt = |network: &&Network| network.leaves.len() > 2 && !network.is_chased();
        let Some(network) = explorer.network().filter(is_apt).filter(|_| !self.has_dropped()).cloned() else {
            return Ok(exact(explorer.into_lts(self, written, most)?));
        };
        let (mut lts, small) = (Lts::default(), (FIRST_ARGUMENT / self.haste()) as usize);
        if explorer.fill(self, written, &mut lts, most.min(small))? {
            return Ok(exact(Some(lts)));
        }
        match compose(&network, most.saturating_mul(self.haste() as usize), &mut self.meter_for(written))? {
            Some(residue) => {
                let explorer = Explorer::of_network(self, Network::clone(&residue.network), mode.model)?;
                Ok(explorer.into_lts(self, written, most)?.map(Arc::new).map(Argument::WeaklyBisimilar))
            }
            None => Ok(exact(explorer.fill(self, written, &mut lts, most)?.then_some(lts))),
        }
    }
}

/// A smaller network, if one can be had for about the work of a table of `most` states and transitions.
fn compose(network: &Network, most: usize, meter: &mut Meter) -> Result<Option<Residue>> {
    let observed = Observed::new(network, |event| event, meter)?.without_implied_guards(meter)?;
    let mut composer = Composer::new(&observed.network, Model::RefusalTestingDivergences);
    let leaves: usize = observed.network.leaves.iter().map(|leaf| leaf.size()).sum();
    let work = most.saturating_mul(COMPOSING_PASSES);
    meter.allow(work.saturating_add(work.min(leaves * MINIMISE_WORK) * 4) as u64);
    loop {
        match composer.advance(meter) {
            Ok(true) if composer.is_paying() => {}
            Err(error) if !error.is_pause() => return Err(error),
            _ => break,
        }
    }
    Ok((composer.gain() >= WORTHWHILE_GAIN).then(|| composer.residue()))
}
