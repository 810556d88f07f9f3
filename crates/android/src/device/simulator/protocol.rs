//! The adb server's side of a connection, as adb's `SERVICES.TXT` and `shell_protocol.h` give it.
//!
//! A request is four hexadecimal digits of length and a text. The answer is `OKAY`, or `FAIL` and a reason.
//! A `host:` request is the server's own. One that picks a device makes the next request that device's.

use std::{
    io::{self, Read, Write},
    net::{Shutdown, TcpStream},
    sync::Arc,
    time::Duration,
};

use itertools::Itertools;

use super::{
    Condition,
    forward::{self, Forward},
    packages,
    phone::Phone,
    shell::Shell,
    sync,
};

/// Every `adb` since 2019 has version 41. One that meets another version restarts the server.
const VERSION: &str = "0029";

const FEATURES: &str = "shell_v2,cmd";

const UNAUTHORIZED: &str = "device unauthorized.\nOtherwise check for a confirmation dialog on your device.";

/// The largest file that a device takes.
pub const FILE_LIMIT: u64 = 2 << 30;

pub fn serve(stream: TcpStream, phones: &[Arc<Phone>]) {
    let stream = Arc::new(stream);
    let _ = stream.set_nodelay(true).and_then(|()| converse(&stream, phones));
    // Closing with input unread would reset the connection, and could lose the answer.
    let _ = stream.shutdown(Shutdown::Write).and_then(|()| io::copy(&mut &*stream, &mut io::sink()));
}

fn converse(connection: &Arc<TcpStream>, phones: &[Arc<Phone>]) -> io::Result<()> {
    let mut stream = &**connection;
    let request = read_request(stream)?;
    let (name, query) = match request.split_once(':') {
        Some(("host-serial" | "host-transport-id", rest)) => {
            rest.split_once(':').map_or((None, rest), |(name, query)| (Some(name), query))
        }
        Some(("host" | "host-usb" | "host-local", query)) => (None, query),
        _ => return reply(stream, Err("device offline (no transport)")),
    };
    let words = query.split(':').collect_vec();
    let name = match words[..] {
        ["version"] => return reply(stream, Ok(VERSION)),
        ["list-forward"] => {
            let lines = phones.iter().flat_map(|phone| {
                let line =
                    |it: &Forward| format!("{} tcp:{} tcp:{}\n", phone.serial, it.address.port(), it.remote);
                phone.state().forwards.iter().map(line).collect_vec()
            });
            return reply(stream, Ok(&lines.collect::<String>()));
        }
        ["host-features"] => return reply(stream, Ok(FEATURES)),
        [list @ ("devices" | "devices-l")] => {
            return reply(stream, Ok(&listing(phones, list == "devices-l")));
        }
        ["transport" | "transport-id", name] | ["tport", "serial", name] => Some(name),
        _ => name,
    };
    let phone = match pick(phones, name) {
        Ok(phone) => phone,
        Err(why) => return reply(stream, Err(&why)),
    };
    match words[0] {
        "features" => return reply(stream, Ok(FEATURES)),
        "get-state" => return reply(stream, Ok("device")),
        "get-serialno" => return reply(stream, Ok(&phone.serial)),
        "forward" | "killforward" => return change_forwards(stream, phone, query),
        "reconnect" => {
            phone.state().unplug(Some(Duration::from_secs(1)));
            return reply(stream, Ok("reconnecting\n"));
        }
        wait if wait.starts_with("wait-for-") => return stream.write_all(b"OKAYOKAY"),
        "tport" => stream.write_all(&[&b"OKAY"[..], &phone.number.to_le_bytes()].concat())?,
        transport if transport.starts_with("transport") => stream.write_all(b"OKAY")?,
        _ => return reply(stream, Err("unknown host service")),
    }
    phone.state().connect(connection);
    serve_device(stream, phone)
}

fn serve_device(mut stream: &TcpStream, phone: &Arc<Phone>) -> io::Result<()> {
    let request = read_request(stream)?;
    let (service, argument) = request.split_once(':').unwrap_or_default();
    let options = service.split(',').collect_vec();
    let work: &dyn Fn() -> io::Result<()> = match (options[0], argument) {
        ("host", "features") => return reply(stream, Ok(FEATURES)),
        ("host", query) if query.contains("forward:") => return change_forwards(stream, phone, query),
        ("shell" | "exec", "") => return reply(stream, Err("a simulated device has no interactive shell")),
        ("exec", line) if line.starts_with("cmd package") && line.contains(" -S ") => {
            &move || install(stream, phone, line)
        }
        ("shell" | "exec", line) => &move || shell(stream, phone, line, options.contains(&"v2")),
        ("sync", _) => &move || sync::serve(stream, phone),
        ("tcp", port) if forward::server(port).is_some() => {
            &move || forward::server(port).map_or(Ok(()), |serve| serve(stream, phone))
        }
        _ => return reply(stream, Err("closed")),
    };
    stream.write_all(b"OKAY").and_then(|()| work())
}

/// `forward:tcp:LOCAL;tcp:REMOTE` or `killforward:tcp:LOCAL`. A port that was left to the server is told.
fn change_forwards(mut stream: &TcpStream, phone: &Arc<Phone>, query: &str) -> io::Result<()> {
    let mut ports = query.split("tcp:").skip(1).map(|port| port.trim_end_matches(';'));
    let Some(local) = ports.next().and_then(|port| port.parse().ok()) else {
        return reply(stream, Err("a simulated device forwards only TCP ports"));
    };
    phone.state().forwards.retain(|forward| forward.address.port() != local);
    let port = match ports.next().map(|remote| Forward::start(phone, local, remote)).transpose() {
        Err(error) => return reply(stream, Err(&format!("cannot bind listener: {error}"))),
        Ok(forward) => {
            let port = forward.as_ref().map(|it| it.address.port().to_string()).filter(|_| local == 0);
            phone.state().forwards.extend(forward);
            port
        }
    };
    stream.write_all(b"OKAY")?;
    port.map_or_else(|| { stream }.write_all(b"OKAY"), |port| reply(stream, Ok(&port)))
}

fn listing(phones: &[Arc<Phone>], is_long: bool) -> String {
    let line = |phone: &Arc<Phone>| {
        let Phone { serial, number, .. } = &**phone;
        let state = if phone.condition == Condition::Unauthorised { "unauthorized" } else { "device" };
        if is_long {
            format!("{serial:22} {state} usb:1-{number} transport_id:{number}\n")
        } else {
            format!("{serial}\t{state}\n")
        }
    };
    phones.iter().filter(|phone| phone.state().is_plugged()).map(line).collect()
}

/// The device with this serial or transport number, or with neither, the only one.
fn pick<'a>(phones: &'a [Arc<Phone>], name: Option<&str>) -> Result<&'a Arc<Phone>, String> {
    let is_named =
        |phone: &Phone| name.is_none_or(|name| name == phone.serial || name == phone.number.to_string());
    match (phones.iter().filter(|phone| is_named(phone) && phone.state().is_plugged()).at_most_one(), name) {
        (Ok(Some(phone)), _) if phone.condition == Condition::Unauthorised => Err(UNAUTHORIZED.into()),
        (Ok(Some(phone)), _) => Ok(phone),
        (Ok(None), Some(name)) => Err(format!("device '{name}' not found")),
        (Ok(None), None) => Err("no devices/emulators found".into()),
        (Err(_), _) => Err("more than one device/emulator".into()),
    }
}

/// An install whose APK follows the request, with its size after `-S`.
fn install(mut stream: &TcpStream, phone: &Phone, line: &str) -> io::Result<()> {
    let size = line.split(' ').skip_while(|&word| word != "-S").nth(1).and_then(|size| size.parse().ok());
    let mut apk = Vec::new();
    stream.take(size.unwrap_or(0).min(FILE_LIMIT)).read_to_end(&mut apk)?;
    let (Ok(said) | Err(said)) = packages::install(phone, &apk, line.contains(packages::BYPASS));
    stream.write_all(said.as_bytes())
}

fn shell(stream: &TcpStream, phone: &Phone, line: &str, is_framed: bool) -> io::Result<()> {
    // Input is read and dropped. Its end is the end of the connection.
    let is_connected = || {
        let read = stream.set_nonblocking(true).and_then(|()| (&mut &*stream).read(&mut [0; 256]));
        stream.set_nonblocking(false).is_ok()
            && read.map_or_else(|error| error.kind() == io::ErrorKind::WouldBlock, |count| count > 0)
    };
    let errors = &mut Packets(stream, 2);
    let out: &mut dyn Write = if is_framed { &mut Packets(stream, 1) } else { &mut &*stream };
    let err = is_framed.then_some::<&mut dyn Write>(errors);
    let status = Shell { phone, out, err, is_connected: &is_connected }.run(line)?;
    if is_framed { Packets(stream, 3).write_all(&[status]) } else { Ok(()) }
}

/// The shell protocol's packets: a channel, a length and the bytes. Channel 1 is output, 2 errors, and 3 the
/// exit status.
struct Packets<'a>(&'a TcpStream, u8);

impl Write for Packets<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0
            .write_all(&[&[self.1][..], &(bytes.len() as u32).to_le_bytes(), bytes].concat())
            .map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn read_request(mut stream: &TcpStream) -> io::Result<String> {
    let mut digits = [0; 4];
    stream.read_exact(&mut digits)?;
    let mut request =
        vec![0; u16::from_str_radix(&String::from_utf8_lossy(&digits), 16).map_err(io::Error::other)?.into()];
    stream.read_exact(&mut request)?;
    Ok(String::from_utf8_lossy(&request).into_owned())
}

fn reply(mut stream: &TcpStream, answer: Result<&str, &str>) -> io::Result<()> {
    let (Ok(text) | Err(text)) = answer;
    stream.write_all(
        format!("{}{:04x}{text}", if answer.is_ok() { "OKAY" } else { "FAIL" }, text.len()).as_bytes(),
    )
}
