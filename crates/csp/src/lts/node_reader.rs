//! The part of expanding a node of a normal form that changes nothing, and so can be shared among threads: its
//! acceptances, and for each event the states that it leads to.

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::acceptance::minimal_acceptances;
use super::marks::Marks;
use super::subsets::{Gathering, Subsets};
use super::{Acceptance, Lts, Transition};
use crate::ids::{EventId, StateId};
use crate::monitor::{Meter, Stop};

/// Where an event leads.
pub(super) enum Target {
    Node(StateId),
    /// To states that no node was known for, at this place in [`NodeReader::seeds`].
    Seeds(Range<usize>),
}

/// A node whose targets may still lack their numbers.
pub(super) struct UnnumberedNode {
    pub(super) acceptances: Vec<Acceptance>,
    /// Its place in [`NodeReader::targets`].
    pub(super) afters: Range<usize>,
}

/// One thread's drafts, and what it remembers from one batch to the next.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct NodeReader {
    pub(super) drafts: Vec<UnnumberedNode>,
    pub(super) targets: Vec<(EventId, Target)>,
    pub(super) seeds: Vec<StateId>,
    work: usize,
    stop: Option<Stop>,
    /// The initials of the stable states that it has met, and for each such state its index among them.
    offers: IndexSet<Acceptance, FxBuildHasher>,
    offer_of: Vec<Option<u32>>,
    seen_offers: Marks,
    /// The events of the node in hand, and for each event its bucket of targets.
    events: Vec<EventId>,
    bucket_of: Vec<Option<u32>>,
    buckets: Vec<Vec<StateId>>,
    gathering: Gathering,
}

impl NodeReader {
    /// Makes a draft of each node that has these members, with acceptances if it is to be `labelled`.
    pub(super) fn read<'a>(
        &mut self,
        nodes: impl Iterator<Item = &'a [StateId]>,
        (lts, subsets): (&Lts, &Subsets),
        labelled: bool,
        meter: &Meter,
    ) {
        self.targets.clear();
        self.seeds.clear();
        for members in nodes {
            match if labelled { self.acceptances(members, lts, meter) } else { Ok(Vec::new()) } {
                Ok(acceptances) => {
                    let afters = self.afters(members, lts, subsets);
                    self.drafts.push(UnnumberedNode { acceptances, afters });
                }
                Err(stop) => return self.stop = Some(stop),
            }
        }
    }

    /// The states and transitions that it has visited, unless it was stopped.
    pub(super) fn finish(&mut self) -> Result<usize, Stop> {
        self.stop.take().map_or(Ok(std::mem::take(&mut self.work)), Err)
    }

    fn acceptances(
        &mut self,
        members: &[StateId],
        lts: &Lts,
        meter: &Meter,
    ) -> Result<Vec<Acceptance>, Stop> {
        let mut sets: Vec<&[EventId]> = Vec::new();
        let mut offers = Vec::new();
        self.seen_offers.clear();
        for &state in members {
            if let Some(label) = lts.label(state) {
                sets.extend(label.iter().map(|set| &**set));
            } else if lts.taus(state).is_empty() {
                if members.len() == 1 {
                    return Ok(vec![lts.initials(state).collect()]);
                }
                self.offer_of.resize(lts.state_count(), None);
                let intern = || self.offers.insert_full(lts.initials(state).collect()).0 as u32;
                let offer = *self.offer_of[state.index()].get_or_insert_with(intern) as usize;
                if self.seen_offers.insert(offer) {
                    offers.push(offer);
                }
            }
        }
        sets.extend(offers.into_iter().map(|offer| &*self.offers[offer]));
        minimal_acceptances(sets, meter)
    }

    fn afters(&mut self, members: &[StateId], lts: &Lts, subsets: &Subsets) -> Range<usize> {
        let Self { targets, seeds, work, events, bucket_of, buckets, gathering, .. } = self;
        for &state in members {
            *work += 1 + lts.row(state).len();
            for &Transition { event, target } in lts.visible(state) {
                if event.index() >= bucket_of.len() {
                    bucket_of.resize(event.index() + 1, None);
                }
                let bucket = *bucket_of[event.index()].get_or_insert_with(|| {
                    events.push(event);
                    events.len() as u32 - 1
                }) as usize;
                if bucket == buckets.len() {
                    buckets.push(Vec::new());
                }
                buckets[bucket].push(target);
            }
        }
        events.sort_unstable();
        let start = targets.len();
        for event in events.drain(..) {
            let bucket = bucket_of[event.index()].take().expect("each listed event has a bucket");
            gathering.reset(buckets[bucket as usize].drain(..));
            let target = subsets.find(gathering).map_or_else(
                || {
                    seeds.extend_from_slice(gathering.states());
                    Target::Seeds(seeds.len() - gathering.states().len()..seeds.len())
                },
                Target::Node,
            );
            targets.push((event, target));
        }
        start..targets.len()
    }
}
