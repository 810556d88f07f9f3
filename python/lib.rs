//! The Python runtime as text, so that a folder of generated tests can hold a copy.

macro_rules! sources {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("aeting/", $name)))),*] };
}

/// The name and the text of each file.
pub const FILES: [(&str, &str); 12] = sources![
    "__init__.py",
    "backends.py",
    "decorators.py",
    "device.py",
    "errors.py",
    "locators.py",
    "navigation.py",
    "pages.py",
    "routing.py",
    "screen.py",
    "shell.py",
    "suite.py"
];
