//! From classes to a suite: which are pages, which variant of each is kept, and where their links lead.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Error, Fault, Finding, Handle, Kind, Page, Place, Style, Suite, Widget, amend,
    decorators::Decorator,
    draft::{Draft, DraftLink, Reader, Target},
    evaluate::{Scope, Value},
    fixture,
    imports::{FileId, module_name},
    project::{Binding, ClassId, Project},
    role::{self, Role},
    settings::SettingsFile,
    suite::{Definition, DeviceAction},
    variant::Metadata,
};
use crate::{
    route::{Hop, Link, PageId, suggestion},
    scenario::{DeviceProfile, full_window},
};

/// A class that may become a page.
pub(super) struct Candidate {
    pub class: ClassId,
    pub name: String,
    pub style: Style,
    pub draft: Draft,
    metadata: Metadata,
    place: Place,
}

pub(super) fn suite(
    folder: &Path,
    project: &Project<'_>,
    file: &SettingsFile,
    device: Option<&DeviceProfile>,
) -> Result<Suite, Error> {
    let (headers, roles) = headers_and_roles(project)?;
    let reader = Reader { project, roles: &roles };
    let mut roots = project.modules.roots();
    if let Some(root) = &file.settings.root {
        let root = file.path(root);
        roots.insert(0, root.canonicalize().map_err(Error::unreadable(&root))?);
    }
    let mut candidates = candidates(reader, headers, file, &roots)?;
    if candidates.is_empty() {
        return Err(Error::Empty(folder.into()));
    }
    amend::pages(&mut candidates, project, file)?;

    let (given, popups) = (file.settings.given.clone(), file.settings.popups.clone());
    let suite = Suite { folder: folder.into(), roots, given, popups, ..Suite::default() };
    let names = candidates.iter().map(|candidate| (candidate.class, candidate.name.clone())).collect();
    let known = candidates.iter().map(|candidate| candidate.name.clone()).collect();
    let mut assembly = Assembly { project, suite, names, known };
    let chosen = assembly.choose(candidates, device);
    if chosen.is_empty() {
        return Err(Error::Unfit(folder.into()));
    }
    let links = chosen.into_iter().map(|candidate| assembly.add_page(candidate, file)).collect_vec();
    for (page, links) in links {
        links.into_iter().for_each(|link| assembly.add_link(page, link));
    }
    assembly.add_device_actions(reader)?;
    let mut suite = assembly.suite;
    amend::device_actions(&mut suite, file)?;
    if suite.pages.iter().any(|page| page.style != Style::Decorated) {
        suite.fixture = fixture::find(folder, file)?;
    }
    Ok(suite)
}

/// The name and metadata that `@page_object` gives a class.
type Header = (String, Metadata, Place);

fn headers_and_roles(project: &Project<'_>) -> Result<(Vec<Option<Header>>, Vec<Role>), Fault> {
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

/// The decorated classes, and the plain ones that are pages.
fn candidates(
    reader: Reader<'_>,
    headers: Vec<Option<Header>>,
    file: &SettingsFile,
    roots: &[PathBuf],
) -> Result<Vec<Candidate>, Fault> {
    let Reader { project, roles } = reader;
    let decorated: FxHashSet<_> =
        project.classes().filter(|class| headers[class.index()].is_some()).collect();
    let mentioned = amend::mentioned(&file.settings);
    let read = |(index, header): (usize, Option<Header>)| {
        let class = ClassId::new(index);
        let (definition, source) =
            (project.class(class).definition, project.source(project.class(class).file));
        let may_be_page =
            !matches!(roles[index], Role::Element | Role::Other) || mentioned.contains(&*definition.name);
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

    let possible: FxHashSet<_> = all.iter().map(|candidate| candidate.class).collect();
    let class_of = |link: &DraftLink| match &link.target {
        Target::Class(class) | Target::Returned(class) => Some(*class),
        Target::Named(name) => project.class_named(name).filter(|_| decorated.is_empty()),
        _ => None,
    };
    let leads_to = |it: &Candidate| {
        let is_other_page =
            |class: &ClassId| possible.contains(class) && !project.class(it.class).lineage.contains(class);
        it.draft.links.iter().filter_map(class_of).filter(is_other_page).collect_vec()
    };
    let targets: FxHashSet<_> = all.iter().flat_map(leads_to).collect();
    let bases: FxHashSet<_> =
        decorated.iter().flat_map(|&class| &project.class(class).lineage[1..]).collect();
    all.retain(|it| {
        let is_active =
            || !leads_to(it).is_empty() || !it.draft.clicks.is_empty() || !it.draft.widgets.is_empty();
        let seems_one = || match roles[it.class.index()] {
            Role::Page => decorated.is_empty() || !leads_to(it).is_empty(),
            Role::Driven => decorated.is_empty() && is_active(),
            _ => false,
        };
        it.style == Style::Decorated
            || mentioned.contains(&*it.name)
            || !bases.contains(&it.class) && (targets.contains(&it.class) || seems_one())
    });

    // Plain classes of one name in different files are different pages.
    let shared: FxHashSet<_> = all.iter().map(|it| it.name.clone()).duplicates().collect();
    for it in all.iter_mut().filter(|it| it.style != Style::Decorated && shared.contains(&it.name)) {
        if let Some(module) = module_name(project.source(project.class(it.class).file), roots) {
            it.name = format!("{module}.{}", it.name);
        }
    }
    Ok(all)
}

struct Assembly<'a> {
    project: &'a Project<'a>,
    suite: Suite,
    /// The page that each class is, on some device.
    names: FxHashMap<ClassId, String>,
    known: FxHashSet<String>,
}

impl<'a> Assembly<'a> {
    /// The variant of each name that best fits the device.
    fn choose(&mut self, candidates: Vec<Candidate>, device: Option<&DeviceProfile>) -> Vec<Candidate> {
        let mut by_name = IndexMap::<String, Vec<Candidate>>::new();
        for candidate in candidates {
            let variants = by_name.entry(candidate.name.clone()).or_default();
            match variants.iter().find(|earlier| earlier.metadata == candidate.metadata) {
                Some(earlier) => {
                    let message = format!(
                        "`{}` is already defined at {} with the same metadata",
                        earlier.name, earlier.place
                    );
                    self.suite.findings.push(Finding::new(Kind::DuplicateName, &candidate.place, message));
                }
                None => variants.push(candidate),
            }
        }
        let fit = |candidate: Candidate| {
            let package = candidate.draft.windows.first().and_then(|window| Some(window.split_once('/')?.0));
            Some((candidate.metadata.fit(device, package)?, candidate))
        };
        let best = |variants: Vec<Candidate>| {
            variants.into_iter().rev().filter_map(fit).max_by(|a, b| a.0.cmp(&b.0))
        };
        by_name.into_values().filter_map(best).map(|(_, candidate)| candidate).collect()
    }

    fn definition(&self, file: FileId, name: &str) -> Definition {
        let source = self.project.source(file);
        Definition {
            file: source.path.clone(),
            module: module_name(source, &self.suite.roots),
            name: name.into(),
        }
    }

    fn add_page(&mut self, candidate: Candidate, file: &SettingsFile) -> (PageId, Vec<DraftLink>) {
        let Candidate {
            class, name, style, draft: Draft { windows, mut widgets, links, clicks }, place, ..
        } = candidate;
        for (method, locator) in clicks {
            // Clicking a widget has the effects of the method that does just that.
            let effects = links.iter().find(|link| link.method == method).map(|link| link.effects.clone());
            let effects = effects.unwrap_or_default();
            let same =
                widgets.iter_mut().filter(|widget| widget.locator == locator && widget.effects.is_empty());
            same.for_each(|widget| widget.effects = effects.clone());
            if style != Style::Decorated {
                widgets.push(Widget { name: method, handle: Handle::Method, locator, effects });
            }
        }
        let complete = |window: &String| match &file.settings.package {
            Some(package) if !window.contains('/') && window.contains('.') => {
                full_window(&format!("{package}/{window}"))
            }
            _ => full_window(window),
        };
        let windows = windows.iter().map(complete).filter(|window| !window.is_empty()).collect();
        let definition = self.definition(self.project.class(class).file, self.project.class_name(class));
        self.suite.pages.push(Page { place, definition, style, windows, widgets });
        (self.suite.links.add_page(&name), links)
    }

    fn add_link(&mut self, page: PageId, DraftLink { target, method, arguments, effects, place }: DraftLink) {
        let links = &self.suite.links;
        let to = |name: &String| Some(Hop::Between(page, links.page(name)?));
        let nowhere = |why: String| Err(format!("{}.{method} goes to {why}", links.name(page)));
        // A page that is known but not kept is for another device, and so is a link to it.
        let hop = match &target {
            Target::Entry => Ok(Some(Hop::Entry(page))),
            Target::Stay => Ok(Some(Hop::Between(page, page))),
            Target::Device => Ok(None),
            Target::Returned(class) => {
                Ok(self.names.get(class).and_then(to).filter(|hop| hop.target() != Some(page)))
            }
            Target::Named(name) if self.known.contains(name) => Ok(to(name)),
            Target::Named(name) => {
                // Looking for near names takes a pass over the pages, so it is spent on the first few only.
                let nearest = if self.suite.findings.len() < 20 { links.nearest(name) } else { Vec::new() };
                nowhere(format!("`{name}`, which is no page{}", suggestion(&nearest)))
            }
            Target::Class(class) => match self.names.get(class) {
                Some(name) => Ok(to(name)),
                None => nowhere(format!("the class `{}`, which is no page", self.project.class_name(*class))),
            },
            Target::Unreadable => nowhere("a page whose name cannot be read without running the code".into()),
        };
        match hop {
            Ok(Some(hop)) => self.suite.add_link(Link { hop, method, arguments, effects }, place),
            Ok(None) => {}
            Err(message) => self.suite.findings.push(Finding::new(Kind::LinkToNowhere, &place, message)),
        }
    }

    /// Adds the functions, and the methods of any class, that are marked as actions on the device.
    fn add_device_actions(&mut self, reader: Reader<'a>) -> Result<(), Fault> {
        let project = self.project;
        let files =
            (0..project.sources.len()).map(FileId::new).filter(|&file| !project.source(file).is_outside);
        let functions =
            files.flat_map(|file| project.globals(file).names.values().map(move |it| (it, Scope::of(file))));
        let classes =
            project.classes().filter(|&class| !project.source(project.class(class).file).is_outside);
        let methods = classes.flat_map(|class| {
            project.class(class).members.values().map(move |it| (it, Scope::of_class(project, class, class)))
        });
        for (binding, scope) in functions.chain(methods) {
            let &Binding::Function(function) = binding else { continue };
            let may_be_one = |it: &ruff_python_ast::Decorator| {
                super::source::last_name(ruff_python_ast::helpers::map_callable(&it.expression))
                    != Some("go_to")
            };
            if !function.decorator_list.iter().any(may_be_one) {
                continue;
            }
            for DraftLink { target, method, arguments, effects, place } in
                reader.decorated_links(function, scope)?
            {
                if target != Target::Device {
                    continue;
                }
                let action = match scope.owner {
                    Some(class) => {
                        DeviceAction::Method(self.definition(scope.file, project.class_name(class)))
                    }
                    None => DeviceAction::Function(self.definition(scope.file, &method)),
                };
                self.suite.add_device_action(
                    Link { hop: Hop::Device, method, arguments, effects },
                    action,
                    place,
                );
            }
        }
        Ok(())
    }
}

impl Suite {
    fn add_link(&mut self, link: Link, place: Place) {
        self.links.add_link(link);
        self.link_places.push(place);
    }

    pub(super) fn add_device_action(&mut self, link: Link, action: DeviceAction, place: Place) {
        if self.device_actions.contains_key(&link.method) {
            let message = format!("there is already an action on the device called `{}`", link.method);
            return self.findings.push(Finding::new(Kind::DuplicateName, &place, message));
        }
        self.device_actions.insert(link.method.clone(), action);
        self.add_link(link, place);
    }
}
