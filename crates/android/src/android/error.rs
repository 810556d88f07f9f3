//! Why an APK could not be analysed.

use std::{io, path::PathBuf};

/// Why an APK could not be read or compared. Every message names the file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each field is")]
pub enum Error {
    /// The file could not be read.
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    /// It is some other kind of file.
    #[error("{} is not an APK: {reason}", path.display())]
    NotAnApk { path: PathBuf, reason: &'static str },
    /// Its end is missing.
    #[error("{} is truncated: its zip directory is missing; copy or download it again", path.display())]
    Truncated { path: PathBuf },
    /// A part of it cannot be decoded.
    #[error("{} is damaged: {part}: {reason}", path.display())]
    Damaged { path: PathBuf, part: String, reason: String },
    /// It is an App Bundle that lacks its base module.
    #[error("{} is an Android App Bundle without a base module", path.display())]
    Bundle { path: PathBuf },
    /// It is a split without its base.
    #[error("{} is a split APK without its base; give the folder or archive that holds every split", path.display())]
    LoneSplit { path: PathBuf },
    /// It holds several apps.
    #[error("{} holds more than one base APK; give one app at a time", path.display())]
    SeveralApps { path: PathBuf },
    /// It inflates past a limit.
    #[error("{} inflates past the limit of {limit_mib} MiB for {what}", path.display())]
    TooLarge { path: PathBuf, what: String, limit_mib: u64 },
    /// Its XML nests past a limit.
    #[error("{}: {part} nests deeper than the limit of {limit} elements", path.display())]
    TooDeep { path: PathBuf, part: String, limit: usize },
    /// The two builds have different application ids.
    #[error(
        "these are two different apps: {} is {old_package} and {} is {new_package}",
        old.display(),
        new.display()
    )]
    DifferentApps { old: PathBuf, old_package: String, new: PathBuf, new_package: String },
    /// A package that was asked for has no class.
    #[error("neither build has a class in the package {package}")]
    EmptyPackage { package: String },
    /// A mapping file cannot be decoded.
    #[error("{} is not an R8 mapping file: {reason}", path.display())]
    Mapping { path: PathBuf, reason: String },
    /// R8 has renamed a build, and too little of the code can be paired without its mapping.
    #[error(
        "{} is obfuscated, and only {paired} of {methods} methods can be paired with the other build's; give each \
         build's R8 mapping with --mapping, the old one's first",
        path.display()
    )]
    NeedsMapping { path: PathBuf, paired: usize, methods: usize },
    /// A mapping file belongs to another build.
    #[error(
        "{} is the mapping of another build: its pg_map_id is {id}, and {} needs {wanted}; give each build its own, the old one's first",
        path.display(),
        build.display()
    )]
    OtherMapping { path: PathBuf, id: String, build: PathBuf, wanted: String },
}
