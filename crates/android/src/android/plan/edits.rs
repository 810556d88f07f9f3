//! Which events bring an edited resource or manifest entry into use.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::android::{
    Cause, Changes, EventId, Model, Part, PlaceId, Via, apk::contents::Contents, changes::is_of_screens,
    graph::short_name, names::descriptor,
};

/// An edit as it shows in one place. One scenario is enough for each.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Showing {
    /// The resource or the manifest entry.
    pub name: String,
    place: PlaceId,
    /// The input, if it runs no code, so that the resource alone says what it does.
    input: Option<EventId>,
}

impl Model<'_> {
    /// For each event, the edits that it shows.
    pub(super) fn showings(&self, changes: &Changes) -> Vec<Vec<Showing>> {
        let edits = self.edits_by_resource(changes);
        let of_event = |id: EventId| {
            let event = &self[id];
            let shown = event.links.iter().find(|link| link.via == Via::Show && event.cause.is_input());
            let place = shown.map_or(event.place, |link| link.target);
            let input = (event.methods.is_empty() && event.cause.is_input()).then_some(id);
            let entry = self.component(event.place).filter(|component| {
                event.cause == Cause::Open
                    && changes.components.contains(&component.name)
                    && self.code.class(&descriptor(&component.class)).is_some()
            });
            let resources =
                event.resources.iter().filter_map(|resource| edits.get(resource)).flatten().cloned();
            let names = resources.chain(entry.map(|entry| format!("manifest/{}", short_name(&entry.name))));
            names.map(|name| Showing { name, place, input }).collect()
        };
        self.event_ids().map(of_event).collect()
    }

    /// For each resource, the names of the edited ones that it is, includes or refers to.
    fn edits_by_resource(&self, changes: &Changes) -> FxHashMap<u32, Vec<String>> {
        let mut edits = FxHashMap::<_, Vec<_>>::default();
        let Some(edited) = changes.unanalysed.get(&Part::Resources) else { return edits };
        let resources = &self.apk().resources;
        let contents = Contents::of(resources).resources;
        let named = || contents.keys().filter_map(|&id| Some((id, resources.own_name(id)?)));
        let mut users = FxHashMap::<_, Vec<_>>::default();
        // An id has the references of the views that carry it, in whichever layout.
        for (user, _) in named().filter(|(_, name)| !name.starts_with("id/")) {
            contents[&user].references.iter().for_each(|&used| users.entry(used).or_default().push(user));
        }
        let is_edited = |name: &String| is_of_screens(name) && edited.binary_search(name).is_ok();
        for (id, name) in named().filter(|(_, name)| is_edited(name)) {
            let (mut pending, mut seen) = (vec![id], FxHashSet::from_iter([id]));
            while let Some(next) = pending.pop() {
                edits.entry(next).or_default().push(name.clone());
                pending.extend(users.get(&next).into_iter().flatten().filter(|&&user| seen.insert(user)));
            }
        }
        edits
    }
}
