//! `chase`: follows τ moves, by the least rule each time, until there is none.
//!
//! A network under `chase` has thousands of τ rules, of which a move enables a few. A rule can become enabled only
//! when one of its leaves changes, so only the rules that those leaves now offer are tried.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Change, Compiler, Layout, LeafId, Part, Rule, System};
use crate::eval::Result;
use crate::ids::{EventId, StateId};
use crate::monitor::Stop;
use crate::search::Any;

/// How many τ moves in a row are followed.
const MAX_MOVES: usize = 1 << 22;

#[derive(Default)]
pub(super) struct Chase {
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

    /// Where the moves from `start` end, or come round again (by Brent's method). It saves work to know a `stable`
    /// state that is much like it.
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
            let Some(rule) = self.least_enabled(compiler, system)? else { return Ok(&self.state) };
            self.take(compiler, system, rule);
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
            self.silent = Some(file(system.rules()));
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
                return Ok(Some(rule as usize));
            }
            self.candidates.pop_first();
        }
        Ok(None)
    }

    fn is_enabled(&self, compiler: &Compiler, system: &System, rule: u32) -> bool {
        system.rules()[rule as usize].parts.iter().all(|&part| self.after(compiler, system, part).is_some())
    }

    fn after(&self, compiler: &Compiler, system: &System, Part { leaf, event }: Part) -> Option<StateId> {
        system
            .leaf(compiler, leaf)
            .afters(self.leaf_state(system, leaf), event)
            .first()
            .map(|step| step.target)
    }

    fn take(&mut self, compiler: &Compiler, system: &System, rule: usize) {
        let Rule { parts, clears, .. } = &system.rules()[rule];
        let moved: SmallVec<[_; 4]> =
            parts.iter().filter_map(|&part| Some((part.leaf, self.after(compiler, system, part)?))).collect();
        let cleared = clears.iter().cloned().flatten().map(|leaf| (LeafId(leaf), StateId::INITIAL));
        for (leaf, to) in moved.into_iter().chain(cleared) {
            if to != self.leaf_state(system, leaf) {
                system.generator.layout.set_leaf_state(&mut self.state, leaf, to);
                self.changed.push(leaf);
            }
        }
    }
}

fn file(rules: &[Rule]) -> FxHashMap<Part, SmallVec<[u32; 2]>> {
    let mut silent = FxHashMap::<_, SmallVec<_>>::default();
    for (index, rule) in (0..).zip(rules).filter(|(_, rule)| rule.event == EventId::TAU) {
        rule.parts.iter().for_each(|&part| silent.entry(part).or_default().push(index));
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
