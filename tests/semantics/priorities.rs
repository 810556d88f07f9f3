//! The reductions agree with the reference semantics on networks under priorities.

use std::cell::RefCell;

use aeting::check::{Reduce, Technique};
use itertools::Itertools;

use crate::comparison::Comparison;
use crate::networks::{locking_network, network};
use crate::random::{Dice, for_all, shuffled};
use crate::reference::process::{FEW_EVENTS, Operator, Script};

/// A network under a priority of two or three levels. Outside that, a low event may be hidden or blocked.
fn prioritised_network(dice: &mut Dice) -> Script {
    let mut script = if dice.one_in(4) { locking_network(dice, 2) } else { network(dice) };
    let [a, b, c, d] = FEW_EVENTS.map(|event| 1 << event);
    let levels = dice.pick(&[[0, a, 0], [0, a | b | c | d, 0], [b, a, 0], [0, b, a], [c, a, b]]);
    let inner = Operator::Prioritise(levels.to_vec()).of([script.root()]);
    script.definitions.push(match dice.below(5) {
        0 => Operator::Hide(a).of([inner]),
        1 => Operator::Parallel(b).of([inner, Operator::Stop.of([])]),
        2 => Operator::Prioritise(vec![0, a, b]).of([inner]),
        _ => inner,
    });
    script
}

#[test]
fn each_reduction_agrees_under_a_priority() {
    let decided = RefCell::new(Vec::new());
    for_all(30, prioritised_network, |script| {
        let settings =
            [Reduce::Stubborn, Reduce::Compose, Reduce::Symbolic, Reduce::Auto].map(|reduce| (reduce, 1));
        // With few eager states an inner priority joins the network, and the portfolio starts at once.
        for eager_states in [4096, 5] {
            let Some(comparison) = Comparison::new(script, 600) else { return Ok(()) };
            let mut questions = shuffled(comparison.questions(), script);
            questions.truncate(8);
            let outcomes = comparison.with_eager_states(eager_states).answers(&questions, &settings)?;
            decided.borrow_mut().extend(outcomes.iter().map(|outcome| (outcome.technique, outcome.holds())));
        }
        Ok(())
    });
    let counts = decided.into_inner().into_iter().counts();
    for technique in [Technique::Stubborn, Technique::Compose, Technique::Symbolic] {
        for holds in [true, false] {
            assert!(
                counts.get(&(technique, Some(holds))) >= Some(&10),
                "{technique:?} hardly decides: {counts:?}"
            );
        }
    }
}
