//! `pm`: installing, clearing and removing apps, with Android's refusals.

use std::{io::Write, sync::Arc};

use super::{
    App, Condition,
    phone::{Installed, Phone},
    shell::{Answer, Words},
};

const SUCCESS: &str = "Success\n";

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
            install(phone, &apk)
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
        ("grant" | "revoke", _) => Ok(String::new()),
        _ => Err(format!("Unknown command: {verb}\n")),
    }
}

/// Installs an APK. If the app was described by hand, that description stays, with this build's probes.
pub fn install(phone: &Phone, apk: &[u8]) -> Answer {
    if phone.condition == Condition::Full {
        return Err("Failure [INSTALL_FAILED_INSUFFICIENT_STORAGE]\n".into());
    }
    let has_player = phone.state().player.is_some();
    let read = || -> Result<_, Box<dyn std::error::Error>> {
        let mut file = tempfile::NamedTempFile::new()?;
        file.write_all(apk)?;
        Ok((if has_player { App::unmodelled(file.path()) } else { App::of_apk(file.path()) }?, file))
    };
    let (app, file) = read().map_err(|error| format!("Failure [INSTALL_PARSE_FAILED_NOT_APK: {error}]\n"))?;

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
