//! `--repl` and `--eval`: the library's prompt, with a line editor or without.

use std::io::{self, BufRead, IsTerminal};
use std::path::PathBuf;
use std::sync::atomic::Ordering;

use crate::repl::{Repl, Reply};
use crate::report::text;
use crate::suite::Status;
use crate::text::decode_marking;
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{CompletionType, Config, Context, Editor};

use super::arguments::Arguments;
use super::console::Console;

/// Answers the lines of `--eval`.
pub fn evaluate(arguments: &Arguments, console: &Console) -> anyhow::Result<Status> {
    let (mut repl, mut status) = start(arguments, console)?;
    console.catch_termination();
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
    if io::stdin().is_terminal() {
        return edit_lines(repl, console);
    }
    if loading == Status::Error {
        return Ok(loading);
    }
    for line in io::stdin().lock().split(b'\n') {
        let reply = repl.answer(&decode_marking(&line?));
        show(&reply, console)?;
        if reply.is_last || console.interrupt.load(Ordering::Relaxed) {
            break;
        }
    }
    Ok(Status::Passed)
}

/// Answers what is typed at a terminal.
fn edit_lines(mut repl: Repl, console: &Console) -> anyhow::Result<Status> {
    let config = Config::builder().auto_add_history(true).completion_type(CompletionType::List);
    let mut editor =
        Editor::<Vocabulary, DefaultHistory>::with_config(config.max_history_size(1000)?.build())?;
    // History is a convenience: there may be none yet, or nowhere to keep it.
    let history = history_file();
    if let Some(file) = &history {
        let _ = editor.load_history(file);
    }
    console.warn("Type an expression or an assertion, or :help.\n");
    loop {
        editor.set_helper(Some(Vocabulary(repl.vocabulary())));
        let line = match editor.readline(repl.prompt()) {
            Ok(line) => line,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => break,
            Err(error) => return Err(error.into()),
        };
        if let Some(file) = &history {
            let _ = editor.append_history(file);
        }
        let reply = repl.answer(&line);
        show(&reply, console)?;
        console.interrupt.store(false, Ordering::Relaxed);
        if reply.is_last {
            break;
        }
    }
    Ok(Status::Passed)
}

/// The prompt, and how loading its script went.
fn start(arguments: &Arguments, console: &Console) -> anyhow::Result<(Repl, Status)> {
    let style = console.style.with_detail(arguments.detail());
    let mut repl = Repl::new(arguments.settings(console.limits()), style);
    let loaded =
        arguments.only_script()?.map_or(Ok(()), |input| repl.load(input, arguments.overrides.clone()));
    arguments.reserve_outputs()?;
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
