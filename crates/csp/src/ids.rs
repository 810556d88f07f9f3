//! The typed indices that every phase of the engine shares.

pub use aeting_cspm::id;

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
