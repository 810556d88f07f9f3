//! `adb forward`: a port on loopback that leads to a server on the device.

use std::{
    io,
    net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
};

use super::{appium, phone::Phone, uiautomator};

/// A port that is being listened on, until this is dropped.
pub struct Forward {
    pub address: SocketAddr,
    pub remote: String,
    is_stopped: Arc<AtomicBool>,
}

/// The server that listens on a port of the device.
pub fn server(port: &str) -> Option<fn(&TcpStream, &Phone) -> io::Result<()>> {
    match port {
        uiautomator::PORT => Some(uiautomator::serve),
        appium::PORT => Some(appium::serve),
        _ => None,
    }
}

impl Forward {
    /// Listens on the port `local`, or on any free one if that is 0.
    pub fn start(phone: &Arc<Phone>, local: u16, remote: &str) -> io::Result<Self> {
        let (listener, is_stopped) =
            (TcpListener::bind((Ipv4Addr::LOCALHOST, local))?, Arc::<AtomicBool>::default());
        let forward =
            Self { address: listener.local_addr()?, remote: remote.into(), is_stopped: is_stopped.clone() };
        let (phone, serve) = (phone.clone(), server(remote));
        thread::spawn(move || {
            for stream in listener.incoming().take_while(|_| !is_stopped.load(Ordering::Relaxed)).flatten() {
                let phone = phone.clone();
                thread::spawn(move || serve.map(|serve| serve(&stream, &phone)));
            }
        });
        Ok(forward)
    }
}

impl Drop for Forward {
    fn drop(&mut self) {
        self.is_stopped.store(true, Ordering::Relaxed);
        // The listener looks at the flag when it next accepts.
        let _ = TcpStream::connect(self.address);
    }
}
