//! The events of services, receivers and providers.

use itertools::Itertools;

use super::{Cause, EventId, Explorer, Filter, HOST, Moment, Obstacle, Place, PlaceId, PlaceKind, Site, Via};
use crate::android::{
    dex::{MethodId, Op},
    flow::{Atom, Context, ObjectId},
    framework::{broadcasts::is_for_app_widget, tile},
    names::java_name,
};

impl Explorer<'_> {
    /// Runs callbacks with an intent that has this action, or else one that they do not test for.
    fn deliver(&mut self, this: ObjectId, methods: &[MethodId], action: Option<&str>) -> Vec<Context> {
        let action = action.map(|action| self.machine.values.symbol(action.to_owned()));
        let intent = self.machine.values.one(Atom::Delivered(action));
        self.enter(this, methods, |parameter| (parameter == "Landroid/content/Intent;").then_some(intent))
    }

    /// The actions that callbacks test for.
    fn tested_actions(&mut self, this: ObjectId, methods: &[MethodId]) -> Vec<String> {
        let roots = self.deliver(this, methods, None);
        let compared = self.compared(&roots);
        let text = |atom| {
            if let Atom::Text(text) = atom { Some(self.machine.values.text(text).into()) } else { None }
        };
        compared.into_iter().filter_map(text).sorted().collect()
    }

    fn declared_actions(&self) -> Vec<String> {
        let component = self.place(HOST).component.map(|index| &self.code.apk.manifest.components[index]);
        let filters = component.into_iter().flat_map(|component| &component.filters);
        filters.flat_map(|filter| filter.actions.clone()).collect()
    }

    pub(super) fn service_events(&mut self, site: Site) {
        if self.declared_actions().iter().any(|action| action == tile::ACTION) {
            return self.add_at(site, Cause::Start(Some(tile::ACTION.into())), self.this, Moment::Tile);
        }
        let methods = self.at(self.this, Moment::Start);
        let tested = self.tested_actions(self.this, &methods);
        for action in std::iter::once(None).chain(tested.into_iter().map(Some)) {
            let roots = self.deliver(self.this, &methods, action.as_deref());
            self.add(site, Cause::Start(action), "onStartCommand", roots);
        }
        self.add_at(site, Cause::Bind, self.this, Moment::Bind);
        self.add_at(site, Cause::Stop, self.this, Moment::Close);
    }

    pub(super) fn provider_events(&mut self, site: Site) {
        for via in [Via::Query, Via::Insert, Via::Update, Via::Delete] {
            self.add_at(site, Cause::Access(via), self.this, Moment::Access(via));
        }
    }

    pub(super) fn static_receiver_events(&mut self) {
        let mut actions = self.declared_actions();
        // An explicit intent may carry any action.
        actions.extend(self.tested_actions(self.this, &self.at(self.this, Moment::Receive)));
        let site = Site { place: HOST, after: Some(EventId(0)) };
        if self.code.foreign_base(self.machine.object(self.this).class).ends_with("/AppWidgetProvider;") {
            self.add_at(site, Cause::Hidden(Obstacle::AppWidget), self.this, Moment::AppWidget);
        }
        self.receive(site, self.this, actions, false);
    }

    fn receive(&mut self, site: Site, this: ObjectId, actions: Vec<String>, is_local: bool) {
        let methods = self.at(this, Moment::Receive);
        let any = actions.is_empty().then_some(None);
        for action in actions.into_iter().unique().map(Some).chain(any) {
            let roots = self.deliver(this, &methods, action.as_deref());
            let cause = match action.as_deref() {
                Some(action) if is_for_app_widget(action) => Cause::Hidden(Obstacle::AppWidget),
                _ => Cause::Receive { action, is_local },
            };
            self.add(site, cause, "onReceive", roots);
        }
    }

    /// A loop that registers several receivers mixes their filters. Each takes the actions that its class names.
    pub(super) fn own_share(&self, receiver: ObjectId, filter: &Filter) -> Filter {
        let methods = self
            .code
            .class(self.machine.object(receiver).class)
            .into_iter()
            .flat_map(|class| class.methods());
        let code =
            methods.filter_map(|method| self.code.routine(method)).flat_map(|routine| &routine.body.code);
        let named = code.filter_map(|instruction| match instruction.op {
            Op::String(text, _) => filter.actions.iter().find(|action| *action == text).cloned(),
            _ => None,
        });
        let actions = named.unique().collect_vec();
        if actions.is_empty() { filter.clone() } else { Filter { actions, ..filter.clone() } }
    }

    pub(super) fn register(
        &mut self,
        event: EventId,
        by: MethodId,
        receiver: ObjectId,
        mut filter: Filter,
        is_local: bool,
    ) {
        let class = java_name(self.machine.object(receiver).class);
        let methods = self.at(receiver, Moment::Receive);
        let Some(&on_receive) = methods.first() else { return };
        let places = &mut self.pass.draft.parts.places;
        let place = PlaceId(places.iter().position(|place| place.name == class).unwrap_or(places.len()));
        if place.0 == places.len() {
            let (name, kind) = (class.clone(), PlaceKind::Receiver);
            places.push(Place {
                name,
                kind,
                class,
                host: place,
                window: None,
                widgets: Vec::new(),
                component: None,
            });
        }
        self.pass.draft.parts.callbacks.insert((by, on_receive));
        self.link(event, Via::RegisterReceiver, place, Vec::new());

        if filter.actions.is_empty() {
            filter.actions = self.tested_actions(receiver, &methods);
        }
        self.receive(Site { place, after: Some(event) }, receiver, filter.actions.clone(), is_local);
        self.pass.draft.filters.push((place, filter));
    }
}
