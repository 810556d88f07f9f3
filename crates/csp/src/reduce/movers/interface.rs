//! The events that a specification allows to be moved.
//!
//! Such an event belongs to one leaf, its *owner*, which has a part in every rule for each of its visible events. The
//! event moves no other leaf, and needs none that can withhold it. So it commutes with every move that the owner has no
//! part in, and it only remains to see that the owner makes no hidden move on the way.
//!
//! A specification may give up, as `(P [| Errors |> CHAOS(A)) \ Errors` does. A τ rule after which it allows
//! everything is an *escape*. Only what comes before an escape has to commute.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::compile::{Generator, LeafId, Network};
use crate::ids::{EventId, StateId};
use crate::model::Model;
use crate::monitor::{Meter, Stop};
use crate::reduce::reach::{Reach, Transitions, are_disjoint};
use crate::search::{Any, Moves};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    /// Whatever is allowed stays so if it comes sooner. The trace alone decides whether it can happen.
    Call,
    /// Whatever is allowed stays so if it comes later. Until then, its owner offers nothing else.
    Return,
}

pub(crate) struct Interface {
    /// Each event that can be moved, with its owner. It can pass any event that its owner does not have.
    pub(super) movable: FxHashMap<EventId, (Direction, LeafId)>,
    /// The visible events of each leaf.
    pub(super) alphabets: Vec<BTreeSet<EventId>>,
    /// The events that can happen before an escape.
    pub(crate) events: BTreeSet<EventId>,
    /// The events that can happen after each escape, unless it diverges. A process must have no others.
    pub(super) afterwards: Vec<BTreeSet<EventId>>,
}

impl Interface {
    /// The interface of a complete network with no `chase`, in T, F or FD, if it has events that can be moved.
    pub(crate) fn new(
        network: &Network,
        generator: &Generator,
        model: Model,
        meter: &mut Meter,
    ) -> Result<Option<Self>, Stop> {
        let rules = &network.rules;
        let may_escape = |rule: usize| {
            rule < network.moving_rules().len()
                && rules[rule].event == EventId::TAU
                && !rules[rule].clears.is_empty()
        };
        let mut reach = Reach::new(network, |rule| !may_escape(rule), meter)?;
        let mut escapes = reach.live().filter(|&rule| may_escape(rule)).collect_vec();
        meter.charge(escapes.len() * network.leaves.len())?;
        let ends: Option<BTreeSet<_>> = escapes.iter().map(|&rule| only_target(&reach, rule)).collect();
        let allowed = |state: &Vec<_>| allows_all(generator, &generator.layout.pack(state), model);
        let afterwards: Option<Vec<_>> = ends.and_then(|ends| ends.iter().map(allowed).collect());
        if afterwards.is_none() {
            (reach, escapes) = (Reach::new(network, |_| true, meter)?, Vec::new());
        }
        let Some(urgent) = reach.urgent(&escapes, meter)? else { return Ok(None) };
        if reach.by_event.contains_key(&EventId::TICK) || !is_simply_ranked(&reach, &urgent, &escapes) {
            return Ok(None);
        }
        let ordinary =
            reach.live().filter(|&rule| !reach.is_probe(rule) && escapes.binary_search(&rule).is_err());
        let cleared: BTreeSet<_> =
            ordinary.flat_map(|rule| rules[rule].clears.iter().cloned().flatten()).collect();
        let (mut movable, mut alphabets) = (FxHashMap::default(), Vec::new());
        for (leaf, lts) in (0..).map(LeafId).zip(&network.leaves) {
            let visible = reach.rules_of(leaf).iter().filter(|&&rule| !reach.is_hidden(rule));
            let alphabet: BTreeSet<_> = visible.map(|&rule| rules[rule].event).collect();
            let mut alike = alphabet.iter().flat_map(|event| &reach.by_event[event]);
            if !lts.is_labelled()
                && !cleared.contains(&leaf.0)
                && alike.all(|&it| reach.share(it, leaf).is_some())
            {
                let owner = Owner { reach: &reach, leaf, alphabet: &alphabet, urgent: &urgent };
                movable.extend(owner.movable(meter)?.into_iter().map(|(event, way)| (event, (way, leaf))));
            }
            alphabets.push(alphabet);
        }
        let (events, afterwards) =
            (reach.by_event.keys().copied().collect(), afterwards.into_iter().flatten().flatten().collect());
        Ok((!movable.is_empty()).then_some(Self { movable, alphabets, events, afterwards }))
    }
}

/// The state of each leaf after a rule, if that is the same wherever the rule is taken.
fn only_target(reach: &Reach, rule: usize) -> Option<Vec<StateId>> {
    let target = |leaf: LeafId| match reach.share(rule, leaf) {
        _ if reach.network.rules[rule].clears.iter().any(|range| range.contains(&leaf.0)) => {
            Some(StateId::INITIAL)
        }
        Some(own) => own.targets.iter().copied().exactly_one().ok(),
        None => reach.is_still(leaf).then_some(StateId::INITIAL),
    };
    (0..reach.network.leaves.len()).map(LeafId::new).map(target).collect()
}

/// Whether a state allows everything. Unless it does so by diverging, that holds only for a process within the events
/// that come with the answer.
fn allows_all(generator: &Generator, state: &[u64], model: Model) -> Option<Option<BTreeSet<EventId>>> {
    let (width, mut moves) = (Any(state.len()), Moves::default());
    generator.expand_apart(state, &mut moves);
    let loops = moves.iter(width).filter(|&(_, target)| target == state);
    let events: BTreeSet<_> = loops.map(|(rule, _)| generator.events[rule as usize]).collect();
    if model.sees_divergence() {
        return events.contains(&EventId::TAU).then_some(None);
    }
    let refuses_all = |state: &[u64]| {
        let mut moves = Moves::default();
        generator.expand_apart(state, &mut moves);
        generator.poor_offer(width, state, (moves.labels(0), &moves), |offer| !offer.is_empty()).is_some()
    };
    let mut silent = moves.iter(width).filter(|&(rule, _)| generator.events[rule as usize] == EventId::TAU);
    (!model.sees_refusals() || refuses_all(state) || silent.any(|(_, target)| refuses_all(target)))
        .then_some(Some(events))
}

/// Whether the urgent rules form no cycle, and each cuts off every ordinary rule. An event can then be put before any
/// ordinary move, or after the urgent moves that follow one.
fn is_simply_ranked(reach: &Reach, urgent: &[bool], escapes: &[usize]) -> bool {
    let ranks: BTreeSet<_> =
        reach.live().filter(|&rule| urgent[rule]).filter_map(|rule| reach.rank(rule)).collect();
    let is_ordinary =
        |&rule: &usize| !urgent[rule] && !reach.is_probe(rule) && escapes.binary_search(&rule).is_err();
    ranks.is_empty()
        || reach.live().filter(is_ordinary).all(|rule| ranks.is_subset(reach.above(rule)))
            && !reach.network.on_cycles(urgent.to_vec()).contains(&true)
}

/// A leaf that has a part in every rule for each of its visible events.
struct Owner<'a> {
    reach: &'a Reach<'a>,
    leaf: LeafId,
    alphabet: &'a BTreeSet<EventId>,
    urgent: &'a [bool],
}

impl Owner<'_> {
    fn movable(&self, meter: &mut Meter) -> Result<Vec<(EventId, Direction)>, Stop> {
        let (Self { reach, leaf, .. }, mut movable) = (self, Vec::new());
        for &event in self.alphabet {
            let &[rule] = &reach.by_event[&event][..] else { continue };
            let moving = reach.network.rules[rule].parts.iter().filter(|&&part| !reach.is_constant(part));
            let Some(&part) = moving.exactly_one().ok().filter(|part| part.leaf == *leaf) else { continue };
            meter.charge(2 * reach.rules_of(*leaf).len())?;
            if reach.cuts(rule) {
                continue;
            }
            if self.is_return(rule, reach.of_part(part)) {
                movable.push((event, Direction::Return));
            } else if self.is_call(reach.of_part(part)) {
                movable.push((event, Direction::Call));
            }
        }
        Ok(movable)
    }

    /// Its live rules, each with its part in them.
    fn shares(&self) -> impl Iterator<Item = (usize, &Transitions)> {
        let rules = self.reach.rules_of(self.leaf).iter();
        rules.filter_map(|&rule| Some((rule, self.reach.share(rule, self.leaf)?)))
    }

    /// Whether a rule is all that the leaf offers before it, and the leaf's next move is visible.
    fn is_return(&self, rule: usize, own: &Transitions) -> bool {
        self.shares().filter(|&(other, _)| other != rule).all(|(other, share)| {
            are_disjoint(&share.sources, &own.sources)
                && (!self.reach.is_hidden(other) && !self.reach.cuts(other)
                    || are_disjoint(&share.sources, &own.targets))
        })
    }

    /// Whether the leaf's last visible event decides if it offers these transitions, and they enable nothing urgent.
    fn is_call(&self, own: &Transitions) -> bool {
        let ready = &own.sources[..];
        let is_unopposed = |(rule, share): (usize, &Transitions)| {
            (!self.reach.is_hidden(rule) && !self.reach.cuts(rule)
                || are_disjoint(&share.sources, ready) && are_disjoint(&share.targets, ready))
                && (!self.urgent[rule] || are_disjoint(&share.sources, &own.targets))
        };
        let decides = |event: &EventId| {
            let shares =
                self.reach.by_event[event].iter().filter_map(|&rule| self.reach.share(rule, self.leaf));
            shares
                .flat_map(|share| &share.targets)
                .map(|state| ready.binary_search(state).is_ok())
                .all_equal()
        };
        self.shares().all(is_unopposed) && self.alphabet.iter().all(decides)
    }
}
