//! Why no scenario reaches a changed method.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::Routes;
use crate::android::{
    Cause, Changes, Event, Model, PlaceKind, dex::MethodId, graph::short_name, model::Parts,
};

/// A method to be covered that no scenario reaches.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Unreached {
    /// Its descriptor.
    pub method: String,
    /// Why, in a few words.
    pub reason: String,
}

impl Model<'_> {
    pub(super) fn unreached(
        &self,
        changes: &Changes,
        routes: &Routes,
        is_covered: impl Fn(MethodId) -> bool,
    ) -> Vec<Unreached> {
        let with_code: FxHashSet<_> = changes.methods.iter().map(|&method| self.descriptor(method)).collect();
        let without_code = changes.to_be_covered().into_iter().filter(|method| !with_code.contains(*method));
        let mut reasons = without_code
            .map(|method| (method.to_owned(), "it is abstract or native".to_owned()))
            .collect_vec();
        let missed = changes.methods.iter().copied().filter(|&method| !is_covered(method)).collect_vec();
        if !missed.is_empty() {
            let mut runners = FxHashMap::default();
            // Of the events that run a method, the last one is kept. Those on a screen that can be reached are sorted
            // last, since their obstacle is the one most worth reporting.
            for event in self
                .events()
                .iter()
                .sorted_by_key(|event| event.after.and_then(|after| routes.previous(after)).is_some())
            {
                runners.extend(changes.among(&event.methods).map(|method| (method, event)));
            }
            let elsewhere =
                self.api_level.map(|_| Parts::explore(&self.code, None).events).unwrap_or_default();
            let guarded: FxHashSet<_> =
                elsewhere.iter().flat_map(|event| changes.among(&event.methods)).collect();
            let calls = self.calls().into_iter().filter(|(caller, callee, _)| caller != callee);
            let callers: FxHashMap<_, _> = calls.map(|(caller, callee, _)| (callee, caller)).collect();
            reasons.extend(missed.into_iter().map(|method| {
                let reason = match (runners.get(&method), self.api_level, callers.get(&method)) {
                    (Some(event), ..) => self.obstacle(event, routes),
                    (_, Some(level), _) if guarded.contains(&method) => {
                        format!("it is guarded for other Android versions, and the device has API level {level}")
                    }
                    (.., Some(&caller)) => format!("no event leads to its call in {}", self.descriptor(caller)),
                    _ => "nothing in the app calls it, unless by reflection, from native code or from a library".into(),
                };
                (self.descriptor(method), reason)
            }));
        }
        reasons.into_iter().sorted().map(|(method, reason)| Unreached { method, reason }).collect()
    }

    /// Why no steps bring an event about.
    fn obstacle(&self, event: &Event, routes: &Routes) -> String {
        let earlier = std::iter::successors(Some(event), |later| {
            later.after.filter(|&after| routes.previous(after).is_none()).map(|after| &self[after])
        });
        let hidden = earlier.clone().filter(|event| matches!(event.cause, Cause::Hidden(_)));
        let first = hidden.last().or(earlier.last()).unwrap_or(event);
        let (place, callback) = (short_name(&self[first.place].name), &first.callback);
        match &first.cause {
            _ if self.component(self[first.place].host).is_some_and(|component| !component.enabled) => {
                format!("it runs in {place}, which the manifest disables")
            }
            _ if first.is_destructive => format!(
                "it runs from {callback} in {place}, which may wipe data or lock the device, or ask to; \
                 --allow-destructive permits it"
            ),
            Cause::Hidden(obstacle) => format!("it runs from {callback} in {place}, and {obstacle}"),
            Cause::Result => {
                format!("it needs a result in {place}, and no step in another activity gives one")
            }
            Cause::Open if self[first.place].kind == PlaceKind::Service => {
                format!("it runs in {place}, which only Android binds, or no known step starts")
            }
            Cause::Bind => format!("it runs when {place} is bound, and no step binds it"),
            Cause::Receive { .. } => format!("it runs on a broadcast to {place} that no step sends"),
            _ => format!("it runs in {place}, and no known step leads there"),
        }
    }
}
