//! Why parsing stopped, and how to tell the user.

use nom::Err;
use nom::error::{ErrorKind, ParseError};

use super::input::{Context, Input};
use crate::syntax::token::{Kind, Token};
use crate::syntax::{Code, Diagnostic, MAX_ERRORS};

pub(super) struct Problem {
    /// The index of the token that was not understood.
    pub at: u32,
    cause: Cause,
}

enum Cause {
    Token(Kind),
    Expected(&'static str),
    Stated(Box<Diagnostic>),
}

impl Problem {
    pub fn token(input: Input, kind: Kind) -> Self {
        Self { at: input.at, cause: Cause::Token(kind) }
    }

    #[cold]
    pub fn expected(input: Input, what: &'static str) -> Err<Self> {
        Err::Failure(Self { at: input.at, cause: Cause::Expected(what) })
    }

    #[cold]
    pub fn stated(input: Input, error: Diagnostic) -> Err<Self> {
        Err::Failure(Self { at: input.at, cause: Cause::Stated(Box::new(error)) })
    }

    /// A problem after which the rest of the text is not read.
    #[cold]
    pub fn fatal(input: Input, error: Diagnostic) -> Err<Self> {
        let at = input.context.tokens.list.len() as u32 - 1;
        Err::Failure(Self { at, cause: Cause::Stated(Box::new(error)) })
    }
}

impl<'a> ParseError<Input<'a>> for Problem {
    fn from_error_kind(input: Input<'a>, _: ErrorKind) -> Self {
        Self { at: input.at, cause: Cause::Expected("something else") }
    }

    fn append(_: Input<'a>, _: ErrorKind, other: Self) -> Self {
        other
    }
}

impl Context<'_> {
    /// Records a problem, and gives the index of the token where it arose.
    pub fn report(&self, problem: Err<Problem>) -> u32 {
        let (Err::Error(problem) | Err::Failure(problem)) = problem else { return 0 };
        let at = problem.at as usize;
        let found = self.tokens.list[at];
        let mut errors = self.errors.borrow_mut();
        // An unexpected end of text after another error is usually caused by that error.
        let sequel = found.kind == Kind::Invalid || found.kind == Kind::End && !errors.is_empty();
        let error = match problem.cause {
            Cause::Stated(error) => Some(*error),
            _ if sequel => None,
            Cause::Token(kind) => Some(self.unexpected(at, &describe(kind))),
            Cause::Expected(what) => Some(self.unexpected(at, what)),
        };
        if errors.len() < MAX_ERRORS {
            errors.extend(error);
        }
        problem.at
    }

    fn unexpected(&self, at: usize, expected: &str) -> Diagnostic {
        let Token { kind, span } = self.tokens.list[at];
        let found = match kind {
            Kind::Newline | Kind::End | Kind::Print => describe(kind),
            _ => {
                let text = self.sources.text(span);
                format!("`{}`", &text[..text.floor_char_boundary(40)])
            }
        };
        let error = Diagnostic::new(Code::Syntax, span, format!("expected {expected}, found {found}"));
        self.hint(at).into_iter().fold(error, Diagnostic::note)
    }

    /// The likely cause of a syntax error at this token.
    fn hint(&self, at: usize) -> Option<String> {
        let list = &self.tokens.list;
        let kind = |at: usize| list.get(at).map_or(Kind::End, |token| token.kind);
        let before = at.wrapping_sub(1);
        let hint = match (kind(before), kind(at), kind(at + 1)) {
            (Kind::Name(name), ..) if &self.names.borrow()[name] == "include" => {
                "an include is written `include \"file.csp\"`"
            }
            (Kind::Name(name), Kind::Name(_), _)
                if matches!(kind(at.wrapping_sub(2)), Kind::Newline | Kind::End) =>
            {
                let keywords =
                    ["assert", "channel", "datatype", "include", "nametype", "subtype", "transparent"];
                let near = crate::text::nearest(&self.names.borrow()[name], keywords);
                return near.first().map(|keyword| format!("did you mean `{keyword}`?"));
            }
            (_, Kind::Newline, Kind::Minus | Kind::Less) => {
                "a line that starts with `-` or `<` begins a new declaration: end the line before with it instead"
            }
            (Kind::Greater, Kind::Newline, _) => "a line that ends in `>` does not run on",
            (Kind::Greater, Kind::Name(_) | Kind::Literal(_), _) | (_, Kind::Greater, Kind::Literal(_)) => {
                "inside a sequence, a comparison with `>` needs round brackets"
            }
            (_, Kind::From, Kind::Literal(_)) => "`<-` is one symbol: write `< -1` for a negative number",
            (_, Kind::GreaterOrEqual, _) | (Kind::GreaterOrEqual, Kind::Define, _) => {
                "`>=` is one symbol: put a space after the `>` that closes a sequence"
            }
            (_, Kind::Define, _) => {
                "`==` compares; if a new definition starts here, the one before it is unfinished"
            }
            (Kind::Wildcard, Kind::Name(_), _) => "a name starts with a letter",
            _ => return None,
        };
        Some(hint.into())
    }
}

fn describe(kind: Kind) -> String {
    match kind {
        Kind::Newline => "the end of the line".into(),
        Kind::End => "the end of the text".into(),
        Kind::Print => "a `print` statement".into(),
        _ => format!("`{}`", kind.spelling()),
    }
}
