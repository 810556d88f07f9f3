//! Page objects for an app that has none: one for each screen, and one file for each activity.

use std::{fmt::Write, path::PathBuf};

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Cause, EventId, Link, Model, PlaceId, PlaceKind, Via,
    apk::manifest::MAIN,
    graph::{caption, short_name},
    names::simple_name,
    plan::Routes,
};
use crate::{
    pages::Locator,
    route::literal::{identifier, string, words},
    scenario::{Gesture, Widget},
};

/// Names that a page object has already.
const MEMBERS: [&str; 8] = ["device", "window", "screen", "click", "widget", "open", "back", "self"];
/// A name is made of this many words of a text at most.
const NAME_WORDS: usize = 6;
/// A longer text is a paragraph, which no test looks for.
const TEXT_LIMIT: usize = 80;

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

struct Scaffold<'m> {
    model: &'m Model<'m>,
    routes: Routes,
    /// The last part of each page's name.
    pages: IndexMap<PlaceId, String>,
    events: FxHashMap<PlaceId, Vec<EventId>>,
    /// The screens that lead to each.
    openers: FxHashMap<PlaceId, Vec<PlaceId>>,
}

/// One page object, as it is being written.
struct Page {
    names: Names,
    /// Each widget's member, by the arguments that find it.
    widgets: IndexMap<String, String>,
    /// The ids that widgets with different texts share.
    repeated: FxHashSet<String>,
    methods: String,
}

impl Model<'_> {
    /// Python files of page objects, each with its path within a folder.
    pub fn scaffold(&self) -> Vec<(PathBuf, String)> {
        let is_page = |&place: &PlaceId| self[place].window.is_some() && self[place].kind != PlaceKind::Alias;
        let mut names = Names::default();
        let named = |place: PlaceId| (place, names.fresh(&short_name(&self[place].name)));
        let mut scaffold = Scaffold {
            model: self,
            routes: Routes::new(self),
            pages: self.place_ids().filter(is_page).map(named).collect(),
            events: self.event_ids().into_group_map_by(|&event| self[event].place).into_iter().collect(),
            openers: FxHashMap::default(),
        };
        for &source in scaffold.pages.keys() {
            for target in scaffold.links(source, false).into_iter().map(|(_, target)| target).unique() {
                scaffold.openers.entry(target).or_default().push(source);
            }
        }
        let by_host = scaffold.pages.keys().copied().into_group_map_by(|&place| self[place].host);
        let file = |(host, places): (PlaceId, Vec<PlaceId>)| {
            (format!("{}_page.py", scaffold.pages[&host]).into(), scaffold.file(&places))
        };
        by_host.into_iter().sorted().map(file).collect()
    }
}

impl Scaffold<'_> {
    fn name(&self, page: PlaceId) -> String {
        let package = self.model.apk().package().split('.').map(identifier);
        string(&package.chain([self.pages[&page].clone()]).join("."))
    }

    /// The page that opens for a place, which for an alias is its activity.
    fn page(&self, place: PlaceId) -> Option<PlaceId> {
        let aliased = || Some(self.model[self.events[&place][0]].links.first()?.target);
        Some(place).filter(|place| self.pages.contains_key(place)).or_else(aliased)
    }

    /// The events of a page that lead to another, with those that close it if `closing`.
    fn links(&self, page: PlaceId, closing: bool) -> Vec<(EventId, PlaceId)> {
        let model = self.model;
        let mut links = Vec::new();
        for &event in self.events[&page].iter().filter(|&&event| self.inputs(event).is_some()) {
            let ways_back = model[event].links.iter().filter(|link| link.via == Via::Finish).count();
            for link in model[event].links.iter().filter(|link| link.delay.is_none()) {
                let is_link = match link.via {
                    Via::Show => true,
                    // An activity that starts by itself mostly does so on some condition.
                    Via::StartActivity => {
                        model[event].cause.is_input()
                            || link.events.iter().any(|&open| self.routes.previous(open) == Some(Some(event)))
                    }
                    Via::Finish => closing && ways_back == 1 && model[event].cause.is_input(),
                    _ => false,
                };
                links.extend(
                    self.page(link.target)
                        .filter(|&target| is_link && target != page)
                        .map(|target| (event, target)),
                );
            }
        }
        links
    }

    /// The inputs that lead from the opening of its page to an event, if a user can give them.
    fn inputs(&self, event: EventId) -> Option<Vec<EventId>> {
        let mut chain = std::iter::successors(Some(event), |&later| self.model[later].after).collect_vec();
        chain.pop();
        chain.reverse();
        let is_usable = |&input: &EventId| {
            self.model[input].place == self.model[event].place
                && !self.model[input].is_destructive
                && matches!(self.model[input].cause, Cause::Touch(_) | Cause::Type(_) | Cause::Key(_))
        };
        chain.iter().all(is_usable).then_some(chain)
    }

    /// Whether the shell starts a page's activity: the launcher's, or an exported one that nothing leads to.
    fn is_entry(&self, page: PlaceId) -> bool {
        let is_launcher = self.model.launcher().and_then(|launcher| self.page(launcher)) == Some(page);
        let is_open = self.model.component(page).is_some_and(|own| own.exported && own.permission.is_none());
        is_launcher || is_open && self.routes.previous(self.events[&page][0]) == Some(None)
    }

    /// The page to which the back key leads, if only one can be, and whether `page` is merely a part of it.
    fn only_opener(&self, page: PlaceId) -> Option<(PlaceId, bool)> {
        let model = self.model;
        let &[opener] = self.openers.get(&page).filter(|_| !self.is_entry(page))?.as_slice() else {
            return None;
        };
        let shows = |link: &Link| link.target == page && link.via == Via::Show;
        let is_part =
            model[page].kind == PlaceKind::Fragment && model[self.events[&opener][0]].links.iter().any(shows);
        match (model[opener].kind, model[page].kind) {
            // A fragment that replaces another may not be on the back stack.
            (_, PlaceKind::Fragment) => is_part.then_some((opener, true)),
            (PlaceKind::Dialog, _) => Some((model[opener].host, false)),
            _ => Some((opener, false)),
        }
    }

    fn file(&self, places: &[PlaceId]) -> String {
        let classes = places.iter().map(|&place| self.class(place)).collect_vec();
        let uses = |name: &&str| classes.iter().any(|(_, imports)| imports.contains(name));
        let imports =
            ["Widget", "entry_point", "go_to", "launch_app", "page_object"].into_iter().filter(uses);
        let title = string(&format!("Page objects for {}.", self.model[places[0]].class));
        let classes = classes.iter().map(|(class, _)| class);
        format!(
            "\"\"{title}\"\"\n\nfrom aeting import {}\n\n\n{}",
            imports.format(", "),
            classes.format("\n\n")
        )
    }

    /// A page's window as a Python value, which is a tuple if its activity has aliases. The activity comes first,
    /// since tests start the first, and an app may disable an alias to change its icon.
    fn windows(&self, page: PlaceId) -> String {
        let own = self.model[page].window.clone().unwrap_or_default();
        let aliases =
            self.model.apk().aliases().filter(|(_, activity)| *activity == own).map(|(alias, _)| alias);
        let windows = std::iter::once(own.clone()).chain(aliases).collect_vec();
        match &windows[..] {
            [only] => string(only),
            _ => format!("({})", windows.iter().map(|window| string(window)).format(", ")),
        }
    }

    /// The call that opens an entry. Android may refuse an intent that none of the activity's filters accepts.
    fn launch(&self, entry: PlaceId) -> String {
        let activity = self.model.component(entry).filter(|activity| !activity.is_launcher());
        let intent = activity.filter(|it| !it.filters.is_empty()).map(|it| self.model.launch(it));
        let arguments = intent.into_iter().flat_map(|intent| {
            [
                ("action", intent.action.or(Some(MAIN.into()))),
                ("data", intent.data),
                ("type", intent.mime_type),
            ]
        });
        let arguments = arguments.filter_map(|(key, value)| Some(format!("{key}={}", string(&value?))));
        format!("launch_app({})", arguments.format(", "))
    }

    /// A page's class, and the names that it needs.
    fn class(&self, place: PlaceId) -> (String, Vec<&'static str>) {
        let model = self.model;
        let names = Names(MEMBERS.into_iter().map(Into::into).collect());
        let mut imports = vec!["page_object"];
        let touched = self.events[&place].iter().filter_map(|&event| model[event].cause.widget());
        let shown = model[place].widgets.iter().filter(|widget| caption(widget).len() <= TEXT_LIMIT);
        let widgets = shown.chain(touched).collect_vec();
        let ids =
            widgets.iter().filter_map(|widget| Some((widget.attribute("id")?, widget.label()))).unique();
        let repeated = ids.map(|(id, _)| id.into()).duplicates().collect();
        let mut page = Page { names, widgets: IndexMap::new(), repeated, methods: String::new() };
        for widget in widgets {
            page.widget(widget);
            imports.push("Widget");
        }
        if self.is_entry(place) {
            page.method("entry_point", "open", &[self.launch(place)]);
            imports.extend(["entry_point", "launch_app"]);
        }
        let links = self.links(place, true);
        for &(event, target) in &links {
            let inputs = self.inputs(event).into_iter().flatten();
            let inputs = inputs.flat_map(|input| model.preparations(input).chain([(input, None)]));
            let mut body = inputs.map(|(input, reveals)| page.statement(model, input, reveals)).collect_vec();
            body.extend(body.is_empty().then(|| r#""""It appears by itself.""""#.into()));
            let name = page
                .names
                .fresh(&format!("to {}", short_name(&model[target].name).rsplit('#').next().unwrap_or("")));
            page.method(&format!("go_to({})", self.name(target)), &name, &body);
            imports.push("go_to");
        }
        if let Some((opener, is_automatic)) = self.only_opener(place) {
            let body = if is_automatic {
                r#""""It is on the screen already.""""#
            } else {
                r#"self.device.press("back")"#
            };
            page.method(&format!("go_to({})", self.name(opener)), "back", &[body.into()]);
            imports.push("go_to");
        }
        let capitalised = |word: &str| {
            word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect::<String>()
        };
        let class: String = self.pages[&place].split('_').map(capitalised).collect();
        let mut window = self.windows(place);
        if model[place].host != place {
            window += &format!("\n    screen = {}", string(&model[place].name));
        }
        let widgets: String =
            page.widgets.iter().map(|(finder, name)| format!("    {name} = Widget({finder})\n")).collect();
        let text = format!(
            "@page_object({})\nclass {class}Page:\n    window = {window}\n{widgets}{}",
            self.name(place),
            page.methods
        );
        (text, imports)
    }
}

impl Page {
    /// The member for a widget. Its id finds it whatever its text is by then, so the text is given too only where the
    /// id repeats, and for an item of a menu, which shows its id in the app bar alone.
    fn widget(&mut self, widget: &Widget) -> String {
        let mut locator = Locator::of(widget);
        let id = widget.attribute("id");
        if id.is_some_and(|id| !self.repeated.contains(id)) && widget.attribute("title").is_none() {
            (locator.text, locator.description) = (None, None);
        }
        let member = self.widgets.entry(locator.to_python()).or_insert_with(|| {
            let text = id.and_then(|id| id.strip_prefix("@id/")).unwrap_or(caption(widget));
            let text = if words(text).is_empty() { simple_name(&widget.class) } else { text };
            let is_part = locator.within.is_some();
            self.names.fresh(&if is_part { format!("{text} item") } else { text.into() })
        });
        member.clone()
    }

    /// The statement for an input, which is left out if the widget that it `reveals` is showing.
    fn statement(&mut self, model: &Model, input: EventId, reveals: Option<&Widget>) -> String {
        let call = self.call(model, input);
        match reveals {
            Some(widget) => {
                format!("if not self.{}.scroll_into_view():\n            {call}", self.widget(widget))
            }
            None => call,
        }
    }

    fn call(&mut self, model: &Model, input: EventId) -> String {
        match &model[input].cause {
            Cause::Touch(widget) => {
                let (method, arguments) = Gesture::method(&model[input].callback);
                format!("self.{}.{method}({arguments})", self.widget(widget))
            }
            Cause::Type(widget) => {
                format!("self.{}.set_text({})", self.widget(widget), string(widget.sample_text()))
            }
            Cause::Key(key) => format!("self.device.press({})", string(key)),
            _ => unreachable!("`inputs` gives only touches, text and keys"),
        }
    }

    fn method(&mut self, decorator: &str, name: &str, body: &[String]) {
        let _ = write!(
            self.methods,
            "\n    @{decorator}\n    def {name}(self) -> None:\n        {}\n",
            body.join("\n        ")
        );
    }
}
