//! Decision-diagram saturation (Ciardo, Lüttgen and Siminiceanu, "Saturation: an efficient iteration strategy for
//! symbolic state-space generation", 2001).
//!
//! A regular network has a small diagram even when it has very many states. For each node of the specification's
//! normal form this keeps the set of states that can go with it, closed under τ by saturation, and carries the sets
//! across visible events until none grows. Each set is checked whole against what its node allows. An *inert* event, which
//! moves no node, is part of the saturation too.
//!
//! The order of the leaves decides the size of a diagram, and cannot be told in advance. So several orders compete, and
//! after each round the half that have found the fewest states drop out, and so do any that are far behind.

mod determinise;
mod forest;
mod memo;
mod order;
mod relation;
mod saturate;
mod search;
mod witness;

use std::sync::Arc;

use itertools::Itertools;

use self::relation::Steps;
use self::search::Search;
use super::priority::Precedence;
use crate::compile::{LeafId, Network, RuleId, Walk};
use crate::eval::Result;
use crate::ids::{EventId, StateId};
use crate::lts::{Acceptance, After};
use crate::monitor::Meter;
use crate::tuning::{FAR_BEHIND, FIRST_ROUND_WORK, ROUND_GROWTH, ROUND_WORK_PER_STEP};

/// One node of a specification, as far as it bears on some events, which may repeat and may include τ.
pub(crate) struct View {
    pub(crate) afters: Vec<After>,
    /// Whether it forbids even τ, as it does where the specification has an evaluation error.
    pub(crate) is_faulty: bool,
    /// A stable state must offer all of one of these, if refusals matter.
    pub(crate) acceptances: Option<Vec<Acceptance>>,
}

/// A normalised specification, which starts at [`StateId::INITIAL`].
pub(crate) trait Observer {
    /// There is no view of a node that allows everything.
    fn view(&mut self, node: StateId, events: &[EventId], meter: &mut Meter) -> Result<Option<View>>;
}

/// How a search ended.
pub(crate) enum Ending {
    Holds,
    Refuted(Walk),
    /// There are too many nodes to number.
    Undecided,
}

/// A comparison of orders in progress.
pub(crate) struct Symbolic {
    network: Arc<Network>,
    steps: Vec<Arc<Steps>>,
    /// The rules that may lie on a τ-cycle, if that counts against the claim.
    suspects: Vec<RuleId>,
    inert: Vec<EventId>,
    /// The orders that have yet to start, the most promising last.
    orders: Vec<Vec<LeafId>>,
    searches: Vec<Search>,
    /// Which search is running, and the work that it has left in this round.
    running: usize,
    left: u64,
    round: u64,
}

impl Symbolic {
    /// Why it cannot follow the priorities of a network, if it cannot.
    pub(crate) fn obstacle(network: &Network, divergence: bool) -> Option<&'static str> {
        let precedence = Precedence::of(network);
        let is_low = |rule| precedence.low_rank(rule).is_some();
        if !precedence.is_transitive() {
            return Some("the priorities do not form one order");
        }
        (divergence
            && network.priority.is_some()
            && network.suspects().into_iter().positions(|it| it).any(is_low))
        .then_some("a τ-cycle may hold an event that a priority can cut off")
    }

    /// Starts on a flat network. With `divergence`, a τ-cycle counts against the claim. Every node of the specification
    /// must allow the `inert` events, which ascend, and stay where it is.
    pub(crate) fn new(network: Arc<Network>, divergence: bool, inert: Vec<EventId>) -> Self {
        // A round must be long enough to make the relations, and then to find some states.
        let tables: usize = network.leaves.iter().map(|leaf| leaf.size()).sum();
        let round = FIRST_ROUND_WORK + 4 * set_up_work(&network) as u64 + ROUND_WORK_PER_STEP * tables as u64;
        let orders = order::candidates(&network);
        let steps = network.leaves.iter().map(|leaf| Arc::new(Steps::of(leaf))).collect();
        let suspects = if divergence { network.suspects() } else { Vec::new() };
        let suspects = suspects.into_iter().positions(|suspect| suspect).map(RuleId::new).collect();
        Self { network, steps, suspects, inert, orders, searches: Vec::new(), running: 0, left: round, round }
    }

    /// How many states are known to be reachable, at least.
    pub(crate) fn states(&mut self) -> f64 {
        self.searches.iter_mut().map(Search::states).fold(0.0, f64::max)
    }

    /// The most states that one order has found for each unit of its own work.
    pub(crate) fn rate(&mut self) -> f64 {
        self.searches.iter_mut().map(Search::rate).fold(0.0, f64::max)
    }

    /// Whether it has yet to settle on an order, so that its rate says little.
    pub(crate) fn is_comparing(&self) -> bool {
        self.searches.len() + self.orders.len() > 1
    }

    /// Goes on with the search.
    pub(crate) fn run(&mut self, observer: &mut impl Observer, meter: &mut Meter) -> Result<Ending> {
        self.compare_orders(meter, |search, meter| search.run(observer, meter))
    }

    /// Gives each order its turns at a job that can pause, until one of them has done it.
    fn compare_orders<T>(
        &mut self,
        meter: &mut Meter,
        mut job: impl FnMut(&mut Search, &mut Meter) -> Result<T>,
    ) -> Result<T> {
        let mut work = |search: &mut Search, meter: &mut Meter| {
            let before = meter.spent();
            let done = job(search, meter);
            search.spent += meter.spent() - before;
            done
        };
        loop {
            if self.running == self.searches.len() {
                match self.orders.pop() {
                    Some(order) => {
                        meter.charge(set_up_work(&self.network))?;
                        let (network, suspects) = (self.network.clone(), self.suspects.clone());
                        self.searches.push(Search::new(network, &self.steps, order, suspects, &self.inert));
                    }
                    None => self.end_round(),
                }
            }
            if self.searches.len() == 1 && self.orders.is_empty() {
                return work(&mut self.searches[0], meter);
            }
            let before = meter.spent();
            match meter.within(self.left, |meter| work(&mut self.searches[self.running], meter)) {
                Err(error) if error.is_pause() => {
                    self.left = self.left.saturating_sub(meter.spent() - before)
                }
                ended => return ended,
            }
            if self.left == 0 {
                (self.running, self.left) = (self.running + 1, self.round);
            }
            meter.spend(0)?;
        }
    }

    fn end_round(&mut self) {
        let mut ranked: Vec<_> =
            self.searches.drain(..).map(|mut search| (search.states(), search)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.truncate(ranked.len().div_ceil(2));
        let best = ranked[0].0;
        ranked.retain(|&(states, _)| states * FAR_BEHIND >= best);
        self.searches = ranked.into_iter().map(|(_, search)| search).collect();
        self.round *= ROUND_GROWTH;
        (self.running, self.left) = (0, self.round);
    }
}

fn set_up_work(network: &Network) -> usize {
    let levels: usize = network.leaves.iter().map(|leaf| 32 + leaf.state_count() / 4).sum();
    levels + network.rules.iter().map(|rule| 8 * rule.parts.len()).sum::<usize>()
}
