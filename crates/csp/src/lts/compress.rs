//! Picks the technique for a compression, and skips one that is unsound in the model.

use std::borrow::Cow;

use super::effort::{Effort, Poll};
use super::weak::TauSteps;
use super::{Compression, Lts, diamond, normal, strong, tau_loops, weak};
use crate::model::Model;
use crate::monitor::Stopped;
use crate::tuning::NORMAL_PASSES;

/// Compresses a complete system. There is no result if the compression is unsound in the model or changes nothing.
///
/// ```
/// use aeting::lts::{Compression, Lts, compress};
/// use aeting::model::Model;
///
/// let two_laps = Lts::from_triples([(0, 2, 1), (1, 2, 0)]);
/// let one_lap = compress(&two_laps, Compression::StrongBisimulation, Model::Traces, &mut |_| Ok(()))?;
/// assert_eq!(one_lap.map(|lts| lts.state_count()), Some(1));
/// # Ok::<(), aeting::monitor::Stopped>(())
/// ```
///
/// # Errors
///
/// The first error of `poll`, which is called every few milliseconds with the number of states so far.
pub fn compress(
    lts: &Lts,
    compression: Compression,
    model: Model,
    poll: Poll,
) -> Result<Option<Lts>, Stopped> {
    let effort = &mut Effort::new(poll);
    match compression {
        Compression::Explicate => Ok(None),
        Compression::StrongBisimulation => strong::factor(lts, effort),
        Compression::TauLoopFactor => tau_loops::factor(lts, model, effort),
        Compression::DelayBisimulation => weak::factor(lts, TauSteps::Before, model, effort).map(changed),
        Compression::WeakBisimulation => weak::factor(lts, TauSteps::Around, model, effort).map(changed),
        // Acceptances do not say which events can follow a refusal, nor where they lead.
        Compression::Diamond | Compression::Normal if model.sees_past_refusals() => Ok(None),
        Compression::Diamond => diamond::eliminate(lts, model, effort).map(changed),
        Compression::Normal if normal::is_determinised(lts) => strong::factor(lts, effort),
        Compression::Normal => normal::normalise(lts, model, effort).map(Some),
        Compression::Deter => normal::deter(lts, model, effort).map(Some),
    }
}

/// The smallest equivalent of a complete system that can be had cheaply, unless that is the system itself: its weak
/// quotient, or its normal form where that is sound and smaller. Only in F and FD can it bring in labels.
pub(crate) fn minimise(lts: &Lts, model: Model, poll: Poll) -> Result<Option<Lts>, Stopped> {
    let effort = &mut Effort::new(poll);
    let weak = weak::factor(lts, TauSteps::Around, model, effort)?;
    if model.sees_past_refusals() || normal::is_determinised(&weak) {
        return Ok(changed(weak));
    }
    let size = |lts: &Lts| (lts.state_count(), lts.transition_count());
    let normal = normal::determinise(&weak, model, effort.share(NORMAL_PASSES, &weak), effort, |node| node)?;
    Ok(normal.filter(|normal| size(normal) < size(&weak)).or_else(|| changed(weak)))
}

fn changed(lts: Cow<Lts>) -> Option<Lts> {
    match lts {
        Cow::Borrowed(_) => None,
        Cow::Owned(lts) => Some(lts),
    }
}
