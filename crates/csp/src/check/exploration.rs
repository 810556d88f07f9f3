//! Breadth-first search of a product, a level at a time. Between rounds it extends the leaves and the specification
//! as far as the search has reached, in an order that does not depend on the number of threads.

use indexmap::IndexSet;

use super::portfolio::Pace;
use super::product::{Finding, Lack, Product, TauMoves, Watch};
use super::profile::Recorder;
use super::reductions::Reductions;
use super::specification::Specification;
use super::{Counts, Options, Phase, Reduce, Symmetry, Technique};
use crate::compile::{Change, Compiler, Extent, Generator, Mode, System, Walk};
use crate::eval::{Result, TermId};
use crate::monitor::{Meter, Progress};
use crate::reduce::Observed;
use crate::search::{Any, Path, Search};
use crate::syntax::Assertion;
use crate::tuning::{
    COMPILER_WORK, CYCLE_CHECK_GROWTH, FIRST_CYCLE_CHECK, SPECULATION_INTERVAL, TRANSITIONS_PER_SPECULATION,
};
use crate::types::Script;

/// What every attempt at one assertion shares.
pub(super) struct Problem<'a> {
    pub(super) script: &'a Script,
    pub(super) assertion: &'a Assertion,
    pub(super) symmetry: Symmetry,
    pub(super) compiler: &'a mut Compiler,
    pub(super) specification: Specification,
    pub(super) mode: Mode,
    /// With the number of threads filled in.
    pub(super) options: &'a Options,
    pub(super) recorder: &'a mut Recorder,
    /// How far the latest search has got, which is reported if the check is stopped.
    pub(super) counts: Counts,
    /// What decided the check.
    pub(super) technique: Technique,
    /// What has made the problem easier, and is named if plain search decides it.
    pub(super) helped_by: Technique,
}

impl Problem<'_> {
    /// A meter with an allowance, for work beside the latest search.
    pub(super) fn meter(&self, allowance: u64) -> Meter {
        let (Counts { states, transitions, plies }, mut meter) =
            (self.counts, Meter::new(self.options.monitor.clone()));
        meter.set_progress(Progress::Searching { ply: plies, states, transitions });
        meter.allow(allowance);
        meter
    }

    /// The system of a process, if it is a complete network of several leaves with no `chase`.
    pub(super) fn reducible_system(&mut self, term: TermId) -> Result<Option<System>> {
        let system = System::new(self.compiler, term, self.mode, Extent::UNIT)?;
        Ok(system.complete().is_some_and(|it| it.leaves.len() > 1 && !it.is_chased()).then_some(system))
    }

    /// The specification's process, if it is too large to tabulate and is a network that reductions apply to.
    pub(super) fn specification_network(&mut self) -> Result<Option<Observed>> {
        let Some(term) = self.specification.untabulated() else { return Ok(None) };
        let system = self.reducible_system(term)?;
        Ok(system
            .as_ref()
            .and_then(System::complete)
            .map(|network| Observed::new(network, |event| event, &mut self.meter(u64::MAX)))
            .transpose()?)
    }

    /// A search that has only the initial state, of so many words.
    pub(super) fn start_search(&self, words: usize) -> Result<Search> {
        Ok(Search::new(&vec![0; words], self.options.threads, self.meter(u64::MAX))?
            .with_storage(self.options.limits.storage()))
    }
}

/// The end of a search.
pub(super) enum Answer {
    Holds,
    /// Walks to states that are bad, or round τ-cycles.
    Refuted(Vec<Walk>),
}

/// A search of one system in progress.
pub(super) struct Exploration {
    pub(super) system: System,
    watch: Watch,
    pub(super) reductions: Reductions,
    pub(super) pace: Pace,
    /// Whether a τ-cycle refutes the claim.
    pub(super) seeks_divergence: bool,
    /// How often the search has started again.
    pub(super) restarts: u32,
    search: Search,
    /// The version of the specification that the states refer to.
    version: u32,
    /// The bad states found so far, with their levels.
    bad: Vec<(Box<[u64]>, usize)>,
    next_cycle_check: u64,
    /// The transitions that have paid for work ahead on the specification, and with the plies, on the leaves.
    paid: u64,
    paid_leaves: (u64, u64),
}

impl Exploration {
    /// A search that has not yet expanded the initial state.
    pub(super) fn new(problem: &mut Problem, mut system: System) -> Result<Self> {
        system.update(problem.compiler, problem.specification.extent())?;
        let search = problem.start_search(system.generator.layout.words)?;
        let (watch, version) = (Watch::new(&problem.specification), problem.specification.version());
        let (next_cycle_check, seeks_divergence) =
            (FIRST_CYCLE_CHECK, problem.specification.model.sees_divergence());
        let mut exploration = Self {
            system,
            watch,
            reductions: Reductions::default(),
            pace: Pace::default(),
            seeks_divergence,
            restarts: 0,
            search,
            version,
            bad: Vec::new(),
            next_cycle_check,
            paid: 0,
            paid_leaves: (0, 0),
        };
        exploration.follow(problem, Change::Rules);
        Ok(exploration)
    }

    /// The size of the search so far.
    pub(super) fn counts(&self) -> Counts {
        Counts::of(&self.search)
    }

    /// The number of states in the level that is expanded next.
    pub(super) fn frontier(&self) -> u64 {
        self.search.frontier()
    }

    /// The states of the level that is expanded next, end to end and in no fixed order.
    pub(super) fn level(&self) -> &[u64] {
        self.search.current()
    }

    pub(super) fn product(&self) -> Product<'_> {
        Product { generator: &self.system.generator, watch: &self.watch }
    }

    /// About what the next level will cost.
    pub(super) fn next_work(&self) -> u64 {
        self.frontier().saturating_mul(self.pace.each)
    }

    /// Expands one level, or starts again if states have to be packed in a new way.
    pub(super) fn advance(&mut self, problem: &mut Problem) -> Result<Option<Answer>> {
        let (states, before, compiled) =
            (self.frontier(), self.search.transitions(), problem.compiler.work());
        let advanced = self.expand_level(problem);
        problem.counts = self.counts();
        let words = self.system.generator.layout.words as u64;
        let transitions = problem.counts.transitions.saturating_sub(before);
        let (moves, pruning) =
            (self.system.generator.move_work(transitions), self.reductions.take_work(words, transitions));
        let compiling = (problem.compiler.work() - compiled) * COMPILER_WORK;
        self.pace.book(
            states,
            problem.counts.plies,
            moves + states * self.system.generator.state_work() + pruning,
            compiling,
        );
        if let Ok(Some(Answer::Holds)) = advanced {
            problem.counts.plies += 1;
            let Counts { states, transitions, plies } = problem.counts;
            problem.options.monitor.observe(Progress::Searching { ply: plies - 1, states, transitions })?;
        }
        advanced
    }

    fn expand_level(&mut self, problem: &mut Problem) -> Result<Option<Answer>> {
        if self.search.transitions() - self.paid >= SPECULATION_INTERVAL {
            self.pay_specification(problem)?;
        }
        self.refresh(problem)?;
        if self.search.states() >= self.next_cycle_check && self.bad.is_empty() {
            self.next_cycle_check = self.search.states() * CYCLE_CHECK_GROWTH;
            if let Some(walk) = self.divergence(problem)? {
                return Ok(Some(Answer::Refuted(vec![walk])));
            }
        }
        // A pruner may count its work, which steers the portfolio, so every rank must see all that it does.
        if self.reductions.pruners.is_empty() {
            self.search.share_with(problem.options.limits.cluster.as_ref());
        }
        let mut pending = None;
        loop {
            let product = Product { generator: &self.system.generator, watch: &self.watch };
            self.search.expand(&self.reductions.wrap(product, product.generator), pending.as_deref())?;
            let states = pending.insert(self.search.take_pending());
            if states.is_empty() {
                break;
            }
            if self.extend(problem, states)? == Change::Layout {
                return Ok(None);
            }
        }
        let wanted = problem.options.counterexamples.max(1);
        let (bad, ply) = (self.search.take_bad(wanted - self.bad.len()), self.search.ply());
        self.bad
            .extend(bad.chunks_exact(self.system.generator.layout.words).map(|state| (state.into(), ply)));
        if self.bad.len() < wanted && self.search.advance() {
            return Ok(None);
        }
        let mut walks = self.walks_to_faults(problem)?;
        if walks.is_empty() {
            walks.extend(self.divergence(problem)?);
        }
        Ok(Some(if walks.is_empty() { Answer::Holds } else { Answer::Refuted(walks) }))
    }

    /// A shortest walk to each bad state that has been found so far.
    pub(super) fn walks_to_faults(&mut self, problem: &mut Problem) -> Result<Vec<Walk>> {
        let mut walks = Vec::new();
        for (state, ply) in std::mem::take(&mut self.bad) {
            let path = self.path(&state, ply)?;
            walks.push(self.walk(problem, &[path]));
        }
        Ok(walks)
    }

    /// Works out what some states lack.
    pub(super) fn extend(&mut self, problem: &mut Problem, states: &[u64]) -> Result<Change> {
        let outer = problem.recorder.enter(Phase::Extending);
        let (words, mut moves, mut lacks) =
            (self.system.generator.layout.words, problem.compiler.moves(), IndexSet::new());
        for state in states.chunks_exact(words) {
            moves.set_len(0);
            let examined = self.product().examine(Any(words), state, &mut moves);
            moves.may_work(words * (1 + moves.len()));
            moves.check()?;
            if let Err(finding) = examined
                && let Finding::Lacks(lack) = *finding
            {
                match lack {
                    Lack::Rows => self.system.demand(problem.compiler, state)?,
                    lack => drop(lacks.insert(lack)),
                }
            }
        }
        let Problem { compiler, specification, .. } = problem;
        let nodes =
            lacks.iter().filter_map(|lack| if let Lack::Node(node) = lack { Some(*node) } else { None });
        specification.expand(compiler, nodes.collect())?;
        for lack in lacks {
            if let Lack::Restriction(node, offer) = lack {
                let restricted = specification.restrict(compiler, node, &offer)?;
                self.watch.note_restriction(node, offer, restricted);
            }
        }
        let (transitions, plies) = (self.search.transitions(), self.search.ply() as u64);
        let (paid, paid_plies) = std::mem::replace(&mut self.paid_leaves, (transitions, plies));
        self.system.earn(transitions - paid, plies - paid_plies);
        self.system.speculate(compiler, (transitions - paid) / TRANSITIONS_PER_SPECULATION)?;
        self.pay_specification(problem)?;
        let change = self.refresh(problem)?;
        problem.recorder.enter(outer);
        Ok(change)
    }

    /// A complete specification can be minimised and packed tightly, so a long search pays towards that.
    fn pay_specification(&mut self, problem: &mut Problem) -> Result<()> {
        let paid = std::mem::replace(&mut self.paid, self.search.transitions());
        let outer = problem.recorder.enter(Phase::Extending);
        problem.specification.keep_up(problem.compiler, self.paid - paid)?;
        problem.recorder.enter(outer);
        Ok(())
    }

    /// Catches up with the machines and the specification, which other searches may have extended too.
    pub(super) fn refresh(&mut self, problem: &mut Problem) -> Result<Change> {
        // This may add nodes, so it comes before the states are packed.
        self.reductions.canonicalisers.iter_mut().try_for_each(|it| it.follow(problem))?;
        let (extent, version) = (problem.specification.extent(), problem.specification.version());
        let mut change = self.system.update(problem.compiler, extent)?;
        if version != self.version {
            self.system.repack(problem.compiler, extent)?;
            (self.watch, self.version, change) =
                (Watch::new(&problem.specification), version, Change::Layout);
        }
        if change == Change::Layout {
            // The old states go first, since the two searches may not fit in memory together.
            self.search = problem.start_search(self.system.generator.layout.words)?;
            self.reductions.pruners.retain(|pruner| pruner.survives_restart());
            (self.bad, self.next_cycle_check, self.paid, self.paid_leaves) =
                (Vec::new(), FIRST_CYCLE_CHECK, 0, (0, 0));
            self.restarts += 1;
        }
        if let Some(states) = self.system.known_states() {
            self.search.expect(states);
        }
        for canonicaliser in self.reductions.canonicalisers.iter_mut().filter(|_| change >= Change::Rules) {
            self.system.with_network(problem.compiler, |_, system, network| {
                canonicaliser.repack(network, &system.generator.layout)
            })?;
        }
        self.follow(problem, change);
        Ok(change)
    }

    fn follow(&mut self, problem: &mut Problem, change: Change) {
        let events = &self.system.generator.events;
        if change >= Change::Rules {
            problem.specification.meet(problem.compiler, events);
            self.watch.forget_rules();
        }
        let all = problem.options.reduce != Reduce::None && self.system.complete().is_some();
        self.watch.follow(&problem.specification, events, all);
    }

    fn path(&mut self, state: &[u64], ply: usize) -> Result<Path> {
        let product = Product { generator: &self.system.generator, watch: &self.watch };
        Ok(self.search.path(&self.reductions.wrap(product, product.generator), state, ply)?)
    }

    /// The walk along a path, and then round a cycle if there is a second.
    fn walk(&mut self, problem: &mut Problem, paths: &[Path]) -> Walk {
        self.system.with_network(problem.compiler, |_, system, network| {
            self.reductions.walk(Product { generator: &system.generator, watch: &self.watch }, network, paths)
        })
    }

    /// A walk round a τ-cycle among the states so far, if the model sees divergence and there is one.
    fn divergence(&mut self, problem: &mut Problem) -> Result<Option<Walk>> {
        if !self.seeks_divergence {
            return Ok(None);
        }
        let (suspects, generator) = self.system.with_network(problem.compiler, |_, system, network| {
            let suspects = network.suspects();
            let apart = network.priority.is_none() && suspects.contains(&true);
            let generator = apart.then(|| {
                Generator::new(&network.cyclic_part(&suspects), system.generator.layout.clone(), |rule| {
                    suspects[rule]
                })
            });
            (suspects, generator.transpose())
        });
        if !suspects.contains(&true) {
            return Ok(None);
        }
        let (generator, product) =
            (generator?, Product { generator: &self.system.generator, watch: &self.watch });
        let taus = TauMoves { product, generator: generator.as_ref(), suspects: &suspects };
        let Some((cycle, ply)) =
            self.search.cycle(&self.reductions.wrap(taus, product.generator).unpruned())?
        else {
            return Ok(None);
        };
        let stem = self.path(&cycle.states[0], ply)?;
        Ok(Some(self.walk(problem, &[stem, cycle])))
    }
}
