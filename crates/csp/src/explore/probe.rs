//! A walk through a process, one chosen transition at a time.

use crate::check::{Error, Event, Session, State};

/// A place in a process, and the way there. It belongs to the session that it was started in.
///
/// ```
/// use aeting::{check::Session, explore::Probe};
///
/// let mut session = Session::from_source("lamp.csp", "channel on, off\nLamp = on -> off -> Lamp")?;
/// let mut probe = Probe::start(&mut session, "Lamp")?;
/// probe.take(&mut session, 0)?;
/// assert_eq!(probe.choices()[0].0.name(), "off");
/// # Ok::<(), aeting::check::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Probe {
    here: Stop,
    /// The earlier stops, each with the index of the choice that was taken there.
    behind: Vec<(Stop, usize)>,
}

#[derive(Clone, Debug)]
struct Stop {
    state: State,
    choices: Vec<(Event, State)>,
}

impl Stop {
    fn at(session: &mut Session, state: State) -> Result<Self, Error> {
        Ok(Self { state, choices: session.transitions(state)? })
    }
}

impl Probe {
    /// Starts at the initial state of a process given as text.
    pub fn start(session: &mut Session, process: &str) -> Result<Self, Error> {
        let state = session.process(process)?;
        Ok(Self { here: Stop::at(session, state)?, behind: Vec::new() })
    }

    /// Where it is.
    pub fn state(&self) -> State {
        self.here.state
    }

    /// The transitions from there.
    pub fn choices(&self) -> &[(Event, State)] {
        &self.here.choices
    }

    /// The events that led there, τ included.
    pub fn trace(&self) -> impl ExactSizeIterator<Item = &Event> {
        self.behind.iter().map(|(stop, choice)| &stop.choices[*choice].0)
    }

    /// Takes the choice of this index.
    ///
    /// # Panics
    ///
    /// If there is no such choice.
    pub fn take(&mut self, session: &mut Session, choice: usize) -> Result<(), Error> {
        let next = Stop::at(session, self.here.choices[choice].1)?;
        self.behind.push((std::mem::replace(&mut self.here, next), choice));
        Ok(())
    }

    /// Undoes up to this many steps.
    pub fn back(&mut self, steps: usize) {
        if let Some((stop, _)) = self.behind.drain(self.behind.len().saturating_sub(steps)..).next() {
            self.here = stop;
        }
    }
}
