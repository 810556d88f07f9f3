//! A network as one machine: its packed states are numbered as they are reached. This is what a compression,
//! `chase`, `prioritise` or a specification reads.
//!
//! Rows are made in batches. The threads share the making of the moves and the sorting of the rows, and between those
//! one thread numbers the targets in order, so that the numbers do not depend on the threads.

use rustc_hash::FxHashMap;

use super::chase::Chase;
use super::skeleton::{Leaf, Skeleton};
use super::{Compiler, Extent, Generator, LeafId, Mode, Network, Numbering, System};
use crate::eval::{MachineId, Result, TermId};
use crate::ids::{EventId, StateId};
use crate::lts::{Acceptance, Lts, Transition};
use crate::model::Model;
use crate::monitor::Stop;
use crate::search::{Any, Moves, with_width};
use crate::tuning::{BATCH_MOVES, CHUNK_STATES};

/// The part of a batch that one thread works on.
#[derive(Default)]
#[repr(align(128))]
struct Chunk {
    sources: Vec<StateId>,
    moves: Moves,
    /// The rows so far, end to end, and where each ends. There is a transition for each move.
    transitions: Vec<Transition>,
    ends: Vec<usize>,
    /// The sources that have labels, by their places here.
    labels: Vec<(usize, Vec<Acceptance>)>,
    /// The sources in which a leaf lacks its row. If there are any, the rest is void.
    lacking: Vec<StateId>,
}

impl Chunk {
    /// Makes the rows, with no targets yet.
    fn expand(&mut self, generator: &Generator, numbering: &Numbering, has_labels: bool) {
        let Self { sources, moves, transitions, ends, labels, lacking } = self;
        let width = Any(generator.layout.words);
        moves.set_len(0);
        transitions.clear();
        ends.clear();
        labels.clear();
        lacking.clear();
        for &source in &*sources {
            let (state, from) = (numbering.state(width, source), moves.len());
            if !generator.expand_apart(state, moves) {
                lacking.push(source);
            } else if has_labels {
                labels
                    .push((ends.len(), generator.minimal_offers(width, state, (moves.labels(from), moves))));
            }
            let loops = |&rule: &u32| Transition { event: generator.events[rule as usize], target: source };
            transitions.extend(moves.labels(from).iter().map(loops));
            ends.push(moves.len());
        }
    }

    /// Where each row lies.
    fn rows(ends: &[usize]) -> impl Iterator<Item = std::ops::Range<usize>> {
        std::iter::once(&0).chain(ends).zip(ends).map(|(&start, &end)| start..end)
    }

    fn sort(&mut self) {
        Self::rows(&self.ends).for_each(|row| self.transitions[row].sort_unstable());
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
    /// The first `used` chunks are the latest batch.
    chunks: Vec<Chunk>,
    used: usize,
    /// The rows that have been made, and the words of their moves.
    rows: usize,
    moved: usize,
}

impl Explorer {
    /// The explorer of a process.
    pub(super) fn of(compiler: &mut Compiler, term: TermId, mode: Mode) -> Result<Self> {
        let system = System::lasting(compiler, term, mode, false)?;
        Self::new(compiler, system, None, mode.model)
    }

    /// The explorer of a complete network.
    pub(super) fn of_network(compiler: &mut Compiler, network: Network, model: Model) -> Result<Self> {
        Self::new(compiler, System::of_network(network, Extent::UNIT)?, None, model)
    }

    /// The explorer of `chase` of a process, in which every state is replaced by the end of a run of τ steps.
    pub(super) fn chasing(compiler: &mut Compiler, term: TermId, model: Model) -> Result<Self> {
        let system = System::lasting(compiler, term, Mode::CHASED, true)?;
        Self::new(compiler, system, Some(Chase::default()), model)
    }

    fn new(
        compiler: &mut Compiler,
        mut system: System,
        mut chase: Option<Chase>,
        model: Model,
    ) -> Result<Self> {
        let (mut numbering, start) = (Numbering::default(), vec![0; system.generator.layout.words]);
        let start = match &mut chase {
            Some(chase) => chase.follow(compiler, &mut system, None, &start)?,
            None => &start,
        };
        numbering.number(Any(start.len()), start);
        let (settled, chunks) = Default::default();
        Ok(Self { system, numbering, chase, model, settled, chunks, used: 0, rows: 0, moved: 0 })
    }

    /// The network that it explores, with the machine and the first state of each leaf. There is none if a leaf is
    /// still growing, or it has a switch.
    pub(super) fn start(&self) -> Option<(&Network, Vec<(MachineId, StateId)>)> {
        let layout = &self.system.generator.layout;
        let (width, leaves) = (Any(layout.words), (0..).map(LeafId).zip(&self.system.skeleton.leaves));
        let first = self.numbering.state(width, StateId::INITIAL);
        let starts = leaves.map(|(id, leaf)| match *leaf {
            Leaf::Machine(machine) => Some((machine, layout.leaf_state(width, first, id))),
            Leaf::Control(_) => None,
        });
        self.system.complete().zip(starts.collect())
    }

    /// The network that it explores, unless a leaf is still growing.
    pub(super) fn network(&self) -> Option<&Network> {
        self.system.complete()
    }

    pub(super) fn skeleton(&self) -> &Skeleton {
        &self.system.skeleton
    }

    /// How many states have been reached.
    pub(super) fn state_count(&self) -> usize {
        self.numbering.len()
    }

    /// The state of a leaf in each of them.
    pub(super) fn leaf_states(&self, leaf: LeafId) -> impl Iterator<Item = StateId> {
        let (layout, width) = (&self.system.generator.layout, Any(self.system.generator.layout.words));
        (0..self.state_count()).map(move |state| {
            layout.leaf_state(width, self.numbering.state(width, StateId::new(state)), leaf)
        })
    }

    /// What each leaf runs, and its state in each of two states.
    pub(super) fn leaf_pairs(&self, pair: [StateId; 2]) -> impl Iterator<Item = (Leaf, [StateId; 2])> {
        let (layout, width) = (&self.system.generator.layout, Any(self.system.generator.layout.words));
        let packed = pair.map(|state| self.numbering.state(width, state));
        let leaves = (0..).map(LeafId).zip(&self.system.skeleton.leaves);
        leaves.map(move |(id, &leaf)| (leaf, packed.map(|state| layout.leaf_state(width, state, id))))
    }

    /// How many states to ask for at once. It is a small part of those so far, so that no budget is far overrun.
    pub(super) fn batch(&self) -> usize {
        (BATCH_MOVES / (1 + self.moved / self.rows.max(1))).min(self.rows / 8).max(1)
    }

    /// The whole table, unless it has more than `most` states and transitions.
    pub(super) fn into_lts(
        mut self,
        compiler: &mut Compiler,
        name: TermId,
        most: usize,
    ) -> Result<Option<Lts>> {
        let mut lts = Lts::default();
        Ok(self.fill(compiler, name, &mut lts, most)?.then_some(lts))
    }

    /// Adds rows to its table until that has more than `most` states and transitions. It is true if no more are needed.
    pub(super) fn fill(
        &mut self,
        compiler: &mut Compiler,
        name: TermId,
        lts: &mut Lts,
        most: usize,
    ) -> Result<bool> {
        let outer = compiler.growing;
        while !lts.is_complete() && lts.size() <= most {
            compiler.growing = Some((name, lts.state_count()));
            let states: Vec<_> =
                (self.rows..self.numbering.len()).take(self.batch()).map(StateId::new).collect();
            self.explore(compiler, &states)?;
            self.write(&states, lts);
            if lts.transition_count() >= 1 << 31 {
                return Err(Stop::too_large(format!(
                    "{} has too many transitions to tabulate",
                    compiler.describe(name)
                ))
                .into());
            }
        }
        compiler.growing = outer;
        Ok(lts.size() <= most)
    }

    /// Makes the rows of some states, for [`Self::write`].
    pub(super) fn explore(&mut self, compiler: &mut Compiler, states: &[StateId]) -> Result<()> {
        self.used = states.len().div_ceil(CHUNK_STATES);
        self.chunks.resize_with(self.chunks.len().max(self.used), Chunk::default);
        for (chunk, states) in self.chunks.iter_mut().zip(states.chunks(CHUNK_STATES)) {
            chunk.sources.clear();
            chunk.sources.extend(states.iter().filter(|state| !self.settled.contains_key(state)));
            chunk.moves.set_meter(&compiler.meter);
        }
        self.expand(compiler)?;
        let moves: usize = self.chunks[..self.used].iter().map(|chunk| chunk.moves.len()).sum();
        compiler.meter.reserve(self.numbering.growth_for(moves))?;
        self.number(compiler)?;
        compiler.team.each(&mut self.chunks[..self.used], Chunk::sort);
        let words = self.system.generator.layout.words;
        (self.rows, self.moved) = (self.rows + states.len(), self.moved + moves * words);
        self.system.earn(moves as u64, states.len() as u64);
        compiler.spend(states.len() + moves * (2 + words) / 8)
    }

    /// Makes the moves of the batch, and extends the leaves as far as that needs.
    fn expand(&mut self, compiler: &mut Compiler) -> Result<()> {
        let Self { system, numbering, chase, model, chunks, used, .. } = self;
        let (chunks, width) = (&mut chunks[..*used], Any(system.generator.layout.words));
        let mut is_first = true;
        loop {
            let generator = &system.generator;
            compiler.team.each(chunks, |chunk| {
                if is_first || !chunk.lacking.is_empty() {
                    chunk.expand(generator, numbering, generator.is_labelled() && model.sees_refusals());
                }
            });
            chunks.iter().try_for_each(|chunk| chunk.moves.check())?;
            let mut lacking =
                chunks.iter().flat_map(|chunk| &chunk.lacking).map(|&id| numbering.state(width, id));
            let Some(last) = lacking.next_back() else { return Ok(()) };
            lacking.try_for_each(|state| system.demand(compiler, state))?;
            let change = system.extend(compiler, last)?;
            chase.iter_mut().for_each(|chase| chase.hear(change));
            is_first = false;
        }
    }

    /// Fills in the targets of the batch.
    fn number(&mut self, compiler: &mut Compiler) -> Result<()> {
        let Self { system, numbering, chase, chunks, used, .. } = self;
        let width = Any(system.generator.layout.words);
        for Chunk { sources, moves, transitions, ends, .. } in &mut chunks[..*used] {
            let Some(chase) = chase else {
                let mut steps = transitions.iter_mut();
                let mut give = |target| steps.next().into_iter().for_each(|step| step.target = target);
                // One state can have millions of moves, so the monitor is asked on the way.
                for targets in moves.targets(width, 0).chunks(width.0 << 14) {
                    with_width!(width.0, |width| numbering.number_all(width, targets, &mut give));
                    moves.may_work(4 * targets.len());
                    moves.check()?;
                }
                continue;
            };
            for (&source, row) in sources.iter().zip(Chunk::rows(ends)) {
                let (targets, row) = (moves.targets(width, row.start), &mut transitions[row]);
                // The run of τ steps has stopped at a fault, so the other moves may not be those of `chase`.
                if let Some(&fault) =
                    row.iter().find(|step| compiler.evaluator.fault_of(step.event).is_some())
                {
                    row.fill(fault);
                    continue;
                }
                // Any other chased state has a τ only if it diverges, and that is left as a loop.
                let is_stable = row.iter().all(|step| step.event != EventId::TAU);
                let steps = row.iter_mut().zip(targets.chunks_exact(width.0));
                for (step, target) in steps.filter(|(step, _)| step.event != EventId::TAU) {
                    let stable = is_stable.then(|| numbering.state(width, source));
                    let end = chase.follow(compiler, system, stable, target)?;
                    step.target = numbering.number(width, end);
                }
            }
        }
        Ok(())
    }

    /// Stores the rows of the states that have just been explored.
    pub(super) fn write(&mut self, states: &[StateId], lts: &mut Lts) {
        let Self { system, numbering, model, settled, chunks, used, .. } = self;
        for &state in states.iter().filter(|_| model.sees_past_refusals()) {
            settled.remove(&state).into_iter().for_each(|row| lts.set_row(state, row));
        }
        for Chunk { sources, transitions, ends, labels, .. } in &mut chunks[..*used] {
            let mut labels = labels.drain(..).filter(|(_, label)| !label.is_empty()).peekable();
            for (place, (&source, row)) in sources.iter().zip(Chunk::rows(ends)).enumerate() {
                let row = transitions[row].iter().copied();
                match labels.next_if(|label| label.0 == place) {
                    None => lts.set_row(source, row),
                    // Only `chase` gives labels in such a model, which needs a τ to a state for each acceptance.
                    Some((_, label)) if model.sees_past_refusals() => {
                        let packed = numbering.state(Any(system.generator.layout.words), source).to_vec();
                        let settle = |acceptance: &Acceptance| {
                            let target = numbering.alias(&packed);
                            settled.insert(
                                target,
                                row.clone().filter(|step| acceptance.contains(&step.event)).collect(),
                            );
                            Transition { event: EventId::TAU, target }
                        };
                        lts.set_row(source, label.iter().map(settle).chain(row.clone()));
                    }
                    Some((_, label)) => {
                        lts.set_row(source, row);
                        lts.set_label(source, label);
                    }
                }
            }
        }
    }
}
