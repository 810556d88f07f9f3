//! What an app's own screens tell of a plain suite: which page stands for which screen, and where its clicks lead.

use itertools::Itertools;

use super::{Handle, Locator, Page, Style, Suite, Widget, init::stem};
use crate::route::{Hop, Link, PageId};

/// A screen of an app.
pub(crate) struct Screen {
    /// Its name in scenarios, which for a fragment or a dialog is its host's, `#` and its own.
    pub name: String,
    /// The activity in which it shows, as `package/class`.
    pub window: String,
    /// Whether the app opens on it.
    pub is_entry: bool,
    pub widgets: Vec<Locator>,
    /// The widgets whose clicks open another screen, each with the index of that one.
    pub clicks: Vec<(Locator, usize)>,
}

impl Screen {
    fn part(&self) -> Option<&str> {
        self.name.contains('#').then_some(&self.name)
    }

    /// How surely a page stands for this screen: by its settings, its name, and then the widgets that both have.
    /// `openers` are the widgets of other screens that lead here.
    fn likeness(&self, page: &Page, name: &str, openers: &[&Locator]) -> Option<(bool, bool, usize)> {
        let is_told = page.shows_in(&self.window) && page.screen.as_deref() == self.part();
        let is_shared = |own: &&Locator| self.widgets.iter().any(|it| own.fit(it).is_some());
        let shared = page.widgets.iter().map(|widget| &widget.locator).unique().filter(is_shared).count();
        let is_named = stem(name) == stem(self.name.rsplit('#').next().unwrap_or_default());
        let opens = page.widgets.iter().any(|own| openers.iter().any(|it| own.locator.fit(it).is_some()));
        let is_guessed =
            page.windows.is_empty() && (shared > 0 || is_named && (opens || page.widgets.is_empty()));
        (is_told || is_guessed).then_some((is_told, is_named, shared))
    }
}

/// The item with the highest score, if no other has the same.
fn best<T, S: Ord>(scored: impl Iterator<Item = (T, S)>) -> Option<T> {
    Some(scored.max_set_by(|a, b| a.1.cmp(&b.1)).into_iter().exactly_one().ok()?.0)
}

impl Suite {
    /// Gives plain pages the windows, the links and the entry that they lack, where the app's screens leave no doubt.
    pub(crate) fn learn_from(&mut self, screens: &[Screen]) {
        let clicks = screens.iter().flat_map(|screen| &screen.clicks);
        let openers = clicks.map(|(locator, target)| (*target, locator)).into_group_map();
        let likeness = |page, index: usize| {
            let openers = openers.get(&index).map_or(&[][..], Vec::as_slice);
            screens[index].likeness(self.page(page), self.links.name(page), openers)
        };
        let page_of = |index| {
            let page = best(self.links.pages().filter_map(|page| Some((page, likeness(page, index)?))))?;
            let others = (0..screens.len()).filter_map(|other| Some((other, likeness(page, other)?)));
            (best(others) == Some(index) && self.page(page).style != Style::Decorated).then_some(page)
        };
        let pages = (0..screens.len()).map(page_of).collect_vec();
        for (screen, &page) in screens.iter().zip(&pages) {
            let Some(page) = page else { continue };
            let own = &mut self.pages[page.index()];
            if own.windows.is_empty() {
                (own.windows, own.screen) = (vec![screen.window.clone()], screen.part().map(Into::into));
            }
            let entry = (screen.is_entry && !self.links.has_entry())
                .then(|| Link::new(Hop::Entry(page), Link::LAUNCH));
            let clicks = screen.clicks.iter().map(|(locator, target)| (locator, *target)).into_group_map();
            let links = screen.clicks.iter().filter_map(|(locator, _)| {
                let target = pages[*clicks[locator].iter().all_equal_value().ok()?]?;
                Some(Link::new(Hop::Between(page, target), self.click(page, target, locator)?))
            });
            let is_new = |link: &Link| {
                let is_same = |it: &Link| it.hop.owner() == Some(page) && it.method == link.method;
                link.hop.target() != Some(page)
                    && !self.links.links().iter().any(is_same)
                    && !self.ignored.contains(&self.links.label(link))
            };
            let links = links.filter(is_new).unique_by(|link| link.method.clone()).chain(entry).collect_vec();
            links.into_iter().for_each(|link| self.add_link(link, self.page(page).place.clone()));
        }
    }

    /// The method that clicks a widget: one of the page that shows it, or else of the page that it leads to.
    fn click(&self, page: PageId, target: PageId, locator: &Locator) -> Option<String> {
        let of = |page| {
            // A link would not carry the flags of its widget.
            let find = |handle| {
                self.page(page).widget(locator, |it: &Widget| it.handle == handle && it.effects.is_empty())
            };
            let method = find(Handle::Method).map(|widget| widget.name.clone());
            method.or_else(|| find(Handle::Element).map(|widget| format!("{}.click", widget.name)))
        };
        of(page).or_else(|| Some(Link::of_page(self.links.name(target), &of(target)?)))
    }
}
