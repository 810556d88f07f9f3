//! Keeps a system up to date as a search makes its leaves grow.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Purpose, System, build};
use crate::compile::flatten::{Flat, flatten};
use crate::compile::{Compiler, Extent, Layout, LeafId};
use crate::eval::{MachineId, Result};
use crate::monitor::Stop;
use crate::search::Any;
use crate::tuning::LEAST_ROW_WORK;

/// A leaf whose machine was not complete when it was last looked at.
pub(super) struct Growing {
    pub(super) leaf: LeafId,
    pub(super) machine: MachineId,
    /// How much of the machine's log the generator has followed.
    pub(super) followed: usize,
}

/// What bringing a system up to date did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Change {
    /// At most some rows were added.
    Rows,
    /// The rules are new, and so are their numbers.
    Rules,
    /// States are packed in a new way, so a search must start again.
    Layout,
}

impl System {
    /// Tabulates the rows that a state needs. The generator gets them in [`Self::update`].
    pub(crate) fn demand(&mut self, compiler: &mut Compiler, state: &[u64]) -> Result<()> {
        let (layout, before) = (&self.generator.layout, compiler.work());
        if let (true, &[Growing { leaf, machine, .. }]) = (self.is_lone, &self.growing[..]) {
            let own = layout.leaf_state(Any(layout.words), state, leaf);
            self.earn(0, 1);
            return self.in_place(compiler, |compiler| compiler.tabulate_onwards(machine, own));
        }
        for &Growing { leaf, machine, .. } in &self.growing {
            let (own, known) =
                (layout.leaf_state(Any(layout.words), state, leaf), &compiler.machines[machine.index()]);
            match &mut self.truncation {
                Some(truncation) if known.is_truncated() && !known.lts().is_tabulated(own) => {
                    truncation.paid = u64::MAX
                }
                _ => compiler.tabulate(machine, own)?,
            }
        }
        self.row_work = (compiler.work() - before).max(LEAST_ROW_WORK);
        self.earn(0, 1);
        Ok(())
    }

    /// Lets the machine of a lone leaf add rows without copying its table, which the generator then gets back.
    fn in_place(
        &mut self,
        compiler: &mut Compiler,
        add: impl FnOnce(&mut Compiler) -> Result<()>,
    ) -> Result<()> {
        let (Some(lone), [growing]) = (self.generator.lone_mut(), &self.growing[..]) else {
            return add(compiler);
        };
        let held = std::mem::take(&mut lone.table);
        // Whoever else extends the machine must copy its table each time, so the generator gets tables of its own.
        if !Arc::ptr_eq(&held, compiler.machines[growing.machine.index()].lts()) {
            (self.is_lone, self.stale) = (false, true);
            lone.table = held;
            return add(compiler);
        }
        drop(held);
        let added = add(compiler);
        lone.table = Arc::clone(compiler.machines[growing.machine.index()].lts());
        self.lone_states = lone.table.state_count();
        added
    }

    /// Gives a lasting system the rows that a state needs.
    pub(in crate::compile) fn extend(&mut self, compiler: &mut Compiler, state: &[u64]) -> Result<Change> {
        self.demand(compiler, state)?;
        match self.update(compiler, Extent::UNIT)? {
            Change::Layout => Err(Stop::too_large("a component has too many states to tabulate").into()),
            change => Ok(change),
        }
    }

    /// Whether the rules and the generator have taken in every row that has been tabulated.
    pub(in crate::compile) fn is_current(&self, compiler: &Compiler) -> bool {
        !self.stale
            && self
                .growing
                .iter()
                .all(|growing| growing.followed == compiler.machines[growing.machine.index()].rows_added())
    }

    /// Allows more work on rows that no search has asked for, should that save making the rules again. A search earns
    /// it by its transitions, and by its `steps`, each of which may have used a row that was made ahead.
    pub(crate) fn earn(&mut self, transitions: u64, steps: u64) {
        self.credit = self.credit.saturating_add(transitions + 4 * steps * self.row_work);
    }

    /// Spends about this much work on completing the growing leaves.
    pub(crate) fn speculate(&mut self, compiler: &mut Compiler, work: u64) -> Result<()> {
        let each = work / self.growing.len().max(1) as u64;
        let machines: SmallVec<[_; 8]> = self.growing.iter().map(|growing| growing.machine).collect();
        self.in_place(compiler, |compiler| {
            machines.into_iter().try_for_each(|it| compiler.speculate(it, each))
        })
    }

    /// Brings the generator up to date with the machines, and with the extent of the observer.
    pub(crate) fn update(&mut self, compiler: &mut Compiler, observer: Extent) -> Result<Change> {
        if let Some(old) = self.truncation.filter(|truncation| truncation.is_due()) {
            *self =
                Self::compile(compiler, old.term, old.mode, observer, Purpose::Search(old.next_allowance()))?;
            return Ok(Change::Layout);
        }
        let is_settled = self.growing.is_empty() && !self.stale && !self.bounding.has_renumbered;
        if is_settled && self.generator.layout.observer.holds(observer.values) {
            return Ok(Change::Rows);
        }
        self.in_place(compiler, |_| Ok(()))?;
        let (mut change, stale) = (Change::Rows, std::mem::replace(&mut self.stale, true));
        if self.learn(compiler) || stale {
            // Making the rules costs about this much, so as much again is spent on putting off the next time.
            let size = self.generator.work() + self.network.rules.len() * 8;
            let work = self.credit.min(size as u64);
            self.credit -= work;
            self.speculate(compiler, work)?;
            self.learn(compiler);
            change = Change::Rules;
        }
        if self.bounding.has_renumbered {
            change = Change::Layout;
        }
        self.borrow(compiler);
        let changed = self.adapt(compiler, observer, change);
        self.release();
        self.stale = changed.is_err();
        self.bounding.has_renumbered &= self.stale;
        changed
    }

    /// Packs states anew for another observer. The system must be up to date.
    pub(crate) fn repack(&mut self, compiler: &mut Compiler, observer: Extent) -> Result<()> {
        self.borrow(compiler);
        let rebuilt = self.rebuild(compiler, Some(observer));
        self.release();
        rebuilt
    }

    /// Notes the events of the new rows, and says whether the rules must be made again.
    fn learn(&mut self, compiler: &Compiler) -> bool {
        let mut news = false;
        for &Growing { leaf, machine, followed } in &self.growing {
            let (machine, alphabet) =
                (&compiler.machines[machine.index()], &mut self.alphabets[leaf.index()]);
            let events =
                machine.added_after(followed).flat_map(|state| machine.lts().row(state)).map(|to| to.event);
            let unknown: Vec<_> = events.filter(|event| alphabet.binary_search(event).is_err()).collect();
            news |=
                !unknown.is_empty() || (machine.lts().is_labelled() && !self.generator.knows_labels(leaf));
            if !unknown.is_empty() {
                alphabet.extend(unknown);
                alphabet.sort_unstable();
                alphabet.dedup();
            }
        }
        news
    }

    fn adapt(&mut self, compiler: &mut Compiler, observer: Extent, mut change: Change) -> Result<Change> {
        let layout = &self.generator.layout;
        let fits = |growing: &Growing| {
            let field = layout.groups[layout.digits[growing.leaf.index()].group].field;
            field.holds(compiler.lts(growing.machine).state_count())
        };
        let finished = !self.growing.is_empty()
            && self.growing.iter().all(|growing| compiler.lts(growing.machine).is_complete());
        if !layout.observer.holds(observer.values) || !self.growing.iter().all(fits) {
            change = Change::Layout;
        } else if finished && self.network.leaves.len() > 1 && change < Change::Layout {
            let narrower = !self.lasting && self.layout(observer).words < layout.words;
            change = if narrower || self.can_shrink(compiler)? { Change::Layout } else { Change::Rules };
        }
        if change == Change::Rows {
            for Growing { leaf, machine, followed } in self.growing.iter().filter(|_| !self.is_lone) {
                for state in compiler.machines[machine.index()].added_after(*followed) {
                    self.generator.follow(&self.network, *leaf, state)?;
                }
            }
        } else {
            self.rebuild(compiler, (change == Change::Layout).then_some(observer))?;
        }
        self.growing
            .iter_mut()
            .for_each(|growing| growing.followed = compiler.machines[growing.machine.index()].rows_added());
        if finished {
            self.growing.clear();
        }
        Ok(change)
    }

    fn layout(&self, observer: Extent) -> Layout {
        Layout::new(&self.network, &self.skeleton.clearable(), observer, self.lasting)
    }

    /// Whether minimising the leaves that have just been completed is worth starting again for.
    fn can_shrink(&self, compiler: &mut Compiler) -> Result<bool> {
        for growing in self.growing.iter().filter(|_| self.minimise && !self.lasting) {
            if compiler.minimal(growing.machine)?.state_count() < compiler.lts(growing.machine).state_count()
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Makes the rules and the generator again, and the layout too if there is an observer to make it for.
    fn rebuild(&mut self, compiler: &mut Compiler, observer: Option<Extent>) -> Result<()> {
        if observer.is_some() {
            for &Growing { leaf, machine, .. } in &self.growing {
                if self.minimise && compiler.lts(machine).is_complete() {
                    self.network.leaves[leaf.index()] = compiler.minimal(machine)?;
                }
            }
            self.growing.retain(|growing| !compiler.lts(growing.machine).is_complete());
        }
        if !self.skeleton.nodes.is_empty()
            && let Flat::Rules(rules, priority) =
                flatten(compiler, &self.skeleton, &self.alphabets, false, |_, _| ())?
        {
            (self.network.rules, self.network.priority) = (rules, priority);
        }
        let layout = match observer {
            Some(observer) => self.layout(observer),
            None => self.generator.layout.clone(),
        };
        self.generator =
            build(compiler, &self.network, layout, self.is_lone.then(|| &self.alphabets[0][..]))?;
        Ok(())
    }
}
