//! A Link Structure as CSP processes: the navigation, in parallel with one process for each flag.
//!
//! Each link is an event. A flag's process shares the events of the links that mention it, offers them only while
//! their requirement is met, and shows its value by an event of its own. It has a third state, in which it allows
//! everything, so that a search can leave the flag out without compiling again.

use std::sync::Arc;

use bitvec::{slice::BitSlice, vec::BitVec};
use indexmap::IndexSet;
use itertools::Itertools;

use super::{Condition, Hop, LinkId, LinkStructure, PageId};
use crate::{
    check::{Composition, Reachable},
    ids::{EventId, StateId, id},
    lts::{After, Lts, Transition},
    monitor::{Monitor, Stop},
};

id! {
    /// A flag that some link mentions.
    pub(super) FlagId
}

/// The events of links start after τ and ✓.
const FIRST_LINK: usize = 2;

/// The state of a flag's process in which it allows everything. Off is 0, and on is 1.
const UNTRACKED: StateId = StateId(2);

/// A state of the device: its page, unless it is outside the app, and its flags.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub page: Option<PageId>,
    pub flags: BitVec,
}

/// A link, with its flags numbered.
pub(super) struct Move {
    pub hop: Hop,
    pub requires: Box<[(FlagId, bool)]>,
    pub ensures: Box<[(FlagId, bool)]>,
}

impl Move {
    /// Whether it leaves the page as it is.
    pub fn stays(&self) -> bool {
        !matches!(self.hop, Hop::Entry(_)) && self.hop.owner() == self.hop.target()
    }
}

pub(super) struct Machines {
    composition: Composition,
    flags: IndexSet<String>,
    pub moves: Vec<Move>,
    /// For each flag, those that are required by the links which change it and stay on their page.
    prerequisites: Vec<Vec<FlagId>>,
    /// The links out of each page, and lastly those from outside the app.
    leaving: Vec<Vec<LinkId>>,
    entering: Vec<Vec<LinkId>>,
    on_device: Vec<LinkId>,
}

impl Machines {
    pub fn new(links: &LinkStructure) -> Self {
        let pages = links.pages().len();
        let (mut leaving, mut entering) = (vec![Vec::new(); pages + 1], vec![Vec::new(); pages]);
        let (mut flags, mut moves, mut on_device) = (IndexSet::new(), Vec::new(), Vec::new());
        for (id, link) in links.numbered_links() {
            match link.hop {
                Hop::Between(source, _) => leaving[source.index()].push(id),
                Hop::Entry(_) => leaving[pages].push(id),
                Hop::Device => on_device.push(id),
            }
            link.hop.target().into_iter().for_each(|target| entering[target.index()].push(id));
            let mut number = |conditions: &[Condition]| {
                conditions
                    .iter()
                    .map(|it| (FlagId::new(flags.insert_full(it.flag.clone()).0), it.on))
                    .collect()
            };
            let (requires, ensures) = (number(link.effects.requires()), number(link.effects.ensures()));
            moves.push(Move { hop: link.hop, requires, ensures });
        }
        let mut components = vec![navigation(&leaving, &moves)];
        components.extend(flag_processes(flags.len(), &moves));
        let mut prerequisites = vec![Vec::new(); flags.len()];
        for it in moves.iter().filter(|it| it.stays()) {
            for (flag, _) in &it.ensures {
                prerequisites[flag.index()].extend(it.requires.iter().map(|(required, _)| required));
            }
        }
        let composition = Composition::new(components);
        Self { composition, flags, moves, prerequisites, leaving, entering, on_device }
    }

    pub fn flag(&self, name: &str) -> Option<FlagId> {
        self.flags.get_index_of(name).map(FlagId::new)
    }

    pub fn flag_names(&self) -> impl Iterator<Item = &str> {
        self.flags.iter().map(String::as_str)
    }

    pub fn flag_count(&self) -> usize {
        self.flags.len()
    }

    pub fn page_count(&self) -> usize {
        self.entering.len()
    }

    /// Adds to some flags all their prerequisites, as when each field of a form needs the one before it.
    pub fn add_prerequisites(&self, flags: &mut BitVec) {
        let mut pending = flags.iter_ones().collect_vec();
        while let Some(flag) = pending.pop() {
            let required = self.prerequisites[flag].iter().map(|flag| flag.index());
            pending.extend(required.filter(|&flag| !flags.replace(flag, true)));
        }
    }

    pub fn condition(&self, (flag, on): (FlagId, bool)) -> Condition {
        Condition { flag: self.flags[flag.index()].clone(), on }
    }

    /// The links out of a page, or the entries.
    pub fn leaving(&self, page: Option<PageId>) -> &[LinkId] {
        &self.leaving[page.map_or(self.entering.len(), PageId::index)]
    }

    pub fn entering(&self, page: PageId) -> &[LinkId] {
        &self.entering[page.index()]
    }

    /// The links that start on a page, and the actions on the device.
    pub fn offered(&self, page: Option<PageId>) -> impl Iterator<Item = LinkId> {
        self.leaving(page).iter().chain(&self.on_device).copied()
    }

    /// The requirements of a link that do not hold at a place.
    pub fn unmet(&self, link: LinkId, place: &Place) -> impl Iterator<Item = (FlagId, bool)> {
        self.moves[link.index()]
            .requires
            .iter()
            .copied()
            .filter(|&(flag, on)| place.flags[flag.index()] != on)
    }

    pub fn follow(&self, link: LinkId, place: &mut Place) {
        let Move { hop, ensures, .. } = &self.moves[link.index()];
        place.page = hop.target().or(place.page);
        ensures.iter().for_each(|&(flag, on)| place.flags.set(flag.index(), on));
    }

    /// Where a link leads if it can be taken at a place, at once or after actions there that each meet a requirement.
    pub fn prepare_and_follow(
        &self,
        link: LinkId,
        place: &Place,
        may_take: impl Fn(LinkId) -> bool,
    ) -> Option<Place> {
        let mut prepared = place.clone();
        for need in self.unmet(link, place) {
            let meets = |&action: &LinkId| {
                let it = &self.moves[action.index()];
                it.stays()
                    && it.ensures.contains(&need)
                    && may_take(action)
                    && self.unmet(action, &prepared).next().is_none()
            };
            let action = self.offered(place.page).find(meets)?;
            self.follow(action, &mut prepared);
        }
        self.unmet(link, &prepared).next().is_none().then(|| self.after(&prepared, &[link]))
    }

    /// Where some links lead.
    pub fn after(&self, start: &Place, links: &[LinkId]) -> Place {
        let mut place = start.clone();
        links.iter().for_each(|&link| self.follow(link, &mut place));
        place
    }

    /// The event by which a flag's process shows that it has this value.
    pub fn shows(&self, condition: (FlagId, bool)) -> EventId {
        shows(self.moves.len(), condition)
    }

    /// The links of the checker's shortest counterexample to an observer, heeding only the `tracked` flags.
    pub fn counterexample(
        &self,
        start: &Place,
        tracked: &BitSlice,
        observer: &[Vec<(EventId, After)>],
        monitor: &Arc<dyn Monitor>,
    ) -> Result<Option<Vec<LinkId>>, Stop> {
        let trace = self.composition.counterexample(&self.states(start, tracked), observer, monitor)?;
        Ok(trace.map(|trace| self.links_of(trace)))
    }

    /// Has the checker confirm that these links, and then the showing of these flags, are a counterexample.
    pub fn confirm(
        &self,
        start: &Place,
        tracked: &BitSlice,
        observer: &[Vec<(EventId, After)>],
        links: &[LinkId],
        shown: &[(FlagId, bool)],
    ) -> Result<(), Stop> {
        let trace = links.iter().map(|&link| event(link)).chain(shown.iter().map(|&it| self.shows(it)));
        self.composition.confirm(&self.states(start, tracked), observer, trace)
    }

    pub fn reachable(
        &self,
        start: &Place,
        tracked: &BitSlice,
        monitor: &Arc<dyn Monitor>,
    ) -> Result<Reachable, Stop> {
        self.composition.reachable(&self.states(start, tracked), monitor)
    }

    /// The links of a shortest way to a page with these flags, among the places reached with those flags `tracked`.
    pub fn way_to(
        &self,
        reachable: &Reachable,
        tracked: &BitSlice,
        page: PageId,
        requires: &[(FlagId, bool)],
    ) -> Option<Vec<LinkId>> {
        let place = |on: Vec<usize>| {
            let mut flags = BitVec::repeat(false, self.flag_count());
            on.into_iter().for_each(|flag| flags.set(flag, true));
            Place { page: Some(page), flags }
        };
        let places = tracked.iter_ones().powerset().map(place);
        let goals = places.filter(|place| requires.iter().all(|&(flag, on)| place.flags[flag.index()] == on));
        Some(
            self.links_of(
                self.composition.trace_to(reachable, goals.map(|goal| self.states(&goal, tracked)))?,
            ),
        )
    }

    fn states(&self, place: &Place, tracked: &BitSlice) -> Vec<StateId> {
        let page = StateId::new(place.page.map_or(self.entering.len(), PageId::index));
        let flags = place.flags.iter().zip(tracked);
        let flags =
            flags.map(|(on, tracked)| if *tracked { StateId::new(usize::from(*on)) } else { UNTRACKED });
        [page].into_iter().chain(flags).collect()
    }

    fn links_of(&self, trace: Vec<EventId>) -> Vec<LinkId> {
        let links = trace.into_iter().map(|event| LinkId::new(event.index() - FIRST_LINK));
        links.filter(|link| link.index() < self.moves.len()).collect()
    }
}

pub(super) fn event(link: LinkId) -> EventId {
    EventId::new(FIRST_LINK + link.index())
}

fn shows(links: usize, (flag, on): (FlagId, bool)) -> EventId {
    EventId::new(FIRST_LINK + links + 2 * flag.index() + usize::from(on))
}

fn navigation(leaving: &[Vec<LinkId>], moves: &[Move]) -> (Lts, Vec<EventId>) {
    let transition = |link: LinkId| {
        Some(Transition {
            event: event(link),
            target: StateId::new(moves[link.index()].hop.target()?.index()),
        })
    };
    let table = Lts::from_rows(leaving.iter().map(|links| links.iter().copied().filter_map(transition)));
    (table, (0..moves.len()).map(LinkId::new).filter_map(transition).map(|it| it.event).collect())
}

fn flag_processes(flags: usize, moves: &[Move]) -> impl Iterator<Item = (Lts, Vec<EventId>)> {
    let mut mentions = vec![Vec::new(); flags];
    for (index, Move { requires, ensures, .. }) in moves.iter().enumerate() {
        let flags = requires.iter().chain(ensures).map(|(flag, _)| flag.index());
        flags.sorted_unstable().dedup().for_each(|flag| mentions[flag].push(LinkId::new(index)));
    }
    mentions.into_iter().enumerate().map(|(flag, links)| flag_process(FlagId::new(flag), &links, moves))
}

fn flag_process(flag: FlagId, links: &[LinkId], moves: &[Move]) -> (Lts, Vec<EventId>) {
    let value = |conditions: &[(FlagId, bool)]| Some(conditions.iter().find(|it| it.0 == flag)?.1);
    let to = |event, on| Transition { event, target: StateId::new(usize::from(on)) };
    let tracked = |on: bool| {
        let allowed = links.iter().filter(|link| value(&moves[link.index()].requires) != Some(!on));
        let row = allowed.map(|&link| to(event(link), value(&moves[link.index()].ensures).unwrap_or(on)));
        row.chain([to(shows(moves.len(), (flag, on)), on)]).collect_vec()
    };
    let untracked = links.iter().map(|&link| Transition { event: event(link), target: UNTRACKED }).collect();
    let own = [false, true].map(|on| shows(moves.len(), (flag, on)));
    (
        Lts::from_rows([tracked(false), tracked(true), untracked]),
        links.iter().copied().map(event).chain(own).collect(),
    )
}
