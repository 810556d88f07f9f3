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

    /// Ends the processes of `package`.
    pub(in crate::device) fn stop(&self, package: &str) -> Result<(), Error> {
        self.shell(&["am", "force-stop", package]).map(drop)
    }

    /// Erases the data of `package`.
    pub(in crate::device) fn clear(&self, package: &str) -> Result<(), Error> {
        let answer = self.package_manager(&["pm", "clear", package])?;
        answer.map_err(|why| self.refused(format!("the data of {package} could not be cleared: {why}")))
    }

    /// Grants `package` the runtime permissions that it asks for and lacks.
    pub(in crate::device) fn grant_permissions(&self, package: &str) -> Result<(), Error> {
        let dump = self.shell(&["dumpsys", "package", package])?;
        let runtime = dump.split_once("runtime permissions:").unwrap_or_default().1;
        let mut lacking =
            runtime.lines().filter_map(|line| Some(line.trim().split_once(": granted=false")?.0));
        lacking.try_for_each(|permission| self.shell(&["pm", "grant", package, permission]).map(drop))
    }

    fn install_staged(&self, package: &str, may_uninstall: bool) -> Result<(), Error> {
        // `-t` admits the test-only builds that Android Studio makes.
        let install = |options: &[&str]| {
            self.package_manager(&[&["pm", "install", "-r", "-t"], options, &[STAGED]].concat())
        };
        let answer = match install(&[])? {
            // Android 14 refuses an app that targets an old version, and earlier ones refuse this option.
            Err(why) if why.contains("INSTALL_FAILED_DEPRECATED_SDK_VERSION") => {
                install(&["--bypass-low-target-sdk-block"])?
            }
            answer => answer,
        };
        let Err(why) = answer else { return Ok(()) };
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
