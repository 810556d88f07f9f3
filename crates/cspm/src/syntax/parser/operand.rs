//! What an expression can start with: atoms, brackets, prefix operators and replicated operators.

use nom::Parser;
use nom::combinator::{cond, opt};
use nom::multi::many0;
use nom::sequence::{delimited, preceded, separated_pair, terminated};
use smallvec::SmallVec;

use super::declaration::local_declarations;
use super::expression::{Bound, Power, bounded, expression, stands_alone};
use super::{Input, Parsed, Problem, commas, expect, token};
use crate::syntax::surface::{Form, FormId, Relation, ReplicatedOp, Statement};
use crate::syntax::token::Kind;
use crate::syntax::{ChainOp, Collection, Literal, UnaryOp};

pub(super) fn operand(start: Input<'_>, bound: Bound) -> Parsed<'_, FormId> {
    let input = start.next();
    let open = bound.above(Power::Any);
    let unary =
        |op, power| bounded(input, bound.above(power)).map(|(rest, value)| (rest, Form::Unary(op, value)));
    let (rest, form) = match start.kind() {
        Kind::Name(name) => Ok((input, Form::Name(name))),
        Kind::Literal(index) => {
            Ok((input, Form::Literal(start.context.tokens.literals[index as usize].clone())))
        }
        kind @ (Kind::True | Kind::False) => Ok((input, Form::Literal(Literal::Bool(kind == Kind::True)))),
        Kind::Wildcard => Ok((input, Form::Wildcard)),
        Kind::Minus => unary(UnaryOp::Negate, Power::Sum),
        Kind::Not => unary(UnaryOp::Not, Power::Not),
        Kind::Hash => unary(UnaryOp::Length, Power::Length),
        Kind::OpenRound => round(input),
        Kind::OpenBrace => collection(input, Collection::Set, Kind::CloseBrace),
        Kind::OpenClosure => collection(input, Collection::Closure, Kind::CloseClosure),
        Kind::Less => collection(input, Collection::Sequence, Kind::Greater),
        Kind::OpenMap => map(input),
        Kind::If => conditional(input, open),
        Kind::Let => local(input, open),
        Kind::Backslash => lambda(input, open),
        _ => replicated(start, open),
    }?;
    rest.finish(start, form)
}

/// `first`, and the expression after each comma that follows.
fn items(mut input: Input<'_>, first: FormId, bound: Bound) -> Parsed<'_, Box<[FormId]>> {
    let mut items = SmallVec::<[FormId; 8]>::from_elem(first, 1);
    while input.kind() == Kind::Comma {
        let (rest, item) = bounded(input.next(), bound)?;
        items.push(item);
        input = rest;
    }
    Ok((input, items.as_slice().into()))
}

/// The rest of a call, after its opening bracket.
pub(super) fn arguments(input: Input<'_>) -> Parsed<'_, Box<[FormId]>> {
    if input.kind() == Kind::CloseRound {
        return Ok((input.next(), Box::default()));
    }
    let (input, first) = expression(input)?;
    terminated(|input| items(input, first, Bound::OPEN), expect(Kind::CloseRound)).parse(input)
}

fn round(input: Input<'_>) -> Parsed<'_, Form> {
    let (input, first) = expression(input)?;
    if input.kind() == Kind::CloseRound {
        return Ok((input.next(), Form::Bracketed(first)));
    }
    terminated(|input| items(input, first, Bound::OPEN), expect(Kind::CloseRound))
        .map(Form::Tuple)
        .parse(input)
}

#[inline(never)]
fn collection(input: Input<'_>, collection: Collection, close: Kind) -> Parsed<'_, Form> {
    let bound = Bound { power: Power::Any, in_sequence: collection == Collection::Sequence };
    if input.kind() == close || input.kind() == Kind::Bar {
        let (input, statements) = qualifiers(input, bound, close)?;
        return Ok((input, Form::Collection(collection, Box::default(), statements)));
    }
    let (input, first) = bounded(input, bound)?;
    if input.kind() == Kind::Dots && collection != Collection::Closure {
        let input = input.next();
        let endless = input.kind() == close || input.kind() == Kind::Bar;
        let (input, last) = cond(!endless, bound.expression()).parse(input)?;
        let (input, statements) = qualifiers(input, bound, close)?;
        return Ok((input, Form::Range(collection, first, last, statements)));
    }
    let (input, items) = items(input, first, bound)?;
    let (input, statements) = qualifiers(input, bound, close)?;
    Ok((input, Form::Collection(collection, items, statements)))
}

/// Any `| statements`, and then a closing bracket.
fn qualifiers(input: Input<'_>, bound: Bound, close: Kind) -> Parsed<'_, Box<[Statement]>> {
    terminated(opt(preceded(token(Kind::Bar), |input| statements(input, bound))), expect(close))
        .map(Option::unwrap_or_default)
        .parse(input)
}

fn statements(input: Input<'_>, bound: Bound) -> Parsed<'_, Box<[Statement]>> {
    let source = preceded(token(Kind::From).or(token(Kind::Colon)), bound.expression());
    let statement = (bound.expression(), opt(source)).map(|(first, source)| match source {
        Some(source) => Statement::Generator(first, source),
        None => Statement::Condition(first),
    });
    commas(statement).map(Vec::into_boxed_slice).parse(input)
}

/// The rest of a renaming or of a list of links, after the left side of its first pair.
pub(super) fn relation(
    input: Input<'_>,
    first: FormId,
    arrow: Kind,
    close: Kind,
) -> Parsed<'_, Box<Relation>> {
    let (input, second) = preceded(expect(arrow), expression).parse(input)?;
    let pair = separated_pair(expression, expect(arrow), expression);
    let (input, more) = many0(preceded(token(Kind::Comma), pair)).parse(input)?;
    let (input, statements) = qualifiers(input, Bound::OPEN, close)?;
    Ok((input, Box::new(Relation { pairs: [(first, second)].into_iter().chain(more).collect(), statements })))
}

#[inline(never)]
fn map(input: Input<'_>) -> Parsed<'_, Form> {
    let entries = commas(separated_pair(expression, expect(Kind::Yields), expression));
    (token(Kind::CloseMap).map(|()| Vec::new()))
        .or(terminated(entries, expect(Kind::CloseMap)))
        .map(|entries| Form::Map(entries.into()))
        .parse(input)
}

#[inline(never)]
fn conditional(input: Input<'_>, bound: Bound) -> Parsed<'_, Form> {
    let (input, condition) = terminated(expression, expect(Kind::Then)).parse(input)?;
    let (input, yes) = terminated(expression, expect(Kind::Else)).parse(input)?;
    let (input, no) = bounded(input, bound)?;
    Ok((input, Form::If(condition, yes, no)))
}

#[inline(never)]
fn local(input: Input<'_>, bound: Bound) -> Parsed<'_, Form> {
    let (input, declarations) = local_declarations(input)?;
    let (input, body) = bounded(input, bound)?;
    Ok((input, Form::Let(declarations.into(), body)))
}

#[inline(never)]
fn lambda(input: Input<'_>, bound: Bound) -> Parsed<'_, Form> {
    separated_pair(commas(expression), expect(Kind::At), bound.expression())
        .map(|(parameters, body)| Form::Lambda(parameters.into(), body))
        .parse(input)
}

#[inline(never)]
fn replicated(start: Input<'_>, bound: Bound) -> Parsed<'_, Form> {
    let generators =
        |input| terminated(|input| statements(input, Bound::OPEN), expect(Kind::At)).parse(input);
    if start.kind() == Kind::Bars {
        let bound = bound.above(Power::Parallel);
        let alphabet = delimited(expect(Kind::OpenSquare), expression, expect(Kind::CloseSquare));
        let body = terminated(bound.expression(), |input| stands_alone(input, bound));
        return (generators, alphabet, body)
            .map(|(statements, alphabet, body)| {
                Form::Replicated(ReplicatedOp::Alphabetised(alphabet), statements, body)
            })
            .parse(start.next());
    }
    (replicated_operator, generators, bound.expression())
        .map(|(op, statements, body)| Form::Replicated(op, statements, body))
        .parse(start)
}

fn replicated_operator(start: Input<'_>) -> Parsed<'_, ReplicatedOp> {
    let input = start.next();
    let set = |close| terminated(expression, expect(close));
    match start.kind() {
        Kind::ExternalChoice => Ok((input, ReplicatedOp::Chain(ChainOp::ExternalChoice))),
        Kind::InternalChoice => Ok((input, ReplicatedOp::Chain(ChainOp::InternalChoice))),
        Kind::Interleave => Ok((input, ReplicatedOp::Chain(ChainOp::Interleave))),
        Kind::Semicolon => Ok((input, ReplicatedOp::Chain(ChainOp::Sequence))),
        Kind::OpenSyncChoice => {
            set(Kind::CloseSyncChoice).map(ReplicatedOp::SynchronisingChoice).parse(input)
        }
        Kind::OpenParallel => set(Kind::CloseParallel).map(ReplicatedOp::Parallel).parse(input),
        Kind::OpenSquare => {
            let (input, first) = expression(input)?;
            relation(input, first, Kind::Link, Kind::CloseSquare)
                .map(|(rest, links)| (rest, ReplicatedOp::Linked(links)))
        }
        _ => Err(Problem::expected(start, "an expression")),
    }
}
