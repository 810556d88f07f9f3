//! Installing an APK, without losing the app's data unless that is allowed.

use std::{path::Path, time::Duration};

use super::Device;
use crate::device::Error;

const STAGED: &str = "/data/local/tmp/aeting.apk";

/// A large app takes minutes to copy and compile.
const TIME_LIMIT: Duration = Duration::from_secs(900);

/// The refusals that uninstalling overcomes, and what each means.
const CONFLICTS: [(&str, &str); 3] = [
    ("INSTALL_FAILED_UPDATE_INCOMPATIBLE", "is signed with another key"),
    ("INSTALL_PARSE_FAILED_INCONSISTENT_CERTIFICATES", "is signed with another key"),
    ("INSTALL_FAILED_VERSION_DOWNGRADE", "is a later version"),
];

impl Device {
    /// Installs `apk` over `package`, keeping its data. Where Android refuses that because of the key or the
    /// version, and only if `may_uninstall`, the app and its data are removed first.
    pub fn install(&self, apk: &Path, package: &str, may_uninstall: bool) -> Result<(), Error> {
        let mut file = crate::files::open(apk).map_err(Error::at(apk))?;
        self.request(TIME_LIMIT, move |client| client.push(&mut file, STAGED))?;
        let installed = self.install_staged(package, may_uninstall);
        installed.and(self.shell(&["rm", "-f", STAGED]).map(drop))
    }

    /// Fails unless `package` is installed.
    pub fn require(&self, package: &str) -> Result<(), Error> {
        match self.shell(&["pm", "path", package])?.contains("package:") {
            true => Ok(()),
            false => Err(self.refused(format!("{package} is not installed"))),
        }
    }

    /// Erases the data of `package`.
    pub(in crate::device) fn clear(&self, package: &str) -> Result<(), Error> {
        let answer = self.package_manager(&["pm", "clear", package])?;
        answer.map_err(|why| self.refused(format!("the data of {package} could not be cleared: {why}")))
    }

    fn install_staged(&self, package: &str, may_uninstall: bool) -> Result<(), Error> {
        // `-t` admits the test-only builds that Android Studio makes.
        let Err(why) = self.package_manager(&["pm", "install", "-r", "-t", STAGED])? else { return Ok(()) };
        match CONFLICTS.iter().find(|(code, _)| why.contains(code)) {
            None => Err(self.refused(format!("the install failed: {why}"))),
            Some((code, meaning)) if !may_uninstall => Err(self.refused(format!(
                "the installed {package} {meaning} ({code}). Give --reinstall to uninstall it first, \
                 which erases its data"
            ))),
            Some(_) => {
                let answer = self.package_manager(&["pm", "uninstall", package])?;
                answer.map_err(|why| self.refused(format!("{package} could not be uninstalled: {why}")))?;
                self.install_staged(package, false)
            }
        }
    }

    /// Runs `pm` and reads the result from its output, because before Android 7 its exit status does not show a
    /// failure.
    fn package_manager(&self, words: &[&str]) -> Result<Result<(), String>, Error> {
        let output = self.shell_within(TIME_LIMIT, words)?;
        let succeeded = output.lines().any(|line| line.trim() == "Success");
        Ok(if succeeded { Ok(()) } else { Err(output.trim().to_owned()) })
    }
}
