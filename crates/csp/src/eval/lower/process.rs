//! Lowers process operators, and gives those in a `Timed` section their timed meaning.

use std::rc::Rc;

use super::{Lowering, Mode};
use crate::eval::TermId;
use crate::eval::code::{
    Code, Combinator, Gather, Generated, Op, Pattern, Prefix, Process, Site, Source, Step,
};
use crate::eval::datum::Datum;
use crate::eval::set::Set;
use crate::eval::value::Value;
use crate::syntax::{
    self, Builtin, ChainOp, Expr, ExprId, Field, PatternId, ProcessOp, Relation, ReplicatedOp, Span,
    Statement,
};

impl Lowering<'_> {
    /// The channel `tock`, if an expression is in a `Timed` section.
    pub(super) fn tock(&mut self, expr: ExprId) -> Option<Datum> {
        self.script.timed(expr).map(|timed| self.constructor(timed.tock))
    }

    /// What `STOP` means at an expression.
    pub(super) fn stop(&mut self, expr: ExprId) -> TermId {
        self.tock(expr).map_or(TermId::STOP, |tock| self.evaluator.idle(tock, TermId::STOP))
    }

    /// What `SKIP` means at an expression.
    pub(super) fn skip(&mut self, expr: ExprId) -> TermId {
        self.tock(expr).map_or(TermId::SKIP, |tock| self.evaluator.idle(tock, TermId::SKIP))
    }

    pub(super) fn process(&mut self, expr: ExprId, mode: Mode) -> Op {
        if mode == Mode::Active {
            return Op::Process(Box::new(self.operator(expr)));
        }
        let span = self.script.span(expr);
        let site = self.deferrable(span, |this| Code { op: this.process(expr, Mode::Active), span });
        Op::Defer(site, Box::new([]))
    }

    /// An argument of a process that is a process itself.
    pub(super) fn process_argument(&mut self, expr: ExprId) -> Code {
        if !matches!(self.script[expr], Expr::Call(..) | Expr::If(..) | Expr::Guard(..) | Expr::Let(..)) {
            return self.value(expr);
        }
        let span = self.script.span(expr);
        Code { op: Op::Tentative(self.deferrable(span, |this| this.value(expr))), span }
    }

    /// A process whose coverage is measured.
    pub(super) fn marked(&mut self, expr: ExprId) -> Code {
        let span = self.script.span(expr);
        let site = self.deferrable(span, |this| this.unmarked(expr, Mode::Active));
        self.evaluator.entries.note_body(Datum::count(site.body.index()), expr);
        Code { op: Op::Defer(site, Box::new([])), span }
    }

    /// Gives a process a body of its own, so that it can be put off with its live variables.
    fn deferrable(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> Code) -> Rc<Site> {
        let body = self.new_body(span);
        self.draft(body).is_keyed = true;
        self.draft(body).body.is_process = true;
        self.fill(body, lower);
        self.site(body)
    }

    fn active(&mut self, expr: ExprId) -> Code {
        self.expr(expr, Mode::Active)
    }

    fn dormant(&mut self, expr: ExprId) -> Code {
        Code { op: Op::Dormant(Box::new(self.value(expr))), span: self.script.span(expr) }
    }

    /// A set on which the operator `at` synchronises, or none. In a `Timed` section `tock` joins it.
    fn interface(&mut self, set: Option<ExprId>, at: ExprId) -> Code {
        let tock = self.tock(at);
        let time = || Code { op: Op::Constant(Value::Set(Set::of(tock))), span: Span::NONE };
        let Some(set) = set else { return time() };
        if tock.is_none() {
            return self.value(set);
        }
        let span = self.script.span(set);
        let op = self.hoisted(span, |this| Op::Builtin(Builtin::Union, Box::new([this.value(set), time()])));
        Code { op, span }
    }

    fn relation(&mut self, gather: Gather, relation: &Relation, at: ExprId) -> Code {
        let sides: Vec<_> = relation.pairs.iter().flat_map(|&(left, right)| [left, right]).collect();
        let span = self.script.span(at);
        Code { op: self.hoisted(span, |this| this.gather(gather, &sides, &relation.statements)), span }
    }

    fn operator(&mut self, expr: ExprId) -> Process {
        let (combinator, items) = match &self.script[expr] {
            Expr::Prefix(start, fields, target) => {
                let is_listing = self.binds_inputs(fields);
                let prefix = |this: &mut Self| {
                    Process::Prefix(Prefix { is_listing, ..this.prefix(expr, *start, fields, *target) })
                };
                if !is_listing {
                    return prefix(self);
                }
                let span = self.script.span(expr);
                let body = |this: &mut Self| Code { op: Op::Process(Box::new(prefix(this))), span };
                return Process::Input(self.deferrable(span, body), self.tock(expr));
            }
            Expr::Chain(op, operands) => return self.chain(expr, *op, &[], operands),
            Expr::Replicated(op, statements, operand) => {
                return self.replicated(expr, op, statements, *operand);
            }
            Expr::Compose(op, left, right) => self.compose(expr, op, *left, *right),
            Expr::Hide(process, set) => (Combinator::Hide(self.value(*set)), vec![self.active(*process)]),
            Expr::Project(process, set) => {
                (Combinator::Project(self.value(*set)), vec![self.active(*process)])
            }
            Expr::Rename(process, relation) => {
                let relation = self.relation(Gather::Renaming, relation, expr);
                (Combinator::Rename(relation), vec![self.active(*process)])
            }
            _ => (Combinator::Sequence, vec![self.active(expr)]),
        };
        Process::Operator(combinator, Generated { statements: Box::new([]), items: items.into() }, None)
    }

    fn compose(
        &mut self,
        at: ExprId,
        op: &ProcessOp,
        left: ExprId,
        right: ExprId,
    ) -> (Combinator, Vec<Code>) {
        let left = self.active(left);
        let is_later = matches!(op, ProcessOp::Sliding | ProcessOp::Exception(_));
        let right = if is_later { self.dormant(right) } else { self.active(right) };
        let combinator = match *op {
            ProcessOp::Sliding => Combinator::Sliding,
            ProcessOp::Interrupt if self.tock(at).is_none() => Combinator::Interrupt,
            ProcessOp::Interrupt => Combinator::SynchronisingInterrupt(self.interface(None, at)),
            ProcessOp::SynchronisingInterrupt(set) => {
                Combinator::SynchronisingInterrupt(self.interface(Some(set), at))
            }
            ProcessOp::SynchronisingChoice(set) => {
                Combinator::SynchronisingChoice(self.interface(Some(set), at))
            }
            ProcessOp::Exception(set) => Combinator::Exception(self.value(set)),
            ProcessOp::Parallel(set) => Combinator::Parallel(self.interface(Some(set), at)),
            ProcessOp::Alphabetised(a, b) => {
                let (a, b) = (self.interface(Some(a), at), self.interface(Some(b), at));
                return (Combinator::Alphabetised, vec![a, left, b, right]);
            }
            ProcessOp::Linked(ref links) => {
                return (Combinator::Linked, vec![self.relation(Gather::Links, links, at), left, right]);
            }
        };
        (combinator, vec![left, right])
    }

    /// What a parallel composition of nothing means. In a `Timed` section FDR makes it `STOP`.
    fn empty_parallel(&mut self, at: ExprId) -> TermId {
        if self.tock(at).is_some() { self.stop(at) } else { TermId::SKIP }
    }

    fn chain(&mut self, at: ExprId, op: ChainOp, statements: &[Statement], operands: &[ExprId]) -> Process {
        let source = match op {
            ChainOp::ExternalChoice | ChainOp::InternalChoice => Source::Set,
            ChainOp::Interleave => Source::OrderedSet,
            ChainOp::Sequence => Source::Sequence(0),
        };
        let statements = self.statements(statements, source);
        let operand = |(index, &operand): (usize, &ExprId)| match op {
            ChainOp::InternalChoice => self.dormant(operand),
            ChainOp::Sequence if index > 0 || !statements.is_empty() => self.dormant(operand),
            _ => self.active(operand),
        };
        let operands = Generated { items: operands.iter().enumerate().map(operand).collect(), statements };
        match op {
            ChainOp::ExternalChoice => Process::Choice(operands, self.tock(at)),
            ChainOp::InternalChoice => Process::Operator(Combinator::InternalChoice, operands, None),
            ChainOp::Sequence => Process::Operator(Combinator::Sequence, operands, Some(self.skip(at))),
            ChainOp::Interleave => {
                let combinator = Combinator::Parallel(self.interface(None, at));
                Process::Operator(combinator, operands, Some(self.empty_parallel(at)))
            }
        }
    }

    fn replicated(
        &mut self,
        at: ExprId,
        op: &ReplicatedOp,
        statements: &[Statement],
        operand: ExprId,
    ) -> Process {
        let (combinator, empty) = match *op {
            ReplicatedOp::Chain(op) => return self.chain(at, op, statements, &[operand]),
            ReplicatedOp::SynchronisingChoice(set) => {
                (Combinator::SynchronisingChoice(self.interface(Some(set), at)), Some(self.stop(at)))
            }
            ReplicatedOp::Parallel(set) => {
                (Combinator::Parallel(self.interface(Some(set), at)), Some(self.empty_parallel(at)))
            }
            ReplicatedOp::Alphabetised(_) => (Combinator::Alphabetised, Some(self.empty_parallel(at))),
            ReplicatedOp::Linked(_) => (Combinator::Linked, None),
        };
        let source =
            if matches!(op, ReplicatedOp::Linked(_)) { Source::Sequence(0) } else { Source::OrderedSet };
        let statements = self.statements(statements, source);
        let label = match op {
            ReplicatedOp::Alphabetised(alphabet) => Some(self.interface(Some(*alphabet), at)),
            ReplicatedOp::Linked(links) => Some(self.relation(Gather::Links, links, at)),
            _ => None,
        };
        let items = label.into_iter().chain([self.active(operand)]).collect();
        Process::Operator(combinator, Generated { statements, items }, empty)
    }

    /// Whether some fields have an input, and no `$`. Inputs that bind nothing all lead to one process, and are not counted.
    fn binds_inputs(&self, fields: &[Field]) -> bool {
        let is_wildcard = |pattern: PatternId| matches!(self.script[pattern], syntax::Pattern::Wildcard);
        fields.iter().any(|field| matches!(*field, Field::Input(pattern, _) if !is_wildcard(pattern)))
            && !fields.iter().any(|field| matches!(field, Field::Choose(..)))
    }

    fn prefix(&mut self, at: ExprId, start: ExprId, fields: &[Field], target: ExprId) -> Prefix {
        let (mut steps, mut chosen, mut bound) = (Vec::new(), None, Vec::new());
        self.output(start, &mut steps);
        for (index, field) in fields.iter().enumerate() {
            match *field {
                Field::Output(value) => self.output(value, &mut steps),
                Field::Input(pattern, set) | Field::Choose(pattern, set) => {
                    let (set, before) = (set.map(|set| self.value(set)), self.births.len());
                    match set {
                        Some(set) => steps.push(Step::Among(self.pattern(pattern), set)),
                        None => self.input(pattern, index + 1 == fields.len(), &mut steps),
                    }
                    bound.extend(before..self.births.len());
                }
            }
            if matches!(field, Field::Choose(..)) {
                chosen = Some(steps.len());
            }
        }
        let is_dependent = bound.into_iter().any(|birth| self.mentioned.contains(birth));
        let timed = self.script.timed(at).map(|timed| {
            let delay =
                timed.delay.map(|delay| Code { op: self.symbol(delay), span: self.script[delay].span });
            (self.constructor(timed.tock), delay)
        });
        let last = match fields.last() {
            None => self.script.span(start),
            Some(Field::Output(end) | Field::Input(_, Some(end)) | Field::Choose(_, Some(end))) => {
                self.script.span(*end)
            }
            Some(Field::Input(end, None) | Field::Choose(end, None)) => self.script.pattern_span(*end),
        };
        let span = self.script.span(start).to(last);
        Prefix {
            steps: steps.into(),
            chosen,
            target: self.dormant(target),
            span,
            timed,
            is_listing: false,
            is_dependent,
        }
    }

    fn output(&mut self, value: ExprId, steps: &mut Vec<Step>) {
        let parts = match &self.script[value] {
            Expr::Dot(parts) => parts,
            _ => std::slice::from_ref(&value),
        };
        steps.extend(parts.iter().map(|&part| Step::Output(self.value(part))));
    }

    fn input(&mut self, pattern: PatternId, is_last: bool, steps: &mut Vec<Step>) {
        let parts = match &self.script[pattern] {
            syntax::Pattern::Dot(parts) => parts,
            _ => std::slice::from_ref(&pattern),
        };
        for (index, &part) in parts.iter().enumerate() {
            steps.push(match self.pattern(part) {
                Pattern::Literal(constant) | Pattern::Constructor(constant) => Step::Filter(constant),
                pattern if is_last && index + 1 == parts.len() => Step::Rest(pattern),
                pattern => Step::Field(pattern),
            });
        }
    }
}
