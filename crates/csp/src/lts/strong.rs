//! `sbisim`: merges states that match each other step for step, τ included (Park, "Concurrency and automata on
//! infinite sequences", 1981). No operator can tell such states apart, in any model.

use rustc_hash::FxHashMap;

use super::Lts;
use super::quotient::InnerTau;
use super::refinement::strong_classes;
use crate::ids::StateId;
use crate::monitor::{Meter, Stop};

/// The quotient by strong bisimilarity, unless no two states are bisimilar.
pub(super) fn factor(lts: &Lts, meter: &mut Meter) -> Result<Option<Lts>, Stop> {
    if lts.state_count() < 2 {
        return Ok(None);
    }
    let classes = strong_classes(lts, &colours(lts, |_| false), meter)?;
    (!classes.is_discrete()).then(|| classes.quotient(lts, InnerTau::Loops, meter)).transpose()
}

/// Numbers the states so that two are equal when they agree on their label and on a flag.
pub(super) fn colours(lts: &Lts, flag: impl Fn(StateId) -> bool) -> Vec<u32> {
    let mut labels = FxHashMap::default();
    let colour = |state| {
        let label = lts.label(state).map_or(0, |label| {
            let mut sets: Vec<_> = label.iter().collect();
            sets.sort_unstable();
            let fresh = labels.len() as u32 + 1;
            *labels.entry(sets).or_insert(fresh)
        });
        2 * label + u32::from(flag(state))
    };
    lts.states().map(colour).collect()
}
