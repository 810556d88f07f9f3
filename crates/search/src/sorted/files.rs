//! The scratch file of a search. It loses its name as soon as it is made, so the system takes it back however the
//! process ends.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use rustc_hash::FxHashMap;

/// Space is given out in multiples of this, so that what is freed fits later pages.
const SLOT: usize = 4096;

pub struct ScratchFile {
    file: File,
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
        Ok(Self { file, end: 0, free: FxHashMap::default() })
    }

    /// Stores some bytes, and gives their place.
    pub fn write(&mut self, bytes: &[u8]) -> io::Result<u64> {
        let slots = bytes.len().div_ceil(SLOT);
        let place = self.free.get_mut(&slots).and_then(Vec::pop).unwrap_or(self.end);
        self.end = self.end.max(place + (slots * SLOT) as u64);
        self.file.seek(SeekFrom::Start(place))?;
        self.file.write_all(bytes)?;
        Ok(place)
    }

    pub fn read(&mut self, place: u64, bytes: &mut [u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(place))?;
        self.file.read_exact(bytes)
    }

    pub fn free(&mut self, place: u64, len: usize) {
        self.free.entry(len.div_ceil(SLOT)).or_default().push(place);
    }
}
