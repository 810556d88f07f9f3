//! What a call returns: judged by the function's code if the project has it, and otherwise by its name and arguments.

use ruff_python_ast::{self as ast, Expr, Stmt, StmtFunctionDef};

use super::{Evaluator, Scope, Value, text};
use crate::pages::{
    project::{ClassId, has_decorator},
    selectors,
    source::{each_statement, last_name},
};

/// The prefixes of the names of functions that inspect a class and do not construct it.
const QUESTIONS: [&str; 5] = ["is_", "isinstance", "issubclass", "has_", "assert"];

/// A call that is being looked into, with the values of the parameters that it gives.
pub(super) struct Frame<'a> {
    function: &'a StmtFunctionDef,
    given: Vec<(String, Value<'a>)>,
}

/// The parameters that a call gives values to.
pub fn bind<'a>(
    function: &StmtFunctionDef,
    scope: Scope<'a>,
    arguments: &[Value<'a>],
    keywords: &[(String, Value<'a>)],
) -> Vec<(String, Value<'a>)> {
    let ast::Parameters { posonlyargs, args, vararg, .. } = &*function.parameters;
    let takes_self = scope.owner.is_some() && !has_decorator(function, "staticmethod");
    let names = posonlyargs.iter().chain(args).skip(usize::from(takes_self));
    let mut arguments = arguments.iter().cloned();
    let mut given: Vec<_> = names.map(|it| it.name().to_string()).zip(&mut arguments).collect();
    given.extend(vararg.as_ref().map(|rest| (rest.name.to_string(), Value::List(arguments.collect()))));
    given.extend_from_slice(keywords);
    given
}

impl<'a> Evaluator<'a> {
    pub(super) fn call(&mut self, call: &'a ast::ExprCall, scope: Scope<'a>) -> Value<'a> {
        let name = last_name(&call.func).unwrap_or_default();
        let arguments = self.values(&call.arguments.args, scope);
        let keywords = self.keywords(&call.arguments, scope);
        match (name, &arguments[..]) {
            ("dict", []) => return Value::Dict(keywords),
            ("dict", [Value::Dict(items)]) => return Value::Dict([items.clone(), keywords].concat()),
            ("cast", [_, value]) | ("list" | "tuple" | "set" | "frozenset", [value]) => return value.clone(),
            ("format" | "join", _) if let Value::Text(text) = self.receiver(call, scope) => {
                return text::method(&text, name, &arguments, &keywords).map_or(Value::Unknown, Value::Text);
            }
            _ => {}
        }
        let locator = selectors::of_call(name, &arguments, &keywords).map(Box::new);
        let result = self.value(&call.func, scope).each(|callee| match callee {
            Value::Class(class) => Value::Object(class, locator.clone()),
            Value::Function(function, scope) => self.enter(function, scope, &arguments, &keywords),
            // By custom a framework's `wait_for_page_to_load` returns its page.
            Value::Unknown if name.starts_with("wait") && locator.is_none() => Value::any_of(
                self.receiver(call, scope).classes().into_iter().map(|it| Value::Object(it, None)),
            ),
            _ => Value::Unknown,
        });
        let made = self.asked_for(name, arguments.iter().chain(keywords.iter().map(|(_, value)| value)));
        match (made, &result) {
            (Some(class), Value::Unknown) => Value::Object(class, None),
            // A factory is often annotated to return the base of all pages.
            (Some(class), Value::Object(base, _))
                if self.project.class(class).lineage[1..].contains(base) =>
            {
                Value::Object(class, None)
            }
            _ if locator.is_none() => result,
            _ if result.classes().is_empty() => locator.map_or(result, Value::Element),
            // A framework finds an element and wraps it in a class of its own.
            _ => result.each(|it| {
                if let Value::Object(class, _) = it { Value::Object(class, locator.clone()) } else { it }
            }),
        }
    }

    fn receiver(&mut self, call: &'a ast::ExprCall, scope: Scope<'a>) -> Value<'a> {
        call.func.as_attribute_expr().map_or(Value::Unknown, |method| self.value(&method.value, scope))
    }

    /// The class that a factory is asked for, as in `self.open(CartPage)` or `get_page("CartPage")`.
    fn asked_for<'v>(&self, name: &str, mut arguments: impl Iterator<Item = &'v Value<'a>>) -> Option<ClassId>
    where
        'a: 'v,
    {
        let class = arguments.find_map(|argument| match argument {
            Value::Class(class) => Some(*class),
            Value::Text(text) if name.to_lowercase().contains("page") => self.project.class_named(text),
            _ => None,
        });
        // While base classes are being looked up, no class has a lineage yet.
        class.filter(|&class| {
            !self.project.class(class).lineage.is_empty() && !QUESTIONS.iter().any(|it| name.starts_with(it))
        })
    }

    fn enter(
        &mut self,
        function: &'a StmtFunctionDef,
        scope: Scope<'a>,
        arguments: &[Value<'a>],
        keywords: &[(String, Value<'a>)],
    ) -> Value<'a> {
        let given = bind(function, scope, arguments, keywords);
        self.frames.push(Frame { function, given });
        let returned = self.returned(function, scope);
        self.frames.pop();
        returned
    }

    /// What a parameter was given, or else its default, or else an instance of what it is annotated with.
    pub(super) fn parameter(
        &mut self,
        function: &'a StmtFunctionDef,
        name: &str,
        scope: Scope<'a>,
    ) -> Value<'a> {
        let frame = self.frames.iter().rfind(|frame| std::ptr::eq(frame.function, function));
        let given = frame.and_then(|frame| frame.given.iter().find(|(key, _)| key == name));
        let (parameter, outside) = (function.parameters.find(name), Scope { function: None, ..scope });
        let value = match (given, parameter.and_then(|it| it.default.as_deref())) {
            (Some((_, value)), _) => {
                // Nested calls could otherwise double a value at each step.
                self.steps = self.steps.saturating_add(value.weight());
                value.clone()
            }
            // A constructor's arguments are not kept, so its defaults may not hold.
            (None, Some(default)) if &function.name != "__init__" => self.value(default, outside),
            _ => Value::Unknown,
        };
        let annotation: Option<&Expr> = parameter.and_then(|it| it.annotation());
        value.or_else(|| annotation.map_or(Value::Unknown, |annotation| self.instance(annotation, outside)))
    }

    /// What a function returns, or failing that what it is annotated to.
    pub fn returned(&mut self, function: &'a StmtFunctionDef, scope: Scope<'a>) -> Value<'a> {
        let mut values = Vec::new();
        each_statement(&function.body, |statement| {
            if let Stmt::Return(ast::StmtReturn { value: Some(value), .. }) = statement {
                values.push(self.value(value, scope));
            }
        });
        let returned = Value::any_of(values);
        let Some(annotation) = &function.returns else { return returned };
        match (self.instance(annotation, scope), returned) {
            (Value::Object(class, _), Value::Element(locator)) => Value::Object(class, Some(locator)),
            // The annotation may be more exact than a factory that gives the base of all pages.
            (Value::Object(class, _), Value::Object(base, None))
                if self.project.class(class).lineage.contains(&base) =>
            {
                Value::Object(class, None)
            }
            (_, returned) if !returned.classes().is_empty() => returned,
            (annotated, returned) => annotated.or_else(|| returned),
        }
    }
}
