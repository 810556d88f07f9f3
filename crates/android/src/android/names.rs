//! The spellings of a class's name, and what a name tells of who wrote the class.

pub(crate) use super::libraries::{is_library, library};

/// Namespaces that many unrelated authors share, so that one more segment is needed to name an author.
#[rustfmt::skip]
const SHARED: &[&str] = &[
    "com.example", "org.example", "com.github", "io.github", "com.gitlab", "io.gitlab", "org.codeberg",
    "net.sourceforge", "org.apache", "com.android", "com.google", "com.google.android",
    "com.google.android.apps", "uk.co", "uk.ac", "uk.org", "jp.co", "kr.co", "nz.co", "za.co", "br.com",
    "au.com", "cn.com", "co.uk", "com.facebook", "com.squareup",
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

/// The part of a package name that names its author: `org.mozilla` in `org.mozilla.fenix`.
pub(crate) fn author_of_package(package: &str) -> String {
    let mut prefixes = package.match_indices('.').skip(1).map(|(end, _)| &package[..end]);
    prefixes.find(|prefix| !SHARED.contains(prefix)).unwrap_or(package).into()
}

/// The author of a class such as `org.mozilla.fenix.Main`.
pub(crate) fn author(class: &str) -> String {
    author_of_package(class.rsplit_once('.').map_or("", |(package, _)| package))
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

/// Whether R8 may have chosen the name of this class, or of one around it.
pub(crate) fn is_renamed_class(class: &str) -> bool {
    let is_short = |inner: &str| is_renamed_member(inner) && inner.starts_with(char::is_alphabetic);
    has_short_name(class) || !is_resource_class(class) && simple_name(class).split('$').skip(1).any(is_short)
}

/// Whether R8 may have chosen the name of this field or method.
pub(crate) fn is_renamed_member(name: &str) -> bool {
    name.len() <= 2
}

#[cfg(test)]
mod tests {
    use super::author_of_package;

    #[test]
    fn an_author_is_two_segments_unless_many_share_them() {
        for (package, expected) in [
            ("io.appium.uiautomator2.server", "io.appium"),
            ("sample.app", "sample.app"),
            ("app", "app"),
            ("com.example.app.debug", "com.example.app"),
            ("com.google.android.apps.photos.beta", "com.google.android.apps.photos"),
        ] {
            assert_eq!(author_of_package(package), expected);
        }
    }
}
