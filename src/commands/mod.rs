//! The two commands, which the binaries and the wheel's scripts both call.

#[cfg(feature = "android")]
pub mod android;
pub mod checker;

use crate::files::Tracking;

/// Starts one run of a command, in which no file may be put to two uses.
fn track_files() -> Tracking {
    // With this signal caught, a write past the limit on a file's size is an error, and its draft is cleared away.
    #[cfg(unix)]
    {
        use std::sync::{Arc, Once};
        static CAUGHT: Once = Once::new();
        CAUGHT.call_once(|| drop(signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default())));
    }
    Tracking::start()
}
