//! Completes a leaf that only its partners keep finite, such as a counter with no limit of its own.
//!
//! A part of the network can do all that it does within the whole. So if some part that holds the leaf has few states,
//! the leaf reaches no state in the whole that it does not reach there. The smallest such parts are explored first.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::System;
use crate::compile::explorer::Explorer;
use crate::compile::skeleton::{Kind, Leaf, Node};
use crate::compile::{Compiler, LeafId, NodeId};
use crate::eval::{MachineId, Result};
use crate::ids::StateId;
use crate::tuning::{BOUNDING_STATES, NARROWING_WORK};

#[derive(Default)]
pub(super) struct Bounding {
    tried: FxHashSet<NodeId>,
    /// The part that is being explored, and how many of its states have been.
    part: Option<(NodeId, Box<Explorer>, usize)>,
    /// Whether a leaf has got a new table, whose states have other numbers.
    pub(super) has_renumbered: bool,
}

impl System {
    /// Spends about this much work on completing the growing leaves in any way. If it returns true, some leaf has a new
    /// table, and the system must be updated before it is used.
    pub(crate) fn complete_leaves(&mut self, compiler: &mut Compiler, work: u64) -> Result<bool> {
        if let Some(truncation) = &mut self.truncation {
            // The work is put by for the next start. Past some size the fixpoint is taken to have no end.
            truncation.paid =
                truncation.paid.saturating_add(if truncation.allowance < NARROWING_WORK { work } else { 0 });
            compiler.spend(work.min(truncation.next_allowance()) as usize)?;
            return Ok(truncation.is_due());
        }
        let start = compiler.work();
        match self.bound(compiler, start.saturating_add(work / 2)) {
            Err(error) if error.cause().is_err() => return Err(error),
            _ => self.speculate(compiler, work.saturating_sub(compiler.work() - start).max(work / 2))?,
        }
        Ok(self.bounding.has_renumbered)
    }

    fn bound(&mut self, compiler: &mut Compiler, end: u64) -> Result<()> {
        while compiler.work() <= end && !self.bounding.has_renumbered {
            let Some((node, mut explorer, done)) = self.bounding.part.take() else {
                let Some((node, machine)) = self.next_part(compiler) else { break };
                self.bounding.tried.insert(node);
                let mode = compiler.machines[machine.index()].mode();
                let explorer = Explorer::of(compiler, self.skeleton.nodes[node.index()].written, mode)?;
                self.bounding.part = Some((node, Box::new(explorer), 0));
                continue;
            };
            if done == explorer.state_count() {
                self.adopt(compiler, node, &explorer)?;
            } else if explorer.state_count() <= BOUNDING_STATES {
                let states: Vec<_> =
                    (done..explorer.state_count()).take(explorer.batch()).map(StateId::new).collect();
                explorer.explore(compiler, &states)?;
                self.bounding.part = Some((node, explorer, done + states.len()));
            }
        }
        Ok(())
    }

    /// The growing leaves below a node that could get a table of their own.
    fn growing_in(&self, compiler: &Compiler, node: &Node) -> impl Iterator<Item = (LeafId, MachineId)> {
        let from = self.growing.partition_point(|growing| growing.leaf < node.first_leaf());
        let within = self.growing[from..].iter().take_while(|growing| growing.leaf.0 < node.leaves.end);
        let leaves = within.map(|growing| (growing.leaf, growing.machine));
        leaves.filter(|(_, machine)| compiler.machines[machine.index()].can_be_narrowed())
    }

    /// The smallest untried part that holds a growing leaf back, and the machine of that leaf.
    fn next_part(&self, compiler: &Compiler) -> Option<(NodeId, MachineId)> {
        let parts = (0..).map(NodeId).zip(&self.skeleton.nodes).filter(|(id, node)| {
            matches!(&node.kind, Kind::Static(operator) if compiler.holds_back(operator))
                && node.leaves.len() < self.skeleton.leaves.len()
                && !self.bounding.tried.contains(id)
        });
        let held = parts.filter_map(|(id, node)| {
            Some((node.leaves.len(), id, self.growing_in(compiler, node).next()?.1))
        });
        held.min().map(|(_, id, machine)| (id, machine))
    }

    /// Gives the growing leaves of a part the states that they have in it.
    fn adopt(&mut self, compiler: &mut Compiler, id: NodeId, explorer: &Explorer) -> Result<()> {
        let (node, part) = (&self.skeleton.nodes[id.index()], explorer.skeleton());
        // On its own the part may have been split in another way.
        let is_same = |(own, other): (&Node, &Node)| {
            own.written == other.written && own.leaves.len() == other.leaves.len()
        };
        if !self.skeleton.nodes[id.index()..].iter().zip(&part.nodes).all(is_same) {
            return Ok(());
        }
        for (leaf, machine) in self.growing_in(compiler, node).collect::<Vec<_>>() {
            let within = LeafId(leaf.0 - self.skeleton.nodes[id.index()].leaves.start);
            if matches!(part.leaves[within.index()], Leaf::Machine(same) if same == machine) {
                compiler.spend(explorer.state_count())?;
                let table = compiler.restrict(machine, &IndexSet::from_iter(explorer.leaf_states(within)));
                self.skeleton.leaves[leaf.index()] = Leaf::Machine(table);
                for growing in self.growing.iter_mut().filter(|growing| growing.leaf == leaf) {
                    (growing.machine, growing.followed) = (table, 0);
                }
                self.bounding.has_renumbered = true;
            }
        }
        Ok(())
    }
}
