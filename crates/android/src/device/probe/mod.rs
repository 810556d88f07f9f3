//! Log probes: a copy of an APK in which each changed method says when it is entered.
//!
//! The copy is also disarmed: a call that would erase data or lock the device only logs a line.
//! Only the DEX files that hold a changed method or such a call pass through baksmali and smali. Every other entry
//! keeps its bytes.
//!
//! ```no_run
//! use aeting::android::{Apk, Changes, Scope};
//!
//! let (old, new) = (Apk::open("old.apk")?, Apk::open("new.apk")?);
//! let changes = Changes::between(&old, &new, &Scope::new(&[&old, &new], &[])?)?;
//! let probed = aeting::device::probe::instrument(&new, &changes, "probed.apk".as_ref(), None)?;
//! println!("{} methods have a probe", probed.len());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod archive;
mod smali;
mod tools;
mod version;

use std::{
    env,
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::atomic::AtomicBool,
};

use ddc_dex::DexFile;
use rustc_hash::FxHashSet;

pub(super) use self::smali::DISARMED;
use self::{archive::Archive, smali::Probe, tools::Tool};
use super::{Error, coverage::Target, log::Mark};
use crate::{
    android::{Apk, Changes, destructive_call},
    files::{self, Role},
};

/// The role in which the copy is written.
#[doc(hidden)]
pub const ROLE: Role = "the probed build";

/// The most methods, and the most fields, that one DEX file can name.
const REFERENCE_LIMIT: usize = 1 << 16;

/// The first API level that loads a second DEX file by itself.
const MULTIDEX: u32 = 21;

/// How a build is probed.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Options<'a> {
    /// The debug keystore to sign with, in place of the Android SDK's. It is made if need be.
    pub keystore: Option<&'a Path>,
    /// Whether [destructive calls](Apk::destructive_calls) are left as they are.
    pub allow_destructive: bool,
    /// Once it is set, the work ends with [`Error::Stopped`] and leaves no file behind.
    pub stop: Option<&'a AtomicBool>,
}

/// Writes to `out` a copy of `new` with a probe in each method of `changes` that has code, disarmed, aligned and
/// signed. The key is the Android SDK's debug key, or the one of that form in `keystore`. It is made if need be.
pub fn instrument(
    new: &Apk,
    changes: &Changes,
    out: &Path,
    keystore: Option<&Path>,
) -> Result<Target, Error> {
    instrument_with(new, changes, out, Options { keystore, ..Options::default() })
}

/// As [`instrument`], with every option.
pub fn instrument_with(new: &Apk, changes: &Changes, out: &Path, options: Options) -> Result<Target, Error> {
    let mut archive = Archive::open(new.path())?;
    if new.manifest.needs_splits {
        return Err(Error::Usage(format!(
            "{} cannot be installed without its splits: make one APK with `bundletool build-apks --mode=universal`",
            new.path().display()
        )));
    }
    let code = archive.code()?;
    if code.iter().any(|(_, dex)| probed_in(dex).next().is_some()) {
        return Err(Error::Usage(format!(
            "{} has probes already: give the build itself",
            new.path().display()
        )));
    }
    let mut waiting: Vec<_> = changes.runnable(new).into_iter().map(Probe::from).collect();
    if waiting.is_empty() && changes.unanalysed.is_empty() {
        return Err(Error::Usage("no method with code changed, so there is nothing to probe".into()));
    }
    Tool::require_all()?;
    let keystore = tools::keystore(options)?;
    files::spare([new.path(), &keystore], out).map_err(Error::at(out))?;

    let work = tempfile::tempdir().map_err(Error::at(&env::temp_dir()))?;
    let (mut written, mut file_count) = (Vec::new(), code.len());
    for (index, (name, dex)) in code.iter().enumerate() {
        let classes: FxHashSet<_> =
            dex.class_defs.iter().map(|class| dex.type_name(class.class_idx)).collect();
        let probes: Vec<_> = waiting.extract_if(.., |probe| classes.contains(probe.class())).collect();
        let is_harmless = options.allow_destructive || !is_armed(dex);
        if probes.is_empty() && is_harmless && !version::is_from_container(dex) {
            continue;
        }
        let is_full =
            dex.method_count().max(dex.field_count()) + probes.len() + smali::OVERHEAD > REFERENCE_LIMIT;
        if is_full && new.min_sdk() < MULTIDEX && code.len() == 1 {
            return Err(Error::Usage(format!(
                "{name} has no room for probes, and the app loads no other DEX file"
            )));
        }
        let rewritten = rewrite(dex, &probes, index + 1, is_full, work.path(), options)?;
        file_count += usize::from(is_full);
        written.extend([name.clone(), format!("classes{file_count}.dex")].into_iter().zip(rewritten));
    }
    if let Some(probe) = waiting.first() {
        return Err(Error::Usage(format!("{} is in a split APK: instrument a universal APK", probe.listed)));
    }

    let (unsigned, signed) = (work.path().join("unsigned.apk"), work.path().join("signed.apk"));
    archive.copy_to(&unsigned, &written)?;
    tools::sign(&unsigned, &signed, &keystore, options.stop)?;
    files::write_with(out, ROLE, |file| io::copy(&mut File::open(signed)?, file).map(drop))
        .map_err(Error::at(out))?;
    Ok(Target::of_change(new, changes))
}

/// The methods that have a probe in `apk`.
pub fn probed(apk: &Apk) -> Result<Target, Error> {
    let code = Archive::open(apk.path())?.code()?;
    Ok(Target::new(apk.package(), code.iter().flat_map(|(_, dex)| probed_in(dex))).of_build(apk))
}

/// A number that tells builds apart: it is made of the names and checksums of an APK's entries.
pub(super) fn fingerprint(apk: &Path) -> Result<u64, Error> {
    Archive::open(apk)?.fingerprint()
}

/// Writes a new file in the temporary folder, where there is nothing of the user's to protect.
fn write_temporary(path: &Path, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    File::create_new(path)?.write_all(bytes.as_ref())
}

/// Whether the code makes a destructive call.
fn is_armed(dex: &DexFile) -> bool {
    let mut methods = (0..dex.method_count() as u32).map(|index| dex.method(index));
    methods.any(|method| {
        destructive_call(dex.type_name(method.class_idx), dex.string(method.name_idx)).is_some()
    })
}

fn probed_in(dex: &DexFile) -> impl Iterator<Item = &str> {
    (0..dex.string_count() as u32).filter_map(|index| match Mark::parse(dex.string(index)) {
        Some(Mark::Hit(descriptor)) => Some(descriptor),
        _ => None,
    })
}

/// Returns the file that replaces `dex`. If that `is_full`, a second file follows with the probed classes.
fn rewrite(
    dex: &DexFile,
    probes: &[Probe],
    number: usize,
    is_full: bool,
    work: &Path,
    options: Options,
) -> Result<Vec<PathBuf>, Error> {
    let [original, kept, moved] =
        ["original.dex", "kept", "moved"].map(|name| work.join(format!("{number}-{name}")));
    version::write_for_baksmali(dex, &original).map_err(Error::at(&original))?;
    let api = version::api_level(dex);
    Tool::BAKSMALI.run(&[&"disassemble", &"--api", &api, &"-o", &kept, &original], options.stop)?;
    smali::insert(probes, number, !options.allow_destructive, &kept, if is_full { &moved } else { &kept })?;
    let assemble = |folder: PathBuf| {
        let file = folder.with_extension("dex");
        let said = Tool::SMALI.run(&[&"assemble", &"--api", &api, &"-o", &file, &folder], options.stop)?;
        // smali exits with 0 when it finds an error.
        if !file.exists() {
            return Err(Tool::SMALI.failed(&said));
        }
        version::restore(dex, &file).map_err(Error::at(&file))?;
        Ok(file)
    };
    [kept].into_iter().chain(is_full.then_some(moved)).map(assemble).collect()
}
