//! What is wrong with a suite's navigation, and repairs from what tests saw on a device.

use std::{collections::BTreeMap, fmt};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{Error, Place, SETTINGS, Style, Suite, error::Text};
use crate::{
    limits::Limits,
    route::{self, Hop, PageId, Query, Router, literal},
};

/// The file, beside the page objects, to which the runtime adds each hop that landed elsewhere, and exploration all
/// that it learns.
pub(crate) const SEEN: &str = "aeting-seen.jsonl";

/// The version of the lines that exploration writes there. The runtime's have version 1.
pub(crate) const EXPLORED_VERSION: u32 = 2;

/// The version of a line of that file. Both writers put it first, so a line that was cut short has it too.
pub(crate) fn seen_version(line: &str) -> u32 {
    let rest = line.trim_start().strip_prefix("{\"version\":").unwrap_or_default();
    rest.split([',', '}']).next().and_then(|number| number.trim().parse().ok()).unwrap_or(1)
}

/// A kind of finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "&str")]
#[non_exhaustive]
pub enum Kind {
    /// A link names no page.
    LinkToNowhere,
    /// Two page objects have one name and the same metadata.
    DuplicateName,
    /// No route from an entry point reaches a page.
    Unreachable,
    /// No link leads off a page.
    DeadEnd,
    /// On a device, a link led somewhere else.
    Repair,
    /// On a device, a link with requirements led somewhere else, perhaps as the flags were not as given.
    StaleFlags,
    /// A flag is required and never set.
    UnsetFlag,
    /// Tests cannot call a link's method, for want of arguments.
    MissingArguments,
    /// No scenario can be matched to a page.
    NoWindow,
    /// There is no entry point.
    NoEntry,
}

impl Kind {
    /// Whether it is a fault, rather than something that only limits the tests that can be generated.
    pub fn is_fault(self) -> bool {
        self <= Self::Repair
    }
}

impl From<Kind> for &str {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::LinkToNowhere => "link-to-nowhere",
            Kind::DuplicateName => "duplicate-name",
            Kind::Unreachable => "unreachable",
            Kind::DeadEnd => "dead-end",
            Kind::Repair => "repair",
            Kind::StaleFlags => "stale-flags",
            Kind::UnsetFlag => "unset-flag",
            Kind::MissingArguments => "missing-arguments",
            Kind::NoWindow => "no-window",
            Kind::NoEntry => "no-entry",
        }
    }
}

/// Something that a suite's owner should look at.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Finding {
    /// The file and line that it is about.
    #[serde(flatten)]
    pub place: Place,
    /// Its kind.
    pub kind: Kind,
    /// Its description, for the user.
    pub message: String,
}

impl Finding {
    pub(super) fn new(kind: Kind, place: &Place, message: String) -> Self {
        Self { place: place.clone(), kind, message }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let note = if self.kind.is_fault() { "" } else { "note: " };
        write!(out, "{}: {note}{} [{}]", self.place, self.message, <&str>::from(self.kind))
    }
}

/// A record of a link that led, on a device, to another page than the one declared.
#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Seen {
    page: String,
    method: String,
    expected: String,
    window: String,
    landed: Option<String>,
    /// Whether the link has requirements, which the runtime may have been wrong to think were met.
    #[serde(default)]
    doubt: bool,
}

impl Suite {
    /// Everything to look at, in order of place. `given` are flags that are on at the start.
    pub fn lint(&self, given: &[String]) -> Result<Vec<Finding>, Error> {
        self.lint_within(given, &Limits::default())
    }

    /// As [`Suite::lint`], within limits as [`Router::within`] takes them.
    pub fn lint_within(&self, given: &[String], limits: &Limits) -> Result<Vec<Finding>, Error> {
        let given = self.given_with(given);
        let mut findings = self.findings.clone();
        findings.extend(self.unreachable(&given, limits)?);
        for page in self.links.pages() {
            if self.page(page).windows.is_empty() {
                findings.push(self.about(page, Kind::NoWindow, "has no window, so no scenario leads to it"));
            }
        }
        let left = self.links.links().iter().filter(|link| link.hop.owner() != link.hop.target());
        let left: FxHashSet<_> = left.filter_map(|link| link.hop.owner()).collect();
        let dead_ends = self.links.pages().filter(|page| self.pages.len() > 1 && !left.contains(page));
        findings.extend(
            dead_ends.map(|page| self.about(page, Kind::DeadEnd, "is a dead end: no link leads off it")),
        );
        findings.extend(self.unusable_links(&given));
        findings.extend(self.repairs()?);
        findings.sort();
        findings.dedup();
        Ok(findings)
    }

    fn about(&self, page: PageId, kind: Kind, predicate: &str) -> Finding {
        Finding::new(kind, &self.page(page).place, format!("{} {predicate}", self.links.name(page)))
    }

    fn unreachable(&self, given: &[String], limits: &Limits) -> Result<Vec<Finding>, route::Error> {
        let mut findings = Vec::new();
        let mut query = Query { given: given.into(), ..Query::default() };
        if !self.links.has_entry() {
            let guess = self.likely_entry();
            let advice =
                format!("is taken for the entry, as there is no `@entry_point` and no `entry` in {SETTINGS}");
            findings.push(self.about(guess, Kind::NoEntry, &advice));
            query.from = Some(self.links.name(guess).into());
        }
        let reachable = Router::new(self.links.clone()).within(limits).reachable(&query)?;
        let cut_off = self.links.pages().filter(|page| reachable.binary_search(page).is_err());
        findings
            .extend(cut_off.map(|page| self.about(page, Kind::Unreachable, "is unreachable from the entry")));
        Ok(findings)
    }

    fn unusable_links(&self, given: &[String]) -> Vec<Finding> {
        let links = self.links.links();
        let set = links.iter().flat_map(|link| link.effects.ensures()).filter(|it| it.on).map(|it| &it.flag);
        let set: FxHashSet<_> = set.chain(given).collect();
        let unset = |user: &dyn Fn() -> String, effects: &route::Effects, place: &Place| {
            let flags = effects.requires().iter().filter(|it| it.on && !set.contains(&it.flag));
            let messages = flags.map(|it| format!("{} requires `{it}`, which nothing sets", user()));
            messages.map(|message| Finding::new(Kind::UnsetFlag, place, message)).collect_vec()
        };
        let mut findings = Vec::new();
        for (link, place) in links.iter().zip(&self.link_places) {
            findings.extend(unset(&|| self.links.label(link), &link.effects, place));
            if !link.arguments.missing.is_empty() {
                let (call, missing) = (self.links.label(link), link.arguments.missing.join(", "));
                let message =
                    format!("tests cannot call {call} until {SETTINGS} gives its `args` ({missing})");
                findings.push(Finding::new(Kind::MissingArguments, place, message));
            }
        }
        for (id, page) in self.links.pages().zip(&self.pages) {
            for widget in &page.widgets {
                findings.extend(unset(
                    &|| format!("{}.{}", self.links.name(id), widget.name),
                    &widget.effects,
                    &page.place,
                ));
            }
        }
        findings
    }

    /// A repair for each link that still says what a device has contradicted.
    fn repairs(&self) -> Result<Vec<Finding>, Error> {
        let file = self.folder.join(SEEN);
        if !file.exists() {
            return Ok(Vec::new());
        }
        let text = Text::read(&file)?;
        let mut counts = BTreeMap::<Seen, usize>::new();
        for line in text
            .content
            .lines()
            .filter(|line| !line.trim().is_empty() && seen_version(line) < EXPLORED_VERSION)
        {
            let offset = line.as_ptr().addr() - text.content.as_ptr().addr();
            let seen = serde_json::from_str(line)
                .map_err(|_| text.fault(offset, "this is no record of a hop: delete the line"))?;
            *counts.entry(seen).or_default() += 1;
        }
        let links = self.links.links().iter().zip(&self.link_places);
        let places: FxHashMap<_, _> =
            links.map(|(link, place)| ((link.hop, link.method.as_str()), place)).collect();
        let repair = |(seen, count): (Seen, usize)| {
            let (page, expected) = (self.links.page(&seen.page)?, self.links.page(&seen.expected)?);
            let declared = |target| places.get(&(Hop::Between(page, target), seen.method.as_str()));
            let landed = seen.landed.as_ref().and_then(|name| self.links.page(name));
            let place = declared(expected).filter(|_| landed.and_then(declared).is_none())?;
            let (seen_at, advice) = match landed.map(|page| self.links.name(page)) {
                name if seen.doubt => {
                    (name.unwrap_or(&seen.window), "check that `given` is how the device starts".into())
                }
                None => (&*seen.window, "add a page object for that window".into()),
                Some(name) if landed == Some(page) => {
                    (name, "if the link needs some state, add `requires`".into())
                }
                Some(name) if self.page(page).style == Style::Decorated => {
                    (name, format!("write @go_to({}), or add `requires`", literal::string(name)))
                }
                Some(name) => {
                    (name, format!("give it `to = {}` or `requires` in {SETTINGS}", literal::string(name)))
                }
            };
            let Seen { page, method, expected, .. } = &seen;
            let times = if count == 1 { "once".into() } else { format!("{count} times") };
            let message = format!(
                "on a device, {page}.{method} led to {seen_at} and not to {expected} ({times}): {advice}"
            );
            Some(Finding::new(if seen.doubt { Kind::StaleFlags } else { Kind::Repair }, place, message))
        };
        Ok(counts.into_iter().filter_map(repair).collect())
    }
}
