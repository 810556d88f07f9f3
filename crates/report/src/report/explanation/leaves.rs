//! The leaves that an explanation shows, and the name that each is given.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use crate::check::{Component, Counterexample, Share, Violation};
use crate::report::Style;

/// The most characters that a component's name may take.
pub(super) const NAME_ROOM: usize = 40;

pub(in crate::report) struct Leaf<'a> {
    /// No other leaf of the explanation has the same name.
    pub name: String,
    pub component: &'a Component,
    /// Its part in the last move that it has made.
    pub(super) last: Option<&'a Share>,
}

impl Leaf<'_> {
    /// The state that it ends in, if that has a name other than its own and `STOP`.
    pub(in crate::report) fn state(&self, style: Style) -> Option<String> {
        let state = self.last?.state.as_deref()?;
        let is_distinct = Some(state) != self.component.name.as_deref() && state != "STOP";
        is_distinct.then(|| style.abridged(state, NAME_ROOM))
    }
}

/// The leaves with their indices. One without a name of its own takes that of a hiding, a renaming or a
/// compression around it.
pub(super) fn named_leaves(
    counterexample: &Counterexample,
    style: Style,
) -> impl Iterator<Item = (usize, Leaf<'_>)> {
    let Counterexample { components, moves, violation, .. } = counterexample;
    // A leaf that never does anything can explain a refusal, but not an event.
    let movers: HashSet<_> =
        moves.iter().flat_map(|step| &step.shares).map(|share| share.component).collect();
    let is_irrelevant = |index: usize| {
        (matches!(violation, Violation::Event(_)) || !components[index].is_running)
            && components[index].offers.is_empty()
            && !movers.contains(&index)
    };
    let mut leaves = Vec::new();
    let mut pending = Vec::from_iter(components.first().map(|_| (0, None)));
    while let Some((index, within)) = pending.pop() {
        let Component { name, sketch, operands, .. } = &components[index];
        let around = within.or(name.as_deref());
        pending
            .extend(operands.iter().rev().map(|&operand| (operand, around.filter(|_| operands.len() == 1))));
        if operands.is_empty() && !is_irrelevant(index) {
            leaves.push((index, name.as_deref(), around.unwrap_or(sketch)));
        }
    }
    let owners = leaves.iter().filter_map(|&(_, own, _)| own).counts();
    let named = |(index, own, other): (usize, Option<&str>, &str)| {
        (index, style.abridged(own.filter(|own| owners[own] == 1).unwrap_or(other), NAME_ROOM))
    };
    let leaves = leaves.into_iter().map(named).collect_vec();
    let uses = leaves.iter().map(|(_, name)| name.clone()).counts();
    let mut seen = HashMap::new();
    leaves.into_iter().map(move |(index, name)| {
        let nth = *seen.entry(name.clone()).and_modify(|nth| *nth += 1).or_insert(1);
        let name = if uses[&name] > 1 { format!("{name} #{nth}") } else { name };
        (index, Leaf { name, component: &components[index], last: None })
    })
}
