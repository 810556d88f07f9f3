//! libcspm's evaluator tests, where `../shared/corpus` is present.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use aeting::check::{Error, Session};

fn scripts(folder: &str) -> Vec<PathBuf> {
    let tests = prerequisites::shared(&format!("corpus/scripts/tomgr+libcspm/tests/evaluator/{folder}"));
    let entries = tests.into_iter().flat_map(|tests| tests.read_dir().unwrap());
    entries
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|it| it == "csp"))
        .collect()
}

/// Evaluates every state of a process.
fn explore(session: &mut Session, name: &str) -> Result<(), Error> {
    let mut pending = vec![session.process(name)?];
    let mut seen = HashSet::new();
    while let Some(state) = pending.pop() {
        pending.extend(
            session.transitions(state)?.into_iter().map(|(_, next)| next).filter(|&next| seen.insert(next)),
        );
    }
    Ok(())
}

/// What is wrong with each value of a script that must be true, and with each process that must evaluate.
fn complaints(path: &Path) -> Vec<String> {
    let mut session = Session::load(path).unwrap_or_else(|errors| panic!("{errors}"));
    let script = session.script();
    let names: Vec<String> = script.globals().iter().map(|&symbol| script[symbol].name.to_string()).collect();
    let mut complaints = Vec::new();
    for name in names {
        let outcome = if name.starts_with("procTest") {
            explore(&mut session, &name).map_err(|error| error.to_string())
        } else if name.starts_with("test")
            && session.script_mut().type_of(&name).is_ok_and(|it| !it.contains("->"))
        {
            match session.evaluate(&name) {
                Ok(value) if value == "true" => Ok(()),
                other => Err(other.unwrap_or_else(|error| error.to_string())),
            }
        } else {
            continue;
        };
        complaints.extend(outcome.err().map(|what| format!("{}: {name}: {what}", path.display())));
    }
    complaints
}

#[test]
fn values_that_fdr_finds_true_are_true() {
    // Upstream never compiles `P = normal(P)`, which has no first step.
    let compiled =
        scripts("should_pass").into_iter().filter(|path| !path.ends_with("infinite_compression.csp"));
    let complaints: Vec<_> = compiled.flat_map(|path| complaints(&path)).collect();
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

#[test]
fn values_that_fail_in_fdr_fail() {
    let passing: Vec<_> =
        scripts("should_fail").into_iter().filter(|path| complaints(path).is_empty()).collect();
    assert!(passing.is_empty(), "{passing:?}");
}
