//! A simulated app: screens, widgets, services and receivers, and what each event does.

use std::{collections::BTreeMap, io, path::Path};

use itertools::Itertools;
use serde::Deserialize;

use crate::{
    device::{Error, error::invalid},
    scenario::full_window,
};

/// The version of the stored form of an app.
const FORMAT: u32 = 1;

/// An app for a simulated device.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an app: an object with a `package` and `screens`")]
pub struct App {
    #[serde(default)]
    pub(super) format: u32,
    pub(super) package: String,
    pub(super) version: Option<String>,
    /// The flags that are set after an install, and after its data is cleared.
    #[serde(default)]
    pub(super) flags: Vec<String>,
    /// The runtime permissions that it asks for. One that is granted is a flag of that name.
    #[serde(default)]
    pub(super) permissions: Vec<String>,
    /// What happens when its process starts.
    #[serde(default)]
    pub(super) start: Vec<Effect>,
    /// The first is the launcher's.
    pub(super) screens: Vec<Screen>,
    #[serde(default)]
    pub(super) services: Vec<Component>,
    #[serde(default)]
    pub(super) receivers: Vec<Component>,
    #[serde(default)]
    pub(super) providers: Vec<Component>,
    /// Whether it comes from an APK, and not from a description.
    #[serde(skip)]
    pub(super) is_modelled: bool,
    /// The APK that was installed. An app with none has a probe in every method, and no signer.
    #[serde(skip)]
    pub(super) build: Option<Build>,
}

#[derive(Clone, Debug)]
pub(super) struct Build {
    pub certificate: Vec<u8>,
    pub target_sdk: u32,
    pub needs_splits: bool,
    pub probed: crate::device::coverage::Target,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Screen {
    /// What effects call it by, if it shares its window, as a dialog does.
    pub name: Option<String>,
    pub window: String,
    pub exported: Option<bool>,
    /// The actions of the implicit intents that start it.
    pub actions: Vec<String>,
    pub open: Vec<Effect>,
    /// When the back key returns to it.
    pub resume: Vec<Effect>,
    pub rotate: Vec<Effect>,
    /// When an effect closes the screen above it.
    pub result: Vec<Effect>,
    pub widgets: Vec<Widget>,
    /// By the key's name, in lower case and without `KEYCODE_`.
    pub keys: BTreeMap<String, Vec<Effect>>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Widget {
    pub id: String,
    pub text: String,
    pub description: String,
    pub class: String,
    /// The id or the class of the list that it is a row of.
    pub within: String,
    /// Its place in that list.
    pub position: u16,
    /// It shows only while these hold.
    pub requires: Vec<String>,
    /// It shows only while the options menu is open.
    pub in_menu: bool,
    pub click: Vec<Effect>,
    pub long_click: Vec<Effect>,
    pub swipe: Vec<Effect>,
    #[serde(rename = "type")]
    pub typing: Vec<Effect>,
}

/// A service, a receiver or a provider.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Component {
    /// As `package/class`, or a provider's authority. A receiver that is registered in code needs none.
    pub name: String,
    pub exported: Option<bool>,
    pub actions: Vec<String>,
    pub does: Vec<Effect>,
    pub stop: Vec<Effect>,
}

/// One thing that an event may do. Of an event's effects, the first whose requirements hold takes place.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Effect {
    /// Flags that must be set, or with `!` clear.
    pub requires: Vec<String>,
    pub sets: Vec<String>,
    pub clears: Vec<String>,
    /// The descriptors of the methods that run.
    pub runs: Vec<String>,
    /// Whether the current screen closes.
    pub finish: bool,
    /// The name or the window of the screen that opens.
    pub to: Option<String>,
    /// The exception that the last of the methods throws.
    pub crash: Option<String>,
    /// Whether the last of the methods never returns.
    pub freeze: bool,
    /// The name of the process that crashes or freezes, if that is not the package.
    pub process: Option<String>,
}

impl App {
    /// Reads an app's description in JSON, or models an APK.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::read_mapped(path, None)
    }

    /// As [`read`](Self::read), with R8's mapping file for an APK.
    pub fn read_mapped(path: &Path, mapping: Option<&Path>) -> Result<Self, Error> {
        if !path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json")) {
            return Self::of_apk(path, mapping);
        }
        let read = || -> io::Result<Self> {
            serde_json::from_str::<Self>(&crate::files::read_text(path)?)?.checked().map_err(invalid)
        };
        read().map_err(Error::at(path))
    }

    fn checked(mut self) -> Result<Self, String> {
        if self.format > FORMAT {
            return Err(format!(
                "app format {} is newer than this program, which reads {FORMAT}",
                self.format
            ));
        }
        for screen in &mut self.screens {
            if !screen.window.contains('/') {
                return Err(format!("`{}` is not a window such as {}/.Main", screen.window, self.package));
            }
            screen.window = full_window(&screen.window);
        }
        for component in self.services.iter_mut().chain(&mut self.receivers) {
            component.name = full_window(&component.name);
        }
        let components = [&self.services, &self.receivers, &self.providers].into_iter().flatten();
        let components = components.flat_map(|component| component.does.iter().chain(&component.stop));
        let effects = self.screens.iter().flat_map(Screen::effects).chain(components).chain(&self.start);
        let nowhere =
            effects.filter_map(|effect| effect.to.as_ref()).unique().find(|to| self.screen(to).is_none());
        match nowhere {
            Some(to) => Err(format!("an effect leads to `{to}`, which is no screen's name or window")),
            None => Ok(self),
        }
    }

    /// The screen of this name, or else the first with this window.
    pub(super) fn screen(&self, name: &str) -> Option<usize> {
        let window = full_window(name);
        let named = self.screens.iter().position(|screen| screen.name.as_deref() == Some(name));
        named.or_else(|| self.screens.iter().position(|screen| screen.window == window))
    }

    pub(super) fn is_probed(&self, method: &str) -> bool {
        self.build.as_ref().is_none_or(|build| build.probed.find(method).is_some())
    }
}

impl Screen {
    fn effects(&self) -> impl Iterator<Item = &Effect> {
        let widgets = self
            .widgets
            .iter()
            .flat_map(|widget| [&widget.click, &widget.long_click, &widget.swipe, &widget.typing]);
        widgets
            .chain(self.keys.values())
            .chain([&self.open, &self.resume, &self.rotate, &self.result])
            .flatten()
    }
}
