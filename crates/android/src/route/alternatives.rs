//! The next shortest routes, by Yen's method ("Finding the K shortest loopless paths in a network", 1971): each
//! follows an earlier route for a while, and the checker finds the best way on that begins differently.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::{Error, LinkId, PageId, Query, Route, Router, machines::Place, query::Search};
use crate::monitor::Stop;

/// Routes that differ only in when they act on the device count as one. This many are tried for each that is found.
const REORDERINGS: usize = 500;

impl Router {
    /// Up to `count` different routes, the shortest first. None has a round trip that it could do without.
    pub fn alternatives(&self, query: &Query, count: usize) -> Result<Vec<Route<'_>>, Error> {
        let search = self.resolve(query)?;
        let (mut tried, mut found) = (Vec::<Vec<LinkId>>::new(), IndexSet::new());
        let mut candidates = BTreeSet::from_iter(self.solve(&search)?.map(|links| (links.len(), links)));
        while found.len() < count
            && tried.len() < REORDERINGS * (1 + found.len())
            && let Some((_, route)) = candidates.pop_first()
        {
            found.insert(self.postponed(route.clone()));
            tried.push(route.clone());
            for shared in (0..route.len()).filter(|_| found.len() < count) {
                let root = &route[..shared];
                let taken =
                    tried.iter().filter_map(|other| other.strip_prefix(root)?.first().copied()).collect();
                candidates.extend(self.deviation(&search, root, taken)?.map(|links| (links.len(), links)));
            }
        }
        found.sort_by(|a, b| a.len().cmp(&b.len()));
        Ok(found.into_iter().map(|links| self.route_of(&search.bounds, links)).collect())
    }

    /// The best route that begins with `root` and goes on with none of `taken`.
    fn deviation(
        &self,
        search: &Search,
        root: &[LinkId],
        taken: Vec<LinkId>,
    ) -> Result<Option<Vec<LinkId>>, Stop> {
        let mut rest = self.advanced(search, root);
        rest.not_first = taken;
        let with_root = |links: Vec<LinkId>| [root, &links].concat();
        // Flags and waypoints can make it worth coming back to a page, so that is tried first.
        if self.machines.flag_count() > 0 || !search.via.is_empty() {
            match self.solve(&rest)?.map(with_root) {
                Some(route) if self.has_needless_trip(search, &route) => {}
                best => return Ok(best),
            }
        }
        let still_wanted = |page: &PageId| *page == search.goal || rest.via.contains(page);
        let left_behind: Vec<_> =
            self.pages_along(search, root).flatten().filter(|page| !still_wanted(page)).collect();
        rest.bounds.avoid.extend(left_behind);
        rest.bounds.without.append(&mut rest.not_first);
        Ok(self.solve(&rest)?.map(with_root).filter(|route| !self.has_needless_trip(search, route)))
    }

    /// What is left of a search after these links.
    fn advanced(&self, search: &Search, links: &[LinkId]) -> Search {
        let mut rest = search.clone();
        rest.bounds.start = self.machines.after(&search.bounds.start, links);
        for page in self.pages_along(search, links) {
            let passed = rest.via.iter().take_while(|&&waypoint| Some(waypoint) == page).count();
            rest.via.drain(..passed);
        }
        rest
    }

    /// The page at the start, and after each link.
    fn pages_along(&self, search: &Search, links: &[LinkId]) -> impl Iterator<Item = Option<PageId>> {
        let start = search.bounds.start.page;
        let after = links.iter().scan(start, |page, &link| {
            *page = self.links().link(link).hop.target().or(*page);
            Some(*page)
        });
        [start].into_iter().chain(after)
    }

    fn has_needless_trip(&self, search: &Search, route: &[LinkId]) -> bool {
        let pages: Vec<_> = self.pages_along(search, route).collect();
        let mut trips = (0..pages.len()).flat_map(|back| (0..back).map(move |out| (out, back)));
        trips.any(|(out, back)| {
            pages[out] == pages[back] && self.serves(search, &[&route[..out], &route[back..]].concat())
        })
    }

    /// Whether a chain of links keeps to the flags, and does all that a search wants.
    fn serves(&self, search: &Search, links: &[LinkId]) -> bool {
        let follow = |mut place: Place, &link: &LinkId| {
            let allowed = self.machines.unmet(link, &place).next().is_none();
            self.machines.follow(link, &mut place);
            allowed.then_some(place)
        };
        links.iter().try_fold(search.bounds.start.clone(), follow).is_some()
            && self.advanced(search, links).is_there()
    }
}
