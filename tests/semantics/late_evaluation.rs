//! Inputs that stay patterns, leaves that their partners narrow, and switches that start again all keep the meaning.
//! With few eager states every input counts as wide and every leaf as large.

use std::cell::Cell;

use aeting::check::{Reduce, Session};
use itertools::Itertools;

use crate::comparison::{Comparison, options};
use crate::random::{Case, Dice, for_all};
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
    let compared = Cell::new(0);
    for_all(cases, roll, |script| {
        let Some(comparison) = Comparison::new(script, 40) else { return Ok(()) };
        let comparison = comparison.with_eager_states(1);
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

#[derive(Clone, Debug)]
struct Text(String);

impl Case for Text {
    fn simpler(&self) -> Vec<Self> {
        Vec::new()
    }
}

/// The reference has only one field to input, so these have several, with constructors and patterns.
fn network_of_records(dice: &mut Dice) -> Text {
    const PREFIXES: [&str; 12] = [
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
size(None) = 0\nsize(Some.n) = n\nsize(Pair.(n, _)) = n\n"
        .to_owned();
    for index in 0..DEFINITIONS {
        let branches = [(); 3].map(|()| {
            let (channel, target) = (dice.pick(&["c", "c", "d"]), format!("P{}", dice.below(DEFINITIONS)));
            dice.pick(&PREFIXES).replace('#', channel).replace('@', &target)
        });
        text += &format!("P{index}(n) = {}\n", branches.join(" [] "));
    }
    let parts = 2 + dice.below(3);
    Text(format!("{text}assert RUN(Events) [T= {}", system(dice, parts)))
}

#[test]
fn patterns_give_the_states_and_transitions_that_listed_inputs_give() {
    for_all(150, network_of_records, |Text(text)| {
        let [listed, late] = [None, Some(1)].map(|eager_states| {
            let mut session =
                Session::from_source("case.csp", text).unwrap_or_else(|errors| panic!("{errors}"));
            eager_states.into_iter().for_each(|states| session.set_eager_states(states));
            let outcome = session.check(0, &options(Reduce::None, 1));
            (outcome.holds(), outcome.counts)
        });
        if listed == late && listed.0 == Some(true) {
            Ok(())
        } else {
            Err(format!("{listed:?} became {late:?}"))
        }
    });
}
