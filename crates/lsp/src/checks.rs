//! Checks of single assertions, each on a thread of its own, and the lenses and diagnostics that show them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use aeting_csp::check::{Options, Session, Verdict};
use aeting_csp::limits::{Reading, Spectator};
use aeting_cspm::syntax::Span;
use aeting_report::report::{Style, text};
use crossbeam_channel::Sender;
use serde_json::{Value, json};

use crate::project::Project;

pub const CHECK: &str = "aeting.check";
pub const STOP: &str = "aeting.stop";

/// A root script, and the index of one of its assertions.
pub type Key = (PathBuf, usize);

/// What a check's thread reports.
pub struct News {
    key: Key,
    /// Tells this check from an earlier one of the same assertion.
    stop: Arc<AtomicBool>,
    state: State,
}

enum State {
    Running { progress: String },
    Ended { verdict: Verdict, headline: String, report: String },
}

pub struct Checks {
    options: Options,
    sender: Sender<News>,
    latest: BTreeMap<Key, News>,
}

impl Checks {
    pub fn new(options: Options, sender: Sender<News>) -> Self {
        Self { options, sender, latest: BTreeMap::new() }
    }

    pub fn start(&mut self, project: &Project, key: Key) -> Result<(), String> {
        let script = project.analysis.script().ok_or("the script has errors")?.clone();
        let assertion = script.assertions().get(key.1).ok_or("there is no such assertion")?.clone();
        self.stop(&key);
        let reporter =
            Arc::new(Reporter { key: key.clone(), stop: Arc::default(), sender: self.sender.clone() });
        self.latest.insert(key, reporter.news(State::Running { progress: String::new() }));
        let limits = self.options.limits.clone().with_interrupt(Arc::clone(&reporter.stop));
        let options = self.options.clone().with_limits(limits.with_spectator(Some(reporter.clone())));
        let check = move || {
            let mut session = Session::new(script);
            let outcome = session.check_assertion(&assertion, &options);
            let mut report = text::outcome(&outcome, Style::default());
            if let Verdict::Error(error) = &outcome.verdict {
                report += &error.one_line(session.script().sources());
            }
            let first = report.lines().next().unwrap_or_default();
            // The line starts with the assertion, which the editor already shows.
            let headline = first.rsplit_once(": ").map_or(first, |(_, verdict)| verdict).to_owned();
            reporter.send(State::Ended { verdict: outcome.verdict, headline, report });
        };
        thread::Builder::new().spawn(check).map(drop).map_err(|error| error.to_string())
    }

    pub fn stop(&self, key: &Key) {
        if let Some(check) = self.latest.get(key) {
            check.stop.store(true, Ordering::Relaxed);
        }
    }

    /// Stops and forgets the checks of every root but these, since their text has changed.
    pub fn keep<'a>(&mut self, roots: impl Iterator<Item = &'a Path>) {
        let roots: Vec<_> = roots.collect();
        for (_, check) in self.latest.extract_if(.., |(root, _), _| !roots.contains(&root.as_path())) {
            check.stop.store(true, Ordering::Relaxed);
        }
    }

    pub fn hear(&mut self, news: News) {
        if let Some(latest) = self.latest.get_mut(&news.key).filter(|it| Arc::ptr_eq(&it.stop, &news.stop)) {
            *latest = news;
        }
    }

    /// A lens for each assertion in a file of a script that loads.
    pub fn lenses(&self, project: &Project, path: &Path) -> Value {
        let lens = |(span, key, state): (Span, Key, Option<&State>)| {
            let (title, command) = match state {
                None => ("Check".to_owned(), CHECK),
                Some(State::Running { progress }) => (format!("Stop checking {progress}"), STOP),
                Some(State::Ended { headline, .. }) => (headline.clone(), CHECK),
            };
            let command = json!({ "title": title.trim_end(), "command": command, "arguments": key });
            Some(json!({ "range": project.range_in(path, span)?, "command": command }))
        };
        self.assertions(project).filter_map(lens).collect()
    }

    /// The report of each check that did not pass, with the place of its assertion.
    pub fn reports<'a>(&'a self, project: &'a Project) -> impl Iterator<Item = (Span, &'a Verdict, &'a str)> {
        self.assertions(project).filter_map(|(span, _, state)| match state? {
            State::Ended { verdict, report, .. } if *verdict != Verdict::Passed => {
                Some((span, verdict, report.trim_end()))
            }
            _ => None,
        })
    }

    fn assertions<'a>(
        &'a self,
        project: &'a Project,
    ) -> impl Iterator<Item = (Span, Key, Option<&'a State>)> {
        let assertions = project.analysis.script().into_iter().flat_map(|script| script.assertions());
        assertions.enumerate().filter_map(|(index, assertion)| {
            let key = (project.paths().next()?.to_owned(), index);
            let state = self.latest.get(&key).map(|news| &news.state);
            Some((assertion.span, key, state))
        })
    }
}

struct Reporter {
    key: Key,
    stop: Arc<AtomicBool>,
    sender: Sender<News>,
}

impl Reporter {
    fn news(&self, state: State) -> News {
        News { key: self.key.clone(), stop: Arc::clone(&self.stop), state }
    }

    fn send(&self, state: State) {
        // This fails only when the server has ended.
        _ = self.sender.send(self.news(state));
    }
}

impl Spectator for Reporter {
    fn show(&self, reading: Reading<'_>) {
        let states = aeting_cspm::text::units::counted(reading.states, "state");
        self.send(State::Running { progress: format!("({states}, {} s)", reading.elapsed.as_secs()) });
    }
}
