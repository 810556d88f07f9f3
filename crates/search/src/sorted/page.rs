//! The bytes of a page of blocks, which lie in memory or in the scratch file.

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files::ScratchFile;
use crate::Storage;
use crate::monitor::{Limit, Stop};

/// A lookup passes over the blocks of a page one by one, and each page has an entry in memory.
const MEMORY_PAGE_BYTES: usize = 4 << 10;
/// A disk is slow to read in small parts.
const DISK_PAGE_BYTES: usize = 16 << 10;

/// Where the full pages of one search go.
#[derive(Clone)]
pub struct Pages {
    /// The size of a full page.
    pub bytes: usize,
    disk: Option<Arc<Disk>>,
}

pub struct Disk {
    folder: PathBuf,
    file: ScratchFile,
}

pub enum Body {
    Memory(Vec<u8>),
    Disk { disk: Arc<Disk>, place: u64, len: usize },
}

impl Pages {
    pub fn new(storage: &Storage) -> Result<Self, Stop> {
        let open = |folder: &PathBuf| {
            let file = ScratchFile::create(folder).map_err(|error| failure(folder, &error))?;
            Ok(Arc::new(Disk { folder: folder.clone(), file }))
        };
        let usual = if storage.scratch.is_some() { DISK_PAGE_BYTES } else { MEMORY_PAGE_BYTES };
        let bytes = storage.threshold.map_or(usual, |bytes| bytes.min(usual));
        Ok(Self { bytes, disk: storage.scratch.as_ref().map(open).transpose()? })
    }

    /// Puts away a page that will not grow any more.
    pub fn close(&self, body: &mut Body) -> Result<(), Stop> {
        match (&mut *body, &self.disk) {
            (Body::Memory(bytes), Some(disk)) => {
                let place = disk.file.write(bytes).map_err(|error| failure(&disk.folder, &error))?;
                *body = Body::Disk { disk: Arc::clone(disk), place, len: bytes.len() };
            }
            // Pages of one size can take each other's places on the heap, so one that is nearly full is left as it is.
            (Body::Memory(bytes), None) if bytes.len() < self.bytes / 8 * 7 => bytes.shrink_to_fit(),
            _ => {}
        }
        Ok(())
    }
}

impl Body {
    pub fn read(&self) -> Result<Cow<'_, [u8]>, Stop> {
        match self {
            Self::Memory(bytes) => Ok(bytes.into()),
            Self::Disk { disk, place, len } => {
                let mut bytes = vec![0; *len];
                disk.file.read(*place, &mut bytes).map_err(|error| failure(&disk.folder, &error))?;
                Ok(bytes.into())
            }
        }
    }
}

impl Drop for Body {
    fn drop(&mut self) {
        if let Self::Disk { disk, place, len } = self {
            disk.file.free(*place, *len);
        }
    }
}

#[cold]
fn failure(folder: &Path, error: &io::Error) -> Stop {
    Stop::Limit(Limit::Disk, format!("cannot keep states in {}: {error}", folder.display()))
}
