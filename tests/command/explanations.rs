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
fn a_wide_table_shrinks_to_lifelines_and_a_huge_one_is_cut_unless_all_is_asked_for() {
    let ran = explain(RING, "-D N=6").says("1  ●─┼─┼─┼─┼─┼─● │ │ │ │ │  take.0.0");
    let ran = ran.says("A  Phil(0) waits for Fork(1) on take.0.1");
    assert!(ran.out.lines().all(|line| line.chars().count() <= 120), "{}", ran.out);
    let chain = "channel tick : {0..99}\nCell(n) = tick.n -> tick.(n+1) -> STOP\n\
                 assert (|| n : {0..98} @ [{tick.n, tick.(n+1)}] Cell(n)) :[deadlock free]";
    explain(chain, "").says("tick.0, tick.1,").says("without 70 earlier steps and 79 other components");
    explain(chain, "--full").says("Cell(0)").says("Cell(98)").omits("without");
}

#[test]
fn long_names_and_many_partners_still_give_a_line_for_each_component() {
    let script = "channel call : {0..9}.{0..9}.{0..9}\nchannel never\n\
        Gate(A) = [] e : A @ e -> Gate(A)\n\
        Line(n) = never -> Gate({call.x.y.n | x <- {0..9}, y <- {0..9}})\n\
        assert Gate({| call |}) [| Events |] (||| n : {0..9} @ Line(n)) :[deadlock free]";
    let ran = explain(script, "").says("Gate({call.0.0.0, call.0.0.1, …}) waits for Line(0) on call.0.0.0");
    assert!(ran.out.lines().skip(1).all(|line| line.chars().count() <= 120), "{}", ran.out);
    assert!(ran.out.lines().count() < 20, "{}", ran.out);
}

#[test]
fn the_state_that_a_component_ends_in_is_named() {
    let script = "channel up : {0..8}\nchannel over\nCount(n) = n < 2 & up?_ -> Count(n + 1) [] n == 2 & over -> Count(0)\n\
                  N = 0\nassert RUN({| up |}) [T= Count(0) [| {| up |} |] (||| n : {0..N} @ RUN({up.(n % 9)}))";
    explain(script, "").says("now     Count(2)");
    explain(script, "-D N=15").says("A  Count(0), now Count(2), offers over");
}

#[test]
fn a_run_of_one_move_is_counted() {
    let script = "channel tock, ring\nWait(n) = if n == 0 then ring -> STOP else tock -> Wait(n - 1)\n\
                  assert RUN({tock}) [T= Wait(50) [| {tock} |] RUN({tock})";
    explain(script, "").says("trace: <tock × 50>").says("1     tock × 50  tock");
    explain(script, "--full").omits("×");
}

#[test]
fn a_component_without_a_name_of_its_own_is_still_told_apart() {
    for (process, heading) in [
        ("a -> b -> STOP [| {a} |] (a -> SKIP ; Loop) \\ {c}", "a -> b -> STOP  a -> SKIP ; Loop"),
        ("chase(Loop) ||| Loop", "chase(Loop)  Loop"),
        ("As(a) ||| As(b)", "As(a)  As(b)"),
    ] {
        let script = format!(
            "transparent chase\nchannel a, b, c\nLoop = c -> Loop\nAs(e) = Loop[[c <- e]]\nassert STOP [T= {process}"
        );
        explain(&script, "").says(heading);
    }
}

#[test]
fn of_many_allowed_events_those_most_like_the_forbidden_one_are_shown() {
    let script = "channel a, b : {0..40}\nassert [] e : diff(Events, {b.7}) @ e -> STOP [T= b.7 -> STOP\n\
                  assert RUN(diff(Events, {b.7})) [T= b.7 -> STOP";
    explain(script, "").says("allows {b.0, b.1, b.2,").says("the specification does not allow b.7");
}

/// What follows the verdict and its counts.
fn story(script: &str) -> String {
    explain(script, "").out.split_once('\n').unwrap().1.to_owned()
}

#[test]
fn a_compression_hides_nothing_from_the_explanation() {
    let script = |compress: &str, claim: &str| {
        format!(
            "transparent normal, sbisim, wbisim, dbisim, diamond\nchannel a, b, c, d\n\
             Spec = a -> b -> Spec\nSender = a -> c -> Sender\nReceiver = c -> b -> Receiver\n\
             Picky = c -> d -> STOP\nUser = a -> d -> b -> User\n\
             Pipe(R) = {compress}({compress}(Sender [| {{c}} |] R) \\ {{c}})\nassert {claim}"
        )
    };
    for claim in [
        "Spec [T= Pipe(Receiver)",
        "Spec [F= Pipe(Picky) [| {d} |] STOP",
        "Pipe(Picky) [| {a, b} |] User :[deadlock free [F]]",
        "Pipe(Receiver) \\ {a, b} :[divergence free]",
    ] {
        for compress in ["normal", "sbisim", "wbisim", "dbisim", "diamond"] {
            let told = story(&script(compress, claim));
            assert!(told.contains("τ (c)") && told.contains("Sender"), "{compress}, {claim}:\n{told}");
        }
    }
    let refinement = "Spec [T= Pipe(Receiver)";
    assert_eq!(story(&script("normal", refinement)), story(&script("", refinement)));
    let divergence = "normal(Pipe(Receiver) \\ {a, b}) :[divergence free]";
    explain(&script("wbisim", divergence), "").says("repeating the hidden events <a, c, b>");
}

#[test]
fn a_deadlock_is_followed_through_a_compression() {
    let script = RING.replace("(||| p : {0..N-1} @ Phil(p))", "sbisim(||| p : {0..N-1} @ Phil(p))");
    explain(&format!("transparent sbisim\n{script}"), "").says("Phil(0) waits for Fork(1) on take.0.1");
}

#[test]
fn only_what_runs_is_explained_and_a_partner_that_never_agrees_is_named() {
    let script = "channel a, b\nP = a -> P\nR = STOP\nL = a -> STOP\nM = b -> STOP\n\
                  assert (L ||| M) |~| RUN({a}) :[deadlock free]\nassert P [| {a} |] R :[deadlock free]\n\
                  assert SKIP ; (L ||| M) |= LTL: \"false\"";
    let sandbox = Sandbox::with(&[("a.csp", script)]);
    sandbox.run("a.csp --index 0").exits(1).says("L has stopped").omits("RUN(…)");
    sandbox.run("a.csp --index 1").exits(1).says("P waits for R on a");
    sandbox.run("a.csp --index 2").exits(1).says("event   SKIP       L          M");
}
