//! Turns the definitions that an expression can reach into [`Body`]s. The rest of the script costs nothing.
//!
//! Local functions and processes are lifted out of their `let`: each use hands them what they capture.

mod captures;
mod expr;
mod pattern;
mod process;

use std::cell::OnceCell;
use std::rc::Rc;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use self::captures::OpenBody;
use super::Evaluator;
use super::code::{Body, BodyId, Clause, Code, Gather, Generated, GlobalId, Op, Site, Slot};
use super::datum::Datum;
use super::dots::Constructor;
use super::set::Set;
use super::value::{Recipe, Value, Values};
use crate::monitor::Meter;
use crate::syntax::{self, Definition, ExprId, Span, SymbolId};
use crate::types::Script;

/// Something that has a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Name {
    Symbol(SymbolId),
    /// The right side of a pattern binding, or an expression that was asked for.
    Whole(ExprId),
}

/// What has been lowered already.
#[derive(Default)]
pub(super) struct Lowered {
    bodies: FxHashMap<SymbolId, BodyId>,
    globals: FxHashMap<Name, GlobalId>,
}

/// What becomes of a process operator in an expression.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    /// It is put off, with its live variables.
    Value,
    /// Its term is built, since its first steps are wanted.
    Active,
}

/// Code that is still to be lowered.
#[derive(Clone, Copy)]
enum Job {
    Name(Name),
    Field(ExprId),
}

struct Lowering<'a> {
    script: &'a Script,
    evaluator: &'a mut Evaluator,
    jobs: Vec<(BodyId, Job)>,
    /// The new bodies, which follow the evaluator's.
    drafts: Vec<OpenBody>,
    current: BodyId,
    next_slot: Slot,
    slots: FxHashMap<(BodyId, Name), Slot>,
    sites: Vec<(BodyId, Rc<Site>)>,
    /// The body of each value of a `let`.
    lets: FxHashMap<Name, BodyId>,
    /// When each local name was bound, counted in bindings. One whose value no variable can change counts as never.
    births: FxHashMap<Name, usize>,
    /// The births of the names that have been used.
    mentioned: FixedBitSet,
    /// The earliest birth among the names that the current expression uses.
    oldest: usize,
    depth: usize,
    strictness: FxHashMap<SymbolId, u64>,
}

impl Evaluator {
    /// The value of an expression of the top level, not yet evaluated.
    pub(super) fn lower(&mut self, script: &Script, expr: ExprId) -> Value {
        self.sources.catch_up(script.sources());
        self.constructors.resize_with(script.symbol_count(), || None);
        let mut lowering = Lowering {
            script,
            evaluator: self,
            jobs: Vec::new(),
            drafts: Vec::new(),
            current: BodyId::default(),
            next_slot: 0,
            slots: FxHashMap::default(),
            sites: Vec::new(),
            lets: FxHashMap::default(),
            births: FxHashMap::default(),
            mentioned: FixedBitSet::new(),
            oldest: usize::MAX,
            depth: 0,
            strictness: FxHashMap::default(),
        };
        let root = lowering.global(Name::Whole(expr));
        while let Some((body, job)) = lowering.jobs.pop() {
            lowering.run(body, job);
        }
        lowering.link();
        self.globals[root.index()].clone()
    }
}

impl<'a> Lowering<'a> {
    fn draft(&mut self, body: BodyId) -> &mut OpenBody {
        &mut self.drafts[body.index() - self.evaluator.bodies.len()]
    }

    fn new_body(&mut self, span: Span) -> BodyId {
        self.drafts.push(OpenBody { body: Body { span, ..Body::default() }, ..OpenBody::default() });
        BodyId::new(self.evaluator.bodies.len() + self.drafts.len() - 1)
    }

    fn site(&mut self, body: BodyId) -> Rc<Site> {
        let site = Rc::new(Site { body, slots: OnceCell::new() });
        if body.index() >= self.evaluator.bodies.len() {
            self.sites.push((self.current, site.clone()));
        }
        site
    }

    /// Lowers something in the frame of another body.
    fn inside<T>(&mut self, body: BodyId, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.current, self.next_slot);
        (self.current, self.next_slot) = (body, 0);
        let result = lower(self);
        (self.current, self.next_slot) = outer;
        result
    }

    /// Gives a body that has no parameters its code.
    fn fill(&mut self, body: BodyId, lower: impl FnOnce(&mut Self) -> Code) {
        let code = self.inside(body, lower);
        self.draft(body).body.clauses = Box::new([Clause { patterns: Box::new([]), code }]);
    }

    fn new_slot(&mut self) -> Slot {
        self.next_slot += 1;
        let count = self.next_slot as usize;
        let body = &mut self.draft(self.current).body;
        body.slots = body.slots.max(count);
        self.next_slot - 1
    }

    fn declare(&mut self, name: Name) {
        let now = self.births.len();
        self.births.entry(name).or_insert(now);
    }

    fn bind(&mut self, name: Name, slot: Slot) {
        self.declare(name);
        self.slots.insert((self.current, name), slot);
    }

    fn mention(&mut self, name: Name) {
        if let Some(&birth) = self.births.get(&name).filter(|&&birth| birth < usize::MAX) {
            self.oldest = self.oldest.min(birth);
            self.mentioned.grow_and_insert(birth);
        }
    }

    fn local(&mut self, name: Name) -> Slot {
        self.mention(name);
        self.capture(self.current, name).0
    }

    /// Lowers something, and tells whether it uses no variable from outside itself.
    fn is_closed<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let (outer, now) = (std::mem::replace(&mut self.oldest, usize::MAX), self.births.len());
        let result = lower(self);
        let closed = self.oldest >= now;
        self.oldest = self.oldest.min(outer);
        (result, closed)
    }

    /// Lowers costly code, so that it runs only once if no variable can change its value.
    fn hoisted(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> Op) -> Op {
        match self.is_closed(lower) {
            (op @ (Op::Constant(_) | Op::Once(_)), _) | (op, false) => op,
            (op, true) => Op::Once(Box::new((OnceCell::new(), Code { op, span }))),
        }
    }

    fn queue(&mut self, job: Job) -> GlobalId {
        let body = self.new_body(match job {
            Job::Name(Name::Symbol(symbol)) => self.script[symbol].span,
            Job::Name(Name::Whole(expr)) | Job::Field(expr) => self.script.span(expr),
        });
        self.jobs.push((body, job));
        self.evaluator.globals.push(Value::thunk(Recipe::Body(body, Values::default())));
        GlobalId::new(self.evaluator.globals.len() - 1)
    }

    fn global(&mut self, name: Name) -> GlobalId {
        if let Some(&global) = self.evaluator.lowered.globals.get(&name) {
            return global;
        }
        let global = self.queue(Job::Name(name));
        self.evaluator.lowered.globals.insert(name, global);
        global
    }

    /// Whether a symbol is a function or a process, which needs no value of its own.
    fn is_lifted(&self, symbol: SymbolId) -> bool {
        match self.script[symbol].definition {
            Definition::Function(_) => true,
            Definition::Value(_) => self.script.is_process(symbol),
            _ => false,
        }
    }

    fn lifted_body(&mut self, symbol: SymbolId) -> BodyId {
        if let Some(&body) = self.evaluator.lowered.bodies.get(&symbol) {
            return body;
        }
        let body = self.new_body(self.script[symbol].span);
        self.draft(body).is_keyed = true;
        self.draft(body).body.is_process = self.script.is_process(symbol);
        self.evaluator.lowered.bodies.insert(symbol, body);
        if self.script[symbol].global {
            self.jobs.push((body, Job::Name(Name::Symbol(symbol))));
        }
        body
    }

    fn lifted_site(&mut self, symbol: SymbolId) -> Rc<Site> {
        let body = self.lifted_body(symbol);
        if self.script[symbol].global {
            return Rc::new(Site { body, slots: OnceCell::new() });
        }
        self.mention(Name::Symbol(symbol));
        self.site(body)
    }

    /// A channel or a datatype's constructor.
    fn constructor(&mut self, symbol: SymbolId) -> Datum {
        if self.evaluator.constructors[symbol.index()].is_none() {
            let (name, fields) = (self.script[symbol].name.clone(), self.declared_fields(symbol));
            let declared = fields.iter().map(|&field| self.queue(Job::Field(field))).collect();
            let is_channel = matches!(self.script[symbol].definition, Definition::Channel(_));
            let constructor = Constructor::new(name, is_channel, declared);
            self.evaluator.constructors[symbol.index()] = Some(Box::new(constructor));
        }
        Datum::symbol(symbol)
    }

    fn declared_fields(&self, symbol: SymbolId) -> &'a [ExprId] {
        match &self.script[symbol].definition {
            Definition::Channel(fields) | Definition::Constructor(_, fields) => fields,
            _ => &[],
        }
    }

    /// The set of all values of some channels or constructors.
    fn all_values(&mut self, symbols: impl Iterator<Item = SymbolId>) -> Op {
        let (mut complete, mut prefixes) = (Vec::new(), Vec::new());
        for symbol in symbols {
            let list = if self.declared_fields(symbol).is_empty() { &mut complete } else { &mut prefixes };
            list.push(self.constructor(symbol));
        }
        let store = &mut self.evaluator.store;
        let parts = [Set::of(complete), store.completions(prefixes)];
        Op::Constant(Value::Set(
            store.union_all(&parts, &mut Meter::default()).expect("nothing limits the meter"),
        ))
    }

    fn run(&mut self, body: BodyId, job: Job) {
        match job {
            Job::Field(expr) => self.fill(body, |this| this.type_expression(expr)),
            Job::Name(Name::Whole(expr)) => self.fill(body, |this| this.value(expr)),
            Job::Name(Name::Symbol(symbol)) => self.define(body, symbol),
        }
    }

    fn define(&mut self, body: BodyId, symbol: SymbolId) {
        let syntax::Symbol { name, span, global, definition } = &self.script[symbol];
        let span = *span;
        self.draft(body).body.name = Some(name.clone());
        let mode = if self.draft(body).body.is_process { Mode::Active } else { Mode::Value };
        match definition {
            Definition::Function(clauses) => {
                let clauses = clauses.iter().map(|clause| (&*clause.parameters, clause.body));
                self.clauses(body, &clauses.collect::<Vec<_>>(), mode);
            }
            Definition::Value(expr) => self.fill(body, |this| this.expr(*expr, mode)),
            Definition::Part(pattern, expr) => self.part(body, symbol, *pattern, *expr, *global),
            Definition::Nametype(expr) => self.fill(body, |this| this.type_expression(*expr)),
            Definition::Datatype(constructors) => {
                self.fill(body, |this| Code { op: this.all_values(constructors.iter().copied()), span });
            }
            Definition::Subtype(cases) => self.fill(body, |this| this.subtype(cases, span)),
            Definition::Variable | Definition::Channel(_) | Definition::Constructor(..) => {}
        }
    }

    fn subtype(&mut self, cases: &[(SymbolId, Box<[ExprId]>)], span: Span) -> Code {
        let case = |(constructor, fields): &(SymbolId, Box<[ExprId]>)| {
            let head = self.constructor(*constructor);
            let fields = fields.iter().map(|&field| self.type_expression(field)).collect();
            Code { op: Op::Product(head, fields), span }
        };
        let items = cases.iter().map(case).collect();
        Code { op: Op::Gather(Gather::Union, Box::new(Generated { statements: Box::new([]), items })), span }
    }

    fn type_expression(&mut self, expr: ExprId) -> Code {
        let span = self.script.span(expr);
        let op = self.nested(span, |this| match &this.script[expr] {
            syntax::Expr::Tuple(parts) => {
                Op::Product(Datum::TUPLE, parts.iter().map(|&part| this.type_expression(part)).collect())
            }
            syntax::Expr::Dot(parts) => {
                Op::Product(Datum::DOTS, parts.iter().map(|&part| this.type_expression(part)).collect())
            }
            _ => Op::Product(Datum::DOTS, Box::new([this.value(expr)])),
        });
        Code { op, span }
    }

    /// Brings the names of a `let` into scope, and gives the thunks that it makes.
    fn definitions(&mut self, symbols: &[SymbolId]) -> Box<[(Slot, Rc<Site>)]> {
        let (mut thunks, mut jobs) = (Vec::new(), Vec::new());
        for &symbol in symbols {
            if self.is_lifted(symbol) {
                self.declare(Name::Symbol(symbol));
                jobs.push((self.lifted_body(symbol), Name::Symbol(symbol)));
                continue;
            }
            let whole = match self.script[symbol].definition {
                Definition::Part(_, expr) => Some(Name::Whole(expr)),
                _ => None,
            };
            for name in whole.into_iter().chain([Name::Symbol(symbol)]) {
                if !self.lets.contains_key(&name) {
                    let (body, slot) = (self.new_body(self.script[symbol].span), self.new_slot());
                    self.bind(name, slot);
                    self.lets.insert(name, body);
                    thunks.push((slot, self.site(body)));
                    jobs.push((body, name));
                }
            }
        }
        for (body, name) in jobs {
            let is_process = self.draft(body).body.is_process;
            if self.is_closed(|this| this.run(body, Job::Name(name))).1 && !is_process {
                self.births.insert(name, usize::MAX);
            }
        }
        thunks.into()
    }
}
