//! Finding the pytest fixture that gives a plain suite its driver.

use std::{
    borrow::Cow,
    path::{Path, PathBuf},
};

use itertools::Itertools;
use ruff_python_ast::{
    Expr, Stmt, StmtFunctionDef,
    helpers::{any_over_expr, map_callable},
};

use super::{
    Error, Fixture,
    settings::SettingsFile,
    source::{Source, assignment, each_statement, has_word, last_name},
};
use crate::route::literal::{self, words};

/// How many folders above the page objects are searched.
const HEIGHT: usize = 3;
const TEST_FOLDERS: [&str; 6] = ["tests", "test", "testcase", "testcases", "features", "steps"];
/// A folder with one of these words in its name holds tests too, if it lies beside the page objects.
const TEST_WORDS: [&str; 9] =
    ["case", "cases", "script", "scripts", "spec", "specs", "step", "suite", "suites"];

/// The fixture that the settings name, or else the one that is most like a driver, in a `conftest.py` nearby or
/// one of its plugins.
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
        None => fixture_files(folder),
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

pub(super) fn is_test_folder(folder: &Path) -> bool {
    TEST_FOLDERS.contains(&&*words(&name(folder)).concat())
}

fn name(folder: &Path) -> Cow<'_, str> {
    folder.file_name().unwrap_or_default().to_string_lossy()
}

/// A folder and those above it, each followed by its test folders, the nearest first.
pub(super) fn nearby(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let above = folder.ancestors().take(HEIGHT).take_while_inclusive(|above| !above.join(".git").exists());
    let folders = above.enumerate().flat_map(|(height, above)| {
        let is_beside = |it: &Path| {
            height == 1 && [&TEST_FOLDERS[..], &TEST_WORDS].iter().any(|words| has_word(&name(it), words))
        };
        let inner = above.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        [above.to_owned()].into_iter().chain(inner.filter(|it| is_test_folder(it) || is_beside(it)).sorted())
    });
    folders.filter(|folder| folder.is_dir()).unique()
}

/// The nearby `conftest.py` files, each followed by the files of its `pytest_plugins`.
pub(super) fn fixture_files(folder: &Path) -> Vec<PathBuf> {
    let folder = folder.join(".").canonicalize().unwrap_or_default();
    let conftests = nearby(&folder).map(|folder| folder.join("conftest.py")).filter(|file| file.is_file());
    conftests.flat_map(|file| [vec![file.clone()], plugins(&file)].concat()).unique().collect()
}

fn plugins(conftest: &Path) -> Vec<PathBuf> {
    let Ok(source) = Source::parse(conftest, conftest.into(), true) else { return Vec::new() };
    let mut modules = Vec::new();
    each_statement(&source.tree.body, |statement| {
        if let Some(([target], value)) = assignment(statement)
            && last_name(target) == Some("pytest_plugins")
        {
            any_over_expr(value, |it: &Expr| {
                modules.extend(it.as_string_literal_expr().map(|name| name.value.to_str().replace('.', "/")));
                false
            });
        }
    });
    let file = |module: &String| {
        let roots = source.folder().ancestors().take(HEIGHT).map(|root| root.join(module));
        roots.flat_map(|it| [it.with_added_extension("py"), it.join("__init__.py")]).find(|it| it.is_file())
    };
    modules.iter().filter_map(file).collect()
}

pub(super) fn fixture_name(function: &StmtFunctionDef) -> Option<&str> {
    let mut decorators = function.decorator_list.iter().map(|decorator| &decorator.expression);
    let decorator =
        decorators.find(|it| last_name(map_callable(it)).is_some_and(|name| name.ends_with("fixture")))?;
    let renamed = decorator
        .as_call_expr()
        .and_then(|call| call.arguments.find_keyword("name")?.value.as_string_literal_expr());
    Some(renamed.map_or(function.name.as_str(), |name| name.value.to_str()))
}
