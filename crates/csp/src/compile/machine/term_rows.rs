//! The rows of a machine whose states are terms.
//!
//! A state is known by its canonical form, so a target must be evaluated to tell whether it is new. In a large leaf whose
//! calls have seldom turned out equal, that is not worth its cost: a state is then known by its call, is evaluated only
//! when its row is wanted, and leaves no term behind. A sample of the rows shows whether that still holds.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Machine;
use crate::compile::{Compiler, Mode};
use crate::eval::{MachineId, Result, TermId, Transitions};
use crate::ids::{EventId, StateId};
use crate::lts::Transition;
use crate::tuning::{SAMPLED_ROWS, STATES_PER_MERGE};

/// For each term, the first machine that has had it as a state, and its number there. Terms are made and looked up in
/// much the same order, so this misses the processor's cache far less than a hash table does.
#[derive(Default)]
pub(in crate::compile) struct Owners(Vec<(MachineId, StateId)>);

const UNOWNED: (MachineId, StateId) = (MachineId(u32::MAX), StateId::INITIAL);

#[derive(Default)]
pub(in crate::compile) struct TermNumbers {
    /// The states that another machine had first.
    others: FxHashMap<TermId, StateId>,
    /// About how many calls have turned out, once evaluated, to be states that were known already.
    merged: usize,
    /// Whether some state is known by its call.
    has_calls: bool,
}

impl TermNumbers {
    #[inline]
    fn get(&self, owners: &Owners, id: MachineId, key: TermId) -> Option<StateId> {
        let &(owner, state) = owners.0.get(key.index()).filter(|&&entry| entry != UNOWNED)?;
        if owner == id { Some(state) } else { self.others.get(&key).copied() }
    }

    /// The number of a key, which is `fresh` if it had none.
    #[inline]
    fn number(&mut self, owners: &mut Owners, id: MachineId, key: TermId, fresh: StateId) -> StateId {
        if key.index() >= owners.0.len() {
            owners.0.resize(key.index() + 64, UNOWNED);
        }
        let entry = &mut owners.0[key.index()];
        if *entry == UNOWNED {
            *entry = (id, fresh);
        }
        if entry.0 == id { entry.1 } else { *self.others.entry(key).or_insert(fresh) }
    }
}

impl Compiler {
    pub(super) fn add_term_row(
        &mut self,
        id: MachineId,
        state: StateId,
        mode: Mode,
        known: &mut TermNumbers,
    ) -> Result<()> {
        let Machine { states, log, .. } = &self.machines[id.index()];
        let (written, count) = (states[state.index()], states.len());
        let by_call = mode.minimise && count > self.eager_states.max(STATES_PER_MERGE * known.merged);
        known.has_calls |= by_call;
        let is_pending = self.evaluator.is_pending(written);
        let mut process = written;
        if by_call && is_pending && !log.len().is_multiple_of(SAMPLED_ROWS) {
            let mut row = Transitions::new();
            match self.evaluator.unfold_once(written, &mut row)? {
                Some(unfolded) => process = unfolded,
                None => {
                    return self
                        .spend(1 + row.len())
                        .and_then(|()| self.write_row(id, state, &row, known, by_call));
                }
            }
        }
        if state == StateId::INITIAL || known.has_calls {
            let key = self.state_key(process, mode)?;
            if known.number(&mut self.owners, id, key, state) != state && is_pending {
                known.merged += if by_call && process == written { SAMPLED_ROWS } else { 1 };
            }
        }
        let row = self.step(process, mode).or_else(|fault| self.fault_row(fault, mode))?;
        let label = self.label_under_chase(written, &row, mode)?;
        self.write_row(id, state, &row, known, by_call)?;
        label.into_iter().for_each(|label| self.table(id).set_label(state, label));
        Ok(())
    }

    /// Numbers the targets of a state, and fills in its row.
    #[inline]
    fn write_row(
        &mut self,
        id: MachineId,
        state: StateId,
        row: &[(EventId, TermId)],
        known: &mut TermNumbers,
        by_call: bool,
    ) -> Result<()> {
        let (mode, mut keys, mut evaluated) =
            (self.machines[id.index()].mode, SmallVec::<[TermId; 16]>::new(), 0);
        for &(event, target) in row {
            let is_pending = self.evaluator.is_pending(target);
            keys.push(match event {
                EventId::TICK => TermId::STOP,
                _ if by_call && is_pending
                    || known.has_calls && known.get(&self.owners, id, target).is_some() =>
                {
                    target
                }
                _ => {
                    evaluated += usize::from(is_pending);
                    self.state_key(target, mode)?
                }
            });
        }
        let Machine { lts, states, .. } = &mut self.machines[id.index()];
        let before = states.len();
        let transitions = row.iter().zip(keys).map(|(&(event, written), key)| {
            let target = known.number(&mut self.owners, id, key, StateId::new(states.len()));
            if target.index() == states.len() {
                states.push(if mode.chased { key } else { written });
            }
            Transition { event, target }
        });
        Arc::make_mut(lts).set_row(state, transitions);
        known.merged += evaluated.saturating_sub(states.len() - before);
        Ok(())
    }
}
