//! A walk through a process, one chosen transition at a time.

use crate::check::{Cause, Error, Event, Session, Standing, State};
use crate::compile::Tree;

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
    here: Position,
    /// The earlier positions, each with the index of the choice that was taken there.
    behind: Vec<(Position, usize)>,
}

#[derive(Clone, Debug)]
struct Position {
    state: State,
    components: Vec<Standing>,
    choices: Vec<(Event, State)>,
    causes: Vec<Cause>,
}

impl Position {
    fn at(session: &mut Session, state: State, tree: &Tree) -> Result<Self, Error> {
        let choices = session.transitions(state)?;
        let causes = session.causes(tree, &choices)?;
        Ok(Self { state, components: session.standings(&tree.leaves()), choices, causes })
    }
}

impl Probe {
    /// Starts at the initial state of a process given as text.
    pub fn start(session: &mut Session, process: &str) -> Result<Self, Error> {
        let state = session.process(process)?;
        let tree = session.tree(state)?;
        Ok(Self { here: Position::at(session, state, &tree)?, behind: Vec::new() })
    }

    /// Where it is.
    pub fn state(&self) -> State {
        self.here.state
    }

    /// The transitions from there.
    pub fn choices(&self) -> &[(Event, State)] {
        &self.here.choices
    }

    /// How each of those transitions comes about.
    pub fn causes(&self) -> &[Cause] {
        &self.here.causes
    }

    /// The state of each component that is running.
    pub fn components(&self) -> &[Standing] {
        &self.here.components
    }

    /// The event that each step on the way there showed or hid.
    pub fn revealed(&self) -> impl ExactSizeIterator<Item = &Event> {
        self.behind.iter().map(|(position, choice)| &position.causes[*choice].revealed)
    }

    /// The events that led there, τ included.
    pub fn trace(&self) -> impl ExactSizeIterator<Item = &Event> {
        self.behind.iter().map(|(position, choice)| &position.choices[*choice].0)
    }

    /// Takes the choice of this index.
    ///
    /// # Panics
    ///
    /// If there is no such choice.
    pub fn take(&mut self, session: &mut Session, choice: usize) -> Result<(), Error> {
        let next = Position::at(session, self.here.choices[choice].1, &self.here.causes[choice].target)?;
        self.behind.push((std::mem::replace(&mut self.here, next), choice));
        Ok(())
    }

    /// Undoes up to this many steps.
    pub fn back(&mut self, steps: usize) {
        if let Some((position, _)) = self.behind.drain(self.behind.len().saturating_sub(steps)..).next() {
            self.here = position;
        }
    }
}
