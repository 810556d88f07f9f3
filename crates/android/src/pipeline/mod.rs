//! From two builds of an app to tests for what changed, as the `aeting` command does it.
//!
//! A [`Comparison`] holds the changes. It gives [scenarios](Comparison::scenarios) that reach them, and
//! [writes tests](Comparison::generate) that play those:
//!
//! ```no_run
//! use aeting::pipeline::{Comparison, Options, Reading};
//!
//! let comparison = Comparison::new("old.apk".as_ref(), "new.apk".as_ref(), &Reading::default())?;
//! println!("{} methods to cover", comparison.changes.to_be_covered().len());
//! print!("{}", comparison.generate(None, "tests".as_ref(), &Options::default())?);
//! # Ok::<(), aeting::pipeline::Error>(())
//! ```
//!
//! [`generate`] starts from scenarios and page objects that are written already:
//!
//! ```
//! # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).unwrap();
//! use aeting::pipeline::{self, Options};
//!
//! let (pages, scenarios) = ("examples/shop/decorated".as_ref(), "examples/shop/scenarios".as_ref());
//! let out = tempfile::tempdir()?;
//! let report = pipeline::generate(pages, scenarios, out.path(), &Options::default())?;
//! assert!(report.summary.tests > 0 && report.warnings.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Nothing here prints. What the user should be told comes back as warnings.

mod builds;
mod exploration;
mod generation;

use std::path::PathBuf;

pub use self::{
    builds::{Build, Comparison, Reading, Scaffolded},
    generation::{Reach, Report, generate},
};
use crate::{
    android, device, pages,
    scenario::{self, DeviceProfile},
    testgen,
};

/// How scenarios and tests are made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The device. It picks among page objects, and its API level decides the app's version guards.
    pub device: Option<DeviceProfile>,
    /// How many scenarios aim at a method, where there are that many ways to it.
    pub routes: usize,
    /// How tests are written. Its `allow_destructive` holds for scenarios and page objects too.
    pub tests: testgen::Options,
}

impl Default for Options {
    fn default() -> Self {
        Self { device: None, routes: android::ROUTES, tests: testgen::Options::default() }
    }
}

/// Why a stage of the pipeline failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A build or its mapping could not be read, or two builds could not be compared.
    #[error(transparent)]
    Apk(#[from] android::Error),
    /// There are more mappings than builds.
    #[error("give one mapping for each build at most, the old build's first")]
    TooManyMappings,
    /// An app has no screen to write a page object for.
    #[error("{} has no activity to make a page object of", .0.display())]
    NoActivity(PathBuf),
    /// Page objects could not be loaded.
    #[error(transparent)]
    Pages(#[from] pages::Error),
    /// Scenarios could not be read.
    #[error(transparent)]
    Scenarios(#[from] scenario::Error),
    /// The app could not be explored, or what was learnt could not be read.
    #[error(transparent)]
    Device(#[from] device::Error),
    /// Tests or page objects could not be written.
    #[error(transparent)]
    Tests(#[from] testgen::Error),
}
