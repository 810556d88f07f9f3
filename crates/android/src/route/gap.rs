//! Why there is no route, and what would make one.

use std::fmt;

use itertools::Itertools;
use petgraph::{
    graphmap::DiGraphMap,
    visit::{Bfs, Walker},
};
use serde::Serialize;

use super::{Condition, Error, Hop, PageId, Query, Router, observer::Wanted, query::Search};
use crate::monitor::Stop;

/// How many reachable pages the text names.
const NAMED: usize = 20;

/// What stands in the way of a route.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Gap {
    /// The page where the part that cannot be made starts, unless that is outside the app.
    pub from: Option<String>,
    /// The page that cannot be reached: the goal, or a waypoint.
    pub to: String,
    /// The pages that can be reached.
    pub reachable: Vec<String>,
    /// Whether there would be a route if nothing had to be avoided.
    pub avoided: bool,
    /// What the links that do lead there need of the flags, and cannot get.
    pub unmet: Vec<Unmet>,
    /// A link that would close the gap.
    pub missing: Option<MissingLink>,
}

/// A requirement that cannot be met.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Unmet {
    /// The requirement.
    pub requires: Condition,
    /// The call that has it, as `page.method`, unless it is the query's own.
    pub call: Option<String>,
    /// A call that would meet it.
    pub met_by: Option<String>,
}

/// A link that does not exist, and would make a route possible.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct MissingLink {
    /// A page that can be reached.
    pub from: String,
    /// One that cannot.
    pub to: String,
}

impl Router {
    /// Explains a query that has no route.
    pub fn gap(&self, query: &Query) -> Result<Gap, Error> {
        let search = self.first_failing_leg(self.resolve(query)?)?;
        let name = |page| self.links().name(page).to_owned();
        let reachable = self.reachable_within(&search.bounds)?;
        let mut unbounded = search.clone();
        (unbounded.bounds.avoid, unbounded.bounds.without) = (Vec::new(), Vec::new());
        let avoided = self.solve(&unbounded)?.is_some();
        let (unmet, providers): (Vec<_>, Vec<_>) = self.unmet_on_the_way(&search)?.into_iter().unzip();
        let wanted =
            if unmet.is_empty() { vec![search.goal] } else { providers.into_iter().flatten().collect() };
        let missing = wanted.into_iter().find_map(|page| self.bridge(&search, &reachable, page));
        Ok(Gap {
            from: search.bounds.start.page.map(name),
            to: name(search.goal),
            reachable: reachable.into_iter().map(name).collect(),
            avoided,
            unmet,
            missing: missing.map(|(from, to)| MissingLink { from: name(from), to: name(to) }),
        })
    }

    /// The search from the last waypoint that can be reached to the next.
    fn first_failing_leg(&self, whole: Search) -> Result<Search, Stop> {
        let mut leg = Search { via: Vec::new(), ..whole.clone() };
        for (passed, &goal) in whole.via.iter().enumerate() {
            let via = whole.via[..passed].to_vec();
            let part = Search { via, goal, requires: Vec::new(), unsatisfiable: Vec::new(), ..whole.clone() };
            match self.solve(&part)? {
                Some(links) => leg.bounds.start = self.machines.after(&whole.bounds.start, &links),
                None => return Ok(Search { via: Vec::new(), bounds: leg.bounds, ..part }),
            }
        }
        Ok(leg)
    }

    /// The requirements on the blocking flags along the shortest route that ignores flags, each with the page that
    /// could meet it.
    fn unmet_on_the_way(&self, search: &Search) -> Result<Vec<(Unmet, Option<PageId>)>, Stop> {
        let (machines, start) = (&self.machines, &search.bounds.start);
        let attempt = |tracked: &bitvec::slice::BitSlice| {
            let requires =
                search.requires.iter().copied().filter(|(flag, _)| tracked[flag.index()]).collect();
            match (Search { requires, ..search.clone() }) {
                relaxed if relaxed.is_there() => Ok(Some(Vec::new())),
                relaxed => self.counterexample(start, tracked, &Wanted::arrival(&relaxed, machines)),
            }
        };
        let Some(links) = attempt(&self.no_flags())? else { return Ok(Vec::new()) };
        let mut needs = search.unsatisfiable.iter().map(|condition| (condition.clone(), None)).collect_vec();
        if needs.is_empty() {
            let mut blamed = self.required_flags(search);
            self.refine(start, &mut blamed, &Wanted::arrival(search, machines))?;
            for flag in blamed.iter_ones().collect_vec() {
                blamed.set(flag, false);
                let matters = attempt(&blamed)?.is_some();
                blamed.set(flag, matters);
            }
            let mut place = start.clone();
            let mut unmet = Vec::new();
            for link in links {
                let call = self.links().label(self.links().link(link));
                unmet.extend(machines.unmet(link, &place).map(|need| (need, Some(call.clone()))));
                machines.follow(link, &mut place);
            }
            let at_the_end = search.requires.iter().filter(|&&(flag, on)| place.flags[flag.index()] != on);
            unmet.extend(at_the_end.map(|&need| (need, None)));
            let unmet =
                unmet.into_iter().filter(|((flag, _), _)| blamed[flag.index()]).unique_by(|(need, _)| *need);
            needs.extend(unmet.map(|(need, call)| (machines.condition(need), call)));
        }
        let explain = |(requires, call): (Condition, _)| {
            let provider =
                self.links().links().iter().find(|link| link.effects.ensures().contains(&requires));
            let met_by = provider.map(|link| self.links().label(link));
            (Unmet { requires, call, met_by }, provider.and_then(|link| link.hop.owner()))
        };
        Ok(needs.into_iter().map(explain).collect())
    }

    /// Suggests a link from a reachable page to one that leads to `wanted`. The reverse of an existing link is
    /// preferred. Otherwise the link goes from the start to the first page of the unreachable part.
    fn bridge(&self, search: &Search, reachable: &[PageId], wanted: PageId) -> Option<(PageId, PageId)> {
        let is_reachable = |page: &PageId| reachable.binary_search(page).is_ok();
        let is_open = |page: &PageId| !is_reachable(page) && !search.bounds.avoid.contains(page);
        if !is_open(&wanted) {
            return None;
        }
        let mut backwards = DiGraphMap::<PageId, ()>::new();
        backwards.add_node(wanted);
        for (id, link) in self.links().numbered_links() {
            if let Hop::Between(source, target) = link.hop
                && is_open(&source)
                && link.effects.requires().is_empty()
                && !search.bounds.without.contains(&id)
            {
                backwards.add_edge(target, source, ());
            }
        }
        let upstream = Bfs::new(&backwards, wanted).iter(&backwards).collect_vec();
        let way_back = upstream.iter().rev().find_map(|&page| {
            let mut targets = self
                .machines
                .leaving(Some(page))
                .iter()
                .filter_map(|&link| self.links().link(link).hop.target());
            Some((targets.find(is_reachable)?, page))
        });
        let first = upstream.iter().find(|&&page| backwards.neighbors(page).all(|source| source == page));
        way_back.or_else(|| {
            Some((search.bounds.start.page.or(reachable.first().copied())?, *first.unwrap_or(&wanted)))
        })
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "no route from {} to {}", self.from.as_deref().unwrap_or("an entry point"), self.to)?;
        let named = self.reachable.iter().take(NAMED).join(", ");
        match self.reachable.len() {
            0 => writeln!(out, "reachable: nothing")?,
            1..=NAMED => writeln!(out, "reachable: {named}")?,
            count => writeln!(out, "reachable: {named} and {} more", count - NAMED)?,
        }
        if self.avoided {
            writeln!(out, "every route uses something that is to be avoided")?;
        }
        for Unmet { requires, call, met_by } in &self.unmet {
            write!(out, "{} requires `{requires}`, which ", call.as_deref().unwrap_or("the goal"))?;
            match met_by {
                Some(provider) => writeln!(out, "{provider} gives, but not on any route there")?,
                None if requires.on => writeln!(out, "no call sets and is not given")?,
                None => writeln!(out, "no call clears")?,
            }
        }
        match &self.missing {
            Some(MissingLink { from, to }) => writeln!(out, "missing link: {from} -> {to}"),
            None => Ok(()),
        }
    }
}
