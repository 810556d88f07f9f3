//! `--repl` and `--eval`: the library's prompt, with a line editor or without.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::atomic::Ordering;

use crate::repl::{Repl, Reply};
use crate::report::{Style, text};
use crate::suite::Status;
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{CompletionType, Config, Context, Editor};

use super::arguments::Arguments;
use super::console::Console;

/// Answers the lines of `--eval`.
pub fn evaluate(arguments: &Arguments, console: &Console) -> anyhow::Result<Status> {
    let (mut repl, mut status) = start(arguments, console)?;
    for line in &arguments.eval {
        if status != Status::Error {
            status = status.max(show(&repl.answer(line), console)?);
        }
    }
    Ok(status)
}

/// Answers lines until there are no more.
pub fn converse(arguments: &Arguments, console: &Console) -> anyhow::Result<Status> {
    let (mut repl, loading) = start(arguments, console)?;
    let is_interactive = io::stdin().is_terminal();
    if loading == Status::Error && !is_interactive {
        return Ok(loading);
    }
    let config = Config::builder().auto_add_history(true).completion_type(CompletionType::List);
    let mut editor =
        Editor::<Vocabulary, DefaultHistory>::with_config(config.max_history_size(1000)?.build())?;
    // History is a convenience: there may be none yet, or nowhere to keep it.
    let history = history_file().filter(|_| is_interactive);
    if let Some(file) = &history {
        let _ = editor.load_history(file);
    }
    if is_interactive {
        console.warn("Type an expression or an assertion, or :help.\n");
    }
    loop {
        editor.set_helper(is_interactive.then(|| Vocabulary(repl.vocabulary())));
        let line = match editor.readline(if is_interactive { repl.prompt() } else { "" }) {
            Ok(line) => line,
            Err(ReadlineError::Interrupted) if is_interactive => continue,
            Err(ReadlineError::Eof | ReadlineError::Interrupted) => break,
            Err(error) => return Err(error.into()),
        };
        if let Some(file) = &history {
            let _ = editor.append_history(file);
        }
        let reply = repl.answer(line.trim_start_matches('\u{feff}'));
        show(&reply, console)?;
        let was_interrupted = console.interrupt.swap(false, Ordering::Relaxed);
        if reply.is_last || (was_interrupted && !is_interactive) {
            break;
        }
    }
    Ok(Status::Passed)
}

/// The prompt, and how loading its script went.
fn start(arguments: &Arguments, console: &Console) -> anyhow::Result<(Repl, Status)> {
    let style = Style { detail: arguments.detail(), ..console.style };
    let mut repl = Repl::new(arguments.settings(console.limits()), style);
    let loaded =
        arguments.only_script()?.map_or(Ok(()), |input| repl.load(input, arguments.overrides.clone()));
    let status = loaded.map_or_else(
        |refusal| show(&Reply::from(crate::check::Error::from(refusal)), console),
        |()| Ok(Status::Passed),
    )?;
    console.catch_interrupts();
    Ok((repl, status))
}

fn show(reply: &Reply, console: &Console) -> io::Result<Status> {
    console.print(&reply.text)?;
    if let Some(refusal) = &reply.errors {
        console.warn(&text::diagnostics(&refusal.errors, &refusal.sources, console.error_style));
    }
    Ok(reply.status)
}

fn history_file() -> Option<PathBuf> {
    Some(std::env::home_dir()?.join(".aeting_history"))
}

/// The words that can be completed.
struct Vocabulary(Vec<String>);

impl Completer for Vocabulary {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let typed = &line[..cursor];
        let starting = |separators: &str| {
            let start = typed.trim_end_matches(|c: char| c.is_alphanumeric() || separators.contains(c)).len();
            (
                start,
                self.0.iter().filter(|word| word.starts_with(&typed[start..])).cloned().collect::<Vec<_>>(),
            )
        };
        // Commands, qualified names and events are whole words. Failing those, the last name is completed.
        Ok(Some(starting("_':.")).filter(|(_, words)| !words.is_empty()).unwrap_or_else(|| starting("_'")))
    }
}

impl rustyline::hint::Hinter for Vocabulary {
    type Hint = String;
}
impl rustyline::highlight::Highlighter for Vocabulary {}
impl rustyline::validate::Validator for Vocabulary {}
impl rustyline::Helper for Vocabulary {}
