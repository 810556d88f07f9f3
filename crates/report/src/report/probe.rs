//! What is shown of a probe, at the prompt and in the playground.

use itertools::Itertools;

use super::Style;
use super::explanation::label;
use crate::check::{Event, Session, Standing};
use crate::explore::Probe;

const MOST_CHOICES: usize = 100;
const MOST_STEPS: usize = 30;
const MOST_COMPONENTS: usize = 20;

/// The position of a probe, as lines of text.
#[cfg_attr(feature = "formats", derive(serde::Serialize))]
pub struct View {
    /// The steps so far, and the name of the state.
    pub heading: String,
    /// The state of each component, if there are several.
    pub components: Vec<String>,
    /// The first choices, each with who takes part in it.
    pub choices: Vec<String>,
    /// That there are more choices, or why there are none.
    pub ending: Option<String>,
}

impl View {
    /// The view of a probe, which belongs to this session.
    pub fn new(probe: &Probe, session: &mut Session, style: Style) -> Self {
        let earlier = probe.trace().len().saturating_sub(style.most(MOST_STEPS));
        let latest =
            probe.trace().zip(probe.revealed()).skip(earlier).map(|(event, revealed)| label(event, revealed));
        let trace = (earlier > 0).then(|| "…".to_owned()).into_iter().chain(latest).join(", ");
        let state = session.state_name(probe.state()).map(|name| format!(", at {name}"));

        let all = Some(probe.components()).filter(|all| all.len() > 1).unwrap_or_default();
        let mut components = all
            .iter()
            .take(style.most(MOST_COMPONENTS))
            .map(|it| standing(it, " is at ", style))
            .collect_vec();
        components.extend(rest(all.len() - components.len()));

        let shown = 0..probe.choices().len().min(style.most(MOST_CHOICES));
        let choices = shown.map(|number| choice(probe, number, session, style)).collect_vec();
        let ending = match probe.choices().len() {
            0 if probe.trace().last().is_some_and(Event::is_tick) => Some("terminated".to_owned()),
            0 => Some("deadlock".to_owned()),
            count => rest(count - choices.len()),
        };
        Self { heading: format!("after <{trace}>{}", state.unwrap_or_default()), components, choices, ending }
    }
}

fn rest(count: usize) -> Option<String> {
    (count > 0).then(|| format!("and {count} more"))
}

fn standing(Standing { component, state, .. }: &Standing, between: &str, style: Style) -> String {
    let [component, state] = [component, state].map(|name| style.abridged(name, 40));
    if component == state { component } else { format!("{component}{between}{state}") }
}

fn choice(probe: &Probe, number: usize, session: &mut Session, style: Style) -> String {
    let (choices, cause) = (probe.choices(), &probe.causes()[number]);
    let (event, target) = &choices[number];
    let label = label(event, &cause.revealed);
    if probe.components().len() > 1 && !cause.parts.is_empty() {
        let parts = cause.parts.iter().map(|part| standing(part, " to ", style)).collect_vec();
        return format!("{label}  by {}", style.list_within(&parts, 100));
    }
    let is_alike = |other: usize| choices.get(other).is_some_and(|(other, _)| other == event);
    let mut after = session.state_name(*target);
    if after.is_none() && (is_alike(number + 1) || is_alike(number.wrapping_sub(1))) {
        // A state with an error is told apart when it is chosen.
        after = session.transitions(*target).ok().map(|row| {
            format!("offers {{{}}}", style.list(&row.iter().map(|(event, _)| event).dedup().collect_vec()))
        });
    }
    after.map_or_else(|| label.clone(), |after| format!("{label} -> {after}"))
}
