//! Routes over a map, which the checker finds as it does for page objects.
//!
//! Saved data is a flag: the input that submits a form sets it, and a move to a screen or on a widget that
//! shows the data requires it.

use itertools::Itertools;

use super::map::{Map, OfferId, ScreenId, last};
use crate::route::{Effects, Hop, Link, LinkStructure, Query, Router};

/// Some inputs, and the screen that they lead to.
pub type Leg = (Vec<OfferId>, ScreenId);

/// A move that routes may take.
pub struct Way {
    /// None for one that starts the app.
    pub from: Option<ScreenId>,
    pub leg: Leg,
    /// The inputs whose data it needs.
    pub requires: Vec<OfferId>,
    /// Its last input, if that saves data which something needs.
    pub sets: Option<OfferId>,
}

pub struct Routes {
    router: Router,
    /// In the order of the router's links.
    ways: Vec<Way>,
}

impl Map {
    /// The shortest move between each two screens, for each way in which it bears on saved data.
    pub fn ways(&self) -> Vec<Way> {
        let way = |(inputs, to): (&[OfferId], ScreenId)| {
            let sets =
                Some(last(inputs)).filter(|&it| !self.submitted(inputs).is_empty() && self.is_needed(it));
            Way {
                from: self[inputs[0]].screen,
                leg: (inputs.to_vec(), to),
                requires: self.needs_to(inputs, to),
                sets,
            }
        };
        let ways = self.links().map(way).filter(|way| way.from != Some(way.leg.1) || way.sets.is_some());
        ways.unique_by(|way| (way.from.ok_or(way.leg.0[0]), way.leg.1, way.requires.clone(), way.sets))
            .collect()
    }

    /// The inputs whose data some inputs need in order to lead to a screen.
    pub fn needs_to(&self, inputs: &[OfferId], to: ScreenId) -> Vec<OfferId> {
        let shown = self[to].needs.filter(|it| !inputs.contains(it) && self[inputs[0]].screen != Some(to));
        self.needs(inputs).into_iter().chain(shown).sorted().dedup().collect()
    }

    /// The inputs whose data some inputs need, apart from any among them.
    pub fn needs(&self, inputs: &[OfferId]) -> Vec<OfferId> {
        inputs
            .iter()
            .filter_map(|&it| self[it].needs)
            .filter(|it| !inputs.contains(it))
            .sorted()
            .dedup()
            .collect()
    }
}

fn flags(inputs: &[OfferId]) -> Vec<String> {
    inputs.iter().map(|input| format!("saved_{}", input.0)).collect()
}

impl Way {
    /// The names of the flags that it requires, and of those that it sets.
    pub fn flags(&self) -> [Vec<String>; 2] {
        [flags(&self.requires), flags(self.sets.as_slice())]
    }
}

fn name(screen: ScreenId) -> String {
    format!("screen_{}", screen.0)
}

impl Routes {
    pub fn new(map: &Map) -> Self {
        let (mut links, ways) = (LinkStructure::default(), map.ways());
        let pages = (0..map.screens.len()).map(|index| links.add_page(&name(ScreenId(index)))).collect_vec();
        for (index, way) in ways.iter().enumerate() {
            let (to, [requires, sets]) = (pages[way.leg.1.0], way.flags());
            let hop = way.from.map_or(Hop::Entry(to), |from| Hop::Between(pages[from.0], to));
            let effects = Effects::new(&requires, &sets, &[]).expect("no flag is both on and off");
            links.add_link(Link { effects, ..Link::new(hop, format!("way_{index}")) });
        }
        Self { router: Router::new(links), ways }
    }

    /// A shortest route from a screen or from outside the app, after which the data of `needs` is saved. That of
    /// `saved` is at first. There is none either if the search reaches the checker's limit.
    pub fn find(
        &self,
        from: Option<ScreenId>,
        to: ScreenId,
        saved: &[OfferId],
        needs: &[OfferId],
    ) -> Option<Vec<Leg>> {
        let query = Query {
            from: from.map(name),
            to: name(to),
            given: flags(saved),
            requires: flags(needs),
            ..Query::default()
        };
        let route = self.router.route(&query).ok()??;
        Some(route.links().iter().map(|link| self.ways[link.index()].leg.clone()).collect())
    }
}
