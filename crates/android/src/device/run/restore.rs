//! Putting a device's settings back as they were before the run.
//!
//! The values are noted in a setting of the device itself. If the run is killed, the next one finds the note,
//! whichever folder or computer it starts from.

use itertools::Itertools;

use crate::device::{Error, adb::Device};

const NOTE: [&str; 2] = ["global", "aeting_saved_settings"];

/// The note of `undo.py`, which is there while an action on the device has not been undone.
const RUNTIME_NOTE: [&str; 2] = ["global", "aeting_changed_flags"];

/// What `settings get` prints for a setting that has no value.
const UNSET: &str = "null";

/// The settings that tests and their triggers change, each by its namespace and key. A radio has a command too, which
/// takes `enable` or `disable`, since writing its setting does not switch it.
const SETTINGS: [([&str; 2], &[&str]); 8] = [
    // Aeroplane mode comes first, as it switches the other radios.
    (["global", "airplane_mode_on"], &["cmd", "connectivity", "airplane-mode"]),
    (["global", "wifi_on"], &["svc", "wifi"]),
    (["global", "bluetooth_on"], &["svc", "bluetooth"]),
    (["global", "mobile_data"], &["svc", "data"]),
    (["global", "low_power"], &[]),
    (["secure", "location_mode"], &[]),
    (["system", "accelerometer_rotation"], &[]),
    (["system", "user_rotation"], &[]),
];

/// A key that is no real setting. It records whether `dumpsys battery` has overridden the battery's state.
const BATTERY: &str = "real_battery";

/// Notes the settings, after putting back any that an earlier run left changed. It returns the keys of those.
pub fn save(device: &Device) -> Result<Vec<&'static str>, Error> {
    // If an earlier run or test left its note, the present values are that run's and not the user's.
    if let Some(note) = get(device, NOTE)? {
        return put_back(device, &note);
    }
    if get(device, RUNTIME_NOTE)?.is_none() {
        let mut pairs = vec![format!("{BATTERY}={}", u8::from(is_battery_real(device)?))];
        for (setting, _) in SETTINGS {
            pairs.push(format!("{}={}", setting[1], get(device, setting)?.as_deref().unwrap_or(UNSET)));
        }
        device.shell(&["settings", "put", NOTE[0], NOTE[1], &pairs.join(",")])?;
    }
    Ok(Vec::new())
}

/// Puts the noted settings back and removes the note. It returns the keys of those that had changed.
pub fn restore(device: &Device) -> Result<Vec<&'static str>, Error> {
    let Some(note) = get(device, NOTE)? else { return Ok(Vec::new()) };
    let changed = put_back(device, &note)?;
    device.shell(&["settings", "delete", NOTE[0], NOTE[1]]).map(|_| changed)
}

fn put_back(device: &Device, note: &str) -> Result<Vec<&'static str>, Error> {
    let pairs = note.split(',').filter_map(|pair| pair.split_once('=')).collect_vec();
    let noted = |key| pairs.iter().find(|pair| pair.0 == key).map(|pair| pair.1);
    let mut changed = Vec::new();
    for ([space, key], switch) in SETTINGS {
        let present = get(device, [space, key])?;
        let Some(value) = noted(key).filter(|&value| value != present.as_deref().unwrap_or(UNSET)) else {
            continue;
        };
        device.shell(&match (switch, value) {
            ([], UNSET) => vec!["settings", "delete", space, key],
            ([], _) => vec!["settings", "put", space, key, value],
            (_, UNSET) => continue,
            // Wi-Fi is 3 while aeroplane mode holds it off.
            (_, "0" | "3") => [switch, &["disable"]].concat(),
            _ => [switch, &["enable"]].concat(),
        })?;
        changed.push(key);
    }
    if noted(BATTERY) == Some("1") && !is_battery_real(device)? {
        device.shell(&["dumpsys", "battery", "reset"])?;
        changed.push("battery");
    }
    Ok(changed)
}

fn get(device: &Device, [space, key]: [&str; 2]) -> Result<Option<String>, Error> {
    let value = device.shell(&["settings", "get", space, key])?.trim().to_owned();
    // A value has no spaces, and an error message has.
    Ok(Some(value)
        .filter(|value| !value.is_empty() && value != UNSET && !value.contains(char::is_whitespace)))
}

fn is_battery_real(device: &Device) -> Result<bool, Error> {
    Ok(!device.shell(&["dumpsys", "battery"])?.contains("UPDATES STOPPED"))
}
