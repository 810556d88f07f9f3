//! The map in `aeting-seen.jsonl`, beside the page objects. Each record is on disk before the next event.
//!
//! Exploration writes lines of version 2. Those of version 1 are the runtime's, on links that led elsewhere.

use std::{
    fs::{self, File},
    io::{Read, Write},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::map::{Map, Record, Subject};
use crate::{
    device::{Error, run::whole_lines},
    files,
    pages::{EXPLORED_VERSION, SEEN, seen_version},
    text,
};

const ROLE: files::Role = "what was seen on a device";

#[derive(Serialize, Deserialize)]
struct Line {
    version: u32,
    #[serde(flatten)]
    record: Record,
}

/// A map that is being added to, by one exploration at a time.
pub struct Journal {
    path: PathBuf,
    file: File,
    map: Map,
    /// The lines of a map that replaces another, until it has a screen. A failed start thus loses nothing.
    held: Option<String>,
}

/// The map of the build that was last explored into `folder`, if any was.
pub fn read(folder: &Path) -> Result<Option<Map>, Error> {
    let path = folder.join(SEEN);
    if !path.is_file() {
        return Ok(None);
    }
    parse(&path, &files::read_as(&path, ROLE).map_err(Error::at(&path))?)
}

fn parse(path: &Path, bytes: &[u8]) -> Result<Option<Map>, Error> {
    let mut map: Option<Map> = None;
    for (line, text) in (1..).zip(text::decode_marking(whole_lines(bytes)).lines()) {
        let at = |problem: String| Error::Line { path: path.to_owned(), line, problem };
        let damaged = |why: &dyn std::fmt::Display| {
            at(format!("the record is damaged ({why}): delete the file from this line on"))
        };
        match seen_version(text) {
            ..EXPLORED_VERSION => continue,
            EXPLORED_VERSION => {}
            version => {
                return Err(at(format!(
                    "format {version} is newer than this program, which reads {EXPLORED_VERSION}"
                )));
            }
        }
        match (serde_json::from_str::<Line>(text).map_err(|error| damaged(&error))?.record, &mut map) {
            (Record::Began(subject), None) => map = Some(Map::new(subject)),
            (record, Some(map)) if map.accepts(&record) => map.add(record),
            _ => return Err(damaged(&"it does not fit those before it")),
        }
    }
    Ok(map)
}

impl Journal {
    /// Opens the journal of `folder`. It goes on from the map that is there, if that is of the same build.
    pub fn open(folder: &Path, subject: Subject) -> Result<Self, Error> {
        let path = folder.join(SEEN);
        fs::create_dir_all(folder).map_err(Error::at(folder))?;
        let mut file = files::append(&path, ROLE).map_err(Error::at(&path))?;
        if let Err(fs::TryLockError::WouldBlock) = file.try_lock() {
            return Err(Error::Usage(format!("{} is in use by another exploration", folder.display())));
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(Error::at(&path))?;
        let earlier = parse(&path, &bytes)?;
        // A last line with no end is whole if an editor saved it so, and otherwise its writing was cut short.
        let whole = whole_lines(&bytes).len();
        let is_runtimes =
            serde_json::from_slice::<serde_json::Value>(&bytes[whole..]).is_ok_and(|it| it["version"] == 1);
        if is_runtimes { file.write_all(b"\n") } else { file.set_len(whole as u64) }
            .map_err(Error::at(&path))?;
        let fits = |map: &Map| map.subject.fits(&subject) && map.subject.is_armed == subject.is_armed;
        let is_new = !earlier.as_ref().is_some_and(fits);
        let held = (is_new && earlier.is_some()).then(String::new);
        let mut journal =
            Self { path, file, map: earlier.unwrap_or_else(|| Map::new(subject.clone())), held };
        if is_new {
            journal.add(Record::Began(subject))?;
        }
        Ok(journal)
    }

    pub fn map(&self) -> &Map {
        &self.map
    }

    /// Whether the file has this map, and not still an earlier one.
    pub fn is_on_disk(&self) -> bool {
        self.held.is_none()
    }

    pub fn add(&mut self, record: Record) -> Result<(), Error> {
        let line = Line { version: EXPLORED_VERSION, record };
        let text = serde_json::to_string(&line).map_err(Error::at(&self.path))? + "\n";
        self.map.add(line.record);
        if let Some(held) = self.held.as_mut().filter(|_| self.map.screens.is_empty()) {
            *held += &text;
            return Ok(());
        }
        let text = self.held.take().unwrap_or_default() + &text;
        self.file.write_all(text.as_bytes()).map_err(Error::at(&self.path))
    }
}
