//! The moves of a pair of a witness and a state, and the runs of the process behind a path of pairs.

use std::sync::atomic::{AtomicBool, Ordering};

use itertools::Itertools;
use smallvec::SmallVec;

use super::Refutation;
use crate::compile::{Generator, Network, Step, Walk};
use crate::ids::EventId;
use crate::monitor::Meter;
use crate::search::{Any, Expansion, Moves, Path, Space, Width, hash};
use crate::tuning::{PAIRS_TAUS, SETTLED_WITNESSES};

type Packed = SmallVec<[u64; 8]>;

/// The moves of pairs. A witness may be stored before its τ moves have been followed.
pub(super) struct PairMoves<'a> {
    pub(super) generator: &'a Generator,
    pub(super) meter: &'a Meter,
    pub(super) has_branched: &'a AtomicBool,
    /// If it is given, the rules whose moves are wanted.
    pub(super) only: Option<&'a [bool]>,
}

/// Why a pair has no moves.
enum Obstacle {
    /// This state lacks a row.
    Lacks(Packed),
    /// The witness refuses an event of the state.
    WitnessRefuses,
    /// The state can refuse an event of the witness.
    StateRefuses,
    /// The τ moves of the witness end in a cycle of this length.
    Spins(usize),
    /// They go on for too long, or a limit has been reached.
    Unsettled,
}

impl PairMoves<'_> {
    /// The state of a pair that lacks a row, if one does.
    pub(super) fn lacking(&self, pair: &[u64], moves: &mut Moves) -> Option<Packed> {
        moves.set_len(0);
        match self.examine(Any(pair.len()), pair, moves) {
            Err(Obstacle::Lacks(state)) => Some(state),
            _ => None,
        }
    }

    /// What a path to a bad pair shows, if it is known to show anything.
    pub(super) fn refutation(&self, network: &Network, path: &Path) -> Option<Refutation> {
        let (pair, mut moves) = (path.states.last()?, Moves::default());
        let (half, events) = (Any(pair.len() / 2), &self.generator.events);
        let obstacle = self.examine(Any(pair.len()), pair, &mut moves).err()?;
        let trace = path.labels.iter().map(|&rule| events[rule as usize]);
        let trace = trace.filter(|&event| event != EventId::TAU).collect_vec();
        let (mut witness, mut steps) = (vec![0; half.0], Vec::new());
        let mut take = |rule, target: &[u64]| steps.push(self.generator.step(network, rule, target));
        for &event in &trace {
            self.settle(&mut witness, &mut moves, &mut take).ok()?;
            let (rule, target) = self.least_move(half, &moves, event)?;
            take(rule, target);
            witness.copy_from_slice(target);
        }
        match self.settle(&mut witness, &mut moves, &mut take) {
            Ok(()) => {}
            Err(Obstacle::Spins(length)) => {
                return Some(Refutation::Divergence(Walk { cycle: Some(steps.len() - length), steps }));
            }
            Err(_) => return None,
        }
        self.generator.expand_apart(&pair[half.0..], &mut moves);
        let initials = moves.labels(0).iter().map(|&rule| events[rule as usize]);
        let initials = initials.filter(|&event| event != EventId::TAU).sorted().dedup().collect();
        let steps = match obstacle {
            Obstacle::WitnessRefuses => steps,
            Obstacle::StateRefuses => self.steps_of_state(network, path),
            _ => return None,
        };
        Some(Refutation::Refusal { trace, initials, walk: Walk { steps, cycle: None } })
    }

    /// The steps that the second state of each pair takes along a path.
    pub(super) fn steps_of_state(&self, network: &Network, Path { states, labels }: &Path) -> Vec<Step> {
        let step =
            |(&rule, pair): (&u32, &[u64])| self.generator.step(network, rule, &pair[pair.len() / 2..]);
        labels.iter().zip(states[1..].iter().map(AsRef::as_ref)).map(step).collect()
    }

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
            return Err(Obstacle::Lacks(state.into()));
        }
        moves.check().map_err(|_| Obstacle::Unsettled)
    }

    /// The move on an event with the least target. Rules are renumbered as leaves grow, so their order would not do.
    fn least_move<'a>(&self, half: Any, moves: &'a Moves, event: EventId) -> Option<(u32, &'a [u64])> {
        let alike = moves.iter(half).filter(|&(rule, _)| self.generator.events[rule as usize] == event);
        alike.min_by_key(|&(_, target)| target)
    }

    /// Takes a witness to a stable state, with a table of those that this thread has settled lately. An entry is a word
    /// that says whether it is in use, a witness, and the stable state of that.
    fn settle_again(
        &self,
        witness: &mut [u64],
        moves: &mut Moves,
        table: &mut Vec<u64>,
    ) -> Result<(), Obstacle> {
        let size = 1 + 2 * witness.len();
        table.resize(SETTLED_WITNESSES * size, 0);
        let entry = &mut table[(hash(witness) >> 32) as usize % SETTLED_WITNESSES * size..][..size];
        let (is_used, states) = entry.split_at_mut(1);
        let (start, end) = states.split_at_mut(witness.len());
        if is_used[0] == 1 && start == witness {
            witness.copy_from_slice(end);
            return Ok(());
        }
        is_used[0] = 0;
        start.copy_from_slice(witness);
        self.settle(witness, moves, |_, _| ())?;
        end.copy_from_slice(witness);
        is_used[0] = 1;
        Ok(())
    }

    /// Takes a witness to a stable state, and leaves the moves of that. Each move on the way is given to `take`.
    fn settle(
        &self,
        witness: &mut [u64],
        moves: &mut Moves,
        mut take: impl FnMut(u32, &[u64]),
    ) -> Result<(), Obstacle> {
        // A cycle is found as by Brent: the witness is compared with what it was at the last power of two.
        let (mut earlier, mut since) = (Packed::new(), 0);
        for taken in 1..=PAIRS_TAUS {
            self.replace_moves(witness, moves)?;
            let Some((rule, target)) = self.least_move(Any(witness.len()), moves, EventId::TAU) else {
                return Ok(());
            };
            take(rule, target);
            witness.copy_from_slice(target);
            if *earlier == *witness {
                return Err(Obstacle::Spins(taken - since));
            }
            if taken.is_power_of_two() {
                (earlier, since) = (Packed::from_slice(witness), taken);
            }
        }
        Err(Obstacle::Unsettled)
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
        let is_own_witness = witness[..] == *state && self.least_move(half, own, EventId::TAU).is_none();
        if !is_own_witness {
            self.settle_again(&mut witness, witnessed, &mut moves.memo)?;
            // A witness may take hundreds of inputs, which a state that is only on its way need not be compared with.
            let is_silent = own.labels(0).iter().all(|&rule| events[rule as usize] == EventId::TAU);
            match is_silent && !own.is_empty() && !self.generator.is_labelled() {
                true => witnessed.set_len(0),
                false => self.replace_moves(&witness, witnessed)?,
            }
        }
        let witnessed = if is_own_witness { &*own } else { &*witnessed };
        // For each event of the witness, ascending, the place of its least move.
        let mut firsts: SmallVec<[_; 32]> =
            witnessed.labels(0).iter().map(|&rule| events[rule as usize]).zip(0u32..).collect();
        let target = |place: u32| &witnessed.targets(half, place as usize)[..half.0];
        firsts.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| target(a.1).cmp(target(b.1))));
        firsts.dedup_by_key(|first| first.0);
        let mut has_branched = !is_own_witness;
        for (rule, target) in
            own.iter(half).filter(|&(rule, _)| self.only.is_none_or(|only| only[rule as usize]))
        {
            let next = match events[rule as usize] {
                EventId::TAU => &witness[..],
                event => {
                    let at = firsts
                        .binary_search_by_key(&event, |first| first.0)
                        .map_err(|_| Obstacle::WitnessRefuses)?;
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
            return Err(Obstacle::StateRefuses);
        }
        own.check().map_err(|_| Obstacle::Unsettled)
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
            Err(Obstacle::Lacks(_)) => Expansion::Pending,
            Err(_) => Expansion::Bad,
        }
    }
}
