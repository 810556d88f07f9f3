//! The text of an LTL formula, in ProB's syntax. The events in it are CSPm expressions.

use indexmap::{IndexMap, IndexSet};

use super::{Context, Parse};
use crate::syntax::lexer::{Lexer, Output};
use crate::syntax::surface::{Form, FormId};
use crate::syntax::token::Tokens;
use crate::syntax::{
    Code, Collection, Diagnostic, Fairness, Formula, FormulaId, Ltl, MAX_PROPOSITIONS, MAX_STRUCTURE_NESTING,
    Span, Steps, descend, include,
};

type Read<T = FormulaId> = Result<T, Diagnostic>;

/// The most operators in a formula, once the derived ones are written out.
const MAX_PARTS: usize = 2000;

/// Parses the formula that is written at `span`.
pub(super) fn formula(context: &Context<'_>, span: Span) -> Read<Ltl<FormId>> {
    let (parts, events, repeats) = Default::default();
    let mut reader =
        Reader { context, rest: context.sources.text(span), end: span.end, depth: 0, parts, events, repeats };
    let fairness = reader.premises();
    let root = reader.implication()?;
    if !reader.rest.trim().is_empty() {
        return Err(reader.error(Code::Syntax, "expected an operator or the end of the formula"));
    }
    let Reader { parts, events, repeats, .. } = reader;
    let eventualities = parts.iter().filter(|part| matches!(part, Formula::Until(..))).count();
    if events.len().max(eventualities) > MAX_PROPOSITIONS || parts.len() > MAX_PARTS {
        let message = format!(
            "a formula may have {MAX_PROPOSITIONS} events, {MAX_PROPOSITIONS} of `G`, `F`, `U`, `W` and `R`, and \
             about {} operators in all",
            MAX_PARTS / 4
        );
        return Err(Diagnostic::new(Code::TooLarge, span, message).note("split it into several assertions"));
    }
    Ok(Ltl {
        parts: parts.into_iter().collect(),
        root,
        events: events.into_values().collect(),
        repeats,
        fairness,
    })
}

struct Reader<'a> {
    context: &'a Context<'a>,
    rest: &'a str,
    /// The offset at which the formula ends.
    end: u32,
    depth: usize,
    parts: IndexSet<Formula>,
    /// The sets of events, by their text.
    events: IndexMap<&'a str, Steps<FormId>>,
    repeats: Vec<Steps<FormId>>,
}

impl<'a> Reader<'a> {
    fn offset(&self) -> u32 {
        self.end - self.rest.trim_start().len() as u32
    }

    fn error(&self, code: Code, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(code, Span { start: self.offset(), end: self.end }, message)
    }

    fn sees(&self, text: &str) -> bool {
        self.rest.trim_start().starts_with(text)
    }

    /// Passes over `text` if it comes next. Operators need no space between them, as in `GF`.
    fn eat(&mut self, text: &str) -> bool {
        self.rest.trim_start().strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, text: &str) -> Read<()> {
        if self.eat(text) { Ok(()) } else { Err(self.error(Code::Syntax, format!("expected `{text}`"))) }
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        if self.depth >= MAX_STRUCTURE_NESTING {
            return Err(
                self.error(Code::TooLarge, format!("a formula may nest {MAX_STRUCTURE_NESTING} deep"))
            );
        }
        self.depth += 1;
        let result = descend(|| read(self));
        self.depth -= 1;
        result
    }

    /// The fairness premises that the formula starts with, and their `=>`.
    fn premises(&mut self) -> Vec<Fairness<FormId>> {
        let mut all = Vec::new();
        loop {
            let (start, count) = (self.rest, all.len());
            if self.conjoined_premises(&mut all).is_err() || !self.eat("=>") {
                self.rest = start;
                all.truncate(count);
                return all;
            }
        }
    }

    fn conjoined_premises(&mut self, all: &mut Vec<Fairness<FormId>>) -> Read<()> {
        loop {
            if self.eat("(") {
                self.nested(|reader| reader.conjoined_premises(all))?;
                self.expect(")")?;
            } else {
                let is_strong = self.eat("S");
                if !is_strong {
                    self.expect("W")?;
                }
                let mut steps = None;
                if !self.eat("EF") {
                    self.expect("F")?;
                    self.expect("(")?;
                    steps = Some(self.steps()?.1);
                    self.expect(")")?;
                }
                all.push(Fairness { is_strong, steps });
            }
            if !self.eat("&") {
                return Ok(());
            }
        }
    }

    fn implication(&mut self) -> Read {
        let left = self.junction()?;
        let whole = if self.eat("=>") {
            let right = self.junction()?;
            self.implies(left, right)
        } else if self.eat("<=>") {
            let right = self.junction()?;
            let (forth, back) = (self.implies(left, right), self.implies(right, left));
            self.add(Formula::And(forth, back))
        } else {
            left
        };
        self.refuse_any(&["=>", "<=>"]).map(|()| whole)
    }

    /// Tools group some runs of operators in different ways, so those need brackets.
    fn refuse_any(&self, operators: &[&str]) -> Read<()> {
        match operators.iter().find(|operator| self.sees(operator)) {
            Some(operator) => {
                Err(self.error(Code::Syntax, format!("add brackets to show what this `{operator}` joins")))
            }
            None => Ok(()),
        }
    }

    fn junction(&mut self) -> Read {
        let mut left = self.binary()?;
        while self.eat("&") {
            let right = self.binary()?;
            left = self.add(Formula::And(left, right));
        }
        while self.eat("or") {
            let right = self.binary()?;
            left = self.or(left, right);
        }
        self.refuse_any(&["&"]).map(|()| left)
    }

    fn binary(&mut self) -> Read {
        const OPERATORS: [&str; 5] = ["U", "W", "R", "S", "T"];
        let left = self.unary()?;
        let Some(operator) = OPERATORS.into_iter().find(|operator| self.eat(operator)) else {
            return Ok(left);
        };
        let right = self.unary()?;
        self.refuse_any(&OPERATORS)?;
        Ok(match operator {
            "U" => self.add(Formula::Until(left, right)),
            "S" => self.add(Formula::Since(left, right)),
            "R" => self.dual(Formula::Until, left, right),
            "T" => self.dual(Formula::Since, left, right),
            _ => {
                let either = self.or(left, right);
                self.dual(Formula::Until, right, either)
            }
        })
    }

    fn unary(&mut self) -> Read {
        let Some(operator) = ["not", "G", "F", "X", "H", "O", "Y"].into_iter().find(|word| self.eat(word))
        else {
            return self.atom();
        };
        let operand = self.nested(Self::unary)?;
        Ok(self.apply(operator, operand))
    }

    fn apply(&mut self, operator: &str, operand: FormulaId) -> FormulaId {
        let truth = self.add(Formula::True);
        let falsity = self.not(truth);
        match operator {
            "G" => self.dual(Formula::Until, falsity, operand),
            "H" => self.dual(Formula::Since, falsity, operand),
            "F" => self.add(Formula::Until(truth, operand)),
            "O" => self.add(Formula::Since(truth, operand)),
            "X" => self.add(Formula::Next(operand)),
            "Y" => self.add(Formula::Previous(operand)),
            _ => self.not(operand),
        }
    }

    fn atom(&mut self) -> Read {
        if self.sees("WEF") || self.sees("SEF") {
            return Err(
                self.error(Code::Unsupported, "`WEF` and `SEF` must start the formula, as in `WEF => f`")
            );
        }
        if self.sees("{") || self.sees("sink") || self.sees("current") {
            return Err(self.error(Code::Unsupported, "`{…}`, `sink` and `current` are not supported"));
        }
        let words = ["(", "[", "true", "false", "deadlock", "deterministic", "controller", "e", "WF", "SF"];
        let Some(word) = words.into_iter().find(|word| self.eat(word)) else {
            return Err(self.error(Code::Syntax, "expected a formula, such as `[event]` or `e(event)`"));
        };
        let truth = self.add(Formula::True);
        match word {
            "true" => Ok(truth),
            "false" => Ok(self.not(truth)),
            "deadlock" if !self.sees("(") => Ok(self.add(Formula::Deadlock)),
            "(" => self.nested(Self::implication).and_then(|inner| self.expect(")").map(|()| inner)),
            "[" => self.event().and_then(|set| self.expect("]").map(|()| self.add(Formula::Takes(set)))),
            _ => {
                self.expect("(")?;
                let whole = if word.len() <= 2 { self.of_one_event(word) } else { self.of_events(word) }?;
                self.expect(")").map(|()| whole)
            }
        }
    }

    /// The argument of `e`, `WF` or `SF`.
    fn of_one_event(&mut self, word: &str) -> Read {
        let set = self.event()?;
        let enabled = self.add(Formula::Enables(set));
        if word == "e" {
            return Ok(enabled);
        }
        let taken = self.add(Formula::Takes(set));
        let mut twice = |outer, inner, operand| {
            let operand = self.apply(inner, operand);
            self.apply(outer, operand)
        };
        let owed = if word == "WF" { twice("F", "G", enabled) } else { twice("G", "F", enabled) };
        let served = twice("G", "F", taken);
        Ok(self.implies(owed, served))
    }

    /// The arguments of `deadlock`, `deterministic` or `controller`, which count the events that are enabled.
    fn of_events(&mut self, word: &str) -> Read {
        let truth = self.add(Formula::True);
        let (mut some, mut several) = (self.not(truth), self.not(truth));
        loop {
            let set = self.event()?;
            let enabled = self.add(Formula::Enables(set));
            let another = self.add(Formula::And(some, enabled));
            (some, several) = (self.or(some, enabled), self.or(several, another));
            if !self.eat(",") {
                break;
            }
        }
        let at_most_one = self.not(several);
        Ok(match word {
            "deadlock" => self.not(some),
            "deterministic" => at_most_one,
            _ => self.add(Formula::And(some, at_most_one)),
        })
    }

    fn event(&mut self) -> Read<usize> {
        let (text, steps) = self.steps()?;
        let (index, earlier) = self.events.insert_full(text, steps);
        self.repeats.extend(earlier);
        Ok(index)
    }

    /// The expression up to a comma or a closing bracket, as the set of all the events that start with it.
    fn steps(&mut self) -> Read<(&'a str, Steps<FormId>)> {
        let (start, rest, mut depth) = (self.offset(), self.rest.trim_start(), 0);
        let length = rest.find(|c| {
            depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
            depth < 0 || (depth == 0 && c == ',')
        });
        let text = rest[..length.unwrap_or(rest.len())].trim_end();
        let (names, forms) = (&mut *self.context.names.borrow_mut(), &mut *self.context.forms.borrow_mut());
        let mut errors = Vec::new();
        let mut out = Output { tokens: Tokens::default(), names, errors: &mut errors };
        let included = Lexer::new(text, start).run(&mut out);
        let tokens = include::close(out.tokens, start);
        let parse = Parse { sources: self.context.sources, names, forms, errors: &mut errors };
        let Some(event) = parse.expression(&tokens).filter(|_| included.is_none()) else {
            return Err(errors
                .into_iter()
                .next()
                .unwrap_or_else(|| self.error(Code::Syntax, "expected an event")));
        };
        self.rest = &rest[text.len()..];
        let closure = Form::Collection(Collection::Closure, [event].into(), [].into());
        let span = forms.span(event);
        Ok((text, Steps::In(forms.add(closure, span))))
    }

    fn add(&mut self, part: Formula) -> FormulaId {
        FormulaId::new(self.parts.insert_full(part).0)
    }

    fn not(&mut self, operand: FormulaId) -> FormulaId {
        match self.parts[operand.index()] {
            Formula::Not(inner) => inner,
            _ => self.add(Formula::Not(operand)),
        }
    }

    fn dual(
        &mut self,
        operator: fn(FormulaId, FormulaId) -> Formula,
        left: FormulaId,
        right: FormulaId,
    ) -> FormulaId {
        let part = operator(self.not(left), self.not(right));
        let part = self.add(part);
        self.not(part)
    }

    fn or(&mut self, left: FormulaId, right: FormulaId) -> FormulaId {
        self.dual(Formula::And, left, right)
    }

    fn implies(&mut self, left: FormulaId, right: FormulaId) -> FormulaId {
        let unless = self.not(left);
        self.or(unless, right)
    }
}
