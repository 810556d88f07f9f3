//! Finds which transitions of its leaves a system takes. A state that takes a new one is pending until that has been
//! noted, so the threads of the search only read.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::reachability::Observer;
use crate::compile::{Compiler, Entered, Extent, Generator, LeafId, Part, Rule, System};
use crate::eval::Result;
use crate::ids::{EventId, StateId};
use crate::search::{Any, Expansion, Moves, Space, Width, hash};
use crate::tuning::COVERAGE_PATIENCE;

pub(super) struct Firing<'a> {
    entered: &'a mut Entered,
    taken: FxHashSet<(LeafId, StateId, EventId)>,
    has_fired: Vec<bool>,
    /// In how many states each event of a leaf has yet to be taken, once the leaves are complete.
    left: Option<FxHashMap<Part, usize>>,
    /// For each rule, whether it is known to have nothing more to show.
    is_spent: Vec<bool>,
}

impl<'a> Firing<'a> {
    pub(super) fn new(entered: &'a mut Entered) -> Self {
        Self { entered, taken: FxHashSet::default(), has_fired: Vec::new(), left: None, is_spent: Vec::new() }
    }

    /// Whether no state can show anything more.
    pub(super) fn is_finished(&self, system: &System) -> bool {
        system
            .complete()
            .is_some_and(|network| !self.is_spent[..network.moving_rules().len()].contains(&false))
    }

    /// Takes a long walk, which in a large network finds most transitions long before a breadth-first search does.
    pub(super) fn walk(&mut self, compiler: &mut Compiler, system: &System) -> Result<()> {
        let (width, mut moves) = (Any(system.generator.layout.words), compiler.moves());
        let (mut state, mut steps, mut last_find) = (vec![0; width.0], 0, 16);
        while steps < COVERAGE_PATIENCE * last_find
            && system.complete().is_some()
            && !self.is_finished(system)
        {
            moves.set_len(0);
            system.generator.expand_apart(&state, &mut moves);
            moves.may_work(width.0 * (1 + moves.len()));
            moves.check()?;
            steps += 1;
            let watched = Watched::new(self, system);
            if moves.labels(0).iter().any(|&rule| watched.is_new(width, &state, rule)) {
                self.extend(compiler, system, &state, &moves)?;
                last_find = last_find.max(steps);
            }
            match moves.iter(width).nth((hash(&[steps as u64]) >> 32) as usize % moves.len().max(1)) {
                Some((_, target)) => state.copy_from_slice(target),
                None => state.fill(0),
            }
        }
        Ok(())
    }
}

impl Observer for Firing<'_> {
    fn space<'a>(&'a self, system: &'a System) -> impl Space {
        Watched::new(self, system)
    }

    fn extent(&self) -> Extent {
        Extent::UNIT
    }

    fn follow(&mut self, _: &Compiler, system: &System) -> Result<()> {
        // A leaf's states may have been numbered anew.
        self.taken.clear();
        self.has_fired = vec![false; system.rules().len()];
        self.is_spent = self.has_fired.clone();
        self.left = system.complete().map(|network| {
            let mut left = FxHashMap::default();
            for (leaf, lts) in (0..).map(LeafId).zip(&network.leaves) {
                for same in lts.states().flat_map(|state| lts.row(state).chunk_by(|a, b| a.event == b.event))
                {
                    *left.entry(Part { leaf, event: same[0].event }).or_default() += 1;
                }
            }
            left
        });
        Ok(())
    }

    fn extend(
        &mut self,
        compiler: &mut Compiler,
        system: &System,
        state: &[u64],
        moves: &Moves,
    ) -> Result<()> {
        for rule in moves.labels(0).iter().map(|&rule| rule as usize) {
            if !std::mem::replace(&mut self.has_fired[rule], true) {
                self.entered.fire(system, rule);
            }
            let parts = &system.rules()[rule].parts;
            for part in parts {
                let own = system.generator.layout.leaf_state(Any(state.len()), state, part.leaf);
                if self.taken.insert((part.leaf, own, part.event)) {
                    self.entered.take(compiler, system, (part.leaf, own, part.event))?;
                    self.left
                        .iter_mut()
                        .filter_map(|left| left.get_mut(part))
                        .for_each(|states| *states -= 1);
                }
            }
            self.is_spent[rule] =
                self.left.as_ref().is_some_and(|left| parts.iter().all(|part| left.get(part) == Some(&0)));
        }
        Ok(())
    }
}

/// The moves of a system, where a state is pending if it shows something new.
struct Watched<'a> {
    firing: &'a Firing<'a>,
    generator: &'a Generator,
    rules: &'a [Rule],
}

impl<'a> Watched<'a> {
    fn new(firing: &'a Firing<'a>, system: &'a System) -> Self {
        Self { firing, generator: &system.generator, rules: system.rules() }
    }

    #[inline(always)]
    fn is_new(&self, width: impl Width, state: &[u64], rule: u32) -> bool {
        let (Firing { taken, has_fired, is_spent, .. }, rule) = (self.firing, rule as usize);
        let is_taken = |&Part { leaf, event }| {
            taken.contains(&(leaf, self.generator.layout.leaf_state(width, state, leaf), event))
        };
        !(is_spent[rule] || has_fired[rule] && self.rules[rule].parts.iter().all(is_taken))
    }
}

impl Space for Watched<'_> {
    #[inline(always)]
    fn expand<W: Width>(&self, width: W, state: &[u64], moves: &mut Moves) -> Expansion {
        let from = moves.len();
        let is_known = self.generator.expand(width, state, moves)
            && !moves.labels(from).iter().any(|&rule| self.is_new(width, state, rule));
        if is_known { Expansion::Done } else { Expansion::Pending }
    }
}
