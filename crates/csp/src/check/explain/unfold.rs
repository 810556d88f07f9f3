//! Looks inside the compressed components of a counterexample. A compression keeps the meaning of its argument, so
//! that can do whatever the compressed leaf did. The way in which it does so is spliced in, with its hidden events
//! and its own components. A leaf stays closed if that would take long.

use std::collections::VecDeque;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Names;
use super::retrace::{Finale, retrace};
use crate::check::{Component, Counterexample, Event, Move, Share, Violation};
use crate::compile::{Compiler, Components, Extent, Interior, System};
use crate::ids::EventId;
use crate::tuning::{UNFOLDING_LEAF_MOVES, UNFOLDING_MOVES};

/// The components that can be opened, by index.
pub(super) type Closed = Vec<(usize, Interior)>;

/// What the argument of a compression did.
struct Account {
    moves: Vec<Move>,
    /// How many of the last moves are a τ-cycle, if any are.
    cycle: Option<usize>,
    components: Vec<Component>,
    closed: Closed,
}

impl Names {
    pub(super) fn unfold(&mut self, compiler: &mut Compiler, whole: &mut Counterexample, closed: Closed) {
        // These depend on which states on the way are stable, and that is not retraced.
        if !whole.refusals.is_empty() || matches!(whole.violation, Violation::Revival { .. }) {
            return;
        }
        let (mut pending, mut budget) = (VecDeque::from(closed), UNFOLDING_MOVES);
        while let Some((leaf, interior)) = pending.pop_front().filter(|_| budget > 0) {
            if !whole.components[leaf].operands.is_empty() {
                continue;
            }
            budget = budget.saturating_sub(UNFOLDING_LEAF_MOVES + whole.moves.len());
            if let Some(account) = self.account(compiler, whole, leaf, interior, &mut budget) {
                let offset = whole.components.len();
                pending.extend(account.closed.iter().map(|&(index, interior)| (index + offset, interior)));
                let tau = self.event(&compiler.evaluator, EventId::TAU);
                splice_moves(whole, leaf, account.moves, account.cycle, &tau);
                splice_components(&mut whole.components, leaf, account.components);
            }
        }
    }

    /// A limit that is reached here leaves the leaf closed, since the verdict is already known.
    fn account(
        &mut self,
        compiler: &mut Compiler,
        whole: &Counterexample,
        leaf: usize,
        Interior { term, mode, is_first_part }: Interior,
        budget: &mut usize,
    ) -> Option<Account> {
        let visible =
            |step: &Move| step.share(leaf).map(|share| share.event.id).filter(|&id| id != EventId::TAU);
        let forbidden = if let Violation::Event(next) = &whole.violation { visible(next) } else { None };
        let events = whole.moves.iter().filter_map(visible).chain(forbidden).collect_vec();
        let offers = &whole.components[leaf].offers;
        if is_first_part && (events.contains(&EventId::TICK) || offers.iter().any(Event::is_tick)) {
            return None;
        }
        let finale = finale(whole, leaf);
        let mut system = System::new(compiler, term, mode, Extent::UNIT).ok()?;
        system.with_network(compiler, |compiler, system, network| {
            *budget = budget.saturating_sub(network.rules.len());
            let (walk, offer) =
                retrace((network, &system.generator), &events, &finale, budget, compiler.moves())?;
            let (before, after) = walk.steps.split_at(walk.steps.len() - usize::from(forbidden.is_some()));
            let mut tracked = Components::new(system, network);
            let mut moves = before.iter().map(|step| self.take(compiler, &mut tracked, step)).collect_vec();
            let (components, closed) = self.components(compiler, &tracked, offer.as_ref()).ok()?;
            // If the first part ends with other offers, the sequence had already left it.
            if is_first_part && components[0].offers != *offers {
                return None;
            }
            moves.extend(after.iter().map(|step| self.take(compiler, &mut tracked, step)));
            Some(Account { cycle: walk.cycle.map(|start| moves.len() - start), moves, components, closed })
        })
    }
}

/// What a leaf contributes to the violation.
fn finale(whole: &Counterexample, leaf: usize) -> Finale {
    let is_own_tau = |step: &Move| step.share(leaf).is_some_and(|share| share.event.is_tau());
    match whole.violation {
        Violation::Divergence(start) if whole.moves[start..].iter().all(is_own_tau) => Finale::Diverges,
        Violation::Divergence(_) | Violation::Event(_) => Finale::Anything,
        _ => Finale::Offers(whole.components[leaf].offers.iter().map(|event| event.id).sorted().collect()),
    }
}

/// Replaces the τ moves of a leaf by those inside it, each as late as it can be, and completes its other moves.
fn splice_moves(
    whole: &mut Counterexample,
    leaf: usize,
    inner: Vec<Move>,
    cycle: Option<usize>,
    tau: &Event,
) {
    let Counterexample { moves, violation, components, .. } = whole;
    let parent =
        |&child: &usize| components[..child].iter().rposition(|above| above.operands.contains(&child));
    let lineage = std::iter::successors(Some(leaf), parent).sorted().collect_vec();
    let renumbered = |shares: Vec<Share>| {
        shares.into_iter().map(|share| Share { component: share.component + components.len(), ..share })
    };
    let lifted = |step: Move| {
        let above = lineage.iter().map(|&component| Share {
            component,
            event: tau.clone(),
            state: None,
            place: Default::default(),
        });
        Move { shares: above.chain(renumbered(step.shares)).collect(), ..step }
    };
    let loop_start = if let Violation::Divergence(start) = violation { Some(*start) } else { None };
    let forbidden = if let Violation::Event(next) = violation { Some(next.clone()) } else { None };
    let mut inner = inner.into_iter().peekable();
    for (at, mut step) in std::mem::take(moves).into_iter().chain(forbidden).enumerate() {
        if loop_start == Some(at) {
            *violation = Violation::Divergence(moves.len());
        }
        match step.share(leaf).map(|share| share.event.is_tau()) {
            Some(true) => continue,
            Some(false) => {
                moves.extend(inner.peeking_take_while(|own| own.event.is_tau()).map(lifted));
                step.shares.extend(inner.next().into_iter().flat_map(|own| renumbered(own.shares)));
            }
            None => {}
        }
        moves.push(step);
    }
    moves.extend(inner.map(lifted));
    match (violation, cycle) {
        (Violation::Divergence(start), Some(cycle)) => *start = moves.len() - cycle,
        (Violation::Event(next), _) => *next = moves.pop().expect("it was put last"),
        _ => {}
    }
}

/// Makes a leaf an operator over the components inside it. What they can do together waits for its partners.
fn splice_components(components: &mut Vec<Component>, leaf: usize, inner: Vec<Component>) {
    let offset = components.len();
    components[leaf].operands.push(offset);
    let outside = std::mem::take(&mut components[leaf].waits);
    let anyone = outside.iter().flat_map(|(_, partners)| partners).copied().sorted().dedup().collect_vec();
    let outside: FxHashMap<_, _> = outside.into_iter().collect();
    for mut component in inner {
        let partners = component.waits.iter_mut().flat_map(|(_, partners)| partners);
        component.operands.iter_mut().chain(partners).for_each(|index| *index += offset);
        if component.operands.is_empty() && !outside.is_empty() {
            let held: FxHashSet<_> = component.waits.iter().map(|(event, _)| event.id).collect();
            for event in component.offers.iter().filter(|event| !held.contains(&event.id)) {
                // The outside knows an event that is renamed on its way out by another name.
                component.waits.push((event.clone(), outside.get(event).unwrap_or(&anyone).clone()));
            }
        }
        components.push(component);
    }
}
