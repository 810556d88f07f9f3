//! Takes out of the rules the parts that never hold them back.
//!
//! In `start -> (P ||| Q)`, every rule of `P` has a part in the leaf that remembers `start`. Even a τ step of `P` is then
//! a synchronisation, which minimising `P` must keep. But if `P` cannot get to that step before `start`, the part says
//! nothing.

use std::sync::Arc;

use itertools::Itertools;

use super::Observed;
use super::reach::Reach;
use crate::compile::{Network, Part};
use crate::monitor::{Meter, Stop};
use crate::tuning::GUARDS;

impl Observed {
    /// The same moves by the same rules, of which some have fewer parts.
    pub(crate) fn without_implied_guards(self, meter: &mut Meter) -> Result<Self, Stop> {
        let (network, reach) = (&*self.network, Reach::new(&self.network, |_| true, meter)?);
        let hidden = reach.live().filter(|&rule| reach.is_hidden(rule));
        let (mut rules, mut guards) = (network.rules.clone(), Vec::new());
        for (count, &part) in hidden.flat_map(|rule| &network.rules[rule].parts).sorted().dedup_with_count() {
            guards.extend(
                (!reach.is_constant(part) && reach.is_lasting(part, meter)?).then_some((count, part)),
            );
        }
        // Guards that are used equally often are tried or left together, which keeps a symmetry.
        let too_few = guards.iter().map(|guard| guard.0).sorted().rev().nth(GUARDS).unwrap_or(0);
        for (_, guard) in guards.into_iter().filter(|guard| guard.0 > too_few) {
            // The guard is offered for good once it is first offered, and until then its rules cannot be taken.
            let early = Reach::new(network, |rule| !network.rules[rule].parts.contains(&guard), meter)?;
            let is_late = |part: &Part| *part != guard && early.of_part(*part).sources.is_empty();
            for rule in rules.iter_mut().filter(|rule| rule.parts.iter().any(is_late)) {
                rule.parts.retain(|part| *part != guard);
            }
        }
        for rule in rules.iter_mut().filter(|rule| !rule.parts.iter().all(|&part| reach.is_constant(part))) {
            rule.parts.retain(|part| !reach.is_constant(*part));
        }
        let network =
            Arc::new(Network { rules, leaves: network.leaves.clone(), priority: network.priority.clone() });
        Ok(Self { network, ..self })
    }
}
