//! One text to tokens. A line break becomes a token only where neither neighbour joins the lines.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_while};
use nom::character::complete::{alpha1, anychar, char, digit1, multispace0, none_of, space0, space1};
use nom::combinator::{map_opt, not, opt, value};
use nom::multi::fold_many0;
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

use super::token::{Claim, Kind, Names, Tag, Token, Tokens};
use super::{Code, Diagnostic, Literal, MAX_ERRORS, Span};
use crate::model::Model;
use crate::text::{UNDECODABLE, Undecodable};

type Lexed<'a, T> = IResult<&'a str, T, ()>;

/// An `include` line.
pub(super) struct Include<'a> {
    pub path: &'a str,
    pub span: Span,
}

/// Where tokens and errors go.
pub(super) struct Output<'a> {
    pub tokens: Tokens,
    pub names: &'a mut Names,
    pub errors: &'a mut Vec<Diagnostic>,
}

/// The part of a text that is still to be read.
pub(super) struct Lexer<'a> {
    rest: &'a str,
    /// The offset at which the text ends.
    end: u32,
    comments_as_in_fdr: bool,
}

/// Text that is no token: how much to skip, and what is wrong.
struct Fault {
    length: usize,
    message: String,
    note: Option<&'static str>,
}

impl<'a> Lexer<'a> {
    /// Reads `text`, which starts at the offset `base`.
    pub fn new(text: &'a str, base: u32) -> Self {
        Self { rest: text, end: base + text.len() as u32, comments_as_in_fdr: true }
    }

    fn offset(&self) -> u32 {
        self.end - self.rest.len() as u32
    }

    /// Appends tokens up to the next `include`, or to the end of the text.
    pub fn run(&mut self, out: &mut Output) -> Option<Include<'a>> {
        out.tokens.list.reserve(self.rest.len() / 3);
        let mut previous = Kind::Newline;
        while out.errors.len() < MAX_ERRORS {
            let gap = self.offset();
            let line_break = self.skip_blanks(out.errors);
            if self.rest.is_empty() {
                break;
            }
            let start = self.offset();
            let broken = line_break && !previous.joins_after();
            if self.rest.starts_with("include")
                && let Ok((rest, path)) = include(self.rest)
                && !path.contains(UNDECODABLE)
            {
                let span = Span { start, end: self.end - rest.len() as u32 };
                self.rest = &rest[line(rest).len()..];
                return Some(Include { path, span });
            }
            let kind = match token(self.rest, broken || previous == Kind::Newline, out) {
                Ok((rest, kind)) => {
                    self.rest = rest;
                    kind
                }
                Err(fault) => {
                    self.rest = &self.rest[fault.length..];
                    let error =
                        Diagnostic::new(Code::Syntax, Span { start, end: self.offset() }, fault.message);
                    out.errors.push(fault.note.into_iter().fold(error, Diagnostic::note));
                    Kind::Invalid
                }
            };
            if broken && !kind.joins_before() {
                out.tokens.list.push(Token { kind: Kind::Newline, span: Span { start: gap, end: gap } });
            }
            out.tokens.list.push(Token { kind, span: Span { start, end: self.offset() } });
            previous = kind;
        }
        None
    }

    /// Skips blanks and comments, and tells whether a line break among them counts.
    fn skip_blanks(&mut self, errors: &mut Vec<Diagnostic>) -> bool {
        let (mut before_comment, mut after_comment) = (false, false);
        loop {
            let length = match self.rest.as_bytes() {
                [b' ' | b'\t' | b'\r' | 0x0b | 0x0c, ..] => 1,
                [b'\n', ..] => {
                    after_comment = true;
                    1
                }
                [0xef, 0xbb, 0xbf, ..] => 3,
                [b'-', b'-', ..] => line(self.rest).len(),
                [b'{', b'-', ..] => {
                    before_comment |= std::mem::take(&mut after_comment);
                    self.comment_length(errors)
                }
                // A block comment swallows the breaks before it, which matters only where the line can go on.
                [b'(' | b'-' | b'<', ..] => return after_comment,
                _ => return before_comment || after_comment,
            };
            self.rest = &self.rest[length..];
        }
    }

    fn comment_length(&mut self, errors: &mut Vec<Diagnostic>) -> usize {
        // FDR skips the byte after each `-` or `{` in a comment, so that `--}` closes nothing. Its reading holds
        // until it leaves a comment open, which shows that the text was not written for it.
        if self.comments_as_in_fdr
            && let Some(length) = block_comment(self.rest, 2)
        {
            return length;
        }
        self.comments_as_in_fdr = false;
        block_comment(self.rest, 1).unwrap_or_else(|| {
            let span = Span { start: self.offset(), end: self.offset() + 2 };
            let error = Diagnostic::new(Code::Syntax, span, "this comment is never closed with `-}`");
            errors.push(error.note("`{-` always opens a comment: write `{ -1..1}` for a set"));
            self.rest.len()
        })
    }
}

/// Up to the next line feed.
fn line(text: &str) -> &str {
    text.split_once('\n').map_or(text, |(line, _)| line)
}

/// The length of the nested comment that `text` starts with, if it is closed. A `-` or `{` that is no part of
/// a bracket skips `step` bytes.
fn block_comment(text: &str, step: usize) -> Option<usize> {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 {
        let (change, length) = match text.as_bytes().get(at..)? {
            [b'-', b'}', ..] => (-1, 2),
            [b'{', b'-', ..] => (1, 2),
            [b'-' | b'{', ..] => (0, step),
            _ => (0, 1),
        };
        depth += change;
        at += length;
    }
    Some(at)
}

fn include(text: &str) -> Lexed<'_, &str> {
    let path = delimited(char('"'), take_till(|c| c == '"' || c == '\n'), char('"'));
    preceded((tag("include"), space0), path).parse(text)
}

/// Reads the token that `text` starts with. `first` says whether a declaration can start here.
#[inline]
fn token<'a>(text: &'a str, first: bool, out: &mut Output) -> Result<(&'a str, Kind), Fault> {
    let fault = |length, message: &str, note| Fault { length, message: message.into(), note };
    let mut literal = |(rest, literal)| {
        out.tokens.literals.push(literal);
        (rest, Kind::Literal(out.tokens.literals.len() as u32 - 1))
    };
    match text.as_bytes() {
        [b'a'..=b'z' | b'A'..=b'Z', ..] => {
            let (word, rest) = text.split_at(word_length(text.as_bytes()));
            if first && word == "print" && print_argument(rest).is_ok() {
                return Ok((&rest[line(rest).trim_end().len()..], Kind::Print));
            }
            Ok((rest, Kind::spelled(word.as_bytes()).unwrap_or_else(|| Kind::Name(out.names.intern(word)))))
        }
        [b'0'..=b'9', ..] => {
            let (rest, digits) = digit1::<_, ()>(text).unwrap_or_default();
            let too_large = |_| fault(digits.len(), "this number does not fit in 64 bits", None);
            Ok(literal((rest, Literal::Int(digits.parse().map_err(too_large)?))))
        }
        [b'\'', ..] => decodable(text, character(text).map_err(|_| {
            fault(1, "expected one character between single quotes", Some("a string takes double quotes"))
        })?).map(literal),
        [b'"', ..] => decodable(text, string(text)
            .map_err(|_| fault(line(text).len(), "this string is not closed on its line", None))?).map(literal),
        [b':', b'[', ..] => bracketed_tag(text).map(|(rest, tag)| (rest, Kind::Tag(tag))).map_err(|_| {
            let known = "known are `deadlock free`, `divergence free`, `livelock free`, `deterministic` and \
                 `has trace`, each with a model such as `[F]` or none, `tau priority`, `partial order reduce` and \
                 `symmetry reduce`";
            fault(line(text).trim_end().len(), "unknown property or option", Some(known))
        }),
        _ => symbol(text).ok_or_else(|| stray(text)),
    }
}

/// Refuses a literal at the start of `text` that holds bytes which are not text. They all decode alike, so
/// different literals would be equal.
fn decodable<'a>(text: &str, (rest, literal): (&'a str, Literal)) -> Result<(&'a str, Literal), Fault> {
    let length = text.len() - rest.len();
    if text[..length].contains(UNDECODABLE) {
        return Err(Fault { length, message: Undecodable::MESSAGE.into(), note: None });
    }
    Ok((rest, literal))
}

/// The length of the identifier that `text` starts with, taking in `A::B::x`.
fn word_length(text: &[u8]) -> usize {
    let mut at = 0;
    loop {
        at += text[at..].iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
        at += text[at..].iter().take_while(|&&byte| byte == b'\'').count();
        match text[at..] {
            [b':', b':', next, ..] if next.is_ascii_alphabetic() => at += 2,
            _ => return at,
        }
    }
}

/// What tells a `print` statement from a definition of the name `print`.
fn print_argument(text: &str) -> Lexed<'_, char> {
    preceded(space1, none_of("=:,\r\n")).parse(text)
}

#[inline]
fn symbol(text: &str) -> Option<(&str, Kind)> {
    let bytes = text.as_bytes();
    let longest = match bytes {
        // Here the bar belongs to a replicated operator.
        [b'(', b'|', b'|' | b'~', ..] => 1,
        // Some tools write hiding with the backslash escaped.
        [b'\\', b'\\', ..] => return Some((&text[2..], Kind::Backslash)),
        [b'[', b'A'..=b'Z', ..] if let Ok((rest, model)) = refines(text) => {
            return Some((rest, Kind::Refines(model)));
        }
        [_, next, ..] if next.is_ascii_punctuation() => 3,
        _ => 1,
    };
    (1..=longest)
        .rev()
        .find_map(|length| Kind::spelled(bytes.get(..length)?).map(|kind| (&text[length..], kind)))
}

fn refines(text: &str) -> Lexed<'_, Model> {
    delimited(char('['), model, char('=')).parse(text)
}

fn model(text: &str) -> Lexed<'_, Model> {
    map_opt(alpha1, |letters| Model::ALL.into_iter().find(|model| model.tag() == letters)).parse(text)
}

fn stray(text: &str) -> Fault {
    let found = text.chars().next().unwrap_or_default();
    let (message, note) = match found {
        UNDECODABLE => (Undecodable::MESSAGE.into(), None),
        _ if found.is_ascii_graphic() => (format!("unexpected character `{found}`"), None),
        _ if found.is_ascii() => (format!("unexpected control character U+{:04X}", found as u32), None),
        _ => (
            format!("unexpected character `{found}` (U+{:04X})", found as u32),
            Some("outside comments and strings, CSPm is written in ASCII"),
        ),
    };
    Fault { length: found.len_utf8(), message, note }
}

fn escape(text: &str) -> Lexed<'_, char> {
    let named = alt((value('\n', char('n')), value('\r', char('r')), value('\t', char('t')), anychar));
    preceded(char('\\'), named).parse(text)
}

fn character(text: &str) -> Lexed<'_, Literal> {
    delimited(char('\''), alt((escape, none_of("\n"))), char('\'')).map(Literal::Char).parse(text)
}

fn string(text: &str) -> Lexed<'_, Literal> {
    let contents = fold_many0(alt((escape, none_of("\"\n"))), String::new, |mut contents, next| {
        contents.push(next);
        contents
    });
    delimited(char('"'), contents, char('"')).map(|contents| Literal::String(contents.into())).parse(text)
}

/// `:[words [argument]]`, and the colon that may follow.
fn bracketed_tag(text: &str) -> Lexed<'_, Tag> {
    let words = take_while(|c: char| c.is_ascii_alphabetic() || c.is_ascii_whitespace() || c == '-');
    let argument = opt(delimited((char('['), space0), alpha1, (space0, char(']'))));
    let close = (multispace0, char(']'), opt(terminated(char(':'), not(char('[')))));
    map_opt(delimited(tag(":["), (words, argument), close), |(words, argument)| tag_of(words, argument))
        .parse(text)
}

fn tag_of(words: &str, argument: Option<&str>) -> Option<Tag> {
    let words: Vec<_> =
        words.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty()).collect();
    let claim = match (words.as_slice(), argument) {
        (["deadlock", "free"], _) => Claim::DeadlockFree,
        (["divergence" | "livelock", "free"], _) => Claim::DivergenceFree,
        (["deterministic"], _) => Claim::Deterministic,
        (["has", "trace"], _) => Claim::HasTrace,
        (["tau", "priority"] | ["tau", "priority", "over"], None) => return Some(Tag::TauPriority),
        (["symmetry", "reduce"], None) => return Some(Tag::Symmetry),
        (["partial", "order", "reduce"], None) => return Some(Tag::PartialOrder(None)),
        (["partial", "order", "reduce"], Some(mode)) => {
            return Some(Tag::PartialOrder(Some(Tag::MODES.iter().position(|&known| known == mode)? as u8)));
        }
        _ => return None,
    };
    Some(Tag::Claim(claim, argument.map(model).transpose().ok()?.map(|(_, model)| model)))
}
