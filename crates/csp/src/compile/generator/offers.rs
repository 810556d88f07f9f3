//! What a state of a network can stably offer.
//!
//! Without labels that is all its events, unless one is τ. A labelled leaf first settles on one of its acceptances,
//! so the ways in which the leaves can settle are searched. Settling one more leaf only makes more moves certain, so
//! a branch is dropped as soon as its certain moves hold a τ or already satisfy the caller. The search is
//! exponential at worst, so it charges the meter of the moves.

use smallvec::SmallVec;

use super::Generator;
use crate::compile::{LeafId, Network, Part};
use crate::ids::{EventId, StateId};
use crate::lts::{Acceptance, is_subset};
use crate::search::{Moves, Width};
use crate::syntax::descend;

/// The branches between two charges of the meter. A search that has taken this many also skips acceptances.
const STRIDE: usize = 1 << 8;

type Label = Option<crate::lts::Label>;

/// A part in a labelled leaf, by the index of that leaf among those.
type LabelledPart = (u32, EventId);

/// The labels of a network's leaves, and the parts of its rules that depend on them.
#[derive(Default)]
pub(super) struct Labels {
    leaves: Vec<(LeafId, Vec<Label>)>,
    /// For each rule, its parts in those leaves. Empty if there are no such leaves.
    parts: Vec<SmallVec<[LabelledPart; 2]>>,
    /// If each of those leaves has one state with one acceptance, as `CHAOS` has: whether each rule is left once they settle.
    survivors: Option<Vec<bool>>,
}

impl Labels {
    pub(super) fn new(network: &Network) -> Self {
        let (mut labels, mut slots) = (Self::default(), vec![None; network.leaves.len()]);
        for (leaf, lts) in network.leaves.iter().enumerate().filter(|(_, lts)| lts.is_labelled()) {
            slots[leaf] = Some(labels.leaves.len() as u32);
            labels.leaves.push((
                LeafId::new(leaf),
                lts.states().map(|state| lts.shared_label(state).cloned()).collect(),
            ));
        }
        if !labels.leaves.is_empty() {
            let slot = |part: &Part| Some((slots[part.leaf.index()]?, part.event));
            labels.parts =
                network.rules.iter().map(|rule| rule.parts.iter().filter_map(slot).collect()).collect();
            let only = |(leaf, labels): &(LeafId, Vec<Label>)| match &labels[..] {
                [Some(label)] if label.len() == 1 && network.leaves[leaf.index()].is_complete() => {
                    Some(label[0].clone())
                }
                _ => None,
            };
            labels.survivors = labels.leaves.iter().map(only).collect::<Option<Vec<_>>>().map(|only| {
                let is_kept =
                    |(leaf, event): &LabelledPart| only[*leaf as usize].binary_search(event).is_ok();
                labels.parts.iter().map(|parts| parts.iter().all(is_kept)).collect()
            });
        }
        labels
    }

    pub(super) fn knows(&self, leaf: LeafId) -> bool {
        self.leaves.iter().any(|known| known.0 == leaf)
    }

    pub(super) fn follow(&mut self, network: &Network, leaf: LeafId, state: StateId) {
        if let Some((_, labels)) = self.leaves.iter_mut().find(|known| known.0 == leaf) {
            labels.resize(labels.len().max(state.index() + 1), None);
            labels[state.index()] = network.leaves[leaf.index()].shared_label(state).cloned();
        }
    }
}

/// A stable offer, and the acceptances that labelled leaves settled on to give it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Offer {
    pub(crate) events: Acceptance,
    pub(crate) settled: Vec<(LeafId, Acceptance)>,
}

type Events = SmallVec<[EventId; 32]>;

impl Generator {
    /// Whether any leaf has labels.
    #[inline(always)]
    pub(crate) fn is_labelled(&self) -> bool {
        !self.labels.leaves.is_empty()
    }

    /// The events of these rules, ascending, unless one is τ. Labels are not consulted.
    #[inline(always)]
    pub(crate) fn plain_offer(&self, rules: &[u32]) -> Option<Events> {
        self.offer_of(rules.iter().copied())
    }

    #[inline(always)]
    fn offer_of(&self, rules: impl Iterator<Item = u32>) -> Option<Events> {
        let mut events = Events::new();
        for rule in rules {
            let event = self.events[rule as usize];
            if event == EventId::TAU {
                return None;
            }
            events.push(event);
        }
        events.sort_unstable();
        events.dedup();
        Some(events)
    }

    /// A stable offer that is not `enough`, of a state that has moves by these rules. Whatever includes an offer
    /// that is enough must be enough.
    #[inline(always)]
    pub(crate) fn poor_offer(
        &self,
        width: impl Width,
        state: &[u64],
        (rules, moves): (&[u32], &Moves),
        enough: impl Fn(&[EventId]) -> bool,
    ) -> Option<Offer> {
        if !self.is_labelled() {
            let events = self.plain_offer(rules).filter(|events| !enough(events))?;
            return Some(Offer { events: events[..].into(), settled: Vec::new() });
        }
        if let Some(survivors) = &self.labels.survivors {
            let left = rules.iter().copied().filter(|&rule| survivors[rule as usize]);
            self.offer_of(left).filter(|events| !enough(events))?;
        }
        let mut found = None;
        self.settle(width, state, (rules, moves), &mut |settling, events, whole| {
            let poor = found.is_none() && !enough(events);
            if poor && whole {
                let settled = self.labels.leaves.iter().zip(&settling.leaves);
                let settled = settled.filter_map(|((leaf, _), label)| Some((*leaf, label.first()?.clone())));
                found = Some(Offer { events: events.into(), settled: settled.collect() });
            }
            poor
        });
        found
    }

    /// The minimal stable offers of a state of a labelled network.
    pub(in crate::compile) fn minimal_offers(
        &self,
        width: impl Width,
        state: &[u64],
        (rules, moves): (&[u32], &Moves),
    ) -> Vec<Acceptance> {
        let mut found: Vec<Acceptance> = Vec::new();
        self.settle(width, state, (rules, moves), &mut |_, events, whole| {
            let new = !found.iter().any(|known| is_subset(known.iter().copied(), events));
            if new && whole {
                found.retain(|known| !is_subset(events.iter().copied(), known));
                found.push(events.into());
            }
            new && (found.len() < STRIDE || moves.may_work(found.len()))
        });
        found.sort_unstable_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        found
    }

    /// Searches the ways in which a state's leaves can settle, as [`Settling::search`] does.
    fn settle(
        &self,
        width: impl Width,
        state: &[u64],
        (rules, meter): (&[u32], &Moves),
        pursue: &mut impl FnMut(&Settling, &[EventId], bool) -> bool,
    ) {
        let Labels { leaves, parts, .. } = &self.labels;
        if rules
            .iter()
            .any(|&rule| self.events[rule as usize] == EventId::TAU && parts[rule as usize].is_empty())
        {
            return;
        }
        // It is large, so it is filled where it stands.
        let settling = &mut Settling { leaves: SmallVec::new(), moves: SmallVec::new(), meter, branches: 0 };
        for (leaf, labels) in leaves {
            let label = labels.get(self.layout.leaf_state(width, state, *leaf).index());
            settling.leaves.push(label.and_then(Option::as_deref).unwrap_or_default());
        }
        for &rule in rules {
            let (event, parts) = (self.events[rule as usize], &parts[rule as usize][..]);
            match settling.fate(parts) {
                Fate::Certain if event == EventId::TAU => return,
                Fate::Certain => settling.moves.push((event, &[])),
                Fate::Open(_) => settling.moves.push((event, parts)),
                Fate::Impossible => {}
            }
        }
        settling.moves.sort_unstable_by_key(|&(event, _)| event);
        if settling.leaves.len() < 8 || !settling.has_unstable_leaf() {
            settling.search(pursue);
        }
    }
}

/// Whether a move survives the settling of its leaves.
enum Fate {
    Certain,
    Impossible,
    /// It depends on this leaf.
    Open(usize),
}

struct Settling<'a> {
    /// The acceptances that each labelled leaf may still settle on. A state with no label has none.
    leaves: SmallVec<[&'a [Acceptance]; 16]>,
    /// Ascending by event, and so τ first.
    moves: SmallVec<[(EventId, &'a [LabelledPart]); 32]>,
    meter: &'a Moves,
    /// How many branches have been taken.
    branches: usize,
}

impl Settling<'_> {
    fn fate(&self, parts: &[LabelledPart]) -> Fate {
        let mut fate = Fate::Certain;
        for &(leaf, event) in parts {
            let acceptances = self.leaves[leaf as usize];
            match acceptances.iter().filter(|acceptance| acceptance.binary_search(&event).is_ok()).count() {
                all if all == acceptances.len() => {}
                0 => return Fate::Impossible,
                _ => fate = Fate::Open(leaf as usize),
            }
        }
        fate
    }

    /// Whether some leaf has a τ by itself in each of its acceptances. The search would find that out again for
    /// every way in which the leaves before it can settle.
    fn has_unstable_leaf(&self) -> bool {
        let taus = self.moves.iter().take_while(|(event, _)| *event == EventId::TAU);
        let mut alone: SmallVec<[LabelledPart; 32]> =
            taus.filter(|(_, parts)| parts.len() == 1).map(|(_, parts)| parts[0]).collect();
        alone.sort_unstable();
        alone.chunk_by(|a, b| a.0 == b.0).any(|own| {
            let has_tau =
                |acceptance: &Acceptance| own.iter().any(|part| acceptance.binary_search(&part.1).is_ok());
            self.leaves[own[0].0 as usize].iter().all(has_tau)
        })
    }

    /// Whether settling a leaf on `later` keeps every move that `earlier` keeps, so that it offers no less.
    fn keeps_all(&self, leaf: usize, earlier: &Acceptance, later: &Acceptance) -> bool {
        let parts = self.moves.iter().flat_map(|(_, parts)| *parts).filter(|part| part.0 as usize == leaf);
        parts
            .map(|part| part.1)
            .all(|event| earlier.binary_search(&event).is_err() || later.binary_search(&event).is_ok())
    }

    /// Shows `pursue` the certain events, and whether they are the whole offer. It says whether to go on from them.
    fn search(&mut self, pursue: &mut impl FnMut(&Self, &[EventId], bool) -> bool) {
        self.branches += 1;
        if self.branches.is_multiple_of(STRIDE) && !self.meter.may_work(STRIDE * self.moves.len())
            || self.meter.check().is_err()
        {
            return;
        }
        let (mut certain, mut open) = (Events::new(), None);
        for &(event, parts) in &self.moves {
            if certain.last() != Some(&event) {
                match self.fate(parts) {
                    Fate::Certain if event == EventId::TAU => return,
                    Fate::Certain => certain.push(event),
                    Fate::Open(leaf) => open = open.or(Some(leaf)),
                    Fate::Impossible => {}
                }
            }
        }
        if pursue(self, &certain, open.is_none())
            && let Some(leaf) = open
        {
            let all = self.leaves[leaf];
            for (index, one) in all.chunks(1).enumerate() {
                let mut earlier = all[..index].iter().take(8);
                if self.branches < STRIDE || !earlier.any(|earlier| self.keeps_all(leaf, earlier, &one[0])) {
                    self.leaves[leaf] = one;
                    descend(|| self.search(pursue));
                }
            }
            self.leaves[leaf] = all;
        }
    }
}
