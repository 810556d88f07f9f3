//! The canonicaliser that permutes each state into its representative.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::check::Technique;
use crate::check::exploration::Problem;
use crate::check::node::Node;
use crate::check::reductions::Canonicaliser;
use crate::compile::{Layout, Network};
use crate::eval::Result;
use crate::ids::StateId;
use crate::monitor::Stop;
use crate::reduce::symmetry::{Automorphism, Representatives};
use crate::search::{Any, Moves};

pub(super) struct Permuting {
    representatives: Representatives,
    /// The version of the specification that it is for, and how many of its expanded nodes it has seen.
    version: u32,
    followed: usize,
    /// Those of them that have not been chosen to stand for an orbit, and may yet be.
    unread: Vec<Option<Arc<Node>>>,
}

impl Permuting {
    pub(super) fn new(representatives: Representatives, problem: &Problem) -> Self {
        Self { representatives, version: problem.specification.version(), followed: 0, unread: Vec::new() }
    }
}

impl Canonicaliser for Permuting {
    fn name(&self) -> Technique {
        Technique::Symmetry
    }

    fn canonicalise(&self, width: Any, moves: &mut Moves, from: usize) {
        self.representatives.replace(moves.iter_mut(width, from).map(|(_, target)| target));
    }

    fn retrace(&self, _: u32, target: &mut [u64], _: &mut dyn FnMut(u32, &[u64])) {
        self.representatives.replace([target].into_iter());
    }

    fn finds_duplicates(&self) -> bool {
        self.representatives.has_pruning()
    }

    fn drop_duplicates(&self, state: &[u64], moves: &mut Moves, from: usize) {
        self.representatives.drop_images(state, moves, from);
    }

    fn automorphisms(&self, target: &[u64]) -> Vec<Arc<Automorphism>> {
        self.representatives.route(target)
    }

    fn work_per_move(&self) -> u64 {
        self.representatives.work()
    }

    /// Reads each chosen node as soon as it has been expanded, and so before a search can move on from it.
    fn follow(&mut self, Problem { compiler, specification, .. }: &mut Problem) -> Result<()> {
        let (orbits, mut pending) = (&mut self.representatives.orbits, VecDeque::new());
        if specification.version() != self.version || !orbits.is_chosen(StateId::INITIAL) {
            return Ok(());
        }
        self.unread.resize(specification.extent().values, None);
        for (id, node) in specification.expanded(self.followed) {
            (self.unread[id.index()], self.followed) = (Some(node.clone()), self.followed + 1);
            pending.push_back(id);
        }
        while let Some(id) = pending.pop_front() {
            if let Some(node) = self.unread[id.index()].take_if(|_| orbits.is_chosen(id)) {
                let read =
                    orbits.read(&mut compiler.evaluator, (id, &node.afters), |new| pending.push_back(new));
                read.ok_or_else(|| Stop::bug("a specification is less symmetric than its text"))?;
            }
        }
        Ok(())
    }

    fn repack(&mut self, _: &Network, layout: &Layout) -> Result<()> {
        self.representatives.pack_by(layout.clone());
        Ok(())
    }
}
