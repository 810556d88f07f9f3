//! Applying the settings to what the code says.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use toml::Spanned;

use super::{
    Fault, Handle, Locator, Style, Suite, Widget,
    candidates::Candidate,
    draft::{DraftLink, Target},
    project::{Binding, ClassId, Project, required_parameters},
    settings::{LinkSettings, PageSettings, Settings, SettingsFile},
    suite::DeviceAction,
};
use crate::{
    route::{Arguments, Effects, Hop, Link, literal},
    text,
};

/// The names that the settings use for pages, which makes classes of those names pages.
pub(super) fn mentioned(settings: &Settings) -> FxHashSet<&str> {
    let linked =
        settings.links.iter().flat_map(|link| [Some(&link.get_ref().from), link.get_ref().to.as_ref()]);
    let entries =
        settings.entry.iter().flat_map(|entry| entry.get_ref().all()).filter_map(|it| it.split('.').next());
    settings.pages.keys().chain(linked.flatten()).map(|name| name.get_ref().as_str()).chain(entries).collect()
}

pub(super) fn pages(
    candidates: &mut Vec<Candidate>,
    project: &Project<'_>,
    file: &SettingsFile,
) -> Result<(), Fault> {
    let Settings { pages, links, entry, .. } = &file.settings;
    if pages.is_empty() && links.is_empty() && entry.is_none() {
        return Ok(());
    }
    let mut variants = FxHashMap::<String, Vec<usize>>::default();
    candidates
        .iter()
        .enumerate()
        .for_each(|(index, it)| variants.entry(it.name.clone()).or_default().push(index));
    let amender =
        Amender { project, file, variants, classes: candidates.iter().map(|it| it.class).collect() };
    for (name, settings) in pages {
        for &index in amender.named(name.get_ref(), name)? {
            amender.page(&mut candidates[index], settings)?;
        }
    }
    let by_method =
        links.iter().map(|link| ((link.get_ref().from.get_ref(), link.get_ref().method.get_ref()), link));
    for (_, links) in by_method.into_group_map().into_iter().sorted_by_key(|(_, links)| links[0].span().start)
    {
        let from = &links[0].get_ref().from;
        for &index in amender.named(from.get_ref(), from)? {
            amender.links(&mut candidates[index], &links)?;
        }
    }
    if let Some(entries) = entry {
        entries.get_ref().all().iter().try_for_each(|entry| amender.entry(candidates, entry, entries))?;
    }
    let ignored: FxHashSet<_> =
        pages.iter().filter(|(_, page)| page.ignore).map(|(name, _)| name.get_ref()).collect();
    candidates.retain(|candidate| !ignored.contains(&candidate.name));
    for candidate in candidates {
        candidate.draft.links.retain(|link| {
            !matches!(&link.target, Target::Named(name) if ignored.contains(name))
                && Link::split_page(&link.method).is_none_or(|(page, _)| !ignored.contains(&page.to_owned()))
        });
    }
    Ok(())
}

pub(super) fn device_actions(suite: &mut Suite, file: &SettingsFile) -> Result<(), Fault> {
    for table in &file.settings.device {
        let action = table.get_ref();
        if action.name.trim().is_empty() {
            return Err(file.fault(table, "an action on the device needs a `name`"));
        }
        let effects = action.effects().map_err(|message| file.fault(table, message))?.unwrap_or_default();
        let link = Link { effects, ..Link::new(Hop::Device, &action.name) };
        suite.add_device_action(
            link,
            DeviceAction::Shell(action.shell.all().into()),
            file.text.place(table.span().start),
        );
    }
    Ok(())
}

struct Amender<'a> {
    project: &'a Project<'a>,
    file: &'a SettingsFile,
    /// The candidates of each name.
    variants: FxHashMap<String, Vec<usize>>,
    /// The class of each candidate.
    classes: Vec<ClassId>,
}

impl Amender<'_> {
    fn named<T>(&self, name: &str, at: &Spanned<T>) -> Result<&[usize], Fault> {
        self.variants.get(name).map(Vec::as_slice).ok_or_else(|| {
            let nearest = text::nearest(name, self.variants.keys().map(String::as_str));
            self.file.fault(at, format!("there is no page `{name}`{}", text::suggestion(&nearest)))
        })
    }

    fn page(&self, candidate: &mut Candidate, settings: &PageSettings) -> Result<(), Fault> {
        if let Some(window) = &settings.window {
            candidate.draft.windows = window.all().into();
        }
        if let (Style::Plain { takes_driver }, Some(told)) = (&mut candidate.style, settings.takes_driver) {
            *takes_driver = told;
        }
        for (name, settings) in &settings.widgets {
            let effects =
                settings.effects().map_err(|message| self.file.fault(name, message))?.unwrap_or_default();
            let mut locator = Locator::default();
            for (key, value) in
                [("id", &settings.id), ("text", &settings.text), ("description", &settings.description)]
            {
                locator.set(key, value.as_deref().unwrap_or_default());
            }
            let (widgets, clicks) = (&mut candidate.draft.widgets, &mut candidate.draft.clicks);
            let (handle, own) = match widgets.iter().position(|widget| widget.name == *name.get_ref()) {
                Some(at) => Some(widgets.remove(at)).map(|widget| (widget.handle, widget.locator)),
                None => clicks
                    .iter()
                    .find(|click| click.0 == *name.get_ref())
                    .map(|it| (Handle::Method, it.1.clone())),
            }
            .unwrap_or((Handle::Absent, Locator::default()));
            let Some(locator) = [locator, own].into_iter().find(Locator::identifies) else {
                let message =
                    format!("the code has no widget `{name}`, so give its `id`, `text` or `description`");
                return Err(self.file.fault(name, message));
            };
            widgets.insert(0, Widget { name: name.get_ref().clone(), handle, locator, effects });
        }
        Ok(())
    }

    /// A link by a method of the page, or of the one that it names, which must have it unless a base class was not found.
    fn link<T>(
        &self,
        (class, name): (ClassId, &str),
        method: &str,
        target: Target,
        at: &Spanned<T>,
    ) -> Result<DraftLink, Fault> {
        if let Some((page, method)) = Link::split_page(method) {
            let other = self.classes[self.named(page, at)?[0]];
            let link = self.link((other, page), method, target, at)?;
            return Ok(DraftLink { method: Link::of_page(page, method), ..link });
        }
        let project = self.project;
        let member = method.split('.').next().unwrap_or_default();
        let is_open = project
            .class(class)
            .lineage
            .iter()
            .any(|&it| project.class(it).foreign_bases.iter().any(|&base| base != "object"));
        let missing = match project.member(class, member) {
            Some((_, Binding::Function(function))) if member == method => {
                required_parameters(function, true).map(String::from).collect()
            }
            found if (found.is_some() || is_open) && method.split('.').all(literal::is_identifier) => {
                Vec::new()
            }
            _ => {
                let nearest = text::nearest(member, project.members(class).map(|(name, ..)| name));
                return Err(self
                    .file
                    .fault(at, format!("`{name}` has no method `{method}`{}", text::suggestion(&nearest))));
            }
        };
        Ok(self.bare_link(method, target, Arguments { missing, ..Arguments::default() }, at))
    }

    fn bare_link<T>(&self, method: &str, target: Target, arguments: Arguments, at: &Spanned<T>) -> DraftLink {
        let place = self.file.text.place(at.span().start);
        DraftLink { target, method: method.into(), arguments, effects: Effects::default(), place }
    }

    /// Puts the tables for one method in place of the links that the code gives it. A table with no `to` keeps
    /// their targets.
    fn links(&self, candidate: &mut Candidate, tables: &[&Spanned<LinkSettings>]) -> Result<(), Fault> {
        let method = &tables[0].get_ref().method;
        let bare = self.link((candidate.class, &candidate.name), method.get_ref(), Target::Stay, method)?;
        let mut coded = candidate.draft.links.extract_if(.., |link| link.method == bare.method).collect_vec();
        if coded.is_empty() {
            coded.push(bare.clone());
        }
        for table in tables.iter().filter(|table| !table.get_ref().ignore) {
            let LinkSettings { to, args, kwargs, .. } = table.get_ref();
            let effects = table.get_ref().effects().map_err(|message| self.file.fault(table, message))?;
            let links = match to {
                Some(to) => {
                    self.named(to.get_ref(), to)?;
                    let place = self.file.text.place(to.span().start);
                    vec![DraftLink { target: Target::Named(to.get_ref().clone()), place, ..coded[0].clone() }]
                }
                None => coded.clone(),
            };
            for mut link in links {
                if !args.is_empty() || !kwargs.is_empty() {
                    link.arguments = bare.arguments.clone();
                    link.supply(Arguments {
                        args: args.clone(),
                        kwargs: kwargs.clone(),
                        missing: Vec::new(),
                    });
                }
                link.effects = effects.clone().unwrap_or(link.effects);
                candidate.draft.links.push(link);
            }
        }
        Ok(())
    }

    /// Adds an entry: a page whose window is launched, or `Page.method`.
    fn entry<T>(&self, candidates: &mut [Candidate], entry: &str, at: &Spanned<T>) -> Result<(), Fault> {
        let called = entry
            .rsplit_once('.')
            .filter(|(page, _)| !self.variants.contains_key(entry) && self.variants.contains_key(*page));
        for &index in self.named(called.map_or(entry, |(page, _)| page), at)? {
            let link = match called {
                Some((page, method)) => {
                    self.link((candidates[index].class, page), method, Target::Entry, at)?
                }
                None => self.bare_link(Link::LAUNCH, Target::Entry, Arguments::default(), at),
            };
            candidates[index].draft.links.push(link);
        }
        Ok(())
    }
}
