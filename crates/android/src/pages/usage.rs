//! What a suite's own tests do with its pages, in order.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use ruff_python_ast::{
    Expr, ExprCall, Stmt, StmtFunctionDef,
    helpers::any_over_expr,
    visitor::{self, Visitor},
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    evaluate::{Evaluator, Scope, Value},
    fixture::{self, fixture_name},
    imports::{self, FileId},
    project::{Binding, ClassId, Project},
    source::{self, Source, assignment, each_statement, last_name},
};

/// Functions that a test may call between two pages without changing the screen.
const IDLE: [&str; 9] =
    ["sleep", "print", "info", "debug", "warning", "attach", "len", "step", "implicitly_wait"];

/// One use of a page's member.
pub(super) struct Use<'a> {
    pub page: ClassId,
    pub member: &'a str,
    /// The call of the member, or of its `click`.
    pub call: Option<&'a ExprCall>,
    pub scope: Scope<'a>,
}

pub(super) enum Step<'a> {
    /// A test begins, on the page that the app opens on.
    Start,
    Use(Use<'a>),
    /// The code branches, or does something else that may change the screen.
    Unknown,
}

fn is_test_file(path: &Path) -> bool {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    // Generated tests only repeat the links that were known.
    (name.starts_with("test") || name.ends_with("_test")) && !path.with_file_name("_aeting").exists()
}

/// Adds the tests and fixtures near a folder of page objects, and what they import. One that cannot be parsed is
/// only not looked into.
pub(super) fn add_tests(folder: &Path, sources: &mut Vec<Source>) {
    let (tops, test_folders): (Vec<_>, Vec<_>) =
        fixture::nearby(folder).partition(|it| folder.starts_with(it) && !fixture::is_test_folder(it));
    let within = test_folders.iter().flat_map(|it| source::python_files(it, &[]).unwrap_or_default());
    let beside = tops.iter().take(2).flat_map(|it| it.read_dir().into_iter().flatten().flatten());
    let beside = beside.map(|entry| entry.path()).filter(|path| source::is_python(path) && path.is_file());
    let tests = within.chain(beside.sorted()).filter(|path| is_test_file(path));
    let known: FxHashSet<PathBuf> = sources.iter().map(|source| source.path.clone()).collect();
    let files = tests.chain(fixture::fixture_files(folder)).unique().filter(|file| !known.contains(file));
    let first = sources.len();
    sources.extend(files.filter_map(|file| Source::parse(&file, file.clone(), true).ok()));
    imports::add_outside(sources, first);
    sources[first..].iter_mut().for_each(|source| source.is_for_tests = true);
}

type Function<'a> = (&'a StmtFunctionDef, Scope<'a>);

/// The steps of every test and fixture.
pub(super) fn steps<'a>(project: &'a Project<'a>, is_page: &dyn Fn(ClassId) -> bool) -> Vec<Step<'a>> {
    let files = (0..project.sources.len()).map(FileId::new);
    let globals =
        files.flat_map(|file| project.globals(file).names.values().map(move |it| (it, Scope::of(file))));
    let members = project.classes().filter(|&class| !is_page(class)).flat_map(|class| {
        project.class(class).members.values().map(move |it| (it, Scope::of_class(project, class, class)))
    });
    let functions = globals.chain(members).filter_map(|(binding, scope)| match *binding {
        Binding::Function(function) => Some((function, scope.inside(function))),
        _ => None,
    });
    let is_setup =
        |it: &StmtFunctionDef| fixture_name(it).is_some() || it.name.to_lowercase().starts_with("setup");
    let (setups, others): (Vec<Function>, Vec<Function>) = functions.partition(|it| is_setup(it.0));
    let tests = others.into_iter().filter(|(function, scope)| {
        function.name.starts_with("test") && is_test_file(&project.source(scope.file).path)
    });

    let mut given = FxHashMap::<_, Vec<_>>::default();
    for &(function, scope) in &setups {
        each_statement(&function.body, |statement| {
            let (names, value) = match (statement, assignment(statement)) {
                (_, Some((targets, value))) => {
                    let attributes = targets.iter().filter(|target| target.is_attribute_expr());
                    (attributes.filter_map(last_name).collect(), Some(value))
                }
                (Stmt::Return(it), _) => (Vec::from_iter(fixture_name(function)), it.value.as_deref()),
                (Stmt::Expr(it), _) => {
                    let value = it.value.as_yield_expr().and_then(|it| it.value.as_deref());
                    (Vec::from_iter(fixture_name(function)), value)
                }
                _ => return,
            };
            let classes =
                value.map(|it| Evaluator::new(project).value(it, scope).classes()).unwrap_or_default();
            for name in names {
                given.entry(name).or_default().extend(classes.iter().map(|&class| (scope.file, class)));
            }
        });
    }

    let mut reader = Reader { project, is_page, given, scope: Scope::of(FileId::new(0)), steps: Vec::new() };
    setups.into_iter().for_each(|setup| reader.function(setup, Step::Unknown));
    // Where a fixture uses a page, a test may begin anywhere.
    let is_prepared = reader.steps.iter().any(|step| matches!(step, Step::Use(_)));
    tests.for_each(|test| reader.function(test, if is_prepared { Step::Unknown } else { Step::Start }));
    reader.steps
}

struct Reader<'a, 'r> {
    project: &'a Project<'a>,
    is_page: &'r dyn Fn(ClassId) -> bool,
    /// What fixtures give, or assign to attributes, under each name, with the file of each fixture.
    given: FxHashMap<&'a str, Vec<(FileId, ClassId)>>,
    scope: Scope<'a>,
    steps: Vec<Step<'a>>,
}

impl<'a> Reader<'a, '_> {
    fn function(&mut self, (function, scope): Function<'a>, first: Step<'a>) {
        self.scope = scope;
        self.steps.push(first);
        self.visit_body(&function.body);
    }

    /// The class of an object, if it can have only one.
    fn class(&self, expression: &'a Expr) -> Option<ClassId> {
        let mut classes = Evaluator::new(self.project).value(expression, self.scope).classes();
        if classes.is_empty()
            && let Expr::Attribute(attribute) = expression
            && let Some(holder) = self.class(&attribute.value)
        {
            classes = Evaluator::new(self.project)
                .attribute(Value::Object(holder, None), &attribute.attr)
                .classes();
        }
        if classes.is_empty() {
            let given = self.given.get(last_name(expression)?)?;
            let is_own = |&&(file, _): &&(FileId, ClassId)| file == self.scope.file;
            let has_own = given.iter().any(|it| is_own(&it));
            classes = given.iter().filter(|it| !has_own || is_own(it)).map(|it| it.1).collect();
        }
        classes.into_iter().all_equal_value().ok()
    }

    /// The page and the member in `page.member`, or in a longer chain of attributes that begins so.
    fn member(&self, expression: &'a Expr) -> Option<(ClassId, &'a str, &'a Expr)> {
        let attribute = expression.as_attribute_expr()?;
        match self.class(&attribute.value).filter(|&class| (self.is_page)(class)) {
            Some(page) => Some((page, &attribute.attr, &attribute.value)),
            None => self.member(&attribute.value),
        }
    }

    fn apart(&mut self, visit: impl FnOnce(&mut Self)) {
        self.steps.push(Step::Unknown);
        visit(self);
        self.steps.push(Step::Unknown);
    }
}

/// Whether an expression may say that something is not there.
fn denies(expression: &Expr) -> bool {
    any_over_expr(expression, |it: &Expr| match it {
        Expr::UnaryOp(operation) => operation.op.is_not(),
        Expr::BooleanLiteral(literal) => !literal.value,
        _ => last_name(it).is_some_and(|name| {
            ["raises", "assertFalse", "assertRaises"].contains(&name)
                || name.split('_').any(|word| word == "not")
        }),
    })
}

impl<'a> Visitor<'a> for Reader<'a, '_> {
    fn visit_body(&mut self, body: &'a [Stmt]) {
        for statement in body {
            match statement {
                Stmt::Assert(check) if denies(&check.test) => self.steps.push(Step::Unknown),
                Stmt::Expr(it) if it.value.as_call_expr().is_some_and(|call| denies(&call.func)) => {
                    self.steps.push(Step::Unknown);
                }
                Stmt::With(with) if with.items.iter().any(|item| denies(&item.context_expr)) => {
                    self.steps.push(Step::Unknown);
                }
                Stmt::With(with) => self.visit_body(&with.body),
                Stmt::Try(attempt) => self.apart(|this| this.visit_body(&attempt.body)),
                Stmt::For(each) => self.apart(|this| this.visit_body(&each.body)),
                Stmt::If(choice) => self.apart(|this| this.visit_body(&choice.body)),
                Stmt::Expr(_) | Stmt::Assert(_) | Stmt::Return(_) => self.visit_stmt(statement),
                Stmt::Import(_) | Stmt::ImportFrom(_) | Stmt::Pass(_) => {}
                _ => match assignment(statement) {
                    Some((_, value)) => self.visit_expr(value),
                    None => self.steps.push(Step::Unknown),
                },
            }
        }
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        let call = expression.as_call_expr();
        let Some((page, member, object)) = self.member(call.map_or(expression, |call| &call.func)) else {
            visitor::walk_expr(self, expression);
            let is_idle = |call: &ExprCall| {
                let name = last_name(&call.func).unwrap_or_default();
                IDLE.contains(&name) || name.starts_with("assert") || self.class(expression).is_some()
            };
            if expression.is_yield_expr() || call.is_some_and(|call| !is_idle(call)) {
                self.steps.push(Step::Unknown);
            }
            return;
        };
        self.visit_expr(object);
        call.into_iter().for_each(|call| self.visit_arguments(&call.arguments));
        self.steps.push(match member {
            "driver" => Step::Unknown,
            _ => Step::Use(Use { page, member, call, scope: self.scope }),
        });
    }
}
