//! `am`: activities, services and broadcasts, with the refusals that the shell meets on a real device.

use std::sync::Arc;

use itertools::Itertools;

use super::{
    Condition,
    app::{App, Component},
    phone::{Phone, State},
    shell::{Answer, Words},
};
use crate::{android::is_protected, scenario::full_window};

/// The fields of an intent that choose its recipients.
#[derive(Default)]
pub struct Intent<'a> {
    pub component: Option<String>,
    pub action: Option<&'a str>,
    pub package: Option<&'a str>,
}

impl Intent<'_> {
    fn reaches(&self, app: &App, name: &str, actions: &[String]) -> bool {
        match &self.component {
            Some(component) => component == name,
            None => {
                self.package.is_none_or(|package| package == app.package)
                    && actions.iter().any(|action| Some(action.as_str()) == self.action)
            }
        }
    }

    fn describe(&self) -> String {
        let parts = [("act", self.action), ("pkg", self.package), ("cmp", self.component.as_deref())];
        let parts: String =
            parts.iter().filter_map(|(name, value)| Some(format!(" {name}={}", (*value)?))).collect();
        format!("Intent {{{parts} }}")
    }
}

pub fn am(phone: &Phone, verb: &str, mut words: Words) -> Answer {
    let state = &mut *phone.state();
    if let "force-stop" | "kill" = verb {
        state.stop(words.0.last().unwrap_or(&""));
        return Ok(String::new());
    }
    let [component, action, package] = ["-n", "-a", "-p"].map(|option| words.value(option));
    let is_bare = |word: &&str| action.is_none() && word.contains('/') && !word.contains(':');
    let component = component.or(words.0.last().copied().filter(is_bare)).map(full_window);
    let (intent, is_root) = (Intent { component, action, package }, phone.condition == Condition::Rooted);
    let described = intent.describe();
    match verb {
        "start" | "start-activity" => start(state, &intent, words, is_root),
        "startservice" | "start-service" | "start-foreground-service" | "stopservice" => {
            let said = format!("Starting service: {described}\n");
            let found = state.components(&intent, |app| &app.services);
            let (app, service) =
                found.first().ok_or(format!("{said}Error: Not found; no service started.\n"))?;
            if service.exported == Some(false) && !is_root {
                return Err(format!("{said}Error: Requires permission not exported from uid 10100\n"));
            }
            if verb == "stopservice" {
                // Android's command fails even when it has stopped the service.
                state.perform(app, &service.stop);
                return Err("Service stopped\n".into());
            }
            state.perform(app, &service.does);
            Ok(said)
        }
        "broadcast" => {
            let said = format!("Broadcasting: {described}\n");
            if let Some(action) = action.filter(|action| is_protected(action) && !is_root) {
                return Err(said
                    + &denial(
                        verb,
                        &format!("not allowed to send broadcast {action} from pid=1, uid=2000"),
                    ));
            }
            // Android skips an unexported receiver without reporting an error.
            state.broadcast(&intent, is_root);
            Ok(said + "Broadcast completed: result=0\n")
        }
        _ => Err(format!("Unknown command: {verb}\n")),
    }
}

/// `cmd statusbar click-tile COMPONENT`. A tile is a service, and a click on it the action that its filter has.
pub fn click_tile(phone: &Phone, tile: &str) -> Answer {
    let (state, action) = (&mut *phone.state(), Some("android.service.quicksettings.action.QS_TILE"));
    let intent = Intent { component: Some(full_window(tile)), action, package: None };
    for (app, service) in state.components(&intent, |app| &app.services) {
        state.perform(&app, &service.does);
    }
    Ok(String::new())
}

/// `content VERB --uri content://AUTHORITY`. A provider's actions are the verbs.
pub fn content(phone: &Phone, verb: &str, mut words: Words) -> Answer {
    let state = &mut *phone.state();
    let authority = words.value("--uri").and_then(|uri| uri.split('/').nth(2)).unwrap_or_default();
    let intent = Intent { component: Some(authority.to_owned()), action: Some(verb), package: None };
    let found = state.components(&intent, |app| &app.providers);
    let (app, provider) = found.first().ok_or(format!("Error while accessing provider:{authority}\n"))?;
    if provider.exported == Some(false) && phone.condition != Condition::Rooted {
        return Err(denial(verb, "opening provider that is not exported from UID 10100"));
    }
    state.perform(app, &provider.does);
    Ok(String::new())
}

fn start(state: &mut State, intent: &Intent, mut words: Words, is_root: bool) -> Answer {
    let said = format!("Starting: {}\n", intent.describe());
    let is_launch = intent.action == Some("android.intent.action.MAIN");
    let found = state.apps.values().map(|installed| &installed.app).find_map(|app| {
        let screen =
            app.screens.iter().position(|screen| intent.reaches(app, &screen.window, &screen.actions));
        let launcher =
            (is_launch && intent.package == Some(&app.package) && !app.screens.is_empty()).then_some(0);
        Some((app.clone(), screen.or(launcher)?))
    });
    // Since Android 13, an app that targets it gets no intent whose action its filters lack.
    let found = found.filter(|(app, screen)| {
        let actions = &app.screens[*screen].actions;
        let is_exempt =
            is_root || actions.is_empty() || app.build.as_ref().is_some_and(|build| build.target_sdk < 33);
        is_exempt
            || is_launch && *screen == 0
            || intent.action.is_none_or(|action| actions.iter().any(|it| it == action))
    });
    let Some((app, screen)) = found else {
        return Err(match &intent.component {
            Some(name) => format!("{said}Error type 3\nError: Activity class {{{name}}} does not exist.\n"),
            None => format!("{said}Error: Activity not started, unable to resolve {}\n", intent.describe()),
        });
    };
    if app.screens[screen].exported == Some(false) && !is_root {
        let why =
            format!("starting {} from null (pid=1, uid=2000) not exported from uid 10100", intent.describe());
        return Err(said + &denial("start", &why));
    }
    if words.flag("-S") {
        state.stop(&app.package);
    }
    if words.flag("--activity-clear-task") {
        state.stack.clear();
        state.hidden.clear();
    }
    if is_launch && screen == 0 {
        state.launch(&app, screen)
    } else {
        state.open(&app, screen)
    }
    Ok(if words.flag("-W") {
        format!("{said}Status: ok\nActivity: {}\nComplete\n", state.window())
    } else {
        said
    })
}

fn denial(verb: &str, why: &str) -> String {
    format!(
        "\nException occurred while executing '{verb}':\njava.lang.SecurityException: Permission Denial: {why}\n"
    )
}

impl State {
    /// Delivers a broadcast. Only the system's reach unexported receivers.
    pub fn broadcast(&mut self, intent: &Intent, is_system: bool) {
        for (app, receiver) in self.components(intent, |app| &app.receivers) {
            if is_system || receiver.exported != Some(false) {
                self.perform(&app, &receiver.does);
            }
        }
    }

    /// The components that an intent is for. Where several describe one class, those for its action win.
    fn components(&self, intent: &Intent, of_kind: fn(&App) -> &[Component]) -> Vec<(Arc<App>, Component)> {
        let apps = self.apps.values().map(|installed| &installed.app);
        let all = apps.flat_map(|app| of_kind(app).iter().map(move |component| (app, component)));
        let reached = all.filter(|(app, component)| intent.reaches(app, &component.name, &component.actions));
        let fit = |Component { actions, .. }: &Component| {
            (actions.iter().any(|action| Some(action.as_str()) == intent.action), actions.is_empty())
        };
        let best = reached.max_set_by_key(|(_, component)| fit(component));
        best.into_iter().map(|(app, component)| (app.clone(), component.clone())).collect()
    }
}
