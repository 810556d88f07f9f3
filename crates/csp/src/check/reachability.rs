//! Plain parallel search of a system under an observer other than a specification: a formula, or a record of coverage.

use super::{Counts, Options};
use crate::compile::{Change, Compiler, Extent, System};
use crate::eval::Result;
use crate::monitor::Meter;
use crate::search::{Moves, Search, Space};

/// What turns the moves of a system into a space, and learns as the search goes.
pub(super) trait Observer {
    /// The space. A state for which the system or the observer lacks something is pending.
    fn space<'a>(&'a self, system: &'a System) -> impl Space;

    /// The values that it keeps in the observer's field of a state.
    fn extent(&self) -> Extent;

    /// Takes in the rules of the system, which are new.
    fn follow(&mut self, compiler: &Compiler, system: &System) -> Result<()>;

    /// Works out what it lacks for a state that has these moves.
    fn extend(
        &mut self,
        compiler: &mut Compiler,
        system: &System,
        state: &[u64],
        moves: &Moves,
    ) -> Result<()>;
}

/// What expanding a level showed.
pub(super) enum Level {
    /// There is another.
    More,
    /// There are no more states.
    Last,
    /// It has a state that is sought.
    Bad(Vec<u64>),
}

/// A search in progress.
pub(super) struct Reachability<'a, O> {
    pub(super) system: System,
    pub(super) observer: O,
    pub(super) search: Search,
    options: &'a Options,
    /// The transitions that have paid for work ahead on the leaves.
    paid: u64,
}

impl<'a, O: Observer> Reachability<'a, O> {
    pub(super) fn new(
        compiler: &mut Compiler,
        mut system: System,
        mut observer: O,
        options: &'a Options,
    ) -> Result<Self> {
        system.update(compiler, observer.extent())?;
        observer.follow(compiler, &system)?;
        let search = start(&system, options)?;
        Ok(Self { system, observer, search, options, paid: 0 })
    }

    pub(super) fn counts(&self) -> Counts {
        Counts::of(&self.search)
    }

    /// Expands one level, or starts again if states have to be packed in a new way.
    pub(super) fn advance(&mut self, compiler: &mut Compiler) -> Result<Level> {
        let mut pending = None;
        loop {
            self.search.expand(&self.observer.space(&self.system), pending.as_deref())?;
            let states = pending.insert(self.search.take_pending());
            if states.is_empty() {
                break;
            }
            if self.extend(compiler, states)? == Change::Layout {
                (self.search, self.paid) = (start(&self.system, self.options)?, 0);
                return Ok(Level::More);
            }
        }
        Ok(match self.search.take_bad(1) {
            bad if !bad.is_empty() => Level::Bad(bad),
            _ if self.search.advance() => Level::More,
            _ => Level::Last,
        })
    }

    fn extend(&mut self, compiler: &mut Compiler, states: &[u64]) -> Result<Change> {
        let Self { system, observer, search, paid, .. } = self;
        let mut moves = compiler.moves();
        for state in states.chunks_exact(system.generator.layout.words) {
            moves.set_len(0);
            let has_rows = system.generator.expand_apart(state, &mut moves);
            moves.may_work(state.len() * (1 + moves.len()));
            moves.check()?;
            if has_rows {
                observer.extend(compiler, system, state, &moves)
            } else {
                system.demand(compiler, state)
            }?;
        }
        system.earn(search.transitions() - std::mem::replace(paid, search.transitions()), 1);
        let mut most = Change::Rows;
        // Following new rules can give the observer more values than its field holds.
        while let change @ (Change::Rules | Change::Layout) = system.update(compiler, observer.extent())? {
            observer.follow(compiler, system)?;
            most = most.max(change);
        }
        Ok(most)
    }
}

fn start(system: &System, options: &Options) -> Result<Search> {
    let (initial, meter) = (vec![0; system.generator.layout.words], Meter::new(options.monitor.clone()));
    Ok(Search::new(&initial, options.threads, meter)?.with_storage(options.limits.storage()))
}
