//! Strings that are put together from others.

use ruff_python_ast as ast;

use super::{Evaluator, Scope, Value};

impl<'a> Evaluator<'a> {
    pub(super) fn formatted(&mut self, string: &'a ast::ExprFString, scope: Scope<'a>) -> Option<String> {
        let mut text = String::new();
        for part in &string.value {
            let ast::FStringPart::FString(part) = part else {
                text += &part.as_literal()?.value;
                continue;
            };
            for element in &part.elements {
                match element {
                    ast::InterpolatedStringElement::Literal(literal) => text += &literal.value,
                    ast::InterpolatedStringElement::Interpolation(hole) => {
                        match self.value(&hole.expression, scope) {
                            Value::Text(value) | Value::Number(value) if hole.format_spec.is_none() => {
                                text += &value
                            }
                            _ => return None,
                        }
                    }
                }
            }
        }
        Some(text)
    }
}

/// `template % values`, for `%s` and `%d`.
pub(super) fn interpolated(template: &str, values: &Value<'_>) -> Option<String> {
    let template = template.replace("%d", "%s");
    let (mut parts, values) = (template.split("%s"), values.texts()?);
    let mut text = parts.next()?.to_owned();
    for value in &values {
        text.extend([value, parts.next()?]);
    }
    parts.next().is_none().then_some(text)
}

/// `text.format(...)` or `text.join(...)`.
pub(super) fn method(
    text: &str,
    method: &str,
    arguments: &[Value<'_>],
    keywords: &[(String, Value<'_>)],
) -> Option<String> {
    if method == "join" {
        return Some(arguments.first()?.texts()?.join(text));
    }
    let (mut parts, mut in_turn) = (text.split('{'), arguments.iter());
    let mut filled = parts.next()?.to_owned();
    for part in parts {
        let (hole, rest) = part.split_once('}')?;
        let value = match hole.parse::<usize>() {
            _ if hole.is_empty() => in_turn.next(),
            Ok(number) => arguments.get(number),
            Err(_) => keywords.iter().find(|(key, _)| key == hole).map(|(_, value)| value),
        };
        let (Value::Text(value) | Value::Number(value)) = value? else { return None };
        filled.extend([value, rest]);
    }
    Some(filled)
}
