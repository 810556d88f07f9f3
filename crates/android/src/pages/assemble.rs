//! From the classes that are pages to a suite: which variant of each is kept, and where their links lead.

use std::path::Path;

use indexmap::IndexMap;
use itertools::Itertools;
use ruff_python_ast::helpers::map_callable;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Error, Fault, Finding, Handle, Kind, Page, Place, Style, Suite, Widget, amend,
    candidates::{self, Candidate},
    draft::{Draft, DraftLink, Reader, Target},
    evaluate::Scope,
    fixture,
    imports::{FileId, module_name},
    learn,
    project::{Binding, ClassId, Project},
    role,
    settings::SettingsFile,
    source::last_name,
    suite::{Definition, DeviceAction},
};
use crate::{
    route::{Hop, Link, PageId},
    scenario::{DeviceProfile, full_window},
    text::suggestion,
};

pub(super) fn suite(
    folder: &Path,
    project: &Project<'_>,
    file: &SettingsFile,
    device: Option<&DeviceProfile>,
) -> Result<Suite, Error> {
    let (headers, roles) = candidates::headers_and_roles(project)?;
    let reader = Reader { project, roles: &roles };
    let mut roots = project.modules.roots();
    if let Some(root) = &file.settings.root {
        let root = file.path(root);
        roots.insert(0, root.canonicalize().map_err(Error::unreadable(&root))?);
    }
    let mut candidates = candidates::find(reader, headers, &amend::mentioned(&file.settings), &roots)?;
    if candidates.is_empty() {
        return Err(Error::Empty(folder.into()));
    }
    let entry = file.settings.entry.as_ref().and_then(|it| it.get_ref().all().iter().exactly_one().ok());
    learn::from_tests(&mut candidates, reader, project.modules.suite, entry.map(String::as_str));
    amend::pages(&mut candidates, project, file)?;

    let (given, popups) = (file.settings.given.clone(), file.settings.popups.clone());
    let ignored = file.settings.links.iter().map(|link| link.get_ref()).filter(|link| link.ignore);
    let ignored = ignored.map(|link| format!("{}.{}", link.from, link.method)).collect();
    let suite = Suite { folder: folder.into(), roots, given, popups, ignored, ..Suite::default() };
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
    if suite.has_plain_pages() {
        suite.fixture = fixture::find(folder, file)?;
    }
    Ok(suite)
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
            class,
            name,
            style,
            draft: Draft { windows, screen, mut widgets, links, clicks, .. },
            place,
            ..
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
        let definition = self.definition(self.project.class(class).file, &self.project.qualified_name(class));
        self.suite.pages.push(Page { place, definition, style, windows, screen, widgets });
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

    /// Adds what is marked as an action on the device, or as an action of a class that stands for the device.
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
        let on_pages: FxHashSet<_> =
            self.names.keys().flat_map(|&class| &project.class(class).lineage).collect();
        let is_the_device = |class| !on_pages.contains(&class) && role::is_device(project, class);
        for (binding, scope) in functions.chain(methods) {
            let &Binding::Function(function) = binding else { continue };
            let may_be_one =
                |it: &ruff_python_ast::Decorator| last_name(map_callable(&it.expression)) != Some("go_to");
            if !function.decorator_list.iter().any(may_be_one) {
                continue;
            }
            for DraftLink { target, method, arguments, effects, place } in
                reader.decorated_links(function, scope)?
            {
                if target != Target::Device
                    && !(target == Target::Stay && scope.owner.is_some_and(is_the_device))
                {
                    continue;
                }
                let action = match scope.owner {
                    Some(class) => {
                        DeviceAction::Method(self.definition(scope.file, &project.qualified_name(class)))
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
    pub(super) fn add_link(&mut self, link: Link, place: Place) {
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
