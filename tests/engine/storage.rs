//! Compact states and the disk change no verdict, count or counterexample.

use aeting::check::{Options, Outcome, Verdict};
use aeting::monitor::{Limit, Stop};

use crate::{outcomes, plain};

const SCRIPT: &str = include_str!("storage.csp");

fn summary(outcome: &Outcome) -> String {
    format!("{:?}", (&outcome.verdict, outcome.counts, outcome.technique, &outcome.counterexamples))
}

#[test]
fn every_model_has_the_outcome_of_a_search_in_memory() {
    let folder = tempfile::tempdir().unwrap();
    for options in [plain(2).with_counterexamples(2), Options::default()] {
        let expected = outcomes(SCRIPT, &options);
        assert!(expected.iter().all(|outcome| outcome.holds() == Some(true)));
        for (threshold, scratch) in [(300, Some(folder.path().to_owned())), (20_000, None)] {
            let mut limits = options.limits.clone().with_scratch(scratch);
            limits.storage_threshold = Some(threshold);
            let found = outcomes(SCRIPT, &options.clone().with_limits(limits));
            found
                .iter()
                .zip(&expected)
                .for_each(|(found, expected)| assert_eq!(summary(found), summary(expected)));
        }
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_scratch_folder_that_cannot_be_written_leaves_the_check_undecided() {
    let mut options = plain(1);
    (options.limits.scratch, options.limits.storage_threshold) = (Some("Cargo.toml".into()), Some(300));
    let verdict = &outcomes(SCRIPT, &options)[0].verdict;
    assert!(matches!(verdict, Verdict::Undecided(Stop::Limit(Limit::Disk, _))), "{verdict:?}");
}
