//! Isomorphism of two complete tables under a renaming of events.
//!
//! The two are walked together from their initial states. Where one event leads to several states, colours from a few
//! rounds of partition refinement say which goes with which. That settles every choice in a table that is minimal
//! under strong bisimulation. Each transition and label is then compared, so nothing rests on the colours.

use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{distinct, mix, sum};
use crate::ids::{EventId, StateId};
use crate::lts::{Acceptance, Label, Lts, Transition};
use crate::monitor::{Meter, Stop};
use crate::tuning::COLOURING_ROUNDS;

/// A table, ready to be compared.
pub(crate) struct Table {
    pub(super) lts: Arc<Lts>,
    /// Each event with the number of its transitions, ascending.
    counts: Vec<(EventId, u64)>,
    /// The colours of its states after so many rounds. A deterministic table needs none.
    colours: Vec<u64>,
    rounds: usize,
}

impl Table {
    pub(crate) fn new(lts: Arc<Lts>, meter: &mut Meter) -> Result<Self, Stop> {
        let mut counts = FxHashMap::<_, u64>::default();
        meter.charge(lts.state_count() + lts.transition_count())?;
        lts.states()
            .flat_map(|state| lts.row(state))
            .for_each(|step| *counts.entry(step.event).or_default() += 1);
        let runs = lts.states().flat_map(|state| lts.row(state).chunk_by(|a, b| a.event == b.event));
        let mut forks = runs.filter(|run| run.len() > 1).collect_vec();
        let (mut colours, mut rounds, mut classes) = (Vec::new(), 0, 0);
        while !forks.is_empty() && rounds < COLOURING_ROUNDS {
            (colours, rounds) = (refine(&lts, &colours, |event| event, meter)?, rounds + 1);
            forks.retain(|run| {
                !run.iter().map(|step| colours[step.target.index()]).sorted().is_sorted_by(|a, b| a < b)
            });
            if std::mem::replace(&mut classes, distinct(&colours)) == classes {
                break;
            }
        }
        Ok(Self { counts: counts.into_iter().sorted_unstable().collect(), lts, colours, rounds })
    }

    /// The events of its transitions, ascending.
    pub(crate) fn events(&self) -> impl Iterator<Item = EventId> {
        self.counts.iter().map(|&(event, _)| event)
    }

    /// A hash that tables share if they are isomorphic once this one is renamed.
    pub(super) fn colour(&self, rename: impl Fn(EventId) -> EventId) -> u64 {
        let all = sum(self.counts.iter().map(|&(event, count)| mix(rename(event).0.into(), count)));
        let first =
            sum(self.lts.row(StateId::INITIAL).iter().map(|step| mix(rename(step.event).0.into(), 0)));
        mix(mix(all, first), self.lts.state_count() as u64)
    }

    /// The state of `other` that each state of this table is once its events are renamed, if that can be found.
    pub(crate) fn onto(
        &self,
        other: &Self,
        rename: impl Fn(EventId) -> EventId + Copy,
        meter: &mut Meter,
    ) -> Result<Option<Vec<StateId>>, Stop> {
        let (from, to) = (&*self.lts, &*other.lts);
        meter.charge(from.state_count() + self.counts.len())?;
        if Arc::ptr_eq(&self.lts, &other.lts) && self.events().all(|event| rename(event) == event) {
            return Ok(Some(from.states().collect()));
        }
        if from.state_count() != to.state_count() {
            return Ok(None);
        }
        let colours =
            (0..other.rounds).try_fold(Vec::new(), |colours, _| refine(from, &colours, rename, meter))?;
        let (mut images, mut taken) = (vec![None; from.state_count()], vec![false; to.state_count()]);
        (images[0], taken[0]) = (Some(StateId::INITIAL), true);
        let (mut pending, mut left, mut right) = (vec![[StateId::INITIAL; 2]], Vec::new(), Vec::new());
        let labels = matching_labels(from, to, rename);
        while let Some([state, image]) = pending.pop() {
            meter.charge(4 + 2 * from.row(state).len())?;
            sort_row(from.row(state), &colours, rename, &mut left);
            sort_row(to.row(image), &other.colours, |event| event, &mut right);
            let has_same_label = from.label_index(state).map(|index| labels[0][index])
                == to.label_index(image).map(|index| labels[1][index]);
            if left.len() != right.len() || !has_same_label {
                return Ok(None);
            }
            for (&(event, _, source), &(same, _, target)) in left.iter().zip(&right) {
                if images[source.index()].is_none() && !std::mem::replace(&mut taken[target.index()], true) {
                    images[source.index()] = Some(target);
                    pending.push([source, target]);
                }
                if event != same || images[source.index()] != Some(target) {
                    return Ok(None);
                }
            }
        }
        // No search meets a state that cannot be reached, so those are paired in any way.
        let mut spare = to.states().filter(|state| !taken[state.index()]);
        Ok(images.into_iter().map(|image| image.or_else(|| spare.next())).collect())
    }
}

fn colour_of(colours: &[u64], state: StateId) -> u64 {
    colours.get(state.index()).copied().unwrap_or(0)
}

fn sort_row(
    row: &[Transition],
    colours: &[u64],
    rename: impl Fn(EventId) -> EventId,
    sorted: &mut Vec<(EventId, u64, StateId)>,
) {
    sorted.clear();
    sorted.extend(row.iter().map(|step| (rename(step.event), colour_of(colours, step.target), step.target)));
    sorted.sort_unstable();
}

/// Numbers for the labels of two tables, which are equal where the labels are once the first table is renamed.
fn matching_labels(from: &Lts, to: &Lts, rename: impl Fn(EventId) -> EventId) -> [Vec<usize>; 2] {
    let mut known = IndexSet::<Vec<Vec<EventId>>, FxBuildHasher>::default();
    let mut numbers = |lts: &Lts, rename: &dyn Fn(EventId) -> EventId| {
        let renamed = |set: &Acceptance| set.iter().copied().map(rename).sorted_unstable().collect();
        let number =
            |label: &Label| known.insert_full(label.iter().map(renamed).sorted_unstable().collect()).0;
        lts.labels().iter().map(number).collect()
    };
    [numbers(from, &rename), numbers(to, &|event| event)]
}

/// One round of partition refinement, by hashes.
fn refine(
    lts: &Lts,
    colours: &[u64],
    rename: impl Fn(EventId) -> EventId,
    meter: &mut Meter,
) -> Result<Vec<u64>, Stop> {
    meter.charge(2 * lts.state_count() + lts.transition_count() / 2)?;
    let event = |event| u64::from(rename(event).0);
    let next = |state| {
        let row = lts.row(state).iter().map(|step| mix(event(step.event), colour_of(colours, step.target)));
        let sets = lts.label(state).unwrap_or_default().iter();
        let label = sets.map(|set| mix(sum(set.iter().map(|&member| mix(event(member), 1))), 2));
        mix(colour_of(colours, state), sum(row.chain(label)))
    };
    Ok(lts.states().map(next).collect())
}
