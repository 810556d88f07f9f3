//! Change-driven Android test generation.

fn main() -> std::process::ExitCode {
    aeting::commands::android::run(std::env::args_os().collect())
}
