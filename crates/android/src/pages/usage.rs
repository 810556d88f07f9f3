//! A suite's own tests: where they are, and which functions each of them runs, in order.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use itertools::Itertools;
use regex::Regex;
use ruff_python_ast::{Decorator, Expr, Stmt, StmtFunctionDef, helpers::map_callable};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    evaluate::{Evaluator, Scope, Value},
    fixture::{self, fixture_name},
    gherkin,
    imports::{self, FileId},
    project::{Binding, ClassId, Project},
    source::{self, Source, has_word, last_name},
    walk::{Function, Use, Walker},
};

/// How many fixtures of one test are followed.
const MOST_FIXTURES: usize = 100;

/// The methods and functions that run before a test, in order, each with whether it runs only once for several tests.
const SETUPS: [(&str, bool); 11] = [
    ("setup_module", true),
    ("setUpModule", true),
    ("before_all", true),
    ("before_feature", true),
    ("setup_class", true),
    ("setUpClass", true),
    ("before_scenario", false),
    ("setup_function", false),
    ("setup_method", false),
    ("setup", false),
    ("setUp", false),
];

fn is_test_file(path: &Path) -> bool {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let folder = path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    let is_named = name.starts_with("test")
        || name == "environment"
        || has_word(&name, &["test", "tests", "case", "steps"])
        || has_word(&folder, &["step", "steps"]);
    // Generated tests only repeat the links that were known.
    is_named && !path.with_file_name("_aeting").exists()
}

/// The files with an extension that lie in a folder of page objects, beside it, or in the test folders near it.
fn files_near(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let (tops, test_folders): (Vec<_>, Vec<_>) =
        fixture::nearby(folder).partition(|it| folder.starts_with(it) && !fixture::is_test_folder(it));
    let within = test_folders.iter().flat_map(|it| source::files(it, extension, &[]).unwrap_or_default());
    let beside = tops.iter().take(2).flat_map(|it| it.read_dir().into_iter().flatten().flatten());
    let beside = beside.map(|entry| entry.path());
    let beside = beside.filter(|path| path.extension().is_some_and(|it| it == extension) && path.is_file());
    within.chain(beside.sorted()).unique().collect()
}

/// Adds the tests and fixtures near a folder of page objects, and what they import. One that cannot be parsed is
/// only not looked into.
pub(super) fn add_tests(folder: &Path, sources: &mut Vec<Source>) {
    let is_wanted = |path: &PathBuf| is_test_file(path) || path.ends_with("conftest.py");
    let tests = files_near(folder, "py").into_iter().filter(is_wanted);
    let known: FxHashSet<PathBuf> = sources.iter().map(|source| source.path.clone()).collect();
    let files = tests.chain(fixture::fixture_files(folder)).unique().filter(|file| !known.contains(file));
    let first = sources.len();
    sources.extend(files.filter_map(|file| Source::parse(&file, file.clone(), true).ok()));
    imports::add_outside(sources, first);
    sources[first..].iter_mut().for_each(|source| source.is_for_tests = true);
}

/// What the tests and the Gherkin scenarios near a folder do with its pages.
pub(super) fn uses<'a>(
    project: &'a Project<'a>,
    folder: &Path,
    is_page: &dyn Fn(ClassId) -> bool,
) -> Vec<Use<'a>> {
    // Step definitions often share one name, so functions are taken from the statements and not from the bindings.
    let functions = (0..project.sources.len()).map(FileId::new).flat_map(|file| {
        let functions = project.source(file).tree.body.iter().filter_map(Stmt::as_function_def_stmt);
        functions.map(move |it| (it, Scope::of(file).inside(it)))
    });
    let functions = functions.collect_vec();
    let classes = project.classes().filter(|&class| !is_page(class));
    let all = functions.iter().copied().chain(classes.flat_map(|it| methods(project, it))).collect_vec();
    let fixtures = functions.iter().filter_map(|&it| Some((fixture_name(it.0)?, it))).into_group_map();
    let is_hook = |it: &&Function| is_autouse(it.0) || SETUPS.iter().any(|(name, _)| it.0.name == **name);
    let mut runner = Runner {
        project,
        walker: Walker::new(project, is_page, &all),
        fixtures,
        hooks: functions.iter().filter(is_hook).copied().collect(),
        values: FxHashMap::default(),
        prepared: FxHashSet::default(),
    };

    for &(function, scope) in &all {
        let class = scope.receiver.map(|class| project.class(class).file);
        let is_test = function.name.starts_with("test") && fixture_name(function).is_none();
        if is_test && is_test_file(&project.source(class.unwrap_or(scope.file)).path) {
            runner.prepare((function, scope));
            runner.call((function, scope), scope, Vec::new());
        }
    }

    let definitions = functions.iter().flat_map(|&it| patterns(project, it).map(move |regex| (regex, it)));
    let definitions = definitions.collect_vec();
    let features = if definitions.is_empty() { Vec::new() } else { files_near(folder, "feature") };
    for feature in features.iter().filter_map(|file| crate::files::read(file).ok()) {
        for steps in gherkin::scenarios(&crate::text::decode_marking(&feature)) {
            runner.scenario(&steps, &definitions);
        }
    }
    runner.walker.uses
}

/// The methods of a class, with those that it inherits.
fn methods<'a>(project: &'a Project<'a>, class: ClassId) -> impl Iterator<Item = Function<'a>> {
    project.members(class).filter_map(move |(_, owner, binding)| match binding {
        Binding::Function(method) => Some((method, Scope::of_class(project, owner, class).inside(method))),
        _ => None,
    })
}

/// The patterns of the steps that a function defines.
fn patterns<'a>(project: &'a Project<'a>, (function, scope): Function<'a>) -> impl Iterator<Item = Regex> {
    let calls = function.decorator_list.iter().filter_map(|it| it.expression.as_call_expr());
    let steps = calls.filter(|call| {
        last_name(&call.func)
            .is_some_and(|it| matches!(&*it.to_lowercase(), "given" | "when" | "then" | "step"))
    });
    steps.filter_map(move |call| {
        let argument = call.arguments.args.first()?;
        let parser = argument.as_call_expr();
        let text = parser.map_or(Some(argument), |it| it.arguments.args.first())?;
        let Value::Text(text) = Evaluator::new(project).value(text, Scope::of(scope.file)) else {
            return None;
        };
        let is_regex = parser.is_some_and(|it| last_name(&it.func) == Some("re"));
        gherkin::pattern(&text, is_regex || ["(?P<", "(.*)", "(.+)"].iter().any(|it| text.contains(it)))
    })
}

fn keyword<'a>(function: &'a StmtFunctionDef, name: &str) -> Option<&'a Expr> {
    let mut calls = function.decorator_list.iter().filter_map(|it| it.expression.as_call_expr());
    calls.find_map(|call| Some(&call.arguments.find_keyword(name)?.value))
}

fn is_autouse(function: &StmtFunctionDef) -> bool {
    keyword(function, "autouse").and_then(Expr::as_boolean_literal_expr).is_some_and(|it| it.value)
}

/// The names in `@pytest.mark.usefixtures(...)`.
fn used_fixtures(decorators: &[Decorator]) -> impl Iterator<Item = &str> {
    let marks = decorators.iter().filter(|it| last_name(map_callable(&it.expression)) == Some("usefixtures"));
    let names = marks.filter_map(|it| it.expression.as_call_expr()).flat_map(|call| &call.arguments.args);
    names.filter_map(|name| Some(name.as_string_literal_expr()?.value.to_str()))
}

/// Takes the place of pytest, unittest and behave.
struct Runner<'a, 'r> {
    project: &'a Project<'a>,
    walker: Walker<'a, 'r>,
    /// The fixtures outside classes, by name.
    fixtures: HashMap<&'a str, Vec<Function<'a>>>,
    /// The functions outside classes that run before tests without being asked for.
    hooks: Vec<Function<'a>>,
    /// What each fixture has given the current test.
    values: FxHashMap<&'a str, Value<'a>>,
    /// The functions that run once for several tests, and have run.
    prepared: FxHashSet<*const StmtFunctionDef>,
}

impl<'a> Runner<'a, '_> {
    /// How near a function is to a test, if the test can see it.
    fn nearness(&self, (_, own): Function<'a>, test: Scope<'a>) -> Option<usize> {
        let (source, test) = (self.project.source(own.file), &self.project.source(test.file).path);
        let is_shared = source.path.ends_with("conftest.py") || source.path.ends_with("environment.py");
        match source.path == *test {
            true => Some(usize::MAX),
            false => (is_shared && test.starts_with(source.folder())).then(|| source.path.iter().count()),
        }
    }

    /// Begins a test, and runs what comes before it.
    fn prepare(&mut self, (test, scope): Function<'a>) {
        let project = self.project;
        self.values.clear();
        self.walker.begin();
        let hooks = self.hooks.iter().copied().filter(|&it| self.nearness(it, scope).is_some());
        let hooks = hooks.chain(scope.receiver.into_iter().flat_map(|it| methods(project, it))).collect_vec();
        let autouse = hooks.iter().filter(|it| is_autouse(it.0)).filter_map(|it| fixture_name(it.0));
        let of_class = scope.receiver.map_or(&[][..], |it| &project.class(it).definition.decorator_list[..]);
        for name in autouse.chain(used_fixtures(of_class)).chain(used_fixtures(&test.decorator_list)) {
            self.fixture(name, scope);
        }
        for (name, is_shared) in SETUPS {
            for &hook in hooks.iter().filter(|it| it.0.name == *name && fixture_name(it.0).is_none()) {
                self.set_up(hook, scope, is_shared);
            }
        }
    }

    fn set_up(&mut self, function: Function<'a>, test: Scope<'a>, is_shared: bool) -> Value<'a> {
        let count = self.walker.uses.len();
        let value = self.call(function, test, Vec::new());
        self.walker.restart_if_unused();
        // A later test begins wherever the one before it has ended.
        if is_shared && !self.prepared.insert(function.0) && self.walker.uses.len() > count {
            self.walker.lose_track();
        }
        value
    }

    fn fixture(&mut self, name: &'a str, test: Scope<'a>) -> Value<'a> {
        if let Some(value) = self.values.get(name) {
            return value.clone();
        }
        self.values.insert(name, Value::Unknown);
        let mut own = test.receiver.into_iter().flat_map(|class| methods(self.project, class));
        let nearest = || self.fixtures.get(name)?.iter().copied().max_by_key(|&it| self.nearness(it, test));
        let found = own.find(|it| fixture_name(it.0) == Some(name)).or_else(nearest);
        let Some(function) = found.filter(|_| self.values.len() <= MOST_FIXTURES) else {
            return Value::Unknown;
        };
        let scope = keyword(function.0, "scope").and_then(Expr::as_string_literal_expr);
        let value = self.set_up(function, test, scope.is_some_and(|it| it.value.to_str() != "function"));
        self.values.insert(name, value.clone());
        value
    }

    /// Calls a function, whose parameters are fixtures unless they are `given`.
    fn call(
        &mut self,
        function: Function<'a>,
        test: Scope<'a>,
        mut given: Vec<(String, Value<'a>)>,
    ) -> Value<'a> {
        for name in function.0.parameters.iter_non_variadic_params().map(|it| it.name().as_str()) {
            if !matches!(name, "self" | "cls") && given.iter().all(|it| it.0 != name) {
                given.push((name.into(), self.fixture(name, test)));
            }
        }
        self.walker.run(function, given)
    }

    fn scenario(&mut self, steps: &[String], definitions: &[(Regex, Function<'a>)]) {
        for (index, step) in steps.iter().enumerate() {
            // Where several patterns match, the one that spells out the most is meant.
            let matching = definitions.iter().filter(|(pattern, _)| pattern.is_match(step));
            let found = matching.min_by_key(|(pattern, _)| {
                pattern.captures(step).map(|it| it.iter().flatten().map(|it| it.len()).sum::<usize>())
            });
            if index == 0 {
                self.prepare(found.unwrap_or(&definitions[0]).1);
            }
            let Some((captures, (pattern, function))) = found.and_then(|it| Some((it.0.captures(step)?, it)))
            else {
                self.walker.lose_track();
                continue;
            };
            let names = pattern.capture_names().flatten();
            let given =
                names.filter_map(|it| Some((it.into(), Value::Text(captures.name(it)?.as_str().into()))));
            self.call(*function, function.1, given.collect());
        }
    }
}
