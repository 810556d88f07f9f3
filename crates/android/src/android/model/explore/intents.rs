//! Reads intents, filters and pending intents out of the abstract heap.

use rustc_hash::FxHashMap;

use super::{Address, Delay, Explorer, Filter};
use crate::android::{
    apk::manifest::qualify,
    dex::MethodId,
    flow::{Atom, Effect, ObjectId, Slot, Value},
    names::java_name,
};

/// What one event wrote to each property of each intent.
pub(super) struct Intents(FxHashMap<(ObjectId, Slot), Vec<Value>>);

impl Explorer<'_> {
    pub(super) fn intents(&self, effects: &[(MethodId, Effect)]) -> Intents {
        let mut written: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for &(_, effect) in effects {
            if let Effect::Set(intent, slot, value) = effect {
                written.entry((intent, slot)).or_default().push(value);
            }
        }
        Intents(written)
    }

    /// The event's own writes to a property, or if it made none, those of every event.
    fn property(&self, intents: &Intents, intent: ObjectId, slot: Slot) -> Vec<Value> {
        let mut values =
            intents.0.get(&(intent, slot)).cloned().unwrap_or_else(|| vec![self.machine.peek(intent, slot)]);
        values
            .retain(|&value| value != Value::EMPTY && self.machine.values.atoms(value)[..] != [Atom::Int(0)]);
        values
    }

    fn strings(&self, values: &[Value]) -> Vec<String> {
        values.iter().flat_map(|&value| self.machine.values.texts(value)).map(Into::into).collect()
    }

    fn uris(&self, values: &[Value]) -> Vec<(String, bool)> {
        let uri = |atom| match atom {
            Atom::Text(text) => Some((self.machine.values.text(text).into(), true)),
            Atom::Prefix(text) => Some((self.machine.values.text(text).into(), false)),
            _ => None,
        };
        values.iter().flat_map(|&value| self.machine.values.atoms(value)).filter_map(uri).collect()
    }

    /// An address for each intent that a value may be, or for the URIs that it may be.
    pub(super) fn addresses(&self, intents: &Intents, value: Value) -> Vec<Address> {
        let objects = self.machine.values.objects(value);
        if objects.is_empty() {
            let data = self.uris(&[value]);
            return vec![Address { is_unknown: data.is_empty(), data, ..Address::default() }];
        }
        objects.into_iter().map(|intent| self.address(intents, intent)).collect()
    }

    fn address(&self, intents: &Intents, intent: ObjectId) -> Address {
        let [component, package, action, category, data, kind] =
            [Slot::Component, Slot::Package, Slot::Action, Slot::Category, Slot::Data, Slot::Type]
                .map(|slot| self.property(intents, intent, slot));
        let name = |atom| match atom {
            Atom::Class(class) => Some(java_name(class)),
            Atom::Text(name) => Some(qualify(self.code.apk.package(), self.machine.values.text(name))),
            _ => None,
        };
        let components: Vec<_> =
            component.iter().flat_map(|&value| self.machine.values.atoms(value)).filter_map(name).collect();
        if components.is_empty() && !component.is_empty() {
            return Address { is_unknown: true, ..Address::default() };
        }
        let (actions, uris, types) = (self.strings(&action), self.uris(&data), self.strings(&kind));
        Address {
            has_unknown_data: uris.is_empty() && !data.is_empty() || types.is_empty() && !kind.is_empty(),
            is_unknown: actions.is_empty()
                && (!action.is_empty() || components.is_empty() && uris.is_empty() && types.is_empty()),
            packages: self.strings(&package),
            categories: category
                .iter()
                .map(|&one| self.strings(&[one]))
                .filter(|any| !any.is_empty())
                .collect(),
            components,
            actions,
            data: uris,
            types,
        }
    }

    pub(super) fn filter(&self, intents: &Intents, value: Value) -> Filter {
        let all = |slot| {
            let filters = self.machine.values.objects(value).into_iter();
            self.strings(&filters.flat_map(|filter| self.property(intents, filter, slot)).collect::<Vec<_>>())
        };
        Filter {
            actions: all(Slot::Action),
            categories: all(Slot::Category),
            schemes: all(Slot::Data),
            types: all(Slot::Type),
            ..Filter::default()
        }
    }

    pub(super) fn delay(&self, pending: ObjectId) -> Delay {
        let notifications = self.machine.values.objects(self.machine.peek(pending, Slot::Notification));
        let Some(&notification) = notifications.first() else { return Delay::Pending };
        let has_button = self.machine.peek(pending, Slot::Label) != Value::EMPTY;
        Delay::Notification(
            self.label(self.machine.peek(if has_button { pending } else { notification }, Slot::Label)),
        )
    }

    /// The text that a string or a resource id shows, if there is just one that it can be.
    pub(super) fn label(&self, value: Value) -> Option<String> {
        match self.machine.values.atoms(value)[..] {
            [Atom::Text(text)] => Some(self.machine.values.text(text).into()),
            [Atom::Int(id)] => self.code.apk.resources.text(id.try_into().ok()?),
            _ => None,
        }
        .filter(|text: &String| !text.is_empty())
    }
}
