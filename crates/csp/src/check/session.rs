//! A loaded script, with the values and machines that have been worked out so far.

mod places;
mod walking;

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use self::walking::{Cause, Standing};
use super::assertion::Check;
use super::explain::Names;
use super::{Coverage, Event, Options, Outcome, Verdict};
use crate::compile::{Compiler, Mode};
use crate::eval::{self, TermId};
use crate::limits::{Guard, Limits, memory};
use crate::model::Model;
use crate::monitor::{Monitor, Progress, Stop, Unlimited};
use crate::search::available_threads;
use crate::syntax::{Assertion, Diagnostics, ExprId, Property};
use crate::types::{Expected, Script};
use crate::value::Value;

/// What a process is compiled for when it is walked by hand.
const WALKING: Mode = Mode::new(Model::FailuresDivergences, false);

/// Why a session could not answer.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The text is wrong, or evaluating it failed.
    #[error(transparent)]
    Script(#[from] Diagnostics),
    /// The monitor stopped the work.
    #[error(transparent)]
    Stopped(#[from] Stop),
}

/// A state of a process, which has meaning only in the session that gave it. Equal states are equal, even if they were
/// reached under different names.
#[derive(Clone, Copy, Debug, Eq)]
pub struct State {
    term: TermId,
    written: TermId,
}

impl PartialEq for State {
    fn eq(&self, other: &Self) -> bool {
        self.term == other.term
    }
}

impl std::hash::Hash for State {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.term.hash(hasher);
    }
}

/// A script to ask questions of. It stays on the thread that made it, and its searches start their own threads.
///
/// ```
/// use aeting::check::{Options, Session, Verdict};
///
/// let script = "channel a, b\nP = a -> b -> STOP\nassert P :[deadlock free]";
/// let outcome = Session::from_source("example.csp", script)?.check(0, &Options::default());
/// assert_eq!(outcome.verdict, Verdict::Failed);
/// assert!(outcome.counterexamples[0].trace().map(|event| event.name()).eq(["a", "b"]));
/// # Ok::<(), aeting::syntax::Diagnostics>(())
/// ```
pub struct Session {
    script: Script,
    compiler: Compiler,
    names: Names,
    /// The call that each state was started as, or that names it without arguments. A network that comes back to its
    /// first state does so by no call, and takes its name from here.
    calls: FxHashMap<TermId, TermId>,
    monitor: Arc<dyn Monitor>,
}

impl Session {
    /// A session over a script that has been loaded.
    pub fn new(script: Script) -> Self {
        let (names, calls) = Default::default();
        let mut session =
            Self { script, compiler: Compiler::new(), names, calls, monitor: Arc::new(Unlimited) };
        session.limit(&Limits::default(), "");
        session
    }

    /// Loads a file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Diagnostics> {
        Script::load(path.as_ref(), &[]).map(Self::new)
    }

    /// Loads a text as if it were the file `name`.
    pub fn from_source(name: &str, text: &str) -> Result<Self, Diagnostics> {
        Script::from_text(name, text, &[]).map(Self::new)
    }

    /// The script, with its assertions, print statements and sources.
    pub fn script(&self) -> &Script {
        &self.script
    }

    /// The script, to add assertions and definitions to, or to ask for types.
    pub fn script_mut(&mut self) -> &mut Script {
        &mut self.script
    }

    /// Sets the monitor of everything but checks, which have their own.
    pub fn set_monitor(&mut self, monitor: Arc<dyn Monitor>) {
        self.compiler.set_monitor(Arc::clone(&monitor));
        self.monitor = monitor;
    }

    /// Holds everything but checks to these limits, whose clock starts now. Progress is reported under `task`.
    pub fn limit(&mut self, limits: &Limits, task: &str) -> &mut Self {
        self.set_monitor(limits.guard(task));
        self
    }

    /// Sets how many states of a component are tabulated before a search reaches them. With few, small tests take
    /// the paths that large scripts take.
    #[doc(hidden)]
    pub fn set_eager_states(&mut self, states: usize) {
        self.compiler.eager_states = states.max(1);
        let haste = self.compiler.haste();
        self.compiler.evaluator.set_haste(haste);
    }

    /// Checks the script's assertion of this index, from 0.
    ///
    /// # Panics
    ///
    /// If the script has no such assertion.
    pub fn check(&mut self, index: usize, options: &Options) -> Outcome {
        let assertion = self.script.assertions()[index].clone();
        self.check_assertion(&assertion, options)
    }

    /// Checks an assertion given as text, with or without `assert`.
    pub fn check_text(&mut self, text: &str, options: &Options) -> Result<Outcome, Diagnostics> {
        let assertion = self.script.add_assertion(text)?;
        Ok(self.check_assertion(&assertion, options))
    }

    /// Checks an assertion of this session's script.
    pub fn check_assertion(&mut self, assertion: &Assertion, options: &Options) -> Outcome {
        self.check_under(options.limits.guard(&assertion.text), assertion, options)
    }

    /// Checks an assertion, and then clears the session if it holds memory that the next check may need. The
    /// guard tells how much memory was used.
    #[doc(hidden)]
    pub fn check_and_make_room(&mut self, assertion: &Assertion, options: &Options) -> (Outcome, Arc<Guard>) {
        let guard = options.limits.guard(&assertion.text);
        let outcome = self.check_under(Arc::clone(&guard), assertion, options);
        if matches!(outcome.verdict, Verdict::Undecided(_)) || guard.memory_is_short() {
            self.clear();
        }
        (outcome, guard)
    }

    fn check_under(&mut self, guard: Arc<Guard>, assertion: &Assertion, options: &Options) -> Outcome {
        let options = &guarded(options, guard);
        let Self { script, compiler, names, .. } = self;
        compiler.set_monitor(Arc::clone(&options.monitor));
        compiler.team.resize(options.threads);
        let mut outcome = Check { script, assertion, options, compiler, names }.run();
        for counterexample in &mut outcome.counterexamples {
            places::locate(&self.script, counterexample);
            if let Property::Refines(specification) = assertion.property {
                self.follow_specification(specification, counterexample);
            }
        }
        self.compiler.set_monitor(Arc::clone(&self.monitor));
        outcome
    }

    /// What the processes of some of the script's assertions reach. The limits apply to each process.
    ///
    /// ```
    /// use aeting::check::{Options, Session};
    ///
    /// let script = "channel a, b\nP = a -> P [] b -> P\nassert P [| {b} |] STOP :[deadlock free]";
    /// let session = Session::from_source("example.csp", script)?;
    /// let coverage = session.coverage(session.script().assertions(), &Options::default());
    /// assert!(coverage.gaps().map(|gap| session.script().sources().text(gap.span)).eq(["b -> P"]));
    /// # Ok::<(), aeting::syntax::Diagnostics>(())
    /// ```
    pub fn coverage(&self, assertions: &[Assertion], options: &Options) -> Coverage {
        let mut compiler = Compiler::new();
        compiler.eager_states = self.compiler.eager_states;
        super::coverage::measure(compiler, &self.script, assertions, |task| {
            guarded(options, options.limits.guard(task))
        })
    }

    /// Frees every value and machine that has been worked out. States and events from before lose their meaning.
    pub fn clear(&mut self) {
        let monitor = Arc::clone(&self.monitor);
        *self = Self::new(self.script.clone());
        self.set_monitor(monitor);
        memory::release();
    }

    /// The value of an expression, as a script would write it.
    pub fn evaluate(&mut self, text: &str) -> Result<String, Error> {
        let expr = self.script.add_expression(text, Expected::Any)?;
        self.compiler.evaluator.show(&self.script, expr).map_err(|error| self.error(&error))
    }

    /// The value of an expression, as data.
    pub fn value(&mut self, text: &str) -> Result<Value, Error> {
        let expr = self.script.add_expression(text, Expected::Any)?;
        self.compiler.evaluator.export(&self.script, expr).map_err(|error| self.error(&error))
    }

    /// The value of the script's `print` statement of this index.
    pub fn print(&mut self, index: usize) -> Result<String, Error> {
        let expr = self.script.prints()[index].value.clone().map_err(eval::Error::from);
        expr.and_then(|expr| self.compiler.evaluator.show(&self.script, expr))
            .map_err(|error| self.error(&error))
    }

    /// The initial state of a process given as text.
    pub fn process(&mut self, text: &str) -> Result<State, Error> {
        let expr = self.script.add_expression(text, Expected::Process)?;
        self.state_of(expr)
    }

    /// The initial state of a process of this session's script, such as that of an assertion.
    pub fn state_of(&mut self, process: ExprId) -> Result<State, Error> {
        let term = self.compiler.evaluator.process(&self.script, process);
        let state = term.and_then(|term| self.state(term)).map_err(|error| self.error(&error))?;
        self.calls.insert(state.term, state.written);
        Ok(state)
    }

    /// The transitions of a state: τ first, then in the order of the events' values.
    pub fn transitions(&mut self, state: State) -> Result<Vec<(Event, State)>, Error> {
        self.step(state).map_err(|error| self.error(&error))
    }

    /// The name under which a state was reached, such as `Phil(3)`, if it has one.
    pub fn state_name(&mut self, state: State) -> Option<String> {
        let name = |written| self.compiler.evaluator.state_name(written);
        name(state.written).or_else(|| name(*self.calls.get(&state.term)?))
    }

    fn step(&mut self, state: State) -> eval::Result<Vec<(Event, State)>> {
        let mut row = Vec::new();
        for &(event, target) in self.compiler.step(state.term, WALKING)?.iter() {
            if let Some(fault) = self.compiler.evaluator.fault_of(event) {
                return Err(fault.clone());
            }
            row.push((event, self.state(target)?));
        }
        self.compiler.evaluator.sort_by_event(&mut row, |(event, _)| event)?;
        for same in row.chunk_by_mut(|a, b| a.0 == b.0) {
            self.compiler.sort_by_term(same, |(_, state)| state.written)?;
        }
        let evaluator = &mut self.compiler.evaluator;
        let name =
            |(event, target)| evaluator.steps(8).map(|()| (self.names.event(evaluator, event), target));
        itertools::Itertools::unique(row.into_iter()).map(name).collect()
    }

    fn state(&mut self, written: TermId) -> eval::Result<State> {
        let term = self.compiler.settle(written)?;
        if self.compiler.evaluator.is_constant(written) {
            self.calls.entry(term).or_insert(written);
        }
        Ok(State { term, written })
    }

    fn error(&self, error: &eval::Error) -> Error {
        match error.cause() {
            Ok(fault) => {
                Diagnostics { errors: vec![fault.clone()], sources: self.script.sources().clone() }.into()
            }
            Err(stopped) => stopped.clone().into(),
        }
    }
}

/// The options of one task, with the number of threads filled in and the guard of its limits.
fn guarded(options: &Options, guard: Arc<Guard>) -> Options {
    let threads = if options.threads == 0 { available_threads() } else { options.threads };
    options
        .clone()
        .with_threads(threads)
        .with_monitor(Arc::new(Guarded { guard, monitor: Arc::clone(&options.monitor) }))
}

/// The monitor of a check: its limits, and then the caller's own monitor.
struct Guarded {
    guard: Arc<Guard>,
    monitor: Arc<dyn Monitor>,
}

impl Monitor for Guarded {
    fn observe(&self, progress: Progress<'_>) -> Result<(), Stop> {
        self.guard.observe(progress)?;
        self.monitor.observe(progress)
    }

    fn reserve(&self, bytes: usize) -> Result<(), Stop> {
        self.guard.reserve(bytes)?;
        self.monitor.reserve(bytes)
    }
}
