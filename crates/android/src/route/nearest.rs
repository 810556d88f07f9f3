//! The way to the nearest link that a tour has not taken, with no regard to flags.
//!
//! A tour asks for it so often that searches which each began afresh would grow with the square of the links. Links are
//! only ever struck off, so a page's distance from them only grows, and what one search learns of it guides all later
//! ones (Koenig and Likhachev, "Adaptive A*", 2005).

use std::{cmp::Reverse, collections::BinaryHeap};

use indexmap::{IndexMap, map::Entry};
use rustc_hash::FxBuildHasher;

use super::{LinkId, PageId, machines::Machines, observer::AnyLink};

/// The distance of a page from which no link that is left can be reached.
const NO_WAY: usize = usize::MAX;

pub(super) struct Nearest<'m> {
    machines: &'m Machines,
    /// For each page, and lastly for outside the app, a number of calls that any way to a link that is left has.
    distances: Vec<usize>,
}

/// How a search came to a page.
struct Arrival {
    calls: usize,
    /// The number of the page before, and the link from there.
    from: Option<(usize, LinkId)>,
}

impl<'m> Nearest<'m> {
    pub fn new(machines: &'m Machines) -> Self {
        Self { machines, distances: vec![0; machines.page_count() + 1] }
    }

    fn distance(&mut self, page: Option<PageId>) -> &mut usize {
        &mut self.distances[page.map_or(self.machines.page_count(), PageId::index)]
    }

    /// A shortest way whose last link is one of those `left`, which must all have been left at the last call too.
    pub fn way_from(&mut self, start: Option<PageId>, left: &AnyLink) -> Option<Vec<LinkId>> {
        let machines = self.machines;
        let mut pages =
            IndexMap::<_, _, FxBuildHasher>::from_iter([(start, Arrival { calls: 0, from: None })]);
        // Of pages that promise the same, the farthest from the start comes first, and then the one that was met first.
        let (mut open, mut closed) = (BinaryHeap::from([(Reverse(0), 0, Reverse(0))]), Vec::new());
        let last = loop {
            let Some((_, calls, Reverse(number))) = open.pop() else { break None };
            let (&page, arrival) = pages.get_index(number).expect("an open page was met");
            if calls > arrival.calls {
                continue;
            }
            if let Some(link) = machines.offered(page).find(|&link| left.wants(link)) {
                break Some((number, link));
            }
            let mut least = NO_WAY;
            for &link in machines.leaving(page).iter().filter(|&&link| !left.blocks(link)) {
                let target = machines.moves[link.index()].hop.target();
                let (distance, arrival) =
                    (*self.distance(target), Arrival { calls: calls + 1, from: Some((number, link)) });
                least = least.min(distance.saturating_add(1));
                let entry = pages.entry(target);
                if distance != NO_WAY
                    && !matches!(&entry, Entry::Occupied(known) if known.get().calls <= arrival.calls)
                {
                    open.push((Reverse(arrival.calls + distance), arrival.calls, Reverse(entry.index())));
                    entry.insert_entry(arrival);
                }
            }
            closed.push((page, calls, least));
        };
        let length = last.map(|(number, _)| pages[number].calls);
        for (page, calls, least) in closed {
            *self.distance(page) = least.max(length.map_or(NO_WAY, |length| length.saturating_sub(calls)));
        }
        let back = std::iter::successors(Some(last?), |&(number, _)| pages[number].from);
        let mut links: Vec<_> = back.map(|(_, link)| link).collect();
        links.reverse();
        Some(links)
    }
}
