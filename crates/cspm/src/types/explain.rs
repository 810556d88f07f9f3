//! Error messages for types that do not unify.

use super::checker::Checker;
use super::display::Display;
use super::table::{Clash, Type, TypeId};
use crate::syntax::{Class, Code, Definition, Diagnostic, Span};

const TOO_LARGE: &str = "the type of this is too large to check";

impl Checker<'_> {
    /// Unifies the type found at `span` with the type expected there, and reports a failure.
    #[inline]
    pub fn agree(&mut self, expected: TypeId, found: TypeId, span: Span) -> bool {
        self.table.place = span;
        self.table
            .unify(expected, found)
            .map_err(|clash| self.report_clash(clash, Some((expected, found)), span))
            .is_ok()
    }

    /// As [`Self::agree`], for a value that a pattern or a function takes. Its dotted types are evaluated first.
    #[inline]
    pub fn receive(&mut self, expected: TypeId, found: TypeId, span: Span) -> bool {
        if expected == found {
            return true;
        }
        let (found, expected) = (self.evaluated(found, span), self.evaluated(expected, span));
        self.table.place = span;
        let outcome = self.table.splitting(false, |table| table.unify(expected, found));
        outcome.map_err(|clash| self.report_clash(clash, Some((expected, found)), span)).is_ok()
    }

    /// The type that results when each dot in a type has been evaluated (see `dots`).
    #[inline]
    pub fn evaluated(&mut self, ty: TypeId, span: Span) -> TypeId {
        self.table.place = span;
        let outcome = self.table.evaluate(ty);
        self.settle(outcome, span).map_or(TypeId::UNKNOWN, |()| ty)
    }

    pub fn require(&mut self, class: Class, ty: TypeId, span: Span) -> bool {
        self.table.place = span;
        let outcome = self.table.require(class, ty);
        self.settle(outcome, span).is_some()
    }

    /// Reports a clash that arose inside the expected and found types `whole`.
    #[cold]
    pub fn report_clash(&mut self, clash: Clash, whole: Option<(TypeId, TypeId)>, span: Span) {
        if self.has_given_up() {
            return;
        }
        let mut error = match clash {
            Clash::TooLarge if self.errors.iter().any(|error| error.message == TOO_LARGE) => return,
            Clash::TooLarge => Diagnostic::new(Code::TooLarge, span, TOO_LARGE),
            Clash::Differ(expected, found) => {
                self.mismatch(whole.unwrap_or((expected, found)), (expected, found), span)
            }
            Clash::Lacks(class, ty) => self.lack(class, ty, span),
            Clash::Infinite => {
                let (expected, found) = whole.unwrap_or_default();
                let [expected, found] = self.show([expected, found]);
                let error =
                    Diagnostic::new(Code::Type, span, "the type of this would have to contain itself");
                whole
                    .iter()
                    .fold(error, |error, _| error.note(format!("expected `{expected}`, found `{found}`")))
            }
            Clash::Split(ty) => {
                let [ty] = self.show([ty]);
                Diagnostic::new(
                    Code::Type,
                    span,
                    format!("a dotted pattern that starts with a variable cannot split a value of `{ty}`"),
                )
                .note("start the pattern with a channel or a constructor")
            }
        };
        if let Some(channel) = self.channel_taken_for_variable(span) {
            error.notes =
                vec![format!("`{channel}` is a channel, so a pattern matches it and does not bind it")];
        }
        self.report(error);
    }

    /// The name at `span`, if it names a channel and an earlier pattern of the current definition uses it.
    fn channel_taken_for_variable(&self, span: Span) -> Option<&str> {
        let (program, start) = (self.program, self.program[self.owner?].span);
        let name = program.sources().text(span);
        let mut constants = program.pattern_constants().filter(|&(_, place)| (start..=span).contains(&place));
        constants
            .any(|(symbol, _)| {
                *program[symbol].name == *name && matches!(program[symbol].definition, Definition::Channel(_))
            })
            .then_some(name)
    }

    pub fn show<const N: usize>(&mut self, types: [TypeId; N]) -> [String; N] {
        let mut display = Display::new(self.table, self.program, &types);
        types.map(|each| display.show(each))
    }

    fn mismatch(
        &mut self,
        mut whole: (TypeId, TypeId),
        mut part: (TypeId, TypeId),
        span: Span,
    ) -> Diagnostic {
        // When a dotted type cannot be evaluated, the error shows only the field that is wrong.
        if let Err(clash) = self.table.evaluate(whole.0).and_then(|()| self.table.evaluate(whole.1)) {
            if let Clash::Differ(field, given) = clash {
                part = (field, given);
            }
            whole = part;
        }
        let [expected, found, expected_part, found_part] = self.show([whole.0, whole.1, part.0, part.1]);
        let mut error = Diagnostic::new(Code::Type, span, format!("expected `{expected}`, found `{found}`"));
        if expected_part != expected && found_part != found && expected.len() + found.len() > 30 {
            error = error.note(format!("`{expected_part}` and `{found_part}` differ"));
        }
        error.notes.extend(self.hint(whole.0, whole.1).or_else(|| self.hint(part.0, part.1)));
        error
    }

    /// A hint at the mistake that usually gives this pair of expected and found types.
    fn hint(&mut self, expected: TypeId, found: TypeId) -> Option<String> {
        Some(match (self.table.resolve(expected).1, self.table.resolve(found).1) {
            (Type::Event | Type::Data(_), Type::Needs(..)) => {
                let (fields, _) = self.table.missing(found).ok()?;
                let lacking = self.table.dot(&fields);
                let [lacking] = self.show([lacking]);
                format!("it is incomplete: `.{lacking}` is missing; in a set, `{{| |}}` completes it")
            }
            (Type::Event | Type::Data(_), Type::Dot(first, _))
                if self.table.resolve(first).1 == self.table.resolve(expected).1 =>
            {
                "it has too many fields".into()
            }
            (Type::Proc, Type::Event) => {
                "an event needs `->` and a process after it, such as `STOP` or `SKIP`".into()
            }
            (Type::Event, Type::Proc) => {
                "`->` needs an event on its left; `;` runs one process after another".into()
            }
            (Type::Proc, Type::Function(..)) => "a function needs its arguments".into(),
            (Type::Set(_), Type::Needs(..)) => "`{| c |}` is the set of all that start with `c`".into(),
            (Type::Set(_), Type::Sequence(_)) => "`set(s)` turns a sequence into a set".into(),
            (Type::Sequence(_), Type::Set(_)) => "`seq(S)` turns a set into a sequence".into(),
            (Type::Rigid(_, variable), _) | (_, Type::Rigid(_, variable)) => {
                let name = &self.program[variable].name;
                let is_set =
                    self.program.globals().iter().map(|&symbol| &self.program[symbol]).any(|symbol| {
                        symbol.name == *name
                            && matches!(
                                symbol.definition,
                                Definition::Nametype(_) | Definition::Subtype(_) | Definition::Value(_)
                            )
                    });
                let because = if is_set { ", as only a datatype names a type" } else { "" };
                format!("in the annotation `{name}` is a type variable{because}, and stands for any type")
            }
            _ => return None,
        })
    }

    fn lack(&mut self, class: Class, ty: TypeId, span: Span) -> Diagnostic {
        let [name] = self.show([ty]);
        let message = match class {
            Class::Eq => format!("values of `{name}` cannot be compared"),
            Class::Ord => format!("values of `{name}` have no order"),
            Class::Set => format!("a value of `{name}` cannot be a member of a set or a key of a map"),
            Class::Complete => format!("expected a complete value, found `{name}`"),
            Class::Yieldable => format!("expected an event or a datatype's value, found `{name}`"),
        };
        let error = Diagnostic::new(Code::Constraint, span, message);
        match (self.table.resolve(ty).1, class) {
            (Type::Rigid(..), _) => error.note(format!("add `{} {name} =>` to the annotation", class.name())),
            (Type::Needs(..), Class::Complete) => {
                error.note("an input takes whole fields, and a field's set holds whole values")
            }
            _ => error,
        }
    }
}
