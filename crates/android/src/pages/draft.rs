//! What one class says of its page: its windows, widgets and links, with their targets not yet looked up.

use itertools::Itertools;
use ruff_python_ast::{Expr, ExprCall, Stmt, StmtFunctionDef, helpers::any_over_body};
use ruff_text_size::{Ranged, TextSize};

use super::{
    Handle, Locator, Widget,
    decorators::{self, Decorator},
    error::{Fault, Place},
    evaluate::{Evaluator, Scope, Value},
    project::{Binding, ClassId, Project, is_property, required_parameters},
    role::{self, Role},
    selectors,
    source::last_name,
};
use crate::route::{Arguments, Effects};

/// Where a method leads.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Target {
    /// To the page of this name.
    Named(String),
    /// To the page that a decorator names by its class.
    Class(ClassId),
    /// To the class that it returns, if that is a page.
    Returned(ClassId),
    /// Somewhere that cannot be told without running the code.
    Unreadable,
    /// To its own page, from outside the app.
    Entry,
    /// Nowhere: it changes flags on its own page.
    Stay,
    /// Nowhere: it changes flags from any page.
    Device,
}

#[derive(Clone, Debug)]
pub(super) struct DraftLink {
    pub target: Target,
    pub method: String,
    pub arguments: Arguments,
    pub effects: Effects,
    pub place: Place,
}

#[derive(Debug, Default)]
pub(super) struct Draft {
    pub windows: Vec<String>,
    pub screen: Option<String>,
    pub widgets: Vec<Widget>,
    pub links: Vec<DraftLink>,
    /// The widget that each method clicks, when it does nothing else.
    pub clicks: Vec<(String, Locator)>,
    /// The parts that it holds, such as a tab bar, each with the links that go through it.
    pub parts: Vec<(ClassId, Vec<DraftLink>)>,
}

/// Reads classes.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub project: &'a Project<'a>,
    /// The role of each class.
    pub roles: &'a [Role],
}

impl<'a> Reader<'a> {
    /// Reads a class. One that is not `decorated` also links to the pages that its methods return.
    pub fn draft(self, class: ClassId, decorated: bool) -> Result<Draft, Fault> {
        let mut draft = Draft::default();
        for (name, owner, binding) in self.project.members(class) {
            let scope = Scope::of_class(self.project, owner, class);
            let start = match binding {
                Binding::Function(method) if !is_property(method) => {
                    self.method(method, scope, decorated, &mut draft)?;
                    continue;
                }
                Binding::Function(property) => property.name.start(),
                Binding::Value(value) | Binding::Field(value, _) => value.start(),
                _ => continue,
            };
            let value = Evaluator::new(self.project).attribute(Value::Object(class, None), name);
            let text = &self.project.source(scope.file).text;
            match (&*name.to_lowercase(), &value) {
                ("window" | "windows", _) => draft.windows = value.texts().unwrap_or_default(),
                ("screen", Value::Text(screen)) if screen.contains('#') => {
                    draft.screen = Some(screen.clone())
                }
                ("activity", _) if draft.windows.is_empty() => {
                    draft.windows = value.texts().unwrap_or_default()
                }
                ("edges", Value::Dict(edges)) => {
                    draft.links.extend(edges.iter().filter_map(|edge| self.edge(edge)))
                }
                _ if name.starts_with('_') => {}
                _ => {
                    draft.widgets.extend(
                        self.widget(name, binding, &value, scope).map_err(|it| text.fault(start, it))?,
                    );
                    draft
                        .links
                        .extend(self.element_links(name, &value, text.place(start)).filter(|_| !decorated));
                    if let Value::Object(part, _) = value
                        && self.roles[part.index()] != Role::Element
                        && role::is_part(self.project, part)
                    {
                        draft.parts.push((part, self.part_links(class, name, part, decorated)?));
                    }
                }
            }
        }
        // A target that `edges` or a decorator declares for a method overrides the one inferred from its result.
        let is_returned = |link: &DraftLink| matches!(link.target, Target::Returned(_));
        let declared =
            draft.links.iter().filter(|link| matches!(link.target, Target::Named(_) | Target::Class(_)));
        let declared: Vec<_> = declared.filter(|_| !decorated).map(|link| link.method.clone()).collect();
        draft.links.retain(|link| !is_returned(link) || !declared.contains(&link.method));
        Ok(draft)
    }

    fn method(
        self,
        method: &'a StmtFunctionDef,
        scope: Scope<'a>,
        decorated: bool,
        draft: &mut Draft,
    ) -> Result<(), Fault> {
        let mut links = self.decorated_links(method, scope)?;
        if method.name.starts_with('_') && links.is_empty() {
            return Ok(());
        }
        if !decorated && links.iter().all(|link| link.target == Target::Stay) && !is_getter(method) {
            let returned = Evaluator::new(self.project).returned(method, scope.inside(method)).classes();
            let others =
                returned.into_iter().filter(|&class| Some(class) != scope.receiver).unique().collect_vec();
            let link = links
                .pop_if(|_| !others.is_empty())
                .unwrap_or_else(|| self.link(method, scope, Target::Stay));
            links.extend(
                others.into_iter().map(|class| DraftLink { target: Target::Returned(class), ..link.clone() }),
            );
        }
        let has_flags = links.iter().any(|link| !link.effects.is_empty());
        if (!decorated || has_flags)
            && let Some(locator) = self.only_click(method, scope.inside(method))
        {
            draft.clicks.push((method.name.to_string(), locator));
        }
        draft.links.extend(links);
        Ok(())
    }

    pub fn link(self, function: &'a StmtFunctionDef, scope: Scope<'a>, target: Target) -> DraftLink {
        let missing = required_parameters(function, scope.owner.is_some()).map(String::from).collect();
        DraftLink {
            target,
            method: function.name.to_string(),
            arguments: Arguments { missing, ..Arguments::default() },
            effects: Effects::default(),
            place: self.place(scope, function.name.start()),
        }
    }

    fn place(self, scope: Scope<'a>, offset: TextSize) -> Place {
        self.project.source(scope.file).text.place(offset)
    }

    /// The links that the decorators of a method or function declare.
    pub fn decorated_links(
        self,
        function: &'a StmtFunctionDef,
        scope: Scope<'a>,
    ) -> Result<Vec<DraftLink>, Fault> {
        let mut links = Vec::new();
        for decorator in &function.decorator_list {
            let decorator = Decorator::read(self.project, decorator, scope);
            let targets = match decorator.name {
                "go_to" if decorator.arguments.is_empty() && decorator.has_only_flags() => vec![Target::Stay],
                "go_to" => destinations(&decorator),
                "entry_point" => vec![Target::Entry],
                _ if !decorator.is_action() => continue,
                name if name == "device_action" || scope.owner.is_none() => vec![Target::Device],
                _ => vec![Target::Stay],
            };
            let mut link = DraftLink { place: decorator.place(), ..self.link(function, scope, Target::Stay) };
            if scope.owner.is_none() && !link.arguments.missing.is_empty() {
                // The first parameter is the device, which the runtime passes, so the user need give no value for it.
                link.arguments.missing.remove(0);
            }
            link.effects = decorator.effects()?;
            link.supply(decorator.call_arguments()?);
            links.extend(targets.into_iter().map(|target| DraftLink { target, ..link.clone() }));
        }
        Ok(links)
    }

    /// An item of `edges = {"Page": self.method}`.
    fn edge(self, (target, method): &(String, Value<'a>)) -> Option<DraftLink> {
        let &Value::Function(method, scope) = method else { return None };
        Some(self.link(method, scope, Target::Named(target.clone())))
    }

    /// The links of an element whose `click` or `navigate` returns a page.
    fn element_links(self, name: &str, value: &Value<'a>, place: Place) -> impl Iterator<Item = DraftLink> {
        let elements =
            value.classes().into_iter().filter(move |class| self.roles[class.index()] == Role::Element);
        let pages = elements.flat_map(move |element| {
            ["click", "navigate"].into_iter().flat_map(move |method| {
                let mut evaluator = Evaluator::new(self.project);
                match evaluator.attribute(Value::Object(element, None), method) {
                    Value::Function(method, scope) => evaluator.returned(method, scope).classes(),
                    _ => Vec::new(),
                }
            })
        });
        pages.unique().map(move |page| DraftLink {
            target: Target::Returned(page),
            method: format!("{name}.click"),
            arguments: Arguments::default(),
            effects: Effects::default(),
            place: place.clone(),
        })
    }

    /// The links of the part that a page has under a name, less those that the page inherits too.
    fn part_links(
        self,
        page: ClassId,
        name: &str,
        part: ClassId,
        decorated: bool,
    ) -> Result<Vec<DraftLink>, Fault> {
        let mut draft = Draft::default();
        for (_, owner, binding) in self.project.members(part) {
            if let Binding::Function(method) = binding
                && !is_property(method)
                && !self.project.class(page).lineage.contains(&owner)
            {
                self.method(method, Scope::of_class(self.project, owner, part), decorated, &mut draft)?;
            }
        }
        let through = |link: DraftLink| DraftLink { method: format!("{name}.{}", link.method), ..link };
        Ok(draft.links.into_iter().map(through).collect())
    }

    fn widget(
        self,
        name: &str,
        binding: Binding<'a>,
        value: &Value<'a>,
        scope: Scope<'a>,
    ) -> Result<Option<Widget>, String> {
        let own_locator = || self.locator_of_element(*value.classes().first()?);
        let Some(locator) = selectors::of_value(value).or_else(own_locator) else { return Ok(None) };
        let (handle, effects) = match (value, binding) {
            (Value::Dict(items), _) => (Handle::Locator, decorators::effects(items)?),
            (Value::List(_), _) => (Handle::Locator, Effects::default()),
            (_, Binding::Value(Expr::Call(call)) | Binding::Field(Expr::Call(call), _)) => {
                let is_ours = last_name(&call.func) == Some("Widget") && value.classes().is_empty();
                let keywords = Evaluator::new(self.project).keywords(&call.arguments, scope);
                (if is_ours { Handle::Locator } else { Handle::Element }, decorators::effects(&keywords)?)
            }
            _ => (Handle::Element, Effects::default()),
        };
        Ok(Some(Widget { name: name.into(), handle, locator, effects }))
    }

    /// What an element class passes to its base's constructor.
    fn locator_of_element(self, class: ClassId) -> Option<Locator> {
        let (owner, Binding::Function(init)) = self.project.member(class, "__init__")? else { return None };
        let scope = Scope::of_class(self.project, owner, class).inside(init);
        let mut calls =
            init.body.iter().filter_map(|statement| statement.as_expr_stmt()?.value.as_call_expr());
        self.locator_of_call(calls.find(|call| last_name(&call.func) == Some("__init__"))?, scope)
    }

    fn locator_of_call(self, call: &'a ExprCall, scope: Scope<'a>) -> Option<Locator> {
        let mut evaluator = Evaluator::new(self.project);
        let (arguments, keywords) =
            (evaluator.values(&call.arguments.args, scope), evaluator.keywords(&call.arguments, scope));
        selectors::of_call(last_name(&call.func)?, &arguments, &keywords)
    }

    /// The widget that a method clicks, if it takes no arguments and acts on the screen in no other way.
    fn only_click(self, method: &'a StmtFunctionDef, scope: Scope<'a>) -> Option<Locator> {
        let name = |call: &ExprCall| last_name(&call.func).unwrap_or_default().to_lowercase();
        let has = |call: &ExprCall, words: &[&str]| name(call).split('_').any(|word| words.contains(&word));
        let is_click = |call: &ExprCall| has(call, &["click", "tap"]) && !has(call, &["long", "double"]);
        let acts =
            |call: &ExprCall| has(call, &["click", "tap", "keys", "set", "type", "input", "press", "swipe"]);
        let mut actions = 0;
        any_over_body(&method.body, |expression| {
            actions += usize::from(expression.as_call_expr().is_some_and(acts));
            false
        });
        let mut calls = method.body.iter().filter_map(|statement| match statement {
            Stmt::Expr(statement) => statement.value.as_call_expr(),
            Stmt::Return(statement) => statement.value.as_ref()?.as_call_expr(),
            _ => None,
        });
        let is_simple = actions == 1 && required_parameters(method, true).next().is_none();
        let click = calls.find(|call| is_simple && is_click(call))?;
        let receiver =
            || Some(Evaluator::new(self.project).value(&click.func.as_attribute_expr()?.value, scope));
        self.locator_of_call(click, scope).or_else(|| selectors::of_value(&receiver()?))
    }
}

impl DraftLink {
    /// Gives values to parameters.
    pub fn supply(&mut self, Arguments { args, kwargs, .. }: Arguments) {
        let missing = self.arguments.missing.drain(..).skip(args.len());
        let missing = missing.filter(|name| !kwargs.contains_key(name)).collect();
        self.arguments = Arguments { args, kwargs, missing };
    }
}

/// The pages that a `@go_to` names.
fn destinations(decorator: &Decorator<'_>) -> Vec<Target> {
    let named =
        ["page", "name", "target", "to", "destination"].into_iter().filter_map(|key| decorator.keyword(key));
    let values = decorator.arguments.iter().chain(named).flat_map(|value| match value {
        Value::List(values) => values.as_slice(),
        _ => std::slice::from_ref(value),
    });
    let target = |value: &Value<'_>| match value {
        Value::Text(name) => Target::Named(name.clone()),
        Value::Class(class) => Target::Class(*class),
        _ => Target::Unreadable,
    };
    let targets: Vec<_> = values.map(target).collect();
    if targets.is_empty() { vec![Target::Unreadable] } else { targets }
}

/// Whether a method is a `get_...` that only constructs an object, and so goes nowhere.
fn is_getter(method: &StmtFunctionDef) -> bool {
    let is_idle = |statement: &Stmt| match statement {
        Stmt::Expr(statement) => statement.value.is_string_literal_expr(),
        Stmt::Return(statement) => {
            statement.value.iter().filter_map(|it| it.as_call_expr()).all(|it| it.func.is_name_expr())
        }
        _ => matches!(statement, Stmt::Import(_) | Stmt::ImportFrom(_)),
    };
    method.name.starts_with("get_") && method.body.iter().all(is_idle)
}
