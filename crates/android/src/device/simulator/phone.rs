//! One simulated device: whether it is connected, its apps and their processes, and how an effect changes them.

use std::{
    collections::{BTreeMap, BTreeSet},
    net::{Shutdown, TcpStream},
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
    time::{Duration, Instant},
};

use super::{
    Condition,
    app::{App, Effect},
    forward::Forward,
    logcat::Log,
    player::Player,
    screen::Frame,
};
use crate::device::log::{Mark, TAG};

/// The process of the system's services.
const SYSTEM: u32 = 1000;

/// The most screens that one event opens in a row. A model may send two screens to each other for ever.
const OPENING_LIMIT: usize = 16;

pub struct Phone {
    pub number: u64,
    pub serial: String,
    pub condition: Condition,
    state: Mutex<State>,
}

#[derive(Default)]
pub struct State {
    pub apps: BTreeMap<String, Installed>,
    /// The open screens, the visible one last. With none, the launcher shows.
    pub stack: Vec<Frame>,
    /// The screens that the home key put aside.
    pub hidden: Vec<Frame>,
    /// The system's flags, such as `wifi`, which apps can require like their own.
    pub flags: BTreeSet<String>,
    /// What `settings put` stored, by namespace and key.
    pub settings: BTreeMap<[String; 2], String>,
    /// Whether `dumpsys battery` has put a state in place of the real one.
    pub is_battery_faked: bool,
    pub files: BTreeMap<String, Arc<[u8]>>,
    pub log: Log,
    pub player: Option<Player>,
    /// The reports of freezes.
    pub dropbox: String,
    pub monkey: Option<u32>,
    pub is_status_bar_shut: bool,
    /// Whether the Home button is off.
    pub is_home_disabled: bool,
    /// Whether the lock screen is up.
    pub is_locked: bool,
    /// The selector of each element that Appium has been given.
    pub elements: Vec<serde_json::Value>,
    pub forwards: Vec<Forward>,
    /// R8's mapping for the APKs that are installed.
    pub mapping: Option<PathBuf>,
    pub tests_begun: u32,
    /// While it is unplugged, when it will be back, if ever.
    away: Option<Option<Instant>>,
    connections: Vec<Weak<TcpStream>>,
    last_pid: u32,
}

pub struct Installed {
    pub app: Arc<App>,
    /// Its data.
    pub flags: BTreeSet<String>,
    pub pid: Option<u32>,
}

impl Phone {
    pub fn new(number: u64, condition: Condition, apps: &[App]) -> Self {
        let apps =
            apps.iter().map(|app| (app.package.clone(), Installed::new(Arc::new(app.clone())))).collect();
        let flags =
            ["wifi", "data", "bluetooth", "nfc", "location", "charging", "screen"].map(String::from).into();
        let state = State { apps, flags, last_pid: 4000, ..State::default() };
        let serial = match condition {
            Condition::Wireless => format!("adb-simulated-{number} (2)._adb-tls-connect._tcp"),
            _ => format!("simulated-{number}"),
        };
        Self { number, serial, condition, state: Mutex::new(state) }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Installed {
    pub fn new(app: Arc<App>) -> Self {
        Self { flags: app.flags.iter().cloned().collect(), app, pid: None }
    }
}

impl State {
    pub fn is_plugged(&self) -> bool {
        self.away.is_none_or(|back| back.is_some_and(|back| Instant::now() >= back))
    }

    /// Notes a connection that unplugging will break.
    pub fn connect(&mut self, stream: &Arc<TcpStream>) {
        self.connections.retain(|connection| connection.strong_count() > 0);
        self.connections.push(Arc::downgrade(stream));
    }

    /// Breaks every connection, and takes none for a while or for good.
    pub fn unplug(&mut self, time: Option<Duration>) {
        self.away = Some(time.map(|time| Instant::now() + time));
        for connection in self.connections.drain(..).filter_map(|connection| connection.upgrade()) {
            let _ = connection.shutdown(Shutdown::Both);
        }
    }

    pub fn new_pid(&mut self) -> u32 {
        self.last_pid += 1;
        self.last_pid
    }

    pub fn holds(&self, app: &App, requirements: &[String]) -> bool {
        let own = self.apps.get(&app.package).map(|installed| &installed.flags);
        let is_set = |flag: &str| self.flags.contains(flag) || own.is_some_and(|own| own.contains(flag));
        requirements
            .iter()
            .all(|flag| flag.strip_prefix('!').map_or_else(|| is_set(flag), |flag| !is_set(flag)))
    }

    /// Carries out the first of `effects` that applies, and the opening of any screen that it leads to.
    pub fn perform(&mut self, app: &Arc<App>, effects: &[Effect]) {
        let mut effects = effects;
        for _ in 0..OPENING_LIMIT {
            let Some(pid) = self.process(app) else { return };
            let Some(effect) = effects.iter().find(|effect| self.holds(app, &effect.requires)) else {
                return;
            };
            for method in effect.runs.iter().filter(|method| app.is_probed(method)) {
                self.log.write(pid, 'I', TAG, &Mark::Hit(method).to_string());
            }
            if effect.crash.is_some() || effect.freeze {
                return self.fail(app, pid, effect);
            }
            if let Some(Installed { flags, .. }) = self.apps.get_mut(&app.package) {
                flags.retain(|flag| !effect.clears.contains(flag));
                flags.extend(effect.sets.iter().cloned());
            }
            if effect.finish {
                self.stack.pop();
            }
            let Some(screen) = effect.to.as_ref().and_then(|to| app.screen(to)) else {
                match self.stack.last().filter(|frame| effect.finish && frame.app.package == app.package) {
                    Some(below) => effects = &app.screens[below.screen].result,
                    None => return,
                }
                continue;
            };
            self.push(app, screen);
            effects = &app.screens[screen].open;
        }
    }

    /// Shows a screen over the current one.
    pub fn open(&mut self, app: &Arc<App>, screen: usize) {
        if self.process(app).is_some() {
            self.push(app, screen);
            self.perform(app, &app.screens[screen].open);
        }
    }

    /// Ends an app's process, and closes its screens.
    pub fn stop(&mut self, package: &str) {
        self.apps.get_mut(package).into_iter().for_each(|installed| installed.pid = None);
        self.stack.retain(|frame| frame.app.package != package);
        self.hidden.retain(|frame| frame.app.package != package);
    }

    fn push(&mut self, app: &Arc<App>, screen: usize) {
        self.log.write(
            SYSTEM,
            'I',
            "ActivityTaskManager",
            &format!("Displayed {}", app.screens[screen].window),
        );
        self.stack.iter_mut().for_each(|frame| frame.has_keyboard = false);
        self.stack.push(Frame::new(app.clone(), screen));
    }

    /// The app's process, which is started if need be. There is none if the app dies on starting.
    fn process(&mut self, app: &Arc<App>) -> Option<u32> {
        if self.apps.get(&app.package)?.pid.is_none() {
            let pid = self.new_pid();
            self.apps.get_mut(&app.package)?.pid = Some(pid);
            self.log.write(SYSTEM, 'I', "ActivityManager", &format!("Start proc {pid}:{}", app.package));
            self.perform(app, &app.start);
        }
        self.apps.get(&app.package)?.pid
    }

    /// Reports a crash or a freeze as Android does, and ends the process.
    fn fail(&mut self, App { package, .. }: &App, pid: u32, effect: &Effect) {
        let frame = |method: &String| {
            let name = method.split('(').next().unwrap_or_default().trim_start_matches('L');
            format!("{}(Unknown Source)", name.replace(";->", ".").replace('/', "."))
        };
        let frames =
            effect.runs.iter().rev().map(frame).chain(["android.os.Looper.loop(Looper.java:294)".into()]);
        let stack: String = frames.map(|frame| format!("\n\tat {frame}")).collect();
        let process = effect.process.as_ref().unwrap_or(package);
        if let Some(exception) = &effect.crash {
            let report = format!("FATAL EXCEPTION: main\nProcess: {process}, PID: {pid}\n{exception}{stack}");
            self.log.write(pid, 'E', "AndroidRuntime", &report);
        } else {
            let report = format!("ANR in {process}\nPID: {pid}\nReason: Input dispatching timed out");
            self.log.write(SYSTEM, 'E', "ActivityManager", &report);
            let thread =
                format!("\"main\" prio=5 tid=1 Runnable\n  | group=\"main\"{}", stack.replace('\t', "  "));
            self.dropbox +=
                &format!("{}\ndata_app_anr\nProcess: {process}\nPID: {pid}\n\n{thread}\n\n", "=".repeat(40));
        }
        self.stop(package);
    }
}
