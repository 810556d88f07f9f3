//! Inputs that stay patterns, leaves that their partners narrow, calls that are unfolded without terms, and switches
//! that start again all keep the meaning. With few eager states every input counts as wide and every leaf as large.

use std::cell::Cell;
use std::collections::HashSet;

use aeting::check::{Reduce, Session};
use itertools::Itertools;

use crate::comparison::{Comparison, options};
use crate::random::{Dice, Text, for_all};
use crate::reference::graph::{Events, set_of};
use crate::reference::process::{C0, FEW_EVENTS, Operator, Process, Script, Value};

const DEFINITIONS: usize = 3;

fn value(dice: &mut Dice) -> Value {
    dice.pick(&[Value::N, Value::N, Value::Next, Value::Literal(0), Value::Literal(1)])
}

/// Most sets hold the whole of the channel `c`, or none of it.
fn events(dice: &mut Dice) -> Events {
    let whole = dice.pick(&[&[C0, C0 + 1][..], &[C0, C0 + 1], &[C0, C0 + 1], &[], &[C0]]);
    set_of(FEW_EVENTS[..2].iter().filter(|_| dice.one_in(3)).chain(whole).copied())
}

fn prefix(dice: &mut Dice, then: Process) -> Process {
    let (output, event) = (Operator::Output(value(dice)), Operator::Prefix(dice.pick(&FEW_EVENTS)));
    dice.pick(&[Operator::Input, Operator::Input, output.clone(), output, event]).of([then])
}

/// A sequential process that starts with an event, and calls one of the first `known` definitions or else ends.
fn talker(dice: &mut Dice, known: usize, depth: usize) -> Process {
    let then = match dice.below(if depth == 0 { 1 } else { 6 }) {
        0..=2 if known == 0 => Operator::Skip.of([]),
        0..=2 => Operator::Call(dice.below(known), value(dice)).of([]),
        3 => Operator::Guard(value(dice)).of([talker(dice, known, depth - 1)]),
        _ => talker(dice, known, depth - 1),
    };
    let first = prefix(dice, then);
    match dice.below(if depth == 0 { 1 } else { 8 }) {
        0..=2 => first,
        3 => Operator::Sequence.of([talker(dice, 0, 0), first]),
        4 => dice
            .pick(&[Operator::Interrupt, Operator::Sliding, Operator::Internal])
            .of([talker(dice, 0, 0), first]),
        _ => Operator::External.of([first, talker(dice, known, depth - 1)]),
    }
}

fn composition(dice: &mut Dice, parts: usize, part: &mut dyn FnMut(&mut Dice) -> Process) -> Process {
    let whole = if parts == 1 {
        part(dice)
    } else {
        let operator = match dice.below(8) {
            0 => Operator::Interleave,
            1 | 2 => Operator::Alphabetised(vec![events(dice), events(dice)]),
            3 => Operator::Linked(vec![(C0, C0 + 1)]),
            _ => Operator::Parallel(events(dice)),
        };
        let left = 1 + dice.below(parts - 1);
        operator.of([composition(dice, left, part), composition(dice, parts - left, part)])
    };
    match dice.below(14) {
        0 => Operator::Hide(events(dice)).of([whole]),
        1 => Operator::Project(events(dice)).of([whole]),
        2 => Operator::Rename(vec![(dice.pick(&FEW_EVENTS), dice.pick(&FEW_EVENTS))]).of([whole]),
        3 => Operator::Prioritise(vec![set_of([]), set_of([C0]), set_of([2])]).of([whole]),
        _ => whole,
    }
}

fn talking_network(dice: &mut Dice) -> Script {
    let mut definitions = (0..DEFINITIONS).map(|_| talker(dice, DEFINITIONS, 2)).collect_vec();
    let call = |dice: &mut Dice| Operator::Call(dice.below(DEFINITIONS), value(dice)).of([]);
    let parts = 2 + dice.below(3);
    definitions.push(composition(dice, parts, &mut |dice| match dice.one_in(3) {
        true => Operator::Either.of([call(dice), call(dice)]),
        false => call(dice),
    }));
    Script { definitions }
}

/// A definition that runs a network and then calls itself, beside a partner or under a hiding.
fn recursive_network(dice: &mut Dice) -> Script {
    let network = composition(dice, 2, &mut |dice| talker(dice, 0, 1));
    let again = Operator::Call(0, Value::Literal(0)).of([]);
    let body = match dice.below(5) {
        0 => Operator::Sequence.of([network, again]),
        1 => Operator::Sequence.of([network, prefix(dice, again)]),
        2 => Operator::Interrupt.of([network, prefix(dice, again)]),
        3 => Operator::External.of([Operator::Sequence.of([network, again.clone()]), prefix(dice, again)]),
        _ => Operator::Exception(events(dice)).of([network, again]),
    };
    let body = if dice.one_in(2) { Operator::Prefix(dice.pick(&FEW_EVENTS)).of([body]) } else { body };
    let call = Operator::Call(0, Value::Literal(0)).of([]);
    let sides = [(); 2].map(|()| match dice.below(3) {
        0 => Operator::Hide(events(dice) | set_of([2])).of([call.clone()]),
        1 => Operator::Hide(set_of(FEW_EVENTS))
            .of([Operator::Interleave.of([call.clone(), talker(dice, 0, 0)])]),
        _ => Operator::Parallel(events(dice)).of([call.clone(), Operator::Loop.of([talker(dice, 0, 1)])]),
    });
    Script { definitions: vec![body, Operator::Either.of(sides)] }
}

#[track_caller]
fn agrees(cases: u32, roll: fn(&mut Dice) -> Script) {
    // An input of the whole type means the same with a set.
    let spelling = |text: String| text.replacen("(c?n ->", "(c?n:{0, 1} ->", 2);
    let compared = Cell::new(0);
    for_all(cases, roll, |script| {
        let Some(comparison) = Comparison::new(script, 40) else { return Ok(()) };
        let comparison = comparison.with_eager_states(1).with_spelling(spelling);
        let settings = [Reduce::Auto, Reduce::None, Reduce::Stubborn].map(|reduce| (reduce, 1));
        compared.update(|count| count + 1);
        comparison.answers(&comparison.questions(), &settings).map(drop)
    });
    assert!(compared.get() > cases / 3, "most cases are too large to compare");
}

#[test]
fn narrowed_leaves_agree_with_the_reference() {
    agrees(60, talking_network);
}

#[test]
fn switches_that_start_again_agree_with_the_reference() {
    agrees(50, recursive_network);
}

/// The reference has only one field to input, so these have several, with constructors and patterns.
fn network_of_records(dice: &mut Dice) -> Text {
    const PREFIXES: [&str; 18] = [
        "#?k:{n % 2}?v -> @(size(v))",
        "#.0?v:diff(T, {Some.n}) -> @(size(v))",
        "#?k?Some.m:{Some.0, Some.n} -> @(m)",
        "#?k!Some.n -> @(k)",
        "#?k!Some.k -> @(n)",
        "#?k?v:{Some.k, None} -> @(size(v))",
        "#?k.v -> @(n)",
        "#.0?v -> @(size(v))",
        "#!(n % 2)?Some.n -> @(n)",
        "#?k?Pair.(n, _) -> @(n)",
        "#.1.Some?n -> @(n)",
        "#?n!None -> @(n)",
        "#.0.Some.n -> @(n)",
        "#.1.Some.n -> @((n + 1) % 3)",
        "#!(n % 2).Pair.(n, true) -> @(2)",
        "#.1.None -> @(0)",
        "#.0.None -> @(n)",
        "#?n.None -> @(n)",
    ];
    const SETS: [&str; 8] = [
        "{| c |}",
        "{| c, d |}",
        "{| c.0, d |}",
        "diff(Events, {| d.1 |})",
        "{| c.1.Some, d |}",
        "{ c.k.v | k <- {0, 1}, v <- T }",
        "inter({| c, d |}, {| c.1, d |})",
        "Events",
    ];
    const RENAMINGS: [&str; 5] = [
        "c <- d",
        "c <- d, c <- c",
        "c.0 <- c.1, c.1 <- d.0",
        "c.1.Some <- d.0.Some",
        "d.0.None <- c.1.None",
    ];
    fn system(dice: &mut Dice, parts: usize) -> String {
        let left = 1 + dice.below(parts.max(2) - 1);
        let whole = match dice.below(5) {
            _ if parts == 1 => format!("P{}({})", dice.below(DEFINITIONS), dice.below(3)),
            0 => format!("({} ||| {})", system(dice, left), system(dice, parts - left)),
            1 => format!(
                "({} [ {} || {} ] {})",
                system(dice, left),
                dice.pick(&SETS),
                dice.pick(&SETS),
                system(dice, parts - left)
            ),
            _ => {
                format!("({} [| {} |] {})", system(dice, left), dice.pick(&SETS), system(dice, parts - left))
            }
        };
        match dice.below(8) {
            0 => format!("({whole} \\ {})", dice.pick(&SETS)),
            1 | 2 => format!("{whole}[[ {} ]]", dice.pick(&RENAMINGS)),
            _ => whole,
        }
    }
    let mut text = "datatype T = None | Some.{0..2} | Pair.({0..2}, Bool)\nchannel c, d : {0, 1}.T
size(None) = 0\nsize(Some.n) = n\nsize(Pair.(n, _)) = n\nchannel tock\ndelay(e) = if member(e, {| d.0 |}) then 1 else 0\n"
        .to_owned();
    let (open, close) = if dice.one_in(3) { ("Timed(delay) {\n", "}\n") } else { ("", "") };
    text += open;
    for index in 0..DEFINITIONS {
        let branches = [(); 3].map(|()| {
            let (channel, target) = (dice.pick(&["c", "c", "d"]), format!("P{}", dice.below(DEFINITIONS)));
            dice.pick(&PREFIXES).replace('#', channel).replace('@', &target)
        });
        let [a, b, c] = branches;
        text += &match dice.below(6) {
            // After such a τ an untimed choice merges its listed inputs, but not its offers, so the counts may differ.
            0 if !open.is_empty() => format!("P{index}(n) = {a} [] ({b} |~| {c})\n"),
            1 => format!("P{index}(n) = {a} [] Q{index}(n)\nQ{index}(n) = {b} [] {c}\n"),
            2 => format!("P{index}(n) = (c?k?v -> STOP) /\\ ({a} [] {b})\n"),
            _ => format!("P{index}(n) = {a} [] {b} [] {c}\n"),
        };
    }
    let parts = 2 + dice.below(3);
    Text(format!("{text}System = {}\n{close}assert RUN(Events) [T= System", system(dice, parts)))
}

/// Checks that the first assertion holds, with the same counts whether or not every leaf and input counts as large.
fn has_the_same_counts(Text(text): &Text) -> Result<(), String> {
    let [early, late] = [None, Some(1)].map(|eager_states| {
        let mut session = Session::from_source("case.csp", text).unwrap_or_else(|errors| panic!("{errors}"));
        eager_states.into_iter().for_each(|states| session.set_eager_states(states));
        let outcome = session.check(0, &options(Reduce::None, 1));
        (outcome.holds(), outcome.counts)
    });
    if early == late && early.0 == Some(true) { Ok(()) } else { Err(format!("{early:?} became {late:?}")) }
}

#[test]
fn patterns_give_the_states_and_transitions_that_listed_inputs_give() {
    for_all(200, network_of_records, has_the_same_counts);
}

/// One sequential process, perhaps under a hiding or a renaming, whose calls often turn out to be equal states.
fn process_with_parameters(dice: &mut Dice) -> Text {
    const EVENTS: [&str; 6] = ["a ->", "b ->", "c!n ->", "c?n ->", "c?n:S ->", "a -> c!(card(S) % 3) ->"];
    const CALLS: [&str; 8] = [
        "@((n + 1) % 3, S, q)",
        "@(0, union(S, {n}), q)",
        "@(n, diff(S, {n}), <>)",
        "@(n, S, if #q < 2 then q ^ <n> else tail(q))",
        "@(m, {}, q)",
        "(if n == 0 then @(1, S, <>) else STOP)",
        "b -> @(m, S, q)",
        "(Out(n) ; @(0, S, q))",
    ];
    let mut text = "channel a, b\nchannel c : {0..3}\nOut(n) = c!n -> SKIP\n".to_owned();
    for index in 0..DEFINITIONS {
        let [a, b, c] = [(); 3].map(|()| {
            let target = format!("{}{}", dice.pick(&["P", "P", "A"]), dice.below(DEFINITIONS));
            format!("{} {}", dice.pick(&EVENTS), dice.pick(&CALLS).replace('@', &target))
        });
        let body = match dice.below(6) {
            0 => format!("({a}) |~| ({b})"),
            1 => format!("if null(q) then {a} else ({b} [] {c})"),
            2 => format!("{a} [] ([] n : S @ {b})"),
            3 => format!("{a} [] (n == 2 & (({b}) |~| ({c})))"),
            _ => format!("{a} [] n < 2 & {b} [] member(n, S) & {c}"),
        };
        text += &format!("P{index}(n, S, q) = let m = (n + #q) % 3 within {body}\n");
        text += &format!("A{index}(n, S, q) = P{index}(n % 2, S, q)\n");
    }
    let above = dice.pick(&["", "", " \\ {a}", "[[ a <- a, a <- b ]]"]);
    Text(format!("{text}assert RUN(Events) [T= P0(0, {{1}}, <>){above}"))
}

/// The states and transitions of a process, by a walk over its terms that shares nothing with the tabulation of leaves.
fn walked_counts(text: &str, process: &str) -> (u64, u64) {
    let mut session = Session::from_source("case.csp", text).unwrap();
    let start = session.process(process).unwrap();
    let (mut seen, mut pending, mut transitions) = (HashSet::from([start]), vec![start], 0);
    while let Some(state) = pending.pop() {
        for (_, target) in session.transitions(state).unwrap() {
            transitions += 1;
            pending.extend(seen.insert(target).then_some(target));
        }
    }
    (seen.len() as u64, transitions)
}

#[test]
fn unfolded_calls_give_the_states_and_transitions_that_terms_give() {
    for_all(100, process_with_parameters, |case @ Text(text)| {
        has_the_same_counts(case)?;
        let process = "P0(0, {1}, <>)";
        let text = format!("{text}\nassert RUN(Events) [T= {process}");
        let mut session = Session::from_source("case.csp", &text).unwrap();
        session.set_eager_states(1);
        let counts = session.check(1, &options(Reduce::None, 1)).counts;
        let (counts, walked) = ((counts.states, counts.transitions), walked_counts(&text, process));
        if counts == walked { Ok(()) } else { Err(format!("{walked:?} became {counts:?}")) }
    });
}

#[test]
fn unfolded_calls_agree_with_the_reference() {
    agrees(60, |dice| {
        let mut definitions = (0..DEFINITIONS).map(|_| talker(dice, DEFINITIONS, 2)).collect_vec();
        let sides = [(); 2].map(|()| {
            composition(dice, 1, &mut |dice| Operator::Call(dice.below(DEFINITIONS), value(dice)).of([]))
        });
        definitions.push(Operator::Either.of(sides));
        Script { definitions }
    });
}
