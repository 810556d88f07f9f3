//! Reading written expressions as patterns.

use std::borrow::Cow;

use super::scope::Binding;
use super::{Resolver, Site};
use crate::syntax::surface::{Form, FormId, Ident};
use crate::syntax::{BinaryOp, Code, Collection, Diagnostic, Literal, Pattern, PatternId, Span, UnaryOp};

impl Resolver<'_> {
    /// Resolves a pattern, and binds its variables at `site`.
    pub(super) fn pattern(&mut self, form: FormId, site: Site) -> PatternId {
        let form = self.unbracketed(form);
        let span = self.forms.span(form);
        let pattern = match self.forms[form] {
            Form::Name(name) => self.name_pattern(Ident { name, span }, site),
            _ => self.deeper(span, |this| this.compound_pattern(form, site)).unwrap_or(Pattern::Wildcard),
        };
        self.add_pattern(pattern, span)
    }

    pub(super) fn patterns(&mut self, forms: &[FormId], site: Site) -> Box<[PatternId]> {
        forms.iter().map(|&form| self.pattern(form, site)).collect()
    }

    fn add_pattern(&mut self, pattern: Pattern, span: Span) -> PatternId {
        self.program.patterns.push((pattern, span));
        PatternId::new(self.program.patterns.len() - 1)
    }

    fn name_pattern(&mut self, ident: Ident, site: Site) -> Pattern {
        match self.find(ident.name) {
            Some(Binding::Label(symbol)) => {
                self.note_use(ident);
                Pattern::Constructor(self.mention(symbol))
            }
            Some(Binding::Wrong(placeholder)) => Pattern::Constructor(placeholder),
            None if self.names[ident.name].contains(':') => Pattern::Constructor(self.undefined(ident)),
            Some(_) if self.names[ident.name].contains(':') => self.wrong_pattern(
                ident.span,
                "a qualified name in a pattern must be a channel or a constructor",
            ),
            _ => Pattern::Variable(self.introduce(ident, Binding::Symbol, site)),
        }
    }

    fn compound_pattern(&mut self, form: FormId, site: Site) -> Pattern {
        let (forms, span) = (self.forms, self.forms.span(form));
        match &forms[form] {
            Form::Wildcard => Pattern::Wildcard,
            Form::Literal(literal) => Pattern::Literal(literal.clone()),
            Form::Unary(UnaryOp::Negate, number)
                if let Form::Literal(Literal::Int(number)) = forms[*number] =>
            {
                Pattern::Literal(Literal::Int(-number))
            }
            Form::Tuple(items) => Pattern::Tuple(self.patterns(items, site)),
            Form::Dot(parts) => Pattern::Dot(self.patterns(&self.dotted(parts), site)),
            Form::Both(left, right) => Pattern::Both(self.pattern(*left, site), self.pattern(*right, site)),
            Form::Binary(BinaryOp::Concat, ..) => self.concatenation(form, site),
            Form::Collection(Collection::Sequence, items, statements) if statements.is_empty() => {
                Pattern::Sequence(self.patterns(items, site))
            }
            Form::Collection(Collection::Set, items, statements) if statements.is_empty() => {
                match *self.patterns(items, site) {
                    [] => Pattern::Set(None),
                    [item] => Pattern::Set(Some(item)),
                    _ => self.wrong_pattern(span, "a set pattern has one member at most"),
                }
            }
            _ => self.wrong_pattern(span, "expected a pattern, found an expression"),
        }
    }

    fn concatenation(&mut self, form: FormId, site: Site) -> Pattern {
        let (mut front, mut middle, mut back) = (Vec::new(), None, Vec::new());
        let (forms, mut stack) = (self.forms, vec![form]);
        while let Some(part) = stack.pop() {
            let (part, span) = (self.unbracketed(part), forms.span(part));
            let known = if middle.is_none() { &mut front } else { &mut back };
            match &forms[part] {
                Form::Binary(BinaryOp::Concat, left, right) => stack.extend([*right, *left]),
                Form::Collection(Collection::Sequence, items, statements) if statements.is_empty() => {
                    known.extend(self.patterns(items, site));
                }
                Form::Literal(Literal::String(text)) => {
                    known.extend(
                        text.chars()
                            .map(|item| self.add_pattern(Pattern::Literal(Literal::Char(item)), span)),
                    );
                }
                _ => {
                    if middle.replace(self.pattern(part, site)).is_some() {
                        self.wrong_pattern(span, "only one part of a `^` pattern may be of unknown length");
                    }
                }
            }
        }
        match middle {
            Some(middle) => Pattern::Concat(front.into(), middle, back.into()),
            None => Pattern::Sequence(front.into()),
        }
    }

    fn wrong_pattern(&mut self, span: Span, message: &str) -> Pattern {
        self.report(Diagnostic::new(Code::Pattern, span, message));
        Pattern::Wildcard
    }

    /// Notes that the current definition depends on the constants of a pattern that was resolved before it.
    pub(super) fn mention_constants(&mut self, pattern: PatternId) {
        let mut stack = vec![pattern];
        while let Some(pattern) = stack.pop() {
            match &self.program[pattern] {
                &Pattern::Constructor(symbol) => _ = self.mention(symbol),
                Pattern::Tuple(parts) | Pattern::Dot(parts) | Pattern::Sequence(parts) => stack.extend(parts),
                Pattern::Concat(front, middle, back) => {
                    stack.extend(front.iter().chain([middle]).chain(back))
                }
                Pattern::Set(item) => stack.extend(item),
                Pattern::Both(left, right) => stack.extend([left, right]),
                Pattern::Wildcard | Pattern::Variable(_) | Pattern::Literal(_) => {}
            }
        }
    }

    #[inline]
    pub(super) fn unbracketed(&self, mut form: FormId) -> FormId {
        while let Form::Bracketed(inner) = self.forms[form] {
            form = inner;
        }
        form
    }

    /// The parts between dots, with any that are dotted themselves taken apart.
    pub(super) fn dotted<'p>(&self, parts: &'p [FormId]) -> Cow<'p, [FormId]> {
        if !parts.iter().any(|&part| matches!(self.forms[part], Form::Dot(_) | Form::Bracketed(_))) {
            return parts.into();
        }
        let (mut stack, mut flat): (Vec<_>, _) = (parts.iter().rev().copied().collect(), Vec::new());
        while let Some(part) = stack.pop() {
            match &self.forms[self.unbracketed(part)] {
                Form::Dot(inner) => stack.extend(inner.iter().rev().copied()),
                _ => flat.push(part),
            }
        }
        flat.into()
    }
}
