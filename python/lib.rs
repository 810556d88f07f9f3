//! The Python runtime as text, so that a folder of generated tests can hold a copy.

macro_rules! sources {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("aeting/", $name)))),*] };
}

/// The name and the text of each file.
pub const FILES: [(&str, &str); 16] = sources![
    "__init__.py",
    "backends.py",
    "decorators.py",
    "device.py",
    "errors.py",
    "locators.py",
    "navigation.py",
    "pages.py",
    "redaction.py",
    "reports.py",
    "routing.py",
    "screen.py",
    "shell.py",
    "spellings.txt",
    "suite.py",
    "undo.py"
];

/// The keyword of Android's UiSelector that `key` is a spelling of.
pub fn locator_keyword(key: &str) -> Option<&'static str> {
    let key = key.trim_start_matches("android:").replace(['_', '-', ' '], "");
    let mut rows = include_str!("aeting/spellings.txt").lines().filter(|line| !line.starts_with('#'));
    rows.find(|row| row.split(' ').any(|spelling| spelling.eq_ignore_ascii_case(&key)))?.split(' ').next()
}
