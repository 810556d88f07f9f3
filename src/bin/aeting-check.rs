//! The CSPm refinement checker.

fn main() -> std::process::ExitCode {
    aeting::commands::checker::run(std::env::args_os().collect())
}
