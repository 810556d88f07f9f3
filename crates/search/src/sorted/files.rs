//! The scratch file of a search. It loses its name as soon as it is made, so the system takes it back however the
//! process ends.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io;
#[cfg(unix)]
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

/// Space is given out in multiples of this, so that what is freed fits later pages.
const SLOT: usize = 4096;

pub struct ScratchFile {
    file: File,
    places: Mutex<Places>,
}

#[derive(Default)]
struct Places {
    end: u64,
    /// The places that can be used again, by their number of slots.
    free: FxHashMap<usize, Vec<u64>>,
}

impl ScratchFile {
    pub fn create(folder: &Path) -> io::Result<Self> {
        let path = folder.join(format!("aeting-{:016x}.states", RandomState::new().hash_one(0)));
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options.read(true).write(true).create_new(true).open(&path)?;
        fs::remove_file(path)?;
        Ok(Self { file, places: Mutex::default() })
    }

    /// Stores some bytes, and gives their place.
    pub fn write(&self, bytes: &[u8]) -> io::Result<u64> {
        let place = self.places().take(bytes.len().div_ceil(SLOT));
        #[cfg(unix)]
        self.file.write_all_at(bytes, place)?;
        #[cfg(not(unix))]
        self.at(place, |mut file| io::Write::write_all(&mut file, bytes))?;
        Ok(place)
    }

    pub fn read(&self, place: u64, bytes: &mut [u8]) -> io::Result<()> {
        #[cfg(unix)]
        return self.file.read_exact_at(bytes, place);
        #[cfg(not(unix))]
        self.at(place, |mut file| io::Read::read_exact(&mut file, bytes))
    }

    pub fn free(&self, place: u64, len: usize) {
        self.places().free.entry(len.div_ceil(SLOT)).or_default().push(place);
    }

    /// Where a file has only one position, the threads take turns with it.
    #[cfg(not(unix))]
    fn at(&self, place: u64, work: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
        let _turn = self.places();
        io::Seek::seek(&mut &self.file, io::SeekFrom::Start(place))?;
        work(&self.file)
    }

    fn places(&self) -> MutexGuard<'_, Places> {
        self.places.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Places {
    fn take(&mut self, slots: usize) -> u64 {
        let place = self.free.get_mut(&slots).and_then(Vec::pop).unwrap_or(self.end);
        self.end = self.end.max(place + (slots * SLOT) as u64);
        place
    }
}
