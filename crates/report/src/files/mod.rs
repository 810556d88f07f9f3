//! Reading and writing users' files, so that none is ever lost.
//!
//! Every write goes through [`write_with`], which replaces a file in one step: a full disk or a kill leaves the old
//! one whole. A log, which grows a line at a time, is opened by [`append`].
//!
//! Each write names the file's role, such as `"the report"`. While a command runs, which is while it holds a
//! [`Tracking`], a file that it has read or is writing in one role cannot be written in another, under any name.
//! Outside a command nothing is remembered, and a library call that both reads and writes uses [`spare`].

// The other modules are kept from the system's functions so that they call these.
#![allow(clippy::disallowed_methods)]

mod identity;
mod replace;
mod roles;

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

pub use identity::is_same;
pub use replace::is_stream;
pub use roles::{Role, Tracking, forget};

use roles::INPUT;

/// Records that the command depends on a file that something else reads for it, such as a keystore or a script.
pub fn note_read(path: &Path) -> io::Result<()> {
    roles::reading(path, INPUT)
}

/// Opens an input.
pub fn open(path: &Path) -> io::Result<File> {
    let file = File::open(path)?;
    note_read(path)?;
    Ok(file)
}

/// The bytes of an input.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    read_as(path, INPUT)
}

/// The bytes of a file that the command may go on to write in the same role.
pub fn read_as(path: &Path, role: Role) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    roles::reading(path, role)?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The text of an input. Bytes that are not valid in its encoding are an error that gives their line.
pub fn read_text(path: &Path) -> io::Result<String> {
    Ok(crate::text::decode(&read(path)?)?)
}

/// Fails now, before any long work, if writing `path` in this role is bound to fail or to lose a file. From here on
/// the command cannot use the file for anything else, so it does not matter whether its inputs are read first.
pub fn reserve(path: &Path, role: Role) -> io::Result<()> {
    roles::reserving(path, role)?;
    replace::confirm(path)
}

/// Makes `path` hold these bytes, as [`write_with`] does.
pub fn write(path: &Path, role: Role, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    write_with(path, role, |file| file.write_all(bytes.as_ref()))
}

/// Makes `path` hold what `fill` writes, or leaves it as it was. A file keeps its permissions, and a symbolic link
/// is followed. A device or a pipe, such as `/dev/stdout`, cannot be replaced and is written directly.
pub fn write_with(path: &Path, role: Role, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    roles::reserving(path, role)?;
    replace::replace(path, fill)?;
    roles::written(path, role);
    Ok(())
}

/// Opens a log to read and to add to, and makes it if there is none.
pub fn append(path: &Path, role: Role) -> io::Result<File> {
    roles::reserving(path, role)?;
    // A process that also holds the reading end of a pipe is never told that the reader has gone.
    let file = File::options().read(!is_stream(path)).append(true).create(true).open(path)?;
    roles::written(path, role);
    Ok(file)
}

/// Deletes a file that was written in this role.
pub fn remove(path: &Path, role: Role) -> io::Result<()> {
    roles::reserving(path, role)?;
    fs::remove_file(path)
}

/// Fails if `output` is one of `inputs`, under any name.
pub fn spare(inputs: impl IntoIterator<Item = impl AsRef<Path>>, output: &Path) -> io::Result<()> {
    match inputs.into_iter().find(|input| is_same(input.as_ref(), output)) {
        Some(input) => Err(roles::clash(output, input.as_ref(), INPUT)),
        None => Ok(()),
    }
}

/// Makes other processes that lock `path` wait until the result is dropped, so that each can read the file, change
/// it and write it back. A file system without locks gives none.
pub fn lock(path: &Path) -> Option<File> {
    // A write replaces the file, so the lock is on something that lasts. Windows cannot lock a folder.
    let lasting = if cfg!(windows) {
        File::options()
            .write(true)
            .create(true)
            .truncate(false)
            .open(std::env::temp_dir().join("aeting.lock"))
    } else {
        File::open(identity::destination(path).ok()?.parent()?)
    };
    lasting.ok().filter(|file| file.lock().is_ok())
}
