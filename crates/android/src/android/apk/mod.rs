//! An app as it is installed: the manifest, resources and code of its APKs.

pub(crate) mod address;
mod archive;
mod bundle;
pub(crate) mod contents;
pub(crate) mod layout;
pub(crate) mod manifest;
mod recognise;
pub(crate) mod resources;
mod strings;

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use itertools::Itertools;
use rayon::prelude::*;

use self::{
    archive::{Archive, MANIFEST},
    manifest::Manifest,
    resources::{Element, Resources},
};
use super::{
    Error, Mapping,
    dex::{Dex, Program, container},
    names::{has_short_name, is_library, is_resource_class},
};

/// One build of an app, loaded for analysis.
pub struct Apk {
    path: PathBuf,
    pub(crate) manifest: Manifest,
    pub(crate) resources: Resources,
    pub(crate) program: Program,
    pub(crate) mapping: Option<Mapping>,
    /// For want of a mapping, the names of the libraries' classes that were told by their shape.
    pub(crate) recognised: Option<Mapping>,
    is_obfuscated: bool,
}

impl Apk {
    /// Reads an APK, a folder of split APKs, an archive of them (`.apks`, `.xapk`, `.apkm`), or an App Bundle
    /// with the mapping inside it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_mapped(path, None)
    }

    /// Reads an app as [`open`](Self::open) does, and gives its code the names that it had before R8. A bundle
    /// that holds a mapping is read with its own.
    pub fn open_mapped(path: impl AsRef<Path>, mapping: Option<Mapping>) -> Result<Self, Error> {
        let path = path.as_ref();
        let (archives, bundled) = archive::find(path)?;
        let mapping = bundled.or(mapping);
        let (archives, manifests): (Vec<_>, Vec<_>) = base_first(path, archives)?.into_iter().unzip();
        let package = manifests[0].attr("package");
        let package = package.ok_or_else(|| archives[0].damaged(MANIFEST, "it names no package"))?;
        let (dexes, tables) = rayon::join(|| read_code(&archives), || Resources::read_tables(&archives));
        let dexes = dexes?;
        if let Some(mapping) = &mapping {
            mapping.check(path, &dexes.iter().flat_map(Dex::mapping_ids).collect::<Vec<_>>())?;
        }
        let mut program = Program::new(dexes, mapping.as_ref());
        let resources = Resources::new(archives, tables?);
        let manifest = Manifest::new(package, &manifests, &resources);
        let is_obfuscated = mapping.is_none() && has_short_names(&program);
        let recognised = is_obfuscated.then(|| recognise::names(&program, &resources)).flatten();
        if recognised.is_some() {
            program = Program::new(read_code(&resources.archives)?, recognised.as_ref());
        }
        Ok(Self { path: path.into(), manifest, resources, program, mapping, recognised, is_obfuscated })
    }

    /// The file or folder that this build was read from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The application id, such as `com.example.app`.
    pub fn package(&self) -> &str {
        &self.manifest.package
    }

    /// The version that users see.
    pub fn version(&self) -> Option<&str> {
        self.manifest.version.as_deref()
    }

    /// The oldest API level that the app installs on.
    pub fn min_sdk(&self) -> u32 {
        self.manifest.min_sdk
    }

    /// The activity that the launcher opens, such as `com.example.app.Main`.
    pub fn launcher(&self) -> Option<&str> {
        let launcher = self.manifest.components.iter().find(|component| component.is_launcher());
        launcher.map(|component| component.name.as_str())
    }

    /// The window of each activity alias, with that of the activity behind it. Android gives a window the name
    /// through which it was started.
    pub(crate) fn aliases(&self) -> impl Iterator<Item = (String, String)> {
        let window = |name: &str| format!("{}/{name}", self.package());
        let aliases = self.manifest.components.iter().filter(|component| component.name != component.class);
        aliases.map(move |alias| (window(&alias.name), window(&alias.class)))
    }

    /// Whether R8 seems to have renamed the code, and no mapping has undone that: at least three classes, and a
    /// quarter of those outside known libraries, have names like `a` or `b0`.
    pub fn looks_obfuscated(&self) -> bool {
        self.is_obfuscated
    }
}

fn has_short_names(program: &Program) -> bool {
    let names = program.classes().map(|class| &*class.name);
    let counted = names.filter(|name| !is_library(name) && !is_resource_class(name));
    let (all, short) =
        counted.fold((0, 0), |(all, short), name| (all + 1, short + usize::from(has_short_name(name))));
    short >= 3 && short * 4 >= all
}

/// Whether a path is meant as an app: a zip archive, a file with an app's extension, or a folder of APKs with no
/// Python in it.
pub fn is_app(path: &Path) -> bool {
    let has = |path: &Path, extensions: &[&str]| {
        path.extension()
            .is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
    };
    if path.is_dir() {
        let mut files = walkdir::WalkDir::new(path).into_iter().flatten();
        let mut top = path.read_dir().into_iter().flatten().flatten();
        return top.any(|file| has(&file.path(), &["apk"])) && !files.any(|file| has(file.path(), &["py"]));
    }
    let mut magic = [0; 2];
    has(path, &["apk", "apks", "xapk", "apkm", "aab"])
        || path.is_file()
            && File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok()
            && magic == *b"PK"
}

/// Pairs each APK with its manifest, and puts the one base APK first.
fn base_first(path: &Path, archives: Vec<Archive>) -> Result<Vec<(Archive, Element)>, Error> {
    let mut apks = Vec::new();
    for archive in archives {
        if !archive.has(MANIFEST) {
            return Err(Error::NotAnApk { path: archive.path, reason: "it has no AndroidManifest.xml" });
        }
        let manifest = resources::read_xml(&archive, MANIFEST)?;
        apks.push((archive, manifest));
    }
    let is_split = |manifest: &Element| manifest.attr("split").is_some_and(|name| !name.is_empty());
    apks.sort_by_key(|(_, manifest)| is_split(manifest));
    // bundletool writes `base-master.apk` again, as `base-master_2.apk`, for newer Android versions.
    let is_variant = |archive: &Archive| archive.path.to_string_lossy().contains("base-master_");
    apks.retain(|(archive, _)| !is_variant(archive) || archive.path == path);
    match apks.iter().filter(|(_, manifest)| !is_split(manifest)).count() {
        0 => Err(Error::LoneSplit { path: path.into() }),
        1 => Ok(apks),
        _ => Err(Error::SeveralApps { path: path.into() }),
    }
}

fn read_code(archives: &[Archive]) -> Result<Vec<Dex>, Error> {
    let mut entries = Vec::new();
    for archive in archives {
        entries.extend(archive.dex_names()?.into_iter().map(|name| (archive, name)));
    }
    let read = |&(archive, name): &(&Archive, &str)| {
        let files = container::split(archive.read(name)?);
        let parsed = files.and_then(|files| files.into_iter().map(Dex::parse).collect::<Result<Vec<_>, _>>());
        parsed.map_err(|reason| archive.damaged(name, reason))
    };
    entries.par_iter().map(read).collect::<Vec<_>>().into_iter().flatten_ok().collect()
}
