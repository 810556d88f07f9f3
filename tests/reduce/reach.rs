//! Models whose plain products are out of reach, each with a twin that has a deep fault.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use aeting::check::{Options, Outcome, Phase, Profile, Reduce, Technique, Trial, Verdict};
use aeting::monitor::{Monitor, Progress, Stop};

use crate::{check, under};

const TABLE: &str = include_str!("models/table.csp");
const RELAY: &str = include_str!("models/relay.csp");
const PIPELINE: &str = include_str!("models/pipeline.csp");
const SEMAPHORE: &str = include_str!("models/semaphore.csp");
const LIBRARY: &str = include_str!("models/library.csp");
const GUESS: &str = include_str!("models/guess.csp");

fn faulty(model: &str) -> String {
    model.replace("Faulty = false", "Faulty = true")
}

fn sized(model: &str, size: usize) -> String {
    let line = model.lines().find(|line| line.starts_with("N = ")).unwrap();
    model.replace(line, &format!("N = {size}"))
}

fn claiming(model: &str, claim: &str) -> String {
    format!("{}assert {claim}", &model[..model.find("assert ").unwrap()])
}

#[test]
fn each_reduction_proves_a_large_model_and_refutes_its_twin() {
    for (reduce, technique, models) in [
        (Reduce::Stubborn, Technique::Stubborn, &[RELAY, &sized(TABLE, 12)][..]),
        (Reduce::Compose, Technique::Compose, &[TABLE, RELAY, PIPELINE, &sized(SEMAPHORE, 6)]),
        (Reduce::Symbolic, Technique::Symbolic, &[TABLE, RELAY, SEMAPHORE, LIBRARY, &sized(PIPELINE, 12)]),
        (Reduce::Antichain, Technique::Antichain, &[GUESS]),
    ] {
        for model in models {
            for (text, holds) in [(model.to_string(), true), (faulty(model), false)] {
                let outcome = check(&text, &under(reduce));
                assert_eq!((outcome.holds(), outcome.technique), (Some(holds), technique), "{text}");
            }
        }
    }
}

#[test]
fn the_default_finds_a_reduction_that_decides() {
    for (text, holds) in [(TABLE, true), (&faulty(RELAY), false), (PIPELINE, true), (GUESS, true)] {
        assert_eq!(check(text, &Options::default()).holds(), Some(holds), "{text}");
    }
}

#[test]
fn a_large_network_is_minimised_as_a_specification_too() {
    for (claim, holds) in [("[FD= Order(0)", true), ("[T= Lap(0)", true), ("[F= Lap(0)", false)] {
        let lap = "Lap(i) = i < N & run.i -> Lap(i+1)\n";
        let text = claiming(RELAY, &format!("Team \\ {{| baton, rest |}} {claim}\n{lap}"));
        let outcome = check(&text, &Options::default());
        assert_eq!((outcome.holds(), outcome.technique), (Some(holds), Technique::Compose), "{claim}");
    }
}

#[test]
fn a_confluent_network_is_deterministic_unless_it_diverges() {
    for (model, claim, holds) in [
        (PIPELINE, "Pipeline :[deterministic [F]]", true),
        (PIPELINE, "Pipeline :[deterministic [FD]]", true),
        (TABLE, "Table :[deterministic [FD]]", true),
        (RELAY, "Team \\ Events :[deterministic [F]]", true),
        (&sized(RELAY, 12), "Team \\ Events :[deterministic [FD]]", false),
    ] {
        let outcome = check(&claiming(model, claim), &Options::default());
        assert_eq!((outcome.holds(), outcome.technique), (Some(holds), Technique::Confluence), "{claim}");
    }
}

#[test]
fn deadlock_freedom_as_a_refinement_hides_every_event() {
    let claim = "(let DF = |~| e : Events @ e -> DF within DF) [F= Table";
    let outcome = check(&claiming(&sized(TABLE, 12), claim), &under(Reduce::Compose));
    assert_eq!((outcome.holds(), outcome.counts.states), (Some(true), 1));
}

#[test]
fn a_deep_divergence_under_a_priority_is_found_before_plain_search_gets_there() {
    let text = "external prioritise
        channel set : {0..19}
        channel spin
        Switch(i) = set.i -> RUN({spin})
        assert prioritise(([| {spin} |] i : {0..19} @ Switch(i)) \\ Events, <{}, {spin}>) :[divergence free]";
    let outcome = check(text, &Options::default());
    assert_eq!(outcome.holds(), Some(false));
    assert_ne!(outcome.technique, Technique::Plain);
}

#[test]
fn asking_for_more_counterexamples_keeps_the_shortest() {
    let claim = "Table [| Events |] (RUN(Events) [] dine.0 -> STOP [] take.1.1 -> STOP) :[deadlock free]";
    let outcome = check(&claiming(TABLE, claim), &Options::default().with_counterexamples(3));
    assert_eq!(outcome.counterexamples[0].moves.len(), 1);
}

#[test]
fn the_choice_and_its_trace_do_not_depend_on_the_threads() {
    let [one, three] = [1, 3].map(|threads| check(&faulty(TABLE), &Options::default().with_threads(threads)));
    assert_ne!(one.technique, Technique::Plain);
    assert_eq!(
        (one.technique, one.counts, one.counterexamples),
        (three.technique, three.counts, three.counterexamples)
    );
}

#[test]
fn a_small_model_is_left_to_plain_search() {
    let [auto, none] =
        [Reduce::Auto, Reduce::None].map(|reduce| check(&faulty(&sized(TABLE, 5)), &under(reduce)));
    assert_eq!(auto.technique, Technique::Plain);
    assert_eq!(auto.counterexamples[0].moves.len(), none.counterexamples[0].moves.len());
}

#[test]
fn a_deadlock_is_shown_in_the_events_of_the_script() {
    for reduce in [Reduce::Compose, Reduce::Symbolic] {
        let outcome = check(&faulty(TABLE), &under(reduce));
        let trace: Vec<_> = outcome.counterexamples[0].trace().map(|event| event.name()).collect();
        assert!((0..40).all(|seat| trace.contains(&format!("take.{seat}.{seat}").as_str())), "{trace:?}");
    }
}

#[test]
fn a_diagram_counts_the_states_that_plain_search_does() {
    let [symbolic, none] =
        [Reduce::Symbolic, Reduce::None].map(|reduce| check(&sized(TABLE, 6), &under(reduce)));
    assert_eq!(symbolic.counts.states, none.counts.states);
}

/// Stops a check at its first report of a search.
struct Impatient(AtomicU32);

impl Monitor for Impatient {
    fn observe(&self, progress: Progress<'_>) -> Result<(), Stop> {
        if matches!(progress, Progress::Searching { .. }) {
            self.0.fetch_add(1, Ordering::Relaxed);
            return Err(Stop::Cancelled("enough".into()));
        }
        Ok(())
    }
}

#[test]
fn the_monitor_stops_each_reduction_at_once() {
    for reduce in [Reduce::Stubborn, Reduce::Compose, Reduce::Symbolic] {
        let monitor = Arc::new(Impatient(AtomicU32::new(0)));
        let outcome = check(&sized(RELAY, 200), &under(reduce).with_monitor(monitor.clone()));
        assert_eq!(outcome.verdict, Verdict::Undecided(Stop::Cancelled("enough".into())), "{reduce:?}");
        assert_eq!(monitor.0.load(Ordering::Relaxed), 1);
    }
}

#[test]
fn the_profile_says_where_the_time_went_and_what_decided() {
    let outcome = check(&faulty(TABLE), &under(Reduce::Symbolic));
    let Profile { phases, trials, reason, .. } = &outcome.profile;
    assert_eq!(reason, "the options forced decision diagrams");
    let decided: Vec<_> = trials.iter().filter(|trial| trial.result == "decided").collect();
    assert!(
        matches!(decided[..], [trial] if trial.name == "decision diagrams" && trial.work > 0),
        "{trials:?}"
    );
    for phase in [Phase::Evaluating, Phase::Compiling, Phase::Reducing, Phase::Explaining] {
        assert!(phases.iter().any(|entered| entered.0 == phase), "{phase:?}");
    }
    assert!(phases.iter().map(|entered| entered.1).sum::<Duration>() <= outcome.time);
}

#[test]
fn the_profile_says_why_a_technique_does_not_apply() {
    let text = "channel a, b\nassert RUN({a, b}) [R= RUN({a}) ||| RUN({b})";
    let trials = check(text, &under(Reduce::Symbolic)).profile.trials;
    let diagrams = trials.iter().find(|trial| trial.name == "decision diagrams").unwrap();
    assert_eq!(diagrams.result, "does not apply: the model sees refusals before the end of a trace");
}

fn plain_work(outcome: &Outcome) -> u64 {
    outcome.profile.trials.iter().find(|trial| trial.name == "plain search").unwrap().work
}

#[test]
fn reductions_start_early_when_plain_search_grows_fast() {
    let outcome = check(&sized(TABLE, 200), &Options::default());
    assert_eq!(outcome.holds(), Some(true));
    assert!(plain_work(&outcome) < 2_000_000, "{:?}", outcome.profile.trials);
}

#[test]
fn a_shallow_fault_keeps_its_shortest_trace_when_reductions_start_early() {
    let text = "channel turn : {0..23}.{0..4}
        channel alarm
        Dial(i, n) = turn.i.n -> Dial(i, (n + 1) % 5)
        Fuse(n) = n >= 5 & alarm -> STOP [] n < 20 & turn?_?_ -> Fuse(n + 1)
        assert RUN({| turn |}) [T= (||| i : {0..23} @ Dial(i, 0)) [| {| turn |} |] Fuse(0)";
    let [auto, none] = [Reduce::Auto, Reduce::None].map(|reduce| check(text, &under(reduce)));
    let has_had_turn = |trial: &Trial| trial.name == "preparing the network" && trial.work > 0;
    assert!(auto.profile.trials.iter().any(has_had_turn), "{:?}", auto.profile.trials);
    assert_eq!(auto.technique, Technique::Plain);
    assert_eq!(auto.counterexamples[0].moves.len(), none.counterexamples[0].moves.len());
}

#[test]
fn turns_that_are_worked_out_ahead_give_the_same_result_for_the_same_work() {
    for text in [SEMAPHORE.to_string(), faulty(SEMAPHORE), LIBRARY.to_string()] {
        let [one, three] = [1, 3].map(|threads| {
            let outcome = check(&text, &Options::default().with_threads(threads));
            let works: Vec<_> = outcome.profile.trials.iter().map(|trial| (trial.name, trial.work)).collect();
            assert!(works.iter().any(|&(name, work)| name == "decision diagrams" && work > 0), "{works:?}");
            (outcome.technique, outcome.counts, outcome.counterexamples, works)
        });
        assert_eq!(one, three);
    }
}
