//! The space that a check of LTL searches: the states of a network, each paired with a state of the automaton.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::automaton::{Automaton, Successor};
use super::propositions::{Letter, Propositions};
use crate::check::reachability::Observer;
use crate::compile::{Compiler, Extent, Generator, System};
use crate::eval::{EventSetId, Result};
use crate::lts::{Lts, components};
use crate::monitor::Meter;
use crate::search::{Any, BATCH, Expansion, Moves, Space, Width};
use crate::syntax::Ltl;

/// What one state of the automaton does in the states of the network that enable the same sets of events.
#[derive(Clone)]
pub(super) struct Row {
    /// By the class of the rule that is taken.
    successors: Box<[SmallVec<[Successor; 2]>]>,
    /// Whether it accepts a run that ends there.
    accepts_end: bool,
}

/// The part of the automaton that the search has needed so far, for one set of rules.
#[derive(Clone, Default)]
pub(super) struct Table {
    /// The class of each rule. Those of one class are in the same sets of the formula.
    classes: Vec<u32>,
    /// For each class, those sets.
    masks: Vec<u64>,
    /// For each rule, whether it stands for an evaluation error. It is empty if none does.
    is_fault: Vec<bool>,
    /// The sets that the formula tests for being enabled.
    tested: u64,
    /// By the state of the automaton, its row where none of those is enabled, and its other rows.
    rows: Vec<(Option<Row>, FxHashMap<u64, Row>)>,
}

impl Table {
    #[inline(always)]
    fn enabled(&self, rules: &[u32]) -> u64 {
        let rules = if self.tested == 0 { &[] } else { rules };
        rules.iter().fold(0, |mask, &rule| mask | self.masks[self.classes[rule as usize] as usize])
            & self.tested
    }

    /// The row of a state of the automaton where these rules are enabled.
    #[inline(always)]
    pub(super) fn row(&self, node: usize, rules: &[u32]) -> Option<&Row> {
        let (plain, others) = self.rows.get(node)?;
        match self.enabled(rules) {
            0 => plain.as_ref(),
            enabled => others.get(&enabled),
        }
    }

    #[inline(always)]
    pub(super) fn successors<'a>(&self, row: &'a Row, rule: u32) -> &'a [Successor] {
        &row.successors[self.classes[rule as usize] as usize]
    }

    /// The table of just the transitions that can lie on a cycle which the automaton accepts.
    pub(super) fn accepting_part(&self) -> Self {
        let mut edges = Vec::new();
        for (node, (plain, others)) in self.rows.iter().enumerate() {
            let successors = plain.iter().chain(others.values()).flat_map(|row| &row.successors).flatten();
            edges.extend(successors.map(|&successor| (node, successor)));
        }
        let triples = edges.iter().map(|(node, successor)| (*node as u32, 0, successor.state as u32));
        let (numbers, mut postponed) =
            (components(&Lts::from_triples(triples), |_| true), FxHashMap::default());
        edges.retain(|(node, successor)| numbers[*node] == numbers[successor.state]);
        for (node, successor) in &edges {
            *postponed.entry(numbers[*node]).or_insert(u64::MAX) &= successor.postponed;
        }
        let mut part = Self { is_fault: Vec::new(), ..self.clone() };
        for (node, (plain, others)) in part.rows.iter_mut().enumerate() {
            if numbers.get(node).and_then(|number| postponed.get(number)) != Some(&0) {
                (*plain, *others) = Default::default();
            }
            for row in plain.iter_mut().chain(others.values_mut()) {
                row.accepts_end = false;
                row.successors
                    .iter_mut()
                    .for_each(|some| some.retain(|it| numbers[it.state] == numbers[node]));
            }
        }
        part
    }
}

/// A formula as the observer of a search.
pub(super) struct Tracker<'a> {
    ltl: &'a Ltl<EventSetId>,
    automaton: Automaton,
    meter: Meter,
    /// Whether an evaluation error may lie ahead, so that runs are followed even once the automaton has rejected them.
    may_err: bool,
    pub(super) propositions: Propositions,
    pub(super) table: Table,
}

impl<'a> Tracker<'a> {
    pub(super) fn new(ltl: &'a Ltl<EventSetId>, meter: Meter) -> Self {
        let (propositions, table) = Default::default();
        Self { ltl, automaton: Automaton::new(ltl), meter, may_err: true, propositions, table }
    }

    fn add_row(&mut self, node: usize, enabled: u64) -> Result<()> {
        let Self { automaton, meter, table, may_err, .. } = self;
        let mut successors =
            |taken, is_last| automaton.successors(node, Letter { taken, enabled, is_last }, meter);
        let accepts_end = enabled == 0 && !successors(0, true)?.is_empty();
        let mut successors: Box<[_]> =
            table.masks.iter().map(|&taken| successors(taken, false)).try_collect()?;
        for some in successors.iter_mut().filter(|some| some.is_empty() && *may_err) {
            some.push(automaton.rejecting());
        }
        table.rows.resize(table.rows.len().max(node + 1), Default::default());
        match (Row { successors, accepts_end }, &mut table.rows[node]) {
            (row, (plain, _)) if enabled == 0 => *plain = Some(row),
            (row, (_, others)) => drop(others.insert(enabled, row)),
        }
        Ok(())
    }
}

impl Observer for Tracker<'_> {
    fn space<'a>(&'a self, system: &'a System) -> impl Space {
        Product { generator: &system.generator, table: &self.table }
    }

    fn extent(&self) -> Extent {
        Extent { values: self.automaton.state_count(), growing: true }
    }

    fn follow(&mut self, compiler: &Compiler, system: &System) -> Result<()> {
        let (evaluator, events) = (&compiler.evaluator, &system.generator.events);
        self.propositions = Propositions::new(self.ltl, evaluator, events);
        let mut masks = indexmap::IndexSet::new();
        let classes =
            events.iter().map(|&event| masks.insert_full(self.propositions.mask([event])).0 as u32).collect();
        let mut is_fault = events.iter().map(|&event| evaluator.fault_of(event).is_some()).collect_vec();
        is_fault.truncate(if is_fault.contains(&true) { events.len() } else { 0 });
        self.may_err = !is_fault.is_empty() || system.complete().is_none();
        let old = std::mem::take(&mut self.table);
        self.table = Table {
            classes,
            masks: masks.into_iter().collect(),
            is_fault,
            tested: self.automaton.tested,
            rows: Vec::new(),
        };
        // The states that have been expanded must keep their rows, for the search for cycles.
        for (node, (plain, others)) in old.rows.iter().enumerate() {
            let known = plain.iter().map(|_| 0).chain(others.keys().copied().sorted());
            known.into_iter().try_for_each(|enabled| self.add_row(node, enabled))?;
        }
        Ok(())
    }

    fn extend(&mut self, _: &mut Compiler, system: &System, state: &[u64], moves: &Moves) -> Result<()> {
        let node = system.generator.layout.observer.get(Any(state.len()), state);
        if self.table.row(node, moves.labels(0)).is_none() {
            self.add_row(node, self.table.enabled(moves.labels(0)))?;
        }
        Ok(())
    }
}

/// A state is bad if it has an evaluation error, or if an accepted run ends in it.
pub(super) struct Product<'a> {
    pub(super) generator: &'a Generator,
    pub(super) table: &'a Table,
}

impl Product<'_> {
    #[inline(always)]
    pub(super) fn node(&self, width: impl Width, state: &[u64]) -> usize {
        self.generator.layout.observer.get(width, state)
    }

    /// The row for a state with these rules, if its moves are to be followed.
    #[inline(always)]
    fn judge(&self, node: usize, rules: &[u32]) -> Result<&Row, Expansion> {
        let (table, row) = (self.table, self.table.row(node, rules).ok_or(Expansion::Pending)?);
        let has_fault = !table.is_fault.is_empty() && rules.iter().any(|&rule| table.is_fault[rule as usize]);
        if has_fault || rules.is_empty() && row.accepts_end { Err(Expansion::Bad) } else { Ok(row) }
    }

    /// Replaces each move from the `from`th on by one for each transition of the automaton. `source` gives the state of
    /// the automaton, and its row, for the move of each index.
    #[inline(always)]
    fn pair<'r>(
        &self,
        width: impl Width,
        moves: &mut Moves,
        from: usize,
        source: impl Fn(usize) -> (usize, &'r Row),
    ) {
        let (field, mut index) = (self.generator.layout.observer, 0);
        let mut copies = moves.spare_moves.take().unwrap_or_default();
        copies.set_len(0);
        moves.retain(
            width,
            from,
            #[inline(always)]
            |rule, target| {
                let (mut node, row) = source(index);
                index += 1;
                let successors = self.table.successors(row, rule);
                for (nth, successor) in successors.iter().enumerate() {
                    if nth > 0 {
                        copies.push(width, rule, target);
                    }
                    field.add(width, target, successor.state as i32 - node as i32);
                    node = successor.state;
                }
                !successors.is_empty()
            },
        );
        copies.iter(width).for_each(|(rule, target)| moves.push(width, rule, target));
        moves.spare_moves = Some(copies);
    }
}

impl Space for Product<'_> {
    #[inline(always)]
    fn expand<W: Width>(&self, width: W, state: &[u64], moves: &mut Moves) -> Expansion {
        let (node, from) = (self.node(width, state), moves.len());
        if !self.generator.expand(width, state, moves) {
            return Expansion::Pending;
        }
        match self.judge(node, moves.labels(from)) {
            Ok(row) => self.pair(width, moves, from, |_| (node, row)),
            Err(expansion) => return expansion,
        }
        Expansion::Done
    }

    #[inline(always)]
    fn expand_all<W: Width>(&self, width: W, states: &[u64], moves: &mut Moves) -> bool {
        if !self.generator.takes_batches::<W>() {
            return false;
        }
        self.generator.expand_all(width, states, moves);
        let (mut sources, mut from) = (SmallVec::<[_; BATCH]>::new(), 0);
        for (state, &end) in states.chunks_exact(width.words()).zip(&moves.ends) {
            let node = self.node(width, state);
            let Ok(row) = self.judge(node, &moves.labels(0)[from..end as usize]) else { return false };
            sources.push((node, row));
            from = end as usize;
        }
        let (origins, sources) = (std::mem::take(&mut moves.origins), &sources[..]);
        self.pair(width, moves, 0, |index| sources[origins[index].state()]);
        moves.origins = origins;
        true
    }
}

/// The moves of a product whose table is an [accepting part](Table::accepting_part). A state with no row has none.
pub(super) struct Accepting<'a>(pub(super) Product<'a>);

impl Space for Accepting<'_> {
    #[inline(always)]
    fn expand<W: Width>(&self, width: W, state: &[u64], moves: &mut Moves) -> Expansion {
        let (from, rows) = (moves.len(), self.0.table.rows.get(self.0.node(width, state)));
        if rows.is_some_and(|(plain, others)| plain.is_some() || !others.is_empty())
            && self.0.expand(width, state, moves) != Expansion::Done
        {
            moves.set_len(from);
        }
        Expansion::Done
    }

    #[inline(always)]
    fn expand_all<W: Width>(&self, width: W, states: &[u64], moves: &mut Moves) -> bool {
        self.0.expand_all(width, states, moves)
    }
}
