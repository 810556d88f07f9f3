//! A rule as the fields of a packed state see it. Its parts that lie in one field are a *side*, and taking them adds
//! a *step* to the value of that field.

use smallvec::SmallVec;

use crate::compile::layout::Field;
use crate::compile::{Layout, LeafId, Network, Part, Rule};
use crate::lts::Transition;

/// Each side of a rule, with the number of its field.
pub(super) fn sides_of<'a>(rule: &'a Rule, layout: &Layout) -> impl Iterator<Item = (usize, &'a [Part])> {
    let field = |part: &Part| layout.digits[part.leaf.index()].group;
    rule.parts.chunk_by(move |a, b| field(a) == field(b)).map(move |parts| (field(&parts[0]), parts))
}

/// The fields that a rule sets to 0, perhaps repeated.
pub(super) fn cleared(rule: &Rule, layout: &Layout) -> impl Iterator<Item = Field> {
    rule.clears.iter().cloned().flatten().map(|leaf| layout.groups[layout.digits[leaf as usize].group].field)
}

/// Each part that a leaf of a field can take when that has this value, with its transitions.
pub(super) fn offers<'a>(
    network: &'a Network,
    layout: &Layout,
    field: usize,
    value: usize,
) -> impl Iterator<Item = (Part, &'a [Transition])> {
    layout.groups[field].leaves.clone().flat_map(move |leaf| {
        let row = network.leaves[leaf].row(layout.digits[leaf].of(value));
        let part =
            move |same: &'a [Transition]| (Part { leaf: LeafId::new(leaf), event: same[0].event }, same);
        row.chunk_by(|a, b| a.event == b.event).map(part)
    })
}

/// The steps of a side from one value, given the transitions of its first part.
#[inline(always)]
pub(super) fn steps(
    network: &Network,
    layout: &Layout,
    value: usize,
    side: &[Part],
    first: &[Transition],
) -> SmallVec<[i32; 4]> {
    match (side, first) {
        ([part], [only]) => SmallVec::from_buf_and_len([step(layout, value, part, only), 0, 0, 0], 1),
        _ => combined_steps(network, layout, value, side, first),
    }
}

/// What a transition of a part adds to a value.
#[inline(always)]
fn step(layout: &Layout, value: usize, part: &Part, after: &Transition) -> i32 {
    let digit = layout.digits[part.leaf.index()];
    (after.target.0 as i32 - digit.of(value).0 as i32) * digit.stride as i32
}

fn combined_steps(
    network: &Network,
    layout: &Layout,
    value: usize,
    side: &[Part],
    first: &[Transition],
) -> SmallVec<[i32; 4]> {
    let mut steps: SmallVec<[i32; 4]> =
        first.iter().map(|after| step(layout, value, &side[0], after)).collect();
    for part in &side[1..] {
        let state = layout.digits[part.leaf.index()].of(value);
        let step = |after| step(layout, value, part, after);
        match network.leaves[part.leaf.index()].afters(state, part.event) {
            [only] => steps.iter_mut().for_each(|sum| *sum += step(only)),
            afters => {
                steps =
                    steps.iter().flat_map(|sum| afters.iter().map(move |after| sum + step(after))).collect()
            }
        }
    }
    steps
}
