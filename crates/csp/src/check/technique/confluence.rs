//! Confluence: a τ move that commutes with every other is taken at once, and a network in which all moves commute
//! needs no search for nondeterminism. The proofs are in `reduce/confluence.rs`.

use super::residue::ResidueSearch;
use super::{About, Applies, Context, Name, Schedule, Standing, Technique};
use crate::check::Reduce;
use crate::check::exploration::{Answer, Problem};
use crate::check::reductions::Canonicaliser;
use crate::check::specification::{Claim, Specification};
use crate::compile::{ConfluentMoves, Generator, Layout, Network};
use crate::eval::Result;
use crate::monitor::Meter;
use crate::reduce::{confluent_rules, confluent_share, is_confluent};
use crate::search::{Any, Moves, with_width};
use crate::tuning::{CONFLUENCE_WORK, CONFLUENT_SHARE, QUICK_PROOF_WORK, TRIAL_SHARE};

/// Looks for confluent moves, and leaves the search that skips them to [`super::residue::SmallestResidue`].
#[derive(Default)]
pub(super) struct Confluence {
    search: Option<ResidueSearch>,
    /// The proof cannot pause, so after a turn that was too short it starts again with this much work.
    retry: Option<u64>,
}

impl Technique for Confluence {
    fn about(&self) -> About {
        About { name: "finding confluent moves", forced_by: &[], schedule: Schedule::Turns(2 * TRIAL_SHARE) }
    }

    fn simplify(&mut self, problem: &mut Problem) -> Result<bool> {
        if problem.options.reduce != Reduce::Auto
            || !matches!(problem.specification.claim, Claim::Deterministic(_))
        {
            return Ok(false);
        }
        let observed = problem.specification_network()?.filter(|it| it.network.priority.is_none());
        let Some(observed) = observed else { return Ok(false) };
        if observed.network.may_err(&problem.compiler.evaluator) {
            return Ok(false);
        }
        match is_confluent(&observed.network, &mut problem.meter(CONFLUENCE_WORK)) {
            Ok(true) => problem.helped_by = Name::Confluence,
            Err(error) if !error.is_pause() => return Err(error),
            _ => return Ok(false),
        }
        // The process is deterministic unless it diverges.
        let may_diverge =
            problem.mode.model.sees_divergence() && observed.original.suspects().contains(&true);
        problem.specification = Specification::new(problem.compiler, Claim::DivergenceFree, problem.mode)?;
        Ok(!may_diverge)
    }

    fn applies(&mut self, context: &Context) -> Applies {
        context.once_prepared()
    }

    fn advance(&mut self, context: &mut Context, meter: &mut Meter) -> Result<Option<(Answer, Name)>> {
        let (prepared, problem) = context.prepared_mut();
        self.retry = Some(meter.remaining().saturating_mul(8));
        if self.search.is_none() {
            self.search = ResidueSearch::new(problem, prepared.model, prepared.first.clone())?;
        }
        let Some(ResidueSearch { residue, search }) = &mut self.search else { return Ok(None) };
        let Some((skipping, share)) =
            Skipping::new(&residue.network, &search.system.generator, CONFLUENT_SHARE, meter)?
        else {
            return Ok(None);
        };
        // This is a guess at the logarithm of the factor that is saved.
        let gain = residue.gain - 2.0 * (1.0 - share.min(0.9)).ln();
        if gain > prepared.smallest_gain {
            search.reductions.canonicalisers.push(Box::new(skipping));
            (prepared.smallest, prepared.smallest_gain) = (self.search.take(), gain);
        }
        Ok(None)
    }

    fn standing(&self, _: &Context) -> Standing {
        if self.retry.is_some_and(|work| work <= QUICK_PROOF_WORK) {
            Standing::Starting
        } else {
            Standing::Unproven
        }
    }

    fn next_step(&self, _: &Context) -> Option<u64> {
        self.retry
    }
}

/// Represents each state by the one that its confluent moves lead to.
pub(super) struct Skipping {
    rules: Vec<bool>,
    moves: ConfluentMoves,
}

impl Skipping {
    /// The canonicaliser of a flat network and the share of states that it skips, unless that is below the `least`.
    pub(super) fn new(
        network: &Network,
        generator: &Generator,
        least: f64,
        meter: &mut Meter,
    ) -> Result<Option<(Self, f64)>> {
        // A sample is much cheaper than the proof, so it comes first.
        if confluent_share(network, generator, |_| true, meter)? < least {
            return Ok(None);
        }
        let rules = confluent_rules(network, meter)?;
        let share = confluent_share(network, generator, |rule| rules[rule], meter)?;
        if share < least || !rules.contains(&true) {
            return Ok(None);
        }
        let moves = ConfluentMoves::new(network, &generator.layout, &rules)?;
        Ok(Some((Self { rules, moves }, share)))
    }
}

impl Canonicaliser for Skipping {
    fn name(&self) -> Name {
        Name::Confluence
    }

    fn canonicalise(&self, Any(words): Any, moves: &mut Moves, from: usize) {
        with_width!(words, |width| self.moves.settle(width, from, moves));
    }

    fn retrace(&self, rule: u32, target: &mut [u64], step: &mut dyn FnMut(u32, &[u64])) {
        self.moves.settle_one(Any(target.len()), rule, target, &mut Moves::default(), step);
    }

    fn repack(&mut self, network: &Network, layout: &Layout) -> Result<()> {
        self.moves = ConfluentMoves::new(network, layout, &self.rules)?;
        Ok(())
    }
}
