//! Strongly connected components, by Tarjan's algorithm without recursion.

use super::{Lts, Transition};
use crate::ids::{EventId, StateId};
use crate::monitor::{Meter, Stop};

/// For each state, the number of its strongly connected component over the transitions whose events `keep` accepts.
/// The numbers are dense, and no such transition leads to a higher one. A transition lies on a cycle exactly when
/// both of its ends have the same number.
///
/// ```
/// use aeting_csp::ids::EventId;
/// use aeting_csp::lts::{Lts, components};
///
/// let lts = Lts::from_triples([(0, 0, 1), (1, 0, 0), (1, 2, 2), (2, 0, 0)]);
/// assert_eq!(components(&lts, |event| event == EventId::TAU), [0, 0, 1]);
/// ```
pub fn components(lts: &Lts, keep: impl Fn(EventId) -> bool) -> Vec<u32> {
    number(lts, |state| lts.row(state), keep, &mut Meter::default()).expect("nothing limits the meter")
}

/// The components over τ alone.
pub(super) fn tau_components(lts: &Lts, meter: &mut Meter) -> Result<Vec<u32>, Stop> {
    number(lts, |state| lts.taus(state), |_| true, meter)
}

fn number<'a>(
    lts: &Lts,
    row: impl Fn(StateId) -> &'a [Transition],
    keep: impl Fn(EventId) -> bool,
    meter: &mut Meter,
) -> Result<Vec<u32>, Stop> {
    const NONE: u32 = u32::MAX;
    let mut numbers = vec![NONE; lts.state_count()];
    // For a state on `open`, the lowest place there that it is known to reach.
    let mut lowest = vec![NONE; lts.state_count()];
    let (mut open, mut path, mut count) = (Vec::new(), Vec::new(), 0);
    for root in lts.states() {
        let mut entering = (lowest[root.index()] == NONE).then_some(root);
        loop {
            if let Some(state) = entering.take() {
                let steps = row(state);
                lowest[state.index()] = open.len() as u32;
                path.push((state, open.len(), steps));
                open.push(state);
                meter.charge_at(1 + steps.len(), lts.state_count())?;
            }
            let Some((state, place, steps)) = path.last_mut() else { break };
            match steps.first() {
                Some(step) if !keep(step.event) => *steps = &steps[1..],
                Some(step) if lowest[step.target.index()] == NONE => entering = Some(step.target),
                Some(step) => {
                    if numbers[step.target.index()] == NONE {
                        lowest[state.index()] = lowest[state.index()].min(lowest[step.target.index()]);
                    }
                    *steps = &steps[1..];
                }
                None => {
                    if lowest[state.index()] as usize == *place {
                        open.drain(*place..).for_each(|member| numbers[member.index()] = count);
                        count += 1;
                    }
                    path.pop();
                }
            }
        }
    }
    Ok(numbers)
}
