//! What is known of a device: the file that `--device` reads.

use std::{collections::BTreeMap, path::Path};

use serde::{Deserialize, Deserializer, Serialize, de};

use super::{Error, files::read_text};

/// The version of the stored form of a profile.
const FORMAT: u32 = 1;

/// The facts about a device that page objects and version guards depend on. Each may be left out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, expecting = "a device profile: an object with keys such as `android` and `model`")]
pub struct DeviceProfile {
    /// The version of the stored form.
    pub format: Format,
    /// The serial by which adb knows the device.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub serial: Option<String>,
    /// The Android release, such as `9` or `8.1.0`.
    #[serde(alias = "android_version", deserialize_with = "scalar", skip_serializing_if = "Option::is_none")]
    pub android: Option<String>,
    /// The API level.
    #[serde(
        alias = "api",
        alias = "api_level",
        deserialize_with = "level",
        skip_serializing_if = "Option::is_none"
    )]
    pub sdk: Option<u32>,
    /// The model.
    #[serde(alias = "device_model", deserialize_with = "scalar", skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The carrier.
    #[serde(deserialize_with = "scalar", skip_serializing_if = "Option::is_none")]
    pub carrier: Option<String>,
    /// The region, such as `BR`.
    #[serde(deserialize_with = "scalar", skip_serializing_if = "Option::is_none")]
    pub region: Option<String>,
    /// The version name of each installed app, by package.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub apps: BTreeMap<String, String>,
    /// The version name of any app that `apps` does not list.
    #[serde(alias = "app_version", alias = "apk_version")]
    #[serde(deserialize_with = "scalar", skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// Further facts, which page objects' metadata of the same name is matched against.
    #[serde(flatten)]
    pub other: BTreeMap<String, serde_json::Value>,
}

/// Marks a profile with the version of its stored form.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub struct Format;

impl TryFrom<u32> for Format {
    type Error = String;

    fn try_from(format: u32) -> Result<Self, String> {
        if format > FORMAT {
            return Err(format!("profile format {format} is newer than this program, which reads {FORMAT}"));
        }
        Ok(Self)
    }
}

impl From<Format> for u32 {
    fn from(_: Format) -> Self {
        FORMAT
    }
}

/// Each Android release, after the API level that it brought.
const RELEASES: [(u32, &str); 17] = [
    (19, "4.4"),
    (21, "5.0"),
    (22, "5.1"),
    (23, "6"),
    (24, "7.0"),
    (25, "7.1"),
    (26, "8.0"),
    (27, "8.1"),
    (28, "9"),
    (29, "10"),
    (30, "11"),
    (31, "12"),
    (32, "12.1"),
    (33, "13"),
    (34, "14"),
    (35, "15"),
    (36, "16"),
];

impl DeviceProfile {
    /// Reads a profile, or a list that holds just one.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let json = read_text(path)?;
        let profile = if json.trim_start().starts_with('[') {
            serde_json::from_str(&json).and_then(|profiles: Vec<Self>| {
                match <[Self; 1]>::try_from(profiles) {
                    Ok([only]) => Ok(only),
                    Err(all) => {
                        Err(de::Error::custom(format!("{} device profiles, where one is needed", all.len())))
                    }
                }
            })
        } else {
            serde_json::from_str(&json)
        };
        profile.map_err(|error| Error::malformed(path, &error))
    }

    /// The API level: `sdk`, or else the one that the Android release brought.
    pub fn api_level(&self) -> Option<u32> {
        let release = || {
            let android = format!("{}.0.", self.android.as_ref()?);
            RELEASES.iter().rev().find(|(_, release)| android.starts_with(&format!("{release}.")))
        };
        self.sdk.or_else(|| Some(release()?.0))
    }

    /// The Android release: `android`, or else the one that brought the API level.
    pub fn release(&self) -> Option<&str> {
        let of_level = || Some(RELEASES.iter().find(|&&(level, _)| Some(level) == self.sdk)?.1);
        self.android.as_deref().or_else(of_level)
    }
}

/// Reads a string, or a number that a person typed without quotes.
fn scalar<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    match serde_json::Value::deserialize(deserializer)? {
        serde_json::Value::Null => Ok(None),
        serde_json::Value::String(text) => Ok(Some(text)),
        serde_json::Value::Number(number) => Ok(Some(number.to_string())),
        other => Err(de::Error::custom(format!("expected a string or a number, not {other}"))),
    }
}

/// Reads a whole number, which `getprop` gives as a string.
fn level<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u32>, D::Error> {
    let parse = |text: String| {
        text.trim().parse().map_err(|_| de::Error::custom(format!("`{text}` is no API level")))
    };
    scalar(deserializer)?.map(parse).transpose()
}
