//! The interactive prompt, without its terminal: a line goes in and a reply comes out.
//!
//! ```
//! let mut repl = aeting_report::repl::Repl::new(Default::default(), Default::default());
//! repl.answer("let square(x) = x * x");
//! assert_eq!(repl.answer("square(12)").text, "144\n");
//! ```

mod command;
mod probing;

use std::path::Path;

use itertools::Itertools;

use self::command::Command;
use crate::check::{self, Options, Session, Verdict};
use crate::explore::Probe;
use crate::report::{Style, text};
use crate::suite::{Input, Selection, Status};
use crate::syntax::{Assertion, Builtin, Code, Diagnostic, Diagnostics, Span, check_syntax};
use crate::text::inert;
use crate::types::Script;

/// A script, the definitions added to it, and perhaps a process being stepped through.
pub struct Repl {
    settings: Options,
    style: Style,
    /// What `:reload` reads.
    source: Option<(Input, Vec<(String, String)>)>,
    session: Session,
    probe: Option<Probe>,
}

/// The answer to one line.
#[derive(Clone, Debug)]
pub struct Reply {
    /// The results, as whole lines.
    pub text: String,
    /// The errors.
    pub errors: Option<Diagnostics>,
    /// How it went.
    pub status: Status,
    /// Whether the user asked to leave.
    pub is_last: bool,
}

type Answer = Result<Reply, check::Error>;

impl From<String> for Reply {
    fn from(text: String) -> Self {
        Self { text, errors: None, status: Status::Passed, is_last: false }
    }
}

impl From<check::Error> for Reply {
    fn from(error: check::Error) -> Self {
        let status = Status::from(&error);
        match error {
            check::Error::Script(errors) => Self { errors: Some(errors), status, ..String::new().into() },
            check::Error::Stopped(why) => {
                Self { status, ..format!("undecided: {}\n", inert(why.reason())).into() }
            }
        }
    }
}

/// An error in what was typed that has no place in a script.
fn mistake(message: impl Into<String>) -> check::Error {
    Diagnostics {
        errors: vec![Diagnostic::new(Code::Command, Span::NONE, message)],
        sources: Default::default(),
    }
    .into()
}

impl Repl {
    /// A prompt with no script yet.
    pub fn new(settings: Options, style: Style) -> Self {
        let empty = Script::from_text("<no script>", "", &[]).expect("an empty script loads");
        Self { settings, style, source: None, session: Session::new(empty), probe: None }
    }

    /// Loads a script in place of the present one. If it has errors that one stays, and `:reload` tries again.
    pub fn load(&mut self, input: Input, overrides: Vec<(String, String)>) -> Result<(), Diagnostics> {
        let (input, overrides) = self.source.insert((input, overrides));
        self.session = Session::new(input.load(overrides)?);
        self.probe = None;
        Ok(())
    }

    /// What to show before the cursor.
    pub fn prompt(&self) -> &'static str {
        if self.probe.is_some() { "probe> " } else { "csp> " }
    }

    /// The commands, names and offered events that a word could be completed to, in order.
    pub fn vocabulary(&self) -> Vec<String> {
        let script = self.session.script();
        let names = script.globals().iter().map(|&symbol| &*script[symbol].name);
        let events = self.probe.iter().flat_map(Probe::choices).map(|(event, _)| event.name());
        let builtins = Builtin::ALL.iter().map(|builtin| builtin.name());
        let words = names.chain(events).chain(builtins).chain(["assert", "let", "within"]).map(str::to_owned);
        words.chain(Command::names()).sorted().dedup().collect()
    }

    /// Does what a line asks.
    pub fn answer(&mut self, line: &str) -> Reply {
        let line = line.trim();
        self.session.limit(&self.settings.limits, line);
        let reply = self.obey(line).unwrap_or_else(Reply::from);
        // What a stopped task built is of no use, but a probe's states would go with it.
        if reply.status == Status::Undecided && self.probe.is_none() {
            self.session.clear();
        }
        reply
    }

    fn obey(&mut self, line: &str) -> Answer {
        let Some(rest) = line.strip_prefix(':') else { return self.enter(line) };
        let (word, argument) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
        let argument = argument.trim();
        match Command::parse(word, argument).map_err(mistake)? {
            Command::Help => Ok(Command::help().into()),
            Command::Quit => Ok(Reply { is_last: true, ..String::new().into() }),
            Command::Load => {
                self.open(Input::Named(Path::new(argument.trim_matches('"')).to_owned()), Vec::new())
            }
            Command::Reload => {
                let (input, overrides) =
                    self.source.clone().ok_or_else(|| mistake("no script has been loaded"))?;
                self.open(input, overrides)
            }
            Command::Type => {
                Ok(format!("{} :: {}\n", inert(argument), self.session.script_mut().type_of(argument)?)
                    .into())
            }
            Command::Assertions => {
                let entries = Selection::default().entries(self.session.script());
                let lines = entries.iter().map(|entry| format!("[{}] {}\n", entry.index, inert(&entry.name)));
                Ok(lines.collect::<String>().into())
            }
            Command::Check => self.check_selected(argument),
            Command::Probe => self.start_probe(argument),
            Command::Back => self.step_back(argument),
            Command::Restart => self.step_back(&usize::MAX.to_string()),
            Command::End => {
                self.probe = None;
                Ok(String::new().into())
            }
        }
    }

    fn open(&mut self, input: Input, overrides: Vec<(String, String)>) -> Answer {
        let name = inert(&input.path().to_string_lossy());
        self.load(input, overrides)?;
        Ok(format!("loaded {name}\n").into())
    }

    /// A line that is not a command: a step of the probe, an assertion, an expression or a definition.
    fn enter(&mut self, line: &str) -> Answer {
        if line.is_empty() || line.starts_with("--") {
            return Ok(String::new().into());
        }
        if let Some(choice) = self.choice(line)? {
            return self.step(choice);
        }
        let (keyword, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let parses = |declaration: &str| check_syntax("", declaration).is_ok();
        if keyword == "assert" || parses(&format!("assert {line}")) {
            let assertion = self.session.script_mut().add_assertion(line)?;
            return Ok(self.check(&[assertion]));
        }
        if matches!(keyword, "channel" | "datatype" | "subtype" | "include" | "module" | "transparent") {
            return Err(mistake(format!("`{keyword}` belongs in a script: put it there, and `:reload`")));
        }
        let definition = if keyword == "let" { rest } else { line };
        if !definition.is_empty() && parses(definition) {
            self.session.script_mut().add_definitions(definition)?;
            return Ok(String::new().into());
        }
        Ok(format!("{}\n", inert(&self.session.evaluate(line)?)).into())
    }

    fn check_selected(&mut self, argument: &str) -> Answer {
        let selection = match argument.parse() {
            Ok(index) => Selection { index: Some(index), ..Selection::default() },
            Err(_) => Selection { patterns: vec![argument.to_owned()], ..Selection::default() },
        };
        let entries = selection.entries(self.session.script());
        if entries.is_empty() {
            return Err(mistake("there is no such assertion: `:assertions` lists them"));
        }
        Ok(self.check(&entries.into_iter().map(|entry| entry.assertion).collect_vec()))
    }

    fn check(&mut self, assertions: &[Assertion]) -> Reply {
        let (mut reply, mut errors) = (Reply::from(String::new()), Vec::new());
        for assertion in assertions {
            let outcome = match self.probe {
                Some(_) => self.session.check_assertion(assertion, &self.settings),
                None => self.session.check_and_make_room(assertion, &self.settings).0,
            };
            reply.text += &text::outcome(&outcome, self.style);
            reply.status = reply.status.max(Status::from(&outcome.verdict));
            if let Verdict::Error(error) = outcome.verdict {
                errors.push(error);
            }
            if self.settings.limits.interrupted() {
                break;
            }
        }
        let sources = self.session.script().sources();
        Reply {
            errors: (!errors.is_empty()).then(|| Diagnostics { errors, sources: sources.clone() }),
            ..reply
        }
    }
}
