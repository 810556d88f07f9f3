//! The algebraic laws of CSP, with random processes for `P`, `Q` and `R`. No reference semantics is involved.

use aeting::check::Reduce;
use aeting::model::Model::{self, *};
use itertools::{Itertools, iproduct};

use crate::comparison::all_hold;
use crate::random::{Case, Dice, for_all};
use crate::reference::operational::graph;
use crate::reference::process::{Script, Side};
use crate::{scripts, text};

const EVERY_MODEL: &[Model] = &Model::ALL;
const UP_TO_FAILURES: &[Model] = &[Traces, Failures, FailuresDivergences];
const WITH_DIVERGENCES: &[Model] = &[FailuresDivergences, RevivalsDivergences, RefusalTestingDivergences];

/// Each law is an equation, or with `<=` a refinement of the left by the right. `A` and `B` are sets of events.
const LAWS: &[(&[Model], &[&str])] = &[
    (
        EVERY_MODEL,
        &[
            // Choice.
            "P [] Q = Q [] P",
            "P [] (Q [] R) = (P [] Q) [] R",
            "P [] P = P",
            "P [] STOP = P",
            "P |~| Q = Q |~| P",
            "P |~| (Q |~| R) = (P |~| Q) |~| R",
            "P |~| P = P",
            "P |~| Q <= P",
            "P |~| Q <= P [] Q",
            "(a -> P) [] (a -> Q) = a -> (P |~| Q)",
            "STOP [> P = P",
            "P [> (Q [> R) = (P [> Q) [> R",
            "P [+ {} +] Q = P [] Q",
            "P [+ A +] Q = Q [+ A +] P",
            // Every operator distributes over internal choice.
            "a -> (P |~| Q) = (a -> P) |~| (a -> Q)",
            "(P |~| Q) [] R = (P [] R) |~| (Q [] R)",
            "(P |~| Q) [| A |] R = (P [| A |] R) |~| (Q [| A |] R)",
            "(P |~| Q) \\ A = (P \\ A) |~| (Q \\ A)",
            "(P |~| Q) ; R = (P ; R) |~| (Q ; R)",
            "(P |~| Q) /\\ R = (P /\\ R) |~| (Q /\\ R)",
            "(P |~| Q) [| A |> R = (P [| A |> R) |~| (Q [| A |> R)",
            "(P |~| Q)[[a <- b]] = P[[a <- b]] |~| Q[[a <- b]]",
            // Parallel.
            "P [| A |] Q = Q [| A |] P",
            "P [| A |] (Q [| A |] R) = (P [| A |] Q) [| A |] R",
            "P ||| Q = P [| {} |] Q",
            "P ||| SKIP = P",
            "P [A || B] Q = Q [B || A] P",
            "P [Few || Few] Q = P [| Few |] Q",
            "(P [A || B] Q) [union(A, B) || Few] R = P [A || Few] (Q [B || Few] R)",
            "P [a <-> b] Q = (P[[a <- e.0]] [| {e.0} |] Q[[b <- e.0]]) \\ {e.0}",
            "(a -> P) [| A |] (a -> Q) = a -> (P [| A |] Q)",
            "(a -> P) ||| (b -> Q) = (a -> (P ||| (b -> Q))) [] (b -> ((a -> P) ||| Q))",
            // Hiding and renaming.
            "P \\ {} = P",
            "(P \\ A) \\ B = P \\ union(A, B)",
            "(a -> P) \\ A = P \\ A",
            "((a -> P) [] (b -> Q)) \\ A = (b -> (Q \\ A)) [> (P \\ A)",
            "(P [| A |] Q) \\ {b} = (P \\ {b}) [| A |] (Q \\ {b})",
            "(P ; Q) \\ A = (P \\ A) ; (Q \\ A)",
            "P |\\ A = P \\ diff(Events, A)",
            "P[[a <- b, b <- a]][[a <- b, b <- a]] = P",
            "(P [] Q)[[a <- b]] = P[[a <- b]] [] Q[[a <- b]]",
            "P[[a <- b]] \\ {b} = P \\ {a, b}",
            // Operators that hand over control.
            "SKIP ; P = P",
            "STOP ; P = STOP",
            "P ; (Q ; R) = (P ; Q) ; R",
            "(a -> P) ; Q = a -> (P ; Q)",
            "loop(a -> P) = (a -> P) ; loop(a -> P)",
            "P /\\ STOP = P",
            "STOP /\\ P = P",
            "P /\\ (Q /\\ R) = (P /\\ Q) /\\ R",
            "P /+ {} +\\ Q = P /\\ Q",
            "P [| {} |> Q = P",
            "(a -> P) [| A |> Q = a -> Q",
            "prioritise(P, <Few>) = P",
            "prioritise(prioritise(P, <{}, A>), <{}, A>) = prioritise(P, <{}, A>)",
        ],
    ),
    (UP_TO_FAILURES, &["P |~| (Q [] R) = (P |~| Q) [] (P |~| R)", "P [> Q = (P [] Q) |~| Q", "P [> P = P"]),
    (&[Traces], &["P [] Q = P |~| Q", "P <= STOP", "RUN(Few) <= P ; STOP", "P ; SKIP = P"]),
    (&[Traces, Failures, Revivals, RefusalTesting], &["P <= DIV", "P |~| DIV = P", "CHAOS(Few) <= P ; STOP"]),
    (
        WITH_DIVERGENCES,
        &["DIV <= P", "P |~| DIV = DIV", "P [] DIV = DIV", "P ||| DIV = DIV", "DIV ; P = DIV"],
    ),
];

const DECLARATIONS: &str = "Few = {| a, b, c |}\nA = {a, c.0}\nB = {a, b}\n";

/// Small processes to try the laws on.
#[derive(Clone, Debug)]
struct Instance {
    processes: [Script; 3],
}

fn roll(dice: &mut Dice) -> Instance {
    let mut small = |_| loop {
        let script = scripts::plain(dice);
        if graph(&script, Side::Implementation, 7).is_some_and(|graph| graph.rows.len() > 2) {
            return script;
        }
    };
    Instance { processes: [0, 1, 2].map(&mut small) }
}

impl Case for Instance {
    fn simpler(&self) -> Vec<Self> {
        let with = |index: usize, script| {
            let mut instance = self.clone();
            instance.processes[index] = script;
            instance
        };
        (0..3).flat_map(|at| self.processes[at].simpler().into_iter().map(move |s| with(at, s))).collect()
    }
}

impl Instance {
    fn definitions(&self) -> String {
        let side = Side::Implementation;
        let define = |(name, script): (&&str, &Script)| {
            format!("{name} = let\n{}within {}\n", text::definitions(script, side), text::root(script, side))
        };
        ["P", "Q", "R"].iter().zip(&self.processes).map(define).chain([DECLARATIONS.into()]).collect()
    }
}

fn assertions(law: &str, model: Model) -> Vec<String> {
    let refines = |left, right| format!("assert ({left}) [{}= ({right})", model.tag());
    match law.split_once(" = ") {
        Some((left, right)) => vec![refines(left, right), refines(right, left)],
        None => law.split_once(" <= ").map(|(left, right)| vec![refines(left, right)]).unwrap(),
    }
}

#[test]
fn the_laws_hold() {
    let instances = LAWS.iter().flat_map(|&(models, laws)| iproduct!(laws, models));
    let assertions = instances.flat_map(|(law, &model)| assertions(law, model)).collect_vec();
    for_all(4, roll, |instance| all_hold(&instance.definitions(), &assertions, Reduce::Auto));
}

#[test]
fn each_model_tells_apart_what_the_one_before_it_cannot() {
    // The last model in which the two are equal, and the first in which they are not.
    let assertions = [
        ("a -> STOP [] b -> STOP", "a -> STOP |~| b -> STOP", Traces, Failures),
        ("a -> STOP", "a -> STOP |~| DIV", Failures, FailuresDivergences),
        ("(a -> STOP) [> STOP", "a -> STOP |~| STOP", Failures, Revivals),
        ("(a -> STOP) [> STOP", "a -> STOP |~| STOP", FailuresDivergences, RevivalsDivergences),
        ("(a -> b -> STOP) [> a -> STOP", "a -> b -> STOP |~| a -> STOP", Revivals, RefusalTesting),
        (
            "(a -> b -> STOP) [> a -> STOP",
            "a -> b -> STOP |~| a -> STOP",
            RevivalsDivergences,
            RefusalTestingDivergences,
        ),
    ];
    let lines = assertions.into_iter().flat_map(|(left, right, coarse, fine)| {
        let differs = format!("assert not ({left}) [{}= ({right})", fine.tag());
        self::assertions(&format!("{left} = {right}"), coarse).into_iter().chain([differs])
    });
    all_hold("", &lines.collect_vec(), Reduce::Auto).unwrap();
}
