//! Where scripts come from: files, folders and standard input.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::Error;
use crate::syntax::{Diagnostics, SourceMap};
use crate::types::Script;

/// One script of a suite.
#[derive(Clone, Debug, PartialEq, Eq)]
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
            let mut bytes = Vec::new();
            let mut input = io::stdin().take(SourceMap::MAX_BYTES as u64 + 4);
            input.read_to_end(&mut bytes).map_err(Error::reading(path))?;
            return Ok(vec![Self::Piped(crate::text::decode_marking(&bytes))]);
        }
        if !path.is_dir() {
            return Ok(vec![Self::Named(path.to_owned())]);
        }
        let visible =
            |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
        let mut found = Vec::new();
        for entry in
            WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(visible)
        {
            match entry {
                Ok(entry) if entry.file_type().is_file() && Self::is_script(entry.path()) => {
                    found.push(Self::Found(entry.into_path()));
                }
                Ok(_) => {}
                Err(error) => {
                    let place = error.path().unwrap_or(path).to_owned();
                    // A link that loops or dangles hides no script, unless it is one.
                    if error.loop_ancestor().is_none() && (place.exists() || Self::is_script(&place)) {
                        return Err(Error::reading(&place)(error.into()));
                    }
                }
            }
        }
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
        match self {
            Self::Named(path) | Self::Found(path) => Script::load(path, overrides),
            Self::Piped(text) => Script::from_text("<stdin>", text, overrides),
        }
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
