//! Modules and instances. An instance is its module's text, resolved again with the parameters bound.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::declare::{Pending, Task};
use super::scope::{Binding, Scope, ScopeId};
use super::{Home, Resolver, Site};
use crate::id;
use crate::syntax::surface::{FormId, Ident, Module};
use crate::syntax::{Code, Diagnostic, MAX_STRUCTURE_NESTING, Span, SymbolId, descend};

/// How many tokens the instances of one script may copy.
const MAX_COPIED: usize = 5_000_000;

id! {
    /// A module's declaration in one scope.
    pub(super) ModuleId
}

struct Declared<'a> {
    module: &'a Module,
    site: Site,
    /// The scope that its own text was resolved in, if it was.
    body: Option<ScopeId>,
    instances: Vec<(Ident, ScopeId)>,
}

#[derive(Default)]
pub(super) struct Modules<'a> {
    declared: Vec<Declared<'a>>,
    /// The names of the modules whose text is being expanded.
    open: Vec<Span>,
    copied: usize,
    /// For each scope, its tasks among all of the script's.
    tasks: FxHashMap<ScopeId, Range<usize>>,
}

impl<'a> Resolver<'a> {
    pub(super) fn declare_module(&mut self, module: &'a Module, site: Site, pending: &mut Pending<'a>) {
        let id = ModuleId::new(self.modules.declared.len());
        let plain = module.parameters.is_empty();
        // A parameterised module is resolved on its own just to find its errors, and once is enough for that.
        let copied = self.scopes.is_copy(site.scope);
        let body = (plain || !copied).then(|| {
            let template = !plain || self.scopes[site.scope].template;
            self.open_scope(
                module.name,
                site.scope,
                Scope { parent: Some(site.scope), template, ..Scope::default() },
            )
        });
        self.modules.declared.push(Declared { module, site, body, instances: Vec::new() });
        self.bind(module.name, Binding::Module(id, body.filter(|_| plain)), site);
        if let Some(scope) = body {
            let inside = Site { scope, home: Home::Private, timed: site.timed };
            pending.extend(module.parameters.iter().map(|&pattern| (inside, Task::Match(pattern, None))));
            self.expand(module, inside, pending);
        }
    }

    pub(super) fn declare_instance(
        &mut self,
        name: Ident,
        target: Ident,
        arguments: &[FormId],
        site: Site,
        pending: &mut Pending<'a>,
    ) {
        self.scope = site.scope;
        self.note_use_outside(target);
        // Once a limit has been passed, every further instance would only repeat that.
        let found = (self.modules.copied <= MAX_COPIED).then(|| self.instantiable(target, arguments.len()));
        let Some(id) = found.and_then(|found| found.map_err(|error| self.report(error)).ok()) else {
            let placeholder = self.unknown(name.span);
            return self.bind(name, Binding::Wrong(placeholder), site);
        };
        let Declared { module, site: home, .. } = self.modules.declared[id.index()];
        let template = self.scopes[site.scope].template;
        let scope = Scope { parent: Some(home.scope), copy_of: Some(id), template, ..Scope::default() };
        let scope = self.open_scope(name, site.scope, scope);
        self.modules.declared[id.index()].instances.push((name, scope));
        self.bind(name, Binding::Module(id, Some(scope)), site);
        let inside = Site { scope, home: Home::Private, timed: home.timed };
        let parameters = module.parameters.iter().zip(arguments);
        pending
            .extend(parameters.map(|(&pattern, &value)| (inside, Task::Match(pattern, Some((site, value))))));
        self.expand(module, inside, pending);
    }

    /// The module that `target` names, if it can be given this many arguments here.
    fn instantiable(&mut self, target: Ident, given: usize) -> Result<ModuleId, Diagnostic> {
        let name = &self.names[target.name];
        let error = |code, message: String| Diagnostic::new(code, target.span, message);
        let found = self.find_outside(target.name, |binding| match binding {
            Binding::Module(id, _) => Some(id),
            _ => None,
        });
        let id = found.ok_or_else(|| {
            let known = self.modules.declared.iter().map(|declared| &self.names[declared.module.name.name]);
            error(Code::Undefined, format!("no module `{name}` is in scope"))
                .suggest(name, known.filter(|&known| known != name))
                .note("an instance must come after its module")
        })?;
        let module = self.modules.declared[id.index()].module;
        let wanted = module.parameters.len();
        if wanted != given {
            return Err(error(
                Code::Arity,
                format!("`{name}` takes {}, but is given {given}", crate::syntax::arguments(wanted)),
            ));
        }
        if self.modules.open.contains(&module.name.span) {
            return Err(error(Code::Module, format!("`{name}` cannot contain an instance of itself")));
        }
        self.modules.copied += module.length;
        if self.modules.copied > MAX_COPIED || self.modules.open.len() > MAX_STRUCTURE_NESTING {
            return Err(error(
                Code::TooLarge,
                format!(
                    "instances may copy at most {MAX_COPIED} words and symbols, at most {MAX_STRUCTURE_NESTING} deep"
                ),
            ));
        }
        Ok(id)
    }

    /// Adds a scope whose symbols are named as members of `name` in `outer`.
    fn open_scope(&mut self, name: Ident, outer: ScopeId, scope: Scope) -> ScopeId {
        let prefix = format!("{}{}::", self.scopes[outer].prefix, &self.names[name.name]);
        self.scopes.add(Scope { prefix, ..scope })
    }

    fn expand(&mut self, module: &'a Module, inside: Site, pending: &mut Pending<'a>) {
        let first = pending.len();
        self.modules.open.push(module.name.span);
        descend(|| {
            self.declare(&module.private, inside, pending);
            self.declare(&module.public, Site { home: Home::Public, ..inside }, pending);
        });
        self.modules.open.pop();
        self.modules.tasks.insert(inside.scope, first..pending.len());
    }

    /// Reports each module that depends on an instance of itself. `defined` has the symbol of each task.
    pub(super) fn check_instance_cycles(&mut self, defined: &[Option<SymbolId>]) {
        let modules = std::mem::take(&mut self.modules);
        let mut instantiated =
            modules.declared.iter().filter(|declared| !declared.instances.is_empty()).peekable();
        if instantiated.peek().is_none() {
            return;
        }
        let mut uses: FxHashMap<SymbolId, Vec<SymbolId>> = FxHashMap::default();
        for &(user, used) in &self.outline.uses {
            uses.entry(user).or_default().push(used);
        }
        let members = |scope: ScopeId| defined[modules.tasks[&scope].clone()].iter().flatten().copied();
        for declared in instantiated {
            let mut stack: Vec<_> = declared.body.into_iter().flat_map(members).collect();
            let mut reached = FxHashSet::default();
            while let Some(symbol) = stack.pop() {
                stack.extend(uses.get(&symbol).into_iter().flatten().filter(|&&used| reached.insert(used)));
            }
            for &(instance, scope) in &declared.instances {
                if let Some(used) = members(scope).find(|member| reached.contains(member)) {
                    let module = &self.names[declared.module.name.name];
                    let error = Diagnostic::new(
                        Code::Module,
                        instance.span,
                        format!("`{module}` depends on this instance of itself"),
                    );
                    self.report(error.note(format!("it uses `{}`", self.program[used].name)));
                }
            }
        }
    }
}
