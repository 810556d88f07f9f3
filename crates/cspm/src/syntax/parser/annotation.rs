//! The types that follow `::`.

use nom::Parser;
use nom::combinator::opt;
use nom::sequence::{delimited, preceded, separated_pair, terminated};

use super::{Input, Parsed, Problem, commas, expect, reference, token};
use crate::syntax::surface::{Ident, Signature};
use crate::syntax::token::Kind;
use crate::syntax::{Class, Code, Diagnostic};

type TypeExpr = crate::syntax::TypeExpr<Ident>;

pub(super) fn signature(input: Input<'_>) -> Parsed<'_, Signature> {
    let start = input;
    let two_names =
        |input: Input| matches!((input.kind(), input.next().kind()), (Kind::Name(_), Kind::Name(_)));
    let (input, constraints) = if two_names(input) {
        terminated(constraint, expect(Kind::Yields)).map(|only| vec![only]).parse(input)?
    } else if input.kind() == Kind::OpenRound && two_names(input.next()) {
        terminated(commas(constraint), (expect(Kind::CloseRound), expect(Kind::Yields)))
            .parse(input.next())?
    } else {
        (input, Vec::new())
    };
    let (input, body) = any_type(input)?;
    Ok((input, Signature { span: input.since(start), constraints, body }))
}

fn constraint(input: Input<'_>) -> Parsed<'_, (Class, Ident)> {
    let (rest, (class, variable)) = (reference, reference).parse(input)?;
    let name = &input.context.names.borrow()[class.name];
    match Class::ALL.into_iter().find(|class| class.name() == name) {
        Some(class) => Ok((rest, (class, variable))),
        None => {
            let error = Diagnostic::new(Code::Annotation, class.span, format!("unknown constraint `{name}`"));
            Err(Problem::stated(
                input,
                error.note("known are `Eq`, `Ord`, `Set`, `Complete` and `Yieldable`"),
            ))
        }
    }
}

fn any_type(input: Input<'_>) -> Parsed<'_, TypeExpr> {
    input.nested(|start| {
        let (input, left) = dotted(start)?;
        match (input.kind(), left) {
            (Kind::Yields, left) => after(input, |rest| TypeExpr::Needs(Box::new(left), rest)),
            (Kind::YieldsStar, TypeExpr::Name(fields)) => {
                after(input, |whole| TypeExpr::Extendable(fields, whole))
            }
            (Kind::Arrow, TypeExpr::Tuple(parameters)) => {
                after(input, |result| TypeExpr::Function(parameters, result))
            }
            (Kind::Arrow, _) => {
                let message = "a function's argument types go in round brackets, as in `(a) -> b`";
                Err(Problem::stated(input, Diagnostic::new(Code::Annotation, input.since(start), message)))
            }
            (_, TypeExpr::Tuple(items)) if items.is_empty() => Err(Problem::expected(input, "`->`")),
            (_, left) => Ok((input, left)),
        }
    })
}

/// Builds a type from the one after the next token.
fn after(input: Input<'_>, build: impl FnOnce(Box<TypeExpr>) -> TypeExpr) -> Parsed<'_, TypeExpr> {
    any_type(input.next()).map(|(rest, right)| (rest, build(Box::new(right))))
}

fn dotted(input: Input<'_>) -> Parsed<'_, TypeExpr> {
    let (input, left) = atom(input)?;
    let (input, right) = opt(preceded(token(Kind::Dot), nested_dotted)).parse(input)?;
    Ok((input, right.into_iter().fold(left, |left, right| TypeExpr::Dot(Box::new(left), Box::new(right)))))
}

fn nested_dotted(input: Input<'_>) -> Parsed<'_, TypeExpr> {
    input.nested(dotted)
}

fn atom(input: Input<'_>) -> Parsed<'_, TypeExpr> {
    let inside = |close| terminated(any_type, expect(close)).map(Box::new);
    match input.kind() {
        Kind::Name(_) => reference.map(TypeExpr::Name).parse(input),
        Kind::OpenBrace => inside(Kind::CloseBrace).map(TypeExpr::Set).parse(input.next()),
        Kind::Less => inside(Kind::Greater).map(TypeExpr::Sequence).parse(input.next()),
        Kind::OpenMap => separated_pair(nested_dotted, expect(Kind::Yields), inside(Kind::CloseMap))
            .map(|(key, value)| TypeExpr::Map(Box::new(key), value))
            .parse(input.next()),
        Kind::OpenRound if input.next().kind() == Kind::CloseRound => {
            Ok((input.next().next(), TypeExpr::Tuple(Vec::new())))
        }
        Kind::OpenRound => delimited(token(Kind::OpenRound), commas(any_type), expect(Kind::CloseRound))
            .map(TypeExpr::Tuple)
            .parse(input),
        _ => Err(Problem::expected(input, "a type")),
    }
}
