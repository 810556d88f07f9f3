//! CamDroid's prime paths and event sequences. A prime path begins at an entry, repeats no state, and cannot
//! be made longer. Events that stay in a state, or come back to one, lengthen no path: they are clustered in
//! the first path that passes their state, with the transition last.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{
    Routes,
    moves::{Move, cost},
    routes::chain,
};
use crate::{
    android::{
        Cause, Delay, EventId, Graph, GraphKind, Link, Model, Via,
        graph::{Edge, LOCK_SCREEN},
    },
    scenario::{Action, Scenario, Step},
};

/// The prime paths of the component graph.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Paths {
    /// One scenario for each path, named by its states.
    pub scenarios: Vec<Scenario>,
    /// Whether there are more paths than the limit allowed.
    pub is_cut: bool,
}

struct Walker<'m> {
    model: &'m Model<'m>,
    graph: &'m Graph,
    routes: Routes,
    /// For each state, one edge to each state that a path can go on to.
    onward: Vec<Vec<&'m Edge>>,
    /// For each state, the event that creates it.
    opening: Vec<Option<EventId>>,
    /// For each state, its events that no path has clustered yet.
    unused: Vec<Vec<EventId>>,
}

impl Model<'_> {
    /// The app's prime paths as scenarios: at most `limit` of them, taken from each entry in turn.
    pub fn paths(&self, limit: usize) -> Paths {
        let graph = self.graph(GraphKind::Components);
        let mut walker = Walker::new(self, &graph);
        let entries =
            (0..graph.nodes.len()).filter(|&state| graph.nodes[state].entry && walker.begin(state).is_some());
        let ranked = entries.flat_map(|entry| {
            let paths = walker.prime_paths(entry, limit.saturating_add(1)).into_iter().enumerate();
            paths.map(move |(rank, path)| (rank, entry, path))
        });
        let mut paths = ranked.sorted_by_key(|&(rank, ..)| rank).collect_vec();
        let is_cut = paths.len() > limit;
        paths.truncate(limit);
        paths.sort_by_key(|&(rank, entry, _)| (entry, rank));
        Paths {
            scenarios: paths.iter().map(|(_, entry, path)| walker.scenario(*entry, path)).collect(),
            is_cut,
        }
    }
}

impl<'m> Walker<'m> {
    fn new(model: &'m Model<'m>, graph: &'m Graph) -> Self {
        let events = model.event_ids().into_group_map_by(|&event| model[model[event].place].host);
        let unused = graph
            .nodes
            .iter()
            .map(|node| node.place.and_then(|place| events.get(&place)).cloned().unwrap_or_default());
        let unused = unused.collect_vec();
        let opening = unused.iter().map(|events| events.first().copied()).collect();
        let onward = vec![Vec::new(); graph.nodes.len()];
        let mut walker = Self { model, graph, routes: Routes::new(model), onward, opening, unused };
        let usable = graph.edges.iter().filter(|edge| walker.goes_on(edge));
        let priced =
            usable.filter_map(|edge| Some((walker.take(edge)?.iter().map(|one| one.cost).max(), edge)));
        for (_, edge) in priced.sorted_by_key(|&(cost, _)| cost).unique_by(|(_, edge)| edge.ends) {
            walker.onward[edge.ends[0]].push(edge);
        }
        walker
    }

    /// Whether a path can follow an edge. A notification that only brings the app's entry back is an event of
    /// the state that posts it.
    fn goes_on(&self, edge: &Edge) -> bool {
        edge.origin.as_ref().is_none_or(|(_, link)| match link.via {
            Via::StopService | Via::UnbindService => false,
            Via::Notify | Via::CancelNotification => edge.target == LOCK_SCREEN,
            _ => link.delay.is_none() || !self.graph.nodes[edge.ends[1]].entry,
        })
    }

    fn prime_paths(&self, entry: usize, limit: usize) -> Vec<Vec<&'m Edge>> {
        let (mut paths, mut path) = (Vec::new(), Vec::new());
        let mut is_on_path = vec![false; self.onward.len()];
        is_on_path[entry] = true;
        // Each state on the path, its edges still to try, and whether one of them led on.
        let mut stack = vec![(entry, self.onward[entry].iter(), false)];
        while paths.len() < limit
            && let Some((state, edges, led_on)) = stack.last_mut()
        {
            if let Some(&edge) = edges.find(|edge| !is_on_path[edge.ends[1]]) {
                *led_on = true;
                is_on_path[edge.ends[1]] = true;
                path.push(edge);
                stack.push((edge.ends[1], self.onward[edge.ends[1]].iter(), false));
                continue;
            }
            paths.extend((!*led_on).then(|| path.clone()));
            is_on_path[*state] = false;
            stack.pop();
            path.pop();
        }
        paths
    }

    /// The moves that start the app at an entry. A receiver's entry is the broadcast that leaves it.
    fn begin(&self, entry: usize) -> Option<Vec<Move>> {
        let first = self.opening[entry]?;
        match self.graph.nodes[entry].kind.as_str() {
            "BR" => Some(Vec::new()),
            "UI" => Some(vec![self.model.own_move(first)?]),
            _ => {
                let launch = self.routes.last(first).filter(|_| !self.onward[entry].is_empty())?;
                Some(vec![launch.clone()])
            }
        }
    }

    /// The moves that bring an event about once its component is there.
    fn within(&self, event: EventId) -> Option<Vec<Move>> {
        let model = self.model;
        let (mut moves, mut event) = (Vec::new(), event);
        loop {
            let place = model[event].place;
            match model[event].cause {
                Cause::Hidden(_) | Cause::Stop => return None,
                Cause::Receive { .. } => moves.push(model.own_move(event)?),
                Cause::Open if model[place].host != place => {}
                ref cause if cause.is_input() => moves.push(model.own_move(event)?),
                _ => break,
            }
            match self.routes.previous(event)? {
                Some(previous) if model[model[previous].place].host == model[place].host => event = previous,
                _ => break,
            }
        }
        moves.reverse();
        Some(moves)
    }

    fn take(&self, edge: &Edge) -> Option<Vec<Move>> {
        let Some((event, link)) = &edge.origin else {
            let source = self.graph.nodes[edge.ends[0]].window.clone();
            let step = Step::new(source, None, Action::PressKey { key: "power".into() });
            return Some(vec![Move { from: None, to: Vec::new(), steps: vec![step], cost: cost::INPUT }]);
        };
        let is_local = matches!(self.model[*event].cause, Cause::Receive { is_local: true, .. });
        let mut moves = if is_local { Vec::new() } else { self.within(*event)? };
        if link.delay.is_some() {
            moves.push(self.tap(*event, link)?);
        }
        Some(moves)
    }

    fn tap(&self, event: EventId, link: &Link) -> Option<Move> {
        let Some(Delay::Notification(Some(text))) = &link.delay else { return None };
        let steps = self.model.tap_notification(text, link.target);
        Some(Move { from: Some(event), to: link.events.clone(), steps, cost: cost::NOTIFICATION })
    }

    /// The moves for a state's events that leave no screen, less `taken` and those that repeat another.
    fn cluster(&mut self, state: usize, taken: Option<EventId>) -> Vec<Move> {
        let model = self.model;
        let events = std::mem::take(&mut self.unused[state]);

        let stays = |&&event: &&EventId| {
            let leaves = |link: &Link| {
                link.delay.is_none() && matches!(link.via, Via::StartActivity | Via::Show | Via::Finish)
            };
            let is_direct = match &model[event].cause {
                Cause::Key(key) if key == "back" || key == "home" => false,
                Cause::Receive { .. } => true,
                cause => cause.is_input() && model[event].after == self.opening[state],
            };
            is_direct && Some(event) != taken && !model[event].links.iter().any(leaves)
        };
        // What stops a service goes first, so that the path can go on with the service started again.
        let stops = |event: EventId| model[event].links.iter().any(|link| link.via == Via::StopService);
        let own = events
            .iter()
            .filter(stays)
            .sorted_by_key(|&&event| !stops(event))
            .filter_map(|&event| model.own_move(event));
        let automatic =
            events.iter().filter(|&&event| matches!(model[event].cause, Cause::Open | Cause::Start(None)));
        let taps = automatic.flat_map(|&event| model[event].links.iter().map(move |link| (event, link)));
        let taps =
            taps.filter(|(_, link)| model.component(link.target).is_some_and(|target| target.is_launcher()));
        let taps = taps.filter_map(|(event, link)| self.tap(event, link));
        // A step that needs root would make the whole path need it.
        let allowed = own.filter(|one| !one.needs_root() || taken.is_none() && self.graph.nodes[state].entry);
        let effects = |one: &Move| one.steps.iter().map(same_effect).collect_vec();
        let transition = taken.and_then(|event| model.own_move(event)).map(|one| effects(&one));
        allowed.chain(taps).unique_by(effects).filter(|one| Some(effects(one)) != transition).collect()
    }

    fn scenario(&mut self, entry: usize, path: &[&Edge]) -> Scenario {
        let mut moves = self.begin(entry).unwrap_or_default();
        let mut has_arrived = FxHashSet::default();
        let states = std::iter::once(entry).chain(path.iter().map(|edge| edge.ends[1])).collect_vec();
        for (index, &state) in states.iter().enumerate() {
            let edge = path.get(index);
            let event = edge.and_then(|edge| edge.origin.as_ref()).map(|&(event, _)| event);
            moves.extend(self.cluster(state, event));
            // A broadcast that the app has just sent need not be sent again.
            if let Some(edge) = edge.filter(|_| event.is_none_or(|event| !has_arrived.contains(&event))) {
                moves.extend(self.take(edge).unwrap_or_default());
            }
            has_arrived =
                edge.iter().flat_map(|edge| &edge.origin).flat_map(|(_, link)| link.events.clone()).collect();
        }
        Scenario {
            name: Some(states.iter().map(|&state| self.graph.nodes[state].label()).join(" -> ")),
            steps: chain(&moves.iter().collect_vec()),
            needs_root: moves.iter().any(Move::needs_root),
            destructive_calls: self.model.parts.destructive_calls.clone(),
            ..Scenario::default()
        }
    }
}

/// What a step does to the device. Two broadcasts that one trigger raises are one event.
fn same_effect(step: &Step) -> Action {
    match &step.action {
        Action::SystemEvent { trigger, .. } if !trigger.is_empty() => {
            Action::SystemEvent { intent: Default::default(), trigger: trigger.clone() }
        }
        action => action.clone(),
    }
}
