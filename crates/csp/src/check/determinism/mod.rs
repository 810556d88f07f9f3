//! Determinism with no normal form (after Roscoe, "The theory and practice of concurrency", appendix C).
//!
//! Each trace gets one stable state as its *witness*: the least move on each event, and then the least τ until there is
//! none. The search pairs every state with the witness of its trace. If each state has only events of its witness, and
//! each stable state offers them all, the process is deterministic. Otherwise one of the two refuses an event that the
//! other takes after the same trace. A pair is two packed states, so this is a plain search, on all threads, and it
//! needs neither a table of rows nor a whole τ-closure.

mod moves;

use std::sync::atomic::AtomicBool;

use self::moves::PairMoves;
use super::exploration::{Exploration, Problem};
use super::specification::{Claim, Specification};
use super::{Counts, Reduce};
use crate::compile::{Change, Extent, System, Walk};
use crate::eval::{Result, TermId};
use crate::ids::EventId;
use crate::search::{Moves, Search};
use crate::tuning::{COMPILER_WORK, CYCLE_CHECK_GROWTH, FIRST_CYCLE_CHECK, LEVEL_WORK};

/// A search of the pairs of a witness and a state.
pub(super) struct Pairs {
    system: System,
    search: Search,
    /// Whether it has met a τ or a choice of targets. Until then each state is its own witness, and the counts are
    /// those of the search against the normal form.
    has_branched: AtomicBool,
    next_cycle_check: u64,
    pub(super) work: u64,
}

/// The end of a search of pairs.
pub(super) enum Ending {
    Proved,
    Refuted(Refutation),
    /// The search against the normal form must decide.
    GaveUp,
}

/// Why a process is not deterministic.
pub(super) enum Refutation {
    /// It can take each of these `initials` after a trace, and a walk with that trace ends in refusing one.
    Refusal {
        trace: Vec<EventId>,
        initials: Vec<EventId>,
        walk: Walk,
    },
    Divergence(Walk),
}

impl Pairs {
    /// The process whose determinism is claimed, if it is too large to tabulate and the options allow this search.
    pub(super) fn subject(problem: &Problem) -> Option<TermId> {
        let applies = matches!(
            (&problem.specification.claim, problem.options.reduce),
            (Claim::Deterministic(_), Reduce::Auto | Reduce::None)
        );
        problem.specification.untabulated().filter(|_| applies)
    }

    /// There is none unless the problem has a [`Self::subject`].
    pub(super) fn new(problem: &mut Problem) -> Result<Option<Self>> {
        let Some(term) = Self::subject(problem) else { return Ok(None) };
        let system = System::new(problem.compiler, term, problem.mode, Extent::UNIT)?;
        let search = problem.start_search(2 * system.generator.layout.words)?;
        Ok(Some(Self {
            system,
            search,
            has_branched: false.into(),
            next_cycle_check: FIRST_CYCLE_CHECK,
            work: 0,
        }))
    }

    pub(super) fn has_branched(&mut self) -> bool {
        *self.has_branched.get_mut()
    }

    /// Whether its walks stay valid while other searches run. A leaf that grows can renumber the rules.
    pub(super) fn is_lasting(&self) -> bool {
        self.system.complete().is_some()
    }

    /// Expands a level.
    pub(super) fn advance(&mut self, problem: &mut Problem) -> Result<Option<Ending>> {
        let (states, before, compiled) =
            (self.search.frontier(), self.search.transitions(), problem.compiler.work());
        let ending = self.expand_level(problem);
        let (transitions, words) = (self.search.transitions(), self.system.generator.layout.words as u64);
        self.work += LEVEL_WORK + (states + transitions.saturating_sub(before)) * (1 + words);
        self.work += (problem.compiler.work() - compiled) * COMPILER_WORK;
        problem.counts = Counts::of(&self.search);
        problem.counts.plies += u64::from(matches!(ending, Ok(Some(Ending::Proved))));
        ending
    }

    /// Narrows the problem's claim to what a refutation breaks, and gives a search on which its walk can be replayed.
    pub(super) fn conclude(
        self,
        problem: &mut Problem,
        refutation: Refutation,
    ) -> Result<(Exploration, Vec<Walk>)> {
        problem.counts = Counts::of(&self.search);
        let walk = match refutation {
            Refutation::Refusal { trace, initials, walk } => {
                problem.specification.demand_after(&trace, &initials);
                walk
            }
            Refutation::Divergence(walk) => {
                problem.specification =
                    Specification::new(problem.compiler, Claim::DivergenceFree, problem.mode)?;
                walk
            }
        };
        Ok((Exploration::new(problem, self.system)?, vec![walk]))
    }

    fn expand_level(&mut self, problem: &mut Problem) -> Result<Option<Ending>> {
        let (mut pending, meter, before) = (None, problem.meter(u64::MAX), self.search.transitions());
        let is_exact = problem.options.reduce == Reduce::None;
        loop {
            if self.system.update(problem.compiler, Extent::UNIT)? == Change::Layout {
                self.search = problem.start_search(2 * self.system.generator.layout.words)?;
                return Ok(None);
            }
            let Self { system, search, has_branched, .. } = self;
            if problem.compiler.evaluator.first_fault(system.generator.events.iter().copied()).is_some() {
                return Ok(Some(Ending::GaveUp));
            }
            let space = PairMoves { generator: &system.generator, meter: &meter, has_branched, only: None };
            search.expand(&space, pending.as_deref())?;
            let (states, bad) = (pending.insert(search.take_pending()), search.take_bad(1));
            if is_exact && (!bad.is_empty() || self.has_branched()) {
                return Ok(Some(Ending::GaveUp));
            }
            if !bad.is_empty() {
                return self.explain(problem, &bad).map(Some);
            }
            if states.is_empty() {
                break;
            }
            let Self { system, has_branched, .. } = self;
            let space = PairMoves { generator: &system.generator, meter: &meter, has_branched, only: None };
            let (pairs, mut moves) =
                (states.chunks_exact(2 * system.generator.layout.words), Moves::default());
            for state in pairs.filter_map(|pair| space.lacking(pair, &mut moves)).collect::<Vec<_>>() {
                system.demand(problem.compiler, &state)?;
            }
        }
        let goes_on = self.search.advance();
        if !goes_on || self.search.states() >= self.next_cycle_check {
            self.next_cycle_check = self.search.states() * CYCLE_CHECK_GROWTH;
            if let Some(walk) = self.divergence(problem)? {
                return Ok(Some(Ending::Refuted(Refutation::Divergence(walk))));
            }
        }
        self.system.earn(self.search.transitions() - before, 1);
        Ok((!goes_on).then_some(Ending::Proved))
    }

    /// What a bad pair of the current level comes to.
    fn explain(&mut self, problem: &mut Problem, pair: &[u64]) -> Result<Ending> {
        let (Self { system, search, has_branched, .. }, meter) = (self, &problem.meter(u64::MAX));
        let sees_divergence = problem.mode.model.sees_divergence();
        system.with_network(problem.compiler, |_, system, network| {
            let space = PairMoves { generator: &system.generator, meter, has_branched, only: None };
            let refutation = space.refutation(network, &search.path(&space, pair, search.ply())?);
            let is_seen = |it: &Refutation| sees_divergence || matches!(it, Refutation::Refusal { .. });
            Ok(refutation.filter(is_seen).map_or(Ending::GaveUp, Ending::Refuted))
        })
    }

    /// A walk round a τ-cycle among the pairs so far, if the model sees divergence and there is one.
    fn divergence(&mut self, problem: &mut Problem) -> Result<Option<Walk>> {
        if !problem.mode.model.sees_divergence() || !self.has_branched() {
            return Ok(None);
        }
        let (Self { system, search, has_branched, .. }, meter) = (self, &problem.meter(u64::MAX));
        system.with_network(problem.compiler, |_, system, network| {
            let suspects = network.suspects();
            if !suspects.contains(&true) {
                return Ok(None);
            }
            let all = PairMoves { generator: &system.generator, meter, has_branched, only: None };
            let Some((cycle, ply)) = search.cycle(&PairMoves { only: Some(&suspects), ..all })? else {
                return Ok(None);
            };
            let mut steps = all.steps_of_state(network, &search.path(&all, &cycle.states[0], ply)?);
            let start = steps.len();
            steps.extend(all.steps_of_state(network, &cycle));
            Ok(Some(Walk { steps, cycle: Some(start) }))
        })
    }
}
