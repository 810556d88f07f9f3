//! The second and third passes over declarations: pattern bindings get their symbols, then every symbol gets its
//! definition.

use super::declare::{Pending, Task};
use super::scope::{Binding, Entry};
use super::{Home, Resolver, Site};
use crate::model::Model;
use crate::syntax::program::TimedId;
use crate::syntax::surface::{Assert, Check, Form, FormId, Ident};
use crate::syntax::token::{Claim, Tag};
use crate::syntax::{
    Assertion, Builtin, Clause, Code, Definition, Diagnostic, ExprId, Pattern, Print, Property, Span, Steps,
    SymbolId, printer,
};

impl<'a> Resolver<'a> {
    pub(super) fn bind_patterns(&mut self, pending: &mut Pending<'a>) {
        let scope = self.scope;
        for (site, task) in pending {
            if let Task::Match(pattern, value) = *task {
                self.scope = site.scope;
                if let Some(next) = self.bind_pattern(pattern, *site, value) {
                    (*site, *task) = next;
                }
            }
        }
        self.scope = scope;
    }

    pub(super) fn define(&mut self, pending: Pending<'a>) {
        let (scope, timed) = (self.scope, self.timed);
        let mut signatures = self.signatures(&pending);
        for (site, task) in pending {
            let (outer, variables) = (self.owner, self.type_variables.len());
            let symbols = task.symbols();
            if !matches!(site.home, Home::Local(_)) {
                self.owner = symbols.first().copied();
            }
            (self.scope, self.timed) = (site.scope, timed);
            if let Some(&symbol) = symbols.first()
                && let Some(signature) = signatures.remove(&symbol)
            {
                self.annotate(symbol, signature);
            }
            self.scoped(|this, _| {
                this.enter(site.timed);
                this.complete(task);
            });
            self.type_variables.truncate(variables);
            self.owner = outer;
        }
        (self.scope, self.timed) = (scope, timed);
    }

    /// Binds a pattern's variables, and gives the task of resolving its value.
    fn bind_pattern(
        &mut self,
        form: FormId,
        site: Site,
        value: Option<(Site, FormId)>,
    ) -> Option<(Site, Task<'a>)> {
        let first = self.program.symbols.len();
        let pattern = self.pattern(form, site);
        let mut symbols: Vec<_> = (first..self.program.symbols.len()).map(SymbolId::new).collect();
        let (value_site, value) = value?;
        if let Pattern::Variable(symbol) = self.program[pattern] {
            return Some((value_site, Task::Value(symbol, value)));
        }
        if symbols.is_empty() {
            // Nothing can use this binding, but it has to be well typed.
            symbols.push(self.symbol("_", self.forms.span(form), site));
        }
        Some((value_site, Task::Parts(pattern, symbols, value)))
    }

    /// Moves into a `Timed` section, whose two functions hide any outer names like theirs.
    fn enter(&mut self, section: Option<TimedId>) {
        if section != std::mem::replace(&mut self.timed, section) {
            for builtin in [Builtin::Wait, Builtin::TimedPriority] {
                if let Some(name) = self.names.find(builtin.name()) {
                    self.locals.push(
                        name,
                        Entry { binding: Binding::Builtin(builtin), span: Span::NONE, public: false },
                    );
                }
            }
        }
    }

    fn complete(&mut self, task: Task<'a>) {
        let (symbol, definition) = match task {
            Task::Value(symbol, value) => (symbol, Definition::Value(self.constant(symbol, value))),
            Task::Nametype(symbol, set) => (symbol, Definition::Nametype(self.constant(symbol, set))),
            Task::Function(symbol, clauses) => (symbol, Definition::Function(self.clauses(symbol, clauses))),
            Task::Channel(symbol, fields) => (symbol, Definition::Channel(self.fields(fields))),
            Task::Constructor(symbol, datatype, fields) => {
                (symbol, Definition::Constructor(datatype, self.fields(fields)))
            }
            Task::Subtype(symbol, alternatives) => {
                let parts = alternatives
                    .iter()
                    .map(|&(ident, fields)| (self.constructor(ident), self.fields(fields)));
                (symbol, Definition::Subtype(parts.collect()))
            }
            Task::Parts(pattern, symbols, value) => {
                self.mention_constants(pattern);
                let value = self.expression(value);
                for &symbol in &symbols {
                    self.set(symbol, Definition::Part(pattern, value));
                    // The symbols of one pattern are typed together.
                    self.outline.uses.extend([(symbol, symbols[0]), (symbols[0], symbol)]);
                }
                return;
            }
            Task::Clock(section, span) => return self.find_clock(section, span),
            Task::Assert(assert) => {
                let assertion = self.assertion(assert);
                return self.program.assertions.push(assertion);
            }
            Task::Print(span, value) => return self.print(span, value),
            Task::Annotate(names, _) | Task::Unparsed(names) => {
                return names.iter().for_each(|&ident| self.note_use(ident));
            }
            Task::Match(..) => return,
        };
        self.set(symbol, definition);
    }

    /// The value of a constant: as written, unless the user has overridden it.
    fn constant(&mut self, symbol: SymbolId, written: FormId) -> ExprId {
        let symbol = &self.program[symbol];
        let given = if symbol.global { self.overrides.remove(&*symbol.name) } else { None };
        self.expression(given.unwrap_or(written))
    }

    fn clauses(&mut self, function: SymbolId, written: &[(FormId, FormId)]) -> Box<[Clause]> {
        let mut clauses: Vec<Clause> = Vec::with_capacity(written.len());
        for &(left, body) in written {
            let clause = self.scoped(|this, site| {
                let (mut groups, mut head) = (smallvec::SmallVec::<[_; 2]>::new(), left);
                while let Form::Call(inner, group) = &this.forms[head] {
                    groups.push(group);
                    head = *inner;
                }
                if let Form::Name(name) = this.forms[head] {
                    this.note_use(Ident { name, span: this.forms.span(head) });
                }
                let parameters = groups.into_iter().rev().map(|group| this.patterns(group, site)).collect();
                Clause { parameters, body: this.expression(body) }
            });
            if clauses.first().is_none_or(|first| shape(first).eq(shape(&clause))) {
                clauses.push(clause);
            } else {
                let name = &self.program[function].name;
                let message =
                    format!("this clause of `{name}` takes a different number of arguments from the first");
                self.report(Diagnostic::new(Code::Arity, self.forms.span(left), message));
            }
        }
        clauses.into()
    }

    fn fields(&mut self, fields: Option<FormId>) -> Box<[ExprId]> {
        fields.map_or_else(Box::default, |fields| self.expressions(&self.dotted(&[fields])))
    }

    fn constructor(&mut self, ident: Ident) -> SymbolId {
        self.note_use(ident);
        match self.find(ident.name) {
            Some(Binding::Label(symbol) | Binding::Wrong(symbol)) => self.mention(symbol),
            Some(_) => {
                let message = format!("`{}` is not a datatype's constructor", &self.names[ident.name]);
                self.report(Diagnostic::new(Code::Type, ident.span, message));
                self.unknown(ident.span)
            }
            None => self.undefined(ident),
        }
    }

    fn find_clock(&mut self, section: TimedId, span: Span) {
        match self.names.find("tock").and_then(|name| self.find(name)) {
            Some(Binding::Label(tock)) if matches!(&self.program[tock].definition, Definition::Channel(fields) if fields.is_empty()) =>
            {
                self.program.sections[section.index()].tock = tock;
            }
            _ => self.report(Diagnostic::new(
                Code::Timed,
                span,
                "a `Timed` section needs `channel tock`, without fields",
            )),
        }
    }

    fn print(&mut self, span: Span, value: Result<FormId, &Diagnostic>) {
        let value = value.map_err(Clone::clone).and_then(|form| self.expression_apart(form));
        self.program.prints.push(Print { text: self.program.sources.text(span).into(), span, value });
    }

    /// Resolves an expression whose errors do not stop the script from loading.
    fn expression_apart(&mut self, form: FormId) -> Result<ExprId, Diagnostic> {
        let others = std::mem::take(&mut self.outline.errors);
        let value = self.expression(form);
        let own = std::mem::replace(&mut self.outline.errors, others);
        own.into_iter().next().map_or(Ok(value), Err)
    }

    /// A set of events in a formula. Unless the script defines them, `tau` and `tick` are τ and ✓.
    fn steps(&mut self, set: FormId) -> Result<Steps<ExprId>, Diagnostic> {
        let resolved = self.expression_apart(set).map(Steps::In);
        resolved.or_else(|error| match self.program.sources.text(self.forms.span(set)) {
            "tau" => Ok(Steps::Tau),
            "tick" => Ok(Steps::Tick),
            _ => Err(error),
        })
    }

    pub fn assertion(&mut self, assert: &Assert) -> Assertion {
        let subject = self.expression(assert.subject);
        let (process, property, model) = match &assert.check {
            Check::RefinedBy(model, process) => {
                (self.expression(*process), Property::Refines(subject), *model)
            }
            Check::Satisfies(_, _, formula) => {
                let ltl =
                    formula.as_ref().map_err(Clone::clone).and_then(|ltl| ltl.try_map(|set| self.steps(set)));
                let property =
                    ltl.map(Box::new).map_or_else(|why| Property::Unchecked(why.into()), Property::Ltl);
                (subject, property, Model::FailuresDivergences)
            }
            Check::Claim(claim, model, events) => {
                let property = match claim {
                    Claim::DeadlockFree => Property::DeadlockFree,
                    Claim::DivergenceFree => Property::DivergenceFree,
                    Claim::Deterministic => Property::Deterministic,
                    Claim::HasTrace => Property::HasTrace(self.expressions(events)),
                };
                (subject, property, deciding_model(*claim, *model))
            }
        };
        let (mut tau_priority, mut symmetry) = (None, None);
        for (tag, sets) in &assert.options {
            let sets = self.expressions(sets);
            if *tag == Tag::TauPriority {
                tau_priority = sets.first().copied();
            } else if *tag == Tag::Symmetry {
                symmetry = Some(sets);
            }
        }
        // A wrong assertion is never shown, and may be too deep to print.
        let text = match self.outline.errors.as_slice() {
            [] => printer::assertion(assert, self.forms, self.names, &self.program.sources),
            _ => String::new(),
        };
        let partial_order = assert.options.iter().any(|(tag, _)| matches!(tag, Tag::PartialOrder(_)));
        Assertion {
            text,
            span: assert.span,
            negated: assert.negated,
            process,
            property,
            model,
            tau_priority,
            partial_order,
            symmetry,
        }
    }
}

/// The model in which a claim is checked. A model that cannot observe the property would pass every process.
fn deciding_model(claim: Claim, written: Option<Model>) -> Model {
    match (claim, written) {
        (Claim::HasTrace, Some(Model::Traces)) => Model::Traces,
        (Claim::DivergenceFree, _) | (_, None) => Model::FailuresDivergences,
        (_, Some(model)) if model.sees_divergence() => Model::FailuresDivergences,
        _ => Model::Failures,
    }
}

/// How many patterns each pair of brackets holds.
fn shape(clause: &Clause) -> impl Iterator<Item = usize> {
    clause.parameters.iter().map(|group| group.len())
}

impl Task<'_> {
    /// The symbols that get their definitions from this.
    pub fn symbols(&self) -> &[SymbolId] {
        match self {
            Self::Value(symbol, _)
            | Self::Function(symbol, _)
            | Self::Channel(symbol, _)
            | Self::Constructor(symbol, ..)
            | Self::Subtype(symbol, _)
            | Self::Nametype(symbol, _) => std::slice::from_ref(symbol),
            Self::Parts(_, symbols, _) => symbols,
            Self::Match(..)
            | Self::Annotate(..)
            | Self::Clock(..)
            | Self::Assert(_)
            | Self::Print(..)
            | Self::Unparsed(_) => &[],
        }
    }
}
