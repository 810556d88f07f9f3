//! Runs the examples of the README and of each page under `docs/`. A page is one test, and one shell session in a
//! scratch folder that starts with copies of `models/` and `examples/`.
//!
//! - A fenced block with `title="specs/lift.csp"` after its language is written to that file.
//! - In a `console` block, a line that starts with `$ ` is run, with any lines that a backslash joins to it. The
//!   lines under it are its output and errors, in which `...` stands for any text and times may differ. With none,
//!   it may print anything, but has to exit with 0 or 1.

use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

use libtest_mimic::{Arguments, Failed, Trial};
use regex::Regex;
use walkdir::WalkDir;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Follows each command in the session's output, with its exit status.
const END: &str = "\u{1e}";

struct Example {
    /// What writes the files that the page has shown since the last command.
    preparation: String,
    command: String,
    output: String,
}

fn main() -> ExitCode {
    let pages = WalkDir::new(Path::new(ROOT).join("docs")).sort_by_file_name().into_iter();
    let pages = pages.map(|page| page.unwrap().into_path()).chain([Path::new(ROOT).join("README.md")]);
    let trials = pages.filter(|page| page.extension() == Some("md".as_ref())).filter_map(|page| {
        let examples = examples(&fs::read_to_string(&page).unwrap());
        let needs_android = examples.iter().any(|example| example.command.contains("aeting "));
        let name = page.strip_prefix(ROOT).unwrap().display().to_string();
        let trial = (!examples.is_empty()).then(|| Trial::test(name, move || run(&examples)))?;
        Some(trial.with_ignored_flag(!cfg!(unix) || (needs_android && !cfg!(feature = "android"))))
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

fn examples(page: &str) -> Vec<Example> {
    let blocks = Regex::new(r#"(?ms)^```(\w*)(?: title="([^"]+)")?\n(.*?)^```$"#).unwrap();
    let commands = Regex::new(r"(?m)^\$ ((?:.*\\\n)*.*)\n").unwrap();
    let (mut examples, mut preparation) = (Vec::new(), String::new());
    for block in blocks.captures_iter(page) {
        let text = &block[3];
        if let Some(file) = block.get(2).map(|file| file.as_str()) {
            preparation +=
                &format!("mkdir -p \"$(dirname '{file}')\"; cat > '{file}' <<'{END}'\n{text}{END}\n");
        } else if &block[1] == "console" {
            for (command, output) in commands.captures_iter(text).zip(commands.split(text).skip(1)) {
                let preparation = std::mem::take(&mut preparation);
                examples.push(Example {
                    preparation,
                    command: command[1].to_owned(),
                    output: output.to_owned(),
                });
            }
        }
    }
    examples
}

fn run(examples: &[Example]) -> Result<(), Failed> {
    let mut session = format!("exec 2>&1\ncp -R '{ROOT}/models' '{ROOT}/examples' .\n");
    for Example { preparation, command, .. } in examples {
        session +=
            &format!("{preparation}{command}\nstatus=$?; printf '{END}%s{END}' $status; (exit $status)\n");
    }
    let folder = tempfile::tempdir()?;
    let built = Path::new(env!("CARGO_BIN_EXE_aeting-check")).parent().unwrap().to_owned();
    let path = env::var_os("PATH").unwrap_or_default();
    let mut shell = Command::new("sh");
    shell.args(["-c", &session]).current_dir(&folder).stdin(Stdio::null()).env_remove("CLICOLOR_FORCE");
    shell.env("PATH", env::join_paths([built].into_iter().chain(env::split_paths(&path)))?);
    let printed = String::from_utf8(shell.output()?.stdout)?;

    let mut printed = printed.split(END);
    for Example { command, output: shown, .. } in examples {
        let (output, status) = (printed.next().unwrap_or_default(), printed.next().unwrap_or("nothing"));
        let agrees = match shown.trim_end() {
            "" => matches!(status, "0" | "1"),
            shown => pattern(shown).is_match(output.trim_end()),
        };
        if !agrees {
            return Err(format!(
                "$ {command}\nthe page has:\n{shown}\nit exited with {status} after:\n{output}"
            )
            .into());
        }
    }
    Ok(())
}

fn pattern(shown: &str) -> Regex {
    let time = Regex::new(r"\d+(\\\.\d+)? ?m?s\b").unwrap();
    let literal = |text: &str| time.replace_all(&regex::escape(text), r"[\d.]+ ?m?s").into_owned();
    let parts: Vec<_> = shown.split("...").map(literal).collect();
    Regex::new(&format!("(?s)^{}$", parts.join(".*"))).unwrap()
}
