//! Works out what each body captures: the variables that it uses, and those of the bodies that it uses.

use std::rc::Rc;

use super::{Lowering, Name};
use crate::eval::code::{Body, BodyId, Slot};

/// A body whose captures may still grow.
#[derive(Default)]
pub(super) struct OpenBody {
    pub body: Body,
    /// The names in slots -1, -2 and so on.
    pub captured: Vec<Name>,
    /// Whether its closures are compared, as those of functions and processes are.
    pub is_keyed: bool,
    /// The bodies that must capture whatever this one does, unless they bind it.
    pub users: Vec<BodyId>,
}

impl Lowering<'_> {
    /// The slot of a name in a body, and whether the body has only now captured it.
    pub(super) fn capture(&mut self, body: BodyId, name: Name) -> (Slot, bool) {
        if let Some(&slot) = self.slots.get(&(body, name)) {
            return (slot, false);
        }
        let captured = &mut self.draft(body).captured;
        captured.push(name);
        let slot = -(captured.len() as Slot);
        self.slots.insert((body, name), slot);
        (slot, true)
    }

    /// Settles all captures, and hands the finished bodies to the evaluator.
    pub(super) fn link(mut self) {
        let sites = std::mem::take(&mut self.sites);
        for (user, site) in &sites {
            self.draft(site.body).users.push(*user);
        }
        self.propagate();
        let first = self.evaluator.bodies.len();
        for (user, site) in sites {
            let captured = self.drafts[site.body.index() - first].captured.iter().rev();
            site.slots.get_or_init(|| captured.map(|&name| self.slots[&(user, name)]).collect());
        }
        for OpenBody { mut body, captured, .. } in self.drafts {
            body.captures = captured.iter().rev().map(|name| !self.lets.contains_key(name)).collect();
            body.has_lets = body.captures.contains(&false);
            self.evaluator.bodies.push(Rc::new(body));
        }
    }

    fn propagate(&mut self) {
        let first = self.evaluator.bodies.len();
        let mut fresh: Vec<(BodyId, Name)> = Vec::new();
        for (index, draft) in self.drafts.iter().enumerate() {
            fresh.extend(draft.captured.iter().map(|&name| (BodyId::new(first + index), name)));
        }
        let mut wanted = Vec::new();
        while let Some((body, name)) = fresh.pop() {
            wanted.extend(self.draft(body).users.iter().map(|&user| (user, name)));
            if self.draft(body).is_keyed
                && let Some(&value) = self.lets.get(&name)
            {
                self.draft(value).users.push(body);
                wanted.extend(self.draft(value).captured.iter().map(|&name| (body, name)));
            }
            fresh.extend(wanted.drain(..).filter(|&(body, name)| self.capture(body, name).1));
        }
    }
}
