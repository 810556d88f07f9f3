//! A question about routes, by name and resolved.

use bitvec::vec::BitVec;
use itertools::Itertools;

use super::{
    Condition, LinkId, PageId, Router,
    machines::{FlagId, Place},
};
use crate::{
    monitor::Stop,
    text::{self, suggestion},
};

/// The route that is wanted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Query {
    /// The page to start on. With none, the route begins with an entry point.
    pub from: Option<String>,
    /// The page to end on.
    pub to: String,
    /// The flags that are on at the start. The rest are off.
    pub given: Vec<String>,
    /// What must hold at the end, each as `flag` or `!flag`.
    pub requires: Vec<String>,
    /// Pages that the route must not enter.
    pub avoid: Vec<String>,
    /// Pages that it must pass through, in this order.
    pub via: Vec<String>,
    /// Calls that it must not make, each as `page.method`.
    pub without: Vec<String>,
}

impl Query {
    /// The shortest route from one page to another, with every flag off at the start.
    pub fn between(from: impl Into<String>, to: impl Into<String>) -> Self {
        Self { from: Some(from.into()), to: to.into(), ..Self::default() }
    }
}

/// Why a query has no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It names a page that does not exist.
    #[error("there is no page `{name}`{}", suggestion(nearest))]
    UnknownPage {
        /// The name.
        name: String,
        /// The pages that it may have meant.
        nearest: Vec<String>,
    },
    /// It names a call that does not exist.
    #[error("there is no call `{name}`{}", suggestion(nearest))]
    UnknownCall {
        /// The name.
        name: String,
        /// The calls that it may have meant.
        nearest: Vec<String>,
    },
    /// It gives no page to start on, and there is no entry point.
    #[error("there is no entry point, so say which page to start from")]
    NoStart,
    /// The search reached a limit.
    #[error(transparent)]
    Stopped(#[from] Stop),
}

/// Where a search starts, and what it keeps away from.
#[derive(Clone, Debug)]
pub(super) struct Bounds {
    pub start: Place,
    pub avoid: Vec<PageId>,
    pub without: Vec<LinkId>,
}

/// A [`Query`] with its names resolved.
#[derive(Clone, Debug)]
pub(super) struct Search {
    pub bounds: Bounds,
    pub via: Vec<PageId>,
    pub goal: PageId,
    pub requires: Vec<(FlagId, bool)>,
    /// What is required of flags that no link mentions, and does not hold.
    pub unsatisfiable: Vec<Condition>,
    /// Links that the route must not begin with.
    pub not_first: Vec<LinkId>,
}

impl Router {
    pub(super) fn bounds(&self, query: &Query) -> Result<Bounds, Error> {
        let page = query.from.as_ref().map(|name| self.links().find(name)).transpose()?;
        if page.is_none() && self.machines.leaving(None).is_empty() {
            return Err(Error::NoStart);
        }
        let mut flags = BitVec::repeat(false, self.machines.flag_count());
        for Condition { flag, on } in query.given.iter().map(|text| Condition::parse(text)) {
            if let Some(flag) = self.machines.flag(&flag) {
                flags.set(flag.index(), on);
            }
        }
        let without = query.without.iter().map(|name| self.calls_named(name)).flatten_ok().try_collect()?;
        Ok(Bounds { start: Place { page, flags }, avoid: self.pages_named(&query.avoid)?, without })
    }

    pub(super) fn resolve(&self, query: &Query) -> Result<Search, Error> {
        let bounds = self.bounds(query)?;
        let (goal, via) = (self.links().find(&query.to)?, self.pages_named(&query.via)?);
        let (mut requires, mut unsatisfiable) = (Vec::new(), Vec::new());
        for condition in query.requires.iter().map(|text| Condition::parse(text)) {
            match self.machines.flag(&condition.flag) {
                Some(flag) => requires.push((flag, condition.on)),
                None if query.given.contains(&condition.flag) != condition.on => {
                    unsatisfiable.push(condition)
                }
                None => {}
            }
        }
        Ok(Search { bounds, via, goal, requires, unsatisfiable, not_first: Vec::new() })
    }

    fn pages_named(&self, names: &[String]) -> Result<Vec<PageId>, Error> {
        names.iter().map(|name| self.links().find(name)).collect()
    }

    fn calls_named(&self, name: &str) -> Result<Vec<LinkId>, Error> {
        let links = self.links();
        let named = links
            .numbered_links()
            .filter(|(_, link)| name.ends_with(&link.method) && links.label(link) == name);
        let found = named.map(|(id, _)| id).collect_vec();
        if found.is_empty() {
            let labels = links.links().iter().map(|link| links.label(link)).collect_vec();
            let nearest =
                text::nearest(name, labels.iter().map(String::as_str)).into_iter().map(String::from);
            return Err(Error::UnknownCall { name: name.into(), nearest: nearest.collect() });
        }
        Ok(found)
    }
}
