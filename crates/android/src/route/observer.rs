//! The goal of a search as an observer, a specification that forbids exactly the wanted routes. A counterexample to it
//! is therefore a route.

use super::{
    LinkId, PageId,
    machines::{FlagId, Machines, event},
    planning::{Aim, End},
    query::{Bounds, Search},
};
use crate::{
    ids::{EventId, StateId},
    lts::After,
};

/// For each state of an observer, its transitions by event. A link that has no transition is blocked.
pub(super) type Observer = Vec<Vec<(EventId, After)>>;

/// The route that a search is for.
pub(super) enum Wanted<'a> {
    /// One that answers a query. The observer is the query's.
    Arrival(&'a Search, Observer),
    /// One that ends with any of some links.
    Link(&'a AnyLink),
}

impl<'a> Wanted<'a> {
    pub fn arrival(search: &'a Search, machines: &Machines) -> Self {
        Self::Arrival(search, search.observer(machines))
    }

    pub fn observer(&self) -> &[Vec<(EventId, After)>] {
        match self {
            Self::Arrival(_, observer) => observer,
            Self::Link(links) => &links.0,
        }
    }

    /// The flags that the observer must see after the route's last link.
    pub fn shown(&self) -> &[(FlagId, bool)] {
        match self {
            Self::Arrival(search, _) => &search.requires,
            Self::Link(_) => &[],
        }
    }

    pub fn aim(&self, machines: &Machines) -> Aim {
        let all = || (0..machines.moves.len()).map(LinkId::new);
        match self {
            Self::Arrival(search, _) => Aim {
                waypoints: search.waypoints(),
                ends: vec![End::Arriving(search.goal, search.requires.clone())],
                blocked: search.bounds.blocked(machines).collect(),
                not_first: search.not_first.clone(),
            },
            Self::Link(links) => Aim {
                waypoints: Vec::new(),
                ends: all().filter(|&link| links.wants(link)).map(End::Taking).collect(),
                blocked: all().filter(|&link| links.blocks(link)).collect(),
                not_first: Vec::new(),
            },
        }
    }
}

impl Bounds {
    /// The links that a route must not take.
    pub fn blocked<'a>(&'a self, machines: &'a Machines) -> impl Iterator<Item = LinkId> + 'a {
        let entering = self.avoid.iter().flat_map(|&page| {
            // Staying on the page that a route starts from is not entering it.
            let own = machines.leaving(Some(page));
            machines.entering(page).iter().filter(move |link| own.binary_search(link).is_err())
        });
        entering.chain(&self.without).copied()
    }
}

impl Search {
    /// The pages still to pass through before the goal.
    pub fn waypoints(&self) -> Vec<PageId> {
        let mut pages = self.via.clone();
        pages.dedup();
        pages.pop_if(|last| *last == self.goal);
        let passed = pages.first().is_some_and(|&first| Some(first) == self.bounds.start.page);
        pages.split_off(usize::from(passed))
    }

    /// Whether the route of no calls will do.
    pub fn is_there(&self) -> bool {
        let start = &self.bounds.start;
        start.page == Some(self.goal)
            && self.waypoints().is_empty()
            && self.requires.iter().all(|&(flag, on)| start.flags[flag.index()] == on)
    }

    /// The observer has a state for each waypoint and one for the goal. On the goal's page it then has a state for
    /// each required flag, which sees that flag's value with no call in between.
    fn observer(&self, machines: &Machines) -> Observer {
        let mut pages = self.waypoints();
        let on_goal = pages.is_empty() && self.bounds.start.page == Some(self.goal);
        pages.push(self.goal);
        // The first move gets a state of its own, unless it is like any other before the first waypoint.
        let own_first = usize::from(on_goal || !self.not_first.is_empty());
        let stages = pages.len() + self.requires.len();
        let go = |stage| {
            if stage == stages { After::Forbidden } else { After::Node(StateId::new(own_first + stage)) }
        };
        let all = |links: &mut dyn Iterator<Item = LinkId>, reaction| -> Vec<_> {
            links.map(|link| (event(link), reaction)).collect()
        };

        let mut observer = Observer::new();
        for (stage, &page) in pages.iter().enumerate() {
            observer.push(all(&mut machines.entering(page).iter().copied(), go(stage + 1)));
        }
        for (seen, &condition) in self.requires.iter().enumerate() {
            let staying = machines.entering(self.goal);
            let mut away = machines
                .leaving(Some(self.goal))
                .iter()
                .copied()
                .filter(|it| staying.binary_search(it).is_err());
            let mut reactions = match seen {
                0 => all(&mut away, go(pages.len() - 1)),
                _ => all(&mut machines.offered(Some(self.goal)), After::Ignored),
            };
            reactions.push((machines.shows(condition), go(pages.len() + seen + 1)));
            observer.push(reactions);
        }
        if own_first == 1 {
            let stage = usize::from(on_goal);
            let mut first = all(&mut self.not_first.iter().copied(), After::Ignored);
            first.extend(observer.get(stage).into_iter().flatten());
            first.extend(all(&mut machines.offered(self.bounds.start.page), go(stage)));
            observer.insert(0, first);
        }

        let blocked = all(&mut self.bounds.blocked(machines), After::Ignored);
        for reactions in &mut observer {
            // Of two reactions to one event, the earlier counts.
            reactions.splice(..0, blocked.iter().copied());
            reactions.sort_by_key(|&(event, _)| event);
            reactions.dedup_by_key(|&mut (event, _)| event);
        }
        observer
    }
}

/// An observer that forbids any of a shrinking set of links.
pub(super) struct AnyLink([Vec<(EventId, After)>; 1]);

impl AnyLink {
    const ALLOWED: After = After::Node(StateId::INITIAL);

    /// An observer that forbids every link, except those that the bounds exclude.
    pub fn new(links: usize, bounds: &Bounds, machines: &Machines) -> Self {
        let mut reactions: Vec<_> =
            (0..links).map(|link| (event(LinkId::new(link)), After::Forbidden)).collect();
        bounds.blocked(machines).for_each(|link| reactions[link.index()].1 = After::Ignored);
        Self([reactions])
    }

    pub fn wants(&self, link: LinkId) -> bool {
        self.0[0][link.index()].1 == After::Forbidden
    }

    pub fn blocks(&self, link: LinkId) -> bool {
        self.0[0][link.index()].1 == After::Ignored
    }

    pub fn forget(&mut self, link: LinkId) {
        if self.wants(link) {
            self.0[0][link.index()].1 = Self::ALLOWED;
        }
    }
}
