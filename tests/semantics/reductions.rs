//! Each reduction, on networks where it really decides, agrees with the reference semantics. So does the portfolio.

use std::cell::{Cell, RefCell};

use aeting::check::{Outcome, Reduce, Technique};
use itertools::Itertools;

use crate::comparison::{Comparison, EVERY_SETTING};
use crate::networks::{large_network, locking_network, network, steady_network};
use crate::random::{Dice, for_all, shuffled};
use crate::reference::claim::Claim;
use crate::reference::process::{Operator, Script, Side};

/// Larger networks are passed over.
const STATES: usize = 600;
/// The same, for the few cases that are meant to be larger.
const MID_SIZE: usize = 3000;

/// For each question about some random networks, its outcome under each setting, all of which are right.
fn outcomes<const N: usize>(
    settings: [Reduce; N],
    adjust: fn(Comparison) -> Comparison,
) -> Vec<[Outcome; N]> {
    let all = RefCell::new(Vec::new());
    for_all(25, network, |script| {
        let Some(comparison) = Comparison::new(script, STATES).map(adjust) else { return Ok(()) };
        let outcomes = comparison.answers(&comparison.questions(), &settings.map(|reduce| (reduce, 1)))?;
        all.borrow_mut().extend_from_slice(outcomes.as_chunks().0);
        Ok(())
    });
    all.into_inner()
}

#[test]
fn each_reduction_agrees_and_fires() {
    let settings = [Reduce::None, Reduce::Stubborn, Reduce::Compose, Reduce::Antichain, Reduce::Symbolic];
    let techniques = [Technique::Stubborn, Technique::Compose, Technique::Antichain, Technique::Symbolic];
    let outcomes = outcomes(settings, |comparison| comparison);
    for (setting, technique) in (1..).zip(techniques) {
        let decided = outcomes.iter().filter(|row| row[setting].technique == technique);
        let (passes, failures): (Vec<_>, Vec<_>) =
            decided.partition(|row| row[setting].holds() == Some(true));
        let savings = passes.iter().filter(|row| row[setting].counts.states < row[0].counts.states).count();
        assert!(passes.len() >= 10 && failures.len() >= 10, "{technique:?} hardly ever decides");
        // A decision diagram counts all the states that it stands for.
        assert!(savings >= 5 || technique == Technique::Symbolic, "{technique:?} hardly ever saves a state");
    }
}

/// With few eager states a network counts as large: the portfolio starts its reductions at once, and a specification is
/// minimised.
#[test]
fn the_portfolio_agrees_whichever_technique_decides() {
    let settings = [Reduce::Auto, Reduce::Compose];
    let outcomes = outcomes(settings, |comparison| comparison.with_eager_states(5).with_counterexamples(2));
    let chosen = outcomes.iter().map(|[auto, ..]| auto.technique).counts();
    for technique in [Technique::Plain, Technique::Compose, Technique::Symbolic] {
        assert!(chosen.contains_key(&technique), "the portfolio never picks {technique:?}");
    }
}

#[test]
fn confluence_agrees_and_fires() {
    let proofs = Cell::new(0);
    for_all(40, steady_network, |script| {
        let Some(comparison) = Comparison::new(script, STATES / 2) else { return Ok(()) };
        let mut questions = comparison.questions();
        questions.retain(|question| matches!(question.claim, Claim::Deterministic(_)));
        let outcomes = comparison.with_eager_states(5).answers(&questions, &[(Reduce::Auto, 1)])?;
        proofs.update(|count| {
            count + outcomes.iter().filter(|outcome| outcome.technique == Technique::Confluence).count()
        });
        Ok(())
    });
    assert!(proofs.get() >= 5, "confluence hardly ever decides");
}

#[test]
fn skipping_confluent_moves_agrees_and_fires() {
    let two: fn(&mut Dice) -> Script = |dice| locking_network(dice, 2);
    let three: fn(&mut Dice) -> Script = |dice| locking_network(dice, 3);
    let four: fn(&mut Dice) -> Script = |dice| locking_network(dice, 4);
    // With four threads, the reference can afford only a few cases, and other techniques find their faults first.
    for (cases, roll, fewest) in [(20, two, [5, 5]), (10, three, [1, 1]), (4, four, [1, 0])] {
        let decided = RefCell::new(Vec::new());
        for_all(cases, roll, |script| {
            let Some(comparison) = Comparison::new(script, MID_SIZE) else { return Ok(()) };
            let questions = comparison.questions();
            let outcomes = comparison.with_eager_states(5).answers(&questions, &[(Reduce::Auto, 1)])?;
            let skipping = outcomes.iter().filter(|outcome| outcome.technique == Technique::Confluence);
            decided.borrow_mut().extend(skipping.map(Outcome::holds));
            Ok(())
        });
        let counts = decided.into_inner().into_iter().counts();
        assert!(
            [true, false]
                .into_iter()
                .zip(fewest)
                .all(|(holds, fewest)| counts.get(&Some(holds)).unwrap_or(&0) >= &fewest),
            "{cases}: {counts:?}"
        );
    }
}

/// A network of at least 500 states.
fn mid_size_network(dice: &mut Dice) -> Script {
    let fits = |script: &Script| Comparison::new(script, MID_SIZE).is_some_and(|it| it.states() >= 500);
    std::iter::repeat_with(|| large_network(dice)).find(fits).unwrap()
}

#[test]
fn every_technique_agrees_on_mid_size_networks() {
    let decided = RefCell::new(Vec::new());
    for_all(10, mid_size_network, |script| {
        let operators = script.parts(Side::Implementation).1;
        let is_prioritised = operators.iter().any(|operator| matches!(operator, Operator::Prioritise(_)));
        // With 256 eager states, the opening of plain search is long enough to be cut short.
        for (eager_states, settings, count) in [
            (4096, &EVERY_SETTING[2..], 6),
            (256, &[Reduce::Auto], 8),
            (5, &[Reduce::Auto], 22),
            (4, &[Reduce::Compose], 6),
        ] {
            let Some(comparison) = Comparison::new(script, MID_SIZE) else { return Ok(()) };
            let mut questions = shuffled(comparison.questions(), script);
            questions.truncate(count);
            let settings = settings.iter().map(|&reduce| (reduce, 2)).collect_vec();
            let outcomes = comparison.with_eager_states(eager_states).answers(&questions, &settings)?;
            decided
                .borrow_mut()
                .extend(outcomes.into_iter().map(|outcome| (outcome, is_prioritised, eager_states)));
        }
        Ok(())
    });
    let decided = decided.into_inner();
    let some = |what: &str, test: &dyn Fn(&Outcome, bool, usize) -> bool| {
        for holds in [true, false] {
            let is_such =
                |case: &(Outcome, _, _)| case.0.holds() == Some(holds) && test(&case.0, case.1, case.2);
            assert!(decided.iter().any(is_such), "{what} never gives {holds}");
        }
    };
    let sees_revivals = |outcome: &Outcome| outcome.assertion.model.tag().starts_with(['V', 'R']);
    for technique in [Technique::Stubborn, Technique::Compose, Technique::Antichain, Technique::Symbolic] {
        some(technique.name(), &|outcome, _, _| outcome.technique == technique);
        if technique != Technique::Symbolic {
            some(technique.name(), &|outcome, _, _| outcome.technique == technique && sees_revivals(outcome));
        }
    }
    some("priority with revivals", &|outcome, is_prioritised, _| is_prioritised && sees_revivals(outcome));
    some("a reduction that the portfolio picks", &|outcome, _, eager| {
        eager == 5 && outcome.technique != Technique::Plain
    });
    let starts_early = |(outcome, _, eager): &(Outcome, bool, usize)| {
        let work = |name| outcome.profile.trials.iter().find(|it| it.name == name).map_or(0, |it| it.work);
        *eager == 256 && work("plain search") < 4096 && work("preparing the network") > 0
    };
    assert!(decided.iter().any(starts_early), "the opening is never cut short");
    some("a minimised specification", &|outcome, _, _| {
        let mut trials = outcome.profile.trials.iter();
        trials
            .any(|trial| trial.name == "minimising the specification" && trial.result.starts_with("finished"))
    });
    assert!(decided.iter().any(|case| case.0.technique == Technique::DepthFirst));
}
