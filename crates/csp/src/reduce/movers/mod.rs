//! Calls are made as late as they can be, and returns as early (Lipton, "Reduction: a method of proving properties of
//! parallel programs", 1975).
//!
//! A specification of linearisability has a component for each thread, which takes the thread's call, acts internally,
//! and then gives its return. Whatever it allows, it also allows with a call made sooner or a return made later. So if
//! the process can put off a call, or bring a return forward, a counterexample stays one when it does. A search needs
//! only the runs in which each return comes at once, and each call comes just before the thread's next move.
//!
//! [`Interface`] finds the events that the specification allows to be moved, and [`Movers`] finds those of them that the
//! process can move. Both read only tables and rules, so an event need not be called anything in particular.

mod interface;
mod process;

pub(crate) use interface::Interface;
pub(crate) use process::Movers;
