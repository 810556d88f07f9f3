//! Test scenarios, which the APK analysis writes and test generation reads, and the profile of the device
//! that both aim at.
//!
//! ```
//! use aeting::scenario::{self, Action};
//!
//! let json = r#"{"steps": [{"source": "a.b/.Main", "action": "pressKey", "key": "back"}]}"#;
//! let scenarios = scenario::parse(json)?;
//! assert_eq!(scenarios[0].steps[0].action, Action::PressKey { key: "back".into() });
//! # Ok::<(), serde_json::Error>(())
//! ```

mod files;
mod profile;
mod step;
mod widget;

use serde::{Deserialize, Serialize};

pub(crate) use files::read_text;
pub use files::{Error, Located, parse, read, to_json};
pub use profile::{DeviceProfile, Format};
pub use step::{Action, Extra, Intent, Step, full_window};
pub(crate) use widget::{END_DRAWER, Method, START_DRAWER};
pub use widget::{Gesture, Widget};

/// The version of the stored form of a scenario.
const VERSION: u32 = 1;

/// A chain of steps, of which the last exercises a change.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
#[non_exhaustive]
pub struct Scenario {
    /// A title for people.
    pub name: Option<String>,
    /// The steps, in order. A scenario that was read has at least one.
    pub steps: Vec<Step>,
    /// The methods that the scenario should cover, as descriptors such as `Lpkg/Class;->name(I)V`.
    pub covers: Vec<String>,
    /// Those of them that run only for some data, or that Android may not call.
    pub uncertain: Vec<String>,
    /// The edited resources, such as `layout/main`, and manifest entries that the scenario brings into use.
    pub shows: Vec<String>,
    /// Whether a step is refused to the adb shell of a device that is not rooted.
    pub needs_root: bool,
    /// The methods that the app calls which erase data or lock the device. No step sets them off, but
    /// Monkey could, so the scenario's tests leave it out unless the installed build is disarmed.
    pub destructive_calls: Vec<String>,
    /// Whether its test plays every step, and takes no route in place of the earlier ones.
    pub replay: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(expecting = "a scenario: an object with a list of `steps`")]
struct Stored {
    version: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    steps: Vec<Step>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    covers: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    uncertain: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    shows: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    needs_root: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    destructive_calls: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    replay: bool,
}

impl TryFrom<Stored> for Scenario {
    type Error = String;

    fn try_from(
        Stored { version, name, steps, covers, uncertain, shows, needs_root, destructive_calls, replay }: Stored,
    ) -> Result<Self, String> {
        if let Some(version) = version.filter(|&version| version > VERSION) {
            return Err(format!(
                "scenario format {version} is newer than this program, which reads {VERSION}"
            ));
        }
        if steps.is_empty() {
            return Err("a scenario needs at least one step".into());
        }
        Ok(Self { name, steps, covers, uncertain, shows, needs_root, destructive_calls, replay })
    }
}

impl From<Scenario> for Stored {
    fn from(
        Scenario { name, steps, covers, uncertain, shows, needs_root, destructive_calls, replay }: Scenario,
    ) -> Self {
        Self {
            version: Some(VERSION),
            name,
            steps,
            covers,
            uncertain,
            shows,
            needs_root,
            destructive_calls,
            replay,
        }
    }
}
