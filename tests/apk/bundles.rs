//! App Bundles, which aapt2 makes of our APKs, so that each must read as its APK does.

use std::{fs, path::Path};

use tempfile::NamedTempFile;

use assembler::{entries, has_tools, notes, run, zip};

use crate::aeting;

/// The bundle of an APK, with a mapping inside it if one is given.
pub fn bundle(apk: &Path, mapping: Option<&Path>) -> NamedTempFile {
    let folder = tempfile::tempdir().unwrap();
    run(folder.path(), "aapt2 convert --output-format proto -o proto.zip".split(' ').chain(apk.to_str()));
    let place = |(name, bytes): (String, Vec<u8>)| {
        let folder = match &*name {
            "AndroidManifest.xml" => "manifest/",
            _ if name.ends_with(".dex") && !name.contains('/') => "dex/",
            _ if ["res", "assets/", "lib/"].iter().any(|start| name.starts_with(start)) => "",
            _ => "root/",
        };
        (format!("base/{folder}{name}"), bytes)
    };
    let mut files: Vec<_> = entries(&folder.path().join("proto.zip")).into_iter().map(place).collect();
    let inside = "BUNDLE-METADATA/com.android.tools.build.obfuscation/proguard.map";
    files.extend(mapping.map(|path| (inside.into(), fs::read(path).unwrap())));
    let file = NamedTempFile::with_suffix(".aab").unwrap();
    fs::write(&file, zip(&files)).unwrap();
    file
}

fn assert_reads_as_its_bundle(apk: &Path) {
    let bundle = bundle(apk, None);
    let text = aeting(&[&"changes", &apk, &bundle.path()]).text();
    assert!(text.starts_with("0 to cover") && text.lines().count() == 1, "{text}");
    let graph = |path: &Path| aeting(&[&"graph", &path, &"--kind=screens", &"--format=json"]).json();
    assert_eq!(graph(bundle.path()), graph(apk));
}

#[test]
fn a_bundle_reads_as_its_apk() {
    let Some(apk) = notes(1) else { return };
    assert_reads_as_its_bundle(&apk);
}

#[test]
fn the_bundle_of_a_published_app_reads_as_its_apk() {
    let Some(folder) = prerequisites::downloaded("apks").filter(|_| has_tools()) else { return };
    assert_reads_as_its_bundle(&folder.join("android-apidemos-5.0.0.apk"));
}

#[test]
fn a_damaged_part_of_a_bundle_is_named() {
    let Some(apk) = notes(1) else { return };
    for part in ["base/resources.pb", "base/manifest/AndroidManifest.xml"] {
        let bundle = bundle(&apk, None);
        let mut files = entries(bundle.path());
        files.iter_mut().find(|(name, _)| name == part).unwrap().1.pop();
        fs::write(&bundle, zip(&files)).unwrap();
        let ran = aeting(&[&"changes", &apk, &bundle.path()]);
        assert!(ran.status == 2 && ran.err.contains(&format!("is damaged: {part}")), "{}", ran.err);
    }
}
