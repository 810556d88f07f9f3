//! An order on processes that depends on the script alone. The order of [`TermId`]s will not do, because it is the
//! order in which earlier checks happened to evaluate them.

use std::cmp::Ordering;

use itertools::Itertools;

use super::datum::Datum;
use super::order::try_sort;
use super::priority::Order;
use super::{Evaluator, EventSetId, MachineId, Operator, Term, TermId, Wrapper};
use crate::ids::{EventId, StateId};
use crate::lts::Compression;
use crate::monitor::{Meter, Stop};
use crate::syntax::{Span, descend};

/// Orders the states of compiled machines, which the evaluator cannot look into.
pub(crate) type StateOrder<'a> =
    &'a dyn Fn((MachineId, StateId), (MachineId, StateId), &mut Meter) -> Result<Ordering, Stop>;

/// What a process is compared by, in this order.
#[derive(Default)]
struct Key<'a> {
    /// The kind of term, and for a deferred process the place and the name of its code.
    head: (u8, Span, Option<&'a str>),
    /// The transitions of an offer, or the operands, each with τ.
    operands: Vec<(EventId, TermId)>,
    values: Vec<Datum>,
}

/// Compares two lists by their first difference, and then by length.
pub(crate) fn lexicographic<T>(a: &[T], b: &[T], mut compare: impl FnMut(&T, &T) -> Ordering) -> Ordering {
    a.iter().zip(b).map(|(a, b)| compare(a, b)).find(|order| order.is_ne()).unwrap_or(a.len().cmp(&b.len()))
}

impl Evaluator {
    /// Orders offers by their events, and calls by the place of their code and then by their arguments.
    pub(crate) fn compare_terms(
        &self,
        a: TermId,
        b: TermId,
        states: StateOrder,
        meter: &mut Meter,
    ) -> Result<Ordering, Stop> {
        if a == b {
            return Ok(Ordering::Equal);
        }
        if let [Some(&Term::State(m, a)), Some(&Term::State(n, b))] = [a, b].map(|it| self.evaluated_term(it))
        {
            return states((m, a), (n, b), meter);
        }
        let mut keys = [a, b].map(|term| self.order_key(term));
        meter.spend(32 + keys.iter().map(|key| key.operands.len() + key.values.len()).sum::<usize>())?;
        if keys[0].head != keys[1].head {
            return Ok(keys[0].head.cmp(&keys[1].head));
        }
        let mut compare = |a: (EventId, TermId), b: (EventId, TermId)| match self.compare_events(a.0, b.0) {
            Ordering::Equal => descend(|| self.compare_terms(a.1, b.1, states, meter)),
            order => meter.spend(4).map(|()| order),
        };
        for (term, key) in [a, b].into_iter().zip(&mut keys) {
            if self.deferred(term).is_none() && self.term(term).is_choice() {
                try_sort(&mut key.operands, &mut compare)?;
            }
        }
        let [a, b] = keys;
        for (&a, &b) in a.operands.iter().zip(&b.operands) {
            if let order @ (Ordering::Less | Ordering::Greater) = compare(a, b)? {
                return Ok(order);
            }
        }
        match a.operands.len().cmp(&b.operands.len()) {
            Ordering::Equal => self.compare_all(a.values.into_iter(), b.values.into_iter(), meter),
            order => Ok(order),
        }
    }

    fn order_key(&self, term: TermId) -> Key<'_> {
        if let Some(row) = self.deferred(term) {
            let (span, name, values) = match self.body_of(term) {
                Some(body) => (body.span, body.name.as_deref(), &row[1..]),
                None => (Span::NONE, None, row),
            };
            return Key { head: (1, span, name), values: values.to_vec(), ..Key::default() };
        }
        let sets = |sets: &[EventSetId]| sets.iter().map(|set| Datum::set(set.index())).collect::<Vec<_>>();
        let watch = |set, bark| sets(&[set]).into_iter().chain(self.event_value(bark)).collect();
        let (operands, (kind, values)): (&[TermId], _) = match self.term(term) {
            Term::Offer(row) => return Key { operands: row.to_vec(), ..Key::default() },
            Term::Input(listing) => return self.order_key(*listing),
            Term::Run(set) => (&[], (2, sets(&[*set]))),
            Term::Chaos(set) => (&[], (3, sets(&[*set]))),
            Term::State(..) => (&[], (4, vec![])),
            Term::Apply(operator, operands) => (
                operands,
                match *operator {
                    Operator::ExternalChoice => (5, vec![]),
                    Operator::SynchronisingChoice(set) => (6, sets(&[set])),
                    Operator::Sliding => (7, vec![]),
                    Operator::Sequence => (8, vec![]),
                    Operator::Interrupt => (9, vec![]),
                    Operator::SynchronisingInterrupt(set) => (10, sets(&[set])),
                    Operator::Exception(set) => (11, sets(&[set])),
                    Operator::Hide(set) => (12, sets(&[set])),
                    Operator::Project(set) => (13, sets(&[set])),
                    Operator::Rename(relation) => (14, self.sides_in_order(relation)),
                    Operator::Parallel(set) => (15, sets(&[set])),
                    Operator::Alphabetised(ref alphabets) => (16, sets(alphabets)),
                    Operator::Linked(relation) => (17, self.sides_in_order(relation)),
                },
            ),
            Term::Wrap(wrapper, inner) => (
                std::slice::from_ref(inner),
                match *wrapper {
                    Wrapper::Chase => (18, vec![]),
                    Wrapper::Compress(Compression::Deter) => (19, vec![]),
                    Wrapper::Prioritise(order) => match &self.orders[order.index()] {
                        Order::Levels(levels) => (20, sets(levels)),
                        Order::Partial(events, _) => {
                            (21, events.iter().copied().sorted_by(|&a, &b| self.compare(a, b)).collect())
                        }
                    },
                    Wrapper::TraceWatchdog(set, bark) => (22, watch(set, bark)),
                    Wrapper::FailureWatchdog(set, bark) => (23, watch(set, bark)),
                    // These all mean the same.
                    Wrapper::Compress(_) | Wrapper::LazyEnumerate | Wrapper::LazyNormal => (24, vec![]),
                },
            ),
        };
        let operands = operands.iter().map(|&operand| (EventId::TAU, operand)).collect();
        Key { head: (kind, Span::NONE, None), operands, values }
    }
}
