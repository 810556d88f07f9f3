//! Beam search (Lowerre, "The Harpy speech recognition system", 1976), for a fault that lies too deep for plain
//! search, such as the solution of a puzzle. It is a breadth-first search that keeps only the most promising states
//! of each level, and starts again with a wider beam when it runs out. It can only refute.
//!
//! A state with many moves has not yet ruled much out, and so is the likeliest to lead far. Where refusals count,
//! states with few moves are tried as well, since they are the nearest to a deadlock.

use super::{About, Applies, Context, Name, Schedule, Technique};
use crate::check::Counts;
use crate::check::exploration::{Answer, Exploration, Problem};
use crate::check::product::Finding;
use crate::compile::{Numbering, Walk};
use crate::eval::Result;
use crate::ids::{EventId, StateId};
use crate::monitor::Meter;
use crate::search::{Any, Moves, hash, with_width};
use crate::tuning::{
    BEAM_DEPTH, BEAM_DEPTH_PER_LEAF, BEAM_GROWTH, BEAM_OPENING, COMPILER_WORK, SLIGHT_SHARE, VISIT_WORK,
};

#[derive(Default)]
pub(super) struct Guided {
    beam: Option<Beam>,
    /// How many beams have run out.
    tried: u32,
}

impl Technique for Guided {
    fn about(&self) -> About {
        About { name: "guided search", forced_by: &[], schedule: Schedule::Turns(SLIGHT_SHARE) }
    }

    /// Its traces can be long, so plain search first has time to find a short one.
    fn applies(&mut self, context: &Context) -> Applies {
        let reach = context.plain.pace.spent.saturating_add(context.plain.next_work());
        let opening = BEAM_OPENING / context.problem.compiler.haste().pow(2);
        if reach >= opening { Applies::Yes } else { Applies::NotYet }
    }

    fn advance(&mut self, context: &mut Context, meter: &mut Meter) -> Result<Option<(Answer, Name)>> {
        let Context { problem, plain, .. } = context;
        plain.refresh(problem)?;
        loop {
            self.beam.take_if(|beam| beam.restarts != plain.restarts);
            let beam = self.beam.get_or_insert_with(|| Beam::new(problem, plain, self.tried));
            match beam.run(plain, meter)? {
                Ending::Refuted(last, cycle) => {
                    problem.counts = Counts { states: beam.states.len() as u64, ..Counts::default() };
                    return Ok(Some((
                        Answer::Refuted(vec![beam.walk(problem, plain, last, cycle)]),
                        Name::Guided,
                    )));
                }
                Ending::Lacks(states) => {
                    let before = problem.compiler.work();
                    match plain.extend(problem, &states) {
                        // Plain search will report a fault of evaluation, unless it ends first.
                        Err(error) if error.cause().is_ok() => return Ok(None),
                        extended => extended?,
                    };
                    meter.charge(
                        states.len() + ((problem.compiler.work() - before) * COMPILER_WORK) as usize,
                    )?;
                }
                Ending::RanOut if beam.is_whole => return Ok(None),
                Ending::RanOut => (self.beam, self.tried) = (None, self.tried + 1),
            }
        }
    }
}

/// Why a beam has stopped.
enum Ending {
    /// This state is bad, or has a τ move back to that one, from which τ moves led to it.
    Refuted(StateId, Option<StateId>),
    /// These packed states lack a row or a node.
    Lacks(Vec<u64>),
    RanOut,
}

/// A search of the states of a plain search, as that packs them.
struct Beam {
    states: Numbering,
    words: Any,
    /// For each state, the one that first led to it, and whether that was by a τ.
    parents: Vec<(StateId, bool)>,
    /// The states of this level: those that have no rank yet, those that lack something, and those that have a rank.
    unranked: Vec<StateId>,
    lacking: Vec<StateId>,
    ranked: Vec<(u64, StateId)>,
    /// The best states of the level before, whose moves have yet to be followed.
    chosen: Vec<StateId>,
    size: usize,
    prefers_few_moves: bool,
    levels_left: usize,
    /// Whether no state has been left out.
    is_whole: bool,
    moves: Moves,
    restarts: u32,
}

impl Beam {
    fn new(problem: &Problem, plain: &Exploration, tried: u32) -> Self {
        let layout = &plain.system.generator.layout;
        let (mut states, words) = (Numbering::default(), Any(layout.words));
        let guides = if problem.specification.model.sees_refusals() { 2 } else { 1 };
        let size = BEAM_GROWTH.saturating_pow(tried / guides);
        Self {
            unranked: vec![states.number(words, &vec![0; words.0])],
            states,
            words,
            parents: vec![(StateId::INITIAL, false)],
            lacking: Vec::new(),
            ranked: Vec::new(),
            chosen: Vec::new(),
            size,
            prefers_few_moves: tried % guides == 1,
            levels_left: (BEAM_DEPTH + BEAM_DEPTH_PER_LEAF * layout.leaf_count()).saturating_add(size),
            is_whole: true,
            moves: Moves::default(),
            restarts: plain.restarts,
        }
    }

    fn run(&mut self, plain: &Exploration, meter: &mut Meter) -> Result<Ending> {
        self.moves.set_meter(meter);
        self.unranked.append(&mut self.lacking);
        loop {
            meter.spend(1)?;
            if let Some(state) = self.chosen.pop() {
                let cycle = self.follow(plain, state);
                self.moves.check()?;
                meter.charge(self.moves.len() * (VISIT_WORK + self.words.0))?;
                if cycle.is_some() {
                    return Ok(Ending::Refuted(state, cycle));
                }
            } else if let Some(state) = self.unranked.pop() {
                let examined = self.examine(plain, state);
                self.moves.check()?;
                meter.charge((4 + self.moves.len() / 2) * self.words.0)?;
                match examined.map_err(|finding| *finding) {
                    Ok(()) => self.rank(state),
                    Err(Finding::Lacks(_)) => self.lacking.push(state),
                    Err(_) => return Ok(Ending::Refuted(state, None)),
                }
            } else if !self.lacking.is_empty() {
                let packed = self.lacking.iter().flat_map(|&state| self.states.state(self.words, state));
                return Ok(Ending::Lacks(packed.copied().collect()));
            } else if !self.choose() {
                return Ok(Ending::RanOut);
            }
        }
    }

    /// Works out the moves of a state.
    fn examine(&mut self, plain: &Exploration, state: StateId) -> Result<(), Box<Finding>> {
        self.moves.set_len(0);
        let packed = self.states.state(self.words, state);
        with_width!(self.words.0, |width| plain.product().examine(width, packed, &mut self.moves))
    }

    /// Ranks the state that has just been examined. Ties fall in a different way for each size of beam.
    fn rank(&mut self, state: StateId) {
        let count = self.moves.len() as u32;
        let score = if self.prefers_few_moves { count } else { !count };
        let tie = hash(&[state.0.into(), self.size as u64]) >> 32;
        self.ranked.extend((count > 0).then_some((u64::from(score) << 32 | tie, state)));
    }

    /// Keeps the best states of a level, and says whether the beam goes on.
    fn choose(&mut self) -> bool {
        self.levels_left -= 1;
        let size = if self.levels_left == 0 { 0 } else { self.size };
        if self.ranked.len() > size {
            self.ranked.select_nth_unstable(size);
            self.ranked.truncate(size);
            self.is_whole = false;
        }
        self.ranked.sort_unstable();
        self.chosen.extend(self.ranked.drain(..).rev().map(|(_, state)| state));
        !self.chosen.is_empty()
    }

    /// Adds the new targets of a state to the next level. If a move closes a τ-cycle that counts, this is its target.
    fn follow(&mut self, plain: &Exploration, state: StateId) -> Option<StateId> {
        self.examine(plain, state).ok()?;
        for (rule, target) in self.moves.iter(self.words) {
            let is_tau = plain.system.generator.events[rule as usize] == EventId::TAU;
            let target = self.states.number(self.words, target);
            if target.index() == self.parents.len() {
                self.parents.push((state, is_tau));
                self.unranked.push(target);
            } else if is_tau && plain.seeks_divergence {
                let mut earlier = state;
                while earlier > target && self.parents[earlier.index()].1 {
                    earlier = self.parents[earlier.index()].0;
                }
                if earlier == target {
                    return Some(target);
                }
            }
        }
        None
    }

    /// The walk to a state, and then perhaps by a τ back to an earlier one. Rules are renumbered as leaves grow, so
    /// they are only looked up now.
    fn walk(
        &mut self,
        problem: &mut Problem,
        plain: &mut Exploration,
        last: StateId,
        cycle: Option<StateId>,
    ) -> Walk {
        let mut path = Vec::from_iter(cycle.map(|target| (last, true, target)));
        let mut target = last;
        while target != StateId::INITIAL {
            let (source, is_tau) = self.parents[target.index()];
            path.push((source, is_tau, std::mem::replace(&mut target, source)));
        }
        path.reverse();
        let mut moves = Vec::new();
        for &(source, is_tau, target) in &path {
            drop(self.examine(plain, source));
            let (events, packed) = (&plain.system.generator.events, self.states.state(self.words, target));
            let fits = |&(rule, other): &(u32, &[u64])| {
                other == packed && (events[rule as usize] == EventId::TAU) == is_tau
            };
            moves.extend(self.moves.iter(self.words).find(fits).map(|(rule, _)| (rule, target)));
        }
        let steps = plain.system.with_network(problem.compiler, |_, system, network| {
            let step =
                |&(rule, target)| system.generator.step(network, rule, self.states.state(self.words, target));
            moves.iter().map(step).collect()
        });
        Walk { steps, cycle: cycle.and_then(|start| path.iter().position(|step| step.0 == start)) }
    }
}
