//! The folder of results. Its journal has a line of JSON for the change, for each plan and for each test, on
//! disk before the next test begins. Everything else in the folder can be made again from it.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{Record, Results, plan::Plan};
use crate::{
    device::{
        Error, compare,
        coverage::{MethodId, Session, Target, brief},
        error::invalid,
    },
    files, text,
};

/// The journal's name in its folder.
pub const JOURNAL: &str = "journal.jsonl";

/// The version of the journal's form.
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Entry {
    Format(u32),
    Change(Target),
    Plan(Plan),
    /// A device that is about to work on the latest plan.
    Session(Session),
    Test(Record),
}

/// A folder of results, held by one run at a time.
#[derive(Debug)]
pub struct Journal {
    folder: PathBuf,
    file: File,
    results: Results,
}

impl Results {
    /// Reads the folder that `aeting run` wrote, or is still writing.
    pub fn read(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(JOURNAL);
        let results = parse(&path, &files::read_as(&path, ROLE).map_err(Error::at(&path))?)?;
        results.ok_or_else(|| Error::at(&path)(invalid("it holds no results")))
    }

    fn take(&mut self, entry: Entry) -> Result<(), &'static str> {
        let is_known = |method: &MethodId| method.index() < self.target.len();
        match entry {
            Entry::Plan(plan) if plan.rounds.iter().all(|round| round.run > 0) => self.plans.push(plan),
            Entry::Session(session) if !self.plans.is_empty() => {
                self.sessions.push((self.plans.len() - 1, session))
            }
            Entry::Test(record)
                if record
                    .hits
                    .iter()
                    .map(|hit| &hit.0)
                    .chain(&record.claims)
                    .chain(&record.aims)
                    .all(is_known) =>
            {
                self.records.entry(record.round).or_default().push(record);
            }
            _ => return Err("the entry does not fit those before it"),
        }
        Ok(())
    }

    fn empty(target: Target) -> Self {
        Self { target, plans: Vec::new(), sessions: Vec::new(), records: Default::default() }
    }
}

const ROLE: files::Role = "the results of a run";

fn file_name(text: &str) -> String {
    text.replace(|c: char| !c.is_alphanumeric() && c != '-', "_")
}

/// The bytes up to the last line end. Anything after it is an entry whose writing was cut short.
pub fn whole_lines(bytes: &[u8]) -> &[u8] {
    &bytes[..memchr::memrchr(b'\n', bytes).map_or(0, |end| end + 1)]
}

fn parse(path: &Path, bytes: &[u8]) -> Result<Option<Results>, Error> {
    let mut results: Option<Results> = None;
    let lines =
        text::decode(whole_lines(bytes)).map_err(|error| Error::at(path)(std::io::Error::from(error)))?;
    for (line, text) in (1..).zip(lines.lines()).filter(|(_, text)| !text.trim().is_empty()) {
        let at = |problem: String| Error::Line { path: path.to_owned(), line, problem };
        match (
            serde_json::from_str(text).map_err(|error| at(format!("the entry is damaged: {error}")))?,
            &mut results,
        ) {
            (Entry::Format(..=FORMAT), _) => {}
            (Entry::Format(format), _) => {
                return Err(at(format!(
                    "results format {format} is newer than this program, which reads {FORMAT}"
                )));
            }
            (Entry::Change(target), None) => results = Some(Results::empty(target)),
            (_, None) => return Err(at("the entry comes before the change".into())),
            (entry, Some(results)) => results.take(entry).map_err(|problem| at(problem.into()))?,
        }
    }
    Ok(results)
}

impl Journal {
    /// Opens `folder` to add results on `target`. It must be new, empty, or of the same change.
    pub fn open(folder: &Path, target: &Target) -> Result<Self, Error> {
        let path = folder.join(JOURNAL);
        let taken = |by: &str| {
            Err(Error::Usage(format!("{} {by}: name another folder with --out", folder.display())))
        };
        if !path.exists() && fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
            return taken("holds other files than results");
        }
        fs::create_dir_all(folder).map_err(Error::at(folder))?;
        let mut file = files::append(&path, ROLE).map_err(Error::at(&path))?;
        if let Err(fs::TryLockError::WouldBlock) = file.try_lock() {
            return taken("is in use by another run");
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(Error::at(&path))?;
        let known = parse(&path, &bytes)?.filter(|results| !results.plans.is_empty());
        if known.as_ref().is_some_and(|results| results.target != *target) {
            return taken("holds the results of another change");
        }
        let kept = if known.is_some() { whole_lines(&bytes).len() as u64 } else { 0 };
        file.set_len(kept).map_err(Error::at(&path))?;
        let results = known.unwrap_or_else(|| Results::empty(target.clone()));
        let mut journal = Self { folder: folder.to_owned(), file, results };
        if kept == 0 {
            journal.write(&Entry::Format(FORMAT))?;
            journal.write(&Entry::Change(target.clone()))?;
        }
        fs::create_dir_all(folder.join("logs")).map_err(Error::at(folder))?;
        Ok(journal)
    }

    /// All that it holds.
    pub fn results(&self) -> &Results {
        &self.results
    }

    /// Replaces the file `name` in the folder, in one step.
    pub fn save(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
        let path = self.folder.join(name);
        files::write(&path, ROLE, bytes).map_err(Error::at(&path))
    }

    pub(super) fn save_table(&self) -> Result<(), Error> {
        self.save("runs.csv", compare::to_csv(&self.results.rows()))
    }

    /// The place for a device's log of the given kind.
    pub(super) fn log(&self, serial: &str, kind: &str) -> PathBuf {
        self.folder.join("logs").join(format!("{}.{kind}", file_name(serial)))
    }

    /// Saves a file that shows how the next test to be added failed, and returns its path in the folder.
    pub(super) fn save_evidence(&self, test: &str, ending: &str, bytes: &[u8]) -> Result<String, Error> {
        let number = self.results.records.values().map(Vec::len).sum::<usize>() + 1;
        let name = format!(
            "failures/{number}-{}.{ending}",
            file_name(brief(test)).chars().take(60).collect::<String>()
        );
        fs::create_dir_all(self.folder.join("failures")).map_err(Error::at(&self.folder))?;
        self.save(&name, bytes).map(|()| name)
    }

    pub(super) fn add(&mut self, entry: Entry) -> Result<(), Error> {
        self.write(&entry)?;
        self.results.take(entry).map_err(|problem| Error::Usage(problem.into()))
    }

    fn write(&mut self, entry: &Entry) -> Result<(), Error> {
        let mut write = || -> io::Result<()> {
            self.file.write_all((serde_json::to_string(entry)? + "\n").as_bytes())?;
            self.file.sync_data()
        };
        write().map_err(Error::at(&self.folder.join(JOURNAL)))
    }
}
