//! Assertions and their options.

use nom::Parser;
use nom::sequence::delimited;

use super::expression::{Bound, Power, expression};
use super::{Input, Parsed, Problem, commas, expect, ltl, reference, token};
use crate::syntax::surface::{Assert, Check, FormId};
use crate::syntax::token::{Claim, Kind, Tag};
use crate::syntax::{Code, Diagnostic, Span};

/// What follows `assert`.
pub(super) fn assertion(start: Input<'_>) -> Parsed<'_, Assert> {
    let negated = start.kind() == Kind::Not;
    let (input, subject) = expression(if negated { start.next() } else { start })?;
    let (mut input, check) = check(input)?;
    let mut options: Vec<(Tag, Vec<FormId>)> = Vec::new();
    while let Kind::Tag(tag) = input.kind() {
        let wrong =
            |message| Err(Problem::stated(input, Diagnostic::new(Code::Syntax, input.span(), message)));
        if matches!(tag, Tag::Claim(..)) {
            return wrong("an assertion makes one claim: give this one an `assert` of its own");
        }
        if options.iter().any(|(earlier, _)| std::mem::discriminant(earlier) == std::mem::discriminant(&tag))
        {
            return wrong("this option is given twice");
        }
        let (rest, sets) = option_sets(input.next(), tag)?;
        options.push((tag, sets));
        input = rest;
    }
    Ok((input, Assert { span: input.since(start), negated, subject, check, options }))
}

fn check(input: Input<'_>) -> Parsed<'_, Check> {
    match input.kind() {
        Kind::Refines(model) => {
            expression.map(|process| Check::RefinedBy(model, process)).parse(input.next())
        }
        Kind::Tag(Tag::Claim(Claim::HasTrace, model)) => trace
            .map(|events| Check::Claim(Claim::HasTrace, model, events))
            .parse(input.next().skip(Kind::Colon).skip(Kind::Newline)),
        Kind::Tag(Tag::Claim(claim, model)) => Ok((input.next(), Check::Claim(claim, model, Vec::new()))),
        Kind::Satisfies => temporal(input.next()),
        _ => Err(Problem::expected(
            input,
            "a refinement such as `[T=` or a property such as `:[deadlock free]`",
        )),
    }
}

/// What follows `|=`. A fault in the formula is an error of this assertion alone.
fn temporal(input: Input<'_>) -> Parsed<'_, Check> {
    let (input, logic) = reference(input)?;
    let (input, ()) = expect(Kind::Colon).parse(input)?;
    let (quoted, sources) = (input.span(), input.context.sources);
    if !matches!(input.kind(), Kind::Literal(_)) || !sources.text(quoted).starts_with('"') {
        return Err(Problem::expected(input, "a formula in double quotes"));
    }
    let formula = match sources.text(logic.span) {
        "LTL" => ltl::formula(input.context, Span { start: quoted.start + 1, end: quoted.end - 1 }),
        other => Err(Diagnostic::new(Code::Unsupported, logic.span, format!("{other} cannot be checked"))
            .note("the only temporal logic that is supported is LTL")),
    };
    Ok((input.next(), Check::Satisfies(logic, quoted, formula)))
}

fn trace(input: Input<'_>) -> Parsed<'_, Vec<FormId>> {
    let event = Bound { power: Power::Any, in_sequence: true }.expression();
    ((token(Kind::Less), token(Kind::Greater)).map(|_| Vec::new()))
        .or(delimited(expect(Kind::Less), commas(event), expect(Kind::Greater)))
        .parse(input)
}

/// The sets that follow an option.
fn option_sets(input: Input<'_>, option: Tag) -> Parsed<'_, Vec<FormId>> {
    let start = input.skip(Kind::Colon);
    let is_last = matches!(input.kind(), Kind::Newline | Kind::End | Kind::CloseBrace | Kind::Tag(_));
    match option {
        Tag::TauPriority => expression.map(|set| vec![set]).parse(start.skip(Kind::Newline)),
        Tag::Symmetry if !is_last => commas(expression).parse(start),
        _ => Ok((input, Vec::new())),
    }
}
