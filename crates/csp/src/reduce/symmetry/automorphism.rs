//! Proves that a renaming of events maps a network onto itself.
//!
//! Colours pair the leaves: a leaf's own events, refined by the rules that it shares with others. Then each table is
//! compared with its partner's, and each rule must become a rule.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Table, distinct, mix, sum};
use crate::compile::{LeafId, Network, Part, RuleId, Step};
use crate::ids::{EventId, StateId};
use crate::monitor::{Meter, Stop};
use crate::tuning::COLOURING_ROUNDS;

/// A one-to-one map of a network onto itself that keeps its moves and its initial state.
#[derive(Clone)]
pub(crate) struct Automorphism {
    pub(crate) leaves: Vec<LeafId>,
    /// For each leaf, the state of its image that each of its states becomes.
    pub(super) states: Vec<Vec<StateId>>,
    pub(crate) rules: Vec<RuleId>,
}

/// Where a renaming fails to be a symmetry.
#[derive(Clone, Copy)]
pub(crate) enum Mismatch {
    /// There is an event, and not its image.
    Event(EventId),
    /// No leaf behaves as this one does when it is renamed.
    Leaf(LeafId),
    /// Leaves take this event together in a way that they do not take its image.
    Rule(EventId),
    Specification,
}

/// All that a rule does: its event, its parts, the leaves that it clears, and its rank with whether it is a probe.
#[derive(PartialEq, Eq, Hash)]
struct Effect(EventId, SmallVec<[Part; 4]>, Vec<LeafId>, Option<(Option<u32>, bool)>);

/// A complete network, ready to be compared with itself.
pub(crate) struct Structure {
    network: Arc<Network>,
    tables: Vec<Table>,
    /// The leaves whose events no swap renames.
    controls: Vec<bool>,
    /// The leaves in the order of their colours after so many rounds.
    coloured: Vec<(u64, LeafId)>,
    rounds: usize,
    by_effect: FxHashMap<Effect, SmallVec<[RuleId; 1]>>,
}

/// The image of an event of a leaf, and that of the event of a rule.
type Renamings<'a> = [&'a dyn Fn(EventId) -> EventId; 2];

const SAME: Renamings = [&|event| event, &|event| event];

impl Structure {
    pub(crate) fn new(network: Arc<Network>, controls: Vec<bool>, meter: &mut Meter) -> Result<Self, Stop> {
        let tables = network.leaves.iter().map(|leaf| Table::new(leaf.clone(), meter)).try_collect()?;
        let (coloured, by_effect) = Default::default();
        let mut new = Self { network, tables, controls, coloured, rounds: 0, by_effect };
        let mut colours = new.colours(SAME, meter)?;
        while distinct(&colours) < colours.len() && new.rounds < COLOURING_ROUNDS {
            let finer = new.refine(&colours, SAME, meter)?;
            if distinct(&finer) == distinct(&colours) {
                break;
            }
            (colours, new.rounds) = (finer, new.rounds + 1);
        }
        new.coloured = in_order(colours);
        for rule in (0..new.network.rules.len()).map(RuleId::new) {
            let effect = new.effect(rule, |leaf| leaf, SAME);
            meter.charge(8 + effect.1.len() + effect.2.len())?;
            new.by_effect.entry(effect).or_default().push(rule);
        }
        Ok(new)
    }

    fn part_event(&self, leaf: LeafId, event: EventId, [rename, _]: Renamings) -> EventId {
        if self.controls[leaf.index()] { event } else { rename(event) }
    }

    fn colours(&self, renamings: Renamings, meter: &mut Meter) -> Result<Vec<u64>, Stop> {
        meter.charge(self.tables.iter().map(|table| 1 + table.events().size_hint().0).sum())?;
        let colour =
            |(leaf, table): (LeafId, &Table)| table.colour(|it| self.part_event(leaf, it, renamings));
        let own = (0..).map(LeafId).zip(&self.tables).map(colour).collect();
        (0..self.rounds).try_fold(own, |colours: Vec<u64>, _| self.refine(&colours, renamings, meter))
    }

    fn refine(&self, colours: &[u64], renamings: Renamings, meter: &mut Meter) -> Result<Vec<u64>, Stop> {
        let mut finer = colours.to_vec();
        for rule in &self.network.rules {
            meter.charge(1 + rule.parts.len())?;
            let share = |&Part { leaf, event }: &Part| {
                mix(colours[leaf.index()], self.part_event(leaf, event, renamings).0.into())
            };
            let whole = mix(renamings[1](rule.event).0.into(), sum(rule.parts.iter().map(share)));
            for part in &rule.parts {
                finer[part.leaf.index()] = finer[part.leaf.index()].wrapping_add(mix(whole, share(part)));
            }
        }
        Ok(finer)
    }

    fn effect(&self, id: RuleId, image: impl Fn(LeafId) -> LeafId, renamings: Renamings) -> Effect {
        let rule = &self.network.rules[id.index()];
        let part = |&Part { leaf, event }| Part {
            leaf: image(leaf),
            event: self.part_event(leaf, event, renamings),
        };
        let mut parts: SmallVec<_> = rule.parts.iter().map(part).collect();
        parts.sort_unstable();
        let cleared = rule.clears.iter().cloned().flatten().map(LeafId).map(&image).sorted().dedup();
        let rank =
            self.network.priority.as_ref().map(|it| (it.ranks[id.index()], it.probes.contains(&id.index())));
        Effect(renamings[1](rule.event), parts, cleared.collect(), rank)
    }

    /// The automorphism that renames events in these ways, which must be one to one.
    pub(crate) fn automorphism(
        &self,
        renamings: Renamings,
        meter: &mut Meter,
    ) -> Result<Result<Automorphism, Mismatch>, Stop> {
        let (renamed, mut leaves) =
            (in_order(self.colours(renamings, meter)?), vec![LeafId(0); self.tables.len()]);
        let is_known = |colour: u64| self.coloured.binary_search_by_key(&colour, |known| known.0).is_ok();
        if let Some(odd) = renamed.iter().filter(|it| !is_known(it.0)).map(|it| it.1).min() {
            return Ok(Err(Mismatch::Leaf(odd)));
        }
        renamed.iter().zip(&self.coloured).for_each(|(from, to)| leaves[from.1.index()] = to.1);
        let mut rules = vec![RuleId(0); self.network.rules.len()];
        for (id, rule) in (0..).map(RuleId).zip(&self.network.rules) {
            meter.charge(8 + 2 * rule.parts.len())?;
            let same = &self.by_effect[&self.effect(id, |leaf| leaf, SAME)];
            match self.by_effect.get(&self.effect(id, |leaf| leaves[leaf.index()], renamings)) {
                Some(images) if images.len() == same.len() => {
                    rules[id.index()] = images[same.partition_point(|&other| other < id)];
                }
                _ => return Ok(Err(Mismatch::Rule(rule.parts[rule.parts.len() - 1].event))),
            }
        }
        let mut states = Vec::new();
        for ((leaf, table), image) in (0..).map(LeafId).zip(&self.tables).zip(&leaves) {
            let rename = |event| self.part_event(leaf, event, renamings);
            match table.onto(&self.tables[image.index()], rename, meter)? {
                Some(images) => states.push(images),
                None => return Ok(Err(Mismatch::Leaf(leaf))),
            }
        }
        Ok(Ok(Automorphism { leaves, states, rules }))
    }
}

fn in_order(colours: Vec<u64>) -> Vec<(u64, LeafId)> {
    colours.into_iter().zip((0..).map(LeafId)).sorted_unstable().collect()
}

impl Automorphism {
    pub(crate) fn identity(network: &Network) -> Self {
        Self {
            leaves: (0..network.leaves.len()).map(LeafId::new).collect(),
            states: network.leaves.iter().map(|leaf| leaf.states().collect()).collect(),
            rules: (0..network.rules.len()).map(RuleId::new).collect(),
        }
    }

    /// The map that undoes `first`, and then does what this one does.
    pub(crate) fn after_undoing(&self, first: &Self) -> Self {
        let mut both = self.clone();
        for (leaf, &image) in first.leaves.iter().enumerate() {
            both.leaves[image.index()] = self.leaves[leaf];
            let states = first.states[leaf].iter().zip(&self.states[leaf]);
            states.for_each(|(state, &end)| both.states[image.index()][state.index()] = end);
        }
        first.rules.iter().zip(&self.rules).for_each(|(rule, &end)| both.rules[rule.index()] = end);
        both
    }

    /// The image of a step.
    pub(crate) fn step(&self, network: &Network, step: &Step) -> Step {
        let moved = network.rules[step.rule.index()].parts.iter().zip(&step.targets).map(|(part, target)| {
            (self.leaves[part.leaf.index()], self.states[part.leaf.index()][target.index()])
        });
        Step { rule: self.rules[step.rule.index()], targets: moved.sorted().map(|(_, to)| to).collect() }
    }
}
