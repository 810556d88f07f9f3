//! Determinism with no normal form (after Roscoe, "The theory and practice of concurrency", appendix C).
//!
//! Each trace gets one stable state as its *witness*: the first move on each event, and then the first τ until there is
//! none. The search pairs every state with the witness of its trace. If each state has only events of its witness, and
//! each stable state offers them all, the process is deterministic. A pair is two packed states, so this is a plain
//! search, on all threads and with no table of rows.
//!
//! It only proves. On any doubt it gives up, and the search against the normal form finds the shortest counterexample.

use std::sync::atomic::{AtomicBool, Ordering};

use smallvec::SmallVec;

use super::exploration::Problem;
use super::specification::Claim;
use super::{Counts, Reduce};
use crate::compile::{Change, Extent, Generator, System};
use crate::eval::Result;
use crate::ids::EventId;
use crate::monitor::Meter;
use crate::search::{Any, Expansion, Moves, Search, Space, Width};
use crate::tuning::{
    COMPILER_WORK, CYCLE_CHECK_GROWTH, FIRST_CYCLE_CHECK, LEVEL_WORK, PAIRS_SHARE, PAIRS_TAUS,
};

type Packed = SmallVec<[u64; 8]>;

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

impl Pairs {
    /// There is none unless the claim is determinism, of a process that is too large to tabulate.
    pub(super) fn new(problem: &mut Problem) -> Result<Option<Self>> {
        let (Claim::Deterministic(_), Some(term), Reduce::Auto | Reduce::None) =
            (&problem.specification.claim, problem.specification.untabulated(), problem.options.reduce)
        else {
            return Ok(None);
        };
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

    /// Whether the next level is its own, when the two searches have done so much work. A normal form can have far
    /// fewer nodes than there are witnesses, so once the process has branched the other search gets a share.
    pub(super) fn is_due(&self, spent: u64) -> bool {
        !self.has_branched.load(Ordering::Relaxed) || self.work <= PAIRS_SHARE * (spent - self.work)
    }

    /// Expands a level. At the end it says whether it has proved the claim.
    pub(super) fn advance(&mut self, problem: &mut Problem) -> Result<Option<bool>> {
        let (states, before, compiled) =
            (self.search.frontier(), self.search.transitions(), problem.compiler.work());
        let proved = self.expand_level(problem);
        let (transitions, words) = (self.search.transitions(), self.system.generator.layout.words as u64);
        self.work += LEVEL_WORK + (states + transitions.saturating_sub(before)) * (1 + words);
        self.work += (problem.compiler.work() - compiled) * COMPILER_WORK;
        let plies = self.search.ply() as u64 + u64::from(matches!(proved, Ok(Some(true))));
        problem.counts = Counts { states: self.search.states(), transitions, plies };
        proved
    }

    fn expand_level(&mut self, problem: &mut Problem) -> Result<Option<bool>> {
        if self.search.states() >= self.next_cycle_check {
            self.next_cycle_check = self.search.states() * CYCLE_CHECK_GROWTH;
            if self.diverges(problem)? {
                return Ok(Some(false));
            }
        }
        let (mut pending, meter, before) = (None, problem.meter(u64::MAX), self.search.transitions());
        loop {
            if self.system.update(problem.compiler, Extent::UNIT)? == Change::Layout {
                self.search = problem.start_search(2 * self.system.generator.layout.words)?;
                return Ok(None);
            }
            let Self { system, search, has_branched, .. } = self;
            if problem.compiler.evaluator.first_fault(system.generator.events.iter().copied()).is_some() {
                return Ok(Some(false));
            }
            let space = PairMoves { generator: &system.generator, meter: &meter, has_branched, only: None };
            search.expand(&space, pending.as_deref())?;
            let states = pending.insert(search.take_pending());
            let changes_counts =
                problem.options.reduce == Reduce::None && has_branched.load(Ordering::Relaxed);
            if changes_counts || !search.take_bad(1).is_empty() {
                return Ok(Some(false));
            }
            if states.is_empty() {
                break;
            }
            let (pairs, mut moves) =
                (states.chunks_exact(2 * system.generator.layout.words), Moves::default());
            let lacking = pairs.filter_map(|pair| space.examine(Any(pair.len()), pair, &mut moves).err()?);
            for state in lacking.collect::<Vec<_>>() {
                system.demand(problem.compiler, &state)?;
            }
        }
        self.system.earn(self.search.transitions() - before, 1);
        Ok(if self.search.advance() { None } else { Some(!self.diverges(problem)?) })
    }

    /// Whether the model sees divergence, and the pairs so far have a τ-cycle.
    fn diverges(&mut self, problem: &mut Problem) -> Result<bool> {
        let Self { system, search, has_branched, .. } = self;
        if !problem.mode.model.sees_divergence() || !*has_branched.get_mut() {
            return Ok(false);
        }
        let suspects = system.with_network(problem.compiler, |_, _, network| network.suspects());
        let meter = &problem.meter(u64::MAX);
        let taus = PairMoves { generator: &system.generator, meter, has_branched, only: Some(&suspects) };
        Ok(suspects.contains(&true) && search.cycle(&taus)?.is_some())
    }
}

/// The moves of pairs. A witness may be stored before its τ moves have been followed.
struct PairMoves<'a> {
    generator: &'a Generator,
    meter: &'a Meter,
    has_branched: &'a AtomicBool,
    /// If it is given, the rules whose moves are wanted.
    only: Option<&'a [bool]>,
}

/// Why a pair has no moves: a state that lacks a row, or else a doubt.
type Obstacle = Option<Packed>;

impl PairMoves<'_> {
    /// Appends the moves of a pair.
    fn examine(&self, width: impl Width, pair: &[u64], moves: &mut Moves) -> Result<(), Obstacle> {
        let take = |from: &mut Moves| {
            from.spare_moves.take().unwrap_or_else(|| Box::new(Moves::metered(self.meter)))
        };
        let mut own = take(moves);
        let mut witnessed = take(&mut own);
        let examined = self.compare(width, pair, [&mut own, &mut witnessed], moves);
        own.spare_moves = Some(witnessed);
        moves.spare_moves = Some(own);
        examined
    }

    fn replace_moves(&self, state: &[u64], moves: &mut Moves) -> Result<(), Obstacle> {
        moves.set_len(0);
        if !self.generator.expand_apart(state, moves) {
            return Err(Some(state.into()));
        }
        moves.check().map_err(|_| None)
    }

    fn first_tau<'a>(&self, half: Any, moves: &'a Moves) -> Option<&'a [u64]> {
        let mut all = moves.iter(half);
        all.find(|&(rule, _)| self.generator.events[rule as usize] == EventId::TAU).map(|(_, target)| target)
    }

    /// Takes a witness to a stable state, and leaves the moves of that.
    fn settle(&self, witness: &mut [u64], moves: &mut Moves) -> Result<(), Obstacle> {
        for _ in 0..PAIRS_TAUS {
            self.replace_moves(witness, moves)?;
            let Some(target) = self.first_tau(Any(witness.len()), moves) else { return Ok(()) };
            witness.copy_from_slice(target);
        }
        Err(None)
    }

    #[inline(always)]
    fn compare(
        &self,
        width: impl Width,
        pair: &[u64],
        [own, witnessed]: [&mut Moves; 2],
        moves: &mut Moves,
    ) -> Result<(), Obstacle> {
        let (half, events) = (Any(width.words() / 2), &self.generator.events);
        let (mut witness, state) = (Packed::from_slice(&pair[..half.0]), &pair[half.0..]);
        self.replace_moves(state, own)?;
        let is_own_witness = witness[..] == *state && self.first_tau(half, own).is_none();
        if !is_own_witness {
            self.settle(&mut witness, witnessed)?;
        }
        let witnessed = if is_own_witness { &*own } else { &*witnessed };
        // For each event of the witness, ascending, the place of its first move.
        let mut firsts: SmallVec<[_; 32]> =
            witnessed.labels(0).iter().map(|&rule| events[rule as usize]).zip(0u32..).collect();
        firsts.sort_unstable();
        firsts.dedup_by_key(|first| first.0);
        let mut has_branched = !is_own_witness;
        for (rule, target) in
            own.iter(half).filter(|&(rule, _)| self.only.is_none_or(|only| only[rule as usize]))
        {
            let next = match events[rule as usize] {
                EventId::TAU => &witness[..],
                event => {
                    let at = firsts.binary_search_by_key(&event, |first| first.0).map_err(|_| None)?;
                    witnessed.targets(half, firsts[at].1 as usize)
                }
            };
            let (label, room, _) = moves.spare(width, 1);
            for word in 0..half.0 {
                (room[word], room[half.0 + word]) = (next[word], target[word]);
                has_branched |= next[word] != target[word];
            }
            label[0] = rule;
            moves.set_len(moves.len() + 1);
        }
        if has_branched && !self.has_branched.load(Ordering::Relaxed) {
            self.has_branched.store(true, Ordering::Relaxed);
        }
        let may_refuse = self.only.is_none() && (!is_own_witness || self.generator.is_labelled());
        let is_whole = |offer: &[EventId]| offer.len() == firsts.len();
        if may_refuse && self.generator.poor_offer(half, state, (own.labels(0), own), is_whole).is_some() {
            return Err(None);
        }
        own.check().map_err(|_| None)
    }
}

impl Space for PairMoves<'_> {
    fn expand<W: Width>(&self, width: W, pair: &[u64], moves: &mut Moves) -> Expansion {
        let from = moves.len();
        match self.examine(width, pair, moves) {
            Ok(()) => Expansion::Done,
            Err(_) if self.only.is_some() => {
                moves.set_len(from);
                Expansion::Done
            }
            Err(Some(_)) => Expansion::Pending,
            Err(None) => Expansion::Bad,
        }
    }
}
