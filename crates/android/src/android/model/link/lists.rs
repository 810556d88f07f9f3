//! Finds how the user adds an item to each screen's list. A list is often empty in a new install, and then there is no
//! row to tap and the code that makes rows does not run.

use itertools::Itertools;

use crate::{
    android::{
        framework::Via,
        model::{Cause, Event, EventId, Parts, PlaceId, PlaceKind, event::Preparation},
    },
    route::literal::words,
};

/// A widget with one of these words in its id or its text is taken to add an item.
const ADDING: [&str; 3] = ["add", "new", "create"];

/// The taps that add an item.
#[derive(Clone, Copy)]
struct Form {
    /// The one that opens the form, unless the form is on the list's screen.
    opener: Option<EventId>,
    submit: EventId,
}

impl Parts {
    /// Has each input on a row come after the adding of one if there is none, and makes the adding what runs the code
    /// of the rows. `by_place` has the events of each place.
    pub(super) fn fill_lists(&mut self, by_place: &[Vec<EventId>]) {
        // The code of each list's rows, with the event that gives the list one.
        let mut filled = Vec::new();
        for (place, own) in by_place.iter().enumerate() {
            let has_list = |event: &EventId| {
                let rows = &self.events[event.0].rows;
                rows.needs_one || !rows.methods.is_empty()
            };
            let form = own.iter().any(has_list).then(|| self.form_for(PlaceId(place), by_place));
            let Some(inputs) = form.flatten().map(|form| self.inputs_of(form)) else { continue };
            for event in own {
                let event = &mut self.events[event.0];
                let guarded = inputs.iter().map(|&input| Preparation { input, only_if_hidden: true });
                event.preparations.splice(..0, guarded.filter(|_| event.rows.needs_one));
                filled.push((event.rows.methods.clone(), inputs[inputs.len() - 1]));
            }
        }
        filled.retain(|(code, _)| !code.is_empty());
        let has = |sorted: &[_], method: &_| sorted.binary_search(method).is_ok();
        for Event { methods, certain, .. } in &mut self.events {
            // Whatever refreshes a list may run all the code of its rows, as does setting its adapter.
            let refreshed =
                filled.iter().filter(|(code, _)| code.iter().all(|it| has(methods, it))).collect_vec();
            methods.retain(|it| has(certain, it) || !refreshed.iter().any(|(code, _)| has(code, it)));
        }
        for (code, last) in filled {
            let methods = &mut self.events[last.0].methods;
            *methods = methods.iter().merge(&code).dedup().copied().collect();
        }
    }

    /// The taps that can be made as soon as a screen is open, even if its lists are empty.
    fn taps<'p>(&'p self, own: &'p [EventId]) -> impl Iterator<Item = EventId> {
        own.iter().copied().filter(|tap| {
            let tap = &self.events[tap.0];
            matches!(tap.cause, Cause::Touch(_))
                && tap.after.is_some_and(|after| self.events[after.0].cause == Cause::Open)
                && !tap.rows.needs_one
                && !tap.is_destructive
        })
    }

    /// The likeliest way to add an item to a screen's list. Its last tap must be seen to store something, or its first
    /// must say that it adds, so that a form for something else is not sent.
    fn form_for(&self, place: PlaceId, by_place: &[Vec<EventId>]) -> Option<Form> {
        let screens = [place, self.places[place.0].host].into_iter().dedup();
        let forms = screens.flat_map(|screen| self.taps(&by_place[screen.0])).flat_map(|tap| {
            let links = self.events[tap.0].links.iter();
            let opened = links
                .filter(|link| matches!(link.via, Via::Show | Via::StartActivity) && link.delay.is_none());
            let submits = opened.flat_map(|link| self.taps(&by_place[link.target.0]));
            let forms = submits.map(move |submit| Form { opener: Some(tap), submit });
            forms.chain([Form { opener: None, submit: tap }])
        });
        let signs = |&Form { opener, submit }: &Form| {
            let last = &self.events[submit.0];
            let is_filled =
                last.preparations.iter().any(|it| matches!(self.events[it.input.0].cause, Cause::Type(_)));
            let stores = last.rows.adds_one || last.links.iter().any(|link| link.via == Via::Insert);
            [self.says_add(opener.unwrap_or(submit)), is_filled, stores]
        };
        let likely = forms.filter(|form| signs(form).into_iter().filter(|&sign| sign).count() >= 2);
        likely.min_by_key(|form| signs(form).map(|sign| !sign))
    }

    fn says_add(&self, tap: EventId) -> bool {
        self.events[tap.0].cause.widget().is_some_and(|widget| {
            let mut said = [widget.attribute("id"), widget.label()].into_iter().flatten().flat_map(words);
            widget.class.ends_with("FloatingActionButton") || said.any(|word| ADDING.contains(&&*word))
        })
    }

    /// Every input of a form, and the back key if nothing is known to close its screen.
    fn inputs_of(&mut self, Form { opener, submit }: Form) -> Vec<EventId> {
        let prepared = |tap: EventId| self.events[tap.0].preparations.iter().map(|it| it.input).chain([tap]);
        let mut inputs = opener.into_iter().chain([submit]).flat_map(prepared).unique().collect_vec();
        let last = &self.events[submit.0];
        let leaves =
            last.links.iter().any(|link| matches!(link.via, Via::Show | Via::StartActivity | Via::Finish));
        if opener.is_some() && !leaves && self.places[last.place.0].kind != PlaceKind::Dialog {
            inputs.push(EventId(self.events.len()));
            self.events.push(Event::new(
                last.place,
                Cause::Key("back".into()),
                "onBackPressed",
                Some(submit),
            ));
        }
        inputs
    }
}
