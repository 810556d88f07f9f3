//! Telling the pages of a plain suite from its elements, tests and other classes.

use ruff_python_ast::{Stmt, StmtFunctionDef, helpers::any_over_body};

use super::{
    project::{Binding, ClassId, Project, required_parameters},
    source::last_name,
};
use crate::route::literal::words;

const PAGE_WORDS: [&str; 7] = ["page", "screen", "view", "activity", "fragment", "dialog", "pageobject"];
const ELEMENT_WORDS: [&str; 5] = ["element", "button", "widget", "control", "locator"];
const BASE_WORDS: [&str; 6] = ["base", "abstract", "mixin", "common", "basepage", "basescreen"];
const PART_WORDS: [&str; 11] = [
    "bar",
    "navbar",
    "toolbar",
    "sidebar",
    "drawer",
    "header",
    "footer",
    "component",
    "tabs",
    "menu",
    "panel",
];
const DRIVER_NAMES: [&str; 10] =
    ["driver", "d", "device", "dev", "u2", "wd", "session", "app", "browser", "poco"];
const LOCATOR_NAMES: [&str; 9] = ["by", "loc", "locator", "selector", "element", "el", "text", "xpath", "id"];
const DATA_BASES: [&str; 7] =
    ["TestCase", "Exception", "Enum", "NamedTuple", "TypedDict", "Protocol", "type"];

/// What a class without `@page_object` seems to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// It is named like a page, or derives from a class that is.
    Page,
    /// It takes a driver, so it is a page if it has links or widgets, or a link leads to it.
    Driven,
    /// Its methods use a driver, so it is a page if a link leads to it or from it.
    Driving,
    /// It has methods, but no other sign of its role. It is a page if links lead through it between pages, or if it
    /// shares a base class with a page.
    Unsure,
    /// It holds what pages share, and is a page only if a link leads to it.
    Base,
    /// A part of a page that can be clicked.
    Element,
    Other,
}

fn has(words: &[String], wanted: &[&str]) -> bool {
    words.iter().any(|word| wanted.contains(&word.as_str()))
}

fn ends_with(name: &str, wanted: &[&str]) -> bool {
    words(name).last().is_some_and(|last| wanted.contains(&last.as_str()))
}

fn is_page_name(name: &str) -> bool {
    let words = words(name);
    let ends_like_one = words.last().is_some_and(|last| PAGE_WORDS.iter().any(|word| last.ends_with(word)));
    ends_like_one || has(&words, &PAGE_WORDS[..2]) && !has(&words, &ELEMENT_WORDS)
}

/// The names of a class and of its ancestors, the nearest first, with those that were not found last.
fn names<'a>(project: &Project<'a>, class: ClassId) -> impl DoubleEndedIterator<Item = &'a str> {
    let lineage = project.class(class).lineage.iter().map(|&it| project.class_name(it));
    lineage.chain(foreign_bases(project, class))
}

fn foreign_bases<'a>(project: &Project<'a>, class: ClassId) -> impl DoubleEndedIterator<Item = &'a str> {
    let bases =
        project.class(class).lineage.iter().flat_map(|&it| project.class(it).foreign_bases.iter().copied());
    bases.filter(|base| !matches!(*base, "object" | "ABC" | "Generic"))
}

pub(super) fn role(project: &Project<'_>, class: ClassId, has_heirs: bool) -> Role {
    let name = project.class_name(class);
    let own = words(name);
    let is_test = has(&own, &["test", "tests"])
        && project.members(class).any(|(name, ..)| name.starts_with("test"))
        && !(is_page_name(name) && names(project, class).skip(1).any(is_page_name));
    let is_data = foreign_bases(project, class)
        .any(|base| base.ends_with("Error") || DATA_BASES.iter().any(|it| base.ends_with(it)));
    let has_behaviour = foreign_bases(project, class).next().is_some()
        || project.members(class).any(|(_, _, binding)| matches!(binding, Binding::Function(_)));

    if is_data || is_test || has(&own, &["locators"]) {
        Role::Other
    } else if is_element(project, class) {
        if has(&own, &PAGE_WORDS[..2]) && !has(&own, &ELEMENT_WORDS) { Role::Page } else { Role::Element }
    } else if has(&own, &BASE_WORDS)
        || has_heirs && own.iter().all(|word| word == "object" || PAGE_WORDS.contains(&&**word))
    {
        Role::Base
    } else if names(project, class).any(is_page_name) && (has_behaviour || is_page_name(name)) {
        Role::Page
    } else if driver_parameter(project, class) == Some(true) {
        Role::Driven
    } else if !has_behaviour && project.class(class).lineage.len() == 1 {
        Role::Other
    } else if uses_driver(project, class) && !has_heirs {
        Role::Driving
    } else {
        Role::Unsure
    }
}

/// Whether a class is named like a part that pages share, such as a tab bar.
pub(super) fn is_part(project: &Project<'_>, class: ClassId) -> bool {
    names(project, class).any(is_part_name)
}

fn is_part_name(name: &str) -> bool {
    ends_with(name, &PART_WORDS) || ends_with(name, &["nav", "navigation"])
}

/// Whether a page is named like a bar or a menu that shows beside others. A `MenuPage` may be a restaurant's.
pub(super) fn is_bar(project: &Project<'_>, class: ClassId) -> bool {
    let mut words = words(project.class_name(class));
    let is_page = words.pop_if(|last| PAGE_WORDS.contains(&last.as_str())).is_some();
    is_part(project, class) || is_page && words != ["menu"] && is_part_name(&words.join("_"))
}

/// Whether a class is named like the device itself.
pub(super) fn is_device(project: &Project<'_>, class: ClassId) -> bool {
    has(&words(project.class_name(class)), &["device", "phone", "system"])
}

/// Whether two classes have a base in common.
pub(super) fn share_a_base(project: &Project<'_>, one: ClassId, other: ClassId) -> bool {
    names(project, one).skip(1).any(|base| names(project, other).skip(1).any(|it| it == base))
}

/// Whether a class is an element: it has a click method that needs no locator, or its first ancestor with a recognised
/// name is an element.
fn is_element(project: &Project<'_>, class: ClassId) -> bool {
    let clicks_itself = |click: &StmtFunctionDef| {
        required_parameters(click, true).next().is_none()
            && !click.parameters.iter().any(|it| it.is_variadic() || has(&words(it.name()), &LOCATOR_NAMES))
    };
    let telling = names(project, class)
        .rfind(|name| ends_with(name, &ELEMENT_WORDS) || ends_with(name, &PAGE_WORDS[..2]));
    ["click", "tap"].into_iter().filter_map(|name| method(project, class, name)).any(clicks_itself)
        || telling.is_some_and(|name| ends_with(name, &ELEMENT_WORDS))
}

fn uses_driver(project: &Project<'_>, class: ClassId) -> bool {
    let is_telling =
        |name: &str| name == "click" || name.starts_with("find_element") || name.ends_with("driver");
    project.members(class).any(|(_, _, binding)| match binding {
        Binding::Function(method) => any_over_body(&method.body, |it| last_name(it).is_some_and(is_telling)),
        _ => false,
    })
}

/// Whether a page's constructor takes the driver.
pub(super) fn takes_driver(project: &Project<'_>, class: ClassId) -> bool {
    match method(project, class, "__init__") {
        Some(init) => {
            required_parameters(init, true).next().is_some() || driver_parameter(project, class) == Some(true)
        }
        // The constructor is a dataclass's, or in a base class that was not found.
        None => {
            foreign_bases(project, class).next().is_some()
                || project
                    .class(class)
                    .lineage
                    .iter()
                    .any(|&it| !project.class(it).definition.decorator_list.is_empty())
        }
    }
}

/// Whether the first parameter of the constructor is named like a driver, if it has any.
fn driver_parameter(project: &Project<'_>, class: ClassId) -> Option<bool> {
    let is_driver =
        |name: &str| words(name).iter().any(|it| it.ends_with("driver") || DRIVER_NAMES.contains(&&**it));
    let Some(init) = method(project, class, "__init__") else {
        let decorated = project.class(class).lineage.iter().rev().map(|&it| project.class(it).definition);
        let fields =
            decorated.filter(|it| !it.decorator_list.is_empty()).flat_map(|dataclass| &dataclass.body);
        return last_name(&fields.filter_map(Stmt::as_ann_assign_stmt).next()?.target).map(is_driver);
    };
    match init.parameters.iter_non_variadic_params().nth(1) {
        Some(first) => Some(is_driver(first.name())),
        None => init.parameters.vararg.as_ref().map(|_| true),
    }
}

fn method<'a>(project: &Project<'a>, class: ClassId, name: &str) -> Option<&'a StmtFunctionDef> {
    match project.member(class, name)? {
        (_, Binding::Function(function)) => Some(function),
        _ => None,
    }
}
