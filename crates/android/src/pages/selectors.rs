//! The ways in which suites spell a locator: keywords, dictionaries, `(By.ID, "x")` pairs, XPath and `UiSelector`.

use std::sync::LazyLock;

use regex::Regex;

use super::{Locator, evaluate::Value};

/// An XPath that picks an element by its own attributes, such as `//*[@text='OK']`.
static SIMPLE_XPATH: LazyLock<Regex> = LazyLock::new(|| {
    let test = r#"@[a-z-]+ *= *(?:'[^']*'|"[^"]*")"#;
    Regex::new(&format!(r"^//[A-Za-z0-9_.*]+(?:\[ *{test}(?: +and +{test})* *\])+$"))
        .expect("the pattern is valid")
});

/// An attribute's test in an XPath, or a method of `UiSelector`.
static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:@([a-z-]+) *= *|\.([A-Za-z]+)\()(?:'([^']*)'|"([^"]*)")"#).expect("the pattern is valid")
});

/// The locator that a value is or holds.
pub(super) fn of_value(value: &Value<'_>) -> Option<Locator> {
    match value {
        Value::Dict(items) => of_call("", &[], items),
        Value::List(pair) if pair.len() == 2 => of_call("", pair, &[]),
        Value::Element(locator) | Value::Object(_, Some(locator)) => Some((**locator).clone()),
        _ => None,
    }
}

/// The locator that the arguments of a call to `function` give.
pub(super) fn of_call(
    function: &str,
    arguments: &[Value<'_>],
    keywords: &[(String, Value<'_>)],
) -> Option<Locator> {
    let mut locator = Locator::default();
    let keyword = |name: &str| keywords.iter().find(|(key, _)| key == name).map(|(_, value)| value);
    let named_strategy = function.rsplit_once("by_").map_or(function, |(_, strategy)| strategy);
    match (keyword("by").or(arguments.first()), keyword("value").or(arguments.get(1))) {
        (Some(Value::Foreign(strategy)), Some(Value::Text(value))) => add(&mut locator, strategy, value),
        (Some(Value::Text(strategy)), Some(Value::Text(value))) => add(&mut locator, strategy, value),
        (Some(Value::Text(value)), None) => add(&mut locator, named_strategy, value),
        _ => {}
    }
    for (key, value) in keywords {
        match value {
            // `name` and `title` locate a widget in a pair such as `(By.NAME, "x")`. As keywords they only label it.
            Value::Text(_) if key == "name" || key == "title" => {}
            Value::Text(value) => add(&mut locator, key, value),
            Value::Number(value) if key == "instance" => locator.set(key, value),
            _ => {}
        }
    }
    if locator.identifies() { Some(locator) } else { arguments.iter().find_map(of_value) }
}

fn add(locator: &mut Locator, strategy: &str, value: &str) {
    let strategy = strategy.to_lowercase();
    let selector = match &*strategy {
        "xpath" if SIMPLE_XPATH.is_match(value) => value,
        // The last selector is the target; one before it is a list to scroll.
        _ if strategy.ends_with("uiautomator") => value.rsplit("new UiSelector()").next().unwrap_or_default(),
        _ => return locator.set(&strategy, value),
    };
    for found in ATTRIBUTE.captures_iter(selector) {
        let either = |first, second| found.get(first).or(found.get(second)).map_or("", |part| part.as_str());
        locator.set(either(1, 2), either(3, 4));
    }
}
