//! Page objects that are yet to be written. The static model and an exploration both add to one outline.

use std::{fmt::Write, path::PathBuf};

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Locator;
use crate::{
    route::literal::{identifier, string, strings, words},
    scenario::{Action, Gesture, Step, Widget},
};

/// Names that a page object has already.
const MEMBERS: [&str; 8] = ["device", "window", "screen", "click", "widget", "open", "back", "self"];
/// A name is made of this many words of a text at most.
const NAME_WORDS: usize = 6;

/// Gives out names that differ from each other.
#[derive(Default)]
struct Names(FxHashSet<String>);

impl Names {
    fn fresh(&mut self, text: &str) -> String {
        let stem = identifier(&words(text).iter().take(NAME_WORDS).join(" "));
        let numbered = (2..).map(|number| format!("{stem}_{number}"));
        let name = std::iter::once(stem.clone()).chain(numbered).find(|name| !self.0.contains(name));
        self.0.extend(name.clone());
        name.unwrap_or(stem)
    }
}

/// The page objects of an app. Those of one activity share a file.
pub struct Outline {
    package: String,
    names: Names,
    pub pages: Vec<Page>,
    /// Whether each link is written with its source.
    pub has_sources: bool,
}

pub struct Page {
    /// The last part of its name.
    pub stem: String,
    /// What links to it are named after.
    pub title: String,
    /// The class of its activity.
    class: String,
    /// Its activity's window, and then those of the activity's aliases.
    pub windows: Vec<String>,
    /// Its name in scenarios, unless it is the activity's own page.
    pub screen: Option<String>,
    names: Names,
    /// Each widget's member.
    pub widgets: IndexMap<Locator, String>,
    pub methods: Vec<Method>,
}

/// How a link is known.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Source {
    #[default]
    Analysis,
    Device,
    Both,
}

/// A link or an entry point.
#[derive(Default)]
pub struct Method {
    pub name: String,
    /// The index of the page that it leads to. An entry point has none.
    pub target: Option<usize>,
    pub body: Vec<String>,
    /// The last action of a link that the analysis predicts.
    pub action: Option<Action>,
    pub source: Source,
    pub requires: Vec<String>,
    pub sets: Vec<String>,
    /// The environment variables whose values it takes as arguments.
    pub secrets: Vec<String>,
}

impl Method {
    pub fn new(name: String, target: Option<usize>, body: Vec<String>) -> Self {
        Self { name, target, body, ..Self::default() }
    }
}

/// The parameter that takes a link's secret of this index.
fn parameter(index: usize) -> String {
    format!("secret_{}", index + 1)
}

impl Outline {
    pub fn new(package: &str) -> Self {
        Self { package: package.into(), names: Names::default(), pages: Vec::new(), has_sources: false }
    }

    /// Adds a page that is named after `name`, and returns its index. Links to it are named after what follows any `#`.
    pub fn add_page(
        &mut self,
        name: &str,
        class: &str,
        windows: Vec<String>,
        screen: Option<String>,
    ) -> usize {
        self.pages.push(Page {
            stem: self.names.fresh(name),
            title: name.rsplit('#').next().unwrap_or(name).into(),
            class: class.into(),
            windows,
            screen,
            names: Names(MEMBERS.into_iter().map(Into::into).collect()),
            widgets: IndexMap::new(),
            methods: Vec::new(),
        });
        self.pages.len() - 1
    }

    /// Adds a page for a screen that only a device has shown.
    pub fn add_seen_page(&mut self, window: &str, title: &str) -> usize {
        let activity = window.rsplit('/').next().unwrap_or(window);
        let simple = activity.rsplit('.').next().unwrap_or(activity);
        let Some(host) = self.pages.iter().find(|page| page.windows.iter().any(|own| own == window)) else {
            return self.add_page(simple, activity, vec![window.into()], None);
        };
        let (class, windows) = (host.class.clone(), host.windows.clone());
        let page = self.add_page(&format!("{simple}#{title}"), &class, windows, None);
        self.pages[page].screen = Some(format!("{activity}#{}", self.pages[page].stem));
        page
    }

    /// The whole name of a page.
    pub fn name(&self, page: usize) -> String {
        self.package.split('.').map(identifier).chain([self.pages[page].stem.clone()]).join(".")
    }

    /// Python files, each with its path within a folder.
    pub fn files(&self) -> Vec<(PathBuf, String)> {
        let by_window = (0..self.pages.len()).into_group_map_by(|&page| &self.pages[page].windows);
        by_window.into_values().sorted().map(|pages| self.file(&pages)).collect()
    }

    fn file(&self, pages: &[usize]) -> (PathBuf, String) {
        let own = || pages.iter().map(|&page| &self.pages[page]);
        let has_method =
            |is_entry| own().flat_map(|it| &it.methods).any(|it| it.target.is_none() == is_entry);
        let imports = [
            ("Widget", own().any(|page| !page.widgets.is_empty())),
            ("entry_point", has_method(true)),
            ("go_to", has_method(false)),
            ("launch_app", has_method(true)),
            ("page_object", true),
        ];
        let imports = imports.iter().filter(|(_, is_used)| *is_used).map(|(name, _)| name).format(", ");
        let host = &self.pages[pages[0]];
        let title = string(&format!("Page objects for {}.", host.class));
        let classes = pages.iter().map(|&page| self.class(page)).format("\n\n");
        (
            format!("{}_page.py", host.stem).into(),
            format!("\"\"{title}\"\"\n\nfrom aeting import {imports}\n\n\n{classes}"),
        )
    }

    fn class(&self, index: usize) -> String {
        let page = &self.pages[index];
        let capitalised = |word: &str| {
            word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect::<String>()
        };
        let class: String = page.stem.split('_').map(capitalised).collect();
        let window = match &page.windows[..] {
            [only] => string(only),
            all => format!("({})", all.iter().map(|window| string(window)).format(", ")),
        };
        let mut text = format!(
            "@page_object({})\nclass {class}Page:\n    window = {window}\n",
            string(&self.name(index))
        );
        page.screen.iter().for_each(|screen| _ = writeln!(text, "    screen = {}", string(screen)));
        page.widgets
            .iter()
            .for_each(|(locator, name)| _ = writeln!(text, "    {name} = Widget({})", locator.to_python()));
        text + &page.methods.iter().map(|method| self.method(method)).join("")
    }

    fn method(&self, Method { name, target, body, source, requires, sets, secrets, .. }: &Method) -> String {
        let flags =
            [("requires", requires), ("sets", sets)].into_iter().filter(|(_, flags)| !flags.is_empty());
        let mut keywords: String =
            flags.map(|(keyword, flags)| format!(", {keyword}={}", strings(flags))).collect();
        if !secrets.is_empty() {
            keywords += &format!(
                ", args=[{}]",
                secrets.iter().map(|it| format!("{{\"env\": {}}}", string(it))).format(", ")
            );
        }
        let decorator =
            target.map_or("entry_point".into(), |it| format!("go_to({}{keywords})", string(&self.name(it))));
        let source = match source {
            _ if !self.has_sources => "",
            Source::Analysis => "  # source: analysis",
            Source::Device => "  # source: device",
            Source::Both => "  # source: analysis, device",
        };
        let parameters: String =
            (0..secrets.len()).map(|index| format!(", {}: str", parameter(index))).collect();
        format!(
            "\n    @{decorator}{source}\n    def {name}(self{parameters}) -> None:\n        {}\n",
            body.join("\n        ")
        )
    }
}

impl Page {
    /// A name for a new member.
    pub fn fresh_name(&mut self, text: &str) -> String {
        self.names.fresh(text)
    }

    /// The member for a widget, which is added under a name like `name` if it is new.
    pub fn named_widget(&mut self, widget: &Widget, name: &str) -> String {
        self.widgets.entry(Locator::of(widget)).or_insert_with(|| self.names.fresh(name)).clone()
    }

    /// The member for a widget, which is added if it is new.
    pub fn widget(&mut self, widget: &Widget) -> String {
        self.named_widget(widget, &widget.member_name())
    }

    /// The statement for a touch, a text or a key. Its widgets become members if it `is_own`. A secret is taken from
    /// the method's arguments if it is among their `secrets`.
    pub fn statement(&mut self, step: &Step, is_own: bool, secrets: &[String]) -> String {
        let mut widget = |widget: &Widget| match is_own {
            true => format!("self.{}", self.widget(widget)),
            false => format!("self.device.widget({})", Locator::of(widget).to_python()),
        };
        let call = match &step.action {
            Action::Touch { callback, widget: touched } => {
                let (method, arguments) = Gesture::method(callback);
                format!("{}.{method}({arguments})", widget(touched))
            }
            Action::TypeText { widget: field, text } => {
                let secret = |name: &String| match secrets.iter().position(|it| it == name) {
                    Some(index) => parameter(index),
                    None => format!("self.device.secret({})", string(name)),
                };
                format!(
                    "{}.set_text({})",
                    widget(field),
                    step.env.as_ref().map_or_else(|| string(text), secret)
                )
            }
            Action::PressKey { key } => format!("self.device.press({})", string(key)),
            _ => unreachable!("a link has only touches, texts and keys"),
        };
        match &step.reveals {
            Some(revealed) => format!("if not {}.is_ready():\n            {call}", widget(revealed)),
            None => call,
        }
    }
}
