//! Compressions as hints. A compression keeps the meaning of its argument, so a check may leave it out.
//!
//! In each [`Round`], a compression is applied only if its argument has no more than so many states and transitions.
//! Otherwise it is *dropped*, and the components of its argument join the network around it. Sizes alone decide this.
//! An earlier assertion can only help to prove a later one, through [`Compiler::begin_recalling`].
//! What has no dropped compression in it is compiled once, for all later rounds.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::argument::Argument;
use super::skeleton::Skeleton;
use super::{Compiler, Mode, descend};
use crate::eval::{MAX_MEMBERS, Operator, Result, Term, TermId, Wrapper};
use crate::lts::{Compression, Lts, SHARED_STATES, compress};
use crate::monitor::Stop;
use crate::tuning::{ARGUMENT_GROWTH, COMPRESSING_PASSES, FIRST_ARGUMENT, RETRY_COMPONENTS, RETRY_DIVISOR};

/// One of a series of ever larger limits on the arguments of compressions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Round(u8);

impl Round {
    pub(crate) const FIRST: Self = Self(0);

    pub(crate) fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }

    fn bit(self) -> u64 {
        1 << (self.0 % 64)
    }

    /// The most states and transitions of an argument.
    pub(crate) fn limit(self) -> u64 {
        FIRST_ARGUMENT.saturating_mul(ARGUMENT_GROWTH.saturating_pow(self.0.into()))
    }
}

/// What became of a compression in one round.
#[derive(Clone)]
enum Hint {
    Applied(Arc<Lts>),
    /// With the length of the longest chain of dropped compressions that starts at it and goes inwards.
    Dropped(u32),
}

/// The compressions that have been tried.
#[derive(Default)]
pub(super) struct Hints {
    tried: FxHashMap<(TermId, Mode), Hint>,
    /// What the compressions inside a process have come to.
    within: FxHashMap<TermId, Within>,
    /// The answers of [`Compiler::seems_large`].
    large: FxHashMap<(TermId, Mode), bool>,
    scope: Scope,
    /// The latest round whose attempt has decided a check.
    decisive: Round,
}

#[derive(Clone, Copy, Default)]
struct Within {
    /// The earliest round in which the process has been met. Nothing is known of those before.
    first_met: Round,
    /// The last round in which one was dropped.
    last_drop: Option<Round>,
    /// The rounds in which one was first applied, as a set of bits.
    gains: u64,
}

/// The part of the compiler's work that dropped compressions are noted against: one turn of an attempt at a check, or
/// within that the argument of one compression.
#[derive(Clone, Copy, Default)]
struct Scope {
    round: Round,
    /// How many of the machines that are being built lie outside it.
    outside: usize,
    /// The longest chain of dropped compressions that it has met.
    chain: u32,
    /// The rounds in which the compressions that it has met were first applied, as a set of bits.
    gains: u64,
    /// Whether it pauses at a compression that has not been tried.
    recalls: bool,
    /// The compiler's work past which it is cut short, if it has met any or has a rival.
    deadline: Option<u64>,
    /// Whether another search of the same attempt may decide the check.
    has_rival: bool,
    /// In the argument of a hint, the most values of an input that are listed.
    widest: Option<u64>,
    /// Whether it has paused at a wider one.
    is_too_wide: bool,
}

/// Whether a process is tabulated although a chain of so many compressions in it is dropped. Partners may keep a large
/// argument small, but that gets less likely each time that they have not.
fn is_retried(chain: u32) -> bool {
    chain == 0 || chain.is_power_of_two()
}

impl Compiler {
    /// Starts a turn of an attempt that is compiled for a round, and that may already have dropped a compression.
    pub(crate) fn begin_turn(&mut self, round: Round, has_dropped: bool) {
        self.hints.scope = Scope { round, chain: has_dropped.into(), ..Scope::default() };
    }

    /// Whether the attempt in hand has dropped a compression.
    pub(crate) fn has_dropped(&self) -> bool {
        self.hints.scope.chain > 0
    }

    /// Whether it has applied a compression that the rounds before its own dropped.
    pub(crate) fn has_gained(&self) -> bool {
        self.hints.scope.gains & self.hints.scope.round.bit() != 0
    }

    /// Whether it has applied a compression that the first round dropped.
    pub(crate) fn has_gained_any(&self) -> bool {
        self.hints.scope.gains != 0
    }

    /// Whether any compression has been dropped so far in the machine of a process.
    pub(crate) fn has_dropped_in(&mut self, written: TermId) -> Result<bool> {
        let term = self.canonical(written)?;
        Ok(self.hints.within.get(&term).is_some_and(|within| within.last_drop.is_some()))
    }

    /// Notes that the attempt of a round has decided a check.
    pub(crate) fn note_decisive(&mut self, round: Round) {
        self.hints.decisive = self.hints.decisive.max(round);
    }

    /// If an attempt other than the first has decided an earlier check, this starts a turn in its round. The compiler
    /// pauses in it rather than try another compression.
    pub(crate) fn begin_recalling(&mut self) -> Option<Round> {
        let round = Some(self.hints.decisive).filter(|&round| round > Round::FIRST)?;
        self.hints.scope = Scope { round, recalls: true, ..Scope::default() };
        Some(round)
    }

    /// Applies or drops the compressions among the components of a process, and gives the size of their tables so far.
    pub(crate) fn compress_components(&mut self, written: TermId, mode: Mode) -> Result<usize> {
        let skeleton = Skeleton::new(self, written, mode, &FxHashSet::default(), true)?;
        Ok(skeleton.machines().map(|machine| self.lts(machine).size()).sum())
    }

    /// Whether a process is taken to be too large to tabulate, because a long chain of compressions in it is dropped.
    pub(super) fn seems_large(&mut self, written: TermId, mode: Mode) -> Result<bool> {
        if mode.round.is_none() {
            return Ok(false);
        }
        if let Some(&known) = self.hints.large.get(&(written, mode)) {
            return Ok(known);
        }
        // The process may be reached from within itself.
        self.hints.large.insert((written, mode), false);
        let outer = std::mem::take(&mut self.hints.scope.chain);
        let compressed = descend(|| self.compress_components(written, mode));
        let chain = self.hints.scope.chain;
        self.hints.scope.chain = chain.max(outer);
        self.hints.large.remove(&(written, mode));
        compressed?;
        Ok(*self.hints.large.entry((written, mode)).or_insert(!is_retried(chain)))
    }

    /// Without its compressions, one state of a specification can take for ever. So if the attempt has dropped any,
    /// the compiler pauses after this much more work.
    pub(crate) fn allow(&mut self, work: Option<u64>) {
        self.hints.scope.deadline = work.map(|work| self.work().saturating_add(work));
    }

    /// Has allowances heeded for the rest of the turn, even if nothing is dropped, since another search is waiting.
    pub(crate) fn note_rival(&mut self) {
        self.hints.scope.has_rival = true;
    }

    /// Whether the allowance has been used up.
    pub(crate) fn is_overdue(&self) -> bool {
        let Scope { deadline, has_rival, .. } = self.hints.scope;
        (self.has_dropped() || has_rival) && deadline.is_some_and(|deadline| self.work() > deadline)
    }

    /// The mode of the earliest round in which a canonical term compiles to the same machine as in this one.
    pub(super) fn earliest(&mut self, term: TermId, mode: Mode) -> Mode {
        let Some(round) = mode.round else { return mode };
        let within =
            self.hints.within.entry(term).or_insert(Within { first_met: round, ..Within::default() });
        within.first_met = within.first_met.min(round);
        let Within { first_met, last_drop, gains } = *within;
        let earliest = last_drop.map_or(Round::FIRST, Round::next);
        self.note((earliest > round).into(), gains);
        mode.in_round(earliest.max(first_met).min(round))
    }

    /// The argument of a process, if that is a compression which is dropped.
    pub(super) fn dropped(&mut self, written: TermId, mode: Mode) -> Result<Option<TermId>> {
        let term = self.canonical(written)?;
        let Term::Wrap(Wrapper::Compress(compression), inner) = *self.evaluator.term(term) else {
            return Ok(None);
        };
        if mode.round.is_none() || compression == Compression::Deter || self.building.contains(&term) {
            return Ok(None);
        }
        Ok(self.compressed(written, compression, inner, mode)?.is_none().then_some(inner))
    }

    /// Whether a process starts by running a compression that is dropped.
    pub(super) fn starts_with_dropped(&mut self, written: TermId, mode: Mode) -> Result<bool> {
        use Operator::{Exception, Hide, Interrupt, Project, Rename, Sequence};
        let mut term = self.canonical(written)?;
        while let Term::Apply(
            Sequence | Exception(_) | Interrupt | Hide(_) | Project(_) | Rename(_),
            operands,
        ) = self.evaluator.term(term)
        {
            term = operands[0];
        }
        match self.dropped(term, mode) {
            // The fault belongs to a state, which reports it if it is reached.
            Err(error) if error.cause().is_ok() => Ok(false),
            dropped => Ok(dropped?.is_some()),
        }
    }

    /// The table of `compression(inner)`, unless the compression is dropped.
    pub(super) fn compressed(
        &mut self,
        written: TermId,
        compression: Compression,
        inner: TermId,
        mode: Mode,
    ) -> Result<Option<Arc<Lts>>> {
        let term = self.canonical(written)?;
        // The first round that applies it gives its table, whichever rounds have been asked about before.
        let mut tried = mode.round.map_or(mode, |_| mode.in_round(Round::FIRST));
        let (chain, gains, table) = loop {
            match (self.hint(written, compression, inner, tried)?, tried.round) {
                (Hint::Applied(table), round) => {
                    break (
                        0,
                        round.filter(|&round| round > Round::FIRST).map_or(0, Round::bit),
                        Some(table),
                    );
                }
                (Hint::Dropped(_), Some(round)) if tried != mode => tried = mode.in_round(round.next()),
                (Hint::Dropped(chain), _) => break (chain, 0, None),
            }
        };
        self.building.push(term);
        self.note(chain, gains);
        self.building.pop();
        Ok(table)
    }

    /// What becomes of `compression(inner)` in just the round of this mode.
    fn hint(&mut self, written: TermId, compression: Compression, inner: TermId, mode: Mode) -> Result<Hint> {
        let term = self.canonical(written)?;
        if let Some(hint) = self.hints.tried.get(&(term, mode)) {
            return Ok(hint.clone());
        }
        if self.hints.scope.recalls && mode.round > Some(Round::FIRST) {
            return Err(Stop::Paused.into());
        }
        self.enter(written, term)?;
        let outer = self.hints.scope;
        let (round, outside) = (mode.round.unwrap_or(outer.round), self.building.len());
        let widest = mode.round.map(|round| (round.limit() / self.haste()).min(MAX_MEMBERS));
        self.hints.scope = Scope { round, outside, widest, recalls: outer.recalls, ..Scope::default() };
        let hint = match descend(|| self.try_compression(written, compression, inner, mode)) {
            Err(error) if error.is_pause() && self.hints.scope.is_too_wide => {
                Ok(Hint::Dropped(self.hints.scope.chain + 1))
            }
            hint => hint,
        };
        self.hints.scope = outer;
        self.building.pop();
        Ok(self.hints.tried.entry((term, mode)).or_insert(hint?).clone())
    }

    /// Pauses if one input would make the argument in hand too large, so that its compression is dropped before the input
    /// is listed. The partners outside may name few of its values.
    pub(super) fn admit_input(&mut self, listing: TermId) -> Result<()> {
        let scope = &mut self.hints.scope;
        scope.is_too_wide = scope.widest.is_some_and(|widest| self.evaluator.width_of(listing) > widest);
        if scope.is_too_wide { Err(Stop::Paused.into()) } else { Ok(()) }
    }

    /// Notes a chain of dropped compressions and some gains, against the scope and all that is being built in it.
    fn note(&mut self, chain: u32, gains: u64) {
        let Hints { within, scope, .. } = &mut self.hints;
        (scope.chain, scope.gains) = (scope.chain.max(chain), scope.gains | gains);
        for &term in self.building[scope.outside..].iter().filter(|_| chain > 0 || gains != 0) {
            let within = within.entry(term).or_default();
            within.last_drop = within.last_drop.max((chain > 0).then_some(scope.round));
            within.gains |= gains;
        }
    }

    fn try_compression(
        &mut self,
        written: TermId,
        compression: Compression,
        inner: TermId,
        mode: Mode,
    ) -> Result<Hint> {
        // A compression of a dropped compression has the same argument.
        if self.dropped(inner, mode)?.is_some() {
            return Ok(Hint::Dropped(self.hints.scope.chain));
        }
        let inner = match (mode.round, compression) {
            (Some(_), Compression::DelayBisimulation | Compression::WeakBisimulation) => {
                self.without_strong_bisimulation(inner)?
            }
            _ => inner,
        };
        let limit = mode.round.map_or(u64::MAX, |round| round.limit() / self.haste());
        let components = self.compress_components(inner, mode)?;
        let chain = self.hints.scope.chain;
        let most = usize::try_from(limit / (RETRY_DIVISOR * u64::from(chain)).max(1)).unwrap_or(usize::MAX);
        if !is_retried(chain) || chain > 0 && components / RETRY_COMPONENTS > most {
            return Ok(Hint::Dropped(chain + 1));
        }
        let argument = self.argument(inner, mode, most)?;
        let dropped = Hint::Dropped(self.hints.scope.chain + 1);
        let (mut table, first) = match argument {
            None => return Ok(dropped),
            Some(Argument::Exact(table))
                if compression == Compression::StrongBisimulation
                    && mode.round.is_some()
                    && self.is_quotient(inner)? =>
            {
                return Ok(Hint::Applied(table));
            }
            Some(Argument::Exact(table)) => (table, compression),
            Some(Argument::WeaklyBisimilar(table)) => (table, Compression::WeakBisimulation),
        };
        let meter = &mut self.meter_for(written);
        meter.allow(limit.saturating_mul(COMPRESSING_PASSES));
        for compression in [first, compression].into_iter().dedup() {
            let whole = &*table;
            let is_large = whole.state_count() >= SHARED_STATES;
            match self.team.run(is_large, || compress(whole, compression, mode.model, meter)) {
                Err(Stop::Paused) => return Ok(dropped),
                smaller => table = smaller?.map_or(table, Arc::new),
            }
        }
        Ok(Hint::Applied(table))
    }
}
