//! Asking the checker for routes.
//!
//! A search first leaves out every flag. If its route breaks a flag's rules, that flag joins in and the checker is
//! asked again (counterexample-guided abstraction refinement). Leaving a flag out only adds routes, so the first
//! route that breaks no rule is a shortest one, and flags that do not matter never multiply the states.
//!
//! Where many flags matter, `planning.rs` proposes the route and the checker confirms it.

use std::sync::Arc;

use bitvec::{slice::BitSlice, vec::BitVec};
use itertools::Itertools;

use super::{
    Error, Hop, LinkId, LinkStructure, PageId, Query, Route,
    machines::{Machines, Place},
    observer::{AnyLink, Wanted},
    planning::Task,
    query::{Bounds, Search},
};
use crate::{
    limits::Limits,
    monitor::{Monitor, Stop},
};

/// The most states of one search, unless the limits say otherwise.
const MAX_STATES: u64 = 20_000_000;

/// Up to this many tracked flags, the checker searches every state.
const SEARCHED_FLAGS: usize = 12;

/// A Link Structure, compiled for the checker.
pub struct Router {
    links: Arc<LinkStructure>,
    pub(super) machines: Arc<Machines>,
    pub(super) monitor: Arc<dyn Monitor>,
}

fn monitor(limits: &Limits) -> Arc<dyn Monitor> {
    limits.clone().with_max_states(limits.max_states.unwrap_or(MAX_STATES)).guard("route")
}

impl Router {
    /// Compiles a Link Structure.
    pub fn new(links: LinkStructure) -> Self {
        Self {
            machines: Arc::new(Machines::new(&links)),
            links: Arc::new(links),
            monitor: monitor(&Limits::default()),
        }
    }

    /// The same router, whose queries end with [`Error::Stopped`] at these limits. Nothing is compiled again. The
    /// time limit runs from now, or from when the limits were started, for all its queries together. The limit on
    /// states holds for each search, and is 20 million unless it is set.
    ///
    /// ```
    /// use aeting::{limits::Limits, route::{Error, LinkStructure, Query, Router}};
    ///
    /// let router = Router::new(LinkStructure::parse(r#"{"a-b": "next", "b-c": "next", "c-d": "next"}"#)?);
    /// let limited = router.within(&Limits::default().with_max_states(1));
    /// assert!(matches!(limited.route(&Query::between("a", "d")), Err(Error::Stopped(_))));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn within(&self, limits: &Limits) -> Self {
        Self { links: self.links.clone(), machines: self.machines.clone(), monitor: monitor(limits) }
    }

    /// The Link Structure.
    pub fn links(&self) -> &LinkStructure {
        &self.links
    }

    /// The flags that links mention.
    pub fn flags(&self) -> impl Iterator<Item = &str> {
        self.machines.flag_names()
    }

    /// A route of the fewest calls, if there is any. [`Router::gap`] tells why there is none. If more than 12 flags
    /// bear on it, and 30,000 states do not settle it, the route may be longer than need be.
    pub fn route(&self, query: &Query) -> Result<Option<Route<'_>>, Error> {
        let search = self.resolve(query)?;
        Ok(self.solve(&search)?.map(|links| self.route_of(&search.bounds, self.postponed(links))))
    }

    /// The pages that some route reaches from the query's start. Its goal and waypoints play no part.
    pub fn reachable(&self, query: &Query) -> Result<Vec<PageId>, Error> {
        Ok(self.reachable_within(&self.bounds(query)?)?)
    }

    pub(super) fn route_of(&self, bounds: &Bounds, links: Vec<LinkId>) -> Route<'_> {
        Route::new(&self.links, bounds.start.page, links)
    }

    pub(super) fn solve(&self, search: &Search) -> Result<Option<Vec<LinkId>>, Stop> {
        if !search.unsatisfiable.is_empty() {
            return Ok(None);
        }
        if search.is_there() {
            return Ok(Some(Vec::new()));
        }
        let wanted = Wanted::arrival(search, &self.machines);
        self.refine(&search.bounds.start, &mut self.required_flags(search), &wanted)
    }

    /// The flags that a search must track from the first, as it says how they are to end.
    pub(super) fn required_flags(&self, search: &Search) -> BitVec {
        let mut flags = self.no_flags();
        search.requires.iter().for_each(|(flag, _)| flags.set(flag.index(), true));
        flags
    }

    /// The same route with each action on the device as late as it can be. Page objects seldom say all that they
    /// need, so Wi-Fi is best turned off after logging in.
    pub(super) fn postponed(&self, mut links: Vec<LinkId>) -> Vec<LinkId> {
        let link = |id| self.links.link(id);
        for mut at in (0..links.len()).rev() {
            while let Some(&[action, next]) = links.get(at..at + 2)
                && link(action).hop == Hop::Device
                && (link(next).hop != Hop::Device || next < action)
                && link(action).effects.commutes_with(&link(next).effects)
            {
                links.swap(at, at + 1);
                at += 1;
            }
        }
        links
    }

    pub(super) fn no_flags(&self) -> BitVec {
        BitVec::repeat(false, self.machines.flag_count())
    }

    /// The route that is wanted. `tracked` grows by the flags that turn out to matter.
    pub(super) fn refine(
        &self,
        start: &Place,
        tracked: &mut BitVec,
        wanted: &Wanted,
    ) -> Result<Option<Vec<LinkId>>, Stop> {
        self.refine_with(start, tracked, |tracked| self.counterexample(start, tracked, wanted))
    }

    /// The route that is wanted, heeding only the `tracked` flags.
    pub(super) fn counterexample(
        &self,
        start: &Place,
        tracked: &BitSlice,
        wanted: &Wanted,
    ) -> Result<Option<Vec<LinkId>>, Stop> {
        let machines = &self.machines;
        if tracked.count_ones() <= SEARCHED_FLAGS {
            return machines.counterexample(start, tracked, wanted.observer(), &self.monitor);
        }
        let found = Task::new(machines, start, tracked, &wanted.aim(machines)).solve(&self.monitor)?;
        if let Some(links) = &found {
            machines.confirm(start, tracked, wanted.observer(), links, wanted.shown())?;
        }
        Ok(found)
    }

    pub(super) fn refine_with(
        &self,
        start: &Place,
        tracked: &mut BitVec,
        mut ask: impl FnMut(&BitSlice) -> Result<Option<Vec<LinkId>>, Stop>,
    ) -> Result<Option<Vec<LinkId>>, Stop> {
        while let Some(links) = ask(tracked)? {
            let (mut place, mut sound) = (start.clone(), true);
            for &link in &links {
                for (flag, _) in self.machines.unmet(link, &place) {
                    tracked.set(flag.index(), true);
                    sound = false;
                }
                self.machines.follow(link, &mut place);
            }
            if sound {
                return Ok(Some(links));
            }
            if tracked.count_ones() > SEARCHED_FLAGS {
                self.machines.add_prerequisites(tracked);
            }
        }
        Ok(None)
    }

    /// The pages that are reachable within some bounds. Each counterexample leads to a new page, and the links that are
    /// enabled there, or that actions there enable, are followed directly, without another search.
    pub(super) fn reachable_within(&self, bounds: &Bounds) -> Result<Vec<PageId>, Stop> {
        let machines = &self.machines;
        let mut unseen = AnyLink::new(self.links.links().len(), bounds, machines);
        let on_device = self.links.numbered_links().filter(|(_, link)| link.hop.target().is_none());
        on_device.for_each(|(link, _)| unseen.forget(link));
        let mut pages = Vec::new();
        let mut pending = Vec::new();
        let mut reach = |place: Place, unseen: &mut AnyLink, pending: &mut Vec<Place>| {
            if let Some(page) = place.page {
                pages.push(page);
                machines.entering(page).iter().for_each(|&link| unseen.forget(link));
            }
            pending.push(place);
        };
        reach(bounds.start.clone(), &mut unseen, &mut pending);
        loop {
            let mut latest = None;
            while let Some(place) = pending.pop() {
                for &link in machines.leaving(place.page) {
                    if unseen.wants(link)
                        && let Some(next) = machines.prepare_and_follow(link, &place, |it| !unseen.blocks(it))
                    {
                        reach(next, &mut unseen, &mut pending);
                    }
                }
                latest = Some(place);
            }
            // The next page is usually near the last. Only a search from the start can show that there is none.
            let onward = |from: &Place| {
                let links = self.refine(from, &mut self.no_flags(), &Wanted::Link(&unseen));
                links.map(|links| links.map(|links| machines.after(from, &links))).transpose()
            };
            match latest.iter().chain([&bounds.start]).dedup().find_map(onward).transpose()? {
                Some(place) => reach(place, &mut unseen, &mut pending),
                None => break,
            }
        }
        pages.sort_unstable();
        Ok(pages)
    }
}
