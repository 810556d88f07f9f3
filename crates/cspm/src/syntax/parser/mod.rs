//! Tokens to the surface tree. `grammar/cspm.ebnf` states what is accepted.
//!
//! One token always decides between alternatives, so nothing backtracks: only [`token`] fails recoverably.

mod annotation;
mod assertion;
mod declaration;
mod expression;
mod input;
mod ltl;
mod operand;
mod problem;

use std::cell::RefCell;

use nom::combinator::cut;
use nom::multi::separated_list1;
use nom::sequence::terminated;
use nom::{Err, IResult, Parser};

pub(super) use self::declaration::Level;
use self::input::{Context, Input};
use self::problem::Problem;
use super::surface::{Assert, Declaration, FormId, Forms, Ident};
use super::token::{Kind, Names, Tokens};
use super::{Diagnostic, SourceMap};

type Parsed<'a, T> = IResult<Input<'a>, T, Problem>;

/// Parses whole texts into one table of forms. A result may come with errors, from which the parser has recovered.
pub(super) struct Parse<'a> {
    pub sources: &'a SourceMap,
    pub names: &'a mut Names,
    pub forms: &'a mut Forms,
    pub errors: &'a mut Vec<Diagnostic>,
}

impl Parse<'_> {
    pub fn declarations(self, tokens: &Tokens, level: Level) -> Option<Vec<Declaration>> {
        self.whole(tokens, |input| declaration::script(input, level))
    }

    pub fn expression(self, tokens: &Tokens) -> Option<FormId> {
        self.whole(tokens, expression::expression)
    }

    /// An assertion, with or without `assert`.
    pub fn assertion(self, tokens: &Tokens) -> Option<Assert> {
        self.whole(tokens, |input| assertion::assertion(input.skip(Kind::Assert)))
    }

    fn whole<T>(self, tokens: &Tokens, parser: impl Fn(Input<'_>) -> Parsed<'_, T>) -> Option<T> {
        self.forms.reserve(tokens.list.len());
        let context = Context {
            sources: self.sources,
            tokens,
            names: RefCell::new(std::mem::take(self.names)),
            forms: RefCell::new(std::mem::take(self.forms)),
            errors: RefCell::new(std::mem::take(self.errors)),
            depth: Default::default(),
            structure_depth: Default::default(),
        };
        let parsed = terminated(parser, expect(Kind::End)).parse(Input::new(&context));
        let parsed = parsed.map(|(_, parsed)| parsed).map_err(|problem| context.report(problem)).ok();
        *self.names = context.names.into_inner();
        *self.forms = context.forms.into_inner();
        *self.errors = context.errors.into_inner();
        parsed
    }
}

/// One token of this kind, if it is there.
fn token<'a>(kind: Kind) -> impl Fn(Input<'a>) -> Parsed<'a, ()> {
    move |input| {
        if input.kind() == kind {
            Ok((input.next(), ()))
        } else {
            Err(Err::Error(Problem::token(input, kind)))
        }
    }
}

/// One token of this kind, which has to be there.
fn expect<'a>(kind: Kind) -> impl Parser<Input<'a>, Output = (), Error = Problem> {
    cut(token(kind))
}

/// One or more items with commas between them.
fn commas<'a, T>(
    item: impl Parser<Input<'a>, Output = T, Error = Problem>,
) -> impl Parser<Input<'a>, Output = Vec<T>, Error = Problem> {
    separated_list1(token(Kind::Comma), item)
}

/// A name, which may be qualified.
fn reference(input: Input<'_>) -> Parsed<'_, Ident> {
    match input.kind() {
        Kind::Name(name) => Ok((input.next(), Ident { name, span: input.span() })),
        _ => Err(Problem::expected(input, "a name")),
    }
}

/// A name that is being declared.
fn binder(input: Input<'_>) -> Parsed<'_, Ident> {
    let (rest, ident) = reference(input)?;
    if input.context.names.borrow()[ident.name].contains(':') {
        return Err(Problem::expected(input, "a name without `::`"));
    }
    Ok((rest, ident))
}
