//! The scenarios of Gherkin feature files in English, and the patterns by which behave and pytest-bdd match their steps.

use itertools::Itertools;
use regex::Regex;

const STEPS: [&str; 6] = ["Given", "When", "Then", "And", "But", "*"];

/// The steps of each scenario, after those of its backgrounds and without their keywords. An outline gives one
/// scenario for each row of its examples.
pub(super) fn scenarios(feature: &str) -> Vec<Vec<String>> {
    let mut sections: Vec<(&str, Vec<&str>)> = Vec::new();
    let mut is_quoted = false;
    for line in feature.lines().map(str::trim) {
        is_quoted ^= line.starts_with("\"\"\"") || line.starts_with("```");
        match (line.split_once(':').map(|(keyword, _)| keyword.trim_end()), sections.last_mut()) {
            _ if is_quoted => {}
            (Some("Scenario" | "Scenario Outline" | "Scenario Template" | "Example"), _) => {
                sections.push(("Scenario", Vec::new()));
            }
            (Some(keyword @ ("Rule" | "Background" | "Examples" | "Scenarios")), _) => {
                sections.push((keyword, Vec::new()));
            }
            (_, Some((_, lines))) => lines.push(line),
            _ => {}
        }
    }

    let (mut scenarios, mut background, mut outline) = (Vec::new(), Vec::new(), Vec::new());
    // How many steps of the background are the feature's, and so outlast a rule.
    let mut shared = None;
    for (index, (keyword, lines)) in sections.iter().enumerate() {
        let steps = lines.iter().filter_map(|line| line.split_once(char::is_whitespace));
        let steps = steps.filter(|(word, _)| STEPS.contains(word)).map(|(_, step)| step.trim().to_owned());
        match *keyword {
            "Rule" => background.truncate(*shared.get_or_insert(background.len())),
            "Background" => background.extend(steps),
            "Scenario" => {
                outline = background.iter().cloned().chain(steps).collect();
                if !matches!(sections.get(index + 1), Some(("Examples" | "Scenarios", _))) {
                    scenarios.push(outline.clone());
                }
            }
            _ => {
                let rows = lines.iter().filter_map(|line| line.strip_prefix('|'));
                let mut rows = rows.map(|row| row.split('|').map(str::trim).collect_vec());
                let names = rows.next().unwrap_or_default();
                scenarios.extend(rows.map(|row| outline.iter().map(|it| filled(it, &names, &row)).collect()));
            }
        }
    }
    scenarios
}

/// A step of an outline, with the values of one row in place of its `<names>`.
fn filled(step: &str, names: &[&str], row: &[&str]) -> String {
    let mut parts = step.split('<');
    let first = parts.next().unwrap_or_default().to_owned();
    let value = |name| row.get(names.iter().position(|&it| it == name)?);
    parts.fold(first, |text, part| match part.split_once('>').and_then(|it| Some((value(it.0)?, it.1))) {
        Some((value, rest)) => text + value + rest,
        None => text + "<" + part,
    })
}

/// What matches the steps of a definition: a regular expression, or else a text with `{fields}` or `<fields>`. Only a
/// field without a type is captured, since the value of any other is not its text.
pub(super) fn pattern(text: &str, is_regex: bool) -> Option<Regex> {
    if is_regex {
        return Regex::new(&format!("^(?:{text})$")).ok();
    }
    let mut parts = text.split(['{', '<']);
    let first = regex::escape(parts.next()?);
    let fields = parts.map(|part| match part.split_once(['}', '>']) {
        Some((name, rest)) if crate::route::literal::is_identifier(name) => {
            format!("(?P<{name}>.*?){}", regex::escape(rest))
        }
        Some((_, rest)) => format!(".*?{}", regex::escape(rest)),
        None => format!(".{}", regex::escape(part)),
    });
    Regex::new(&format!("^{first}{}$", fields.format(""))).ok()
}
