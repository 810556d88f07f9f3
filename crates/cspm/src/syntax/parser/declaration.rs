//! Declarations, and recovery after one that does not parse.

use nom::Parser;
use nom::combinator::opt;
use nom::multi::separated_list1;
use nom::sequence::{delimited, preceded, separated_pair, terminated};

use super::annotation::signature;
use super::assertion::assertion;
use super::expression::expression;
use super::{Input, Parse, Parsed, Problem, binder, commas, expect, reference, token};
use crate::syntax::builtin::Import;
use crate::syntax::lexer::{Lexer, Output};
use crate::syntax::surface::{Declaration, Form, FormId, Ident, Module};
use crate::syntax::token::Kind;
use crate::syntax::{Code, Diagnostic, MAX_ERRORS, Span, include};

/// Where a list of declarations stands, which limits what it may hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::syntax) enum Level {
    Top,
    /// In a `Timed` section at the top level.
    Timed,
    Module,
    Let,
}

impl Level {
    /// The name of this level for an error message, if it forbids declarations that start with this token.
    fn forbids(self, first: Kind) -> Option<&'static str> {
        match (self, first) {
            (Self::Timed, Kind::Print) => Some("a `Timed` section"),
            (Self::Module, Kind::Print | Kind::Assert) => Some("a module"),
            (Self::Let, Kind::Print | Kind::Assert | Kind::Module | Kind::Instance)
            | (Self::Let, Kind::Channel | Kind::Datatype | Kind::Subtype | Kind::Nametype) => Some("a `let`"),
            _ => None,
        }
    }
}

pub(super) fn script(input: Input<'_>, level: Level) -> Parsed<'_, Vec<Declaration>> {
    declarations(input, level, Kind::End)
}

/// What stands between `let` and `within`, and that word.
pub(super) fn local_declarations(input: Input<'_>) -> Parsed<'_, Vec<Declaration>> {
    if input.kind() == Kind::Within {
        return Err(Problem::expected(input, "a definition"));
    }
    declarations(input, Level::Let, Kind::Within)
}

/// Declarations up to and including the token `close`.
fn declarations(mut input: Input<'_>, level: Level, close: Kind) -> Parsed<'_, Vec<Declaration>> {
    let mut list = Vec::new();
    loop {
        input = input.skip(Kind::Newline);
        if input.kind() == close {
            return Ok((input.next(), list));
        }
        if matches!(input.kind(), Kind::End | Kind::EndModule) && close != Kind::End {
            return Err(nom::Err::Failure(Problem::token(input, close)));
        }
        let earlier = list.len();
        let parsed = declaration(input, level, &mut list).and_then(|(rest, ())| match rest.kind() {
            kind if kind == close || kind == Kind::Newline || kind == Kind::End => Ok(rest),
            _ => Err(Problem::expected(rest, "an operator or the end of the line")),
        });
        let rest = match parsed {
            Ok(rest) => rest,
            Err(problem) if level == Level::Let => return Err(problem),
            Err(problem) => {
                let rest = recover(input, input.context.report(problem), close);
                list.truncate(earlier);
                list.push(unparsed(input, rest));
                rest
            }
        };
        if level != Level::Let {
            input.context.forms.borrow_mut().declarations.push(rest.since(input));
        }
        input = rest;
    }
}

/// The names from `start` up to `end`. Those in the place of a definition, a channel or a constructor are declared.
fn unparsed(start: Input<'_>, end: Input<'_>) -> Declaration {
    let (mut declared, mut used) = (Vec::new(), Vec::new());
    let (mut input, mut before, mut is_head) = (start, Kind::Newline, true);
    while input.at < end.at {
        match input.kind() {
            Kind::Name(name) => {
                let is_constructor =
                    start.kind() == Kind::Datatype && matches!(before, Kind::Define | Kind::Bar);
                let list = if is_head || is_constructor { &mut declared } else { &mut used };
                list.push(Ident { name, span: input.span() });
            }
            Kind::Channel | Kind::Datatype | Kind::Subtype | Kind::Nametype | Kind::Comma => {}
            _ => is_head = false,
        }
        (before, input) = (input.kind(), input.next());
    }
    Declaration::Unparsed(declared, used)
}

/// Skips a wrong declaration that began at `start`: up to a line after the token `at` that is indented no more.
fn recover(start: Input<'_>, at: u32, close: Kind) -> Input<'_> {
    let context = start.context;
    let column = |input: Input| context.sources.indentation(input.span());
    let given_up = context.errors.borrow().len() >= MAX_ERRORS;
    let mut input = start.next();
    let mut braces = i64::from(matches!(start.kind(), Kind::OpenBrace));
    let mut modules = i64::from(start.kind() == Kind::Module);
    while input.kind() != Kind::End {
        let stop = match input.kind() {
            Kind::Newline => modules <= 0 && column(input.next()) <= column(start),
            Kind::CloseBrace => close == Kind::CloseBrace && braces == 0 && column(input) <= column(start),
            kind => kind == close && modules == 0,
        };
        if stop && input.at >= at && !given_up {
            break;
        }
        braces += i64::from(input.kind() == Kind::OpenBrace) - i64::from(input.kind() == Kind::CloseBrace);
        modules += i64::from(input.kind() == Kind::Module) - i64::from(input.kind() == Kind::EndModule);
        input = input.next();
    }
    input
}

/// Adds one declaration to `list`.
fn declaration<'a>(start: Input<'a>, level: Level, list: &mut Vec<Declaration>) -> Parsed<'a, ()> {
    if let Some(place) = level.forbids(start.kind()) {
        let word = if start.kind() == Kind::Print { "print" } else { start.kind().spelling() };
        let error =
            Diagnostic::new(Code::Syntax, start.span(), format!("`{word}` is not allowed in {place}"));
        let unclosed = (level == Level::Let).then_some("is a `within` missing before this?");
        return Err(Problem::stated(start, unclosed.into_iter().fold(error, Diagnostic::note)));
    }
    let (input, declaration) = match (start.kind(), start.next().kind()) {
        (Kind::Name(_), Kind::Comma | Kind::HasType) => annotation(start)?,
        (Kind::Name(_), _) => return definition(start, list),
        _ => match keyword_declaration(start, level) {
            Some(parsed) => parsed?,
            None => return definition(start, list),
        },
    };
    list.push(declaration);
    Ok((input, ()))
}

#[inline(never)]
fn annotation(input: Input<'_>) -> Parsed<'_, Declaration> {
    separated_pair(commas(binder), expect(Kind::HasType), signature)
        .map(|(names, signature)| Declaration::Annotation(names, Box::new(signature)))
        .parse(input)
}

#[inline(never)]
fn keyword_declaration(start: Input<'_>, level: Level) -> Option<Parsed<'_, Declaration>> {
    let input = start.next();
    let defined = || terminated(binder, expect(Kind::Define));
    let alternatives = |name: fn(Input<'_>) -> Parsed<'_, Ident>| {
        separated_list1(token(Kind::Bar), (name, opt(preceded(token(Kind::Dot), expression))))
    };
    let import = |import| commas(binder).map(|names| Declaration::Import(import, names)).parse(input);
    Some(match start.kind() {
        Kind::Channel => (commas(binder), opt(preceded(token(Kind::Colon), expression)))
            .map(|(names, fields)| Declaration::Channel(names, fields))
            .parse(input),
        Kind::Datatype => {
            (defined(), alternatives(binder)).map(|(name, all)| Declaration::Datatype(name, all)).parse(input)
        }
        Kind::Subtype => (defined(), alternatives(reference))
            .map(|(name, all)| Declaration::Subtype(name, all))
            .parse(input),
        Kind::Nametype => {
            (defined(), expression).map(|(name, set)| Declaration::Nametype(name, set)).parse(input)
        }
        Kind::External => import(Import::External),
        Kind::Transparent => import(Import::Transparent),
        Kind::Assert => assertion.map(|assert| Declaration::Assert(Box::new(assert))).parse(input),
        Kind::Instance => (defined(), reference, optional_list)
            .map(|(name, module, arguments)| Declaration::Instance { name, module, arguments })
            .parse(input),
        Kind::Module => input.nested(module),
        Kind::Timed => start.nested(|start| timed(start, level)),
        Kind::Print => Ok((input, print(start))),
        _ => return None,
    })
}

fn optional_list(input: Input<'_>) -> Parsed<'_, Vec<FormId>> {
    opt(delimited(token(Kind::OpenRound), commas(expression), expect(Kind::CloseRound)))
        .map(Option::unwrap_or_default)
        .parse(input)
}

fn module(start: Input<'_>) -> Parsed<'_, Declaration> {
    let (input, (name, parameters)) = (binder, optional_list).parse(start)?;
    let (input, private) = declarations(input, Level::Module, Kind::Exports)?;
    let (input, public) = declarations(input, Level::Module, Kind::EndModule)?;
    Ok((
        input,
        Declaration::Module(Box::new(Module {
            name,
            parameters,
            private,
            public,
            length: (input.at - start.at) as usize,
        })),
    ))
}

fn timed(start: Input<'_>, level: Level) -> Parsed<'_, Declaration> {
    let (input, delay) =
        opt(delimited(token(Kind::OpenRound), expression, expect(Kind::CloseRound))).parse(start.next())?;
    let (input, ()) = expect(Kind::OpenBrace).parse(input.skip(Kind::Newline))?;
    let (input, body) =
        declarations(input, if level == Level::Top { Level::Timed } else { level }, Kind::CloseBrace)?;
    Ok((input, Declaration::Timed(start.span(), delay, body)))
}

/// Parses the rest of a `print` line as a text of its own, keeping any error from stopping the script.
fn print(input: Input<'_>) -> Declaration {
    let context = input.context;
    let text = context.sources.text(input.span())["print".len()..].trim_start();
    let span = Span { start: input.span().end - text.len() as u32, end: input.span().end };
    let (names, errors) = (&mut *context.names.borrow_mut(), &mut Vec::new());
    let mut out = Output { tokens: Default::default(), names, errors };
    Lexer::new(text, span.start).run(&mut out);
    let tokens = include::close(out.tokens, span.start);
    let parse = Parse { sources: context.sources, names, forms: &mut context.forms.borrow_mut(), errors };
    let value = parse.expression(&tokens).filter(|_| errors.is_empty());
    Declaration::Print(span, value.ok_or_else(|| Box::new(errors.swap_remove(0))))
}

/// Adds `left = right` to `list`, joining it to the function before if it is a further clause of that.
fn definition<'a>(start: Input<'a>, list: &mut Vec<Declaration>) -> Parsed<'a, ()> {
    let (input, (left, right)) = separated_pair(expression, expect(Kind::Define), expression).parse(start)?;
    let forms = input.context.forms.borrow();
    let mut head = left;
    while let Form::Call(function, _) = forms[head] {
        head = function;
    }
    if head == left {
        list.push(Declaration::Binding(left, right));
        return Ok((input, ()));
    }
    let Form::Name(name) = forms[head] else { return Err(Problem::expected(start, "a function's name")) };
    match list.last_mut() {
        Some(Declaration::Function(earlier, clauses))
            if earlier.name == name && input.context.sources.same_text(earlier.span, start.span()) =>
        {
            clauses.push((left, right));
        }
        _ => list.push(Declaration::Function(binder(start)?.1, vec![(left, right)])),
    }
    Ok((input, ()))
}
