//! A symbolic state of two methods that run side by side on one heap.

use rustc_hash::FxHashMap;

use super::{
    symbols::Token,
    terms::{Generaliser, Term, Terms},
};

#[derive(Clone)]
pub(super) struct Frame {
    pub at: usize,
    pub registers: Vec<Term>,
}

/// What can make a remembered read stale.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lifetime {
    /// A final field, an array's length, or a cast that succeeded.
    Fixed,
    /// Any call, or a write to the same field of any object.
    UntilWritten,
}

/// A read whose result is known, so that a compiler may repeat it or leave it out.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    /// The field, or the kind of read.
    pub place: Token,
    /// The object and the index.
    pub subject: [Term; 2],
    pub value: Term,
    pub lifetime: Lifetime,
}

#[derive(Clone)]
pub(super) struct State {
    pub frames: [Frame; 2],
    pub cells: Vec<Cell>,
    /// The truth of the conditions tested since paths last met.
    pub facts: FxHashMap<Term, bool>,
    /// Whether a side has passed a point where paths can meet.
    pub may_meet: bool,
}

impl State {
    pub fn known(&self, place: Token, subject: [Term; 2]) -> Option<Term> {
        let cell = self.cells.iter().find(|cell| cell.place == place && cell.subject == subject);
        cell.map(|cell| cell.value)
    }

    /// Notes that `term` has the value `constant` from here on.
    pub fn substitute(&mut self, term: Term, constant: Term) {
        let registers = self.frames.iter_mut().flat_map(|frame| &mut frame.registers);
        let cells = self.cells.iter_mut().flat_map(|cell| cell.subject.iter_mut().chain([&mut cell.value]));
        registers.chain(cells).filter(|held| **held == term).for_each(|held| *held = constant);
    }

    /// Widens this state to cover `later` too, and says whether it had to.
    pub fn cover(&mut self, later: &Self, terms: &mut Terms) -> bool {
        let mut generaliser = Generaliser::default();
        let mut wider = self.clone();
        for (frame, later) in wider.frames.iter_mut().zip(&later.frames) {
            for (register, &later) in frame.registers.iter_mut().zip(&later.registers) {
                *register = generaliser.join(terms, *register, later);
            }
        }
        wider.cells.retain_mut(|cell| {
            let same = later.cells.iter().find(|other| {
                let related =
                    |part: usize| generaliser.relates(terms, cell.subject[part], other.subject[part]);
                other.place == cell.place && related(0) && related(1)
            });
            let Some(other) = same else { return false };
            cell.subject =
                [0, 1].map(|part| generaliser.join(terms, cell.subject[part], other.subject[part]));
            cell.value = generaliser.join(terms, cell.value, other.value);
            true
        });
        let widened = generaliser.widened || wider.cells.len() < self.cells.len();
        if widened {
            *self = wider;
        }
        widened
    }
}
