//! The events of coming back from an activity that was started for its result.

use itertools::Itertools;

use super::{Cause, EventId, Explorer, HOST, Moment, Site};
use crate::android::flow::{Atom, Effect, Value};

const RESULT_CANCELED: i64 = 0;

impl Explorer<'_> {
    /// The back key gives `RESULT_CANCELED`, and `RESULT_OK` takes steps in the other activity.
    pub(super) fn await_result(&mut self, event: EventId, callbacks: Value, code: Value) {
        let place = self.event(event).place;
        // An activity that is started with no input mostly is so on some condition, so there may be none to leave.
        if !self.event(event).cause.is_input() {
            return;
        }
        let screens = self.pass.screens.iter().filter(|(_, (own, _))| *own == place || *own == HOST);
        let receivers = match callbacks {
            Value::EMPTY => screens.map(|(&this, _)| this).sorted().collect(),
            _ => self.machine.values.objects(callbacks),
        };
        for this in receivers {
            let methods = self.at(this, Moment::Return);
            for (cause, result) in [(Cause::Return, RESULT_CANCELED), (Cause::Result, Effect::RESULT_OK)] {
                let [number, wrapped] =
                    [Atom::Int(result), Atom::Coded(result)].map(|atom| self.machine.values.one(atom));
                let mut numbers = [code, number].into_iter().cycle();
                let roots = self.enter(this, &methods, |parameter| match parameter {
                    "I" => numbers.next(),
                    _ => (callbacks != Value::EMPTY).then_some(wrapped),
                });
                if !roots.is_empty() {
                    self.add(Site { place, after: Some(event) }, cause, "onActivityResult", roots);
                }
            }
        }
    }
}
