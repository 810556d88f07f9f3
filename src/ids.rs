//! Typed indices, and the ones that every phase shares.

/// Declares a `u32` index with a type of its own.
macro_rules! id {
    ($(#[$doc:meta])* $visibility:vis $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(pub(crate) u32);

        #[allow(dead_code, reason = "not every index needs both conversions")]
        impl $name {
            #[inline(always)]
            pub(crate) fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline(always)]
            pub(crate) fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
pub(crate) use id;

id! {
    /// An event that has occurred. The ids are dense, in order of first use, after τ and ✓.
    pub EventId
}

impl EventId {
    /// The internal action τ.
    pub const TAU: Self = Self(0);
    /// Termination, ✓.
    pub const TICK: Self = Self(1);
}

id! {
    /// A state of one transition system.
    pub StateId
}

impl StateId {
    /// Every transition system starts here.
    pub const INITIAL: Self = Self(0);
}
