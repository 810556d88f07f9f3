//! Follows the code of a test and of its helpers, and notes each use of a page with the uses that may come just
//! before it. Where the code does something else that may change the screen, nothing is known to come before.

use itertools::Itertools;
use ruff_python_ast::{
    self as ast, CmpOp, Expr, Stmt, StmtFunctionDef,
    helpers::any_over_expr,
    visitor::{self, Visitor},
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    actions,
    evaluate::{Evaluator, Scope, Value, bind},
    imports::FileId,
    project::{Binding, ClassId, Project, each_binding, has_decorator},
    source::{assignment, each_statement, has_word, last_name},
};

/// How many expressions and statements of one test are followed, and how deeply.
const STEPS: usize = 50_000;
const DEPTH: usize = 100;
const POPUPS: [&str; 7] = ["popup", "pop", "dialog", "alert", "alerts", "permission", "permissions"];

/// A function, with the scope of its body.
pub(super) type Function<'a> = (&'a StmtFunctionDef, Scope<'a>);

/// One use of a page's member.
pub(super) struct Use<'a> {
    pub page: ClassId,
    /// The names after the page, as `["tabs", "open_cart"]`.
    pub path: Vec<&'a str>,
    /// The method that is called, if the suite defines it.
    pub method: Option<Function<'a>>,
    /// The arguments, if it is a call.
    pub arguments: Option<Arguments<'a>>,
    pub after: Vec<Step>,
    /// The index of the first use in its test.
    pub first: usize,
}

#[derive(Default)]
pub(super) struct Arguments<'a> {
    pub positional: Vec<Value<'a>>,
    pub keywords: Vec<(String, Value<'a>)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Step {
    /// A test begins, on the page that the app opens on.
    Start,
    /// The use of this index.
    Use(usize),
}

/// The value of an expression, and the page and the path through which it was reached if it is a page's member.
struct Reached<'a>(Value<'a>, Option<(ClassId, Vec<&'a str>)>);

struct Frame<'a> {
    scope: Scope<'a>,
    locals: FxHashMap<String, Value<'a>>,
    /// The variables of which an assertion says that they are false.
    denied: FxHashSet<String>,
    results: Vec<Value<'a>>,
}

pub(super) struct Walker<'a, 'w> {
    project: &'a Project<'a>,
    is_page: &'w dyn Fn(ClassId) -> bool,
    page_methods: FxHashSet<&'a str>,
    pub uses: Vec<Use<'a>>,
    /// The objects that any function assigns to an attribute of each name, with the function's file.
    anywhere: FxHashMap<&'a str, Vec<(FileId, ClassId)>>,
    /// The objects that this test has assigned to attributes.
    assigned: FxHashMap<String, Value<'a>>,
    frame: Frame<'a>,
    /// The steps that may have been the latest.
    last: Vec<Step>,
    first: usize,
    /// How many uses and other actions on the screen there have been.
    events: usize,
    is_denied: bool,
    steps: usize,
    depth: usize,
}

impl<'a> Frame<'a> {
    fn new(scope: Scope<'a>, given: Vec<(String, Value<'a>)>) -> Self {
        let mut denied = FxHashSet::default();
        each_statement(scope.function.map_or(&[], |it| &it.body), |statement| {
            if let Some(check) = denial(statement) {
                any_over_expr(check, |it: &Expr| {
                    denied.extend(it.as_name_expr().map(|name| name.id.to_string()));
                    false
                });
            }
        });
        Self { scope, locals: given.into_iter().collect(), denied, results: Vec::new() }
    }
}

impl<'a, 'w> Walker<'a, 'w> {
    pub fn new(project: &'a Project<'a>, is_page: &'w dyn Fn(ClassId) -> bool, all: &[Function<'a>]) -> Self {
        let mut anywhere = FxHashMap::<_, Vec<_>>::default();
        for &(function, scope) in all.iter().unique_by(|it| std::ptr::from_ref(it.0)) {
            each_statement(&function.body, |statement| {
                let Some((targets, value)) = assignment(statement) else { return };
                for name in targets.iter().filter(|it| it.is_attribute_expr()).filter_map(last_name) {
                    let classes = Evaluator::new(project).value(value, scope).classes();
                    anywhere.entry(name).or_default().extend(classes.iter().map(|&it| (scope.file, it)));
                }
            });
        }
        let members = project.classes().filter(|&it| is_page(it)).flat_map(|it| project.members(it));
        Self {
            project,
            is_page,
            page_methods: members.filter(|it| matches!(it.2, Binding::Function(_))).map(|it| it.0).collect(),
            uses: Vec::new(),
            anywhere,
            assigned: FxHashMap::default(),
            frame: Frame::new(Scope::of(FileId::new(0)), Vec::new()),
            last: Vec::new(),
            first: 0,
            events: 0,
            is_denied: false,
            steps: 0,
            depth: 0,
        }
    }

    /// Begins a test.
    pub fn begin(&mut self) {
        self.assigned.clear();
        (self.first, self.steps) = (self.uses.len(), 0);
        self.restart_if_unused();
    }

    /// Takes all that the test has done for the start of the app, unless it has used a page.
    pub fn restart_if_unused(&mut self) {
        if self.uses.len() == self.first {
            self.last = vec![Step::Start];
        }
    }

    pub fn lose_track(&mut self) {
        self.last.clear();
    }

    /// Follows a function up to its end or its `yield`, and gives its result.
    pub fn run(&mut self, (function, scope): Function<'a>, given: Vec<(String, Value<'a>)>) -> Value<'a> {
        let outer = std::mem::replace(&mut self.frame, Frame::new(scope, given));
        self.body(&function.body);
        match std::mem::replace(&mut self.frame, outer).results.into_iter().exactly_one() {
            Ok(result) => result,
            Err(results) => Value::any_of(results.map(Value::objects)),
        }
    }

    fn bounded<T>(&mut self, otherwise: T, follow: impl FnOnce(&mut Self) -> T) -> T {
        if self.steps >= STEPS || self.depth >= DEPTH {
            self.events += 1;
            self.lose_track();
            return otherwise;
        }
        (self.steps, self.depth) = (self.steps + 1, self.depth + 1);
        let result = follow(self);
        self.depth -= 1;
        result
    }

    /// Follows some statements, and says whether the code goes on after them.
    fn body(&mut self, body: &'a [Stmt]) -> bool {
        body.iter().all(|statement| self.bounded(false, |this| this.statement(statement)))
    }

    fn statement(&mut self, statement: &'a Stmt) -> bool {
        if let Some(check) = denial(statement) {
            self.denying(true, |this| this.value(check));
            return true;
        }
        if let Some((targets, value)) = assignment(statement) {
            let is_denied = targets.iter().filter_map(last_name).any(|it| self.frame.denied.contains(it));
            let value = self.denying(is_denied, |this| this.value(value));
            targets.iter().for_each(|target| self.assign(target, value.clone()));
            return true;
        }
        match statement {
            Stmt::Expr(it) => match &*it.value {
                Expr::Yield(it) => return self.finish(it.value.as_deref()),
                Expr::Call(call) => _ = self.call(&it.value, call, true),
                other => _ = self.value(other),
            },
            Stmt::Return(it) => return self.finish(it.value.as_deref()),
            Stmt::Raise(_) | Stmt::Break(_) | Stmt::Continue(_) => return false,
            Stmt::Assert(check) => _ = self.value(&check.test),
            Stmt::AugAssign(it) => {
                self.value(&it.value);
                self.assign(&it.target, Value::Unknown);
            }
            Stmt::With(with) => {
                let is_denied = with.items.iter().any(|item| denies(&item.context_expr));
                return self.denying(is_denied, |this| this.body(&with.body));
            }
            Stmt::Try(attempt) => {
                let goes_on = self.body(&attempt.body) && self.body(&attempt.orelse);
                // What cleans up is written to work from any page.
                if !attempt.finalbody.is_empty() {
                    self.lose_track();
                }
                return goes_on || !attempt.handlers.is_empty();
            }
            Stmt::For(each) => {
                self.value(&each.iter);
                self.assign(&each.target, Value::Unknown);
                self.repeat(&each.body);
            }
            Stmt::While(each) => {
                self.denying(denies(&each.test), |this| this.value(&each.test));
                self.repeat(&each.body);
            }
            Stmt::If(choice) => self.choose(choice),
            Stmt::Match(_) => self.lose_track(),
            Stmt::ClassDef(class) => self.define(class),
            _ => {}
        }
        if statement.is_if_stmt() || statement.is_match_stmt() {
            each_statement(std::slice::from_ref(statement), |inner| {
                each_binding(inner, |name, _| _ = self.frame.locals.insert(name.into(), Value::Unknown));
            });
        }
        true
    }

    /// Notes the attributes of a class that a fixture defines to hold the pages.
    fn define(&mut self, class: &'a ast::StmtClassDef) {
        let methods = class.body.iter().filter_map(Stmt::as_function_def_stmt);
        let statements = class.body.iter().chain(methods.flat_map(|method| &method.body));
        for (targets, value) in statements.filter_map(assignment) {
            let value = self.evaluate(value).objects();
            self.assigned.extend(targets.iter().filter_map(last_name).map(|it| (it.into(), value.clone())));
        }
    }

    fn finish(&mut self, result: Option<&'a Expr>) -> bool {
        let result = result.map_or(Value::None, |it| self.value(it));
        self.frame.results.push(result);
        false
    }

    /// Follows a loop's body twice, since its end comes before its start too.
    fn repeat(&mut self, body: &'a [Stmt]) {
        let count = self.uses.len();
        if self.body(body) && self.uses.len() > count {
            self.body(body);
        }
    }

    /// Each branch follows what came before. What comes next follows the branches only if the screen chooses among
    /// them, because any other condition may rule a pair of steps out.
    fn choose(&mut self, choice: &'a ast::StmtIf) {
        let (before, events) = (self.last.clone(), self.events);
        let others = choice.elif_else_clauses.iter().map(|it| (it.test.as_ref(), &it.body[..]));
        let (mut ends, mut asked) = (Vec::new(), Vec::new());
        for (test, body) in [(Some(&*choice.test), &choice.body[..])].into_iter().chain(others) {
            self.last.clone_from(&before);
            let start = self.uses.len();
            test.map(|test| self.denying(denies(test), |this| this.value(test)));
            let questions = start..self.uses.len();
            asked.extend(self.uses[questions.clone()].iter().map(|it| it.page));
            let goes_on = self.body(body);
            if self.uses.len() == questions.end {
                // The test may ask for a page only to fail if it shows.
                self.uses[questions].iter_mut().for_each(|it| it.after.clear());
            } else if goes_on {
                ends.append(&mut self.last);
            }
        }
        if choice.elif_else_clauses.last().is_none_or(|it| it.test.is_some()) {
            // A pop-up may not show, but a test may ask for any other page though it always does.
            let is_optional = |&page: &ClassId| has_word(self.project.class_name(page), &POPUPS);
            let may_skip = ends.is_empty() || asked.iter().all(is_optional);
            // To ask whether a page still shows is to doubt that its last call leaves it.
            ends.extend(before.iter().filter(|&&step| match step {
                Step::Start => true,
                Step::Use(it) => may_skip && !asked.contains(&self.uses[it].page),
            }));
        }
        self.last = match asked.is_empty() {
            true if self.events == events => before,
            true => Vec::new(),
            false => ends.into_iter().unique().take(DEPTH).collect(),
        };
    }

    fn denying<T>(&mut self, is_denied: bool, follow: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.is_denied;
        self.is_denied |= is_denied;
        let result = follow(self);
        self.is_denied = outer;
        result
    }

    fn assign(&mut self, target: &'a Expr, value: Value<'a>) {
        match (target, value) {
            (Expr::Name(name), value) => _ = self.frame.locals.insert(name.id.to_string(), value),
            (Expr::Attribute(it), value) => _ = self.assigned.insert(it.attr.to_string(), value.objects()),
            (Expr::Tuple(targets), value) => {
                let mut items = if let Value::List(items) = value { items } else { Vec::new() }.into_iter();
                targets.iter().for_each(|target| self.assign(target, items.next().unwrap_or(Value::Unknown)));
            }
            _ => {}
        }
    }

    fn evaluate(&self, expression: &'a Expr) -> Value<'a> {
        Evaluator::new(self.project).value(expression, self.frame.scope)
    }

    /// The page that a value is. Of a page for each platform, it is Android's.
    fn page(&self, value: &Value<'a>) -> Option<ClassId> {
        let classes = value.classes().into_iter();
        let classes = classes.filter(|&it| !self.project.class_name(it).to_lowercase().starts_with("ios"));
        { classes }.all_equal_value().ok().filter(|&class| (self.is_page)(class))
    }

    fn value(&mut self, expression: &'a Expr) -> Value<'a> {
        let Reached(value, member) = self.reach(expression);
        // A locator or a text is read without a look at the screen.
        if let Some((page, path)) = member.filter(|_| !value.is_data()) {
            self.note(page, path, None, None);
        }
        value
    }

    fn reach(&mut self, expression: &'a Expr) -> Reached<'a> {
        self.bounded(Reached(Value::Unknown, None), |this| {
            let value = match expression {
                Expr::Attribute(attribute) if !is_super(&attribute.value) => {
                    return this.attribute(attribute);
                }
                Expr::Call(call) => this.call(expression, call, false),
                Expr::Await(it) => this.value(&it.value),
                Expr::Name(name) => match this.frame.locals.get(name.id.as_str()) {
                    // A parameter's annotation may still tell its class.
                    Some(Value::Unknown) => this.evaluate(expression).objects(),
                    Some(value) => {
                        // Assignments could otherwise double a value at each step.
                        this.steps += value.weight();
                        value.clone()
                    }
                    None => this.evaluate(expression),
                },
                Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                    Value::List(elts.iter().map(|it| this.value(it)).collect())
                }
                Expr::Dict(dict) => {
                    let items = dict.iter().filter_map(|item| {
                        let value = this.value(&item.value);
                        Some((item.key.as_ref()?.as_string_literal_expr()?.value.to_string(), value))
                    });
                    let items = items.collect_vec();
                    if items.len() == dict.len() { Value::Dict(items) } else { Value::Unknown }
                }
                Expr::Subscript(item) => match (this.value(&item.value), this.value(&item.slice)) {
                    (Value::Dict(items), Value::Text(key)) => {
                        items.into_iter().find(|it| it.0 == key).map_or(Value::Unknown, |it| it.1)
                    }
                    _ => Value::Unknown,
                },
                Expr::Attribute(_) => this.evaluate(expression),
                _ => {
                    visitor::walk_expr(this, expression);
                    let varies = any_over_expr(expression, |it: &Expr| it.is_name_expr());
                    if varies { Value::Unknown } else { this.evaluate(expression) }
                }
            };
            Reached(value, None)
        })
    }

    fn attribute(&mut self, attribute: &'a ast::ExprAttribute) -> Reached<'a> {
        let (Reached(holder, member), name) = (self.reach(&attribute.value), attribute.attr.as_str());
        if name.ends_with("driver") || name == "d" {
            return Reached(Value::Unknown, None);
        }
        let page = self.page(&holder);
        let holder = page.map_or(holder, |page| Value::Object(page, None));
        let value = match Evaluator::new(self.project).attribute(holder.clone(), name) {
            Value::Unknown | Value::None | Value::Foreign(_) if page.is_none() && member.is_none() => {
                self.assigned.get(name).cloned().unwrap_or(Value::Unknown).or_else(|| self.anywhere(name))
            }
            value => value,
        };
        let page = match (holder, &value) {
            (Value::Class(class), Value::Function(..)) => Some(class).filter(|&it| (self.is_page)(it)),
            _ => page,
        };
        let mut member =
            page.map(|page| (page, Vec::new())).or(member).filter(|_| self.page(&value).is_none());
        member.iter_mut().for_each(|(_, path)| path.push(name));
        Reached(value, member)
    }

    /// What an attribute is given in the current file, or else in any.
    fn anywhere(&self, name: &str) -> Value<'a> {
        let all = self.anywhere.get(name).into_iter().flatten();
        let nearest = all.max_set_by_key(|(file, _)| *file == self.frame.scope.file);
        Value::any_of(nearest.into_iter().map(|it| it.1).unique().map(|class| Value::Object(class, None)))
    }

    /// Follows a call, which `is_statement` if nothing uses its result.
    fn call(&mut self, expression: &'a Expr, call: &'a ast::ExprCall, is_statement: bool) -> Value<'a> {
        let Reached(callee, member) = self.reach(&call.func);
        let mut arguments = Arguments::default();
        for argument in &call.arguments.args {
            arguments.positional.push(self.value(argument));
        }
        for keyword in &call.arguments.keywords {
            let value = self.value(&keyword.value);
            // An object that holds the pages may be given them by name.
            if let Some(name) = keyword.arg.as_ref().filter(|_| self.page(&value).is_some()) {
                self.assigned.insert(name.to_string(), value.clone());
            }
            arguments.keywords.push((keyword.arg.as_ref().map_or("", |it| it.as_str()).into(), value));
        }
        let method = if let Value::Function(method, scope) = callee { Some((method, scope)) } else { None };
        if let Some((page, path)) = member {
            self.note(page, path, method, Some(arguments));
            let returned = method.map(|(method, scope)| Evaluator::new(self.project).returned(method, scope));
            return self
                .evaluate(expression)
                .objects()
                .or_else(|| returned.map_or(Value::Unknown, Value::objects));
        }
        if let Value::Class(class) = callee {
            return Value::Object(class, None);
        }

        let (before, count, events) = (self.last.clone(), self.uses.len(), self.events);
        let result = method.map_or(Value::Unknown, |method| self.enter(method, call, arguments));
        if self.uses.len() == count {
            let name = last_name(&call.func).unwrap_or_default();
            let acts =
                self.events > events || method.is_none() && (actions::acts(name) || self.is_of_page(name));
            self.events += usize::from(acts);
            self.last = if acts || is_statement && !actions::is_idle(call) { Vec::new() } else { before };
        }
        result.or_else(|| self.evaluate(expression).objects())
    }

    /// Whether a page has a method of this name that is no getter, so that an unknown object may be that page.
    fn is_of_page(&self, name: &str) -> bool {
        !actions::is_idle_name(name) && self.page_methods.contains(name)
    }

    fn enter(
        &mut self,
        (function, mut scope): Function<'a>,
        call: &'a ast::ExprCall,
        given: Arguments<'a>,
    ) -> Value<'a> {
        let mut positional = &given.positional[..];
        // `Base.setUp(self)` passes the instance itself.
        let is_unbound = scope.owner.is_some()
            && !has_decorator(function, "staticmethod")
            && !has_decorator(function, "classmethod")
            && call
                .func
                .as_attribute_expr()
                .is_some_and(|it| matches!(self.evaluate(&it.value), Value::Class(_)));
        if is_unbound && let [instance, rest @ ..] = positional {
            (scope.receiver, positional) = (instance.classes().pop().or(scope.receiver), rest);
        }
        self.run((function, scope), bind(function, scope, positional, &given.keywords))
    }

    fn note(
        &mut self,
        page: ClassId,
        path: Vec<&'a str>,
        method: Option<Function<'a>>,
        arguments: Option<Arguments<'a>>,
    ) {
        if path.last().is_some_and(|name| actions::is_anywhere(name)) {
            return;
        }
        let mut after = std::mem::replace(&mut self.last, vec![Step::Use(self.uses.len())]);
        if self.is_denied {
            after.clear();
            self.lose_track();
        }
        self.events += 1;
        self.uses.push(Use { page, path, method, arguments, after, first: self.first });
    }
}

impl<'a> Visitor<'a> for Walker<'a, '_> {
    fn visit_expr(&mut self, expression: &'a Expr) {
        self.value(expression);
    }
}

fn is_super(expression: &Expr) -> bool {
    expression.as_call_expr().is_some_and(|call| last_name(&call.func) == Some("super"))
}

/// What a statement checks, if it may say that something is not there.
fn denial(statement: &Stmt) -> Option<&Expr> {
    let is_check =
        |it: &Expr| last_name(it).is_some_and(|name| has_word(name, &["assert", "expect", "check"]));
    let check = match statement {
        Stmt::Assert(check) => &check.test,
        Stmt::Expr(it) if any_over_expr(&it.value, is_check) => &it.value,
        _ => return None,
    };
    denies(check).then_some(check)
}

fn denies(expression: &Expr) -> bool {
    any_over_expr(expression, |it: &Expr| match it {
        Expr::UnaryOp(operation) => operation.op.is_not(),
        Expr::BooleanLiteral(literal) => !literal.value,
        Expr::Compare(it) => it.ops[..] == [CmpOp::Is] && it.comparators[0].is_none_literal_expr(),
        _ => last_name(it)
            .is_some_and(|name| name != "assertIsNotNone" && has_word(name, &["raises", "false", "not"])),
    })
}
