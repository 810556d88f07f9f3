//! Scenarios in English, for a person with the device in hand.

use std::fmt::{self, Write};

use itertools::Itertools;

use crate::{
    android::{framework::broadcasts::is_system, graph::caption, names::simple_name},
    route::literal::words,
    scenario::{Action, Gesture, Intent, Scenario, Step, Widget},
};

/// Numbered instructions for each scenario, with the methods that it should cover.
pub fn instructions(scenarios: &[Scenario]) -> String {
    let mut text = String::new();
    for (scenario, number) in scenarios.iter().zip(1..) {
        let root = if scenario.needs_root { " (needs a rooted device)" } else { "" };
        let _ = writeln!(text, "Scenario {number}: {}{root}", scenario.name.as_deref().unwrap_or("unnamed"));
        let opens = scenario.steps.first().is_some_and(|first| first.source.is_some());
        let lines =
            opens.then(|| "Open the app.".into()).into_iter().chain(scenario.steps.iter().map(instruction));
        for (line, number) in lines.zip(1..) {
            let _ = writeln!(text, "  {number}. {line}");
        }
        for (heading, names) in [("Covers:", &scenario.covers), ("Shows:", &scenario.shows)] {
            for (index, name) in names.iter().enumerate() {
                let doubt = if scenario.uncertain.contains(name) { " (depends on data)" } else { "" };
                let _ = writeln!(text, "  {:7} {name}{doubt}", if index == 0 { heading } else { "" });
            }
        }
        text.push('\n');
    }
    text
}

/// A step, what it leads to, and the command for one that no finger can do.
fn instruction(step: &Step) -> String {
    let unless = step.reveals.as_ref().map(|widget| format!(", unless {} can be used", describe(widget)));
    let mut line = format!("{step}{}.", unless.unwrap_or_default());
    let is_launch = matches!(step.action, Action::LaunchActivity(_));
    if let Some(target) = step.target.as_ref().filter(|_| step.target != step.source && !is_launch) {
        let _ = write!(line, " {} appears.", simple_name(target));
    }
    let commands = match &step.action {
        Action::LaunchActivity(intent) => vec![am("start", intent)],
        Action::StartService(intent) => vec![am("startservice", intent)],
        Action::SystemEvent { intent, trigger } if trigger.is_empty() => vec![am("broadcast", intent)],
        Action::SystemEvent { trigger, .. } => trigger.clone(),
        _ => Vec::new(),
    };
    // The words pass through two shells: the tester's, and then the device's.
    let quote = |words: &[String]| shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default();
    for command in commands {
        let once = quote(&command);
        let twice = if once == command.join(" ") { once } else { quote(&[once]) };
        let _ = write!(line, "\n       adb shell {twice}");
    }
    line
}

fn am(verb: &str, intent: &Intent) -> Vec<String> {
    let Intent { component, package, action, data, mime_type, .. } = intent;
    let options = [("-n", component), ("-p", package), ("-a", action), ("-d", data), ("-t", mime_type)];
    let given = options.into_iter().filter_map(|(flag, value)| Some([flag.to_owned(), value.clone()?]));
    ["am".into(), verb.into()].into_iter().chain(given.flatten()).collect()
}

/// A step displays as a sentence for a tester, with no full stop.
impl fmt::Display for Step {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&sentence(self))
    }
}

fn sentence(step: &Step) -> String {
    let name = |action| if is_system(action) { simple_name(action) } else { action };
    let receiver = |intent: &Intent| simple_name(intent.component.as_deref().unwrap_or("the app")).to_owned();
    let action = match &step.action {
        Action::Touch { callback, widget } => match Gesture::of(callback) {
            Gesture::Click => format!("Tap {}", describe(widget)),
            Gesture::LongClick => format!("Touch and hold {}", describe(widget)),
            Gesture::MenuClick => format!("Choose {}", describe(widget)),
            Gesture::Swipe => match Gesture::method(callback) {
                ("open_drawer", edge) => {
                    format!("Open the drawer with a swipe from the {} edge", edge.trim_matches('"'))
                }
                (_, "") => format!("Swipe across {}", describe(widget)),
                (_, direction) => format!("Swipe {} on {}", direction.trim_matches('"'), describe(widget)),
            },
        },
        Action::TypeText { widget, text } => match &step.env {
            Some(variable) => format!("Type ${variable} into {}", describe(widget)),
            None => format!("Type {text:?} into {}", describe(widget)),
        },
        Action::PressKey { key } if key.starts_with(|first: char| first.is_ascii_digit()) => {
            format!("Press the key with code {key}")
        }
        Action::PressKey { key } => format!("Press the {} key", key.replace('_', " ")),
        Action::LaunchActivity(intent) => format!("Start {}", receiver(intent)),
        Action::StartService(intent) => format!("Start the service {}", receiver(intent)),
        Action::SystemEvent { intent, trigger } => {
            let command =
                trigger.first().map_or(Vec::new(), |words| words.iter().map(String::as_str).collect());
            match (intent.action.as_deref().map(name), &command[..]) {
                (_, ["cmd", "statusbar", "add-tile", ..]) => {
                    format!("Add the tile {} to the quick settings, and tap it", receiver(intent))
                }
                (Some(action), []) => format!("Send the broadcast {action} to {}", receiver(intent)),
                (Some(action), _) => format!("Make Android send {action} to {}", receiver(intent)),
                (_, []) => format!("Send a broadcast to {}", receiver(intent)),
                (_, ["am", "stopservice", .., service]) => {
                    format!("Stop the service {}", simple_name(service))
                }
                (_, ["content", verb, _, uri, ..]) => format!("Call {verb} on {uri}"),
                (_, ["cmd", "statusbar", ..]) => "Pull down the notifications".into(),
                (_, [.., "accelerometer_rotation", _]) => "Turn the device".into(),
                (_, words) => format!("Run {}", words.iter().join(" ")),
            }
        }
    };
    let screen = step.screen.as_deref().and_then(|screen| screen.split_once('#'));
    let within = screen.map(|(_, name)| format!(" in {name:?}"));
    let window = step.source.as_deref().map(|source| format!(" on {}", simple_name(source)));
    [action, within.unwrap_or_default(), window.unwrap_or_default()].concat()
}

/// As in `the "Save" button`, or `the list view notes` for one that has only an id.
fn describe(widget: &Widget) -> String {
    let kind = words(simple_name(&widget.class).rsplit('$').next().unwrap_or("view")).join(" ");
    let number = widget.attributes.get("instance").and_then(|it| it.parse::<u32>().ok()).map(|it| it + 1);
    let name = match widget.attribute("id") {
        _ if widget.attributes.contains_key("within") => {
            let part = if kind.is_empty() { "row" } else { &kind };
            return format!("{part} {} of {}", number.unwrap_or(1), caption(widget));
        }
        _ if widget.label().is_some() => format!("the {:?} {kind}", caption(widget)),
        Some(_) => format!("the {kind} with the id {}", caption(widget)),
        None => format!("the {kind}"),
    };
    number.map_or(name.clone(), |number| format!("{name} (number {number} of its kind)"))
}
