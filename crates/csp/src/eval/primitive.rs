//! The processes, and the functions on processes, that the language defines itself.

use super::datum::{Data, Datum};
use super::set::Set;
use super::value::{Value, expected};
use super::{Error, Evaluator, Operator, Result, Term, TermId, Wrapper};
use crate::ids::EventId;
use crate::lts::Compression;
use crate::syntax::Builtin;

/// What heads the row of a deferred process that has no body.
#[derive(Clone, Copy)]
enum Primitive {
    Div,
    /// An offer that lets time pass. The row has `tock` and the offer, which may have wide inputs.
    Idle,
    /// The row has `tock`, how many of it are still to come, and the process after them.
    Delay,
    /// The row has the process that is repeated.
    Loop,
    /// The row has the outputs that are held, the capacity, the pairs, and the signals for full and for empty.
    Buffer,
    /// The row has the number of a fault.
    Fault,
}

impl Primitive {
    const ALL: [Self; 6] = [Self::Div, Self::Idle, Self::Delay, Self::Loop, Self::Buffer, Self::Fault];
}

impl Evaluator {
    fn primitive(&mut self, primitive: Primitive, parts: &[Datum]) -> TermId {
        let mut row = Data::from_slice(&[self.store.int(-1 - primitive as i64)]);
        row.extend_from_slice(parts);
        self.defer(&row)
    }

    fn primitive_of(&self, row: &[Datum]) -> Option<Primitive> {
        Primitive::ALL.get(usize::try_from(-1 - self.store.as_int(row[0])?).ok()?).copied()
    }

    pub(super) fn primitive_name(&self, row: &[Datum]) -> Option<&'static str> {
        matches!(self.primitive_of(row)?, Primitive::Div).then_some("DIV")
    }

    pub(super) fn div(&mut self) -> TermId {
        self.primitive(Primitive::Div, &[])
    }

    pub(super) fn fault(&mut self, index: usize) -> TermId {
        self.primitive(Primitive::Fault, &[Datum::count(index)])
    }

    /// `X = tock -> X [] offer`.
    pub(super) fn idle(&mut self, tock: Datum, offer: TermId) -> TermId {
        self.primitive(Primitive::Idle, &[tock, Datum::process(offer)])
    }

    /// The offer that a process was made from by [`Self::idle`].
    pub(crate) fn idled(&self, term: TermId) -> Option<TermId> {
        let row = self.deferred(term)?;
        matches!(self.primitive_of(row)?, Primitive::Idle).then(|| row[2].as_process())?
    }

    /// A process that [`Self::idle`] made, with another offer.
    pub(crate) fn idle_instead(&mut self, term: TermId, offer: TermId) -> TermId {
        self.deferred(term).map(|row| row[1]).map_or(offer, |tock| self.idle(tock, offer))
    }

    /// So many `tock`s, and then a process.
    pub(super) fn delay(&mut self, tock: Datum, count: i64, then: TermId) -> TermId {
        if count <= 0 {
            return then;
        }
        let count = self.store.int(count);
        self.primitive(Primitive::Delay, &[tock, count, Datum::process(then)])
    }

    #[inline(never)]
    pub(super) fn expand_primitive(&mut self, term: TermId) -> Result<TermId> {
        let row = Data::from_slice(self.deferred(term).unwrap_or_default());
        let process = |at: usize| row[at].as_process().ok_or_else(|| expected("a process"));
        self.step()?;
        Ok(match self.primitive_of(&row).ok_or_else(|| expected("a process"))? {
            Primitive::Div => self.offer(&mut [(EventId::TAU, term)]),
            Primitive::Idle => {
                let (mut transitions, mut inputs) = (vec![(self.event(row[1])?, term)], Vec::new());
                if let Term::Offer(offer) = self.term(self.split_inputs(process(2)?, &mut inputs)) {
                    transitions.extend_from_slice(offer);
                }
                self.allocate(size_of_val(&transitions[..]))?;
                self.offer_with_inputs(&mut transitions, &inputs)
            }
            Primitive::Delay => {
                let rest = self.delay(row[1], self.store.as_int(row[2]).unwrap_or(0) - 1, process(3)?);
                let tock = self.event(row[1])?;
                self.offer(&mut [(tock, rest)])
            }
            Primitive::Loop => self.intern(Term::Apply(Operator::Sequence, [process(1)?, term].into())),
            Primitive::Buffer => self.buffer_state(term, &row[1..])?,
            Primitive::Fault => return Err(self.waiting_fault(row[1].to_count())),
        })
    }

    /// Applies a built-in function whose result is a process to evaluated arguments.
    pub(super) fn process_builtin(&mut self, builtin: Builtin, values: &[Value]) -> Result<TermId> {
        let term = match (builtin, values) {
            (Builtin::Run, [set]) => Term::Run(self.event_set_of(set.clone())?),
            (Builtin::Chaos, [set]) => Term::Chaos(self.event_set_of(set.clone())?),
            (Builtin::Loop, [Value::Data(process)]) => {
                return Ok(self.primitive(Primitive::Loop, &[*process]));
            }
            (Builtin::Wait, &[Value::Data(tock), Value::Int(count)]) => {
                let skip = self.idle(tock, TermId::SKIP);
                return Ok(self.delay(tock, count, skip));
            }
            (Builtin::TimedPriority, [Value::Data(tock), process]) => {
                let time = self.event_set_of(Value::Set(Set::of([*tock])))?;
                Term::Wrap(Wrapper::Prioritise(self.tau_priority(time)), process.clone().into_process()?)
            }
            (
                Builtin::Buffer | Builtin::WeakBuffer | Builtin::SignalBuffer,
                [Value::Int(capacity), signals @ .., pairs],
            ) => return self.buffer(*capacity, signals, pairs.clone()),
            (_, [process, rest @ ..]) => {
                Term::Wrap(self.wrapper(builtin, rest)?, process.clone().into_process()?)
            }
            (_, []) => return Err(expected("a function")),
        };
        Ok(self.intern(term))
    }

    fn wrapper(&mut self, builtin: Builtin, rest: &[Value]) -> Result<Wrapper> {
        Ok(match (builtin, rest) {
            (Builtin::Sbisim, []) => Wrapper::Compress(Compression::StrongBisimulation),
            (Builtin::Dbisim, []) => Wrapper::Compress(Compression::DelayBisimulation),
            (Builtin::Wbisim, []) => Wrapper::Compress(Compression::WeakBisimulation),
            (Builtin::TauLoopFactor, []) => Wrapper::Compress(Compression::TauLoopFactor),
            (Builtin::Diamond, []) => Wrapper::Compress(Compression::Diamond),
            (Builtin::Normal | Builtin::ModelCompress, []) => Wrapper::Compress(Compression::Normal),
            (Builtin::Explicate, []) => Wrapper::Compress(Compression::Explicate),
            (Builtin::Deter, []) => Wrapper::Compress(Compression::Deter),
            (Builtin::LazyEnumerate, []) => Wrapper::LazyEnumerate,
            (Builtin::LazyNorm, []) => Wrapper::LazyNormal,
            (Builtin::Chase | Builtin::ChaseNoCache, []) => Wrapper::Chase,
            (Builtin::Prioritise | Builtin::PrioritiseNoCache, [levels]) => {
                Wrapper::Prioritise(self.levels(levels.clone())?)
            }
            (Builtin::PrioritisePo, [events, order, maximal]) => {
                Wrapper::Prioritise(self.partial_priority(events.clone(), order.clone(), maximal.clone())?)
            }
            (Builtin::TraceWatchdog, [set, Value::Data(bark)]) => {
                Wrapper::TraceWatchdog(self.event_set_of(set.clone())?, self.event(*bark)?)
            }
            (Builtin::FailureWatchdog, [set, Value::Data(bark)]) => {
                Wrapper::FailureWatchdog(self.event_set_of(set.clone())?, self.event(*bark)?)
            }
            _ => return Err(Error::new(format!("{} cannot take these arguments", builtin.name()))),
        })
    }

    fn buffer(&mut self, capacity: i64, signals: &[Value], pairs: Value) -> Result<TermId> {
        if capacity < 1 {
            return Err(Error::new(format!("a buffer needs a capacity of at least 1, not {capacity}")));
        }
        let mut row = Data::from_slice(&[Datum::NIL, self.store.int(capacity), self.freeze(&pairs)?]);
        for signal in signals {
            row.push(self.freeze(signal)?);
        }
        let mut events: Vec<_> = self.pairs(pairs)?.into_iter().flat_map(|(a, b)| [a, b]).collect();
        events.extend_from_slice(&row[3..]);
        match itertools::Itertools::duplicates(events.into_iter()).next() {
            Some(event) => Err(Error::new(format!("the buffer uses the event {} twice", self.brief(event)))),
            None => Ok(self.primitive(Primitive::Buffer, &row)),
        }
    }

    fn buffer_state(&mut self, term: TermId, state: &[Datum]) -> Result<TermId> {
        let held: Data = self.store.sequence(state[0]).collect();
        let holding = |this: &mut Self, held: Datum| {
            this.primitive(Primitive::Buffer, &[&[held], &state[1..]].concat())
        };
        let mut transitions = Vec::new();
        if self.store.as_int(state[1]).is_some_and(|capacity| (held.len() as i64) < capacity) {
            for (input, output) in self.pairs(self.thaw(state[2]))? {
                self.steps(1 + held.len())?;
                let longer = self.store.prepend(&[&held[..], &[output]].concat(), Datum::NIL);
                transitions.push((self.event(input)?, holding(self, longer)));
            }
        } else if let Some(&full) = state.get(3) {
            transitions.push((self.event(full)?, term));
        }
        if let Some((output, rest)) = self.store.uncons(state[0]) {
            transitions.push((self.event(output)?, holding(self, rest)));
        } else if let Some(&empty) = state.get(4) {
            transitions.push((self.event(empty)?, term));
        }
        Ok(self.offer(&mut transitions))
    }
}
