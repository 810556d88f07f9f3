//! Why an APK could not be analysed.

use std::{io, path::PathBuf};

/// Why an APK could not be read or compared. Every message names the file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each field is")]
pub enum Error {
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{} is not an APK: {reason}", path.display())]
    NotAnApk { path: PathBuf, reason: &'static str },
    #[error("{} is truncated: its zip directory is missing; copy or download it again", path.display())]
    Truncated { path: PathBuf },
    #[error("{} is damaged: {part}: {reason}", path.display())]
    Damaged { path: PathBuf, part: String, reason: String },
    #[error(
        "{} is an Android App Bundle, not an APK; make one with `bundletool build-apks --mode=universal`",
        path.display()
    )]
    Bundle { path: PathBuf },
    #[error("{} is a split APK without its base; give the folder or archive that holds every split", path.display())]
    LoneSplit { path: PathBuf },
    #[error("{} holds more than one base APK; give one app at a time", path.display())]
    SeveralApps { path: PathBuf },
    #[error("{} inflates past the limit of {limit_mib} MiB for {what}", path.display())]
    TooLarge { path: PathBuf, what: String, limit_mib: u64 },
    #[error("{}: {part} nests deeper than the limit of {limit} elements", path.display())]
    TooDeep { path: PathBuf, part: String, limit: usize },
    #[error(
        "these are two different apps: {} is {old_package} and {} is {new_package}",
        old.display(),
        new.display()
    )]
    DifferentApps { old: PathBuf, old_package: String, new: PathBuf, new_package: String },
    #[error("neither build has a class in the package {package}")]
    EmptyPackage { package: String },
    #[error("{} is not an R8 mapping file: {reason}", path.display())]
    Mapping { path: PathBuf, reason: String },
    #[error(
        "{} is the mapping of another build: its pg_map_id is {id}, and {} needs {wanted}; give each build its own, the old one's first",
        path.display(),
        build.display()
    )]
    OtherMapping { path: PathBuf, id: String, build: PathBuf, wanted: String },
}
