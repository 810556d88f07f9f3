//! Lowers patterns, and the clauses and statements that hold them.

use rustc_hash::FxHashMap;

use super::{Lowering, Mode, Name};
use crate::eval::code::{
    BodyId, Clause, ClauseIndex, Code, Deep, Lazy, Op, Pattern, Slot, Source, Statement,
};
use crate::eval::datum::Datum;
use crate::syntax::{self, ExprId, Literal, PatternId, SymbolId, descend};
use crate::tuning::INDEXED_CLAUSES;

/// The patterns in each pair of brackets of a clause, and its result.
pub(super) type ClauseParts<'a> = (&'a [Box<[PatternId]>], ExprId);

impl Lowering<'_> {
    pub(super) fn pattern(&mut self, pattern: PatternId) -> Pattern {
        self.pattern_binding(pattern, None)
    }

    /// Lowers a pattern that binds all its variables, or only one.
    fn pattern_binding(&mut self, pattern: PatternId, only: Option<(SymbolId, Slot)>) -> Pattern {
        self.depth += 1;
        let lowered = descend(|| self.pattern_form(pattern, only));
        self.depth -= 1;
        let is_flat = matches!(
            lowered,
            Pattern::Wildcard | Pattern::Bind(_) | Pattern::Literal(_) | Pattern::Constructor(_)
        );
        if !is_flat && self.is_deep() { Pattern::Deep(Deep(vec![lowered])) } else { lowered }
    }

    fn pattern_form(&mut self, pattern: PatternId, only: Option<(SymbolId, Slot)>) -> Pattern {
        let each = |this: &mut Self, parts: &[PatternId]| -> Box<[Pattern]> {
            parts.iter().map(|&part| this.pattern_binding(part, only)).collect()
        };
        match &self.script[pattern] {
            syntax::Pattern::Wildcard => Pattern::Wildcard,
            syntax::Pattern::Variable(symbol) => match only {
                Some((wanted, slot)) if wanted == *symbol => Pattern::Bind(slot),
                Some(_) => Pattern::Wildcard,
                None => {
                    let slot = self.new_slot();
                    self.bind(Name::Symbol(*symbol), slot);
                    Pattern::Bind(slot)
                }
            },
            syntax::Pattern::Constructor(symbol) => Pattern::Constructor(self.constructor(*symbol)),
            syntax::Pattern::Literal(Literal::String(text)) => {
                let chars = text.chars().map(|char| Pattern::Literal(Datum::char(char)));
                Pattern::Sequence(chars.collect(), None, Box::new([]))
            }
            syntax::Pattern::Literal(literal) => Pattern::Literal(self.literal(literal)),
            syntax::Pattern::Tuple(parts) => Pattern::Tuple(each(self, parts)),
            syntax::Pattern::Dot(parts) => Pattern::Dot(each(self, parts)),
            syntax::Pattern::Sequence(items) => Pattern::Sequence(each(self, items), None, Box::new([])),
            syntax::Pattern::Concat(front, middle, back) => {
                let middle = Box::new(self.pattern_binding(*middle, only));
                Pattern::Sequence(each(self, front), Some(middle), each(self, back))
            }
            syntax::Pattern::Set(member) => {
                Pattern::Set(member.map(|member| Box::new(self.pattern_binding(member, only))))
            }
            syntax::Pattern::Both(a, b) => {
                Pattern::Both(Box::new([a, b].map(|&side| self.pattern_binding(side, only))))
            }
        }
    }

    pub(super) fn clauses(&mut self, body: BodyId, clauses: &[ClauseParts], mode: Mode) {
        let lowered: Box<[Clause]> =
            clauses.iter().map(|&clause| self.inside(body, |this| this.clause(clause, mode))).collect();
        let body = &mut self.draft(body).body;
        body.groups = clauses[0].0.iter().map(|group| group.len()).collect();
        body.index = index(&lowered);
        body.clauses = lowered;
    }

    fn clause(&mut self, (groups, result): ClauseParts, mode: Mode) -> Clause {
        let parameters = || groups.iter().flatten();
        parameters().for_each(|_| _ = self.new_slot());
        let mut patterns = Vec::new();
        for (slot, &pattern) in (0..).zip(parameters()) {
            match self.script[pattern] {
                syntax::Pattern::Wildcard => {}
                syntax::Pattern::Variable(symbol) => self.bind(Name::Symbol(symbol), slot),
                _ => patterns.push((slot, self.pattern(pattern))),
            }
        }
        Clause { patterns: patterns.into(), code: self.expr(result, mode) }
    }

    /// Defines one variable of `pattern = whole`, as a function of that pattern applied to the whole.
    pub(super) fn part(
        &mut self,
        body: BodyId,
        symbol: SymbolId,
        pattern: PatternId,
        whole: ExprId,
        global: bool,
    ) {
        let span = self.script.pattern_span(pattern);
        let selector = self.new_body(span);
        let patterns = self.inside(selector, |this| {
            let (argument, result) = (this.new_slot(), this.new_slot());
            [(argument, this.pattern_binding(pattern, Some((symbol, result))))]
        });
        let clause = Clause { patterns: patterns.into(), code: Code { op: Op::Local(1), span } };
        self.draft(selector).body.groups = Box::new([1]);
        self.draft(selector).body.clauses = Box::new([clause]);
        self.fill(body, |this| {
            let name = Name::Whole(whole);
            let whole = if global { Lazy::Global(this.global(name)) } else { Lazy::Local(this.local(name)) };
            Code { op: Op::Call(this.site(selector), Box::new([whole])), span }
        });
    }

    /// Lowers statements. The slot in a [`Source::Sequence`] is replaced by a new one for each generator.
    pub(super) fn statements(
        &mut self,
        statements: &[syntax::Statement],
        source: Source,
    ) -> Box<[Statement]> {
        let lower = |statement: &syntax::Statement| match *statement {
            syntax::Statement::Condition(condition) => Statement::Condition(self.value(condition)),
            syntax::Statement::Generator(pattern, values) => {
                let values = self.value(values);
                let source = match source {
                    Source::Sequence(_) => Source::Sequence(self.new_slot()),
                    set => set,
                };
                Statement::Generator(self.pattern(pattern), values, source)
            }
        };
        statements.iter().map(lower).collect()
    }
}

/// Indexes many clauses by the argument that the first of them looks at first.
fn index(clauses: &[Clause]) -> Option<Box<ClauseIndex>> {
    let (argument, first) = clauses[0].patterns.first()?;
    if clauses.len() < INDEXED_CLAUSES || head(first).is_none() {
        return None;
    }
    let mut index = ClauseIndex { argument: *argument, by_head: FxHashMap::default(), others: Vec::new() };
    for (number, clause) in (0..).zip(clauses) {
        match clause.patterns.iter().find(|(slot, _)| slot == argument).and_then(|(_, pattern)| head(pattern))
        {
            Some(head) => index.by_head.entry(head).or_default().push(number),
            None => index.others.push(number),
        }
    }
    Some(Box::new(index))
}

/// What every value that matches a pattern starts with.
fn head(pattern: &Pattern) -> Option<Datum> {
    match pattern {
        Pattern::Literal(head) | Pattern::Constructor(head) => Some(*head),
        Pattern::Dot(parts) => match parts[0] {
            Pattern::Literal(head) | Pattern::Constructor(head) => Some(head),
            _ => None,
        },
        _ => None,
    }
}
