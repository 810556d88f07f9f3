//! Finding the pytest fixture that gives a plain suite its driver.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use ruff_python_ast::{Stmt, StmtFunctionDef, helpers::map_callable};

use super::{
    Error, Fixture,
    settings::SettingsFile,
    source::{Source, last_name},
};
use crate::route::literal::{self, words};

/// How many folders above the page objects are searched.
const HEIGHT: usize = 3;

/// The fixture that the settings name, or else the one that is most like a driver, in a `conftest.py` nearby.
pub(super) fn find(folder: &Path, file: &SettingsFile) -> Result<Option<Fixture>, Error> {
    let told = &file.settings.fixture;
    if let Some(name) = told.as_ref().filter(|name| !literal::is_identifier(name.get_ref())) {
        return Err(file.fault(name, format!("`{name}` cannot be the name of a fixture")).into());
    }
    let files = match &file.settings.fixture_file {
        Some(path) => {
            let found = file.path(path.get_ref()).canonicalize();
            vec![found.map_err(|cause| {
                file.fault(path, format!("cannot read {}: {cause}", path.get_ref().display()))
            })?]
        }
        None => conftests(folder),
    };
    let likeness = |name: &str| match told {
        Some(told) => (told.get_ref() == name).then_some(0),
        None if name == "driver" => Some(0),
        None => {
            let words = words(name);
            ["driver", "d", "device", "u2", "appium", "app"]
                .iter()
                .position(|word| words.contains(&word.to_string()))
                .map(|at| at + 1)
        }
    };
    let mut fixtures =
        files.iter().filter_map(|file| Source::parse(file, file.clone(), true).ok()).filter_map(|source| {
            let names =
                source.tree.body.iter().filter_map(Stmt::as_function_def_stmt).filter_map(fixture_name);
            let (_, name) = names.filter_map(|name| Some((likeness(name)?, name))).min()?;
            Some(Fixture { name: name.into(), file: Some(source.path.clone()) })
        });
    let file = file.settings.fixture_file.as_ref().and(files.first().cloned());
    Ok(fixtures.next().or_else(|| Some(Fixture { name: told.as_ref()?.get_ref().clone(), file })))
}

/// The `conftest.py` files in and above a folder, and in the test folders beside it, the nearest first.
fn conftests(folder: &Path) -> Vec<PathBuf> {
    let folder = folder.join(".").canonicalize().unwrap_or_default();
    let mut files = Vec::new();
    for above in folder.ancestors().take(HEIGHT) {
        let beside =
            ["", "tests", "test", "testcase", "testcases"].map(|name| above.join(name).join("conftest.py"));
        files.extend(beside.into_iter().filter(|file| file.is_file()));
        if above.join(".git").exists() {
            break;
        }
    }
    files.into_iter().unique().collect()
}

fn fixture_name(function: &StmtFunctionDef) -> Option<&str> {
    let mut decorators = function.decorator_list.iter().map(|decorator| &decorator.expression);
    let decorator =
        decorators.find(|it| last_name(map_callable(it)).is_some_and(|name| name.ends_with("fixture")))?;
    let renamed = decorator
        .as_call_expr()
        .and_then(|call| call.arguments.find_keyword("name")?.value.as_string_literal_expr());
    Some(renamed.map_or(function.name.as_str(), |name| name.value.to_str()))
}
