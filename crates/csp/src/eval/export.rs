//! Copies values out of the evaluator, as the library's callers see them.

use itertools::Itertools;

use super::datum::Datum;
use super::{Evaluator, Result};
use crate::ids::EventId;
use crate::monitor::{Meter, Stop};
use crate::syntax::{ExprId, descend};
use crate::types::Script;
use crate::value::{Dotted, MAX_DEPTH, Value};

/// The work that may go into the fields of an event. Those of a larger one are given as its text.
const EVENT_WORK: u64 = 1 << 22;

impl Evaluator {
    /// The value of an expression.
    pub(crate) fn export(&mut self, script: &Script, expr: ExprId) -> Result<Value> {
        self.evaluate(script, expr, |this, value| {
            let datum = this.freeze(&value)?;
            this.metered(|this, meter| this.exported(datum, 0, meter))
        })
    }

    /// The channel and the fields of an event.
    pub(crate) fn export_event(&self, event: EventId) -> Dotted {
        let text = self.event_name(event);
        let Some(datum) = self.event_value(event) else {
            return Dotted { head: Some(text.clone()), text, fields: Vec::new() };
        };
        let fields = Meter::default().within(EVENT_WORK, |meter| self.fields_of(datum, 0, meter));
        Dotted {
            head: self.head_name(datum),
            fields: fields.unwrap_or_else(|_| vec![Value::Opaque(text.clone())]),
            text,
        }
    }

    fn exported(&self, datum: Datum, depth: usize, meter: &mut Meter) -> Result<Value, Stop> {
        meter.spend(4)?;
        let store = &self.store;
        let (head, parts) = store.split(datum);
        Ok(match head {
            _ if let Some(int) = store.as_int(datum) => Value::Int(int),
            _ if let Some(char) = datum.as_char() => Value::Char(char),
            Datum::FALSE | Datum::TRUE => Value::Bool(head == Datum::TRUE),
            _ if depth >= MAX_DEPTH => Value::Opaque(self.whole_text(datum, meter)?),
            Datum::NIL | Datum::CONS => Value::Sequence(self.parts(store.sequence(datum), depth, meter)?),
            Datum::TUPLE => Value::Tuple(self.parts(parts.iter().copied(), depth, meter)?),
            Datum::MAP => {
                let entries = self.entries_in_order(parts, meter)?.into_iter().flatten();
                Value::Map(self.parts(entries, depth, meter)?.into_iter().tuples().collect())
            }
            _ if head == Datum::DOTS || self.constructor(head).is_some() => {
                let (text, fields) = (self.whole_text(datum, meter)?, self.fields_of(datum, depth, meter)?);
                Value::Dotted(Box::new(Dotted { text, head: self.head_name(datum), fields }))
            }
            _ if let Some(set) = datum.as_set().filter(|&set| store.sets[set].as_listed().is_some()) => {
                let members = self.in_order(&store.sets[set], meter)?;
                Value::Set(self.parts(members.iter().copied(), depth, meter)?)
            }
            _ => Value::Opaque(self.whole_text(datum, meter)?),
        })
    }

    fn parts(
        &self,
        parts: impl Iterator<Item = Datum>,
        depth: usize,
        meter: &mut Meter,
    ) -> Result<Vec<Value>, Stop> {
        parts.map(|part| descend(|| self.exported(part, depth + 1, meter))).collect()
    }

    fn head_and_fields(&self, datum: Datum) -> (Datum, &[Datum]) {
        match self.store.split(datum) {
            // A channel or constructor that has some of its fields, but not all, is stored as a row of its parts.
            (Datum::DOTS, [head, fields @ ..]) if self.is_incomplete_head(*head) => (*head, fields),
            whole => whole,
        }
    }

    fn head_name(&self, datum: Datum) -> Option<String> {
        self.constructor(self.head_and_fields(datum).0).map(|constructor| constructor.name.to_string())
    }

    fn fields_of(&self, datum: Datum, depth: usize, meter: &mut Meter) -> Result<Vec<Value>, Stop> {
        self.parts(self.head_and_fields(datum).1.iter().copied(), depth, meter)
    }

    fn is_incomplete_head(&self, datum: Datum) -> bool {
        self.constructor(datum).is_some_and(|constructor| constructor.has_fields())
    }
}
