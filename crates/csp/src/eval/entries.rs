//! Tells which marked expressions a process enters as it starts, which is what coverage is made of.
//!
//! A marked expression is lowered to a deferred process of its own. That changes no behaviour, and the expression is
//! entered exactly when a component becomes that process.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::datum::Datum;
use super::{Evaluator, TermId};
use crate::syntax::ExprId;

#[derive(Default)]
pub(super) struct Entries {
    marked: FxHashSet<ExprId>,
    /// The marked expression of each body that has one, by the head of its rows.
    bodies: FxHashMap<Datum, ExprId>,
    /// What each deferred process turned out to be, and the branches that were merged into its choices.
    links: FxHashMap<TermId, SmallVec<[TermId; 2]>>,
}

impl Entries {
    pub(super) fn is_marked(&self, expr: ExprId) -> bool {
        self.marked.contains(&expr)
    }

    /// Whether coverage is measured, for which every process must be evaluated as a term.
    #[inline]
    pub(super) fn is_on(&self) -> bool {
        !self.marked.is_empty()
    }

    pub(super) fn note_body(&mut self, head: Datum, expr: ExprId) {
        self.bodies.insert(head, expr);
    }

    /// Notes that to start `process` is to start `part` too.
    #[inline]
    pub(super) fn link(&mut self, process: TermId, part: TermId) {
        if self.is_on() {
            self.links.entry(process).or_default().push(part);
        }
    }
}

impl Evaluator {
    /// Marks some expressions that are processes. Nothing may have been evaluated yet.
    pub(crate) fn mark(&mut self, exprs: impl IntoIterator<Item = ExprId>) {
        self.entries.marked.extend(exprs);
    }

    /// The marked expression that a process is. In a `Timed` section it may first let some time pass.
    pub(crate) fn marked_expression(&self, term: TermId) -> Option<ExprId> {
        let own = |term| self.entries.bodies.get(self.deferred(term)?.first()?).copied();
        let delayed = || self.deferred(term).filter(|_| self.body_of(term).is_none())?.last()?.as_process();
        own(term).or_else(|| own(delayed()?))
    }

    /// The processes that start when a deferred one does, as far as it has been evaluated.
    pub(crate) fn started_with(&self, term: TermId) -> &[TermId] {
        self.entries.links.get(&term).map_or(&[], |parts| parts)
    }
}
