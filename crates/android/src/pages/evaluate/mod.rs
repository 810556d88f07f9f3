//! What can be told of a Python expression without running it: constants, classes, their instances, and elements
//! of a screen. Where code can go several ways, the value is any of them.

mod annotation;
mod call;
mod text;
mod value;

use ruff_python_ast::{self as ast, Expr, Operator, StmtFunctionDef, UnaryOp};
use ruff_text_size::Ranged;

pub(super) use self::{call::bind, value::Value};
use super::{
    imports::{FileId, ModuleName},
    project::{Binding, ClassId, Project, each_binding, each_field, has_decorator, is_property},
    source::{each_statement, last_name},
};

/// How many expressions one question may look at, and how deeply, so that circular code gets an answer.
const STEPS: usize = 5_000;
const DEPTH: u32 = 48;

/// Where an expression stands.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scope<'a> {
    pub file: FileId,
    /// The class whose body or method it is in.
    pub owner: Option<ClassId>,
    /// The class of `self`: the owner, or one derived from it.
    pub receiver: Option<ClassId>,
    pub function: Option<&'a StmtFunctionDef>,
}

impl<'a> Scope<'a> {
    pub fn of(file: FileId) -> Self {
        Self { file, owner: None, receiver: None, function: None }
    }

    /// The body of a class, as a class derived from it sees it.
    pub fn of_class(project: &Project<'_>, owner: ClassId, receiver: ClassId) -> Self {
        Self { file: project.class(owner).file, owner: Some(owner), receiver: Some(receiver), function: None }
    }

    pub fn inside(self, function: &'a StmtFunctionDef) -> Self {
        Self { function: Some(function), ..self }
    }
}

/// Answers one question about a project.
pub(super) struct Evaluator<'a> {
    project: &'a Project<'a>,
    steps: usize,
    depth: u32,
    frames: Vec<call::Frame<'a>>,
}

impl<'a> Evaluator<'a> {
    pub fn new(project: &'a Project<'a>) -> Self {
        Self { project, steps: 0, depth: 0, frames: Vec::new() }
    }

    fn bounded(&mut self, step: impl FnOnce(&mut Self) -> Value<'a>) -> Value<'a> {
        if self.steps >= STEPS || self.depth >= DEPTH {
            return Value::Unknown;
        }
        self.steps += 1;
        self.depth += 1;
        let value = step(self);
        self.depth -= 1;
        value
    }

    pub fn value(&mut self, expression: &'a Expr, scope: Scope<'a>) -> Value<'a> {
        self.bounded(|this| match expression {
            Expr::NoneLiteral(_) => Value::None,
            Expr::BooleanLiteral(literal) => Value::Bool(literal.value),
            Expr::NumberLiteral(number) => {
                Value::Number(this.project.source(scope.file).text.content[number.range()].into())
            }
            Expr::StringLiteral(literal) => Value::Text(literal.value.to_str().into()),
            Expr::FString(string) => this.formatted(string, scope).map_or(Value::Unknown, Value::Text),
            Expr::List(ast::ExprList { elts, .. })
            | Expr::Tuple(ast::ExprTuple { elts, .. })
            | Expr::Set(ast::ExprSet { elts, .. }) => Value::List(this.values(elts, scope)),
            Expr::Dict(dict) => {
                Value::Dict(dict.items.iter().flat_map(|item| this.entries(item, scope)).collect())
            }
            Expr::Name(name) => this.name(&name.id, scope),
            Expr::Attribute(attribute) => this.dotted(attribute, scope),
            Expr::Subscript(item) => match (this.value(&item.value, scope), this.value(&item.slice, scope)) {
                (Value::Dict(items), wanted) => {
                    let may_be = |key: &String| !matches!(&wanted, Value::Text(wanted) if wanted != key);
                    Value::any_of(items.into_iter().filter(|(key, _)| may_be(key)).map(|(_, value)| value))
                }
                _ => Value::Unknown,
            },
            Expr::Await(ast::ExprAwait { value, .. }) | Expr::Named(ast::ExprNamed { value, .. }) => {
                this.value(value, scope)
            }
            Expr::Compare(_) | Expr::UnaryOp(ast::ExprUnaryOp { op: UnaryOp::Not, .. }) => {
                Value::Foreign("bool")
            }
            Expr::UnaryOp(ast::ExprUnaryOp { op: UnaryOp::USub, operand, .. }) => {
                match this.value(operand, scope) {
                    Value::Number(number) => Value::Number(format!("-{number}")),
                    _ => Value::Unknown,
                }
            }
            Expr::Call(call) => this.call(call, scope),
            Expr::If(choice) => {
                Value::any_of([this.value(&choice.body, scope), this.value(&choice.orelse, scope)])
            }
            Expr::BoolOp(choice) => Value::any_of(this.values(&choice.values, scope)),
            Expr::BinOp(sum) => match (this.value(&sum.left, scope), sum.op, this.value(&sum.right, scope)) {
                (Value::Text(left), Operator::Add, Value::Text(right)) => Value::Text(left + &right),
                (Value::Text(left), Operator::Mod, right) => {
                    text::interpolated(&left, &right).map_or(Value::Unknown, Value::Text)
                }
                (Value::List(left), Operator::Add, Value::List(right)) => Value::List([left, right].concat()),
                _ => Value::Unknown,
            },
            _ => Value::Unknown,
        })
    }

    /// The items of a list or the arguments of a call, with `*items` spread out.
    pub fn values(&mut self, expressions: &'a [Expr], scope: Scope<'a>) -> Vec<Value<'a>> {
        let spread = |expression: &'a Expr| match expression {
            Expr::Starred(starred) => match self.value(&starred.value, scope) {
                Value::List(items) => items,
                _ => vec![Value::Unknown],
            },
            _ => vec![self.value(expression, scope)],
        };
        expressions.iter().flat_map(spread).collect()
    }

    /// The keyword arguments of a call, with `**items` spread out.
    pub fn keywords(&mut self, arguments: &'a ast::Arguments, scope: Scope<'a>) -> Vec<(String, Value<'a>)> {
        let spread = |keyword: &'a ast::Keyword| match (&keyword.arg, self.value(&keyword.value, scope)) {
            (Some(name), value) => vec![(name.to_string(), value)],
            (None, Value::Dict(items)) => items,
            (None, _) => Vec::new(),
        };
        arguments.keywords.iter().flat_map(spread).collect()
    }

    fn entries(&mut self, item: &'a ast::DictItem, scope: Scope<'a>) -> Vec<(String, Value<'a>)> {
        match (item.key.as_ref().map(|key| self.value(key, scope)), self.value(&item.value, scope)) {
            (Some(Value::Text(key)), value) => vec![(key, value)],
            (Some(Value::Class(class)), value) => vec![(self.project.class_name(class).into(), value)],
            (None, Value::Dict(items)) => items,
            _ => Vec::new(),
        }
    }

    fn name(&mut self, name: &'a str, scope: Scope<'a>) -> Value<'a> {
        if let Some(function) = scope.function {
            match (name, scope.receiver) {
                ("self", Some(class)) => return Value::Object(class, None),
                ("cls", Some(class)) if has_decorator(function, "classmethod") => return Value::Class(class),
                _ => {}
            }
            let mut locals = Vec::new();
            each_statement(&function.body, |it| {
                each_binding(it, |local, to| locals.extend((local == name).then_some(to)))
            });
            if !locals.is_empty() {
                return Value::any_of(locals.into_iter().map(|binding| self.binding(binding, scope)));
            } else if function.parameters.includes(name) {
                return self.parameter(function, name, scope);
            }
        } else if let Some(owner) = scope.owner {
            match self.project.class(owner).members.get(name) {
                Some(&Binding::Value(value)) if last_name(value) != Some(name) => {
                    return self.value(value, scope);
                }
                Some(&Binding::Class(class)) => return Value::Class(class),
                _ => {}
            }
        }
        match self.global(scope.file, name) {
            Value::Unknown if !self.project.globals(scope.file).names.contains_key(name) => {
                self.undefined(name)
            }
            value => value,
        }
    }

    /// A name whose definition was not found. A class of that name is meant if the project has one.
    fn undefined(&self, name: &'a str) -> Value<'a> {
        self.project.class_named(name).map_or(Value::Foreign(name), Value::Class)
    }

    fn global(&mut self, file: FileId, name: &'a str) -> Value<'a> {
        let (modules, globals) = (&self.project.modules, self.project.globals(file));
        if let Some(&binding) = globals.names.get(name) {
            return self.binding(binding, Scope::of(file));
        }
        let starred =
            globals.starred.iter().rev().filter_map(|&module| modules.file(modules.resolve(file, module)?));
        let mut values = starred.map(|file| self.bounded(|this| this.global(file, name)));
        values.find(|value| !matches!(value, Value::Unknown)).unwrap_or(Value::Unknown)
    }

    pub fn binding(&mut self, binding: Binding<'a>, scope: Scope<'a>) -> Value<'a> {
        let modules = &self.project.modules;
        self.bounded(|this| match binding {
            Binding::Class(class) => Value::Class(class),
            Binding::Function(function) => Value::Function(function, scope.inside(function)),
            Binding::Value(value) => this.value(value, scope),
            Binding::Field(value, init) => this.value(value, scope.inside(init)),
            Binding::Module(name) => {
                modules.resolve(scope.file, name).map_or(Value::Foreign(name.dotted), Value::Module)
            }
            Binding::Imported(module, name) => {
                let module = modules.resolve(scope.file, module).map_or(Value::Unknown, Value::Module);
                match this.attribute(module, name) {
                    Value::Unknown => this.undefined(name),
                    value => value,
                }
            }
        })
    }

    /// An attribute as code spells it, which may tell more than the value of its object does.
    fn dotted(&mut self, attribute: &'a ast::ExprAttribute, scope: Scope<'a>) -> Value<'a> {
        let (project, name) = (self.project, attribute.attr.as_str());
        if let Expr::Call(call) = &*attribute.value
            && last_name(&call.func) == Some("super")
            && let Some((owner, class)) = scope.owner.zip(scope.receiver)
        {
            return self.member(class, project.inherited(class, owner, name), name);
        }
        let object = self.value(&attribute.value, scope);
        let is_unknown = matches!(object, Value::Unknown);
        match (object.each(|it| self.attribute(it, name)), last_name(&attribute.value), scope.function) {
            (Value::Unknown | Value::None, Some("self"), Some(method)) if &method.name != "__init__" => {
                let mut assigned = Vec::new();
                each_field(method, |field, value| assigned.extend((field == name).then_some(value)));
                Value::any_of(assigned.into_iter().map(|value| self.value(value, scope)))
            }
            // Pages reach each other through one object that holds them all, as in `self.app.cart`.
            (_, Some("app" | "application" | "pages" | "screens"), _) if is_unknown => project
                .only_class_with(name)
                .map_or(Value::Unknown, |it| self.attribute(Value::Object(it, None), name)),
            (value, ..) => value,
        }
    }

    fn member(&mut self, class: ClassId, found: Option<(ClassId, Binding<'a>)>, name: &str) -> Value<'a> {
        let Some((owner, binding)) = found else { return Value::Unknown };
        if matches!(binding, Binding::Value(Expr::Call(call)) if last_name(&call.func) == Some("auto")) {
            return Value::Text(name.to_lowercase());
        }
        match self.binding(binding, Scope::of_class(self.project, owner, class)) {
            Value::Function(function, scope) if is_property(function) => self.returned(function, scope),
            value => value,
        }
    }

    pub fn attribute(&mut self, value: Value<'a>, name: &'a str) -> Value<'a> {
        let project = self.project;
        match value {
            Value::Module(module) => {
                let submodule = project.modules.at(&module.join(name)).map(Value::Module);
                let is_defined = |&file: &FileId| {
                    let binding = project.globals(file).names.get(name);
                    submodule.is_none()
                        || !matches!(
                            binding,
                            None | Some(Binding::Imported(ModuleName { dotted: "", .. }, _))
                        )
                };
                match project.modules.file(module).filter(is_defined) {
                    Some(file) => self.global(file, name),
                    None => submodule.unwrap_or(Value::Unknown),
                }
            }
            Value::Class(class) | Value::Object(class, _) => {
                self.member(class, project.member(class, name), name)
            }
            Value::Foreign(_) => self.undefined(name),
            // A member of an enumeration stands for its value.
            Value::Text(_) if name == "value" => value,
            _ => Value::Unknown,
        }
    }
}
