//! The Link Structure: pages, and the calls that lead from one to another.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use serde::Serialize;
use serde_json::{Map, Value};

use super::{Effects, Error, literal};
use crate::{ids::id, text};

id! {
    /// A page of one [`LinkStructure`].
    pub PageId
}

id! {
    /// A link of one [`LinkStructure`].
    pub LinkId
}

/// Where a call is made, and where it leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hop {
    /// From the first page to the second. They are the same for an action that stays on its page.
    Between(PageId, PageId),
    /// From outside the app to a page.
    Entry(PageId),
    /// An action on the device, which can be taken anywhere and leaves the page as it is.
    Device,
}

impl Hop {
    /// The page object that has the method.
    pub fn owner(self) -> Option<PageId> {
        match self {
            Self::Between(page, _) | Self::Entry(page) => Some(page),
            Self::Device => None,
        }
    }

    /// The page that the call leads to.
    pub fn target(self) -> Option<PageId> {
        match self {
            Self::Between(_, page) | Self::Entry(page) => Some(page),
            Self::Device => None,
        }
    }
}

/// What a method is called with.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Arguments {
    /// The positional arguments.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<Value>,
    /// The keyword arguments.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub kwargs: Map<String, Value>,
    /// The parameters that need a value and have none.
    #[serde(skip)]
    pub missing: Vec<String>,
}

impl Arguments {
    /// Whether no value is given.
    pub fn is_empty(&self) -> bool {
        self.args.is_empty() && self.kwargs.is_empty()
    }

    /// Whether any argument is `{"env": "NAME"}`, which stands for the environment variable of that name.
    pub(crate) fn reads_environment(&self) -> bool {
        self.args.iter().chain(self.kwargs.values()).any(|value| variable(value).is_some())
    }

    /// The arguments as Python.
    pub(crate) fn to_python(&self) -> String {
        let argument = |value: &Value| match variable(value) {
            Some(name) => format!("os.environ[{}]", literal::string(name)),
            None => literal::constant(value),
        };
        let keywords = self.kwargs.iter().map(|(name, value)| {
            if literal::is_identifier(name) {
                format!("{name}={}", argument(value))
            } else {
                format!("**{{{}: {}}}", literal::string(name), argument(value))
            }
        });
        let missing = self.missing.iter().map(|name| format!("{name}=..."));
        self.args.iter().map(argument).chain(keywords).chain(missing).join(", ")
    }
}

fn variable(argument: &Value) -> Option<&str> {
    argument.as_object().filter(|map| map.len() == 1)?.get("env")?.as_str()
}

/// A call that a route can make.
#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    /// Where it is made, and where it leads.
    pub hop: Hop,
    /// The method, which may be an attribute's, as in `tab.click`, or another page's, as in `Help::open`.
    pub method: String,
    /// What it is called with.
    pub arguments: Arguments,
    /// What it needs of the flags, and does to them.
    pub effects: Effects,
}

impl Link {
    /// The method of an entry that has none of its own: the runtime starts the page's window.
    pub const LAUNCH: &str = "launch_app";

    /// The method of a link that calls another page's object than the one that it leaves.
    pub(crate) fn of_page(page: &str, method: &str) -> String {
        format!("{page}::{method}")
    }

    /// The page and the method in what [`of_page`](Self::of_page) wrote.
    pub(crate) fn split_page(method: &str) -> Option<(&str, &str)> {
        method.rsplit_once("::")
    }

    /// A link with no arguments or flags.
    pub fn new(hop: Hop, method: impl Into<String>) -> Self {
        Self { hop, method: method.into(), arguments: Arguments::default(), effects: Effects::default() }
    }
}

/// The pages of an app, and the links between them.
#[derive(Clone, Debug, Default)]
pub struct LinkStructure {
    pages: IndexSet<Box<str>, FxBuildHasher>,
    links: Vec<Link>,
}

impl LinkStructure {
    /// The page of this name, which is added if it is new.
    pub fn add_page(&mut self, name: &str) -> PageId {
        self.page(name).unwrap_or_else(|| PageId::new(self.pages.insert_full(name.into()).0))
    }

    /// Adds a link between this structure's pages.
    pub fn add_link(&mut self, link: Link) -> LinkId {
        self.links.push(link);
        LinkId::new(self.links.len() - 1)
    }

    /// The page of this name.
    pub fn page(&self, name: &str) -> Option<PageId> {
        self.pages.get_index_of(name).map(PageId::new)
    }

    /// The name of a page.
    pub fn name(&self, page: PageId) -> &str {
        &self.pages[page.index()]
    }

    /// The pages, in the order added.
    pub fn pages(&self) -> impl ExactSizeIterator<Item = PageId> + use<> {
        (0..self.pages.len()).map(PageId::new)
    }

    /// The links, in the order added.
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// One link.
    pub fn link(&self, link: LinkId) -> &Link {
        &self.links[link.index()]
    }

    pub(crate) fn numbered_links(&self) -> impl Iterator<Item = (LinkId, &Link)> {
        self.links.iter().enumerate().map(|(index, link)| (LinkId::new(index), link))
    }

    /// Whether any link leads in from outside the app.
    pub(crate) fn has_entry(&self) -> bool {
        self.links.iter().any(|link| matches!(link.hop, Hop::Entry(_)))
    }

    /// The page of this name, or an error with the nearest names.
    pub fn find(&self, name: &str) -> Result<PageId, Error> {
        self.page(name).ok_or_else(|| Error::UnknownPage { name: name.into(), nearest: self.nearest(name) })
    }

    /// Up to three pages that `wanted` may have meant: those that it is part of, or is spelt like.
    pub(crate) fn nearest(&self, wanted: &str) -> Vec<String> {
        let names = || self.pages.iter().map(|name| &**name);
        let part = wanted.to_lowercase();
        let holding = names().filter(|name| name.to_lowercase().contains(&part));
        let leaf = |name: &str| name.rsplit('.').next().unwrap_or_default().to_owned();
        let leaves: Vec<_> = names().map(leaf).collect();
        let close_leaves = text::nearest(&leaf(wanted), leaves.iter().map(String::as_str));
        let by_leaf = names().zip(&leaves).filter(|(_, leaf)| close_leaves.contains(&leaf.as_str()));
        let all =
            text::nearest(wanted, names()).into_iter().chain(holding).chain(by_leaf.map(|(name, _)| name));
        all.unique().take(3).map(String::from).collect()
    }

    /// The page whose object a link calls, and the method there.
    pub(crate) fn callee<'l>(&self, link: &'l Link) -> (Option<PageId>, &'l str) {
        let other =
            Link::split_page(&link.method).and_then(|(page, method)| Some((self.page(page)?, method)));
        other.map_or((link.hop.owner(), &link.method), |(page, method)| (Some(page), method))
    }

    /// A link's method with its page object, as `page.method`.
    pub(crate) fn label(&self, link: &Link) -> String {
        format!("{}.{}", link.hop.owner().map_or("device", |page| self.name(page)), link.method)
    }

    /// The same pages, with only the links that have all their arguments.
    #[doc(hidden)]
    pub fn callable(&self) -> Self {
        let links = self.links.iter().filter(|link| link.arguments.missing.is_empty());
        Self { pages: self.pages.clone(), links: links.cloned().collect() }
    }
}
