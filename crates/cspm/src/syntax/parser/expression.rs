//! Infix and postfix operators, by precedence climbing.

use nom::Parser;
use nom::combinator::opt;
use nom::multi::many0;
use nom::sequence::{preceded, terminated};

use super::operand::{arguments, operand, relation};
use super::{Input, Parsed, Problem, expect, token};
use crate::syntax::surface::{Field, Form, FormId, ProcessOp, Relation};
use crate::syntax::token::Kind;
use crate::syntax::{BinaryOp, ChainOp, Code, Diagnostic, MAX_NESTING, descend, too_deep};

/// How tightly an operator binds, the loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Power {
    Any,
    Both,
    Hide,
    Interleave,
    Parallel,
    InternalChoice,
    ExternalChoice,
    Interrupt,
    Sliding,
    Sequence,
    Prefix,
    Field,
    Dot,
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Length,
    Concat,
    Call,
}

/// What ends an expression.
#[derive(Clone, Copy)]
pub(super) struct Bound {
    /// Only operators that bind more tightly are taken.
    pub power: Power,
    /// Whether `>` closes a sequence.
    pub in_sequence: bool,
}

impl Bound {
    pub const OPEN: Self = Self { power: Power::Any, in_sequence: false };

    pub fn above(self, power: Power) -> Self {
        Self { power, ..self }
    }

    /// The parser of an expression with this end.
    pub fn expression<'a>(self) -> impl Fn(Input<'a>) -> Parsed<'a, FormId> + Copy {
        move |input| bounded(input, self)
    }
}

#[derive(Clone, Copy)]
enum Operator {
    Binary(BinaryOp),
    Chain(ChainOp),
    Compose,
    Other,
}

#[inline]
fn operator(kind: Kind, in_sequence: bool) -> Option<(Power, Operator)> {
    use Operator::{Binary, Chain, Compose, Other};
    Some(match kind {
        Kind::OpenRound | Kind::OpenRename => (Power::Call, Other),
        Kind::Caret => (Power::Concat, Binary(BinaryOp::Concat)),
        Kind::Star => (Power::Product, Binary(BinaryOp::Multiply)),
        Kind::Slash => (Power::Product, Binary(BinaryOp::Divide)),
        Kind::Percent => (Power::Product, Binary(BinaryOp::Modulo)),
        Kind::Plus => (Power::Sum, Binary(BinaryOp::Add)),
        Kind::Minus => (Power::Sum, Binary(BinaryOp::Subtract)),
        Kind::Equal => (Power::Comparison, Binary(BinaryOp::Equal)),
        Kind::NotEqual => (Power::Comparison, Binary(BinaryOp::NotEqual)),
        Kind::Less => (Power::Comparison, Binary(BinaryOp::Less)),
        Kind::LessOrEqual => (Power::Comparison, Binary(BinaryOp::LessOrEqual)),
        Kind::Greater if !in_sequence => (Power::Comparison, Binary(BinaryOp::Greater)),
        Kind::GreaterOrEqual => (Power::Comparison, Binary(BinaryOp::GreaterOrEqual)),
        Kind::And => (Power::And, Binary(BinaryOp::And)),
        Kind::Or => (Power::Or, Binary(BinaryOp::Or)),
        Kind::Dot => (Power::Dot, Other),
        Kind::Question | Kind::Bang | Kind::Dollar => (Power::Field, Other),
        Kind::Arrow | Kind::Ampersand => (Power::Prefix, Other),
        Kind::Semicolon => (Power::Sequence, Chain(ChainOp::Sequence)),
        Kind::Sliding => (Power::Sliding, Compose),
        Kind::Interrupt | Kind::OpenSyncInterrupt => (Power::Interrupt, Compose),
        Kind::ExternalChoice => (Power::ExternalChoice, Chain(ChainOp::ExternalChoice)),
        Kind::OpenSyncChoice => (Power::ExternalChoice, Compose),
        Kind::InternalChoice => (Power::InternalChoice, Chain(ChainOp::InternalChoice)),
        Kind::OpenParallel | Kind::OpenSquare => (Power::Parallel, Compose),
        Kind::Interleave => (Power::Interleave, Chain(ChainOp::Interleave)),
        Kind::Backslash | Kind::Project => (Power::Hide, Other),
        Kind::Both => (Power::Both, Other),
        _ => return None,
    })
}

/// An expression that reaches as far right as it can.
pub(super) fn expression(input: Input<'_>) -> Parsed<'_, FormId> {
    bounded(input, Bound::OPEN)
}

pub(super) fn bounded(input: Input<'_>, bound: Bound) -> Parsed<'_, FormId> {
    // Most expressions are one name.
    if let Kind::Name(name) = input.kind()
        && operator(input.next().kind(), bound.in_sequence).is_none_or(|(power, _)| power <= bound.power)
    {
        return input.next().finish(input, Form::Name(name));
    }
    let depth = &input.context.depth;
    if depth.get() >= MAX_NESTING {
        return Err(Problem::fatal(input, too_deep(input.span())));
    }
    depth.update(|depth| depth + 1);
    let parsed = descend(|| climb(input, bound));
    depth.update(|depth| depth - 1);
    parsed
}

fn climb(start: Input<'_>, bound: Bound) -> Parsed<'_, FormId> {
    let (mut input, mut left) = operand(start, bound)?;
    while let Some((power, operator)) = operator(input.kind(), bound.in_sequence)
        && power > bound.power
    {
        let inner = bound.above(power);
        let (rest, form) = match operator {
            Operator::Binary(op) => {
                bounded(input.next(), inner).map(|(rest, right)| (rest, Form::Binary(op, left, right)))
            }
            Operator::Chain(op) => {
                run(input, left, inner).map(|(rest, parts)| (rest, Form::Chain(op, parts)))
            }
            Operator::Compose => composition(input, left, inner),
            Operator::Other => other(input, left, inner),
        }?;
        if matches!(power, Power::Comparison | Power::Parallel) {
            stands_alone(rest, inner)?;
        }
        (input, left) = rest.finish(start, form)?;
    }
    Ok((input, left))
}

/// Refuses a second operator of the same precedence after one that does not associate.
pub(super) fn stands_alone(input: Input<'_>, bound: Bound) -> Parsed<'_, ()> {
    if operator(input.kind(), bound.in_sequence).is_none_or(|(power, _)| power != bound.power) {
        return Ok((input, ()));
    }
    let (message, note) = match bound.power {
        Power::Parallel => {
            ("parallel operators do not associate", "bracket one of them, as in `(P [|A|] Q) [|B|] R`")
        }
        _ => ("comparisons cannot be chained", "bracket one of them, or join them with `and`"),
    };
    Err(Problem::stated(input, Diagnostic::new(Code::Syntax, input.span(), message).note(note)))
}

/// `first`, and the operand after each repeat of the operator that comes next.
fn run(mut input: Input<'_>, first: FormId, bound: Bound) -> Parsed<'_, Box<[FormId]>> {
    let operator = input.kind();
    let mut parts = smallvec::SmallVec::<[FormId; 8]>::from_elem(first, 1);
    while input.kind() == operator {
        let (rest, part) = bounded(input.next(), bound)?;
        parts.push(part);
        input = rest;
    }
    Ok((input, parts.as_slice().into()))
}

fn other(input: Input<'_>, left: FormId, bound: Bound) -> Parsed<'_, Form> {
    let right = |power, form: fn(FormId, FormId) -> Form| {
        bounded(input.next(), bound.above(power)).map(|(rest, right)| (rest, form(left, right)))
    };
    match input.kind() {
        Kind::OpenRound => {
            arguments(input.next()).map(|(rest, arguments)| (rest, Form::Call(left, arguments)))
        }
        Kind::OpenRename => renaming(input.next(), left),
        Kind::Dot => run(input, left, bound).map(|(rest, parts)| (rest, Form::Dot(parts))),
        Kind::Ampersand => right(Power::Sequence, Form::Guard),
        // A set is never a process, so `P \ A [] Q` can only mean `(P \ A) [] Q`.
        Kind::Backslash => right(Power::Sequence, Form::Hide),
        Kind::Project => right(Power::Sequence, Form::Project),
        Kind::Both => right(Power::Both, Form::Both),
        _ => prefix(input, left, bound),
    }
}

#[inline(never)]
fn renaming(input: Input<'_>, process: FormId) -> Parsed<'_, Form> {
    if input.kind() == Kind::CloseRename {
        let nothing = Relation { pairs: Box::new([]), statements: Box::new([]) };
        return Ok((input.next(), Form::Rename(process, Box::new(nothing))));
    }
    let (input, first) = expression(input)?;
    let (input, pairs) = relation(input, first, Kind::From, Kind::CloseRename)?;
    Ok((input, Form::Rename(process, pairs)))
}

fn prefix(input: Input<'_>, event: FormId, bound: Bound) -> Parsed<'_, Form> {
    let (input, fields) = fields(input, bound.above(Power::Field))?;
    let (input, process) = bounded(input, bound.above(Power::Sequence))?;
    Ok((input, Form::Prefix(event, fields, process)))
}

/// The fields of a prefix, and its arrow.
#[inline(never)]
fn fields(input: Input<'_>, bound: Bound) -> Parsed<'_, Box<[Field]>> {
    if input.kind() == Kind::Arrow {
        return Ok((input.next(), Box::default()));
    }
    let value = bound.expression();
    let binding = |kind| preceded(token(kind), (value, opt(preceded(token(Kind::Colon), value))));
    let choice = binding(Kind::Dollar).map(|(pattern, set)| Field::Choose(pattern, set));
    let communication = (binding(Kind::Question).map(|(pattern, set)| Field::Input(pattern, set)))
        .or(preceded(token(Kind::Bang), value).map(Field::Output));
    let (input, (choices, communications)) = (many0(choice), many0(communication)).parse(input)?;
    if input.kind() == Kind::Dollar {
        let error = Diagnostic::new(
            Code::Syntax,
            input.span(),
            "every `$` field must come before the `?` and `!` fields",
        );
        return Err(Problem::stated(input, error));
    }
    let (input, ()) = expect(Kind::Arrow).parse(input)?;
    Ok((input, choices.into_iter().chain(communications).collect()))
}

fn composition(input: Input<'_>, left: FormId, bound: Bound) -> Parsed<'_, Form> {
    let (input, op) = process_operator(input)?;
    let (input, right) = bounded(input, bound)?;
    Ok((input, Form::Compose(op, left, right)))
}

#[inline(never)]
fn process_operator(start: Input<'_>) -> Parsed<'_, ProcessOp> {
    let (input, first) = match start.kind() {
        Kind::Sliding => return Ok((start.next(), ProcessOp::Sliding)),
        Kind::Interrupt => return Ok((start.next(), ProcessOp::Interrupt)),
        _ => expression(start.next())?,
    };
    let closed = |kind, op| expect(kind).parse(input).map(|(rest, ())| (rest, op));
    match (start.kind(), input.kind()) {
        (Kind::OpenSyncInterrupt, _) => {
            closed(Kind::CloseSyncInterrupt, ProcessOp::SynchronisingInterrupt(first))
        }
        (Kind::OpenSyncChoice, _) => closed(Kind::CloseSyncChoice, ProcessOp::SynchronisingChoice(first)),
        (Kind::OpenParallel, Kind::CloseException) => Ok((input.next(), ProcessOp::Exception(first))),
        (Kind::OpenParallel, _) => closed(Kind::CloseParallel, ProcessOp::Parallel(first)),
        (_, Kind::Bars) => terminated(expression, expect(Kind::CloseSquare))
            .map(|second| ProcessOp::Alphabetised(first, second))
            .parse(input.next()),
        (_, Kind::Link) => relation(input, first, Kind::Link, Kind::CloseSquare)
            .map(|(rest, links)| (rest, ProcessOp::Linked(links))),
        _ => Err(Problem::expected(input, "`||` or `<->`")),
    }
}
