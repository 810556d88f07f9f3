//! Calls and steps as Python statements.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde_json::json;

use super::Error;
use crate::{
    pages::{Handle, Locator, Style, Suite, Widget},
    route::{Hop, Link, PageId, literal},
    scenario::{self, Action, Gesture, Intent, Method, Step, full_window},
};

/// The attributes of the runtime's `Device`, which a page's name therefore cannot begin with.
const DEVICE_ATTRIBUTES: &str = "act broadcast driver flags go heading_for launch monkey on open_window page press \
    require_root run secret shell skip start_activity start_service trigger wait_for widget";

/// The names that a test uses for itself, which an imported class therefore cannot have.
const TEST_NAMES: [&str; 4] = ["connect", "os", "self", "pytest_plugins"];

/// Writes the statements of one test, and gathers its imports.
pub(super) struct Writer<'a> {
    suite: &'a Suite,
    /// Each class by its module, its name and the name that the test has for it.
    classes: BTreeSet<(&'a str, &'a str, String)>,
    reads_environment: bool,
}

/// The widget that an action is on, and the runtime's method for it.
fn gesture(action: &Action) -> Option<(Locator, Method)> {
    match action {
        Action::TypeText { widget, .. } => Some((Locator::of(widget), ("set_text", ""))),
        Action::Touch { callback, widget } => Some((Locator::of(widget), Gesture::method(callback))),
        _ => None,
    }
}

/// What a page object has for the widget of an action, whether or not it can carry the action out.
pub(super) fn mapped<'a>(suite: &'a Suite, page: PageId, action: &Action) -> Option<&'a Widget> {
    let (locator, _) = gesture(action)?;
    let page = suite.page(page);
    page.widget(&locator, |widget| !widget.effects.is_empty()).or_else(|| page.widget(&locator, |_| true))
}

/// A few words for an action, to name its test by.
pub(super) fn title(suite: &Suite, page: Option<PageId>, action: &Action) -> String {
    let addressee = |intent: &Intent| {
        let name = intent.component.as_ref().or(intent.action.as_ref()).map_or("", String::as_str);
        name.rsplit(['.', '/']).next().unwrap_or_default().to_owned()
    };
    match action {
        Action::PressKey { key } => format!("press {key}"),
        Action::LaunchActivity(intent) => format!("launch {}", addressee(intent)),
        Action::StartService(intent) => format!("start {}", addressee(intent)),
        Action::SystemEvent { intent, .. } => format!("event {}", addressee(intent)),
        Action::Touch { .. } | Action::TypeText { .. } => {
            let (locator, (method, _)) = gesture(action).unwrap_or_default();
            let own = page.and_then(|page| mapped(suite, page, action)).map(|widget| widget.name.as_str());
            let name =
                own.or_else(|| locator.attributes().next()?.1.rsplit(":id/").next()).unwrap_or_default();
            if method == "click" { name.into() } else { format!("{method} {name}") }
        }
    }
}

/// Whether nothing tells which widget an action is on.
pub(super) fn is_blind(action: &Action) -> bool {
    gesture(action).is_some_and(|(locator, _)| locator == Locator::default())
}

/// Lines of statements that are left out if the widget which they are to reveal can be used already.
pub(super) fn unless_ready(revealed: Option<&scenario::Widget>, lines: Vec<String>) -> Vec<String> {
    let Some(locator) = revealed.map(Locator::of).filter(|it| *it != Locator::default()) else {
        return lines;
    };
    let test = format!("if not self.device.widget({}).is_ready():", locator.to_python());
    std::iter::once(test).chain(lines.iter().map(|line| format!("    {line}"))).collect()
}

impl<'a> Writer<'a> {
    pub fn new(suite: &'a Suite) -> Self {
        Self { suite, classes: BTreeSet::new(), reads_environment: false }
    }

    /// The imports of the standard library, and those of page classes.
    pub fn imports(self) -> (Vec<String>, Vec<String>) {
        let import = |(module, class, alias): (&str, &str, String)| match class == alias {
            true => format!("from {module} import {class}"),
            false => format!("from {module} import {class} as {alias}"),
        };
        (
            self.reads_environment.then(|| "import os".into()).into_iter().collect(),
            self.classes.into_iter().map(import).collect(),
        )
    }

    /// An expression for a page object.
    fn page(&mut self, id: PageId) -> Result<String, Error> {
        let (page, name) = (self.suite.page(id), self.suite.links().name(id));
        let Style::Plain { takes_driver } = page.style else {
            let first = name.split('.').next().unwrap_or_default();
            let is_attribute_path = name
                .split('.')
                .all(|part| literal::is_identifier(part) && !part.starts_with('_'))
                && DEVICE_ATTRIBUTES.split_whitespace().all(|attribute| attribute != first)
                && name.match_indices('.').all(|(dot, _)| self.suite.links().page(&name[..dot]).is_none());
            return Ok(if is_attribute_path {
                format!("self.device.{name}")
            } else {
                format!("self.device.page({})", literal::string(name))
            });
        };
        let class = &page.definition;
        let module = class.module.as_deref().ok_or_else(|| Error::Unimportable(class.file.clone()))?;
        let (outermost, inner) = class.name.split_at(class.name.find('.').unwrap_or(class.name.len()));
        // pytest would collect a class whose name begins with `Test`.
        let is_free = name == class.name && !TEST_NAMES.contains(&name) && !name.starts_with("Test");
        let alias = if is_free { name.into() } else { format!("_{}", name.replace('.', "_")) };
        let constructed =
            format!("self.device.on({alias}{inner}({}))", if takes_driver { "self.driver" } else { "" });
        self.classes.insert((module, outermost, alias));
        Ok(constructed)
    }

    pub fn call(&mut self, link: &Link) -> Result<String, Error> {
        let arguments = link.arguments.to_python();
        self.reads_environment |= link.arguments.reads_environment();
        Ok(match link.hop {
            Hop::Entry(page) if link.method == Link::LAUNCH => {
                format!("self.device.launch({})", literal::string(self.suite.links().name(page)))
            }
            Hop::Between(page, _) | Hop::Entry(page) => {
                let (callee, method) = self.suite.links().callee(link);
                format!("{}.{method}({arguments})", self.page(callee.unwrap_or(page))?)
            }
            Hop::Device => {
                let arguments =
                    [literal::string(&link.method), arguments].into_iter().filter(|it| !it.is_empty());
                format!("self.device.act({})", arguments.format(", "))
            }
        })
    }

    /// A scenario's step, on the page object of its screen if there is one.
    pub fn step(&mut self, page: Option<PageId>, step: &Step) -> Result<String, Error> {
        let action = &step.action;
        let with_intent = |method: &str, intent: &Intent| {
            let intent = Intent { component: intent.component.as_deref().map(full_window), ..intent.clone() };
            let fields = json!(intent).as_object().cloned().unwrap_or_default();
            let keywords = fields.iter().map(|(key, value)| format!("{key}={}", literal::constant(value)));
            format!("self.device.{method}({})", keywords.format(", "))
        };
        Ok(match action {
            Action::PressKey { key } => format!("self.device.press({})", literal::string(key)),
            Action::LaunchActivity(intent) => with_intent("start_activity", intent),
            Action::StartService(intent) => with_intent("start_service", intent),
            Action::SystemEvent { intent, trigger } if trigger.is_empty() => with_intent("broadcast", intent),
            Action::SystemEvent { trigger, .. } => {
                format!(
                    "self.device.trigger({})",
                    trigger.iter().map(|words| literal::strings(words)).format(", ")
                )
            }
            _ if is_blind(action) => {
                r#"self.device.skip("nothing identifies the widget of this step")"#.into()
            }
            Action::TypeText { text, .. } => {
                let secret =
                    step.env.as_ref().map(|name| format!("self.device.secret({})", literal::string(name)));
                self.on_widget(page, action, &secret.unwrap_or_else(|| literal::string(text)))?
            }
            Action::Touch { callback, .. } => self.on_widget(page, action, Gesture::method(callback).1)?,
        })
    }

    fn on_widget(&mut self, page: Option<PageId>, action: &Action, text: &str) -> Result<String, Error> {
        let (locator, (method, _)) = gesture(action).unwrap_or_default();
        let attributes = locator.to_python();
        let by_attributes = format!("self.device.widget({attributes}).{method}({text})");
        let Some(id) = page else { return Ok(by_attributes) };
        let page = self.suite.page(id);
        let can_do_it = |widget: &Widget| match widget.handle {
            Handle::Locator => true,
            Handle::Element => method == "click" || method == "set_text",
            Handle::Method => method == "click",
            Handle::Absent => false,
        };
        Ok(match page.widget(&locator, can_do_it) {
            Some(Widget { name, handle: Handle::Method, .. }) => format!("{}.{name}()", self.page(id)?),
            Some(Widget { name, handle: Handle::Element, .. }) if method == "set_text" => {
                format!("{}.{name}.send_keys({text})", self.page(id)?)
            }
            Some(Widget { name, .. }) => format!("{}.{name}.{method}({text})", self.page(id)?),
            None if page.style == Style::Decorated && text.is_empty() => {
                format!("{}.{method}({attributes})", self.page(id)?)
            }
            None => by_attributes,
        })
    }
}
