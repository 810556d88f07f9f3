//! What a counterexample says of the components.

use aeting::check::{Options, Violation};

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
