//! Files that are not what they should be.

use std::fs;

use assembler::{Source, entries, notes, zip};

use crate::aeting;

/// Points the first prototype's list of parameters at the file's own magic, and mends the checksum.
fn misplace_parameters(dex: &mut [u8]) {
    let at = u32::from_le_bytes(*dex[0x4c..].first_chunk().unwrap()) as usize + 8;
    dex[at..at + 4].copy_from_slice(&1u32.to_le_bytes());
    let checksum = simd_adler32::adler32(&&dex[12..]);
    dex[8..12].copy_from_slice(&checksum.to_le_bytes());
}

#[test]
fn each_bad_file_is_named_with_what_is_wrong() {
    let (Some(app), Some(other)) = (notes(1), Source::read("gauge").build()) else { return };
    let whole = fs::read(&app).unwrap();
    let edited = |name: &str, edit: fn(&mut Vec<u8>)| {
        let mut entries = entries(&app);
        edit(&mut entries.iter_mut().find(|(own, _)| own == name).unwrap().1);
        zip(&entries)
    };
    // The zip directory's last record is that of the DEX file, and this is its inflated size.
    let mut swollen = whole.clone();
    let record = swollen.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    swollen[record + 24..record + 28].copy_from_slice(&(300u32 << 20).to_le_bytes());
    let holding = |name: &str| zip(&[(name.into(), b"text".into())]);
    let cases = [
        (whole[..whole.len() / 2].to_vec(), "is truncated"),
        (Vec::new(), "is not an APK"),
        (b"<html>Not found</html>".into(), "is not an APK"),
        (holding("notes.txt"), "has no AndroidManifest.xml"),
        (holding("BundleConfig.pb"), "is an Android App Bundle"),
        (holding("AndroidManifest.xml"), "not compiled Android XML"),
        (edited("classes.dex", |bytes| bytes[200] ^= 1), "checksum is wrong"),
        (edited("classes.dex", |bytes| misplace_parameters(bytes)), "a list runs past its end"),
        (edited("resources.arsc", |bytes| bytes.truncate(20)), "is damaged: resources.arsc"),
        (swollen, "inflates past the limit of 256 MiB"),
        (fs::read(other).unwrap(), "two different apps"),
    ];
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("given.apk");
    for (bytes, message) in cases {
        fs::write(&path, bytes).unwrap();
        let ran = aeting(&[&"scenarios", &app, &path]);
        assert!(ran.err.contains(message) && ran.err.contains("given.apk"), "{message}: {}", ran.err);
        assert_eq!((ran.status, ran.out.as_str()), (2, ""), "{message}");
    }
}

#[test]
fn an_input_is_never_overwritten() {
    let Some(app) = notes(1) else { return };
    let folder = tempfile::tempdir().unwrap();
    let copy = folder.path().join("app.apk");
    fs::copy(&app, &copy).unwrap();
    for command in ["paths", "graph"] {
        assert_eq!(aeting(&[&command, &copy, &"--out", &copy]).status, 2, "{command}");
    }
    assert_eq!(aeting(&[&"changes", &folder.path(), &app, &"--out", &copy]).status, 2);
    assert_eq!(fs::read(copy).unwrap(), fs::read(app).unwrap());
}
