//! Other people's scripts and data, which are kept beside the project and not in it.

use std::path::{Path, PathBuf};

/// A file or folder under `../shared`. If it is not there, this says that the test is skipped.
pub fn find(name: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(name);
    if !path.exists() {
        eprintln!("skipped: there is no ../shared/{name}");
        return None;
    }
    Some(path)
}
