//! Joins what each component found on its own, by resolving intents as Android does.

mod lists;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{
    Cause, EventId, Link, Parts, PlaceId, PlaceKind,
    explore::{ComponentModel, Request},
};
use crate::android::{
    Apk,
    apk::{
        address::{Address, DEFAULT},
        manifest::{Component, Filter},
    },
    flow::Obstacle,
    framework::Via,
};

struct Linker<'a> {
    apk: &'a Apk,
    parts: Parts,
    by_name: FxHashMap<String, PlaceId>,
    /// The events of each place.
    events: Vec<Vec<EventId>>,
    /// The filters of the manifest and of `registerReceiver`.
    filters: Vec<(PlaceId, Filter)>,
}

pub(super) fn join(apk: &Apk, drafts: Vec<ComponentModel>) -> Parts {
    let mut linker = Linker {
        apk,
        parts: Parts::default(),
        by_name: FxHashMap::default(),
        events: Vec::new(),
        filters: Vec::new(),
    };
    let requests = drafts.into_iter().flat_map(|draft| linker.merge(draft)).collect_vec();
    linker.events = vec![Vec::new(); linker.parts.places.len()];
    for (index, event) in linker.parts.events.iter().enumerate() {
        linker.events[event.place.0].push(EventId(index));
    }
    for place in (0..linker.parts.places.len()).map(PlaceId) {
        let filters = linker.component(place).into_iter().flat_map(|component| &component.filters);
        linker.filters.extend(filters.map(|filter| (place, filter.clone())));
    }
    requests.into_iter().for_each(|request| linker.resolve(request));
    linker.resolve_signals();
    linker.parts.mark_destructive(apk);
    linker.parts.fill_lists(&linker.events);
    linker.parts
}

impl<'a> Linker<'a> {
    /// Adds a draft under the model's numbering, and gives its requests.
    fn merge(&mut self, draft: ComponentModel) -> Vec<Request> {
        let ComponentModel { parts, mut requests, filters } = draft;
        let mut places = Vec::new();
        for mut place in parts.places {
            let next = PlaceId(self.parts.places.len());
            // A receiver is one place, however many components register it.
            let id = *self.by_name.entry(place.name.clone()).or_insert(next);
            places.push(id);
            place.host = places[place.host.0];
            match self.parts.places.get_mut(id.0) {
                Some(known) => known.component = known.component.or(place.component),
                None => self.parts.places.push(place),
            }
        }
        let first = self.parts.events.len();
        for mut event in parts.events {
            event.place = places[event.place.0];
            event.links.iter_mut().for_each(|link| link.target = places[link.target.0]);
            event.conditional.iter_mut().for_each(|target| *target = places[target.0]);
            let linked = event.links.iter_mut().flat_map(|link| &mut link.events);
            let inputs = event.preparations.iter_mut().map(|preparation| &mut preparation.input);
            linked.chain(inputs).chain(&mut event.after).for_each(|event| event.0 += first);
            self.parts.events.push(event);
        }
        requests.iter_mut().for_each(|request| request.event.0 += first);
        self.filters.extend(filters.into_iter().map(|(place, filter)| (places[place.0], filter)));
        let hidden = parts.hidden.into_iter();
        self.parts.hidden.extend(hidden.map(|(place, obstacle, method)| (places[place.0], obstacle, method)));
        self.parts.entries.extend(parts.entries.into_iter().map(|(place, method)| (places[place.0], method)));
        self.parts.callbacks.extend(parts.callbacks);
        requests
    }

    fn component(&self, place: PlaceId) -> Option<&'a Component> {
        Some(&self.apk.manifest.components[self.parts.places[place.0].component?])
    }

    fn resolve(&mut self, Request { event, method, via, address, delay, is_conditional }: Request) {
        let targets = self.targets(via, &address);
        // Most URIs that cannot be seen are constants of Android's own providers.
        if targets.is_empty() && address.is_unknown && !via.is_access() {
            self.parts.hidden.insert((self.parts.events[event.0].place, Obstacle::Target, method));
        }
        if is_conditional || targets.len() > 1 && via != Via::SendBroadcast {
            self.parts.events[event.0].conditional.extend(&targets);
        }
        for target in targets {
            let link =
                Link { via, target, events: self.following(via, target, &address), delay: delay.clone() };
            let links = &mut self.parts.events[event.0].links;
            if !links.contains(&link) {
                links.push(link);
            }
        }
    }

    fn targets(&self, via: Via, address: &Address) -> Vec<PlaceId> {
        let is_wanted = |place: &PlaceId| match self.parts.places[place.0].kind {
            PlaceKind::Activity | PlaceKind::Alias => matches!(via, Via::StartActivity | Via::Show),
            PlaceKind::Service => matches!(via, Via::StartService | Via::BindService | Via::StopService),
            PlaceKind::Receiver => via == Via::SendBroadcast,
            _ => false,
        };
        if via.is_access() {
            let serves = |provider: &&Component| {
                address.authorities().any(|name| provider.authorities.iter().any(|own| own == name))
            };
            let providers = self.apk.manifest.components.iter().filter(serves);
            return providers.filter_map(|provider| self.by_name.get(&provider.name).copied()).collect();
        }
        if !address.components.is_empty() {
            let named = address.components.iter().filter_map(|name| self.by_name.get(name).copied());
            return named.filter(is_wanted).filter(|&place| self.component(place).is_some()).collect();
        }
        if !address.packages.is_empty() && !address.packages.contains(&self.apk.manifest.package) {
            return Vec::new();
        }
        let accepts = |filter: &Filter| {
            (via != Via::StartActivity || filter.categories.iter().any(|category| category == DEFAULT))
                && address.accepted_by(filter).is_some()
        };
        let accepting = self.filters.iter().filter(|(place, filter)| is_wanted(place) && accepts(filter));
        accepting.map(|&(place, _)| place).unique().collect()
    }

    /// The events that a request brings about at its target.
    fn following(&self, via: Via, target: PlaceId, address: &Address) -> Vec<EventId> {
        let having = |test: &dyn Fn(&Cause) -> bool| {
            self.events[target.0]
                .iter()
                .copied()
                .filter(|event| test(&self.parts.events[event.0].cause))
                .collect_vec()
        };
        let mut events = having(&|cause| match cause {
            Cause::Open => via != Via::StopService,
            Cause::Bind => via == Via::BindService,
            Cause::Stop => matches!(via, Via::StopService | Via::UnbindService),
            Cause::Access(access) => *access == via,
            _ => false,
        });
        if matches!(via, Via::StartService | Via::SendBroadcast) {
            let takes_intent = |cause: &Cause| matches!(cause, Cause::Start(_) | Cause::Receive { .. });
            let choices = [
                having(&|cause| {
                    cause.action().is_some_and(|action| address.actions.iter().any(|own| own == action))
                }),
                having(&|cause| takes_intent(cause) && cause.action().is_none() && !address.is_unknown),
                having(&takes_intent),
            ];
            events.extend(choices.into_iter().find(|choice| !choice.is_empty()).unwrap_or_default());
        }
        events
    }

    /// Gives a target to the calls that name none, now that it is known who opens and binds what.
    fn resolve_signals(&mut self) {
        let mut openers: FxHashMap<PlaceId, Vec<PlaceId>> = FxHashMap::default();
        let mut bound: FxHashMap<PlaceId, Vec<PlaceId>> = FxHashMap::default();
        let places = &self.parts.places;
        for event in &self.parts.events {
            let is_seen =
                places[event.place.0].kind.is_screen() && places[event.place.0].kind != PlaceKind::Alias;
            for link in event.links.iter().filter(|link| link.delay.is_none()) {
                match link.via {
                    Via::StartActivity | Via::Show if is_seen && link.target != event.place => {
                        // A dialog is gone by the time that the user comes back.
                        let is_dialog = places[event.place.0].kind == PlaceKind::Dialog;
                        let opener = if is_dialog { places[event.place.0].host } else { event.place };
                        openers.entry(link.target).or_default().push(opener);
                    }
                    Via::BindService => {
                        bound.entry(places[event.place.0].host).or_default().push(link.target)
                    }
                    _ => {}
                }
            }
        }
        for index in 0..self.parts.events.len() {
            let links = std::mem::take(&mut self.parts.events[index].links);
            let place = self.parts.events[index].place;
            let goes_on = links.iter().any(|link| link.via == Via::StartActivity && link.delay.is_none());
            // A dialog's button does not lead back if it opens another screen or closes the activity.
            let leaves =
                links.iter().any(|link| matches!(link.via, Via::Show | Via::Finish) && link.target != place);
            let mut resolved = Vec::new();
            for link in links {
                let targets = match link.via {
                    Via::Finish if goes_on || leaves && link.target == place => continue,
                    Via::Finish => openers.get(&link.target).cloned().unwrap_or_default(),
                    Via::UnbindService => bound.get(&link.target).cloned().unwrap_or_default(),
                    Via::StopService if link.events.is_empty() => vec![link.target],
                    _ => {
                        resolved.push(link);
                        continue;
                    }
                };
                resolved.extend(targets.into_iter().map(|target| {
                    let events = self.following(Via::StopService, target, &Address::default());
                    Link { target, events, ..link.clone() }
                }));
            }
            self.parts.events[index].links = resolved.into_iter().unique().collect();
        }
    }
}
