//! The APK as a zip file: its code out, and an aligned copy with other code in.

use std::{
    fs::File,
    io::{self, BufReader, BufWriter, Read, Write},
    path::{Path, PathBuf},
};

use ddc_dex::DexFile;
use zip::{CompressionMethod, ZipArchive, ZipWriter, write::SimpleFileOptions};

use crate::{
    android::dex_container,
    device::{Error, error::invalid},
};

/// The extra field by which apksigner knows an entry's alignment, and keeps it.
const ALIGNMENT_FIELD: u16 = 0xd935;

/// Libraries are mapped straight from the APK, and a page has up to 16 KiB since Android 15.
const PAGE: u16 = 16 << 10;

pub struct Archive {
    path: PathBuf,
    zip: ZipArchive<BufReader<File>>,
}

impl Archive {
    /// Opens a file that `Apk::open` has accepted, and so has found to be within its limits.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let zip = File::open(path).ok().and_then(|file| ZipArchive::new(BufReader::new(file)).ok());
        match zip.filter(|zip| zip.index_for_name("AndroidManifest.xml").is_some()) {
            Some(zip) => Ok(Self { path: path.to_owned(), zip }),
            None => Err(Error::at(path)(invalid(
                "App Bundles and split APKs cannot be probed or installed: make one APK with `bundletool build-apks --mode=universal`",
            ))),
        }
    }

    /// The DEX files with their names, in the order that Android loads them. The parts of a container after its
    /// first come last, under the next free names.
    pub fn code(&mut self) -> Result<Vec<(String, DexFile)>, Error> {
        let names = || {
            ["classes.dex".to_owned()].into_iter().chain((2..).map(|number| format!("classes{number}.dex")))
        };
        let mut read = || -> io::Result<_> {
            let (mut files, mut later_parts) = (Vec::new(), Vec::new());
            for name in names() {
                let (Ok(mut entry), mut bytes) = (self.zip.by_name(&name), Vec::new()) else { break };
                entry.read_to_end(&mut bytes)?;
                let mut parts = dex_container::split(bytes).map_err(invalid)?.into_iter();
                files.extend(parts.next());
                later_parts.extend(parts);
            }
            let parse = |(name, bytes)| Ok((name, DexFile::parse(bytes).map_err(invalid)?));
            names().zip(files.into_iter().chain(later_parts)).map(parse).collect()
        };
        read().map_err(Error::at(&self.path))
    }

    pub fn fingerprint(&mut self) -> Result<u64, Error> {
        // FNV-1a, which never changes between releases.
        let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        (0..self.zip.len()).try_fold(0xcbf2_9ce4_8422_2325, |hash, index| {
            let entry = self.zip.by_index_raw(index).map_err(Error::at(&self.path))?;
            Ok(entry.name_raw().iter().copied().chain(entry.crc32().to_le_bytes()).fold(hash, step))
        })
    }

    /// Writes a copy in which each of `entries` replaces the entry of its name, or is added.
    pub fn copy_to(&mut self, out: &Path, entries: &[(String, PathBuf)]) -> Result<(), Error> {
        let mut copy = || -> io::Result<()> {
            let mut writer = ZipWriter::new(BufWriter::new(File::create_new(out)?));
            let code_method = self.zip.by_name("classes.dex")?.compression();
            for index in 0..self.zip.len() {
                let mut entry = self.zip.by_index_raw(index)?;
                let name = entry.name()?.into_owned();
                if entries.iter().any(|(replaced, _)| *replaced == name) {
                    continue;
                }
                if entry.compression() == CompressionMethod::Stored {
                    writer.start_file(&name, options(&name, CompressionMethod::Stored))?;
                    io::copy(&mut entry, &mut writer)?;
                } else {
                    writer.raw_copy_file(entry)?;
                }
            }
            for (name, path) in entries {
                writer.start_file(name, options(name, code_method))?;
                io::copy(&mut File::open(path)?, &mut writer)?;
            }
            writer.finish()?.flush()
        };
        copy().map_err(Error::at(out))
    }
}

fn options(name: &str, method: CompressionMethod) -> SimpleFileOptions {
    let options = SimpleFileOptions::default().compression_method(method);
    match method {
        CompressionMethod::Stored => options
            .with_alignment_and_header_id(if name.ends_with(".so") { PAGE } else { 4 }, ALIGNMENT_FIELD),
        _ => options,
    }
}
