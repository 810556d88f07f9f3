//! The classes that a type annotation names.

use ruff_python_ast::Expr;

use super::{Evaluator, Scope, Value};
use crate::pages::{project::Binding, source::last_name};

impl<'a> Evaluator<'a> {
    /// An instance of the class that an annotation names, as `A`, `"A"`, `A | None`, `Optional[A]` or an alias.
    pub(super) fn instance(&mut self, annotation: &'a Expr, scope: Scope<'a>) -> Value<'a> {
        self.bounded(|this| match annotation {
            Expr::BinOp(union) => {
                Value::any_of([&union.left, &union.right].map(|side| this.instance(side, scope)))
            }
            Expr::Tuple(members) => Value::any_of(members.iter().map(|member| this.instance(member, scope))),
            Expr::Subscript(generic) if last_name(&generic.value).is_some_and(is_transparent) => {
                this.instance(&generic.slice, scope)
            }
            Expr::Subscript(generic) => this.instance(&generic.value, scope),
            Expr::StringLiteral(literal) => this.quoted(literal.value.to_str().trim(), scope),
            Expr::Name(name) => this.named(&name.id, scope),
            _ => this.value(annotation, scope).each(object),
        })
    }

    fn quoted(&mut self, text: &'a str, scope: Scope<'a>) -> Value<'a> {
        let members = match text.split_once('[') {
            Some((head, inside)) if head.rsplit('.').next().is_some_and(is_transparent) => inside,
            _ => text,
        };
        let members = members.split('[').next().unwrap_or_default().split(['|', ',', ']']);
        Value::any_of(members.map(|member| self.named(member.trim(), scope)))
    }

    fn named(&mut self, dotted: &'a str, scope: Scope<'a>) -> Value<'a> {
        match (self.project.globals(scope.file).names.get(dotted), scope.receiver) {
            (Some(&Binding::Value(alias)), _) => self.instance(alias, Scope::of(scope.file)),
            (_, Some(class)) if dotted == "Self" => Value::Object(class, None),
            _ => {
                let mut names = dotted.split('.');
                let first = self.name(names.next().unwrap_or_default(), scope);
                names.fold(first, |value, name| self.attribute(value, name)).each(object)
            }
        }
    }
}

/// Whether a generic type stands for any of its arguments.
fn is_transparent(generic: &str) -> bool {
    matches!(generic, "Optional" | "Union" | "Annotated" | "Awaitable")
}

fn object(class: Value<'_>) -> Value<'_> {
    if let Value::Class(class) = class { Value::Object(class, None) } else { Value::Unknown }
}
