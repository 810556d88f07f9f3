//! The two commands, which the binaries and the wheel's scripts both call.

#[cfg(feature = "android")]
pub mod android;
pub mod checker;
