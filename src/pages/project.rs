//! The names that each file binds, and each class with its members and ancestors.

use std::path::Path;

use indexmap::IndexMap;
use itertools::Itertools;
use rayon::prelude::*;
use ruff_python_ast::{Expr, Stmt, StmtClassDef, StmtFunctionDef};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{
    evaluate::{Evaluator, Scope, Value},
    imports::{FileId, ModuleName, Modules},
    source::{Source, assignment, each_statement, last_name},
};
use crate::ids::id;

id! {
    /// A class at the top level of a file.
    pub(super) ClassId
}

/// How many generations of base classes are followed.
const MAX_GENERATIONS: usize = 200;

/// What a name stands for.
#[derive(Clone, Copy, Debug)]
pub(super) enum Binding<'a> {
    Class(ClassId),
    Function(&'a StmtFunctionDef),
    Value(&'a Expr),
    /// What this `__init__` assigns to an attribute of `self`.
    Field(&'a Expr, &'a StmtFunctionDef),
    Module(ModuleName<'a>),
    Imported(ModuleName<'a>, &'a str),
}

pub(super) type Bindings<'a> = IndexMap<&'a str, Binding<'a>, FxBuildHasher>;

/// Calls `bind` with each name that a statement binds, other than a class's.
pub(super) fn each_binding<'a>(statement: &'a Stmt, mut bind: impl FnMut(&'a str, Binding<'a>)) {
    match statement {
        Stmt::FunctionDef(function) => {
            let is_setter =
                function.decorator_list.iter().any(|it| last_name(&it.expression) == Some("setter"));
            if !is_setter {
                bind(&function.name, Binding::Function(function));
            }
        }
        Stmt::Import(import) => {
            for alias in &import.names {
                let first = alias.name.split('.').next().unwrap_or_default();
                let (name, dotted) = alias.asname.as_ref().map_or((first, first), |name| (name, &alias.name));
                bind(name, Binding::Module(ModuleName { level: 0, dotted }));
            }
        }
        Stmt::ImportFrom(import) => {
            let module =
                ModuleName { level: import.level, dotted: import.module.as_deref().unwrap_or_default() };
            for alias in &import.names {
                bind(alias.asname.as_ref().unwrap_or(&alias.name), Binding::Imported(module, &alias.name));
            }
        }
        _ => {
            if let Some((targets, value)) = assignment(statement) {
                targets
                    .iter()
                    .filter_map(Expr::as_name_expr)
                    .for_each(|name| bind(&name.id, Binding::Value(value)));
            }
        }
    }
}

#[derive(Default)]
pub(super) struct Globals<'a> {
    pub names: Bindings<'a>,
    /// The modules of `from module import *`.
    pub starred: Vec<ModuleName<'a>>,
}

pub(super) struct Class<'a> {
    pub file: FileId,
    pub definition: &'a StmtClassDef,
    pub members: Bindings<'a>,
    /// The class and its ancestors, in the order in which Python looks for a member.
    pub lineage: Vec<ClassId>,
    /// The names of the direct bases that were not found.
    pub foreign_bases: Vec<&'a str>,
}

pub(super) struct Project<'a> {
    pub sources: &'a [Source],
    pub modules: Modules<'a>,
    globals: Vec<Globals<'a>>,
    classes: Vec<Class<'a>>,
    /// The first class of each name.
    by_name: FxHashMap<&'a str, ClassId>,
}

impl<'a> Project<'a> {
    pub fn new(suite: &'a Path, sources: &'a [Source]) -> Self {
        let (mut globals, mut classes) = (Vec::new(), Vec::new());
        for (index, source) in sources.iter().enumerate() {
            let mut own = Globals::default();
            each_statement(&source.tree.body, |statement| {
                if let Stmt::ClassDef(definition) = statement {
                    own.names.insert(&definition.name, Binding::Class(ClassId::new(classes.len())));
                    classes.push(Class::new(FileId::new(index), definition));
                }
                each_binding(statement, |name, binding| match binding {
                    Binding::Imported(module, "*") => own.starred.push(module),
                    _ => drop(own.names.insert(name, binding)),
                });
            });
            globals.push(own);
        }
        let named = classes.iter().enumerate().rev();
        let by_name =
            named.map(|(index, class)| (class.definition.name.as_str(), ClassId::new(index))).collect();
        let mut project = Self { sources, modules: Modules::new(suite, sources), globals, classes, by_name };
        project.trace_lineages();
        project
    }

    pub fn classes(&self) -> impl Iterator<Item = ClassId> + use<> {
        (0..self.classes.len()).map(ClassId::new)
    }

    pub fn class(&self, class: ClassId) -> &Class<'a> {
        &self.classes[class.index()]
    }

    pub fn class_name(&self, class: ClassId) -> &'a str {
        &self.class(class).definition.name
    }

    pub fn class_named(&self, name: &str) -> Option<ClassId> {
        self.by_name.get(name).copied()
    }

    pub fn source(&self, file: FileId) -> &'a Source {
        &self.sources[file.index()]
    }

    pub fn globals(&self, file: FileId) -> &Globals<'a> {
        &self.globals[file.index()]
    }

    /// A member of a class, with the class that defines it.
    pub fn member(&self, class: ClassId, name: &str) -> Option<(ClassId, Binding<'a>)> {
        self.class(class)
            .lineage
            .iter()
            .find_map(|&owner| Some((owner, *self.class(owner).members.get(name)?)))
    }

    /// Every member of a class, its own first, less those that are overridden.
    pub fn members(&self, class: ClassId) -> impl Iterator<Item = (&'a str, ClassId, Binding<'a>)> {
        let own =
            |&owner| self.class(owner).members.iter().map(move |(&name, &binding)| (name, owner, binding));
        let all = self.class(class).lineage.iter().flat_map(own);
        all.filter(move |&(name, owner, _)| {
            owner == class || self.member(class, name).is_some_and(|it| it.0 == owner)
        })
    }

    fn trace_lineages(&mut self) {
        let bases_of = |class: &Class<'a>| -> (Vec<_>, Vec<_>) {
            let bases = class.definition.bases().iter().map(ruff_python_ast::helpers::map_subscript);
            bases.partition_map(|base| match Evaluator::new(self).value(base, Scope::of(class.file)) {
                Value::Class(base) if !std::ptr::eq(self.class(base), class) => itertools::Either::Left(base),
                _ => itertools::Either::Right(last_name(base).unwrap_or_default()),
            })
        };
        let (bases, foreign): (Vec<_>, Vec<_>) = self.classes.par_iter().map(bases_of).unzip();
        for (class, foreign) in self.classes().zip(foreign) {
            self.trace(class, &bases, 0);
            self.classes[class.index()].foreign_bases = foreign;
        }
    }

    /// Depth first, with a shared ancestor kept in its last place, which is Python's order for ordinary hierarchies.
    fn trace(&mut self, class: ClassId, bases: &[Vec<ClassId>], generation: usize) {
        if !self.class(class).lineage.is_empty() || generation > MAX_GENERATIONS {
            return;
        }
        self.classes[class.index()].lineage.push(class);
        bases[class.index()].iter().for_each(|&base| self.trace(base, bases, generation + 1));
        let ancestors = bases[class.index()].iter().flat_map(|&base| &self.class(base).lineage).copied();
        let ancestors = ancestors.filter(|&ancestor| ancestor != class).rev().unique().collect_vec();
        self.classes[class.index()].lineage.extend(ancestors.into_iter().rev());
    }
}

impl<'a> Class<'a> {
    fn new(file: FileId, definition: &'a StmtClassDef) -> Self {
        let mut members = Bindings::default();
        each_statement(&definition.body, |it| {
            each_binding(it, |name, binding| _ = members.insert(name, binding))
        });
        if let Some(&Binding::Function(init)) = members.get("__init__") {
            each_statement(&init.body, |statement| {
                let Some((targets, value)) = assignment(statement) else { return };
                for target in targets.iter().filter_map(Expr::as_attribute_expr) {
                    if target.value.as_name_expr().is_some_and(|name| name.id == "self") {
                        members.insert(&target.attr, Binding::Field(value, init));
                    }
                }
            });
        }
        Self { file, definition, members, lineage: Vec::new(), foreign_bases: Vec::new() }
    }
}

/// The parameters of a method that a call must give, after `self`.
pub(super) fn required_parameters(function: &StmtFunctionDef, is_method: bool) -> impl Iterator<Item = &str> {
    let is_static =
        function.decorator_list.iter().any(|it| last_name(&it.expression) == Some("staticmethod"));
    let parameters =
        function.parameters.iter_non_variadic_params().skip(usize::from(is_method && !is_static));
    parameters.filter(|parameter| parameter.default.is_none()).map(|parameter| parameter.name().as_str())
}

pub(super) fn is_property(function: &StmtFunctionDef) -> bool {
    function
        .decorator_list
        .iter()
        .any(|it| last_name(&it.expression).is_some_and(|name| name.ends_with("property")))
}
