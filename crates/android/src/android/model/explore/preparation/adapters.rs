//! What each event has to do with the rows of a list: whether it acts on one, makes them, or adds one.

use itertools::Itertools;

use super::{
    super::{EventId, Explorer},
    Notes,
};
use crate::android::{
    apk::layout::Control,
    flow::{Effect, ObjectId},
};

/// The callbacks of an adapter that Android calls only for a row.
#[rustfmt::skip]
const FOR_ROWS: &[&str] = &[
    "onCreateViewHolder", "onBindViewHolder", "onViewAttachedToWindow", "getItemViewType", "getItemId", "getItem",
    "getView", "newView", "bindView",
];

impl Explorer<'_> {
    pub(super) fn note_rows(&mut self, notes: &Notes) {
        for &(event, effect) in &notes.effects {
            match effect {
                Effect::Store => self.event(event).rows.adds_one = true,
                Effect::SetAdapter { list, adapter } => {
                    let lists = self.view_ids(list);
                    let is_choice =
                        |it: &Control| self.code.is_kind_of(&it.class, &["Spinner", "CompleteTextView"]);
                    if lists.iter().any(|&id| {
                        self.pass.shown.iter().any(|it| it.control.id == Some(id) && is_choice(&it.control))
                    }) {
                        continue;
                    }
                    for adapter in self.machine.values.objects(adapter) {
                        self.note_adapter(event, &lists, adapter, notes);
                    }
                }
                _ => {}
            }
        }
    }

    /// Notes the code that makes the rows of some lists, and the inputs on those rows.
    fn note_adapter(&mut self, event: EventId, lists: &[u32], adapter: ObjectId, notes: &Notes) {
        let (code, place) = (self.code, self.event(event).place);
        let callbacks = code.callbacks(self.machine.object(adapter).class).iter().copied();
        let callbacks = callbacks.filter(|&method| FOR_ROWS.contains(&code.name(method))).collect_vec();
        let roots = self.enter(adapter, &callbacks, |_| None);
        let reach = self.machine.reach(&roots, false);
        let methods = &mut self.event(event).rows.methods;
        *methods = methods.iter().merge(&reach.methods).dedup().copied().collect();

        let layout = |&(_, effect): &(_, Effect)| match effect {
            Effect::Inflate { resource, dialog: None } => code.layouts.get(resource),
            _ => None,
        };
        let layouts = reach.effects.iter().filter_map(layout).collect_vec();
        for (&input, control) in &notes.controls {
            let mut in_rows = layouts.iter().flat_map(|layout| &layout.controls);
            let is_row = control.widget.attributes.contains_key("within")
                && lists.iter().any(|&id| control.id == Some(id));
            let is_in_row = in_rows
                .any(|own| own.widget.is_named() && own.widget.attributes == control.widget.attributes);
            let input = self.event(input);
            input.rows.needs_one |= input.place == place && (is_row || is_in_row);
        }
    }
}
