//! Turns a specification into a process that watches a partner (Goldsmith and others, "Watchdog transformations for
//! property-oriented model-checking", 2003). A refinement then becomes a question about one network, whose parts
//! can be compressed together.

use super::acceptance::minimal_acceptances;
use super::normaliser::Node;
use super::{Acceptance, Lts, Transition, normal, unlabel};
use crate::ids::{EventId, StateId};
use crate::model::Model;
use crate::monitor::{Meter, Stop};

/// The deterministic process with the traces of a complete system, except that each of `events` that the system
/// cannot do leads to `bark -> STOP`.
///
/// # Errors
///
/// The meter's request to stop.
pub fn trace_watchdog(lts: &Lts, events: &[EventId], bark: EventId, meter: &mut Meter) -> Result<Lts, Stop> {
    watchdog(lts, events, bark, Model::Traces, meter)
}

/// The trace watchdog, which can also stably offer any set that meets all acceptances of the system. So it can
/// deadlock with a partner exactly when the partner refuses more than the system may. Where the system may refuse
/// everything, it is never stable. The result has no labels.
///
/// # Errors
///
/// The meter's request to stop.
pub fn failure_watchdog(
    lts: &Lts,
    events: &[EventId],
    bark: EventId,
    meter: &mut Meter,
) -> Result<Lts, Stop> {
    watchdog(lts, events, bark, Model::Failures, meter).map(|labelled| unlabel(&labelled))
}

fn watchdog(
    lts: &Lts,
    events: &[EventId],
    bark: EventId,
    model: Model,
    meter: &mut Meter,
) -> Result<Lts, Stop> {
    let normal = normal::normalise(lts, model, meter)?;
    let (barking, stopped) = (StateId::new(normal.state_count()), StateId::new(normal.state_count() + 1));
    let (mut watchdog, mut stops) = (Lts::default(), false);
    for state in normal.states() {
        let mut afters = normal.visible(state).to_vec();
        // Nothing follows ✓, not even a bark.
        for after in afters.iter_mut().filter(|after| after.event == EventId::TICK) {
            (after.target, stops) = (stopped, true);
        }
        let forbidden = events.iter().filter(|&&event| normal.afters(state, event).is_empty());
        afters.extend(forbidden.map(|&event| Transition { event, target: barking }));
        stops |= afters.len() > normal.visible(state).len();
        meter.charge_at(afters.len(), normal.state_count())?;
        let labelled = model.sees_refusals();
        let acceptances = if labelled { transversals(&normal, state, meter)? } else { Vec::new() };
        Node { afters, acceptances: acceptances.into(), divergent: false, labelled }
            .write(state, &mut watchdog);
    }
    if stops {
        watchdog.set_row(barking, [Transition { event: bark, target: stopped }]);
        watchdog.set_row(stopped, []);
    }
    Ok(watchdog)
}

/// The least sets that meet every acceptance of a state, by Berge's algorithm.
fn transversals(lts: &Lts, state: StateId, meter: &mut Meter) -> Result<Vec<Acceptance>, Stop> {
    let initials = lts.taus(state).is_empty().then(|| lts.initials(state).collect::<Acceptance>());
    let mut least = vec![Acceptance::default()];
    for acceptance in lts.label(state).unwrap_or(initials.as_slice()) {
        let mut grown = Vec::new();
        for set in least {
            meter.charge_at((1 + set.len()) * acceptance.len(), lts.state_count())?;
            if set.iter().any(|event| acceptance.binary_search(event).is_ok()) {
                grown.push(set.into_vec());
            } else {
                grown.extend(
                    acceptance.iter().map(|event| itertools::merge(&set, [event]).copied().collect()),
                );
            }
        }
        least = minimal_acceptances(grown.iter().map(Vec::as_slice).collect(), meter)?;
    }
    Ok(least)
}
