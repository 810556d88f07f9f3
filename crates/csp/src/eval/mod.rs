//! The functional language: values, events and process terms.
//!
//! An expression is first lowered to [`code`], along with the definitions that it reaches. Evaluation is
//! call-by-need, over reference-counted [`value`]s. Whatever has to be compared (a member of a set, an event, an
//! argument of a process) is frozen to a hash-consed [`datum`]. A process evaluates to an id at once, and to a
//! term only when the compiler forces it.

mod builtin;
mod call;
mod call_table;
mod code;
mod compare;
mod datum;
mod deferred;
mod dots;
mod entries;
mod error;
mod event;
mod export;
mod expr;
mod freeze;
mod input;
mod intervals;
mod limits;
mod listing;
mod lower;
mod map;
mod matching;
mod memo;
mod operator;
mod order;
mod prefix;
mod primitive;
mod priority;
mod rows;
mod sequence;
mod set;
mod show;
mod swap;
mod term;
mod term_order;
mod value;

use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub(crate) use self::call_table::{CallId, CallTable};
use self::code::Body;
use self::datum::{Datum, Store};
use self::deferred::Terms;
use self::dots::Constructor;
pub use self::error::Error;
pub(crate) use self::error::Result;
use self::event::Events;
pub(crate) use self::event::Tally;
pub(crate) use self::input::Start;
pub(crate) use self::limits::MAX_MEMBERS;
use self::lower::Lowered;
use self::memo::Memo;
pub(crate) use self::order::try_sort;
use self::priority::Order;
pub(crate) use self::rows::hash_words;
use self::set::Set;
pub(crate) use self::swap::{Atom, Field, Swap};
pub(crate) use self::term::*;
pub(crate) use self::term_order::lexicographic;
use self::value::{Closure, Value};
use crate::ids::EventId;
use crate::monitor::{Meter, Monitor};
use crate::syntax::{ExprId, SourceMap};
use crate::types::Script;

/// Evaluates the expressions of one script, which may grow between calls.
pub struct Evaluator {
    sources: SourceMap,
    lowered: Lowered,
    bodies: Vec<Rc<Body>>,
    globals: Vec<Value>,
    /// By symbol, for those that have been lowered.
    constructors: Vec<Option<Box<Constructor>>>,
    store: Store,
    /// A closure for each frozen function.
    functions: FxHashMap<Datum, Rc<Closure>>,
    opaque: Vec<Value>,
    /// What can follow each incomplete value that an enclosing constructor restricts.
    next_fields: FxHashMap<Datum, Rc<Set>>,
    /// The image of each value under a relation, or under its inverse.
    partners: FxHashMap<(Datum, bool), FxHashMap<Datum, Rc<Set>>>,
    /// Some sets of pairs with their maps, the one last used first.
    maps: Vec<(Rc<Set>, Value)>,
    memo: Memo,
    terms: Terms,
    events: Events,
    entries: entries::Entries,
    /// What is known of each [`Term::Input`], by its listing.
    inputs: FxHashMap<TermId, input::Input>,
    /// Whether the set of an input lies within that of its field, by their indices.
    inclusions: FxHashMap<[usize; 2], bool>,
    /// An input of more values than this is kept as a pattern.
    wide_input: u64,
    orders: IndexSet<Order, FxBuildHasher>,
    /// The frames of the bodies that are running.
    stack: Vec<Value>,
    /// The rows of the drafts, each after its length, and then the rows of the calls that are being evaluated.
    drafts: Vec<Datum>,
    /// How many further stretches of the machine's stack are in use.
    stretches: usize,
    /// How many external choices are being built.
    choices: usize,
    meter: Meter,
    /// The work of writing names and messages, which the next fault is charged for.
    writing: std::cell::Cell<u64>,
    /// How the set of each field of a constructor is written, once a value has been out of its range.
    field_texts: FxHashMap<(Datum, usize), String>,
    /// The work at which an evaluation ahead of need is given up.
    deadline: u64,
}

impl Default for Evaluator {
    fn default() -> Self {
        Self::new()
    }
}

impl Evaluator {
    /// An evaluator that has seen no script yet. Every later call must name the same one.
    pub fn new() -> Self {
        let mut evaluator = Self {
            sources: SourceMap::default(),
            lowered: Lowered::default(),
            bodies: Vec::new(),
            globals: Vec::new(),
            constructors: Vec::new(),
            store: Store::default(),
            functions: FxHashMap::default(),
            opaque: Vec::new(),
            next_fields: FxHashMap::default(),
            partners: FxHashMap::default(),
            maps: Vec::new(),
            memo: Memo::default(),
            terms: Terms::default(),
            events: Events::default(),
            entries: entries::Entries::default(),
            inputs: FxHashMap::default(),
            inclusions: FxHashMap::default(),
            wide_input: crate::tuning::WIDE_INPUT,
            orders: IndexSet::default(),
            stack: Vec::new(),
            drafts: Vec::new(),
            stretches: 0,
            choices: 0,
            meter: Meter::default(),
            writing: std::cell::Cell::new(0),
            field_texts: FxHashMap::default(),
            deadline: u64::MAX,
        };
        let first = [evaluator.offer(&mut []), evaluator.offer(&mut [(EventId::TICK, TermId::STOP)])];
        debug_assert_eq!(first, [TermId::STOP, TermId::SKIP]);
        evaluator
    }

    /// Sets what hears of progress and can stop an evaluation. One that was stopped can be asked for again.
    pub fn set_monitor(&mut self, monitor: Arc<dyn Monitor>) {
        self.meter.set_monitor(monitor);
    }

    /// The steps of evaluation so far, which are the same on every run.
    pub fn work(&self) -> u64 {
        self.meter.spent() / limits::STEP_WORK as u64
    }

    /// Evaluates an expression of the top level, and makes something of its value.
    fn evaluate<T>(
        &mut self,
        script: &Script,
        expr: ExprId,
        convert: impl FnOnce(&mut Self, Value) -> Result<T>,
    ) -> Result<T> {
        let value = self.lower(script, expr);
        let result = self.evaluated(value).and_then(|value| convert(self, value));
        result.map_err(|error| error.at(script.span(expr)))
    }

    /// The value of an expression, as FDR prints it.
    ///
    /// # Errors
    ///
    /// A fault in the script, or the monitor's request to stop.
    pub fn show(&mut self, script: &Script, expr: ExprId) -> Result<String> {
        self.evaluate(script, expr, |this, value| this.freeze(&value).and_then(|value| this.text(value)))
    }

    pub(crate) fn process(&mut self, script: &Script, expr: ExprId) -> Result<TermId> {
        self.evaluate(script, expr, |_, value| value.into_process())
    }

    pub(crate) fn event_set(&mut self, script: &Script, expr: ExprId) -> Result<EventSetId> {
        self.evaluate(script, expr, Self::event_set_of)
    }

    pub(crate) fn events(&mut self, script: &Script, exprs: &[ExprId]) -> Result<Vec<EventId>> {
        let event = |this: &mut Self, value: Value| this.freeze(&value).and_then(|value| this.event(value));
        exprs.iter().map(|&expr| self.evaluate(script, expr, event)).collect()
    }
}
