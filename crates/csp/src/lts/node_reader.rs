//! The part of expanding a node of a normal form that changes nothing, and so can be shared among threads: its
//! acceptances, and for each event the states that it leads to.

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::acceptance::minimal_acceptances;
use super::marks::Marks;
use super::subsets::{Gathering, Subsets};
use super::{Acceptance, Label, Lts, Transition};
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
    pub(super) acceptances: Label,
    /// Its place in [`NodeReader::targets`].
    pub(super) afters: Range<usize>,
}

/// Where a state's acceptances are found: twice the index of its initials in [`NodeReader::offers`], or one more than
/// twice the index of its label.
type Origin = u32;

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
    initials: Vec<EventId>,
    /// What the members of the node in hand can offer, and the acceptances that each such list has come to.
    origins: Vec<Origin>,
    seen_origins: Marks,
    acceptances: FxHashMap<Box<[Origin]>, Label>,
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
            match if labelled { self.acceptances(members, lts, meter) } else { Ok(Label::default()) } {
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

    fn acceptances(&mut self, members: &[StateId], lts: &Lts, meter: &Meter) -> Result<Label, Stop> {
        self.origins.clear();
        self.seen_origins.clear();
        self.offer_of.resize(lts.state_count(), None);
        for &state in members {
            let origin = match lts.label_index(state) {
                Some(index) => 2 * index as Origin + 1,
                None if lts.taus(state).is_empty() => 2 * self.offer(state, lts),
                None => continue,
            };
            self.origins.extend(self.seen_origins.insert(origin as usize).then_some(origin));
        }
        self.origins.sort_unstable();
        if let Some(known) = self.acceptances.get(&self.origins[..]) {
            return Ok(known.clone());
        }
        let sets = self.origins.iter().flat_map(|&origin| match (origin as usize / 2, origin % 2) {
            (index, 0) => std::slice::from_ref(&self.offers[index]),
            (index, _) => &lts.labels()[index][..],
        });
        let label: Label = minimal_acceptances(sets.map(|set| &**set).collect(), meter)?.into();
        self.acceptances.insert(self.origins[..].into(), label.clone());
        Ok(label)
    }

    /// The index of a stable state's initials among the offers.
    fn offer(&mut self, state: StateId, lts: &Lts) -> u32 {
        let Self { offers, offer_of, initials, .. } = self;
        *offer_of[state.index()].get_or_insert_with(|| {
            initials.clear();
            initials.extend(lts.initials(state));
            offers.get_index_of(&initials[..]).unwrap_or_else(|| offers.insert_full(initials[..].into()).0)
                as u32
        })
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
