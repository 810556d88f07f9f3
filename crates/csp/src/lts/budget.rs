//! The point at which a step of a compression gives up, which is the same on every run.

use super::Lts;
use crate::monitor::Meter;

/// The work that a budgeted step may always do, so that small systems are compressed in full.
const LEAST_BUDGET: usize = 1 << 22;

/// A reading of the meter.
#[derive(Clone, Copy)]
pub(super) struct Budget(u64);

impl Budget {
    pub(super) const UNLIMITED: Self = Self(u64::MAX);

    /// A budget, from now, of so many passes over a system.
    pub(super) fn of(passes: usize, lts: &Lts, meter: &Meter) -> Self {
        Self(meter.spent() + (passes * (lts.state_count() + lts.transition_count())) as u64)
    }

    /// The same, but ample for any small system.
    pub(super) fn ample(passes: usize, lts: &Lts, meter: &Meter) -> Self {
        Self(Self::of(passes, lts, meter).0 + LEAST_BUDGET as u64)
    }

    pub(super) fn is_spent(self, meter: &Meter) -> bool {
        !self.affords(0, meter)
    }

    pub(super) fn affords(self, work: usize, meter: &Meter) -> bool {
        meter.spent() + work as u64 <= self.0
    }
}
