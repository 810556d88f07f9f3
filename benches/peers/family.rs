//! The benchmark families, at the sizes and with the peers' settings that their README gives.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

pub struct Family {
    pub name: &'static str,
    pub size: u32,
    /// SPIN's `-w` and `-m`, and rumur's `--set-capacity`, which spare them any resizing.
    pub slots: u32,
    pub depth: u32,
    pub capacity: u32,
}

pub const FAMILIES: [Family; 5] = [
    Family { name: "philosophers", size: 12, slots: 23, depth: 2_700_000, capacity: 536_870_912 },
    Family { name: "scheduler", size: 17, slots: 23, depth: 1_780_000, capacity: 402_653_184 },
    Family { name: "buffers", size: 14, slots: 24, depth: 2_680_000, capacity: 268_435_456 },
    Family { name: "hanoi", size: 11, slots: 23, depth: 360_000, capacity: 402_653_184 },
    Family { name: "filter", size: 5, slots: 25, depth: 2_360_000, capacity: 939_524_096 },
];

pub fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/bench")
}

impl Family {
    /// Copies one of the family's files into `scratch`, with each line that has one of these starts replaced.
    pub fn copy(&self, scratch: &Path, extension: &str, edits: &[(&str, String)]) -> Result<PathBuf> {
        let file = format!("{}.{extension}", self.name);
        let edit = |line: &str| {
            edits.iter().find(|edit| line.starts_with(edit.0)).map_or(line, |edit| &edit.1).to_owned() + "\n"
        };
        fs::write(
            scratch.join(&file),
            fs::read_to_string(folder().join(&file))?.lines().map(edit).collect::<String>(),
        )?;
        Ok(scratch.join(file))
    }

    /// The script at some size, perhaps with another assertion.
    pub fn script(&self, scratch: &Path, size: u32, assertion: Option<&str>) -> Result<PathBuf> {
        let mut edits = vec![("N = ", format!("N = {size}"))];
        edits.extend(assertion.map(|assertion| ("assert ", format!("assert {assertion}"))));
        self.copy(scratch, "csp", &edits)
    }

    /// The known number of states at some size.
    pub fn states(&self, size: u32) -> Result<Option<u64>> {
        let (sizes, start) =
            (fs::read_to_string(folder().join("sizes.tsv"))?, format!("{}\t{size}\t", self.name));
        Ok(sizes.lines().find_map(|line| line.strip_prefix(&start)?.split('\t').next()?.parse().ok()))
    }
}
