//! What the playground can ask, answered by the code that serves the command and the language server.

use std::sync::Arc;
use std::time::Duration;

use aeting_csp::check::{Options, Session};
use aeting_csp::explore::Probe;
use aeting_csp::limits::{Limits, Reading, Spectator};
use aeting_cspm::syntax::{Buffers, Span};
use aeting_cspm::types::{Analysis, ItemKind};
use aeting_report::report::probe::View;
use aeting_report::report::{Style, html, text};
use aeting_report::suite::{Input, Selection, Suite};
use serde::Deserialize;
use serde_json::{Value, json};

const NAME: &str = "script.csp";
const CHECK_TIME: Duration = Duration::from_secs(120);
const PROBE_TIME: Duration = Duration::from_secs(10);

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Request {
    /// The errors, assertions and processes of a script.
    Analyse { script: String },
    /// The report of one assertion.
    Check { script: String, index: usize },
    /// The view of a process after some choices.
    Probe { script: String, process: String, choices: Vec<usize> },
}

pub fn answer(request: Request) -> Result<Value, String> {
    match request {
        Request::Analyse { script } => Ok(analyse(&script)),
        Request::Check { script, index } => Ok(check(script, index)),
        Request::Probe { script, process, choices } => {
            probe(&script, &process, &choices).map_err(|error| error.to_string())
        }
    }
}

fn analyse(script: &str) -> Value {
    let mut files = Buffers::default();
    files.insert(NAME, script);
    let analysis = Analysis::new(Arc::new(files), NAME.as_ref());
    let sources = analysis.sources();
    // JavaScript counts in UTF-16 units.
    let ends = |span: Span| {
        let bytes = sources.range(span).map_or(0..0, |(_, bytes)| bytes);
        [bytes.start, bytes.end].map(|at| script[..script.floor_char_boundary(at)].encode_utf16().count())
    };
    let errors = analysis.errors().iter().map(|error| {
        let [from, to] = ends(error.span);
        json!({ "from": from, "to": to, "message": error.with_notes() })
    });
    let assertions = analysis.script().into_iter().flat_map(|script| script.assertions());
    let processes = analysis.outline().into_iter().filter(|item| item.kind == ItemKind::Process);
    json!({
        "errors": errors.collect::<Value>(),
        "assertions": assertions.map(|assertion| assertion.text.as_str()).collect::<Value>(),
        "processes": processes.map(|item| sources.text(item.name)).collect::<Value>(),
    })
}

fn check(script: String, index: usize) -> Value {
    let limits = Limits::default().with_timeout(CHECK_TIME).with_spectator(Some(Arc::new(Page)));
    let mut suite = Suite::default()
        .with_selection(Selection::default().with_index(index))
        .with_settings(Options::default().with_limits(limits));
    (suite.inputs, suite.draw) = (vec![Input::Piped(script)], true);
    let mut run = suite.run();
    run.records.iter_mut().for_each(|record| record.path = NAME.into());
    json!({ "status": run.status().name(), "page": html::page(&run, Style::default()) })
}

fn probe(script: &str, process: &str, choices: &[usize]) -> Result<Value, Box<dyn std::error::Error>> {
    let mut session = Session::from_source(NAME, script)?;
    session.limit(&Limits::default().with_timeout(PROBE_TIME), process);
    let mut probe = Probe::start(&mut session, process)?;
    for &choice in choices {
        probe.choices().get(choice).ok_or("there is no such choice")?;
        probe.take(&mut session, choice)?;
    }
    Ok(serde_json::to_value(View::new(&probe, &mut session, Style::default()))?)
}

struct Page;

impl Spectator for Page {
    fn show(&self, reading: Reading<'_>) {
        crate::post(&json!({ "progress": text::progress(reading) }));
    }
}
