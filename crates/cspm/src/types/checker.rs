//! The state of inference, and the order in which definitions are taken.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashSet;

use super::class::Classes;
use super::table::{Extent, Solved, Table, Type, TypeId};
use crate::syntax::{Class, Code, Definition, Diagnostic, MAX_ERRORS, Outline, Program, Span, SymbolId};

/// The budget of inference steps for any text, and the further steps allowed for each expression.
const FUEL: (usize, usize) = (10_000_000, 200);

/// How far inference has come with a symbol.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Progress {
    #[default]
    Unseen,
    /// It is in the current group of definitions, and has not been checked yet.
    Queued,
    /// It is in a `let`, and is checked when it is first used.
    Deferred,
    Started,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Slot {
    pub ty: TypeId,
    /// Whether the type has generic variables.
    pub generic: bool,
    pub progress: Progress,
}

/// What is known of a program's types.
#[derive(Clone, Debug, Default)]
pub(super) struct Knowledge {
    pub table: Table,
    pub slots: Vec<Slot>,
    /// The datatypes that have been found to have equality.
    comparable: FxHashSet<SymbolId>,
}

pub(super) struct Checker<'a> {
    pub program: &'a Program,
    pub table: &'a mut Table,
    pub slots: &'a mut [Slot],
    comparable: &'a mut FxHashSet<SymbolId>,
    pub errors: Vec<Diagnostic>,
    /// The outermost definition that is being checked.
    pub owner: Option<SymbolId>,
}

impl Knowledge {
    /// Infers the types of newly resolved definitions, runs `job`, and gives every error of the new text.
    pub fn check<T>(
        &mut self,
        program: &Program,
        outline: Outline,
        job: impl FnOnce(&mut Checker) -> T,
    ) -> (T, Vec<Diagnostic>) {
        self.slots.resize(program.symbol_count(), Slot::default());
        self.table.fuel = FUEL.0 + FUEL.1 * program.expr_count();
        for &symbol in &outline.unknown {
            self.slots[symbol.index()].progress = Progress::Started;
        }
        let Self { table, slots, comparable } = self;
        let mut checker = Checker { program, table, slots, comparable, errors: outline.errors, owner: None };
        checker.definitions(&outline.definitions, &outline.uses);
        let result = job(&mut checker);
        checker.check_equalities();
        if checker.errors.is_empty() {
            outline.definitions.iter().for_each(|&symbol| checker.check_fields_are_known(symbol));
        }
        (result, checker.errors)
    }
}

impl Checker<'_> {
    fn definitions(&mut self, symbols: &[SymbolId], uses: &[(SymbolId, SymbolId)]) {
        let (Some(first), Some(last)) = (symbols.first(), symbols.last()) else { return };
        let count = last.index() + 1 - first.index();
        let mut graph = DiGraph::<(), ()>::with_capacity(count, uses.len());
        (0..count).for_each(|_| _ = graph.add_node(()));
        let node = |symbol: SymbolId| {
            (first..=last).contains(&&symbol).then(|| NodeIndex::new(symbol.index() - first.index()))
        };
        graph.extend_with_edges(uses.iter().filter_map(|&(user, used)| node(user).zip(node(used))));
        let mut group = Vec::new();
        for nodes in kosaraju_scc(&graph) {
            group.clear();
            group.extend(nodes.iter().map(|node| SymbolId::new(first.index() + node.index())));
            group.retain(|symbol| self.slots[symbol.index()].progress == Progress::Unseen);
            // Channels and constructors come first, so that the dots in the others can be read.
            group.sort_unstable_by_key(|&symbol| (!self.has_fields(symbol), symbol));
            self.group(&group);
        }
        self.owner = None;
    }

    fn has_fields(&self, symbol: SymbolId) -> bool {
        matches!(self.program[symbol].definition, Definition::Channel(_) | Definition::Constructor(..))
    }

    /// Infers mutually recursive definitions.
    fn group(&mut self, symbols: &[SymbolId]) {
        for &symbol in symbols {
            self.begin(symbol, Progress::Queued);
            if self.has_fields(symbol) || matches!(self.program[symbol].definition, Definition::Variable) {
                self.table
                    .replace(self.slots[symbol.index()].ty, Type::Variable(Classes::NONE, Extent::Script));
            }
        }
        for &symbol in symbols {
            self.owner = Some(symbol);
            self.define(symbol);
        }
        for &symbol in symbols {
            let generalised = self.table.generalise(self.slots[symbol.index()].ty);
            self.slots[symbol.index()].generic =
                self.settle(generalised, self.program[symbol].span).unwrap_or(true);
        }
    }

    /// The type of a use of a symbol.
    #[inline]
    pub fn type_of_use(&mut self, symbol: SymbolId, span: Span) -> TypeId {
        if self.slots[symbol.index()].progress == Progress::Deferred && !self.slots[symbol.index()].generic {
            self.define(symbol);
        }
        match self.slots[symbol.index()] {
            Slot { ty, generic: false, .. } => ty,
            Slot { ty, .. } => {
                let copy = self.table.instantiate(ty);
                self.settle(copy, span).unwrap_or(TypeId::UNKNOWN)
            }
        }
    }

    /// Checks that the fields of every compared datatype have equality. Until now they may not have been known.
    fn check_equalities(&mut self) {
        let errors = self.errors.len();
        let mut tried = Vec::new();
        while let Some((datatype, span)) = self.table.compared.pop() {
            let Definition::Datatype(constructors) = &self.program[datatype].definition else { continue };
            if !self.comparable.insert(datatype) {
                continue;
            }
            tried.push(datatype);
            self.table.place = span;
            for &constructor in constructors {
                if self.table.require(Class::Eq, self.slots[constructor.index()].ty).is_err() {
                    let (datatype, constructor) =
                        (&self.program[datatype].name, &self.program[constructor].name);
                    let error = Diagnostic::new(
                        Code::Constraint,
                        span,
                        format!("values of `{datatype}` cannot be compared"),
                    );
                    self.report(
                        error.note(format!("a field of `{constructor}` holds a process or a function")),
                    );
                }
            }
        }
        if self.errors.len() > errors {
            tried.iter().for_each(|datatype| _ = self.comparable.remove(datatype));
        }
    }

    fn check_fields_are_known(&mut self, symbol: SymbolId) {
        let entry = &self.program[symbol];
        if !entry.global || !self.has_fields(symbol) {
            return;
        }
        let mut open = false;
        _ = self.table.each_variable(self.slots[symbol.index()].ty, &mut |_, _, _| {
            open = true;
            Ok(())
        });
        if open {
            let error = Diagnostic::new(
                Code::Type,
                entry.span,
                format!("the type of a field of `{}` is not known", entry.name),
            );
            self.report(
                error.note(
                    "an empty set does not say what it is a set of: write `{1..0}`, or add an annotation",
                ),
            );
        }
    }

    /// Reports the clash, if there is one, of what is written at `span`.
    #[inline]
    pub fn settle<T>(&mut self, outcome: Solved<T>, span: Span) -> Option<T> {
        outcome.map_err(|clash| self.report_clash(clash, None, span)).ok()
    }

    pub fn has_given_up(&self) -> bool {
        self.errors.len() >= MAX_ERRORS
    }

    pub fn report(&mut self, mut error: Diagnostic) {
        // The copies of a module repeat its errors.
        if self.has_given_up() || self.errors.iter().any(|earlier| earlier.span == error.span) {
            return;
        }
        if let Some(owner) =
            self.owner.map(|owner| &self.program[owner].name).filter(|name| name.contains(':'))
        {
            error = error.note(format!("in the definition of `{owner}`"));
        }
        self.errors.push(error);
    }
}
