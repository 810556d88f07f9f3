//! The reductions as attempts at one problem, each of which can be run for a while and then set aside.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use smallvec::SmallVec;

use super::exploration::{Answer, Exploration, Problem};
use super::goal::Goal;
use super::node::{After, Demand};
use super::pacing::Pace;
use super::product::{Fault, Pruner};
use super::replay;
use super::specification::Claim;
use super::{Counts, Technique};
use crate::compile::{Generator, Network, RuleId, System, Walk};
use crate::eval::Result;
use crate::ids::{EventId, StateId};
use crate::model::Model;
use crate::monitor::Stop;
use crate::reduce::{
    Closure, Composer, Ending, Halt, Meter, Next, Observed, Observer, Residue, Stubborn, Symbolic, View,
    confluent_rules, confluent_share,
};
use crate::search::{Any, Moves};
use crate::tuning::{COMPILER_WORK, CONFLUENT_SHARE};

/// The network as the claim sees it, and how far it has been minimised.
pub(super) struct Ground {
    pub(super) model: Model,
    flat: Observed,
    pub(super) composer: Composer,
}

impl Ground {
    /// The ground of a complete network with no priority.
    pub(super) fn new(problem: &Problem, network: &Network, meter: &mut Meter) -> Result<Self, Stop> {
        let goal = Goal::new(&problem.specification, network);
        let flat = Observed::new(network, |event| goal.shown(event), meter)?;
        Ok(Self { model: goal.model, composer: Composer::new(&flat.network, goal.model), flat })
    }

    /// An answer about a residue, as one about the network.
    pub(super) fn lift(&self, residue: &Residue, answer: Answer, meter: &mut Meter) -> Result<Answer, Stop> {
        let Answer::Refuted(walks) = answer else { return Ok(answer) };
        let lift = |walk: &Walk| Ok(self.flat.lift(&self.composer.lift(residue, walk, meter)?));
        walks.iter().map(lift).collect::<Result<_, _>>().map(Answer::Refuted)
    }
}

/// A breadth-first search of a residue, in full or by stubborn sets.
pub(super) struct Explicit {
    pub(super) residue: Residue,
    pub(super) search: Exploration,
    pub(super) pace: Pace,
    pruner: Option<Arc<StubbornPruner>>,
    pub(super) technique: Technique,
}

impl Explicit {
    /// There is no search if the residue's tables are too large to pack.
    pub(super) fn new(
        problem: &mut Problem,
        model: Model,
        residue: Residue,
        stubborn: bool,
    ) -> Result<Option<Self>> {
        let Ok(system) = System::of_network(Network::clone(&residue.network), problem.specification.extent())
        else {
            return Ok(None);
        };
        let pruner = stubborn.then(|| Arc::new(StubbornPruner::new(&residue.network, problem, model)));
        let mut search = Exploration::new(problem, system, pruner.clone().map(|pruner| pruner as _))?;
        search.seeks_divergence = model.sees_divergence();
        let technique = if stubborn { Technique::Stubborn } else { Technique::Compose };
        Ok(Some(Self { residue, search, pace: Pace::default(), pruner, technique }))
    }

    /// Makes a full search that has not started leap over confluent moves, if that looks worth while. It then gives
    /// a guess at the logarithm of the factor that is saved.
    pub(super) fn leap(&mut self, meter: &mut Meter) -> Result<Option<f64>, Halt> {
        let (network, system) = (&self.residue.network, &mut self.search.system);
        if confluent_share(network, &system.generator, |_| true, meter)? < CONFLUENT_SHARE {
            return Ok(None);
        }
        let confluent = confluent_rules(network, meter)?;
        let share = confluent_share(network, &system.generator, |rule| confluent[rule], meter)?;
        if share < CONFLUENT_SHARE {
            return Ok(None);
        }
        system.skip_confluent(confluent)?;
        self.technique = Technique::Confluence;
        Ok(Some(-2.0 * (1.0 - share.min(0.9)).ln()))
    }

    pub(super) fn advance(&mut self, problem: &mut Problem) -> Result<Option<Answer>> {
        let take = |count: &AtomicU64| count.swap(0, Ordering::Relaxed);
        let pruning =
            || self.pruner.as_ref().map_or((0, 0), |pruner| (take(&pruner.work), take(&pruner.dropped)));
        let mut answer = self.pace.advance(&mut self.search, problem, pruning)?;
        if let Some(Answer::Refuted(walks)) = &mut answer {
            self.search.system.skip_confluent(Vec::new())?;
            walks.iter_mut().try_for_each(|walk| self.complete(problem, walk))?;
        }
        Ok(answer)
    }

    pub(super) fn finish(&mut self, problem: &mut Problem) -> Result<Answer> {
        loop {
            if let Some(answer) = self.advance(problem)? {
                return Ok(answer);
            }
        }
    }

    /// Adds the forbidden move, if any, that a walk stops before. The network may need silent steps to get to it.
    fn complete(&mut self, problem: &mut Problem, walk: &mut Walk) -> Result<()> {
        if let Some(refutation) = self.search.replay(problem, walk)?
            && let replay::Ending::Fault(Fault::Move { rule, target, .. }) = refutation.ending
        {
            *walk = Walk { steps: refutation.steps, cycle: None };
            walk.steps.push(self.search.system.generator.step(&self.residue.network, rule, &target));
        }
        Ok(())
    }
}

struct StubbornPruner {
    stubborn: Stubborn,
    /// The rules that may lie on a τ-cycle, if putting events off for ever could hide a fault.
    suspects: Option<Vec<bool>>,
    work: AtomicU64,
    dropped: AtomicU64,
}

thread_local! {
    static CLOSURE: RefCell<Closure> = RefCell::default();
}

impl StubbornPruner {
    fn new(network: &Arc<Network>, problem: &Problem, model: Model) -> Self {
        // No stable state is ever put off, and where divergence counts, a τ-cycle is a fault of its own.
        let harmless = problem.specification.claim == Claim::DeadlockFree || model.sees_divergence();
        let suspects = (!harmless).then(|| network.suspects());
        Self { stubborn: Stubborn::new(network.clone()), suspects, work: 0.into(), dropped: 0.into() }
    }
}

impl Pruner for StubbornPruner {
    fn prune(&self, generator: &Generator, state: &[u64], moves: &mut Moves, from: usize) {
        let (width, all) = (Any(generator.layout.words), moves.len());
        let mut enabled = SmallVec::<[u32; 32]>::from_slice(moves.labels(from));
        enabled.sort_unstable();
        enabled.dedup();
        let has = |set: &[RuleId], rule| set.binary_search(&RuleId(rule)).is_ok();
        CLOSURE.with_borrow_mut(|closure| {
            let leads_on = |set: &[RuleId]| {
                let Some(suspects) = &self.suspects else { return true };
                set.iter().any(|rule| !suspects[rule.index()])
                    || moves.iter(width).skip(from).any(|(rule, target)| has(set, rule) && target > state)
            };
            let leaf_state = |leaf| generator.layout.leaf_state(width, state, leaf);
            if let Some(set) = self.stubborn.choose(&leaf_state, &enabled, leads_on, closure) {
                moves.retain(width, from, |rule, _| has(set, rule));
            }
            self.work.fetch_add(
                4 + enabled.len() as u64 + 2 * std::mem::take(&mut closure.work),
                Ordering::Relaxed,
            );
        });
        self.dropped.fetch_add((all - moves.len()) as u64, Ordering::Relaxed);
    }
}

/// Saturation of a residue.
pub(super) struct Saturation {
    pub(super) residue: Residue,
    pub(super) symbolic: Symbolic,
    model: Model,
    /// The version of the specification whose nodes it knows.
    version: u32,
}

impl Saturation {
    pub(super) fn new(problem: &Problem, model: Model, residue: Residue) -> Self {
        let symbolic = Symbolic::new(residue.network.clone(), model.sees_divergence());
        Self { residue, symbolic, model, version: problem.specification.version() }
    }

    /// Runs until the meter pauses it. There is no answer if saturation cannot give one.
    pub(super) fn run(&mut self, problem: &mut Problem, meter: &mut Meter) -> Result<Option<Answer>, Halt> {
        if self.version != problem.specification.version() {
            *self = Self::new(problem, self.model, self.residue.clone());
        }
        let answer = match self.symbolic.run(problem, meter)? {
            Ending::Holds => Answer::Holds,
            Ending::Refuted(walk) => Answer::Refuted(vec![walk]),
            Ending::Undecided => return Ok(None),
        };
        problem.counts = Counts { states: self.symbolic.states() as u64, ..Counts::default() };
        Ok(Some(answer))
    }
}

impl Observer for Problem<'_> {
    fn view(&mut self, id: StateId, events: &[EventId], meter: &mut Meter) -> Result<Option<View>, Halt> {
        let compiled = self.compiler.work();
        let node = Arc::clone(self.specification.node(self.compiler, id)?);
        meter.spend(((self.compiler.work() - compiled) * COMPILER_WORK) as usize + events.len())?;
        let next = |&event: &EventId| match node.after(id, event) {
            After::Node(next) => Next::Node(next),
            After::Forbidden => Next::Forbidden,
            After::Ignored => Next::Anything,
        };
        let acceptances = match &node.demand {
            Demand::Nothing => None,
            Demand::AnyEvent => Some(events.iter().map(|&event| [event].into()).collect()),
            Demand::OneOf(sets) => Some(sets.clone()),
        };
        let lax = node.chaotic || self.specification.is_lax(id, &node, events);
        Ok((!lax).then(|| View { afters: events.iter().map(next).collect(), acceptances }))
    }
}
