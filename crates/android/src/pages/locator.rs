//! The attributes by which a widget is found, and whether a scenario and a page object mean the same one.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::{route::literal, scenario};

/// What identifies a widget.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Locator {
    /// Its resource id: `name`, or `package:id/name`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// The text that it shows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Part of that text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text_contains: Option<String>,
    /// Its content description.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Its class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class_name: Option<String>,
    /// The id or the class of the widget that it is a part of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
    /// Which it is of those that match, from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instance: Option<u32>,
    /// Its path in the view hierarchy, for a widget that has nothing else to be found by.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub xpath: Option<String>,
}

impl Locator {
    /// The locator of a scenario's widget. The class is used only when nothing else tells it apart.
    pub fn of(widget: &scenario::Widget) -> Self {
        let mut locator = Self { xpath: widget.attributes.get("xpath").cloned(), ..Self::default() };
        let is_resolved =
            |value: &str| !value.starts_with("@string/") && !value.starts_with("@android:string/");
        for (key, value) in widget.attributes.iter().filter(|(_, value)| is_resolved(value)) {
            locator.set(key, value);
        }
        if !locator.identifies() {
            // An empty field shows its hint as its text.
            let hint = widget.attributes.get("android:hint").filter(|hint| is_resolved(hint));
            locator.text = hint.filter(|hint| !hint.is_empty()).cloned();
        }
        if !locator.identifies() || locator.within.is_some() {
            let package =
                if widget.class.contains('.') || widget.class.is_empty() { "" } else { "android.widget." };
            locator.set("class", &format!("{package}{}", widget.class));
        }
        locator
    }

    /// Sets the attribute that a key names in any of the spellings of Android, uiautomator2 and Appium.
    pub(super) fn set(&mut self, key: &str, value: &str) {
        // `By.NAME` finds a text. It is not in the table, as the runtime would take any dictionary with a name for a widget.
        let is_name = key.trim_start_matches("android:").eq_ignore_ascii_case("name");
        let id = value.trim_start_matches(['@', '+']).trim_start_matches("id/");
        let (field, value) = match aeting_runtime::locator_keyword(if is_name { "text" } else { key }) {
            Some("resourceId") => (&mut self.id, id),
            Some("within") => (&mut self.within, id),
            Some("instance") => return self.instance = value.parse().ok(),
            Some("text") => (&mut self.text, value),
            Some("textContains" | "textStartsWith") => (&mut self.text_contains, value),
            Some("description") => (&mut self.description, value),
            Some("className") => (&mut self.class_name, value),
            _ => return,
        };
        if !value.is_empty() {
            *field = Some(value.into());
        }
    }

    /// Whether it says more than a class.
    pub fn identifies(&self) -> bool {
        [&self.id, &self.text, &self.text_contains, &self.description, &self.within]
            .iter()
            .any(|it| it.is_some())
    }

    /// The attributes that it has, by the names that the runtime takes.
    pub fn attributes(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let all = [
            ("id", &self.id),
            ("text", &self.text),
            ("text_contains", &self.text_contains),
            ("description", &self.description),
            ("within", &self.within),
            ("class_name", &self.class_name),
            ("xpath", &self.xpath),
        ];
        all.into_iter().filter_map(|(name, value)| Some((name, value.as_deref()?)))
    }

    /// The keyword arguments of the runtime's `Widget`.
    pub fn to_python(&self) -> String {
        let texts = self.attributes().map(|(name, value)| format!("{name}={}", literal::string(value)));
        texts.chain(self.instance.map(|instance| format!("instance={instance}"))).join(", ")
    }

    /// How well a page object's locator fits the one that is `wanted`: not at all if they share no attribute or
    /// differ in one. Buttons often show their text in capitals, so case counts for little.
    pub fn fit(&self, wanted: &Self) -> Option<u32> {
        let same_id =
            |a: &str, b: &str| a == b || a.ends_with(&format!(":id/{b}")) || b.ends_with(&format!(":id/{a}"));
        let same_text = |a: &str, b: &str| a.to_lowercase() == b.to_lowercase();
        let compare =
            |own: &Option<String>, other: &Option<String>, agree: &dyn Fn(&str, &str) -> bool, worth: u32| {
                match (own, other) {
                    (Some(own), Some(other)) => agree(own, other).then_some(worth + u32::from(own == other)),
                    _ => Some(0),
                }
            };
        let is_same_part = self.instance.unwrap_or(0) == wanted.instance.unwrap_or(0)
            && (self.within.is_none() || self.class_name == wanted.class_name);
        let fit = compare(&self.id, &wanted.id, &same_id, 8)?
            + compare(&self.within, &wanted.within, &same_id, 8)?
            + compare(&self.text, &wanted.text, &same_text, 4)?
            + compare(&self.description, &wanted.description, &same_text, 4)?
            + compare(&self.text_contains, &wanted.text, &|part, text| text.contains(part), 1)?;
        (fit > 0 && is_same_part).then_some(fit)
    }
}
