//! The processes that expressions evaluate to.

use crate::{assert_equivalent, assert_process_faults, check, load};

const CHANNELS: &str = "
datatype Message = Ping | Data.{0, 1}.Bool
channel a, b, tock
channel c, e : {0..2}
channel d : {0, 1}.{0, 1}
channel m : Message.{0, 1}
channel few : {Data.0.true, Data.1.false}
channel any, other : Int
Once(events) = [] event : events @ event -> STOP
";

#[test]
fn a_prefix_offers_what_its_fields_allow() {
    assert_equivalent(
        CHANNELS,
        &[
            ("d?x!(1 - x) -> STOP", "Once({d.0.1, d.1.0})"),
            ("d?x?y:{x..0} -> STOP", "Once({d.0.0})"),
            ("d?both -> d!both -> STOP", "d?x.y -> d.x.y -> STOP"),
            ("d?both:{0.1} -> STOP", "Once({d.0.1})"),
            ("d?1._ -> STOP [] c?7 -> STOP [] any?7 -> STOP", "Once({| d.1, any.7 |})"),
            ("m?Ping.x -> STOP", "Once({| m.Ping |})"),
            ("m?Data.1._.y -> STOP", "Once({| m.Data.1 |})"),
            ("m.Data?x!true?y -> STOP", "Once({| m.Data.0.true, m.Data.1.true |})"),
            ("few.Data?x?y -> STOP", "Once({| few |})"),
            ("d$x?y -> c.x -> STOP", "d.0?y -> c.0 -> STOP |~| d.1?y -> c.1 -> STOP"),
            ("c?x:{} -> error(\"needed\")", "STOP"),
        ],
    );
}

#[test]
fn replicated_operators_agree_with_their_binary_forms() {
    assert_equivalent(
        CHANNELS,
        &[
            ("[] x : {} @ a -> STOP", "STOP"),
            ("(||| x : {} @ STOP) ; (; x : <> @ STOP) ; (|| x : {} @ [{}] STOP)", "SKIP"),
            ("[c.0 <-> e.1] P : <c.0 -> a -> STOP, e.1 -> STOP> @ P", "a -> STOP"),
            ("||| x : {0, 1} @ a -> STOP", "a -> a -> STOP"),
            ("; x : <2, 0, 2> @ c.x -> SKIP", "c.2 -> c.0 -> c.2 -> SKIP"),
            ("|| x : {0} @ [{a}] a -> b -> STOP", "a -> STOP"),
            ("[] P : {a -> STOP, b -> STOP |~| STOP} @ P", "a -> STOP [] (b -> STOP |~| STOP)"),
        ],
    );
    assert_equivalent(
        &format!("{CHANNELS}Add(n) = c?x:{{0..2 - n}} -> e!(x + n) -> STOP"),
        &[("[e <-> c] n : <1, 1, 0> @ Add(n)", "c.0 -> e.2 -> STOP [] c.1 -> STOP")],
    );
}

#[test]
fn renaming_and_hiding_work_on_infinite_channels() {
    assert_equivalent(
        CHANNELS,
        &[
            ("(any.5 -> a -> STOP)[[any <- other, any.5 <- b]]", "other.5 -> a -> STOP [] b -> a -> STOP"),
            (
                "(m.Data.1.true.0 -> m.Ping.0 -> STOP)[[m.Data.1 <- m.Data.0]]",
                "m.Data.0.true.0 -> m.Ping.0 -> STOP",
            ),
            ("(any.5 -> a -> STOP) \\ diff(Events, {a})", "a -> STOP"),
        ],
    );
}

#[test]
fn a_fault_in_a_value_that_is_never_used_is_no_error() {
    assert_equivalent(
        &format!(
            "{CHANNELS}
            First(s) = let x = head(s) within a -> (if null(s) then STOP else c.x -> STOP)
            Maybe = \\ use, x @ let Wait = a -> Wait [] use & c.x -> STOP within Wait"
        ),
        &[
            ("First(<>)", "a -> STOP"),
            ("First(<1>)", "a -> c.1 -> STOP"),
            ("Maybe(false, 1 / 0)", "RUN({a})"),
        ],
    );
}

#[test]
fn a_process_argument_that_is_never_run_may_be_faulty_or_endless() {
    let script = format!(
        "{CHANNELS}
        Unless(done, P) = if done then STOP else P
        Play(s) = Unless(null(s), Out(head(s), tail(s)))
        Out(x, s) = c!x -> Play(s)
        down(n) = if n == 0 then 0 else down(n - 1)
        Keep(P) = a -> Keep(if true then P else STOP)"
    );
    assert_equivalent(
        &script,
        &[
            ("Play(<1, 2>)", "c.1 -> c.2 -> STOP"),
            ("Unless(true, Out(down(-1), <>))", "STOP"),
            ("Unless(false, Out(down(200000), <>))", "c.0 -> STOP"),
            ("Keep(SKIP)", "RUN({a})"),
        ],
    );
    assert_process_faults(&script, &[("Unless(false, Out(head(<>), <>))", "head of the empty sequence")]);
}

#[test]
fn equal_states_are_one_state() {
    let mut session = load(&format!(
        "{CHANNELS}
        Dead = c?x -> a -> b -> Dead
        Bag(s) = c?x -> Bag(union(s, {{x}})) [] e?x:s -> Bag(diff(s, {{x}}))
        Queue(s) = #s < 2 & c?x -> Queue(s ^ <x>) [] s != <> & e!head(s) -> Queue(tail(s))
        Left(s) = ([] x : s @ x -> Left(diff(s, {{x}}))) [] a -> Left({{| c |}})
        Swap(f, g) = c!f(0) -> Swap(g, f)
        Table(t) = d?k.v -> Table(mapUpdate(t, k, v))
        Count = \\ n @ let next = (n + 1) % 3 within c.n -> Count(next)"
    ));
    for (process, states) in [
        ("Dead", 3),
        ("Bag({})", 8),
        ("Queue(<>)", 13),
        ("Left({c.0, c.1, c.2})", 8),
        ("Swap(\\ x @ x, \\ x @ x + 1)", 2),
        ("Table(emptyMap)", 9),
        ("Count(0)", 3),
    ] {
        let outcome = check(&mut session, &format!("{process} :[deadlock free [F]]"));
        assert_eq!((outcome.holds(), outcome.counts.states), (Some(true), states), "{process}");
    }
}

#[test]
fn a_timed_section_lets_time_pass() {
    assert_equivalent(
        &format!(
            "{CHANNELS}
            delay(event) = if event == a then 2 else 0
            Timed(delay) {{
              Either = a -> STOP [] b -> SKIP
              Pause = WAIT(2) ; b -> STOP
              Late = (WAIT(1) ; a -> STOP) [] b -> STOP
              Ticking = tock -> b -> STOP [] b -> STOP
              Urgent = timed_priority((b -> WAIT(1)) \\ {{b}})
            }}
            Idle(P) = let X = tock -> X [] P within X
            Time = RUN({{tock}})
            B = Idle(b -> Time)"
        ),
        &[
            ("Either", "Idle(a -> tock -> tock -> Time [] b -> Idle(SKIP))"),
            ("Pause", "tock -> tock -> (Idle(SKIP) ; B)"),
            ("Late", "(tock -> Idle(SKIP) ; Idle(a -> Time)) [+ {tock} +] B"),
            ("Ticking", "B"),
            ("Urgent", "tock -> SKIP"),
        ],
    );
}

#[test]
fn built_in_processes_behave_as_their_definitions() {
    assert_equivalent(
        &format!(
            "{CHANNELS}
            external loop, prioritise, prioritisepo
            Pairs = {{(c.x, e.x) | x <- {{0..2}}}}
            Fifo(s, Full, Empty) =
              (if #s < 2 then c?x -> Fifo(s ^ <x>, Full, Empty) else [] f : Full @ f -> Fifo(s, Full, Empty))
              [] (if null(s) then [] f : Empty @ f -> Fifo(s, Full, Empty) else e!head(s) -> Fifo(tail(s), Full, Empty))"
        ),
        &[
            ("loop(a -> SKIP)", "RUN({a})"),
            ("DIV", "RUN({a}) \\ {a}"),
            ("BUFFER(2, Pairs)", "Fifo(<>, {}, {})"),
            ("WEAK_BUFFER(2, a, Pairs)", "Fifo(<>, {a}, {})"),
            ("SIGNAL_BUFFER(2, a, b, Pairs)", "Fifo(<>, {a}, {b})"),
            ("prioritise(Once({a, b, c.0}), <{}, {a}, {b}>)", "Once({a, c.0})"),
            ("prioritisepo(Once({a, c.0, c.1}), {a, b, c.0, c.1}, {(a, b), (b, c.0)}, {a})", "Once({a, c.1})"),
            ("prioritisepo(Once({a, b}) [] SKIP, {a, b}, {}, {a})", "a -> STOP [] SKIP"),
        ],
    );
}
