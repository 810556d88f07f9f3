//! Assembles tiny APKs with smali and aapt2. An app's classes share one file, in which `@id/name` stands for a
//! resource's number and a class with no constructor gets the default one.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    hash::{DefaultHasher, Hash, Hasher},
    io::{Cursor, Read, Write},
    path::{Path, PathBuf},
    process::Command,
    sync::{Mutex, PoisonError},
};

use regex::{Captures, Regex};
use zip::{ZipArchive, ZipWriter, write::SimpleFileOptions};

const FRAMEWORK: &str = "/usr/share/android-framework-res/framework-res.apk";

/// An app's files, by path.
#[derive(Clone, Hash)]
pub struct Source(BTreeMap<String, String>);

impl Source {
    /// One of the apps in `tests/apk/apps`.
    pub fn read(name: &str) -> Self {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../apk/apps").join(name);
        let files = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
        let read = |path: PathBuf| {
            (
                path.strip_prefix(&root).unwrap().to_str().unwrap().to_owned(),
                fs::read_to_string(&path).unwrap(),
            )
        };
        Self(files.filter(|path| path.is_file()).map(read).collect())
    }

    /// An app of the package `sample.tiny`, with this code and no components.
    pub fn of_code(code: &str) -> Self {
        let manifest = r#"<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="sample.tiny">
            <application></application></manifest>"#;
        Self(BTreeMap::new()).with("AndroidManifest.xml", manifest).with("code.smali", code)
    }

    /// Appends to a file.
    pub fn with(mut self, path: &str, text: &str) -> Self {
        *self.0.entry(path.into()).or_default() += text;
        self
    }

    /// Puts these elements into the empty `application` of the manifest.
    pub fn with_components(self, elements: &str) -> Self {
        self.replacing("<application>", &format!("<application>{elements}"))
    }

    /// Has aapt2 give every resource the same name, and shorten the paths of their files.
    pub fn collapsed(self) -> Self {
        self.with("collapsed", "")
    }

    /// Replaces text in every file that has it.
    #[track_caller]
    pub fn replacing(mut self, old: &str, new: &str) -> Self {
        assert!(self.0.values().any(|text| text.contains(old)), "no file has {old}");
        self.0.values_mut().for_each(|text| *text = text.replace(old, new));
        self
    }

    /// The APK, or nothing if the tools are missing. Equal sources are built once.
    pub fn build(&self) -> Option<PathBuf> {
        static BUILDING: Mutex<()> = Mutex::new(());
        let _one_at_a_time = BUILDING.lock().unwrap_or_else(PoisonError::into_inner);
        let mut hasher = DefaultHasher::new();
        (self, include_str!("lib.rs")).hash(&mut hasher);
        let built = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/tmp");
        let apk = built.join(format!("{:016x}.apk", hasher.finish()));
        if !apk.exists() && has_tools() {
            fs::create_dir_all(&built).unwrap();
            let folder = tempfile::tempdir_in(&built).unwrap();
            fs::rename(self.assemble(folder.path()), &apk).unwrap();
        }
        apk.exists().then_some(apk)
    }

    fn assemble(&self, folder: &Path) -> PathBuf {
        let values = [("res/values/none.xml".to_owned(), "<resources/>".to_owned())];
        for (path, text) in self.0.clone().into_iter().chain(values) {
            fs::create_dir_all(folder.join(&path).parent().unwrap()).unwrap();
            fs::write(folder.join(path), text).unwrap();
        }
        run(folder, "aapt2 compile --dir res -o res.zip".split(' '));
        let link = "aapt2 link --manifest AndroidManifest.xml --emit-ids ids -o res.apk res.zip -I";
        run(folder, link.split(' ').chain([FRAMEWORK]));
        if self.0.contains_key("collapsed") {
            let flags = "--enable-resource-obfuscation --enable-resource-path-shortening";
            run(folder, format!("aapt2 optimize {flags} -o short.apk res.apk").split(' '));
            fs::rename(folder.join("short.apk"), folder.join("res.apk")).unwrap();
        }
        let ids = fs::read_to_string(folder.join("ids")).unwrap_or_default();
        let ids: BTreeMap<_, _> =
            ids.lines().filter_map(|line| line.split_once(':')?.1.split_once(" = ")).collect();
        let code = Regex::new(r"@(\w+/\w+)")
            .unwrap()
            .replace_all(&self.0["code.smali"], |name: &Captures| ids[&name[1]]);
        let classes = code.split(".class ").skip(1).map(|class| {
            let parent = class.split(".super ").nth(1).unwrap().lines().next().unwrap();
            let constructor = format!(
                ".method public constructor <init>()V\n.locals 0\ninvoke-direct {{p0}}, {parent}-><init>()V\nreturn-void\n.end method"
            );
            format!(".class {class}\n{}", if class.contains("constructor <init>") { "" } else { &constructor })
        });
        let mut entries = entries(&folder.join("res.apk"));
        entries.push(("classes.dex".into(), assemble_dex(classes, 28)));
        fs::write(folder.join("app.apk"), zip(&entries)).unwrap();
        folder.join("app.apk")
    }
}

/// Whether apps can be assembled here. If not, the test is skipped.
pub fn has_tools() -> bool {
    let is_on_path = |tool| {
        std::env::split_paths(&std::env::var_os("PATH").unwrap()).any(|folder| folder.join(tool).exists())
    };
    let has_all = is_on_path("smali") && is_on_path("aapt2") && Path::new(FRAMEWORK).exists();
    prerequisites::require(
        has_all,
        "smali, aapt2 or Android's resources are missing; .ci/setup.d/apk.sh installs them",
    )
}

/// One DEX file with these classes, each in smali.
pub fn assemble_dex(classes: impl IntoIterator<Item = String>, api_level: u32) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    for (class, number) in classes.into_iter().zip(0..) {
        fs::write(folder.path().join(format!("{number}.smali")), class).unwrap();
    }
    let errors = run(folder.path(), format!("smali assemble --api {api_level} -o classes.dex .").split(' '));
    fs::read(folder.path().join("classes.dex")).expect(&errors)
}

/// Runs a tool, and gives what it wrote to the standard error.
pub fn run<'a>(folder: &Path, words: impl IntoIterator<Item = &'a str>) -> String {
    let mut words = words.into_iter();
    let mut command = Command::new(words.next().unwrap());
    command.env("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
    let output = command.args(words).current_dir(folder).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(output.status.success(), "{command:?}: {errors}");
    errors
}

/// The name and the contents of each file in an archive.
pub fn entries(apk: &Path) -> Vec<(String, Vec<u8>)> {
    let mut archive = ZipArchive::new(File::open(apk).unwrap()).unwrap();
    let read = |index| {
        let (mut entry, mut bytes) = (archive.by_index(index).unwrap(), Vec::new());
        entry.read_to_end(&mut bytes).unwrap();
        (String::from_utf8_lossy(entry.name_raw()).into_owned(), bytes)
    };
    (0..ZipArchive::new(File::open(apk).unwrap()).unwrap().len()).map(read).collect()
}

/// An uncompressed archive of these files.
pub fn zip(entries: &[(String, Vec<u8>)]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        writer.start_file(name, options).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// The notes app. Each method of its class `Work` differs from one version to the next.
pub fn notes(version: u32) -> Option<PathBuf> {
    let names = "about saved deleted wiped modern legacy orphan secret retired synced backedUp refreshed wifi booted \
                 emptied composed lowMemory dead";
    let method = |name| {
        format!(
            ".method static {name}()V\n.locals 1\nconst v0, {version}\nsput v0, Lsample/notes/Work;->done:I\nreturn-void\n.end method\n"
        )
    };
    let methods: String = names.split_whitespace().map(method).collect();
    let work =
        format!(".class Lsample/notes/Work;\n.super Ljava/lang/Object;\n.field static done:I\n{methods}");
    Source::read("notes").with("code.smali", &work).build()
}
