//! The loop that answers requests, takes edits, and publishes diagnostics.

use std::collections::BTreeMap;
use std::error::Error;

use aeting_csp::check::{Options, Verdict};
use crossbeam_channel::{select, unbounded};
use itertools::Itertools;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use crate::checks::{CHECK, Checks, Key, STOP};
use crate::names::{self, Target};
use crate::protocol::{Parameters, Range};
use crate::rename::rename;
use crate::workspace::Workspace;

type Fallible<T> = Result<T, Box<dyn Error + Send + Sync>>;

/// The protocol's `DiagnosticSeverity`.
const ERROR: u8 = 1;
const WARNING: u8 = 2;

struct Server {
    connection: Connection,
    workspace: Workspace,
    checks: Checks,
    /// What the editor was last told of each URI.
    published: BTreeMap<String, Vec<Value>>,
    /// How many times the editor has been asked to read the lenses again, if it can be asked.
    refreshes: Option<i32>,
}

pub fn run(connection: Connection, options: Options) -> Fallible<()> {
    let client = connection.initialize(json!({
        "textDocumentSync": { "openClose": true, "change": 1, "save": true },
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": true,
        "documentSymbolProvider": true,
        "completionProvider": {},
        "codeLensProvider": {},
        "executeCommandProvider": { "commands": [CHECK, STOP] },
    }))?;
    let refreshes = (client["capabilities"]["workspace"]["codeLens"]["refreshSupport"] == true).then_some(0);
    let (sender, news) = unbounded();
    let (workspace, checks) = (Workspace::new(), Checks::new(options, sender));
    let mut server = Server { connection, workspace, checks, published: BTreeMap::new(), refreshes };
    let mut is_stale = false;
    loop {
        let has_changed = select! {
            recv(server.connection.receiver) -> message => match message {
                Ok(Message::Request(request)) if server.connection.handle_shutdown(&request)? => return Ok(()),
                Ok(Message::Request(request)) => server.respond(request)?,
                Ok(Message::Notification(notification)) => server.hear(notification),
                Ok(Message::Response(_)) => false,
                Err(_) => return Ok(()),
            },
            recv(news) -> news => {
                server.checks.hear(news?);
                true
            }
        };
        is_stale |= has_changed;
        // While edits are waiting, an analysis would be out of date before it was shown.
        if server.connection.receiver.is_empty() && std::mem::take(&mut is_stale) {
            server.publish()?;
        }
    }
}

impl Server {
    /// Takes a notification, and tells whether it changed a document.
    fn hear(&mut self, notification: Notification) -> bool {
        let Ok(parameters) = serde_json::from_value::<Parameters>(notification.params) else { return false };
        let (workspace, uri) = (&mut self.workspace, &parameters.text_document.uri);
        match (notification.method.as_str(), parameters.content_changes.last()) {
            ("textDocument/didOpen", _) => workspace.edit(uri, &parameters.text_document.text),
            ("textDocument/didChange", Some(whole)) => workspace.edit(uri, &whole.text),
            ("textDocument/didClose", _) => workspace.close(uri),
            ("textDocument/didSave" | "workspace/didChangeWatchedFiles", _) => {}
            _ => return false,
        }
        workspace.forget_outdated();
        self.checks.keep(workspace.projects.iter().filter_map(|project| project.paths().next()));
        true
    }

    /// Answers a request, and tells whether it started or stopped a check.
    fn respond(&mut self, Request { id, method, params }: Request) -> Fallible<bool> {
        self.workspace.update();
        let parameters =
            serde_json::from_value::<Option<Parameters>>(params).map_err(|error| error.to_string());
        let response = match parameters.and_then(|it| self.answer(&method, it.unwrap_or_default())) {
            Ok(Some(result)) => Response::new_ok(id, result),
            Ok(None) => {
                Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("no method {method}"))
            }
            Err(reason) => Response::new_err(id, ErrorCode::RequestFailed as i32, reason),
        };
        self.connection.sender.send(response.into())?;
        Ok(method == "workspace/executeCommand")
    }

    /// The result of a method, or `None` if it is unknown.
    fn answer(&mut self, method: &str, parameters: Parameters) -> Result<Option<Value>, String> {
        if method == "workspace/executeCommand" {
            return self.execute(parameters).map(|()| Some(Value::Null));
        }
        let Some(method) = method.strip_prefix("textDocument/") else { return Ok(None) };
        let (path, position) = (&self.workspace.path(&parameters.text_document.uri), parameters.position);
        let project = self.workspace.project(path).ok_or("the document is not open")?;
        let target = Target::at(project, path, position);
        Ok(Some(match method {
            "hover" => names::hover(project, path, position).into(),
            "completion" => names::completion(project, path, position).into(),
            "documentSymbol" => names::outline(project, path),
            "codeLens" => self.checks.lenses(project, path),
            "definition" => {
                target.map(|it| json!({ "uri": self.workspace.uri(&it.path), "range": it.range })).into()
            }
            "references" => {
                let with_binder = parameters.context.include_declaration;
                target.map(|target| names::references(&self.workspace, &target, with_binder)).into()
            }
            "rename" => {
                let target = target.ok_or("there is no name of the script's own here")?;
                rename(&self.workspace, &target, &parameters.new_name)?
            }
            _ => return Ok(None),
        }))
    }

    fn execute(&mut self, parameters: Parameters) -> Result<(), String> {
        let key: Key =
            serde_json::from_value(parameters.arguments.into()).map_err(|error| error.to_string())?;
        let project = self.workspace.projects.iter().find(|project| project.paths().next() == Some(&key.0));
        match parameters.command.as_str() {
            CHECK => self.checks.start(project.ok_or("the script is not open")?, key)?,
            STOP => self.checks.stop(&key),
            other => return Err(format!("no command {other}")),
        }
        Ok(())
    }

    fn publish(&mut self) -> Fallible<()> {
        self.workspace.update();
        let current = self.diagnostics();
        for uri in self.published.keys().merge(current.keys()).dedup() {
            if self.published.get(uri) != current.get(uri) {
                let parameters =
                    json!({ "uri": uri, "diagnostics": current.get(uri).map_or(&[][..], Vec::as_slice) });
                self.connection
                    .sender
                    .send(Notification::new("textDocument/publishDiagnostics".into(), parameters).into())?;
            }
        }
        self.published = current;
        if let Some(count) = &mut self.refreshes {
            *count = count.wrapping_add(1);
            self.connection
                .sender
                .send(Request::new((*count).into(), "workspace/codeLens/refresh".into(), ()).into())?;
        }
        Ok(())
    }

    fn diagnostics(&self) -> BTreeMap<String, Vec<Value>> {
        let mut all = BTreeMap::<_, Vec<_>>::new();
        for project in &self.workspace.projects {
            let errors = project
                .analysis
                .errors()
                .iter()
                .map(|error| (error.span, ERROR, error.code.name(), error.with_notes()));
            let reports = self.checks.reports(project).map(|(span, verdict, report)| {
                let severity = if matches!(verdict, Verdict::Undecided(_)) { WARNING } else { ERROR };
                (span, severity, "assertion", report.to_owned())
            });
            for (span, severity, code, message) in errors.chain(reports) {
                let start = || Some((project.paths().next()?, Range::default()));
                let Some((path, range)) = project.place(span).or_else(start) else { continue };
                let diagnostic = json!({ "range": range, "severity": severity, "code": code, "source": "aeting", "message": message });
                let list = all.entry(self.workspace.uri(path)).or_default();
                // Two scripts that include one file find the same errors in it.
                if !list.contains(&diagnostic) {
                    list.push(diagnostic);
                }
            }
        }
        all
    }
}
