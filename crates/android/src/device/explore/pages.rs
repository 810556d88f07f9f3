//! Adds a map to the outline of the static model's page objects, so that one set of pages has what both know.

use itertools::Itertools;

use super::{
    inputs::{Role, widget_of},
    map::{Arrival, Event, LAUNCH, Map, OfferId, ScreenId},
    routes::Routes,
};
use crate::{
    pages::{
        Locator,
        outline::{Method, Outline, Source},
    },
    route::literal,
    scenario::{Action, Gesture, Widget},
};

/// How the device bore out the static model.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
#[non_exhaustive]
pub struct Links {
    /// The links that the analysis predicts and no device has taken.
    pub predicted: usize,
    /// Those that it predicts and the device took.
    pub confirmed: usize,
    /// Those that only the device showed.
    pub seen: usize,
    /// Those that it predicts and that led elsewhere on the device, or could not be taken. They are left out.
    pub contradicted: usize,
}

/// Whether a step of the static model and one that was taken are the same gesture on the same widget.
fn agree(predicted: &Action, taken: &Action) -> bool {
    match (predicted, taken) {
        (Action::Touch { callback, widget }, Action::Touch { callback: other, widget: found }) => {
            Gesture::method(callback) == Gesture::method(other)
                && Locator::of(widget).fit(&Locator::of(found)).is_some()
        }
        _ => predicted == taken,
    }
}

impl Map {
    /// Corrects an outline and adds to it. It returns the page of each screen, and how the links compare.
    pub fn correct_outline(&self, outline: &mut Outline) -> (Vec<usize>, Links) {
        let (predicted, mut pages) = (outline.pages.len(), Vec::new());
        for screen in (0..self.screens.len()).map(ScreenId) {
            let page = self.predicted_page(screen, outline, predicted, &pages);
            pages.push(page.unwrap_or_else(|| {
                let (look, title) = (&self[screen].looks[0], &*self[screen].title);
                let kind = if look.is_popup { "dialog" } else { "screen" };
                outline
                    .add_seen_page(&look.window, if literal::words(title).is_empty() { kind } else { title })
            }));
        }
        let lasting =
            self.offers.iter().filter(|offer| offer.needs.is_none() && offer.role != Role::Predicted);
        for (screen, widget) in lasting.filter_map(|offer| offer.screen.zip(widget_of(&offer.step.action))) {
            outline.pages[pages[screen.0]].widget(widget);
        }
        outline.has_sources = true;
        let contradicted = self.correct_links(outline, &pages);
        self.add_links(outline, &pages);
        self.correct_entry(outline, &pages);
        let links =
            outline.pages.iter().flat_map(|page| &page.methods).filter(|method| method.target.is_some());
        let count = |source| links.clone().filter(|method| method.source == source).count();
        let [predicted, confirmed, seen] = [Source::Analysis, Source::Both, Source::Device].map(count);
        (pages, Links { predicted, confirmed, seen, contradicted })
    }

    /// The page among the first `count` that a screen is, unless it is `taken`. The first screen of an activity is
    /// the activity's page. Any other is the fragment or dialog that has most of its widgets.
    fn predicted_page(
        &self,
        screen: ScreenId,
        outline: &Outline,
        count: usize,
        taken: &[usize],
    ) -> Option<usize> {
        let look = &self[screen].looks[0];
        let free = (0..count)
            .filter(|page| !taken.contains(page) && outline.pages[*page].windows.contains(&look.window));
        let own = free.clone().find(|&page| outline.pages[page].screen.is_none() && !look.is_popup);
        let is_marked = |locator: &&Locator| {
            let id = locator.id.iter().map(|id| format!("@{id}"));
            let mut names = id.chain(locator.text.clone()).chain(locator.description.clone());
            names.any(|name| look.marks.iter().any(|mark| mark.eq_ignore_ascii_case(&name)))
        };
        let shared = |page: usize| {
            let widgets = &outline.pages[page].widgets;
            let shared = widgets.keys().filter(is_marked).count();
            (outline.pages[page].screen.is_some() && 2 * shared > widgets.len()).then_some((shared, page))
        };
        own.or_else(|| free.filter_map(shared).max().map(|(_, page)| page))
    }

    /// Marks the predicted links that the device took, and removes those that never led where they say or could not
    /// be taken. It returns the number of those.
    fn correct_links(&self, outline: &mut Outline, pages: &[usize]) -> usize {
        let windows = outline.pages.iter().map(|page| page.windows.clone()).collect_vec();
        let mut removed = 0;
        for (index, page) in outline.pages.iter_mut().enumerate() {
            let before = page.methods.len();
            page.methods.retain_mut(|method| {
                let Some((target, action)) = method.target.zip(method.action.as_ref()) else { return true };
                let is_on_page = |screen: ScreenId| match action {
                    Action::PressKey { .. } => pages[screen.0] == index,
                    _ => windows[pages[screen.0]] == windows[index],
                };
                let is_it = |event: &&Event| {
                    let offer = &self[event.offer()];
                    offer.screen.is_some_and(is_on_page) && agree(action, &offer.step.action)
                };
                let events = self.events.iter().filter(is_it).collect_vec();
                // A screen of the right window may be the predicted one, though it was not recognised.
                let is_possible = |event: &&Event| match event.to {
                    Arrival::Screen(to) if self[event.offer()].screen == Some(to) => {
                        method.body.len() > event.inputs.len() || windows[target] == windows[index]
                    }
                    Arrival::Screen(to) => windows[pages[to.0]] == windows[target],
                    Arrival::Outside | Arrival::Crash => false,
                };
                if events.iter().any(|event| matches!(event.to, Arrival::Screen(to) if pages[to.0] == target))
                {
                    method.source = Source::Both;
                }
                let was_attempted = self.offers.iter().any(|it| {
                    it.role == Role::Predicted
                        && it.step.action == *action
                        && it.screen.is_some_and(is_on_page)
                });
                !events.iter().any(|event| event.is_destructive)
                    && (events.is_empty() && !was_attempted || events.iter().any(is_possible))
            });
            removed += before - page.methods.len();
        }
        removed
    }

    /// The statements for some inputs on a page. An input on a dialog that they pass through is found by its attributes.
    fn body(
        &self,
        inputs: &[OfferId],
        outline: &mut Outline,
        page: usize,
        pages: &[usize],
        secrets: &[String],
    ) -> Vec<String> {
        let statement = |at: usize| {
            let is_own = self[inputs[at]].screen.is_some_and(|screen| pages[screen.0] == page);
            outline.pages[page].statement(&self.step(inputs, at), is_own, secrets)
        };
        (0..inputs.len()).map(statement).collect()
    }

    fn add_links(&self, outline: &mut Outline, pages: &[usize]) {
        for way in self.ways() {
            let (Some(from), (inputs, to)) = (way.from, &way.leg) else { continue };
            let (page, target, [requires, sets]) = (pages[from.0], pages[to.0], way.flags());
            let secrets = inputs.iter().filter_map(|&it| self[it].step.env.clone()).unique().collect_vec();
            let body = self.body(inputs, outline, page, pages, &secrets);
            let methods = &mut outline.pages[page].methods;
            let known = methods.iter().position(|it| it.target == Some(target) && it.source == Source::Both);
            // What worked on the device takes the place of the prediction, under its name.
            let known = known.filter(|&at| methods[at].action.is_some()).map(|at| methods.remove(at));
            let source = if known.is_some() { Source::Both } else { Source::Device };
            let stem = format!("to {}", outline.pages[target].title);
            let name = known.map_or_else(|| outline.pages[page].fresh_name(&stem), |it| it.name);
            let method = Method { source, requires, sets, secrets, ..Method::new(name, Some(target), body) };
            outline.pages[page].methods.push(method);
        }
    }

    /// Moves the entry point to the page on which the app opened last. If it opened elsewhere at first, as on an
    /// introduction or a login, the entry point also takes the steps from there when it has to.
    fn correct_entry(&self, outline: &mut Outline, pages: &[usize]) {
        let opened = |event: &Event| match event.to {
            Arrival::Screen(screen) if event.offer() == LAUNCH => Some(screen),
            _ => None,
        };
        let openings = self.events.iter().filter_map(opened).collect_vec();
        let (Some((&first, &latest)), Some(Action::LaunchActivity(intent))) =
            (openings.first().zip(openings.last()), self.offers.first().map(|it| &it.step.action))
        else {
            return;
        };
        let (window, page) = (intent.component.clone().unwrap_or_default(), pages[latest.0]);
        let mut source = Source::Device;
        for (index, own) in outline
            .pages
            .iter_mut()
            .enumerate()
            .filter(|(index, it)| *index == page || it.windows.contains(&window))
        {
            if own.methods.extract_if(.., |method| method.target.is_none()).count() > 0 && index == page {
                source = Source::Both;
            }
        }
        let is_own = outline.pages[page].windows.first() == Some(&window);
        let mut body =
            vec![format!("launch_app({})", if is_own { String::new() } else { literal::string(&window) })];
        let legs = Routes::new(self).find(Some(first), latest, &[], &[]).unwrap_or_default();
        let inputs = legs.into_iter().flat_map(|leg| leg.0).collect_vec();
        let is_only_first = |action: &&Action| self.offer_of(Some(latest), action).is_none();
        let sign: Option<&Widget> =
            inputs.first().map(|&it| &self[it].step.action).filter(is_only_first).and_then(widget_of);
        if let Some(sign) = sign {
            let steps = self
                .body(&inputs, outline, page, pages, &[])
                .into_iter()
                .map(|it| it.replace('\n', "\n    "));
            body.push(format!("if self.device.widget({}).exists:", Locator::of(sign).to_python()));
            body.extend(steps.map(|statement| format!("    {statement}")));
        }
        outline.pages[page].methods.insert(0, Method { source, ..Method::new("open".into(), None, body) });
    }
}
