//! Links that a suite's tests show: a method that clicks, and after which the test uses another page.

use indexmap::IndexMap;
use itertools::Itertools;
use ruff_python_ast::{StmtFunctionDef, helpers::any_over_body};
use rustc_hash::FxHashMap;

use super::{
    Style,
    candidates::Candidate,
    draft::{DraftLink, Reader, Target},
    evaluate::{Evaluator, Scope},
    init::stem,
    project::{Binding, ClassId},
    role::{self, Role},
    source::last_name,
    usage::{self, Step, Use},
};
use crate::route::{Arguments, Effects, Link, literal::words};

/// How deeply a page's methods are followed into its others.
const DEPTH: usize = 3;
const CLICKS: [&str; 5] = ["click", "tap", "press", "submit", "back"];
const TYPES: [&str; 5] = ["keys", "fill", "type", "input", "set"];

/// Adds the links that tests show to the plain pages. `entry` names the page that the app opens on.
pub(super) fn from_tests(candidates: &mut [Candidate], reader: Reader<'_>, entry: Option<&str>) {
    let plain = candidates.iter().enumerate().filter(|(_, it)| it.style != Style::Decorated);
    let pages: FxHashMap<_, _> = plain.map(|(index, it)| (it.class, index)).collect();
    if pages.is_empty() {
        return;
    }
    let learner = Learner { reader, candidates, pages: &pages };
    let entry = candidates.iter().find(|it| Some(&*it.name) == entry).map(|it| it.class);
    let mut seen = IndexMap::<_, Vec<DraftLink>>::new();
    for (before, step) in usage::steps(reader.project, &|it| pages.contains_key(&it)).iter().tuple_windows() {
        let Step::Use(used) = step else { continue };
        if let Some((from, link)) = learner.link(before, used, entry)
            && let Some(&from) = pages.get(&from)
        {
            seen.entry((from, link.method.clone(), link.arguments.to_python())).or_default().push(link);
        }
    }
    // A call that leads to several pages depends on something that the tests do not show.
    seen.retain(|(from, method, _), links| {
        let is_coded = |link: &DraftLink| link.method == *method;
        links.iter().map(|link| &link.target).all_equal()
            && !candidates[*from].draft.links.iter().any(is_coded)
    });
    for ((from, ..), links) in seen {
        candidates[from].draft.links.extend(links.into_iter().next());
    }
}

struct Learner<'a, 'l> {
    reader: Reader<'a>,
    candidates: &'l [Candidate],
    pages: &'l FxHashMap<ClassId, usize>,
}

impl<'a> Learner<'a, '_> {
    fn name(&self, page: ClassId) -> &str {
        &self.candidates[self.pages[&page]].name
    }

    /// The link between two steps, and the page that it leaves.
    fn link(
        &self,
        before: &Step<'a>,
        used: &Use<'a>,
        entry: Option<ClassId>,
    ) -> Option<(ClassId, DraftLink)> {
        if self.opens_its_page(used) {
            let named = used.member.split_once("_from_").map(|(_, source)| stem(source));
            let from = match (named, before) {
                (Some(named), _) => self
                    .pages
                    .keys()
                    .copied()
                    .filter(|&it| stem(self.name(it)) == named)
                    .exactly_one()
                    .ok()?,
                (_, Step::Start) => entry?,
                (_, Step::Use(last)) if self.count(last, &CLICKS) == 0 => last.page,
                _ => return None,
            };
            let link = self.call(used, used.page).filter(|_| from != used.page)?;
            return Some((
                from,
                DraftLink { method: Link::of_page(self.name(used.page), &link.method), ..link },
            ));
        }
        let Step::Use(last) = before else { return None };
        // A bar or a menu may show beside the page, unless the method is named after it.
        let is_beside = role::is_part(self.reader.project, used.page)
            && !words(self.name(used.page)).iter().any(|word| words(last.member).contains(word));
        let leaves = last.page != used.page && !is_beside && !self.opens_its_page(last);
        Some((last.page, self.call(last, used.page).filter(|_| leaves && self.count(last, &CLICKS) > 0)?))
    }

    /// Whether a method leads to its own page, as `CartPage.open`, `go_to_cart` and `open_from_home` do.
    fn opens_its_page(&self, used: &Use<'a>) -> bool {
        let words = words(used.member.split("_from_").next().unwrap_or_default());
        let Some((verb, rest)) = words.split_first() else { return false };
        let (object, clicks) =
            (rest.iter().filter(|word| *word != "to").join("_"), self.count(used, &CLICKS));
        // One click opens a page's own menu. It takes a second to pick the page from a menu.
        let object = object.strip_suffix("_menu").filter(|_| clicks > 1).unwrap_or(&object);
        ["open", "go", "goto", "navigate"].contains(&&**verb)
            && clicks > 0
            && (object.is_empty() || stem(object) == stem(self.name(used.page)))
    }

    fn method(&self, page: ClassId, name: &str) -> Option<(ClassId, &'a StmtFunctionDef)> {
        match self.reader.project.member(page, name)? {
            (owner, Binding::Function(method)) => Some((owner, method)),
            _ => None,
        }
    }

    /// How many calls with one of these words in their names a use makes.
    fn count(&self, used: &Use<'a>, wanted: &[&str]) -> usize {
        let name = used.call.and_then(|call| last_name(&call.func));
        name.map_or(0, |name| self.count_in(used.page, name, name == used.member, wanted, DEPTH))
    }

    fn count_in(&self, page: ClassId, name: &str, is_own: bool, wanted: &[&str], depth: usize) -> usize {
        let Some((_, method)) = self.method(page, name).filter(|_| is_own && depth > 0) else {
            return words(name).iter().any(|word| wanted.contains(&word.as_str())).into();
        };
        let mut count = 0;
        any_over_body(&method.body, |expression| {
            if let Some(callee) = expression.as_call_expr().and_then(|call| call.func.as_attribute_expr()) {
                let is_own = last_name(&callee.value) == Some("self");
                count += self.count_in(page, &callee.attr, is_own, wanted, depth - 1);
            }
            false
        });
        count
    }

    /// A use as a link to a page, if it is a call that a generated test can repeat.
    fn call(&self, used: &Use<'a>, to: ClassId) -> Option<DraftLink> {
        let (project, call, target) = (self.reader.project, used.call?, Target::Returned(to));
        let callee = call.func.as_attribute_expr().filter(|_| !used.member.starts_with('_'))?;
        if callee.attr != *used.member {
            let is_click = &callee.attr == "click" && last_name(&callee.value) == Some(used.member);
            return is_click.then(|| DraftLink {
                target,
                method: format!("{}.click", used.member),
                arguments: Arguments::default(),
                effects: Effects::default(),
                place: self.candidates[self.pages[&used.page]].place.clone(),
            });
        }
        let (owner, method) = self.method(used.page, used.member)?;
        let mut link = self.reader.link(method, Scope::of_class(project, owner, used.page), target);
        let mut evaluator = Evaluator::new(project);
        let args = evaluator
            .values(&call.arguments.args, used.scope)
            .iter()
            .map(|it| it.to_json())
            .collect::<Option<_>>();
        let keywords = evaluator.keywords(&call.arguments, used.scope).into_iter();
        let kwargs = keywords.map(|(key, it)| Some((key, it.to_json()?))).collect::<Option<_>>();
        match args.zip(kwargs) {
            // A base class's `click(locator)` is no step of the app.
            _ if self.reader.roles[owner.index()] == Role::Base && !call.arguments.is_empty() => return None,
            // What a test types may be a password, so it is left for the settings to give.
            _ if self.count(used, &TYPES) > 0 => {}
            Some((args, kwargs)) => link.supply(Arguments { args, kwargs, missing: Vec::new() }),
            None => {}
        }
        Some(link)
    }
}
