//! The names that each file binds, and each class with its members and ancestors.

use std::{path::Path, sync::OnceLock};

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
    /// A class at the top level of a file, or in the body of another.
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
            if !has_decorator(function, "setter") {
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
        Stmt::TypeAlias(alias) => {
            alias
                .name
                .as_name_expr()
                .into_iter()
                .for_each(|name| bind(&name.id, Binding::Value(&alias.value)));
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

/// Calls `bind` with each attribute of `self` that a method assigns to.
pub(super) fn each_field<'a>(method: &'a StmtFunctionDef, mut bind: impl FnMut(&'a str, &'a Expr)) {
    each_statement(&method.body, |statement| {
        let Some((targets, value)) = assignment(statement) else { return };
        for target in targets.iter().filter_map(Expr::as_attribute_expr) {
            if target.value.as_name_expr().is_some_and(|name| name.id == "self") {
                bind(&target.attr, value);
            }
        }
    });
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
    /// The class in whose body it is defined.
    outer: Option<ClassId>,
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
    /// The classes that define each member.
    by_member: OnceLock<FxHashMap<String, Vec<ClassId>>>,
}

impl<'a> Project<'a> {
    pub fn new(suite: &'a Path, sources: &'a [Source]) -> Self {
        let (mut globals, mut classes) = (Vec::new(), Vec::new());
        for (index, source) in sources.iter().enumerate() {
            let mut own = Globals::default();
            each_statement(&source.tree.body, |statement| {
                if let Stmt::ClassDef(definition) = statement {
                    let class = Class::add(&mut classes, FileId::new(index), definition, None);
                    own.names.insert(&definition.name, Binding::Class(class));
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
        let modules = Modules::new(suite, sources);
        let mut project = Self { sources, modules, globals, classes, by_name, by_member: OnceLock::new() };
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

    /// A class's name within its file, after those of the classes that it is defined in.
    pub fn qualified_name(&self, class: ClassId) -> String {
        let outwards = std::iter::successors(Some(class), |&it| self.class(it).outer).collect_vec();
        outwards.into_iter().rev().map(|it| self.class_name(it)).join(".")
    }

    /// The class that defines a field or a property of this name, if just one does.
    pub fn only_class_with(&self, member: &str) -> Option<ClassId> {
        let by_member = self.by_member.get_or_init(|| {
            let mut by_member = FxHashMap::<_, Vec<_>>::default();
            for class in self.classes() {
                for (&name, binding) in &self.class(class).members {
                    if !matches!(binding, Binding::Function(function) if !is_property(function)) {
                        by_member.entry(name.to_owned()).or_default().push(class);
                    }
                }
            }
            by_member
        });
        by_member.get(member)?.iter().copied().exactly_one().ok()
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
        let own = self.class(class).members.get(name).map(|&binding| (class, binding));
        own.or_else(|| self.inherited(class, class, name))
    }

    /// The member that `super()` finds for an instance of a class, in a method of its ancestor `past`.
    pub fn inherited(&self, class: ClassId, past: ClassId, name: &str) -> Option<(ClassId, Binding<'a>)> {
        let mut later = self.class(class).lineage.iter().skip_while(|&&owner| owner != past).skip(1);
        later.find_map(|&owner| Some((owner, *self.class(owner).members.get(name)?)))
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
    /// Adds a class, and after it those in its body.
    fn add(
        all: &mut Vec<Self>,
        file: FileId,
        definition: &'a StmtClassDef,
        outer: Option<ClassId>,
    ) -> ClassId {
        let (class, mut members) = (ClassId::new(all.len()), Bindings::default());
        let (lineage, foreign_bases) = Default::default();
        all.push(Self { file, definition, outer, members: Bindings::default(), lineage, foreign_bases });
        each_statement(&definition.body, |statement| {
            if let Stmt::ClassDef(inner) = statement {
                members.insert(&inner.name, Binding::Class(Self::add(all, file, inner, Some(class))));
            }
            each_binding(statement, |name, binding| _ = members.insert(name, binding));
        });
        if let Some(&Binding::Function(init)) = members.get("__init__") {
            each_field(init, |name, value| _ = members.insert(name, Binding::Field(value, init)));
        }
        all[class.index()].members = members;
        class
    }
}

pub(super) fn has_decorator(function: &StmtFunctionDef, name: &str) -> bool {
    function.decorator_list.iter().any(|it| last_name(&it.expression) == Some(name))
}

/// The parameters of a method that a call must give, after `self`.
pub(super) fn required_parameters(function: &StmtFunctionDef, is_method: bool) -> impl Iterator<Item = &str> {
    let is_static = has_decorator(function, "staticmethod");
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
