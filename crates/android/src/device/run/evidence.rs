//! The screenshot and the view hierarchy of a failure.
//!
//! A generated test goes on to Monkey after its last step, so the runtime takes both at that step: the picture into a
//! file on the device, and the hierarchy into one here. For any other test they are taken when it has ended.

use std::{env, fs, path::PathBuf};

use tempfile::TempDir;

use super::secrets::Secrets;
use crate::device::{Error, adb::Device};

/// `device.py` writes to this file too.
const SCREENSHOT: &str = "/data/local/tmp/aeting.png";

const DUMP: &str = "/data/local/tmp/aeting.xml";

/// What one test leaves behind.
pub struct Evidence(TempDir);

impl Evidence {
    pub fn new() -> Result<Self, Error> {
        tempfile::tempdir().map(Self).map_err(Error::at(&env::temp_dir()))
    }

    /// Where the runtime is to write the hierarchy.
    pub fn hierarchy(&self) -> PathBuf {
        self.0.path().join("hierarchy.xml")
    }

    /// The files that could be had, each with the ending of its name, if they are `wanted`. None stays on the device.
    pub fn collect(&self, device: &Device, secrets: &Secrets, wanted: bool) -> Vec<(&'static str, Vec<u8>)> {
        let taken = fs::read(self.hierarchy()).ok();
        let has_files = wanted || taken.is_some();
        let files = if wanted { read(device, taken, secrets) } else { Vec::new() };
        if has_files {
            let _ = device.shell(&["rm", "-f", SCREENSHOT, DUMP]);
        }
        files
    }
}

fn read(device: &Device, taken: Option<Vec<u8>>, secrets: &Secrets) -> Vec<(&'static str, Vec<u8>)> {
    let hierarchy = taken.or_else(|| {
        device.shell(&["screencap", "-p", SCREENSHOT]).ok()?;
        device.shell(&["uiautomator", "dump", DUMP]).and_then(|_| device.pull(DUMP)).ok()
    });
    let hierarchy = hierarchy.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let redacted = hierarchy.as_deref().map(|text| secrets.redact(text));
    // A picture cannot be masked, so it is kept only if the hierarchy shows that no secret is on the screen.
    let is_harmless = secrets.is_empty() || hierarchy.is_some() && redacted == hierarchy;
    let screenshot = is_harmless.then(|| device.pull(SCREENSHOT).ok()).flatten();
    let files = [("png", screenshot), ("xml", redacted.map(String::into_bytes))];
    files.into_iter().filter_map(|(ending, bytes)| Some((ending, bytes?))).collect()
}
