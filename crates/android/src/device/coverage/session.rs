//! Where and when tests ran.

use std::{fmt, time::SystemTime};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::device::{Error, adb::Device, simulator};

/// What every report says if a device was simulated.
const SIMULATED: &str = "The device was simulated. These figures do not show how the app behaves on a phone.";

/// One device's part in one command.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Session {
    /// The device's serial.
    pub serial: String,
    /// Its model.
    pub model: Option<String>,
    /// Its version of Android.
    pub android: Option<String>,
    /// Whether it is a [simulated](simulator) one.
    pub simulated: bool,
    /// The version of the app that it had installed.
    pub app_version: Option<String>,
    /// When the command began, in the form of RFC 3339.
    pub date: Option<String>,
}

impl Session {
    /// The session that begins now on a device.
    pub(in crate::device) fn begin(device: &Device, package: &str) -> Result<Self, Error> {
        let mut profile = device.profile()?;
        Ok(Self {
            serial: device.serial().into(),
            simulated: profile.other.get("manufacturer").is_some_and(|it| it == simulator::MANUFACTURER),
            app_version: profile.apps.remove(package),
            date: Some(humantime::format_rfc3339_seconds(SystemTime::now()).to_string()),
            model: profile.model,
            android: profile.android,
        })
    }

    /// All that is known of a device whose results were stored with no session.
    pub(in crate::device) fn of_serial(serial: &str) -> Self {
        Self { serial: serial.into(), simulated: serial.starts_with("simulated-"), ..Self::default() }
    }

    /// The warning that is due if any of these devices was simulated.
    pub(in crate::device) fn warning(sessions: &[Self]) -> Option<&'static str> {
        sessions.iter().any(|session| session.simulated).then_some(SIMULATED)
    }
}

impl fmt::Display for Session {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let facts = [
            ("", &self.model),
            ("Android ", &self.android),
            ("app version ", &self.app_version),
            ("", &self.date),
        ];
        let facts = facts.into_iter().filter_map(|(name, value)| Some(format!("{name}{}", value.as_ref()?)));
        write!(out, "{}", [self.serial.clone()].into_iter().chain(facts).format(", "))
    }
}
