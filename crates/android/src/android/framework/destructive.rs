//! The methods of Android that erase data, or that lock the user out of the device, restart it or end its management.

/// Each class, by its simple name, with its destructive methods. All of them return nothing or a `boolean`,
/// which the probes rely on to disarm them.
const CALLS: [(&str, &[&str]); 4] = [
    (
        "DevicePolicyManager",
        &[
            "wipeData",
            "wipeDevice",
            "setMaximumFailedPasswordsForWipe",
            "removeUser",
            "clearApplicationUserData",
            "resetPassword",
            "resetPasswordWithToken",
            "lockNow",
            "reboot",
            "clearDeviceOwnerApp",
            "clearProfileOwner",
        ],
    ),
    ("RecoverySystem", &["rebootWipeUserData", "rebootWipeCache", "installPackage"]),
    ("PowerManager", &["reboot"]),
    ("ActivityManager", &["clearApplicationUserData"]),
];

/// Whether a method of the class with this simple name is destructive.
pub(crate) fn is_named(class: &str, method: &str) -> bool {
    CALLS.iter().any(|&(own, methods)| own == class && methods.contains(&method))
}

/// The name, as `Class.method`, of a method of the class with this descriptor, if it is destructive.
pub(crate) fn destructive_call(class: &str, method: &str) -> Option<String> {
    let class = class.strip_prefix("Landroid/")?.trim_end_matches(';').rsplit('/').next()?;
    is_named(class, method).then(|| format!("{class}.{method}"))
}
