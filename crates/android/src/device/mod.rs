//! How much of a change was exercised: probes in the APK, runs on devices, coverage, and statistics.
//!
//! [`probe`] makes each changed method write a line to the device's log. [`run`] drives tests through
//! [`adb`] and follows that log, [`coverage`] accounts for it, and [`compare`] tests one strategy against
//! another. [`explore`] learns an app by driving it. [`simulator`] stands in for a phone.
//!
//! ```
//! use aeting::device::coverage::{Coverage, Target};
//!
//! let target = Target::new("com.shop", ["Lcom/shop/Cart;->pay()V", "Lcom/shop/Cart;->clear()V"]);
//! let mut coverage = Coverage::new(&target);
//! coverage.read_log("I/AETing  ( 812): aeting:hit Lcom/shop/Cart;->pay()V\n".as_bytes())?;
//! assert_eq!(coverage.percent(), 50.0);
//! # Ok::<(), std::io::Error>(())
//! ```

pub mod adb;
pub mod compare;
pub mod coverage;
mod error;
pub mod explore;
mod html;
mod log;
pub mod probe;
pub mod run;
pub mod simulator;

pub use error::Error;
