//! The zip layer: finds the APKs that make up an app, and inflates their entries within limits.

use std::{
    fs,
    io::{BufReader, Cursor, Read, Seek},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use zip::ZipArchive;

use super::bundle;
use crate::android::{Error, Mapping};

pub(super) const ENTRY_LIMIT_MIB: u64 = 256;
const CODE_LIMIT_MIB: u64 = 1024;
const ARCHIVE_LIMIT_MIB: u64 = 8192;

pub(super) const MANIFEST: &str = "AndroidManifest.xml";

trait Source: Read + Seek + Send {}
impl<T: Read + Seek + Send> Source for T {}

/// What the zip directory declares of a file's inflated bytes.
pub(super) struct Entry {
    pub size: u64,
    pub checksum: u32,
    /// Its name in the bundle, if it is a file of a bundle's module.
    in_bundle: Option<String>,
}

/// One zip file, or one module of an App Bundle.
pub(super) struct Archive {
    pub path: PathBuf,
    pub entries: IndexMap<String, Entry, FxBuildHasher>,
    zip: Arc<Mutex<ZipArchive<Box<dyn Source>>>>,
}

/// The APKs of an app, and the mapping that came with them.
type Found = (Vec<Archive>, Option<Mapping>);

/// The APKs at `path`: one APK, a folder of splits, an archive of splits, a `base.apk` beside its splits, or the
/// modules of an App Bundle.
pub(super) fn find(path: &Path) -> Result<Found, Error> {
    if path.is_dir() {
        let apks = open_all(path, |name| name.ends_with(".apk"))?;
        let none = Error::NotAnApk { path: path.into(), reason: "it is a folder with no .apk file in it" };
        return if apks.is_empty() { Err(none) } else { Ok((apks, None)) };
    }
    let archive = Archive::open(path)?;
    if !archive.has(MANIFEST) {
        let is_bundle = archive.has("BundleConfig.pb") || archive.has("base/manifest/AndroidManifest.xml");
        return if is_bundle { archive.modules() } else { Ok((archive.nested()?, None)) };
    }
    let mut apks = vec![archive];
    if path.file_name().is_some_and(|name| name == "base.apk") {
        let folder = path.with_file_name(".");
        apks.extend(open_all(&folder, |name| name.starts_with("split_") && name.ends_with(".apk"))?);
    }
    Ok((apks, None))
}

fn open_all(folder: &Path, wanted: impl Fn(&str) -> bool) -> Result<Vec<Archive>, Error> {
    let entries = fs::read_dir(folder).map_err(|cause| Error::Unreadable { path: folder.into(), cause })?;
    let mut paths: Vec<_> = entries
        .flatten()
        .filter(|entry| {
            let name = entry.file_name().to_string_lossy().to_lowercase();
            wanted(&name) && !is_mac_metadata(&name)
        })
        .map(|entry| entry.path())
        .collect();
    paths.sort();
    paths.iter().map(|path| Archive::open(path)).collect()
}

/// Whether this is the `._name` file in which macOS keeps a file's attributes, in a zip archive or on a foreign disk.
fn is_mac_metadata(path: &str) -> bool {
    path.rsplit('/').next().is_some_and(|name| name.starts_with("._"))
}

/// The place of an entry among the DEX files that Android loads, from 1.
pub(super) fn dex_number(name: &str) -> Option<u32> {
    match name.strip_prefix("classes")?.strip_suffix(".dex")? {
        "" => Some(1),
        digits => digits.parse().ok(),
    }
}

impl Archive {
    fn open(path: &Path) -> Result<Self, Error> {
        let file =
            crate::files::open(path).map_err(|cause| Error::Unreadable { path: path.into(), cause })?;
        Self::new(path.into(), Box::new(BufReader::new(file)))
    }

    fn new(path: PathBuf, mut source: Box<dyn Source>) -> Result<Self, Error> {
        let mut magic = [0; 4];
        let starts_as_zip = source.read_exact(&mut magic).is_ok() && magic == *b"PK\x03\x04";
        let mut zip = match ZipArchive::new(source) {
            Ok(zip) => zip,
            Err(_) if starts_as_zip => return Err(Error::Truncated { path }),
            Err(_) => return Err(Error::NotAnApk { path, reason: "it is not a zip archive" }),
        };
        // A cut file can still hold the whole directory of a zip that was stored inside it.
        if starts_as_zip && zip.offset() != 0 {
            return Err(Error::Truncated { path });
        }
        let mut entries = IndexMap::default();
        for index in 0..zip.len() {
            match zip.by_index_raw(index) {
                Ok(entry) => {
                    let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
                    entries
                        .insert(name, Entry { size: entry.size(), checksum: entry.crc32(), in_bundle: None });
                }
                Err(error) => {
                    return Err(Error::Damaged { path, part: "zip".into(), reason: error.to_string() });
                }
            }
        }
        let archive = Self { path, entries, zip: Arc::new(Mutex::new(zip)) };
        archive.within(ARCHIVE_LIMIT_MIB, "the whole archive", |_| true)?;
        Ok(archive)
    }

    /// The modules of an App Bundle, and the mapping inside it.
    fn modules(&self) -> Result<Found, Error> {
        let module = |name| {
            (name, Self { path: self.path.clone(), entries: IndexMap::default(), zip: self.zip.clone() })
        };
        let mut modules: IndexMap<_, _> =
            self.names().filter_map(bundle::module_of_manifest).map(module).collect();
        if !modules.contains_key("base") {
            return Err(Error::Bundle { path: self.path.clone() });
        }
        for (stored, entry) in &self.entries {
            if let Some((module, file)) = stored.split_once('/')
                && let Some((module, name)) = modules.get_mut(module).zip(bundle::name_in_apk(file))
            {
                module.entries.insert(name.into(), Entry { in_bundle: Some(stored.clone()), ..*entry });
            }
        }
        let mapping = self.has(bundle::MAPPING).then(|| {
            let bytes = self.read_within(bundle::MAPPING, CODE_LIMIT_MIB)?;
            Mapping::of_text(&self.path.join(bundle::MAPPING), &crate::text::decode_marking(&bytes))
        });
        Ok((modules.into_values().collect(), mapping.transpose()?))
    }

    /// The splits in an `.apks`, `.xapk` or `.apkm` file.
    fn nested(&self) -> Result<Vec<Self>, Error> {
        // bundletool adds standalone copies of the whole app beside the splits.
        let is_in_splits = |name: &str| name.starts_with("splits/") || name.contains("/splits/");
        let has_folder = self.names().any(is_in_splits);
        let is_split =
            |name: &str| name.ends_with(".apk") && !is_mac_metadata(name) && is_in_splits(name) == has_folder;
        self.within(CODE_LIMIT_MIB, "its APKs", is_split)?;
        let splits: Vec<_> = self.names().filter(|name| is_split(name)).collect();
        if splits.is_empty() {
            return Err(Error::NotAnApk { path: self.path.clone(), reason: "it has no AndroidManifest.xml" });
        }
        let open = |name| Self::new(self.path.join(name), Box::new(Cursor::new(self.read(name)?)));
        splits.into_iter().map(open).collect()
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    pub fn has(&self, name: &str) -> bool {
        self.entries.contains_key(name)
    }

    /// The DEX entries, in the order that Android searches them.
    pub fn dex_names(&self) -> Result<Vec<&str>, Error> {
        self.within(CODE_LIMIT_MIB, "its code", |name| dex_number(name).is_some())?;
        let mut names: Vec<_> = self.names().filter(|name| dex_number(name).is_some()).collect();
        names.sort_by_key(|name| dex_number(name));
        Ok(names)
    }

    fn within(&self, limit_mib: u64, what: &str, counted: impl Fn(&str) -> bool) -> Result<(), Error> {
        let sizes = self.entries.iter().filter(|(name, _)| counted(name)).map(|(_, entry)| entry.size);
        if sizes.fold(0, u64::saturating_add) > limit_mib << 20 {
            return Err(Error::TooLarge { path: self.path.clone(), what: what.into(), limit_mib });
        }
        Ok(())
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>, Error> {
        let Some(stored) = self.entries.get(name).and_then(|entry| entry.in_bundle.as_ref()) else {
            return self.read_within(name, ENTRY_LIMIT_MIB);
        };
        let bytes = self.read_within(stored, ENTRY_LIMIT_MIB)?;
        bundle::compile(name, bytes).map_err(|reason| self.damaged(stored, reason))
    }

    fn read_within(&self, name: &str, limit_mib: u64) -> Result<Vec<u8>, Error> {
        let mut zip = self.zip.lock().unwrap_or_else(PoisonError::into_inner);
        let entry = zip.by_name(name).map_err(|error| self.damaged(name, error))?;
        let size = entry.size();
        if size > limit_mib << 20 {
            let what = format!("one entry ({name})");
            return Err(Error::TooLarge { path: self.path.clone(), what, limit_mib });
        }
        let mut bytes = Vec::with_capacity(size as usize + 1);
        entry.take(size + 1).read_to_end(&mut bytes).map_err(|error| self.damaged(name, error))?;
        if bytes.len() as u64 != size {
            return Err(self.damaged(name, "it does not inflate to its declared size"));
        }
        Ok(bytes)
    }

    pub fn damaged(&self, part: &str, reason: impl ToString) -> Error {
        Error::Damaged { path: self.path.clone(), part: part.into(), reason: reason.to_string() }
    }
}
