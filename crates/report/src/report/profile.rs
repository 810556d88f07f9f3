//! Where the time of a check went, as text.

use crate::check::{Outcome, Trial};
use crate::text::inert;
use crate::text::units::{grouped, time};

/// The time of each phase, what was tried and at what cost, and why the winner won. It is headed by `name`.
pub fn text(name: &str, outcome: &Outcome) -> String {
    let profile = &outcome.profile;
    let mut lines = vec![format!("profile of {}", inert(name)), "  time by phase".to_owned()];
    for &(phase, spent) in &profile.phases {
        let share = 100.0 * spent.as_secs_f64() / outcome.time.as_secs_f64().max(f64::MIN_POSITIVE);
        lines.push(format!("    {:30}{:>10}{share:>5.0}%", phase.name(), time(spent)));
    }
    if !profile.trials.is_empty() {
        lines.push(format!("  {:32}{:>10}{:>16}", "tried", "time", "work"));
    }
    for Trial { name, work, time: spent, result, .. } in &profile.trials {
        lines.push(format!("    {name:30}{:>10}{:>16}  {result}", time(*spent), grouped(*work)));
    }
    if outcome.holds().is_some() {
        lines.push(format!("  decided by {}: {}", outcome.technique.name(), profile.reason));
    }
    lines.join("\n") + "\n"
}
