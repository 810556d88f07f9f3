//! System broadcasts. The adb shell may not send a protected one, but it can often make Android send it.

/// Shell commands that make Android send each broadcast. Most first set the opposite state, since only a change
/// is announced.
#[rustfmt::skip]
const TRIGGERS: &[(&[&str], &[&str])] = &[
    (&["android.intent.action.BATTERY_LOW"],
     &["dumpsys battery unplug", "dumpsys battery set level 50", "dumpsys battery set level 5", "dumpsys battery reset"]),
    (&["android.intent.action.BATTERY_OKAY"],
     &["dumpsys battery unplug", "dumpsys battery set level 5", "dumpsys battery set level 80", "dumpsys battery reset"]),
    (&["android.intent.action.BATTERY_CHANGED"],
     &["dumpsys battery set level 41", "dumpsys battery set level 42", "dumpsys battery reset"]),
    (&["android.intent.action.ACTION_POWER_CONNECTED"],
     &["dumpsys battery unplug", "dumpsys battery set ac 1", "dumpsys battery reset"]),
    (&["android.intent.action.ACTION_POWER_DISCONNECTED"],
     &["dumpsys battery set ac 1", "dumpsys battery unplug", "dumpsys battery reset"]),
    (&["android.os.action.POWER_SAVE_MODE_CHANGED"],
     &["dumpsys battery unplug", "settings put global low_power 1", "settings put global low_power 0", "dumpsys battery reset"]),
    (&["android.os.action.DEVICE_IDLE_MODE_CHANGED"],
     &["dumpsys deviceidle force-idle", "dumpsys deviceidle unforce"]),
    (&["android.net.conn.CONNECTIVITY_CHANGE", "android.net.wifi.WIFI_STATE_CHANGED", "android.net.wifi.STATE_CHANGE"],
     &["svc wifi disable", "svc wifi enable"]),
    (&["android.bluetooth.adapter.action.STATE_CHANGED"], &["svc bluetooth disable", "svc bluetooth enable"]),
    (&["android.nfc.action.ADAPTER_STATE_CHANGED"], &["svc nfc disable", "svc nfc enable"]),
    (&["android.intent.action.AIRPLANE_MODE"],
     &["cmd connectivity airplane-mode enable", "cmd connectivity airplane-mode disable"]),
    (&["android.location.PROVIDERS_CHANGED", "android.location.MODE_CHANGED"],
     &["settings put secure location_mode 0", "settings put secure location_mode 3"]),
    (&["android.intent.action.SCREEN_OFF", "android.intent.action.SCREEN_ON", "android.intent.action.USER_PRESENT"],
     &["input keyevent KEYCODE_WAKEUP", "input keyevent KEYCODE_SLEEP", "input keyevent KEYCODE_WAKEUP", "wm dismiss-keyguard"]),
    (&["android.intent.action.CONFIGURATION_CHANGED"], ROTATE),
    // The tick comes once a minute, and a test gives each command less than that.
    (&["android.intent.action.TIME_TICK"], &["sleep 31", "sleep 31"]),
];

pub(crate) const ROTATE: &[&str] = &[
    "settings put system accelerometer_rotation 0",
    "settings put system user_rotation 1",
    "sleep 1",
    "settings put system user_rotation 0",
];

/// Android's own actions that any app may send.
const UNPROTECTED: &[&str] = &[
    "android.intent.action.MEDIA_BUTTON",
    "android.intent.action.MEDIA_SCANNER_SCAN_FILE",
    "android.intent.action.DOWNLOAD_COMPLETE",
    "android.intent.action.DOWNLOAD_NOTIFICATION_CLICKED",
    "android.intent.action.PROVIDER_CHANGED",
    "android.intent.action.CAMERA_BUTTON",
    "android.intent.action.SEND",
    "android.intent.action.VIEW",
    "android.intent.action.MAIN",
];

/// From this API level, Android sends the broadcasts that have a trigger only to receivers that the app registers
/// while it runs.
pub(crate) const BACKGROUND_LIMITS: u32 = 26;

/// Whether only the host of an app widget can bring this broadcast about. Android refuses an update from any other
/// sender than the app itself, and the callbacks need the ids of placed widgets.
pub(crate) fn is_for_app_widget(action: &str) -> bool {
    action.starts_with("android.appwidget.action.")
}

/// Whether an action is one of Android's own.
pub(crate) fn is_system(action: &str) -> bool {
    action.starts_with("android.")
        || action.starts_with("com.android.") && !action.starts_with("com.android.vending.")
}

/// Whether the adb shell is refused when it sends this broadcast. An action of Android's counts as protected
/// unless it is known not to be.
pub(crate) fn is_protected(action: &str) -> bool {
    is_system(action) && !UNPROTECTED.contains(&action)
}

/// Shell commands, each a list of words, that make Android send this broadcast.
pub(crate) fn trigger(action: &str) -> Option<Vec<Vec<String>>> {
    TRIGGERS.iter().find(|(actions, _)| actions.contains(&action)).map(|(_, commands)| words(commands))
}

pub(crate) fn words(commands: &[&str]) -> Vec<Vec<String>> {
    commands.iter().map(|command| command.split(' ').map(Into::into).collect()).collect()
}
