//! The canonicaliser that permutes each state into its representative.

use std::sync::Arc;

use itertools::Itertools;

use crate::check::Technique;
use crate::check::exploration::Problem;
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
}

impl Permuting {
    pub(super) fn new(representatives: Representatives, problem: &Problem) -> Self {
        Self { representatives, version: problem.specification.version(), followed: 0 }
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
        let orbits = &mut self.representatives.orbits;
        if specification.version() != self.version || !orbits.is_chosen(StateId::INITIAL) {
            return Ok(());
        }
        let mut ready = Vec::new();
        loop {
            for (id, _) in specification.expanded(self.followed) {
                ready.extend(orbits.is_chosen(id).then_some(id));
                self.followed += 1;
            }
            if ready.is_empty() {
                return Ok(());
            }
            let batch = ready.drain(..).sorted().dedup().collect_vec();
            specification.expand(compiler, orbits.needed_for(&batch))?;
            let afters = |id| specification.known(id).map_or(&[][..], |node| &node.afters);
            for id in batch {
                let chosen = |new| ready.extend(specification.known(new).map(|_| new));
                let read = orbits.read(&mut compiler.evaluator, id, afters, chosen);
                read.ok_or_else(|| Stop::bug("a specification is less symmetric than was proved"))?;
            }
        }
    }

    fn repack(&mut self, _: &Network, layout: &Layout) -> Result<()> {
        self.representatives.pack_by(layout.clone());
        Ok(())
    }
}
