//! Drafting `aeting.toml`.

use std::{cmp::Reverse, fmt, path::Path};

use itertools::Itertools;
use rustc_hash::FxHashMap;
use toml::Value;

use super::{
    Error, Handle, Suite,
    describe::relative,
    settings::{SettingsFile, VERSION},
};
use crate::route::{Hop, PageId, literal::words};

/// Words that the first page of an app is often named by, the likeliest first.
const ENTRY_WORDS: [&str; 7] = ["main", "home", "launch", "splash", "start", "welcome", "index"];

/// Words that page objects and activities add to the name of a screen.
const FILLER: [&str; 6] = ["page", "screen", "view", "activity", "object", "fragment"];

impl Suite {
    /// A first `aeting.toml` for the page objects in a folder, whatever settings it has now. A page is given the one
    /// of `windows` that is named like it, and the app is taken to open on the first of them.
    pub fn draft_settings(folder: &Path, windows: &[String]) -> Result<String, Error> {
        let suite = Self::load_with(folder, None, |folder| Ok(SettingsFile::none(folder)))?;
        let first = windows.first().map(|window| stem(window));
        let named_so = suite.links.pages().find(|&page| Some(stem(suite.links.name(page))) == first);
        let entry = named_so.unwrap_or_else(|| suite.likely_entry());
        let windows = windows.iter().unique().map(|window| (stem(window), window.as_str())).into_group_map();
        Ok(Proposal { suite: &suite, entry, windows: windows.into_iter().collect() }.to_string())
    }

    /// The page that an app most likely opens on: one that has links, by its name, or else by having none to it.
    pub(super) fn likely_entry(&self) -> PageId {
        let (mut entering, mut leaving) = (vec![0; self.pages.len()], vec![0; self.pages.len()]);
        for link in self.links.links() {
            if let Hop::Between(source, target) = link.hop {
                leaving[source.index()] += 1;
                entering[target.index()] += 1;
            }
        }
        let unlikeliness = |&page: &PageId| {
            let name = stem(self.links.name(page));
            let named = ENTRY_WORDS.iter().position(|word| name == *word).unwrap_or(ENTRY_WORDS.len());
            (leaving[page.index()] == 0, named, entering[page.index()] > 0, Reverse(leaving[page.index()]))
        };
        self.links.pages().min_by_key(unlikeliness).unwrap_or_default()
    }
}

/// The part of a name that identifies a screen: `cart` for both `CartPage` and `shop/shop.CartActivity`.
pub(super) fn stem(name: &str) -> String {
    let last = name.rsplit(['.', '/']).next().unwrap_or_default();
    words(last).into_iter().filter(|word| !FILLER.contains(&word.as_str())).collect()
}

struct Proposal<'a> {
    suite: &'a Suite,
    entry: PageId,
    windows: FxHashMap<String, Vec<&'a str>>,
}

impl fmt::Display for Proposal<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (suite, links) = (self.suite, &self.suite.links);
        writeln!(
            out,
            "# What the code of these page objects cannot tell. Check each guess, and fill in what is commented out."
        )?;
        writeln!(out, "version = {VERSION}")?;
        if !links.has_entry() {
            writeln!(
                out,
                "\n# The page that the app opens on (a guess), or \"Page.method\" for a method that opens it."
            )?;
            writeln!(out, "entry = {}", Value::from(links.name(self.entry)))?;
        }
        if suite.has_plain_pages() {
            self.fixture(out)?;
        }
        writeln!(out, "\n# Flags that are on when tests start.\ngiven = []")?;
        for page in links.pages().filter(|&page| suite.page(page).windows.is_empty()) {
            self.page(out, page)?;
        }
        let lacking = links.links().iter().filter(|link| !link.arguments.missing.is_empty());
        for link in lacking.unique_by(|link| (link.hop.owner(), &link.method)) {
            let Some(page) = link.hop.owner() else { continue };
            let mut values = link.arguments.missing.iter().map(|name| format!("\"<{name}>\""));
            writeln!(out, "\n# Tests cannot take this link until it has its arguments.\n[[links]]")?;
            writeln!(
                out,
                "from = {}\nmethod = {}",
                Value::from(links.name(page)),
                Value::from(&*link.method)
            )?;
            writeln!(out, "# args = [{}]", values.join(", "))?;
        }
        out.write_str(EXAMPLES)
    }
}

impl Proposal<'_> {
    fn fixture(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            out,
            "\n# The pytest fixture that gives the driver. With none, tests connect through uiautomator2."
        )?;
        let Some(fixture) = self.suite.fixture() else {
            return writeln!(out, "# fixture = \"driver\"\n# fixture_file = \"../conftest.py\"");
        };
        writeln!(out, "fixture = {}", Value::from(&*fixture.name))?;
        let folder = self.suite.folder.canonicalize().unwrap_or_default();
        fixture
            .file
            .iter()
            .try_for_each(|file| writeln!(out, "fixture_file = {}", Value::from(relative(&folder, file))))
    }

    fn page(&self, out: &mut fmt::Formatter<'_>, page: PageId) -> fmt::Result {
        let links = &self.suite.links;
        let name = links.name(page);
        let is_bare = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        writeln!(out, "\n[pages.{}]", if is_bare { name.into() } else { Value::from(name).to_string() })?;
        match self.windows.get(&stem(name)).map(Vec::as_slice) {
            Some(&[window]) => writeln!(out, "window = {}  # a guess, from the name", Value::from(window))?,
            _ => writeln!(out, "# window = \"com.example.app/.SomeActivity\"")?,
        }
        let clicks = self
            .suite
            .page(page)
            .widgets
            .iter()
            .filter(|widget| widget.handle == Handle::Method)
            .collect_vec();
        if !clicks.is_empty() && links.links().is_empty() {
            writeln!(
                out,
                "# These click, and may be links: {}",
                clicks.iter().map(|widget| &widget.name).join(", ")
            )?;
        }
        Ok(())
    }
}

const EXAMPLES: &str = r#"
# A link that the code does not show, or the arguments and flags of one that it does:
# [[links]]
# from = "LoginPage"
# method = "log_in"
# to = "HomePage"
# args = ["ada", { env = "APP_PASSWORD" }]
# sets = ["logged_in"]

# An action on the device:
# [[device]]
# name = "wifi_off"
# shell = "svc wifi disable"
# clears = ["online"]
"#;
