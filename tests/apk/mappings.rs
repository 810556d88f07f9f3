//! Builds that R8 has renamed, and their mapping files.

use std::{fs, path::PathBuf};

use tempfile::NamedTempFile;

use assembler::{Source, notes};

use crate::{
    aeting,
    bundles::bundle,
    changes::{class, method},
    strings,
};

/// A build with these short names, and its mapping as Windows saves it. R8 has merged the last method, which
/// has this code, into a library's class.
fn build(names: [&str; 4], id: &str, last: &str) -> Option<(PathBuf, NamedTempFile)> {
    let call = format!("invoke-static {{p0, p1}}, Lsample/tiny/{0};->{0}(II)I|return p0", names[1]);
    let marker = format!(r#"const-string v0, "~~R8{{\"pg-map-id\":\"{id}\"}}"|return p0"#);
    let classes = names.iter().zip([&call, last, &marker, last]);
    let code: String =
        classes.map(|(name, code)| class(&format!("sample/tiny/{name}"), &method(name, code))).collect();
    let sources = ["sample.tiny.Cart", "sample.tiny.Till", "androidx.Plain", "androidx.Merged"];
    let mut mapping = format!("\u{feff}# compiler: R8\n# pg_map_id: {id}\n");
    for (source, name) in sources.iter().zip(names) {
        mapping += &format!("{source} -> sample.tiny.{name}:\n");
        if source.ends_with("Merged") {
            mapping += &format!("    1:1:int sample.tiny.Shop.open():9:9 -> {name}\n");
        }
        mapping += &format!("    1:1:int total(int,int):4:4 -> {name}\n");
    }
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, mapping.replace('\n', "\r\n")).unwrap();
    Some((Source::of_code(&code).build()?, file))
}

fn builds() -> Option<[(PathBuf, NamedTempFile); 2]> {
    Some([build(["a", "b", "c", "d"], "01d", "return p0")?, build(["d", "a", "b", "c"], "2e3", "return p1")?])
}

#[test]
fn a_mapping_undoes_renaming_and_its_absence_is_pointed_out() {
    let Some([old, new]) = builds() else { return };
    assert!(aeting(&[&"changes", &old.0, &new.0]).err.contains("--mapping"));
    let mapped =
        aeting(&[&"changes", &old.0, &new.0, &"--mapping", &old.1.path(), &"--mapping", &new.1.path()]);
    assert_eq!(mapped.err, "");
    let expected =
        "changed  Landroidx/Merged;->total(II)I\nchanged  Lsample/tiny/Till;->total(II)I\n2 to cover";
    assert!(mapped.out.starts_with(expected), "{}", mapped.out);
}

#[test]
fn a_bundle_brings_its_own_mapping() {
    let Some([old, new]) = builds() else { return };
    let bundle = bundle(&new.0, Some(new.1.path()));
    let ran = aeting(&[&"changes", &old.0, &bundle.path(), &"--mapping", &old.1.path(), &"--format=json"]);
    assert_eq!(
        strings(&ran.json()["changed"]),
        ["Landroidx/Merged;->total(II)I", "Lsample/tiny/Till;->total(II)I"]
    );
}

#[test]
fn the_mapping_of_another_build_is_refused() {
    let Some([old, new]) = builds() else { return };
    let ran = aeting(&[&"changes", &old.0, &new.0, &"--mapping", &new.1.path()]);
    assert!(
        ran.status == 2 && ran.err.contains("mapping of another build: its pg_map_id is 2e3"),
        "{}",
        ran.err
    );
}

#[test]
fn a_method_that_lost_a_parameter_is_told_from_its_overloads() {
    let build = |short: &str, code: &str| {
        let overload = format!(".method static {short}()V\n.locals 0\nreturn-void\n.end method\n");
        let mapping = format!(
            "sample.tiny.Store -> sample.tiny.{short}:\n    1:2:int save(int,int):20:21 -> {short}\n    \
             3:4:void load(java.lang.String):60:61 -> {short}\n      \
             # {{\"id\":\"com.android.tools.r8.residualsignature\",\"signature\":\"()V\"}}\n"
        );
        let file = NamedTempFile::new().unwrap();
        fs::write(&file, mapping).unwrap();
        Some((
            Source::of_code(&class(&format!("sample/tiny/{short}"), &(method(short, code) + &overload)))
                .build()?,
            file,
        ))
    };
    let (Some(old), Some(new)) = (build("a", "return p0"), build("b", "return p1")) else { return };
    let text =
        aeting(&[&"changes", &old.0, &new.0, &"--mapping", &old.1.path(), &"--mapping", &new.1.path()])
            .text();
    assert!(text.starts_with("changed  Lsample/tiny/Store;->save(II)I\n1 to cover"), "{text}");
}

#[test]
fn full_coverage_of_nothing_does_not_pass() {
    let (Some(plain), log) = (notes(1), NamedTempFile::new().unwrap()) else { return };
    fs::write(&log, "I/AETing  ( 4711): aeting:hit La;->b()V\n").unwrap();
    let ran = aeting(&[&"coverage", &log.path(), &"--fail-under=1", &"--old", &plain, &"--new", &plain]);
    assert_eq!(ran.status, 1, "{}", ran.err);
}

#[test]
fn obfuscated_code_that_is_the_same_in_both_builds_spoils_nothing() {
    let build = |code| {
        let kit =
            ["a", "b", "c"].map(|name| class(&format!("vendor/kit/{name}"), &method(name, "return p0")));
        Source::of_code(&(kit.concat() + &class("sample/tiny/Own", &method("get", code)))).build()
    };
    let (Some(old), Some(new)) = (build("return p0"), build("return p1")) else { return };
    let changes = aeting(&[&"changes", &old, &new, &"--format=json"]).json();
    assert_eq!(strings(&changes["changed"]), ["Lsample/tiny/Own;->get(II)I"]);
    assert!(changes["unreliable"].is_null() && changes["paired_by_structure"].is_null());
}
