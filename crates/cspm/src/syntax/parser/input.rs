//! A position among the tokens, as nom's input, with the tables that parsing fills.

use std::cell::{Cell, RefCell};
use std::{iter, slice};

use super::{Parsed, Problem};
use crate::syntax::surface::{Form, FormId, Forms};
use crate::syntax::token::{Kind, Names, Token, Tokens};
use crate::syntax::{Code, Diagnostic, MAX_STRUCTURE_NESTING, SourceMap, Span, descend};

pub(super) struct Context<'a> {
    pub sources: &'a SourceMap,
    pub tokens: &'a Tokens,
    pub names: RefCell<Names>,
    pub forms: RefCell<Forms>,
    pub errors: RefCell<Vec<Diagnostic>>,
    /// How many expressions are open.
    pub depth: Cell<usize>,
    /// How many modules, `Timed` sections and types are open.
    pub structure_depth: Cell<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Input<'a> {
    pub context: &'a Context<'a>,
    /// The index of the next token, and of the last one, which is [`Kind::End`].
    pub at: u32,
    last: u32,
}

impl<'a> Input<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        Self { context, at: 0, last: context.tokens.list.len() as u32 - 1 }
    }

    #[inline]
    pub fn kind(self) -> Kind {
        self.context.tokens.list[self.at as usize].kind
    }

    #[inline]
    pub fn span(self) -> Span {
        self.context.tokens.list[self.at as usize].span
    }

    /// After the next token. The end is never passed.
    #[inline]
    pub fn next(self) -> Self {
        Self { at: (self.at + 1).min(self.last), ..self }
    }

    /// After any tokens of this kind.
    pub fn skip(mut self, kind: Kind) -> Self {
        while self.kind() == kind {
            self = self.next();
        }
        self
    }

    /// The text from `start` up to here.
    #[inline]
    pub fn since(self, start: Self) -> Span {
        start.span().to(self.context.tokens.list[self.at.saturating_sub(1) as usize].span)
    }

    /// A successful parse of a form that runs from `start` to this position.
    #[inline]
    pub fn finish(self, start: Self, form: Form) -> Parsed<'a, FormId> {
        Ok((self, self.context.forms.borrow_mut().add(form, self.since(start))))
    }

    /// Parses a module, a `Timed` section or a type. These trees are dropped recursively, so their nesting is
    /// limited.
    pub fn nested<T>(self, parser: impl FnOnce(Self) -> Parsed<'a, T>) -> Parsed<'a, T> {
        let depth = &self.context.structure_depth;
        if depth.get() >= MAX_STRUCTURE_NESTING {
            let message =
                format!("modules, `Timed` sections and types may nest at most {MAX_STRUCTURE_NESTING} deep");
            return Err(Problem::fatal(self, Diagnostic::new(Code::TooLarge, self.span(), message)));
        }
        depth.update(|depth| depth + 1);
        let parsed = descend(|| parser(self));
        depth.update(|depth| depth - 1);
        parsed
    }
}

impl<'a> nom::Input for Input<'a> {
    type Item = &'a Token;
    type Iter = slice::Iter<'a, Token>;
    type IterIndices = iter::Enumerate<Self::Iter>;

    fn input_len(&self) -> usize {
        (self.last - self.at) as usize
    }

    fn take(&self, count: usize) -> Self {
        Self { last: self.at + count as u32, ..*self }
    }

    fn take_from(&self, count: usize) -> Self {
        Self { at: self.at + count as u32, ..*self }
    }

    fn take_split(&self, count: usize) -> (Self, Self) {
        (self.take_from(count), self.take(count))
    }

    fn position<P: Fn(Self::Item) -> bool>(&self, predicate: P) -> Option<usize> {
        self.iter_elements().position(predicate)
    }

    fn iter_elements(&self) -> Self::Iter {
        self.context.tokens.list[self.at as usize..self.last as usize].iter()
    }

    fn iter_indices(&self) -> Self::IterIndices {
        self.iter_elements().enumerate()
    }

    fn slice_index(&self, count: usize) -> Result<usize, nom::Needed> {
        if count <= self.input_len() { Ok(count) } else { Err(nom::Needed::Unknown) }
    }
}
