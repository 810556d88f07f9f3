//! `chase`: follows τ moves until there is none. Each time it takes the enabled rule whose leaves are furthest left,
//! and each of those leaves takes its least target. Both orders depend on the script alone, and not on the state of
//! the other leaves, so they are worked out once.
//!
//! A network under `chase` has thousands of τ rules, of which a move enables a few. A rule can become enabled only
//! when one of its leaves changes, so only the rules that those leaves now offer are tried.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::skeleton::{Leaf, Skeleton};
use super::{Change, Compiler, Layout, LeafId, Mode, Part, Rule, System};
use crate::eval::{Result, TermId, lexicographic};
use crate::ids::{EventId, StateId};
use crate::lts::{Acceptance, Lts, minimal_acceptances};
use crate::model::Model;
use crate::monitor::Stop;
use crate::search::Any;

/// How many τ moves in a row are followed.
const MAX_MOVES: usize = 1 << 22;

#[derive(Default)]
pub(super) struct Chase {
    /// The rules of fault events and then the τ rules, in the order in which they are tried. Elsewhere here a rule is
    /// known by its place in this list.
    order: Vec<usize>,
    /// Where a part leads from a state of its leaf, for those that have had a choice.
    least: FxHashMap<(Part, StateId), StateId>,
    /// The τ rules that each part has a share in, once they have been filed.
    silent: Option<FxHashMap<Part, SmallVec<[u32; 2]>>>,
    /// Every τ rule that is enabled, and perhaps others.
    candidates: BTreeSet<u32>,
    changed: Vec<LeafId>,
    state: Vec<u64>,
}

impl Chase {
    /// Hears that the system has been extended.
    pub(super) fn hear(&mut self, change: Change) {
        self.silent.take_if(|_| change >= Change::Rules);
    }

    /// Where the moves from `start` end, meet a fault, or come round again (by Brent's method). It saves work to know a
    /// `stable` state that is much like it and has no fault.
    pub(super) fn follow(
        &mut self,
        compiler: &mut Compiler,
        system: &mut System,
        stable: Option<&[u64]>,
        start: &[u64],
    ) -> Result<&[u64]> {
        let mut marked = start.to_vec();
        self.state.clone_from(&marked);
        self.candidates.clear();
        self.changed.clear();
        self.changed.extend(differences(&system.generator.layout, stable, start));
        for taken in 1..=MAX_MOVES {
            self.wake(compiler, system)?;
            let least = self.least_enabled(compiler, system)?;
            let Some(rule) = least.filter(|&rule| system.rules()[rule].event == EventId::TAU) else {
                return Ok(&self.state);
            };
            self.take(compiler, system, rule)?;
            system.earn(1, 1);
            if self.state == marked {
                return Ok(&self.state);
            }
            if taken.is_power_of_two() {
                marked.copy_from_slice(&self.state);
            }
        }
        Err(Stop::too_large(format!("chase followed {MAX_MOVES} internal steps and found no stable state"))
            .into())
    }

    fn leaf_state(&self, system: &System, leaf: LeafId) -> StateId {
        system.generator.layout.leaf_state(Any(self.state.len()), &self.state, leaf)
    }

    /// Makes candidates of the rules that the changed leaves offer.
    fn wake(&mut self, compiler: &mut Compiler, system: &mut System) -> Result<()> {
        let is_known =
            |&leaf: &LeafId| system.leaf(compiler, leaf).is_tabulated(self.leaf_state(system, leaf));
        if !self.changed.iter().all(is_known) || !system.is_current(compiler) {
            self.hear(system.extend(compiler, &self.state)?);
        }
        if self.silent.is_none() {
            let rules = system.rules();
            let silent = rules.iter().positions(|rule| rule.event == EventId::TAU);
            let silent =
                silent.sorted_by(|&a, &b| compiler.compare_rules(&system.skeleton, &rules[a], &rules[b]));
            let faults = rules.iter().positions(|rule| compiler.evaluator.fault_of(rule.event).is_some());
            self.order = faults.chain(silent).collect();
            self.silent = Some(file(system.rules(), &self.order));
            self.candidates.clear();
            self.changed = differences(&system.generator.layout, None, &self.state).collect();
        }
        while let (Some(leaf), Some(silent)) = (self.changed.pop(), &self.silent) {
            let row = system.leaf(compiler, leaf).row(self.leaf_state(system, leaf));
            let rules = row.iter().filter_map(|step| silent.get(&Part { leaf, event: step.event }));
            let enabled: SmallVec<[u32; 8]> =
                rules.flatten().copied().filter(|&rule| self.is_enabled(compiler, system, rule)).collect();
            self.candidates.extend(enabled);
            compiler.spend(1 + row.len() / 2)?;
        }
        Ok(())
    }

    fn least_enabled(&mut self, compiler: &mut Compiler, system: &System) -> Result<Option<usize>> {
        while let Some(&rule) = self.candidates.first() {
            compiler.spend(1)?;
            if self.is_enabled(compiler, system, rule) {
                return Ok(Some(self.order[rule as usize]));
            }
            self.candidates.pop_first();
        }
        Ok(None)
    }

    fn is_enabled(&self, compiler: &Compiler, system: &System, rule: u32) -> bool {
        system.rules()[self.order[rule as usize]].parts.iter().all(|&Part { leaf, event }| {
            !system.leaf(compiler, leaf).afters(self.leaf_state(system, leaf), event).is_empty()
        })
    }

    /// The least of the states that a leaf can reach by its part in a rule.
    fn after(&mut self, compiler: &Compiler, system: &System, part: Part) -> Result<Option<StateId>> {
        let state = self.leaf_state(system, part.leaf);
        let targets = system.leaf(compiler, part.leaf).afters(state, part.event);
        let ([first, rest @ ..], 2.., Leaf::Machine(machine)) =
            (targets, targets.len(), system.skeleton.leaves[part.leaf.index()])
        else {
            return Ok(targets.first().map(|to| to.target));
        };
        if let Some(&least) = self.least.get(&(part, state)) {
            return Ok(Some(least));
        }
        let (mut least, meter) = (first.target, &mut compiler.meter.fork());
        for to in rest {
            if compiler.order_states(machine, [to.target, least], meter)?.is_lt() {
                least = to.target;
            }
        }
        self.least.insert((part, state), least);
        Ok(Some(least))
    }

    fn take(&mut self, compiler: &Compiler, system: &System, rule: usize) -> Result<()> {
        let Rule { parts, clears, .. } = &system.rules()[rule];
        let mut moved = SmallVec::<[_; 4]>::new();
        for &part in parts {
            moved.extend(self.after(compiler, system, part)?.map(|to| (part.leaf, to)));
        }
        let cleared = clears.iter().cloned().flatten().map(|leaf| (LeafId(leaf), StateId::INITIAL));
        for (leaf, to) in moved.into_iter().chain(cleared) {
            if to != self.leaf_state(system, leaf) {
                system.generator.layout.set_leaf_state(&mut self.state, leaf, to);
                self.changed.push(leaf);
            }
        }
        Ok(())
    }
}

impl Mode {
    /// As [`Self::CHASED`], with a τ in place of each acceptance of a label. Only labels are worked out in it.
    pub(super) const SETTLING: Self = Self { model: Model::Failures, ..Self::CHASED };
}

impl Compiler {
    /// The order in which τ rules are tried: by their leaves from the left, and then by the values of their events.
    pub(super) fn compare_rules(&self, skeleton: &Skeleton, a: &Rule, b: &Rule) -> Ordering {
        let by_event = |a: &Part, b: &Part| match skeleton.leaves[a.leaf.index()] {
            Leaf::Machine(_) => self.evaluator.compare_events(a.event, b.event),
            Leaf::Control(_) => a.event.cmp(&b.event),
        };
        let (a, b) = (&a.parts, &b.parts);
        lexicographic(a, b, |a, b| a.leaf.cmp(&b.leaf)).then_with(|| lexicographic(a, b, by_event))
    }

    /// Orders the labels of two states by the values of their events.
    pub(super) fn compare_labels(&self, lts: &Lts, states: [StateId; 2]) -> Ordering {
        let by_event = |a: &EventId, b: &EventId| self.evaluator.compare_events(*a, *b);
        let by_events = |a: &Vec<EventId>, b: &Vec<EventId>| lexicographic(a, b, by_event);
        let [a, b] = states.map(|state| {
            let label = lts.label(state).unwrap_or_default().iter();
            label
                .map(|set| set.iter().copied().sorted_by(by_event).collect())
                .sorted_by(by_events)
                .collect_vec()
        });
        lexicographic(&a, &b, by_events)
    }

    /// The acceptances of a term that has this row, if it is under `chase` and the row has left out the τ steps to them.
    pub(super) fn label_under_chase(
        &mut self,
        term: TermId,
        row: &[(EventId, TermId)],
        mode: Mode,
    ) -> Result<Option<Vec<Acceptance>>> {
        let has_tau = |row: &[(EventId, TermId)]| row.first().is_some_and(|step| step.0 == EventId::TAU);
        if mode != Mode::CHASED || has_tau(row) {
            return Ok(None);
        }
        let (mut reached, mut offers, mut next) = (IndexSet::from([term]), Vec::<Vec<_>>::new(), 0);
        while let Some(&term) = reached.get_index(next) {
            let row = self.step(term, Mode::SETTLING).or_else(|fault| self.fault_row(fault, mode))?;
            reached.extend(row.iter().take_while(|step| step.0 == EventId::TAU).map(|step| step.1));
            offers.extend((!has_tau(&row)).then(|| row.iter().map(|step| step.0).dedup().collect()));
            next += 1;
        }
        Ok(Some(minimal_acceptances(offers.iter().map(Vec::as_slice).collect(), &self.meter)?))
    }
}

fn file(rules: &[Rule], order: &[usize]) -> FxHashMap<Part, SmallVec<[u32; 2]>> {
    let mut silent = FxHashMap::<_, SmallVec<_>>::default();
    for (place, &rule) in (0..).zip(order) {
        rules[rule].parts.iter().for_each(|&part| silent.entry(part).or_default().push(place));
    }
    silent
}

/// The leaves in which a state differs from another, or else all of them.
fn differences(layout: &Layout, other: Option<&[u64]>, state: &[u64]) -> impl Iterator<Item = LeafId> {
    let width = Any(layout.words);
    let groups = layout.groups.iter();
    let groups = groups.filter(move |group| {
        other.is_none_or(|other| group.field.get(width, other) != group.field.get(width, state))
    });
    let leaves = groups.flat_map(|group| group.leaves.clone()).map(LeafId::new);
    leaves.filter(move |&leaf| {
        other.is_none_or(|other| {
            layout.leaf_state(width, other, leaf) != layout.leaf_state(width, state, leaf)
        })
    })
}
