//! Coverage, against the verdicts of scripts in which one point at a time raises an alarm.

use aeting::check::{Coverage, Options, PointKind, Session};
use aeting::limits::Limits;
use fastrand::Rng;

use crate::{outcomes, plain};

fn measure(script: &str, eager: usize, options: &Options) -> (Session, Coverage) {
    let mut session = Session::from_source("test.csp", script).unwrap_or_else(|errors| panic!("{errors}"));
    session.set_eager_states(eager);
    let coverage = session.coverage(session.script().assertions(), options);
    (session, coverage)
}

fn gaps(script: &str) -> Vec<String> {
    let (session, coverage) = measure(script, 1 << 12, &Options::default());
    assert_eq!(coverage.unfinished, []);
    coverage.gaps().map(|gap| session.script().sources().text(gap.span).to_owned()).collect()
}

/// A process. If it `may_call`, it is in a place from which recursion leaves nothing behind.
fn process(rng: &mut Rng, depth: u32, may_call: bool, is_guarded: bool) -> String {
    let event = ["a", "b", "c.n", "c?n"][rng.usize(..4)];
    let set = ["{a}", "{b}", "{|c|}", "{a, b, c.0}"][rng.usize(..4)];
    let ending = ["STOP", "SKIP", "P0(n)", "P1(n)", "P0(1 - n)", "P1(1 - n)"][rng.usize(..6)];
    let kind = if depth == 0 { 0 } else { rng.usize(1..18) };
    let mut part = |may_call, is_guarded| process(rng, depth - 1, may_call, is_guarded);
    match kind {
        0 if may_call && is_guarded && ending.starts_with('P') => ending.to_owned(),
        0 if ending == "STOP" => ending.to_owned(),
        0 => "SKIP".to_owned(),
        1..=5 => format!("({event} -> {})", part(may_call, true)),
        6 => format!("({} [] {})", part(false, false), part(false, false)),
        7 => format!("({} |~| {})", part(may_call, is_guarded), part(may_call, is_guarded)),
        8 => format!("({} ; {})", part(false, false), part(may_call, is_guarded)),
        9 => format!("(if n == 0 then {} else {})", part(may_call, is_guarded), part(may_call, is_guarded)),
        10 => format!("(n == 1 & {})", part(may_call, is_guarded)),
        11 => format!("({} [| {set} |] {})", part(false, false), part(false, false)),
        12 => format!("({} \\ {set})", part(false, false)),
        13 => format!("({} [[ a <- b ]])", part(false, false)),
        14 => format!("({} /\\ {})", part(false, false), part(false, false)),
        15 => format!("({} [> {})", part(false, false), part(may_call, is_guarded)),
        16 => format!("normal({})", part(false, false)),
        _ => format!("([] n : {{0..n - 1}} @ {})", part(false, false)),
    }
}

#[test]
fn a_point_is_reached_exactly_when_an_alarm_there_would_be_raised() {
    let mut seen = [0; 2];
    for seed in 0..120 {
        let rng = &mut Rng::with_seed(seed);
        let [first, second, third] = [3, 3, 2].map(|depth| process(rng, depth, true, false));
        let system = [
            "P0(0) [| {a, b} |] P1(1)",
            "(P0(0) ||| P1(0)) [| {|c|} |] P2(1)",
            "(P0(1) [| {a} |] P1(0)) ; P2(0)",
        ];
        let script = format!(
            "transparent normal\nchannel a, b, alarm\nchannel c : {{0, 1}}\nP0(n) = {first}\nP1(n) = {second}\nP2(n) = {third}\n\
             assert RUN({{|a, b, c|}}) /\\ SKIP [T= {}",
            system[rng.usize(..3)]
        );
        let (session, coverage) = measure(&script, [1, 1 << 12][rng.usize(..2)], &plain(rng.usize(1..3)));
        assert_eq!(coverage.unfinished, [], "{script}");
        for point in &coverage.points {
            let (_, mut bytes) = session.script().sources().range(point.span).unwrap();
            let text = &script[bytes.clone()];
            bytes.start += match point.kind {
                PointKind::Definition(_) => text.find('=').unwrap() + 1,
                PointKind::Prefix => text.find("->").unwrap() + 2,
                _ => 0,
            };
            // A span may leave out the brackets at its ends.
            let cut = &script[bytes.clone()];
            let surplus = cut.matches('(').count() as isize - cut.matches(')').count() as isize;
            let [open, close] =
                [("(", surplus), (")", -surplus)].map(|(it, count)| it.repeat(count.max(0) as usize));
            let mut alarmed = script.clone();
            alarmed.replace_range(bytes, &format!(" {open}(alarm -> STOP){close}"));
            let is_raised = outcomes(&alarmed, &plain(1))[0].holds() == Some(false);
            assert_eq!(point.is_reached, is_raised, "{:?} {text}\n{script}", point.kind);
            seen[usize::from(is_raised)] += 1;
        }
    }
    assert!(seen.iter().all(|&count| count > 300), "{seen:?}");
}

#[test]
fn only_the_outermost_of_what_is_never_reached_is_a_gap() {
    let cases: [(&str, &[&str]); 7] = [
        (
            "P = a -> P [] b -> a -> P\nQ = a -> Q\nassert P [| {b} |] STOP :[deadlock free]",
            &["b -> a -> P", "Q = a -> Q"],
        ),
        ("P(0) = a -> P(0)\nP(n) = b -> STOP\nassert P(0) :[deadlock free]", &["b -> STOP"]),
        ("S = a -> S\nP = STOP\nassert S [T= P", &[]),
        (
            "module M(x)\nexports P = if x then a -> P else b -> P\nendmodule\ninstance I = M(true)\nassert I::P :[deadlock free]",
            &["b -> P"],
        ),
        (
            "channel tock\nTimed(\\ _ @ 2) { P = a -> P [] b -> P }\nassert P [| {b, tock} |] STOP :[deadlock free]",
            &["b -> P"],
        ),
        ("P = a -> P [] b -> P\nassert prioritise(P, <{}, {a}, {b}>) :[deadlock free]", &["b -> P"]),
        ("P = a -> b -> STOP\nQ = a -> Q\nassert chase(P \\ {a}) :[deadlock free]", &["Q = a -> Q"]),
    ];
    for (script, expected) in cases {
        assert_eq!(
            gaps(&format!("external prioritise, chase\nchannel a, b\n{script}")),
            expected,
            "{script}"
        );
    }
}

#[test]
fn hidden_and_renamed_events_happen_and_those_of_a_specification_do_not() {
    let script = "channel a, b, h, unused\nchannel c : {0..2}\nchannel wide : Int\n\
                  P = ((a -> h -> c.1 -> wide.7 -> SKIP) [[ a <- b ]] \\ {h}) ; P\nassert RUN({|a, b, c, unused|}) [T= P";
    let (_, coverage) = measure(script, 1 << 12, &Options::default());
    let found = coverage.channels.iter().map(|channel| {
        let missing = channel.missing.as_ref().map(|events| itertools::join(events, " "));
        format!("{} {} {missing:?}", channel.name, channel.happened)
    });
    let expected = [
        "a 1 Some(\"\")",
        "b 1 Some(\"\")",
        "h 1 Some(\"\")",
        "unused 0 None",
        "c 1 Some(\"c.0 c.2\")",
        "wide 1 None",
    ];
    assert_eq!(found.collect::<Vec<_>>(), expected);
}

#[test]
fn a_search_that_is_stopped_says_so() {
    let script = "channel a, b\nP(n) = a -> P(n + 1) [] n < 0 & b -> STOP\nassert P(0) :[deadlock free]";
    let options = Options::default().with_limits(Limits::default().with_max_states(5_000));
    let (_, coverage) = measure(script, 1 << 12, &options);
    assert!(matches!(&coverage.unfinished[..], [(process, _)] if process == "P(0)"), "{coverage:?}");
}

#[test]
fn a_network_too_large_to_search_is_covered_by_a_walk() {
    let script = "channel a, b : {1..200}\nP(i) = a.i -> b.i -> P(i)\nS = ||| i : {1..200} @ P(i)\nassert S :[deadlock free]";
    assert_eq!(gaps(script), [""; 0]);
}

#[test]
fn an_evaluation_error_leaves_the_coverage_unfinished() {
    let script = "channel a, b\nchannel o : {0..1}\nP(n) = a -> (b -> STOP [] o!n -> STOP)\nassert P(2) :[deadlock free]";
    assert_eq!(measure(script, 1 << 12, &Options::default()).1.unfinished.len(), 1);
}

#[test]
fn an_event_happens_between_two_uses_of_one_renaming_under_chase() {
    let script = "external chase\nchannel c : {0..4}\nNext(P) = P [[ c.x <- c.x + 1 | x <- {0..2} ]]\n\
                  assert chase(Next(Next(Next(c.0 -> STOP)))) :[deadlock free]";
    assert_eq!(measure(script, 1 << 12, &Options::default()).1.channels[0].happened, 4);
}
