//! Priority orders on events. Rank 0 is that of τ and ✓.

use fixedbitset::FixedBitSet;
use petgraph::algo::toposort;
use petgraph::graph::{DiGraph, NodeIndex};

use super::datum::Datum;
use super::set::Set;
use super::value::Value;
use super::{Error, Evaluator, EventSetId, OrderId, Result};
use crate::ids::EventId;

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Order {
    /// The events of each rank, the highest first.
    Levels(Vec<EventSetId>),
    /// The events of ranks 1 and up, ascending, and for each rank the ranks below it.
    Partial(Vec<Datum>, Vec<FixedBitSet>),
}

impl Evaluator {
    fn order(&mut self, order: Order) -> OrderId {
        OrderId::new(self.orders.insert_full(order).0)
    }

    /// The order that puts a set of events below τ and ✓.
    pub(crate) fn tau_priority(&mut self, low: EventSetId) -> OrderId {
        let none = EventSetId::new(self.store.intern_set(&Set::empty()));
        self.order(Order::Levels(vec![none, low]))
    }

    /// The order of `prioritise`.
    pub(super) fn levels(&mut self, sets: Value) -> Result<OrderId> {
        let sets =
            self.items(sets)?.into_iter().map(|set| self.evaluated(set).and_then(|it| self.event_set_of(it)));
        let sets = sets.collect::<Result<Vec<_>>>()?;
        if sets.is_empty() {
            return Err(Error::new("prioritise needs at least one set of events"));
        }
        Ok(self.order(Order::Levels(sets)))
    }

    /// The order of `prioritisepo`.
    pub(super) fn partial_priority(
        &mut self,
        events: Value,
        pairs: Value,
        maximal: Value,
    ) -> Result<OrderId> {
        let (events, maximal) = (self.list(&events.into_set()?)?, self.list(&maximal.into_set()?)?);
        let (events, pairs) = (events.members(), self.pairs(pairs)?);
        let fault =
            |event: Datum, what: &str| Error::new(format!("prioritisepo: {} {what}", self.brief(event)));
        let node = |event: Datum| match events.binary_search(&event) {
            Ok(at) => Ok(NodeIndex::new(at + 1)),
            Err(_) => Err(fault(event, "is not among the events that are prioritised")),
        };
        let mut graph = DiGraph::<(), ()>::new();
        (0..=events.len()).for_each(|_| _ = graph.add_node(()));
        maximal.members().iter().try_for_each(|&event| node(event).map(drop))?;
        for (higher, lower) in pairs {
            graph.add_edge(node(higher)?, node(lower)?, ());
            if self.store.contains(&maximal, lower) {
                return Err(fault(lower, "is level with τ, so nothing can be above it"));
            }
        }
        for &event in events.iter().filter(|&&event| !self.store.contains(&maximal, event)) {
            graph.add_edge(NodeIndex::new(0), node(event)?, ());
        }
        let sorted = toposort(&graph, None)
            .map_err(|cycle| fault(events[cycle.node_id().index() - 1], "is on a cycle of the order"))?;
        let mut below = vec![FixedBitSet::new(); events.len() + 1];
        for &higher in sorted.iter().rev() {
            let mut row = FixedBitSet::new();
            for lower in graph.neighbors(higher) {
                self.steps(1 + below.len() / 256)?;
                row.grow(below.len());
                row |= &below[lower.index()];
                row.insert(lower.index());
            }
            below[higher.index()] = row;
        }
        Ok(self.order(Order::Partial(events.to_vec(), below)))
    }

    /// The rank of an event, unless the order leaves it alone.
    pub(crate) fn rank(&self, order: OrderId, event: EventId) -> Option<u32> {
        let Some(value) = self.event_value(event) else { return (event <= EventId::TICK).then_some(0) };
        let rank = match &self.orders[order.index()] {
            Order::Levels(sets) => sets.iter().position(|&set| self.contains(set, event))?,
            Order::Partial(events, _) => events.binary_search(&value).ok()? + 1,
        };
        Some(rank as u32)
    }

    /// Whether an event of one rank cuts off an event of another.
    pub(crate) fn outranks(&self, order: OrderId, higher: u32, lower: u32) -> bool {
        match &self.orders[order.index()] {
            Order::Levels(_) => higher < lower,
            Order::Partial(_, below) => below[higher as usize].contains(lower as usize),
        }
    }
}
