//! What the runs on one change have found so far.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Outcome, Record, Round, Settings, Strategy, plan::Plan};
use crate::device::{
    compare::Row,
    coverage::{Coverage, Session, Target},
};

/// Every round that was planned for one change, with the tests that it has run.
#[derive(Debug)]
pub struct Results {
    pub(super) target: Target,
    pub(super) plans: Vec<Plan>,
    /// Each session, with the number of the plan that it worked on.
    pub(super) sessions: Vec<(usize, Session)>,
    pub(super) records: FxHashMap<Round, Vec<Record>>,
}

/// What a round has left to do.
pub(super) enum Work {
    Tests(Vec<String>),
    Monkey { releases_made: usize, seconds: f64 },
}

impl Results {
    /// The change.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// Every round, in the order planned.
    pub fn rounds(&self) -> impl Iterator<Item = Round> {
        self.plans.iter().flat_map(|plan| &plan.rounds).copied()
    }

    /// The rounds of the latest command.
    pub fn latest(&self) -> &[Round] {
        self.plans.last().map_or(&[], |plan| &plan.rounds)
    }

    /// The rounds that a report is about unless others are asked for: the latest command's, of its first
    /// strategy.
    pub fn featured(&self) -> Vec<Round> {
        let strategy = self.latest().iter().map(|round| round.strategy).min();
        self.latest().iter().copied().filter(|round| Some(round.strategy) == strategy).collect()
    }

    /// The tests that `round` has run, in the order that they ended.
    pub fn records(&self, round: Round) -> &[Record] {
        self.records.get(&round).map_or(&[], Vec::as_slice)
    }

    /// Whether `round` has nothing left to do.
    pub fn is_complete(&self, round: Round) -> bool {
        match self.work(round) {
            Some(Work::Tests(tests)) => tests.is_empty(),
            Some(Work::Monkey { seconds, releases_made }) => seconds <= 0.0 && releases_made > 0,
            None => false,
        }
    }

    /// Whether `round` has run tests, and skipped them all.
    pub fn is_all_skipped(&self, round: Round) -> bool {
        let outcomes = self.records(round).iter().map(|record| record.outcome);
        outcomes.filter(|&outcome| outcome != Outcome::Interrupted).all_equal_value() == Ok(Outcome::Skipped)
    }

    /// The combined coverage of `rounds`, timed as if their tests had run one after another.
    pub fn coverage(&self, rounds: &[Round]) -> Coverage<'_> {
        let mut coverage = Coverage::new(&self.target);
        for &round in rounds {
            let sessions = self.sessions.iter().filter(|(plan, _)| self.plans[*plan].rounds.contains(&round));
            sessions.for_each(|(_, session)| coverage.add_session(session.clone()));
            for record in self.records(round) {
                let name =
                    if rounds.len() > 1 { format!("{} ({round})", record.test) } else { record.test.clone() };
                coverage.add_record(&name, record);
                if !coverage.sessions().iter().any(|session| session.serial == record.serial) {
                    coverage.add_session(Session::of_serial(&record.serial));
                }
            }
        }
        if !rounds.iter().all(|&round| self.is_complete(round)) {
            coverage.note("The run is not finished. `aeting run --resume` goes on with it.");
        } else if coverage.covered() == 0 {
            coverage.note("No changed method ran. Was the instrumented APK the one installed?");
        }
        coverage
    }

    /// A row for each finished round, as `aeting compare` reads them.
    pub fn rows(&self) -> Vec<Row> {
        let row = |round: Round| Row {
            app: self.target.package().to_owned(),
            changed_methods: Some(self.target.len() as u32),
            strategy: round.strategy.name().to_owned(),
            run: round.run.to_string(),
            covered: self.records(round).iter().flat_map(|record| &record.hits).unique_by(|hit| hit.0).count()
                as u32,
        };
        self.rounds().filter(|&round| self.is_complete(round)).map(row).collect()
    }

    /// The next `repeat` rounds of each strategy, interleaved so that a gradual change in the device affects all
    /// strategies equally. A Monkey round lasts as long as an AETing round, so one is added before it if there is none.
    pub(super) fn next_rounds(
        &self,
        strategies: &[Strategy],
        repeat: u32,
        settings: &Settings,
    ) -> Vec<Round> {
        let mut last: FxHashMap<_, _> = self
            .rounds()
            .map(|round| (round.strategy, round.run))
            .into_grouping_map()
            .max()
            .into_iter()
            .collect();
        let mut next = |strategy| Round {
            strategy,
            run: *last.entry(strategy).and_modify(|run| *run += 1).or_insert(1),
        };
        let mut rounds = Vec::new();
        for (_, &strategy) in (0..repeat).cartesian_product(strategies.iter().sorted().dedup().collect_vec())
        {
            let round = next(strategy);
            if strategy == Strategy::Monkey && settings.monkey_seconds.is_none() {
                let paced =
                    self.rounds().filter(|&round| self.is_complete(round)).chain(rounds.iter().copied());
                let planned = self.rounds().chain(rounds.iter().copied());
                let is = |wanted| move |round: &Round| round.strategy == wanted;
                if paced.filter(is(Strategy::Aeting)).count() <= planned.filter(is(Strategy::Monkey)).count()
                {
                    rounds.push(next(Strategy::Aeting));
                }
            }
            rounds.push(round);
        }
        rounds
    }

    pub(super) fn plan_of(&self, round: Round) -> Option<&Plan> {
        self.plans.iter().find(|plan| plan.rounds.contains(&round))
    }

    /// What is left of `round`. For a Monkey round this is unknown until the AETing round that sets its duration is
    /// over.
    pub(super) fn work(&self, round: Round) -> Option<Work> {
        let (plan, records) = (self.plan_of(round)?, self.records(round));
        if round.strategy != Strategy::Monkey {
            let over = records.iter().filter(|record| record.outcome != Outcome::Interrupted);
            let over: FxHashSet<_> = over.map(|record| &record.test).collect();
            return Some(Work::Tests(
                plan.tests.iter().filter(|test| !over.contains(test)).cloned().collect(),
            ));
        }
        let paced = || {
            let finished =
                self.rounds().filter(|&other| other.strategy == Strategy::Aeting && self.is_complete(other));
            finished.map(|other| self.seconds(other)).nth(round.run as usize - 1)
        };
        let seconds = plan.settings.monkey_seconds.or_else(paced)? - self.seconds(round);
        Some(Work::Monkey { releases_made: records.len(), seconds })
    }

    /// The time that `round` has taken, added up over its devices.
    pub fn seconds(&self, round: Round) -> f64 {
        self.records(round).iter().map(|record| record.seconds).sum()
    }
}
