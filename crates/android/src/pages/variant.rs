//! Choosing among page objects of one name, by their metadata and the device.

use std::cmp::{Ordering, Reverse};

use crate::scenario::DeviceProfile;

/// The keywords of `@page_object`, each with the values that it allows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Metadata(Vec<(String, Vec<String>)>);

/// How well a variant fits. The greatest wins.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fit {
    /// How many of its keywords the device is known to meet.
    met: usize,
    /// How many the device says nothing about.
    open: Reverse<usize>,
    /// How narrowly they are met: one value beats a list, and a list beats a range.
    narrowness: usize,
    /// Its versions, so that the newest wins when nothing else tells.
    versions: Vec<Vec<u64>>,
}

impl Metadata {
    pub fn new(keywords: impl Iterator<Item = (String, Vec<String>)>) -> Self {
        let mut facts: Vec<_> = keywords.map(|(key, values)| (canonical(&key), values)).collect();
        facts.retain(|(_, values)| !values.is_empty());
        facts.sort();
        Self(facts)
    }

    /// How well it fits a device, if at all. `package` is the app that the page belongs to.
    pub fn fit(&self, device: Option<&DeviceProfile>, package: Option<&str>) -> Option<Fit> {
        let mut fit = Fit { met: 0, open: Reverse(0), narrowness: 0, versions: Vec::new() };
        for (key, allowed) in &self.0 {
            let (bound, key) = match key.split_once('_') {
                Some(("min", key)) => (">=", key),
                Some(("max", key)) => ("<=", key),
                _ => ("", key.as_str()),
            };
            let is_version = matches!(key, "version" | "android" | "sdk");
            if is_version {
                fit.versions.extend(allowed.iter().map(|version| numbers(version)).max());
            }
            let Some(fact) = device.and_then(|device| fact(device, key, package)) else {
                fit.open.0 += 1;
                continue;
            };
            let narrowness = |value: &String| match is_version {
                true => version_narrowness(&format!("{bound}{value}"), &fact),
                false => (value.trim().to_lowercase() == fact.trim().to_lowercase()).then_some(2),
            };
            fit.narrowness +=
                2 * allowed.iter().filter_map(narrowness).max()? + usize::from(allowed.len() == 1);
            fit.met += 1;
        }
        Some(fit)
    }
}

fn canonical(key: &str) -> String {
    match key.trim().to_lowercase().replace([' ', '-'], "_").as_str() {
        "app_version" | "apk_version" => "version".into(),
        "android_version" | "os_version" => "android".into(),
        "api" | "api_level" => "sdk".into(),
        "device_model" | "device" | "models" => "model".into(),
        "carriers" => "carrier".into(),
        "regions" => "region".into(),
        key => match key.split_once('_') {
            Some((bound @ ("min" | "max"), key)) => format!("{bound}_{}", canonical(key)),
            _ => key.into(),
        },
    }
}

fn fact(device: &DeviceProfile, key: &str, package: Option<&str>) -> Option<String> {
    let known = match key {
        "version" => {
            package.and_then(|package| device.apps.get(package)).or(device.version.as_ref()).cloned()
        }
        "android" => device.release().map(String::from),
        "sdk" => device.api_level().map(|level| level.to_string()),
        "model" => device.model.clone(),
        "carrier" => device.carrier.clone(),
        "region" => device.region.clone(),
        _ => None,
    };
    // A profile may spell a key in any way that metadata may.
    known.or_else(|| {
        let (_, value) =
            device.other.iter().find(|(other, value)| canonical(other) == key && !value.is_null())?;
        Some(value.as_str().map_or_else(|| value.to_string(), String::from))
    })
}

/// How narrowly a version meets `1.2`, `1.*`, `9+`, `!=10` or `>=9,<12`, if it does. `1.2` takes in `1.2.5`.
fn version_narrowness(wanted: &str, version: &str) -> Option<usize> {
    let actual = numbers(version);
    let clause = |clause: &str| {
        let wanted = numbers(clause);
        let padded = actual.iter().copied().chain(std::iter::repeat(0)).take(wanted.len());
        let order = padded.cmp(wanted.iter().copied());
        let holds = match clause.split(|c| !"<>=!".contains(c)).next().unwrap_or_default() {
            _ if clause == "*" => true,
            _ if wanted.is_empty() => clause.eq_ignore_ascii_case(version),
            ">=" => order.is_ge(),
            "<=" => order.is_le(),
            ">" => order.is_gt(),
            "<" => order.is_lt(),
            "!=" => order.is_ne(),
            _ if clause.ends_with('+') => order.is_ge(),
            _ => return (order == Ordering::Equal).then_some(2 + wanted.len()),
        };
        holds.then_some(1)
    };
    wanted.split(',').map(|part| clause(part.trim())).sum()
}

/// The numbers of a version, up to any suffix such as `-beta1`.
fn numbers(version: &str) -> Vec<u64> {
    let from_digit = version.trim_start_matches(|c: char| !c.is_ascii_digit());
    let dotted = from_digit.split(|c: char| !c.is_ascii_digit() && c != '.').next().unwrap_or_default();
    dotted.split('.').map_while(|number| number.parse().ok()).collect()
}
