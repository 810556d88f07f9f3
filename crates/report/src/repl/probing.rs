//! The prompt's part in stepping through a process.

use itertools::Itertools;

use super::{Answer, Repl, mistake};
use crate::check;
use crate::explore::Probe;
use crate::report::probe::View;
use crate::text::inert;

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
        let View { heading, components, choices, ending } = View::new(probe, &mut self.session, self.style);
        let mut lines = vec![heading];
        lines.extend(components.iter().map(|component| format!("      {component}")));
        lines.extend((1..).zip(choices).map(|(number, choice)| format!("{number:4}  {choice}")));
        lines.extend(ending.map(|ending| format!("      {ending}")));
        Ok(lines.iter().map(|line| inert(line) + "\n").collect::<String>().into())
    }
}
