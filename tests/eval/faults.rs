//! Errors at run time: each has a place and says what went wrong.

use crate::{assert_faults, assert_process_faults};

#[test]
fn a_faulty_expression_is_an_error() {
    assert_faults(
        "
channel c : {0..2}
channel odd : {0.0, 1.1}
f(0, _) = 0
g(x) = 1 + f(x, x)
circular = 1 + circular
",
        &[
            ("1 / 0", "division by zero"),
            ("1 % 0", "division by zero"),
            ("9223372036854775807 + 1", "overflow"),
            ("(-9223372036854775807 - 1) / (-1)", "overflow"),
            ("-(-9223372036854775807 - 1)", "overflow"),
            ("head(<>)", "head of the empty sequence"),
            ("g(3)", "no clause of f matches f(3, 3)"),
            ("g(3)", "in g(3)"),
            ("g(3)", "test.csp:4:1"),
            ("let <x> = <1, 2> within x", "the pattern does not match <1, 2>"),
            ("mapLookup((| 1 => 1 |), 2)", "no key 2"),
            ("error(\"at \" ^ show(c.1))", "at c.1"),
            ("c.3", "c.3 is not a value of c: 3 is not in its set {0, 1, 2}"),
            ("odd.0.0", "not rectangular"),
            ("circular", "defined in terms of itself"),
            ("card({0..})", "infinite"),
            ("{x | x <- Seq({1})}", "Seq({1}) cannot be listed"),
        ],
    );
}

#[test]
fn a_faulty_process_is_an_error() {
    assert_process_faults(
        "
external prioritise, prioritisepo
channel a, b
channel c : {0..2}
channel d : {0..1}
channel any : Int
Next = c?x -> c!(x + 1) -> STOP
Self = Self
Choice(n) = a -> STOP [] Choice(1 - n)
Double(n) = a -> Double(2 * n)
",
        &[
            ("Next", "test.csp:7:15: c.3 is not a value of c: 3 is not in its set {0, 1, 2}"),
            ("c?x:{2, 3} -> STOP", "c.3 is not a value of c"),
            ("(c.2 -> STOP)[[c <- d]]", "d.2 is not a value of d"),
            ("any?x -> STOP", "Int cannot be listed"),
            ("Self", "unguarded recursion"),
            ("Choice(0)", "unguarded recursion: Choice(0)"),
            ("Double(1)", "overflow"),
            ("|~| x : {} @ STOP", "at least one process"),
            ("[a <-> b] x : <> @ STOP", "at least one process"),
            ("c$x:{} -> STOP", "at least one value"),
            ("STOP [a <-> b, c.0 <-> b] STOP", "b is linked twice"),
            ("prioritise(STOP, <>)", "at least one set"),
            ("prioritisepo(STOP, {a, b}, {(a, b), (b, a)}, {})", "cycle"),
            ("prioritisepo(STOP, {a}, {(a, b)}, {})", "b is not among"),
            ("prioritisepo(STOP, {a, b}, {(a, b)}, {b})", "b is level with τ"),
            ("BUFFER(0, {(a, b)})", "capacity"),
            ("BUFFER(1, {(a, b), (c.0, b)})", "b twice"),
        ],
    );
}
