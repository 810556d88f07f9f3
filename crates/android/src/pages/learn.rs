//! Links that a suite's tests show: a method that clicks, and after which the test uses another page.

use std::path::Path;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Style,
    actions::{Actions, Counter, OPENS},
    candidates::Candidate,
    draft::{DraftLink, Reader, Target},
    init::stem,
    project::ClassId,
    role::{self, Role},
    source::has_word,
    usage,
    walk::{Step, Use},
};
use crate::route::{Arguments, Effects, Link, literal::words};

const CLICKING_VERBS: [&str; 3] = ["click", "tap", "press"];
const EDITING_VERBS: [&str; 7] = ["add", "remove", "increase", "decrease", "toggle", "sort", "like"];
/// Widgets that lie outside the page that they are named after.
const SHORTCUTS: [&str; 3] = ["icon", "tab", "badge"];
const FILLER: [&str; 5] = ["to", "on", "the", "button", "btn"];
/// Parameters that may be typed by clicks, as on a keypad.
const SECRETS: [&str; 6] = ["pin", "password", "passcode", "code", "otp", "secret"];
/// Words in the name of a check that something is not there.
const ABSENCE: [&str; 6] = ["not", "invisible", "absent", "gone", "disappear", "disappeared"];

/// Adds the links that the tests near a folder show to the plain pages. `entry` names the page that the app opens on.
pub(super) fn from_tests(
    candidates: &mut [Candidate],
    reader: Reader<'_>,
    folder: &Path,
    entry: Option<&str>,
) {
    let plain = candidates.iter().enumerate().filter(|(_, it)| it.style != Style::Decorated);
    let pages: FxHashMap<_, _> = plain.map(|(index, it)| (it.class, index)).collect();
    if pages.is_empty() {
        return;
    }
    let uses = usage::uses(reader.project, folder, &|it| pages.contains_key(&it));
    let mut counter = Counter::new(reader.project);
    let actions = uses.iter().map(|it| it.arguments.as_ref().map(|_| counter.call(name(it), it.method)));
    let actions = actions.map(Option::unwrap_or_default).collect();
    let entry = candidates.iter().find(|it| Some(&*it.name) == entry).map(|it| it.class);
    let learner = Learner { reader, candidates, pages: &pages, uses: &uses, actions, entry };

    let mut links = IndexMap::<_, DraftLink>::new();
    for Hop { from, by, to } in learner.hops() {
        let Some((link, &from)) = learner.link(from, by, to).zip(pages.get(&from)) else { continue };
        let is_coded = candidates[from].draft.links.iter().any(|it| it.method == link.method);
        // One call is kept for each target, and one whose arguments are known is best.
        let key = (from, link.method.clone(), to);
        if !is_coded
            && links.get(&key).is_none_or(|it| it.arguments.missing.len() > link.arguments.missing.len())
        {
            links.insert(key, link);
        }
    }
    for ((from, ..), link) in links {
        candidates[from].draft.links.push(link);
    }
}

fn name<'a>(used: &Use<'a>) -> &'a str {
    used.path.last().copied().unwrap_or_default()
}

/// Whether a name speaks of logging or signing `in`, or `out`.
fn is_session(name: &str, particle: &str) -> bool {
    let name = words(name).concat();
    ["log", "sign"].iter().any(|verb| name.contains(&format!("{verb}{particle}")))
}

/// A test goes from one page to another by the use of this index.
#[derive(Clone, Copy)]
struct Hop {
    from: ClassId,
    by: usize,
    to: ClassId,
}

/// The pages that tests use just after each method, its own page included.
type Afters<'u, 'a> = FxHashMap<(ClassId, &'u [&'a str]), FxHashSet<ClassId>>;

struct Learner<'a, 'l> {
    reader: Reader<'a>,
    candidates: &'l [Candidate],
    pages: &'l FxHashMap<ClassId, usize>,
    uses: &'l [Use<'a>],
    /// What each use does.
    actions: Vec<Actions>,
    entry: Option<ClassId>,
}

impl<'a, 'l> Learner<'a, 'l> {
    fn page_name(&self, page: ClassId) -> &str {
        &self.candidates[self.pages[&page]].name
    }

    fn is_bar(&self, page: ClassId) -> bool {
        role::is_bar(self.reader.project, page)
    }

    fn clicks(&self, used: usize) -> bool {
        self.actions[used].clicks > 0
    }

    fn before(&self, used: usize) -> impl Iterator<Item = usize> {
        self.uses[used].after.iter().filter_map(|&it| if let Step::Use(it) = it { Some(it) } else { None })
    }

    fn hops(&self) -> Vec<Hop> {
        let opens = (0..self.uses.len()).map(|it| self.opens_its_page(it)).collect_vec();
        let shows_page = |&it: &usize| !opens[it] && self.shows_its_page(it);
        let pairs = (0..self.uses.len()).filter(shows_page).flat_map(|next| {
            let clicks = self.before(next).filter(|&by| self.clicks(by) && !opens[by]);
            clicks.map(move |by| Hop { from: self.uses[by].page, by, to: self.uses[next].page })
        });
        // A bar shows beside many pages, so its use says little of the call before it.
        let (beside, mut hops): (Vec<_>, Vec<_>) =
            pairs.partition(|it| self.is_bar(it.to) && it.from != it.to && !self.opens_bar(it));
        let mut afters = Afters::default();
        for hop in &hops {
            afters.entry((hop.from, &self.uses[hop.by].path)).or_default().insert(hop.to);
        }
        hops.extend(beside.into_iter().filter(|hop| {
            let used = &self.uses[hop.by];
            let logs_in = is_session(name(used), "in") || is_session(self.page_name(hop.from), "in");
            let others = afters.get(&(hop.from, &used.path[..]));
            logs_in && others.is_none_or(|it| it.iter().all(|&page| page == hop.from))
        }));

        // The page on which each use is made, where the use is of a bar or of the page that it opens.
        let mut hosts: Vec<Option<ClassId>> = Vec::new();
        for used in self.uses {
            let host = |&step: &Step| match step {
                Step::Start => self.entry,
                Step::Use(it) if !self.clicks(it) && self.is_bar(self.uses[it].page) => hosts[it],
                Step::Use(it) if !self.clicks(it) || opens[it] => Some(self.uses[it].page),
                Step::Use(it) => self.lands_on(it, &afters),
            };
            hosts.push(used.after.iter().map(host).all_equal_value().ok().flatten());
        }

        let mut all = Vec::new();
        for hop in hops.into_iter().filter(|hop| hop.from != hop.to) {
            if self.is_borrowed(hop.by) {
                let last = self.before(hop.by).find(|&it| self.clicks(it));
                all.extend(last.map(|it| Hop { from: self.uses[it].page, ..hop }));
            } else {
                all.push(hop);
                all.extend(hosts[hop.by].filter(|_| self.is_bar(hop.from)).map(|from| Hop { from, ..hop }));
            }
        }
        for (by, used) in self.uses.iter().enumerate().filter(|&(it, _)| opens[it]) {
            let from = match name(used).split_once("_from_") {
                Some((_, source)) => {
                    let named = self.pages.keys().filter(|&&it| stem(self.page_name(it)) == stem(source));
                    named.copied().exactly_one().ok()
                }
                None => hosts[by],
            };
            all.extend(from.map(|from| Hop { from, by, to: used.page }));
        }
        all.retain(|hop| hop.from != hop.to);
        all
    }

    /// The page that shows after a click, if the tests use only one after that method. One that they show to fail at
    /// times, as logging in does, is taken to work.
    fn lands_on(&self, click: usize, afters: &Afters<'l, 'a>) -> Option<ClassId> {
        let used = &self.uses[click];
        let pages = afters.get(&(used.page, &used.path[..]))?;
        let may_fail = self.actions[click].types && pages.len() > 1;
        pages.iter().copied().filter(|&it| !may_fail || it != used.page).exactly_one().ok()
    }

    /// Whether the method of a hop is named after the bar or the menu that the test then uses.
    fn opens_bar(&self, hop: &Hop) -> bool {
        let (method, bar) = (words(&self.uses[hop.by].path.join("_")), words(self.page_name(hop.to)));
        let is_drawer =
            has_word(self.page_name(hop.to), &["menu", "drawer", "side", "sidebar", "navigation"]);
        let is_its_name = |word: &String| {
            bar.contains(word) && !stem(word).is_empty()
                || is_drawer && ["menu", "drawer", "hamburger", "burger"].contains(&word.as_str())
        };
        // `delete_from_menu` closes the menu that it opens.
        method.iter().any(is_its_name) && !method.iter().any(|word| word == "from" || word == "close")
    }

    /// Whether a use clicks a button that several pages have, through a page that does not show. That is so if the
    /// test has only filled a form on another page, or only edited something there and now takes a shortcut, or
    /// presses the `next` of a page that it has left.
    fn is_borrowed(&self, index: usize) -> bool {
        let (used, Actions { clicks, types }) = (&self.uses[index], self.actions[index]);
        let Ok(last) = self.before(index).exactly_one() else { return false };
        if clicks != 1 || types || self.uses[last].page == used.page || self.is_bar(used.page) {
            return false;
        }
        let earlier = words(name(&self.uses[last]));
        let edits = self.actions[last].clicks == 1
            && earlier.first().is_some_and(|verb| EDITING_VERBS.contains(&&**verb))
            && !words(self.page_name(used.page)).iter().any(|word| earlier.contains(word));
        let is_same = |it: &Use<'a>| it.page == used.page && it.path == used.path;
        self.actions[last].types && !self.clicks(last)
            || edits && (has_word(name(used), &SHORTCUTS) || has_word(name(used), &OPENS))
            || has_word(name(used), &["next"]) && self.uses[used.first..index].iter().any(is_same)
    }

    /// The verb of a use's method, if the rest of its name is that of a page.
    fn verb_for(&self, index: usize, page: ClassId) -> Option<String> {
        let words = words(name(&self.uses[index]).split("_from_").next()?);
        let (verb, rest) = words.split_first()?;
        let is_filler =
            |word: &&String| FILLER.contains(&word.as_str()) || SHORTCUTS.contains(&word.as_str());
        let object = rest.iter().filter(|word| !is_filler(word)).join("_");
        // One click opens a page's own menu. It takes a second to pick the page from a menu.
        let object =
            object.strip_suffix("_menu").filter(|_| self.actions[index].clicks > 1).unwrap_or(&object);
        let is_bare = object.is_empty() && page == self.uses[index].page && OPENS.contains(&&**verb);
        (is_bare || stem(object) == stem(self.page_name(page))).then(|| verb.clone())
    }

    /// Whether the use before this one is of the same page, or is a click that is named after that page.
    fn is_expected(&self, index: usize) -> bool {
        let page = self.uses[index].page;
        self.before(index)
            .any(|it| self.uses[it].page == page || self.clicks(it) && self.verb_for(it, page).is_some())
    }

    /// Whether a use can work only while its page shows.
    fn shows_its_page(&self, index: usize) -> bool {
        let (used, Actions { clicks, types }) = (&self.uses[index], self.actions[index]);
        match clicks {
            _ if types => true,
            0 => !has_word(name(used), &ABSENCE) && !name(used).contains("_no_"),
            // `PayPage.click_pay` may press a button of the page, or the one that opens it.
            1 if self.verb_for(index, used.page).is_some() => self.is_expected(index),
            _ => !self.is_borrowed(index),
        }
    }

    /// Whether a use leads to its own page, as `CartPage.open`, `go_to_cart`, `open_from_home` and `click_cart_icon`
    /// do, and as `LoginPage.log_out` does.
    fn opens_its_page(&self, index: usize) -> bool {
        let used = &self.uses[index];
        if !self.clicks(index) || used.path.len() > 1 || self.is_expected(index) {
            return false;
        }
        match self.verb_for(index, used.page) {
            Some(verb) if CLICKING_VERBS.contains(&&*verb) => {
                has_word(name(used), &SHORTCUTS)
                    || self.before(index).any(|it| !self.clicks(it) && !self.actions[it].types)
            }
            Some(verb) => OPENS.contains(&&*verb),
            None => is_session(name(used), "out") && is_session(self.page_name(used.page), "in"),
        }
    }

    /// A hop as a link, if it is made by a call that a generated test can repeat.
    fn link(&self, from: ClassId, by: usize, to: ClassId) -> Option<DraftLink> {
        let (used, target) = (&self.uses[by], Target::Returned(to));
        let given = used.arguments.as_ref().filter(|_| !used.path.iter().any(|it| it.starts_with('_')))?;
        let link = match used.method {
            Some((method, scope)) => {
                // A base class's `click(locator)` is no step of the app.
                let is_general = scope.owner.is_some_and(|it| self.reader.roles[it.index()] == Role::Base);
                if is_general && used.path.len() == 1 && given.positional.len() + given.keywords.len() > 0 {
                    return None;
                }
                let mut link = self.reader.link(method, scope, target);
                let args = given.positional.iter().map(|it| it.to_json()).collect::<Option<_>>();
                let kwargs = given
                    .keywords
                    .iter()
                    .map(|(key, it)| Some((key.clone(), it.to_json().filter(|_| !key.is_empty())?)));
                // What a test types may be a password, so it is left for the settings to give.
                let is_secret = self.actions[by].types
                    || method.parameters.iter().any(|it| has_word(it.name(), &SECRETS));
                if let Some((args, kwargs)) = args.zip(kwargs.collect()).filter(|_| !is_secret) {
                    link.supply(Arguments { args, kwargs, missing: Vec::new() });
                }
                link
            }
            None if used.path.len() > 1 && name(used) == "click" => DraftLink {
                target,
                method: String::new(),
                arguments: Arguments::default(),
                effects: Effects::default(),
                place: self.candidates[self.pages[&used.page]].place.clone(),
            },
            None => return None,
        };
        let method = used.path.join(".");
        let method =
            if from == used.page { method } else { Link::of_page(self.page_name(used.page), &method) };
        Some(DraftLink { method, ..link })
    }
}
