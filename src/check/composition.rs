//! Checks on tables that a program has built, with no script: compiled once, and asked many times.
#![allow(unused_variables)]

use crate::ids::{EventId, StateId};
use crate::lts::Lts;
use crate::monitor::Stopped;

/// How an observer answers an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reaction {
    /// It allows the event, and goes to this state of its own.
    Go(StateId),
    /// It blocks the event, as a partner would.
    Block,
    /// It forbids the event, as a specification would.
    Forbid,
}

/// Complete, unlabelled transition systems in alphabetised parallel. It can be shared among threads.
pub(crate) struct Composition {}

impl Composition {
    /// Composes tables, each with its alphabet. Events are any ids from 2 up.
    pub(crate) fn new(components: Vec<(Lts, Vec<EventId>)>) -> Self {
        todo!()
    }

    /// The shortest trace from `start` (a state of each component) that ends in an event that the observer forbids.
    ///
    /// The observer starts in state 0, and has a list of reactions for each of its states. An event that is not listed
    /// leaves it where it is.
    pub(crate) fn counterexample(
        &self,
        start: &[StateId],
        observer: &[Vec<(EventId, Reaction)>],
    ) -> Result<Option<Vec<EventId>>, Stopped> {
        todo!()
    }
}
