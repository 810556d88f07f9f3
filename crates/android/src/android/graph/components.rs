//! CamDroid's component-based model. An activity is a UI state, a service a SER state, and a receiver a BR
//! state. An activity that starts or binds a service also has a UI-SER state, in which the two run together.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Builder, Node, Trigger};
use crate::android::{Cause, EventId, Link, Model, PlaceId, PlaceKind, Via, framework::broadcasts};

pub(crate) const LOCK_SCREEN: &str = "LockScreen";

struct States<'m> {
    model: &'m Model<'m>,
    graph: Builder,
    nodes: FxHashMap<PlaceId, usize>,
}

pub(super) fn build(model: &Model) -> Builder {
    let mut states = States { model, graph: Builder::default(), nodes: FxHashMap::default() };
    let events = model.event_ids().into_group_map_by(|&event| model[model[event].place].host);
    for place in model.place_ids().filter(|&place| model[place].host == place) {
        states.add_state(place, events.get(&place).map_or(&[], Vec::as_slice));
    }
    let links =
        || model.event_ids().flat_map(|event| model[event].links.iter().map(move |link| (event, link)));
    links().for_each(|(event, link)| states.add_transition(event, link));
    links().for_each(|(event, link)| states.add_service_exit(event, link));
    states.classify();
    states.graph
}

impl States<'_> {
    fn add_state(&mut self, place: PlaceId, events: &[EventId]) {
        let model = self.model;
        let mut node = model.node(
            place,
            match model[place].kind {
                PlaceKind::Service => "SER",
                PlaceKind::Receiver => "BR",
                PlaceKind::Provider => "provider",
                PlaceKind::Application => "application",
                _ => "UI",
            },
        );
        if model[place].kind == PlaceKind::Application
            && events.iter().all(|&event| model[event].links.is_empty())
        {
            return;
        }
        let inputs =
            events.iter().filter(|&&event| !matches!(model[event].cause, Cause::Open | Cause::Hidden(_)));
        node.inputs = inputs.map(|&event| model.trigger(event)).unique().collect();
        if model[place].kind == PlaceKind::Receiver {
            let component = model.component(place);
            let filters =
                component.into_iter().filter(|component| component.enabled).flat_map(|own| &own.filters);
            node.entry =
                filters.flat_map(|filter| &filter.actions).any(|action| broadcasts::is_system(action));
            node.roles.extend(component.map(|_| "static"));
            let is_registered =
                |event: &EventId| model[*event].after.is_some_and(|after| model[after].place != place);
            node.roles.extend(events.iter().any(is_registered).then_some("dynamic"));
        }
        node.entry |= model[place].kind == PlaceKind::Application;
        let state = self.graph.node(node);
        self.nodes.insert(place, state);
        if model.component(place).is_some_and(|component| component.shows_when_locked) {
            let trigger =
                Trigger { event: "onKeyDown".into(), key: Some("power".into()), ..Trigger::default() };
            let lock_screen = self.lock_screen();
            self.graph.edge([state, lock_screen], Via::Show, Some(trigger));
        }
    }

    fn lock_screen(&mut self) -> usize {
        self.graph.node(Node { id: LOCK_SCREEN.into(), kind: "lock-screen".into(), ..Node::default() })
    }

    /// The states that a link leaves and enters, if it is between components.
    fn ends(&self, event: EventId, link: &Link) -> Option<[usize; 2]> {
        let model = self.model;
        let is_within =
            link.via == Via::Finish || link.via == Via::Show && model[link.target].host != link.target;
        let source = self.nodes.get(&model[model[event].place].host).filter(|_| !is_within)?;
        Some([*source, *self.nodes.get(&link.target)?])
    }

    fn add_transition(&mut self, event: EventId, link: &Link) {
        let Some([source, mut target]) = self.ends(event, link) else { return };
        let model = self.model;
        if link.via == Via::RegisterReceiver {
            let registrar = self.graph.nodes[source].id.clone();
            let Node { registered_by, inputs, .. } = &mut self.graph.nodes[target];
            registered_by.extend(Some(registrar).filter(|registrar| !registered_by.contains(registrar)));
            // Registering passes no control. It is a transition only if Android will then send something.
            if !inputs.iter().filter_map(|input| input.action.as_deref()).any(broadcasts::is_system) {
                return;
            }
        }
        // What is posted while the screen goes off or on is seen on the lock screen.
        let is_locked = model[event].cause.action().is_some_and(|action| action.contains(".action.SCREEN_O"));
        if is_locked && matches!(link.via, Via::Notify | Via::CancelNotification) {
            target = self.lock_screen();
        }
        self.graph.transition(model, [source, target], event, link.clone());
        let runs_along = matches!(link.via, Via::StartService | Via::BindService) && link.delay.is_none();
        if runs_along && self.graph.nodes[source].kind == "UI" {
            let Node { id, window, inputs, .. } = self.graph.nodes[source].clone();
            let id = format!("{id}+{}", model[link.target].name);
            let both = self.graph.node(Node { id, kind: "UI-SER".into(), window, inputs, ..Node::default() });
            self.graph.transition(model, [source, both], event, Link { via: Via::RunWith, ..link.clone() });
        }
    }

    /// Stopping or unbinding the service leads from a UI-SER state back to the UI state.
    fn add_service_exit(&mut self, event: EventId, link: &Link) {
        let Some([source, target]) = self.ends(event, link) else { return };
        let id = format!("{}+{}", self.graph.nodes[source].id, self.graph.nodes[target].id);
        if let (Via::StopService | Via::UnbindService, Some(both)) =
            (link.via, self.graph.nodes.get_index_of(&id))
        {
            self.graph.transition(self.model, [both, source], event, link.clone());
        }
    }

    /// Marks the final states, and gives services and receivers their roles.
    fn classify(&mut self) {
        let Builder { nodes, edges } = &mut self.graph;
        let vias = |end: usize| {
            let known =
                edges.iter().map(move |edge| (edge.ends[end], edge.origin.as_ref().map(|(_, link)| link)));
            known.into_group_map()
        };
        let (leaving, entering) = (vias(0), vias(1));
        let onward: rustc_hash::FxHashSet<_> =
            edges.iter().filter(|edge| edge.ends[0] != edge.ends[1]).map(|edge| edge.ends[0]).collect();
        for (index, node) in nodes.values_mut().enumerate() {
            let has = |links: &std::collections::HashMap<usize, Vec<Option<&Link>>>, vias: &[Via]| {
                let mut links = links.get(&index).into_iter().flatten().flatten();
                links.any(|link| link.delay.is_none() && vias.contains(&link.via))
            };
            let starts =
                has(&leaving, &[Via::StartActivity, Via::StartService, Via::BindService, Via::SendBroadcast]);
            node.is_final = !onward.contains(&index);
            let roles = match node.kind.as_str() {
                "SER" => vec![
                    ("ui-controller", has(&leaving, &[Via::Notify])),
                    ("transition-trigger", starts),
                    ("activity-extension", has(&entering, &[Via::BindService])),
                ],
                "BR" => {
                    let is_sent = has(&entering, &[Via::SendBroadcast, Via::RegisterReceiver]);
                    vec![("entry", node.entry), ("transition-trigger", is_sent && !node.is_final)]
                }
                _ => Vec::new(),
            };
            node.roles.extend(roles.into_iter().filter(|(_, has)| *has).map(|(role, _)| role));
        }
    }
}
