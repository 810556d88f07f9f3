//! Page objects for an app that has none: one for each screen, and one file for each activity.

use std::path::PathBuf;

use indexmap::IndexSet;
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
    pages::outline::{Method, Outline},
    route::literal::{string, words},
    scenario::{Action, Step, Widget},
};

/// A longer text is a paragraph, which no test looks for.
const TEXT_LIMIT: usize = 80;

struct Scaffold<'m> {
    model: &'m Model<'m>,
    routes: Routes,
    /// The place of each page, in the order of the outline.
    pages: IndexSet<PlaceId>,
    events: FxHashMap<PlaceId, Vec<EventId>>,
    /// The screens that lead to each.
    openers: FxHashMap<PlaceId, Vec<PlaceId>>,
}

impl Widget {
    /// The words that its member of a page object is named after.
    pub(crate) fn member_name(&self) -> String {
        let text = self.attribute("id").and_then(|id| id.strip_prefix("@id/")).unwrap_or(caption(self));
        let text = if words(text).is_empty() { simple_name(&self.class) } else { text };
        if self.attributes.contains_key("within") { format!("{text} item") } else { text.into() }
    }
}

impl Model<'_> {
    /// Python files of page objects, each with its path within a folder.
    pub fn scaffold(&self) -> Vec<(PathBuf, String)> {
        self.outline().files()
    }

    /// The page objects, before they are written.
    pub(crate) fn outline(&self) -> Outline {
        let is_page = |&place: &PlaceId| self[place].window.is_some() && self[place].kind != PlaceKind::Alias;
        let mut scaffold = Scaffold {
            model: self,
            routes: Routes::new(self),
            pages: self.place_ids().filter(is_page).collect(),
            events: self.event_ids().into_group_map_by(|&event| self[event].place).into_iter().collect(),
            openers: FxHashMap::default(),
        };
        let mut outline = Outline::new(self.apk().package());
        for &source in &scaffold.pages {
            let place = &self[source];
            let screen = (place.host != source).then(|| place.name.clone());
            outline.add_page(&short_name(&place.name), &place.class, scaffold.windows(source), screen);
            for target in scaffold.links(source, false).into_iter().map(|(_, target)| target).unique() {
                scaffold.openers.entry(target).or_default().push(source);
            }
        }
        scaffold.pages.iter().for_each(|&place| scaffold.fill(place, &mut outline));
        outline
    }

    /// The step for a touch, a text or a key.
    fn plain_step(&self, event: EventId) -> Option<Step> {
        let action = match &self[event].cause {
            Cause::Touch(widget) => {
                Action::Touch { callback: self[event].callback.clone(), widget: widget.clone() }
            }
            Cause::Type(widget) => {
                Action::TypeText { widget: widget.clone(), text: widget.sample_text().into() }
            }
            Cause::Key(key) => Action::PressKey { key: key.clone() },
            _ => return None,
        };
        Some(Step::new(self[self[event].place].window.clone(), None, action))
    }

    /// The inputs that may erase data or lock the device, or ask to.
    pub(crate) fn destructive_steps(&self) -> Vec<Step> {
        self.event_ids()
            .filter(|&event| self[event].is_destructive)
            .filter_map(|event| self.plain_step(event))
            .collect()
    }

    /// The fields that say what kind of text they take.
    pub(crate) fn fields(&self) -> Vec<Widget> {
        let widgets = self.places().iter().flat_map(|place| &place.widgets);
        widgets.filter(|widget| widget.attribute("inputType").is_some()).cloned().collect()
    }
}

impl Scaffold<'_> {
    /// The page that opens for a place, which for an alias is its activity.
    fn page(&self, place: PlaceId) -> Option<PlaceId> {
        let aliased = || Some(self.model[self.events[&place][0]].links.first()?.target);
        Some(place).filter(|place| self.pages.contains(place)).or_else(aliased)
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

    /// A page's windows. The activity comes before its aliases, since tests start the first, and an app may disable an
    /// alias to change its icon.
    fn windows(&self, page: PlaceId) -> Vec<String> {
        let own = self.model[page].window.clone().unwrap_or_default();
        let aliases =
            self.model.apk().aliases().filter(|(_, activity)| *activity == own).map(|(alias, _)| alias);
        std::iter::once(own.clone()).chain(aliases).collect()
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

    /// Gives a page its widgets, its entry point and its links.
    fn fill(&self, place: PlaceId, outline: &mut Outline) {
        let (model, index) = (self.model, |place| self.pages.get_index_of(&place).expect("it is a page"));
        let links = self.links(place, true);
        let titles =
            links.iter().map(|&(_, target)| outline.pages[index(target)].title.clone()).collect_vec();
        let page = &mut outline.pages[index(place)];
        let touched = self.events[&place].iter().filter_map(|&event| model[event].cause.widget());
        let shown = model[place].widgets.iter().filter(|widget| caption(widget).len() <= TEXT_LIMIT);
        let widgets = shown.chain(touched).collect_vec();
        let ids =
            widgets.iter().filter_map(|widget| Some((widget.attribute("id")?, widget.label()))).unique();
        let repeated = ids.map(|(id, _)| id).duplicates().collect();
        widgets
            .iter()
            .for_each(|&widget| _ = page.named_widget(&lasting(widget, &repeated), &widget.member_name()));
        if self.is_entry(place) {
            page.methods.push(Method::new("open".into(), None, vec![self.launch(place)]));
        }
        for (&(event, target), title) in links.iter().zip(titles) {
            let inputs = self.inputs(event).into_iter().flatten();
            let inputs = inputs.flat_map(|input| model.preparations(input).chain([(input, None)]));
            let statement = |(input, reveals): (EventId, Option<&Widget>)| {
                let mut step = model.plain_step(input)?;
                if let Action::Touch { widget, .. } | Action::TypeText { widget, .. } = &mut step.action {
                    *widget = lasting(widget, &repeated);
                }
                step.reveals = reveals.map(|widget| lasting(widget, &repeated));
                Some(page.statement(&step, true, &[]))
            };
            let mut body = inputs.filter_map(statement).collect_vec();
            body.extend(body.is_empty().then(|| r#""""It appears by itself.""""#.into()));
            let method = Method::new(page.fresh_name(&format!("to {title}")), Some(index(target)), body);
            page.methods.push(Method { action: model.plain_step(event).map(|step| step.action), ..method });
        }
        if let Some((opener, is_automatic)) = self.only_opener(place) {
            let back = Step::new(None, None, Action::PressKey { key: "back".into() });
            let body = match is_automatic {
                true => r#""""It is on the screen already.""""#.into(),
                false => page.statement(&back, true, &[]),
            };
            let method = Method::new("back".into(), Some(index(opener)), vec![body]);
            page.methods.push(Method { action: (!is_automatic).then_some(back.action), ..method });
        }
    }
}

/// A widget as its page object finds it. Its id finds it whatever its text is by then, so the text stays only where the
/// id is `repeated`, and for an item of a menu, which shows its id in the app bar alone.
fn lasting(widget: &Widget, repeated: &FxHashSet<&str>) -> Widget {
    let mut widget = widget.clone();
    if widget.attribute("id").is_some_and(|id| !repeated.contains(id)) && widget.attribute("title").is_none()
    {
        widget.attributes.retain(|key, _| key != "android:text" && key != "android:contentDescription");
    }
    widget
}
