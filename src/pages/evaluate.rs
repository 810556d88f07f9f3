//! What can be told of a Python expression without running it: constants, classes, their instances, and elements
//! of a screen. Where code can go several ways, the value is any of them.

use std::path::Path;

use ruff_python_ast::{self as ast, Expr, Operator, Stmt, StmtFunctionDef};
use ruff_text_size::Ranged;

use super::{
    Locator,
    imports::{FileId, ModuleName},
    project::{Binding, ClassId, Project, each_binding, is_property},
    selectors,
    source::{each_statement, last_name},
};

/// How many expressions one question may look at, and how deeply, so that circular code gets an answer.
const STEPS: u32 = 5_000;
const DEPTH: u32 = 48;

#[derive(Clone, Debug)]
pub(super) enum Value<'a> {
    Unknown,
    None,
    Bool(bool),
    /// A number, as it was written.
    Number(String),
    Text(String),
    List(Vec<Value<'a>>),
    Dict(Vec<(String, Value<'a>)>),
    Module(&'a Path),
    Class(ClassId),
    /// An instance of a class, with what its constructor was told to find.
    Object(ClassId, Option<Box<Locator>>),
    /// Whatever the driver or a library makes of a locator.
    Element(Box<Locator>),
    /// A function, with the scope of its body.
    Function(&'a StmtFunctionDef, Scope<'a>),
    /// Something from outside the project, by its last name.
    Foreign(&'a str),
    AnyOf(Vec<Value<'a>>),
}

impl<'a> Value<'a> {
    fn any_of(values: impl IntoIterator<Item = Self>) -> Self {
        let mut known = Vec::new();
        for value in values {
            match value {
                Self::AnyOf(values) => known.extend(values),
                Self::Unknown | Self::None => {}
                value => known.push(value),
            }
        }
        if known.len() > 1 { Self::AnyOf(known) } else { known.pop().unwrap_or(Self::Unknown) }
    }

    fn each(self, mut map: impl FnMut(Self) -> Self) -> Self {
        match self {
            Self::AnyOf(values) => Self::any_of(values.into_iter().map(map)),
            value => map(value),
        }
    }

    /// The classes that it may be an instance of.
    pub fn classes(&self) -> Vec<ClassId> {
        match self {
            Self::Object(class, _) => vec![*class],
            Self::AnyOf(values) => values.iter().flat_map(Self::classes).collect(),
            _ => Vec::new(),
        }
    }

    /// A string, or the strings of a list.
    pub fn texts(&self) -> Option<Vec<String>> {
        match self {
            Self::None => Some(Vec::new()),
            Self::Text(text) | Self::Number(text) => Some(vec![text.clone()]),
            Self::Bool(value) => Some(vec![value.to_string()]),
            Self::List(items) => Some(items.iter().map(Self::texts).collect::<Option<Vec<_>>>()?.concat()),
            _ => None,
        }
    }

    pub fn to_json(&self) -> Option<serde_json::Value> {
        match self {
            Self::None => Some(serde_json::Value::Null),
            Self::Bool(value) => Some((*value).into()),
            Self::Number(text) => serde_json::from_str(text).ok(),
            Self::Text(text) => Some(text.as_str().into()),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Dict(items) => {
                items.iter().map(|(key, item)| Some((key.clone(), item.to_json()?))).collect()
            }
            _ => None,
        }
    }
}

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
    steps: u32,
    depth: u32,
}

impl<'a> Evaluator<'a> {
    pub fn new(project: &'a Project<'a>) -> Self {
        Self { project, steps: 0, depth: 0 }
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
            Expr::Attribute(attribute) => {
                this.value(&attribute.value, scope).each(|it| this.attribute(it, &attribute.attr))
            }
            Expr::Call(call) => this.call(call, scope),
            Expr::If(choice) => {
                Value::any_of([this.value(&choice.body, scope), this.value(&choice.orelse, scope)])
            }
            Expr::BoolOp(choice) => Value::any_of(this.values(&choice.values, scope)),
            Expr::BinOp(sum) => match (this.value(&sum.left, scope), sum.op, this.value(&sum.right, scope)) {
                (Value::Text(left), Operator::Add, Value::Text(right)) => Value::Text(left + &right),
                (Value::Text(left), Operator::Mod, Value::Text(right)) => {
                    Value::Text(left.replacen("%s", &right, 1))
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

    fn formatted(&mut self, string: &'a ast::ExprFString, scope: Scope<'a>) -> Option<String> {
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

    fn name(&mut self, name: &'a str, scope: Scope<'a>) -> Value<'a> {
        if let Some(function) = scope.function {
            match (name, scope.receiver) {
                ("self", Some(class)) => return Value::Object(class, None),
                ("cls", Some(class)) => return Value::Class(class),
                _ => {}
            }
            let mut locals = Vec::new();
            each_statement(&function.body, |it| {
                each_binding(it, |local, to| locals.extend((local == name).then_some(to)))
            });
            if !locals.is_empty() || function.parameters.includes(name) {
                return Value::any_of(locals.into_iter().map(|binding| self.binding(binding, scope)));
            }
        } else if let Some(owner) = scope.owner
            && let Some(&Binding::Value(value)) = self.project.class(owner).members.get(name)
            && last_name(value) != Some(name)
        {
            return self.value(value, scope);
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
                let Some((owner, binding)) = project.member(class, name) else { return Value::Unknown };
                match self.binding(binding, Scope::of_class(project, owner, class)) {
                    Value::Function(function, scope) if is_property(function) => {
                        self.returned(function, scope)
                    }
                    value => value,
                }
            }
            Value::Foreign(_) => self.undefined(name),
            // A member of an enumeration stands for its value.
            Value::Text(_) if name == "value" => value,
            _ => Value::Unknown,
        }
    }

    fn call(&mut self, call: &'a ast::ExprCall, scope: Scope<'a>) -> Value<'a> {
        let callee = self.value(&call.func, scope);
        let name = last_name(&call.func).unwrap_or_default();
        let (arguments, keywords) =
            (self.values(&call.arguments.args, scope), self.keywords(&call.arguments, scope));
        match (name, &arguments[..]) {
            ("dict", []) => return Value::Dict(keywords),
            ("dict", [Value::Dict(items)]) => return Value::Dict([items.clone(), keywords].concat()),
            ("cast", [_, value]) | ("list" | "tuple" | "set" | "frozenset", [value]) => return value.clone(),
            ("super", _) => {
                let parent = scope.owner.and_then(|owner| self.project.class(owner).lineage.get(1));
                return parent.map_or(Value::Unknown, |&parent| Value::Object(parent, None));
            }
            _ => {}
        }
        let locator = selectors::of_call(name, &arguments, &keywords).map(Box::new);
        let result = callee.each(|callee| match callee {
            Value::Class(class) => Value::Object(class, locator.clone()),
            Value::Function(function, scope) => self.returned(function, scope),
            _ => Value::Unknown,
        });
        if !result.classes().is_empty() {
            return result;
        }
        // A factory, as in `self.open(CartPage)` or `get_page("CartPage")`.
        let made = arguments.iter().find_map(|argument| match argument {
            Value::Class(class) if name != "isinstance" => Some(*class),
            Value::Text(text) if name.to_lowercase().contains("page") => self.project.class_named(text),
            _ => None,
        });
        made.map(|class| Value::Object(class, None)).or(locator.map(Value::Element)).unwrap_or(result)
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
        let Some(annotation) = function.returns.as_ref().filter(|_| returned.classes().is_empty()) else {
            return returned;
        };
        match (self.instance(annotation, scope), returned) {
            (Value::Object(class, _), Value::Element(locator)) => Value::Object(class, Some(locator)),
            (Value::Unknown, returned) => returned,
            (annotated, _) => annotated,
        }
    }

    /// An instance of the class that an annotation names, as `A`, `"A"`, `A | None` or `Optional[A]`.
    fn instance(&mut self, annotation: &'a Expr, scope: Scope<'a>) -> Value<'a> {
        let object =
            |value| if let Value::Class(class) = value { Value::Object(class, None) } else { Value::Unknown };
        self.bounded(|this| match annotation {
            Expr::BinOp(union) => {
                Value::any_of([&union.left, &union.right].map(|side| this.instance(side, scope)))
            }
            Expr::Tuple(members) => Value::any_of(members.iter().map(|member| this.instance(member, scope))),
            Expr::Subscript(generic) => match last_name(&generic.value) {
                Some("Optional" | "Union") => this.instance(&generic.slice, scope),
                _ => this.instance(&generic.value, scope),
            },
            Expr::StringLiteral(literal) => {
                let text = literal.value.to_str().trim().trim_end_matches(']');
                let members =
                    text.trim_start_matches("Optional[").trim_start_matches("Union[").split(['|', ',']);
                Value::any_of(members.map(|member| {
                    let mut names = member.trim().split('.');
                    let first = this.name(names.next().unwrap_or_default(), scope);
                    names.fold(first, |value, name| this.attribute(value, name)).each(object)
                }))
            }
            _ => this.value(annotation, scope).each(object),
        })
    }
}
