//! A network as one machine: its packed states are numbered as they are reached. This is what a compression,
//! `chase`, `prioritise` or a specification reads.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;

use super::chase::Chase;
use super::skeleton::Leaf;
use super::{Compiler, LeafId, Mode, Network, Numbering, System};
use crate::eval::{Result, TermId};
use crate::ids::{EventId, StateId};
use crate::lts::{Acceptance, Lts, Transition};
use crate::model::Model;
use crate::monitor::Stop;
use crate::search::{Any, Moves, Width, with_width};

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
    /// What is kept of the process.
    model: Model,
    /// The rows of the states that stand for acceptances, in a model that has no labels, until they are asked for.
    settled: FxHashMap<StateId, Vec<Transition>>,
    moves: Moves,
    row: Vec<Transition>,
}

impl Explorer {
    /// The explorer of a process.
    pub(super) fn of(compiler: &mut Compiler, term: TermId, mode: Mode) -> Result<Self> {
        let system = System::lasting(compiler, term, mode, false)?;
        Self::start(compiler, system, None, mode.model)
    }

    /// The explorer of `chase` of a process, in which every state is replaced by the end of a run of τ steps.
    pub(super) fn chasing(compiler: &mut Compiler, term: TermId, model: Model) -> Result<Self> {
        let system = System::lasting(compiler, term, Mode::CHASED, true)?;
        Self::start(compiler, system, Some(Chase::default()), model)
    }

    fn start(compiler: &mut Compiler, system: System, chase: Option<Chase>, model: Model) -> Result<Self> {
        let (words, (numbering, settled, moves, row)) = (system.generator.layout.words, Default::default());
        let mut explorer = Self { system, numbering, chase, model, settled, moves, row };
        with_width!(words, |width| explorer.reach(width, compiler, None, &vec![0; words]))?;
        Ok(explorer)
    }

    /// The network that it explores, unless a leaf is still growing or it has a switch.
    pub(super) fn network(&self) -> Option<&Network> {
        let is_static = self.system.skeleton.leaves.iter().all(|leaf| matches!(leaf, Leaf::Machine(_)));
        self.system.complete().filter(|_| is_static)
    }

    /// Orders two states by the first leaf in which they differ.
    pub(super) fn compare_states(&self, compiler: &Compiler, a: StateId, b: StateId) -> Ordering {
        let layout = &self.system.generator.layout;
        let width = Any(layout.words);
        let packed = [a, b].map(|state| self.numbering.state(width, state));
        let mut orders = self.system.skeleton.leaves.iter().enumerate().map(|(index, leaf)| {
            let [a, b] = packed.map(|state| layout.leaf_state(width, state, LeafId::new(index)));
            match *leaf {
                Leaf::Machine(machine) if a != b => compiler.compare_states(machine, a, b),
                _ => a.cmp(&b),
            }
        });
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }

    /// The whole table, unless it has more than `most` states and transitions.
    pub(super) fn into_lts(
        mut self,
        compiler: &mut Compiler,
        name: TermId,
        most: usize,
    ) -> Result<Option<Lts>> {
        let (mut lts, mut next) = (Lts::default(), 0);
        let outer = compiler.growing;
        while !lts.is_complete() && lts.size() <= most {
            compiler.growing = Some((name, lts.state_count()));
            self.row(compiler, StateId::new(next))?.write(StateId::new(next), &mut lts);
            next += 1;
            if lts.transition_count() >= 1 << 31 {
                return Err(Stop::too_large(format!(
                    "{} has too many transitions to tabulate",
                    compiler.describe(name)
                ))
                .into());
            }
        }
        compiler.growing = outer;
        Ok(Some(lts).filter(|lts| lts.size() <= most))
    }

    pub(super) fn row(&mut self, compiler: &mut Compiler, state: StateId) -> Result<Explored<'_>> {
        if !self.settled.is_empty()
            && let Some(row) = self.settled.remove(&state)
        {
            self.row = row;
            return Ok(Explored { transitions: &self.row, acceptances: Vec::new() });
        }
        let words = self.system.generator.layout.words;
        let mut acceptances = with_width!(words, |width| self.explore(width, compiler, state))?;
        // Only `chase` gives labels in such a model, which needs a τ to a state of its own for each acceptance.
        if self.model.sees_past_refusals() {
            for acceptance in acceptances.drain(..) {
                let row = self.row.iter().copied().filter(|step| acceptance.contains(&step.event)).collect();
                let packed = self.numbering.state(Any(words), state).to_vec();
                let target = self.numbering.alias(&packed);
                self.settled.insert(target, row);
                self.row.push(Transition { event: EventId::TAU, target });
            }
        }
        Ok(Explored { transitions: &self.row, acceptances })
    }

    fn explore<W: Width>(
        &mut self,
        width: W,
        compiler: &mut Compiler,
        state: StateId,
    ) -> Result<Vec<Acceptance>> {
        let packed = smallvec::SmallVec::<[u64; 8]>::from_slice(self.numbering.state(width, state));
        let mut moves = std::mem::take(&mut self.moves);
        moves.set_len(0);
        moves.set_meter(&compiler.meter);
        let known = self.numbering.len();
        while !self.system.generator.expand(width, &packed, &mut moves) {
            let change = self.system.extend(compiler, &packed)?;
            self.chase.iter_mut().for_each(|chase| chase.hear(change));
        }
        let generator = &self.system.generator;
        let acceptances = if generator.is_labelled() && self.model.sees_refusals() {
            generator.minimal_offers(width, &packed, &moves)
        } else {
            Vec::new()
        };
        moves.check()?;
        // Chasing may change the rules, so their events are read first.
        self.row.clear();
        self.row.extend(
            moves
                .labels(0)
                .iter()
                .map(|&rule| Transition { event: generator.events[rule as usize], target: state }),
        );
        let stable = self.row.iter().all(|step| step.event != EventId::TAU).then_some(&packed[..]);
        for (index, (_, target)) in moves.iter(width).enumerate() {
            if index % (1 << 12) == (1 << 12) - 1 {
                moves.may_work(8 << 12);
                moves.check()?;
            }
            // A chased state has a τ only if it diverges, and that is left as a loop.
            if self.chase.is_none() || self.row[index].event != EventId::TAU {
                self.row[index].target = self.reach(width, compiler, stable, target)?;
            }
        }
        compiler.meter.reserve(self.numbering.growth_since(known))?;
        self.system.earn(moves.len() as u64, 1);
        compiler.spend(1 + moves.len() * (2 + width.words()) / 8)?;
        self.moves = moves;
        Ok(acceptances)
    }

    /// The number of the state that a move leads to, perhaps from one that is `stable`.
    #[inline(always)]
    fn reach<W: Width>(
        &mut self,
        width: W,
        compiler: &mut Compiler,
        stable: Option<&[u64]>,
        target: &[u64],
    ) -> Result<StateId> {
        let Some(chase) = &mut self.chase else { return Ok(self.numbering.number(width, target)) };
        let end = chase.follow(compiler, &mut self.system, stable, target)?;
        Ok(self.numbering.number(width, end))
    }
}
