//! Log probes: a copy of an APK in which each changed method says when it is entered.
//!
//! Only the DEX files that hold a changed method pass through baksmali and smali. Every other entry keeps
//! its bytes.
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

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use ddc_dex::DexFile;
use rustc_hash::FxHashSet;

use self::{archive::Archive, smali::Probe, tools::Tool};
use super::{Error, coverage::Target, log::Mark};
use crate::android::{Apk, Changes};

/// The most methods, and the most fields, that one DEX file can name.
const REFERENCE_LIMIT: usize = 1 << 16;

/// The first API level that loads a second DEX file by itself.
const MULTIDEX: u32 = 21;

/// Writes to `out` a copy of `new` with a probe in each method of `changes` that has code, aligned and
/// signed. The key is the Android SDK's debug key, or the one of that form in `keystore`. It is made if need be.
pub fn instrument(
    new: &Apk,
    changes: &Changes,
    out: &Path,
    keystore: Option<&Path>,
) -> Result<Target, Error> {
    let mut archive = Archive::open(new.path())?;
    let code = archive.code()?;
    if code.iter().any(|(_, dex)| probed_in(dex).next().is_some()) {
        return Err(Error::Usage(format!(
            "{} has probes already: give the build itself",
            new.path().display()
        )));
    }
    let mut waiting: Vec<_> = changes.runnable(new).into_iter().map(Probe::from).collect();
    if waiting.is_empty() {
        return Err(Error::Usage("no method with code changed, so there is nothing to probe".into()));
    }
    Tool::require_all()?;

    // The result is made beside `out`, so that it can take that name in one step.
    let beside = std::path::absolute(out).and_then(|out| tempfile::tempdir_in(out.with_file_name("")));
    let (beside, work) =
        (beside.map_err(Error::at(out))?, tempfile::tempdir().map_err(Error::at(&env::temp_dir()))?);
    let (mut written, mut file_count) = (Vec::new(), code.len());
    for (index, (name, dex)) in code.iter().enumerate() {
        let classes: FxHashSet<_> =
            dex.class_defs.iter().map(|class| dex.type_name(class.class_idx)).collect();
        let probes: Vec<_> = waiting.extract_if(.., |probe| classes.contains(probe.class())).collect();
        if probes.is_empty() {
            continue;
        }
        let is_full =
            dex.method_count().max(dex.field_count()) + probes.len() + smali::OVERHEAD > REFERENCE_LIMIT;
        if is_full && new.min_sdk() < MULTIDEX && code.len() == 1 {
            return Err(Error::Usage(format!(
                "{name} has no room for probes, and the app loads no other DEX file"
            )));
        }
        let rewritten = rewrite(dex, &probes, index + 1, is_full, work.path())?;
        file_count += usize::from(is_full);
        written.extend([name.clone(), format!("classes{file_count}.dex")].into_iter().zip(rewritten));
    }
    if let Some(probe) = waiting.first() {
        return Err(Error::Usage(format!("{} is in a split APK: instrument a universal APK", probe.listed)));
    }

    let (unsigned, signed) = (work.path().join("unsigned.apk"), beside.path().join("signed.apk"));
    archive.copy_to(&unsigned, &written)?;
    tools::sign(&unsigned, &signed, keystore)?;
    fs::rename(signed, out).map_err(Error::at(out))?;
    Ok(Target::of_change(new, changes))
}

/// The methods that have a probe in `apk`.
pub fn probed(apk: &Apk) -> Result<Target, Error> {
    let code = Archive::open(apk.path())?.code()?;
    Ok(Target::new(apk.package(), code.iter().flat_map(|(_, dex)| probed_in(dex))))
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
) -> Result<Vec<PathBuf>, Error> {
    let [original, kept, moved] =
        ["original.dex", "kept", "moved"].map(|name| work.join(format!("{number}-{name}")));
    fs::write(&original, dex.raw()).map_err(Error::at(&original))?;
    // smali picks the format's version by API level, and the app must go on loading where it did.
    let api = match &dex.raw()[4..7] {
        b"035" => "23",
        b"037" => "25",
        b"038" => "27",
        _ => "28",
    };
    Tool::BAKSMALI.run(&[&"disassemble", &"--api", &api, &"-o", &kept, &original])?;
    smali::insert(probes, number, &kept, if is_full { &moved } else { &kept })?;
    let assemble = |folder: PathBuf| {
        let file = folder.with_extension("dex");
        let said = Tool::SMALI.run(&[&"assemble", &"--api", &api, &"-o", &file, &folder])?;
        // smali exits with 0 when it finds an error.
        if file.exists() { Ok(file) } else { Err(Tool::SMALI.failed(&said)) }
    };
    [kept].into_iter().chain(is_full.then_some(moved)).map(assemble).collect()
}
