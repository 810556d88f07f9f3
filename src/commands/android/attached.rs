//! The options by which commands name a device.

use std::path::PathBuf;

use crate::{
    device::adb::{Device, Server},
    scenario::DeviceProfile,
};
use anyhow::{bail, ensure};
use itertools::Itertools;

#[derive(clap::Args)]
pub struct Attached {
    /// Use this device; repeat for more [default: $ANDROID_SERIAL, or else the only device, or else
    /// every emulator]
    #[arg(long = "serial", value_name = "SERIAL")]
    pub serials: Vec<String>,
    #[command(flatten)]
    adb: Adb,
}

#[derive(clap::Args)]
struct Adb {
    /// The adb server, as PORT or HOST:PORT [default: the one that the adb command would use]
    #[arg(long = "adb", value_name = "ADDRESS")]
    server: Option<Server>,
}

/// The device that a command should aim at, from a file or from the device itself.
#[derive(clap::Args)]
pub struct Profile {
    /// Aim at the device of this profile, as `aeting devices` prints it
    #[arg(long, value_name = "FILE")]
    device: Option<PathBuf>,
    /// Aim at this attached device
    #[arg(long, conflicts_with = "device")]
    serial: Option<String>,
    #[command(flatten)]
    adb: Adb,
}

impl Attached {
    /// The devices that were named, which must all work, or else those attached that do.
    pub fn all(&self) -> anyhow::Result<Vec<Device>> {
        Ok(self.find()?.0)
    }

    /// The devices to work on. Where several are attached, a physical one is used only if it is named.
    pub fn chosen(&self) -> anyhow::Result<Vec<Device>> {
        let (devices, is_clear) = self.find()?;
        ensure!(!devices.is_empty(), "no device is attached");
        if is_clear {
            return Ok(devices);
        }
        let (mut emulators, mut physical) = (Vec::new(), Vec::new());
        for device in devices {
            if device.is_physical()? { &mut physical } else { &mut emulators }.push(device);
        }
        let rule = format!(
            "with several devices attached, a physical one is used only when --serial names it: {}",
            physical.iter().map(Device::serial).join(", ")
        );
        ensure!(!emulators.is_empty(), rule);
        if !physical.is_empty() {
            eprintln!("note: {rule}");
        }
        Ok(emulators)
    }

    pub fn only(&self) -> anyhow::Result<Device> {
        match self.find()? {
            (devices, _) if devices.is_empty() => bail!("no device is attached"),
            (mut devices, true) if devices.len() == 1 => Ok(devices.remove(0)),
            (devices, false) if devices.len() == 1 && !devices[0].is_physical()? => Ok(devices[0].clone()),
            (all, _) => {
                bail!("choose one device with --serial: {}", all.iter().map(Device::serial).join(", "))
            }
        }
    }

    /// The one device to explore on. A physical one must be named by `--serial`, even if it is alone.
    pub fn explorable(&self) -> anyhow::Result<Device> {
        let device = self.only()?;
        ensure!(
            !self.serials.is_empty() || !device.is_physical()?,
            "exploration presses whatever the app offers, so it uses a physical device only when --serial names it: {}",
            device.serial()
        );
        Ok(device)
    }

    /// The usable devices, and whether it is clear that they are meant: they were named, or no other is attached.
    fn find(&self) -> anyhow::Result<(Vec<Device>, bool)> {
        let server = self.adb.server()?;
        let from_environment = std::env::var("ANDROID_SERIAL")
            .ok()
            .filter(|serial| !serial.is_empty() && self.serials.is_empty());
        let named = self
            .serials
            .iter()
            .chain(&from_environment)
            .unique()
            .map(|serial| server.device(serial))
            .collect_vec();
        if !named.is_empty() {
            named.iter().try_for_each(Device::check)?;
            return Ok((named, true));
        }
        let (usable, unusable): (Vec<_>, Vec<_>) = server.devices()?.into_iter().partition_result();
        ensure!(!usable.is_empty() || unusable.is_empty(), "{}", unusable.iter().join("\n"));
        unusable.iter().for_each(|reason| eprintln!("warning: {reason}"));
        let is_alone = usable.len() + unusable.len() == 1;
        Ok((usable, is_alone))
    }
}

impl Adb {
    fn server(&self) -> anyhow::Result<Server> {
        Ok(self.server.map_or_else(Server::from_environment, Ok)?)
    }
}

impl Profile {
    pub fn read(&self) -> anyhow::Result<Option<DeviceProfile>> {
        Ok(match &self.device {
            Some(path) => Some(DeviceProfile::read(path)?),
            None => self.attached()?.map(|device| device.profile()).transpose()?,
        })
    }

    /// The device that --serial names.
    pub fn attached(&self) -> anyhow::Result<Option<Device>> {
        self.serial.as_ref().map(|serial| Ok(self.adb.server()?.device(serial))).transpose()
    }
}
