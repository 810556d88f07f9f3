//! The `_aeting` package beside the tests: the suite's description, and a copy of the runtime for when the wheel is
//! not installed.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::plan::{Missions, Planner};
use crate::pages::Suite;

/// Keeps formatters from editing generated files, which could then not be generated again.
pub(super) const HEADER: &str = "# Written by `aeting generate`, which replaces this file unless you edit it.\n# fmt: off\n# isort: skip_file\n";

const INIT: &str = r#""""Connects the tests beside this package to their page objects."""

import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent

# At the end of the path, so that an installed `aeting` wins.
sys.path.append(str(HERE / "runtime"))
SUITE = __import__("aeting").Suite.read(HERE / "suite.json")


def connect(driver=None):
    return SUITE.connect(driver)
"#;

const FIXTURES: &str = r#""""The suite's own fixtures, for tests that lie outside the folder of its conftest.py."""

from . import SUITE

globals().update(SUITE.fixtures())
"#;

/// The file in a folder of tests that lists the app's destructive calls, one a line, if it has any. `aeting run` reads
/// it when it is given no APK to look in.
pub(crate) const DESTRUCTIVE_CALLS: &str = "_aeting/destructive-calls.txt";

pub(super) fn files<'a>(
    suite: &Suite,
    planner: &Planner<'_>,
    tests: impl Iterator<Item = &'a Missions>,
    out: &Path,
) -> Vec<(PathBuf, String)> {
    let package = Path::new("_aeting");
    let mut files = vec![
        (package.join("__init__.py"), format!("{HEADER}{INIT}")),
        (package.join("suite.json"), suite.describe(planner.links(), planner.given(), &out.join(package))),
        (package.join("links.json"), planner.links().to_json(true)),
    ];
    let calls = tests.flat_map(|test| &test.destructive_calls).unique().join("\n");
    if !calls.is_empty() {
        files.push((DESTRUCTIVE_CALLS.into(), calls + "\n"));
    }
    if suite.fixture().is_some() {
        files.push((package.join("fixtures.py"), format!("{HEADER}{FIXTURES}")));
    }
    files.extend(
        aeting_runtime::FILES
            .map(|(name, source)| (package.join("runtime/aeting").join(name), format!("{HEADER}{source}"))),
    );
    files
}
