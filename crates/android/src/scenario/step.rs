//! One step of a scenario, and its flat JSON form.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Widget;

/// An action, and the windows before and after it.
///
/// A window is written `package/full.ActivityName`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
#[non_exhaustive]
pub struct Step {
    /// The window on which to act. Steps that come from outside the app need none.
    pub source: Option<String>,
    /// The fragment or dialog of that window on which to act, as `activity#name`.
    pub screen: Option<String>,
    /// The window that the action should lead to, when it is known.
    pub target: Option<String>,
    /// What to do.
    pub action: Action,
    /// The widget that the step is there to reveal or enable. If that can be used already, the step is left out.
    pub reveals: Option<Widget>,
    /// Whether it gives a result to the window that it returns to, so that the step which left that window matters.
    pub gives_result: bool,
    /// For a step that types, the environment variable whose value is typed in place of the text. It is kept secret.
    pub env: Option<String>,
}

impl Step {
    /// A step on no particular fragment or dialog, which is always taken.
    pub fn new(source: Option<String>, target: Option<String>, action: Action) -> Self {
        Self { source, screen: None, target, action, reveals: None, gives_result: false, env: None }
    }
}

/// What a step does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Action {
    /// Touches a widget.
    Touch {
        /// The callback that reacts, such as `onClick`. [`Gesture::of`](super::Gesture::of) tells how to set it off.
        callback: String,
        /// What to touch.
        widget: Widget,
    },
    /// Types into a widget.
    TypeText {
        /// The text field.
        widget: Widget,
        /// What to type.
        text: String,
    },
    /// Presses a key.
    PressKey {
        /// The key as Android names it, with or without `KEYCODE_` and in either case, or its number.
        key: String,
    },
    /// Starts an activity, as `am start` does.
    LaunchActivity(Intent),
    /// Starts a service, as `am startservice` does.
    StartService(Intent),
    /// Raises a system event.
    SystemEvent {
        /// The broadcast that the app should receive.
        intent: Intent,
        /// Shell commands, each a list of words, that make the system send it. With none, the test sends it
        /// with `am broadcast`.
        trigger: Vec<Vec<String>>,
    },
}

/// An Android intent.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an intent: an object with a `component` or an `action`")]
pub struct Intent {
    /// The receiving component, as `package/class`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub component: Option<String>,
    /// The receiving app, for an intent that names no component.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub package: Option<String>,
    /// The action, such as `android.intent.action.VIEW`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<String>,
    /// The data URI.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<String>,
    /// The MIME type.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub mime_type: Option<String>,
    /// The categories.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub categories: Vec<String>,
    /// The extras, by key.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub extras: BTreeMap<String, Extra>,
}

/// The value of an extra of an [`Intent`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged, expecting = "an extra is a string, a whole number, true or false")]
#[non_exhaustive]
pub enum Extra {
    /// A `boolean`.
    Bool(bool),
    /// An `int`, or a `long` when it does not fit.
    Int(i64),
    /// A `String`.
    Text(String),
}

/// Spells out a window: `a.b/.Main` becomes `a.b/a.b.Main`.
pub fn full_window(window: &str) -> String {
    match window.trim().split_once("/.") {
        Some((package, class)) => format!("{package}/{package}.{class}"),
        None => window.trim().to_owned(),
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(expecting = "a step: an object with a `source`, an `action` and a `widget`")]
struct Stored {
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    screen: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<String>,
    action: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    widget: Option<Widget>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    intent: Option<Intent>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    trigger: Vec<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reveals: Option<Widget>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    gives_result: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    env: Option<String>,
}

const TEXT_CALLBACKS: [&str; 6] = [
    "onTextChanged",
    "afterTextChanged",
    "beforeTextChanged",
    "onEditorAction",
    "onQueryTextChange",
    "onQueryTextSubmit",
];

const ACTIONS: [&str; 7] =
    ["onClick", "onLongClick", "typeText", "pressKey", "launchActivity", "startService", "systemEvent"];

impl TryFrom<Stored> for Step {
    type Error = String;

    fn try_from(stored: Stored) -> Result<Self, String> {
        let Stored {
            source,
            screen,
            target,
            action: name,
            widget,
            text,
            key,
            intent,
            trigger,
            reveals,
            gives_result,
            env,
        } = stored;
        let text = text.or(env.as_ref().map(|_| String::new()));
        let missing = |field: &str| format!("a step with the action `{name}` needs {field}");
        let widget = widget.ok_or_else(|| missing("a `widget`"));
        let addressed = |intent: Option<Intent>| {
            let intent = intent.filter(|intent| intent.component.is_some() || intent.action.is_some());
            intent.ok_or_else(|| missing("an `intent` with a `component` or an `action`"))
        };
        let to_target = || Intent { component: target.clone(), ..Intent::default() };
        let action = match name.as_str() {
            "typeText" => {
                Action::TypeText { widget: widget?, text: text.ok_or_else(|| missing("a `text`"))? }
            }
            "pressKey" => Action::PressKey { key: key.ok_or_else(|| missing("a `key`"))? },
            "onBackPressed" if widget.is_err() => Action::PressKey { key: "back".into() },
            "launchActivity" => Action::LaunchActivity(addressed(intent.or_else(|| Some(to_target())))?),
            "startService" => Action::StartService(addressed(intent.or_else(|| Some(to_target())))?),
            "systemEvent" if trigger.iter().any(Vec::is_empty) => {
                return Err(missing("words in each `trigger`"));
            }
            "systemEvent" if trigger.is_empty() => {
                Action::SystemEvent { intent: addressed(intent)?, trigger }
            }
            "systemEvent" => Action::SystemEvent { intent: intent.unwrap_or_default(), trigger },
            callback if TEXT_CALLBACKS.contains(&callback) => {
                let widget = widget?;
                Action::TypeText { text: text.unwrap_or_else(|| widget.sample_text().into()), widget }
            }
            // A layout's `android:onClick` may name any method, so only what cannot be a touch is refused.
            _ if widget.is_ok() && text.is_none() => {
                Action::Touch { callback: name.clone(), widget: widget? }
            }
            callback if callback.starts_with("on") && text.is_none() => return Err(missing("a `widget`")),
            _ => {
                return Err(format!(
                    "the action `{name}` does not fit this step: use {}",
                    ACTIONS.join(", ")
                ));
            }
        };
        if source.is_none() && matches!(action, Action::Touch { .. } | Action::TypeText { .. }) {
            return Err(missing("a `source` window"));
        }
        Ok(Self { source, screen, target, action, reveals, gives_result, env })
    }
}

impl From<Step> for Stored {
    fn from(Step { source, screen, target, action, reveals, gives_result, env }: Step) -> Self {
        let named = |action: &str| Self {
            source,
            screen,
            target,
            reveals,
            gives_result,
            env,
            action: action.into(),
            ..Self::default()
        };
        match action {
            Action::Touch { callback, widget } => Self { widget: Some(widget), ..named(&callback) },
            Action::TypeText { widget, text } => {
                Self { widget: Some(widget), text: Some(text), ..named("typeText") }
            }
            Action::PressKey { key } => Self { key: Some(key), ..named("pressKey") },
            Action::LaunchActivity(intent) => Self { intent: Some(intent), ..named("launchActivity") },
            Action::StartService(intent) => Self { intent: Some(intent), ..named("startService") },
            Action::SystemEvent { intent, trigger } => {
                Self { intent: Some(intent), trigger, ..named("systemEvent") }
            }
        }
    }
}
