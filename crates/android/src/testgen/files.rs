//! Writing generated files without ever losing someone's work.
//!
//! A ledger in the folder has the checksum of each file that was written. Only a file that still matches it is
//! replaced or removed. The ledger takes the new checksums before any file changes, so a run that is killed half way
//! leaves nothing that the next one takes for an edit.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Component, Path, PathBuf},
};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Error;
use crate::files::{self, Role};

const LEDGER: &str = ".aeting-written.json";
const VERSION: u32 = 1;
const ROLE: Role = "a generated file";

#[derive(Default, Serialize, Deserialize)]
struct Ledger {
    version: u32,
    files: Checksums,
    /// What a run that has not finished was going to write.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pending: Checksums,
}

/// By the path within the folder, with `/` between its parts.
type Checksums = BTreeMap<String, String>;

/// What [`write_files`] did besides writing.
#[derive(Clone, Debug, Default)]
pub struct Written {
    /// The files of an earlier run that are not wanted now, by their paths within the folder.
    pub removed: Vec<String>,
}

/// What it takes to make a folder hold some files.
struct Update<'a> {
    ours: Checksums,
    wanted: Checksums,
    changed: Vec<(PathBuf, &'a String)>,
    removed: Vec<String>,
}

/// Fails where [`write_files`] would refuse, and touches nothing.
pub(crate) fn check_files(folder: &Path, files: &[(PathBuf, String)]) -> Result<(), Error> {
    plan(folder, files).map(drop)
}

fn plan<'a>(folder: &Path, files: &'a [(PathBuf, String)]) -> Result<Update<'a>, Error> {
    let ours = unedited(folder)?;
    let mut wanted = Checksums::new();
    let mut changed = Vec::new();
    for (name, content) in files {
        let (key, path) = (name.iter().map(|part| part.to_string_lossy()).join("/"), folder.join(name));
        match read(&path)? {
            Some(present) if present == content.as_bytes() => {}
            Some(_) if !ours.contains_key(&key) => return Err(Error::InTheWay(path)),
            _ => changed.push((path, content)),
        }
        wanted.insert(key, checksum(content.as_bytes()));
    }
    let removed = ours.keys().filter(|&name| !wanted.contains_key(name)).cloned().collect_vec();
    if !removed.is_empty() && are_tests(&ours) != are_tests(&wanted) {
        let kind = if are_tests(&ours) { "generated tests" } else { "scaffolded page objects" };
        let cause = format!("it holds {kind}, which would be deleted: choose another folder");
        return Err(unwritable(folder)(io::Error::other(cause)));
    }
    Ok(Update { ours, wanted, changed, removed })
}

/// Makes a folder hold these files in place of those that were written there before. If any is in the way that was
/// not written by this function, or has been edited, nothing is touched.
pub fn write_files(folder: &Path, files: &[(PathBuf, String)]) -> Result<Written, Error> {
    let Update { ours, wanted, changed, removed } = plan(folder, files)?;
    for parent in changed.iter().filter_map(|(path, _)| path.parent()).chain([folder]).unique() {
        fs::create_dir_all(parent).map_err(unwritable(parent))?;
    }
    // Generated tests under the folder of the page objects were read as inputs, but they are unedited and may be
    // replaced.
    ours.keys().for_each(|name| files::forget(&folder.join(name)));
    write_ledger(folder, ours, wanted.clone())?;
    for (path, content) in changed {
        files::write(&path, ROLE, content).map_err(unwritable(&path))?;
    }
    for path in removed.iter().map(|name| folder.join(name)) {
        files::remove(&path, ROLE).map_err(unwritable(&path))?;
    }
    write_ledger(folder, wanted, Checksums::new())?;
    Ok(Written { removed })
}

/// The files of a folder that are as its ledger says they were written.
fn unedited(folder: &Path) -> Result<Checksums, Error> {
    let path = folder.join(LEDGER);
    let ledger: Ledger = match read(&path)?.filter(|bytes| !bytes.is_empty()) {
        Some(bytes) => serde_json::from_slice(&bytes).map_err(|_| Error::InTheWay(path))?,
        None => Ledger::default(),
    };
    let is_unedited = |(name, sum): &(String, String)| {
        Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
            && read(&folder.join(name)).is_ok_and(|bytes| bytes.is_some_and(|bytes| checksum(&bytes) == *sum))
    };
    Ok(ledger.files.into_iter().chain(ledger.pending).filter(is_unedited).collect())
}

fn write_ledger(folder: &Path, files: Checksums, pending: Checksums) -> Result<(), Error> {
    let (path, ledger) = (folder.join(LEDGER), Ledger { version: VERSION, files, pending });
    let json = serde_json::to_string_pretty(&ledger).expect("a ledger has only string keys") + "\n";
    files::write(&path, ROLE, json).map_err(unwritable(&path))
}

/// Whether these are tests, which come with the package `_aeting`, or else page objects.
fn are_tests(files: &Checksums) -> bool {
    files.keys().any(|name| name.starts_with("_aeting/"))
}

/// The bytes of a file, if there is one. Anything but a plain file is in the way.
fn read(path: &Path) -> Result<Option<Vec<u8>>, Error> {
    match path.symlink_metadata() {
        Ok(found) if found.is_file() => fs::read(path).map(Some).map_err(unwritable(path)),
        Ok(_) => Err(Error::InTheWay(path.into())),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(unwritable(path)(cause)),
    }
}

/// FNV-1a, which never changes between releases. Line ends do not count, as Git may convert them.
fn checksum(bytes: &[u8]) -> String {
    let step = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", bytes.iter().filter(|&&byte| byte != b'\r').fold(0xcbf2_9ce4_8422_2325, step))
}

fn unwritable(path: &Path) -> impl FnOnce(io::Error) -> Error {
    |cause| Error::Unwritable { path: path.into(), cause }
}
