//! Telling the pages of a plain suite from its elements, tests and other classes.

use ruff_python_ast::StmtFunctionDef;

use super::project::{Binding, ClassId, Project, required_parameters};
use crate::route::literal::words;

const PAGE_WORDS: [&str; 7] = ["page", "screen", "view", "activity", "fragment", "dialog", "pageobject"];
const ELEMENT_WORDS: [&str; 5] = ["element", "button", "widget", "control", "locator"];
const BASE_WORDS: [&str; 6] = ["base", "abstract", "mixin", "common", "basepage", "basescreen"];
const DRIVER_NAMES: [&str; 7] = ["driver", "d", "device", "dev", "u2", "wd", "session"];
const DATA_BASES: [&str; 7] =
    ["TestCase", "Exception", "Enum", "NamedTuple", "TypedDict", "Protocol", "type"];

/// What a class without `@page_object` seems to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// It is named like a page, or derives from a class that is.
    Page,
    /// It takes a driver, so it is a page if it has links or widgets, or a link leads to it.
    Driven,
    /// It holds what pages share, and is a page only if a link leads to it.
    Base,
    /// A part of a page that can be clicked.
    Element,
    Other,
}

pub(super) fn role(project: &Project<'_>, class: ClassId, has_heirs: bool) -> Role {
    let lineage = &project.class(class).lineage;
    let foreign = || lineage.iter().flat_map(|&it| project.class(it).foreign_bases.iter().copied());
    let names = || lineage.iter().map(|&it| project.class_name(it)).chain(foreign());
    let own = words(project.class_name(class));
    let has = |words: &[String], wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
    let is_page_name = |name| {
        let words = words(name);
        let ends_like_one =
            words.last().is_some_and(|last| PAGE_WORDS.iter().any(|word| last.ends_with(word)));
        ends_like_one || has(&words, &PAGE_WORDS[..2]) && !has(&words, &ELEMENT_WORDS)
    };
    let has_tests = project.members(class).any(|(name, ..)| name.starts_with("test"));
    let is_data =
        foreign().any(|base| base.ends_with("Error") || DATA_BASES.iter().any(|it| base.ends_with(it)));
    let is_clickable = ["click", "tap"].into_iter().filter_map(|name| method(project, class, name));
    let is_clickable =
        is_clickable.into_iter().any(|click| required_parameters(click, true).next().is_none());
    let has_behaviour = foreign().any(|base| base != "object")
        || project.members(class).any(|(_, _, binding)| matches!(binding, Binding::Function(_)));

    if is_data || has_tests && has(&own, &["test", "tests"]) || has(&own, &["locators"]) {
        Role::Other
    } else if is_clickable
        || names().any(|name| words(name).last().is_some_and(|it| ELEMENT_WORDS.contains(&&**it)))
    {
        if has(&own, &PAGE_WORDS[..2]) && !has(&own, &ELEMENT_WORDS) { Role::Page } else { Role::Element }
    } else if has(&own, &BASE_WORDS)
        || has_heirs && own.iter().all(|word| word == "object" || PAGE_WORDS.contains(&&**word))
    {
        Role::Base
    } else if names().any(is_page_name) && (has_behaviour || is_page_name(project.class_name(class))) {
        Role::Page
    } else if driver_parameter(project, class) == Some(true) {
        Role::Driven
    } else {
        Role::Other
    }
}

/// Whether a page's constructor takes the driver.
pub(super) fn takes_driver(project: &Project<'_>, class: ClassId) -> bool {
    match method(project, class, "__init__") {
        Some(init) => {
            required_parameters(init, true).next().is_some() || driver_parameter(project, class) == Some(true)
        }
        // The constructor is a dataclass's, or in a base class that was not found.
        None => project.class(class).lineage.iter().map(|&it| project.class(it)).any(|it| {
            !it.definition.decorator_list.is_empty()
                || it.foreign_bases.iter().any(|base| !matches!(*base, "object" | "ABC"))
        }),
    }
}

/// Whether the first parameter of the constructor is named like a driver, if it has any.
fn driver_parameter(project: &Project<'_>, class: ClassId) -> Option<bool> {
    let parameters = &method(project, class, "__init__")?.parameters;
    let Some(first) = parameters.iter_non_variadic_params().nth(1) else {
        return parameters.vararg.as_ref().map(|_| true);
    };
    Some(words(first.name()).iter().any(|word| word.ends_with("driver") || DRIVER_NAMES.contains(&&**word)))
}

fn method<'a>(project: &Project<'a>, class: ClassId, name: &str) -> Option<&'a StmtFunctionDef> {
    match project.member(class, name)? {
        (_, Binding::Function(function)) => Some(function),
        _ => None,
    }
}
