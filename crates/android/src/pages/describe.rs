//! A suite as the Python runtime reads it.

use std::path::{Component, Path, PathBuf};

use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::{
    Locator, Page, Style, Suite,
    lint::SEEN,
    suite::{Definition, DeviceAction},
};
use crate::route::{Call, Effects, Link, LinkStructure};

/// The version of the description.
const VERSION: u32 = 1;

/// How many of a page's widgets are listed, to tell it from other pages in the same window.
const IDENTIFYING_WIDGETS: usize = 4;

/// How many widgets are looked for, to confirm that a fragment or a dialog has appeared.
const MARKS: usize = 8;

impl Suite {
    /// The ids that a fragment or a dialog has, and no other page of its window. Those of Android's own, and those of
    /// menu items, which come with a text, say too little.
    fn marks<'a>(&self, page: &'a Page) -> Vec<&'a Locator> {
        let others =
            self.pages.iter().filter(|other| other.screen != page.screen && other.windows == page.windows);
        let is_mark = |locator: &&Locator| {
            locator.text.is_none()
                && locator.id.as_ref().is_some_and(|id| !id.starts_with("android:"))
                && others.clone().flat_map(|other| &other.widgets).all(|other| other.locator.id != locator.id)
        };
        let own = page.widgets.iter().take_while(|_| page.screen.is_some());
        own.map(|widget| &widget.locator).filter(is_mark).take(MARKS).collect()
    }

    /// The suite as JSON, with these links and flags in place of its own, and with paths that start from `base`.
    pub fn describe(&self, links: &LinkStructure, given: &[String], base: &Path) -> String {
        let path = |path: &Path| relative(base, path);
        let definition =
            |it: &Definition| json!({"file": path(&it.file), "module": it.module, "name": it.name});
        let page = |page: &Page| {
            let with_effects = page.widgets.iter().filter(|widget| !widget.effects.is_empty());
            json!({
                "class": definition(&page.definition),
                "decorated": page.style == Style::Decorated,
                "takes_driver": page.style == Style::Plain { takes_driver: true },
                "windows": page.windows,
                "landmarks": page.widgets.iter().map(|widget| &widget.locator).unique().take(IDENTIFYING_WIDGETS).collect_vec(),
                "marks": self.marks(page),
                "effects": with_effects.map(|it| (it.name.clone(), json!(it.effects))).collect::<Map<_, _>>(),
            })
        };
        let action = |action: &DeviceAction| match action {
            DeviceAction::Function(function) => json!({"function": definition(function)}),
            DeviceAction::Method(class) => json!({"class": definition(class)}),
            DeviceAction::Shell(commands) => json!({"shell": commands}),
        };
        let link = |link: &Link| {
            #[derive(serde::Serialize)]
            struct Described<'a> {
                #[serde(flatten)]
                call: Call<'a>,
                #[serde(flatten)]
                effects: &'a Effects,
            }
            let described = Described { call: Call::new(links, link, None), effects: &link.effects };
            serde_json::to_string(&described).expect("a link has only string keys")
        };
        let folder = self.folder.join(".").canonicalize().unwrap_or_default();
        let fixtures = self.fixture.as_ref().and_then(|fixture| fixture.file.as_deref()).map(path);
        let actions: Map<_, _> =
            self.device_actions.iter().map(|(name, it)| (name.clone(), action(it))).collect();
        let pages =
            links.pages().map(|id| format!("{}: {}", Value::from(links.name(id)), page(self.page(id))));
        let fields = [
            ("version", VERSION.to_string()),
            ("roots", json!(self.roots.iter().map(|root| path(root)).collect_vec()).to_string()),
            ("seen", json!(path(&folder.join(SEEN))).to_string()),
            ("fixtures", json!(fixtures).to_string()),
            ("given", json!(given).to_string()),
            ("popups", json!(self.popups).to_string()),
            ("actions", json!(actions).to_string()),
            ("pages", format!("{{\n    {}\n  }}", pages.format(",\n    "))),
            ("links", format!("[\n    {}\n  ]", links.links().iter().map(link).format(",\n    "))),
        ];
        format!("{{\n{}\n}}\n", fields.iter().map(|(key, value)| format!("  \"{key}\": {value}")).join(",\n"))
    }
}

/// The way from one absolute path to another, with `/` between the names. Two paths that share no folder are in
/// different projects, which move apart, so the way is then the absolute path.
pub(super) fn relative(from: &Path, to: &Path) -> String {
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    if !from.components().take(shared).any(|part| matches!(part, Component::Normal(_))) {
        return to.to_string_lossy().into();
    }
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    let way: PathBuf = up.chain(to.components().skip(shared)).collect();
    if way.as_os_str().is_empty() {
        ".".into()
    } else {
        way.iter().map(|name| name.to_string_lossy()).join("/")
    }
}
