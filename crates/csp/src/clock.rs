//! The engine's only source of time. Without the feature `os`, the embedder supplies it.

#[cfg(feature = "os")]
pub use std::time::Instant;

#[cfg(not(feature = "os"))]
pub use self::supplied::{Instant, install};

#[cfg(not(feature = "os"))]
mod supplied {
    use std::sync::OnceLock;
    use std::time::Duration;

    static CLOCK: OnceLock<fn() -> Duration> = OnceLock::new();

    /// Sets the function that gives the time since some fixed moment. Only the first call counts. Until then no
    /// time passes, so a time limit is never reached and no progress is shown.
    pub fn install(clock: fn() -> Duration) {
        CLOCK.get_or_init(|| clock);
    }

    /// A reading of the installed clock.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
    pub struct Instant(Duration);

    impl Instant {
        /// The present.
        pub fn now() -> Self {
            Self(CLOCK.get().map_or(Duration::ZERO, |clock| clock()))
        }

        /// The time since this reading.
        pub fn elapsed(&self) -> Duration {
            Self::now() - *self
        }
    }

    impl std::ops::Sub for Instant {
        type Output = Duration;

        fn sub(self, earlier: Self) -> Duration {
            self.0.saturating_sub(earlier.0)
        }
    }
}
