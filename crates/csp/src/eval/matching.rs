//! Matches values against patterns, evaluating no more of them than that takes.

use super::code::Pattern;
use super::datum::{Data, Datum};
use super::expr::Frame;
use super::value::{Value, expected};
use super::{Evaluator, Result};

impl Evaluator {
    #[inline]
    pub(super) fn matches(&mut self, pattern: &Pattern, value: Value, frame: Frame) -> Result<bool> {
        match pattern {
            Pattern::Wildcard => {}
            Pattern::Bind(slot) => self.stack[frame.at(*slot)] = value,
            _ => return self.matches_form(pattern, value, frame),
        }
        Ok(true)
    }

    fn matches_form(&mut self, pattern: &Pattern, value: Value, frame: Frame) -> Result<bool> {
        match pattern {
            Pattern::Wildcard | Pattern::Bind(_) => self.matches(pattern, value, frame),
            Pattern::Literal(constant) | Pattern::Constructor(constant) => {
                Ok(match self.evaluated(value)? {
                    Value::Int(value) => self.store.as_int(*constant) == Some(value),
                    Value::Data(datum) => datum == *constant,
                    _ => false,
                })
            }
            Pattern::Tuple(parts) => match self.evaluated(value)? {
                Value::Data(frozen) => self.matches_frozen_tuple(parts, frozen, frame),
                tuple => self.matches_parts(parts, &tuple, frame),
            },
            Pattern::Dot(parts) => match self.evaluated(value)? {
                Value::Data(datum) => self.matches_dots(parts, datum, frame),
                _ => Ok(false),
            },
            Pattern::Sequence(front, middle, back) => {
                self.matches_sequence((front, middle.as_deref(), back), value, frame)
            }
            Pattern::Set(member) => self.matches_set(member.as_deref(), value, frame),
            Pattern::Both(sides) => {
                Ok(self.matches(&sides[0], value.clone(), frame)? && self.matches(&sides[1], value, frame)?)
            }
            Pattern::Deep(deep) => self.deeper(|this| this.matches(&deep.0[0], value, frame)),
        }
    }

    /// Most generators take tuples from a set apart, so this is kept tight.
    #[inline]
    fn matches_frozen_tuple(&mut self, parts: &[Pattern], tuple: Datum, frame: Frame) -> Result<bool> {
        let values = self.store.parts(tuple, Datum::TUPLE).filter(|values| values.len() == parts.len());
        let values = values.ok_or_else(|| expected("a tuple"))?;
        let mut is_flat = true;
        for (part, &value) in parts.iter().zip(values) {
            match part {
                Pattern::Wildcard => {}
                Pattern::Bind(slot) => self.stack[frame.at(*slot)] = self.thaw(value),
                Pattern::Literal(constant) | Pattern::Constructor(constant) if is_flat => {
                    if value != *constant {
                        return Ok(false);
                    }
                }
                _ => is_flat = false,
            }
        }
        if is_flat { Ok(true) } else { self.matches_parts(parts, &Value::Data(tuple), frame) }
    }

    fn matches_parts(&mut self, parts: &[Pattern], tuple: &Value, frame: Frame) -> Result<bool> {
        for (index, part) in parts.iter().enumerate() {
            if !self.matches(part, self.tuple_part(tuple, index)?, frame)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn matches_set(&mut self, member: Option<&Pattern>, value: Value, frame: Frame) -> Result<bool> {
        let set = self.evaluated(value)?.into_set()?;
        let Some(member) = member else { return self.is_empty(&set) };
        if self.size(&set).map(|size| size.exact && size.bound != 1)? {
            return Ok(false);
        }
        match *self.list(&set)?.members() {
            [only] => self.matches(member, self.thaw(only), frame),
            _ => Ok(false),
        }
    }

    fn matches_sequence(
        &mut self,
        (front, middle, back): (&[Pattern], Option<&Pattern>, &[Pattern]),
        mut rest: Value,
        frame: Frame,
    ) -> Result<bool> {
        for pattern in front {
            let Some((item, next)) = self.uncons(rest)? else { return Ok(false) };
            if !self.matches(pattern, item, frame)? {
                return Ok(false);
            }
            rest = next;
        }
        let Some(middle) = middle else { return Ok(self.uncons(rest)?.is_none()) };
        if !back.is_empty() {
            let Some((between, last)) = self.split_last(rest, back.len())? else { return Ok(false) };
            for (pattern, item) in back.iter().zip(&last.0) {
                if !self.matches(pattern, item.shortcut(), frame)? {
                    return Ok(false);
                }
            }
            rest = between;
        }
        self.matches(middle, rest, frame)
    }

    /// A constructor opens the field that it matches, the last part takes all that remains, and any other part
    /// takes as many fields as it names.
    fn matches_dots(&mut self, parts: &[Pattern], datum: Datum, frame: Frame) -> Result<bool> {
        if let Pattern::Constructor(first) = parts[0]
            && let (head, _) = self.store.split(datum)
            && head != first
            && head != Datum::DOTS
        {
            return Ok(false);
        }
        // The fields still to be matched, the next one last.
        let mut rest: Data = self.store.items(&datum).iter().rev().copied().collect();
        if let ([_], false) = (&rest[..], matches!(parts[0], Pattern::Constructor(_))) {
            let (head, fields) = self.store.split(datum);
            if head.as_symbol().is_some() {
                rest = fields.iter().rev().copied().chain([head]).collect();
            }
        }
        for (index, part) in parts.iter().enumerate() {
            if let Pattern::Constructor(constructor) = part {
                match rest.pop().map(|field| self.store.split(field)) {
                    Some((head, fields)) if head == *constructor => rest.extend(fields.iter().rev().copied()),
                    _ => return Ok(false),
                }
                continue;
            }
            let taken = if index + 1 == parts.len() { rest.len().max(1) } else { width(part) };
            let Some(start) = rest.len().checked_sub(taken) else { return Ok(false) };
            rest[start..].reverse();
            let value = self.store.join(&rest[start..]);
            rest.truncate(start);
            if !self.matches(part, self.thaw(value), frame)? {
                return Ok(false);
            }
        }
        Ok(rest.is_empty())
    }
}

/// How many fields a part of a dotted pattern spans.
fn width(pattern: &Pattern) -> usize {
    match pattern {
        Pattern::Dot(parts) => {
            let plain = parts.iter().take_while(|part| !matches!(part, Pattern::Constructor(_)));
            (plain.count() + 1).min(parts.len())
        }
        Pattern::Both(sides) => width(&sides[0]).max(width(&sides[1])),
        Pattern::Deep(deep) => crate::syntax::descend(|| width(&deep.0[0])),
        _ => 1,
    }
}
