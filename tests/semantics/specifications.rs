//! A specification that is a large network is replaced by a table, whichever way makes one first.

use std::cell::RefCell;
use std::collections::HashSet;

use aeting::check::Reduce;
use aeting::model::Model;
use itertools::iproduct;

use crate::comparison::Comparison;
use crate::networks::{large_network, locking_network};
use crate::random::{Dice, for_all};
use crate::reference::claim::Claim;
use crate::reference::process::Script;

#[test]
fn a_normal_form_from_decision_diagrams_agrees_and_fires() {
    let locking: fn(&mut Dice) -> Script = |dice| locking_network(dice, 2);
    let fired = RefCell::new(HashSet::new());
    for roll in [large_network, locking] {
        for_all(20, roll, |script| {
            let Some(comparison) = Comparison::new(script, 1500) else { return Ok(()) };
            let mut questions = comparison.questions();
            questions
                .retain(|question| matches!(question.claim, Claim::Refines(_) | Claim::Deterministic(_)));
            let outcomes = comparison.with_eager_states(1).answers(&questions, &[(Reduce::Auto, 1)])?;
            for outcome in outcomes {
                if outcome
                    .profile
                    .trials
                    .iter()
                    .any(|trial| trial.result.starts_with("finished by decision diagrams"))
                {
                    fired.borrow_mut().insert((outcome.assertion.model, outcome.holds()));
                }
            }
            Ok(())
        });
    }
    let models = [Model::Traces, Model::Failures, Model::FailuresDivergences];
    for case in iproduct!(models, [Some(true), Some(false)]) {
        assert!(fired.borrow().contains(&case), "decision diagrams never give {case:?}");
    }
}
