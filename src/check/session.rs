//! A loaded script, with the values and machines that have been worked out so far.
#![allow(unused_variables)]

use std::path::Path;
use std::sync::Arc;

use super::{Event, Options, Outcome};
use crate::monitor::{Monitor, Stopped};
use crate::syntax::{Assertion, Diagnostics};
use crate::types::Script;

/// Why a session could not answer.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The text is wrong, or evaluating it failed.
    #[error(transparent)]
    Script(#[from] Diagnostics),
    /// The monitor stopped the work.
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

/// A state of a process, which has meaning only in the session that gave it. Equal states are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct State(u32);

/// A script to ask questions of. It stays on the thread that made it, and its searches start their own threads.
pub struct Session {
    script: Script,
}

impl Session {
    /// A session over a script that has been loaded.
    pub fn new(script: Script) -> Self {
        Self { script }
    }

    /// Loads a file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Diagnostics> {
        Script::load(path.as_ref(), &[]).map(Self::new)
    }

    /// Loads a text as if it were the file `name`.
    pub fn from_source(name: &str, text: &str) -> Result<Self, Diagnostics> {
        Script::from_text(name, text, &[]).map(Self::new)
    }

    /// The script, with its assertions, print statements and sources.
    pub fn script(&self) -> &Script {
        &self.script
    }

    /// The script, to add assertions and definitions to, or to ask for types.
    pub fn script_mut(&mut self) -> &mut Script {
        &mut self.script
    }

    /// Sets the monitor of everything but checks, which have their own.
    pub fn set_monitor(&mut self, monitor: Arc<dyn Monitor>) {
        todo!()
    }

    /// Checks the script's assertion of this index, from 0.
    pub fn check(&mut self, index: usize, options: &Options) -> Outcome {
        todo!()
    }

    /// Checks an assertion given as text, with or without `assert`.
    pub fn check_text(&mut self, text: &str, options: &Options) -> Result<Outcome, Diagnostics> {
        todo!()
    }

    /// Checks an assertion of this session's script.
    pub fn check_assertion(&mut self, assertion: &Assertion, options: &Options) -> Outcome {
        todo!()
    }

    /// The value of an expression, as a script would write it.
    pub fn evaluate(&mut self, text: &str) -> Result<String, Error> {
        todo!()
    }

    /// The value of the script's `print` statement of this index.
    pub fn print(&mut self, index: usize) -> Result<String, Error> {
        todo!()
    }

    /// The initial state of a process given as text.
    pub fn process(&mut self, text: &str) -> Result<State, Error> {
        todo!()
    }

    /// The transitions of a state: τ first, then in the order of the events' values.
    pub fn transitions(&mut self, state: State) -> Result<Vec<(Event, State)>, Error> {
        todo!()
    }

    /// The name of a state, such as `Phil(3)`, if it has one.
    pub fn state_name(&mut self, state: State) -> Option<String> {
        todo!()
    }
}
