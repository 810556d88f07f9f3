//! Picks the technique for a compression, and skips one that is unsound in the model.

use std::borrow::Cow;

use super::budget::Budget;
use super::weak::TauSteps;
use super::{Compression, Lts, diamond, normal, strong, tau_loops, weak};
use crate::model::Model;
use crate::monitor::{Meter, Stop};
use crate::tuning::NORMAL_PASSES;

/// Compresses a complete system. There is no result if the compression is unsound in the model or changes nothing.
///
/// ```
/// use aeting_csp::lts::{Compression, Lts, compress};
/// use aeting::{model::Model, monitor::Meter};
///
/// let two_laps = Lts::from_triples([(0, 2, 1), (1, 2, 0)]);
/// let one_lap = compress(&two_laps, Compression::StrongBisimulation, Model::Traces, &mut Meter::default())?;
/// assert_eq!(one_lap.map(|lts| lts.state_count()), Some(1));
/// # Ok::<(), aeting::monitor::Stop>(())
/// ```
///
/// # Errors
///
/// The meter's request to stop.
pub fn compress(
    lts: &Lts,
    compression: Compression,
    model: Model,
    meter: &mut Meter,
) -> Result<Option<Lts>, Stop> {
    match compression {
        Compression::Explicate => Ok(None),
        Compression::StrongBisimulation => strong::factor(lts, meter),
        Compression::TauLoopFactor => tau_loops::factor(lts, model, meter),
        Compression::DelayBisimulation => weak::factor(lts, TauSteps::Before, model, meter).map(changed),
        Compression::WeakBisimulation => weak::factor(lts, TauSteps::Around, model, meter).map(changed),
        // Acceptances do not say which events can follow a refusal, nor where they lead.
        Compression::Diamond | Compression::Normal if model.sees_past_refusals() => Ok(None),
        Compression::Diamond => diamond::eliminate(lts, model, meter).map(changed),
        Compression::Normal if normal::is_determinised(lts) => strong::factor(lts, meter),
        Compression::Normal => normal::normalise(lts, model, meter).map(Some),
        Compression::Deter => normal::deter(lts, model, meter).map(Some),
    }
}

/// The smallest equivalent of a complete system that can be had cheaply, unless that is the system itself: its weak
/// quotient, or its normal form where that is sound and smaller. Only in F and FD can it bring in labels.
pub(crate) fn minimise(lts: &Lts, model: Model, meter: &mut Meter) -> Result<Option<Lts>, Stop> {
    let weak = weak::factor(lts, TauSteps::Around, model, meter)?;
    if model.sees_past_refusals() || normal::is_determinised(&weak) {
        return Ok(changed(weak));
    }
    let size = |lts: &Lts| (lts.state_count(), lts.transition_count());
    let normal =
        normal::determinise(&weak, model, Budget::of(NORMAL_PASSES, &weak, meter), meter, |node| node)?;
    Ok(normal.filter(|normal| size(normal) < size(&weak)).or_else(|| changed(weak)))
}

fn changed(lts: Cow<Lts>) -> Option<Lts> {
    match lts {
        Cow::Borrowed(_) => None,
        Cow::Owned(lts) => Some(lts),
    }
}
