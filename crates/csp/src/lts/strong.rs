//! `sbisim`: merges states that match each other step for step, τ included (Park, "Concurrency and automata on
//! infinite sequences", 1981). No operator can tell such states apart, in any model.

use rustc_hash::FxHashMap;

use super::quotient::InnerTau;
use super::refinement::strong_classes;
use super::{Label, Lts};
use crate::ids::StateId;
use crate::monitor::{Meter, Stop};

/// The quotient by strong bisimilarity, unless no two states are bisimilar.
pub(super) fn factor(lts: &Lts, meter: &mut Meter) -> Result<Option<Lts>, Stop> {
    if lts.state_count() < 2 {
        return Ok(None);
    }
    let classes = strong_classes(lts, &colours(lts, |_| false), meter)?;
    if classes.is_discrete() {
        return Ok(None);
    }
    classes.quotient(lts, classes.first_members(lts.states()), InnerTau::Loops, meter).map(Some)
}

/// Numbers the states so that two are equal when they agree on their label and on a flag.
pub(super) fn colours(lts: &Lts, flag: impl Fn(StateId) -> bool) -> Vec<u32> {
    let mut numbers = FxHashMap::default();
    let number = |label: &Label| {
        let mut sets = label.to_vec();
        sets.sort_unstable();
        let fresh = numbers.len() as u32 + 1;
        *numbers.entry(sets).or_insert(fresh)
    };
    let of_labels: Vec<u32> = lts.labels().iter().map(number).collect();
    let of_label = |state| lts.label_index(state).map_or(0, |index| of_labels[index]);
    lts.states().map(|state| 2 * of_label(state) + u32::from(flag(state))).collect()
}
