//! What a counterexample says of the components.

use aeting::check::{Options, Session, Violation};

use crate::{outcomes, plain, trace};

const LOCKS: &str = "channel take, drop : {0, 1}.{0, 1}
    User(i) = take.i.i -> take.i.(1-i) -> drop.i.0 -> drop.i.1 -> User(i)
    Lock(k) = take?i!k -> drop.i.k -> Lock(k)
    System = (User(0) ||| User(1)) [| {|take, drop|} |] (Lock(0) ||| Lock(1))\n";

#[test]
fn a_deadlock_says_who_waits_for_whom() {
    let outcome =
        outcomes(&format!("{LOCKS}assert System \\ {{|take|}} :[deadlock free]"), &Options::default())
            .remove(0);
    let counterexample = &outcome.counterexamples[0];
    let mut revealed: Vec<_> = counterexample.moves.iter().map(|step| step.revealed.name()).collect();
    revealed.sort_unstable();
    assert_eq!((trace(&outcome), revealed), (vec![], vec!["take.0.0", "take.1.1"]));
    let name = |index: usize| counterexample.components[index].name.as_deref().unwrap_or_default();
    let mut waits = Vec::new();
    for (index, component) in counterexample.components.iter().enumerate() {
        waits.extend(
            component.waits.iter().map(|(event, partners)| (name(index), event.name(), name(partners[0]))),
        );
    }
    let expected = [
        ("User(0)", "take.0.1", "Lock(1)"),
        ("User(1)", "take.1.0", "Lock(0)"),
        ("Lock(0)", "drop.0.0", "User(0)"),
        ("Lock(1)", "drop.1.1", "User(1)"),
    ];
    assert_eq!(waits, expected);
}

#[test]
fn a_renamed_event_is_shown_as_each_component_sees_it() {
    let outcome = outcomes("channel a, b\nP = a -> STOP\nassert STOP [T= P [[a <- b]]", &plain(1)).remove(0);
    let Violation::Event(step) = &outcome.counterexamples[0].violation else { panic!("{outcome:?}") };
    assert!(step.shares.iter().map(|share| share.event.name()).eq(["b", "a"]));
}

#[test]
fn several_counterexamples_come_shortest_first() {
    let script = "channel a, b, c\nassert RUN({a}) [T= (a -> b -> STOP) |~| (a -> a -> c -> STOP)";
    let outcome = outcomes(script, &plain(1).with_counterexamples(5)).remove(0);
    assert!(outcome.counterexamples.iter().map(|found| found.trace().count()).eq([1, 2]));
}

/// Once it has voted twice, every `Voter(2, _)` is the same process.
const VOTES: &str = "channel vote : {1..2}.{0..9}\nchannel bad
    Voter(round, last) = round < 2 & vote.(round + 1)?v -> Voter(round + 1, v) [] round == 2 & bad -> STOP
    System = Voter(0, 0) [| {| vote |} |] vote.1.3 -> vote.2.7 -> STOP\n";

#[test]
fn a_state_has_the_name_that_the_run_reached_it_by() {
    for options in [plain(1), Options::default()] {
        let outcome = outcomes(&format!("{VOTES}assert RUN({{| vote |}}) [T= System"), &options).remove(0);
        let shares = outcome.counterexamples[0].moves.iter().flat_map(|step| &step.shares);
        let names = shares.filter_map(|share| share.state.as_deref());
        assert_eq!(names.collect::<Vec<_>>(), ["Voter(1, 3)", "Voter(2, 7)", "STOP"]);
    }
}

#[test]
fn a_walk_names_equal_states_as_each_was_reached() {
    let mut session = Session::from_source("test.csp", VOTES).unwrap();
    let start = session.process("Voter(1, 3)").unwrap();
    let choices = session.transitions(start).unwrap();
    for (vote, &(_, state)) in choices.iter().enumerate() {
        assert_eq!((state, session.state_name(state)), (choices[0].1, Some(format!("Voter(2, {vote})"))));
    }
    let nameless = session.process("bad -> STOP").unwrap();
    assert_eq!((nameless, session.state_name(nameless)), (choices[0].1, None));
}

#[test]
fn a_network_that_comes_back_to_its_start_has_its_name_again() {
    let script = "channel a\nLoop = a -> Loop\nNet(n) = Loop [| {a} |] Loop";
    let mut session = Session::from_source("test.csp", script).unwrap();
    for name in ["Net(0)", "Net(1)"] {
        let start = session.process(name).unwrap();
        let (_, again) = session.transitions(start).unwrap()[0];
        assert_eq!(session.state_name(again).as_deref(), Some(name));
    }
}

#[test]
fn a_small_network_is_shown_through_a_prefix_a_choice_and_a_sequence() {
    for process in
        ["a -> System", "System [] a -> a -> Live", "Live |~| System", "(a -> SKIP ||| SKIP) ; System"]
    {
        let script = format!("{LOCKS}channel a\nLive = a -> Live\nassert {process} :[deadlock free]");
        let outcome = outcomes(&script, &Options::default()).remove(0);
        let waiting = outcome.counterexamples[0].components.iter().filter(|it| !it.waits.is_empty());
        let names: Vec<_> = waiting.filter_map(|it| it.name.as_deref()).collect();
        assert_eq!(names, ["User(0)", "User(1)", "Lock(0)", "Lock(1)"], "{process}");
    }
}
