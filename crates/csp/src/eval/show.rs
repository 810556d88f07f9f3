//! Writes values as FDR prints them.

use std::fmt::{self, Write};
use std::rc::Rc;

use super::datum::Datum;
use super::limits::MAX_TEXT;
use super::set::{Set, Shape};
use super::value::{Callee, Value};
use super::{Evaluator, Result, TermId};
use crate::monitor::{Meter, Stop};
use crate::syntax::descend;

/// How many bytes of a value go into a message or a name.
const BRIEF: usize = 200;

/// How many bytes of an event go into its name.
const LONGEST_EVENT: usize = 1 << 20;

/// The work that may go into putting values in order, for each byte of a text that is cut short.
const WORK_PER_BYTE: u64 = 1 << 11;

/// The most work that any such text may take, since no limit can stop it.
const MOST_WORK: u64 = 1 << 24;

/// Fails once it has written too much, or the meter stops it.
struct Printer<'a> {
    evaluator: &'a Evaluator,
    text: String,
    limit: usize,
    meter: &'a mut Meter,
    stop: Option<Stop>,
}

impl Write for Printer<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // Whoever is given the text copies it a few times.
        let growth =
            if self.text.capacity() - self.text.len() < text.len() { 4 * self.text.len() } else { 0 };
        self.metered(|meter| meter.reserve(growth).and_then(|()| meter.spend(1 + text.len() / 8)))?;
        self.text.push_str(text);
        if self.text.len() > self.limit { Err(fmt::Error) } else { Ok(()) }
    }
}

impl Evaluator {
    /// At most about `limit` bytes, which end in dots if there is more.
    fn print(&self, limit: usize, print: impl FnOnce(&mut Printer) -> fmt::Result) -> String {
        let meter = &mut Meter::default();
        meter.allow(MOST_WORK.min(WORK_PER_BYTE * limit as u64));
        let mut printer = Printer { evaluator: self, text: String::new(), limit, meter, stop: None };
        if print(&mut printer).is_err() {
            printer.text.push_str("...");
        }
        self.writing.set(self.writing.get() + printer.meter.spent());
        printer.text
    }

    /// The whole of a value.
    pub(super) fn text(&mut self, datum: Datum) -> Result<String> {
        self.metered(|this, meter| this.whole_text(datum, meter))
    }

    pub(super) fn whole_text(&self, datum: Datum, meter: &mut Meter) -> Result<String, Stop> {
        let mut printer =
            Printer { evaluator: self, text: String::new(), limit: MAX_TEXT, meter, stop: None };
        let too_long = || Stop::too_large(format!("the value takes more than {MAX_TEXT} bytes to write"));
        match printer.datum(datum) {
            Ok(()) => Ok(printer.text),
            Err(fmt::Error) => Err(printer.stop.unwrap_or_else(too_long)),
        }
    }

    pub(super) fn event_text(&self, event: Datum) -> String {
        self.print(LONGEST_EVENT, |printer| printer.datum(event))
    }

    pub(super) fn brief(&self, datum: Datum) -> String {
        self.print(BRIEF, |printer| printer.datum(datum))
    }

    pub(super) fn brief_set(&self, set: &Set) -> String {
        self.print(BRIEF, |printer| printer.set(set))
    }

    /// As much of a value as has been evaluated, with `_` for the rest.
    pub(super) fn glimpse(&self, value: &Value) -> String {
        self.print(BRIEF, |printer| printer.value(value))
    }
}

impl Printer<'_> {
    fn metered<T>(&mut self, work: impl FnOnce(&mut Meter) -> Result<T, Stop>) -> Result<T, fmt::Error> {
        work(self.meter).map_err(|stop| {
            self.stop = Some(stop);
            fmt::Error
        })
    }

    fn list<T>(
        &mut self,
        [open, between, close]: [&str; 3],
        items: impl IntoIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T) -> fmt::Result,
    ) -> fmt::Result {
        self.write_str(open)?;
        for (index, item) in items.into_iter().enumerate() {
            self.write_str(if index == 0 { "" } else { between })?;
            descend(|| print(self, item))?;
        }
        self.write_str(close)
    }

    fn data(&mut self, marks: [&str; 3], data: &[Datum]) -> fmt::Result {
        self.list(marks, data.iter().copied(), Self::datum)
    }

    fn quoted(&mut self, quote: char, text: impl Iterator<Item = char>) -> fmt::Result {
        self.write_char(quote)?;
        for char in text {
            match char {
                '\n' | '\r' | '\t' | '\\' => write!(self, "{}", char.escape_default())?,
                _ if char == quote => write!(self, "\\{char}")?,
                _ => self.write_char(char)?,
            }
        }
        self.write_char(quote)
    }

    fn datum(&mut self, datum: Datum) -> fmt::Result {
        let (evaluator, store) = (self.evaluator, &self.evaluator.store);
        let (head, parts) = store.split(datum);
        match head {
            Datum::FALSE | Datum::TRUE => write!(self, "{}", head == Datum::TRUE),
            Datum::CONS if parts[0].as_char().is_some() => {
                self.quoted('"', store.sequence(datum).filter_map(Datum::as_char))
            }
            Datum::NIL | Datum::CONS => self.list(["<", ", ", ">"], store.sequence(datum), Self::datum),
            Datum::TUPLE => self.data(["(", ", ", ")"], parts),
            Datum::DOTS => self.data(["", ".", ""], parts),
            Datum::MAP if parts.is_empty() => self.write_str("(| |)"),
            Datum::MAP => {
                let entries = self.metered(|meter| evaluator.entries_in_order(parts, meter))?;
                self.list(["(| ", ", ", " |)"], entries, |this, entry| this.data(["", " => ", ""], &entry))
            }
            Datum::FUNCTION => self.value(&Value::Function(evaluator.functions[&datum].clone())),
            _ if let Some(constructor) = evaluator.constructor(head) => {
                self.write_str(&constructor.name)?;
                self.data([if parts.is_empty() { "" } else { "." }, ".", ""], parts)
            }
            _ if let Some(char) = head.as_char() => self.quoted('\'', [char].into_iter()),
            _ if let Some(term) = head.as_process() => self.process(term),
            _ => self.value(&evaluator.thaw(datum)),
        }
    }

    fn process(&mut self, term: TermId) -> fmt::Result {
        let Some((name, groups, mut arguments)) = self.evaluator.call_of(term) else {
            return self.write_str(self.evaluator.process_text(term));
        };
        self.write_str(name)?;
        for &size in groups {
            self.data(["(", ", ", ")"], arguments.split_off(..size).unwrap_or_default())?;
        }
        Ok(())
    }

    fn value(&mut self, value: &Value) -> fmt::Result {
        match value.shortcut() {
            Value::Int(value) => write!(self, "{value}"),
            Value::Data(datum) => self.datum(datum),
            Value::Set(set) => self.set(&set),
            Value::Tuple(parts) => self.list(["(", ", ", ")"], &parts.0, Self::value),
            Value::Map(map) => self.list(["(| ", ", ", " |)"], map.entries().iter(), |this, (key, value)| {
                this.list(["", " => ", ""], [&this.evaluator.thaw(*key), value], Self::value)
            }),
            Value::Sequence(run, from) => {
                self.list(["<", ", ", ">"], &run.items.0[from as usize..], Self::value)?;
                match run.rest.shortcut() {
                    Value::Data(Datum::NIL) => Ok(()),
                    rest => self.list(["^", "", ""], [&rest], Self::value),
                }
            }
            Value::Function(closure) => self.write_str(match closure.callee {
                Callee::Builtin(builtin) => builtin.name(),
                Callee::Body(body) => self.evaluator.body_text(body),
            }),
            Value::Relation(_) | Value::Thunk(_) | Value::Opaque(_) => self.write_str("_"),
        }
    }

    fn sets<'a>(&mut self, marks: [&str; 3], sets: impl IntoIterator<Item = &'a Rc<Set>>) -> fmt::Result {
        self.list(marks, sets, |this, set| this.set(set))
    }

    fn set(&mut self, set: &Set) -> fmt::Result {
        let evaluator = self.evaluator;
        match &set.shape {
            Shape::Listed(_) => {
                let members = self.metered(|meter| evaluator.in_order(set, meter))?;
                self.data(["{", ", ", "}"], members)
            }
            Shape::Ints(intervals) if let [range] = intervals.ranges() => self.range(*range),
            Shape::Ints(intervals) => {
                self.list(["Union({", ", ", "})"], intervals.ranges().iter().copied(), Self::range)
            }
            Shape::Chars => self.write_str("Char"),
            Shape::Processes => self.write_str("Proc"),
            Shape::Completions(prefixes, _) => {
                let mut prefixes = prefixes.clone();
                self.metered(|meter| evaluator.sort_by_key(&mut prefixes, |prefix| prefix, meter))?;
                self.data(["{|", ", ", "|}"], &prefixes)
            }
            Shape::Product(Datum::TUPLE, columns) => self.sets(["(", ", ", ")"], columns),
            Shape::Product(Datum::DOTS, columns) => self.sets(["", ".", ""], columns),
            Shape::Product(head, columns) => {
                self.datum(*head).and_then(|()| self.sets([".", ".", ""], columns))
            }
            Shape::Subsets(whole) => self.sets(["Set(", "", ")"], [whole]),
            Shape::Sequences(items) => self.sets(["Seq(", "", ")"], [items]),
            Shape::Maps(keys, values) => self.sets(["Map(", ", ", ")"], [keys, values]),
            Shape::Union(parts) => self.sets(["Union({", ", ", "})"], parts),
            Shape::Inter(a, b) => self.sets(["inter(", ", ", ")"], [a, b]),
            Shape::Diff(a, b) => self.sets(["diff(", ", ", ")"], [a, b]),
        }
    }

    fn range(&mut self, range: (i64, i64)) -> fmt::Result {
        // A space keeps a minus sign from opening a comment.
        let gap = if range.0 < 0 { " " } else { "" };
        match range {
            (i64::MIN, i64::MAX) => self.write_str("Int"),
            (i64::MIN, to) => write!(self, "diff(Int, {{ {}..}})", to + 1),
            (from, i64::MAX) => write!(self, "{{{gap}{from}..}}"),
            (from, to) => write!(self, "{{{gap}{from}..{to}}}"),
        }
    }
}
