//! Decorators, known by their names whichever module they come from, and the keywords that they take.

use ruff_python_ast::{self as ast, Expr, helpers::map_callable};
use ruff_text_size::{Ranged, TextSize};

use super::{
    error::{Fault, Place},
    evaluate::{Evaluator, Scope, Value},
    project::Project,
    source::last_name,
};
use crate::route::{Arguments, Effects};

/// The decorators that mean something here.
const KNOWN: [&str; 5] = ["page_object", "entry_point", "go_to", "action", "device_action"];

/// The keywords that give flags.
const FLAG_KEYWORDS: [&str; 3] = ["requires", "sets", "clears"];

pub(super) struct Decorator<'a> {
    pub name: &'a str,
    pub arguments: Vec<Value<'a>>,
    pub keywords: Vec<(String, Value<'a>)>,
    text: &'a super::error::Text,
    start: TextSize,
}

impl<'a> Decorator<'a> {
    pub fn read(project: &'a Project<'a>, decorator: &'a ast::Decorator, scope: Scope<'a>) -> Self {
        let mut evaluator = Evaluator::new(project);
        let callee = map_callable(&decorator.expression);
        let name = match last_name(callee) {
            Some(name) if KNOWN.contains(&name) => name,
            written => match evaluator.value(callee, scope) {
                Value::Foreign(name) => name,
                Value::Function(function, _) => &function.name,
                Value::Class(class) => project.class_name(class),
                _ => written.unwrap_or_default(),
            },
        };
        let (arguments, keywords) = match &decorator.expression {
            Expr::Call(call) => {
                (evaluator.values(&call.arguments.args, scope), evaluator.keywords(&call.arguments, scope))
            }
            _ => Default::default(),
        };
        Self { name, arguments, keywords, text: &project.source(scope.file).text, start: decorator.start() }
    }

    pub fn place(&self) -> Place {
        self.text.place(self.start)
    }

    pub fn fault(&self, message: impl Into<String>) -> Fault {
        self.text.fault(self.start, message)
    }

    pub fn keyword(&self, name: &str) -> Option<&Value<'a>> {
        self.keywords.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    /// Whether it marks an action: by its name, or by changing flags under any other.
    pub fn is_action(&self) -> bool {
        let changes_flags = self.keyword("sets").or(self.keyword("clears")).is_some();
        matches!(self.name, "action" | "device_action") || changes_flags && !KNOWN.contains(&self.name)
    }

    /// Whether it has keywords, and all give flags.
    pub fn has_only_flags(&self) -> bool {
        !self.keywords.is_empty()
            && self.keywords.iter().all(|(key, _)| FLAG_KEYWORDS.contains(&key.as_str()))
    }

    pub fn effects(&self) -> Result<Effects, Fault> {
        effects(&self.keywords).map_err(|message| self.fault(message))
    }

    /// The values of `args` and `kwargs`.
    pub fn call_arguments(&self) -> Result<Arguments, Fault> {
        let mut arguments = Arguments::default();
        for (key, value) in self.keywords.iter().filter(|(key, _)| key == "args" || key == "kwargs") {
            match (key.as_str(), value.to_json()) {
                ("args", Some(serde_json::Value::Array(args))) => arguments.args = args,
                ("kwargs", Some(serde_json::Value::Object(kwargs))) => arguments.kwargs = kwargs,
                _ => {
                    return Err(
                        self.fault("`args` is a list of constants, and `kwargs` a dictionary of them")
                    );
                }
            }
        }
        Ok(arguments)
    }
}

/// The effects that keywords give. Flags that cannot be read are an error, as routes would be wrong without them.
pub(super) fn effects(keywords: &[(String, Value<'_>)]) -> Result<Effects, String> {
    let [requires, sets, clears] = FLAG_KEYWORDS.map(|name| {
        let Some((_, value)) = keywords.iter().find(|(key, _)| key == name) else { return Ok(Vec::new()) };
        value.texts().ok_or_else(|| {
            format!("`{name}` cannot be read without running the code: give a list of strings")
        })
    });
    Effects::new(&requires?, &sets?, &clears?)
}
