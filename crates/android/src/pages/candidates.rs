//! Which classes of a project are pages.

use std::path::PathBuf;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{
    Fault, Place, Style,
    decorators::Decorator,
    draft::{Draft, DraftLink, Reader, Target},
    evaluate::{Evaluator, Scope, Value},
    imports::module_name,
    project::{Binding, ClassId, Project, is_property},
    role::{self, Role},
    variant::Metadata,
};

/// A class that may become a page.
pub(super) struct Candidate {
    pub class: ClassId,
    pub name: String,
    pub style: Style,
    pub draft: Draft,
    pub metadata: Metadata,
    pub place: Place,
}

/// The name and metadata that `@page_object` gives a class.
type Header = (String, Metadata, Place);

pub(super) fn headers_and_roles(project: &Project<'_>) -> Result<(Vec<Option<Header>>, Vec<Role>), Fault> {
    let classes = project.classes().collect_vec();
    let with_heirs: FxHashSet<_> =
        classes.iter().flat_map(|&it| project.class(it).lineage.iter().skip(1)).collect();
    let read = |&class: &ClassId| {
        let header = header(project, class)?;
        let role = if header.is_some() {
            Role::Page
        } else {
            role::role(project, class, with_heirs.contains(&class))
        };
        Ok((header, role))
    };
    classes.par_iter().map(read).collect::<Vec<_>>().into_iter().collect()
}

fn header(project: &Project<'_>, class: ClassId) -> Result<Option<Header>, Fault> {
    let (definition, scope) = (project.class(class).definition, Scope::of(project.class(class).file));
    let mut decorators = definition.decorator_list.iter().map(|it| Decorator::read(project, it, scope));
    let Some(decorator) = decorators.find(|decorator| decorator.name == "page_object") else {
        return Ok(None);
    };
    let name = match decorator.arguments.first().or(decorator.keyword("name")) {
        None => definition.name.to_string(),
        Some(Value::Text(name)) if !name.trim().is_empty() => name.trim().into(),
        Some(_) => {
            return Err(decorator
                .fault("a page object's name must be a string that can be read without running the code"));
        }
    };
    let version = decorator.arguments.get(1).map(|version| ("version", version));
    let keywords = decorator.keywords.iter().map(|(key, value)| (key.as_str(), value)).chain(version);
    let facts = keywords
        .filter(|&(key, _)| key != "name")
        .filter_map(|(key, value)| Some((key.into(), value.texts()?)));
    Ok(Some((name, Metadata::new(facts), decorator.place())))
}

/// The decorated classes, and the plain ones that are pages or that the settings have `mentioned`.
pub(super) fn find(
    reader: Reader<'_>,
    headers: Vec<Option<Header>>,
    mentioned: &FxHashSet<&str>,
    roots: &[PathBuf],
) -> Result<Vec<Candidate>, Fault> {
    let Reader { project, roles } = reader;
    let has_decorated = headers.iter().any(Option::is_some);
    let read = |(index, header): (usize, Option<Header>)| {
        let class = ClassId::new(index);
        let (definition, source) =
            (project.class(class).definition, project.source(project.class(class).file));
        let may_be_page = match roles[index] {
            _ if mentioned.contains(&*definition.name) => true,
            Role::Element | Role::Other => false,
            Role::Driving | Role::Unsure => !has_decorated,
            Role::Page | Role::Driven | Role::Base => true,
        };
        if source.is_outside || !may_be_page {
            return None;
        }
        let style = match header {
            Some(_) => Style::Decorated,
            None => Style::Plain { takes_driver: role::takes_driver(project, class) },
        };
        let own = || {
            (
                definition.name.to_string(),
                Metadata::default(),
                source.text.place(definition.name.range.start()),
            )
        };
        let (name, metadata, place) = header.unwrap_or_else(own);
        let draft = reader.draft(class, style == Style::Decorated);
        Some(draft.map(|draft| Candidate { class, name, style, draft, metadata, place }))
    };
    let all: Vec<_> = headers.into_par_iter().enumerate().filter_map(read).collect();
    let mut all: Vec<_> = all.into_iter().try_collect()?;

    let is_certain = |it: &Candidate| it.style == Style::Decorated || mentioned.contains(&*it.name);
    let classifier = PageClassifier { reader, has_decorated, is_certain: &is_certain };
    classifier.drop_non_pages(&mut all);
    classifier.join_parts(&mut all);
    classifier.keep_pages(&mut all);

    // Plain classes of one name in different files are different pages.
    let shared: FxHashSet<_> = all.iter().map(|it| it.name.clone()).duplicates().collect();
    for it in all.iter_mut().filter(|it| it.style != Style::Decorated && shared.contains(&it.name)) {
        if let Some(module) = module_name(project.source(project.class(it.class).file), roots) {
            it.name = format!("{module}.{}", it.name);
        }
    }
    Ok(all)
}

/// Tells pages from other classes by the links between them.
struct PageClassifier<'a> {
    reader: Reader<'a>,
    has_decorated: bool,
    is_certain: &'a dyn Fn(&Candidate) -> bool,
}

impl PageClassifier<'_> {
    fn role(&self, class: ClassId) -> Role {
        self.reader.roles[class.index()]
    }

    /// The source and the target of each link from one candidate to another that is not its ancestor.
    fn edges(&self, all: &[Candidate]) -> Vec<(ClassId, ClassId)> {
        let project = self.reader.project;
        let possible: FxHashSet<_> = all.iter().map(|candidate| candidate.class).collect();
        let class_of = |link: &DraftLink| match &link.target {
            Target::Class(class) | Target::Returned(class) => Some(*class),
            Target::Named(name) if !self.has_decorated => project.class_named(name),
            _ => None,
        };
        let edges =
            all.iter().flat_map(|it| it.draft.links.iter().filter_map(class_of).map(|to| (it.class, to)));
        edges
            .filter(|(from, to)| possible.contains(to) && !project.class(*from).lineage.contains(to))
            .collect()
    }

    /// Drops the classes of which nothing tells that they are pages, such as a `User` that a page returns.
    fn drop_non_pages(&self, all: &mut Vec<Candidate>) {
        let edges = self.edges(all);
        let is_sure = |class| self.role(class) != Role::Unsure;
        let sources: FxHashSet<_> = edges.iter().filter(|edge| is_sure(edge.1)).map(|edge| edge.0).collect();
        let vouches = |&&(from, to): &&(ClassId, ClassId)| {
            !is_sure(to)
                && is_sure(from)
                && (sources.contains(&to) || role::share_a_base(self.reader.project, from, to))
        };
        let vouched: FxHashSet<_> = edges.iter().filter(vouches).map(|edge| edge.1).collect();
        all.retain(|it| (self.is_certain)(it) || is_sure(it.class) || vouched.contains(&it.class));
    }

    /// Gives each page the links of its parts. A part that a link leads to, such as a drawer, must first be
    /// opened, and so is a page of its own.
    fn join_parts(&self, all: &mut Vec<Candidate>) {
        let mut own_pages: FxHashSet<_> = self.edges(all).into_iter().map(|edge| edge.1).collect();
        own_pages.extend(all.iter().filter(|it| (self.is_certain)(it)).map(|it| it.class));
        let mut joined = FxHashSet::default();
        for Candidate { draft, .. } in all.iter_mut() {
            for (part, links) in draft.parts.drain(..).filter(|(part, _)| !own_pages.contains(part)) {
                draft.links.extend(links);
                joined.insert(part);
            }
        }
        all.retain(|it| !joined.contains(&it.class));
    }

    /// Whether a class has no method, and several pages as its attributes.
    fn only_holds_pages(&self, class: ClassId) -> bool {
        let project = self.reader.project;
        let public = || project.members(class).filter(|(name, ..)| !name.starts_with('_'));
        let is_page = |name| {
            let held = Evaluator::new(project).attribute(Value::Object(class, None), name).classes();
            held.iter().any(|&it| self.role(it) == Role::Page)
        };
        !public().any(|it| matches!(it.2, Binding::Function(method) if !is_property(method)))
            && public().filter(|it| is_page(it.0)).count() > 1
    }

    fn keep_pages(&self, all: &mut Vec<Candidate>) {
        let (sources, targets): (FxHashSet<_>, FxHashSet<_>) = self.edges(all).into_iter().unzip();
        let decorated = all.iter().filter(|it| it.style == Style::Decorated);
        let bases: FxHashSet<_> =
            decorated.flat_map(|it| &self.reader.project.class(it.class).lineage[1..]).collect();
        all.retain(|it| {
            let has_links = sources.contains(&it.class);
            let has_widgets = !it.draft.clicks.is_empty() || !it.draft.widgets.is_empty();
            let seems_one = match self.role(it.class) {
                Role::Page if !has_links && !has_widgets && self.only_holds_pages(it.class) => false,
                Role::Page => !self.has_decorated || has_links,
                Role::Driven => !self.has_decorated && (has_links || has_widgets),
                Role::Driving => has_links,
                _ => false,
            };
            (self.is_certain)(it) || !bases.contains(&it.class) && (targets.contains(&it.class) || seems_one)
        });
    }
}
