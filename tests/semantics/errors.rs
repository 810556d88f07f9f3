//! No technique passes a check whose process can reach an evaluation error, and one that is out of reach changes nothing.
//! The judge is the same script with an ordinary event, `bad`, in place of the error.

use std::cell::Cell;

use aeting::check::{Reduce, Session, Verdict};
use itertools::Itertools;

use crate::comparison::options;
use crate::random::{Dice, Text, for_all};

const CLAIMS: [&str; 10] = [
    "System :[deadlock free [F]]",
    "System :[deadlock free [FD]]",
    "System :[divergence free]",
    "System :[deterministic [F]]",
    "System :[deterministic [FD]]",
    "System [T= System",
    "System [F= System",
    "System [R= System",
    "RUN(Events) [T= System",
    "CHAOS(Events) [F= System",
];

fn system(dice: &mut Dice, parts: usize) -> String {
    const SETS: [&str; 5] = ["{a}", "{b}", "{a, b}", "{c, d}", "{a, b, c, d}"];
    let (left, set) = (1 + dice.below(parts.max(2) - 1), dice.pick(&SETS));
    let whole = match parts {
        1 => format!("P{}", dice.below(4)),
        _ => {
            let operator = dice.pick(&["|||", "|||", "[| # |]", "[| # |]", "[| # |]", "/\\", "[| # |>"]);
            format!("({} {} {})", system(dice, left), operator.replace('#', set), system(dice, parts - left))
        }
    };
    let plain = ["@"; 6].into_iter();
    let wrapped = [
        "(@ \\ #)",
        "(@ \\ #)",
        "(@ \\ #)",
        "normal(@)",
        "wbisim(@)",
        "diamond(@)",
        "@[[ a <- c ]]",
        "prioritise(@, <{}, {a}, {b}>)",
    ];
    dice.pick(&plain.chain(wrapped).collect_vec()).replace('#', dice.pick(&SETS)).replace('@', &whole)
}

/// Definitions that end in one of `System`, and that leave `Wrong` undefined.
fn definitions(dice: &mut Dice) -> Text {
    let mut text =
        "transparent normal, wbisim, diamond\nexternal prioritise\nchannel a, b, c, d, bad\n".to_owned();
    for index in 0..4 {
        let [first, second] = [(); 2].map(|()| {
            let next = dice.pick(&["P0", "P1", "P2", "P3", "#", "#", "#", "d -> Wrong"]);
            format!("{} -> {}", dice.pick(&["a", "b", "c"]), next.replace('#', &format!("P{index}")))
        });
        text += &format!("P{index} = {first} {} {second}\n", dice.pick(&["[]", "[]", "[]", "|~|", "[>"]));
    }
    let parts = 2 + dice.below(2);
    Text(format!("{text}System = {}\n", system(dice, parts)))
}

fn session(Text(text): &Text, wrong: &str) -> Session {
    let claims = CLAIMS.iter().chain(&["RUN({a, b, c, d}) [T= System"]).join("\nassert ");
    let text = format!("{text}Wrong = {wrong}\nassert {claims}");
    Session::from_source("case.csp", &text).unwrap_or_else(|errors| panic!("{errors}"))
}

#[test]
fn an_error_counts_under_every_technique_just_if_it_is_reached() {
    let (cases, reached) = (Cell::new(0), Cell::new(0));
    for_all(40, definitions, |case| {
        let mut judge = session(case, "bad -> STOP");
        let judged = (0..=CLAIMS.len())
            .map(|index| judge.check(index, &options(Reduce::None, 1)).verdict)
            .collect_vec();
        let is_reached = judged[CLAIMS.len()] == Verdict::Failed;
        cases.update(|count| count + 1);
        reached.update(|count| count + u32::from(is_reached));
        for (&reduce, eager_states) in itertools::iproduct!(Reduce::ALL, [None, Some(1)]) {
            let mut faulty = session(case, "head(<>) -> STOP");
            eager_states.into_iter().for_each(|states| faulty.set_eager_states(states));
            for (index, claim) in CLAIMS.iter().enumerate() {
                let is_right = match (faulty.check(index, &options(reduce, 1)).verdict, is_reached) {
                    (Verdict::Error(_), true) => true,
                    (Verdict::Passed, true) => false,
                    (verdict, _) => verdict == judged[index],
                };
                if !is_right {
                    return Err(format!("{claim} is wrong under {reduce:?}, {eager_states:?}\n{}", case.0));
                }
            }
        }
        Ok(())
    });
    let cases = cases.get();
    assert!(
        (cases / 5..cases * 4 / 5).contains(&reached.get()),
        "{reached:?} of {cases} cases reach the error"
    );
}
