//! The public scripts in `../shared/corpus`, where that folder is present.

use std::path::PathBuf;

use aeting::syntax::check_syntax;
use aeting::types::Script;

/// The corpus's folder, and the cells of one of its tables.
fn table(name: &str) -> Option<(PathBuf, Vec<Vec<String>>)> {
    let corpus = prerequisites::shared("corpus")?;
    let text = read(&corpus.join(name)).unwrap();
    Some((corpus, text.lines().skip(1).map(|line| line.split('\t').map(String::from).collect()).collect()))
}

#[test]
fn scripts_load_or_are_refused_as_in_fdr() {
    let Some((corpus, rows)) = table("loads.tsv") else { return };
    for row in rows {
        let path = corpus.join("scripts").join(&row[0]);
        assert!(path.is_file(), "{}", row[0]);
        match Script::load(&path, &[]) {
            Ok(_) => assert_eq!(row[1], "loads", "{}", row[0]),
            Err(errors) => assert_eq!(row[1], "rejected", "{errors}"),
        }
    }
}

#[test]
fn scripts_that_fdr_parses_are_parsed() {
    let Some((corpus, rows)) = table("parse-only.tsv") else { return };
    for row in rows {
        let path = corpus.join("scripts").join(&row[0]);
        check_syntax(path.to_str().unwrap(), &read(&path).unwrap())
            .unwrap_or_else(|errors| panic!("{errors}"));
    }
}

#[test]
fn assertions_are_printed_as_in_fdrs_own_output() {
    let Some((corpus, rows)) = table("fdr-output/index.tsv") else { return };
    let mut compared = 0;
    for row in rows.iter().filter(|row| row[3] != "-" && !row[0].contains("excerpt")) {
        let output = read(&corpus.join("fdr-output").join(&row[0]))
            .unwrap()
            .replace("\\n", "\n")
            .replace("\\\\", "\\");
        let script = Script::load(&corpus.join("scripts").join(&row[3]), &[]).unwrap();
        let squeezed = |text: &str| text.split_whitespace().collect::<String>();
        let all = squeezed(&output);
        // Some runs were stopped before the last assertion.
        for assertion in
            script.assertions().iter().filter(|assertion| all.contains(&squeezed(&assertion.text)))
        {
            assert!(output.contains(&assertion.text), "{}:\n{}", row[0], assertion.text);
            compared += 1;
        }
    }
    assert!(compared >= 15, "{compared}");
}

fn read(path: &std::path::Path) -> std::io::Result<String> {
    Ok(aeting_cspm::text::decode_marking(&std::fs::read(path)?))
}
