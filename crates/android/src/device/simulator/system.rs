//! The system's switches, the broadcasts that they set off, and what it tells of itself.

use super::{
    API_LEVEL, Condition, MANUFACTURER,
    activities::Intent,
    phone::{Installed, Phone, State},
    screen::{HEIGHT, SHADE, WIDTH},
    shell::Answer,
    uiautomator,
};

/// Each flag, with the actions that are sent when it is set and when it is cleared.
#[rustfmt::skip]
const SWITCHES: [(&str, &str, &str); 11] = [
    ("wifi", "android.net.wifi.STATE_CHANGE", "android.net.wifi.STATE_CHANGE"),
    ("nfc", "android.nfc.action.ADAPTER_STATE_CHANGED", "android.nfc.action.ADAPTER_STATE_CHANGED"),
    ("location", "android.location.PROVIDERS_CHANGED", "android.location.PROVIDERS_CHANGED"),
    ("wifi", "android.net.wifi.WIFI_STATE_CHANGED", "android.net.wifi.WIFI_STATE_CHANGED"),
    ("wifi", "android.net.conn.CONNECTIVITY_CHANGE", "android.net.conn.CONNECTIVITY_CHANGE"),
    ("data", "android.net.conn.CONNECTIVITY_CHANGE", "android.net.conn.CONNECTIVITY_CHANGE"),
    ("bluetooth", "android.bluetooth.adapter.action.STATE_CHANGED", "android.bluetooth.adapter.action.STATE_CHANGED"),
    ("airplane", "android.intent.action.AIRPLANE_MODE", "android.intent.action.AIRPLANE_MODE"),
    ("charging", "android.intent.action.ACTION_POWER_CONNECTED", "android.intent.action.ACTION_POWER_DISCONNECTED"),
    ("battery_low", "android.intent.action.BATTERY_LOW", "android.intent.action.BATTERY_OKAY"),
    ("screen", "android.intent.action.SCREEN_ON", "android.intent.action.SCREEN_OFF"),
];

const BATTERY_CHANGED: &str = "android.intent.action.BATTERY_CHANGED";

/// What `screencap` gives: a PNG of one grey pixel.
const SCREENSHOT: &[u8] = b"\x89PNG\x0d\x0a\x1a\x0a\x00\x00\x00\x0dIHDR\x00\x00\x00\x01\x00\x00\x00\x01\x08\x00\x00\x00\x00\x3a\x7e\x9bU\x00\x00\x00\x0a\
    IDATx\x9cch\x00\x00\x00\x82\x00\x81w\xcdr\xb6\x00\x00\x00\x00IEND\xaeB\x60\x82";

impl State {
    /// Sets or clears one of the system's flags, and tells the apps if that is a change.
    pub fn switch(&mut self, flag: &str, is_on: bool) {
        self.is_locked |= flag == "screen" && !is_on;
        if if is_on { self.flags.insert(flag.to_owned()) } else { self.flags.remove(flag) } {
            for &(_, on, off) in SWITCHES.iter().filter(|switch| switch.0 == flag) {
                self.announce(if is_on { on } else { off });
            }
        }
    }

    fn announce(&mut self, action: &str) {
        self.ask(&serde_json::json!({ "broadcast": action }));
        self.broadcast(&Intent { action: Some(action), ..Intent::default() }, true);
    }

    fn battery(&mut self, words: &[&str]) {
        match *words {
            ["unplug", ..] => self.switch("charging", false),
            ["set", "ac" | "usb" | "wireless", value] => self.switch("charging", value != "0"),
            ["set", "level", level] => {
                self.switch("battery_low", level.parse().is_ok_and(|level: u8| level <= 15))
            }
            ["reset", ..] => [("charging", true), ("battery_low", false)]
                .into_iter()
                .for_each(|(flag, is_on)| self.switch(flag, is_on)),
            _ => return,
        }
        self.is_battery_faked = words[0] != "reset";
        self.announce(BATTERY_CHANGED);
    }
}

/// Runs one of the commands that set a switch or ask about the system, if `words` is one.
pub fn run(phone: &Phone, words: &[&str]) -> Option<Answer> {
    let state = &mut *phone.state();
    match *words {
        ["settings", "put", space, key, value] => {
            drop(state.settings.insert([space, key].map(String::from), value.into()))
        }
        ["settings", "delete", space, key] => drop(state.settings.remove(&[space, key].map(String::from))),
        _ => {}
    }
    match *words {
        ["dumpsys", "battery"] => return describe(phone, state, words).map(Ok),
        ["svc", flag, verb] => state.switch(flag, verb == "enable"),
        ["cmd", "connectivity", "airplane-mode", verb] => state.switch("airplane", verb == "enable"),
        ["dumpsys" | "cmd", "battery", ref rest @ ..] => state.battery(rest),
        ["cmd", "statusbar", "send-disable-flag", ref flags @ ..] => {
            state.is_status_bar_shut = flags.contains(&"statusbar-expansion");
            state.is_home_disabled = flags.contains(&"home");
        }
        ["cmd", "statusbar", "expand-notifications"] => state.open_shade(),
        ["settings", "put", "secure", "location_mode", mode] => state.switch("location", mode != "0"),
        ["settings", "put", "system", "user_rotation", _] => {
            state.on_screen(|screen| &screen.rotate);
            state.announce("android.intent.action.CONFIGURATION_CHANGED");
        }
        ["wm", "dismiss-keyguard"] if state.is_locked && phone.condition != Condition::Pin => {
            state.is_locked = false;
            state.announce("android.intent.action.USER_PRESENT");
        }
        ["screencap", .., path] => drop(state.files.insert(path.into(), SCREENSHOT.into())),
        ["uiautomator", "dump", path] => {
            let dump =
                uiautomator::call(state, "dumpWindowHierarchy", &serde_json::json!([])).unwrap_or_default();
            state.files.insert(path.into(), dump.as_str().unwrap_or_default().as_bytes().into());
        }
        ["wm", "dismiss-keyguard"] | ["appops" | "ime", ..] | ["cmd", "appops", ..] => {}
        ["cmd", "statusbar", ..] | ["settings", "put" | "delete", ..] | ["dumpsys", "deviceidle", ..] => {}
        ["kill", .., pid] => drop(state.monkey.take_if(|monkey| monkey.to_string() == pid)),
        _ => return describe(phone, state, words).map(Ok),
    }
    Some(Ok(String::new()))
}

fn describe(phone: &Phone, state: &State, words: &[&str]) -> Option<String> {
    let properties = [
        ("gsm.sim.operator.alpha", "Simulated"),
        ("gsm.sim.operator.iso-country", "br"),
        ("ro.build.version.release", "14"),
        ("ro.build.version.sdk", &API_LEVEL.to_string()),
        ("ro.kernel.qemu", if phone.condition == Condition::Physical { "" } else { "1" }),
        ("ro.product.cpu.abi", "arm64-v8a"),
        ("ro.product.locale", "en-US"),
        ("ro.product.manufacturer", MANUFACTURER),
        ("ro.product.model", "Simulator"),
        ("ro.serialno", &phone.serial),
    ];
    let apps = state.apps.iter().map(|(package, installed)| (package.as_str(), installed.pid));
    let processes = apps
        .chain([("com.android.commands.monkey", state.monkey)])
        .filter_map(|(name, pid)| Some((name, pid?)));
    let (window, has_pin) = (state.activity(), phone.condition == Condition::Pin);
    let focus = if state.is_locked || state.window() == SHADE { "NotificationShade" } else { window };
    Some(match *words {
        ["getprop"] => properties.iter().map(|(name, value)| format!("[{name}]: [{value}]\n")).collect(),
        ["getprop", name] => {
            format!("{}\n", properties.iter().find(|pair| pair.0 == name).map_or("", |pair| pair.1))
        }
        ["settings", "get", "global", name @ ("wifi_on" | "bluetooth_on" | "airplane_mode_on")] => {
            format!("{}\n", u8::from(state.flags.contains(name.split('_').next()?)))
        }
        ["settings", "get", "global", "mobile_data"] => {
            format!("{}\n", u8::from(state.flags.contains("data")))
        }
        ["settings", "get", "secure", "location_mode"] => {
            format!("{}\n", 3 * u8::from(state.flags.contains("location")))
        }
        ["settings", "get", space, key] => {
            format!(
                "{}\n",
                state.settings.get(&[space, key].map(String::from)).map_or("null", String::as_str)
            )
        }
        ["dumpsys", "battery"] => {
            let faked =
                if state.is_battery_faked { "  (UPDATES STOPPED -- use 'reset' to restart)\n" } else { "" };
            format!("Current Battery Service state:\n{faked}")
        }
        ["wm", "size"] => format!("Physical size: {WIDTH}x{HEIGHT}\n"),
        ["pidof", wanted] => {
            processes.filter(|&(name, _)| name == wanted).map(|(_, pid)| format!("{pid}\n")).collect()
        }
        ["ps", ..] => {
            let rows = processes.map(|(name, pid)| format!("u0_a100 {pid} 1 0 0 0 0 S {name}\n"));
            format!("USER PID PPID VSZ RSS WCHAN ADDR S NAME\n{}", rows.collect::<String>())
        }
        ["id", "-u"] => if phone.condition == Condition::Rooted { "0\n" } else { "2000\n" }.into(),
        // Since Android 10 the focus is listed with the displays, and not with the windows.
        ["dumpsys", "window", "windows"] => format!("  Window #0 Window{{1 u0 {window}}}:\n"),
        ["dumpsys", "window", "policy"] => format!(
            "    KeyguardServiceDelegate\n      showing={}\n      secure={has_pin}\n",
            state.is_locked
        ),
        ["dumpsys", "window", ..] => format!(
            "  mCurrentFocus=Window{{1 u0 {focus}}}\n  mFocusedApp=ActivityRecord{{1 u0 {window} t1}}\n"
        ),
        ["dumpsys", "trust"] => format!(
            " User \"Owner\" (id=0) (current): deviceLocked={}\n",
            u8::from(state.is_locked && has_pin)
        ),
        ["dumpsys", "power"] => {
            format!("  mWakefulness={}\n", if state.flags.contains("screen") { "Awake" } else { "Asleep" })
        }
        ["dumpsys", "input_method"] => {
            format!("  mInputShown={}\n", state.stack.last().is_some_and(|frame| frame.has_keyboard))
        }
        ["dumpsys", "activity", "top"] => format!("  ACTIVITY {window} 1 pid=1\n"),
        ["dumpsys", "activity", ..] => format!("    topResumedActivity=ActivityRecord{{1 u0 {window} t1}}\n"),
        ["dumpsys", "display"] => {
            format!("  mViewports=[DisplayViewport{{orientation=0, deviceWidth={WIDTH}}}]\n")
        }
        ["dumpsys", "dropbox", .., tag] => if tag == "data_app_anr" { &state.dropbox } else { "" }.into(),
        ["dumpsys", "package", wanted] => {
            let apps = state.apps.values().filter(|it| wanted == "packages" || wanted == it.app.package);
            let rows = apps.map(|Installed { app, flags, .. }| {
                let permissions = app
                    .permissions
                    .iter()
                    .map(|it| format!("        {it}: granted={}\n", flags.contains(it)));
                format!(
                    "  Package [{}] (1):\n    versionName={}\n      runtime permissions:\n{}",
                    app.package,
                    app.version.as_deref().unwrap_or("null"),
                    permissions.collect::<String>()
                )
            });
            format!("Packages:\n{}", rows.collect::<String>())
        }
        _ => return None,
    })
}
