//! What the terminal says of a failure.

use crate::sandbox::{Ran, Sandbox, TOUR};

const RING: &str = "N = 3\nchannel take, drop : {0..N-1}.{0..N-1}\n\
    Phil(p) = take.p.p -> take.p.(p+1)%N -> drop.p.p -> drop.p.(p+1)%N -> Phil(p)\n\
    Fork(f) = take?p:{f, (f+N-1)%N}!f -> drop.p.f -> Fork(f)\n\
    Table = (||| p : {0..N-1} @ Phil(p)) [| {| take, drop |} |] (||| f : {0..N-1} @ Fork(f))\n\
    assert Table :[deadlock free [F]]";

fn explain(script: &str, words: &str) -> Ran {
    Sandbox::with(&[("model.csp", script)]).run(&format!("model.csp {words}")).exits(1)
}

#[test]
fn a_deadlock_says_who_waits_for_whom() {
    explain(RING, "")
        .says("Phil(0) waits for Fork(1) on take.0.1")
        .says("Fork(1) waits for Phil(1) on drop.1.1");
}

#[test]
fn hidden_events_are_revealed() {
    explain(TOUR, "--index 1").says("trace: <a>").says("τ (c)").says("Sender").says("Receiver");
}

#[test]
fn a_renamed_event_is_shown_as_its_component_knows_it() {
    let script =
        "channel a, b, c\nP = a -> STOP\nQ = b -> STOP\nassert P[[a <- b]] [| {b} |] Q :[deadlock free]";
    let ran = explain(script, "");
    assert!(ran.out.lines().any(|line| line.split_whitespace().eq(["1", "b", "a", "b"])), "{}", ran.out);
}

#[test]
fn termination_is_explained_and_the_advice_works() {
    explain(TOUR, "--index 4").says("it has terminated").says("P ; RUN({done})");
    let advised = "channel a, done\nP = a -> SKIP\nassert P ; RUN({done}) :[deadlock free]";
    Sandbox::with(&[]).feed(&["-"], advised).exits(0);
}

#[test]
fn a_wide_table_is_folded_and_a_huge_one_is_cut_unless_all_is_asked_for() {
    let table = |ran: Ran| {
        ran.out.lines().filter(|line| !line.contains("trace:")).map(|line| line.chars().count()).max()
    };
    assert!(table(explain(RING, "-D N=6")) <= Some(120));
    let chain = "channel tick : {0..99}\nCell(n) = tick.n -> tick.(n+1) -> STOP\n\
                 assert (|| n : {0..98} @ [{tick.n, tick.(n+1)}] Cell(n)) :[deadlock free]";
    explain(chain, "").says("tick.0, tick.1,").says("without 40 earlier steps and 75 other components");
    explain(chain, "--full").says("Cell(0)").says("Cell(98)").omits("without");
}
