//! An APK as a simulated device installs it: its signer, its probes and its model.

use std::path::Path;

use super::{
    app::{App, Build},
    model,
};
use crate::{
    android::{Apk, Mapping, Model, Scope},
    device::{Error, probe},
};

impl App {
    /// Models an APK. With the mapping of a shrunk build, its calls to libraries are recognised.
    pub(super) fn of_apk(path: &Path, mapping: Option<&Path>) -> Result<Self, Error> {
        let apk = Apk::open_mapped(path, mapping.map(Mapping::read).transpose()?)?;
        let build = Build::of(&apk)?;
        let model = Model::new(&apk, &Scope::new(&[&apk], &[])?, Some(super::API_LEVEL));
        let app = model::play(&model, &build.probed);
        Ok(Self { build: Some(build), ..app })
    }

    /// An APK that a player runs, of which the simulator keeps only what `pm` tells.
    pub(super) fn unmodelled(path: &Path) -> Result<Self, Error> {
        let apk = Apk::open(path)?;
        let (package, version) = (apk.package().to_owned(), apk.version().map(String::from));
        Ok(Self { package, version, is_modelled: true, build: Some(Build::of(&apk)?), ..Self::default() })
    }
}

impl Build {
    fn of(apk: &Apk) -> Result<Self, Error> {
        let bytes = crate::files::read(apk.path()).map_err(Error::at(apk.path()))?;
        Ok(Self {
            certificate: certificate(&bytes).unwrap_or_default().to_vec(),
            target_sdk: apk.manifest.target_sdk,
            needs_splits: apk.manifest.needs_splits,
            probed: probe::probed(apk)?,
        })
    }
}

/// The first certificate of the APK's version 2 signature, which is not verified. Builds that have only a JAR signature
/// are all treated as having the same signer.
fn certificate(apk: &[u8]) -> Option<&[u8]> {
    const VERSION_2: [u8; 4] = 0x7109_871a_u32.to_le_bytes();
    fn counted<const N: usize>(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
        let (length, rest) = bytes.split_first_chunk::<N>()?;
        rest.split_at_checked(length.iter().rev().fold(0usize, |sum, &byte| sum << 8 | usize::from(byte)))
    }
    let end = memchr::memmem::rfind(apk, b"APK Sig Block 42")?;
    let size = u64::from_le_bytes(*apk[..end].last_chunk()?);
    let mut pairs = apk.get((end + 16).checked_sub(size.try_into().ok()?)?..end - 8)?;
    let signers = loop {
        let (pair, rest) = counted::<8>(pairs)?;
        match pair.strip_prefix(&VERSION_2) {
            Some(value) => break counted::<4>(value)?.0,
            None => pairs = rest,
        }
    };
    let signed = counted::<4>(counted::<4>(signers)?.0)?.0;
    let after_digests = counted::<4>(signed)?.1;
    Some(counted::<4>(counted::<4>(after_digests)?.0)?.0)
}
