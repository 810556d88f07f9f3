//! Which definitions, branches and events of a script the processes of its assertions reach.
//!
//! Each process is compiled again with nothing merged or minimised, and is searched with no reduction.

mod firing;
mod points;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use self::firing::Firing;
use super::assertion::side;
use super::explain::{Names, order};
use super::reachability::{Level, Reachability};
use super::{Event, Options};
use crate::compile::{Compiler, Entered, Extent, Mode, System};
use crate::eval::{Result, TermId};
use crate::ids::EventId;
use crate::model::Model;
use crate::monitor::Stop;
use crate::syntax::{Assertion, Property, Span};
use crate::text::units::counted;
use crate::tuning::COVERAGE_WORDS;
use crate::types::Script;

/// The events of a channel are listed if it has no more than this.
const MOST_EVENTS: u64 = 1 << 16;

/// What the processes of some assertions reach.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Coverage {
    /// In the order of the text, each before those inside it.
    pub points: Vec<Point>,
    /// Every channel, in the order of the declarations.
    pub channels: Vec<ChannelCoverage>,
    /// The processes whose search stopped early, each with the reason. They may reach more than is recorded.
    pub unfinished: Vec<(String, String)>,
}

/// A place in a script that a process can reach.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Point {
    /// What is there.
    pub kind: PointKind,
    /// All its text.
    pub span: Span,
    /// Whether some process enters it, or for a prefix, performs it.
    pub is_reached: bool,
}

/// What a [`Point`] is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum PointKind {
    /// The definition of the process of this name.
    Definition(String),
    /// A process that may never start though what is around it does: a clause, a side of `if`, what follows `&` or `;`.
    Branch,
    /// `event -> process`.
    Prefix,
}

/// The events of one channel that happen. An event that is hidden or renamed happens too.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ChannelCoverage {
    /// Its name.
    pub name: String,
    /// Where it is declared.
    pub span: Span,
    /// How many of its events happen.
    pub happened: usize,
    /// Those that never do, in order. It is `None` if none happens, or the channel has too many to list.
    pub missing: Option<Vec<Event>>,
}

impl Coverage {
    /// The points that are not reached, apart from those inside another such point.
    pub fn gaps(&self) -> impl Iterator<Item = &Point> {
        let mut around = Span::NONE;
        self.points.iter().filter(move |point| {
            let is_gap = !point.is_reached && !around.contains(point.span);
            around = if is_gap { point.span } else { around };
            is_gap
        })
    }
}

/// The compiler must be new. `limited` gives the options of each search, with the name of its task.
pub(super) fn measure(
    mut compiler: Compiler,
    script: &Script,
    assertions: &[Assertion],
    limited: impl Fn(&str) -> Options,
) -> Coverage {
    let (points, mut coverage) = (points::points(script), Coverage::default());
    compiler.evaluator.mark(points.iter().map(|point| point.2));
    let (mut expressions, mut events, mut done) =
        (FxHashSet::default(), FxHashSet::default(), FxHashSet::default());
    let checked = assertions.iter().map(|assertion| (assertion.process, assertion.tau_priority, true));
    // A specification's events are only what may happen.
    let specifications = assertions.iter().filter_map(|assertion| match assertion.property {
        Property::Refines(specification) => Some((specification, assertion.tau_priority, false)),
        _ => None,
    });
    for (process, low, is_checked) in checked.chain(specifications) {
        let name = script.sources().text(script.span(process)).split_whitespace().join(" ");
        let (options, mut entered) = (limited(&format!("the coverage of {name}")), Entered::default());
        compiler.set_monitor(options.monitor.clone());
        let searched = match side(&mut compiler.evaluator, script, process, low) {
            Ok(term) if !done.insert(term) => continue,
            term => term.and_then(|term| search(&mut compiler, term, &mut entered, &options)),
        };
        let searched = searched.and(entered.finish(&mut compiler));
        // An evaluation error hides whatever else its state could do.
        let fault = compiler.evaluator.first_fault(entered.events.iter().copied().sorted());
        if let Some(error) = searched.as_ref().err().or(fault) {
            let why =
                error.cause().map_or_else(|stop| stop.reason().to_owned(), |fault| fault.message.clone());
            coverage.unfinished.push((name, why));
        }
        expressions.extend(entered.expressions);
        events.extend(entered.events.into_iter().filter(|_| is_checked));
    }
    let mut places = BTreeMap::<_, bool>::new();
    for (span, kind, expr) in points {
        let (file, bytes) = script.sources().range(span).unwrap_or_default();
        let file = script.sources().files().position(|(name, _)| name == file);
        *places.entry((file, bytes.start, Reverse(bytes.end), kind, span)).or_default() |=
            expressions.contains(&expr);
    }
    coverage.points =
        places.into_iter().map(|((.., kind, span), is_reached)| Point { kind, span, is_reached }).collect();
    compiler.set_monitor(limited("listing events").monitor);
    coverage.channels = channels(&mut compiler, script, &events);
    coverage
}

fn search(compiler: &mut Compiler, term: TermId, entered: &mut Entered, options: &Options) -> Result<()> {
    let mut mode = Mode::step_for_step(false);
    mode.model = Model::Traces;
    entered.start(compiler, term)?;
    let system = System::new(compiler, term, mode, Extent::UNIT)?;
    let mut reach = Reachability::new(compiler, system, Firing::new(entered), options)?;
    reach.observer.walk(compiler, &reach.system)?;
    while !reach.observer.is_finished(&reach.system) && matches!(reach.advance(compiler)?, Level::More) {
        let states = reach.counts().states;
        if options.limits.max_states.is_none()
            && states * reach.system.generator.layout.words as u64 > COVERAGE_WORDS
        {
            let why = format!("stopped after {}; --max-states allows more", counted(states, "state"));
            return Err(Stop::too_large(why).into());
        }
    }
    Ok(())
}

fn channels(compiler: &mut Compiler, script: &Script, happened: &FxHashSet<EventId>) -> Vec<ChannelCoverage> {
    let (evaluator, mut names) = (&mut compiler.evaluator, Names::default());
    let real = happened.iter().filter(|&&event| evaluator.channel_of(event).is_some());
    let by_name = real.into_group_map_by(|&&event| evaluator.export_event(event).head);
    let channel = |symbol| {
        let crate::syntax::Symbol { name, span, .. } = &script[symbol];
        let own = by_name.get(&Some(name.to_string())).map_or(&[][..], Vec::as_slice);
        let all =
            own.first().and_then(|&&event| evaluator.channel_of(event)).and_then(|start| {
                match evaluator.width(start).ok()? {
                    width if width == own.len() as u64 => Some([].into()),
                    width => (width <= MOST_EVENTS).then(|| evaluator.events_from(start).ok())?,
                }
            });
        let missing = all.map(|all| {
            let missing = all.iter().copied().filter(|event| !happened.contains(event));
            missing.sorted_by(|&a, &b| order(evaluator, a, b)).map(|id| names.event(evaluator, id)).collect()
        });
        ChannelCoverage { name: name.to_string(), span: *span, happened: own.len(), missing }
    };
    script.channels().map(channel).collect()
}
