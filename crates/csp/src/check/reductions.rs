//! Pruners and canonicalisers: reductions that wrap the space of a search. Any number of them can be stacked, and
//! whoever stacks two answers for their being sound together.

use std::sync::Arc;

use super::Technique;
use super::exploration::Problem;
use super::product::Product;
use crate::compile::{Generator, Layout, Network, Step, Walk};
use crate::eval::Result;
use crate::ids::StateId;
use crate::reduce::symmetry::Automorphism;
use crate::search::{Any, Expansion, Moves, Path, Space, Width};

/// Drops moves that a search can do without. It sees only states that are not themselves bad.
pub(super) trait Pruner: Send + Sync {
    fn name(&self) -> Technique;

    /// Of the moves from the `from`th on, keeps some. Their labels are rules, and the scratch is free to use.
    fn prune(&self, generator: &Generator, state: &[u64], moves: &mut Moves, from: usize);

    /// The work since this was last asked, with that of making the moves that were dropped.
    fn take_work(&self, _words: u64) -> u64 {
        0
    }

    /// Whether it is still right once the search has started again, with states packed in a new way.
    fn survives_restart(&self) -> bool {
        true
    }
}

/// Replaces states by representatives from which the claim has the same answer.
pub(super) trait Canonicaliser: Send + Sync {
    fn name(&self) -> Technique;

    /// Replaces the target of each move from the `from`th on.
    fn canonicalise(&self, width: Any, moves: &mut Moves, from: usize);

    /// Replaces the target of one move, and gives `step` each further move of the network that this stands for.
    fn retrace(&self, rule: u32, target: &mut [u64], step: &mut dyn FnMut(u32, &[u64]));

    /// Whether [`Self::drop_duplicates`] does anything.
    fn finds_duplicates(&self) -> bool {
        false
    }

    /// Drops some of a state's moves, from the `from`th on, whose targets are as good as those of others that it keeps.
    fn drop_duplicates(&self, _state: &[u64], _moves: &mut Moves, _from: usize) {}

    /// The automorphisms of the network that take a target to its representative, if no moves do.
    fn automorphisms(&self, _target: &[u64]) -> Vec<Arc<Automorphism>> {
        Vec::new()
    }

    /// About the work of replacing one target, if that is not negligible.
    fn work_per_move(&self) -> u64 {
        0
    }

    /// Follows the growth of the specification.
    fn follow(&mut self, _: &mut Problem) -> Result<()> {
        Ok(())
    }

    /// Follows a change in the rules or in the packing of states.
    fn repack(&mut self, network: &Network, layout: &Layout) -> Result<()>;
}

/// The reductions of one search. The pruners go first, and each sees what the one before it has left.
#[derive(Default)]
pub(super) struct Reductions {
    pub(super) pruners: Vec<Arc<dyn Pruner>>,
    pub(super) canonicalisers: Vec<Box<dyn Canonicaliser>>,
}

impl Reductions {
    /// The technique that reports name for a search with these reductions, if there are any.
    pub(super) fn name(&self) -> Option<Technique> {
        let pruner = self.pruners.first().map(|pruner| pruner.name());
        self.canonicalisers.first().map(|canonicaliser| canonicaliser.name()).or(pruner)
    }

    pub(super) fn wrap<'a, S>(&'a self, space: S, generator: &'a Generator) -> Reduced<'a, S> {
        Reduced { space, generator, pruners: &self.pruners, canonicalisers: &self.canonicalisers }
    }

    /// The work of the reductions since this was last asked, in which the search has followed so many transitions.
    pub(super) fn take_work(&self, words: u64, transitions: u64) -> u64 {
        let pruning: u64 = self.pruners.iter().map(|pruner| pruner.take_work(words)).sum();
        pruning + transitions * self.canonicalisers.iter().map(|it| it.work_per_move()).sum::<u64>()
    }

    /// The walk of the network that a path of the reduced space stands for. A second path is a cycle at its end.
    pub(super) fn walk(&self, product: Product, network: &Network, paths: &[Path]) -> Walk {
        let (mut walk, mut state) = (Walk::default(), vec![StateId::INITIAL; network.leaves.len()]);
        // This takes the latest state of the path to that of the walk, once a symmetry has parted them.
        let mut frame: Option<Automorphism> = None;
        for (index, Path { states, labels }) in paths.iter().enumerate() {
            walk.cycle = (index > 0).then_some(walk.steps.len());
            let ends = states.windows(2).zip(labels);
            let moves: Vec<_> =
                ends.map(|(ends, &rule)| self.retrace(product, network, ends, rule)).collect();
            // A lap of a cycle may permute the state. Some power of any permutation is the identity.
            let start = state.clone();
            loop {
                for link in moves.iter().flatten() {
                    match link {
                        Link::Step(step) => {
                            let step =
                                frame.as_ref().map_or_else(|| step.clone(), |it| it.step(network, step));
                            network.take(&step, &mut state);
                            walk.steps.push(step);
                        }
                        Link::Symmetry(swap) => {
                            let before = frame.unwrap_or_else(|| Automorphism::identity(network));
                            frame = Some(before.after_undoing(swap));
                        }
                    }
                }
                if index == 0 || frame.is_none() || state == start {
                    break;
                }
            }
        }
        walk
    }

    /// What one move of the reduced space stands for.
    fn retrace(&self, product: Product, network: &Network, ends: &[Box<[u64]>], rule: u32) -> Vec<Link> {
        let (generator, target) = (product.generator, &*ends[1]);
        let step = |rule, state: &[u64]| Link::Step(generator.step(network, rule, state));
        if self.canonicalisers.is_empty() {
            return vec![step(rule, target)];
        }
        let (width, mut moves) = (Any(target.len()), Moves::default());
        product.expand(width, &ends[0], &mut moves);
        let retrace = |(_, start): (u32, &[u64])| {
            let (mut state, mut links) = (start.to_vec(), vec![step(rule, start)]);
            for canonicaliser in &self.canonicalisers {
                links.extend(canonicaliser.automorphisms(&state).into_iter().map(Link::Symmetry));
                canonicaliser.retrace(rule, &mut state, &mut |rule, state| links.push(step(rule, state)));
            }
            (state == target).then_some(links)
        };
        let mut by_rule = moves.iter(width).filter(|&(label, _)| label == rule);
        by_rule.find_map(retrace).expect("the move was made this way")
    }
}

/// A part of the way from a state to the representative of one of its successors.
enum Link {
    Step(Step),
    Symmetry(Arc<Automorphism>),
}

/// A space with reductions around it.
pub(super) struct Reduced<'a, S> {
    space: S,
    generator: &'a Generator,
    pruners: &'a [Arc<dyn Pruner>],
    canonicalisers: &'a [Box<dyn Canonicaliser>],
}

impl<S> Reduced<'_, S> {
    /// The same states with all their moves.
    pub(super) fn unpruned(self) -> Self {
        Self { pruners: &[], ..self }
    }
}

impl<S: Space> Space for Reduced<'_, S> {
    #[inline(always)]
    fn expand<W: Width>(&self, width: W, state: &[u64], moves: &mut Moves) -> Expansion {
        let from = moves.len();
        let expansion = self.space.expand(width, state, moves);
        if expansion == Expansion::Done {
            self.pruners.iter().for_each(|pruner| pruner.prune(self.generator, state, moves, from));
            self.canonicalisers
                .iter()
                .for_each(|it| it.drop_duplicates(&state[..width.words()], moves, from));
            self.canonicalisers.iter().for_each(|it| it.canonicalise(Any(width.words()), moves, from));
        }
        expansion
    }

    #[inline(always)]
    fn expand_all<W: Width>(&self, width: W, states: &[u64], moves: &mut Moves) -> bool {
        let done = self.pruners.is_empty()
            && !self.canonicalisers.iter().any(|it| it.finds_duplicates())
            && self.space.expand_all(width, states, moves);
        if done {
            self.canonicalisers.iter().for_each(|it| it.canonicalise(Any(width.words()), moves, 0));
        }
        done
    }
}
