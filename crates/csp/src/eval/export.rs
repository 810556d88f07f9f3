//! Copies values out of the evaluator, as the library's callers see them.

use super::datum::Datum;
use super::{Evaluator, Result};
use crate::ids::EventId;
use crate::syntax::{ExprId, descend};
use crate::types::Script;
use crate::value::{Dotted, MAX_DEPTH, Value};

impl Evaluator {
    /// The value of an expression.
    pub(crate) fn export(&mut self, script: &Script, expr: ExprId) -> Result<Value> {
        self.evaluate(script, expr, |this, value| this.freeze(&value).map(|datum| this.exported(datum, 0)))
    }

    /// The channel and the fields of an event.
    pub(crate) fn export_event(&self, event: EventId) -> Dotted {
        let text = self.event_name(event);
        match self.event_value(event) {
            Some(datum) => self.dotted(datum, text, 0),
            None => Dotted { head: Some(text.clone()), text, fields: Vec::new() },
        }
    }

    fn exported(&self, datum: Datum, depth: usize) -> Value {
        let store = &self.store;
        let part = |datum| descend(|| self.exported(datum, depth + 1));
        let (head, parts) = store.split(datum);
        match head {
            _ if let Some(int) = store.as_int(datum) => Value::Int(int),
            _ if let Some(char) = datum.as_char() => Value::Char(char),
            Datum::FALSE | Datum::TRUE => Value::Bool(head == Datum::TRUE),
            _ if depth >= MAX_DEPTH => Value::Opaque(self.text(datum)),
            Datum::NIL | Datum::CONS => Value::Sequence(store.sequence(datum).map(part).collect()),
            Datum::TUPLE => Value::Tuple(parts.iter().copied().map(part).collect()),
            Datum::MAP => {
                let entries = self.entries_in_order(parts).into_iter();
                Value::Map(entries.map(|[key, value]| (part(key), part(value))).collect())
            }
            _ if head == Datum::DOTS || self.constructor(head).is_some() => {
                Value::Dotted(Box::new(self.dotted(datum, self.text(datum), depth)))
            }
            _ if let Some(members) = datum.as_set().and_then(|set| store.sets[set].as_listed()) => {
                Value::Set(self.in_order(members).into_iter().map(part).collect())
            }
            _ => Value::Opaque(self.text(datum)),
        }
    }

    fn dotted(&self, datum: Datum, text: String, depth: usize) -> Dotted {
        let (mut head, mut fields) = self.store.split(datum);
        // A channel or constructor that has some of its fields, but not all, is stored as a row of its parts.
        if head == Datum::DOTS && self.is_incomplete_head(fields[0]) {
            (head, fields) = (fields[0], &fields[1..]);
        }
        Dotted {
            text,
            head: self.constructor(head).map(|constructor| constructor.name.to_string()),
            fields: fields.iter().map(|&field| descend(|| self.exported(field, depth + 1))).collect(),
        }
    }

    fn is_incomplete_head(&self, datum: Datum) -> bool {
        self.constructor(datum).is_some_and(|constructor| constructor.has_fields())
    }
}
