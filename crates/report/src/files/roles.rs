//! What the running command uses each file for.
//!
//! The table belongs to the process, as a command's streams and signals do, so that a read on any thread counts.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::identity::{Key, keys};

/// What a file is to a command, in words that can follow "it is also": `"the report"`.
pub type Role = &'static str;

pub(super) const INPUT: Role = "an input";

/// None unless a command is running.
static USES: Mutex<Option<Uses>> = Mutex::new(None);

#[derive(Default)]
struct Uses(HashMap<Key, Use>);

struct Use {
    path: PathBuf,
    role: Role,
    /// Whether it is still to be written, so that what it holds now will be lost.
    is_pending: bool,
}

/// One run of a command. The files that it uses are remembered until this is dropped.
#[must_use]
pub struct Tracking(());

impl Tracking {
    /// Starts with no file known.
    pub fn start() -> Self {
        *uses() = Some(Uses::default());
        Self(())
    }
}

impl Drop for Tracking {
    fn drop(&mut self) {
        *uses() = None;
    }
}

fn uses() -> MutexGuard<'static, Option<Uses>> {
    USES.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Uses {
    fn of(&self, path: &Path) -> Option<&Use> {
        // A new file may have been given the inode of one that was deleted or replaced.
        keys(path).iter().find_map(|key| self.0.get(key).filter(|known| keys(&known.path).contains(key)))
    }

    fn record(&mut self, path: &Path, role: Role, is_pending: bool) {
        self.0
            .extend(keys(path).into_iter().map(|key| (key, Use { path: path.to_owned(), role, is_pending })));
    }
}

/// A command may read what it has written, but not what it is going to overwrite with something else.
pub(super) fn reading(path: &Path, role: Role) -> io::Result<()> {
    let Some(uses) = &mut *uses() else { return Ok(()) };
    match uses.of(path) {
        Some(known) if known.is_pending && known.role != role => {
            let error = clash(path, &known.path, known.role);
            // The write is now refused too, in case the reader makes nothing of this error.
            uses.record(path, role, false);
            return Err(error);
        }
        Some(_) => {}
        None => uses.record(path, role, false),
    }
    Ok(())
}

pub(super) fn reserving(path: &Path, role: Role) -> io::Result<()> {
    let Some(uses) = &mut *uses() else { return Ok(()) };
    match uses.of(path) {
        Some(known) if known.role != role => return Err(clash(path, &known.path, known.role)),
        _ => uses.record(path, role, true),
    }
    Ok(())
}

pub(super) fn written(path: &Path, role: Role) {
    if let Some(uses) = &mut *uses() {
        uses.record(path, role, false);
    }
}

/// Lets the command write a file that it has read, once it knows that the file holds nobody's work.
pub fn forget(path: &Path) {
    if let Some(uses) = &mut *uses() {
        keys(path).iter().for_each(|key| drop(uses.0.remove(key)));
    }
}

/// The error for using `path`, when it is the file `other` that has this role already.
pub(super) fn clash(path: &Path, other: &Path, role: Role) -> io::Error {
    let alias = if path == other { String::new() } else { format!(" ({})", other.display()) };
    io::Error::new(
        io::ErrorKind::InvalidInput,
        format!("it is also {role}{alias}: name another file to write"),
    )
}
