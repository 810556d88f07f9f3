//! The prompt's part in stepping through a process.

use itertools::Itertools;

use super::{Answer, Repl, mistake};
use crate::check::{self, Event};
use crate::explore::Probe;
use crate::text::inert;

const MOST_CHOICES: usize = 100;
const MOST_STEPS: usize = 30;
const NO_PROBE: &str = "no process is being probed: `:probe PROCESS` starts one";

impl Repl {
    pub(super) fn start_probe(&mut self, process: &str) -> Answer {
        self.probe = Some(Probe::start(&mut self.session, process)?);
        self.view()
    }

    pub(super) fn step(&mut self, choice: usize) -> Answer {
        self.probe.as_mut().ok_or_else(|| mistake(NO_PROBE))?.take(&mut self.session, choice)?;
        self.view()
    }

    pub(super) fn step_back(&mut self, steps: &str) -> Answer {
        let steps = if steps.is_empty() { Ok(1) } else { steps.parse() };
        let steps = steps.map_err(|_| mistake("expected `:back` or `:back STEPS`"))?;
        self.probe.as_mut().ok_or_else(|| mistake(NO_PROBE))?.back(steps);
        self.view()
    }

    /// The choice that a line picks, if a process is being probed and the line is a number or an event.
    pub(super) fn choice(&mut self, line: &str) -> Result<Option<usize>, check::Error> {
        let Some(choices) = self.probe.as_ref().map(Probe::choices) else { return Ok(None) };
        if let Ok(number) = line.parse::<usize>() {
            let choice = number.checked_sub(1).filter(|&choice| choice < choices.len());
            return choice.map(Some).ok_or_else(|| mistake(format!("there is no choice {number}")));
        }
        let is_event = self.session.script_mut().type_of(line).is_ok_and(|found| found == "Event");
        let name = match line {
            _ if is_event => self.session.evaluate(line)?,
            "tau" | "τ" => "τ".to_owned(),
            "tick" | "✓" => "✓".to_owned(),
            _ if choices.iter().any(|(event, _)| event.name() == line) => line.to_owned(),
            _ => return Ok(None),
        };
        match choices.iter().positions(|(event, _)| event.name() == name).collect_vec()[..] {
            [] => Err(mistake(format!("{name} is not on offer"))),
            [only] => Ok(Some(only)),
            ref several => {
                let numbers = several.iter().map(|choice| choice + 1).join(", ");
                Err(mistake(format!("{name} leads to more than one state: pick one of {numbers}")))
            }
        }
    }

    /// The trace so far, the state, and the numbered choices.
    fn view(&mut self) -> Answer {
        let probe = self.probe.as_ref().ok_or_else(|| mistake(NO_PROBE))?;
        let state = self.session.state_name(probe.state()).map(|name| format!(", at {name}"));
        let earlier = probe.trace().len().saturating_sub(self.style.most(MOST_STEPS));
        let latest = probe.trace().skip(earlier).map(Event::name);
        let trace = (earlier > 0).then_some("…").into_iter().chain(latest).join(", ");
        let mut lines = vec![format!("after <{trace}>{}", state.unwrap_or_default())];
        let (choices, most) = (probe.choices(), self.style.most(MOST_CHOICES));
        for (number, (event, target)) in (1usize..).zip(choices).take(most) {
            let is_alike = |other: usize| choices.get(other).is_some_and(|(other, _)| other == event);
            let mut after = self.session.state_name(*target);
            if after.is_none() && (is_alike(number) || is_alike(number.wrapping_sub(2))) {
                // A state with an error is told apart when it is chosen.
                after = self.session.transitions(*target).ok().map(|row| {
                    let offers = row.iter().map(|(event, _)| event).dedup().collect_vec();
                    format!("offers {{{}}}", self.style.list(&offers))
                });
            }
            lines.push(format!(
                "{number:4}  {event}{}",
                after.map(|after| format!(" -> {after}")).unwrap_or_default()
            ));
        }
        if choices.len() > most {
            lines.push(format!("      and {} more, which can be typed by name", choices.len() - most));
        }
        if choices.is_empty() {
            let has_terminated = probe.trace().last().is_some_and(Event::is_tick);
            lines.push(format!("      {}", if has_terminated { "terminated" } else { "deadlock" }));
        }
        Ok(lines.iter().map(|line| inert(line) + "\n").collect::<String>().into())
    }
}
