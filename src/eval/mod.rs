//! The functional language: values, events and process terms.
#![allow(unused, missing_docs)]

mod error;
mod term;

use std::cmp::Ordering;
use std::rc::Rc;
use std::sync::Arc;

pub use error::Error;
pub(crate) use error::Result;
pub(crate) use term::*;

use crate::ids::EventId;
use crate::monitor::Monitor;
use crate::syntax::ExprId;
use crate::types::Script;

/// Evaluates the expressions of one script, which may grow between calls.
#[derive(Default)]
pub struct Evaluator {}

impl Evaluator {
    pub fn new() -> Self {
        todo!()
    }
    pub fn set_monitor(&mut self, monitor: Arc<dyn Monitor>) {
        todo!()
    }
    pub fn work(&self) -> u64 {
        todo!()
    }
    pub(crate) fn process(&mut self, script: &Script, expr: ExprId) -> Result<TermId> {
        todo!()
    }
    pub(crate) fn event_set(&mut self, script: &Script, expr: ExprId) -> Result<EventSetId> {
        todo!()
    }
    pub(crate) fn events(&mut self, script: &Script, exprs: &[ExprId]) -> Result<Vec<EventId>> {
        todo!()
    }
    pub fn show(&mut self, script: &Script, expr: ExprId) -> Result<String> {
        todo!()
    }
    pub(crate) fn tau_priority(&mut self, low: EventSetId) -> OrderId {
        todo!()
    }
    pub(crate) fn force(&mut self, term: TermId) -> Result<TermId> {
        todo!()
    }
    pub(crate) fn term(&self, forced: TermId) -> &Term {
        todo!()
    }
    pub(crate) fn intern(&mut self, term: Term) -> TermId {
        todo!()
    }
    pub(crate) fn name(&self, term: TermId) -> Option<String> {
        todo!()
    }
    pub(crate) fn error_at(&self, term: TermId, message: String) -> Error {
        todo!()
    }
    pub(crate) fn contains(&self, set: EventSetId, event: EventId) -> bool {
        todo!()
    }
    pub(crate) fn members(&mut self, set: EventSetId) -> Result<Rc<[EventId]>> {
        todo!()
    }
    pub(crate) fn images(&mut self, relation: RelationId, event: EventId) -> Result<&[EventId]> {
        todo!()
    }
    pub(crate) fn is_image(&self, relation: RelationId, event: EventId) -> bool {
        todo!()
    }
    pub(crate) fn rank(&self, order: OrderId, event: EventId) -> Option<u32> {
        todo!()
    }
    pub(crate) fn outranks(&self, order: OrderId, higher: u32, lower: u32) -> bool {
        todo!()
    }
    pub(crate) fn event_name(&self, event: EventId) -> String {
        todo!()
    }
    pub(crate) fn compare_events(&self, a: EventId, b: EventId) -> Ordering {
        todo!()
    }
}
