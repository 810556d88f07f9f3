//! The Python process that acts on the app and reads its screen. `driver.py` is its other half. It uses the runtime of
//! generated tests, so a step does in a test what it did here.

use std::{fs, path::Path, time::Duration};

use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    device::{
        Error,
        adb::Device,
        run::{Secrets, Worker},
    },
    files,
    pages::{Locator, Suite},
    route::{LinkStructure, literal},
    scenario::{Action, Gesture, Intent, Step},
};

/// How long one action may take, with the wait for a still screen.
const TIME_LIMIT: Duration = Duration::from_secs(300);

const ROLE: files::Role = "the runtime";

/// What the device shows after a request.
#[derive(Deserialize)]
pub struct Answer {
    /// Whether the action could be taken.
    pub is_done: bool,
    pub window: String,
    pub hierarchy: String,
}

pub struct Driver<'a> {
    device: &'a Device,
    worker: Worker,
}

impl<'a> Driver<'a> {
    /// Starts `python` with a copy of the runtime in the folder `work`. The values of `variables` are secrets.
    pub fn start(python: &Path, device: &'a Device, work: &Path, variables: &[&str]) -> Result<Self, Error> {
        let package = work.join("aeting");
        fs::create_dir_all(&package).map_err(Error::at(&package))?;
        let suite = Suite::default().describe(&LinkStructure::default(), &[], work);
        let runtime = aeting_runtime::FILES.map(|(name, source)| (package.join(name), source));
        for (path, text) in runtime.into_iter().chain([(work.join("suite.json"), &*suite)]) {
            files::write(&path, ROLE, text).map_err(Error::at(&path))?;
        }
        let worker =
            Worker::start(python, include_str!("driver.py"), device, &work.join("output"), |command| {
                command.arg(work).args(variables);
            })?;
        Ok(Self { device, worker })
    }

    pub fn secrets(&self) -> &Secrets {
        &self.worker.secrets
    }

    /// Takes a step. An activity is started in a new process.
    pub fn take(&mut self, step: &Step) -> Result<Answer, Error> {
        self.worker.send(&request(step));
        let problem = match self.worker.answer::<Answer>(TIME_LIMIT) {
            Some(Ok(answer)) => return Ok(answer),
            Some(Err(said)) => format!("could not drive the app:\n{}", self.secrets().redact(&said)),
            None => return Err(self.device.lost("its screen could not be read")),
        };
        self.device.check()?;
        Err(Error::Program { program: "Python".into(), problem })
    }
}

fn request(step: &Step) -> Value {
    let on_widget = |widget, method: &str, arguments: &str| json!({ "widget": Locator::of(widget), "method": method, "arguments": arguments });
    match (&step.action, &step.env) {
        (Action::TypeText { widget, .. }, Some(name)) => {
            json!({ "widget": Locator::of(widget), "env": name })
        }
        (Action::TypeText { widget, text }, None) => on_widget(widget, "set_text", &literal::string(text)),
        (Action::Touch { callback, widget }, _) => {
            let (method, arguments) = Gesture::method(callback);
            on_widget(widget, method, arguments)
        }
        (Action::PressKey { key }, _) => json!({ "key": key }),
        (Action::LaunchActivity(intent), _) => {
            json!({ "launch": intent.component, "intent": Intent { component: None, ..intent.clone() } })
        }
        _ => unreachable!("exploration takes only steps on the app's screens"),
    }
}
