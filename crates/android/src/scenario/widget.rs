//! Widgets, and the gestures that set off their callbacks.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The callbacks that stand for opening the drawer at each edge.
pub(crate) const START_DRAWER: &str = "onDrawerOpened";
pub(crate) const END_DRAWER: &str = "onEndDrawerOpened";

/// A method of the runtime's `Widget`, and its arguments in Python.
pub(crate) type Method = (&'static str, &'static str);

/// The callbacks that need a particular swipe.
#[rustfmt::skip]
const SWIPES: &[(&[&str], Method)] = &[
    (&[START_DRAWER, "onDrawerSlide", "onDrawerStateChanged"], ("open_drawer", r#""start""#)),
    (&[END_DRAWER], ("open_drawer", r#""end""#)),
    (&["onPageSelected", "onPageScrolled", "onPageScrollStateChanged", "onSwiped"], ("swipe", r#""left""#)),
    (&["onRefresh"], ("swipe", r#""down""#)),
    (&["onValueChange"], ("swipe", "")),
];

fn particular_swipe(callback: &str) -> Option<Method> {
    SWIPES.iter().find(|(callbacks, _)| callbacks.contains(&callback)).map(|&(_, method)| method)
}

/// How a finger sets off a callback.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Gesture {
    /// A tap.
    Click,
    /// A tap that is held.
    LongClick,
    /// A tap on an item of the options menu, which may first have to be opened.
    MenuClick,
    /// A swipe across the widget.
    Swipe,
}

impl Gesture {
    /// The gesture that reaches `callback`.
    pub fn of(callback: &str) -> Self {
        if particular_swipe(callback).is_some() {
            return Self::Swipe;
        }
        let callback = callback.replace('_', "").to_lowercase();
        let has = |parts: &[&str]| parts.iter().any(|part| callback.contains(part));
        if has(&["longclick", "longpress", "createcontextmenu"]) {
            Self::LongClick
        } else if has(&["optionsitem", "menuitem", "actionitem"]) {
            Self::MenuClick
        } else if has(&["scroll", "fling", "swipe"]) {
            Self::Swipe
        } else {
            Self::Click
        }
    }

    /// What a test calls on a widget to reach `callback`.
    pub(crate) fn method(callback: &str) -> Method {
        match Self::of(callback) {
            Self::Click => ("click", ""),
            Self::LongClick => ("long_click", ""),
            Self::MenuClick => ("menu_click", ""),
            Self::Swipe => particular_swipe(callback).unwrap_or(("swipe", "")),
        }
    }
}

/// An element of a screen.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(expecting = "a widget: an object with a `type` and `attributes`")]
pub struct Widget {
    /// Its class, such as `android.widget.Button`. Empty when unknown.
    #[serde(rename = "type", default)]
    pub class: String,
    /// Its layout attributes: `android:id`, `android:text`, `android:contentDescription`, `android:hint`
    /// and `android:title` are the ones that identify it. Among several that are alike it is the one at `instance`,
    /// from 0. A part of another widget, such as a row, has that widget's id or class as `within`.
    #[serde(default)]
    pub attributes: BTreeMap<String, String>,
}

impl Widget {
    /// The attribute `android:name`.
    pub(crate) fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.get(&format!("android:{name}")).map(String::as_str)
    }

    /// The text by which a person would name it.
    pub(crate) fn label(&self) -> Option<&str> {
        ["text", "title", "contentDescription", "hint"].into_iter().find_map(|name| self.attribute(name))
    }

    /// Whether it has an id or a text of its own.
    pub(crate) fn is_named(&self) -> bool {
        self.label().or(self.attribute("id")).is_some()
    }

    /// Its part of a class at a position, from 0. With an empty class, that is the child at the position.
    pub(crate) fn part(&self, class: &str, position: i64) -> Self {
        let within = self.attribute("id").unwrap_or(&self.class).into();
        let attributes = [("within".into(), within), ("instance".into(), position.to_string())];
        Self { class: class.into(), attributes: attributes.into() }
    }

    /// A text that this field accepts, by its `android:inputType`.
    pub(crate) fn sample_text(&self) -> &'static str {
        let kind = self.attribute("inputType").unwrap_or_default();
        let samples = [
            ("number", "42"),
            ("phone", "5550100"),
            ("Email", "aeting@example.com"),
            ("Password", "Aeting-42"),
            ("Uri", "https://example.com"),
            ("date", "01/01/2020"),
            ("time", "12:00"),
        ];
        samples.into_iter().find(|(part, _)| kind.contains(part)).map_or("aeting", |(_, text)| text)
    }
}
