//! The known verdicts of real scripts, for every row that is quick to decide.

use std::fs;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use aeting::check::{Options, Reduce, Session, Verdict};
use aeting::monitor::{Monitor, Progress, Stop};
use rayon::prelude::*;

/// Rows whose expectation we believe to be wrong. docs/corpus.md gives the reasons.
const DISPUTED: &[(&str, RangeInclusive<usize>)] = &[
    ("CSPMJ/Examples/abp.csp", 0..=10),
    ("CSPMJ/Examples/SetTests.csp", 0..=0),
    ("ucs/chapter15/tabp2.csp", 0..=0),
    ("ucs/chapter20/phone.csp", 1..=1),
];

/// What a row's reports of progress may cost, and how many rows of one script may run out of that.
const BUDGET: u32 = 12;
const SLOW_ROWS: usize = 2;

const OTHER_SETTINGS: [Reduce; 5] =
    [Reduce::None, Reduce::Stubborn, Reduce::Compose, Reduce::Antichain, Reduce::Symbolic];

/// Stops a check after so many reports of progress, which come at the same points on every run.
struct Budget(AtomicU32);

impl Monitor for Budget {
    fn observe(&self, progress: Progress<'_>) -> Result<(), Stop> {
        let cost = if matches!(progress, Progress::Searching { states: ..5000, .. }) { 1 } else { 6 };
        if self.0.fetch_add(cost, Ordering::Relaxed) < BUDGET {
            Ok(())
        } else {
            Err(Stop::Cancelled("too slow for a test".into()))
        }
    }
}

struct Row<'a> {
    file: &'a str,
    index: usize,
    holds: bool,
}

impl<'a> Row<'a> {
    fn parse(line: &'a str) -> Self {
        let cells: Vec<_> = line.split('\t').collect();
        Self { file: cells[0], index: cells[1].parse().unwrap(), holds: cells[3] == "pass" }
    }

    fn is_disputed(&self) -> bool {
        DISPUTED.iter().any(|(end, indices)| self.file.ends_with(end) && indices.contains(&self.index))
    }

    /// Whether the budget suffices. If it does, the verdict has to be right.
    fn is_decided(&self, session: &mut Session, reduce: Reduce) -> bool {
        let options =
            Options::default().with_threads(1).with_reduce(reduce).with_monitor(Arc::new(Budget(0.into())));
        let outcome = session.check(self.index, &options);
        if matches!(&outcome.verdict, Verdict::Undecided(why) if why.reason().contains("too slow")) {
            return false;
        }
        let Self { file, index, holds } = *self;
        assert_eq!(outcome.holds(), Some(holds), "{file} {index} under {reduce:?}: {:?}", outcome.verdict);
        true
    }
}

#[test]
fn quick_rows_get_their_verdicts_under_every_setting() {
    let Some(folder) = prerequisites::shared("corpus") else { return };
    let table = fs::read_to_string(folder.join("verdicts.tsv")).unwrap();
    let rows: Vec<_> = table.lines().skip(1).map(Row::parse).filter(|row| !row.is_disputed()).collect();
    let check_file = |rows: &[Row]| {
        let path = folder.join("scripts").join(rows[0].file);
        let mut session = Session::load(path).unwrap_or_else(|errors| panic!("{errors}"));
        let (mut decided, mut slow) = (0, 0);
        for row in rows {
            if row.is_decided(&mut session, Reduce::Auto) {
                decided += 1;
                _ = OTHER_SETTINGS.into_iter().all(|reduce| row.is_decided(&mut session, reduce));
            } else {
                slow += 1;
            }
            if slow == SLOW_ROWS {
                break;
            }
        }
        decided
    };
    let decided: usize = rows.par_chunk_by(|a, b| a.file == b.file).map(check_file).sum();
    eprintln!("{decided} of {} rows were quick enough", rows.len());
    assert!(decided > rows.len() / 2);
}
