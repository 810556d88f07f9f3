//! The methods of Android that erase data or change the device's password.

/// Each class, by its simple name, with its destructive methods. All of them return nothing or a `boolean`,
/// which the probes rely on to disarm them.
const CALLS: [(&str, &[&str]); 3] = [
    ("DevicePolicyManager", &["wipeData", "wipeDevice", "resetPassword", "resetPasswordWithToken"]),
    ("RecoverySystem", &["rebootWipeUserData"]),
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
