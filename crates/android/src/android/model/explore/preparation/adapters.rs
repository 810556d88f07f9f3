//! What each event has to do with the rows of a list: whether it acts on one, makes them, or adds one.

use std::sync::Arc;

use itertools::Itertools;

use super::{
    super::{EventId, Explorer, PlaceId},
    Notes,
};
use crate::android::{
    apk::layout::{Control, Layout},
    flow::{Effect, Value},
};

/// The callbacks of an adapter that Android calls only for a row.
#[rustfmt::skip]
const FOR_ROWS: &[&str] = &[
    "onCreateViewHolder", "onBindViewHolder", "onViewAttachedToWindow", "getItemViewType", "getItemId", "getItem",
    "getView", "newView", "bindView",
];

/// The views whose adapter gives choices, and no items of the user's.
const CHOOSERS: &[&str] = &["Spinner", "AutoCompleteTextView"];

/// A list that has been given an adapter.
pub(super) struct List {
    place: PlaceId,
    ids: Vec<u32>,
    /// The layouts of its rows.
    rows: Vec<Arc<Layout>>,
}

impl List {
    /// Whether a control is one of its rows, or lies in one.
    fn holds(&self, control: &Control) -> bool {
        let attributes = &control.widget.attributes;
        let mut in_rows = self.rows.iter().flat_map(|layout| &layout.controls);
        attributes.contains_key("within") && control.id.is_some_and(|id| self.ids.contains(&id))
            || in_rows.any(|own| own.widget.is_named() && own.widget.attributes == *attributes)
    }
}

impl Explorer<'_> {
    /// Notes the code and the layouts with which an adapter makes the rows of a list.
    pub(in super::super) fn set_adapter(&mut self, event: EventId, list: Value, adapter: Value) {
        let (code, ids) = (self.code, self.view_ids(list));
        let mut lists = self.pass.shown.iter().filter(|it| it.control.id.is_some_and(|id| ids.contains(&id)));
        if lists.any(|it| code.is_kind_of(&it.control.class, CHOOSERS)) {
            return;
        }
        let mut roots = Vec::new();
        for adapter in self.machine.values.objects(adapter) {
            let callbacks = code.callbacks(self.machine.object(adapter).class).iter().copied();
            let callbacks = callbacks.filter(|&method| FOR_ROWS.contains(&code.name(method))).collect_vec();
            roots.extend(self.enter(adapter, &callbacks, |_| None));
        }
        let reach = self.machine.reach(&roots, false);
        let methods = &mut self.event(event).rows.methods;
        *methods = methods.iter().merge(&reach.methods).dedup().copied().collect();

        let layout = |&(_, effect): &(_, Effect)| match effect {
            Effect::Inflate { resource, dialog: None } => code.layouts.get(resource),
            _ => None,
        };
        let (place, rows) = (self.event(event).place, reach.effects.iter().filter_map(layout).collect());
        self.pass.notes.lists.push(List { place, ids, rows });
    }

    pub(super) fn mark_inputs_on_rows(&mut self, notes: &Notes) {
        for (&input, control) in &notes.controls {
            let input = self.event(input);
            input.rows.needs_one =
                notes.lists.iter().any(|list| list.place == input.place && list.holds(control));
        }
    }
}
