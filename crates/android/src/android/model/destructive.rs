//! Which events no step may bring about: those that erase data or lock the device, and those that ask
//! the user to confirm it.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::{Cause, Event, Model, Parts, PlaceId, PlaceKind};
use crate::android::{
    Apk,
    framework::{broadcasts, destructive::destructive_call},
};

/// What a step does on the device. One step brings about every event that has its stimulus.
#[derive(PartialEq, Eq, Hash)]
enum Stimulus<'a> {
    /// An input on a screen. A widget may have several listeners.
    Input(PlaceId, &'a Cause),
    /// The commands that make Android send a broadcast, which every receiver of it gets.
    Trigger(Vec<Vec<String>>),
}

fn stimulus(event: &Event) -> Option<Stimulus<'_>> {
    match &event.cause {
        Cause::Receive { action, is_local: false } => {
            broadcasts::trigger(action.as_ref()?).map(Stimulus::Trigger)
        }
        cause => cause.is_input().then_some(Stimulus::Input(event.place, cause)),
    }
}

impl Apk {
    /// The methods of Android that erase data or lock the device, and that its code calls anywhere,
    /// libraries included. Each is named as `Class.method`. A build that has been disarmed has none.
    pub fn destructive_calls(&self) -> Vec<String> {
        let calls = self.program.references().filter_map(|call| destructive_call(&call.class, &call.name));
        calls.collect::<BTreeSet<_>>().into_iter().collect()
    }
}

impl Model<'_> {
    /// The same model, in which steps, page objects and Monkey may set off destructive calls.
    #[must_use]
    pub fn allowing_destructive(mut self) -> Self {
        self.parts.events.iter_mut().for_each(|event| event.is_destructive = false);
        self.parts.destructive_calls.clear();
        self
    }
}

impl Parts {
    /// Starting from the events that make a destructive call themselves, marks each event that leads to a marked one,
    /// that opens the dialog of a marked one, or that the same step brings about.
    pub(super) fn mark_destructive(&mut self, apk: &Apk) {
        self.destructive_calls = apk.destructive_calls();
        let mut pending = self.events.iter().positions(|event| event.is_destructive).collect_vec();
        if pending.is_empty() {
            return;
        }
        // For each event, those that are destructive if it is.
        let mut implied = vec![Vec::new(); self.events.len()];
        for (index, event) in self.events.iter().enumerate() {
            event.links.iter().flat_map(|link| &link.events).for_each(|effect| implied[effect.0].push(index));
            let is_in_dialog = self.places[event.place.0].kind == PlaceKind::Dialog;
            let earlier =
                event.after.filter(|after| is_in_dialog && self.events[after.0].place == event.place);
            implied[index].extend(earlier.map(|earlier| earlier.0));
        }
        let stimuli =
            self.events.iter().zip(0..).filter_map(|(event, index)| Some((stimulus(event)?, index)));
        for together in stimuli.into_group_map().into_values() {
            let ring = together.iter().zip(together.iter().cycle().skip(1));
            ring.for_each(|(&event, &next): (&usize, _)| implied[event].push(next));
        }
        while let Some(index) = pending.pop() {
            self.events[index].is_destructive = true;
            pending.append(&mut implied[index]);
        }
    }
}
