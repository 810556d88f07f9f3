//! Random scripts over every operator get the verdicts of the reference semantics.

use std::cell::RefCell;
use std::collections::HashSet;

use aeting::check::Reduce;
use aeting::model::Model;
use itertools::Itertools;

use crate::comparison::{Comparison, EVERY_SETTING, all_hold};
use crate::random::for_all;
use crate::reference::claim::Claim;
use crate::reference::operational::graph;
use crate::reference::process::{Operator, Script, Side};
use crate::{scripts, text};

/// Larger scripts are passed over.
const STATES: usize = 150;

fn agrees(script: &Script, settings: &[(Reduce, usize)]) -> Result<(), String> {
    let Some(comparison) = Comparison::new(script, STATES) else { return Ok(()) };
    comparison.answers(&comparison.questions(), settings).map(drop)
}

#[test]
fn plain_search_gives_the_verdict_and_a_shortest_counterexample() {
    for_all(250, scripts::plain, |script| agrees(script, &[(Reduce::None, 1)]));
}

#[test]
fn compressions_change_no_verdict() {
    for_all(100, scripts::compressed, |script| agrees(script, &[(Reduce::None, 1), (Reduce::Auto, 2)]));
}

#[test]
fn reductions_change_no_verdict() {
    let settings = EVERY_SETTING[1..].iter().map(|&reduce| (reduce, 1)).collect_vec();
    for_all(40, scripts::plain, |script| agrees(script, &settings));
}

#[test]
fn reductions_over_compressions_change_no_verdict() {
    let settings = EVERY_SETTING[2..].iter().map(|&reduce| (reduce, 1)).collect_vec();
    for_all(40, scripts::compressed, |script| agrees(script, &settings));
}

#[test]
fn further_counterexamples_are_real_too() {
    for_all(50, scripts::plain, |script| {
        let Some(comparison) = Comparison::new(script, STATES) else { return Ok(()) };
        let comparison = comparison.with_counterexamples(3);
        comparison.answers(&comparison.questions(), &[(Reduce::None, 1), (Reduce::Auto, 1)]).map(drop)
    });
}

#[test]
fn tabulating_on_demand_changes_no_verdict() {
    let agrees = |script: &Script| {
        [(1, &EVERY_SETTING[..1]), (3, &EVERY_SETTING[1..2])].into_iter().try_for_each(
            |(states, settings)| {
                let Some(comparison) = Comparison::new(script, STATES) else { return Ok(()) };
                let comparison = comparison.with_eager_states(states);
                let settings = settings.iter().map(|&reduce| (reduce, 1)).collect_vec();
                comparison.answers(&comparison.questions(), &settings).map(drop)
            },
        )
    };
    for_all(40, scripts::plain, agrees);
    for_all(10, scripts::compressed, agrees);
}

/// Checks assertions, each with `P` for the implementation and `Table(0)` for its reference graph.
fn beside_its_table(script: &Script, assertions: &[String]) -> Result<(), String> {
    let side = Side::Implementation;
    let Some(graph) = graph(script, side, STATES) else { return Ok(()) };
    let (definitions, root) = (text::definitions(script, side), text::root(script, side));
    all_hold(&format!("{definitions}{}P = {root}\n", text::table(&graph)), assertions, Reduce::None)
}

#[test]
fn a_process_equals_its_reference_graph_in_every_model() {
    let both_ways = |model| {
        [("P", "Table(0)"), ("Table(0)", "P")].map(|(l, r)| text::assertion(&Claim::Refines(model), l, r))
    };
    let assertions = Model::ALL.into_iter().flat_map(both_ways).collect_vec();
    for_all(100, scripts::plain, |script| beside_its_table(script, &assertions));
    for_all(100, scripts::compressed, |script| beside_its_table(script, &assertions));
}

#[test]
fn deter_and_chase_give_refinements() {
    for_all(100, scripts::compressed, |script| {
        let mut assertions = vec!["assert Table(0) [FD= deter(P)", "assert deter(P) :[deterministic]"];
        if graph(script, Side::Implementation, STATES).is_some_and(|graph| !graph.divergent().contains(&true))
        {
            assertions.extend(["assert Table(0) [FD= chase(P)", "assert chase(P) :[divergence free]"]);
            // A normal form is computed under `chase`, and forgets what can follow a refusal.
            let is_normal = |it: &&Operator| {
                matches!(it, Operator::Transparent("normal" | "model_compress" | "lazynorm" | "diamond"))
            };
            if !script.parts(Side::Implementation).1.iter().any(is_normal) {
                assertions.push("assert Table(0) [RD= chase(P)");
            }
        }
        beside_its_table(script, &assertions.into_iter().map(String::from).collect_vec())
    });
}

#[test]
fn the_scripts_use_every_operator_and_get_both_verdicts_of_every_claim() {
    let (forms, verdicts) = (RefCell::new(HashSet::new()), RefCell::new(HashSet::new()));
    let word = |text: String| text.split('(').next().unwrap().to_owned();
    for_all(250, scripts::plain, |script| {
        let graphs = [Side::Specification, Side::Implementation].map(|side| graph(script, side, STATES));
        let ([Some(left), Some(right)], Some(comparison)) = (graphs, Comparison::new(script, STATES)) else {
            return Ok(());
        };
        forms.borrow_mut().extend(script.parts(Side::Implementation).1.iter().map(
            |operator| match operator {
                Operator::Replicated(inner) => word(format!("replicated {inner:?}")),
                _ => word(format!("{operator:?}")),
            },
        ));
        let questions = comparison.questions().into_iter().enumerate();
        let forwards = questions.filter(|(_, question)| question.side == Side::Implementation);
        verdicts.borrow_mut().extend(forwards.map(|(at, q)| (at, q.claim.faults(&left, &right).is_empty())));
        Ok(())
    });
    // Every operator but `Transparent`, and eight replicated forms.
    assert_eq!(forms.borrow().len(), 31 + 8, "{forms:?}");
    assert_eq!(verdicts.borrow().len(), 2 * 15, "{verdicts:?}");
}
