//! Turns a walk of a residue into one of the network, by undoing the merges, the last first.
//!
//! Whatever can be observed of a component can be observed of the product that it stands for. So each product is
//! searched for its component's part in the walk, and the steps that it takes in silence are put in where needed.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::merge::{Merge, Move, Pair};
use super::wiring::Operands;
use super::{Composer, Residue};
use crate::compile::{LeafId, Part, RuleId, Step, Walk};
use crate::ids::{EventId, StateId};
use crate::lts::{Lts, components, is_subset};
use crate::monitor::{Meter, Stop};

/// A moment of the walk.
#[derive(Default)]
struct Moment {
    /// The label of the rule, if this is a step.
    event: EventId,
    /// The network's own leaves that are known to move, and where to.
    parts: SmallVec<[(Part, StateId); 2]>,
    /// The silent steps that have been put just before it, in order.
    before: Vec<usize>,
}

/// What a component does at one moment.
#[derive(Clone, Copy)]
enum Deed {
    /// It takes an event. Only a leaf of the network is held to the target.
    Take(EventId, StateId),
    /// It is stable, and offers no more than it would in this state.
    Rest(StateId),
    /// It goes on in silence for ever.
    Diverge,
}

struct Lifting<'a> {
    composer: &'a Composer,
    moments: Vec<Moment>,
    /// The moments of the residue's walk.
    outermost: Vec<usize>,
    deeds: Vec<Vec<(usize, Deed)>>,
    /// How often a cycle is gone round. A product may need several laps to come back to a state.
    laps: usize,
}

impl Composer {
    /// A walk of the network that shows all that a walk of a residue does.
    pub(crate) fn lift(&self, residue: &Residue, walk: &Walk, meter: &mut Meter) -> Result<Walk, Stop> {
        let mut laps = 2;
        loop {
            let deeds = vec![Vec::new(); self.components.len()];
            let mut lifting =
                Lifting { composer: self, moments: Vec::new(), outermost: Vec::new(), deeds, laps };
            lifting.observe(residue, walk);
            for component in (0..self.components.len()).rev() {
                lifting.undo(LeafId::new(component), meter)?;
            }
            let steps = lifting.steps();
            if walk.cycle.is_none() {
                return Ok(Walk { steps, cycle: None });
            }
            if let Some(lasso) = self.close_cycle(steps) {
                return Ok(lasso);
            }
            laps *= 4;
        }
    }

    /// Ends a walk where its last run of τ steps first comes back to a state.
    fn close_cycle(&self, mut steps: Vec<Step>) -> Option<Walk> {
        let visible =
            steps.iter().rposition(|step| self.network.rules[step.rule.index()].event != EventId::TAU);
        let silent_from = visible.map_or(0, |last| last + 1);
        let mut state = vec![StateId::INITIAL; self.network.leaves.len()];
        let mut seen = FxHashMap::default();
        for at in 0..=steps.len() {
            if at >= silent_from
                && let Some(first) = seen.insert(state.clone(), at)
            {
                steps.truncate(at);
                return Some(Walk { steps, cycle: Some(first) });
            }
            self.network.take(steps.get(at)?, &mut state);
        }
        None
    }
}

impl Lifting<'_> {
    fn is_leaf(&self, component: LeafId) -> bool {
        self.composer.components[component.index()].origin.is_none()
    }

    fn moment(&mut self, event: EventId, before: Option<usize>) -> usize {
        let moment = self.moments.len();
        self.moments.push(Moment { event, ..Moment::default() });
        before.map_or(&mut self.outermost, |later| &mut self.moments[later].before).push(moment);
        moment
    }

    /// Whether a part is a minimised component's own τ, which its product need not copy.
    fn is_inner(&self, component: LeafId, event: EventId) -> bool {
        event == EventId::TAU && !self.is_leaf(component)
    }

    /// Hands out the parts of the residue's walk.
    fn observe(&mut self, residue: &Residue, walk: &Walk) {
        let (network, model) = (&residue.network, self.composer.model);
        let inner = |lifting: &Self, step: &Step| {
            let part = network.rules[step.rule.index()].parts[0];
            let component = residue.components[part.leaf.index()];
            lifting.is_inner(component, part.event).then_some(component)
        };
        let (stem, cycle) = walk.steps.split_at(walk.cycle.unwrap_or(walk.steps.len()));
        let mut state = vec![StateId::INITIAL; network.leaves.len()];
        for step in stem.iter().chain(cycle.iter().cycle().take(cycle.len() * self.laps)) {
            if model.sees_past_refusals() {
                self.rest_if_stable(residue, &state);
            }
            network.take(step, &mut state);
            if inner(self, step).is_none() {
                let rule = &network.rules[step.rule.index()];
                let moment = self.moment(residue.labels[step.rule.index()], None);
                for (part, &target) in rule.parts.iter().zip(&step.targets) {
                    self.deeds[residue.components[part.leaf.index()].index()]
                        .push((moment, Deed::Take(part.event, target)));
                }
            }
        }
        if let Some(diverging) = cycle.iter().map(|step| inner(self, step)).collect::<Option<Vec<_>>>()
            && let Some(component) = diverging.first()
        {
            let moment = self.moment(EventId::TAU, None);
            self.deeds[component.index()].push((moment, Deed::Diverge));
        } else if model.sees_refusals() {
            self.rest_if_stable(residue, &state);
        }
    }

    fn rest_if_stable(&mut self, residue: &Residue, state: &[StateId]) {
        let network = &residue.network;
        let ready = |part: &Part| {
            !network.leaves[part.leaf.index()].afters(state[part.leaf.index()], part.event).is_empty()
        };
        let mut rules = network.rules.iter().zip(&residue.labels);
        if !rules.any(|(rule, &label)| label == EventId::TAU && rule.parts.iter().all(ready)) {
            let moment = self.moment(EventId::TAU, None);
            for (component, &state) in residue.components.iter().zip(state) {
                self.deeds[component.index()].push((moment, Deed::Rest(state)));
            }
        }
    }

    /// Hands a component's deeds to its operands.
    fn undo(&mut self, component: LeafId, meter: &mut Meter) -> Result<(), Stop> {
        let deeds = std::mem::take(&mut self.deeds[component.index()]);
        let whole = &self.composer.components[component.index()];
        let Some((operands, product)) = &whole.origin else {
            for (moment, deed) in deeds {
                if let Deed::Take(event, target) = deed {
                    self.moments[moment].parts.push((Part { leaf: component, event }, target));
                }
            }
            return Ok(());
        };
        let diverges = matches!(deeds.last(), Some((_, Deed::Diverge)));
        let loops = if diverges { silent_loops(product, meter)? } else { FxHashMap::default() };
        let mut done = 0;
        let is_prioritised = self.composer.network.priority.is_some();
        for (step, state) in follow(product, &whole.lts, &deeds, &loops, is_prioritised, meter)? {
            let (moment, deed) = deeds[done];
            match (step, deed) {
                (Some(step), _) if step.label == EventId::TAU => {
                    self.silently(*operands, step, state, moment);
                    continue;
                }
                (Some(step), _) => self.hand_out(*operands, step, state, moment),
                (None, Deed::Diverge) => self.diverge(*operands, &loops, state, moment),
                (None, _) => {
                    for (operand, state) in operands.iter().flatten().zip(state) {
                        self.deeds[operand.index()].push((moment, Deed::Rest(state)));
                    }
                }
            }
            done += 1;
        }
        Ok(())
    }

    fn hand_out(&mut self, operands: Operands, step: Move, targets: Pair, moment: usize) {
        for ((operand, event), target) in operands.into_iter().zip(step.events).zip(targets) {
            if let Some((operand, event)) = operand.zip(event) {
                self.deeds[operand.index()].push((moment, Deed::Take(event, target)));
            }
        }
    }

    /// The operand whose own τ a move is.
    fn inner_operand(&self, operands: Operands, step: Move) -> Option<LeafId> {
        let mut parts =
            operands.into_iter().zip(step.events).filter_map(|(operand, event)| operand.zip(event));
        parts.find(|&(operand, event)| self.is_inner(operand, event)).map(|(operand, _)| operand)
    }

    fn silently(&mut self, operands: Operands, step: Move, targets: Pair, before: usize) {
        if self.inner_operand(operands, step).is_none() {
            let moment = self.moment(EventId::TAU, Some(before));
            self.hand_out(operands, step, targets, moment);
        }
    }

    /// Follows `loops` from a state, into a cycle and then round it.
    fn diverge(&mut self, operands: Operands, loops: &Loops, mut state: Pair, moment: usize) {
        let mut lasso = IndexMap::<Pair, (Move, Pair), FxBuildHasher>::default();
        while lasso.insert(state, loops[&state]).is_none() {
            state = loops[&state].1;
        }
        let steps: Vec<(Move, Pair)> = lasso.values().copied().collect();
        let (stem, cycle) = steps.split_at(lasso.get_index_of(&state).expect("the state was met twice"));
        for &(step, targets) in stem.iter().chain(cycle.iter().cycle().take(cycle.len() * self.laps)) {
            self.silently(operands, step, targets, moment);
        }
        let inner: Option<Vec<_>> =
            cycle.iter().map(|&(step, _)| self.inner_operand(operands, step)).collect();
        if let Some(inner) = inner {
            self.deeds[inner[0].index()].push((moment, Deed::Diverge));
        }
    }

    /// The steps of the network, once every merge has been undone.
    fn steps(mut self) -> Vec<Step> {
        let rules = self.composer.network.rules.iter().zip(&self.composer.labels.of_rules).enumerate();
        let rules: FxHashMap<_, _> =
            rules.map(|(index, (rule, &label))| ((label, rule.parts.clone()), index)).collect();
        let mut steps = Vec::new();
        self.outermost.reverse();
        while let Some(next) = self.outermost.pop() {
            let Moment { event, parts, before } = &mut self.moments[next];
            if !before.is_empty() {
                self.outermost.push(next);
                self.outermost.extend(before.drain(..).rev());
            } else if !parts.is_empty() {
                parts.sort_unstable();
                let (parts, targets) = parts.iter().copied().unzip();
                steps.push(Step { rule: RuleId::new(rules[&(*event, parts)]), targets });
            }
        }
        steps
    }
}

/// For each state of a product that lies on a τ-cycle, a τ move to another such.
type Loops = FxHashMap<Pair, (Move, Pair)>;

fn silent_loops(product: &Merge, meter: &mut Meter) -> Result<Loops, Stop> {
    let (lts, states) = product.tabulate(usize::MAX, meter)?.expect("there is no cap");
    let component = components(&lts, |event| event == EventId::TAU);
    let mut loops = Loops::default();
    for (index, &state) in states.iter().enumerate() {
        let work = product.successors(state, |step, target| {
            let same = |target: usize| component[target] == component[index];
            if step.label == EventId::TAU && states.get_index_of(&target).is_some_and(same) {
                loops.entry(state).or_insert((step, target));
            }
        });
        meter.charge(work)?;
    }
    Ok(loops)
}

/// A way for a product to do the deeds of `component`: its moves, with none for a deed that is no move, and the
/// state after each. The search goes on from as far through the deeds as it has got, by the fewest τ moves.
fn follow(
    product: &Merge,
    component: &Lts,
    deeds: &[(usize, Deed)],
    loops: &Loops,
    is_prioritised: bool,
    meter: &mut Meter,
) -> Result<Vec<(Option<Move>, Pair)>, Stop> {
    let mut reached = IndexMap::<(usize, Pair), (usize, Option<Move>), FxBuildHasher>::default();
    reached.insert((0, Pair::default()), (0, None));
    let mut open = BinaryHeap::from([(0, Reverse(0))]);
    loop {
        let (done, Reverse(mut at)) = open.pop().expect("a product can do all that its equivalent can");
        let state = reached.get_index(at).expect("open states are reached").0.1;
        let Some(&(_, deed)) = deeds.get(done) else {
            let mut way = Vec::new();
            while let Some((&(_, state), &(parent, step))) = reached.get_index(at).filter(|_| at > 0) {
                way.push((step, state));
                at = parent;
            }
            way.reverse();
            return Ok(way);
        };
        let mut reach = |done: usize, state: Pair, step: Option<Move>| {
            let next = reached.len();
            reached.entry((done, state)).or_insert_with(|| {
                open.push((done, Reverse(next)));
                (at, step)
            });
        };
        let mut labels = Vec::new();
        let work = product.successors(state, |step, target| {
            labels.push(step.label);
            if step.label == EventId::TAU {
                reach(done, target, Some(step));
            } else if matches!(deed, Deed::Take(event, _) if event == step.label) {
                reach(done + 1, target, Some(step));
            }
        });
        labels.sort_unstable();
        let fits = match deed {
            Deed::Take(..) => false,
            // To offer less would let through what a priority cuts off.
            Deed::Rest(like) if is_prioritised => labels.into_iter().dedup().eq(component.initials(like)),
            Deed::Rest(like) => is_subset(labels, &component.initials(like).collect::<Vec<_>>()),
            Deed::Diverge => loops.contains_key(&state),
        };
        if fits {
            reach(done + 1, state, None);
        }
        meter.charge(4 * work)?;
    }
}
