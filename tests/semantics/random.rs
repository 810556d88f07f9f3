//! Seeded cases that shrink by their own structure.

use std::fmt::Debug;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use itertools::Itertools;
use proptest::strategy::{NewTree, Strategy, ValueTree};
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner, contextualize_config};

/// The source of every random choice.
pub struct Dice<'a>(&'a mut TestRunner);

impl Dice<'_> {
    pub fn below(&mut self, bound: usize) -> usize {
        (0..bound).new_tree(self.0).unwrap().current()
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }
}

/// The items in an order that only the seed decides, so that a case can be shrunk and tried again.
pub fn shuffled<T>(items: impl IntoIterator<Item = T>, seed: impl Debug) -> Vec<T> {
    let seed = format!("{seed:?}");
    let key = |index: usize| BuildHasherDefault::<DefaultHasher>::new().hash_one((&seed, index));
    items.into_iter().enumerate().sorted_by_cached_key(|item| key(item.0)).map(|item| item.1).collect()
}

pub trait Case: Clone + Debug {
    /// The cases one step simpler, the boldest first.
    fn simpler(&self) -> Vec<Self>;
}

/// A script that is made as text, and so does not shrink.
#[derive(Clone, Debug)]
pub struct Text(pub String);

impl Case for Text {
    fn simpler(&self) -> Vec<Self> {
        Vec::new()
    }
}

/// Tests a property on so many cases, and reports the simplest on which it fails.
#[track_caller]
pub fn for_all<C: Case>(cases: u32, roll: fn(&mut Dice) -> C, property: impl Fn(&C) -> Result<(), String>) {
    let mut runner = TestRunner::new(contextualize_config(Config {
        cases,
        rng_seed: RngSeed::Fixed(1978),
        failure_persistence: None,
        max_shrink_iters: 5000,
        ..Config::default()
    }));
    let fail = proptest::test_runner::TestCaseError::fail;
    match runner.run(&Rolled(roll), |case| property(&case).map_err(fail)) {
        Ok(()) => {}
        Err(TestError::Fail(reason, case)) => panic!("{reason}\n{case:?}"),
        Err(TestError::Abort(reason)) => panic!("{reason}"),
    }
}

#[derive(Debug)]
struct Rolled<C>(fn(&mut Dice) -> C);

impl<C: Case> Strategy for Rolled<C> {
    type Tree = Shrinking<C>;
    type Value = C;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let case = self.0(&mut Dice(runner));
        Ok(Shrinking { failing: case.clone(), trial: case, untried: Vec::new().into_iter() })
    }
}

struct Shrinking<C> {
    failing: C,
    trial: C,
    untried: std::vec::IntoIter<C>,
}

impl<C: Case> ValueTree for Shrinking<C> {
    type Value = C;

    fn current(&self) -> C {
        self.trial.clone()
    }

    /// The trial failed, so the search goes on from there.
    fn simplify(&mut self) -> bool {
        self.failing = self.trial.clone();
        self.untried = self.failing.simpler().into_iter();
        self.complicate()
    }

    fn complicate(&mut self) -> bool {
        let next = self.untried.next();
        let more = next.is_some();
        self.trial = next.unwrap_or_else(|| self.failing.clone());
        more
    }
}
