//! `prioritise` and `chase` as parts of a larger network. Neither then needs a table of its own: the packed search
//! runs them on all threads, and makes only the moves that their partners take.
//!
//! Each priority is a *scope*, and marks the rules that pass through it with their ranks. A rule is cut where one of a
//! higher rank is enabled inside the scope, whatever the operators above make of that. They never block a τ. Any other
//! rule that can cut gets a *probe*: a copy that passes by those operators, and is never taken.
//!
//! The τ rules under `chase` pass by those operators too, and the generator follows them after each move.

use std::collections::BTreeSet;
use std::rc::Rc;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::SmallVec;

use super::explorer::Explorer;
use super::flatten::NodeRule;
use super::machine::Eagerness;
use super::skeleton::{Leaf, Skeleton};
use super::{Compiler, Mode, Network, Part, Priority, Rule};
use crate::eval::{Evaluator, OrderId, Result, Term, TermId, Wrapper};
use crate::ids::{EventId, StateId};
use crate::lts::Transition;
use crate::model::Model;
use crate::tuning::CHASED_CELLS;

/// The place of a rule in one scope.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Mark {
    scope: u32,
    rank: u32,
    /// Whether the rule cuts lower ones, or leaves that to its probe.
    cuts: bool,
}

pub(super) type Marks = SmallVec<[Mark; 1]>;

/// What flattening has met so far, innermost first.
#[derive(Default)]
pub(super) struct Scopes {
    orders: Vec<OrderId>,
    probes: Vec<NodeRule>,
    chased: Vec<Rule>,
}

impl Scopes {
    /// The rules of a priority over these. If it is `outermost`, nothing above can block them.
    pub(super) fn prioritise(
        &mut self,
        compiler: &mut Compiler,
        order: OrderId,
        outermost: bool,
        mut drafts: Vec<NodeRule>,
    ) -> Result<Vec<NodeRule>> {
        let (scope, mut used) = (self.orders.len() as u32, BTreeSet::new());
        self.orders.push(order);
        for draft in &mut drafts {
            let Some(rank) = compiler.evaluator.rank(order, draft.rule.event) else { continue };
            compiler.spend(rank as usize / 8)?;
            draft.marks.push(Mark { scope, rank, cuts: outermost || draft.rule.event == EventId::TAU });
            used.insert(rank);
        }
        for draft in &drafts {
            let Some((&own, inner)) = draft.marks.split_last() else { continue };
            if own.scope == scope
                && !own.cuts
                && used.iter().any(|&lower| compiler.evaluator.outranks(order, own.rank, lower))
            {
                let marks = inner.iter().copied().chain([Mark { cuts: true, ..own }]).collect();
                self.probes.push(NodeRule { rule: draft.rule.clone(), marks });
            }
        }
        Ok(drafts)
    }

    /// The rules of `chase` over these.
    pub(super) fn chase(
        &mut self,
        compiler: &Compiler,
        skeleton: &Skeleton,
        mut drafts: Vec<NodeRule>,
    ) -> Vec<NodeRule> {
        let silent = drafts.extract_if(.., |draft| draft.rule.event == EventId::TAU).map(|draft| draft.rule);
        self.chased.extend(silent.sorted_by(|a, b| compiler.compare_rules(skeleton, a, b)));
        drafts
    }

    /// The rules of a network whose outermost operator has these, and how they give way to each other.
    pub(super) fn finish(
        self,
        compiler: &mut Compiler,
        drafts: Vec<NodeRule>,
    ) -> Result<(Vec<Rule>, Option<Priority>)> {
        if self.orders.is_empty() && self.chased.is_empty() {
            return Ok((drafts.into_iter().map(|draft| draft.rule).collect(), None));
        }
        let probes = drafts.len()..drafts.len() + self.probes.len();
        let chased = probes.end..probes.end + self.chased.len();
        let chased_leaves = self.chased.iter().flat_map(|rule| &rule.parts).map(|part| part.leaf);
        let chased_leaves = chased_leaves.sorted_unstable().dedup().collect();
        // The rank of a rule in the network stands for its marks, and for whether it is a probe.
        let (mut classes, mut rules, mut ranks) =
            (IndexSet::<_, FxBuildHasher>::default(), Vec::new(), Vec::new());
        for NodeRule { rule, marks } in drafts.into_iter().chain(self.probes) {
            let is_probe = probes.contains(&rules.len());
            ranks.push((!marks.is_empty()).then(|| classes.insert_full((marks, is_probe)).0 as u32));
            rules.push(rule);
        }
        rules.extend(self.chased);
        ranks.resize(rules.len(), None);
        let mut cuts = Vec::new();
        for (scope, &order) in (0..).zip(&self.orders) {
            let mark = |(class, (marks, _)): (u32, &(Marks, _))| {
                Some((class, *marks.iter().find(|mark| mark.scope == scope)?))
            };
            let marked = (0..).zip(&classes).filter_map(mark).collect_vec();
            for &(class, own) in &marked {
                compiler.spend(marked.len() / 16)?;
                let outranks =
                    |other: &Mark| other.cuts && compiler.evaluator.outranks(order, other.rank, own.rank);
                let above =
                    marked.iter().filter(|(_, other)| outranks(other)).map(|&(class, _)| class).collect_vec();
                cuts.extend((!above.is_empty()).then_some((class, above)));
            }
        }
        Ok((rules, Some(Priority { ranks, cuts, probes, chased, chased_leaves })))
    }
}

impl Compiler {
    /// The argument of a priority or a `chase`, if that is better as part of the network around it. A small one is better
    /// as a leaf, which can be minimised and packs tightly. With no reductions it always is, which keeps the counts.
    pub(super) fn large_wrapper(&mut self, written: TermId, mode: Mode) -> Result<Option<TermId>> {
        let term = self.evaluator.force(written)?;
        let (&Term::Wrap(wrapper, inner), true) = (self.evaluator.term(term), mode.minimise) else {
            return Ok(None);
        };
        let below = Mode { model: Model::RefusalTestingDivergences, ..mode };
        if wrapper != Wrapper::Chase && self.seems_large(inner, below)? {
            return Ok(Some(inner));
        }
        let machine = self.leaf_with(written, mode, Eagerness::LongProbe)?;
        Ok((!self.lts(machine).is_complete()).then_some(inner))
    }

    /// The leaves of a `chase` that is to be part of the network around it. Every leaf of a network starts in its
    /// initial state, so one that the first τ steps move is replaced by a machine that starts where they leave it.
    pub(super) fn chased_leaves(&mut self, written: TermId, mode: Mode) -> Result<Option<Rc<[Leaf]>>> {
        let large = self.large_wrapper(written, mode)?;
        let machine = large.map(|_| self.leaf_with(written, mode, Eagerness::LongProbe)).transpose()?;
        let explorer = machine.and_then(|machine| self.machines[machine.index()].explorer());
        let Some((_, starts)) =
            explorer.and_then(Explorer::start).filter(|start| is_plainly_chased(start.0, &self.evaluator))
        else {
            return Ok(None);
        };
        let mut leaves = Vec::new();
        for (mut machine, state) in starts {
            if state != StateId::INITIAL {
                let later = self.evaluator.intern(Term::State(machine, state));
                machine = self.leaf(later, Mode::CHASED)?;
            }
            leaves.push(self.lts(machine).is_complete().then_some(Leaf::Machine(machine)));
        }
        Ok(leaves.into_iter().collect())
    }
}

/// Whether the generator can chase a network: it has no labels, and its τ rules have no choice of target and no cycle.
/// Nor has a leaf any way out of a state with a fault, which a τ rule could take before the fault was seen.
fn is_plainly_chased(network: &Network, evaluator: &Evaluator) -> bool {
    let can_leave_fault = |row: &[Transition]| {
        row.len() > 1 && evaluator.first_fault(row.iter().map(|step| step.event)).is_some()
    };
    let silent = || network.rules.iter().filter(|rule| rule.event == EventId::TAU);
    let parts: FxHashSet<Part> = silent().flat_map(|rule| &rule.parts).copied().collect();
    let leaf = |part: &Part| &network.leaves[part.leaf.index()];
    let branches =
        |part: &Part| leaf(part).states().any(|state| leaf(part).afters(state, part.event).len() > 1);
    parts.iter().map(|part| leaf(part).state_count()).sum::<usize>() <= CHASED_CELLS
        && !network.leaves.iter().any(|leaf| leaf.is_labelled())
        && !parts.iter().any(branches)
        && !network.leaves.iter().any(|leaf| leaf.states().any(|state| can_leave_fault(leaf.row(state))))
        && !network.suspects().contains(&true)
}
