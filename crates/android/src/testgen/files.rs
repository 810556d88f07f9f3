//! Writing generated files without ever losing someone's work.
//!
//! A ledger in the folder has the checksum of each file that was written. Only a file that still matches it is
//! replaced or removed.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Component, Path, PathBuf},
};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Error;

const LEDGER: &str = ".aeting-written.json";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Ledger {
    version: u32,
    files: BTreeMap<String, String>,
}

/// What [`write_files`] did besides writing.
#[derive(Clone, Debug, Default)]
pub struct Written {
    /// The files of an earlier run that are not wanted now, by their paths within the folder.
    pub removed: Vec<String>,
}

/// Makes a folder hold these files in place of those that were written there before. If any is in the way that was
/// not written by this function, or has been edited, nothing is touched.
pub fn write_files(folder: &Path, files: &[(PathBuf, String)]) -> Result<Written, Error> {
    let ledger = folder.join(LEDGER);
    let mut before = match read(&ledger)? {
        Some(bytes) => {
            serde_json::from_slice::<Ledger>(&bytes).map_err(|_| Error::InTheWay(ledger.clone()))?.files
        }
        None => BTreeMap::new(),
    };
    let mut after = Ledger { version: VERSION, files: BTreeMap::new() };
    let mut changed = Vec::new();
    for (name, content) in files {
        let (key, path) = (name.iter().map(|part| part.to_string_lossy()).join("/"), folder.join(name));
        match (read(&path)?, before.remove(&key)) {
            (Some(present), _) if present == content.as_bytes() => {}
            (Some(present), written) if written != Some(checksum(&present)) => {
                return Err(Error::InTheWay(path));
            }
            _ => changed.push((path, content)),
        }
        after.files.insert(key, checksum(content.as_bytes()));
    }

    for parent in changed.iter().filter_map(|(path, _)| path.parent()).chain([folder]).unique() {
        fs::create_dir_all(parent).map_err(unwritable(parent))?;
    }
    changed.iter().try_for_each(|(path, content)| fs::write(path, content).map_err(unwritable(path)))?;
    let mut written = Written::default();
    for (name, sum) in before {
        let path = folder.join(&name);
        let is_within = Path::new(&name).components().all(|part| matches!(part, Component::Normal(_)));
        if is_within && read(&path).is_ok_and(|bytes| bytes.is_some_and(|bytes| checksum(&bytes) == sum)) {
            fs::remove_file(&path).map_err(unwritable(&path))?;
            written.removed.push(name);
        }
    }
    let json = serde_json::to_string_pretty(&after).expect("a ledger has only string keys") + "\n";
    fs::write(&ledger, json).map_err(unwritable(&ledger))?;
    Ok(written)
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
