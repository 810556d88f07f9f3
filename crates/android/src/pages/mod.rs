//! Python page objects, read without being run, as a Link Structure with windows and widgets.
//!
//! ```
//! # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).unwrap();
//! use aeting::pages::Suite;
//! use aeting::route::{Query, Router};
//!
//! let suite = Suite::load("examples/shop/decorated".as_ref(), None)?;
//! let router = Router::new(suite.links().clone());
//! let route = router.route(&Query::between("shop.home", "shop.about"))?.expect("there is a route");
//! assert_eq!(route.to_string(), "shop.home.open_settings()\nshop.settings.open_about()\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod actions;
mod amend;
mod assemble;
mod candidates;
mod decorators;
mod describe;
mod draft;
mod encoding;
mod error;
mod evaluate;
mod fixture;
mod gherkin;
mod imports;
mod init;
mod learn;
mod lint;
mod locator;
pub(crate) mod outline;
mod project;
mod role;
mod screens;
mod selectors;
mod settings;
mod source;
mod suite;
mod usage;
mod variant;
mod walk;

use std::path::Path;

pub use error::{Error, Fault, Place};
pub(crate) use lint::{EXPLORED_VERSION, SEEN, seen_version};
pub use lint::{Finding, Kind};
pub(crate) use locator::Locator;
pub(crate) use screens::Screen;
pub use settings::SETTINGS;
pub use suite::Suite;
pub(crate) use suite::{Fixture, Handle, Page, Style, Widget};

/// Whether a path is taken for page objects (a folder or a Python file) rather than a Link Structure file.
pub fn is_suite(path: &Path) -> bool {
    path.is_dir() || source::is_python(path)
}
