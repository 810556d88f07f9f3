//! A device's profile, from its system properties and its list of packages.

use std::collections::BTreeMap;

use super::Device;
use crate::{device::Error, scenario::DeviceProfile};

impl Device {
    /// The facts that page objects and version guards depend on.
    pub fn profile(&self) -> Result<DeviceProfile, Error> {
        let apps = versions(&self.shell(&["dumpsys", "package", "packages"])?);
        Ok(DeviceProfile { serial: Some(self.serial.clone()), apps, ..facts(&self.shell(&["getprop"])?) })
    }

    /// Whether it may be somebody's phone: nothing shows it to be an emulator or another virtual device.
    pub fn is_physical(&self) -> Result<bool, Error> {
        let properties = self.shell(&["getprop"])?;
        Ok(!properties.lines().any(|line| VIRTUAL.iter().any(|start| line.starts_with(start))))
    }
}

/// How the lines of `getprop` begin on the SDK's emulator, Cuttlefish and Genymotion.
const VIRTUAL: [&str; 6] = [
    "[ro.kernel.qemu]: [1]",
    "[ro.boot.qemu]: [1]",
    "[ro.hardware]: [goldfish",
    "[ro.hardware]: [ranchu",
    "[ro.hardware]: [cutf_",
    "[ro.hardware]: [vbox86",
];

/// Reads lines such as `[ro.product.model]: [Pixel 8]`.
fn facts(properties: &str) -> DeviceProfile {
    let pairs =
        properties.lines().filter_map(|line| line.strip_prefix('[')?.strip_suffix(']')?.split_once("]: ["));
    let properties: BTreeMap<_, _> = pairs.filter(|&(_, value)| !matches!(value, "" | "unknown")).collect();
    let get = |name: &str| properties.get(name).copied();
    // A phone with two SIM slots has a value for each, which may be empty.
    let of_sim = |name| get(name)?.split(',').find(|value| !value.is_empty());
    let locale = get("persist.sys.locale").or(get("ro.product.locale"));
    let country = locale.and_then(|locale| locale.split('-').skip(1).find(|part| part.len() == 2));
    let other = [("manufacturer", get("ro.product.manufacturer")), ("locale", locale)];
    DeviceProfile {
        android: get("ro.build.version.release").map(String::from),
        sdk: get("ro.build.version.sdk").and_then(|level| level.parse().ok()),
        model: get("ro.product.model").map(String::from),
        carrier: of_sim("gsm.sim.operator.alpha").or(get("ro.carrier")).map(String::from),
        region: of_sim("gsm.sim.operator.iso-country").or(country).map(str::to_uppercase),
        other: other.into_iter().filter_map(|(name, value)| Some((name.into(), value?.into()))).collect(),
        ..DeviceProfile::default()
    }
}

/// Reads each package's version name. A system app that was updated is listed again later, as it first was.
fn versions(dump: &str) -> BTreeMap<String, String> {
    let (mut versions, mut package) = (BTreeMap::new(), None);
    for line in dump.lines().map(str::trim) {
        if let Some((name, _)) = line.strip_prefix("Package [").and_then(|rest| rest.split_once(']')) {
            package = Some(name);
        } else if let Some(version) = line.strip_prefix("versionName=").filter(|&version| version != "null")
            && let Some(name) = package.take()
        {
            versions.entry(name.to_owned()).or_insert_with(|| version.to_owned());
        }
    }
    versions
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sim_in_use_gives_carrier_and_region_and_else_the_build_does() {
        let build = "[ro.carrier]: [retbr]\n[ro.product.locale]: [zh-Hans-CN]\n";
        let with_sim = facts(&format!(
            "{build}[gsm.sim.operator.alpha]: [,Vivo]\n[gsm.sim.operator.iso-country]: [,br]"
        ));
        assert_eq!((with_sim.carrier.as_deref(), with_sim.region.as_deref()), (Some("Vivo"), Some("BR")));
        let without = facts(&format!("{build}[gsm.sim.operator.alpha]: [,]"));
        assert_eq!((without.carrier.as_deref(), without.region.as_deref()), (Some("retbr"), Some("CN")));
    }

    #[test]
    fn an_updated_system_app_has_its_current_version() {
        let dump = "Packages:\n  Package [a.b] (1):\n    versionName=2.0 beta\n  Package [c.d] (2):\n    \
                    versionName=null\nHidden system packages:\n  Package [a.b] (3):\n    versionName=1.0\n";
        assert_eq!(versions(dump), BTreeMap::from([("a.b".into(), "2.0 beta".into())]));
    }
}
