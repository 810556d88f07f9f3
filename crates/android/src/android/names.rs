//! The spellings of a class's name, and what a name tells of who wrote the class.

/// Libraries that an app may share a namespace with, or take its components from.
#[rustfmt::skip]
const LIBRARIES: &[&str] = &[
    "Landroid/support/", "Landroid/arch/", "Landroid/databinding/", "Landroidx/", "Lkotlin/", "Lkotlinx/",
    "Ljava/", "Ljavax/", "Lj$/", "Lcom/google/android/gms/", "Lcom/google/android/material/",
    "Lcom/google/firebase/", "Lcom/google/common/", "Lcom/google/gson/", "Lcom/google/protobuf/",
    "Lcom/android/tools/r8/", "Lio/flutter/", "Lcom/facebook/react/", "Lcom/unity3d/", "Lorg/apache/cordova/",
    "Lleakcanary/", "Lcom/squareup/leakcanary/",
];

/// `Lcom/example/Main;` for `com.example.Main`.
pub(crate) fn descriptor(class: &str) -> String {
    format!("L{};", class.replace('.', "/"))
}

/// `com.example.Main` for `Lcom/example/Main;`.
pub(crate) fn java_name(descriptor: &str) -> String {
    descriptor.strip_prefix('L').unwrap_or(descriptor).trim_end_matches(';').replace('/', ".")
}

/// `Main` for `Lcom/example/Main;` or `com.example.Main`.
pub(crate) fn simple_name(class: &str) -> &str {
    class.rsplit(['/', '.']).next().unwrap_or(class).trim_end_matches(';')
}

pub(crate) fn is_library(class: &str) -> bool {
    LIBRARIES.iter().any(|library| class.starts_with(library))
}

/// The name of the outermost class, without its package.
fn outer_name(class: &str) -> &str {
    let simple = class.rsplit_once('/').map_or(class.get(1..).unwrap_or(""), |(_, simple)| simple);
    simple.split(['$', ';']).next().unwrap_or(simple)
}

/// Whether this is `R` or a class inside it, which the build writes from the resources.
pub(crate) fn is_resource_class(class: &str) -> bool {
    outer_name(class) == "R" && class.contains('/')
}

/// Whether a class has a name such as R8 gives: `a`, `Zb`, `ab0`.
pub(crate) fn has_short_name(class: &str) -> bool {
    let name = outer_name(class);
    let is_no_word =
        name.starts_with(char::is_lowercase) || name.ends_with(|last: char| last.is_ascii_digit());
    (matches!(name.len(), 1 | 2) || name.len() == 3 && is_no_word) && !is_resource_class(class)
}
