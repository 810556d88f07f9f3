//! `pm`: installing, clearing and removing apps, with Android's refusals.

use std::{io::Write, sync::Arc};

use super::{
    App, Condition, appium,
    phone::{Installed, Phone},
    shell::{Answer, Words},
};

const SUCCESS: &str = "Success\n";

/// The option that admits an app which targets less than [`LEAST_TARGET`].
pub const BYPASS: &str = "--bypass-low-target-sdk-block";

const LEAST_TARGET: u32 = 23;

pub fn pm(phone: &Phone, verb: &str, words: Words) -> Answer {
    let subject = words.0.last().copied().unwrap_or_default();
    let mut state = phone.state();
    let app = state.apps.get(subject).map(|installed| installed.app.clone());
    match (verb, app) {
        ("install", _) => {
            let apk = state
                .files
                .get(subject)
                .cloned()
                .ok_or(format!("Error: Unable to open file: {subject}\n"))?;
            drop(state);
            install(phone, &apk, words.0.contains(&BYPASS))
        }
        ("list", _) if subject == "instrumentation" => {
            Ok(format!("instrumentation:{}\n", appium::INSTRUMENTATION))
        }
        ("list", _) => Ok(state.apps.keys().map(|package| format!("package:{package}\n")).collect()),
        ("path", Some(_)) => Ok(format!("package:/data/app/{subject}/base.apk\n")),
        ("path", None) => Err(String::new()),
        ("clear", Some(app)) => {
            state.stop(subject);
            state.apps.insert(subject.to_owned(), Installed::new(app));
            Ok(SUCCESS.into())
        }
        ("clear", None) => Err("Failed\n".into()),
        ("uninstall", Some(_)) => {
            state.stop(subject);
            state.apps.remove(subject);
            Ok(SUCCESS.into())
        }
        ("uninstall", None) => Err("Failure [DELETE_FAILED_INTERNAL_ERROR]\n".into()),
        ("resolve-activity", app) => Ok(app
            .as_ref()
            .and_then(|app| app.screens.first())
            .map_or("No activity found", |first| &first.window)
            .to_owned()
            + "\n"),
        ("grant" | "revoke", _) => {
            if let Some(installed) =
                words.0.iter().rev().nth(1).and_then(|&package| state.apps.get_mut(package))
            {
                _ = if verb == "grant" {
                    installed.flags.insert(subject.into())
                } else {
                    installed.flags.remove(subject)
                };
            }
            Ok(String::new())
        }
        _ => Err(format!("Unknown command: {verb}\n")),
    }
}

/// Installs an APK. If the app was described by hand, that description stays, with this build's probes.
pub fn install(phone: &Phone, apk: &[u8], admits_old: bool) -> Answer {
    if phone.condition == Condition::Full {
        return Err("Failure [INSTALL_FAILED_INSUFFICIENT_STORAGE]\n".into());
    }
    let mapping = phone.state().mapping.clone();
    let has_player = phone.state().player.is_some();
    let read = || -> Result<_, Box<dyn std::error::Error>> {
        let mut file = tempfile::NamedTempFile::new()?;
        file.write_all(apk)?;
        Ok((
            if has_player {
                App::unmodelled(file.path())
            } else {
                App::of_apk(file.path(), mapping.as_deref())
            }?,
            file,
        ))
    };
    let (app, file) = read().map_err(|error| format!("Failure [INSTALL_PARSE_FAILED_NOT_APK: {error}]\n"))?;
    match &app.build {
        Some(build) if build.needs_splits => {
            return Err(format!(
                "Failure [INSTALL_FAILED_MISSING_SPLIT: Missing split for {}]\n",
                app.package
            ));
        }
        Some(build) if build.target_sdk < LEAST_TARGET && !admits_old => {
            return Err(format!(
                "Failure [INSTALL_FAILED_DEPRECATED_SDK_VERSION: App package must target at least SDK version {LEAST_TARGET}, but found {}]\n",
                build.target_sdk
            ));
        }
        _ => {}
    }

    let (mut state, package) = (phone.state(), app.package.clone());
    let certificate = |app: &App| app.build.as_ref().map(|build| build.certificate.clone());
    let known = state.apps.get(&package).and_then(|installed| certificate(&installed.app));
    if known.is_some_and(|known| Some(known) != certificate(&app)) {
        return Err(format!(
            "Failure [INSTALL_FAILED_UPDATE_INCOMPATIBLE: Existing package {package} signatures do not match newer \
             version; ignoring!]\n"
        ));
    }
    state.ask(&serde_json::json!({ "install": file.path(), "package": package })).transpose()?;
    let Some(installed) = state.apps.get_mut(&package) else {
        state.apps.insert(package, Installed::new(Arc::new(app)));
        return Ok(SUCCESS.into());
    };
    installed.app = Arc::new(if installed.app.is_modelled {
        app
    } else {
        App { build: app.build, ..(*installed.app).clone() }
    });
    state.stop(&package);
    Ok(SUCCESS.into())
}
