//! Turns what an event's code asks of Android into links and further events.

use super::{
    Cause, EventId, Explorer, HOST, Moment, Obstacle, PlaceId, PlaceKind, Request, Site, Via, moment,
};
use crate::android::{
    Event, Link,
    apk::layout::Destination,
    dex::MethodId,
    flow::{Atom, Context, Effect, Input, ObjectId, Slot},
};

impl<'p> Explorer<'p> {
    pub(super) fn follow(&mut self, event: EventId) {
        let reach = self.machine.reach(&self.pass.roots[event.0]);
        self.pass.draft.parts.callbacks.extend(reach.callbacks);
        self.event(event).methods = reach.methods;
        self.lay_out(event, &reach.effects);
        let intents = self.intents(&reach.effects);
        let place = self.event(event).place;
        for &(method, effect) in &reach.effects {
            match effect {
                Effect::Send(via, intent) => {
                    for address in self.addresses(&intents, intent) {
                        self.request(event, Some(method), via, address);
                    }
                }
                Effect::Pend(via, pending) => {
                    let delay = Some(self.delay(pending));
                    for address in self.addresses(&intents, self.machine.peek(pending, Slot::Content)) {
                        let request =
                            Request { event, method: Some(method), via, address, delay: delay.clone() };
                        self.pass.draft.requests.push(request);
                    }
                }
                Effect::Register { receiver, filter, is_local } => {
                    let filter = self.filter(&intents, filter);
                    let receivers = self.machine.values.objects(receiver);
                    for &receiver in &receivers {
                        let filter = if receivers.len() > 1 {
                            self.own_share(receiver, &filter)
                        } else {
                            filter.clone()
                        };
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
                Effect::AwaitResult => self.await_result(event),
                Effect::Show(screen) => self.show(event, screen),
                Effect::Navigate(action) => self.navigate(event, action),
                Effect::Signal(via) => self.signal(event, via),
                Effect::Hide(obstacle) => {
                    self.pass.draft.parts.hidden.insert((place, obstacle, Some(method)));
                }
                Effect::Set(..) | Effect::Inflate { .. } | Effect::AddMenuItem(_) | Effect::Compare(_) => {}
            }
        }
        if self.event(event).callback == "onCreateContextMenu" {
            self.context_items(event);
        }
        if let Some(&this) = self.pass.opened.get(&event) {
            self.opening_events(Site { place, after: Some(event) }, this);
        }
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

    /// The back key gives the result `RESULT_CANCELED`. Any other takes steps in the other activity.
    fn await_result(&mut self, event: EventId) {
        let place = self.event(event).place;
        let screens = self.pass.screens.iter().filter(|(_, (own, _))| *own == place || *own == HOST);
        let mut screens: Vec<_> = screens.map(|(&this, _)| this).collect();
        screens.sort_unstable();
        for this in screens {
            let methods = self.at(this, Moment::Return);
            let cancelled = self.machine.values.one(Atom::Int(0));
            let mut numbers = 0;
            let roots = self.enter(this, &methods, |parameter| {
                numbers += usize::from(parameter == "I");
                (parameter == "I" && numbers == 2).then_some(cancelled)
            });
            if !roots.is_empty() {
                self.add(Site { place, after: Some(event) }, Cause::Return, "onActivityResult", roots);
            }
        }
    }

    /// The callbacks that no step brings about. What they lead to is still part of the app.
    fn other_callbacks(&mut self, site: Site, this: ObjectId) {
        let code = self.code;
        for &method in code.callbacks(self.machine.object(this).class) {
            let member = code.program().member(method);
            let is_listener =
                Input::of(&member.name).is_some() || &*member.signature == "(Landroid/view/View;)V";
            let obstacle = match moment(member) {
                Some((Moment::Return, 0)) => Obstacle::Result,
                Some((Moment::Return, _)) => Obstacle::System,
                Some((Moment::Rotate | Moment::AppWidget(_), _)) | None if !is_listener => Obstacle::System,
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
        for (_, effect) in self.machine.reach(roots).effects {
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
