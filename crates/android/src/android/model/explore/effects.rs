//! Turns what an event's code asks of Android into links and further events.

use super::{
    Cause, EventId, Explorer, HOST, Moment, Obstacle, PlaceId, PlaceKind, Request, Site, Via, moment,
};
use crate::android::{
    Event, Link,
    apk::layout::Destination,
    dex::MethodId,
    flow::{Atom, Context, Effect, Input, ObjectId, Slot},
    framework::{broadcasts::is_system, lifecycle::is_certain},
};

/// Pairs of callbacks for one input. Android does not call the second if the first returns true.
const CONSUMERS: &[(&str, &str)] = &[
    ("onPreferenceClick", "onPreferenceTreeClick"),
    ("onMenuItemClick", "onOptionsItemSelected"),
    ("onLongClick", "onCreateContextMenu"),
    ("onItemLongClick", "onCreateContextMenu"),
];

impl<'p> Explorer<'p> {
    pub(super) fn follow(&mut self, event: EventId) {
        let is_recovery = self.event(event).cause == Cause::Hidden(Obstacle::Exception);
        let reach = self.reach(event, is_recovery);
        let mut recovery = Vec::new();
        self.pass.draft.parts.callbacks.extend(reach.callbacks);
        self.event(event).methods = reach.methods;
        let certain = self.machine.certain(self.certain_roots(event));
        self.event(event).certain = certain.methods;
        self.lay_out(event, &reach.effects);
        let intents = self.intents(&reach.effects);
        let place = self.event(event).place;
        for &(method, effect) in &reach.effects {
            let made = (self.event(event).links.len(), self.pass.draft.requests.len());
            match effect {
                Effect::Send(via, intent) => {
                    for address in self.addresses(&intents, intent) {
                        self.request(event, Some(method), via, address);
                    }
                }
                Effect::Pend(via, pending) => {
                    let delay = Some(self.delay(pending));
                    for address in self.addresses(&intents, self.machine.peek(pending, Slot::Content)) {
                        let request = Request {
                            event,
                            method: Some(method),
                            via,
                            address,
                            delay: delay.clone(),
                            is_conditional: false,
                        };
                        self.pass.draft.requests.push(request);
                    }
                }
                Effect::Register { receiver, filter, is_local, is_exported } => {
                    let filter = self.filter(&intents, filter);
                    let receivers = self.machine.values.objects(receiver);
                    for &receiver in &receivers {
                        let filter = if receivers.len() > 1 {
                            self.own_share(receiver, &filter)
                        } else {
                            filter.clone()
                        };
                        // Android's own broadcasts also reach a receiver that is not exported.
                        let is_local =
                            is_local || !is_exported && !filter.actions.iter().all(|it| is_system(it));
                        self.register(event, method, receiver, filter, is_local);
                    }
                }
                Effect::Listen(listener) => {
                    self.pass
                        .draft
                        .parts
                        .callbacks
                        .extend(listener.callback.map(|(_, callback)| (method, callback)));
                    self.listen(Site { place, after: Some(event) }, listener);
                }
                Effect::Connect(connection) => self.await_disconnection(event, method, connection),
                Effect::Destroy => self.event(event).is_destructive = true,
                Effect::AwaitResult { callbacks, code } => self.await_result(event, callbacks, code),
                Effect::Succeed => self.event(event).succeeds = true,
                Effect::Use(resource) => self.event(event).resources.push(resource),
                Effect::Recover(callee) => recovery.push(callee),
                Effect::Page { pager, before, fragment } => self.page(event, pager, before, fragment),
                Effect::SetAdapter { list, adapter } => self.set_adapter(event, list, adapter),
                Effect::Store => self.event(event).rows.adds_one = true,
                Effect::ReadText(_)
                | Effect::SetVisibility(..)
                | Effect::SetEnabled(..)
                | Effect::SetAppBar(_)
                | Effect::OpenDrawer
                | Effect::ToggleDrawer(_) => {
                    self.pass.notes.effects.push((event, effect));
                }
                Effect::Ui(ui) => self.compose(event, method, ui),
                Effect::Show(screen) => self.show(event, screen),
                Effect::Navigate(action) => self.navigate(event, action),
                Effect::Signal(via) => self.signal(event, via),
                Effect::Hide(obstacle) => {
                    self.pass.draft.parts.hidden.insert((place, obstacle, Some(method)));
                }
                // The others concern no link or event, or have been read above.
                _ => {}
            }
            if effect.is_request() && !certain.requests.contains(&effect) {
                let Event { links, conditional, .. } = self.event(event);
                conditional.extend(links[made.0..].iter().map(|link| link.target));
                self.pass.draft.requests[made.1..]
                    .iter_mut()
                    .for_each(|request| request.is_conditional = true);
            }
        }
        if !is_recovery && !recovery.is_empty() {
            let callback = self.event(event).callback.clone();
            self.add(
                Site { place, after: Some(event) },
                Cause::Hidden(Obstacle::Exception),
                &callback,
                recovery,
            );
        }
        if self.event(event).callback == "onCreateContextMenu" && !is_recovery {
            self.context_items(event);
        }
        if let Some(&this) = self.pass.opened.get(&event) {
            self.opening_events(Site { place, after: Some(event) }, this);
        }
    }

    /// The callbacks of an event that Android is sure to call.
    fn certain_roots(&self, event: EventId) -> impl Iterator<Item = Context> {
        let roots = &self.pass.roots[event.0];
        let name = |root: Context| self.code.name(self.machine.method(root));
        let may_be_consumed = move |later: &str| {
            CONSUMERS
                .iter()
                .any(|&(first, second)| second == later && roots.iter().any(|&it| name(it) == first))
        };
        roots.iter().copied().filter(move |&root| is_certain(name(root)) && !may_be_consumed(name(root)))
    }

    /// The events that become possible once a place is open.
    fn opening_events(&mut self, site: Site, this: ObjectId) {
        match self.place(site.place).kind {
            PlaceKind::Service => self.service_events(site),
            PlaceKind::Receiver => self.static_receiver_events(),
            PlaceKind::Provider => self.provider_events(site),
            PlaceKind::Application | PlaceKind::Alias => {}
            _ => self.screen_events(site, this),
        }
        self.other_callbacks(site, this);
    }

    pub(super) fn link(&mut self, event: EventId, via: Via, target: PlaceId, events: Vec<EventId>) {
        let link = Link { via, target, events, delay: None };
        if !self.event(event).links.contains(&link) {
            self.event(event).links.push(link);
        }
    }

    /// A call that concerns the component itself. The linker finds who else it concerns.
    fn signal(&mut self, event: EventId, via: Via) {
        let is_service = self.place(HOST).kind == PlaceKind::Service;
        if via != Via::StopService || is_service {
            self.link(event, via, HOST, Vec::new());
        }
    }

    pub(super) fn navigate(&mut self, event: EventId, action: u32) {
        if let Some(name) = self.code.apk.resources.name(action) {
            self.go(event, &Destination::Named(name));
        }
    }

    fn await_disconnection(&mut self, event: EventId, binder: MethodId, connection: ObjectId) {
        let site = Site { place: self.event(event).place, after: Some(event) };
        for &method in self.code.callbacks(self.machine.object(connection).class) {
            if self.code.name(method) == "onServiceDisconnected" {
                self.pass.draft.parts.callbacks.insert((binder, method));
                let roots = self.enter(connection, &[method], |_| None);
                self.add(site, Cause::Hidden(Obstacle::System), "onServiceDisconnected", roots);
            }
        }
    }

    /// The callbacks that no step brings about. What they lead to is still part of the app.
    fn other_callbacks(&mut self, site: Site, this: ObjectId) {
        let code = self.code;
        for &method in code.callbacks(self.machine.object(this).class) {
            let member = code.program().member(method);
            let is_listener = Input::of(&member.name).is_some_and(|it| it != Input::Hidden(Obstacle::System))
                || &*member.signature == "(Landroid/view/View;)V";
            let obstacle = match moment(member) {
                Some((Moment::Return, 0)) => Obstacle::Result,
                Some((Moment::Return, _)) => Obstacle::System,
                Some((Moment::Rotate | Moment::AppWidget, _)) | None if !is_listener => Obstacle::System,
                _ => continue,
            };
            let is_followed = |event: &Event| event.methods.binary_search(&method).is_ok();
            let is_root =
                |roots: &Vec<Context>| roots.iter().any(|&root| self.machine.method(root) == method);
            if self.pass.draft.parts.events.iter().any(is_followed) || self.pass.roots.iter().any(is_root) {
                continue;
            }
            self.pass.draft.parts.entries.insert((site.place, method));
            let roots = self.enter(this, &[method], |_| None);
            self.add(site, Cause::Hidden(obstacle), &member.name, roots);
        }
    }

    /// The constants with which these callbacks compare a probe.
    pub(super) fn compared(&mut self, roots: &[Context]) -> Vec<Atom<'p>> {
        let mut atoms = Vec::new();
        for (_, effect) in self.machine.reach(roots, false).effects {
            if let Effect::Compare(value) = effect {
                atoms.extend(self.machine.values.atoms(value));
            }
        }
        atoms.sort_unstable();
        atoms.dedup();
        atoms.retain(|atom| !matches!(atom, Atom::Int(0) | Atom::Probe));
        atoms
    }
}
