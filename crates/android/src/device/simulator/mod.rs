//! An adb server with simulated devices, for trying the pipeline with no phone.
//!
//! It speaks adb's protocol on loopback, so `adb`, adbutils and uiautomator2 work with it unchanged. It runs
//! no bytecode: an app is a model of screens, flags and the methods that each event runs.
//!
//! ```
//! use aeting::device::simulator::{Condition, Simulator};
//!
//! let simulator = Simulator::start(0, &[Condition::Ok], &[])?;
//! let profile = simulator.server().device("simulated-1").profile()?;
//! assert_eq!(profile.sdk, Some(34));
//! # Ok::<(), aeting::device::Error>(())
//! ```

mod activities;
mod apk;
mod app;
mod appium;
mod forward;
mod http;
mod logcat;
mod model;
mod monkey;
mod packages;
mod phone;
mod player;
mod protocol;
mod screen;
mod shell;
mod sync;
mod system;
mod uiautomator;

use std::{
    net::{Ipv4Addr, SocketAddrV4, TcpListener, TcpStream},
    path::Path,
    str::FromStr,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
};

pub use app::App;

use self::phone::Phone;
use super::{Error, adb::Server};
use crate::android::Mapping;

/// Every simulated device has Android 14.
const API_LEVEL: u32 = 34;

/// The manufacturer by which a simulated device is known.
pub(super) const MANUFACTURER: &str = "AETing";

/// What is right or wrong with a simulated device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Condition {
    /// Nothing is wrong.
    Ok,
    /// Its shell may send protected broadcasts and start unexported components.
    Rooted,
    /// Nobody has accepted its USB debugging prompt.
    Unauthorised,
    /// It has no room for an install.
    Full,
    /// It drops off during its second test, and is back a second later.
    Flaky,
    /// It drops off during its second test, for good.
    Dying,
    /// It reports the properties of a physical phone. The other devices report those of an emulator.
    Physical,
    /// It has a PIN, so once its screen has gone off it stays locked.
    Pin,
    /// It is attached by wireless debugging, under a serial that has a space.
    Wireless,
}

impl Condition {
    /// Every condition, by name.
    pub const NAMES: [(&str, Self); 9] = [
        ("ok", Self::Ok),
        ("rooted", Self::Rooted),
        ("unauthorised", Self::Unauthorised),
        ("full", Self::Full),
        ("flaky", Self::Flaky),
        ("dying", Self::Dying),
        ("physical", Self::Physical),
        ("pin", Self::Pin),
        ("wireless", Self::Wireless),
    ];
}

impl FromStr for Condition {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::NAMES.iter().find(|(known, _)| *known == name.replace("ized", "ised"));
        found
            .map(|&(_, condition)| condition)
            .ok_or_else(|| format!("expected one of {}", Self::NAMES.map(|pair| pair.0).join(", ")))
    }
}

/// A running server. It stops when dropped.
pub struct Simulator {
    server: Server,
    phones: Arc<[Arc<Phone>]>,
    is_stopped: Arc<AtomicBool>,
}

impl Simulator {
    /// Listens on `port` of the loopback address, or on any free one if that is 0. It has a device for each
    /// of `conditions`, called `simulated-1` and so on, with `apps` installed.
    pub fn start(port: u16, conditions: &[Condition], apps: &[App]) -> Result<Self, Error> {
        let listen = || {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
            listener.local_addr().map(|address| (listener, address.port()))
        };
        let (listener, port) =
            listen().map_err(|error| Error::Usage(format!("cannot listen on port {port}: {error}")))?;
        let phones: Arc<[_]> = (1..)
            .zip(conditions)
            .map(|(number, &condition)| Arc::new(Phone::new(number, condition, apps)))
            .collect();
        let is_stopped = Arc::new(AtomicBool::new(false));

        let (served, stop) = (phones.clone(), is_stopped.clone());
        thread::spawn(move || {
            for stream in listener.incoming().take_while(|_| !stop.load(Ordering::Relaxed)).flatten() {
                let phones = served.clone();
                thread::spawn(move || protocol::serve(stream, &phones));
            }
        });
        Ok(Self { server: Server(SocketAddrV4::new(Ipv4Addr::LOCALHOST, port)), phones, is_stopped })
    }

    /// Has `program` play the APKs that are installed from now on, in place of their models. It is started once for
    /// each device.
    pub fn play_with(&self, program: &Path) -> Result<(), Error> {
        for phone in self.phones.iter() {
            phone.state().player = Some(player::Player::start(program)?);
        }
        Ok(())
    }

    /// Has the devices read each APK that is installed from now on with this mapping file of R8's.
    pub fn use_mapping(&self, mapping: &Path) -> Result<(), Error> {
        Mapping::read(mapping)?;
        self.phones.iter().for_each(|phone| phone.state().mapping = Some(mapping.into()));
        Ok(())
    }

    /// The serial of each device.
    pub fn serials(&self) -> impl Iterator<Item = &str> {
        self.phones.iter().map(|phone| phone.serial.as_str())
    }

    /// Where it listens.
    pub fn server(&self) -> Server {
        self.server
    }
}

impl Drop for Simulator {
    fn drop(&mut self) {
        self.is_stopped.store(true, Ordering::Relaxed);
        for mut state in self.phones.iter().map(|phone| phone.state()) {
            state.unplug(None);
            state.player = None;
            state.forwards.clear();
        }
        // The listener looks at the flag when it next accepts.
        let _ = TcpStream::connect(self.server.0);
    }
}
