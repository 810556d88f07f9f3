//! What a call does on the screen, as far as the names in its code tell.

use ruff_python_ast::{
    Expr, ExprCall, StmtFunctionDef,
    visitor::{self, Visitor},
};
use rustc_hash::FxHashMap;

use super::{
    evaluate::{Evaluator, Value},
    project::{ClassId, Project},
    source::{has_word, last_name},
    walk::Function,
};

/// How deeply a method is followed into others.
const DEPTH: usize = 16;
const CLICKS: [&str; 5] = ["click", "tap", "press", "submit", "back"];
pub(super) const OPENS: [&str; 4] = ["open", "go", "goto", "navigate"];
const TYPES: [&str; 8] = ["keys", "fill", "type", "input", "set", "enter", "write", "send"];
/// What else changes the screen.
const MOVES: [&str; 9] =
    ["swipe", "keys", "launch", "reset", "restart", "activate", "terminate", "execute", "shell"];
/// What is no part of any one page.
const ANYWHERE: [&str; 6] = ["toast", "snack", "snackbar", "screenshot", "keyboard", "sleep"];
/// What a test may do between two pages without changing the screen.
#[rustfmt::skip]
const IDLE: [&str; 20] = [
    "print", "log", "logger", "logging", "info", "debug", "warning", "allure", "attach", "step", "wait", "until", "assert",
    "expect", "verify", "append", "find", "get", "is", "context",
];

/// Whether a function of this name, whose code is not known, surely acts on the screen.
pub(super) fn acts(name: &str) -> bool {
    name != "keys" && (has_word(name, &CLICKS) || has_word(name, &MOVES))
}

/// Whether a member of this name works from any page, and so does not tell which one shows.
pub(super) fn is_anywhere(name: &str) -> bool {
    has_word(name, &ANYWHERE) && !has_word(name, &CLICKS) && !has_word(name, &OPENS)
}

pub(super) fn is_idle_name(name: &str) -> bool {
    has_word(name, &IDLE) || has_word(name, &ANYWHERE)
}

/// Whether a call is named like one that leaves the screen as it is, such as `sleep(1)` or `log.i(text)`.
pub(super) fn is_idle(call: &ExprCall) -> bool {
    let holder = call.func.as_attribute_expr().and_then(|it| last_name(&it.value));
    // As a statement, `driver.get(link)` opens the link.
    last_name(&call.func).is_some_and(|name| name != "get" && is_idle_name(name))
        || holder.is_some_and(|name| has_word(name, &["log", "logger", "logging", "allure"]))
}

#[derive(Clone, Copy, Default)]
pub(super) struct Actions {
    pub clicks: usize,
    pub types: bool,
}

/// Counts the actions of methods, each once.
pub(super) struct Counter<'a> {
    project: &'a Project<'a>,
    known: FxHashMap<(*const StmtFunctionDef, Option<ClassId>), Actions>,
}

impl<'a> Counter<'a> {
    pub fn new(project: &'a Project<'a>) -> Self {
        Self { project, known: FxHashMap::default() }
    }

    /// What a call of this name does. `function` is its code, if the suite has that.
    pub fn call(&mut self, name: &str, function: Option<Function<'a>>) -> Actions {
        self.within(name, function, DEPTH)
    }

    fn within(&mut self, name: &str, function: Option<Function<'a>>, depth: usize) -> Actions {
        let Some((function, scope)) = function.filter(|_| depth > 0) else {
            return Actions { clicks: has_word(name, &CLICKS).into(), types: has_word(name, &TYPES) };
        };
        let key = (std::ptr::from_ref(function), scope.receiver);
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        let mut all = Actions::default();
        self.known.insert(key, all);
        let mut calls = Calls(Vec::new());
        calls.visit_body(&function.body);
        // A press that is moved is a swipe, and the back key may only close the keyboard.
        let has = |call: &ExprCall, words| last_name(&call.func).is_some_and(|name| has_word(name, words));
        let is_gesture = is_anywhere(name) || calls.0.iter().any(|call| has(call, &["move"][..]));
        for call in calls.0.iter().filter(|call| !is_gesture || !has(call, &["press", "hold", "back"])) {
            let inner = match Evaluator::new(self.project).value(&call.func, scope) {
                Value::Function(function, scope) => Some((function, scope)),
                _ => None,
            };
            let own = self.within(last_name(&call.func).unwrap_or_default(), inner, depth - 1);
            all = Actions { clicks: all.clicks.saturating_add(own.clicks), types: all.types || own.types };
        }
        // A click may be made in a way that has no such name, as by a script.
        if has_word(name, &CLICKS[..2]) && !is_idle_name(name) {
            all.clicks = all.clicks.max(1);
        }
        self.known.insert(key, all);
        all
    }
}

struct Calls<'a>(Vec<&'a ExprCall>);

impl<'a> Visitor<'a> for Calls<'a> {
    fn visit_expr(&mut self, expression: &'a Expr) {
        self.0.extend(expression.as_call_expr());
        visitor::walk_expr(self, expression);
    }
}
