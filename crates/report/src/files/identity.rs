//! Which file a path leads to, whatever links are on the way.

use std::io;
use std::path::{Path, PathBuf};

/// As many symbolic links as Linux follows.
const MOST_LINKS: usize = 40;

/// Something that two names of one file have in common.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Key {
    /// Where the file is, or will be once it is written.
    Place(PathBuf),
    /// Its device and inode, which hard links share.
    #[cfg(unix)]
    Inode(u64, u64),
}

/// The keys of a file. A device, a pipe or a folder has none, since writing to it loses nothing.
pub(super) fn keys(path: &Path) -> Vec<Key> {
    let place = destination(path).ok().map(Key::Place);
    match path.metadata() {
        Ok(found) if !found.is_file() => Vec::new(),
        #[cfg(unix)]
        Ok(found) => {
            use std::os::unix::fs::MetadataExt;
            place.into_iter().chain([Key::Inode(found.dev(), found.ino())]).collect()
        }
        _ => Vec::from_iter(place),
    }
}

/// Whether two paths lead to one file, which need not exist yet.
pub fn is_same(first: &Path, second: &Path) -> bool {
    let first = keys(first);
    keys(second).iter().any(|key| first.contains(key))
}

/// The absolute path that a write to `path` lands on. The file need not exist, but its folder must.
pub(super) fn destination(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return Ok(path) };
        let folder = folder.canonicalize().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => io::Error::new(error.kind(), "no such folder"),
            _ => error,
        })?;
        let place = folder.join(name);
        match place.read_link() {
            Ok(target) if !is_descriptor(&place) => path = folder.join(target),
            // This settles the case of the name, where the file system ignores it.
            Err(_) => return Ok(place.canonicalize().unwrap_or(place)),
            Ok(_) => return Ok(place),
        }
    }
    Err(io::Error::other("a link leads back to itself"))
}

/// Whether a destination stands for a file that is already open, as that of `/dev/stdout` does.
pub(super) fn is_descriptor(place: &Path) -> bool {
    place.starts_with("/dev/fd") || place.starts_with("/proc")
}
