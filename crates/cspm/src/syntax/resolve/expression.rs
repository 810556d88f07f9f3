//! Resolving expressions, each part in the scope that the language gives it.

use super::{Resolver, Site};
use crate::syntax::program::Node;
use crate::syntax::surface::{self, Declaration, Form, FormId, Ident};
use crate::syntax::{
    Code, Diagnostic, Expr, ExprId, Field, MAX_NESTING, ProcessOp, Relation, ReplicatedOp, Span, Statement,
    descend, too_deep,
};

impl<'a> Resolver<'a> {
    pub fn expression(&mut self, form: FormId) -> ExprId {
        let form = self.unbracketed(form);
        let span = self.forms.span(form);
        let expr = match &self.forms[form] {
            &Form::Name(name) => self.value(Ident { name, span }),
            _ => self.deeper(span, |this| this.compound(form)).unwrap_or_else(|| self.placeholder(span)),
        };
        self.program.nodes.push(Node { expr, span, timed: self.timed });
        ExprId::new(self.program.nodes.len() - 1)
    }

    pub(super) fn expressions(&mut self, forms: &[FormId]) -> Box<[ExprId]> {
        forms.iter().map(|&form| self.expression(form)).collect()
    }

    /// Goes one level down the tree, unless that is too deep.
    #[inline]
    pub(super) fn deeper<T>(&mut self, span: Span, level: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth >= MAX_NESTING {
            let error = too_deep(span);
            if self.outline.errors.last().is_none_or(|last| last.message != error.message) {
                self.report(error);
            }
            return None;
        }
        self.depth += 1;
        let result = descend(|| level(self));
        self.depth -= 1;
        Some(result)
    }

    fn placeholder(&mut self, span: Span) -> Expr {
        Expr::Symbol(self.unknown(span))
    }

    fn compound(&mut self, form: FormId) -> Expr {
        let (forms, span) = (self.forms, self.forms.span(form));
        match &forms[form] {
            Form::Literal(literal) => Expr::Literal(literal.clone()),
            Form::Tuple(items) => Expr::Tuple(self.expressions(items)),
            Form::Dot(parts) => Expr::Dot(self.expressions(&self.dotted(parts))),
            Form::Unary(op, value) => Expr::Unary(*op, self.expression(*value)),
            Form::Binary(op, left, right) => {
                Expr::Binary(*op, self.expression(*left), self.expression(*right))
            }
            Form::If(condition, yes, no) => {
                Expr::If(self.expression(*condition), self.expression(*yes), self.expression(*no))
            }
            Form::Call(function, arguments) => {
                Expr::Call(self.expression(*function), self.expressions(arguments))
            }
            Form::Guard(condition, process) => {
                Expr::Guard(self.expression(*condition), self.expression(*process))
            }
            Form::Chain(op, parts) => Expr::Chain(*op, self.expressions(parts)),
            Form::Hide(process, set) => Expr::Hide(self.expression(*process), self.expression(*set)),
            Form::Project(process, set) => Expr::Project(self.expression(*process), self.expression(*set)),
            Form::Prefix(event, fields, process) => self.scoped(|this, site| {
                let event = this.expression(*event);
                let fields = fields.iter().map(|&field| this.field(field, site)).collect();
                Expr::Prefix(event, fields, this.expression(*process))
            }),
            Form::Let(declarations, body) => self.local(declarations, *body),
            other => self.scoped(|this, site| this.binding_form(other, span, site)),
        }
    }

    /// The rarer forms, most of which bind names at `site`.
    #[inline(never)]
    fn binding_form(&mut self, form: &Form, span: Span, site: Site) -> Expr {
        match form {
            Form::Lambda(parameters, body) => {
                Expr::Lambda(self.patterns(parameters, site), self.expression(*body))
            }
            Form::Collection(collection, items, statements) => {
                let statements = self.statements(statements);
                Expr::Collection(*collection, self.expressions(items), statements)
            }
            Form::Range(collection, first, last, statements) => {
                let statements = self.statements(statements);
                Expr::Range(
                    *collection,
                    self.expression(*first),
                    last.map(|last| self.expression(last)),
                    statements,
                )
            }
            Form::Map(entries) => Expr::Map(self.pairs(entries)),
            Form::Compose(op, left, right) => {
                let left = self.expression(*left);
                Expr::Compose(self.process_operator(op, span), left, self.expression(*right))
            }
            Form::Rename(process, pairs) => Expr::Rename(self.expression(*process), self.relation(pairs)),
            Form::Replicated(op, statements, body) => self.replicated(op, statements, *body, span),
            _ => {
                let symbol = if matches!(form, Form::Wildcard) { "_" } else { "@@" };
                self.report(Diagnostic::new(
                    Code::Syntax,
                    span,
                    format!("`{symbol}` can stand only in a pattern"),
                ));
                self.placeholder(span)
            }
        }
    }

    #[inline(never)]
    fn local(&mut self, declarations: &'a [Declaration], body: FormId) -> Expr {
        self.scoped(|this, site| {
            let mut pending = Vec::with_capacity(declarations.len());
            this.declare(declarations, site, &mut pending);
            this.bind_patterns(&mut pending);
            let symbols = pending.iter().flat_map(|(_, task)| task.symbols()).copied().collect();
            this.define(pending);
            Expr::Let(symbols, this.expression(body))
        })
    }

    #[inline(never)]
    fn field(&mut self, field: surface::Field, site: Site) -> Field {
        let (pattern, set, kind): (_, _, fn(_, _) -> Field) = match field {
            Field::Output(value) => return Field::Output(self.expression(value)),
            Field::Input(pattern, set) => (pattern, set, Field::Input),
            Field::Choose(pattern, set) => {
                self.forbid_in_timed(self.forms.span(pattern), "a `$` field");
                (pattern, set, Field::Choose)
            }
        };
        let set = set.map(|set| self.expression(set));
        kind(self.pattern(pattern, site), set)
    }

    /// Resolves statements, and leaves their variables in scope.
    fn statements(&mut self, statements: &[surface::Statement]) -> Box<[Statement]> {
        let site = self.local_site();
        let resolved = statements.iter().map(|&statement| match statement {
            Statement::Generator(pattern, source) => {
                let source = self.expression(source);
                Statement::Generator(self.pattern(pattern, site), source)
            }
            Statement::Condition(condition) => Statement::Condition(self.expression(condition)),
        });
        resolved.collect()
    }

    fn pairs(&mut self, pairs: &[(FormId, FormId)]) -> Box<[(ExprId, ExprId)]> {
        pairs.iter().map(|&(left, right)| (self.expression(left), self.expression(right))).collect()
    }

    fn relation(&mut self, relation: &surface::Relation) -> Box<Relation> {
        self.scoped(|this, _| {
            let statements = this.statements(&relation.statements);
            Box::new(Relation { pairs: this.pairs(&relation.pairs), statements })
        })
    }

    fn links(&mut self, links: &surface::Relation, span: Span) -> Box<Relation> {
        self.forbid_in_timed(span, "linked parallel");
        self.relation(links)
    }

    fn forbid_in_timed(&mut self, span: Span, what: &str) {
        if self.timed.is_some() {
            self.report(Diagnostic::new(
                Code::Timed,
                span,
                format!("{what} is not allowed in a `Timed` section"),
            ));
        }
    }

    fn process_operator(&mut self, op: &surface::ProcessOp, span: Span) -> ProcessOp {
        match op {
            ProcessOp::Sliding => ProcessOp::Sliding,
            ProcessOp::Interrupt => ProcessOp::Interrupt,
            ProcessOp::SynchronisingInterrupt(set) => {
                ProcessOp::SynchronisingInterrupt(self.expression(*set))
            }
            ProcessOp::SynchronisingChoice(set) => ProcessOp::SynchronisingChoice(self.expression(*set)),
            ProcessOp::Exception(set) => ProcessOp::Exception(self.expression(*set)),
            ProcessOp::Parallel(set) => ProcessOp::Parallel(self.expression(*set)),
            ProcessOp::Alphabetised(left, right) => {
                ProcessOp::Alphabetised(self.expression(*left), self.expression(*right))
            }
            ProcessOp::Linked(links) => ProcessOp::Linked(self.links(links, span)),
        }
    }

    fn replicated(
        &mut self,
        op: &surface::ReplicatedOp,
        written: &[surface::Statement],
        body: FormId,
        span: Span,
    ) -> Expr {
        // Within each pair, the part that binds names is resolved first.
        let (op, statements) = match op {
            ReplicatedOp::Chain(op) => (ReplicatedOp::Chain(*op), self.statements(written)),
            ReplicatedOp::SynchronisingChoice(set) => {
                (ReplicatedOp::SynchronisingChoice(self.expression(*set)), self.statements(written))
            }
            ReplicatedOp::Parallel(set) => {
                (ReplicatedOp::Parallel(self.expression(*set)), self.statements(written))
            }
            ReplicatedOp::Alphabetised(alphabet) => {
                let statements = self.statements(written);
                (ReplicatedOp::Alphabetised(self.expression(*alphabet)), statements)
            }
            ReplicatedOp::Linked(links) => {
                let statements = self.statements(written);
                (ReplicatedOp::Linked(self.links(links, span)), statements)
            }
        };
        Expr::Replicated(op, statements, self.expression(body))
    }
}
