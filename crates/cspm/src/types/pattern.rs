//! The types of patterns and literals.

use super::checker::{Checker, Progress};
use super::table::{TypeId, Types};
use crate::syntax::{Class, Literal, Pattern, PatternId, Span, descend};

pub(super) fn literal(literal: &Literal) -> TypeId {
    match literal {
        Literal::Int(_) => TypeId::INT,
        Literal::Bool(_) => TypeId::BOOL,
        Literal::Char(_) => TypeId::CHAR,
        Literal::String(_) => TypeId::STRING,
    }
}

impl Checker<'_> {
    /// Infers the type of a pattern, and gives each of its variables a type.
    pub fn pattern(&mut self, pattern: PatternId) -> TypeId {
        match &self.program[pattern] {
            Pattern::Wildcard => self.table.fresh(),
            Pattern::Literal(constant) => literal(constant),
            Pattern::Constructor(symbol) => self.type_of_use(*symbol, self.program.pattern_span(pattern)),
            Pattern::Variable(symbol) => {
                let slot = &mut self.slots[symbol.index()];
                if std::mem::replace(&mut slot.progress, Progress::Started) == Progress::Unseen {
                    slot.ty = self.table.fresh();
                }
                slot.ty
            }
            _ => descend(|| self.compound_pattern(pattern)),
        }
    }

    fn compound_pattern(&mut self, pattern: PatternId) -> TypeId {
        let program = self.program;
        match &program[pattern] {
            Pattern::Tuple(items) => {
                let items: Types = items.iter().map(|&item| self.pattern(item)).collect();
                self.table.tuple(&items)
            }
            Pattern::Dot(parts) => {
                let types: Types = parts.iter().map(|&part| self.pattern(part)).collect();
                self.dotted(&types, |index| program.pattern_span(parts[index]))
            }
            Pattern::Sequence(items) => {
                let item = self.alike_patterns(items.iter());
                self.table.sequence(item)
            }
            Pattern::Concat(front, middle, back) => {
                let item = self.alike_patterns(front.iter().chain(back));
                let (whole, found) = (self.table.sequence(item), self.pattern(*middle));
                self.agree(whole, found, program.pattern_span(*middle));
                whole
            }
            Pattern::Set(member) => {
                // Matching a set by its size compares its members, so they need equality.
                let member = self.alike_patterns(member.iter());
                self.require(Class::Eq, member, program.pattern_span(pattern));
                self.table.set(member)
            }
            Pattern::Both(left, right) => self.alike_patterns([left, right].into_iter()),
            _ => self.pattern(pattern),
        }
    }

    fn alike_patterns<'p>(&mut self, mut patterns: impl Iterator<Item = &'p PatternId>) -> TypeId {
        let Some(&first) = patterns.next() else { return self.table.fresh() };
        let expected = self.pattern(first);
        for &pattern in patterns {
            let found = self.pattern(pattern);
            self.agree(expected, found, self.program.pattern_span(pattern));
        }
        expected
    }

    /// Checks a pattern against the value that it is to match.
    pub fn match_pattern(&mut self, pattern: PatternId, value: TypeId, span: Span) {
        let expected = self.pattern(pattern);
        let expected = self.evaluated(expected, self.program.pattern_span(pattern));
        self.receive(expected, value, span);
    }
}
