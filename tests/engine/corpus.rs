//! The known verdicts of real scripts, for every row that is quick to decide.

use std::fs;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use aeting::check::{Options, Reduce, Session, Verdict};
use aeting::monitor::{Monitor, Progress, Stopped};
use rayon::prelude::*;

use crate::shared;

/// Rows whose expectation we believe to be wrong. docs/corpus.md gives the reasons.
const DISPUTED: &[(&str, RangeInclusive<usize>)] = &[
    ("CSPMJ/Examples/abp.csp", 0..=10),
    ("CSPMJ/Examples/SetTests.csp", 0..=0),
    ("ucs/chapter15/tabp2.csp", 0..=0),
    ("ucs/chapter20/phone.csp", 1..=1),
];

/// Stops a check after so many reports of progress, which come at the same points on every run.
struct Budget(AtomicU32);

impl Monitor for Budget {
    fn observe(&self, _: Progress<'_>) -> Result<(), Stopped> {
        if self.0.fetch_add(1, Ordering::Relaxed) < 40 {
            Ok(())
        } else {
            Err(Stopped("too slow for a test".into()))
        }
    }
}

#[test]
fn quick_rows_get_their_verdicts_under_every_setting() {
    let Some(folder) = shared("corpus") else { return };
    let table = fs::read_to_string(folder.join("verdicts.tsv")).unwrap();
    let rows: Vec<Vec<&str>> = table.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    let check_file = |rows: &[Vec<&str>]| {
        let file = rows[0][0];
        let mut rows = rows
            .iter()
            .filter(|row| {
                !DISPUTED
                    .iter()
                    .any(|(end, indices)| file.ends_with(end) && indices.contains(&row[1].parse().unwrap()))
            })
            .peekable();
        let (Some(_), mut decided) = (rows.peek(), 0) else { return 0 };
        let mut session =
            Session::load(folder.join("scripts").join(file)).unwrap_or_else(|errors| panic!("{errors}"));
        for row in rows {
            for reduce in [
                Reduce::Auto,
                Reduce::None,
                Reduce::Stubborn,
                Reduce::Compose,
                Reduce::Antichain,
                Reduce::Symbolic,
            ] {
                let options =
                    Options { threads: 1, reduce, monitor: Arc::new(Budget(0.into())), ..Options::default() };
                let outcome = session.check(row[1].parse().unwrap(), &options);
                if matches!(&outcome.verdict, Verdict::Undecided(why) if why.0.contains("too slow")) {
                    break;
                }
                assert_eq!(
                    outcome.holds(),
                    Some(row[3] == "pass"),
                    "{row:?} under {reduce:?}: {:?}",
                    outcome.verdict
                );
                decided += usize::from(reduce == Reduce::Auto);
            }
        }
        decided
    };
    let decided: usize = rows.par_chunk_by(|a, b| a[0] == b[0]).map(check_file).sum();
    assert!(decided > rows.len() * 2 / 3, "only {decided} rows were decided");
}
