//! The adb server and its devices, through `adb_client`. Nothing here starts a server, and no call waits
//! for ever.

mod install;
mod profile;

use std::{
    env, fmt,
    io::{self, Read, Write},
    net::{Ipv4Addr, SocketAddr, SocketAddrV4, TcpStream, ToSocketAddrs},
    str::FromStr,
    sync::mpsc,
    thread,
    time::Duration,
};

use adb_client::{ADBDeviceExt, RustADBError, server_device::ADBServerDevice};
use itertools::Itertools;

use super::{Error, log::Mark, log::TAG};

const DEFAULT_PORT: u16 = 5037;

/// How long a device may take over an ordinary request.
const TIME_LIMIT: Duration = Duration::from_secs(60);

/// A marker that is printed after each command's output. Without it, a broken connection would look like a command that
/// has finished.
const END: &str = "aeting-exit:";

const UNAUTHORISED: &str = "it is unauthorised: unlock it and accept the USB debugging prompt";

/// Where an adb server listens. It parses from `PORT` or `HOST:PORT`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Server(pub SocketAddrV4);

/// A device, which need not be attached just now.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Device {
    server: Server,
    serial: String,
}

impl Server {
    /// The server that the `adb` command would use, given the environment's variables.
    pub fn from_environment() -> Result<Self, Error> {
        let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
        let address = variable("ADB_SERVER_SOCKET").unwrap_or_else(|| {
            let host = variable("ANDROID_ADB_SERVER_ADDRESS").or_else(|| variable("ANDROID_ADB_SERVER_HOST"));
            let port = variable("ANDROID_ADB_SERVER_PORT").unwrap_or(DEFAULT_PORT.to_string());
            format!("{}:{port}", host.as_deref().unwrap_or("127.0.0.1"))
        });
        address.parse()
    }

    /// The variables that lead `aeting`, `adb`, adbutils and uiautomator2 to this server.
    pub fn environment(self) -> [(&'static str, String); 4] {
        [
            ("ANDROID_ADB_SERVER_HOST", self.0.ip().to_string()),
            ("ANDROID_ADB_SERVER_ADDRESS", self.0.ip().to_string()),
            ("ANDROID_ADB_SERVER_PORT", self.0.port().to_string()),
            ("ADB_SERVER_SOCKET", format!("tcp:{self}")),
        ]
    }

    /// The device with this serial.
    pub fn device(self, serial: &str) -> Device {
        Device { server: self, serial: serial.to_owned() }
    }

    /// Each attached device, or the reason why it cannot be used.
    pub fn devices(self) -> Result<Vec<Result<Device, Error>>, Error> {
        let listing =
            within(TIME_LIMIT, move || self.listing().ok()).flatten().ok_or(Error::NoServer(self.0))?;
        let usable = |(serial, state)| {
            let device = self.device(serial);
            match state {
                "device" => Ok(device),
                "unauthorized" => Err(device.refused(UNAUTHORISED)),
                state => Err(device.lost(format!("its state is `{state}`"))),
            }
        };
        Ok(listing.lines().filter_map(|line| line.split_once('\t')).map(usable).collect())
    }

    /// A line for each device: its serial, a tab and its state. `adb_client` fails on the whole list if either has a
    /// space, as the serials of wireless debugging can.
    fn listing(self) -> io::Result<String> {
        let (mut stream, mut header, mut listing) = (TcpStream::connect(self.0)?, [0; 8], String::new());
        stream.write_all(b"000chost:devices").and_then(|()| stream.read_exact(&mut header))?;
        let length = header
            .strip_prefix(b"OKAY")
            .and_then(|it| u64::from_str_radix(str::from_utf8(it).ok()?, 16).ok());
        stream.take(length.ok_or(io::ErrorKind::InvalidData)?).read_to_string(&mut listing).map(|_| listing)
    }
}

impl FromStr for Server {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let address = text.strip_prefix("tcp:").unwrap_or(text);
        let only_v4 = |address| if let SocketAddr::V4(address) = address { Some(address) } else { None };
        let found = match address.parse() {
            Ok(port) => Some(SocketAddrV4::new(Ipv4Addr::LOCALHOST, port)),
            Err(_) => address.to_socket_addrs().into_iter().flatten().find_map(only_v4),
        };
        let wrong =
            || format!("`{text}` is not an adb server's address: expected PORT or HOST:PORT, on IPv4");
        found.map(Self).ok_or_else(|| Error::Usage(wrong()))
    }
}

impl fmt::Display for Server {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl Device {
    /// The name by which adb knows it.
    pub fn serial(&self) -> &str {
        &self.serial
    }

    /// Runs a command whose `words` stay text whatever they hold, and returns all that it printed.
    pub fn shell(&self, words: &[&str]) -> Result<String, Error> {
        self.shell_within(TIME_LIMIT, words)
    }

    /// Fails unless the device takes commands.
    pub fn check(&self) -> Result<(), Error> {
        self.shell(&["true"]).map(drop)
    }

    /// The variables that lead `adb`, adbutils and uiautomator2 to this device.
    pub(super) fn environment(&self) -> impl Iterator<Item = (&'static str, String)> {
        self.server.environment().into_iter().chain([("ANDROID_SERIAL", self.serial.clone())])
    }

    /// Writes a mark to the device's log.
    pub(super) fn mark(&self, mark: Mark) -> Result<(), Error> {
        self.shell(&["log", "-t", TAG, &mark.to_string()]).map(drop)
    }

    pub(super) fn shell_within(&self, limit: Duration, words: &[&str]) -> Result<String, Error> {
        let command = format!("{}; echo {END}", quote(words));
        let output = self.request(limit, move |client| {
            let mut output = Vec::new();
            client.shell_command(&command, Some(&mut output), None).map(|_| output)
        })?;
        // Standard error is a stream of its own, so it may come after the end. Old devices send CRLF.
        let output = String::from_utf8_lossy(&output).replace("\r\n", "\n");
        let (before, after) = output.rsplit_once(END).ok_or_else(|| self.lost("the connection broke"))?;
        Ok(format!("{before}{}", after.trim_start()))
    }

    /// Runs a command until it ends, the connection breaks or `out` fails.
    pub(super) fn stream(&self, words: &[&str], out: &mut dyn Write) {
        let _ = self.client().shell_command(&quote(words), Some(out), None);
    }

    /// The contents of a file on the device.
    pub(super) fn pull(&self, path: &'static str) -> Result<Vec<u8>, Error> {
        self.request(TIME_LIMIT, move |client| {
            let mut bytes = Vec::new();
            ADBDeviceExt::pull(&client, path, &mut bytes).map(|()| bytes)
        })
    }

    /// Turns the screen on and dismisses the lock screen. It fails if that needs a PIN, a pattern or a password.
    pub(super) fn wake(&self) -> Result<(), Error> {
        self.shell(&["input", "keyevent", "KEYCODE_WAKEUP"])?;
        let is_locked = |user: &str| user.contains("(current)") && user.contains("deviceLocked=1");
        if self.shell(&["dumpsys", "trust"])?.lines().any(is_locked) {
            return Err(self.refused("its screen is locked: unlock it, or remove its screen lock"));
        }
        self.shell(&["wm", "dismiss-keyguard"]).map(drop)
    }

    fn client(&self) -> ADBServerDevice {
        ADBServerDevice::new(self.serial.clone(), Some(self.server.0))
    }

    fn request<T: Send + 'static>(
        &self,
        limit: Duration,
        request: impl FnOnce(ADBServerDevice) -> adb_client::Result<T> + Send + 'static,
    ) -> Result<T, Error> {
        let client = self.client();
        let silent = || self.lost(format!("it gave no answer in {} s", limit.as_secs()));
        within(limit, move || request(client)).ok_or_else(silent)?.map_err(|error| match error {
            RustADBError::ADBRequestFailed(why) if why.contains("unauthorized") => self.refused(UNAUTHORISED),
            RustADBError::ADBRequestFailed(why) if why.starts_with("device") => self.lost(why),
            RustADBError::ADBRequestFailed(why) => self.refused(why),
            RustADBError::IOError(error) if error.kind() == io::ErrorKind::ConnectionRefused => {
                Error::NoServer(self.server.0)
            }
            other => self.lost(format!("the connection broke ({other})")),
        })
    }

    pub(super) fn lost(&self, problem: impl Into<String>) -> Error {
        Error::Lost { serial: self.serial.clone(), problem: problem.into() }
    }

    pub(super) fn refused(&self, problem: impl Into<String>) -> Error {
        Error::Refused { serial: self.serial.clone(), problem: problem.into() }
    }
}

/// A command line for the device's shell.
pub(super) fn quote(words: &[&str]) -> String {
    let quoter = shlex::Quoter::new().allow_nul(true);
    words.iter().map(|word| quoter.quote(&word.replace('\0', " ")).unwrap_or_default().into_owned()).join(" ")
}

/// What `work` returns, if it does so in time. The client has no time limits of its own.
fn within<T: Send + 'static>(limit: Duration, work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(work()));
    receiver.recv_timeout(limit).ok()
}
