//! A walk that takes every link, by always going to the nearest link that has not been taken yet.

use std::fmt;

use serde::{Serialize, Serializer, ser::SerializeStruct};

use super::{
    Call, Error, Hop, LinkId, LinkStructure, Query, Route, Router,
    machines::Place,
    nearest::Nearest,
    observer::{AnyLink, Wanted},
};
use crate::monitor::Stop;

/// Routes that between them take every link that can be taken.
#[derive(Clone, Debug)]
pub struct Tour<'a> {
    structure: &'a LinkStructure,
    /// The routes. Each begins afresh in the query's start state, and there are several only when there is no way back.
    pub legs: Vec<Route<'a>>,
    /// The links that no route can take.
    pub uncovered: Vec<LinkId>,
}

impl Router {
    /// A tour from the query's start, within its bounds. Its goal and waypoints play no part.
    pub fn tour(&self, query: &Query) -> Result<Tour<'_>, Error> {
        let bounds = self.bounds(query)?;
        let structure = self.links();
        let mut left = AnyLink::new(structure.links().len(), &bounds, &self.machines);
        // A tour from a page has no use for entries.
        let entries = if bounds.start.page.is_some() { self.machines.leaving(None) } else { &[] };
        entries.iter().for_each(|&entry| left.forget(entry));
        let (mut legs, mut nearest) = (Vec::new(), Nearest::new(&self.machines));
        loop {
            let (mut place, mut leg) = (bounds.start.clone(), Vec::new());
            while let Some(links) = self.to_nearest(&place, &left, &mut nearest)? {
                links.iter().for_each(|&link| left.forget(link));
                place = self.machines.after(&place, &links);
                leg.extend(links);
            }
            if leg.is_empty() {
                break;
            }
            legs.push(self.route_of(&bounds, leg));
        }
        let links = structure
            .numbered_links()
            .map(|(link, _)| link)
            .filter(|link| entries.binary_search(link).is_err());
        Ok(Tour {
            structure,
            legs,
            uncovered: links.filter(|&link| left.wants(link) || left.blocks(link)).collect(),
        })
    }

    fn to_nearest(
        &self,
        place: &Place,
        left: &AnyLink,
        nearest: &mut Nearest,
    ) -> Result<Option<Vec<LinkId>>, Stop> {
        let enabled = self.machines.offered(place.page);
        let enabled =
            enabled.filter(|&link| left.wants(link) && self.machines.unmet(link, place).next().is_none());
        // Pages that still have untaken links are preferred, which leaves dead ends for last.
        let leads_to_nothing_new = |&link: &LinkId| match self.links().link(link).hop {
            Hop::Between(source, target) if source != target => {
                !self.machines.leaving(Some(target)).iter().any(|&next| left.wants(next))
            }
            _ => false,
        };
        match enabled.min_by_key(leads_to_nothing_new) {
            Some(link) => Ok(Some(vec![link])),
            None => self.refine_with(place, &mut self.no_flags(), |tracked| match tracked.any() {
                true => self.counterexample(place, tracked, &Wanted::Link(left)),
                false => Ok(nearest.way_from(place.page, left)),
            }),
        }
    }
}

impl Tour<'_> {
    /// The calls of the links that no route can take.
    pub fn uncovered_calls(&self) -> impl Iterator<Item = Call<'_>> {
        self.uncovered.iter().map(|&link| Call::new(self.structure, self.structure.link(link), None))
    }
}

impl fmt::Display for Tour<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (number, leg) in self.legs.iter().enumerate() {
            write!(out, "{}{leg}", if number > 0 { "# no way on from here: start afresh\n" } else { "" })?;
        }
        self.uncovered_calls().try_for_each(|call| writeln!(out, "# out of reach: {call}"))
    }
}

impl Serialize for Tour<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Toured<'a> {
            #[serde(flatten)]
            call: Call<'a>,
            #[serde(skip_serializing_if = "std::ops::Not::not")]
            restart: bool,
        }
        let calls = self.legs.iter().enumerate().flat_map(|(number, leg)| {
            leg.calls().enumerate().map(move |(at, call)| Toured { call, restart: number > 0 && at == 0 })
        });
        let mut tour = serializer.serialize_struct("Tour", 2)?;
        tour.serialize_field("calls", &calls.collect::<Vec<_>>())?;
        tour.serialize_field("uncovered", &self.uncovered_calls().collect::<Vec<_>>())?;
        tour.end()
    }
}
