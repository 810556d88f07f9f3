//! Published APKs against their reference answers. docs/apk-evaluation.md says how to get them.

use std::{collections::BTreeSet, fs, path::PathBuf};

use regex::Regex;
use serde_json::Value;

use assembler::has_tools;

use crate::{aeting, items, mutants::Disassembled, strings};

fn folder() -> Option<PathBuf> {
    prerequisites::downloaded("apks")
}

fn pair(name: &str, versions: [&str; 2]) -> Option<[PathBuf; 2]> {
    let folder = folder()?;
    Some(versions.map(|version| folder.join(format!("{name}-{version}.apk"))))
}

fn changes([old, new]: &[PathBuf; 2]) -> Value {
    aeting(&[&"changes", old, new, &"--format=json"]).json()
}

/// The rows of a reference table, less its header.
fn reference(name: &str) -> Option<Vec<Vec<String>>> {
    let text = fs::read_to_string(prerequisites::shared(&format!("android/{name}"))?).unwrap();
    Some(text.lines().skip(1).map(|line| line.split('\t').map(Into::into).collect()).collect())
}

#[test]
fn every_real_edit_is_found_where_the_compiler_stayed() {
    for (name, table, versions) in [
        ("io.appium.settings", "settings", ["7.1.11", "8.0.10"]),
        ("appium-uiautomator2-server", "uia2server", ["9.11.2", "10.6.6"]),
    ] {
        let Some([old, new]) = pair(name, versions) else { return };
        let Some(rows) = reference(&format!("{table}-{}.methods.tsv", versions.join("-"))) else { return };
        // The reference lists hold only the author's methods.
        let found = aeting(&[&"changes", &old, &new, &"--package=io.appium", &"--format=json"]).json();
        for list in ["added", "changed", "removed"] {
            let expected: BTreeSet<_> =
                rows.iter().filter(|row| row[0].starts_with(list)).map(|row| &*row[1]).collect();
            assert_eq!(BTreeSet::from_iter(strings(&found[list])), expected, "{name}: {list}");
        }
    }
}

#[test]
#[ignore = "needs builds that no package registry has: see docs/apk-evaluation.md"]
fn shrunk_builds_without_mappings_give_small_sets() {
    let folder = folder().unwrap();
    for (name, most) in [("exp", 15), ("age", 999)] {
        let found = changes(&[1, 2].map(|version| folder.join(format!("{name}-{version}.apk"))));
        let count = items(&found["added"]).len() + items(&found["changed"]).len();
        println!("{name}: {count} methods to cover");
        assert!((1..=most).contains(&count), "{name}");
    }
}

#[test]
fn a_compiler_upgrade_alone_changes_almost_nothing() {
    let Some(builds) = pair("android-apidemos", ["4.1.1", "5.0.0"]) else { return };
    let found = changes(&builds);
    assert!(
        ["added", "changed", "removed"].map(|list| items(&found[list]).len()).iter().sum::<usize>() <= 25
    );
}

#[test]
fn rebuilds_are_the_same_and_mutants_of_real_methods_show() {
    let Some(folder) = folder().filter(|_| has_tools()) else { return };
    let mut mutants = 0;
    for name in ["android-apidemos-5.0.0", "io.appium.settings-8.0.10", "appium-uiautomator2-server-10.6.6"] {
        let app = Disassembled::new(&folder.join(format!("{name}.apk")));
        app.assert_rebuild_is_the_same();
        mutants += (0..2).map(|seed| app.assert_mutants_show(seed, 4)).sum::<usize>();
    }
    println!("{mutants} mutants");
    assert!(mutants >= 500);
}

#[test]
#[ignore = "needs ICC-Bench, which no package registry has: see docs/apk-evaluation.md"]
fn the_labelled_transitions_are_found_and_no_others() {
    let Some(folder) = folder().map(|folder| folder.join("icc")) else { return };
    let labelled =
        Regex::new(r#"<OracleEdge source="(?:.*? )?(\S+)" destination="(?:\(.*?\) )?(\S+)""#).unwrap();
    let (mut expected, mut found) = (BTreeSet::new(), BTreeSet::new());
    for path in fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()) {
        if path.extension().unwrap() == "xml" {
            let text = fs::read_to_string(path).unwrap();
            expected.extend(labelled.captures_iter(&text).map(|edge| [1, 2].map(|end| edge[end].to_owned())));
            continue;
        }
        let graph = aeting(&[&"graph", &path, &"--kind=components", &"--format=json"]).json();
        let ends = items(&graph["edges"])
            .iter()
            .map(|edge| ["source", "target"].map(|end| edge[end].as_str().unwrap().to_owned()));
        // A UI-SER state is two components at once, and the labels are of single ones.
        found.extend(ends.filter(|ends| !ends.concat().contains('+')));
    }
    assert_eq!(expected.len(), 37);
    assert_eq!(found, expected);
}

#[test]
fn the_edits_to_api_demos_become_tests() {
    let Some([old, new]) = pair("android-apidemos", ["3.0.0", "3.3.1"]) else { return };
    let Some(sources) = reference("apidemos-3.0.0-3.3.1.sources.tsv") else { return };
    let out = tempfile::tempdir().unwrap();
    let summary =
        aeting(&[&"generate", &"--old", &old, &"--new", &new, &"--out", &out.path(), &"--format=json"])
            .json();
    let found = changes(&[old, new]);
    let set = [strings(&found["added"]), strings(&found["changed"])].concat();
    for row in sources.iter().filter(|row| row[0] != "D") {
        let class = format!("L{}", row[1].trim_end_matches(".java"));
        assert!(
            set.iter()
                .any(|method| method.strip_prefix(&class).is_some_and(|rest| rest.starts_with([';', '$']))),
            "{class}"
        );
    }
    let covered: BTreeSet<_> =
        items(&summary["scenarios"]).iter().flat_map(|scenario| strings(&scenario["covers"])).collect();
    assert!(covered.len() * 10 >= set.len() * 9, "{} of {}", covered.len(), set.len());
}

#[test]
fn the_calls_of_a_whole_large_app_are_refused_as_svg_before_its_model_is_made() {
    let Some([_, app]) = pair("appium-uiautomator2-server", ["9.11.2", "10.6.6"]) else { return };
    let ran = aeting(&[&"graph", &app, &"--kind=calls", &"--package=*", &"--format=svg"]);
    assert!(ran.status == 2 && ran.err.starts_with("error: the graph has more than"), "{}", ran.err);
}
