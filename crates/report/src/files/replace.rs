//! Replacing a file in one step: its new contents are written beside it, and then renamed over it.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use super::identity::{destination, is_descriptor};

/// Whether `path` is a device, a pipe or an open descriptor, which takes text as it comes and is never replaced.
pub fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| {
        !found.is_dir() && (!found.is_file() || destination(path).is_ok_and(|place| is_descriptor(&place)))
    })
}

/// Fails if [`replace`] could not start.
pub(super) fn confirm(path: &Path) -> io::Result<()> {
    if is_stream(path) { Ok(()) } else { TemporaryFile::beside(path).map(drop) }
}

pub(super) fn replace(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    if is_stream(path) {
        return fill(&mut File::options().append(true).open(path)?);
    }
    let (draft, mut file) = TemporaryFile::beside(path)?;
    fill(&mut file)?;
    if draft.replaces {
        // Some file systems report a full disk only now. A new file has no old contents to protect.
        file.sync_all()?;
    }
    drop(file);
    match fs::rename(&draft.path, &draft.target) {
        // A file that is mounted by itself into a container cannot be renamed over.
        Err(error) if error.kind() == ErrorKind::ResourceBusy => {
            fs::copy(&draft.path, &draft.target).map(drop)
        }
        renamed => renamed,
    }
}

/// A temporary file, which is deleted unless it has been renamed.
struct TemporaryFile {
    path: PathBuf,
    target: PathBuf,
    /// Whether the target exists.
    replaces: bool,
}

impl TemporaryFile {
    fn beside(path: &Path) -> io::Result<(Self, File)> {
        static COUNT: AtomicU64 = AtomicU64::new(0);

        if path
            .as_os_str()
            .as_encoded_bytes()
            .last()
            .is_some_and(|&last| std::path::is_separator(last.into()))
        {
            return Err(ErrorKind::IsADirectory.into());
        }
        let target = destination(path)?;
        // A rename would succeed over a read-only file, so it is opened to see whether it may be written.
        let old = match File::options().write(true).open(&target) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            opened => Some(opened?.metadata()?),
        };
        loop {
            let count = COUNT.fetch_add(1, Ordering::Relaxed);
            let path = target.with_file_name(format!(".aeting-{}-{count}.tmp", std::process::id()));
            let file = match File::options().read(true).write(true).create_new(true).open(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
                made => made?,
            };
            if let Some(old) = &old {
                inherit(&file, old);
            }
            return Ok((Self { path, target, replaces: old.is_some() }, file));
        }
    }
}

impl Drop for TemporaryFile {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// Gives a file the owner and permissions of the one that it replaces, as far as the user and the file system can.
fn inherit(file: &File, old: &Metadata) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ =
            fchown(file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(file, None, Some(old.gid())));
    }
    let _ = file.set_permissions(old.permissions());
}
