//! Calls functions and evaluates thunks.

use itertools::Itertools;

use super::code::{Body, BodyId, Code, Lazy, Op, Site};
use super::expr::Frame;
use super::limits::{MAX_TAIL_CALLS, endless_recursion};
use super::value::{Callee, Recipe, State, Thunk, Value, expected};
use super::{Error, Evaluator, Result};

impl Evaluator {
    /// The value, evaluated as far as its outermost form.
    #[inline]
    pub(super) fn evaluated(&mut self, value: Value) -> Result<Value> {
        match value {
            Value::Thunk(thunk) => self.run_thunk(&thunk),
            Value::Opaque(index) => self.opaque_value(index),
            value => Ok(value),
        }
    }

    #[cold]
    fn opaque_value(&mut self, index: u32) -> Result<Value> {
        self.evaluated(self.opaque[index as usize].clone())
    }

    /// A thunk whose evaluation fails stays as it was, since it may only have been interrupted.
    fn run_thunk(&mut self, thunk: &Thunk) -> Result<Value> {
        if let State::Done(value) = &*thunk.0.borrow() {
            return Ok(value.clone());
        }
        let State::Pending(recipe) = thunk.0.take() else {
            return Err(Error::new("unguarded recursion: this value is defined in terms of itself"));
        };
        let result = match &recipe {
            Recipe::Body(body, captured) => {
                let floor = self.stack.len();
                self.stack.extend_from_slice(&captured.0);
                self.enter(*body, floor)
            }
            recipe => self.deeper(|this| this.continue_sequence(recipe)),
        };
        thunk.0.replace(result.as_ref().map_or(State::Pending(recipe), |value| State::Done(value.clone())));
        result
    }

    pub(super) fn call(&mut self, site: &Site, arguments: &[Lazy], frame: Frame) -> Result<Value> {
        let floor = self.stack.len();
        self.push_call(site, arguments, frame)?;
        self.enter_function(site.body, floor)
    }

    fn push_call(&mut self, site: &Site, arguments: &[Lazy], frame: Frame) -> Result<()> {
        for &slot in site.slots() {
            self.stack.push(self.stack[frame.at(slot)].shortcut());
        }
        for argument in arguments {
            let value = self.lazy(argument, frame)?;
            self.stack.push(value);
        }
        Ok(())
    }

    pub(super) fn call_value(&mut self, function: &Code, arguments: &[Lazy], frame: Frame) -> Result<Value> {
        let function = self.eval(function, frame)?;
        let arguments = self.lazies(arguments, frame)?;
        self.apply(function, &arguments.0)
    }

    /// Gives an evaluated function the arguments in one pair of brackets.
    pub(super) fn apply(&mut self, function: Value, arguments: &[Value]) -> Result<Value> {
        let closure = match function {
            Value::Function(closure) => closure,
            Value::Data(frozen) if let Some(closure) = self.functions.get(&frozen) => closure.clone(),
            _ => return Err(expected("a function")),
        };
        let values = closure.values.0.iter().chain(arguments).cloned();
        let id = match closure.callee {
            Callee::Body(id) => id,
            Callee::Builtin(builtin) => return self.apply_builtin(builtin, values.collect()),
        };
        let body = &self.bodies[id.index()];
        if closure.values.0.len() + arguments.len() < body.captures.len() + body.arity() {
            return Ok(Value::function(closure.callee, values));
        }
        if body.is_process {
            return self.defer_values(id, &values.collect_vec()).map(Value::process);
        }
        let floor = self.stack.len();
        self.stack.extend(values);
        self.enter_function(id, floor)
    }

    #[inline]
    fn enter_function(&mut self, body: BodyId, floor: usize) -> Result<Value> {
        // A comprehension has no parameters, and does not capture what its `let` values depend on.
        let Body { groups, credit, .. } = &*self.bodies[body.index()];
        if !groups.is_empty() && credit.is_due() {
            self.enter_remembering(body, floor)
        } else {
            self.enter(body, floor)
        }
    }

    /// Runs a body whose captured values and arguments are on the stack from `floor` up, and removes them.
    #[inline]
    pub(super) fn enter(&mut self, body: BodyId, floor: usize) -> Result<Value> {
        let result = self.deeper(|this| this.run(body, floor));
        self.stack.truncate(floor);
        result
    }

    fn run(&mut self, mut id: BodyId, floor: usize) -> Result<Value> {
        for _ in 0..MAX_TAIL_CALLS {
            let body = self.bodies[id.index()].clone();
            let frame = Frame(floor + body.captures.len());
            let top = frame.0 + body.slots;
            self.stack.resize(top, Value::NIL);
            let last = match self.select(&body, frame).and_then(|code| self.resolve(code, frame)) {
                // A thunk makes an ordinary call, whose result can be remembered.
                Ok(Code { op: Op::Call(site, arguments), .. }) if !body.groups.is_empty() => {
                    id = site.body;
                    self.push_call(site, arguments, frame).map(|()| None)
                }
                Ok(code) => self.eval(code, frame).map(Some),
                Err(error) => Err(error),
            };
            match last {
                Ok(Some(value)) => return Ok(value),
                Ok(None) => drop(self.stack.drain(floor..top)),
                Err(error) => return Err(self.within(error, &body, frame)),
            }
        }
        Err(endless_recursion().at(self.bodies[id.index()].span))
    }

    /// The code of the first clause that matches, with its variables bound.
    #[inline]
    pub(super) fn select<'a>(&mut self, body: &'a Body, frame: Frame) -> Result<&'a Code> {
        self.step()?;
        match body.clauses.first() {
            Some(clause) if clause.patterns.is_empty() => Ok(&clause.code),
            _ => self.search_clauses(body, frame),
        }
    }

    #[inline(never)]
    fn search_clauses<'a>(&mut self, body: &'a Body, frame: Frame) -> Result<&'a Code> {
        let Some(index) = &body.index else { return self.first_match(body, frame, 0..body.clauses.len()) };
        let head = match self.evaluated(self.stack[frame.at(index.argument)].clone())? {
            Value::Int(value) => Some(self.store.int(value)),
            Value::Data(datum) => Some(self.store.split(self.store.items(&datum)[0]).0),
            _ => None,
        };
        let same = head.and_then(|head| index.by_head.get(&head)).map_or(&[][..], |clauses| clauses);
        self.first_match(body, frame, same.iter().merge(&index.others).map(|&clause| clause as usize))
    }

    fn first_match<'a>(
        &mut self,
        body: &'a Body,
        frame: Frame,
        candidates: impl Iterator<Item = usize>,
    ) -> Result<&'a Code> {
        'clauses: for clause in candidates.map(|number| &body.clauses[number]) {
            for (slot, pattern) in &clause.patterns {
                if !self.matches(pattern, self.stack[frame.at(*slot)].shortcut(), frame)? {
                    continue 'clauses;
                }
            }
            return Ok(&clause.code);
        }
        Err(self.mismatch(body, frame))
    }

    #[cold]
    fn mismatch(&mut self, body: &Body, frame: Frame) -> Error {
        let arguments = self.arguments(body, frame);
        let message = match &body.name {
            Some(name) => format!("no clause of {name} matches {}", call_text(name, &body.groups, arguments)),
            None => format!("the pattern does not match {}", arguments.join(", ")),
        };
        Error::new(message).at(body.span)
    }

    /// The arguments in a frame, as far as they have been evaluated.
    fn arguments(&self, body: &Body, frame: Frame) -> Vec<String> {
        self.stack[frame.0..][..body.arity()].iter().map(|value| self.glimpse(value)).collect()
    }

    /// Adds a call to an error's notes. Those of processes are added as they are forced.
    #[cold]
    fn within(&self, error: Error, body: &Body, frame: Frame) -> Error {
        match &body.name {
            Some(name) if !body.is_process => {
                error.at(body.span).within(|| call_text(name, &body.groups, self.arguments(body, frame)))
            }
            _ => error.at(body.span),
        }
    }

    /// Runs something whose failure will not end the evaluation. Only a request to stop is passed on.
    pub(super) fn attempt<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<Result<T>> {
        let height = self.stack.len();
        match run(self) {
            Err(stopped) if stopped.cause().is_err() => Err(stopped),
            result => {
                self.stack.truncate(height);
                if result.is_err() {
                    self.charge_fault()?;
                }
                Ok(result)
            }
        }
    }
}

/// `name(a, b)(c)`.
pub(super) fn call_text(name: &str, groups: &[usize], arguments: Vec<String>) -> String {
    let mut arguments = arguments.into_iter();
    let groups = groups.iter().map(|&size| format!("({})", arguments.by_ref().take(size).join(", ")));
    std::iter::once(name.to_owned()).chain(groups).collect()
}
