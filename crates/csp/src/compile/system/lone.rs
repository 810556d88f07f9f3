//! The moves of a network that is one large leaf. They are read from the leaf's own table, so that nothing is copied.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::compile::layout::Field;
use crate::compile::{Layout, Network};
use crate::ids::{EventId, StateId};
use crate::lts::Lts;
use crate::search::{Moves, Width};

/// The words of moves past which a state asks the meter before it makes them.
const LARGE: usize = 1 << 12;

pub(in crate::compile) struct Lone {
    /// The rows so far. A machine that is to add rows in place must first be the only one to hold them.
    pub(in crate::compile) table: Arc<Lts>,
    field: Field,
    /// The rules that each event of the leaf takes part in. There is no list for an event that the rules do not know.
    rules: Vec<Option<SmallVec<[u32; 2]>>>,
}

impl Lone {
    /// The moves of a network of one leaf, which has no labels, and whose rules were made for these events.
    pub(in crate::compile) fn new(network: &Network, layout: &Layout, alphabet: &[EventId]) -> Self {
        let mut rules = vec![None; alphabet.last().map_or(0, |last| last.index() + 1)];
        alphabet.iter().for_each(|event| rules[event.index()] = Some(SmallVec::new()));
        for (number, rule) in (0..).zip(&network.rules) {
            rules[rule.parts[0].event.index()].get_or_insert_default().push(number);
        }
        Self { table: Arc::clone(&network.leaves[0]), field: layout.groups[0].field, rules }
    }

    /// Appends the moves of a state. If its row is missing, or is too new for the rules or the layout, it appends none,
    /// and says so.
    #[inline(always)]
    pub(in crate::compile) fn expand<W: Width>(&self, width: W, state: &[u64], moves: &mut Moves) -> bool {
        let (own, from) = (StateId::new(self.field.get(width, state)), moves.len());
        if !self.table.is_tabulated(own) {
            return false;
        }
        let row = self.table.row(own);
        if row.len() * width.words() > LARGE && !moves.may_add(width, row.len()) {
            return true;
        }
        for step in row {
            let rules = self.rules.get(step.event.index()).and_then(Option::as_ref);
            let Some(rules) = rules.filter(|_| self.field.holds(step.target.index() + 1)) else {
                moves.set_len(from);
                return false;
            };
            for &rule in rules {
                let (labels, target, _) = moves.spare(width, 1);
                labels[0] = rule;
                target.copy_from_slice(state);
                self.field.add(width, target, step.target.0.wrapping_sub(own.0) as i32);
                moves.set_len(moves.len() + 1);
            }
        }
        true
    }
}
