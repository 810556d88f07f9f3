//! Many routes from one start, for about the cost of one.

use std::sync::{Arc, Mutex, OnceLock};

use bitvec::{slice::BitSlice, vec::BitVec};
use rustc_hash::FxHashMap;

use super::{Error, Query, Route, Router, machines::Place, observer::Wanted};
use crate::{check::Reachable, monitor::Stop};

/// With up to this many flags, each set of tracked flags gets one full search, which is cached. With more flags, the
/// same set of several is seldom tracked twice, so a search that stops at its goal is cheaper.
const FEW_FLAGS: usize = 4;

type CachedSearch = Arc<OnceLock<Result<Reachable, Stop>>>;

/// A router that keeps the checker's counterexamples for every page, by the start and the flags that were tracked.
pub(crate) struct CachingRouter {
    router: Router,
    searches: Mutex<FxHashMap<(Place, BitVec), CachedSearch>>,
}

impl CachingRouter {
    pub fn new(router: Router) -> Self {
        Self { router, searches: Mutex::default() }
    }

    pub fn router(&self) -> &Router {
        &self.router
    }

    /// As [`Router::route`].
    pub fn route(&self, query: &Query) -> Result<Option<Route<'_>>, Error> {
        let (router, search) = (&self.router, self.router.resolve(query)?);
        let (machines, start) = (&router.machines, &search.bounds.start);
        let is_plain = query.via.is_empty() && query.avoid.is_empty() && query.without.is_empty();
        if !is_plain || !search.unsatisfiable.is_empty() || search.is_there() {
            return router.route(query);
        }
        let (mut tracked, wanted) = (router.required_flags(&search), OnceLock::new());
        let links = router.refine_with(start, &mut tracked, |tracked| {
            if machines.flag_count() > FEW_FLAGS && tracked.count_ones() > 1 {
                let wanted = wanted.get_or_init(|| Wanted::arrival(&search, machines));
                return router.counterexample(start, tracked, wanted);
            }
            let cached = self.cached(start, tracked);
            let reachable = cached
                .get_or_init(|| machines.reachable(start, tracked, &router.monitor))
                .as_ref()
                .map_err(Stop::clone)?;
            Ok(machines.way_to(reachable, tracked, search.goal, &search.requires))
        })?;
        Ok(links.map(|links| router.route_of(&search.bounds, router.postponed(links))))
    }

    fn cached(&self, start: &Place, tracked: &BitSlice) -> CachedSearch {
        let seen = Place { page: start.page, flags: start.flags.clone() & tracked };
        self.searches
            .lock()
            .expect("nothing panics under the lock")
            .entry((seen, tracked.into()))
            .or_default()
            .clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::route::{Effects, Hop, Link, LinkStructure};

    #[test]
    fn its_routes_are_as_short_as_the_routers() {
        let mut random = fastrand::Rng::with_seed(1);
        for flags in [3, 6].repeat(20) {
            let mut links = LinkStructure::default();
            let pages: Vec<_> = (0..12).map(|page| links.add_page(&page.to_string())).collect();
            for _ in 0..40 {
                let [requires, sets] =
                    [(); 2].map(|()| Vec::from_iter(random.bool().then(|| random.u8(..flags).to_string())));
                let hop = Hop::Between(pages[random.usize(..12)], pages[random.usize(..12)]);
                links.add_link(Link {
                    effects: Effects::new(&requires, &sets, &[]).unwrap(),
                    ..Link::new(hop, "m")
                });
            }
            let caching = CachingRouter::new(Router::new(links));
            for goal in 0..12 {
                let query = Query {
                    given: vec![random.u8(..flags).to_string()],
                    requires: Vec::from_iter(random.bool().then(|| ["1", "!2"][random.usize(..2)].into())),
                    ..Query::between("0", goal.to_string())
                };
                let length = |route: Option<Route<'_>>| route.map(|route| route.links().len());
                assert_eq!(
                    length(caching.route(&query).unwrap()),
                    length(caching.router.route(&query).unwrap())
                );
            }
        }
    }
}
