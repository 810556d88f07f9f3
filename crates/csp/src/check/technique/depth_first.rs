//! A depth-first search for a τ-cycle. Breadth-first search sees a cycle only when it has every state as near as the
//! far side of it, while this follows τ moves as far as they go. It can only refute.

use super::{About, Applies, Context, Name, Schedule, Technique};
use crate::check::Counts;
use crate::check::exploration::{Answer, Exploration};
use crate::compile::{SearchTree, Walk};
use crate::eval::Result;
use crate::ids::{EventId, StateId};
use crate::monitor::Meter;
use crate::search::{Any, Moves};
use crate::tuning::{TRIAL_SHARE, VISIT_WORK};

#[derive(Default)]
pub(super) struct DepthFirst(Option<CycleSearch>);

impl Technique for DepthFirst {
    fn about(&self) -> About {
        About { name: "depth-first search", forced_by: &[], schedule: Schedule::Turns(2 * TRIAL_SHARE) }
    }

    fn applies(&mut self, context: &Context) -> Applies {
        match context.plain.system.complete() {
            _ if !context.plain.seeks_divergence => Applies::No("the model does not see divergence"),
            None => Applies::NotYet,
            Some(network) if network.suspects().contains(&true) => Applies::Yes,
            Some(_) => Applies::No("the components allow no τ-cycle"),
        }
    }

    fn advance(&mut self, context: &mut Context, meter: &mut Meter) -> Result<Option<(Answer, Name)>> {
        let Context { problem, plain, .. } = context;
        self.0.take_if(|search| search.restarts != plain.restarts);
        let search = self.0.get_or_insert_with(|| CycleSearch::new(plain));
        let Some((stem, round)) = search.run(plain, meter)? else { return Ok(None) };
        let steps = plain.system.with_network(problem.compiler, |_, system, network| {
            let step = |&(rule, target)| system.generator.step(network, rule, search.tree.state(target));
            stem.iter().chain(&round).map(step).collect()
        });
        problem.counts = Counts { states: search.marks.len() as u64, ..Counts::default() };
        Ok(Some((Answer::Refuted(vec![Walk { steps, cycle: Some(stem.len()) }]), Name::DepthFirst)))
    }
}

#[derive(Clone, Copy)]
enum Mark {
    Seen,
    OnPath,
    /// It leads to no τ-cycle, as far as is known.
    Left,
}

/// A rule, and the state that it leads to.
type Move = (u32, StateId);

/// A search of the states of a plain search, as that packs them.
struct CycleSearch {
    tree: SearchTree,
    marks: Vec<Mark>,
    /// A run of τ moves: each move, and the τ moves of its target that have yet to be tried.
    path: Vec<(Move, std::vec::IntoIter<Move>)>,
    /// The states before this have all been left.
    next_root: usize,
    moves: Moves,
    restarts: u32,
}

impl CycleSearch {
    fn new(plain: &Exploration) -> Self {
        let (tree, marks) =
            (SearchTree::new(&vec![0; plain.system.generator.layout.words]), vec![Mark::Seen]);
        Self {
            tree,
            marks,
            path: Vec::new(),
            next_root: 0,
            moves: Moves::default(),
            restarts: plain.restarts,
        }
    }

    /// Goes on until it has the moves to a τ-cycle and round it, or has no more states.
    fn run(&mut self, plain: &Exploration, meter: &mut Meter) -> Result<Option<(Vec<Move>, Vec<Move>)>> {
        self.moves.set_meter(meter);
        loop {
            meter.spend(1)?;
            let next = match self.path.last_mut().map(|((_, state), taus)| (*state, taus.next())) {
                Some((_, Some(next))) => next,
                Some((state, None)) => {
                    self.marks[state.index()] = Mark::Left;
                    self.path.pop();
                    continue;
                }
                None if self.next_root == self.marks.len() => return Ok(None),
                None => {
                    // No move leads to the start of a path, so its rule is never read.
                    self.next_root += 1;
                    (0, StateId::new(self.next_root - 1))
                }
            };
            match self.marks[next.1.index()] {
                Mark::Seen => meter.charge(self.enter(next, plain)?)?,
                Mark::OnPath => {
                    let round = self.path.iter().map(|&(step, _)| step).skip_while(|step| step.1 != next.1);
                    return Ok(Some((self.tree.path_to(next.1), round.skip(1).chain([next]).collect())));
                }
                Mark::Left => {}
            }
        }
    }

    /// Adds a move to the path, and returns the work done. A state that is bad, or that plain search could not yet
    /// expand, has no moves.
    fn enter(&mut self, step @ (_, state): Move, plain: &Exploration) -> Result<usize> {
        let (width, mut taus) = (Any(plain.system.generator.layout.words), Vec::new());
        self.moves.set_len(0);
        if plain.product().examine(width, self.tree.state(state), &mut self.moves).is_err() {
            self.moves.set_len(0);
        }
        self.moves.check()?;
        for (rule, target) in self.moves.iter(width) {
            let target = self.tree.reach(state, rule, target);
            if plain.system.generator.events[rule as usize] == EventId::TAU {
                taus.push((rule, target));
            }
        }
        self.marks.resize(self.tree.states.len(), Mark::Seen);
        self.marks[state.index()] = Mark::OnPath;
        self.path.push((step, taus.into_iter()));
        Ok((1 + self.moves.len()) * (VISIT_WORK + width.0))
    }
}
