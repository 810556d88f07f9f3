//! Where the text of a script's files comes from: the disk, or an editor's buffers.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

/// A source of script files.
pub trait Files: fmt::Debug + Send + Sync {
    /// The text of a file.
    fn read(&self, path: &Path) -> io::Result<String>;

    /// A path that is the same for every way to name a file, or `None` if there is no such file.
    fn canonical(&self, path: &Path) -> Option<PathBuf>;

    /// The names of the files in a folder, from which to suggest one for a misspelt `include`.
    fn names_in(&self, _folder: &Path) -> Vec<String> {
        Vec::new()
    }
}

/// The files that a script sees unless it is given others.
pub(crate) fn default_files() -> Arc<dyn Files> {
    #[cfg(feature = "os")]
    return Arc::new(Disk);
    #[cfg(not(feature = "os"))]
    return Arc::new(Buffers::default());
}

/// The file system.
#[cfg(feature = "os")]
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

#[cfg(feature = "os")]
impl Files for Disk {
    /// Reads no further than is needed to see that the file is too large.
    fn read(&self, path: &Path) -> io::Result<String> {
        use io::Read;

        let file = std::fs::File::open(path)?;
        let most = super::SourceMap::MAX_BYTES as u64 + 1;
        let mut bytes = Vec::with_capacity(file.metadata()?.len().min(most) as usize);
        file.take(most).read_to_end(&mut bytes)?;
        if bytes.len() > super::SourceMap::MAX_BYTES {
            return Err(io::Error::other(super::include::too_large()));
        }
        Ok(crate::text::decode_marking(&bytes))
    }

    fn canonical(&self, path: &Path) -> Option<PathBuf> {
        path.canonicalize().ok().filter(|path| path.is_file())
    }

    fn names_in(&self, folder: &Path) -> Vec<String> {
        let entries = Path::new(".").join(folder).read_dir().into_iter().flatten();
        entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect()
    }
}

/// Files held in memory. By default there are no others.
///
/// ```
/// use std::sync::Arc;
///
/// use aeting::{syntax::Buffers, types::Script};
///
/// let mut files = Buffers::default();
/// files.insert("main.csp", "include \"events.csp\"\nP = a -> P");
/// files.insert("events.csp", "channel a");
/// let mut script = Script::load_from(Arc::new(files), "main.csp".as_ref(), &[])?;
/// assert_eq!(script.type_of("P")?, "Proc");
/// # Ok::<(), aeting::syntax::Diagnostics>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Buffers {
    texts: BTreeMap<PathBuf, Arc<str>>,
    fallback: Option<Arc<dyn Files>>,
}

impl Buffers {
    /// Buffers that take the place of some of `files`, as an editor's unsaved ones do.
    pub fn over(files: Arc<dyn Files>) -> Self {
        Self { texts: BTreeMap::new(), fallback: Some(files) }
    }

    /// Sets the text of a file.
    pub fn insert(&mut self, path: impl AsRef<Path>, text: impl Into<Arc<str>>) {
        self.texts.insert(self.key(path.as_ref()), text.into());
    }

    /// Forgets the text of a file.
    pub fn remove(&mut self, path: impl AsRef<Path>) {
        self.texts.remove(&normalised(path.as_ref()));
        self.texts.remove(&self.key(path.as_ref()));
    }

    fn key(&self, path: &Path) -> PathBuf {
        self.fallback.as_ref().and_then(|files| files.canonical(path)).unwrap_or_else(|| normalised(path))
    }
}

impl Files for Buffers {
    fn read(&self, path: &Path) -> io::Result<String> {
        match (self.texts.get(&self.key(path)), &self.fallback) {
            (Some(text), _) => Ok(text.trim_start_matches('\u{feff}').to_owned()),
            (None, Some(files)) => files.read(path),
            (None, None) => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn canonical(&self, path: &Path) -> Option<PathBuf> {
        let saved = self.fallback.as_ref().and_then(|files| files.canonical(path));
        saved.or_else(|| Some(normalised(path)).filter(|key| self.texts.contains_key(key)))
    }

    fn names_in(&self, folder: &Path) -> Vec<String> {
        let parent = normalised(folder);
        let held = self.texts.keys().filter(|path| path.parent() == Some(&parent));
        let mut names: Vec<_> =
            held.filter_map(|path| Some(path.file_name()?.to_str()?.to_owned())).collect();
        names.extend(self.fallback.iter().flat_map(|files| files.names_in(folder)));
        names.sort_unstable();
        names.dedup();
        names
    }
}

/// A path without `.`, and without each `..` that follows a name.
fn normalised(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if result.file_name().is_some() => _ = result.pop(),
            _ => result.push(component),
        }
    }
    result
}
