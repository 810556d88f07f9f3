//! A search that follows only a stubborn set of moves from each state. The sets come from `reduce/stubborn.rs`.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use smallvec::SmallVec;

use super::preparation::Prepared;
use super::residue::ResidueSearch;
use super::{About, Applies, Context, Name, Schedule, Standing, Technique};
use crate::check::Reduce;
use crate::check::exploration::Answer;
use crate::check::reductions::Pruner;
use crate::check::specification::Claim;
use crate::compile::{Generator, RuleId, Walk};
use crate::eval::Result;
use crate::monitor::Meter;
use crate::reduce::{Closure, Stubborn};
use crate::search::{Any, Moves};
use crate::tuning::SLIGHT_SHARE;

#[derive(Default)]
pub(super) struct StubbornSets {
    search: Option<ResidueSearch>,
    standing: Standing,
}

impl Technique for StubbornSets {
    fn about(&self) -> About {
        About {
            name: "stubborn sets",
            forced_by: &[Reduce::Stubborn],
            schedule: Schedule::Turns(SLIGHT_SHARE),
        }
    }

    fn applies(&mut self, context: &Context) -> Applies {
        context.once_prepared()
    }

    fn advance(&mut self, context: &mut Context, meter: &mut Meter) -> Result<Option<(Answer, Name)>> {
        let (prepared, problem) = context.prepared_mut();
        let reduced = match &mut self.search {
            Some(reduced) => reduced,
            none => {
                meter.charge(set_up_work(prepared))?;
                let (model, network) = (prepared.model, &prepared.first.network);
                let Some(mut reduced) = ResidueSearch::new(problem, model, prepared.first.clone())? else {
                    return Ok(None);
                };
                // No stable state is ever put off, and where divergence counts, a τ-cycle is a fault of its own.
                // An evaluation error need not be stable.
                let only_deadlocks = problem.specification.claim == Claim::DeadlockFree
                    && !network.may_err(&problem.compiler.evaluator);
                let harmless = only_deadlocks || model.sees_divergence();
                let (stubborn, suspects) =
                    (Stubborn::new(network.clone()), (!harmless).then(|| network.suspects()));
                let pruner = StubbornPruner { stubborn, suspects, work: 0.into(), dropped: 0.into() };
                reduced.search.reductions.pruners.push(Arc::new(pruner));
                none.insert(reduced)
            }
        };
        let decided = reduced.advance(problem, meter);
        // A reduced search is longer as well as narrower, so it must be much deeper for much less work.
        let plain_plies = context.plain.pace.ply_within(reduced.search.pace.spent.saturating_mul(4));
        self.standing = Standing::ahead_if(reduced.search.counts().plies > 2 * plain_plies + 4);
        decided.map(Some)
    }

    fn lift(&self, context: &Context, walk: &Walk, meter: &mut Meter) -> Result<Walk> {
        context.prepared().lift(&context.prepared().first, walk, meter)
    }

    fn standing(&self, _: &Context) -> Standing {
        self.standing
    }

    fn next_step(&self, context: &Context) -> Option<u64> {
        let set_up = || set_up_work(context.prepared()) as u64;
        Some(self.search.as_ref().map_or_else(set_up, |reduced| reduced.search.next_work()))
    }
}

/// The work of making the tables of the search and of the stubborn sets.
fn set_up_work(prepared: &Prepared) -> usize {
    prepared.first.network.leaves.iter().map(|leaf| 4 * leaf.size()).sum()
}

struct StubbornPruner {
    stubborn: Stubborn,
    /// The rules that may lie on a τ-cycle, if putting events off for ever could hide a fault.
    suspects: Option<Vec<bool>>,
    work: AtomicU64,
    dropped: AtomicU64,
}

thread_local! {
    static CLOSURE: RefCell<Closure> = RefCell::default();
}

impl Pruner for StubbornPruner {
    fn name(&self) -> Name {
        Name::Stubborn
    }

    fn take_work(&self, words: u64) -> u64 {
        self.work.swap(0, Ordering::Relaxed) + self.dropped.swap(0, Ordering::Relaxed) * (1 + words) / 8
    }

    fn prune(&self, generator: &Generator, state: &[u64], moves: &mut Moves, from: usize) {
        let (width, all) = (Any(generator.layout.words), moves.len());
        let mut enabled = SmallVec::<[u32; 32]>::from_slice(moves.labels(from));
        enabled.sort_unstable();
        enabled.dedup();
        let has = |set: &[RuleId], rule| set.binary_search(&RuleId(rule)).is_ok();
        CLOSURE.with_borrow_mut(|closure| {
            let leads_on = |set: &[RuleId]| {
                let Some(suspects) = &self.suspects else { return true };
                set.iter().any(|rule| !suspects[rule.index()])
                    || moves.iter(width).skip(from).any(|(rule, target)| has(set, rule) && target > state)
            };
            let leaf_state = |leaf| generator.layout.leaf_state(width, state, leaf);
            if let Some(set) = self.stubborn.choose(&leaf_state, &enabled, leads_on, closure) {
                moves.retain(width, from, |rule, _| has(set, rule));
            }
            self.work.fetch_add(
                4 + enabled.len() as u64 + 2 * std::mem::take(&mut closure.work),
                Ordering::Relaxed,
            );
        });
        self.dropped.fetch_add((all - moves.len()) as u64, Ordering::Relaxed);
    }
}
