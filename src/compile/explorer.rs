//! A network as one machine: its packed states are numbered as they are reached. This is what a compression,
//! `chase`, `prioritise` or a specification reads.

use hashbrown::HashTable;

use super::layout::Extent;
use super::system::Change;
use super::{Compiler, Generator, Mode, System};
use crate::eval::{Result, TermId};
use crate::ids::{EventId, StateId};
use crate::lts::{Acceptance, Lts, Transition};
use crate::monitor::Stopped;
use crate::search::{Moves, Width, hash, with_width};

/// Packed states, numbered in order of insertion.
#[derive(Default)]
struct Numbering {
    states: Vec<u64>,
    /// Half of each state's hash, which spares most comparisons and all rehashing, and its number.
    table: HashTable<(u32, u32)>,
}

impl Numbering {
    #[inline(always)]
    fn number(&mut self, width: impl Width, state: &[u64]) -> StateId {
        let (words, tag) = (width.words(), (hash(state) >> 32) as u32);
        let spread = |tag: u32| u64::from(tag) << 32 | u64::from(tag);
        let same = |&(other, number): &(u32, u32)| {
            other == tag && self.states[number as usize * words..][..words] == state[..words]
        };
        let fresh = self.table.len() as u32;
        let number =
            self.table.entry(spread(tag), same, |known| spread(known.0)).or_insert((tag, fresh)).get().1;
        if number == fresh {
            self.states.extend_from_slice(&state[..words]);
        }
        StateId(number)
    }
}

/// The transitions and the label of one state.
pub(super) struct Explored<'a> {
    transitions: &'a [Transition],
    acceptances: Vec<Acceptance>,
}

impl Explored<'_> {
    pub(super) fn write(self, state: StateId, lts: &mut Lts) {
        lts.set_row(state, self.transitions.iter().copied());
        if !self.acceptances.is_empty() {
            lts.set_label(state, self.acceptances);
        }
    }
}

pub(super) struct Explorer {
    system: System,
    numbering: Numbering,
    chase: Option<Chase>,
    moves: Moves,
    row: Vec<Transition>,
}

/// What following τ steps needs.
struct Chase {
    /// The generator of the τ rules alone, once it has been made for the current rules and rows.
    silent: Option<Generator>,
    moves: Moves,
    /// The states that have been chased from, and where each led.
    starts: Numbering,
    ends: Vec<StateId>,
}

impl Explorer {
    /// The explorer of a process. If it is `chased`, every state is replaced by the end of a run of τ steps.
    pub(super) fn of(compiler: &mut Compiler, term: TermId, mode: Mode, chased: bool) -> Result<Self> {
        let system = System::lasting(compiler, term, mode)?;
        let chase = chased.then(|| Chase {
            silent: None,
            moves: Moves::default(),
            starts: Numbering::default(),
            ends: Vec::new(),
        });
        let (words, (numbering, moves, row)) = (system.generator.layout.words, Default::default());
        let mut explorer = Self { system, numbering, chase, moves, row };
        with_width!(words, |width| explorer.reach(width, compiler, &vec![0; words]))?;
        Ok(explorer)
    }

    /// The whole table.
    pub(super) fn into_lts(mut self, compiler: &mut Compiler, name: TermId) -> Result<Lts> {
        let (mut lts, mut next) = (Lts::default(), 0);
        let outer = compiler.growing;
        while !lts.is_complete() {
            compiler.growing = Some((name, lts.state_count()));
            self.row(compiler, StateId::new(next))?.write(StateId::new(next), &mut lts);
            next += 1;
            if lts.transition_count() >= 1 << 31 {
                return Err(Stopped(format!(
                    "{} has too many transitions to tabulate",
                    compiler.describe(name)
                ))
                .into());
            }
        }
        compiler.growing = outer;
        Ok(lts)
    }

    pub(super) fn row(&mut self, compiler: &mut Compiler, state: StateId) -> Result<Explored<'_>> {
        let acceptances =
            with_width!(self.system.generator.layout.words, |width| self.explore(width, compiler, state))?;
        Ok(Explored { transitions: &self.row, acceptances })
    }

    fn explore<W: Width>(
        &mut self,
        width: W,
        compiler: &mut Compiler,
        state: StateId,
    ) -> Result<Vec<Acceptance>> {
        let packed = smallvec::SmallVec::<[u64; 8]>::from_slice(
            &self.numbering.states[state.index() * width.words()..][..width.words()],
        );
        let mut moves = std::mem::take(&mut self.moves);
        moves.set_len(0);
        while !self.system.generator.expand(width, &packed, &mut moves) {
            self.extend(compiler, &packed)?;
        }
        let generator = &self.system.generator;
        let acceptances = if generator.is_labelled() {
            generator.minimal_offers(width, &packed, moves.labels(0))
        } else {
            Vec::new()
        };
        // Chasing may change the rules, so their events are read first.
        self.row.clear();
        self.row.extend(
            moves
                .labels(0)
                .iter()
                .map(|&rule| Transition { event: generator.events[rule as usize], target: state }),
        );
        for (index, (_, target)) in moves.iter(width).enumerate() {
            // A chased state has a τ only if it diverges, and that is left as a loop.
            if self.chase.is_none() || self.row[index].event != EventId::TAU {
                self.row[index].target = self.reach(width, compiler, target)?;
            }
        }
        self.system.earn(moves.len() as u64);
        compiler.spend(1 + moves.len() * (2 + width.words()) / 8)?;
        self.moves = moves;
        Ok(acceptances)
    }

    fn extend(&mut self, compiler: &mut Compiler, state: &[u64]) -> Result<()> {
        self.system.demand(compiler, state)?;
        if self.system.update(compiler, Extent::UNIT)? == Change::Layout {
            return Err(Stopped("a component has too many states to tabulate".into()).into());
        }
        Ok(())
    }

    /// The number of the state that a move leads to.
    #[inline(always)]
    fn reach<W: Width>(&mut self, width: W, compiler: &mut Compiler, target: &[u64]) -> Result<StateId> {
        let Some(mut chase) = self.chase.take() else { return Ok(self.numbering.number(width, target)) };
        let start = chase.starts.number(width, target).index();
        const UNKNOWN: StateId = StateId(u32::MAX);
        chase.ends.resize(chase.ends.len().max(start + 1), UNKNOWN);
        let end = match chase.ends[start] {
            UNKNOWN => {
                self.follow(width, compiler, &mut chase, target).map(|end| self.numbering.number(width, &end))
            }
            known => Ok(known),
        };
        chase.ends[start] = *end.as_ref().unwrap_or(&UNKNOWN);
        self.chase = Some(chase);
        end
    }

    /// Takes the first τ of each state until there is none, or one comes round again (by Brent's method).
    fn follow<W: Width>(
        &mut self,
        width: W,
        compiler: &mut Compiler,
        chase: &mut Chase,
        start: &[u64],
    ) -> Result<Vec<u64>> {
        let (mut state, mut marked) = (start.to_vec(), start.to_vec());
        for taken in 1usize.. {
            if chase.silent.is_none()
                && let Some(network) = self.system.complete().filter(|network| network.priority.is_none())
            {
                let silent = |rule: usize| network.rules[rule].event == EventId::TAU;
                chase.silent = Some(Generator::new(network, self.system.generator.layout.clone(), silent)?);
            }
            chase.moves.set_len(0);
            while !chase.silent.as_ref().unwrap_or(&self.system.generator).expand(
                width,
                &state,
                &mut chase.moves,
            ) {
                self.extend(compiler, &state)?;
            }
            compiler.spend(1 + (chase.moves.len() + width.words()) / 4)?;
            let silent =
                |&(rule, _): &(u32, &[u64])| self.system.generator.events[rule as usize] == EventId::TAU;
            let Some((_, next)) = chase.moves.iter(width).filter(silent).min() else { break };
            state.copy_from_slice(next);
            if state == marked {
                break;
            }
            if taken.is_power_of_two() {
                marked.copy_from_slice(&state);
            }
            if taken > MAX_CHASE {
                return Err(Stopped(format!(
                    "chase followed {MAX_CHASE} internal steps and found no stable state"
                ))
                .into());
            }
        }
        Ok(state)
    }
}

/// How many τ steps in a row `chase` follows.
const MAX_CHASE: usize = 1 << 22;
