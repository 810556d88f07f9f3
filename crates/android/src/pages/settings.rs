//! `aeting.toml`: what the code of a suite cannot tell.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Map, Value};
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use super::{
    Locator,
    error::{Error, Fault, Text},
};
use crate::{
    files,
    route::Effects,
    text::{UNDECODABLE, Undecodable, decode_marking},
};

/// The name of the settings file, which lies in the folder of the page objects or just above it.
pub const SETTINGS: &str = "aeting.toml";

/// The version of its form.
pub(super) const VERSION: u32 = 1;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Settings {
    version: Option<Spanned<u32>>,
    pub package: Option<String>,
    pub entry: Option<Spanned<OneOrMore>>,
    pub fixture: Option<Spanned<String>>,
    pub fixture_file: Option<Spanned<PathBuf>>,
    pub root: Option<PathBuf>,
    pub exclude: Vec<PathBuf>,
    pub given: Vec<String>,
    pub popups: Vec<Locator>,
    pub pages: IndexMap<Spanned<String>, PageSettings>,
    pub links: Vec<Spanned<LinkSettings>>,
    pub device: Vec<Spanned<DeviceSettings>>,
}

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "expected a string, or a list of strings")]
pub(super) enum OneOrMore {
    One(String),
    More(Vec<String>),
}

impl OneOrMore {
    pub fn all(&self) -> &[String] {
        match self {
            Self::One(one) => std::slice::from_ref(one),
            Self::More(all) => all,
        }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct PageSettings {
    pub window: Option<OneOrMore>,
    pub takes_driver: Option<bool>,
    pub ignore: bool,
    pub widgets: IndexMap<Spanned<String>, WidgetSettings>,
}

/// Declares a table that also has `requires`, `sets` and `clears`. Flattening them in would let misspelt keys pass.
macro_rules! with_flags {
    ($name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty),* $(,)? }) => {
        #[derive(Debug, Deserialize)]
        #[serde(deny_unknown_fields)]
        pub(super) struct $name {
            $($(#[$attribute])* pub $field: $type,)*
            requires: Option<OneOrMore>,
            sets: Option<OneOrMore>,
            clears: Option<OneOrMore>,
        }

        impl $name {
            /// Its effects, unless it says nothing of flags.
            pub fn effects(&self) -> Result<Option<Effects>, String> {
                let lists = [&self.requires, &self.sets, &self.clears];
                let [requires, sets, clears] = lists.map(|list| list.as_ref().map_or(&[][..], OneOrMore::all));
                lists.iter().any(|list| list.is_some()).then(|| Effects::new(requires, sets, clears)).transpose()
            }
        }
    };
}

with_flags!(WidgetSettings {
    id: Option<String>,
    text: Option<String>,
    description: Option<String>,
});

with_flags!(LinkSettings {
    from: Spanned<String>,
    method: Spanned<String>,
    to: Option<Spanned<String>>,
    #[serde(default)]
    args: Vec<Value>,
    #[serde(default)]
    kwargs: Map<String, Value>,
    #[serde(default)]
    ignore: bool,
});

with_flags!(DeviceSettings { name: String, shell: OneOrMore });

/// Settings, with the text that they came from.
pub(super) struct SettingsFile {
    pub text: Text,
    pub settings: Settings,
}

impl SettingsFile {
    /// The settings of the page objects in a folder. There need be no file.
    pub fn find(folder: &Path) -> Result<Self, Error> {
        let near =
            [folder.join(SETTINGS), folder.join("..").join(SETTINGS)].into_iter().find(|file| file.exists());
        // The folder may be that of a whole test project, with the page objects in one of its own.
        let below = || {
            let entries =
                folder.read_dir().ok()?.flatten().filter(|it| it.file_type().is_ok_and(|it| it.is_dir()));
            entries.map(|entry| entry.path().join(SETTINGS)).filter(|file| file.exists()).exactly_one().ok()
        };
        match near.or_else(below) {
            Some(file) => {
                let bytes = files::read(&file).map_err(Error::unreadable(&file))?;
                Ok(Self::parse(Text::new(&file, decode_marking(&bytes)))?)
            }
            None => Ok(Self::none(folder)),
        }
    }

    pub fn none(folder: &Path) -> Self {
        Self { text: Text::new(&folder.join(SETTINGS), String::new()), settings: Settings::default() }
    }

    fn parse(text: Text) -> Result<Self, Fault> {
        if text.content.contains(UNDECODABLE)
            && let Some(start) = undecodable_in(DeTable::parse_recoverable(&text.content).0.get_ref())
        {
            let at = start + text.content[start..].find(UNDECODABLE).unwrap_or(0);
            return Err(text.fault(at, Undecodable::MESSAGE));
        }
        let settings: Settings = toml::from_str(&text.content)
            .map_err(|error| text.fault(error.span().map_or(0, |span| span.start), error.message()))?;
        let file = Self { text, settings };
        match &file.settings.version {
            Some(version) if *version.get_ref() > VERSION => Err(file.fault(
                version,
                format!("format {version} is newer than this program, which reads {VERSION}"),
            )),
            _ => Ok(file),
        }
    }

    /// A path that the file gives, which starts from its folder.
    pub fn path(&self, relative: &Path) -> PathBuf {
        self.text.file.with_file_name(relative)
    }

    pub fn fault<T>(&self, at: &Spanned<T>, message: impl Into<String>) -> Fault {
        self.text.fault(at.span().start, message)
    }
}

/// Where a key or a string starts that holds bytes which are not text. In a comment they do no harm.
fn undecodable_in(table: &DeTable<'_>) -> Option<usize> {
    fn within(value: &Spanned<DeValue<'_>>) -> Option<usize> {
        match value.get_ref() {
            DeValue::String(text) => text.contains(UNDECODABLE).then(|| value.span().start),
            DeValue::Array(items) => items.iter().find_map(within),
            DeValue::Table(table) => undecodable_in(table),
            _ => None,
        }
    }
    let entries = table.iter().filter_map(|(key, value)| {
        key.get_ref().contains(UNDECODABLE).then(|| key.span().start).or_else(|| within(value))
    });
    entries.min()
}
