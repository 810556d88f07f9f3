//! Where scripts come from: files, folders and standard input.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::Error;
use crate::files;
use crate::syntax::{Diagnostics, SourceMap};
use crate::types::Script;

/// One script of a suite.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Input {
    /// A file that was asked for by name.
    Named(PathBuf),
    /// A file under a folder. It need not load by itself if another script includes it.
    Found(PathBuf),
    /// The text of standard input.
    Piped(String),
}

impl Input {
    /// The file at `path`, standard input for `-`, or the scripts under a folder in the order of their names.
    pub fn find(path: &Path) -> Result<Vec<Self>, Error> {
        if path == Path::new("-") {
            // The shell may have connected it to a file.
            files::note_read("/dev/stdin".as_ref()).map_err(Error::reading(path))?;
            let mut bytes = Vec::new();
            let mut input = io::stdin().take(SourceMap::MAX_BYTES as u64 + 4);
            input.read_to_end(&mut bytes).map_err(Error::reading(path))?;
            return Ok(vec![Self::Piped(crate::text::decode_marking(&bytes))]);
        }
        if !path.is_dir() {
            return Ok(vec![Self::Named(path.to_owned())]);
        }
        let mut found = Vec::new();
        walk(path, &mut Vec::new(), &mut found)?;
        if found.is_empty() { Err(Error::NoScripts(path.to_owned())) } else { Ok(found) }
    }

    /// Whether a file is named as scripts are.
    pub fn is_script(path: &Path) -> bool {
        path.extension()
            .is_some_and(|ending| ["csp", "cspm"].iter().any(|known| ending.eq_ignore_ascii_case(known)))
    }

    /// Its path, or `-`.
    pub fn path(&self) -> &Path {
        match self {
            Self::Named(path) | Self::Found(path) => path,
            Self::Piped(_) => Path::new("-"),
        }
    }

    /// Loads it, with these constants overridden.
    pub fn load(&self, overrides: &[(String, String)]) -> Result<Script, Diagnostics> {
        let loaded = match self {
            Self::Named(path) | Self::Found(path) => Script::load(path, overrides),
            Self::Piped(text) => Script::from_text("<stdin>", text, overrides),
        };
        for (name, _) in
            loaded.as_ref().map_or_else(|refusal| &refusal.sources, |script| script.sources()).files()
        {
            // If the command was going to write this file, it is told so when it tries.
            let _ = files::note_read(name.as_ref());
        }
        loaded
    }

    /// The files that it includes, by their canonical paths.
    pub(super) fn includes(&self) -> Vec<PathBuf> {
        let sources =
            self.load(&[]).map_or_else(|refusal| refusal.sources, |script| script.sources().clone());
        let own = self.path().canonicalize().ok();
        let paths = sources.files().filter_map(|(name, _)| Path::new(name).canonicalize().ok());
        paths.filter(|path| Some(path) != own.as_ref()).collect()
    }
}

/// Appends the scripts under a folder, following links and skipping hidden names. `ancestors` holds the canonical
/// paths of the folders being walked, so that a link back to one of them is not followed.
fn walk(folder: &Path, ancestors: &mut Vec<PathBuf>, found: &mut Vec<Input>) -> Result<(), Error> {
    let canonical = folder.canonicalize().map_err(Error::reading(folder))?;
    if ancestors.contains(&canonical) {
        return Ok(());
    }
    ancestors.push(canonical);
    let names = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
    let mut names: Vec<_> = names.map_err(Error::reading(folder))?;
    names.sort_unstable();
    for name in names.into_iter().filter(|name| !name.as_encoded_bytes().starts_with(b".")) {
        let path = folder.join(name);
        match path.metadata() {
            Ok(entry) if entry.is_dir() => walk(&path, ancestors, found)?,
            Ok(entry) if entry.is_file() && Input::is_script(&path) => found.push(Input::Found(path)),
            // A dangling link is an error only if it is named as a script.
            Err(cause) if Input::is_script(&path) || !path.is_symlink() => {
                return Err(Error::reading(&path)(cause));
            }
            _ => {}
        }
    }
    ancestors.pop();
    Ok(())
}
