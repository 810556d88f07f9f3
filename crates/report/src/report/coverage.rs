//! What the processes of a script never reach, as text and as LCOV.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

use indexmap::IndexMap;
use itertools::Itertools;

use super::Style;
use crate::check::{ChannelCoverage, Coverage, Point, PointKind};
use crate::suite::{Record, Run};
use crate::syntax::{SourceMap, Span};
use crate::text::inert;
use crate::text::units::counted;

/// The characters of a branch that are shown.
const ROOM: usize = 60;

/// The coverage of one script, if that was measured.
pub fn text(record: &Record, style: Style) -> String {
    let Some(coverage) = &record.coverage else { return String::new() };
    let gaps = gaps(coverage, &record.sources, style).into_iter().map(|(span, gap)| {
        let place = record.sources.locate(span).map(|place| inert(&place.to_string())).unwrap_or_default();
        format!("{place}: {gap}")
    });
    let lines = unfinished(coverage).chain(gaps).map(|line| format!("    {line}\n")).join("");
    format!("{} {}\n{lines}", style.bold("coverage:"), summary(coverage))
}

/// How much is reached.
pub(super) fn summary(coverage: &Coverage) -> String {
    let share = |is_of_kind: fn(&PointKind) -> bool, noun: &str| {
        let points = || coverage.points.iter().filter(|point| is_of_kind(&point.kind));
        format!("{} of {} {noun}", points().filter(|point| point.is_reached).count(), points().count())
    };
    let used = coverage.channels.iter().filter(|channel| channel.happened > 0).count();
    [
        share(|kind| matches!(kind, PointKind::Definition(_)), "definitions"),
        share(|kind| *kind == PointKind::Branch, "branches"),
        share(|kind| *kind == PointKind::Prefix, "prefixes"),
        format!("{used} of {} channels", coverage.channels.len()),
    ]
    .join(", ")
}

/// A sentence for each process whose search stopped early.
pub fn unfinished(coverage: &Coverage) -> impl Iterator<Item = String> {
    let sentence =
        |(process, why): &(String, String)| inert(&format!("{process} may reach more than was found: {why}"));
    coverage.unfinished.iter().map(sentence)
}

/// What is not reached, in the order of the text.
pub(super) fn gaps(coverage: &Coverage, sources: &SourceMap, style: Style) -> Vec<(Span, String)> {
    let never = if coverage.unfinished.is_empty() { "never" } else { "not seen to be" };
    let point = |Point { kind, span, .. }: &Point| {
        let shown = style.abridged(&sources.text(*span).split_whitespace().join(" "), ROOM);
        let words = match kind {
            PointKind::Definition(name) => format!("{never} entered: the definition of {name}"),
            PointKind::Prefix => format!("{never} performed: {shown}"),
            _ => format!("{never} entered: {shown}"),
        };
        (*span, inert(&words))
    };
    let channel = |ChannelCoverage { name, span, happened, missing, .. }: &ChannelCoverage| {
        let events = match missing {
            Some(missing) if missing.is_empty() => return None,
            Some(missing) => style.list(missing),
            None if *happened == 0 => format!("any event of {name}"),
            None => format!("all but {} of {name}", counted(*happened as u64, "event")),
        };
        Some((*span, inert(&format!("{never} performed: {events}"))))
    };
    coverage.channels.iter().filter_map(channel).chain(coverage.gaps().map(point)).sorted().collect()
}

/// A point of a file that several scripts may include.
pub(super) struct Merged<'a> {
    kind: &'a PointKind,
    line: usize,
    pub(super) bytes: Range<usize>,
    /// Whether any of them reaches it.
    pub(super) is_reached: bool,
}

/// The points of each file of a run, in the order of the text.
pub(super) fn by_file(run: &Run) -> IndexMap<&str, Vec<Merged<'_>>> {
    let mut files = IndexMap::<_, BTreeMap<_, Merged>>::new();
    for Record { coverage, sources, .. } in &run.records {
        for Point { kind, span, is_reached, .. } in coverage.iter().flat_map(|coverage| &coverage.points) {
            let Some(((file, bytes), place)) = sources.range(*span).zip(sources.locate(*span)) else {
                continue;
            };
            let points = files.entry(file).or_default();
            let key = (bytes.start, Reverse(bytes.end), kind);
            points
                .entry(key)
                .or_insert(Merged { kind, line: place.line, bytes, is_reached: false })
                .is_reached |= is_reached;
        }
    }
    files.into_iter().map(|(file, points)| (file, points.into_values().collect())).collect()
}

/// The coverage of a run in LCOV's tracefile format. A definition is a function, and a line counts as run if a point that
/// starts on it is reached. Every count is 0 or 1.
pub fn lcov(run: &Run) -> String {
    let mut text = String::new();
    for (file, points) in by_file(run) {
        let (mut functions, mut branches, mut lines) =
            (IndexMap::new(), Vec::new(), BTreeMap::<_, bool>::new());
        for &Merged { kind, line, is_reached, .. } in &points {
            *lines.entry(line).or_default() |= is_reached;
            match kind {
                // Local definitions may share a name, and LCOV tells functions apart by name alone.
                PointKind::Definition(name) if functions.contains_key(name) => {
                    functions.insert(format!("{name}#{}", functions.len()), (line, is_reached));
                }
                PointKind::Definition(name) => drop(functions.insert(name.clone(), (line, is_reached))),
                _ => branches.push((line, is_reached)),
            }
        }
        let mut add = |line: std::fmt::Arguments| writeln!(text, "{line}").expect("a string has room");
        add(format_args!("TN:\nSF:{}", inert(file)));
        functions.iter().for_each(|(name, (line, _))| add(format_args!("FN:{line},{name}")));
        functions.iter().for_each(|(name, &(_, hit))| add(format_args!("FNDA:{},{name}", u8::from(hit))));
        add(format_args!("FNF:{}\nFNH:{}", functions.len(), functions.values().filter(|it| it.1).count()));
        for (number, &(line, hit)) in
            branches.chunk_by(|a, b| a.0 == b.0).flat_map(|same| same.iter().enumerate())
        {
            add(format_args!("BRDA:{line},0,{number},{}", u8::from(hit)));
        }
        add(format_args!("BRF:{}\nBRH:{}", branches.len(), branches.iter().filter(|it| it.1).count()));
        lines.iter().for_each(|(line, &hit)| add(format_args!("DA:{line},{}", u8::from(hit))));
        add(format_args!(
            "LF:{}\nLH:{}\nend_of_record",
            lines.len(),
            lines.values().filter(|&&hit| hit).count()
        ));
    }
    text
}
