//! The commands of the prompt. One table gives their names, their help and their completions.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Command {
    Type,
    Assertions,
    Check,
    Probe,
    Back,
    End,
    Load,
    Reload,
    Restart,
    Help,
    Quit,
}

/// Each command with its name, its argument and its help. An abbreviation means the first that it fits.
const TABLE: &[(Command, &str, &str, &str)] = &[
    (Command::Type, "type", "EXPRESSION", "show its type"),
    (Command::Assertions, "assertions", "", "list the script's assertions"),
    (Command::Check, "check", "[INDEX|PATTERN]", "check some of them, or all"),
    (Command::Load, "load", "FILE", "load another script"),
    (Command::Reload, "reload", "", "load the script again"),
    (Command::Probe, "probe", "PROCESS", "step through it: then type an event, or its number"),
    (Command::Back, "back", "[STEPS]", "undo steps"),
    (Command::Restart, "restart", "", "undo every step"),
    (Command::End, "end", "", "stop probing"),
    (Command::Help, "help", "", "show this"),
    (Command::Quit, "quit", "", "leave, as Ctrl-D does"),
];

const ENTRIES: &[(&str, &str)] = &[
    ("EXPRESSION", "evaluate it"),
    ("let NAME = EXPRESSION", "define a value, a function or a process"),
    ("assert ASSERTION", "check it"),
];

impl Command {
    pub(super) fn parse(word: &str, argument: &str) -> Result<Self, String> {
        let word = if matches!(word, "" | "?") { "help" } else { word };
        let found = TABLE.iter().find(|(_, name, ..)| name.starts_with(word));
        let &(command, name, takes, _) =
            found.ok_or_else(|| format!("there is no command `:{word}`: `:help` lists them"))?;
        let fits = takes.starts_with('[') || takes.is_empty() == argument.is_empty();
        if fits { Ok(command) } else { Err(format!("expected `{}`", format!(":{name} {takes}").trim_end())) }
    }

    pub(super) fn names() -> impl Iterator<Item = String> {
        TABLE.iter().map(|(_, name, ..)| format!(":{name}"))
    }

    pub(super) fn help() -> String {
        let entries = ENTRIES.iter().map(|&(usage, help)| (usage.to_owned(), help));
        let commands = TABLE.iter().map(|&(_, name, takes, help)| (format!(":{name} {takes}"), help));
        entries.chain(commands).map(|(usage, help)| format!("  {usage:24}{help}\n")).collect()
    }
}
