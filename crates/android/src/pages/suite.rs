//! A loaded suite of page objects.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use itertools::Itertools;
use rayon::prelude::*;

use super::{
    Error, Finding, Locator, Place, assemble, imports,
    project::Project,
    settings::SettingsFile,
    source::{self, Source},
    usage,
};
use crate::{
    route::{Condition, Effects, LinkStructure, PageId},
    scenario::DeviceProfile,
};

/// The page objects in a folder that fit a device.
#[derive(Debug, Default)]
pub struct Suite {
    /// The folder, as it was given.
    pub(super) folder: PathBuf,
    pub(super) links: LinkStructure,
    pub(super) pages: Vec<Page>,
    /// Where each link is declared.
    pub(super) link_places: Vec<Place>,
    pub(super) device_actions: IndexMap<String, DeviceAction>,
    pub(super) findings: Vec<Finding>,
    /// The folders that Python must search.
    pub(super) roots: Vec<PathBuf>,
    pub(super) given: Vec<String>,
    pub(super) popups: Vec<Locator>,
    pub(super) fixture: Option<Fixture>,
    /// The calls that the settings say are no links, each as `page.method`.
    pub(super) ignored: Vec<String>,
}

/// A page object.
#[derive(Clone, Debug)]
pub(crate) struct Page {
    /// Where its class is defined.
    pub place: Place,
    /// Where its class can be loaded from.
    pub definition: Definition,
    /// How tests get hold of it.
    pub style: Style,
    /// The windows that it shows in, each `package/class` or the end of that.
    pub windows: Vec<String>,
    /// The fragment or dialog that it stands for, as scenarios name it.
    pub screen: Option<String>,
    /// Its widgets.
    pub widgets: Vec<Widget>,
}

/// A class or function of a file.
#[derive(Clone, Debug)]
pub(crate) struct Definition {
    /// The file's absolute path.
    pub file: PathBuf,
    /// The file's name for `import`, if it has one.
    pub module: Option<String>,
    /// Its name, after those of any classes that it is defined in.
    pub name: String,
}

/// How a page object is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    /// With `@page_object`. The runtime constructs it.
    Decorated,
    /// As an ordinary class, which tests construct.
    Plain {
        /// Whether its constructor takes the driver.
        takes_driver: bool,
    },
}

/// A widget that a page object maps.
#[derive(Clone, Debug)]
pub(crate) struct Widget {
    /// The member of the class.
    pub name: String,
    /// What that member is.
    pub handle: Handle,
    /// How the widget is found.
    pub locator: Locator,
    /// What using it needs of the flags, and does to them.
    pub effects: Effects,
}

/// What a page object has for a widget.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Handle {
    /// A dictionary, a pair or a `Widget`, on which the runtime can act in every way.
    Locator,
    /// An object of the suite's or its driver's, which can be clicked and typed into.
    Element,
    /// A method that clicks it.
    Method,
    /// Nothing: only the settings know of it.
    Absent,
}

/// What carries out an action on the device.
#[derive(Clone, Debug)]
pub(super) enum DeviceAction {
    Function(Definition),
    Method(Definition),
    Shell(Vec<String>),
}

/// The pytest fixture that gives a plain suite its driver.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fixture {
    /// Its name.
    pub name: String,
    /// The absolute path of the file that defines it, unless a plugin does or the file was not found.
    pub file: Option<PathBuf>,
}

impl Suite {
    /// Reads a folder of Python files, or one file. With a device, only the page objects that fit it are kept.
    pub fn load(path: &Path, device: Option<&DeviceProfile>) -> Result<Self, Error> {
        Self::load_with(path, device, SettingsFile::find)
    }

    pub(super) fn load_with(
        path: &Path,
        device: Option<&DeviceProfile>,
        settings: impl FnOnce(&Path) -> Result<SettingsFile, Error>,
    ) -> Result<Self, Error> {
        let absolute = path.canonicalize().map_err(Error::unreadable(path))?;
        let (folder, absolute) = match (path.parent(), absolute.parent()) {
            _ if path.is_dir() => (path, &*absolute),
            (Some(folder), Some(absolute)) if source::is_python(path) => (folder, absolute),
            _ => return Err(Error::NotASuite(path.into())),
        };
        let settings = settings(folder)?;
        let excluded = settings.settings.exclude.iter().flat_map(|it| [folder.join(it), settings.path(it)]);
        let files = source::files(path, "py", &excluded.collect_vec())?;
        let parse = |file: &PathBuf| {
            Source::parse(file, absolute.join(file.strip_prefix(folder).unwrap_or(file)), false)
        };
        let (mut sources, errors): (Vec<_>, Vec<_>) =
            files.par_iter().map(parse).collect::<Vec<_>>().into_iter().partition_result();
        let faults = errors
            .into_iter()
            .map(|error| if let Error::Malformed(faults) = error { Ok(faults) } else { Err(error) });
        let faults: Vec<_> = faults.flatten_ok().try_collect()?;
        if !faults.is_empty() {
            return Err(Error::Malformed(faults));
        }
        imports::add_outside(&mut sources, 0);
        usage::add_tests(absolute, &mut sources);
        let suite = assemble::suite(folder, &Project::new(absolute, &sources), &settings, device);
        // Freeing the trees takes as long as parsing them did, and nothing need wait for it.
        rayon::spawn(|| drop(sources));
        suite
    }

    /// The Link Structure.
    pub fn links(&self) -> &LinkStructure {
        &self.links
    }

    /// Lets each page that shows in the window of an activity, or of its alias, show in both.
    pub(crate) fn add_alias(&mut self, alias: &str, activity: &str) {
        for page in self.pages.iter_mut().filter(|page| page.shows_in(activity) != page.shows_in(alias)) {
            let missing = if page.shows_in(alias) { activity } else { alias };
            page.windows.push(missing.into());
        }
    }

    /// The Link Structure alone.
    pub fn into_links(self) -> LinkStructure {
        self.links
    }

    /// A page of the Link Structure.
    pub(crate) fn page(&self, page: PageId) -> &Page {
        &self.pages[page.index()]
    }

    /// The flags that are on at the start, sorted: those of the settings, changed by more as `flag` or `!flag`.
    pub fn given_with(&self, more: &[String]) -> Vec<String> {
        let mut flags = Vec::new();
        self.given.iter().chain(more).for_each(|text| Condition::parse(text).impose(&mut flags));
        flags
    }

    /// The fixture that gives plain page objects their driver.
    pub(crate) fn fixture(&self) -> Option<&Fixture> {
        self.fixture.as_ref()
    }

    pub(crate) fn has_plain_pages(&self) -> bool {
        self.pages.iter().any(|page| page.style != Style::Decorated)
    }

    /// Whether page objects take a driver that no fixture is known to give.
    pub fn lacks_fixture(&self) -> bool {
        self.fixture.is_none()
            && self.pages.iter().any(|page| page.style == Style::Plain { takes_driver: true })
    }

    /// What was left out in loading: links to nowhere, and page objects whose name was taken.
    pub fn left_out(&self) -> &[Finding] {
        &self.findings
    }
}

impl Page {
    /// Whether it shows in this window, given as `package/class`.
    pub fn shows_in(&self, window: &str) -> bool {
        self.windows.iter().any(|own| {
            let before = window.strip_suffix(own.trim_start_matches('.'));
            before
                .is_some_and(|before| before.is_empty() || !own.contains('/') && before.ends_with(['.', '/']))
        })
    }

    /// The widget that best fits a locator, among those that are `usable`.
    pub fn widget(&self, wanted: &Locator, usable: impl Fn(&Widget) -> bool) -> Option<&Widget> {
        let fits =
            self.widgets.iter().filter(|it| usable(it)).filter_map(|it| Some((it.locator.fit(wanted)?, it)));
        fits.min_by_key(|&(fit, _)| std::cmp::Reverse(fit)).map(|(_, widget)| widget)
    }
}
